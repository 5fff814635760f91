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
/// have several *ways*, of which an address chooses one.
enum class MemoSlot : std::uint8_t {
  object_header,
  copied_header,
  global_heap_scan,
  dense_attributes,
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

  [[nodiscard]] Place place_of(MemoSlot slot, std::uint64_t address = 0) const {
    if (!kFavoursSpeed || slot < MemoSlot::group_header) return static_cast<Place>(slot);
    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    const std::uint64_t way = (address * kGoldenRatio >> 32U) * ways_ >> 32U;
    return static_cast<Place>(static_cast<std::size_t>(slot) + kSlotsWithWays * way);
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

  Memo* exchange(Place place, Memo* memo) {
    return places_[static_cast<std::size_t>(place)].exchange(memo, std::memory_order_acq_rel);
  }

  std::array<std::atomic<Memo*>, kFavoursSpeed ? kPlaces : 1> places_{};
  std::size_t limit_ = 0;
  std::size_t ways_ = 1;
};

}  // namespace slab5::internal
