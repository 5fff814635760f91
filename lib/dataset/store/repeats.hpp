// Notices the calls on a dataset that a cache would serve better.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>

namespace slab5::internal {

/// Counts the calls in a row that have touched the same place. Threads may share it, and then it may miscount.
class Repeats {
 public:
  /// Returns how many calls just before this one had the same `place` and `size`.
  std::size_t note(std::span<const std::uint64_t> place, std::uint64_t size = 0) {
    constexpr std::uint64_t kMixer = 0x9E3779B97F4A7C15;
    std::uint64_t hash = size + 1;
    for (const std::uint64_t number : place) hash = (hash * kMixer ^ hash >> 32U) + number;
    const auto key = static_cast<std::size_t>(hash);
    const std::size_t count = key_.load(kOrder) == key ? count_.load(kOrder) + 1 : 0;
    if (count == 0) count_before_.store(count_.load(kOrder), kOrder);
    key_.store(key, kOrder);
    count_.store(count, kOrder);
    return count;
  }
  /// The last count of the place before the present one.
  [[nodiscard]] std::size_t count_before() const { return count_before_.load(kOrder); }

 private:
  static constexpr std::memory_order kOrder = std::memory_order_relaxed;

  std::atomic<std::size_t> key_ = 0;
  std::atomic<std::size_t> count_ = 0;
  std::atomic<std::size_t> count_before_ = 0;
};

}  // namespace slab5::internal
