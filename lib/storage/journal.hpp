// A commit's changes to committed bytes, written past the file's end before any of them is made.
// docs/durability.md gives the format.
#pragma once

#include <optional>

#include "format/base/cursor.hpp"
#include "lib/storage/overlay.hpp"

namespace slab5::internal {

class Journal {
 public:
  /// The journal that ends the superblock's member, if it is whole and fits the bytes that it would change.
  static Result<std::optional<Journal>> find(Device& device);

  /// Makes the changes for a reader, without touching the file.
  Result<void> show_in(Overlay& overlay) const;

#if SLAB5_WRITE
  [[nodiscard]] std::uint64_t start() const { return records_.start; }
  /// Makes the changes, in the order of their records.
  Result<void> apply() const;
#endif

 private:
  friend class JournalWriter;

  static constexpr std::string_view kSignature = "SLAB5JNL";
  static constexpr std::uint32_t kVersion = 1;
  static constexpr std::size_t kRecordPrefixSize = 16;
  static constexpr std::size_t kTrailerSize = 32;

  struct Record {
    Range target;
    /// The old bytes lie here, and the new ones follow them.
    std::uint64_t content = 0;
  };

  Journal(Device& device, Range records) : device_(&device), records_(records) {}

  Result<void> for_each(FunctionRef<Result<void>(const Record&)> visit) const;
  Result<std::uint32_t> checksum() const;
  /// Whether each byte that a record changes is still its old value or already its new one.
  Result<bool> fits_file() const;

  Device* device_;
  Range records_;
};

#if SLAB5_WRITE
class JournalWriter {
 public:
  /// Reads new bytes by their address.
  using Source = FunctionRef<Result<void>(std::uint64_t address, MutableBytes target)>;

  JournalWriter(Device& device, std::uint64_t start) : device_(device), records_{start, 0} {}

  /// Records the parts of the range in which the new bytes differ from the file's.
  Result<void> add(Range range, Source source);
  [[nodiscard]] bool empty() const { return records_.empty(); }
  Result<Journal> finish();

 private:
  Result<void> add_record(Range target, Source source);
  Result<void> append(Bytes bytes);

  Device& device_;
  Range records_;
};
#endif

}  // namespace slab5::internal
