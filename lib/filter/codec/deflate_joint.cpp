// A stream does not say where its blocks lie, so this steps over their codes (RFC 1951) without decoding them.
#include "lib/filter/codec/deflate_joint.hpp"

#include <algorithm>
#include <array>

#include "format/base/vectorize.hpp"

#if SLAB5_WRITE && SLAB5_FAVOURS_SPEED

namespace slab5::internal {
namespace {

class DeflateWalker {
 public:
  DeflateWalker(Bytes stream, MutableBytes scratch)
      : data_(stream.data()), end_(8 * stream.size()), tables_(reinterpret_cast<std::uint8_t*>(scratch.data())) {}

  /// In bits. It is past the stream's end if that is invalid.
  [[nodiscard]] std::size_t position() const { return position_; }

  /// Returns whether another block follows.
  bool skip_block() {
    const bool is_last = take(1) != 0;
    const unsigned kind = take(2);
    if (kind == kStored) {
      position_ = round_up(position_, 8);
      const std::size_t length = take(16);
      position_ += 16 + 8 * length;
    } else {
      kind == kFixed ? use_fixed_codes() : read_codes();
      skip_symbols();
    }
    return !is_last && position_ < end_;
  }

 private:
  enum Kind : std::uint8_t { kStored, kFixed };
  static constexpr unsigned kLongestCode = 15;
  static constexpr unsigned kEndOfBlock = 256;
  static constexpr unsigned kLiteralsAndLengths = 288;
  static constexpr unsigned kDistances = 32;
  /// A table's entry is the bits of a code with its extra bits, and a flag if a distance follows. The end of a block
  /// has the top bit.
  static constexpr unsigned kBitsMask = 0x3f;
  static constexpr unsigned kBeforeDistance = 0x40;
  static constexpr unsigned kLastSymbol = 0x80;
  static constexpr std::size_t kTableSize = kJointScratch / 2;

  /// At least 57 bits.
  [[nodiscard]] std::uint64_t bits_at(std::size_t position) const {
    return load<std::uint64_t>(data_ + std::min(position, end_) / 8) >> position % 8;
  }
  unsigned take(unsigned count) {
    return static_cast<unsigned>(bits_at(std::exchange(position_, position_ + count)) & low_bits(count));
  }

  /// Fills the table of a canonical Huffman code, and returns the mask for its indexes. Codes are stored with their
  /// top bit first, so a table for longer codes starts as two copies of that for the shorter ones.
  static unsigned fill_table(std::span<const std::uint8_t> lengths, std::uint8_t* table, auto entry_of) {
    const unsigned longest = *std::max_element(lengths.begin(), lengths.end());
    table[0] = kLastSymbol;
    unsigned reversed = 0;
    for (unsigned length = 1; length <= longest; ++length) {
      const unsigned half = 1U << (length - 1);
      std::copy_n(table, half, table + half);
      for (unsigned symbol = 0; symbol < lengths.size(); ++symbol) {
        if (lengths[symbol] != length) continue;
        table[reversed] = static_cast<std::uint8_t>(entry_of(symbol, length));
        const unsigned carry = std::bit_floor(~reversed & (2 * half - 1));
        reversed = (reversed & (carry - 1)) | carry;
      }
    }
    return (1U << longest) - 1;
  }

  void use_codes(std::span<const std::uint8_t> lengths, std::size_t distances) {
    constexpr unsigned kFirstWithExtraBits = 265;
    constexpr unsigned kLongestMatch = 285;
    masks_[0] = fill_table(lengths.first(lengths.size() - distances), tables_, [](unsigned symbol, unsigned length) {
      if (symbol <= kEndOfBlock) return symbol == kEndOfBlock ? length | kLastSymbol : length;
      const bool has_extra_bits = symbol >= kFirstWithExtraBits && symbol < kLongestMatch;
      return (length + (has_extra_bits ? 1 + (symbol - kFirstWithExtraBits) / 4 : 0)) | kBeforeDistance;
    });
    masks_[1] = fill_table(lengths.last(distances), tables_ + kTableSize,
                           [](unsigned symbol, unsigned length) { return length + std::max(symbol / 2, 1U) - 1; });
  }

