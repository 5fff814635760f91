// The journal that a crash has left at the end of a file.
#pragma once

#include "lib/storage/journal_record.hpp"
#include "lib/storage/overlay.hpp"

namespace slab5::internal {

/// It is untrusted input.
class Journal {
 public:
  /// The journal that ends the superblock's member, if it has a whole record that fits the bytes it would change.
  /// Or else the last such journal that is buried past the address `lowest`, which may be kOverflow.
  static Result<std::optional<Journal>> find(Device& device, Budget& budget, std::uint64_t lowest);

  /// Whether the file lacks any of its changes.
  Result<bool> is_unfinished() const;
  /// Makes the changes for a reader, without touching the file.
  Result<void> show_in(Overlay& overlay) const;

#if SLAB5_WRITE
  /// Makes the changes and cuts the journal off. A crash within it leaves the file as recoverable as it was.
  Result<void> replay() const;
#endif

 private:
  Journal(Device& device, Range place, const JournalRecord& last) : device_(&device), place_(place), last_(last) {}

  /// The one whose trailer ends at that address.
  static Result<std::optional<Journal>> find_before(Device& device, Budget& budget, std::uint64_t end);
  static Result<std::optional<Journal>> read_slots(Device& device, Range place, std::uint64_t second);
  /// The entries of both records, the older first.
  Result<void> for_each(JournalRecord::Visitor visit) const;
  Result<bool> is_applied(const JournalEntry& entry) const;
  /// False if another program has changed the file's metadata since.
  Result<bool> fits_file(Budget& budget) const;
  Result<void> find_earlier_bytes(Overlay& earlier) const;

  Device* device_;
  Range place_;
  JournalRecord last_;
  /// The one before it, if its changes may not have reached the disk.
  std::optional<JournalRecord> previous_;
};

}  // namespace slab5::internal
