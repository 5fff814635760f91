// The commit journal's checksum, as docs/durability.md states it.
#pragma once

#include <algorithm>

#include "format/base/bytes.hpp"
#include "format/base/checksum.hpp"

namespace slab5::test {

/// Stores it in the trailer that ends the image.
inline void seal_journal(std::span<std::byte> image) {
  std::byte* const trailer = &image[image.size() - 32];
  std::uint32_t sum = 0;
  for (const std::byte* at = &image[internal::load<std::uint64_t>(trailer + 12)]; at < trailer; at += 512) {
    sum = internal::lookup3({at, std::min<std::size_t>(512, trailer - at)}, sum);
  }
  internal::store(trailer + 28, internal::lookup3({trailer, 28}, sum));
}

}  // namespace slab5::test
