// A printf format for one floating-point number.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace slab5::tool {

/// It prints what printf would, several times as fast.
class FloatFormat {
 public:
  /// "%g".
  FloatFormat() = default;
  /// Nothing unless `format` has exactly one conversion, of a floating-point number. An "L" or "l" in it is ignored.
  static std::optional<FloatFormat> parse(std::string_view format);
  /// The fewest digits that tell the value from all others of its type.
  static FloatFormat exact();
  /// The same, but as NumPy prints: with at most 8 digits after the point.
  static FloatFormat brief();

  /// `with_sign` puts a "+" before what is not negative.
  template <class Float>
  void append(Float value, bool with_sign, std::string& text) const;
  template <class Float>
  [[nodiscard]] std::string text(Float value) const {
    std::string result;
    append(value, /*with_sign=*/false, result);
    return result;
  }

 private:
  /// The format up to its length modifier, and from its conversion on.
  std::string head_ = "%";
  std::string tail_ = "g";
  /// Set if the format says no more than std::to_chars can.
  std::optional<std::chars_format> notation_ = std::chars_format::general;
  int precision_ = 6;
  bool is_exact_ = false;
  bool is_brief_ = false;
};

/// FloatFormat::exact(), with ".0" after a whole number so that a reader takes it for a float.
template <class Float>
void append_float_literal(Float value, std::string& text) {
  static const FloatFormat kExact = FloatFormat::exact();
  const std::size_t start = text.size();
  kExact.append(value, /*with_sign=*/false, text);
  for (std::size_t at = start + 1; at < text.size(); ++at) {
    if (text[at] < '0' || text[at] > '9') return;
  }
  text += ".0";
}

}  // namespace slab5::tool
