#include "values/float_format.hpp"

#include <algorithm>
#include <array>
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

std::optional<std::chars_format> notation_of(std::string_view conversion) {
  if (conversion == "g") return std::chars_format::general;
  if (conversion == "e") return std::chars_format::scientific;
  if (conversion == "f") return std::chars_format::fixed;
  return std::nullopt;
}

}  // namespace

std::optional<FloatFormat> FloatFormat::parse(std::string_view format) {
  constexpr std::string_view kDigits = "0123456789";
  constexpr std::size_t kMostDigits = 3;
  const std::size_t percent = format.find('%');
  if (percent == std::string_view::npos || format.rfind('%') != percent) return std::nullopt;

  FloatFormat parsed;
  std::string_view rest = format.substr(percent + 1);
  take_any_of(rest, "-+ #0", rest.size());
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
  if (rest.find_first_of("aAeEfFgG") != 0) return std::nullopt;
  parsed.tail_ = rest;
  parsed.notation_ = is_bare ? notation_of(rest) : std::nullopt;
  return parsed;
}

FloatFormat FloatFormat::exact() {
  FloatFormat format;
  format.is_exact_ = true;
  return format;
}

template <class Float>
void FloatFormat::append(Float value, bool with_sign, std::string& text) const {
  if (notation_) {
    std::array<char, 64> digits{};
    char* const limit = digits.data() + digits.size();
    const auto [end, error] = is_exact_ ? std::to_chars(digits.data(), limit, value)
                                        : std::to_chars(digits.data(), limit, value, *notation_, precision_);
    if (error == std::errc{}) {
      if (with_sign && digits[0] != '-') text += '+';
      return void(text.append(digits.data(), end - digits.data()));
    }
  }
  std::string format = head_ + (std::is_same_v<Float, long double> ? "L" : "") + tail_;
  if (with_sign) format.insert(format.find('%') + 1, 1, '+');
  const std::size_t start = text.size();
  const auto size = static_cast<std::size_t>(std::max(std::snprintf(nullptr, 0, format.c_str(), value), 0));
  text.resize(start + size);
  std::snprintf(&text[start], size + 1, format.c_str(), value);
}

template void FloatFormat::append(float, bool, std::string&) const;
template void FloatFormat::append(double, bool, std::string&) const;
template void FloatFormat::append(long double, bool, std::string&) const;

}  // namespace slab5::tool
