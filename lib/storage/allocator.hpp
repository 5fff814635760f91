// Decides where new structures and raw data go, and when freed space may be used again.
#pragma once

#include <vector>

#include "lib/io/device.hpp"
#include "lib/storage/raw_data_zones.hpp"

namespace slab5::internal {

/// The file must be able to return to three kinds of earlier state: the last commit, each open savepoint, and the start
/// of the running call. Space is *fresh* if it was allocated since the innermost savepoint, or without one since the
/// last commit. No earlier state needs fresh space, so it may be written at any time. Space is *new* if the running
/// call allocated it.
///
/// Fresh space that is released is free after the call. Other space waits until no state to return to needs it.
/// Where the budget has no room to remember freed space, that is lost rather than the call refused.
class Allocator {
 public:
  /// `page_size` is 0 unless the file's strategy is paged.
  Allocator(Device& device, Budget& budget, std::uint64_t page_size);

  Result<Address> allocate(Structure kind, std::uint64_t size);
  void set_metadata_block_size(std::uint64_t size) { metadata_block_size_ = size; }
  void align_raw_data(Alignment alignment) { raw_alignment_ = alignment; }
  /// Allocates just this range for metadata, if it is free and follows other metadata.
  bool take(Range range);
  void release(Structure kind, Range range);
  /// Fresh space for deferred writes that do not fit in memory. The next commit frees it.
  Result<Address> allocate_scratch(std::uint64_t size);
  /// Moves the file's end past a range that lies beyond it, and that the next commit frees.
  void skip(Range range);
  /// Frees scratch space sooner, between two calls. Other space stays as it is.
  void release_scratch(Range range);

  [[nodiscard]] bool is_new(const Range& range) const;
  [[nodiscard]] bool is_fresh(const Range& range) const;
  /// Whether it was allocated since the last commit, in whichever savepoint.
  [[nodiscard]] bool is_uncommitted(const Range& range) const;
  /// Whether an earlier state still needs a part of this range, though it has been allocated again.
  [[nodiscard]] bool is_reused_early(const Range& range) const {
    return kHas<Feature::space_saving> && !reused_early_.first_in(range).empty();
  }
  [[nodiscard]] bool follows_metadata_aggregator(std::uint64_t address) const {
    return address == aggregators_[kMetadata].end();
  }
  /// The bytes that the running call has released and not allocated again.
  [[nodiscard]] std::uint64_t released_by_call() const { return released_fresh_.bytes() + call_.released_bytes(); }
  /// Whether the first member's last byte has been released since the last commit.
  [[nodiscard]] bool has_released_tail() const;
  /// Bytes asked for since the file was opened.
  [[nodiscard]] std::uint64_t requested() const { return requested_; }
  /// How far the first member has grown since then.
  [[nodiscard]] std::uint64_t growth() const {
    return Range::between(spaces_[0].opened_end, device_.members()[0].end).size;
  }
  /// The holes that may be allocated now.
  void for_each_free(FunctionRef<void(Range)> visit) const;
  /// Whether the file's holes, with those that the next commit leaves, are small beside its growth.
  [[nodiscard]] bool can_spare_holes() const;
  [[nodiscard]] std::uint64_t alignment() const { return is_paged() ? page_size_ : 1; }

  void begin_call();
  void roll_back_call();
  /// Whether the last call has left anything for merge_call().
  [[nodiscard]] bool has_unmerged_call() const { return call_has_changes_; }
  /// What the last call released, until merge_call().
  void for_each_released(FunctionRef<void(Range)> visit) const;
  /// Makes the last call's changes part of the innermost savepoint, or of the next commit.
  void merge_call();

  /// These two need the last call merged. What a released savepoint leaves is then merged as a call's changes are.
  Result<void> begin_savepoint();
  void release_savepoint();
  void roll_back_savepoint();

  /// Decides where each member will end. Nothing may be allocated from here to the commit.
  void plan_commit();
  [[nodiscard]] std::uint64_t committed_end(std::size_t member) const { return since_commit_.ends[member]; }
  [[nodiscard]] std::uint64_t planned_end(std::size_t member) const { return spaces_[member].planned_end; }
  /// Before the last commit's end: nothing more will be allocated.
  void forget_released() { since_commit_.forget_changes(); }
  /// `protects` says that a crash must not lose what is in the file now.
  void finish_commit(bool protects);

  /// From here on committed space is never reused, since SWMR readers may still be on their way to it.
  void keep_committed_space() { reuses_committed_ = reuses_early_ = false; }
  /// Holes are not recorded in a file, so unless a later opening will search for them, each one that this opening
  /// leaves is lost. With this, released space is allocated again before the commit, and writes to it are deferred.
  void reuse_early() { reuses_early_ = mingles(); }
  void stop_reusing_early() { reuses_early_ = false; }
  [[nodiscard]] bool reuses_early() const { return kHas<Feature::space_saving> && reuses_early_; }
  /// Takes as free all committed space but `used`, of which `small_data` is a part.
  void free_all_but(const RangeSet& used, const RangeSet& small_data);

 private:
  /// The two *sorts* of space. They index the arrays that have one entry for each.
  static constexpr std::size_t kMetadata = 0;
  static constexpr std::size_t kRawData = 1;

