// h5py's lzf filter: one bare LZF stream. Its parameters are two versions and the chunk's size.
// liblzf is not used: it keeps a table of 256 KiB on the stack, and does not clear it, so its output may vary.
#include <algorithm>
#include <array>

#include "format/base/vectorize.hpp"
#include "lib/filter/built_in.hpp"
#include "lib/filter/pieces.hpp"

namespace slab5::internal {
namespace {

/// A stream is a list of literal runs and matches. The top three bits of an item's first byte are 0 for a run, whose
/// length less 1 is in the low five. For a match they are its length less 2, and if that is 7 the next byte adds to
/// it. The low five bits and one more byte are then its distance less 1.
struct LzfFormat {
  static constexpr std::size_t kLongestRun = 32;
  static constexpr unsigned kLengthShift = 5;
  static constexpr std::size_t kLengthBias = 2;
  static constexpr std::size_t kExtendedLength = 7;
  static constexpr std::size_t kShortestMatch = 3;
  static constexpr std::size_t kLongestMatch = kLengthBias + kExtendedLength + 255;
  static constexpr std::size_t kFarthestMatch = 8192;
  static constexpr unsigned kDistanceBits = 13;
  /// Copies of a fixed size are much faster, so they may run this far past an item where there is room.
  static constexpr std::size_t kStep = sizeof(std::uint64_t);
};

class LzfDecoder : LzfFormat {
 public:
  LzfDecoder(Bytes stream, MutableBytes room)
      : from_(stream.data()),
        from_end_(from_ + stream.size()),
        start_(room.data()),
        to_(start_),
        to_end_(to_ + room.size()) {}

  Codec::Output decode() {
    if (kFavoursSpeed) copy_items_far_from_ends<true>();
    if (kFavoursSpeed && static_cast<std::size_t>(to_ - start_) >= kFarthestMatch) copy_items_far_from_ends<false>();
    while (from_ != from_end_) {
      const std::size_t first = next_byte();
      if (!(first < kLongestRun ? copy_run(first + 1) : copy_match(first))) return damaged_stream();
    }
    return Bytes(start_, to_);
  }

 private:
  std::size_t next_byte() { return std::to_integer<std::size_t>(*from_++); }
  [[nodiscard]] std::size_t unread() const { return static_cast<std::size_t>(from_end_ - from_); }
  [[nodiscard]] std::size_t room() const { return static_cast<std::size_t>(to_end_ - to_); }

  /// Copies in steps, and so up to two of them past the match's end. Returns that end.
  static std::byte* repeat(std::byte* to, std::size_t distance, std::size_t length) {
    const std::byte* const match = to - distance;
    if (distance >= 2 * kStep) {
      for (std::size_t at = 0; at < length; at += 2 * kStep) std::memcpy(to + at, match + at, 2 * kStep);
    } else if (distance > kStep) {
      for (std::size_t at = 0; at < length; at += kStep) std::memcpy(to + at, match + at, kStep);
    } else {
      // For each period: what repeats it over a word, and the most bytes of that which are whole periods.
      static constexpr std::array<std::uint64_t, kStep> kRepeaters{
          0x0101010101010101, 0x0001000100010001, 0x0001000001000001, 0x0000000100000001,
          0x0000010000000001, 0x0001000000000001, 0x0100000000000001, 1};
      static constexpr std::array<std::uint8_t, kStep> kStrides{8, 8, 6, 8, 5, 6, 7, 8};
      const std::uint64_t period = load<std::uint64_t>(match) & ~std::uint64_t{0} >> (64 - 8 * distance);
      const std::uint64_t word = period * kRepeaters[distance - 1];
      const std::size_t stride = kStrides[distance - 1];
      for (std::size_t at = 0; at < length; at += stride) store(to + at, word);
    }
    return to + length;
  }

  /// It stops before a damaged item. Only near the start can a match reach too far.
  template <bool ChecksDistances>
  void copy_items_far_from_ends() {
    constexpr std::size_t kLongestItem = 1 + kLongestRun;
    constexpr std::size_t kWidestCopy = kLongestMatch + 2 * kStep;
    if (unread() <= kLongestItem || room() <= kWidestCopy) return;
    const std::byte* const from_end = from_end_ - kLongestItem;
    const std::byte* const to_end = to_ + std::min(room() - kWidestCopy, ChecksDistances ? kFarthestMatch : SIZE_MAX);
    const std::byte* const start = start_;
    const std::byte* from = from_;
    std::byte* to = to_;
    while (from < from_end && to < to_end) {
      const std::size_t item = load<std::uint16_t, std::endian::big>(from);
      const std::size_t code = item >> kDistanceBits;
      if (code == 0) {
        const std::size_t length = std::to_integer<std::size_t>(from[0]) + 1;
        std::memcpy(to, from + 1, kLongestRun);
        from += 1 + length;
        to += length;
      } else if (code == kExtendedLength) {
        const std::size_t distance =
            (item % kFarthestMatch & ~std::size_t{0xff}) + std::to_integer<std::size_t>(from[2]) + 1;
        if (ChecksDistances && distance > static_cast<std::size_t>(to - start)) break;
        to = repeat(to, distance, kLengthBias + kExtendedLength + std::to_integer<std::size_t>(from[1]));
        from += 3;
      } else {
        const std::size_t distance = item % kFarthestMatch + 1;
        if (ChecksDistances && distance > static_cast<std::size_t>(to - start)) break;
        if (distance >= code + kLengthBias) [[likely]] {
          store(to, load<std::uint64_t>(to - distance));
        } else {
          repeat(to, distance, code + kLengthBias);
        }
        to += code + kLengthBias;
        from += 2;
      }
    }
    from_ = from;
    to_ = to;
  }

