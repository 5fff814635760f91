// h5py's lzf filter: one bare LZF stream. Its parameters are two versions and the chunk's size.
// liblzf is not used: it keeps a table of 256 KiB on the stack, and does not clear it, so its output may vary.
#include <algorithm>

#include "lib/filter/built_in.hpp"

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

  bool copy_run(std::size_t length) {
    if (unread() >= kLongestRun && room() >= kLongestRun) {
      std::memcpy(to_, from_, kLongestRun);
    } else {
      if (length > unread() || length > room()) return false;
      std::memcpy(to_, from_, length);
    }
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
    const std::byte* const match = to_ - distance;
    if (distance >= kStep && room() >= length + kStep) {
      for (std::size_t at = 0; at < length; at += kStep) std::memcpy(to_ + at, match + at, kStep);
    } else if (distance == 1) {
      std::fill_n(to_, length, *match);
    } else {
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

/// Takes the first match that a hash table of three-byte sequences offers. Its output has room for the codec's bound.
class LzfEncoder : LzfFormat {
 public:
  /// The table holds the low 16 bits of positions, which is enough for the farthest match.
  using Position = std::uint16_t;
  static unsigned hash_bits(std::size_t size) {
    return std::clamp(static_cast<unsigned>(std::bit_width(size)), 8U, 15U);
  }

  LzfEncoder(Bytes plain, std::byte* table, std::byte* stream)
      : plain_(plain), hash_shift_(32 - hash_bits(plain.size())), table_(table), to_(stream) {}

  /// Returns the stream's end.
  std::byte* encode() {
    // Where nothing matches, the search takes ever longer steps: one byte more after each kMissesPerStep failures.
    constexpr std::size_t kMissesPerStep = 64;
    constexpr std::size_t kLongestStep = 31;
    std::size_t written = 0;
    std::size_t misses = 0;
    for (std::size_t at = 0; has_sequence(at);) {
      const std::size_t distance = insert(at);
      if (distance - 1 >= kFarthestMatch || sequence(at - distance) != sequence(at)) {
        at += std::min(1 + misses++ / kMissesPerStep, kLongestStep);
        continue;
      }
      const std::size_t length = match_length(at, distance);
      put_runs(written, at);
      put_match(length, distance);
      at += length;
      written = at;
      misses = 0;
      if (has_sequence(at)) {
        insert(at - 2);
        insert(at - 1);
      }
    }
    put_runs(written, plain_.size());
    return to_;
  }

 private:
  [[nodiscard]] bool has_sequence(std::size_t at) const { return at + sizeof(std::uint32_t) <= plain_.size(); }
  [[nodiscard]] std::uint32_t sequence(std::size_t at) const { return load<std::uint32_t>(plain_.data() + at) << 8U; }

  /// Records the sequence at `at`. Returns the distance to the last one with its hash, which is at most `at`.
  std::size_t insert(std::size_t at) {
    constexpr std::uint32_t kGoldenRatio = 0x9e3779b1;
    std::byte* const slot = table_ + (sequence(at) * kGoldenRatio >> hash_shift_) * sizeof(Position);
    const auto last = load<Position>(slot);
    store(slot, static_cast<Position>(at));
    return static_cast<Position>(at - last);
  }

  [[nodiscard]] std::size_t match_length(std::size_t at, std::size_t distance) const {
    const std::byte* const here = plain_.data() + at;
    const std::byte* const match = here - distance;
    const std::size_t most = std::min(kLongestMatch, plain_.size() - at);
    std::size_t length = kShortestMatch;
    // Most matches in noisy numbers are short. A branch for each length lets the processor go on before it knows which.
    constexpr std::size_t kShort = 6;
    if (most >= kShort) {
#pragma GCC unroll 3
      for (; length < kShort; ++length) {
        if (here[length] != match[length]) return length;
      }
    }
    for (; length + kStep <= most; length += kStep) {
      const std::uint64_t difference = load<std::uint64_t>(here + length) ^ load<std::uint64_t>(match + length);
      if (difference != 0) return length + static_cast<std::size_t>(std::countr_zero(difference)) / 8;
    }
    while (length < most && here[length] == match[length]) ++length;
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

  void put_match(std::size_t length, std::size_t distance) {
    const std::size_t code = length - kLengthBias;
    put_byte(std::min(code, kExtendedLength) << kLengthShift | (distance - 1) >> 8U);
    if (code >= kExtendedLength) put_byte(code - kExtendedLength);
    put_byte(distance - 1);
  }

  Bytes plain_;
  unsigned hash_shift_;
  std::byte* table_;
  std::byte* to_;
};

#endif

class LzfCodec final : public Codec {
  FilterId id() const override { return FilterId::lzf; }
  Output decode(CodecCall& call) const override { return LzfDecoder(call.input, call.output).decode(); }

#if SLAB5_WRITE
  Output encode(CodecCall& call) const override {
    const std::size_t table_size = sizeof(LzfEncoder::Position) << LzfEncoder::hash_bits(call.input.size());
    SLAB5_TRY_ASSIGN(const MutableBytes table, call.scratch(table_size));
    std::fill(table.begin(), table.end(), std::byte{});
    return Bytes(call.output.data(), LzfEncoder(call.input, table.data(), call.output.data()).encode());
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
