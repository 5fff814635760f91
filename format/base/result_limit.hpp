// The limit on what one call returns in containers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <slab5/limits.hpp>

#include "format/base/failure.hpp"

namespace slab5::internal {

inline std::uint64_t largest_result(const Limits& limits) {
  return std::min<std::uint64_t>(limits.result_size, PTRDIFF_MAX);
}

[[gnu::cold]] inline Error result_too_large(Wording what, std::uint64_t bytes, std::uint64_t limit) {
  return within(fail(ErrorCode::limit, {"at least ", bytes, " bytes, and the limit on a result is ", limit}), what);
}

}  // namespace slab5::internal
