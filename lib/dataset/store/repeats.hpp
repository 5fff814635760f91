// Notices the calls on a dataset that a cache would serve better.
#pragma once

#include <algorithm>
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
    key_.store(key, kOrder);
    count_.store(count, kOrder);
    return count;
  }

 private:
  static constexpr std::memory_order kOrder = std::memory_order_relaxed;

  std::atomic<std::size_t> key_ = 0;
  std::atomic<std::size_t> count_ = 0;
};

/// Adds up the work that reads would have been spared if all of a dataset had been in the cache. Loading it only once
/// that has grown to the price of doing so costs at most twice the better choice, whatever calls follow. Threads may
/// share it, and then it may miscount.
class AvoidableWork {
 public:
  /// Filling new memory and freeing it takes about as long as this many copies of it, in small pages and in huge ones.
  static constexpr std::size_t kPriceOfAByte = 8;
  static constexpr std::size_t kPriceInHugePages = 4;

  /// True, and it starts anew, if earlier calls have reached the price.
  bool note(std::uint64_t work, std::size_t price) {
    const std::size_t earlier = sum_.load(kOrder);
    const bool pays = earlier >= price;
    sum_.store(pays ? 0 : earlier + static_cast<std::size_t>(std::min<std::uint64_t>(work, price)), kOrder);
    return pays;
  }

 private:
  static constexpr std::memory_order kOrder = std::memory_order_relaxed;

  std::atomic<std::size_t> sum_ = 0;
};

}  // namespace slab5::internal