  bool copy_run(std::size_t length) {
    if (length > unread() || length > room()) return false;
    std::memcpy(to_, from_, length);
    from_ += length;
    to_ += length;
    return true;
  }

  bool copy_match(std::size_t first) {
    const bool is_extended = first >> kLengthShift == kExtendedLength;
    if (unread() < (is_extended ? 2U : 1U)) return false;
    const std::size_t length = (first >> kLengthShift) + (is_extended ? next_byte() : 0) + kLengthBias;
    const std::size_t distance = ((first % kLongestRun) << 8U | next_byte()) + 1;
    if (distance > static_cast<std::size_t>(to_ - start_) || length > room()) return false;
    if (kFavoursSpeed && room() >= length + 2 * kStep) {
      repeat(to_, distance, length);
    } else {
      const std::byte* const match = to_ - distance;
      for (std::size_t at = 0; at < length; ++at) to_[at] = match[at];
    }
    to_ += length;
    return true;
  }

  const std::byte* from_;
  const std::byte* from_end_;
  std::byte* start_;
  std::byte* to_;
  std::byte* to_end_;
};

#if SLAB5_WRITE

/// Takes the first match that a hash table of short sequences offers. Its output has room for the codec's bound.
class LzfEncoder : LzfFormat {
 public:
  /// The table holds the low 16 bits of positions, which is enough for the farthest match.
  using Position = std::uint16_t;
  static unsigned hash_bits(std::size_t size) {
    return std::clamp(static_cast<unsigned>(std::bit_width(size)), 8U, 15U);
  }

  LzfEncoder(Bytes plain, std::byte* table, std::byte* stream)
      : plain_(plain), hash_shift_(64 - hash_bits(plain.size())), table_(table), to_(stream) {}

  /// Returns the stream's end. Where nearly all bytes are in short matches, as those of small counts are, longer keys
  /// find longer ones, which saves both time and room. So it tries them after such a stretch, for as long as they pay.
  std::byte* encode() {
    constexpr std::size_t kStretch = kFarthestMatch;
    constexpr std::size_t kFewMisses = kStretch / 128;
    const std::size_t end = plain_.size() - std::min(plain_.size(), sizeof(std::uint64_t) - 1);
    const auto encode_stretch = [&](auto key) {
      const std::byte* const before = to_;
      all_misses_ = 0;
      encode_until<key()>(std::min(end, at_ + kStretch));
      return static_cast<std::size_t>(to_ - before);
    };
    // Each try makes it wait twice as long for the next.
    for (std::size_t seen = 1; at_ < end;) {
      const std::size_t size = encode_stretch(std::integral_constant<std::size_t, kShortestMatch>());
      if (!kFavoursSpeed || all_misses_ > kFewMisses || size < kStretch / 4 || !std::has_single_bit(seen++)) continue;
      if (end - std::min(at_, end) < kStretch) continue;
      for (std::size_t at = at_ - kFarthestMatch; at < at_; ++at) insert<kLongKey>(at);
      while (encode_stretch(std::integral_constant<std::size_t, kLongKey>()) < size && at_ < end) {
        if (all_misses_ > 4 * kFewMisses) break;
      }
    }
    put_runs(written_, plain_.size());
    return to_;
  }

 private:
  static constexpr std::size_t kLongKey = 5;

  [[nodiscard]] std::uint64_t word_at(std::size_t at) const { return load<std::uint64_t>(plain_.data() + at); }

  /// A word can be read at each place before `stop`.
  template <std::size_t Key>
  void encode_until(std::size_t stop) {
    // Where nothing matches, the search takes ever longer steps: one byte more after each kMissesPerStep failures.
    constexpr std::size_t kMissesPerStep = 64;
    constexpr std::size_t kLongestStep = 31;
    while (at_ < stop) {
      const std::size_t distance = insert<Key>(at_);
      const std::uint64_t difference = word_at(at_) ^ word_at(at_ - distance);
      // One branch for both conditions, since that of the distance alone could not be predicted.
      if (((distance - 1) / kFarthestMatch | (difference & low_bits(8 * kShortestMatch))) != 0) {
        at_ += std::min(1 + misses_++ / kMissesPerStep, kLongestStep);
        ++all_misses_;
        continue;
      }
      if (written_ != at_) [[unlikely]]
        put_runs(written_, at_);
      // Most matches in noisy numbers are short. A branch for each length lets the processor go on before it knows
      // which.
      const auto is_shorter_than = [&](std::size_t length) { return difference << (64 - 8 * length) != 0; };
      if (Key > kShortestMatch && is_shorter_than(Key)) {
        take_match(equal_bytes(difference), distance);
      } else if (is_shorter_than(Key + 1)) {
        take_match(Key, distance);
      } else if (is_shorter_than(Key + 2)) {
        take_match(Key + 1, distance);
      } else if (is_shorter_than(Key + 3)) {
        take_match(Key + 2, distance);
      } else {
        take_match(difference != 0 ? equal_bytes(difference) : long_match_length(distance), distance);
      }
      if (at_ < stop) {
        insert<Key>(at_ - 2);
        insert<Key>(at_ - 1);
      }
    }
  }

