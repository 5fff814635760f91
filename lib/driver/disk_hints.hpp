// Asks and tells the system about the disk beneath a file. These do something on Linux only.
#pragma once

#include <cstdint>

namespace slab5::internal {

/// Whether reading the byte at `offset` is known to need the disk. It does not wait.
bool is_uncached(int descriptor, std::uint64_t offset);
/// Has the system read the range into its cache, and does not wait for that.
void start_reading(int descriptor, std::uint64_t offset, std::uint64_t size);
/// Has it read further ahead of reads that follow each other.
void expect_long_reads(int descriptor);
/// How many bytes from `offset` on are known not to lie in a hole of a sparse file. The time that this takes does
/// not grow with the file.
std::uint64_t bytes_before_hole(int descriptor, std::uint64_t offset);

}  // namespace slab5::internal
