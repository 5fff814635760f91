// The commit. docs/commits.md explains why a crash at any point of it is safe.
#include <bit>

#include "format/base/checksum.hpp"
#include "format/btree/btree_v1.hpp"
#include "lib/storage/editor.hpp"

namespace slab5::internal {
namespace {

/// New chunks do not show until their dataset's header changes, but new links in a symbol table do. So a version 1
/// B-tree of chunks goes with the other chunk indexes, which leaves the fewest writes between the changes that show.
Stage stage_of_block(CachedBlock& block) {
  constexpr std::size_t kNodeType = 4;
  const bool is_chunk_node = block.extent.kind == Structure::btree_v1_node && block.bytes().size() > kNodeType &&
                             block.bytes()[kNodeType] == static_cast<std::byte>(BTreeV1Type::chunk);
  return stage_of(is_chunk_node ? Structure::extensible_array_header : block.extent.kind);
}

}  // namespace

Result<void> Editor::commit(CommitOccasion occasion, FunctionRef<Result<void>()> record_ends) {
  is_as_opened_ = avoids_syncs_ = false;
  SLAB5_TRY(merge_last_call());
  if (journal_.is_buried()) SLAB5_TRY(journal_.remove(device_.members()[0].journal));
  allocator_.plan_commit();
  start_call();
  next_write_back_ = SIZE_MAX;  // Spilling would allocate.
  Result<void> recorded = record_ends();
  next_write_back_ = write_back_batch_;
  if (!recorded) {
    roll_back();
    return recorded;
  }
  finish();

  SLAB5_TRY(write_fresh_blocks());
  const bool is_atomic = device_.costs().syncs_atomically;
  SLAB5_TRY_ASSIGN(const bool is_applied, kFavoursSpeed ? try_without_journal() : false);
  if (protected_ && !is_applied)
    SLAB5_TRY(is_atomic ? device_.stop_on_error(write_deferred_in_place()) : write_through_journal(occasion));
  // The room past the end is kept for the next commit, with or without a journal in it.
  if (!(journal_.has_slots() || is_applied) || !may_keep_journal(occasion))
    SLAB5_TRY(device_.stop_on_error(cut_to_planned_ends()));
  const bool is_asked_for = occasion != CommitOccasion::automatic;
  if (is_atomic ? protected_ || is_asked_for : !protected_ && occasion == CommitOccasion::flush)
    SLAB5_TRY(device_.sync());

  SLAB5_TRY(cache_.for_each(State::deferred, [&](CachedBlock& block) -> Result<void> {
    cache_.set_state(block, State::clean);
    return {};
  }));
  for_commit_.clear();
  // A new file has reserved nothing so far.
  if (!protected_) reserved_from_ = allocator_.planned_end(0);
  protected_ = protected_ || occasion == CommitOccasion::flush;
  lowest_end_ = std::min(allocator_.committed_end(0), allocator_.planned_end(0));
  if (kFavoursSpeed && occasion == CommitOccasion::close) allocator_.forget_released();
  allocator_.finish_commit(protected_);
  device_.mark_committed();
  if (protected_) track_unsynced();
  forget_room_past_end();
  opened_size_ = metadata_in_scratch_ = buffered_ = new_values_ = 0;
  changed_ = uses_scratch_ = false;
  return {};
}

void Editor::track_unsynced() {
  is_on_one_disk_ =
      device_.file_set() == nullptr && device_.driver()->view().empty() && !device_.costs().syncs_atomically;
  if (is_on_one_disk_) device_.track_unsynced(budget_.share(share::kJournalCopies) * (device_.is_small() ? 2 : 1));
}

/// Also makes each member long enough for all that is allocated, whether it was written or not.
Result<void> Editor::write_fresh_blocks() {
  SLAB5_TRY(write_back_all(State::fresh));
  // Bytes of things that have been removed again must not stand in the way on a full disk.
  if (!uses_scratch_) device_.forget_writes_from(allocator_.planned_end(0));
  SLAB5_TRY(device_.flush());
  for (std::size_t index = 0; index < device_.members().size(); ++index) {
    if (kFavoursSpeed && is_on_one_disk_ && allocator_.planned_end(index) <= allocator_.committed_end(index)) continue;
    SLAB5_TRY(device_.extend(device_.members()[index], allocator_.planned_end(index)));
  }
  return {};
}

Result<void> Editor::write_through_journal(CommitOccasion occasion, bool is_retry) {
  if (kFavoursSpeed) is_journal_blank_ = false;
  JournalWriter writer(device_, journal_, budget_);
  const Result<std::optional<JournalRecord>> record = write_record(writer, occasion);
  if (!record) {
    // Nothing committed has changed, so the commit can be tried again once the record is certainly gone.
    if (device_.status()) SLAB5_TRY(device_.stop_on_error(journal_.discard_record()));
    // That has synced the fresh bytes, so on a disk that is nearly full a record without their copies may still fit.
    return device_.status() && writer.has_written_entries() && !is_retry ? write_through_journal(occasion, true)
                                                                         : record.error();
  }
  if (!*record) return {};
  // No change may reach the disk before the whole record.
  SLAB5_TRY(device_.sync());
  SLAB5_TRY(device_.stop_on_error((*record)->for_each([&](const JournalEntry& entry) -> Result<void> {
    if (entry.kind == journal_format::EntryKind::written) return {};
    SLAB5_TRY(device_.join_in_order(entry.target));
    return (*record)->apply(entry);
  })));
  return device_.stop_on_error(device_.flush());
}

/// Gives nothing if the commit is complete without a record.
Result<std::optional<JournalRecord>> Editor::write_record(JournalWriter& writer, CommitOccasion occasion) {
  // A record must not count without the fresh bytes that its changes point to. If they are few, it takes a copy of
  // them under its checksum. Otherwise they are synced first.
  std::optional<RangeSet> unsynced = device_.take_unsynced();
  // A record may point to scratch space only if that has been synced, and no room is reserved for a copy of it.
  if (uses_scratch_) unsynced.reset();
  const bool follows_sync = !unsynced;
  if (follows_sync) SLAB5_TRY(device_.sync());
  Result<void> copied;
  if (unsynced) {
    unsynced->for_each([&](Range range) {
      const Range in_file = range.overlap({0, allocator_.planned_end(0)});
      if (copied && !in_file.empty()) copied = writer.add_written(in_file);
    });
  }
  SLAB5_TRY(copied);
  SLAB5_TRY(add_changes(writer, follows_sync));
  // Earlier records must be superseded even so, or replaying them would undo values that were written in place.
  if (!writer.has_changes() && !writer.is_streaming() && !journal_.is_in_use()) {
    if (!follows_sync) SLAB5_TRY(device_.sync());
    return std::optional<JournalRecord>();
  }
  const bool moves_end = allocator_.planned_end(0) != allocator_.committed_end(0);
  SLAB5_TRY_ASSIGN(const JournalRecord record,
                   writer.finish(follows_sync, {may_keep_journal(occasion), moves_end, journal_gap(), lowest_end_}));
  return std::optional(record);
}

/// The order lets libhdf5, which knows no journal, read nearly every state in between.
Result<void> Editor::add_changes(JournalWriter& writer, bool follows_sync) {
  std::uint64_t stages = 0;
  const auto note = [&](Stage stage) { stages |= std::uint64_t{1} << stage; };
  cache_.sort(State::deferred);
  SLAB5_TRY(cache_.for_each(State::deferred, [&](CachedBlock& block) {
    seal(block.extent.checksum, block.bytes());
    note(stage_of_block(block));
    return for_commit_.erase({block.extent.address.value, block.extent.size});
  }));
  SLAB5_TRY(for_commit_.for_each([&](const Patch& patch) -> Result<void> {
    note(patch.stage);
    return {};
  }));

  const auto add = [&](Stage stage) {
    const std::uint64_t bit = std::uint64_t{1} << stage;
    return (std::exchange(stages, stages & ~bit) & bit) != 0 ? add_stage(writer, stage, follows_sync) : Result<void>();
  };
  if (allocator_.planned_end(0) >= allocator_.committed_end(0)) {
    SLAB5_TRY(add(stage_of(Structure::superblock)));
    SLAB5_TRY(add(stage_of(Structure::driver_information)));
  }
  while (stages != 0) SLAB5_TRY(add(static_cast<Stage>(std::countr_zero(stages))));
  return {};
}

Result<void> Editor::add_stage(JournalWriter& writer, Stage stage, bool follows_sync) {
  SLAB5_TRY(for_commit_.for_each([&](const Patch& patch) -> Result<void> {
    // Another member's tail is cut off separately from the journal, which a power cut may then bring back alone.
    const std::size_t member = device_.member_index(patch.start);
    if (patch.stage != stage || (member != 0 && patch.start >= allocator_.planned_end(member))) return {};
    const auto source = [&](std::uint64_t address, MutableBytes to) { return for_commit_.read(patch, address, to); };
    if (!is_values(stage) && stage != kLastStage) return writer.add_metadata(patch, source);
    // Scratch space that has been synced need not be copied.
    const bool is_durable = follows_sync && !patch.in_memory && allocator_.is_fresh({patch.source, patch.size});
    return is_durable && device_.members().size() == 1 ? writer.add_moved(patch, patch.source)
                                                       : writer.add_values(patch, source);
  }));
  return cache_.for_each(State::deferred, [&](CachedBlock& block) -> Result<void> {
    if (stage_of_block(block) != stage) return {};
    const Range range{block.extent.address.value, block.extent.size};
    return writer.add_metadata(range, [&](std::uint64_t address, MutableBytes target) -> Result<void> {
      copy_overlap(range.start, block.bytes(), address, target);
      return {};
    });
  });
}

/// A file that has grown much is likely to go on, so moving the journal out of its way becomes rare.
std::uint64_t Editor::journal_gap() const {
  constexpr std::uint64_t kSmallestGap = 256 * kKiB;
  if (device_.is_small()) return JournalArea::kSmallDeviceGap + journal_room();
  // With the room for another commit like this one, since reserving that would remove the journal too.
  return std::min<std::uint64_t>(std::max(kSmallestGap, allocator_.growth()), budget_.share(share::kJournalGap)) +
         journal_room();
}

bool Editor::may_keep_journal(CommitOccasion occasion) const {
  // A record may refer to scratch space, which is free after the commit. And a large tail that was freed is given back.
  const Range freed_tail = Range::between(allocator_.planned_end(0), device_.members()[0].stored);
  return is_on_one_disk_ && occasion != CommitOccasion::close && !uses_scratch_ && freed_tail.size <= journal_gap() &&
         (!device_.is_small() || suits_buriable_journal());
}

/// A buried journal leaves a hole, so none is kept that the file would soon reach at the present pace.
bool Editor::suits_buriable_journal() const {
  const std::uint64_t before = allocator_.committed_end(0);
  const std::uint64_t after = allocator_.planned_end(0);
  std::uint64_t pace = Range::between(before, after).size;
  std::uint64_t gap = JournalArea::kSmallDeviceGap;
  if (journal_.has_slots()) {
    // One commit alone sets no pace, since a slow log grows by whole chunks too.
    pace = std::min(pace, before - lowest_end_);
    gap = Range::between(after, journal_.front()).size;
  }
  return after >= journal_format::page_start(before) && journal_format::survives_tearing(before, after) &&
         pace <= gap / 2;
}

Result<void> Editor::cut_to_planned_ends() {
  if (journal_.is_in_use()) SLAB5_TRY(journal_.remove(allocator_.planned_end(0)));
  for (std::size_t index = 0; index < device_.members().size(); ++index) {
    SLAB5_TRY(device_.cut(device_.members()[index], allocator_.planned_end(index)));
  }
  return {};
}

void Editor::discard_if_unfinished() {
  if (protected_ || !has_changes() || !device_.is_small() || device_.members().size() > 1) return;
  static_cast<void>(device_.cut(device_.members()[0], 0));
}

Result<void> Editor::cut_to_last_commit() {
  if (!protected_ || !device_.status()) return {};
  DeviceMember& file = device_.members()[0];
  const std::uint64_t end = std::max(allocator_.committed_end(0), opened_size_);
  device_.forget_writes_from(end);
  if (journal_.is_in_use()) return journal_.remove(end);
  return std::max(file.stored, device_.reserved_end()) > end ? device_.cut(file, end) : Result<void>();
}

}  // namespace slab5::internal
