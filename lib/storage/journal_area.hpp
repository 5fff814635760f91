// A writer's journal: where it lies, and when it may go.
#pragma once

#include "lib/io/device.hpp"
#include "lib/storage/journal_format.hpp"

namespace slab5::internal {

/// The journal is the last thing in the file. It has one of two forms:
///
/// - Two slots, beyond a gap that the file can grow into. They stay from one commit to the next, so the sync of each
///   record also serves for the changes of the one before, and the file's size does not change.
/// - One record of any size, right after the file's end, which is removed as soon as it has been applied.
///
/// Removing it takes a sync. So on a small device, where writing elements must not wait for one, the file may instead
/// grow past the slots. They are then *buried* until the next commit. To make that rare they also move ahead of the
/// file there, by a sector's work in each commit, or more if the file gains on them.
class JournalArea {
 public:
  /// What a commit knows of the file's growth.
  struct Outlook {
    /// Whether slots may be kept after it.
    bool may_stay = false;
    /// Whether it moves the end address, and so has more to write than most.
    bool moves_end = false;
    /// The room that new slots leave for the file.
    std::uint64_t gap = 0;
    /// The lowest end address that a power cut may leave in the superblock.
    std::uint64_t lowest_end = 0;
  };

  /// The gap before new slots on a small device, where it has to be written as zeros.
  static constexpr std::uint64_t kSmallDeviceGap = 16 * kKiB;

  JournalArea(Device& device, Budget& budget) : device_(device), budget_(budget) {}

  /// Whether the disk has a record whose changes may not have been synced. The file's size must then stay as it is.
  [[nodiscard]] bool is_in_use() const { return records_ > 0; }
  [[nodiscard]] bool has_slots() const { return has_slots_; }
  [[nodiscard]] Range place() const { return place_; }
  /// Where the file would run into it.
  [[nodiscard]] std::uint64_t front() const { return place_.start - left_behind_; }
  /// Where the next record goes, and the checksum of the last.
  [[nodiscard]] std::uint64_t next_record() const { return records_ % 2 == 0 ? place_.start : second_slot(); }
  [[nodiscard]] std::uint32_t last_checksum() const { return last_checksum_; }

  /// Finds a place for a record of this size: in a slot if there is one, or else if slots may stay, in a new one.
  Result<void> make_room(std::uint64_t size, const Outlook& outlook);
  /// Finds a place for a record whose size is not known yet.
  Result<void> make_room_at_end();
  Result<void> write(std::uint64_t address, Bytes bytes);
  /// After the record's last byte. `needs_file` says that it refers to bytes outside the journal.
  Result<void> finish_record(std::uint64_t end, std::uint32_t checksum, bool needs_file);

  /// Lets the file grow past it, if it would still be found from the end address `lowest_end`. Returns all that it
  /// takes of the file, or else nothing.
  Range bury(std::uint64_t lowest_end);
  [[nodiscard]] bool is_buried() const { return is_buried_; }

  /// Syncs the changes, which must have been applied, and cuts the file to `end`. That may lie past a buried journal.
  Result<void> remove(std::uint64_t end);
  /// Makes sure that a record which could not be written whole will never count.
  Result<void> discard_record();

 private:
  Result<bool> make_slots(std::uint64_t record_size, std::uint64_t gap);
  [[nodiscard]] bool is_buriable() const { return has_slots_ && device_.is_small(); }
  [[nodiscard]] std::uint64_t second_slot() const { return journal_format::second_slot(place_, is_buriable()); }
  [[nodiscard]] std::uint64_t trailer_end() const { return place_.end() + journal_format::kTrailerSize; }
  Result<void> move_ahead(const Outlook& outlook);
  Result<void> clear_left_behind();
  Result<void> erase(std::uint64_t address);
  Result<void> erase_old_trailer();
  Result<void> write_trailer();
  Result<void> cut(std::uint64_t end);

  Device& device_;
  Budget& budget_;
  Range place_;
  std::uint64_t records_ = 0;
  /// The bytes before `place_` that were a slot, and may not be zeros yet.
  std::size_t left_behind_ = 0;
  std::uint32_t last_checksum_ = 0;
  bool has_slots_ = false;
  bool needs_file_ = false;
  bool is_buried_ = false;
  /// The slots move with the record that is being written, or have moved with the last.
  bool is_moving_ = false;
  bool has_moved_ = false;
};

}  // namespace slab5::internal
