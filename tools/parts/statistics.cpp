#include "parts/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <slab5/convert.hpp>
#include <slab5/slab5.hpp>
#include <vector>

#include "parts/tiling.hpp"
#include "values/load.hpp"
#include "values/native_type.hpp"

namespace slab5::tool {
namespace {

constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();

/// So many doubles stay in the first-level cache between the passes over them.
constexpr std::size_t kSliceLength = 2048;

/// Separate sums, which the compiler keeps in vectors and the processor adds side by side.
constexpr std::size_t kLanes = 8;

template <class Visit>
void visit_in_lanes(std::span<const double> values, Visit visit) {
  std::size_t at = 0;
  for (; at + kLanes <= values.size(); at += kLanes) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) visit(lane, values[at + lane]);
  }
  for (; at < values.size(); ++at) visit(0, values[at]);
}

/// The number of the bin that holds `value`, where the bin from 0 has the number 0.
double bin_number(double value, int exponent) {
  const double number = std::floor(std::ldexp(value, -exponent));
  // A tiny negative number may have been scaled to -0.
  return value < 0 ? std::min(number, -1.0) : number;
}

/// Not finite if the values are not, or if Real cannot hold their squares.
template <class Real>
Moments moments_of(std::span<const double> values) {
  // A first estimate of the mean. The second pass corrects it.
  std::array<Real, kLanes> sums{};
  visit_in_lanes(values, [&](std::size_t lane, double value) { sums[lane] += value; });
  const auto count = static_cast<Real>(values.size());
  const auto total = [](const std::array<Real, kLanes>& lanes) {
    Real sum = 0;
    for (const Real lane : lanes) sum += lane;
    return sum;
  };
  const Real centre = total(sums) / count;
  std::array<Real, kLanes> squares{};
  sums = {};
  visit_in_lanes(values, [&](std::size_t lane, double value) {
    const Real deviation = value - centre;
    sums[lane] += deviation;
    squares[lane] += deviation * deviation;
  });
  const Real excess = total(sums) / count;
  return {values.size(), static_cast<long double>(centre) + excess, total(squares) - excess * excess * count};
}

std::pair<double, double> extremes_of(std::span<const double> values) {
  std::array<double, kLanes> lows{};
  lows.fill(values[0]);
  std::array<double, kLanes> highs = lows;
  visit_in_lanes(values, [&](std::size_t lane, double value) {
    lows[lane] = lows[lane] < value ? lows[lane] : value;
    highs[lane] = highs[lane] > value ? highs[lane] : value;
  });
  return {*std::min_element(lows.begin(), lows.end()), *std::max_element(highs.begin(), highs.end())};
}

/// Counts the NaNs and infinities, and returns the other values.
std::span<double> take_finite(std::span<double> values, Statistics& statistics) {
  std::size_t kept = 0;
  for (const double value : values) {
    if (std::isfinite(value)) {
      values[kept++] = value;
    } else if (std::isnan(value)) {
      ++statistics.nans;
    } else {
      ++statistics.infinities;
      statistics.low = std::min(statistics.low, value);
      statistics.high = std::max(statistics.high, value);
    }
  }
  return values.first(kept);
}

void add_slice(std::span<double> values, bool are_integers, Statistics& statistics) {
  Moments moments = moments_of<double>(values);
  if (!std::isfinite(moments.mean)) {
    values = take_finite(values, statistics);
    if (values.empty()) return;
    moments = moments_of<double>(values);
  }
  const auto [low, high] = extremes_of(values);
  // Outside these bounds a double's squares overflow or lose digits.
  const double magnitude = std::max(-low, high);
  if (magnitude > 1e130 || (magnitude < 1e-130 && magnitude != 0)) moments = moments_of<long double>(values);
  statistics.finite.add(moments);
  statistics.low = std::min(statistics.low, low);
  statistics.high = std::max(statistics.high, high);
  statistics.histogram.add(values, low, high, are_integers);
}

void add_wide_integers(const ConstElements& integers, Statistics& statistics) {
  const std::uint64_t bias = integers.type.is_signed() ? std::uint64_t{1} << 63U : 0;
  std::uint64_t low = statistics.low_bits;
  std::uint64_t high = statistics.high_bits;
  for (std::size_t at = 0; at < integers.bytes.size(); at += sizeof bias) {
    const std::uint64_t bits = load<std::uint64_t>(&integers.bytes[at]) ^ bias;
    low = std::min(low, bits);
    high = std::max(high, bits);
  }
  statistics.low_bits = low;
  statistics.high_bits = high;
}