  /// At the start of two words that differ.
  static std::size_t equal_bytes(std::uint64_t difference) {
    return static_cast<std::size_t>(std::countr_zero(difference)) / 8;
  }

  /// Records the key at `at`. Returns the distance to the last one with its hash, which is at most `at`.
  template <std::size_t Key>
  std::size_t insert(std::size_t at) {
    constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    std::byte* const slot = table_ + (word_at(at) * (kGoldenRatio << (64 - 8 * Key)) >> hash_shift_) * sizeof(Position);
    const auto last = load<Position>(slot);
    store(slot, static_cast<Position>(at));
    return static_cast<Position>(at - last);
  }

  /// Of a match whose first word is equal.
  [[nodiscard]] std::size_t long_match_length(std::size_t distance) const {
    const std::size_t most = std::min(kLongestMatch, plain_.size() - at_);
    std::size_t length = kStep;
    for (; length + kStep <= most; length += kStep) {
      const std::uint64_t difference = word_at(at_ + length) ^ word_at(at_ + length - distance);
      if (difference != 0) return length + equal_bytes(difference);
    }
    while (length < most && plain_[at_ + length] == plain_[at_ + length - distance]) ++length;
    return length;
  }

  void put_byte(std::size_t value) { *to_++ = static_cast<std::byte>(value); }

  void put_runs(std::size_t at, std::size_t end) {
    for (; at < end; at += kLongestRun) {
      const std::size_t length = std::min(kLongestRun, end - at);
      put_byte(length - 1);
      if (at + kLongestRun <= plain_.size()) {
        std::memcpy(to_, plain_.data() + at, kLongestRun);
      } else {
        std::memcpy(to_, plain_.data() + at, length);
      }
      to_ += length;
    }
  }

  void take_match(std::size_t length, std::size_t distance) {
    const std::size_t code = length - kLengthBias;
    if (code < kExtendedLength) {
      store<std::uint16_t, std::endian::big>(to_, static_cast<std::uint16_t>(code << kDistanceBits | (distance - 1)));
      to_ += sizeof(std::uint16_t);
    } else {
      put_byte(kExtendedLength << kLengthShift | (distance - 1) >> 8U);
      put_byte(code - kExtendedLength);
      put_byte(distance - 1);
    }
    written_ = at_ += length;
    misses_ = 0;
  }

  Bytes plain_;
  unsigned hash_shift_;
  std::byte* table_;
  std::byte* to_;
  /// Where the search is, and the end of what is in the stream.
  std::size_t at_ = 0;
  std::size_t written_ = 0;
  /// Since the last match, and in this stretch.
  std::size_t misses_ = 0;
  std::size_t all_misses_ = 0;
};

Codec::Output encode_lzf(CodecCall& call) {
  const std::size_t table_size = sizeof(LzfEncoder::Position) << LzfEncoder::hash_bits(call.input.size());
  SLAB5_TRY_ASSIGN(const MutableBytes table, call.scratch(table_size));
  std::fill(table.begin(), table.end(), std::byte{});
  std::byte* const stream = call.output.data();
  return Bytes(stream,
               vectorized([=, plain = call.input] { return LzfEncoder(plain, table.data(), stream).encode(); }));
}

#endif

class LzfCodec final : public Codec {
  FilterId id() const override { return FilterId::lzf; }
  Output decode(CodecCall& call) const override { return LzfDecoder(call.input, call.output).decode(); }

#if SLAB5_WRITE
  Output encode(CodecCall& call) const override {
#if SLAB5_FAVOURS_SPEED
    if (count_pieces(call) > 1) {
      return encode_in_pieces(call, call.output, [](CodecCall& piece, bool /*is_last*/) { return encode_lzf(piece); });
    }
#endif
    return encode_lzf(call);
  }
  Result<void> configure(Filter& filter, const ChunkDescription& chunk) const override {
    constexpr std::uint32_t kFilterVersion = 4;
    constexpr std::uint32_t kLzfVersion = 0x0105;
    SLAB5_TRY_ASSIGN(const std::uint32_t size, as_parameter(chunk_bytes(chunk)));
    filter.parameters = {kFilterVersion, kLzfVersion, size};
    return {};
  }
#endif
};

}  // namespace

const Codec& lzf_codec() {
  static constexpr LzfCodec kCodec;
  return kCodec;
}

}  // namespace slab5::internal
