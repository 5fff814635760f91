#include "lib/convert/number_kernels.hpp"

#include <cmath>
#include <limits>
#include <tuple>

#include "format/base/ieee_arithmetic.hpp"
#include "format/base/vectorize.hpp"
#include "format/value/number_bits.hpp"

#if SLAB5_CHOOSES_VECTORS
#include <immintrin.h>
#endif

namespace slab5::internal {
namespace {

using NumberLoop = NumberKernels::Loop;

/// The host's numbers. An integer's index is the logarithm of its size, and kFirstSigned more if it has a sign.
using HostNumbers = std::tuple<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, std::int8_t, std::int16_t,
                               std::int32_t, std::int64_t, float, double>;
constexpr std::size_t kFirstSigned = 4;
constexpr std::size_t kHostFloat = 8;
constexpr std::size_t kHostDouble = 9;

/// `choose(T())` for the host's number at `index`, which is below `Count`.
template <std::size_t Count = std::tuple_size_v<HostNumbers>, class Choose>
NumberLoop loop_for(std::size_t index, Choose choose) {
  if constexpr (Count > 1) {
    if (index < Count - 1) return loop_for<Count - 1>(index, choose);
  }
  return choose(std::tuple_element_t<Count - 1, HostNumbers>());
}

/// `step(value, misfit)` gives the new value, and sets `misfit`, which is as wide as the old one so that it vectorises.
template <class From, class Step>
bool for_each_number(const std::byte* __restrict from, std::byte* __restrict to, std::size_t count, Step step) {
  using Flag = std::tuple_element_t<std::countr_zero(sizeof(From)), HostNumbers>;
  Flag any_misfit = 0;
  for (std::size_t i = 0; i < count; ++i) {
    bool misfit = false;
    const auto value = step(load_native<From>(from + i * sizeof(From)), misfit);
    store_native(to + i * sizeof value, value);
    any_misfit |= static_cast<Flag>(misfit);
  }
  return any_misfit == 0;
}

template <class From, class Step>
bool for_each_number_vectorized(const std::byte* from, std::byte* to, std::size_t count, Step step) {
  return vectorized([=] { return for_each_number<From>(from, to, count, step); });
}

template <class To, class From>
To clipped_cast(From value, bool& misfit) {
  using Source = std::numeric_limits<From>;
  using Target = std::numeric_limits<To>;
  if constexpr (!Target::is_integer) {
    const auto result = static_cast<To>(value);
    if constexpr (!Source::is_integer && sizeof(To) < sizeof(From)) {
      misfit = (std::abs(result) == Target::infinity()) != (std::abs(value) == Source::infinity());
    }
    return result;
  } else if constexpr (Source::is_integer) {
    constexpr From kLowest = std::in_range<From>(Target::min()) ? static_cast<From>(Target::min()) : Source::min();
    constexpr From kHighest = std::in_range<From>(Target::max()) ? static_cast<From>(Target::max()) : Source::max();
    const From clipped = std::clamp(value, kLowest, kHighest);
    misfit = clipped != value;
    return static_cast<To>(clipped);
  } else {
    // Both bounds are powers of two, or zero, and so exact.
    constexpr auto kLowest = static_cast<From>(Target::min());
    constexpr From kBeyond = static_cast<From>(To{1} << (Target::digits - 1)) * 2;
    const bool in_range = (value >= kLowest) & (value < kBeyond);
    // Masks in place of branches, since GCC does not vectorise a conversion that may raise an exception under one.
    using Word = std::tuple_element_t<std::countr_zero(sizeof(From)), HostNumbers>;
    const Word mask = Word{0} - static_cast<Word>(in_range);
    const auto whole = static_cast<To>(std::bit_cast<From>(std::bit_cast<Word>(value) & mask));
    misfit = static_cast<From>(whole) != value;
    return static_cast<To>(whole | (value >= kBeyond ? Target::max() : 0) | (value < kLowest ? Target::min() : 0));
  }
}

/// A plain cast, with a check that costs less than clipping. False if a value may not fit.
template <class From, class To>
bool cast_if_all_fit(const std::byte* __restrict from, std::byte* __restrict to, std::size_t count) {
  using Word =
      std::tuple_element_t<std::countr_zero(std::is_integral_v<From> ? sizeof(From) : sizeof(To)), HostNumbers>;
  Word seen = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const auto value = load_native<From>(from + i * sizeof(From));
    const auto result = static_cast<To>(value);
    store_native(to + i * sizeof(To), result);
    if constexpr (std::is_integral_v<From>) {
      // The values that both types have start at this, and their number is a power of two.
      constexpr auto kLowest = static_cast<Word>(std::is_signed_v<From> ? std::numeric_limits<To>::min() : 0);
      seen |= static_cast<Word>(static_cast<Word>(value) - kLowest);
    } else {
      seen |= static_cast<Word>(std::abs(result) == std::numeric_limits<To>::infinity());
    }
  }
  if constexpr (std::is_integral_v<From>) {
    return seen >> (std::numeric_limits<To>::digits + (std::is_signed_v<From> && std::is_signed_v<To> ? 1 : 0)) == 0;
  }
  return seen == 0;
}

template <class From, class To>
bool cast_numbers(const std::byte* from, std::byte* to, std::size_t count, const BitLayout& /*bits*/) {
  const auto step = [](From value, bool& misfit) { return clipped_cast<To>(value, misfit); };
  if constexpr (std::is_integral_v<From> == std::is_integral_v<To> && sizeof(To) < sizeof(From)) {
    return vectorized([=] { return cast_if_all_fit<From, To>(from, to, count); }) ||
           for_each_number<From>(from, to, count, step);
  } else if constexpr (std::is_floating_point_v<From> ? sizeof(To) <= sizeof(float) || std::is_floating_point_v<To>
                                                      : std::is_floating_point_v<To> && sizeof(From) <= sizeof(float)) {
    return for_each_number_vectorized<From>(from, to, count, step);
  } else {
    // The others gain nothing from wider vectors.
    return for_each_number<From>(from, to, count, step);
  }
}

template <class Word>
bool swap_numbers(const std::byte* from, std::byte* to, std::size_t count, const BitLayout& /*bits*/) {
  return for_each_number_vectorized<Word>(from, to, count, [](Word word, bool&) { return byte_swap(word); });
}

template <class Integer>
bool unpack_integers(const std::byte* from, std::byte* to, std::size_t count, const BitLayout& bits) {
  using Word = std::make_unsigned_t<Integer>;
  const std::uint32_t offset = bits.offset % (8 * sizeof(Word));
  const auto mask = static_cast<Word>(low_bits(bits.precision));
  const auto sign = static_cast<Word>(std::is_signed_v<Integer> ? mask / 2 + 1 : 0);
  return for_each_number_vectorized<Word>(
      from, to, count, [=](Word word, bool&) { return static_cast<Word>(((word >> offset & mask) ^ sign) - sign); });
}

template <class Integer>
bool pack_integers(const std::byte* from, std::byte* to, std::size_t count, const BitLayout& bits) {
  using Word = std::make_unsigned_t<Integer>;
  const std::uint32_t offset = bits.offset % (8 * sizeof(Word));
  const auto mask = static_cast<Word>(low_bits(bits.precision));
  const auto highest = static_cast<Integer>(std::is_signed_v<Integer> ? mask / 2 : mask);
  const auto lowest = static_cast<Integer>(std::is_signed_v<Integer> ? ~highest : 0);
  const auto padding = static_cast<Word>((bits.pad_low_with_ones ? low_bits(offset) : 0) |
                                         (bits.pad_high_with_ones ? ~low_bits(offset + bits.precision) : 0));
  const auto clip = [=](Integer value, bool& misfit) {
    const Integer clipped = std::min(std::max(value, lowest), highest);
    misfit = clipped != value;
    return static_cast<Word>(static_cast<Word>(clipped) & mask);
  };
  // Vectors of short integers have to be widened for a shift.
  if (offset == 0 && padding == 0) return for_each_number_vectorized<Integer>(from, to, count, clip);
  return for_each_number_vectorized<Integer>(from, to, count, [=](Integer value, bool& misfit) {
    return static_cast<Word>(clip(value, misfit) << offset | padding);
  });
}

#if SLAB5_CHOOSES_VECTORS
// NOLINTBEGIN(portability-simd-intrinsics): no compiler finds these instructions. Each processor with AVX2 has them.

constexpr std::size_t kHalvesInVector = sizeof(__m128i) / sizeof(std::uint16_t);

/// These two convert whole vectors of binary16, and return how many numbers that makes.
[[gnu::target("avx2,f16c")]] std::size_t widen_halves(const std::byte* from, std::byte* to, std::size_t count) {
  std::size_t done = 0;
  for (; done + kHalvesInVector <= count; done += kHalvesInVector) {
    const __m128i halves = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done * sizeof(std::uint16_t)));
    _mm256_storeu_ps(reinterpret_cast<float*>(to + done * sizeof(float)), _mm256_cvtph_ps(halves));
  }
  return done;
}

