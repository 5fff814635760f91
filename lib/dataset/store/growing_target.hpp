// A new container that grows just ahead of the read that fills it.
#pragma once

#include <algorithm>
#include <atomic>
#include <slab5/function_ref.hpp>

#include "lib/driver/huge_pages.hpp"
#include "lib/thread/busy_guard.hpp"

namespace slab5::internal {

/// The system clears new pages, and a container then zeroes its elements. Together that takes longer than the read, so
/// the threads of the transfer share it, in steps that are still in the cache when they are read into.
class GrowingTarget {
 public:
  /// `grow` makes the container hold at least so many of the `size` bytes at `first`, which do not move.
  GrowingTarget(std::byte* first, std::size_t size, FunctionRef<void(std::size_t)> grow)
      : first_(first), size_(size), grow_(grow), next_step_(-reinterpret_cast<std::uintptr_t>(first) % kHugePage) {}

  /// The first byte, once those before `end` may be written. Many threads may call it.
  std::byte* reach(std::size_t end) {
    // One step ahead, so that other threads have room to read into meanwhile.
    while (next_step_.load(std::memory_order_relaxed) < std::min(end + kHugePage, size_)) take_step();
    if (grown_.load(std::memory_order_acquire) < end) grow_to(end);
    return first_;
  }

 private:
  void take_step() {
    const std::size_t start = next_step_.fetch_add(kHugePage, std::memory_order_relaxed);
    if (start >= size_) return;
    const std::size_t size = std::min(kHugePage, size_ - start);
    provide_pages(first_ + start, size);
    grow_to(start + size);
  }
  void grow_to(std::size_t end) {
    const BusyGuard guard(mutex_);
    if (end <= grown_.load(std::memory_order_relaxed)) return;
    grow_(end);
    grown_.store(end, std::memory_order_release);
  }

  std::byte* first_;
  std::size_t size_;
  FunctionRef<void(std::size_t)> grow_;
  /// Where the first step starts that no thread has begun.
  std::atomic<std::size_t> next_step_;
  std::atomic<std::size_t> grown_ = 0;
  Mutex mutex_;
};

}  // namespace slab5::internal