  /// The free space of one member of the device, and where that member ends.
  struct Space {
    RangeSet free;
    std::uint64_t opened_end = 0;
    std::uint64_t planned_end = 0;
  };

  /// A state to return to, and what has happened since.
  struct Level {
    explicit Level(Budget& budget);
    void forget_changes();
    [[nodiscard]] std::uint64_t released_bytes() const {
      return released[kMetadata].bytes() + released[kRawData].bytes();
    }

    std::array<std::uint64_t, kSpaceTypes> ends{};
    std::array<Range, 2> aggregators{};
    /// Holes that were allocated.
    RangeSet taken;
    /// Space that was released, and that this state needs.
    std::array<RangeSet, 2> released;
    RangeSet scratch;
  };

  /// Which space an early reuse may take: what one sort has released, and the holes beside that.
  struct Reusable {
    std::size_t sort = kMetadata;
    /// Whether that includes what the running call has released.
    bool includes_call = false;
  };

  /// What a hole is wanted for, in a file where metadata and raw data mingle.
  enum class Use : std::uint8_t { anything, metadata, small_data, aligned };

  /// Whether metadata and raw data lie side by side, unlike in a paged, split or multi file.
  [[nodiscard]] bool mingles() const { return !is_paged() && device_.members().size() == 1; }
  [[nodiscard]] bool is_paged() const { return kHas<Feature::superblock_options> && page_size_ > 0; }
  [[nodiscard]] bool has_savepoints() const { return kHas<Feature::transactions> && !savepoints_.empty(); }
  [[nodiscard]] Level& level() { return has_savepoints() ? savepoints_.back() : since_commit_; }
  [[nodiscard]] const Level& level() const { return has_savepoints() ? savepoints_.back() : since_commit_; }
  [[nodiscard]] RangeSet& free_space_at(std::uint64_t address) { return spaces_[device_.member_index(address)].free; }

  // Placement, in allocator.cpp. Those that return an Address give an undefined one if nothing fits.
  Result<Address> allocate_fresh(Structure kind, std::uint64_t size);
  Address take_released(Structure kind, std::uint64_t size);
  /// A *run* is a stretch of reusable ranges with nothing between them. These three may give an empty range.
  [[nodiscard]] Range choose_run(Reusable reusable, std::uint64_t size) const;
  [[nodiscard]] Range run_around(Reusable reusable, std::uint64_t address) const;
  [[nodiscard]] Range reusable_around(Reusable reusable, std::uint64_t address) const;
  /// `part` lies in one reusable range. False if the budget has no room to remember that it is taken.
  bool retake(std::size_t sort, Range part);
  Address take_hole(std::size_t member, std::uint64_t size, Use use);
  Range part_for(Range hole, std::uint64_t size, Use use);
  /// `part` lies in a hole. False if the budget has no room to remember that.
  bool claim(std::size_t member, Range part);
  Result<Address> extend(std::size_t member, std::uint64_t size);
  Result<Address> take_hole_or_extend(std::size_t member, std::uint64_t size);
  Result<Address> allocate_in_pages(std::size_t sort, std::uint64_t size);
  Result<Address> allocate_aligned(std::size_t member, std::uint64_t size);
  Result<Address> allocate_large_data(std::uint64_t size);
  Result<Address> allocate_small_data(std::uint64_t size);
  Result<Address> take_from_metadata_aggregator(std::uint64_t size);
  [[nodiscard]] std::uint64_t spare_for(std::size_t sort, std::uint64_t size) const;
  Result<void> refill_at_end(Range& aggregator, std::uint64_t size);

  // Returning to earlier states, and freeing, in allocator_levels.cpp.
  void release(std::size_t sort, Range range);
  [[nodiscard]] bool is_allocated_since(const Level& since, const Range& range) const;
  void note_state(Level& level) const;
  void return_to(const Level& level);
  void forget_call();
  /// Where a file that is used up to `end` may stop.
  [[nodiscard]] std::uint64_t safe_end(std::uint64_t end) const;
  void make_free(Range range);
  /// The range that has this address and that the next commit leaves free, or an empty one.
  [[nodiscard]] Range free_after_commit_around(std::uint64_t address) const;

  Device& device_;
  std::uint64_t page_size_;
  Alignment raw_alignment_{};
  std::uint64_t metadata_block_size_ = 0;
  std::vector<Space> spaces_;
  /// As in libhdf5, space that is set aside so that small things of one sort lie together.
  std::array<Range, 2> aggregators_{};
  std::array<std::uint64_t, 2> asked_of_aggregator_{};
  RawDataZones zones_;
  Level since_commit_;
  Buffer<Level> savepoints_;
  Level call_;
  /// Fresh space that the running call has released.
  RangeSet released_fresh_;
  /// What the running call has taken out of level().released.
  std::array<RangeSet, 2> retaken_;
  RangeSet reused_early_;
  std::uint64_t requested_ = 0;
  bool call_has_changes_ = false;
  /// Whether this opening has made an object.
  bool made_header_ = false;
  bool reuses_committed_ = true;
  bool reuses_early_ = false;
};

}  // namespace slab5::internal
