// What a part's text means. part_read.cpp reads its elements.
#include "parts/part.hpp"

#include <algorithm>

#include "frame/names.hpp"
#include "frame/text.hpp"

namespace slab5::tool {
namespace {

/// Where Python's slices put `index` on an axis of `length`, plus 1: 0 is before the first element.
std::uint64_t slice_bound(std::int64_t index, std::uint64_t length, bool is_reversed) {
  const auto distance = static_cast<std::uint64_t>(index < 0 ? -index : index);
  const std::uint64_t place = index >= 0 ? distance + 1 : distance > length ? 0 : length - distance + 1;
  return is_reversed ? std::min(place, length) : std::clamp<std::uint64_t>(place, 1, length + 1);
}

Range slice_positions(const SubscriptItem& slice, std::uint64_t length) {
  const bool is_reversed = slice.step < 0;
  const auto step = static_cast<std::uint64_t>(is_reversed ? -slice.step : slice.step);
  const std::uint64_t start = slice_bound(slice.start.value_or(is_reversed ? -1 : 0), length, is_reversed);
  const std::uint64_t stop = slice.stop ? slice_bound(*slice.stop, length, is_reversed) : is_reversed ? 0 : length + 1;
  if (is_reversed ? start <= stop : start >= stop) return {};
  const std::uint64_t count = ((is_reversed ? start - stop : stop - start) - 1) / step + 1;
  return {start - 1 - (is_reversed ? step * (count - 1) : 0), count, step, is_reversed};
}

std::string range_text(const Range& range, std::uint64_t length) {
  if (range.is_dropped) return std::to_string(range.low);
  if (range.count == 0) return length == 0 ? ":" : "0:0";
  const std::uint64_t first = range[0];
  const std::uint64_t last = range[range.count - 1];
  const bool starts_at_end = first == (range.is_reversed ? length - 1 : 0);
  const bool runs_out = (range.is_reversed ? last : length - 1 - last) < range.step;
  std::string text = starts_at_end ? ":" : std::to_string(first) + ':';
  if (!runs_out) text += std::to_string(range.is_reversed ? last - 1 : last + 1);
  if (range.is_reversed || range.step != 1) text += (range.is_reversed ? ":-" : ":") + std::to_string(range.step);
  return text;
}

/// "PATH" or "PATH@ATTRIBUTE".
Result<Source> open_source(const Group& root, std::string_view name) {
  const Result<Object> object = root.object(absolute_path(name));
  if (object) return Source::of_dataset(*object);
  if (object.error().code() != ErrorCode::not_found) return object.error();
  Result<Source> attribute = object.error();
  for (std::size_t at = name.find('@'); at != std::string_view::npos && !attribute; at = name.find('@', at + 1)) {
    if (const Result<Object> owner = root.object(absolute_path(name.substr(0, at)))) {
      attribute = Source::of_attribute(*owner, name.substr(at + 1));
    }
  }
  return attribute;
}

}  // namespace

Result<Part> Part::open(const Group& root, std::string_view text) {
  std::size_t end = text.size();
  Result<Source> source = open_source(root, text);
  while (!source && source.error().code() == ErrorCode::not_found && end != 0) {
    end = text.rfind('[', end - 1);
    if (end == std::string_view::npos) break;
    source = open_source(root, text.substr(0, end));
  }
  if (!source) return source.error();
  SLAB5_TRY_ASSIGN(const std::vector<Subscript> subscripts, parse_subscripts(text.substr(end)));
  SLAB5_TRY_ASSIGN(Part part, of(*source));
  for (const Subscript& subscript : subscripts) SLAB5_TRY(part.apply(subscript));
  return part;
}

Result<Part> Part::of(const Source& source) {
  Part part(source);
  part.extent_ = source.space().shape;
  SLAB5_TRY(part.enter_arrays());
  return part;
}

Result<void> Part::enter_arrays() {
  for (; type_.type_class() == TypeClass::array; type_ = Datatype(type_.base())) {
    descents_.push_back({.array_shape = type_.array_shape()});
    for (const std::uint64_t length : type_.array_shape()) extent_.push_back(length);
  }
  while (ranges_.size() < extent_.rank()) ranges_.push_back({.count = extent_[ranges_.size()]});
  return extent_.check("shape with its array types") ? Result<void>() : error(ErrorCode::limit, "it has too many axes");
}

Result<void> Part::apply(const Subscript& subscript) {
  using Kind = SubscriptItem::Kind;
  std::vector<std::string> names;
  std::size_t ellipses = 0;
  for (const SubscriptItem& item : subscript) {
    if (item.kind == Kind::column) names.push_back(item.column);
    if (item.kind == Kind::ellipsis) ++ellipses;
  }
  if (ellipses > 1) return error(ErrorCode::invalid_argument, "a subscript can have only one \"...\"");
  const std::vector<std::size_t> places = axes();
  const std::size_t given = subscript.size() - names.size() - ellipses;
  if (given > places.size()) {
    return error(ErrorCode::out_of_range,
                 "too many indices: it has " + counted(places.size(), "dimension") + ", not " + std::to_string(given));
  }
  std::vector<Range> ranges = ranges_;
  std::size_t axis = 0;
  for (const SubscriptItem& item : subscript) {
    if (item.kind == Kind::ellipsis) axis += places.size() - given;
    if (item.kind != Kind::index && item.kind != Kind::slice) continue;
    SLAB5_TRY(apply_to_axis(item, axis, ranges[places[axis]]));
    ++axis;
  }
  ranges_ = std::move(ranges);
  return names.empty() ? Result<void>() : choose_columns(names);
}

Result<void> Part::apply_to_axis(const SubscriptItem& item, std::size_t axis, Range& range) const {
  if (item.kind == SubscriptItem::Kind::slice) {
    range = range.narrowed(slice_positions(item, range.count));
    return {};
  }
  const std::int64_t index = item.start.value_or(0);
  const std::uint64_t position = static_cast<std::uint64_t>(index) + (index < 0 ? range.count : 0);
  if (position >= range.count) {
    return error(ErrorCode::out_of_range, "index " + std::to_string(index) + " is outside axis " +
                                              std::to_string(axis) + ", whose length is " +
                                              std::to_string(range.count));
  }
  range = range.narrowed({.low = position, .count = 1, .is_dropped = true});
  return {};
}

Result<void> Part::choose_columns(const std::vector<std::string>& names) {
  const auto members = type_.members();
  std::vector<Member> chosen;
  for (const std::string& name : names) {
    const auto found = std::find_if(members.begin(), members.end(), [&](auto& member) { return member.name == name; });
    if (found == members.end()) {
      return error(ErrorCode::not_found, "there is no column \"" + name + "\" in " + shortened(to_string(type_), 200));
    }
    if (std::count(names.begin(), names.end(), name) > 1) {
      return error(ErrorCode::invalid_argument, "the column \"" + name + "\" is named twice");
    }
    chosen.push_back({name, found->type});
  }
  columns_ = names;
  if (names.size() > 1) {
    SLAB5_TRY_ASSIGN(type_, Datatype::compound(std::move(chosen)));
    return {};
  }
  columns_.clear();
  descents_.push_back({.member = names[0]});
  type_ = chosen[0].type;
  return enter_arrays();
}

std::vector<std::size_t> Part::axes() const {
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < ranges_.size(); ++place) {
    if (!ranges_[place].is_dropped) places.push_back(place);
  }
  return places;
}

