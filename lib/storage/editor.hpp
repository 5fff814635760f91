// Makes each call, each savepoint and each commit all or nothing, for every structure alike.
#pragma once

#include "lib/storage/allocator.hpp"
#include "lib/storage/block_cache.hpp"
#include "lib/storage/block_undo.hpp"
#include "lib/storage/journal_writer.hpp"
#include "lib/storage/overlay.hpp"

namespace slab5::internal {

enum class CommitOccasion : std::uint8_t {
  automatic,
  flush,  ///< A new file is synced, and is protected from then on.
  close,  ///< No journal is left for a later commit.
};

/// Why a call runs.
enum class Cause : std::uint8_t {
  request,     ///< The program has asked for it.
  write_back,  ///< It stores what earlier calls have left in memory.
};

/// A change to fresh space (see Allocator) may be written to the file at any time. Any other change is *deferred*: it
/// waits as a dirty block in the cache, or as a patch in an overlay, until a commit writes it through the journal.
/// The exception is plain values, which outside a savepoint are overwritten in place.
///
/// There is one overlay for the next commit, one for each open savepoint, and one for the running call. A read sees the
/// cache first, then the overlays from the innermost outward, and then the device.
///
/// A savepoint writes back all dirty blocks when it begins, so rolling it back is forgetting its overlay and the cache.
/// A call is too short to pay for that, and is undone from a log of the blocks that it changed. If that log outgrows
/// the budget the call *spills*: it writes back the blocks as they were before it, and goes on as a savepoint would.
class Editor {
 public:
  /// `deferred` is the overlay for the next commit. A file is `protected_from_start` unless it is new.
  Editor(Device& device, BlockCache& cache, Overlay& deferred, Budget& budget, std::uint64_t page_size,
         bool protected_from_start);

  [[nodiscard]] Allocator& allocator() { return allocator_; }
  [[nodiscard]] const Allocator& allocator() const { return allocator_; }

  /// For the calls that write elements, and the write-backs before them. On a small device these move deferred blocks
  /// to scratch space rather than ask for a commit, and bury the journal rather than remove it.
  void avoid_syncs(bool avoids) { avoids_syncs_ = avoids && device_.is_small(); }
  [[nodiscard]] bool avoids_syncs() const { return avoids_syncs_; }
  /// Starts a call. It costs a few stores, as does finish().
  Result<void> begin();
  /// The last step of a call. Its dirty blocks and small writes reach the disk later, and if that were full by then no
  /// commit could succeed. So this reserves their space, and that of the journal, while the call can still fail.
  /// `buffered` is about the metadata that the caller will change when it writes back what it holds in memory.
  Result<void> reserve_room(std::uint64_t buffered, Cause cause);
  /// Within a call that has a cheaper way to go on: whether the disk has room for a commit of the changes so far.
  [[nodiscard]] bool has_room_for_commit();
  void finish();
  /// Metadata, deferred writes, allocations and all that undo() has a record of are again as at begin().
  void roll_back();
  /// For the state outside the storage that the running call changes.
  [[nodiscard]] UndoLog& undo() { return undo_; }

  /// These run between calls. No commit may fall within a savepoint. If a release fails, the savepoint is still open.
  Result<void> begin_savepoint();
  Result<void> release_savepoint();
  void roll_back_savepoint();
  [[nodiscard]] bool in_savepoint() const { return kHas<Feature::transactions> && !savepoints_.empty(); }

  /// These do what AddressSpace says of them, within a call. Storage has checked their bounds.
  Result<Address> allocate(Structure kind, std::uint64_t size);
  Result<Block> place(const Extent& extent, std::size_t spare = 0);
  Result<Block> resize(const Block& old, const Extent& extent);
#if SLAB5_FAVOURS_SPEED
  Result<bool> extend(const Block& block, const Extent& extent);
#endif
  Result<void> release(const Extent& extent);
  /// Before these bytes of a block change.
  Result<void> prepare_change(const Block& block, std::size_t offset, std::size_t size) {
    CachedBlock& cached = CachedBlock::of(block);
    ++cached.revision;
    const bool is_ready = cached.undoable_in_call == call_ && cached.state != State::clean;
    return is_ready ? Result<void>() : make_undoable(block, offset, size);
  }
  Result<void> write(Structure kind, std::uint64_t address, Bytes bytes);
  Result<void> write_zeros(Structure kind, Range range);
  Result<void> write_deferred(Structure kind, std::uint64_t address, Bytes bytes);
  /// Before many small writes of values, from one end of this range to the other. False unless each will cost little
  /// more than a copy.
  [[nodiscard]] bool start_gathering(Range range);
  /// Between calls: writes values, if they can join others that wait in memory. Else false.
  bool write_in_memory(std::uint64_t address, Bytes bytes);
  /// Lays the patches of the savepoints and of the running call over bytes that were read from `address`.
  Result<void> show_changes(std::uint64_t address, MutableBytes target) const;

