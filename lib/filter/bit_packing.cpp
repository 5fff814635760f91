// The numbers in one 64-bit word make one field of the stream. A few passes of masks and shifts, the same for every
// word and so done with vectors, spread such a field over its lanes or draw it together.
#include "lib/filter/bit_packing.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "format/base/vectorize.hpp"

namespace slab5::internal {
namespace {

/// `width` ones at the bottom of every `period` bits.
std::uint64_t repeated_ones(unsigned width, unsigned period) {
  std::uint64_t mask = low_bits(width);
  for (; period < 64; period *= 2) mask |= mask << period;
  return mask;
}

/// Each group of 2 x `half` bits holds two runs of fields. Packed, they adjoin, the first above the second; spread,
/// each has a half, and the byte order says which.
struct LanePass {
  /// One that changes nothing.
  LanePass() = default;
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

  unsigned run = 0;
  unsigned first = 0;
  unsigned second = 0;
  std::uint64_t mask = ~std::uint64_t{0};
};

/// Between a word of numbers and its field. `Passes` may be lowered to as many as their size needs.
class LaneCoder {
 public:
  static constexpr std::size_t kMostPasses = 3;

  explicit LaneCoder(LaneLayout layout)
      : layout_(layout), significant_(repeated_ones(layout.precision, 8 * layout.size)) {
    for (unsigned pass = 0, half = 32; half >= 8 * layout.size; half /= 2) passes_[pass++] = LanePass(layout, half);
  }

  [[nodiscard]] unsigned width() const { return layout_.precision * (8 / layout_.size); }

  template <std::size_t Passes = kMostPasses>
  void spread(std::uint64_t field, std::byte* numbers) const {
    for (std::size_t pass = 0; pass != Passes; ++pass) field = passes_[pass].spread(field);
    store<std::uint64_t, std::endian::native>(numbers, ordered(field << layout_.offset));
  }
  template <std::size_t Passes = kMostPasses>
  [[nodiscard]] std::uint64_t gather(const std::byte* numbers) const {
    std::uint64_t word = ordered(load<std::uint64_t, std::endian::native>(numbers)) >> layout_.offset & significant_;
    for (std::size_t pass = Passes; pass != 0; --pass) word = passes_[pass - 1].gather(word);
    return word;
  }

 private:
  [[nodiscard]] std::uint64_t ordered(std::uint64_t word) const {
    return layout_.order == std::endian::native ? word : byte_swap(word);
  }

  LaneLayout layout_;
  std::uint64_t significant_;
  std::array<LanePass, kMostPasses> passes_;
};

/// The fields of a batch of words fill whole bytes, so they lie at the same places in each batch. All but the loads
/// and stores at those places is then done with vectors.
class FieldPlaces {
 public:
  static constexpr std::size_t kWords = 128;
  static constexpr std::size_t kPlainSize = kWords * 8;
  using Words = std::array<std::uint64_t, kWords>;

  /// Whether each field lies within 8 bytes, and no byte has parts of three.
  static bool suit(unsigned width) { return width >= 8 && width + 8 - std::gcd(width, 8U) <= 64; }
  static std::size_t packed_size(unsigned width) { return kWords / 8 * width; }

  explicit FieldPlaces(unsigned width) : width_(width) {
    for (std::size_t i = 0; i < kWords; ++i) skipped_[i] = i * width % 8;
  }

  /// These two touch up to 8 bytes past the batch's fields.
  template <std::size_t Passes>
  void unpack(const LaneCoder& coder, const std::byte* packed, std::byte* numbers) const {
    Words words;
    for_each_place(
        [&](std::size_t i, std::size_t at) { words[i] = load<std::uint64_t, std::endian::native>(packed + at); });
    for (std::size_t i = 0; i < kWords; ++i) {
      coder.spread<Passes>(big_endian(words[i]) << skipped_[i] >> (64 - width_), numbers + 8 * i);
    }
  }
  template <std::size_t Passes>
  void pack(const LaneCoder& coder, const std::byte* numbers, std::byte* packed) const {
    std::array<std::uint64_t, 1 + kWords> fields;
    fields[0] = 0;
    for (std::size_t i = 0; i < kWords; ++i) fields[1 + i] = coder.gather<Passes>(numbers + 8 * i);
    // Each store starts with the last bits of the field before.
    Words words;
    for (std::size_t i = 0; i < kWords; ++i) {
      words[i] = big_endian(fields[i] << 1U << (63 - skipped_[i]) | fields[1 + i] << (64 - width_) >> skipped_[i]);
    }
    for_each_place(
        [&](std::size_t i, std::size_t at) { store<std::uint64_t, std::endian::native>(packed + at, words[i]); });
  }