/// 0 if a result is infinite, since that value may not fit.
[[gnu::target("avx2,f16c")]] std::size_t narrow_to_halves(const std::byte* from, std::byte* to, std::size_t count) {
  const __m128i magnitude = _mm_set1_epi16(0x7FFF);
  const __m128i infinity = _mm_set1_epi16(0x7C00);
  __m128i infinite = _mm_setzero_si128();
  std::size_t done = 0;
  for (; done + kHalvesInVector <= count; done += kHalvesInVector) {
    const __m256 wide = _mm256_loadu_ps(reinterpret_cast<const float*>(from + done * sizeof(float)));
    const __m128i halves = _mm256_cvtps_ph(wide, _MM_FROUND_TO_NEAREST_INT);
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to + done * sizeof(std::uint16_t)), halves);
    infinite = _mm_or_si128(infinite, _mm_cmpeq_epi16(_mm_and_si128(halves, magnitude), infinity));
  }
  return _mm_movemask_epi8(infinite) == 0 ? done : 0;
}

// NOLINTEND(portability-simd-intrinsics)
#endif

/// Between binary32 and a float of 16 bits with that many in its exponent: binary16 or bfloat16.
template <std::uint32_t ExponentSize>
struct ShortFloat {
  static constexpr FloatFields kFields = ieee_fields(ExponentSize, 15 - ExponentSize);
  static constexpr std::uint32_t kDroppedBits = 23 - kFields.mantissa_size;
  static constexpr std::uint32_t kSmallestNormal = 1U << kFields.mantissa_size;
  static constexpr std::uint32_t kInfinity = 0x8000 - kSmallestNormal;
  static constexpr std::uint32_t kWideInfinity = 0x7F800000;
  static constexpr std::uint32_t kWideQuietBit = 0x00400000;
  /// What the two biases differ by, in place.
  static constexpr std::uint32_t kRebias = (127 - kFields.exponent_bias) << 23U;
  /// The binary32 whose last place is that of a subnormal: adding it rounds, and leaves the subnormal's bits.
  static constexpr std::uint32_t kSubnormalScale = kRebias + ((kDroppedBits + 1) << 23U);

