// The limit on what one call returns in containers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <slab5/limits.hpp>
#include <vector>

#include "format/base/failure.hpp"
#include "format/base/memory.hpp"

namespace slab5::internal {

inline std::uint64_t largest_result(const Limits& limits) {
  // A vector that grows holds its old elements beside twice the room.
  return std::min<std::uint64_t>(limits.result_size, Memory::is_block() ? Memory::spare() / 3 : PTRDIFF_MAX);
}

/// Comes before a list gets an item that has `extra` bytes of its own. Caches may have grown since largest_result().
template <class Item>
Result<void> require_item(const std::vector<Item>& list, std::size_t extra = 0) {
  if (!Memory::is_block()) return {};
  return Memory::require(extra + (list.size() == list.capacity() ? 2 * sizeof(Item) * list.size() : 0));
}

[[gnu::cold]] inline Error result_too_large(Wording what, std::uint64_t bytes, std::uint64_t limit) {
  return within(fail(ErrorCode::limit, {"at least ", bytes, " bytes, and the limit on a result is ", limit}), what);
}

}  // namespace slab5::internal