 private:
  static std::uint64_t big_endian(std::uint64_t word) {
    return std::endian::native == std::endian::big ? word : byte_swap(word);
  }
  void for_each_place(auto visit) const {
    for (std::size_t first = 0, start = 0; first < kWords; first += 8, start += width_) {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < 8; ++i) visit(first + i, start + i * width_ / 8);
    }
  }

  std::size_t width_;
  /// The bits before each field in its first byte.
  Words skipped_;
};

/// Runs `code(passes, coder, places, batch)` for up to `count` batches, and returns how many.
template <class Code>
std::size_t for_each_batch(LaneLayout layout, std::size_t count, Code code) {
  if (count == 0 || !FieldPlaces::suit(LaneCoder(layout).width())) return 0;
  const auto run = [&](auto passes) {
    vectorized([=] {
      const LaneCoder coder(layout);
      const FieldPlaces places(coder.width());
      for (std::size_t batch = 0; batch < count; ++batch) code(passes, coder, places, batch);
    });
  };
  if (layout.size == 1) run(std::integral_constant<std::size_t, 3>());
  if (layout.size == 2) run(std::integral_constant<std::size_t, 2>());
  if (layout.size == 4) run(std::integral_constant<std::size_t, 1>());
  if (layout.size == 8) run(std::integral_constant<std::size_t, 0>());
  return count;
}

}  // namespace

std::uint64_t BitReader::window_near_end(Bytes bytes, std::size_t at, unsigned used) {
  std::array<std::byte, 9> padded{};
  copy_bytes(bytes.subspan(std::min(at, bytes.size())), padded.data());
  return window(padded.data(), used);
}

void unpack_lanes(Bytes packed, LaneLayout layout, MutableBytes numbers) {
  const LaneCoder coder(layout);
  if (kFavoursSpeed && packed.size() > 8) {
    const std::size_t step = FieldPlaces::packed_size(coder.width());
    const std::size_t done = for_each_batch(
        layout, std::min(numbers.size() / FieldPlaces::kPlainSize, (packed.size() - 8) / step),
        [=](auto passes, const LaneCoder& lanes, const FieldPlaces& places, std::size_t batch) {
          places.unpack<passes()>(lanes, &packed[batch * step], &numbers[batch * FieldPlaces::kPlainSize]);
        });
    packed = packed.subspan(done * step);
    numbers = numbers.subspan(done * FieldPlaces::kPlainSize);
  }
  BitReader in(packed);
  for (; numbers.size() >= 8; numbers = numbers.subspan(8)) coder.spread(in.take(coder.width()), numbers.data());
  std::array<std::byte, 8> last{};
  coder.spread(in.take(coder.width()), last.data());
  copy_bytes(Bytes(last).first(numbers.size()), numbers.data());
}

#if SLAB5_WRITE

std::size_t pack_lanes(Bytes numbers, LaneLayout layout, std::byte* packed) {
  const std::size_t size = packed_size(std::uint64_t{numbers.size() / layout.size} * layout.precision);
  const LaneCoder coder(layout);
  if (kFavoursSpeed) {
    const std::size_t step = FieldPlaces::packed_size(coder.width());
    const std::size_t done =
        for_each_batch(layout, numbers.size() / FieldPlaces::kPlainSize,
                       [=](auto passes, const LaneCoder& lanes, const FieldPlaces& places, std::size_t batch) {
                         places.pack<passes()>(lanes, &numbers[batch * FieldPlaces::kPlainSize], packed + batch * step);
                       });
    packed += done * step;
    numbers = numbers.subspan(done * FieldPlaces::kPlainSize);
  }
  BitWriter out(packed);
  for (; numbers.size() >= 8; numbers = numbers.subspan(8)) out.put(coder.gather(numbers.data()), coder.width());
  std::array<std::byte, 8> last{};
  copy_bytes(numbers, last.data());
  if (!numbers.empty()) out.put(coder.gather(last.data()), coder.width());
  out.finish();
  return size;
}

#endif

}  // namespace slab5::internal
