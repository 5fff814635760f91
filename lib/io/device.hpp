// A driver's bytes by address, with small reads and writes combined into larger ones.
#pragma once

#include <optional>
#include <slab5/file_options.hpp>

#include "format/superblock/driver_information.hpp"
#include "lib/io/range_set.hpp"
#include "lib/io/read_windows.hpp"
#include "lib/io/scattered_writes.hpp"

namespace slab5::internal {

/// A kill ends a write only between pages of this size; see Driver::writes_pages_whole().
inline constexpr std::size_t kUntornPage = 4 * kKiB;

/// One file's part of the address space. Only a split or multi file has more than one.
struct DeviceMember {
  std::uint64_t start = 0;
  /// The first address that is not in use.
  std::uint64_t end = 0;
  /// Nothing has been written from here on, except to the slots of a journal.
  std::uint64_t stored = 0;
  /// The highest that `end` may become.
  std::uint64_t limit = Address::undefined - 1;
  /// Where those slots start.
  std::uint64_t journal = kOverflow;
};

/// Reads may overlap each other. Every other call runs alone.
class Device {
 public:
  Device(std::shared_ptr<Driver> driver, Budget& budget, Durability durability);

  [[nodiscard]] bool is_open() const { return driver_ != nullptr; }
  [[nodiscard]] const std::shared_ptr<Driver>& driver() const { return driver_; }
  void close() { driver_.reset(); }
  /// Null for a single file.
  [[nodiscard]] FileSet* file_set() const { return kHas<Feature::file_sets> ? driver_->file_set() : nullptr; }

  /// Counts addresses from the offset `base`, and asks the driver for its members. Each is taken to be wholly in use.
  Result<void> load_members(std::uint64_t base);
  [[nodiscard]] std::uint64_t base() const { return kHas<Feature::superblock_options> ? base_ : 0; }
  [[nodiscard]] std::span<DeviceMember> members() { return {members_.data(), member_count()}; }
  [[nodiscard]] std::span<const DeviceMember> members() const { return {members_.data(), member_count()}; }
  [[nodiscard]] std::size_t member_index(std::uint64_t address) const {
    return member_count() == 1 ? 0 : find_member(address);
  }
  [[nodiscard]] std::size_t member_index(SpaceType type) const {
    return kHas<Feature::file_sets> ? member_of_type_[index_of(type)] : 0;
  }
  [[nodiscard]] const DeviceMember& member_at(std::uint64_t address) const { return members_[member_index(address)]; }
  /// Where the driver says that a member's bytes end now.
  Result<std::uint64_t> driver_end(const DeviceMember& member);

  /// For a file that another process is writing.
  void stop_reading_ahead() { reads_ahead_ = false; }
  /// For a read-only file: lets view() see into a driver that has it in memory.
  void borrow_image();
  /// Empty unless the image is borrowed.
  [[nodiscard]] Bytes view(Range range) const;
  Result<void> read(std::uint64_t address, MutableBytes target, Locality locality);
  /// As Driver::read_batch(), by address. `arrived` may read too.
  Result<void> read_batch(std::span<const ReadRequest> requests, Driver::Arrival arrived);
  [[nodiscard]] const DriverCosts& costs() const { return costs_; }
  /// Whether it is likely to be a memory card, on which each byte of a gap must be written, under a program that cannot
  /// wait long. Files then grow in small steps, and writing elements avoids syncs.
  [[nodiscard]] bool is_small() const {
    constexpr std::size_t kSmallMemory = 256 * kKiB;
    return costs_.sector_size != 0 || write_buffer_.budget().limit() < kSmallMemory;
  }
  /// By the driver's own offset, for the user block.
  Result<void> read_at_offset(std::uint64_t offset, MutableBytes target);

#if SLAB5_WRITE
  /// Writes reach the driver in their order. A small one may stay in the write buffer, and a later call then reports
  /// its failure.
  Result<void> write(std::uint64_t address, Bytes bytes);
  /// The same for a block. On a small device it leaves out the sectors that the file has already.
  Result<void> write_changes(std::uint64_t address, Bytes bytes);
  /// As write(), but these bytes never stay in the buffer.
  Result<void> write_unbuffered(std::uint64_t address, Bytes bytes);
  [[nodiscard]] bool would_buffer(std::size_t size) const { return size <= largest_buffered(); }
  /// write() for bytes that follow the buffered ones, if that takes no call to the driver. Else false.
  bool append_to_buffer(std::uint64_t address, Bytes bytes);

