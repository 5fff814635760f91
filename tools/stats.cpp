// slab5 stats: sums up a part's numbers.
#include <algorithm>
#include <array>
#include <cmath>

#include "commands.hpp"
#include "frame/file_access.hpp"
#include "frame/json.hpp"
#include "frame/names.hpp"
#include "frame/text.hpp"
#include "parts/statistics.hpp"
#include "values/element_json.hpp"
#include "values/float_format.hpp"

namespace slab5::tool {
namespace {

/// Exact, in the digits of the part's own type. Empty if it is not finite.
std::string extreme_text(double value, std::uint64_t bits, const Datatype& type) {
  if (!std::isfinite(value)) return "";
  if (type.type_class() == TypeClass::floating_point) {
    return type.size() == sizeof(float) ? FloatFormat::exact().text(static_cast<float>(value))
                                        : FloatFormat::exact().text(value);
  }
  if (type.size() < sizeof bits) return std::to_string(static_cast<std::int64_t>(value));
  return type.is_signed() ? std::to_string(static_cast<std::int64_t>(bits ^ std::uint64_t{1} << 63U))
                          : std::to_string(bits);
}

void print_histogram(const Histogram& histogram, Output& out) {
  constexpr double kLongestBar = 40;
  std::vector<std::string> edges;
  std::size_t width = 0;
  std::uint64_t most = 0;
  for (std::size_t bin = 0; bin <= histogram.size(); ++bin) {
    width = std::max(width, edges.emplace_back(FloatFormat::exact().text(histogram.edge(bin))).size());
    if (bin < histogram.size()) most = std::max(most, histogram.count(bin));
  }
  for (std::size_t bin = 0; bin < histogram.size(); ++bin) {
    const double share = static_cast<double>(histogram.count(bin)) / static_cast<double>(most);
    out << '[' << right_aligned(edges[bin], width) << ", " << right_aligned(edges[bin + 1], width) << ")  "
        << right_aligned(std::to_string(histogram.count(bin)), std::to_string(most).size());
    if (share > 0) out << "  " << std::string(static_cast<std::size_t>(std::ceil(share * kLongestBar)), '#');
    out << '\n';
  }
}

void print_statistics(const Part& part, const Datatype& type, const Statistics& statistics, Output& out) {
  const auto extreme = [&](double value, std::uint64_t bits) {
    return std::isfinite(value) ? extreme_text(value, bits, type) : FloatFormat::exact().text(value);
  };
  const FloatFormat format = FloatFormat::parse("%.15g").value_or(FloatFormat());
  out << printable(part.heading()) << "\ncount       " << part.size();
  out << "\nminimum     " << extreme(statistics.minimum(), statistics.low_bits);
  out << "\nmaximum     " << extreme(statistics.maximum(), statistics.high_bits);
  out << "\nmean        " << format.text(statistics.mean());
  out << "\ndeviation   " << format.text(statistics.deviation());
  out << "\nNaNs        " << statistics.nans << '\n';
  if (statistics.infinities != 0) out << "infinities  " << statistics.infinities << '\n';
  if (statistics.histogram.size() > 1) print_histogram(statistics.histogram, out << '\n');
}

void write_statistics(const Part& part, const Datatype& type, const Statistics& statistics, JsonWriter& json) {
  const auto real = [&](double value) -> JsonWriter& {
    std::string text;
    append_json_float(value, text);
    return std::isnan(value) ? json.null() : json.literal(text);
  };
  const auto extreme = [&](double value, std::uint64_t bits) {
    const bool is_integer = std::isfinite(value) && type.type_class() != TypeClass::floating_point;
    is_integer ? json.literal(extreme_text(value, bits, type)) : real(value);
  };
  json.begin_object().key("part").string(part.name()).key("type").string(to_string(part.type()));
  json.key("shape").begin_array();
  for (const std::uint64_t length : part.shape()) json.number(length);
  json.end_array().key("count").number(part.size()).key("minimum");
  extreme(statistics.minimum(), statistics.low_bits);
  json.key("maximum");
  extreme(statistics.maximum(), statistics.high_bits);
  json.key("mean");
  real(statistics.mean()).key("deviation");
  real(statistics.deviation()).key("nans").number(statistics.nans).key("infinities").number(statistics.infinities);
  const Histogram& histogram = statistics.histogram;
  json.key("histogram").begin_object().key("edges").begin_array();
  for (std::size_t bin = 0; histogram.size() != 0 && bin <= histogram.size(); ++bin) real(histogram.edge(bin));
  json.end_array().key("counts").begin_array();
  for (std::size_t bin = 0; bin < histogram.size(); ++bin) json.number(histogram.count(bin));
  json.end_array().end_object().end_object();
}

Result<int> run_stats(const Arguments& arguments, Output& out) {
  SLAB5_TRY_ASSIGN(const File file, open_input(arguments.operands[0], file_options(arguments)));
  SLAB5_TRY_ASSIGN(const Part part, Part::open(file, arguments.operands[1]));
  SLAB5_TRY_ASSIGN(const Datatype type, number_type(part));
  SLAB5_TRY_ASSIGN(const Statistics statistics, Statistics::of(part));
  if (arguments.has("json")) {
    JsonWriter json(out);
    write_statistics(part, type, statistics, json);
  } else {
    print_statistics(part, type, statistics, out);
  }
  return 0;
}

constexpr std::array kStatsOptions{
    Option{"json", 'j', "", "print a JSON object"},
    kAllowDirOption,
    kRawDirOption,
};

}  // namespace

const Command kStatsCommand{
    .name = "stats",
    .summary = "give the count, extremes, mean, deviation and histogram of a dataset or a part of it",
    .operands = "FILE PART",
    .min_operands = 2,
    .max_operands = 2,
    .options = kStatsOptions,
    .notes = SLAB5_PART_HELP
    "The figures leave out NaNs, as NumPy's nanmin, nanmax, nanmean and nanstd do; the count includes them.\n",
    .examples =
        "  slab5 stats run.h5 '/entry/data/frames[7]'\n"
        "  slab5 stats --json run.h5 '/entry/hits[energy]'\n",
    .run = run_stats,
};

}  // namespace slab5::tool
