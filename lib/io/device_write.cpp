// The writing half of a Device.
#include "format/base/failure.hpp"
#include "lib/driver/disk_hints.hpp"
#include "lib/io/device.hpp"

namespace slab5::internal {
namespace {

/// The system's cache takes aligned pages of this size twice as fast as small ones.
constexpr std::uint64_t kLargeCachePage = kMiB;

}  // namespace

Result<void> Device::write(std::uint64_t address, Bytes bytes) {
  if (is_small()) bytes = without_known_zeros(address, bytes);
  if (bytes.empty()) return {};
  if (has_scattered_near({address, bytes.size()})) SLAB5_TRY(flush_scattered(Range{address, bytes.size()}));
  const DeviceMember& member = member_at(address);
  if (kFavoursSpeed && write_buffer_.size() > costs_.bytes_per_request && buffered().end() == member.stored)
    SLAB5_TRY(flush_whole_pages());
  const bool is_small = would_buffer(bytes.size());
  if (is_small) pad_to(address, costs_.bytes_per_request);
  note_write({address, bytes.size()});
  if (is_small && add_to_buffer(address, bytes)) return {};
  SLAB5_TRY(flush_buffer());
  return is_small && add_to_buffer(address, bytes) ? Result<void>() : write_through(address, bytes);
}

bool Device::append_to_buffer(std::uint64_t address, Bytes bytes) {
  const Range range{address, bytes.size()};
  const bool may_start_page = (base_ + address) % kLargeCachePage < range.size;
  if (write_buffer_.empty() || buffered().end() != address || !costs_.buffers_raw_data || is_small() ||
      !would_buffer(bytes.size()) || may_start_page || has_scattered_near(range) || !add_to_buffer(address, bytes))
    return false;
  note_write(range);
  return true;
}

bool Device::can_scatter(Range range) const {
  return kFavoursSpeed && fills_gaps_ && costs_.buffers_raw_data && !is_small() && member_count() == 1 &&
         !buffered().contains(range) && driver_->view().empty();
}

Result<void> Device::write_scattered(std::uint64_t address, Bytes bytes) {
#if SLAB5_FAVOURS_SPEED
  if (scattered_.add(address, bytes)) return {};
  SLAB5_TRY(flush_scattered(scattered_.is_full() ? std::nullopt : std::optional(Range{address, bytes.size()})));
  if (scattered_.add(address, bytes)) return {};
#endif
  return write(address, bytes);
}

Result<void> Device::flush_scattered(std::optional<Range> range) {
  constexpr std::uint64_t kReadAndWritten = 4;
  ScatteredWrites* const writes = scattered();
  if (writes == nullptr) return {};
  SLAB5_TRY(flush_buffer());
  const auto read = [&](std::uint64_t address, MutableBytes target) { return read_at_offset(base_ + address, target); };
  const auto write = [&](std::uint64_t address, Bytes bytes) {
    note_write({address, bytes.size()});
    return write_through(address, bytes);
  };
  const ScatteredWrites::Target file{read, write, checked_multiply(costs_.bytes_per_request, kReadAndWritten)};
  return range ? writes->write_out_near(*range, file) : writes->write_out(file);
}

Range Device::allocated_from(std::uint64_t address) const {
  const int descriptor = driver_->descriptor();
  return {address, descriptor < 0 ? 0 : bytes_before_hole(descriptor, base_ + address)};
}

Result<void> Device::write_changes(std::uint64_t address, Bytes bytes) {
  if (!is_small() || bytes.size() <= kPieceSize) return write(address, bytes);
  for (bytes = without_known_zeros(address, bytes); !bytes.empty();) {
    const Bytes part = bytes.first(std::min<std::size_t>(bytes.size(), kPieceSize - address % kPieceSize));
    std::array<std::byte, kPieceSize> buffer{};
    const MutableBytes stored(buffer.data(), part.size());
    SLAB5_TRY(read(address, stored, Locality::scattered));
    if (as_text(stored) != as_text(part)) {
      SLAB5_TRY(write(address, part));
    } else if (unsynced_) {
      // A power cut may bring back other bytes that were there.
      note_unsynced({address, part.size()});
    }
    address += part.size();
    bytes = bytes.subspan(part.size());
  }
  return {};
}

/// The gap before a journal was synced as zeros, and those are most of a new chunk or node.
Bytes Device::without_known_zeros(std::uint64_t address, Bytes bytes) {
  DeviceMember& file = members_[0];
  if (file.journal == kOverflow || !Range::between(file.stored, file.journal).contains({address, bytes.size()}))
    return bytes;
  file.stored = address + bytes.size();
  while (!bytes.empty() && bytes.back() == std::byte{0}) bytes = bytes.first(bytes.size() - 1);
  return bytes;
}

Result<void> Device::write_unbuffered(std::uint64_t address, Bytes bytes) {
  SLAB5_TRY(flush_buffer());
  if (has_scattered_near({address, bytes.size()})) SLAB5_TRY(flush_scattered(Range{address, bytes.size()}));
  note_write({address, bytes.size()});
  return write_through(address, bytes);
}

void Device::note_write(Range range) {
  DeviceMember& member = members_[member_index(range.start)];
  member.stored = std::max(member.stored, range.end());
  if (unsynced_) note_unsynced(range);
}

Result<void> Device::write_zeros(Range range) {
  // Even the part that is not written counts as unsynced: a power cut may bring back bytes that were cut off there.
  if (unsynced_) note_unsynced(range);
  const Range stored = range.overlap({0, member_at(range.start).stored});
  return for_each_piece(write_buffer_.budget(), stored.size,
                        [&](std::uint64_t offset, MutableBytes zeros) { return write(range.start + offset, zeros); });
}

/// For buffered bytes that extend the file. Once they have passed the end of a large page, this writes those before it.
Result<void> Device::flush_whole_pages() {
  const auto rest = static_cast<std::size_t>((base_ + buffered().end()) % kLargeCachePage);
  if (rest >= write_buffer_.size() || rest > largest_buffered()) return {};
  const std::size_t size = write_buffer_.size() - rest;
  SLAB5_TRY(write_through(write_buffer_start_, write_buffer_.span().first(size)));
  std::memmove(write_buffer_.data(), write_buffer_.data() + size, rest);
  write_buffer_.truncate(rest);
  write_buffer_start_ += size;
  return {};
}

void Device::fill_gap(Range gap) {
  if (!fills_gaps_) return;
  const std::size_t old_size = write_buffer_.size();
  if (gap.end() > member_at(gap.start).stored || !resize_buffer(old_size + static_cast<std::size_t>(gap.size))) return;
  if (!read_stored(gap.start, write_buffer_.span().subspan(old_size), Locality::clustered))
    write_buffer_.truncate(old_size);
}

Result<void> Device::join_in_order(Range range) {
  if (const Range gap = short_gap_before(range.start); kFavoursSpeed && !gap.empty() && !is_small()) {
    fill_gap(gap);
    return {};
  }
  if (join_within_page(range) || !kFavoursSpeed || write_buffer_.empty()) return {};
  const bool may_overtake = (base_ + range.start) / kUntornPage < (base_ + buffered().end() - 1) / kUntornPage;
  return may_overtake ? flush() : Result<void>();
}

bool Device::join_within_page(Range range) {
  const Range old = buffered();
  const Range both = hull_of(old, range);
  if (!fills_gaps_ || old.empty() || !is_within_page(both)) return false;
  Buffer<> joined(write_buffer_.budget());
  if (!joined.resize(both.size) || !read(both.start, joined.span(), Locality::clustered) ||
      !resize_buffer(joined.size()))
    return false;
  copy_bytes(joined.span(), write_buffer_.data());
  write_buffer_start_ = both.start;
  return true;
}

void Device::pad_to(std::uint64_t address, std::uint64_t longest) {
  const Range unwritten = Range::between(member_at(address).stored, address);
  if (!fills_gaps_ || unwritten.empty() || unwritten.size > longest) return;
  if (write_buffer_.empty()) write_buffer_start_ = unwritten.start;
  if (unwritten.start != buffered().end()) return;
  const std::size_t old_size = write_buffer_.size();
  if (!resize_buffer(old_size + static_cast<std::size_t>(unwritten.size))) return;
  std::fill(write_buffer_.begin() + old_size, write_buffer_.end(), std::byte{0});
  members_[member_index(address)].stored = address;
}

bool Device::resize_buffer(std::size_t size) {
  constexpr std::size_t kGrowth = 8;
  if (size > write_buffer_.capacity() &&
      (size > write_buffer_limit_ || !write_buffer_.reserve(std::min(write_buffer_limit_, kGrowth * size))))
    return false;
  return write_buffer_.resize(size).has_value();
}

bool Device::add_to_buffer(std::uint64_t address, Bytes bytes) {
  if (write_buffer_.empty()) write_buffer_start_ = address;
  if (address < write_buffer_start_ || address > buffered().end()) return false;
  const auto offset = static_cast<std::size_t>(address - write_buffer_start_);
  if (!resize_buffer(std::max(write_buffer_.size(), offset + bytes.size()))) return false;
  copy_bytes(bytes, write_buffer_.data() + offset);
  return true;
}

Result<void> Device::write_through(std::uint64_t address, Bytes bytes) {
  written_ = true;
  Result<void> result = write_to_driver(base_ + address, bytes);
  if (result) {
    windows_.update(address, bytes);
  } else {
    windows_.clear();
  }
  return result;
}

Result<void> Device::write_at_offset(std::uint64_t offset, Bytes bytes) {
  written_ = true;
  unsynced_.reset();
  return write_to_driver(offset, bytes);
}

Result<void> Device::copy(Range from, std::uint64_t to) {
  return for_each_piece(write_buffer_.budget(), from.size,
                        [&](std::uint64_t offset, MutableBytes piece) -> Result<void> {
                          SLAB5_TRY(read(from.start + offset, piece, Locality::clustered));
                          return write(to + offset, piece);
                        });
}

Result<void> Device::flush() { return scattered() != nullptr ? flush_scattered(std::nullopt) : flush_buffer(); }

Result<void> Device::flush_buffer() {
  if (!write_buffer_.empty()) SLAB5_TRY(write_through(write_buffer_start_, write_buffer_.span()));
  write_buffer_.clear();
  return {};
}

void Device::forget_writes_from(std::uint64_t address) {
  if (ScatteredWrites* const writes = scattered()) writes->forget_from(address);
  const Range kept = Range::between(write_buffer_start_, address);
  if (member_index(address) == member_index(write_buffer_start_) && kept.size < write_buffer_.size())
    write_buffer_.truncate(static_cast<std::size_t>(kept.size));
}

Result<void> Device::sync() {
  SLAB5_TRY(status_);
  SLAB5_TRY(flush());
  if (!syncs()) return {};
  // A sync is never repeated, since the system may have dropped the pages that it could not write.
  SLAB5_TRY(stop_on_error(driver_->sync()));
  track_unsynced(unsynced_limit_);
  return {};
}

void Device::track_unsynced(std::uint64_t limit) {
  unsynced_limit_ = limit;
  if (limit > 0 && syncs()) unsynced_.emplace(write_buffer_.budget());
}

void Device::note_unsynced(Range range) {
  if (!unsynced_->add(range) || unsynced_->bytes() > unsynced_limit_) unsynced_.reset();
}

Result<void> Device::cut(DeviceMember& member, std::uint64_t end) {
  forget_writes_from(end);
  SLAB5_TRY_ASSIGN(const std::uint64_t size, driver_end(member));
  if (end < member.stored) windows_.clear();
  if (end < size) SLAB5_TRY(driver_->truncate(base_ + end));
  member.stored = std::min(member.stored, end);
  reserved_end_ = std::min(reserved_end_, end);
  return {};
}

Result<void> Device::extend(DeviceMember& member, std::uint64_t end) {
  if (end <= reserved_end_) return {};
  SLAB5_TRY_ASSIGN(const std::uint64_t size, driver_end(member));
  if (size < end) SLAB5_TRY(costs_.sector_size != 0 ? grow_by_sectors(base_ + end) : driver_->truncate(base_ + end));
  member.stored = std::max(member.stored, end);
  return {};
}

Result<void> Device::reserve(Range range) {
  Result<void> result = costs_.sector_size != 0 ? grow_by_sectors(base_ + range.end()) : reserve_within(range);
  if (result) {
    reserved_end_ = range.end();
  } else {
    is_short_of_room_ = true;
    // The system may have taken all the room that there was before it failed, even without changing the file's size.
    const std::uint64_t kept = std::max(members_[0].stored, reserved_end_);
    if (const Result<std::uint64_t> size = driver_end(members_[0])) {
      static_cast<void>(driver_->truncate(base_ + std::min(*size, kept)));
    }
  }
  return result;
}

Result<void> Device::stop_on_error(Result<void> result) {
  if (!result && status_) status_ = within(result.error(), {"it takes no more changes after a failure"});
  return result;
}

}  // namespace slab5::internal
