#include "lib/dataset/virtual/virtual_source.hpp"

#include "format/base/count.hpp"
#include "format/base/failure.hpp"

namespace slab5::internal {
namespace {

Error unsound_mapping(Wording problem) { return fail(ErrorCode::invalid_argument, problem); }

/// Whether the name has a "%b".
Result<bool> names_a_series(std::string_view name) {
  if (name.empty() || name.find('\0') != std::string_view::npos) {
    return unsound_mapping({"a source's name is empty or holds a NUL"});
  }
  bool series = false;
  for (std::size_t at = name.find('%'); at != std::string_view::npos; at = name.find('%', at + 2)) {
    const std::string_view specifier = name.substr(at + 1, 1);
    if (specifier != "b" && specifier != "%") return unsound_mapping({"in \"", name, "\" a % must be %% or %b"});
    series |= specifier == "b";
  }
  return series;
}

std::string substitute_block(std::string_view name, std::uint64_t block) {
  if (name.find('%') == std::string_view::npos) return std::string(name);
  std::string text;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (name[at] == '%' && name[++at] == 'b') {
      PieceList(block).append_to(text);
    } else {
      text += name[at];
    }
  }
  return text;
}

Result<std::optional<std::uint8_t>> unlimited_axis_of(const Selection& selection) {
  SLAB5_TRY(selection.check());
  if (selection.kind() == Selection::Kind::points) return unsound_mapping({"points cannot be mapped"});
  std::optional<std::uint8_t> found;
  for (std::uint8_t axis = 0; axis < selection.rank() && selection.kind() == Selection::Kind::hyperslab; ++axis) {
    const AxisPattern pattern = AxisPattern::of(selection, axis);
    if (!pattern.is_unlimited()) continue;
    if (found || pattern.empty()) return unsound_mapping({"a selection is unlimited twice, or unlimited and empty"});
    found = axis;
  }
  return found;
}

/// One past the last coordinate of a bounded selection along an axis, or 0.
std::uint64_t selection_end(const Selection& selection, std::size_t axis) {
  if (selection.kind() == Selection::Kind::hyperslab) {
    const AxisPattern pattern = AxisPattern::of(selection, axis);
    return pattern.empty() ? 0 : pattern.end();
  }
  std::uint64_t end = 0;
  const std::span<const std::uint64_t> corners = selection.coordinates();
  for (std::size_t at = axis; at < corners.size(); at += selection.rank()) end = std::max(end, corners[at] + 1);
  return end;
}

/// An unlimited hyperslab with only one coordinate, or one block, along that axis.
Selection bounded_hyperslab(const Selection& selection, std::size_t axis, std::uint64_t block) {
  Hyperslab slab = selection.hyperslab();
  slab.count[axis] = 1;
  slab.block[axis] = block;
  return slab;
}

/// The `size` coordinates from number `first` on along an unlimited axis. Its last block may be cut short.
Result<Region> unlimited_region(const Selection& selection, std::size_t index, std::uint64_t first, std::uint64_t size,
                                const Shape& extent) {
  const Selection slice = bounded_hyperslab(selection, index, size == 0 ? 0 : 1);
  SLAB5_TRY_BIND(Region && region, Region::select(slice, {extent}));
  if (region.empty()) return Region(extent, {});
  std::array<Axis, max_rank> axes;
  std::copy(region.axes().begin(), region.axes().end(), axes.begin());
  const AxisPattern pattern = AxisPattern::of(selection, index);
  if (pattern.count == unlimited) {
    axes[index].block = pattern.block;
    axes[index].gap = pattern.stride - pattern.block;
  }
  axes[index].keep(first, size);
  region = Region(std::span(axes).first(extent.rank()), 0);
  region.number_row_major();
  return region;
}

Result<void> check_source_rank(const Selection& selection, const Shape& source) {
  if (selection.rank() == 0 || selection.rank() == source.rank()) return {};
  return fail(ErrorCode::wrong_type,
              {"it has ", Count{source.rank(), "dimension"}, ", but its mapping selects in ", selection.rank()});
}

}  // namespace

Result<VirtualSource> VirtualSource::make(VirtualMapping mapping, const Dataspace& dataspace) {
  VirtualSource source(std::move(mapping));
  SLAB5_TRY(source.classify(dataspace));
  return source;
}