  [[nodiscard]] bool has_changes() const { return changed_ || device_.was_written() || !device_.status(); }
  /// Outside a savepoint: whether bytes other than those of cached blocks wait for a commit.
  [[nodiscard]] bool has_patches() const { return !for_commit_.empty() || !for_call_.empty(); }
  /// Whether the changes so far call for a commit at all. Those that only prepare a file for editing do not.
  void set_changed(bool changed) { changed_ = changed; }
  /// Whether the deferred changes have outgrown their share of the budget, outside a savepoint.
  [[nodiscard]] bool needs_commit() const;
  /// Whether a crash must leave the last commit whole.
  [[nodiscard]] bool is_protected() const { return protected_; }
  /// Whether the file existed before, and no commit has been tried since.
  [[nodiscard]] bool is_as_opened() const { return is_as_opened_; }

  /// After a kill, only a journal tells the true end of a file that is flagged as having a SWMR writer.
  void never_skip_journal() { may_skip_journal_ = false; }
  /// `record_ends` runs as a last call, and stores the allocator's planned ends in the superblock.
  Result<void> commit(CommitOccasion occasion, FunctionRef<Result<void>()> record_ends);
  /// Before the file is closed: cuts off the journal, reserved space, and what a commit that failed has left.
  Result<void> cut_to_last_commit();
  /// Empties a new file on a small device if it could not be committed, so that firmware can start it again.
  void discard_if_unfinished();

 private:
  friend class SharedStorage;
  using State = CachedBlock::State;

  struct Savepoint {
    Overlay deferred;
    /// The editor's own members, as they were when it began.
    bool was_changed = false;
    bool used_scratch = false;
    std::uint64_t metadata_in_scratch = 0;
  };

  static Range range_of(const Extent& extent) { return {extent.address.value, extent.size}; }

  /// The overlay of the innermost savepoint, or else that of the next commit.
  [[nodiscard]] Overlay& deferred() { return savepoints_.empty() ? for_commit_ : savepoints_.back().deferred; }
  /// About the memory that all deferred changes take.
  [[nodiscard]] std::size_t deferred_memory() const;

  // Calls and savepoints, in editor.cpp.
  void start_call();
  /// Passes the last call's patches and freed space on. It can fail, so it waits for the next call or commit.
  Result<void> merge_last_call();
  Result<void> merge(const Patch& patch);
  /// Frees the scratch space that the patches in this range of deferred() have, before they are erased or replaced.
  void release_scratch_of(Range range);
  Result<void> keep_savepoint_within(std::size_t memory);
  /// Leaves deferred blocks that take about `kept` bytes in memory.
  Result<void> spill_deferred(std::size_t kept);
  Result<void> spill_block(CachedBlock& block);
  Result<void> move_to_scratch(Overlay& overlay);

  // Blocks, in editor_blocks.cpp.
  [[nodiscard]] bool is_created(const CachedBlock& block) const {
    return block.created && block.changed_in_call == call_;
  }
  [[nodiscard]] State dirty_state(const Extent& extent) const;
  void mark_dirty(CachedBlock& block);
  Result<void> make_undoable(const Block& block, std::size_t offset, std::size_t size);
  Result<void> forget_block(Address address);
  [[nodiscard]] std::size_t dirty_memory() const {
    return cache_.weight(State::fresh) + cache_.weight(State::deferred) + block_undo_.memory();
  }
  Result<void> keep_to_budget() { return dirty_memory() < next_write_back_ ? Result<void>() : write_back_some(); }
  Result<void> write_back_some();
  Result<void> write_back_unpinned(State state);
  /// Between calls: makes the blocks of a dirty state clean.
  Result<void> write_back_all(State state);
  /// Writes a block that is in that state to the file, or to the innermost overlay below the running call's.
  Result<void> store_block(CachedBlock& block, State state);
  Result<void> start_spilling();

  // Other bytes, and room on the disk, in editor_bytes.cpp.
  /// Whether plain values must not be written there in place.
  [[nodiscard]] bool must_defer(Range range) const;
  [[nodiscard]] const Patch* first_patch_in(Range range);
  /// Adds a patch to the running call's overlay.
  Result<void> defer(std::uint64_t address, Bytes bytes, Stage stage);
  /// The patch that stands for the bytes, once they lie in scratch space.
  Result<Patch> write_to_scratch(std::uint64_t address, Bytes bytes, Stage stage);
  Result<void> write_fresh(std::uint64_t address, Bytes bytes);
  /// These two come before and after each allocation.
  void skip_journal_for(std::uint64_t size);
  Result<void> keep_clear_of_journal();
  Result<void> reserve_up_to(std::uint64_t needed);
  /// What the next commit may need past the file's end.
  [[nodiscard]] std::uint64_t journal_room() const;
  /// Whether the disk is known to have room for these bytes by the end of the call.
  [[nodiscard]] bool has_room_for(Range range) const;
  /// Whether the write buffer could join the two.
  [[nodiscard]] bool continues_last_values(Range range) const { return last_values_.contains({range.start, 0}); }
  Result<void> reserve_values(Range range);
  /// Device::can_scatter(), if the disk has room for the pages around the range.
  [[nodiscard]] bool can_scatter(Range range, std::uint64_t stored);
  /// Whether a write of values should wait for others near it, not for those that follow it.
  [[nodiscard]] bool is_scattered(Range range);
  Result<void> write_in_place(std::uint64_t address, Bytes bytes);
  /// After the file has become shorter.
  void forget_room_past_end();
  /// After a roll-back.
  void give_back_room();

