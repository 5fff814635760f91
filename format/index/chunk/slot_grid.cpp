#include "format/index/chunk/slot_grid.hpp"

namespace slab5::internal {

SlotGrid::SlotGrid(const Shape& max_shape, const Shape& chunk_shape) : extents_(max_shape) {
  for (std::size_t axis = 0; axis < extents_.rank(); ++axis) {
    if (extents_[axis] == unlimited) {
      slowest_ = axis;
    } else {
      extents_[axis] = divide_up(extents_[axis], chunk_shape[axis]);
    }
  }
  for (std::size_t axis = 0; axis < extents_.rank(); ++axis) {
    if (axis != slowest_) slice_size_ = checked_multiply(slice_size_, extents_[axis]);
  }
}

std::size_t SlotGrid::run_length(ChunkPosition first, std::size_t wanted) const {
  if (!std::equal(first.begin(), first.end(), extents_.begin(), std::less())) return 0;
  return static_cast<std::size_t>(std::min<std::uint64_t>(wanted, extents_[first.size() - 1] - first.back()));
}

std::uint64_t SlotGrid::slot_of(ChunkPosition position) const {
  std::uint64_t slot = position[slowest_];
  for (std::size_t axis = 0; axis < extents_.rank(); ++axis) {
    if (axis != slowest_) slot = checked_add(checked_multiply(slot, extents_[axis]), position[axis]);
  }
  return slot;
}

void SlotGrid::position_of(std::uint64_t slot, Shape& position) const {
  for (std::size_t axis = extents_.rank(); axis-- > 0;) {
    if (axis == slowest_) continue;
    position[axis] = slot % extents_[axis];
    slot /= extents_[axis];
  }
  position[slowest_] = slot;
}

}  // namespace slab5::internal