Result<void> VirtualSource::classify(const Dataspace& dataspace) {
  SLAB5_TRY_ASSIGN(const bool file_series, names_a_series(mapping_.file));
  SLAB5_TRY_ASSIGN(const bool dataset_series, names_a_series(mapping_.dataset));
  SLAB5_TRY_ASSIGN(const auto axis, unlimited_axis_of(mapping_.selection));
  SLAB5_TRY_ASSIGN(const auto source_axis, unlimited_axis_of(mapping_.source_selection));
  if (source_axis && !axis) return unsound_mapping({"only the selection in the source is unlimited"});
  kind_ = source_axis ? Kind::growing : axis ? Kind::series : Kind::fixed;
  axis_ = axis.value_or(0);
  source_axis_ = source_axis.value_or(0);
  if ((kind_ == Kind::series) != (file_series || dataset_series) ||
      (kind_ == Kind::series && pattern().count != unlimited)) {
    return unsound_mapping({"a %b in a name goes with an unlimited count of blocks and a bounded source selection"});
  }

  // The slices or blocks of an unlimited mapping are all alike, so it is enough to compare the sizes of one.
  Dataspace bounds = dataspace;
  if (axis && axis_ < bounds.rank()) bounds.shape[axis_] = unlimited;
  const Selection shown =
      axis ? bounded_hyperslab(mapping_.selection, axis_, source_axis ? 1 : pattern().block) : mapping_.selection;
  SLAB5_TRY_ASSIGN(const std::uint64_t count, shown.element_count(bounds));
  if (mapping_.source_selection.kind() == Selection::Kind::all) return {};
  const Selection taken =
      source_axis ? bounded_hyperslab(mapping_.source_selection, source_axis_, 1) : mapping_.source_selection;
  SLAB5_TRY_ASSIGN(const std::uint64_t source_count, taken.element_count({Shape::filled(taken.rank(), unlimited)}));
  if (count == source_count) return {};
  return unsound_mapping(
      {"it selects ", count, " elements of the virtual dataset, but ", source_count, " of the source"});
}

SourceName VirtualSource::name(std::uint64_t block) const {
  return {substitute_block(mapping_.file, block), substitute_block(mapping_.dataset, block)};
}

Result<std::uint64_t> VirtualSource::available_in(const Shape& source) const {
  SLAB5_TRY(check_source_rank(mapping_.source_selection, source));
  return AxisPattern::of(mapping_.source_selection, source_axis_).size_below(source[source_axis_]);
}

std::uint64_t VirtualSource::end_along(std::size_t axis, const Shape& extent) const {
  if (mapping_.selection.kind() == Selection::Kind::all) return extent[axis];
  if (kind_ == Kind::fixed || axis != axis_) return selection_end(mapping_.selection, axis);
  return available_ == 0 ? 0 : pattern().position_of(available_ - 1) + 1;
}

Selection VirtualSource::bounded_selection() const {
  if (kind_ == Kind::fixed) return mapping_.selection;
  Hyperslab slab = mapping_.selection.hyperslab();
  if (slab.count[axis_] == unlimited) {
    slab.count[axis_] = divide_up(available_, slab.block[axis_]);
  } else {
    slab.block[axis_] = available_;
  }
  return slab;
}

Result<Region> VirtualSource::virtual_region(const Dataspace& dataspace, std::uint64_t block) const {
  if (kind_ == Kind::fixed) return Region::select(mapping_.selection, dataspace);
  const std::uint64_t size = kind_ == Kind::series ? pattern().block : available_;
  return unlimited_region(mapping_.selection, axis_, block * size, size, dataspace.shape);
}

Result<Region> VirtualSource::source_region(const Dataspace& source, std::uint64_t count) const {
  const Selection& selection = mapping_.source_selection;
  SLAB5_TRY(check_source_rank(selection, source.shape));
  Shape extent = source.shape;
  if (selection.kind() == Selection::Kind::all) {
    // Such a mapping does not say what shape the source had. It may have grown along its first axis, or not yet.
    Shape taken = extent;
    if (!taken.empty()) taken[0] = 1;
    if (!taken.empty()) taken[0] = count / std::max<std::uint64_t>(taken.element_count(), 1);
    if (source.is_null || taken.element_count() != count) {
      return fail(ErrorCode::wrong_type,
                  {"it has ", Count{source.element_count(), "element"}, ", but its mapping needs ", count});
    }
    Region region(taken);
    if (!taken.empty()) region.move(0, 0, 0, std::max(taken[0], extent[0]));
    return region;
  }
  const bool grows = kind_ == Kind::growing;
  for (std::size_t axis = 0; axis < extent.rank(); ++axis) {
    extent[axis] = std::max(extent[axis], grows && axis == source_axis_
                                              ? AxisPattern::of(selection, axis).position_of(available_ - 1) + 1
                                              : selection_end(selection, axis));
  }
  if (extent.element_count() == kOverflow) {
    return fail(ErrorCode::out_of_range, {"its mapping reaches to ", extent, ", but its shape is ", source.shape});
  }
  return grows ? unlimited_region(selection, source_axis_, 0, available_, extent) : Region::select(selection, {extent});
}

}  // namespace slab5::internal
