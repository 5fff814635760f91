#include "values/numpy_time.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <limits>

namespace slab5::tool {

struct NumpyTime::Unit {
  std::string_view symbol;
  std::string_view name;
  /// How many fields of a date it shows, from the year to the second, and how many digits after those.
  std::size_t fields;
  std::size_t decimals = 0;
  /// Its length in the last of those.
  std::int64_t length = 1;
};

namespace {

using TimeUnit = NumpyTime::Unit;

constexpr std::array<TimeUnit, 13> kTimeUnits{{{"Y", "years", 1},
                                               {"M", "months", 2},
                                               {"W", "weeks", 3, 0, 7},
                                               {"D", "days", 3},
                                               {"h", "hours", 4},
                                               {"m", "minutes", 5},
                                               {"s", "seconds", 6},
                                               {"ms", "milliseconds", 6, 3},
                                               {"us", "microseconds", 6, 6},
                                               {"ns", "nanoseconds", 6, 9},
                                               {"ps", "picoseconds", 6, 12},
                                               {"fs", "femtoseconds", 6, 15},
                                               {"as", "attoseconds", 6, 18}}};

constexpr std::int64_t kNotATime = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t kEpochYear = 1970;
/// The Gregorian calendar repeats after an era, so <chrono> needs only the first.
constexpr std::int64_t kYearsInEra = 400;
constexpr std::int64_t kDaysInEra = 146097;

enum DateField : std::uint8_t { kYear, kMonth, kDay, kHour, kMinute, kSecond, kFraction };
using DateFields = std::array<std::int64_t, kFraction + 1>;
/// What stands before each field but the year.
constexpr std::string_view kDateSeparators = " --T::.";

/// How many of a field from the hour on make one of the field before.
std::int64_t radix_of(std::size_t field, const TimeUnit& unit) {
  if (field != kFraction) return field == kHour ? 24 : 60;
  std::int64_t radix = 1;
  for (std::size_t digit = 0; digit < unit.decimals; ++digit) radix *= 10;
  return radix;
}

std::size_t field_count(const TimeUnit& unit) { return unit.fields + (unit.decimals != 0 ? 1 : 0); }

/// Divides `number`, rounding down, and returns the remainder.
std::int64_t take_remainder(std::int64_t& number, std::int64_t divisor) {
  const std::int64_t rest = number % divisor;
  number = number / divisor - (rest < 0 ? 1 : 0);
  return rest < 0 ? rest + divisor : rest;
}

/// It wraps round, as NumPy's arithmetic does.
std::int64_t wrapped_sum(std::int64_t number, std::int64_t factor, std::int64_t addend) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(number) * static_cast<std::uint64_t>(factor) +
                                   static_cast<std::uint64_t>(addend));
}

/// `number` counts the unit's last field from 1970 on.
DateFields split_date(std::int64_t number, const TimeUnit& unit) {
  DateFields date{};
  for (std::size_t field = field_count(unit); field-- > kHour;)
    date[field] = take_remainder(number, radix_of(field, unit));
  if (unit.fields <= kDay) {
    if (unit.fields > kMonth) date[kMonth] = take_remainder(number, 12) + 1;
    date[kYear] = wrapped_sum(number, 1, kEpochYear);
    return date;
  }
  const std::chrono::days in_era(take_remainder(number, kDaysInEra));
  const std::chrono::year_month_day day{std::chrono::sys_days(in_era)};
  date[kYear] = number * kYearsInEra + static_cast<int>(day.year());
  date[kMonth] = static_cast<unsigned>(day.month());
  date[kDay] = static_cast<unsigned>(day.day());
  return date;
}

