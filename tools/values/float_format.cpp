#include "values/float_format.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <type_traits>

namespace slab5::tool {
namespace {

/// Removes up to `most` leading characters that are in `set`, and returns them.
std::string_view take_any_of(std::string_view& text, std::string_view set, std::size_t most) {
  const std::string_view taken = text.substr(0, std::min(text.find_first_not_of(set), most));
  text.remove_prefix(taken.size());
  return taken;
}

/// The first "%" that is not part of a "%%".
std::size_t find_conversion(std::string_view format) {
  std::size_t at = format.find('%');
  while (at != std::string_view::npos && format.substr(at).starts_with("%%")) at = format.find('%', at + 2);
  return at;
}

std::optional<std::chars_format> notation_of(std::string_view conversion) {
  if (conversion == "g") return std::chars_format::general;
  if (conversion == "e") return std::chars_format::scientific;
  if (conversion == "f") return std::chars_format::fixed;
  return std::nullopt;
}

/// The powers of ten that a double holds exactly.
constexpr std::array kPowersOfTen{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                  1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/// Up to this many digits, one rounded product is off by far less than kTieMargin units of the last of them.
constexpr int kMostQuickDigits = 12;
constexpr double kTieMargin = 1e-3;

struct Decimal {
  std::int64_t digits;
  /// The power of ten of the first digit.
  int exponent;
};

/// Rounds a positive number to `precision` digits, or gives nothing if one multiplication is not exact enough.
std::optional<Decimal> round_quickly(double value, int precision) {
  if (!(value > 1e-30 && value < 1e40)) return std::nullopt;
  // 1233 / 4096 is log10(2), so this is the exponent or one less.
  for (int exponent = (std::ilogb(value) * 1233) >> 12;; ++exponent) {
    const int shift = precision - 1 - exponent;
    if (std::abs(shift) >= std::ssize(kPowersOfTen)) return std::nullopt;
    const double scaled = shift >= 0 ? value * kPowersOfTen[shift] : value / kPowersOfTen[-shift];
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is positive, and the next line refuses what is near a tie.
    const auto digits = static_cast<std::int64_t>(scaled + 0.5);
    if (std::abs(scaled - static_cast<double>(digits)) > 0.5 - kTieMargin) return std::nullopt;
    if (static_cast<double>(digits) < kPowersOfTen[precision]) return Decimal{digits, exponent};
  }
}

/// Writes "%g" of a rounded number, and returns the end.
char* write_general(Decimal number, int precision, char* out) {
  const bool is_scientific = number.exponent < -4 || number.exponent >= precision;
  const int whole_digits = is_scientific ? 1 : std::max(number.exponent + 1, 0);
  if (whole_digits == 0) out = std::copy_n("0.0000", 1 - number.exponent, out) - 1;
  // The digits go one place to the right, and those before the point then move back.
  char* end = std::to_chars(out + 1, out + 1 + precision, number.digits).ptr;
  for (int i = 0; i < whole_digits; ++i) out[i] = out[i + 1];
  if (whole_digits != 0) out[whole_digits] = '.';
  while (end[-1] == '0') --end;
  if (end[-1] == '.') --end;
  if (!is_scientific) return end;
  const int power = std::abs(number.exponent);
  for (const int character : {int{'e'}, int{number.exponent < 0 ? '-' : '+'}, '0' + power / 10, '0' + power % 10}) {
    *end++ = static_cast<char>(character);
  }
  return end;
}

/// The same text as std::to_chars, but faster for the short "%g" that nearly every dump uses.
template <class Float>
std::to_chars_result write_float(char* out, char* limit, Float value, std::chars_format notation, int precision) {
  if (sizeof(Float) <= sizeof(double) && notation == std::chars_format::general && precision > 0 &&
      precision <= kMostQuickDigits) {
    if (const auto number = round_quickly(std::abs(static_cast<double>(value)), precision)) {
      *out = '-';
      return {write_general(*number, precision, out + (value < 0 ? 1 : 0)), {}};
    }
  }
  return std::to_chars(out, limit, value, notation, precision);
}

/// The fewest digits, in the notation that Python would choose, and with `is_brief` rounded as NumPy prints them.
template <class Float>
std::to_chars_result write_shortest(char* out, char* limit, Float value, bool is_brief) {
  constexpr int kMostDecimals = 8;
  if (std::isnan(value)) return {std::copy_n("nan", 3, out), {}};
  const Float magnitude = std::abs(value);
  // Above this, fixed notation would have digits that the type does not hold.
  constexpr auto kLargestFixed = static_cast<Float>(sizeof(Float) == sizeof(float) ? 1e7 : 1e16);
  const bool is_fixed = magnitude == 0 || (magnitude >= static_cast<Float>(1e-4) && magnitude < kLargestFixed);
  const std::chars_format notation = is_fixed ? std::chars_format::fixed : std::chars_format::scientific;
  const std::to_chars_result exact = std::to_chars(out, limit, value, notation);
  if (!is_brief || std::find(out, exact.ptr, 'e') - std::find(out, exact.ptr, '.') <= kMostDecimals + 1) return exact;
  char* const end = std::to_chars(out, limit, value, notation, kMostDecimals).ptr;
  char* const exponent = std::find(out, end, 'e');
  char* last = exponent;
  while (last[-1] == '0') --last;
  if (last[-1] == '.') --last;
  return {last == exponent ? end : std::copy(exponent, end, last), {}};
}

}  // namespace

std::optional<FloatFormat> FloatFormat::parse(std::string_view format) {
  constexpr std::string_view kDigits = "0123456789";
  constexpr std::size_t kMostDigits = 3;
  const std::size_t percent = find_conversion(format);
  if (percent == std::string_view::npos) return std::nullopt;

  FloatFormat parsed;
  std::string_view rest = format.substr(percent + 1);
  take_any_of(rest, "-+ #0'", rest.size());
  take_any_of(rest, kDigits, kMostDigits);
  const bool is_bare = rest.size() + 1 == format.size();
  if (!take_any_of(rest, ".", 1).empty()) {
    parsed.precision_ = 0;
    for (const char digit : take_any_of(rest, kDigits, kMostDigits)) {
      parsed.precision_ = 10 * parsed.precision_ + (digit - '0');
    }
  }
  parsed.head_ = format.substr(0, format.size() - rest.size());
  take_any_of(rest, "lL", 1);
  if (rest.find_first_of("aAeEfFgG") != 0 || find_conversion(rest) != std::string_view::npos) return std::nullopt;
  parsed.tail_ = rest;
  parsed.notation_ = is_bare ? notation_of(rest) : std::nullopt;
  return parsed;
}

FloatFormat FloatFormat::exact() {
  FloatFormat format;
  format.is_exact_ = true;
  return format;
}

FloatFormat FloatFormat::brief() {
  FloatFormat format = exact();
  format.is_brief_ = true;
  return format;
}

template <class Float>
void FloatFormat::append(Float value, bool with_sign, std::string& text) const {
  if (notation_) {
    std::array<char, 64> digits{};
    char* const limit = digits.data() + digits.size();
    const auto [end, error] = is_exact_ ? write_shortest(digits.data(), limit, value, is_brief_)
                                        : write_float(digits.data(), limit, value, *notation_, precision_);
    if (error == std::errc{}) {
      if (with_sign && digits[0] != '-') text += '+';
      return void(text.append(digits.data(), end - digits.data()));
    }
  }
  std::string format = head_ + (std::is_same_v<Float, long double> ? "L" : "") + tail_;
  if (with_sign) format.insert(find_conversion(format) + 1, 1, '+');
  const std::size_t start = text.size();
  const auto size = static_cast<std::size_t>(std::max(std::snprintf(nullptr, 0, format.c_str(), value), 0));
  text.resize(start + size);
  std::snprintf(&text[start], size + 1, format.c_str(), value);
}

template void FloatFormat::append(float, bool, std::string&) const;
template void FloatFormat::append(double, bool, std::string&) const;
template void FloatFormat::append(long double, bool, std::string&) const;

}  // namespace slab5::tool