  /// Whether small writes within a range of stored bytes may wait among the ScatteredWrites. Those keep no order with
  /// writes to other bytes, and write the bytes between them again.
  [[nodiscard]] bool can_scatter(Range range) const;
  [[nodiscard]] bool has_scattered_near(Range range) {
    return scattered() != nullptr && scattered()->has_writes_near(range);
  }
  Result<void> write_scattered(std::uint64_t address, Bytes bytes);
  /// The same, if others are waiting and that takes no call to the driver. Else false.
  bool add_to_scattered(std::uint64_t address, Bytes bytes) {
    return scattered() != nullptr && scattered()->add(address, bytes);
  }
  /// The bytes from `address` on that are known to have their room on the disk.
  [[nodiscard]] Range allocated_from(std::uint64_t address) const;

  /// It leaves what lies past the stored bytes unwritten.
  Result<void> write_zeros(Range range);
  /// Straight to the driver, for what lies outside the address space: the user block, and a journal's slots.
  Result<void> write_at_offset(std::uint64_t offset, Bytes bytes);
  /// The two ranges must not overlap.
  Result<void> copy(Range from, std::uint64_t to);

  /// The gap between the buffered bytes and `address`. Empty if writing it would cost more than another request.
  [[nodiscard]] Range short_gap_before(std::uint64_t address) const {
    const Range gap = Range::between(buffered().end(), address);
    return write_buffer_.empty() || gap.size > costs_.bytes_per_request ? Range() : gap;
  }
  /// Fills that gap in the write buffer with the bytes that the file has there, if it can.
  void fill_gap(Range gap);
  [[nodiscard]] bool is_within_page(Range range) const {
    return fits_within((base_ + range.start) % kUntornPage, range.size, kUntornPage);
  }
  /// If `range` and the buffered writes lie in one page, fills the buffer with the stored bytes between them. The
  /// system then takes both in one write, which a kill cannot tear. It also fills a short gap before `range`. Other
  /// bytes that `range` could overtake are flushed.
  Result<void> join_in_order(Range range);
  /// Fills the write buffer with zeros up to `address`, if nothing has been written there and it is at most that far.
  void pad_to(std::uint64_t address, std::uint64_t longest);
  /// From now on the three calls above do nothing, since other processes write between this one's bytes.
  void leave_gaps() { fills_gaps_ = false; }
  /// Passes the buffered writes to the driver. After a failure they are still buffered.
  Result<void> flush();
  /// Drops the buffered bytes from this address on, if they lie in its member.
  void forget_writes_from(std::uint64_t address);

  /// Without a sync, a driver that is atomic keeps nothing.
  [[nodiscard]] bool syncs() const { return durability_ == Durability::power_cut || costs_.syncs_atomically; }
  /// Nothing that is written after this can reach the disk before all that was written before it.
  Result<void> sync();
  /// From now on notes which ranges are written after each sync, as long as they have at most `limit` bytes.
  void track_unsynced(std::uint64_t limit);
  /// Those ranges, or nothing if there were too many. Noting them starts again at the next sync.
  std::optional<RangeSet> take_unsynced() { return std::exchange(unsynced_, std::nullopt); }

  /// These two change the size of a member's file, unless it is as short or as long already.
  Result<void> cut(DeviceMember& member, std::uint64_t end);
  Result<void> extend(DeviceMember& member, std::uint64_t end);
  /// Driver::reserve(), in the first member. A failure leaves its size as it was.
  Result<void> reserve(Range range);
  /// The same for a range below the file's end, which reserved_end() does not count.
  Result<void> reserve_within(Range range) { return driver_->reserve(base_ + range.start, range.size); }
  /// The end of the last range that has been reserved.
  [[nodiscard]] std::uint64_t reserved_end() const { return reserved_end_; }
  /// Whether any reservation has failed.
  [[nodiscard]] bool is_short_of_room() const { return is_short_of_room_; }

