#include "diff/values.hpp"

#include <algorithm>
#include <cstring>

#include "frame/output.hpp"
#include "values/element_format.hpp"
#include "values/native_type.hpp"

namespace slab5::tool {
namespace {

/// Plain boxes stay in the processor's cache; filtered ones hold enough chunks to be decoded in parallel.
constexpr std::uint64_t kPlainBoxBytes = std::uint64_t{256} << 10U;
constexpr std::uint64_t kFilteredBoxBytes = std::uint64_t{8} << 20U;
constexpr std::uint64_t kLargestBoxBytes = std::uint64_t{256} << 20U;

/// The shape in which two datasets are read: whole chunks of both where possible, so that each is decoded once.
Result<Shape> comparison_box(const Source& left, const Source& right, std::uint64_t element_size) {
  const Shape& extent = left.space().shape;
  if (left.is_attribute() || extent.element_count() <= kPlainBoxBytes / element_size) return extent;
  Shape box = Shape::filled(extent.rank(), 1);
  std::uint64_t bytes = kPlainBoxBytes;
  for (const Source* source : {&left, &right}) {
    SLAB5_TRY_ASSIGN(const DatasetOptions options, source->object().as_dataset()->options());
    if (!options.filters.empty()) bytes = kFilteredBoxBytes;
    for (std::size_t axis = 0; axis < std::min(options.chunks.rank(), box.rank()); ++axis) {
      box[axis] = std::clamp(options.chunks[axis], box[axis], extent[axis]);
    }
  }
  if (box.element_count() > kLargestBoxBytes / element_size) box = Shape::filled(extent.rank(), 1);
  for (std::size_t axis = box.rank(); axis-- > 0;) {
    const std::uint64_t times = std::max<std::uint64_t>(bytes / element_size / box.element_count(), 1);
    box[axis] = std::min(box[axis] * times, extent[axis]);
  }
  return box;
}

/// Moves to the next box of that shape, in row-major order.
void advance_box(Hyperslab& box, const Shape& shape, const Shape& extent) {
  for (std::size_t axis = extent.rank(); axis-- > 0;) {
    const bool wraps = box.count[axis] == extent[axis] - box.start[axis];
    box.start[axis] = wraps ? 0 : box.start[axis] + shape[axis];
    box.count[axis] = std::min(shape[axis], extent[axis] - box.start[axis]);
    if (!wraps) return;
  }
}

Shape position_in_box(const Hyperslab& box, std::uint64_t index) {
  Shape position = box.start;
  for (std::size_t axis = position.rank(); axis-- > 0; index /= box.count[axis])
    position[axis] += index % box.count[axis];
  return position;
}

/// The first byte from `at` on that differs, or the size.
std::size_t first_unequal_byte(std::span<const std::byte> left, std::span<const std::byte> right, std::size_t at) {
  constexpr std::size_t kRun = 256;
  while (left.size() - at >= kRun && left[at] == right[at] && std::memcmp(&left[at], &right[at], kRun) == 0) at += kRun;
  return std::mismatch(left.begin() + at, left.end(), right.begin() + at).first - left.begin();
}

ElementFormat difference_format(const Source& source, const ComparedSide& side) {
  static const ElementStyle kStyle{
      .text = TextStyle::one_line, .floats = FloatFormat::exact(), .long_floats = FloatFormat::exact()};
  return {source.type(), side.type, kStyle, [&](const Reference& reference, ReferenceFormat) {
            return printable(side.paths.of(side.holder, reference));
          }};
}

std::string element_text(ElementFormat& format, const std::byte* element) {
  std::string text;
  format.append(element, 0, text);
  return text;
}

}  // namespace

Result<void> ValueComparer::Side::read(const Source& source, const Datatype& type, const Hyperslab& box) {
  bytes.resize(static_cast<std::size_t>(box.count.element_count()) * type.size());
  arena.clear();
  return source.read_into({type, bytes, &arena}, box.count.empty() ? Selection::all() : Selection(box));
}

Result<std::uint64_t> ValueComparer::compare(const Source& left, const Source& right, const Reporter* report) {
  const std::uint64_t total = left.space().element_count();
  if (total == 0) return std::uint64_t{0};
  ComparedSide one{left.object(), left_.paths, {}};
  ComparedSide other{right.object(), right_.paths, {}};
  SLAB5_TRY_ASSIGN(one.type, shared_native_type(left.type(), right.type()));
  SLAB5_TRY_ASSIGN(other.type, shared_native_type(right.type(), left.type()));
  const ElementComparison comparison(one, other, tolerance_, referenced_);
  ElementFormat left_format = difference_format(left, one);
  ElementFormat right_format = difference_format(right, other);
  const std::size_t size = one.type.size();
  const bool is_plain = !one.type.has_variable_parts() && !one.type.has_references();

  SLAB5_TRY_ASSIGN(const Shape shape, comparison_box(left, right, size));
  Hyperslab box{.start = Shape::filled(shape.rank(), 0), .count = shape};
  std::uint64_t found = 0;
  for (std::uint64_t done = 0; done < total && found < most_; advance_box(box, shape, left.space().shape)) {
    SLAB5_TRY(left_.read(left, one.type, box));
    SLAB5_TRY(right_.read(right, other.type, box));
    for (std::size_t at = 0; found < most_; at += size) {
      if (is_plain) at = first_unequal_byte(left_.bytes, right_.bytes, at) / size * size;
      if (at == left_.bytes.size()) break;
      if (!comparison.differ(left.type(), &left_.bytes[at], &right_.bytes[at])) continue;
      ++found;
      if (report == nullptr) continue;
      (*report)(position_in_box(box, at / size), element_text(left_format, &left_.bytes[at]),
                element_text(right_format, &right_.bytes[at]));
    }
    done += box.count.element_count();
    progress_.update(left.object().path(), done, total);
  }
  return found;
}

}  // namespace slab5::tool
