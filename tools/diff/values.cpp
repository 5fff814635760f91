#include "diff/values.hpp"

#include <algorithm>
#include <cstring>

#include "diff/types.hpp"
#include "frame/text.hpp"
#include "parts/range.hpp"
#include "values/cells.hpp"
#include "values/element_format.hpp"

namespace slab5::tool {
namespace {

/// Plain boxes stay in the processor's cache; filtered ones hold enough chunks to be decoded in parallel.
constexpr std::uint64_t kPlainBoxBytes = std::uint64_t{256} << 10U;
constexpr std::uint64_t kFilteredBoxBytes = std::uint64_t{8} << 20U;
constexpr std::uint64_t kLargestBoxBytes = std::uint64_t{256} << 20U;

/// Reading this much costs little more than reading one element.
constexpr std::uint64_t kSmallCellBytes = std::uint64_t{4} << 10U;

/// How a pair of datasets or attributes is read.
struct ComparisonPlan {
  /// Whole chunks of both where possible, so that each is decoded once.
  Shape box;
  /// The chunk shape, if chunks that are stored alike hold the same values.
  Shape twin_chunks{};
  /// It is small enough to be read in one piece, stored or not.
  bool is_small = false;
};

bool is_plain_data(const Datatype& type) { return !type.has_variable_parts() && !type.has_references(); }

Result<ComparisonPlan> plan_comparison(const Source& left, const Source& right, std::uint64_t element_size) {
  const Shape& extent = left.space().shape;
  if (left.is_attribute() || extent.element_count() <= kPlainBoxBytes / element_size)
    return ComparisonPlan{.box = extent, .is_small = true};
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

/// Visits the parts of `whole` that have `shape` or less, in row-major order, until `visit` returns false. Says whether
/// it never did.
template <class Visitor>
bool for_each_tile(const Hyperslab& whole, const Shape& shape, Visitor visit) {
  for (Hyperslab box = whole;;) {
    std::size_t axis = 0;
    const auto left_along = [&] {
      return whole.count[axis] - (box.start[axis] - whole.start[axis]) / whole.stride[axis];
    };
    for (; axis < shape.rank(); ++axis) box.count[axis] = std::min(shape[axis], left_along());
    if (!visit(box)) return false;
    for (; axis-- > 0 && box.count[axis] == left_along();) box.start[axis] = whole.start[axis];
    if (axis >= shape.rank()) return true;
    box.start[axis] += shape[axis] * whole.stride[axis];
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
  Shape position = coordinates_of(index, box.count);
  for (std::size_t axis = 0; axis < position.rank(); ++axis) {
    position[axis] = box.start[axis] + position[axis] * box.stride[axis];
  }
  return position;
}

/// Writes elements of a compared_type() as text.
class DifferenceFormat {
 public:
  static Result<DifferenceFormat> make(const Source& source, const ComparedSide& side) {
    SLAB5_TRY_ASSIGN(ElementFormat format,
                     ElementFormat::make(source.type(), ElementStyle::for_people(), side.paths.namer(side.holder)));
    return DifferenceFormat(std::move(format), side.type);
  }

  Result<std::string> text(std::span<const std::byte> element) {
    std::vector<std::byte> native(format_.memory_type().size());
    Arena arena;
    const Value value(compared_, element);
    SLAB5_TRY(value.read_elements({format_.memory_type(), native, &arena}, Overflow::clip));
    std::string text;
    format_.append(native.data(), 0, text);
    return text;
  }

 private:
  DifferenceFormat(ElementFormat format, Datatype compared)
      : format_(std::move(format)), compared_(std::move(compared)) {}

  ElementFormat format_;
  Datatype compared_;
};

/// The comparison of one pair of datasets or attributes.
class PairComparison {
 public:
  using Reporter = ValueComparer::Reporter;

  /// The sides hold the types that `left` and `right` are read as.
  PairComparison(ComparisonState& state, const Source& left, const Source& right, const ComparedSide& one,
                 const ComparedSide& other, const Reporter* report)
      : state_(state),
        left_(left),
        right_(right),
        one_(one),
        other_(other),
        report_(report),
        comparison_(one, other, state.tolerance, state.referenced) {}

  Result<std::uint64_t> count_differences() {
    SLAB5_TRY_ASSIGN(plan_, plan_comparison(left_, right_, size_));
    const Shape& extent = left_.space().shape;
    const Hyperslab whole{Shape::filled(extent.rank(), 0), extent, Shape::filled(extent.rank(), 1)};
    if (plan_.is_small) {
      compare_cell({whole, false});
    } else {
      SLAB5_TRY_ASSIGN(const std::vector<AllocationEntry> left_map, allocation_of(left_));
      SLAB5_TRY_ASSIGN(const std::vector<AllocationEntry> right_map, allocation_of(right_));
      for_each_cell(whole, left_map, right_map, std::max<std::uint64_t>(kSmallCellBytes / size_, 1),
                    [&](const Cell& cell) { return compare_cell(cell) ? Step::proceed : Step::stop; });
    }
    SLAB5_TRY(status_);
    return found_;
  }

 private:
  using Bytes = std::span<const std::byte>;

  /// Says whether to go on.
  bool compare_cell(const Cell& cell) {
    return for_each_tile(cell.elements, cell.is_uniform ? cell.elements.count : plan_.box, [&](const Hyperslab& box) {
      status_ = cell.is_uniform ? compare_uniform(box) : compare_box(box);
      state_.progress.update(left_.object().path(), done_ += box.count.element_count(), left_.space().element_count());
      return status_ && found_ < state_.most;
    });
  }

  Result<void> compare_uniform(const Hyperslab& box) {
    const Hyperslab first{.start = box.start, .count = Shape::filled(box.start.rank(), 1)};
    SLAB5_TRY_ASSIGN(const Bytes one, state_.left.read(left_, one_.type, first));
    SLAB5_TRY_ASSIGN(const Bytes other, state_.right.read(right_, other_.type, first));
    if (comparison_.count(left_.type(), one, other) == 0) return {};
    const std::uint64_t count = std::min(box.count.element_count(), state_.most - found_);
    for (std::uint64_t index = 0; report_ != nullptr && index < count; ++index) {
      SLAB5_TRY(report(position_in_box(box, index), one, other));
    }
    found_ += count;
    return {};
  }

  Result<void> compare_box(const Hyperslab& box) {
    if (is_stored_alike(left_, right_, box, plan_.twin_chunks)) return {};
    SLAB5_TRY_ASSIGN(const Bytes ones, state_.left.read(left_, one_.type, box));
    SLAB5_TRY_ASSIGN(const Bytes others, state_.right.read(right_, other_.type, box));
    if (is_plain_data(one_.type) && one_.type == other_.type && same_bytes(ones, others)) return {};
    const std::uint64_t goal = std::min(found_ + comparison_.count(left_.type(), ones, others), state_.most);
    for (std::size_t at = 0; report_ != nullptr && found_ < goal; at += size_) {
      const Bytes one = ones.subspan(at, size_);
      const Bytes other = others.subspan(at, size_);
      if (comparison_.count(left_.type(), one, other) == 0) continue;
      SLAB5_TRY(report(position_in_box(box, at / size_), one, other));
      ++found_;
    }
    found_ = goal;
    return {};
  }

  Result<void> report(const Shape& position, Bytes one, Bytes other) {
    if (!left_format_ || !right_format_) {
      SLAB5_TRY_ASSIGN(left_format_, DifferenceFormat::make(left_, one_));
      SLAB5_TRY_ASSIGN(right_format_, DifferenceFormat::make(right_, other_));
    }
    SLAB5_TRY_ASSIGN(const std::string left_text, left_format_->text(one));
    SLAB5_TRY_ASSIGN(const std::string right_text, right_format_->text(other));
    return (*report_)(position, left_text, right_text);
  }

  ComparisonState& state_;
  const Source& left_;
  const Source& right_;
  const ComparedSide& one_;
  const ComparedSide& other_;
  const Reporter* report_;
  ElementComparison comparison_;
  std::size_t size_ = one_.type.size();
  ComparisonPlan plan_;
  std::optional<DifferenceFormat> left_format_;
  std::optional<DifferenceFormat> right_format_;
  std::uint64_t done_ = 0;
  std::uint64_t found_ = 0;
  Result<void> status_;
};

}  // namespace

Result<std::span<const std::byte>> ComparisonState::Side::read(const Source& source, const Datatype& type,
                                                               const Hyperslab& box) {
  bytes.resize(static_cast<std::size_t>(box.count.element_count()) * type.size());
  arena.clear();
  SLAB5_TRY(source.read_into({type, bytes, &arena}, box.count.empty() ? Selection::all() : Selection(box)));
  return std::span<const std::byte>(bytes);
}

Result<std::uint64_t> ValueComparer::compare(const Source& left, const Source& right, const Reporter* report) {
  if (left.space().element_count() == 0) {
    // A virtual dataset also looks empty if its sources cannot be opened, and then its map is an error.
    for (const Source* source : {&left, &right}) {
      if (!source->is_attribute()) SLAB5_TRY(source->object().as_dataset()->allocation_map());
    }
    return std::uint64_t{0};
  }
  ComparedSide one{left.object(), state_.left.paths, {}};
  ComparedSide other{right.object(), state_.right.paths, {}};
  SLAB5_TRY_ASSIGN(one.type, compared_type(left.type(), right.type()));
  SLAB5_TRY_ASSIGN(other.type, compared_type(right.type(), left.type()));
  return PairComparison(state_, left, right, one, other, report).count_differences();
}

}  // namespace slab5::tool