  void use_fixed_codes() {
    std::array<std::uint8_t, kLiteralsAndLengths + kDistances> lengths{};
    for (unsigned symbol = 0; symbol < lengths.size(); ++symbol) {
      lengths[symbol] = symbol < 144 ? 8 : symbol < 256 ? 9 : symbol < 280 ? 7 : symbol < kLiteralsAndLengths ? 8 : 5;
    }
    use_codes(lengths, kDistances);
  }

  /// The lengths of the codes are themselves coded: as they are, or as a repetition of the last one or of zero.
  void read_codes() {
    constexpr std::array<std::uint8_t, 19> kOrder{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
    constexpr unsigned kRepeatLast = 16;
    constexpr unsigned kManyZeros = 18;
    constexpr unsigned kLengthBits = 3;
    const unsigned literals = kEndOfBlock + 1 + take(5);
    const unsigned distances = 1 + take(5);
    std::array<std::uint8_t, kOrder.size()> inner{};
    for (const std::uint8_t symbol : std::span(kOrder).first(4 + take(4))) {
      inner[symbol] = static_cast<std::uint8_t>(take(kLengthBits));
    }
    const unsigned mask =
        fill_table(inner, tables_, [](unsigned symbol, unsigned length) { return symbol << kLengthBits | length; });
    std::array<std::uint8_t, kLiteralsAndLengths + kDistances> lengths{};
    std::uint8_t last = 0;
    for (unsigned at = 0; at < literals + distances;) {
      const unsigned entry = tables_[bits_at(position_) & mask];
      const unsigned symbol = entry >> kLengthBits;
      position_ += entry & low_bits(kLengthBits);
      if (symbol != kRepeatLast) last = static_cast<std::uint8_t>(symbol <= kLongestCode ? symbol : 0);
      unsigned count = 1;
      if (symbol >= kRepeatLast) count = symbol == kManyZeros ? 11 + take(7) : 3 + take(symbol == kRepeatLast ? 2 : 3);
      for (; count > 0 && at < lengths.size(); --count) lengths[at++] = last;
    }
    use_codes(std::span(lengths).first(literals + distances), distances);
  }

  void skip_symbols() {
    position_ = vectorized([*this] {
      std::size_t position = position_;
      while (position < end_) {
        std::uint64_t bits = load<std::uint64_t>(data_ + position / 8) >> position % 8;
        unsigned entry = tables_[bits & masks_[0]];
        // The bits at hand hold two literals and a length.
        for (int literals = 0; literals < 2 && entry <= kBitsMask; ++literals) {
          position += entry;
          bits >>= entry;
          entry = tables_[bits & masks_[0]];
        }
        position += entry & kBitsMask;
        if (entry >= kLastSymbol) break;
        if (entry >= kBeforeDistance) position += tables_[kTableSize + (bits_at(position) & masks_[1])];
      }
      return position;
    });
  }

  const std::byte* data_;
  std::size_t end_;
  std::size_t position_ = 0;
  /// That of literals and lengths, and that of distances.
  std::uint8_t* tables_;
  std::array<unsigned, 2> masks_{};
};

}  // namespace

Result<std::size_t> leave_stream_open(MutableBytes room, std::size_t size, MutableBytes scratch) {
  constexpr unsigned kHeaderBits = 3;
  constexpr std::uint32_t kNoBytesAndComplement = 0xffff0000;
  std::fill_n(&room[size], kRoomForJoint, std::byte{});
  DeflateWalker walker(room.first(size), scratch);
  std::size_t last_block = 0;
  while (walker.skip_block()) last_block = walker.position();
  const std::size_t end = walker.position();
  if (divide_up(end, 8) != size) return cannot_encode("a piece of its stream ends out of place");
  room[last_block / 8] &= ~(std::byte{1} << last_block % 8);
  room[end / 8] &= static_cast<std::byte>(low_bits(end % 8));
  const auto joint = static_cast<std::size_t>(divide_up(end + kHeaderBits, 8));
  store(&room[joint], kNoBytesAndComplement);
  return joint + sizeof kNoBytesAndComplement;
}

}  // namespace slab5::internal

#endif
