#include "lib/storage/journal_area.hpp"

#include "format/base/checksum.hpp"
#include "format/base/encoder.hpp"

namespace slab5::internal {

Result<void> JournalArea::make_room(std::uint64_t size, const Outlook& outlook) {
  if (has_slots_ && size <= place_.end() - second_slot()) return is_buriable() ? move_ahead(outlook) : Result<void>();
  SLAB5_TRY(make_room_at_end());
  SLAB5_TRY_ASSIGN(has_slots_, outlook.may_stay ? make_slots(size, outlook.gap) : false);
  return {};
}

Result<void> JournalArea::make_room_at_end() {
  if (is_in_use()) SLAB5_TRY(remove(front()));
  // This is where calls have reserved room for it. What a failed call has written there is of no use any more.
  place_ = {device_.members()[0].end, 0};
  return {};
}

/// False if the disk has no room for them.
Result<bool> JournalArea::make_slots(std::uint64_t record_size, std::uint64_t gap) {
  using namespace journal_format;
  DeviceMember& file = device_.members()[0];
  SLAB5_TRY_ASSIGN(const std::uint64_t size, device_.driver_end(file));
  const std::uint64_t lowest = std::max({checked_add(file.end, gap), place_.start, size});
  const std::uint64_t slot =
      round_up(std::max<std::uint64_t>(2 * record_size, budget_.share(share::kJournalSlot)), kBlockSize);
  const std::uint64_t start = round_up(device_.base() + lowest, kBlockSize) - device_.base();
  // The trailer of a buriable journal ends a block.
  const Range slots{start, 2 * slot - (device_.is_small() ? kTrailerSize : 0)};
  if (!device_.reserve(Range::between(place_.start, slots.end() + kTrailerSize))) return false;
  place_ = slots;
  file.journal = slots.start;
  return true;
}

/// The second slot becomes the first, and a new one follows it. Since the last record stays where it is, the next one's
/// sync serves for the move too. The steps before and after it write a sector each: the file grows by the new slot, the
/// old trailer is erased, and the old first slot is cleared to join the gap.
Result<void> JournalArea::move_ahead(const Outlook& outlook) {
  using namespace journal_format;
  DeviceMember& file = device_.members()[0];
  // This commit may tear the end address so that no search finds the journal. It must then end the file.
  if (!outlook.may_stay) return device_.cut(file, trailer_end());
  const std::uint64_t gap = front() - file.end;
  // The more the gap has shrunk, the faster the file grows.
  auto steps = static_cast<std::size_t>(Range::between(gap, kSmallDeviceGap).size / kKiB) + (outlook.moves_end ? 0 : 1);
  // That must be synced before the next move, or a recovery could cut the file back to the old trailer.
  if (has_moved_) return erase_old_trailer();
  for (; steps > 0 && left_behind_ > 0; --steps) SLAB5_TRY(clear_left_behind());

  const auto slot = static_cast<std::size_t>(second_slot() - place_.start);
  const std::uint64_t new_end = trailer_end() + slot;
  if (gap >= 2 * kSmallDeviceGap || new_end > page_start(outlook.lowest_end) + kReach) return {};
  for (; steps > 0 && device_.reserved_end() < new_end; --steps) {
    if (device_.is_short_of_room() || !device_.reserve({device_.reserved_end(), kPieceSize})) return {};
  }
  if (steps == 0 || records_ % 2 != 0) return {};
  place_.start += slot;
  left_behind_ = slot;
  ++records_;
  is_moving_ = true;
  return {};
}

/// Up to the first piece that has to be written. The commit's sync follows before the file can grow into it.
Result<void> JournalArea::clear_left_behind() {
  for (bool was_clear = true; was_clear && left_behind_ > 0;) {
    std::array<std::byte, kPieceSize> piece{};
    SLAB5_TRY(device_.read_at_offset(device_.base() + front(), piece));
    for (std::byte& byte : piece) was_clear &= std::exchange(byte, {}) == std::byte{0};
    if (!was_clear) SLAB5_TRY(write(front(), piece));
    left_behind_ -= piece.size();
    device_.members()[0].journal = front();
  }
  return {};
}

/// Overwrites the start of a record or a trailer.
Result<void> JournalArea::erase(std::uint64_t address) {
  const std::array<std::byte, 1 + journal_format::kFooterSize> no_record{};
  return write(address, no_record);
}

Result<void> JournalArea::erase_old_trailer() {
  if (has_moved_) SLAB5_TRY(erase(second_slot() - journal_format::kTrailerSize));
  has_moved_ = false;
  return {};
}

Result<void> JournalArea::write(std::uint64_t address, Bytes bytes) {
  // Device::write() would raise the member's `stored`, and the gap before the slots would no longer count as zeros.
  const bool is_past_gap = has_slots_ && address >= device_.members()[0].stored;
  return is_past_gap ? device_.write_at_offset(device_.base() + address, bytes) : device_.write(address, bytes);
}

Range JournalArea::bury(std::uint64_t lowest_end) {
  using namespace journal_format;
  const Range whole = Range::between(front(), trailer_end());
  if (!is_in_use() || !is_buriable() || whole.end() > page_start(lowest_end) + kReach) return {};
  is_buried_ = true;
  return whole;
}

Result<void> JournalArea::finish_record(std::uint64_t end, std::uint32_t checksum, bool needs_file) {
  if (!has_slots_) {
    // The trailer must end the file, though space may have been reserved beyond the record.
    SLAB5_TRY_ASSIGN(const std::uint64_t size, device_.driver_end(device_.members()[0]));
    const std::uint64_t last = device_.base() + std::max(end + journal_format::kTrailerSize, size);
    const std::uint64_t padded = round_up(last, std::max<std::uint64_t>(device_.costs().sector_size, 1));
    place_ = Range::between(place_.start, padded - device_.base() - journal_format::kTrailerSize);
  }
  if (records_ == 0 || is_moving_) SLAB5_TRY(write_trailer());
  SLAB5_TRY(device_.flush());
  has_moved_ |= std::exchange(is_moving_, false);
  ++records_;
  last_checksum_ = checksum;
  needs_file_ = needs_file;
  return {};
}

Result<void> JournalArea::write_trailer() {
  std::array<std::byte, journal_format::kTrailerSize> trailer{};
  Encoder out(trailer, {});
  const std::uint32_t version = is_buriable() ? journal_format::kBuriableVersion : journal_format::kVersion;
  out.text(journal_format::kSignature).u32(version).u64(place_.start).u64(place_.size);
  out.u32(lookup3(Bytes(trailer).first(out.size())));
  return write(place_.end(), trailer);
}

/// The cut is not synced, so a power cut may bring the journal back, with a part of it overwritten by later writes.
/// The last record does no harm then, but the one before it would if it were left alone.
Result<void> JournalArea::remove(std::uint64_t end) {
  SLAB5_TRY(erase_old_trailer());
  if (has_slots_ && device_.syncs()) SLAB5_TRY(erase(next_record()));
  SLAB5_TRY(device_.sync());
  // The bytes that a record refers to are free to be overwritten from now on, so it must not come back. Nor must a
  // journal that would be found even after later ones.
  const bool must_stay_gone = needs_file_ || is_buriable();
  if (end > place_.start) SLAB5_TRY(erase(place_.end()));
  SLAB5_TRY(cut(end));
  return must_stay_gone ? device_.sync() : Result<void>();
}

Result<void> JournalArea::discard_record() {
  if (is_in_use()) return remove(front());
  if (place_.start == 0) return {};
  SLAB5_TRY(cut(place_.start));
  return device_.sync();
}

Result<void> JournalArea::cut(std::uint64_t end) {
  DeviceMember& file = device_.members()[0];
  SLAB5_TRY(device_.cut(file, end));
  file.journal = kOverflow;
  place_ = {};
  records_ = left_behind_ = 0;
  has_slots_ = needs_file_ = is_buried_ = is_moving_ = false;
  return {};
}

}  // namespace slab5::internal