  // In editor_atomic.cpp.
  Result<void> write_deferred_in_place();

  // In editor_one_page.cpp.
  [[nodiscard]] bool may_skip_journal();
  /// These two are false if the hull would leave its page.
  bool widen_within_page(Range& hull, Range range) const;
  bool widen_by_patches(Range& hull, const Overlay& overlay) const;
  /// Whether a commit of the changes so far would need no journal, and no other room on the disk.
  [[nodiscard]] bool needs_no_room();
  /// Seals the block, and compares it with the file.
  Result<Range> changed_part(CachedBlock& block);
  /// False if the changes need a journal.
  Result<bool> try_without_journal();
  Result<void> write_within_page(Range range);

  // The commit, in editor_commit.cpp.
  Result<void> write_fresh_blocks();
  Result<void> write_through_journal(CommitOccasion occasion, bool is_retry = false);
  Result<std::optional<JournalRecord>> write_record(JournalWriter& writer, CommitOccasion occasion);
  Result<void> add_changes(JournalWriter& writer, bool follows_sync);
  Result<void> add_stage(JournalWriter& writer, Stage stage, bool follows_sync);
  [[nodiscard]] std::uint64_t journal_gap() const;
  [[nodiscard]] bool may_keep_journal(CommitOccasion occasion) const;
  [[nodiscard]] bool suits_buriable_journal() const;
  Result<void> cut_to_planned_ends();
  void track_unsynced();

  Device& device_;
  BlockCache& cache_;
  Budget& budget_;
  Overlay& for_commit_;
  Buffer<Savepoint> savepoints_;
  /// Runs before each call in a savepoint. begin_savepoint() sets it, so a program that has none does not link it.
  Result<void> (*limit_savepoint_)(Editor&) = nullptr;
  Overlay for_call_;
  Allocator allocator_;
  BlockUndo block_undo_;
  UndoLog undo_;
  JournalArea journal_;
  std::size_t write_back_batch_ = budget_.share(share::kWriteBackBatch);
  std::size_t most_deferred_ = budget_.share(share::kDeferredBytes);
  /// The dirty_memory() at which blocks are next written back.
  std::size_t next_write_back_ = write_back_batch_;
  /// From this address to the file's end, reserve_room() leaves nothing sparse.
  std::uint64_t reserved_from_ = device_.members()[0].end;
  /// The last range below that address that has been reserved, and the last write of values.
  Range reserved_values_;
  Range last_values_;
  /// A range that has been found to have no holes.
  Range allocated_;
  /// How often that range has not been enough.
  std::uint32_t misses_of_allocated_ = 0;
  /// How many small writes of values have not followed the one before, up to the few that go out by themselves.
  std::uint8_t writes_apart_ = 0;
  /// The raw data that has been allocated since a request last reserved room.
  std::uint64_t new_values_ = 0;
  /// As last given to reserve_room().
  std::uint64_t buffered_ = 0;
  std::uint64_t metadata_in_scratch_ = 0;
  /// The most that is reserved ahead of need, so that few calls have to ask the driver. It falls as the disk fills up.
  std::uint64_t reserve_step_ = device_.is_small() ? 0 : budget_.share(share::kJournalGap);
  /// The size that the file was opened with, until the first commit. It is not cut shorter than that before then.
  std::uint64_t opened_size_;
  /// The lower of the end addresses before and after the last commit, whose changes may not have been synced.
  std::uint64_t lowest_end_ = 0;
  /// The number of the running call.
  std::uint64_t call_ = 0;
  bool protected_;
  /// Set for a protected file that needs a journal, and is neither a set of files nor in memory. Only such a file
  /// reserves room on the disk, and keeps its journal between commits.
  bool is_on_one_disk_ = false;
  bool is_as_opened_ = protected_;
  bool changed_ = false;
  bool call_changed_ = false;
  bool spilling_ = false;
  bool uses_scratch_ = false;
  bool avoids_syncs_ = false;
  /// Empty until the driver has been asked.
  std::optional<bool> may_skip_journal_;
  /// Whether the journal's last record has no entries.
  bool is_journal_blank_ = false;
};

}  // namespace slab5::internal
