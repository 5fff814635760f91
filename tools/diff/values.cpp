#include "diff/values.hpp"

#include <algorithm>
#include <cstring>

#include "frame/text.hpp"
#include "values/element_format.hpp"
#include "values/native_type.hpp"

namespace slab5::tool {
namespace {

/// Plain boxes stay in the processor's cache; filtered ones hold enough chunks to be decoded in parallel.
constexpr std::uint64_t kPlainBoxBytes = std::uint64_t{256} << 10U;
constexpr std::uint64_t kFilteredBoxBytes = std::uint64_t{8} << 20U;
constexpr std::uint64_t kLargestBoxBytes = std::uint64_t{256} << 20U;

/// How a pair of datasets or attributes is read.
struct ComparisonPlan {
  /// Whole chunks of both where possible, so that each is decoded once.
  Shape box;
  /// The chunk shape, if chunks that are stored alike hold the same values.
  Shape twin_chunks{};
};

bool is_plain_data(const Datatype& type) { return !type.has_variable_parts() && !type.has_references(); }

Result<ComparisonPlan> plan_comparison(const Source& left, const Source& right, std::uint64_t element_size) {
  const Shape& extent = left.space().shape;
  if (left.is_attribute() || extent.element_count() <= kPlainBoxBytes / element_size) return ComparisonPlan{extent};
  SLAB5_TRY_ASSIGN(const DatasetOptions one, left.object().as_dataset()->options());
  SLAB5_TRY_ASSIGN(const DatasetOptions other, right.object().as_dataset()->options());
  const std::uint64_t bytes = one.filters.empty() && other.filters.empty() ? kPlainBoxBytes : kFilteredBoxBytes;
  bool are_twins = !one.filters.empty() && one.filters == other.filters && one.chunks == other.chunks &&
                   one.unfiltered_edge_chunks == other.unfiltered_edge_chunks && left.type() == right.type() &&
                   is_plain_data(left.type());
  Shape box = Shape::filled(extent.rank(), 1);
  for (const Shape* chunks : {&one.chunks, &other.chunks}) {
    for (std::size_t axis = 0; axis < chunks->rank(); ++axis) {
      box[axis] = std::clamp((*chunks)[axis], box[axis], extent[axis]);
    }
  }
  if (box.element_count() > kLargestBoxBytes / element_size) {
    box = Shape::filled(extent.rank(), 1);
    are_twins = false;
  }
  for (std::size_t axis = box.rank(); axis-- > 0;) {
    const std::uint64_t times = std::max<std::uint64_t>(bytes / element_size / box.element_count(), 1);
    box[axis] = std::min(box[axis] * times, extent[axis]);
  }
  return ComparisonPlan{box, are_twins ? one.chunks : Shape()};
}

bool same_bytes(std::span<const std::byte> left, std::span<const std::byte> right) {
  return left.size() == right.size() && (left.empty() || std::memcmp(left.data(), right.data(), left.size()) == 0);
}

/// Visits the boxes of `shape` that cover `whole`, in row-major order, until `visit` returns false. Says whether it
/// never did.
template <class Visitor>
bool for_each_tile(const Hyperslab& whole, const Shape& shape, Visitor visit) {
  for (Hyperslab box = whole;;) {
    std::size_t axis = 0;
    const auto left_along = [&] { return whole.count[axis] - (box.start[axis] - whole.start[axis]); };
    for (; axis < shape.rank(); ++axis) box.count[axis] = std::min(shape[axis], left_along());
    if (!visit(box)) return false;
    for (; axis-- > 0 && box.count[axis] == left_along();) box.start[axis] = whole.start[axis];
    if (axis >= shape.rank()) return true;
    box.start[axis] += shape[axis];
  }
}

/// Whether the chunks of a box are stored alike in both datasets, which saves decoding them.
bool is_stored_alike(const Source& left, const Source& right, const Hyperslab& box, const Shape& chunks) {
  return !chunks.empty() && for_each_tile(box, chunks, [&](const Hyperslab& chunk) {
    const Result<RawChunk> one = left.object().as_dataset()->read_chunk(chunk.start);
    const Result<RawChunk> other = right.object().as_dataset()->read_chunk(chunk.start);
    return one && other && one->filter_mask == other->filter_mask && same_bytes(one->bytes, other->bytes);
  });
}

Shape position_in_box(const Hyperslab& box, std::uint64_t index) {
  Shape position = box.start;
  for (std::size_t axis = position.rank(); axis-- > 0; index /= box.count[axis]) {
    position[axis] += index % box.count[axis];
  }
  return position;
}

ElementFormat difference_format(const Source& source, const ComparedSide& side) {
  return {source.type(), side.type, ElementStyle::for_people(), [&](const Reference& reference, ReferenceFormat) {
            return printable(side.paths.of(side.holder, reference));
          }};
}

std::string element_text(ElementFormat& format, const std::byte* element) {
  std::string text;
  format.append(element, 0, text);
  return text;
}

}  // namespace

Result<std::span<const std::byte>> ValueComparer::Side::read(const Source& source, const Datatype& type,
                                                             const Hyperslab& box) {
  bytes.resize(static_cast<std::size_t>(box.count.element_count()) * type.size());
  arena.clear();
  SLAB5_TRY(source.read_into({type, bytes, &arena}, box.count.empty() ? Selection::all() : Selection(box)));
  return std::span<const std::byte>(bytes);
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
  SLAB5_TRY_ASSIGN(const ComparisonPlan plan, plan_comparison(left, right, size));

  std::uint64_t found = 0;
  const auto compare_box = [&](const Hyperslab& box) -> Result<void> {
    if (is_stored_alike(left, right, box, plan.twin_chunks)) return {};
    SLAB5_TRY_ASSIGN(const std::span<const std::byte> ones, left_.read(left, one.type, box));
    SLAB5_TRY_ASSIGN(const std::span<const std::byte> others, right_.read(right, other.type, box));
    if (is_plain_data(one.type) && same_bytes(ones, others)) return {};
    const std::uint64_t goal = std::min(found + comparison.count(left.type(), ones, others), most_);
    for (std::size_t at = 0; report != nullptr && found < goal; at += size) {
      if (comparison.count(left.type(), ones.subspan(at, size), others.subspan(at, size)) == 0) continue;
      (*report)(position_in_box(box, at / size), element_text(left_format, &ones[at]),
                element_text(right_format, &others[at]));
      ++found;
    }
    found = goal;
    return {};
  };
  Result<void> status;
  std::uint64_t done = 0;
  const Shape& extent = left.space().shape;
  for_each_tile({.start = Shape::filled(extent.rank(), 0), .count = extent}, plan.box, [&](const Hyperslab& box) {
    status = compare_box(box);
    progress_.update(left.object().path(), done += box.count.element_count(), total);
    return status && found < most_;
  });
  SLAB5_TRY(status);
  return found;
}

}  // namespace slab5::tool