  static std::uint32_t widen(std::uint16_t bits) {
    const std::uint32_t magnitude = bits & 0x7FFFU;
    std::uint32_t wide = (magnitude << kDroppedBits) + kRebias;
    if (kRebias != 0 && magnitude < kSmallestNormal) {
      wide = std::bit_cast<std::uint32_t>(std::bit_cast<float>(kSubnormalScale + magnitude) -
                                          std::bit_cast<float>(kSubnormalScale));
    }
    if (magnitude >= kInfinity) wide |= kWideInfinity | (magnitude > kInfinity ? kWideQuietBit : 0);
    return (bits & 0x8000U) << 16U | wide;
  }

  static std::uint16_t narrow(std::uint32_t wide, bool& misfit) {
    const std::uint32_t magnitude = wide & 0x7FFFFFFFU;
    const std::uint32_t to_nearest_even = (1U << (kDroppedBits - 1)) - 1 + (magnitude >> kDroppedBits & 1U);
    std::uint32_t bits = std::min((magnitude - kRebias + to_nearest_even) >> kDroppedBits, kInfinity);
    if (kRebias != 0 && magnitude < kRebias + (1U << 23U)) {
      bits = std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) + std::bit_cast<float>(kSubnormalScale)) -
             kSubnormalScale;
    }
    misfit = (bits == kInfinity) & (magnitude < kWideInfinity);
    if (magnitude > kWideInfinity) bits = ((magnitude | kWideQuietBit) >> kDroppedBits) & 0x7FFFU;
    return static_cast<std::uint16_t>((wide >> 16U & 0x8000U) | bits);
  }

  static bool widen_all(const std::byte* from, std::byte* to, std::size_t count, const BitLayout& /*bits*/) {
    std::size_t done = 0;
#if SLAB5_CHOOSES_VECTORS
    if (kRebias != 0 && has_avx2()) done = widen_halves(from, to, count);
#endif
    return for_each_number_vectorized<std::uint16_t>(from + done * sizeof(std::uint16_t), to + done * sizeof(float),
                                                     count - done,
                                                     [](std::uint16_t bits, bool&) { return widen(bits); });
  }
  static bool narrow_all(const std::byte* from, std::byte* to, std::size_t count, const BitLayout& /*bits*/) {
    std::size_t done = 0;
#if SLAB5_CHOOSES_VECTORS
    if (kRebias != 0 && has_avx2()) done = narrow_to_halves(from, to, count);
#endif
    return for_each_number_vectorized<std::uint32_t>(
        from + done * sizeof(float), to + done * sizeof(std::uint16_t), count - done,
        [](std::uint32_t wide, bool& misfit) { return narrow(wide, misfit); });
  }
};

