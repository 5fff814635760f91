// Fits the shape of a selection to the rank of a container.
#pragma once

#include <slab5/shape.hpp>

namespace slab5::internal {

/// Drops axes of length 1, from the first on, if that brings the rank down to `rank`.
void squeeze(Shape& shape, std::size_t rank);
[[gnu::cold]] Error rank_mismatch(std::size_t rank, const Shape& shape);

}  // namespace slab5::internal
