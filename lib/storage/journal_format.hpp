// The constants of the commit journal. docs/commits.md gives its format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "lib/io/range.hpp"

namespace slab5::internal::journal_format {

inline constexpr std::string_view kSignature = "SLAB5JNL";
inline constexpr std::uint32_t kVersion = 2;
inline constexpr std::size_t kTrailerSize = 32;

/// The same as version 2, but the file may have grown past it: it may be *buried*. Its trailer then ends at an offset
/// that is a multiple of kBlockSize, within kReach of the start of the page that has the superblock's end address.
inline constexpr std::uint32_t kBuriableVersion = 3;
inline constexpr std::uint64_t kBlockSize = 4 * kKiB;
inline constexpr std::uint64_t kReach = 192 * kKiB;
constexpr std::uint64_t page_start(std::uint64_t address) { return address & ~(64 * kKiB - 1); }
/// Whether a torn write of the end address leaves it in its old page or its new one: only one byte tells them apart.
constexpr bool survives_tearing(std::uint64_t before, std::uint64_t after) { return (before ^ after) < 16 * kMiB; }

/// A record's checksum is chained over pieces of this size.
inline constexpr std::size_t kChecksumPiece = 512;

/// What follows an entry's kind, address and size.
enum class EntryKind : std::uint8_t {
  end,       ///< Nothing, and it has no address or size: the record's footer follows.
  written,   ///< A copy of bytes that were written in place, but not synced, before the record.
  values,    ///< The new bytes.
  metadata,  ///< The old bytes and the new ones.
  moved,     ///< The address at which the file has the new bytes.
};
inline constexpr std::size_t kEntryPrefixSize = 17;

/// The footer: flags, the checksum of the record before, and the record's own.
inline constexpr std::size_t kFooterSize = 9;
inline constexpr std::uint8_t kIsFirst = 1;
/// The file was synced just before this record, so the one before it is not needed.
inline constexpr std::uint8_t kFollowsSync = 2;

/// Records take turns at a journal's start and here. In a buriable one both slots are whole blocks.
inline std::uint64_t second_slot(Range journal, bool is_buriable) {
  return is_buriable ? journal.end() + kTrailerSize - round_up(journal.size / 2, kBlockSize)
                     : journal.start + journal.size / 2;
}

}  // namespace slab5::internal::journal_format
