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
  if (!std::exchange(changed_, false) || may_put_off_store()) return {};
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

/// Rewriting the list is half the work of a removal. So a long series of edits leaves out the holes of its last few,
/// at most an eighth, and those are lost if it ends there.
bool HeapHoles::may_put_off_store() {
#if SLAB5_FAVOURS_SPEED
  constexpr std::uint64_t kPartOfChanges = 8;
  ++changes_;
  if (!must_store_ && changes_ - stored_change_ <= std::min<std::uint64_t>(changes_ / kPartOfChanges, kMostSections))
    return true;
  stored_change_ = changes_;
  must_store_ = false;
  std::fill(std::copy_n(sections_.begin(), count_, listed_.begin()), listed_.end(), FreeSection{});
#endif
  return false;
}

// Each block starts with a prefix that is never free, so sections that touch lie in the same block and may be merged.
void HeapHoles::add(FreeSection added, std::uint64_t least) {
  changed_ = true;
  for (std::size_t index = count_; index-- > 0;) {
    const FreeSection other = sections_[index];
    if (other.offset + other.size != added.offset && added.offset + added.size != other.offset) continue;
    added = {std::min(other.offset, added.offset), other.size + added.size};
    erase(index);
  }
  if (added.size < least) return;
  std::size_t index = count_++;
  for (; index > 0 && sections_[index - 1].size > added.size; --index) sections_[index] = sections_[index - 1];
  sections_[index] = added;
  if (count_ == sections_.size()) erase(0);
}

std::optional<std::uint64_t> HeapHoles::take(std::uint64_t size) {
  if (reserved_.size < size && !reserve(size)) return std::nullopt;
  taken_ += size;
  return std::exchange(reserved_, {reserved_.offset + size, reserved_.size - size}).offset;
}

bool HeapHoles::reserve(std::uint64_t size) {
  // A smaller remainder would probably never be used, yet be written to the free-space manager with every edit.
  const std::uint64_t least = std::min<std::uint64_t>(size, 32);
  if (reserved_.size > 0) add(std::exchange(reserved_, {}), least);
  for (std::size_t index = 0; index < count_; ++index) {
    const FreeSection hole = sections_[index];
    if (hole.size < size) continue;
    erase(index);
    const std::uint64_t ahead = std::min(taken_ / 64, kKiB) / size * size;
    reserved_ = {hole.offset, std::min(hole.size, size + ahead)};
#if SLAB5_FAVOURS_SPEED
    // After a take from a large hole, such as a new block, too much would be at stake.
    must_store_ =
        must_store_ || hole.size > 2 * reserved_.size + least ||
        std::any_of(listed_.begin(), listed_.end(), [&](const FreeSection& each) {
          return each.offset < reserved_.offset + reserved_.size && reserved_.offset < each.offset + each.size;
        });
#endif
    add({hole.offset + reserved_.size, hole.size - reserved_.size}, least);
    return true;
  }
  return false;
}

void HeapHoles::erase(std::size_t index) {
  std::copy(sections_.begin() + index + 1, sections_.begin() + count_--, sections_.begin() + index);
}

}  // namespace slab5::internal