std::int64_t join_date(const DateFields& date, const TimeUnit& unit) {
  std::int64_t number = wrapped_sum(date[kYear], 1, -kEpochYear);
  if (unit.fields <= kDay)
    return unit.fields > kMonth ? wrapped_sum(number, 12, wrapped_sum(date[kMonth], 1, -1)) : number;
  const std::chrono::year_month_day day{
      std::chrono::year(static_cast<int>(take_remainder(number, kYearsInEra) + kEpochYear)),
      std::chrono::month(static_cast<unsigned>(date[kMonth] % 13)),
      std::chrono::day(static_cast<unsigned>(date[kDay] % 32))};
  number = wrapped_sum(number, kDaysInEra, day.ok() ? std::chrono::sys_days(day).time_since_epoch().count() : 0);
  for (std::size_t field = kHour; field < field_count(unit); ++field) {
    number = wrapped_sum(number, radix_of(field, unit), date[field]);
  }
  return number;
}

}  // namespace

std::optional<NumpyTime> NumpyTime::of(const Datatype& type) {
  constexpr std::string_view kPrefix = "NUMPY:";
  constexpr std::array<std::string_view, 4> kKinds{"<M8[", ">M8[", "<m8[", ">m8["};
  if (type.type_class() != TypeClass::opaque || type.size() != sizeof(std::int64_t)) return std::nullopt;
  std::string_view descriptor = type.tag();
  if (!descriptor.starts_with(kPrefix) || !descriptor.ends_with(']')) return std::nullopt;
  descriptor.remove_prefix(kPrefix.size());
  if (std::find(kKinds.begin(), kKinds.end(), descriptor.substr(0, kKinds[0].size())) == kKinds.end())
    return std::nullopt;
  std::int32_t step = 1;
  const char* const end = &descriptor.back();
  const auto [symbol, error] = std::from_chars(&descriptor[kKinds[0].size()], end, step);
  for (const Unit& unit : kTimeUnits) {
    const bool has_step = step > 0 && error != std::errc::result_out_of_range;
    if (has_step && unit.symbol == std::string_view(symbol, end)) return NumpyTime(descriptor, unit, step);
  }
  return std::nullopt;
}

std::int64_t NumpyTime::count(const std::byte* element) const {
  std::uint64_t bits = 0;
  for (std::size_t byte = 0; byte < sizeof bits; ++byte) {
    bits |= std::to_integer<std::uint64_t>(element[place_of(byte)]) << (8 * byte);
  }
  return static_cast<std::int64_t>(bits);
}

std::string NumpyTime::text_of(std::int64_t count) const {
  constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();
  if (count == kNotATime) return "NaT";
  const std::int64_t factor = step_ * (is_date() ? unit_->length : 1);
  const std::int64_t most = kLargest / factor - (is_date() && unit_->fields <= kMonth ? kEpochYear : 0);
  // NumPy would print a wrong time for these.
  if (count > most || count < -most) return std::to_string(count) + " of " + descriptor_;
  if (!is_date()) return std::to_string(count * factor).append(" ").append(unit_->name);
  const DateFields date = split_date(count * factor, *unit_);
  std::string text;
  for (std::size_t field = 0; field < field_count(*unit_); ++field) {
    const std::size_t width = field == kYear ? 4 : field == kFraction ? unit_->decimals : 2;
    std::string digits = std::to_string(date[field]);
    digits.insert(date[field] < 0 ? 1 : 0, width - std::min(width, digits.size()), '0');
    text.append(field == kYear ? 0 : 1, kDateSeparators[field]).append(digits);
  }
  return text;
}

bool NumpyTime::parse(std::string_view text, std::byte* element) const {
  DateFields fields{};
  std::string_view rest = text;
  for (std::int64_t& field : fields) {
    const char* const stop = std::from_chars(rest.data(), rest.data() + rest.size(), field).ptr;
    rest.remove_prefix(std::min(static_cast<std::size_t>(stop - rest.data()) + 1, rest.size()));
  }
  const std::int64_t count = text == "NaT" ? kNotATime
                             : is_date()   ? join_date(fields, *unit_) / (step_ * unit_->length)
                                           : fields[0] / step_;
  for (std::size_t byte = 0; byte < sizeof count; ++byte) {
    element[place_of(byte)] = static_cast<std::byte>(static_cast<std::uint64_t>(count) >> (8 * byte));
  }
  return text_of(count) == text;
}

}  // namespace slab5::tool