  /// Whether anything has been written since mark_committed().
  [[nodiscard]] bool was_written() const { return written_ || !write_buffer_.empty() || scattered() != nullptr; }
  void mark_committed() { written_ = false; }
  /// For a failure that leaves the state on disk unknown, so that nothing more may be written. A failed sync is one.
  Result<void> stop_on_error(Result<void> result);
  [[nodiscard]] const Result<void>& status() const { return status_; }
#endif

 private:
  [[nodiscard]] std::size_t member_count() const { return kHas<Feature::file_sets> ? member_count_ : 1; }
  [[nodiscard]] std::size_t find_member(std::uint64_t address) const;
  [[nodiscard]] Range buffered() const { return {write_buffer_start_, write_buffer_.size()}; }
  Result<void> read_stored(std::uint64_t address, MutableBytes target, Locality locality);
  /// Lays the writes that the driver has not seen over bytes that were read from it.
  void show_waiting(std::uint64_t address, MutableBytes target) const;
  /// Null unless some are waiting.
  [[nodiscard]] ScatteredWrites* scattered() const {
#if SLAB5_WRITE && SLAB5_FAVOURS_SPEED
    if (!scattered_.empty()) return &scattered_;
#endif
    return nullptr;
  }

  std::shared_ptr<Driver> driver_;
  std::uint64_t base_ = 0;
  std::array<DeviceMember, kHas<Feature::file_sets> ? kSpaceTypes : 1> members_{};
  std::size_t member_count_ = 1;
  std::array<std::uint8_t, kSpaceTypes> member_of_type_{};
  ReadWindows windows_;
  DriverCosts costs_;
  Mutex driver_mutex_;
  bool driver_is_concurrent_ = false;
  bool reads_ahead_ = true;
  bool borrows_image_ = false;
  [[maybe_unused]] Durability durability_;
  /// Consecutive bytes that the driver has not seen yet.
  Buffer<> write_buffer_;
  std::uint64_t write_buffer_start_ = 0;

#if SLAB5_WRITE
  /// Copying a larger write costs more than the call that it would save.
  [[nodiscard]] std::size_t largest_buffered() const { return write_buffer_limit_ / 5; }
  Result<void> flush_whole_pages();
  Result<void> flush_buffer();
  /// Those in the pages that the range touches, or without one all.
  Result<void> flush_scattered(std::optional<Range> range);
  /// False unless one page has both.
  bool join_within_page(Range range);
  Result<void> write_through(std::uint64_t address, Bytes bytes);
  /// False if they do not fit in the write buffer, or do not touch what it has.
  bool add_to_buffer(std::uint64_t address, Bytes bytes);
  bool resize_buffer(std::size_t size);
  void note_write(Range range);
  void note_unsynced(Range range);
  Bytes without_known_zeros(std::uint64_t address, Bytes bytes);

  // In device_sectors.cpp. These go by the driver's own offsets.
  Result<void> write_to_driver(std::uint64_t offset, Bytes bytes);
  Result<void> rewrite_sector(std::uint64_t offset, Bytes bytes);
  Result<void> grow_by_sectors(std::uint64_t end);

  Buffer<> sector_{write_buffer_.budget()};
  std::size_t write_buffer_limit_ = write_buffer_.budget().share(share::kWriteBuffer);
#if SLAB5_FAVOURS_SPEED
  /// They are newer than the write buffer's bytes, where both have some for one address.
  mutable ScatteredWrites scattered_{write_buffer_.budget()};
#endif
  std::optional<RangeSet> unsynced_;
  std::uint64_t unsynced_limit_ = 0;
  std::uint64_t reserved_end_ = 0;
  Result<void> status_;
  bool fills_gaps_ = true;
  bool written_ = false;
  bool is_short_of_room_ = false;
#endif
};

inline constexpr std::size_t kPieceSize = 512;

using PieceVisitor = FunctionRef<Result<void>(std::uint64_t offset, MutableBytes piece)>;
/// Calls `step` for consecutive pieces of `size` bytes, in one buffer of kPieceSize that starts as zeros.
Result<void> for_each_piece(std::uint64_t size, PieceVisitor step);
/// The same in larger pieces, if the budget has room for them.
Result<void> for_each_piece(Budget& budget, std::uint64_t size, PieceVisitor step);

}  // namespace slab5::internal
