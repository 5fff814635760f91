// Jenkins' lookup3, which the format uses for checksums and name hashes.
#pragma once

#include <slab5/result.hpp>
#include <slab5/structure.hpp>

#include "format/base/bytes.hpp"

namespace slab5::internal {

std::uint32_t lookup3(Bytes bytes, std::uint32_t seed = 0);

/// A structure of `content_size` bytes and then their checksum.
constexpr Extent sealed_extent(Structure kind, Address address, std::uint64_t content_size) {
  return {kind, address, content_size + Checksum::size, Checksum::after(content_size)};
}

/// An error unless the extent has room for its checksum.
Result<void> check_checksum_place(const Extent& extent);

/// An error unless `bytes`, the content of `extent`, match their checksum.
Result<void> verify_checksum(const Extent& extent, Bytes bytes);

/// Stores the checksum, whose place must lie within `bytes`.
void seal(Checksum checksum, MutableBytes bytes);

}  // namespace slab5::internal
