#include "show/scale.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>

#include "frame/text.hpp"
#include "parts/statistics.hpp"
#include "values/float_format.hpp"

namespace slab5::tool {
namespace {

struct ScaleEnds {
  std::optional<double> low;
  std::optional<double> high;
};

Result<ScaleEnds> given_ends(const GivenOption* given, bool is_logarithmic) {
  ScaleEnds ends;
  if (given == nullptr) return ends;
  const auto parse = [&](std::string_view text, std::optional<double>& end) {
    if (text.empty()) return true;
    end = parse_as<double>(text);
    return end && Scale(1, 1, is_logarithmic).admits(*end);
  };
  const std::string_view text = given->value;
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos || !parse(text.substr(0, colon), ends.low) ||
      !parse(text.substr(colon + 1), ends.high) || (ends.low && ends.high && *ends.low >= *ends.high)) {
    return given->needs(is_logarithmic ? "two rising numbers above 0, as in 1:1e4" : "two rising numbers, as in 0:100");
  }
  return ends;
}

}  // namespace

Result<Scale> Scale::of(const Part& part, const Arguments& arguments) {
  const bool is_logarithmic = arguments.has(kLogOption.name);
  SLAB5_TRY_ASSIGN(const ScaleEnds ends, given_ends(arguments.find(kRangeOption.name), is_logarithmic));
  if (ends.low && ends.high) return Scale(*ends.low, *ends.high, is_logarithmic);
  const Scale any(1, 1, is_logarithmic);
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  SLAB5_TRY(read_numbers(part, [&](std::span<const double> values) {
    for (const double value : values) {
      if (!any.admits(value)) continue;
      low = std::min(low, value);
      high = std::max(high, value);
    }
    return Result<void>();
  }));
  if (low > high) low = high = 1;
  low = ends.low.value_or(std::min(low, ends.high.value_or(low)));
  return Scale(low, ends.high.value_or(std::max(low, high)), is_logarithmic);
}

Scale::Scale(double low, double high, bool is_logarithmic) : low_(low), high_(high), is_logarithmic_(is_logarithmic) {}

/// Halving keeps the distance between any two doubles finite.
double Scale::transformed(double value) const { return is_logarithmic_ ? std::log(value) : value / 2; }

bool Scale::admits(double value) const { return std::isfinite(value) && (!is_logarithmic_ || value > 0); }

double Scale::fraction(double value) const {
  if (!(value > low_)) return 0;
  return value >= high_ || length_ == 0 ? 1 : (transformed(value) - start_) / length_;
}

double Scale::value_at(double fraction) const {
  if (fraction <= 0 || fraction >= 1) return fraction <= 0 ? low_ : high_;
  const double place = start_ + fraction * length_;
  return is_logarithmic_ ? std::exp(place) : 2 * place;
}

std::string tick_label(double value, double extent) {
  constexpr double kLeastDigits = 4;
  constexpr double kMostDigits = 17;
  constexpr double kLargestWhole = 1e7;
  if (!std::isfinite(value)) return FloatFormat::exact().text(value);
  const double magnitude = std::abs(value);
  const double needed = std::ceil(std::log10(extent > 0 ? magnitude / extent : 1)) + 3;
  const double whole = magnitude < kLargestWhole ? std::floor(std::log10(magnitude)) + 1 : 0;
  const auto digits = static_cast<int>(std::clamp(std::max(needed, whole), kLeastDigits, kMostDigits));
  std::array<char, 32> text{};
  return {text.data(),
          std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::general, digits).ptr};
}

std::string Scale::description() const {
  const FloatFormat exact = FloatFormat::exact();
  return (is_logarithmic_ ? "logarithmic from " : "linear from ") + exact.text(low_) + " to " + exact.text(high_);
}

}  // namespace slab5::tool
