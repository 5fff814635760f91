// Divides the shape of one or two datasets into cells, so that what is not stored need not be read.
#pragma once

#include <cstdint>
#include <slab5/dataset.hpp>
#include <span>
#include <vector>

#include "values/source.hpp"

namespace slab5::tool {

struct Cell {
  /// It has a start, a count and a stride for each axis, and no block.
  Hyperslab elements;
  /// In each dataset, all these elements have one fill value, so the first stands for all.
  bool is_uniform;
};

/// A dataset's allocation map. If that is too large to hold, it counts as allocated throughout.
Result<std::vector<AllocationEntry>> allocation_of(const Source& source);

/// Visits cells that hold each of `elements` once, until `visit` stops. `left` and `right` are the datasets'
/// allocation maps. A cell that is not uniform is allocated for a good part, or has at most `few` elements.
void for_each_cell(const Hyperslab& elements, std::span<const AllocationEntry> left,
                   std::span<const AllocationEntry> right, std::uint64_t few, FunctionRef<Step(const Cell&)> visit);

}  // namespace slab5::tool
