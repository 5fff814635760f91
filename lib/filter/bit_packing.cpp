// The numbers in one 64-bit word make one field of the stream. A few passes of masks and shifts, the same for every
// word and so done with vectors, spread such a field over its lanes or draw it together.
#include "lib/filter/bit_packing.hpp"

#include <algorithm>
#include <array>

#include "format/base/vectorize.hpp"

namespace slab5::internal {
namespace {

using WordBatch = std::array<std::uint64_t, 128>;

/// `width` ones at the bottom of every `period` bits.
std::uint64_t repeated_ones(unsigned width, unsigned period) {
  std::uint64_t mask = low_bits(width);
  for (; period < 64; period *= 2) mask |= mask << period;
  return mask;
}

/// Each group of 2 x `half` bits holds two runs of fields. Packed, they adjoin, the first above the second; spread,
/// each has a half, and the byte order says which.
struct LanePass {
  LanePass(LaneLayout layout, unsigned half)
      : run(layout.precision * (half / (8 * layout.size))),
        first(layout.order == std::endian::big ? half : 0),
        second(half - first),
        mask(repeated_ones(run, 2 * half)) {}

  [[nodiscard]] std::uint64_t spread(std::uint64_t word) const {
    return (word >> run & mask) << first | (word & mask) << second;
  }
  [[nodiscard]] std::uint64_t gather(std::uint64_t word) const {
    return (word >> first & mask) << run | (word >> second & mask);
  }

  unsigned run;
  unsigned first;
  unsigned second;
  std::uint64_t mask;
};

void swap_unless_native(WordBatch& words, std::endian order) {
  if (order == std::endian::native) return;
  for (std::uint64_t& word : words) word = byte_swap(word);
}

}  // namespace

std::uint64_t BitReader::window_near_end(Bytes bytes, std::size_t at, unsigned used) {
  std::array<std::byte, 9> padded{};
  copy_bytes(bytes.subspan(std::min(at, bytes.size())), padded.data());
  return window(padded.data(), used);
}

void unpack_lanes(Bytes packed, LaneLayout layout, MutableBytes numbers) {
  vectorized([=] {
    BitReader in(packed);
    WordBatch words{};
    const unsigned width = layout.precision * (8 / layout.size);
    for (std::size_t done = 0; done < numbers.size(); done += sizeof words) {
      const std::size_t size = std::min(sizeof words, numbers.size() - done);
      in.take(width, std::span(words).first((size + 7) / 8));
      for (unsigned half = 32; half >= 8 * layout.size; half /= 2) {
        const LanePass pass(layout, half);
        for (std::uint64_t& word : words) word = pass.spread(word);
      }
      if (layout.offset != 0) {
        for (std::uint64_t& word : words) word <<= layout.offset;
      }
      swap_unless_native(words, layout.order);
      std::memcpy(numbers.data() + done, words.data(), size);
    }
  });
}

#if SLAB5_WRITE

std::size_t pack_lanes(Bytes numbers, LaneLayout layout, std::byte* packed) {
  vectorized([=] {
    BitWriter out(packed);
    WordBatch words;
    const unsigned width = layout.precision * (8 / layout.size);
    const std::uint64_t significant = repeated_ones(layout.precision, 8 * layout.size);
    for (std::size_t done = 0; done < numbers.size(); done += sizeof words) {
      const std::size_t size = std::min(sizeof words, numbers.size() - done);
      if (size < sizeof words) words = {};
      std::memcpy(words.data(), numbers.data() + done, size);
      swap_unless_native(words, layout.order);
      for (std::uint64_t& word : words) word = word >> layout.offset & significant;
      for (unsigned half = 8 * layout.size; half <= 32; half *= 2) {
        const LanePass pass(layout, half);
        for (std::uint64_t& word : words) word = pass.gather(word);
      }
      for (std::size_t i = 0; i * 8 < size; ++i) out.put(words[i], width);
    }
    out.finish();
  });
  return packed_size(std::uint64_t{numbers.size() / layout.size} * layout.precision);
}

#endif

}  // namespace slab5::internal
