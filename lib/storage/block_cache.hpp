// The metadata blocks that are in memory.
#pragma once

#include <array>

#include "format/base/address_map.hpp"
#include "format/base/block.hpp"
#include "format/base/intrusive_list.hpp"
#include "lib/thread/mutex.hpp"

namespace slab5::internal {

/// Its bytes follow it in one allocation.
struct CachedBlock final : BlockState {
  void destroy() noexcept override;

  enum class State : std::uint8_t {
    clean,     ///< As it would be read again.
    fresh,     ///< Dirty, in fresh space, so it may be written at any time.
    deferred,  ///< Dirty, in space that an earlier state needs, so only a commit may write it in place.
    detached,  ///< Not in the cache.
  };

  static CachedBlock& of(const Block& block) { return *static_cast<CachedBlock*>(block.state()); }
  [[nodiscard]] MutableBytes bytes() {
    return {reinterpret_cast<std::byte*>(this + 1), static_cast<std::size_t>(extent.size)};
  }
  /// The bytes that have been allocated for it.
  [[nodiscard]] std::size_t room() const {
    return can_grow() ? std::size_t{1} << room_bits : static_cast<std::size_t>(extent.size);
  }
  [[nodiscard]] bool can_grow() const { return kFavoursSpeed && room_bits > 0; }
  /// By anything but the cache.
  [[nodiscard]] bool is_pinned() const { return pins.load(std::memory_order_acquire) > 1; }

  State state = State::detached;
  bool recently_used : 1 = false;
  /// It is not expected to be used again, and has not been so far.
  bool is_transient : 1 = false;
  /// The logarithm of room(), or 0 if it has none to spare. A budget of a few KiB notices each word of this structure.
  std::uint8_t room_bits = 0;
  /// The call that last made it dirty did not find it there, so undoing that call only drops it.
  bool created = false;
  std::uint64_t changed_in_call = 0;
  /// The call that can be undone whatever more it does to the block.
  std::uint64_t undoable_in_call = 0;
  Budget* budget = nullptr;
  ListLinks<CachedBlock> links;
};

/// Keeps clean blocks up to its share of the budget, and dirty ones until it is told that they are clean.
/// Thread-safe, except that one thread alone may deal with dirty blocks.
class BlockCache final : private Reclaimer {
 public:
  using State = CachedBlock::State;

  BlockCache(Budget& budget, const DecodeContext& context);
  BlockCache(const BlockCache&) = delete;
  BlockCache& operator=(const BlockCache&) = delete;
  ~BlockCache();

  /// A detached block, with uninitialised bytes. In a build for speed it can grow by at least `spare` bytes.
  Result<Block> make(const Extent& extent, std::size_t spare = 0);
  [[nodiscard]] Block find(Address address) {
    const Guard guard(mutex_);
    const Block* const found = blocks_.find(address);
    if (found == nullptr) return {};
    CachedBlock::of(*found).recently_used = true;
    return *found;
  }
  /// Returns the block that is cached at its address, which is another if one was there already.
  Result<Block> insert(Block block, State state);
  void remove_if(FunctionRef<bool(const CachedBlock&)> predicate);
  void clear();

#if SLAB5_WRITE
  void remove(CachedBlock& block);
  void set_state(CachedBlock& block, State state);
  /// About the memory that the blocks in that state take.
  [[nodiscard]] std::size_t weight(State state) const { return lists_[static_cast<std::size_t>(state)].weight; }
  /// Orders the blocks of a dirty state by address.
  void sort(State state);
  /// The blocks of a dirty state. The visitor may change the state of the one that it is given.
  Result<void> for_each(State state, FunctionRef<Result<void>(CachedBlock&)> visit);
#endif

 private:
  struct List : IntrusiveList<CachedBlock, &CachedBlock::links> {
    std::size_t weight = 0;
  };

  /// Clean object headers and transient blocks have a list of their own, with a small capacity. A program that goes
  /// through a file's objects wants each only once, and memory that is new to it costs more than reading a header does.
  static constexpr std::size_t kCleanHeaders = 3;

  List& list(State state) { return lists_[static_cast<std::size_t>(state)]; }
  List& list_of(const CachedBlock& block) {
    const bool is_brief = block.state == State::clean &&
                          (block.extent.kind == Structure::object_header || (kFavoursSpeed && block.is_transient));
    return is_brief ? lists_[kCleanHeaders] : list(block.state);
  }
  void link(CachedBlock& block, State state);
  void unlink(CachedBlock& block);
  void drop(CachedBlock& block);
  /// Drops clean blocks until they weigh no more than `weight`, only pinned ones are left, or it has looked at `steps`.
  void shrink(const List& clean, std::size_t weight, std::size_t steps = SIZE_MAX);
  void shrink_by(std::size_t bytes);
  Result<void> make_room(std::size_t weight);
  void reclaim(std::size_t bytes) override;

  Budget& budget_;
  const DecodeContext& context_;
  std::size_t capacity_;
  BriefMutex mutex_;
  /// Tells reclaim() that it may have been called by the thread that holds the mutex.
  std::atomic<bool> growing_ = false;
  AddressMap<Block> blocks_;
  std::array<List, 4> lists_{};
};

}  // namespace slab5::internal
