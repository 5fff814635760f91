#include "format/base/buffer.hpp"

#include "format/base/failure.hpp"
#include "format/base/memory.hpp"

namespace slab5::internal {

Result<void*> Budget::grow(void* memory, std::size_t size, std::uint64_t new_size) {
  const auto extra = static_cast<std::size_t>(new_size - size);
  if (Memory::is_block() && new_size <= Memory::capacity()) {
    // The block is the bound, and the limit only sizes the caches.
    used_.fetch_add(extra, std::memory_order_relaxed);
  } else if (new_size > limit_ || !charge(extra)) {
    return fail(ErrorCode::limit,
                {"needs ", new_size, " bytes, which the memory limit of ", limit_, " does not leave"});
  }
  const std::size_t total = std::max<std::size_t>(size + extra, 1);
  void* grown = Memory::resize(memory, size, total);
  // The caller's block may run out before the limit is reached.
  if (grown == nullptr && Memory::is_block()) {
    reclaim_all();
    grown = Memory::resize(memory, size, total);
  }
  if (grown != nullptr) return grown;
  used_.fetch_sub(extra, std::memory_order_relaxed);
  return fail(ErrorCode::limit, {"out of memory for ", new_size, " bytes"});
}

void Budget::deallocate(void* memory, std::size_t size) {
  Memory::release(memory);
  used_.fetch_sub(size, std::memory_order_relaxed);
}

void Budget::reclaim_all() {
  for (Reclaimer* cache = reclaimers_; cache != nullptr; cache = cache->next_) cache->reclaim(used());
}

bool Budget::charge(std::size_t bytes) {
  // Bytes that do not fit are never counted, or another thread's allocation could fail because of them.
  Reclaimer* reclaimer = reclaimers_;
  for (std::size_t before = used();;) {
    if (bytes <= limit_ - before) {
      if (used_.compare_exchange_weak(before, before + bytes, std::memory_order_relaxed)) return true;
      continue;
    }
    if (reclaimer == nullptr) return false;
    reclaimer->reclaim(bytes - (limit_ - before));
    // Another thread may have taken what was freed, so a cache is asked again as long as the count changes.
    const std::size_t after = used();
    if (after == before) reclaimer = reclaimer->next_;
    before = after;
  }
}

void Budget::add(Reclaimer& reclaimer) { reclaimer.next_ = std::exchange(reclaimers_, &reclaimer); }

void Budget::remove(Reclaimer& reclaimer) {
  Reclaimer** link = &reclaimers_;
  while (*link != nullptr && *link != &reclaimer) link = &(*link)->next_;
  if (*link != nullptr) *link = reclaimer.next_;
}

Result<void> BufferMemory::reallocate(const Element& element, std::uint64_t capacity) {
  const std::size_t old_bytes = capacity_ * element.size;
  const std::uint64_t bytes = checked_multiply(capacity, element.size);
  const bool moves = element.relocate != nullptr && memory_ != nullptr;
  SLAB5_TRY_ASSIGN(void* const memory, moves ? budget_->allocate(bytes) : budget_->grow(memory_, old_bytes, bytes));
  if (moves) {
    element.relocate(memory_, memory, size_);
    budget_->deallocate(memory_, old_bytes);
  }
  memory_ = memory;
  capacity_ = static_cast<std::size_t>(capacity);
  return {};
}

Result<void> BufferMemory::grow(const Element& element, std::uint64_t count) {
  // A large buffer grows in small steps, because its spare capacity counts against the budget too.
  const bool is_large = capacity_ * element.size > budget_->share(share::kLargeBuffer);
  const std::uint64_t spare = capacity_ / (is_large ? 8 : 2) + 4;
  return reallocate(element, std::max(checked_add(size_, count), capacity_ + spare));
}

}  // namespace slab5::internal
