// Streams of bit fields, the high bit first and without padding, as nbit and scaleoffset store them.
#pragma once

#include <slab5/config.hpp>

#include "format/base/bytes.hpp"

namespace slab5::internal {

/// Gives zeros past the end, so compare the stream's length with what it should hold first.
class BitReader {
 public:
  explicit BitReader(Bytes bytes) : bytes_(bytes) {}

  /// `width` is 1 to 64.
  std::uint64_t take(unsigned width) {
    const auto at = static_cast<std::size_t>(position_ / 8);
    const unsigned used = position_ % 8;
    position_ += width;
    if (at + 9 > bytes_.size()) [[unlikely]]
      return window_near_end(bytes_, at, used) >> (64 - width);
    return window(bytes_.data() + at, used) >> (64 - width);
  }

 private:
  /// The 64 bits that follow the first `used` ones at `from`.
  static std::uint64_t window(const std::byte* from, unsigned used) {
    return load<std::uint64_t, std::endian::big>(from) << used | std::to_integer<std::uint64_t>(from[8]) << used >> 8U;
  }
  static std::uint64_t window_near_end(Bytes bytes, std::size_t at, unsigned used);

  Bytes bytes_;
  std::uint64_t position_ = 0;
};

/// The significant bits of numbers of 1, 2, 4 or 8 bytes.
struct LaneLayout {
  unsigned size;
  /// At least 1.
  unsigned precision;
  unsigned offset = 0;
  std::endian order = std::endian::native;
};

/// Fills `numbers` from their fields. Their other bits are zero.
void unpack_lanes(Bytes packed, LaneLayout layout, MutableBytes numbers);

#if SLAB5_WRITE

/// The stream's length: libhdf5 ends it with a spare byte when the bits fill the last one.
constexpr std::size_t packed_size(std::uint64_t bits) { return static_cast<std::size_t>(bits / 8 + 1); }

/// Writes whole words, so its target needs 16 bytes past the stream's end.
class BitWriter {
 public:
  explicit BitWriter(std::byte* target) : to_(target) {}

  /// `width` is 1 to 64, and `value` fits it.
  void put(std::uint64_t value, unsigned width) {
    if (width < free_) {
      free_ -= width;
      word_ |= value << free_;
      return;
    }
    const unsigned rest = width - free_;
    store<std::uint64_t, std::endian::big>(to_, word_ | value >> rest);
    to_ += sizeof word_;
    word_ = value << 1U << (63 - rest);
    free_ = 64 - rest;
  }
  void finish() { store<std::uint64_t, std::endian::big>(to_, word_); }

 private:
  std::byte* to_;
  std::uint64_t word_ = 0;
  unsigned free_ = 64;
};

/// Returns the stream's length. `packed` is a BitWriter's target.
std::size_t pack_lanes(Bytes numbers, LaneLayout layout, std::byte* packed);

#endif

}  // namespace slab5::internal
