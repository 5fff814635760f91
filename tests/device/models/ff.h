// A model of FatFs on an SD card, behind the part of FatFs's interface that a driver needs.
//
// It has these rules of the real one. A whole sector goes straight to the card, and a part of one waits in the file's
// buffer. The table of clusters, and then the size in the directory, are written by f_sync(). Seeking past the end adds
// clusters with whatever they held. Reading past the last cluster is an error, and seeking there for writing mends it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

#include "outside_block.hpp"

// NOLINTBEGIN(readability-identifier-naming): the names are FatFs's.
using UINT = unsigned;
using BYTE = unsigned char;
using FSIZE_t = std::uint32_t;
enum FRESULT { FR_OK = 0, FR_INT_ERR = 2, FR_NO_FILE = 4, FR_INVALID_OBJECT = 9 };
inline constexpr BYTE FA_READ = 0x01;
inline constexpr BYTE FA_WRITE = 0x02;
inline constexpr BYTE FA_OPEN_ALWAYS = 0x10;
inline constexpr UINT FF_MIN_SS = 512;

namespace slab5::test {

struct SdCard {
  static constexpr std::size_t kSector = FF_MIN_SS;
  static constexpr std::size_t kCluster = 4096;
  static constexpr int kOldBytes = 0xA5;

  /// What a power cut leaves of a file.
  struct Stored {
    /// The sectors of its clusters, and of those that the table does not list yet.
    Cells sectors;
    std::size_t clusters = 0;
    FSIZE_t size = 0;
  };
  struct Counts {
    /// Of files' contents, and of the table and the directory.
    std::uint64_t sectors = 0;
    std::uint64_t own_sectors = 0;
    std::uint64_t syncs = 0;
    std::uint64_t partial_writes = 0;
    /// The most sectors of zeros that one call has written.
    std::uint64_t longest_zero_fill = 0;
    /// Bytes that seeking has added.
    std::uint64_t unwritten = 0;
  };

  /// The one that f_open() uses.
  static inline SdCard* mounted = nullptr;

  void wrote(std::uint64_t& count) {
    ++count;
    if (after_write) after_write();
  }

  ByName<Stored> files{};
  std::size_t clusters_per_file = SIZE_MAX / kCluster;
  Counts counts{};
  std::function<void()> after_write{};
};

}  // namespace slab5::test

struct FIL {
  using Card = slab5::test::SdCard;

  /// Returns how far the clusters reach, which is less than `end` if the card is full.
  std::size_t grow(std::size_t end) {
    clusters = std::max(clusters, std::min((end + Card::kCluster - 1) / Card::kCluster, card->clusters_per_file));
    stored->sectors.resize(std::max(stored->sectors.size(), clusters * Card::kCluster), Card::kOldBytes);
    return std::min(end, clusters * Card::kCluster);
  }
  void write_buffer() {
    if (!std::exchange(is_buffer_dirty, false)) return;
    stored->sectors.write(buffered, buffer, Card::kSector);
    card->wrote(card->counts.sectors);
  }

  Card* card;
  Card::Stored* stored;
  std::size_t clusters;
  FSIZE_t size;
  FSIZE_t position;
  bool is_changed;
  bool is_buffer_dirty;
  std::size_t buffered;
  std::byte buffer[Card::kSector];  // NOLINT(modernize-avoid-c-arrays)
};

inline FSIZE_t f_size(const FIL* file) { return file->size; }
inline FSIZE_t f_tell(const FIL* file) { return file->position; }

inline FRESULT f_open(FIL* file, const char* path, BYTE mode) {
  FIL::Card& card = *FIL::Card::mounted;
  if ((mode & FA_OPEN_ALWAYS) == 0 && !card.files.contains(path)) return FR_NO_FILE;
  FIL::Card::Stored& stored = card.files[path];
  stored.sectors.resize(stored.clusters * FIL::Card::kCluster);
  *file = {&card, &stored, stored.clusters, stored.size, 0, false, false, 0, {}};
  return FR_OK;
}

inline FRESULT f_lseek(FIL* file, FSIZE_t offset) {
  if (offset / FIL::Card::kSector != file->buffered / FIL::Card::kSector) file->write_buffer();
  file->position = static_cast<FSIZE_t>(file->grow(offset));
  if (file->position <= file->size) return FR_OK;
  file->card->counts.unwritten += file->position - std::exchange(file->size, file->position);
  file->is_changed = true;
  return FR_OK;
}

inline FRESULT f_read(FIL* file, void* target, UINT wanted, UINT* count) {
  *count = std::min<UINT>(wanted, file->size - file->position);
  if (file->position + *count > file->clusters * FIL::Card::kCluster) return FR_INT_ERR;
  file->write_buffer();
  if (*count > 0) std::memcpy(target, file->stored->sectors.data() + file->position, *count);
  file->position += *count;
  return FR_OK;
}

inline FRESULT f_write(FIL* file, const void* bytes, UINT wanted, UINT* count) {
  constexpr std::size_t kSector = FIL::Card::kSector;
  FIL::Card::Counts& counts = file->card->counts;
  *count = static_cast<UINT>(file->grow(std::size_t{file->position} + wanted) - file->position);
  const auto* const source = static_cast<const std::byte*>(bytes);
  if (*count > counts.longest_zero_fill * kSector &&
      std::all_of(source, source + *count, [](std::byte byte) { return byte == std::byte{0}; }))
    counts.longest_zero_fill = *count / kSector;
  if (file->position % kSector != 0 || wanted % kSector != 0) ++counts.partial_writes;
  for (std::size_t done = 0; done < *count;) {
    const std::size_t within = file->position % kSector;
    const std::size_t part = std::min(*count - done, kSector - within);
    if (file->buffered != file->position - within) file->write_buffer();
    file->buffered = file->position - within;
    if (!file->is_buffer_dirty) std::memcpy(file->buffer, file->stored->sectors.data() + file->buffered, kSector);
    std::memcpy(file->buffer + within, source + done, part);
    file->is_buffer_dirty = file->is_changed = true;
    if (part == kSector) file->write_buffer();
    done += part;
    file->position += static_cast<FSIZE_t>(part);
  }
  file->size = std::max(file->size, file->position);
  return FR_OK;
}

inline FRESULT f_truncate(FIL* file) {
  file->write_buffer();
  file->size = file->position;
  file->clusters = (file->size + FIL::Card::kCluster - 1) / FIL::Card::kCluster;
  file->is_changed = true;
  return FR_OK;
}

inline FRESULT f_sync(FIL* file) {
  FIL::Card& card = *file->card;
  ++card.counts.syncs;
  file->write_buffer();
  if (std::exchange(file->stored->clusters, file->clusters) != file->clusters) card.wrote(card.counts.own_sectors);
  file->stored->size = file->size;
  if (std::exchange(file->is_changed, false)) card.wrote(card.counts.own_sectors);
  return FR_OK;
}

inline FRESULT f_close(FIL* file) { return file->card != nullptr ? f_sync(file) : FR_INVALID_OBJECT; }
// NOLINTEND(readability-identifier-naming)
