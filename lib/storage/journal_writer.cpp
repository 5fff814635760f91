#include "lib/storage/journal_writer.hpp"

#include "format/base/checksum.hpp"
#include "format/base/encoder.hpp"

namespace slab5::internal {

using journal_format::EntryKind;

Range differing_part(std::uint64_t address, Bytes before, Bytes after) {
  constexpr std::size_t kWord = sizeof(std::uint64_t);
  const auto is_same_word = [&](std::size_t at) { return std::memcmp(&before[at], &after[at], kWord) == 0; };
  std::size_t first = 0;
  std::size_t end = before.size();
  while (end - first >= kWord && is_same_word(first)) first += kWord;
  while (first < end && before[first] == after[first]) ++first;
  while (end - first >= kWord && is_same_word(end - kWord)) end -= kWord;
  while (first < end && before[end - 1] == after[end - 1]) --end;
  return {address + first, end - first};
}

Result<void> JournalWriter::add_written(Range range) {
  has_written_ = true;
  SLAB5_TRY(add_prefix(EntryKind::written, range));
  return append_stored(range);
}

Result<void> JournalWriter::add_values(Range range, Source source) {
  SLAB5_TRY(add_prefix(EntryKind::values, range));
  return append_from(range, source);
}

Result<void> JournalWriter::add_metadata(Range range, Source source) {
  // Changes this close share an entry, so that a block and its checksum mostly change in one write. On a small
  // device it matters more that the record fits a sector.
  constexpr std::uint64_t kLongestGap = 16 * kKiB;
  const std::uint64_t longest_gap = device_.is_small() ? journal_format::kEntryPrefixSize : kLongestGap;
  Range changed;
  const auto include = [&](Range part) -> Result<void> {
    if (!changed.empty() && !part.empty() && part.start - changed.end() > longest_gap)
      SLAB5_TRY(add_metadata_entry(std::exchange(changed, {}), source));
    changed = hull_of(changed, part);
    return {};
  };
  SLAB5_TRY(for_each_piece(range.size, [&](std::uint64_t offset, MutableBytes before) -> Result<void> {
    const std::uint64_t address = range.start + offset;
    std::array<std::byte, kPieceSize> buffer;
    const MutableBytes after(buffer.data(), before.size());
    SLAB5_TRY(device_.read(address, before, Locality::clustered));
    SLAB5_TRY(source(address, after));
    if (kFavoursSpeed && longest_gap >= kPieceSize) return include(differing_part(address, before, after));
    for (std::size_t at = 0; at < before.size(); ++at) {
      if (before[at] != after[at]) SLAB5_TRY(include({address + at, 1}));
    }
    return {};
  }));
  return changed.empty() ? Result<void>() : add_metadata_entry(changed, source);
}

Result<void> JournalWriter::add_metadata_entry(Range range, Source source) {
  SLAB5_TRY(add_prefix(EntryKind::metadata, range));
  SLAB5_TRY(append_stored(range));
  return append_from(range, source);
}

Result<void> JournalWriter::add_moved(Range range, std::uint64_t source) {
  has_moved_ = true;
  SLAB5_TRY(add_prefix(EntryKind::moved, range));
  std::array<std::byte, sizeof source> field{};
  Encoder(field, {}).u64(source);
  return append(field);
}

Result<JournalRecord> JournalWriter::finish(bool follows_sync, const JournalArea::Outlook& outlook) {
  using namespace journal_format;
  std::array<std::byte, 1 + kFooterSize> tail{};
  const std::uint64_t size = stored_ + piece_size_ + tail.size();
  if (!is_streaming_ && image_.reserve(size)) {
    SLAB5_TRY(area_.make_room(size, outlook));
  } else {
    SLAB5_TRY(start_streaming());
  }
  Encoder footer(tail, {});
  footer.u8(static_cast<std::uint8_t>(EntryKind::end));
  footer.u8((area_.is_in_use() ? 0 : kIsFirst) | (follows_sync ? kFollowsSync : 0)).u32(area_.last_checksum());
  SLAB5_TRY(append(Bytes(tail).first(footer.size())));
  if (piece_size_ > 0) SLAB5_TRY(end_piece());
  footer.u32(checksum_);
  SLAB5_TRY(store(Bytes(tail).last(Checksum::size)));

  const Range record{area_.next_record(), size};
  if (!is_streaming_) SLAB5_TRY(area_.write(record.start, image_.span()));
  SLAB5_TRY(area_.finish_record(record.end(), checksum_, has_moved_));
  return JournalRecord::just_written(device_, area_.place(), record, image_.span());
}

Result<void> JournalWriter::add_prefix(EntryKind kind, Range range) {
  has_changes_ = has_changes_ || kind != EntryKind::written;
  std::array<std::byte, journal_format::kEntryPrefixSize> prefix{};
  Encoder(prefix, {}).u8(static_cast<std::uint8_t>(kind)).u64(range.start).u64(range.size);
  return append(prefix);
}

Result<void> JournalWriter::append_from(Range range, Source source) {
  return for_each_piece(image_.budget(), range.size, [&](std::uint64_t offset, MutableBytes piece) -> Result<void> {
    SLAB5_TRY(source(range.start + offset, piece));
    return append(piece);
  });
}

Result<void> JournalWriter::append_stored(Range range) {
  return append_from(range, [&](std::uint64_t address, MutableBytes target) {
    return device_.read(address, target, Locality::clustered);
  });
}

Result<void> JournalWriter::append(Bytes bytes) {
  while (!bytes.empty()) {
    const std::size_t size = std::min(bytes.size(), piece_.size() - piece_size_);
    copy_bytes(bytes.first(size), piece_.data() + piece_size_);
    piece_size_ += size;
    bytes = bytes.subspan(size);
    if (piece_size_ == piece_.size()) SLAB5_TRY(end_piece());
  }
  return {};
}

Result<void> JournalWriter::end_piece() {
  const Bytes piece(piece_.data(), std::exchange(piece_size_, 0));
  checksum_ = lookup3(piece, checksum_);
  return store(piece);
}

Result<void> JournalWriter::store(Bytes bytes) {
  // On a small device a record that changes a few datasets would otherwise cost two more syncs.
  const std::size_t allowed = image_.budget().share(share::kJournalRecord) * (device_.is_small() ? 3 : 1);
  const std::size_t room = std::max(image_.capacity(), allowed);
  const bool fits = !is_streaming_ && fits_within(image_.size(), bytes.size(), room) && image_.append(bytes);
  if (!fits) {
    SLAB5_TRY(start_streaming());
    SLAB5_TRY(area_.write(area_.next_record() + stored_, bytes));
  }
  stored_ += bytes.size();
  return {};
}

Result<void> JournalWriter::start_streaming() {
  if (std::exchange(is_streaming_, true)) return {};
  SLAB5_TRY(area_.make_room_at_end());
  const Buffer<> start = std::exchange(image_, Buffer<>(image_.budget()));
  return area_.write(area_.next_record(), start.span());
}

}  // namespace slab5::internal