/// Integers of one or two bytes have so few values that counting each is several times as fast as arithmetic on all.
/// No tile has enough elements to overflow the counts or the sums.
template <class Unsigned>
Statistics tally_small_integers(const Elements& integers) {
  constexpr std::size_t kValues = std::size_t{1} << (8 * sizeof(Unsigned));
  const std::size_t bias = integers.type.is_signed() ? kValues / 2 : 0;
  std::vector<std::uint32_t> counts(kValues);
  const std::span<const std::byte> bytes = integers.bytes;
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(Unsigned))
    ++counts[load<Unsigned>(bytes.data() + at) ^ bias];
  const auto occurs = [](std::uint32_t count) { return count != 0; };
  const auto first = std::find_if(counts.begin(), counts.end(), occurs);
  const std::span tally(first, std::find_if(counts.rbegin(), counts.rend(), occurs).base());
  const std::int64_t low = (first - counts.begin()) - static_cast<std::int64_t>(bias);
  std::uint64_t sum = 0;
  std::uint64_t squares = 0;
  for (std::size_t above = 0; above < tally.size(); ++above) {
    sum += std::uint64_t{tally[above]} * above;
    squares += std::uint64_t{tally[above]} * above * above;
  }
  const std::uint64_t count = bytes.size() / sizeof(Unsigned);
  const long double excess = static_cast<long double>(sum) / static_cast<long double>(count);
  Statistics statistics{.finite = {count, static_cast<long double>(low) + excess,
                                   static_cast<long double>(squares) - excess * static_cast<long double>(sum)},
                        .low = static_cast<double>(low),
                        .high = static_cast<double>(low + std::ssize(tally) - 1)};
  statistics.histogram.add(tally, low);
  return statistics;
}

/// Passes the elements on as doubles, a slice at a time.
Result<void> for_each_slice(const Elements& elements,
                            FunctionRef<Result<void>(const ConstElements&, std::span<double>)> visit) {
  std::array<double, kSliceLength> numbers;
  const Datatype type = Datatype::of<double>();
  const std::size_t size = elements.type.size();
  for (std::span<const std::byte> rest = elements.bytes; !rest.empty();) {
    const std::span<double> values(numbers.data(), std::min(kSliceLength, rest.size() / size));
    const ConstElements slice{elements.type, rest.first(values.size() * size)};
    SLAB5_TRY(convert_elements(slice, {type, std::as_writable_bytes(values)}, Overflow::clip));
    SLAB5_TRY(visit(slice, values));
    rest = rest.subspan(slice.bytes.size());
  }
  return {};
}

bool is_real_number(const Datatype& type) {
  const TypeClass kind = type.type_class();
  return kind == TypeClass::integer || kind == TypeClass::bitfield || kind == TypeClass::enumeration ||
         kind == TypeClass::floating_point;
}

Result<Statistics> read_statistics(const Part& part, const Datatype& type) {
  SLAB5_TRY_ASSIGN(const Tiling tiling, Tiling::of(part, type, TileOrder::any));
  const bool are_integers = type.type_class() != TypeClass::floating_point;
  // Tiles are added up in their order, so the result does not depend on the number of cores.
  std::vector<Statistics> tiles(static_cast<std::size_t>(std::min<std::uint64_t>(tiling.size(), Tiling::kRound)));
  Statistics total;
  const auto add_tile = [&](std::uint64_t index, const Tile&, const Elements& elements) {
    Statistics& statistics = tiles[static_cast<std::size_t>(index % Tiling::kRound)] = {};
    if (are_integers && type.size() <= sizeof(std::uint16_t)) {
      statistics =
          (type.size() == 1 ? tally_small_integers<std::uint8_t> : tally_small_integers<std::uint16_t>)(elements);
      return Result<void>();
    }
    return for_each_slice(elements, [&](const ConstElements& slice, std::span<double> values) {
      if (are_integers && type.size() == sizeof(std::uint64_t)) add_wide_integers(slice, statistics);
      add_slice(values, are_integers, statistics);
      return Result<void>();
    });
  };
  SLAB5_TRY(tiling.read_all(add_tile, [&](std::size_t count) {
    for (const Statistics& tile : std::span(tiles).first(count)) total.add(tile);
  }));
  return total;
}

}  // namespace

void Histogram::add(std::span<const double> values, double low, double high, bool are_integers) {
  // A width below that of the smallest normal double would have no reciprocal.
  widen(low, high, are_integers ? 0 : std::numeric_limits<double>::min_exponent - 1);
  const auto first = static_cast<double>(first_);
  if (bin_number(low, exponent_) == bin_number(high, exponent_)) {
    counts_[static_cast<std::size_t>(bin_number(low, exponent_) - first)] += values.size();
    return;
  }
  std::array<double, kMostBins + 1> edges{};
  for (std::size_t bin = 0; bin < edges.size(); ++bin) edges[bin] = edge(bin);
  const double scale = std::ldexp(1.0, -exponent_);
  std::array<std::array<std::uint32_t, kMostBins>, kLanes> tallies{};
  visit_in_lanes(values, [&](std::size_t lane, double value) {
    // The difference may be rounded up to the next edge.
    const auto bin = static_cast<std::size_t>(static_cast<int>(value * scale - first));
    ++tallies[lane][bin - (value < edges[bin] ? 1 : 0)];
  });
  for (const auto& tally : tallies) {
    for (std::size_t bin = 0; bin < kMostBins; ++bin) counts_[bin] += tally[bin];
  }
}

