// The value of an integer or a float of any layout: what the general number conversion goes through.
#pragma once

#include <string>

#include "format/value/type_node.hpp"

namespace slab5::internal {

/// An unsigned integer, since 32-bit hosts have none of 128 bits.
struct Bits128 {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  bool operator==(const Bits128&) const = default;
};

struct ExactNumber {
  enum class Kind : std::uint8_t { zero, finite, infinite, not_a_number };

  Kind kind = Kind::zero;
  bool negative = false;
  /// It has further bits that are not zero, below the 128 that are kept.
  bool has_more_bits = false;
  /// The power of two that the highest of `digits` stands for. That digit is one in a finite number.
  std::int64_t exponent = 0;
  /// For a NaN, its payload.
  Bits128 digits{};
};

/// The exponent of a float must have at most this many bits.
inline constexpr std::uint32_t kWidestExponent = 32;

ExactNumber load_number(const std::byte* element, const TypeFacts& type);

/// False if the number does not fit. It is then clipped, cut to an integer, or made infinite; a NaN becomes 0.
/// Floats are rounded to the nearest, and ties to even. A null `element` asks only whether it fits.
bool store_number(std::byte* element, const TypeFacts& type, const ExactNumber& number);

/// For errors.
std::string to_string(const ExactNumber& number);

}  // namespace slab5::internal
