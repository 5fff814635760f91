// Changing blocks: saving what a call needs to be undone, and writing dirty blocks back to keep within the budget.
#include "format/base/checksum.hpp"
#include "lib/storage/editor.hpp"

namespace slab5::internal {
namespace {

/// Each group of the earliest format has these three blocks, and is mostly done with by the time they are written back.
bool is_part_of_new_symbol_table(const Extent& extent) {
  return extent.size <= kKiB && (extent.kind == Structure::local_heap || extent.kind == Structure::local_heap_data ||
                                 extent.kind == Structure::btree_v1_node);
}

}  // namespace

/// A block in space that is reused early may start in fresh space and end in space that an earlier state needs.
Editor::State Editor::dirty_state(const Extent& extent) const {
  const Range range = range_of(extent);
  return allocator_.is_fresh(range) && !allocator_.is_reused_early(range) ? State::fresh : State::deferred;
}

Result<Block> Editor::place(const Extent& extent, std::size_t spare) {
  call_changed_ = true;
  SLAB5_TRY(keep_to_budget());
  SLAB5_TRY_BIND(Block && block, cache_.make(extent, spare));
  CachedBlock& cached = CachedBlock::of(block);
  std::memset(cached.bytes().data(), 0, block.size());
  cached.created = true;
  if (kFavoursSpeed && !device_.is_small()) cached.is_transient = is_part_of_new_symbol_table(extent);
  cached.changed_in_call = cached.undoable_in_call = call_;
  const State state = dirty_state(extent);
  SLAB5_TRY_BIND(const Block& there, cache_.insert(block, state));
  if (there.state() == &cached) return block;
  SLAB5_TRY(forget_block(extent.address));
  return cache_.insert(std::move(block), state);
}

Result<Block> Editor::resize(const Block& old, const Extent& extent) {
  const Range before{extent.address.value, old.size()};
  const Range after{extent.address.value, extent.size};
  if (!allocator_.is_fresh(before)) return Block();
  call_changed_ = true;
  const Range added = Range::between(before.end(), after.end());
  if (!added.empty() && !allocator_.take(added)) return Block();
  SLAB5_TRY(keep_clear_of_journal());
  // A roll-back puts only dirty blocks back in the cache, so the old block is made dirty first.
  SLAB5_TRY(prepare_change(old, 0, 0));
  // What has grown once is likely to grow again, which extend() can then do.
  const bool gets_spare = kFavoursSpeed && !added.empty() && write_back_batch_ >= share::kWriteBackBatch.ceiling / 16;
  SLAB5_TRY_BIND(Block && block, place(extent, gets_spare ? static_cast<std::size_t>(extent.size) : 0));
  if (!is_created(CachedBlock::of(old)) && !spilling_) {
    // The undo record pins the new block, so that it is not written over the old one while a roll-back needs that.
    SLAB5_TRY(block_undo_.save(block, 0, 0));
    CachedBlock::of(block).created = false;
  }
  const Range rest = Range::between(after.end(), before.end());
  SLAB5_TRY(release({Structure::object_header_continuation, {rest.start}, rest.size}));
  return block;
}

#if SLAB5_FAVOURS_SPEED
Result<bool> Editor::extend(const Block& block, const Extent& extent) {
  CachedBlock& cached = CachedBlock::of(block);
  const std::size_t size = block.size();
  const Range added = Range::between(range_of(block.extent()).end(), range_of(extent).end());
  if (extent.size > cached.room() || cached.state != State::fresh || dirty_state(block.extent()) != State::fresh)
    return false;
  // The undo record has the old size.
  SLAB5_TRY(prepare_change(block, 0, 0));
  call_changed_ = true;
  if (!allocator_.take(added)) return false;
  SLAB5_TRY(keep_clear_of_journal());
  cached.extent.size = extent.size;
  cached.extent.checksum = extent.checksum;
  std::memset(cached.bytes().data() + size, 0, block.size() - size);
  if (const State state = dirty_state(extent); state != cached.state) cache_.set_state(cached, state);
  return true;
}
#endif

Result<void> Editor::forget_block(Address address) {
  const Block block = cache_.find(address);
  if (!block) return {};
  CachedBlock& cached = CachedBlock::of(block);
  if (cached.state != State::clean && !is_created(cached) && !spilling_) SLAB5_TRY(block_undo_.save_removal(block));
  cache_.remove(cached);
  return {};
}

Result<void> Editor::release(const Extent& extent) {
  call_changed_ = true;
  const Range range = range_of(extent);
  if (range.empty()) return {};
  if (!is_values(stage_of(extent.kind))) SLAB5_TRY(forget_block(extent.address));
  SLAB5_TRY(for_call_.erase(range));
  allocator_.release(extent.kind, range);
  if (extent.kind != Structure::object_header) return {};
  // A reference to the object must not find its header any more. Neither version starts with a zero.
  return defer(range.start, std::array{std::byte{0}}, kLastStage);
}

void Editor::mark_dirty(CachedBlock& block) {
  block.created = is_created(block) || allocator_.is_new(range_of(block.extent));
  block.changed_in_call = call_;
  cache_.set_state(block, dirty_state(block.extent));
  // An edit that comes back to blocks after they were written, as random inserts in a large index do, would write
  // them many times. So each such block puts off the next write-back by a multiple of its size.
  constexpr std::size_t kMultiple = 4;
  if (block.state == State::fresh && next_write_back_ < most_deferred_) {
    next_write_back_ += std::min(block.bytes().size(), (most_deferred_ - next_write_back_) / kMultiple) * kMultiple;
  }
}

Result<void> Editor::make_undoable(const Block& block, std::size_t offset, std::size_t size) {
  // Saving this much costs less than a second record would.
  constexpr std::size_t kSavedWhole = 512;
  call_changed_ = true;
  SLAB5_TRY(keep_to_budget());
  CachedBlock& cached = CachedBlock::of(block);
  if (cached.state == State::clean) mark_dirty(cached);
  if (!is_created(cached) && !spilling_) {
    if (block.size() > kSavedWhole) return block_undo_.save(block, offset, size);
    // A short call mostly changes one field of an index's inner nodes.
    if (kFavoursSpeed && block.extent().kind == Structure::btree_v2_internal && block_undo_.memory() < 2 * kKiB)
      return block_undo_.save(block, offset, size);
    SLAB5_TRY(block_undo_.save(block, 0, block.size()));
  }
  cached.undoable_in_call = call_;
  return {};
}

Result<void> Editor::write_back_some() {
  SLAB5_TRY(write_back_unpinned(State::fresh));
  // The nodes that a small index needs at one time are pinned, so spilling would free none of them.
  constexpr std::size_t kLeastToSpill = 7 * kKiB;
  if (!spilling_ && dirty_memory() > std::max(most_deferred_ + write_back_batch_, kLeastToSpill)) {
    SLAB5_TRY(start_spilling());
    SLAB5_TRY(write_back_unpinned(State::fresh));
  }
  if (spilling_) SLAB5_TRY(write_back_unpinned(State::deferred));
  next_write_back_ = dirty_memory() + write_back_batch_;
  return {};
}

/// A pinned block may be in the middle of a change, or have one that the log must be able to undo.
Result<void> Editor::write_back_unpinned(State state) {
  cache_.sort(state);
  return cache_.for_each(state, [&](CachedBlock& block) -> Result<void> {
    if (block.is_pinned()) return {};
    const std::uint64_t address = block.extent.address.value;
    seal(block.extent.checksum, block.bytes());
    const bool has_no_undo_record = spilling_ && !allocator_.is_new(range_of(block.extent));
    SLAB5_TRY(has_no_undo_record ? defer(address, block.bytes(), stage_of(block.extent.kind))
                                 : write_fresh(address, block.bytes()));
    cache_.set_state(block, State::clean);
    return {};
  });
}

Result<void> Editor::write_back_all(State state) {
  cache_.sort(state);
  return cache_.for_each(state, [&](CachedBlock& block) -> Result<void> {
    SLAB5_TRY(store_block(block, state));
    cache_.set_state(block, State::clean);
    return {};
  });
}

Result<void> Editor::store_block(CachedBlock& block, State state) {
  const std::uint64_t address = block.extent.address.value;
  seal(block.extent.checksum, block.bytes());
  return state == State::fresh ? write_fresh(address, block.bytes())
                               : deferred().put(address, block.bytes(), stage_of(block.extent.kind));
}

Result<void> Editor::start_spilling() {
  const auto store_if_older = [&](CachedBlock& block, State state) -> Result<void> {
    if (block.changed_in_call == call_) return {};
    SLAB5_TRY(store_block(block, state));
    if (block.state == state && !block.is_pinned()) cache_.set_state(block, State::clean);
    return {};
  };
  block_undo_.undo();
  Result<void> stored = block_undo_.for_each_removal(
      [&](const BlockUndo::Removal& removal) { return store_if_older(CachedBlock::of(removal.block), removal.state); });
  for (const State state : {State::fresh, State::deferred}) {
    if (stored) stored = cache_.for_each(state, [&](CachedBlock& block) { return store_if_older(block, state); });
  }
  block_undo_.redo();
  SLAB5_TRY(stored);
  block_undo_.clear();
  spilling_ = true;
  return {};
}

}  // namespace slab5::internal
