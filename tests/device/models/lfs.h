// A model of littlefs on flash with erase blocks of 4 KiB, behind the part of its interface that a driver needs.
//
// It has these rules of the real one. No block is changed. A write that does not continue the last one copies the start
// of its block to a new block, and the next seek, read or sync copies all the rest of the file. A sync, or closing,
// makes the changes count at once. After a failed write those two report success and do nothing.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

#include "outside_block.hpp"

// NOLINTBEGIN(readability-identifier-naming): the names are littlefs's.
using lfs_size_t = std::uint32_t;
using lfs_off_t = std::uint32_t;
using lfs_ssize_t = std::int32_t;
using lfs_soff_t = std::int32_t;
inline constexpr std::int32_t LFS_FILE_MAX = 2147483647;
enum lfs_error { LFS_ERR_OK = 0, LFS_ERR_NOENT = -2, LFS_ERR_EXIST = -17, LFS_ERR_INVAL = -22, LFS_ERR_NOSPC = -28 };
enum lfs_open_flags {
  LFS_O_RDONLY = 1,
  LFS_O_RDWR = 3,
  LFS_O_CREAT = 0x100,
  LFS_O_EXCL = 0x200,
  LFS_F_DIRTY = 0x10000,
  LFS_F_WRITING = 0x20000,
  LFS_F_ERRED = 0x80000,
};
enum lfs_whence_flags { LFS_SEEK_SET = 0 };

struct lfs_config {
  lfs_size_t cache_size = 256;
};
struct lfs_file_config {
  void* buffer;
};

struct lfs_t {
  static constexpr std::size_t kBlock = 4096;
  /// Each sync adds this much to a directory's log, which moves to a new block when it is full.
  static constexpr std::size_t kDirectoryCommit = 256;
  static constexpr lfs_config kConfig{};

  struct Counts {
    std::uint64_t programmed = 0;
    std::uint64_t erases = 0;
    std::uint64_t syncs = 0;
  };

  /// Counts the programming of a file's bytes from `start` to `end`.
  void program(std::size_t start, std::size_t end) {
    counts.programmed += end - start;
    counts.erases += (end + kBlock - 1) / kBlock - (start + kBlock - 1) / kBlock;
    if (after_write && end > start) after_write();
  }

  /// What a power cut leaves.
  slab5::test::ByName<slab5::test::Cells> files{};
  std::size_t largest_file = LFS_FILE_MAX;
  const lfs_config* cfg = &kConfig;
  Counts counts{};
  std::function<void()> after_write{};
};

struct lfs_file_t {
  void copy_rest(lfs_t& lfs) {
    if ((flags & LFS_F_WRITING) != 0) lfs.program(position, content.size());
    flags &= ~std::uint32_t{LFS_F_WRITING};
  }

  std::uint32_t flags = 0;
  slab5::test::Cells* stored = nullptr;
  slab5::test::Cells content{};
  std::size_t position = 0;
};

inline int lfs_file_opencfg(lfs_t* lfs, lfs_file_t* file, const char* path, int flags,
                            const lfs_file_config* /*config*/) {
  const bool exists = lfs->files.contains(path);
  if (!exists && (flags & LFS_O_CREAT) == 0) return LFS_ERR_NOENT;
  if (exists && (flags & LFS_O_EXCL) != 0) return LFS_ERR_EXIST;
  *file = {static_cast<std::uint32_t>(flags), &lfs->files[path], lfs->files[path]};
  return LFS_ERR_OK;
}

inline lfs_soff_t lfs_file_size(lfs_t* /*lfs*/, lfs_file_t* file) {
  return static_cast<lfs_soff_t>(file->content.size());
}

inline lfs_soff_t lfs_file_seek(lfs_t* lfs, lfs_file_t* file, lfs_soff_t offset, int /*whence*/) {
  if (offset < 0) return LFS_ERR_INVAL;
  if (file->position != static_cast<std::size_t>(offset)) file->copy_rest(*lfs);
  file->position = static_cast<std::size_t>(offset);
  return offset;
}

inline lfs_ssize_t lfs_file_read(lfs_t* lfs, lfs_file_t* file, void* target, lfs_size_t size) {
  file->copy_rest(*lfs);
  if (file->position >= file->content.size()) return 0;
  const std::size_t count = std::min<std::size_t>(size, file->content.size() - file->position);
  std::memcpy(target, file->content.data() + file->position, count);
  file->position += count;
  return static_cast<lfs_ssize_t>(count);
}

inline lfs_ssize_t lfs_file_write(lfs_t* lfs, lfs_file_t* file, const void* bytes, lfs_size_t size) {
  if ((file->flags & LFS_O_RDWR) != LFS_O_RDWR) std::abort();
  if (file->position + size > lfs->largest_file) {
    file->flags |= LFS_F_ERRED;
    return LFS_ERR_NOSPC;
  }
  const std::size_t first = std::min(file->position, file->content.size());
  const std::size_t start = (file->flags & LFS_F_WRITING) != 0 ? first : first - first % lfs_t::kBlock;
  file->content.write(file->position, bytes, size);
  file->position += size;
  file->flags = (file->flags | LFS_F_WRITING | LFS_F_DIRTY) & ~std::uint32_t{LFS_F_ERRED};
  lfs->program(start, file->position);
  return static_cast<lfs_ssize_t>(size);
}

inline int lfs_file_truncate(lfs_t* lfs, lfs_file_t* file, lfs_off_t size) {
  const std::size_t position = file->position;
  file->copy_rest(*lfs);
  if (size > file->content.size()) {
    const char zero = 0;
    file->position = size - 1;
    if (const lfs_ssize_t result = lfs_file_write(lfs, file, &zero, 1); result < 0) return result;
    file->copy_rest(*lfs);
  }
  file->content.resize(size);
  file->position = position;
  file->flags |= LFS_F_DIRTY;
  return LFS_ERR_OK;
}

inline int lfs_file_sync(lfs_t* lfs, lfs_file_t* file) {
  if ((file->flags & LFS_F_ERRED) != 0 || (file->flags & LFS_F_DIRTY) == 0) return LFS_ERR_OK;
  file->copy_rest(*lfs);
  file->flags &= ~std::uint32_t{LFS_F_DIRTY};
  *file->stored = file->content;
  const std::size_t logged = lfs->counts.syncs++ * lfs_t::kDirectoryCommit;
  lfs->program(logged, logged + lfs_t::kDirectoryCommit);
  return LFS_ERR_OK;
}

inline int lfs_file_close(lfs_t* lfs, lfs_file_t* file) { return lfs_file_sync(lfs, file); }
// NOLINTEND(readability-identifier-naming)
