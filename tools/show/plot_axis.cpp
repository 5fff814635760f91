#include "show/plot_axis.hpp"

#include <slab5/dimension_scales.hpp>

#include "nexus/plottable.hpp"
#include "parts/statistics.hpp"
#include "values/attributes.hpp"

namespace slab5::tool {
namespace {

std::optional<Dataset> find_coordinates(const Plottable& plot, std::size_t axis) {
  if (std::optional<Dataset> named = nexus_axis(plot, axis)) return named;
  for (const Dataset& scale : attached_scales(plot.signal, axis).value_or(std::vector<Dataset>())) {
    // netCDF keeps a dimension without coordinates as a scale that is never written.
    if (!scale_name(scale).value_or("").starts_with("This is a netCDF dimension but not")) return scale;
  }
  return std::nullopt;
}

}  // namespace

std::string quantity_name(const Part& part) {
  const Object& object = part.source().object();
  if (part.source().is_attribute() || part.type() != part.source().type()) return part.short_name();
  const std::string long_name = attribute_text(object, "long_name");
  const std::string units = attribute_text(object, "units");
  const std::string name = long_name.empty() ? part.short_name() : long_name;
  return units.empty() || name.find('(' + units + ')') != std::string::npos ? name : name + " (" + units + ')';
}

PlotAxis::PlotAxis(const Part& part, std::size_t axis, const Group& group) {
  const std::size_t place = part.axes()[axis];
  range_ = part.ranges()[place];
  name_ = "axis " + std::to_string(place);
  const Source& source = part.source();
  if (source.is_attribute() || place >= source.space().rank()) return;
  const std::optional<Dataset> dataset = find_coordinates({group, *source.object().as_dataset()}, place);
  if (!dataset) return;
  const Result<Part> scale = Source::of_dataset(*dataset).and_then(Part::of);
  const std::uint64_t length = source.space().shape[place];
  if (!scale || !number_type(*scale) || (scale->shape() != Shape{length} && scale->shape() != Shape{length + 1}))
    return;
  scale_ = *scale;
  has_bin_edges_ = scale->size() != length;
  name_ = quantity_name(*scale);
}

Result<std::vector<double>> PlotAxis::coordinates(std::uint64_t first, std::size_t count) const {
  Range range = range_.narrowed({first, count});
  std::vector<double> numbers(count);
  if (!scale_) {
    for (std::size_t at = 0; at < count; ++at) numbers[at] = static_cast<double>(range[at]);
    return numbers;
  }
  const int edges = has_bin_edges_ ? 2 : 1;
  for (int edge = 0; edge < edges; ++edge, ++range.low) {
    std::size_t at = 0;
    SLAB5_TRY(read_numbers(scale_->narrowed(0, range), [&](std::span<const double> values) {
      for (const double value : values) numbers[at++] += value / edges;
      return Result<void>();
    }));
  }
  return numbers;
}

}  // namespace slab5::tool
