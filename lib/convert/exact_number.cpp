#include "lib/convert/exact_number.hpp"

#include <bit>
#include <cstdio>

#include "format/base/failure.hpp"
#include "format/value/number_bits.hpp"

namespace slab5::internal {
namespace {

using NumberKind = ExactNumber::Kind;

constexpr std::uint64_t kDigitCount = 128;
constexpr Bits128 kTopDigit{std::uint64_t{1} << 63U, 0};

Bits128 operator<<(Bits128 bits, std::uint64_t count) {
  if (count >= 64) return {count >= kDigitCount ? 0 : bits.low << (count - 64), 0};
  return count == 0 ? bits : Bits128{bits.high << count | bits.low >> (64 - count), bits.low << count};
}

Bits128 operator>>(Bits128 bits, std::uint64_t count) {
  if (count >= 64) return {0, count >= kDigitCount ? 0 : bits.high >> (count - 64)};
  return count == 0 ? bits : Bits128{bits.high >> count, bits.low >> count | bits.high << (64 - count)};
}

Bits128 operator|(Bits128 left, Bits128 right) { return {left.high | right.high, left.low | right.low}; }

Bits128 operator+(Bits128 left, Bits128 right) {
  const std::uint64_t low = left.low + right.low;
  return {left.high + right.high + (low < left.low ? 1 : 0), low};
}

Bits128 operator-(Bits128 bits) { return Bits128{~bits.high, ~bits.low} + Bits128{0, 1}; }

bool has_top_digit(Bits128 bits) { return bits.high >> 63U != 0; }

/// All but the first `count` digits are cleared.
Bits128 first_digits(Bits128 bits, std::uint64_t count) {
  return count >= kDigitCount ? bits : bits >> (kDigitCount - count) << (kDigitCount - count);
}

/// Reads a field into the top of the number's digits.
void load_digits(ExactNumber& number, const std::byte* element, const BitLayout& layout, std::uint64_t position,
                 std::uint64_t size) {
  for (std::uint64_t* const word : {&number.digits.high, &number.digits.low}) {
    const auto taken = static_cast<std::uint32_t>(std::min<std::uint64_t>(size, 64));
    size -= taken;
    if (taken > 0) *word = get_bits(element, layout, position + size, taken) << (64 - taken);
  }
  number.has_more_bits = significant_bits(element, layout, position, size, false) != 0;
}

/// Writes the first digits into a field that holds zeros.
void store_digits(Bits128 digits, std::byte* element, const BitLayout& layout, std::uint64_t position,
                  std::uint64_t size) {
  for (const std::uint64_t word : {digits.high, digits.low}) {
    const auto taken = static_cast<std::uint32_t>(std::min<std::uint64_t>(size, 64));
    size -= taken;
    if (taken > 0) set_bits(element, layout, position + size, taken, word >> (64 - taken));
  }
}

void normalize(ExactNumber& number) {
  const auto [high, low] = number.digits;
  const int zeros = high != 0 ? std::countl_zero(high) : 64 + std::countl_zero(low);
  number.digits = number.digits << zeros;
  number.exponent -= zeros;
  number.kind = has_top_digit(number.digits) ? NumberKind::finite : NumberKind::zero;
}

ExactNumber load_exact_integer(const std::byte* element, const TypeFacts& type) {
  const BitLayout& bits = type.bits;
  ExactNumber number;
  number.negative = is_twos_complement(type) && get_bits(element, bits, bits.offset + bits.precision - 1, 1) != 0;
  const std::uint64_t size =
      significant_bits(element, bits, bits.offset, bits.precision, number.negative) + (number.negative ? 1 : 0);
  load_digits(number, element, bits, bits.offset, size);
  if (number.negative) number.digits = -(number.digits | Bits128{0, number.has_more_bits ? 1U : 0U});
  number.exponent = static_cast<std::int64_t>(size) - 1;
  normalize(number);
  return number;
}

ExactNumber load_exact_float(const std::byte* element, const TypeFacts& type) {
  const FloatFields& fields = type.float_fields;
  const bool implied = fields.normalization == Normalization::implied;
  const std::uint64_t exponent = get_bits(element, type.bits, fields.exponent_position, fields.exponent_size);
  ExactNumber number{.negative = get_bits(element, type.bits, fields.sign_position, 1) != 0};
  load_digits(number, element, type.bits, fields.mantissa_position, fields.mantissa_size);
  if (exponent == low_bits(fields.exponent_size)) {
    if (!implied) number.digits = number.digits << 1;
    number.kind = number.digits == Bits128() && !number.has_more_bits ? NumberKind::infinite : NumberKind::not_a_number;
    return number;
  }
  if (implied) {
    number.has_more_bits |= (number.digits.low & 1U) != 0;
    number.digits = number.digits >> 1 | (exponent != 0 ? kTopDigit : Bits128());
  }
  number.exponent = static_cast<std::int64_t>(std::max<std::uint64_t>(exponent, 1)) - fields.exponent_bias;
  normalize(number);
  return number;
}

bool store_exact_integer(std::byte* element, const TypeFacts& type, const ExactNumber& number) {
  const BitLayout& bits = type.bits;
  if (number.kind == NumberKind::zero || number.kind == NumberKind::not_a_number)
    return number.kind == NumberKind::zero;
  const bool is_signed = is_twos_complement(type);
  if ((number.negative && !is_signed) || (number.kind == NumberKind::finite && number.exponent < 0)) return false;

  const std::uint64_t size = number.kind == NumberKind::finite ? number.exponent + 1 : ~std::uint64_t{0};
  const Bits128 whole = first_digits(number.digits, size);
  const std::uint32_t room = bits.precision - (is_signed ? 1 : 0);
  if (element != nullptr) {
    const std::uint64_t used = std::min<std::uint64_t>(size, room);
    if (size <= room) store_digits(number.negative ? -whole : whole, element, bits, bits.offset, size);
    if (size > room && !number.negative) fill_bits(element, bits, bits.offset, room, true);
    if (number.negative) fill_bits(element, bits, bits.offset + used, bits.precision - used, true);
  }
  // The most negative value is the one that needs the sign's bit too.
  const bool in_range = size <= room || (number.negative && size == bits.precision && whole == kTopDigit);
  return in_range && whole == number.digits && !number.has_more_bits;
}

/// A float's biased exponent, and its digits with the leading one.
struct FloatParts {
  std::int64_t exponent = 0;
  Bits128 digits{};
};

FloatParts round_to_float(const ExactNumber& number, const FloatFields& fields) {
  const std::uint64_t precision = fields.mantissa_size + (fields.normalization == Normalization::implied ? 1 : 0);
  const std::int64_t biased = number.exponent + fields.exponent_bias;
  const std::uint64_t shift = biased < 1 ? 1 - biased : 0;
  const Bits128 digits = number.digits >> shift;
  const bool has_more_bits = number.has_more_bits || (digits << shift) != number.digits;

  FloatParts parts{std::max<std::int64_t>(biased, 1), first_digits(digits, precision)};
  const Bits128 dropped = digits << precision;
  if (has_top_digit(dropped) && (dropped != kTopDigit || has_more_bits || has_top_digit(digits << (precision - 1)))) {
    parts.digits = parts.digits + (kTopDigit >> (precision - 1));
    if (parts.digits == Bits128()) parts = {parts.exponent + 1, kTopDigit};
  }
  if (!has_top_digit(parts.digits)) parts.exponent = 0;
  return parts;
}

bool store_exact_float(std::byte* element, const TypeFacts& type, const ExactNumber& number) {
  const FloatFields& fields = type.float_fields;
  const FloatParts infinity{static_cast<std::int64_t>(low_bits(fields.exponent_size)), kTopDigit};
  FloatParts parts;
  if (number.kind == NumberKind::finite) parts = round_to_float(number, fields);
  const bool overflows = parts.exponent >= infinity.exponent;
  if (element == nullptr) return !overflows;
  if (overflows || number.kind == NumberKind::infinite) parts = infinity;
  if (number.kind == NumberKind::not_a_number)
    parts = {infinity.exponent, kTopDigit | (kTopDigit | number.digits) >> 1};

  if (fields.pad_inside_with_ones) fill_bits(element, type.bits, type.bits.offset, type.bits.precision, true);
  fill_bits(element, type.bits, fields.mantissa_position, fields.mantissa_size, false);
  set_bits(element, type.bits, fields.sign_position, 1, number.negative ? 1 : 0);
  set_bits(element, type.bits, fields.exponent_position, fields.exponent_size, parts.exponent);
  store_digits(fields.normalization == Normalization::implied ? parts.digits << 1 : parts.digits, element, type.bits,
               fields.mantissa_position, fields.mantissa_size);
  return !overflows;
}

}  // namespace

ExactNumber load_number(const std::byte* element, const TypeFacts& type) {
  return type.type_class == TypeClass::floating_point ? load_exact_float(element, type)
                                                      : load_exact_integer(element, type);
}

bool store_number(std::byte* element, const TypeFacts& type, const ExactNumber& number) {
  if (element != nullptr) clear_number(element, type.bits);
  return type.type_class == TypeClass::floating_point ? store_exact_float(element, type, number)
                                                      : store_exact_integer(element, type, number);
}

std::string to_string(const ExactNumber& number) {
  if (number.kind == NumberKind::not_a_number) return "NaN";
  const char* const sign = number.negative ? "-" : "";
  ExactNumber magnitude = number;
  magnitude.negative = false;
  std::uint64_t whole = 0;
  if (store_number(reinterpret_cast<std::byte*>(&whole), {.bits = whole_bytes(sizeof whole)}, magnitude)) {
    return join({sign, whole});
  }
  double real = 0;
  const TypeFacts binary64{
      .type_class = TypeClass::floating_point, .bits = whole_bytes(sizeof real), .float_fields = ieee_fields(11, 52)};
  if (!store_number(reinterpret_cast<std::byte*>(&real), binary64, number))
    return join({"about ", sign, "2^", number.exponent});
  // No more digits than a binary32 or a binary64 has, so that 0.1 shows as it was written.
  const int digits = first_digits(number.digits, 24) == number.digits ? 8 : 16;
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.*g", digits, real);
  return text.data();
}

}  // namespace slab5::internal
