// Calls and savepoints: how they begin, how their changes pass outward, and how they are undone.
#include "lib/storage/editor.hpp"

#include "format/base/checksum.hpp"
#include "format/base/failure.hpp"

namespace slab5::internal {

Editor::Editor(Device& device, BlockCache& cache, Overlay& deferred, Budget& budget, std::uint64_t page_size,
               bool protected_from_start)
    : device_(device),
      cache_(cache),
      budget_(budget),
      for_commit_(deferred),
      savepoints_(budget),
      for_call_(device, budget),
      allocator_(device, budget, page_size),
      block_undo_(budget),
      undo_(budget),
      journal_(device, budget),
      opened_size_(device.members()[0].stored),
      protected_(protected_from_start) {
  if (!protected_) return;
  track_unsynced();
  allocator_.reuse_early();
}

Result<void> Editor::begin() {
  SLAB5_TRY(merge_last_call());
  if (in_savepoint()) {
    SLAB5_TRY(limit_savepoint_(*this));
  } else if (device_.is_small() && deferred_memory() > (avoids_syncs_ ? 1 : 2) * most_deferred_) {
    // Other calls have committed by now, except for the write-backs of a flush. Those have no memory to spare either.
    SLAB5_TRY(spill_deferred(most_deferred_ -
                             std::min(most_deferred_, for_commit_.memory() - for_commit_.bytes_in_memory())));
  }
  start_call();
  return {};
}

void Editor::start_call() {
  allocator_.begin_call();
  ++call_;
}

void Editor::finish() {
  changed_ = changed_ || call_changed_;
  call_changed_ = false;
  spilling_ = false;
  block_undo_.clear();
  undo_.clear();
}

void Editor::roll_back() {
  undo_.undo();
  if (std::exchange(call_changed_, false)) {
    cache_.remove_if([&](const CachedBlock& block) {
      return spilling_ || is_created(block) || allocator_.is_new({block.extent.address.value, 1});
    });
    block_undo_.undo();
    const auto put_back = [&](const BlockUndo::Removal& removal) -> Result<void> {
      if (const Block other = cache_.find(removal.block.address())) cache_.remove(CachedBlock::of(other));
      SLAB5_TRY(cache_.insert(removal.block, removal.state));
      return {};
    };
    static_cast<void>(device_.stop_on_error(block_undo_.for_each_removal(put_back)));
    for_call_.clear();
    allocator_.roll_back_call();
    give_back_room();
  }
  finish();
}

Result<void> Editor::merge_last_call() {
  SLAB5_TRY(device_.status());
  if (for_call_.memory() == 0 && !allocator_.has_unmerged_call()) return {};
  Result<void> erased;
  if (!deferred().empty()) {
    allocator_.for_each_released([&](Range range) {
      release_scratch_of(range);
      if (erased) erased = deferred().erase(range);
    });
  }
  SLAB5_TRY(erased);
  const auto stays_deferred = [&](const Patch& patch) { return !allocator_.is_fresh(patch); };
  // The first call's patches need no copy.
  if (kFavoursSpeed && deferred().empty() && for_call_.all_of(stays_deferred)) std::swap(deferred(), for_call_);
  // Each patch is erased as soon as it is merged, since the budget may have no room for all of them twice.
  while (const Patch* const first = for_call_.first_in({0, kOverflow})) {
    const Patch patch = *first;
    SLAB5_TRY(merge(patch));
    SLAB5_TRY(for_call_.erase(patch));
  }
  for_call_.clear();
  allocator_.merge_call();
  return {};
}

/// A transaction that overwrites or replaces one array again and again must not keep scratch space for each time.
void Editor::release_scratch_of(Range range) {
  for (Range rest = range; const Patch* const older = deferred().first_in(rest);) {
    const Range replaced = rest.overlap(*older);
    if (!older->in_memory) {
      allocator_.release_scratch({older->source + (replaced.start - older->start), replaced.size});
      if (!is_values(older->stage)) metadata_in_scratch_ -= std::min(metadata_in_scratch_, replaced.size);
    }
    rest = Range::between(replaced.end(), rest.end());
  }
}

Result<void> Editor::merge(const Patch& patch) {
  release_scratch_of(patch);
  if (!allocator_.is_fresh(patch)) {
    return patch.in_memory ? deferred().put(patch.start, for_call_.bytes(patch), patch.stage)
                           : deferred().insert(patch);
  }
  if (patch.in_memory) return write_fresh(patch.start, for_call_.bytes(patch));
  SLAB5_TRY(deferred().erase(patch));
  SLAB5_TRY(device_.copy({patch.source, patch.size}, patch.start));
  allocator_.release_scratch({patch.source, patch.size});
  return {};
}

Result<void> Editor::begin_savepoint() {
  SLAB5_TRY(merge_last_call());
  SLAB5_TRY(write_back_all(State::fresh));
  SLAB5_TRY(write_back_all(State::deferred));
  // Only the innermost overlay can spill, so the outer ones must leave it room.
  if (in_savepoint()) SLAB5_TRY(keep_savepoint_within(most_deferred_ / 8));
  limit_savepoint_ = [](Editor& editor) { return editor.keep_savepoint_within(editor.most_deferred_ / 2); };
  SLAB5_TRY(savepoints_.make_room(1));
  SLAB5_TRY(allocator_.begin_savepoint());
  return savepoints_.push_back({Overlay(device_, budget_), changed_, uses_scratch_, metadata_in_scratch_});
}

Result<void> Editor::release_savepoint() {
  SLAB5_TRY(merge_last_call());
  for_call_ = std::move(savepoints_.back().deferred);
  savepoints_.pop_back();
  allocator_.release_savepoint();
  return cache_.for_each(State::deferred, [&](CachedBlock& block) -> Result<void> {
    if (dirty_state(block.extent) == State::fresh) cache_.set_state(block, State::fresh);
    return {};
  });
}

void Editor::roll_back_savepoint() {
  cache_.clear();
  for_call_.clear();
  changed_ = savepoints_.back().was_changed;
  uses_scratch_ = savepoints_.back().used_scratch;
  metadata_in_scratch_ = savepoints_.back().metadata_in_scratch;
  savepoints_.pop_back();
  allocator_.roll_back_savepoint();
  give_back_room();
}

Result<void> Editor::keep_savepoint_within(std::size_t memory) {
  if (cache_.weight(State::deferred) + deferred().bytes_in_memory() > memory) {
    cache_.sort(State::deferred);
    SLAB5_TRY(spill_deferred(0));
  }
  if (deferred_memory() <= budget_.share(share::kDeferredPlaces)) return {};
  return fail(ErrorCode::limit, {"the transaction changes more places than the memory limit can keep track of"});
}

/// Where no commit may empty the overlay, its bytes move to scratch space. No step changes what a read sees.
Result<void> Editor::spill_deferred(std::size_t kept) {
  allocator_.begin_call();
  SLAB5_TRY(move_to_scratch(deferred()));
  SLAB5_TRY(cache_.for_each(State::deferred, [&](CachedBlock& block) -> Result<void> {
    if (cache_.weight(State::deferred) <= kept) return {};
    seal(block.extent.checksum, block.bytes());
    SLAB5_TRY(spill_block(block));
    cache_.set_state(block, State::clean);
    return {};
  }));
  allocator_.merge_call();
  return {};
}

Result<void> Editor::spill_block(CachedBlock& block) {
  const Range range = range_of(block.extent);
  // A block that goes back and forth keeps its place. Any other source may be a cache image, which is committed.
  const Patch* const older = deferred().first_in(range);
  if (older != nullptr && !older->in_memory && older->contains(range) &&
      allocator_.is_fresh({older->source, older->size})) {
    return device_.write_changes(older->source + (range.start - older->start), block.bytes());
  }
  SLAB5_TRY_ASSIGN(const Patch patch, write_to_scratch(range.start, block.bytes(), stage_of(block.extent.kind)));
  return merge(patch);
}

Result<void> Editor::move_to_scratch(Overlay& overlay) {
  for (Range rest{0, kOverflow}; const Patch* const found = overlay.first_in(rest);) {
    const Patch patch = *found;
    rest = Range::between(patch.end(), kOverflow);
    if (!patch.in_memory) continue;
    SLAB5_TRY_ASSIGN(const Patch moved, write_to_scratch(patch.start, overlay.bytes(patch), patch.stage));
    overlay.relocate(moved);
  }
  overlay.free_memory();
  return {};
}

std::size_t Editor::deferred_memory() const {
  std::size_t memory = cache_.weight(State::deferred) + for_commit_.memory() + for_call_.memory();
  for (const Savepoint& savepoint : savepoints_) memory += savepoint.deferred.memory();
  return memory;
}

bool Editor::needs_commit() const {
  if (in_savepoint()) return false;
  // Only the list of the changed places cannot move to scratch space.
  if (avoids_syncs_) return for_commit_.memory() - for_commit_.bytes_in_memory() > most_deferred_ / 2;
  return uses_scratch_ || deferred_memory() > most_deferred_;
}

Result<void> Editor::show_changes(std::uint64_t address, MutableBytes target) const {
  for (const Savepoint& savepoint : savepoints_) SLAB5_TRY(savepoint.deferred.cover(address, target));
  return for_call_.empty() ? Result<void>() : for_call_.cover(address, target);
}

}  // namespace slab5::internal
