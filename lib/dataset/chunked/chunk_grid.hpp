// Arithmetic on the grid of a dataset's chunks.
#pragma once

#include "format/index/chunk_index.hpp"

namespace slab5::internal {

/// A view of a chunk shape, which must outlive it.
class ChunkGrid {
 public:
  explicit ChunkGrid(const Shape& chunk) : chunk_(chunk) {}

  /// How many chunks along each axis hold elements of `extent`.
  [[nodiscard]] Shape size(Shape extent) const {
    for (std::size_t axis = 0; axis < extent.rank(); ++axis) extent[axis] = divide_up(extent[axis], chunk_[axis]);
    return extent;
  }
  /// The coordinates of a chunk's first element.
  [[nodiscard]] Shape offset(ChunkPosition position) const {
    Shape first;
    for (std::size_t axis = 0; axis < position.size(); ++axis) {
      first.push_back(checked_multiply(position[axis], chunk_[axis]));
    }
    return first;
  }
  /// How many of a chunk's elements lie within `extent`.
  [[nodiscard]] std::uint64_t elements_within(ChunkPosition position, const Shape& extent) const {
    std::uint64_t count = 1;
    for (std::size_t axis = 0; axis < position.size(); ++axis) {
      const std::uint64_t first = checked_multiply(position[axis], chunk_[axis]);
      count *= std::min(chunk_[axis], extent[axis] - std::min(first, extent[axis]));
    }
    return count;
  }
  /// A chunk's place in row-major order, where `grid` is a size(), and the other way round.
  static std::uint64_t number_of(ChunkPosition position, const Shape& grid) {
    std::uint64_t number = 0;
    for (std::size_t axis = 0; axis < grid.rank(); ++axis) number = number * grid[axis] + position[axis];
    return number;
  }
  static Shape position_of(std::uint64_t number, const Shape& grid) {
    Shape position = grid;
    for (std::size_t axis = grid.rank(); axis-- > 0; number /= grid[axis]) position[axis] = number % grid[axis];
    return position;
  }
  /// Whether a chunk reaches past `extent`.
  [[nodiscard]] bool is_edge(ChunkPosition position, const Shape& extent) const {
    return elements_within(position, extent) != chunk_.element_count();
  }

 private:
  const Shape& chunk_;
};

/// Whether `size` decoded bytes are a chunk that its writer has cut off where the dataset's extent ends. They must
/// reach the last element within the extent, at its place in a whole chunk. Fewer could be rows that were cut one by
/// one, or a damaged chunk.
inline bool is_cut_to_extent(const LayoutMessage& layout, const Shape& extent, ChunkPosition position,
                             std::uint64_t size) {
  if (size >= layout.chunk_size() || size % layout.element_size != 0 || layout.unfiltered_edge_chunks) return false;
  std::uint64_t last = 0;
  for (std::size_t axis = 0; axis < position.size(); ++axis) {
    const std::uint64_t length = layout.chunk_shape[axis];
    const std::uint64_t first = checked_multiply(position[axis], length);
    if (first >= extent[axis]) return false;
    last = last * length + std::min(length, extent[axis] - first) - 1;
  }
  return last < size / layout.element_size;
}

/// Steps row-major through the positions from `low` up to `high`. False once it has passed the last.
inline bool next_position(Shape& position, const Shape& low, const Shape& high) {
  for (std::size_t axis = position.rank(); axis-- > 0;) {
    if (++position[axis] < high[axis]) return true;
    position[axis] = low[axis];
  }
  return false;
}

}  // namespace slab5::internal
