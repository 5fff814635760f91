// A small cache of decoded structures. Consecutive calls often use the same object header or index, and decoding it
// again would take most of their time.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <slab5/config.hpp>
#include <utility>

#include "format/base/tuning.hpp"

namespace slab5::internal {

/// The base class of a cached structure. It pins the blocks that it was decoded from, and is valid for as long as their
/// revisions stay the same. Its user checks that, so an edit need not know of memos.
struct Memo {
  Memo() = default;
  Memo(const Memo&) = delete;
  Memo& operator=(const Memo&) = delete;
  virtual ~Memo() = default;
};

/// The entries of the cache. Each holds memos of one type. Paths lead through several groups in turn, so the last two
/// have several *ways*, of which an address may use a few.
enum class MemoSlot : std::uint8_t {
  object_header,
  copied_header,
  global_heap_scan,
  dense_attributes,
  recent_links,
  group_header,
  dense_links
};

/// Thread-safe. A user takes the memo out of its place and puts it back afterwards; a thread that finds the place empty
/// meanwhile decodes the structure again.
class Memos {
 public:
  enum class Place : std::uint8_t {};

  Memos() = default;
  Memos(const Memos&) = delete;
  Memos& operator=(const Memos&) = delete;
  ~Memos() { set_limit(0); }

  /// Empties the cache, which from now on keeps only memos smaller than `bytes`. Not safe beside other calls.
  void set_limit(std::size_t bytes, std::size_t ways = 1) {
    if (!kFavoursSpeed) return;
    ways_ = std::clamp<std::size_t>(ways, 1, kMostWays);
    if (std::exchange(limit_, bytes) == 0) return;
    for (std::atomic<Memo*>& place : places_) {
      if (place.load(std::memory_order_relaxed) != nullptr) delete place.exchange(nullptr);
    }
  }

  [[nodiscard]] Place place_of(MemoSlot slot, [[maybe_unused]] std::uint64_t address = 0) {
#if SLAB5_FAVOURS_SPEED
    if (slot >= MemoSlot::group_header) return way_for(slot, address);
#endif
    return static_cast<Place>(slot);
  }

  /// Removes and returns the memo, or constructs one from `arguments` if the place is empty.
  template <class T, class... Arguments>
  std::unique_ptr<T> take(Place place, Arguments&... arguments) {
    Memo* const kept = kFavoursSpeed ? exchange(place, nullptr) : nullptr;
    return kept != nullptr ? std::unique_ptr<T>(static_cast<T*>(kept)) : std::make_unique<T>(arguments...);
  }
  /// Puts a memo back, or drops it if `bytes`, the memory that it holds, is over the limit.
  void keep(Place place, std::unique_ptr<Memo> memo, std::size_t bytes) {
    if (kFavoursSpeed && bytes < limit_) memo.reset(exchange(place, memo.release()));
  }

 private:
  static constexpr std::size_t kMostWays = share::kMemoWays.ceiling;
  static constexpr std::size_t kSlotsWithWays = 2;
  static constexpr std::size_t kPlaces = static_cast<std::size_t>(MemoSlot::group_header) + kSlotsWithWays * kMostWays;

#if SLAB5_FAVOURS_SPEED
  /// The way that the address has used before, or else an unused one, or else any of its few.
  Place way_for(MemoSlot slot, std::uint64_t address) {
    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    constexpr std::size_t kChoices = 4;
    const std::uint64_t hash = address * kGoldenRatio >> 32U;
    auto way = static_cast<std::size_t>(hash * ways_ >> 32U);
    std::size_t chosen = 0;
    for (std::size_t choice = 0; choice < kChoices; ++choice, way = way + 1 < ways_ ? way + 1 : 0) {
      const std::size_t place = static_cast<std::size_t>(slot) + kSlotsWithWays * way;
      const std::size_t user = users_[place].load(std::memory_order_relaxed);
      if (user == static_cast<std::size_t>(address)) return static_cast<Place>(place);
      if (user == 0 || choice == hash % kChoices) chosen = place;
      if (user == 0) break;
    }
    users_[chosen].store(static_cast<std::size_t>(address), std::memory_order_relaxed);
    return static_cast<Place>(chosen);
  }
#endif
  Memo* exchange(Place place, Memo* memo) {
    return places_[static_cast<std::size_t>(place)].exchange(memo, std::memory_order_acq_rel);
  }

  std::array<std::atomic<Memo*>, kFavoursSpeed ? kPlaces : 1> places_{};
#if SLAB5_FAVOURS_SPEED
  /// The low bits of the address that each way was last chosen for. They are only a hint.
  std::array<std::atomic<std::size_t>, kPlaces> users_{};
#endif
  std::size_t limit_ = 0;
  std::size_t ways_ = 1;
};

}  // namespace slab5::internal
