#include "lib/storage/journal_area.hpp"

#include "format/base/checksum.hpp"
#include "format/base/encoder.hpp"

namespace slab5::internal {

Result<void> JournalArea::make_room(std::uint64_t size, bool may_stay, std::uint64_t gap) {
  if (has_slots_ && size <= place_.size / 2) return {};
  SLAB5_TRY(make_room_at_end());
  SLAB5_TRY_ASSIGN(has_slots_, may_stay ? make_slots(size, gap) : false);
  return {};
}

Result<void> JournalArea::make_room_at_end() {
  if (is_in_use()) SLAB5_TRY(remove(place_.start));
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
  // Taking as much off both ends lets the trailer end a block, while the second slot still starts one.
  const std::uint64_t margin = device_.is_small() ? kTrailerSize : 0;
  const Range slots{start + margin, 2 * (slot - margin)};
  if (!device_.reserve(Range::between(place_.start, slots.end() + kTrailerSize))) return false;
  place_ = slots;
  file.journal = slots.start;
  return true;
}

Result<void> JournalArea::write(std::uint64_t address, Bytes bytes) {
  // Device::write() would raise the member's `stored`, and the gap before the slots would no longer count as zeros.
  const bool is_past_gap = has_slots_ && address >= device_.members()[0].stored;
  return is_past_gap ? device_.write_at_offset(device_.base() + address, bytes) : device_.write(address, bytes);
}

Range JournalArea::bury(std::uint64_t committed_end) {
  using namespace journal_format;
  const Range whole{place_.start, place_.size + kTrailerSize};
  if (!is_in_use() || !is_buriable() || whole.end() > page_start(committed_end) + kReach) return {};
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
  if (records_ == 0) SLAB5_TRY(write_trailer());
  SLAB5_TRY(device_.flush());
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
  const std::array<std::byte, 1 + journal_format::kFooterSize> no_record{};
  if (has_slots_ && device_.syncs()) SLAB5_TRY(write(next_record(), no_record));
  SLAB5_TRY(device_.sync());
  // The bytes that a record refers to are free to be overwritten from now on, so it must not come back. Nor must a
  // journal that would be found even after later ones.
  const bool must_stay_gone = needs_file_ || is_buriable();
  if (end > place_.start) SLAB5_TRY(write(place_.end(), no_record));
  SLAB5_TRY(cut(end));
  return must_stay_gone ? device_.sync() : Result<void>();
}

Result<void> JournalArea::discard_record() {
  if (is_in_use()) return remove(place_.start);
  if (place_.start == 0) return {};
  SLAB5_TRY(cut(place_.start));
  return device_.sync();
}

Result<void> JournalArea::cut(std::uint64_t end) {
  DeviceMember& file = device_.members()[0];
  SLAB5_TRY(device_.cut(file, end));
  file.journal = kOverflow;
  place_ = {};
  records_ = 0;
  has_slots_ = needs_file_ = is_buried_ = false;
  return {};
}

}  // namespace slab5::internal
