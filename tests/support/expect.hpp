// Assertions on Results.
#pragma once

#include <gtest/gtest.h>

#include <slab5/result.hpp>
#include <string_view>

namespace slab5::test {

template <class T>
testing::AssertionResult succeeds(const Result<T>& result) {
  if (result) return testing::AssertionSuccess();
  return testing::AssertionFailure() << result.error().message();
}

/// The result is an error of that code whose message has `text` in it.
template <class T>
testing::AssertionResult fails_with(const Result<T>& result, ErrorCode code, std::string_view text = {}) {
  if (result) return testing::AssertionFailure() << "it succeeded";
  const Error& error = result.error();
  if (error.code() == code && error.message().find(text) != std::string_view::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "code " << static_cast<int>(error.code()) << ": " << error.message();
}

}  // namespace slab5::test

#define ASSERT_OK(...) ASSERT_TRUE(::slab5::test::succeeds(__VA_ARGS__))
#define EXPECT_OK(...) EXPECT_TRUE(::slab5::test::succeeds(__VA_ARGS__))
#define EXPECT_ERROR(...) EXPECT_TRUE(::slab5::test::fails_with(__VA_ARGS__))
