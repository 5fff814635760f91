// Decoded structures that outlive their call, since the next call often wants the same ones.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>

namespace slab5::internal {

/// It pins the blocks that it was decoded from, and is good for as long as their revisions stay the same.
struct Memo {
  Memo() = default;
  Memo(const Memo&) = delete;
  Memo& operator=(const Memo&) = delete;
  virtual ~Memo() = default;
};

/// Each holds one memo, always of the same type.
enum class MemoSlot : std::uint8_t { object_header, group_header, dense_links, dense_attributes };
inline constexpr std::size_t kMemoSlots = static_cast<std::size_t>(MemoSlot::dense_attributes) + 1;

/// Thread-safe: a memo has one user at a time, and whoever finds its slot empty decodes the structure anew.
class Memos {
 public:
  Memos() = default;
  Memos(const Memos&) = delete;
  Memos& operator=(const Memos&) = delete;
  ~Memos() { set_limit(0); }

  /// Forgets all, and from now on keeps those that hold fewer bytes than this. It runs alone.
  void set_limit(std::size_t bytes) {
    limit_ = bytes;
    for (std::atomic<Memo*>& slot : slots_) delete slot.exchange(nullptr);
  }

  /// The slot's memo, or else a new one made of `arguments`.
  template <class T, class... Arguments>
  std::unique_ptr<T> take(MemoSlot slot, Arguments&... arguments) {
    Memo* const kept = exchange(slot, nullptr);
    return kept != nullptr ? std::unique_ptr<T>(static_cast<T*>(kept)) : std::make_unique<T>(arguments...);
  }
  /// `bytes` is what it holds of the budget.
  void keep(MemoSlot slot, std::unique_ptr<Memo> memo, std::size_t bytes) {
    if (bytes < limit_) memo.reset(exchange(slot, memo.release()));
  }

 private:
  Memo* exchange(MemoSlot slot, Memo* memo) {
    return slots_[static_cast<std::size_t>(slot)].exchange(memo, std::memory_order_acq_rel);
  }

  std::array<std::atomic<Memo*>, kMemoSlots> slots_{};
  std::size_t limit_ = 0;
};

}  // namespace slab5::internal
