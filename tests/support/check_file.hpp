// Runs the library's own check on a file that a test has written.
#pragma once

#include <gtest/gtest.h>

#include <slab5/inspect.hpp>

namespace slab5::test {

/// No damage, and nothing left unchecked. A count of links or users that is too high fails too, though the format bears
/// it.
inline testing::AssertionResult is_sound(const Result<Inspector>& file) {
  const Result<CheckReport> report = file ? file->check() : file.error();
  if (!report) return testing::AssertionFailure() << report.error().message();
  for (const Finding& finding : report->findings) {
    if (finding.severity > Severity::warning || finding.message.find(", and has ") != std::string::npos) {
      return testing::AssertionFailure() << finding.path << ": " << finding.message;
    }
  }
  return testing::AssertionSuccess();
}

/// The file must be closed.
inline testing::AssertionResult is_sound(std::string_view path, const FileOptions& options = {}) {
  return is_sound(Inspector::open(path, options));
}

inline testing::AssertionResult is_sound(std::span<const std::byte> image, const FileOptions& options = {}) {
  return is_sound(Inspector::open_image(image, options));
}

}  // namespace slab5::test

#define EXPECT_SOUND(...) EXPECT_TRUE(::slab5::test::is_sound(__VA_ARGS__))
