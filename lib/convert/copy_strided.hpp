// Copies between elements that lie apart.
#pragma once

#include <cstddef>

namespace slab5::internal {

/// Copies `count` pieces of `size` bytes, which start the given steps apart.
void copy_strided(std::byte* to, std::size_t to_step, const std::byte* from, std::size_t from_step, std::size_t size,
                  std::size_t count);

}  // namespace slab5::internal