Shape Part::shape() const {
  Shape shape;
  for (const Range& range : ranges_) {
    if (!range.is_dropped) shape.push_back(range.count);
  }
  return shape;
}

std::string Part::name() const {
  std::string text = source_.object().path();
  if (source_.is_attribute()) text += '@' + source_.attribute_name();
  for (const Descent& descent : descents_) {
    if (descent.array_shape.empty()) text += "['" + descent.member + "']";
  }
  for (const std::string& column : columns_) text += (&column == columns_.data() ? "['" : ", '") + column + '\'';
  if (!columns_.empty()) text += ']';
  std::string subscript;
  bool is_whole = true;
  for (std::size_t axis = 0; axis < ranges_.size(); ++axis) {
    const std::string range = range_text(ranges_[axis], extent_[axis]);
    is_whole = is_whole && range == ":";
    subscript += (axis == 0 ? "[" : ", ") + range;
  }
  return is_whole ? text : text + subscript + ']';
}

std::string Part::heading() const {
  return name() + "  " + extent_text({.shape = shape(), .is_null = is_null()}) + "  " + to_string(type_);
}

std::string Part::short_name() const {
  for (auto descent = descents_.rbegin(); descent != descents_.rend(); ++descent) {
    if (descent->array_shape.empty()) return descent->member;
  }
  return source_.is_attribute() ? source_.attribute_name() : last_name(source_.object().path());
}

Error Part::error(ErrorCode code, std::string_view message) const {
  return Error(code, message).within(name()).within(source_.object().file().name());
}

Part Part::narrowed(std::size_t axis, const Range& positions) const {
  Part part = *this;
  Range& range = part.ranges_[axes()[axis]];
  range = range.narrowed(positions);
  return part;
}

Part Part::box(const Shape& start, const Shape& count) const {
  Part part = *this;
  for (std::size_t place = 0; place < start.rank(); ++place) {
    const Range& range = ranges_[place];
    part.ranges_[place] = range.narrowed({.low = start[place], .count = count[place], .is_dropped = range.is_dropped});
  }
  return part;
}

Part Part::squeezed(std::size_t least_rank) const {
  Part part = *this;
  for (Range& range : part.ranges_) {
    if (range.count == 1 && part.shape().rank() > least_rank) range.is_dropped = true;
  }
  return part;
}

}  // namespace slab5::tool
