#include "lib/driver/disk_hints.hpp"

#ifdef __linux__
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#if __has_include(<linux/fiemap.h>)
#include <linux/fiemap.h>
#endif
#endif

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <optional>
#include <span>

namespace slab5::internal {

#if defined(__linux__) && defined(RWF_NOWAIT)

bool is_uncached(int descriptor, std::uint64_t offset) {
  char byte = 0;
  const iovec target{&byte, 1};
  return preadv2(descriptor, &target, 1, static_cast<off_t>(offset), RWF_NOWAIT) < 0 && errno == EAGAIN;
}

void start_reading(int descriptor, std::uint64_t offset, std::uint64_t size) {
  posix_fadvise(descriptor, static_cast<off_t>(offset), static_cast<off_t>(size), POSIX_FADV_WILLNEED);
}

void expect_long_reads(int descriptor) { posix_fadvise(descriptor, 0, 0, POSIX_FADV_SEQUENTIAL); }

namespace {

/// The end of the extents that follow each other from `offset` on, or of their first few hundred. Nothing if the file
/// system does not list extents.
std::optional<std::uint64_t> end_of_adjoining_extents([[maybe_unused]] int descriptor, std::uint64_t offset) {
#ifdef FIEMAP_MAX_OFFSET
  // FS_IOC_FIEMAP, whose header clashes with the C library's.
  constexpr auto kListExtents = _IOWR('f', 11, fiemap);
  constexpr std::uint32_t kExtentsPerCall = 8;
  constexpr int kMostCalls = 32;
  for (int call = 0; call < kMostCalls; ++call) {
    alignas(fiemap) std::array<std::byte, sizeof(fiemap) + kExtentsPerCall * sizeof(fiemap_extent)> room{};
    auto* const list = reinterpret_cast<fiemap*>(room.data());
    list->fm_start = offset;
    list->fm_length = FIEMAP_MAX_OFFSET - offset;
    list->fm_extent_count = kExtentsPerCall;
    if (ioctl(descriptor, kListExtents, list) != 0) return std::nullopt;
    const auto* const first = reinterpret_cast<const fiemap_extent*>(room.data() + sizeof(fiemap));
    for (const fiemap_extent& extent : std::span(first, list->fm_mapped_extents)) {
      if (extent.fe_logical > offset) return offset;
      offset = std::max<std::uint64_t>(offset, extent.fe_logical + extent.fe_length);
    }
    if (list->fm_mapped_extents < kExtentsPerCall) break;
  }
  return offset;
#else
  static_cast<void>(offset);
  return std::nullopt;
#endif
}

}  // namespace

// SEEK_HOLE would not do: it may look at every page up to the file's end, which takes 30 ms for each GiB of a tmpfs,
// and a file system that does not know it reports no holes.
std::uint64_t bytes_before_hole(int descriptor, std::uint64_t offset) {
  if (const std::optional<std::uint64_t> end = end_of_adjoining_extents(descriptor, offset)) return *end - offset;
  constexpr std::uint64_t kBlockSize = 512;
  struct stat status {};
  if (fstat(descriptor, &status) != 0) return 0;
  const auto size = static_cast<std::uint64_t>(status.st_size);
  return static_cast<std::uint64_t>(status.st_blocks) * kBlockSize >= size ? size - std::min(size, offset) : 0;
}

#else

std::uint64_t bytes_before_hole(int /*descriptor*/, std::uint64_t /*offset*/) { return 0; }
void expect_long_reads(int /*descriptor*/) {}
bool is_uncached(int /*descriptor*/, std::uint64_t /*offset*/) { return false; }
void start_reading(int /*descriptor*/, std::uint64_t /*offset*/, std::uint64_t /*size*/) {}

#endif

}  // namespace slab5::internal
