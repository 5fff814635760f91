// The count, extremes, mean, deviation and histogram of a part's numbers, in one pass.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "parts/part.hpp"

namespace slab5::tool {

/// Counts finite numbers in bins whose width is a power of two and whose edges are its multiples. The width is the
/// least with which kMostBins hold all the numbers. Since wider bins are unions of narrower ones, the counts are exact
/// although the range is not known beforehand.
class Histogram {
 public:
  static constexpr std::size_t kMostBins = 16;

  /// `low` and `high` are the extremes of `values`. Bins of integers are at least 1 wide.
  void add(std::span<const double> values, double low, double high, bool are_integers);
  /// How often each integer from `low` on occurs. The first and the last do.
  void add(std::span<const std::uint32_t> tally, std::int64_t low);
  void add(const Histogram& other);
  void repeat(std::uint64_t times);

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::uint64_t count(std::size_t bin) const { return counts_[bin]; }
  /// A bin holds the numbers from its edge on, and below the next edge.
  [[nodiscard]] double edge(std::size_t bin) const;

 private:
  [[nodiscard]] bool is_empty() const { return low_ > high_; }
  void widen(double low, double high, int least_exponent);
  void add_counts(const Histogram& narrower);

  double low_ = std::numeric_limits<double>::infinity();
  double high_ = -low_;
  /// The width is 2 to this power.
  int exponent_ = std::numeric_limits<int>::min();
  /// The first edge, in widths.
  std::int64_t first_ = 0;
  std::array<std::uint64_t, kMostBins> counts_{};
};

/// Of finite numbers. Sums are kept about the mean, so a large offset costs no digits.
struct Moments {
  std::uint64_t count = 0;
  long double mean = 0;
  long double squared_deviations = 0;

  void add(const Moments& other);
};

/// As NumPy's nanmin, nanmax, nanmean and nanstd give them: without the NaNs, and NaN if nothing else is there.
struct Statistics {
  /// For integers, floats, bitfields and enumerations.
  static Result<Statistics> of(const Part& part);
  void add(const Statistics& other);
  /// As if each number had occurred so many times.
  void repeat(std::uint64_t times);

  [[nodiscard]] bool has_numbers() const { return finite.count + infinities != 0; }
  [[nodiscard]] double minimum() const;
  [[nodiscard]] double maximum() const;
  [[nodiscard]] double mean() const;
  [[nodiscard]] double deviation() const;

  std::uint64_t nans = 0;
  std::uint64_t infinities = 0;
  Moments finite{};
  /// The extremes, with the infinities.
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  /// The same of 64-bit integers, which a double cannot hold. Adding 2^63 makes signed ones unsigned.
  std::uint64_t low_bits = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t high_bits = 0;
  Histogram histogram{};
};

/// What the library can convert to a double, if the part's elements are numbers: an enumeration's integer, say.
Result<Datatype> number_type(const Part& part);

/// Streams a part's numbers in row-major order.
Result<void> read_numbers(const Part& part, FunctionRef<Result<void>(std::span<const double>)> receive);

}  // namespace slab5::tool
