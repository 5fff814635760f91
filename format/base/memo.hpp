// A small cache of decoded structures. Consecutive calls often use the same object header or index, and decoding it
// again would take most of their time.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <slab5/config.hpp>

namespace slab5::internal {

/// The base class of a cached structure. It pins the blocks that it was decoded from, and is valid for as long as their
/// revisions stay the same. Its user checks that, so an edit need not know of memos.
struct Memo {
  Memo() = default;
  Memo(const Memo&) = delete;
  Memo& operator=(const Memo&) = delete;
  virtual ~Memo() = default;
};

/// The entries of the cache. Each holds at most one memo, always of the same type.
enum class MemoSlot : std::uint8_t { object_header, group_header, dense_links, dense_attributes };
inline constexpr std::size_t kMemoSlots = static_cast<std::size_t>(MemoSlot::dense_attributes) + 1;

/// Thread-safe. A user takes the memo out of its slot and puts it back afterwards; a thread that finds the slot empty
/// meanwhile decodes the structure again.
class Memos {
 public:
  Memos() = default;
  Memos(const Memos&) = delete;
  Memos& operator=(const Memos&) = delete;
  ~Memos() { set_limit(0); }

  /// Empties the cache, which from now on keeps only memos smaller than `bytes`. Not safe beside other calls.
  void set_limit(std::size_t bytes) {
    limit_ = bytes;
    if (!kFavoursSpeed) return;
    for (std::atomic<Memo*>& slot : slots_) delete slot.exchange(nullptr);
  }

  /// Removes and returns the slot's memo, or constructs one from `arguments` if the slot is empty.
  template <class T, class... Arguments>
  std::unique_ptr<T> take(MemoSlot slot, Arguments&... arguments) {
    Memo* const kept = kFavoursSpeed ? exchange(slot, nullptr) : nullptr;
    return kept != nullptr ? std::unique_ptr<T>(static_cast<T*>(kept)) : std::make_unique<T>(arguments...);
  }
  /// Puts a memo back, or drops it if `bytes`, the memory that it holds, is over the limit.
  void keep(MemoSlot slot, std::unique_ptr<Memo> memo, std::size_t bytes) {
    if (kFavoursSpeed && bytes < limit_) memo.reset(exchange(slot, memo.release()));
  }

 private:
  Memo* exchange(MemoSlot slot, Memo* memo) {
    return slots_[static_cast<std::size_t>(slot)].exchange(memo, std::memory_order_acq_rel);
  }

  std::array<std::atomic<Memo*>, kMemoSlots> slots_{};
  std::size_t limit_ = 0;
};

}  // namespace slab5::internal
