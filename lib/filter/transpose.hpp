// Moves the bytes of elements into planes, one for each place in an element, and back.
#pragma once

#include "format/base/bytes.hpp"

namespace slab5::internal {

/// Bytes after the last whole element stay at the end. The target has room for as many bytes, and lies apart.
void split_into_planes(Bytes elements, std::size_t element_size, std::byte* planes);
void merge_from_planes(Bytes planes, std::size_t element_size, std::byte* elements);

}  // namespace slab5::internal
