// Writes one commit's record to the journal.
#pragma once

#include "lib/storage/journal_area.hpp"
#include "lib/storage/journal_record.hpp"

namespace slab5::internal {

/// From the first to the last byte in which two equally long spans differ, which stand at `address`.
Range differing_part(std::uint64_t address, Bytes before, Bytes after);

/// A record is built in memory and written at once. One that outgrows its share of the budget streams to the file.
class JournalWriter {
 public:
  /// Reads new bytes by their address.
  using Source = FunctionRef<Result<void>(std::uint64_t address, MutableBytes target)>;

  JournalWriter(Device& device, JournalArea& area, Budget& budget) : device_(device), area_(area), image_(budget) {}

  /// These add entries of the kinds that journal_format::EntryKind describes. The written ones come first.
  Result<void> add_written(Range range);
  Result<void> add_values(Range range, Source source);
  /// Only the parts of the range in which the new bytes differ from the file's.
  Result<void> add_metadata(Range range, Source source);
  Result<void> add_moved(Range range, std::uint64_t source);

  /// Whether any entry has yet to be applied.
  [[nodiscard]] bool has_changes() const { return has_changes_; }
  [[nodiscard]] bool has_written_entries() const { return has_written_; }
  /// Whether a part of the record has reached the file.
  [[nodiscard]] bool is_streaming() const { return is_streaming_; }
  /// Passes the whole record to the driver, without a sync. The result must not outlive this writer.
  Result<JournalRecord> finish(bool follows_sync, const JournalArea::Outlook& outlook);

 private:
  Result<void> add_prefix(journal_format::EntryKind kind, Range range);
  Result<void> add_metadata_entry(Range range, Source source);
  Result<void> append_from(Range range, Source source);
  Result<void> append_stored(Range range);
  Result<void> append(Bytes bytes);
  /// Checksums the piece that has been filled, and stores it.
  Result<void> end_piece();
  Result<void> store(Bytes bytes);
  Result<void> start_streaming();

  Device& device_;
  JournalArea& area_;
  /// The record so far, unless it streams.
  Buffer<> image_;
  std::array<std::byte, journal_format::kChecksumPiece> piece_{};
  std::size_t piece_size_ = 0;
  std::uint64_t stored_ = 0;
  std::uint32_t checksum_ = 0;
  bool is_streaming_ = false;
  bool has_changes_ = false;
  bool has_written_ = false;
  bool has_moved_ = false;
};

}  // namespace slab5::internal