void Histogram::add(std::span<const std::uint32_t> tally, std::int64_t low) {
  widen(static_cast<double>(low), static_cast<double>(low + std::ssize(tally) - 1), 0);
  for (const std::uint32_t count : tally) counts_[static_cast<std::size_t>((low++ >> exponent_) - first_)] += count;
}

void Histogram::add(const Histogram& other) {
  if (other.is_empty()) return;
  widen(other.low_, other.high_, other.exponent_);
  add_counts(other);
}

void Histogram::repeat(std::uint64_t times) {
  for (std::uint64_t& count : counts_) count *= times;
}

void Histogram::widen(double low, double high, int least_exponent) {
  if (low >= low_ && high <= high_) return;
  const Histogram old = *this;
  low_ = std::min(low_, low);
  high_ = std::max(high_, high);
  // Each edge must be a double, so a bin is no narrower than the doubles lie apart.
  const double magnitude = std::max(-low_, high_);
  exponent_ = std::max(exponent_, least_exponent);
  if (magnitude != 0) exponent_ = std::max(exponent_, std::ilogb(magnitude) - std::numeric_limits<double>::digits + 1);
  while (bin_number(high_, exponent_) - bin_number(low_, exponent_) >= kMostBins) ++exponent_;
  first_ = static_cast<std::int64_t>(bin_number(low_, exponent_));
  counts_ = {};
  add_counts(old);
}

void Histogram::add_counts(const Histogram& narrower) {
  for (std::size_t bin = 0; bin < narrower.size(); ++bin) {
    const int shift = std::min(exponent_ - narrower.exponent_, std::numeric_limits<std::int64_t>::digits);
    const std::int64_t number = (narrower.first_ + static_cast<std::int64_t>(bin)) >> shift;
    counts_[static_cast<std::size_t>(number - first_)] += narrower.counts_[bin];
  }
}

std::size_t Histogram::size() const {
  return is_empty() ? 0 : static_cast<std::size_t>(bin_number(high_, exponent_) - static_cast<double>(first_)) + 1;
}

double Histogram::edge(std::size_t bin) const {
  return std::ldexp(static_cast<double>(first_ + static_cast<std::int64_t>(bin)), exponent_);
}

void Moments::add(const Moments& other) {
  if (other.count == 0) return;
  const long double distance = other.mean - mean;
  const long double share = static_cast<long double>(other.count) / static_cast<long double>(count + other.count);
  squared_deviations += other.squared_deviations + distance * distance * share * static_cast<long double>(count);
  mean += distance * share;
  count += other.count;
}

Result<Statistics> Statistics::of(const Part& part) {
  SLAB5_TRY_ASSIGN(const Datatype type, number_type(part));
  Statistics total;
  SLAB5_TRY(part.for_each_piece([&](const Part& piece, std::uint64_t repeats) -> Result<void> {
    SLAB5_TRY_ASSIGN(Statistics statistics, read_statistics(piece, type));
    statistics.repeat(repeats);
    total.add(statistics);
    return {};
  }));
  return total;
}

void Statistics::repeat(std::uint64_t times) {
  nans *= times;
  infinities *= times;
  finite.count *= times;
  finite.squared_deviations *= static_cast<long double>(times);
  histogram.repeat(times);
}

void Statistics::add(const Statistics& other) {
  nans += other.nans;
  infinities += other.infinities;
  finite.add(other.finite);
  low = std::min(low, other.low);
  high = std::max(high, other.high);
  low_bits = std::min(low_bits, other.low_bits);
  high_bits = std::max(high_bits, other.high_bits);
  histogram.add(other.histogram);
}

double Statistics::minimum() const { return has_numbers() ? low : kNotANumber; }

double Statistics::maximum() const { return has_numbers() ? high : kNotANumber; }

double Statistics::mean() const {
  if (infinities != 0) return low + high;
  return has_numbers() ? static_cast<double>(finite.mean) : kNotANumber;
}

double Statistics::deviation() const {
  if (infinities != 0 || !has_numbers()) return kNotANumber;
  const long double variance = finite.squared_deviations / static_cast<long double>(finite.count);
  return static_cast<double>(std::sqrt(std::max(variance, 0.0L)));
}

Result<Datatype> number_type(const Part& part) {
  const Datatype& type = part.type();
  if (is_real_number(type)) return native_type(type);
  const std::span<const Member> members = type.members();
  const auto column =
      std::find_if(members.begin(), members.end(), [](const Member& each) { return is_real_number(each.type); });
  const std::string advice = column == members.end() ? "" : "; name a column, as in ['" + column->name + "']";
  return part.error(ErrorCode::wrong_type, "its elements are not real numbers but " + to_string(type) + advice);
}

Result<void> read_numbers(const Part& part, FunctionRef<Result<void>(std::span<const double>)> receive) {
  SLAB5_TRY_ASSIGN(const Datatype type, number_type(part));
  return part.read(type, [&](const Elements& batch) {
    return for_each_slice(batch, [&](const ConstElements&, std::span<double> values) { return receive(values); });
  });
}

}  // namespace slab5::tool
