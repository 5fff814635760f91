// Maps numbers onto the length of an axis or of a colour map.
#pragma once

#include <string>

#include "frame/command.hpp"
#include "parts/part.hpp"

namespace slab5::tool {

inline constexpr Option kLogOption{"log", 'l', "", "give the values a logarithmic scale"};
inline constexpr Option kRangeOption{"range", 0, "LOW:HIGH", "the ends of the scale; either may be left out"};

/// A value in the few digits that tell it from its neighbours on an axis whose ends are `extent` apart.
std::string tick_label(double value, double extent);

class Scale {
 public:
  /// By those two options. An end that they leave open is the part's finite extreme, and for a logarithmic scale its
  /// positive one.
  static Result<Scale> of(const Part& part, const Arguments& arguments);
  /// `low` must be above 0 if it is logarithmic.
  Scale(double low, double high, bool is_logarithmic);

  /// From 0 to 1. Values beyond the ends get the nearer end, and NaN gets 0.
  [[nodiscard]] double fraction(double value) const;
  [[nodiscard]] double value_at(double fraction) const;
  /// Whether the value is finite, and above 0 if it has to be.
  [[nodiscard]] bool admits(double value) const;
  [[nodiscard]] bool is_logarithmic() const { return is_logarithmic_; }
  [[nodiscard]] std::string label(double fraction) const { return tick_label(value_at(fraction), high_ - low_); }
  /// "linear from 0 to 4095".
  [[nodiscard]] std::string description() const;

 private:
  [[nodiscard]] double transformed(double value) const;

  double low_;
  double high_;
  bool is_logarithmic_;
  double start_ = transformed(low_);
  double length_ = transformed(high_) - start_;
};

}  // namespace slab5::tool
