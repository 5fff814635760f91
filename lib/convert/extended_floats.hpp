// Between the x87's long double and the host's double, for the values that are zero or normal in both.
#pragma once

#include "lib/convert/conversion.hpp"

namespace slab5::internal {

/// Integer arithmetic alone, so the results are the same on every host.
class ExtendedFloats {
 public:
  /// Converts up to the first value that needs the general conversion, and returns how many it has converted.
  using Loop = std::size_t (*)(ConversionRun run, std::size_t target_size);

  /// Null for any other pair of types.
  static Loop loop_for(const TypeFacts& source, const TypeFacts& target) {
    if (is_extended(source) && is_double(target)) return convert_each<narrow>;
    return is_double(source) && is_extended(target) ? convert_each<widen> : nullptr;
  }

 private:
  static constexpr FloatFields kDouble = ieee_fields(11, 52);
  static constexpr std::uint64_t kRebias = kX87Fields.exponent_bias - kDouble.exponent_bias;
  static constexpr std::uint64_t kInfiniteExponent = 0x7FF;
  static constexpr std::uint64_t kTopBit = std::uint64_t{1} << 63U;
  static constexpr unsigned kDroppedBits = 63 - kDouble.mantissa_size;
  static constexpr unsigned kSignShift = 63 - 15;

  static bool is_double(const TypeFacts& type) { return type.float_fields == kDouble && type.bits == whole_bytes(8); }
  static bool is_extended(const TypeFacts& type) {
    return type.float_fields == kX87Fields && type.bits == BitLayout{type.bits.size, ByteOrder::little, 8 * kX87Size};
  }

  template <auto Step>
  static std::size_t convert_each(ConversionRun run, std::size_t target_size) {
    std::size_t done = 0;
    while (done < run.count && Step(run.from(done), run.to(done), target_size)) ++done;
    return done;
  }

  static bool narrow(const std::byte* from, std::byte* to, std::size_t /*target_size*/) {
    const auto mantissa = load<std::uint64_t>(from);
    const std::uint64_t head = load<std::uint16_t>(from + sizeof mantissa);
    const std::uint64_t exponent = (head & 0x7FFFU) - kRebias;
    std::uint64_t bits = head << kSignShift & kTopBit;
    if (mantissa != 0 || (head & 0x7FFFU) != 0) {
      // Rounding could take the largest exponent to infinity.
      if (mantissa < kTopBit || exponent == 0 || exponent >= kInfiniteExponent - 1) return false;
      const std::uint64_t kept = mantissa >> kDroppedBits;
      const std::uint64_t dropped = mantissa - (kept << kDroppedBits);
      const std::uint64_t carry = (dropped + (1U << (kDroppedBits - 1)) - 1 + (kept & 1U)) >> kDroppedBits;
      // The leading one of `kept` adds to the exponent.
      bits |= ((exponent - 1) << kDouble.mantissa_size) + kept + carry;
    }
    store_native(to, bits);
    return true;
  }

  static bool widen(const std::byte* from, std::byte* to, std::size_t target_size) {
    const auto bits = load_native<std::uint64_t>(from);
    const std::uint64_t exponent = bits >> kDouble.mantissa_size & kInfiniteExponent;
    const bool is_zero = bits << 1U == 0;
    if (!is_zero && (exponent == 0 || exponent == kInfiniteExponent)) return false;
    store(to, is_zero ? 0 : kTopBit | bits << kDroppedBits);
    store(to + sizeof bits,
          static_cast<std::uint16_t>((bits & kTopBit) >> kSignShift | (is_zero ? 0 : exponent + kRebias)));
    std::fill(to + kX87Size, to + target_size, std::byte{0});
    return true;
  }
};

}  // namespace slab5::internal
