// The undo records of the blocks that the running call has changed or removed.
#pragma once

#include "lib/storage/block_cache.hpp"
#include "lib/storage/undo_log.hpp"

namespace slab5::internal {

/// They have a log to themselves, since a call that spills looks at the earlier blocks and then drops their records.
/// Each record pins its block, so that it is neither written back nor evicted.
class BlockUndo {
 public:
  struct Removal {
    Block block;
    CachedBlock::State state;
  };

  explicit BlockUndo(Budget& budget) : log_(budget), removals_(budget) {}

  [[nodiscard]] std::size_t memory() const { return log_.memory() + removals_.size() * sizeof(Removal); }

  /// Saves part of a block, its size and the place of its checksum, before they change.
  Result<void> save(const Block& block, std::size_t offset, std::size_t size);
  /// Keeps a dirty block that is about to leave the cache.
  Result<void> save_removal(const Block& block) { return removals_.push_back({block, CachedBlock::of(block).state}); }

  /// Gives the blocks their old content, and keeps the new for redo().
  void undo() { log_.undo(); }
  void redo() { log_.redo(); }
  /// The last first.
  Result<void> for_each_removal(FunctionRef<Result<void>(const Removal&)> visit) const;
  void clear();

 private:
  struct Saved {
    const BlockState* block = nullptr;
    std::size_t offset = 0;
    std::size_t end = 0;
  };

  UndoLog log_;
  Buffer<Removal> removals_;
  /// A long call comes back to the same few fields, such as an index's counts, and need not save them again.
  std::array<Saved, 4> recent_{};
  std::size_t saves_ = 0;
};

}  // namespace slab5::internal
