// The limit on what one call returns in containers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <slab5/limits.hpp>

#include "format/base/failure.hpp"
#include "format/base/memory.hpp"

namespace slab5::internal {

inline std::uint64_t largest_result(const Limits& limits) {
  // A vector that grows holds its old elements beside twice the room.
  return std::min<std::uint64_t>(limits.result_size, Memory::is_block() ? Memory::spare() / 3 : PTRDIFF_MAX);
}

[[gnu::cold]] inline Error result_too_large(Wording what, std::uint64_t bytes, std::uint64_t limit) {
  return within(fail(ErrorCode::limit, {"at least ", bytes, " bytes, and the limit on a result is ", limit}), what);
}

}  // namespace slab5::internal
