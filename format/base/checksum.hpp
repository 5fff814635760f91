// Jenkins' lookup3, which the format uses for checksums and name hashes.
#pragma once

#include <slab5/result.hpp>
#include <slab5/structure.hpp>

#include "format/base/bytes.hpp"

namespace slab5::internal {

std::uint32_t lookup3(Bytes bytes, std::uint32_t seed = 0);

/// For tables in memory, which use its highest bits. No file stores it.
inline std::uint64_t quick_hash(std::string_view name, std::uint64_t seed = 0) {
  constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  constexpr std::size_t kWord = sizeof(std::uint32_t);
  const Bytes bytes = as_bytes(name);
  std::uint64_t hash = seed + bytes.size();
  if (bytes.size() < kWord) return (hash ^ load_uint(bytes.data(), bytes.size()) << 8U) * kGoldenRatio;
  for (std::size_t at = 0; at + kWord < bytes.size(); at += kWord)
    hash = (hash ^ load<std::uint32_t>(&bytes[at])) * kGoldenRatio;
  return (hash ^ load<std::uint32_t>(&bytes[bytes.size() - kWord])) * kGoldenRatio;
}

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