/// How a type relates to the host's number that is nearest to it. Loops that are not needed are null.
struct HostMapping {
  std::size_t index = 0;
  NumberLoop unpack = nullptr;
  NumberLoop pack = nullptr;
};

std::optional<HostMapping> map_to_host(const TypeFacts& type) {
  const BitLayout& bits = type.bits;
  if (bits.size > sizeof(double) || !std::has_single_bit(bits.size) || bits.order == ByteOrder::vax)
    return std::nullopt;
  if (type.type_class == TypeClass::floating_point) {
    const auto is = [&](const FloatFields& fields) {
      return type.float_fields == fields && fields.sign_position + 1 == 8 * bits.size;
    };
    if (is(ieee_fields(8, 23))) return HostMapping{kHostFloat};
    if (is(ieee_fields(11, 52))) return HostMapping{kHostDouble};
    if (is(ShortFloat<5>::kFields)) return HostMapping{kHostFloat, ShortFloat<5>::widen_all, ShortFloat<5>::narrow_all};
    if (is(ShortFloat<8>::kFields)) return HostMapping{kHostFloat, ShortFloat<8>::widen_all, ShortFloat<8>::narrow_all};
    return std::nullopt;
  }
  const std::size_t index = std::countr_zero(bits.size) + (is_twos_complement(type) ? kFirstSigned : 0);
  if (fills_its_bytes(bits)) return HostMapping{index};
  return HostMapping{index, loop_for<kHostFloat>(index, []<class T>(T) { return &unpack_integers<T>; }),
                     loop_for<kHostFloat>(index, []<class T>(T) { return &pack_integers<T>; })};
}

NumberLoop swap_loop(const BitLayout& bits) {
  if (bits.order == native_order || bits.size == 1) return nullptr;
  return loop_for<kFirstSigned>(std::countr_zero(bits.size), []<class T>(T) { return &swap_numbers<T>; });
}

}  // namespace

std::optional<NumberKernels> NumberKernels::find(const TypeFacts& source, const TypeFacts& target) {
  const std::optional<HostMapping> from = map_to_host(source);
  const std::optional<HostMapping> to = map_to_host(target);
  if (!from || !to) return std::nullopt;
  // A conversion through binary32 would round twice.
  if (to->index == kHostFloat && to->pack != nullptr && from->index != kHostFloat && source.bits.size > 2)
    return std::nullopt;
  // The casts need infinities, NaN and exact rounding. The general conversion uses only integer arithmetic.
  const bool casts_floats = from->index != to->index && std::max(from->index, to->index) >= kHostFloat;
  if (casts_floats && !kCompilesIeeeFloats) return std::nullopt;

  NumberKernels kernels;
  kernels.source_size_ = source.bits.size;
  kernels.target_size_ = target.bits.size;
  kernels.add(swap_loop(source.bits), source.bits);
  kernels.add(from->unpack, source.bits);
  if (from->index != to->index) {
    kernels.add(loop_for(from->index,
                         [&]<class From>(From) {
                           return loop_for(to->index, []<class To>(To) { return &cast_numbers<From, To>; });
                         }),
                source.bits);
  }
  kernels.add(to->pack, target.bits);
  kernels.add(swap_loop(target.bits), target.bits);
  return kernels;
}

void NumberKernels::add(Loop loop, const BitLayout& bits) {
  if (loop != nullptr) stages_[stage_count_++] = {loop, bits};
}

std::size_t NumberKernels::block_for(const ConversionRun& run) const {
  constexpr std::size_t kLongBlock = 16 * kKiB;
  const bool needs_no_scratch =
      stage_count_ == 1 && run.source_stride == source_size_ && run.target_stride == target_size_;
  return needs_no_scratch ? kLongBlock / source_size_ : kBlock;
}

bool NumberKernels::convert(const ConversionRun& block) const {
  alignas(32) std::array<std::array<std::byte, kBlock * sizeof(double)>, 2> scratch;
  const std::byte* from = block.source;
  if (block.source_stride != source_size_) {
    copy_each({block.source, block.source_stride, scratch[1].data(), source_size_, block.count}, source_size_);
    from = scratch[1].data();
  }
  const DefaultFloatModes modes;
  bool all_fit = true;
  for (std::size_t i = 0; i < stage_count_; ++i) {
    const bool is_final = i + 1 == stage_count_ && block.target_stride == target_size_;
    std::byte* const to = is_final ? block.target : scratch[i % 2].data();
    all_fit &= stages_[i].loop(from, to, block.count, stages_[i].bits);
    from = to;
  }
  if (from != block.target)
    copy_each({from, target_size_, block.target, block.target_stride, block.count}, target_size_);
  return all_fit;
}

}  // namespace slab5::internal
