#include "lib/driver/disk_hints.hpp"

#ifdef __linux__
#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>
#endif

#include <cerrno>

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

std::uint64_t bytes_before_hole(int descriptor, std::uint64_t offset) {
  // A stream on the descriptor relies on its position.
  const off_t position = lseek(descriptor, 0, SEEK_CUR);
  const off_t hole = lseek(descriptor, static_cast<off_t>(offset), SEEK_HOLE);
  lseek(descriptor, position, SEEK_SET);
  return hole < 0 ? 0 : static_cast<std::uint64_t>(hole) - offset;
}

#else

std::uint64_t bytes_before_hole(int /*descriptor*/, std::uint64_t /*offset*/) { return 0; }
void expect_long_reads(int /*descriptor*/) {}
bool is_uncached(int /*descriptor*/, std::uint64_t /*offset*/) { return false; }
void start_reading(int /*descriptor*/, std::uint64_t /*offset*/, std::uint64_t /*size*/) {}

#endif

}  // namespace slab5::internal
