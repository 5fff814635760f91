// What a write is about to allocate, for OpenFile::expect_growth().
#pragma once

#include <slab5/detail/pieces.hpp>

#include "format/heap/global_heap_collection.hpp"
#include "lib/convert/stored_parts.hpp"

namespace slab5::internal {

/// A value that points elsewhere takes a whole heap collection, unless the search for holes has found one with room.
inline std::uint64_t expected_growth(const ConstElements& elements, const detail::MadePieces* pieces = nullptr) {
  return (kFavoursSpeed && pieces != nullptr ? pieces->size : elements.bytes.size()) +
         (points_elsewhere(elements.type) ? collection_layout::kSmallest : 0);
}

}  // namespace slab5::internal
