#include "format/heap/heap_holes.hpp"

namespace slab5::internal {

Result<void> HeapHoles::load(AddressSpace& space, const FractalHeapHeader& heap) {
  if (!heap.free_space_manager.defined()) return {};
  SLAB5_TRY_ASSIGN(manager_, FreeSpaceManager::open(space, heap.free_space_manager));
  return manager_->for_each([&](const FreeSection& section) {
    add(section);
    return Result<void>();
  });
}

Result<void> HeapHoles::store(AddressSpace& space, FractalHeapHeader& heap) {
  if (count_ == 0) {
    heap.free_space_manager = {};
    return manager_ ? std::exchange(manager_, std::nullopt)->walk(space.releaser()) : Result<void>();
  }
  if (!manager_) {
    SLAB5_TRY_ASSIGN(manager_,
                     FreeSpaceManager::create(space, heap.table.address_bits, heap.table.largest_direct_size));
    heap.free_space_manager = manager_->address();
  }
  return manager_->assign(std::span(sections_).first(count_));
}

// A block's prefix parts it from the one before, so sections that touch lie in one block.
void HeapHoles::add(FreeSection added) {
  for (std::size_t index = count_; index-- > 0;) {
    const FreeSection other = sections_[index];
    if (other.offset + other.size != added.offset && added.offset + added.size != other.offset) continue;
    added = {std::min(other.offset, added.offset), other.size + added.size};
    erase(index);
  }
  std::size_t index = count_++;
  for (; index > 0 && sections_[index - 1].size > added.size; --index) sections_[index] = sections_[index - 1];
  sections_[index] = added;
  if (count_ == sections_.size()) erase(0);
}

std::optional<FreeSection> HeapHoles::take(std::uint64_t size) {
  for (std::size_t index = 0; index < count_; ++index) {
    const FreeSection found = sections_[index];
    if (found.size < size) continue;
    erase(index);
    return found;
  }
  return std::nullopt;
}

void HeapHoles::erase(std::size_t index) {
  std::copy(sections_.begin() + index + 1, sections_.begin() + count_--, sections_.begin() + index);
}

}  // namespace slab5::internal
