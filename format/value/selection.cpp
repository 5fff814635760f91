// Constructs selections, and checks them against an extent.
#include <algorithm>
#include <array>
#include <slab5/selection.hpp>

#include "format/base/count.hpp"
#include "format/base/failure.hpp"
#include "format/value/axis_pattern.hpp"

namespace slab5 {
namespace {

using internal::AxisPattern;
using internal::fail;
using internal::kFavoursSpeed;

/// The rank on which the members that are not empty agree.
Result<std::size_t> hyperslab_rank(const Hyperslab& slab) {
  using Named = std::pair<const Shape*, internal::Label>;
  const std::array members{Named{&slab.start, "hyperslab's start"}, Named{&slab.count, "hyperslab's count"},
                           Named{&slab.stride, "hyperslab's stride"}, Named{&slab.block, "hyperslab's block"}};
  std::size_t rank = 0;
  for (const auto& [member, role] : members) {
    SLAB5_TRY(member->check(role));
    if (rank != 0 && !member->empty() && member->rank() != rank) {
      return fail(ErrorCode::invalid_argument, {"the ", role, " has ", internal::Count{member->rank(), "dimension"},
                                                ", but the members before it have ", rank});
    }
    rank = std::max(rank, member->rank());
  }
  return rank;
}

Result<void> check_axis_pattern(const AxisPattern& pattern, std::size_t axis) {
  if (pattern.count > 1 && (pattern.stride < pattern.block || pattern.block == unlimited)) {
    return fail(ErrorCode::invalid_argument, {"the hyperslab's blocks overlap along axis ", axis, ": their size is ",
                                              pattern.block, " and their stride ", pattern.stride});
  }
  if (!pattern.empty() && !pattern.is_unlimited() && pattern.end() == internal::kOverflow) {
    return fail(ErrorCode::out_of_range, {"the hyperslab reaches past 2^64 along axis ", axis});
  }
  return {};
}

/// Whether it has only a start, and perhaps a count, and needs no further check.
bool is_sound_box(const Hyperslab& slab) {
  if (slab.start.empty() || !slab.stride.empty() || !slab.block.empty()) return false;
  std::uint64_t bits = 0;
  for (const std::uint64_t number : slab.start) bits |= number;
  for (const std::uint64_t number : slab.count) bits |= number;
  // A negative number has its top bit set too.
  return bits < unlimited / 4 && slab.start.rank() < max_rank &&
         (slab.count.empty() || slab.count.rank() == slab.start.rank());
}

Result<void> check_reach(std::uint64_t last, std::size_t axis, const Shape& extent) {
  if (last < extent[axis]) return {};
  return fail(ErrorCode::out_of_range, {"the selection reaches index ", last, " along axis ", axis, ", but the shape ",
                                        extent, " has only ", extent[axis], " there"});
}

Result<std::uint64_t> count_in_hyperslab(const Selection& slab, const Shape& extent) {
  std::uint64_t count = 1;
  for (std::size_t axis = 0; axis < slab.rank(); ++axis) {
    const AxisPattern pattern = AxisPattern::of(slab, axis);
    if (pattern.is_unlimited()) {
      return fail(ErrorCode::out_of_range, {"the selection is unlimited along axis ", axis, ", but the shape ", extent,
                                            " has only ", extent[axis], " there"});
    }
    count = internal::checked_multiply(count, pattern.size());
  }
  for (std::size_t axis = 0; axis < slab.rank() && count != 0; ++axis) {
    SLAB5_TRY(check_reach(AxisPattern::of(slab, axis).end() - 1, axis, extent));
  }
  return count;
}

/// A point counts as a box whose two corners are one.
Result<std::uint64_t> count_in_boxes(const Selection& boxes, const Shape& extent) {
  const std::size_t rank = boxes.rank();
  const std::size_t to_last = boxes.kind() == Selection::Kind::blocks ? rank : 0;
  const std::span<const std::uint64_t> numbers = boxes.coordinates();
  std::uint64_t count = 0;
  for (std::size_t at = 0; at < numbers.size(); at += rank + to_last) {
    std::uint64_t size = 1;
    for (std::size_t axis = 0; axis < rank; ++axis) {
      const std::uint64_t last = numbers[at + to_last + axis];
      if (last >= extent[axis]) return check_reach(last, axis, extent).error();
      size = internal::checked_multiply(size, last - numbers[at + axis] + 1);
    }
    count = internal::checked_add(count, size);
  }
  return count;
}

void for_each_hyperslab_block(const Selection& slab, FunctionRef<Step(const Shape&, const Shape&)> visit) {
  Shape first;
  Shape last;
  for (std::size_t axis = 0; axis < slab.rank(); ++axis) {
    const AxisPattern pattern = AxisPattern::of(slab, axis).joined();
    if (pattern.empty() || pattern.is_unlimited()) return;
    first.push_back(pattern.start);
    last.push_back(pattern.start + pattern.block - 1);
  }
  for (bool wrapped = false; !wrapped && visit(first, last) == Step::proceed;) {
    wrapped = true;
    for (std::size_t axis = slab.rank(); wrapped && axis-- > 0;) {
      const AxisPattern pattern = AxisPattern::of(slab, axis).joined();
      wrapped = last[axis] + 1 == pattern.end();
      first[axis] = wrapped ? pattern.start : first[axis] + pattern.stride;
      last[axis] = first[axis] + pattern.block - 1;
    }
  }
}

}  // namespace

Selection::Selection(Kind kind, std::size_t rank, std::vector<std::uint64_t> coordinates) noexcept
    : kind_(kind), rank_(static_cast<std::uint8_t>(rank)), coordinates_(std::move(coordinates)) {}

OwningView<std::span<const std::uint64_t>, std::shared_ptr<const void>> Selection::coordinates() const&& {
  const auto copy = std::make_shared<const std::vector<std::uint64_t>>(value().coordinates_);
  return {*copy, copy};
}

Selection::Selection(const Hyperslab& slab) {
  if (kFavoursSpeed && is_sound_box(slab)) {
    const std::size_t rank = slab.start.rank();
    kind_ = Kind::hyperslab;
    rank_ = static_cast<std::uint8_t>(rank);
    coordinates_ = std::vector<std::uint64_t>(4 * rank, 1);
    for (std::size_t axis = 0; axis < rank; ++axis) {
      coordinates_[axis] = slab.start[axis];
      if (!slab.count.empty()) coordinates_[rank + axis] = slab.count[axis];
    }
    return;
  }
  const auto build = [&]() -> Result<void> {
    SLAB5_TRY_ASSIGN(const std::size_t rank, hyperslab_rank(slab));
    if (rank == 0) return {};
    kind_ = Kind::hyperslab;
    rank_ = static_cast<std::uint8_t>(rank);
    coordinates_.assign(4 * rank, 1);
    std::fill_n(coordinates_.begin(), rank, 0);
    std::uint64_t* to = coordinates_.data();
    for (const Shape* member : {&slab.start, &slab.count, &slab.stride, &slab.block}) {
      std::copy(member->begin(), member->end(), std::exchange(to, to + rank));
    }
    for (std::size_t axis = 0; axis < rank; ++axis) SLAB5_TRY(check_axis_pattern(AxisPattern::of(*this, axis), axis));
    return {};
  };
  if (Result<void> built = build(); !built) *this = flawed(std::move(built).error());
}

Selection Selection::flawed(Error flaw) noexcept {
  Selection selection = none();
  selection.flaw_ = std::move(flaw);
  return selection;
}

Selection Selection::none() noexcept { return {Kind::none, 0, {}}; }

Selection Selection::points(const std::vector<Shape>& points) {
  if (points.empty()) return none();
  const std::size_t rank = points.front().rank();
  std::vector<std::uint64_t> coordinates;
  coordinates.reserve(rank * points.size());
  for (const Shape& point : points) {
    if (Result<void> sound = point.check("point"); !sound) return flawed(std::move(sound).error());
    if (point.rank() != rank) {
      return flawed(fail(ErrorCode::invalid_argument,
                         {"the point ", point, " has ", point.rank(), " coordinates, but the first has ", rank}));
    }
    coordinates.insert(coordinates.end(), point.begin(), point.end());
  }
  return Selection::points(rank, std::move(coordinates));
}

Selection Selection::points(std::size_t rank, std::vector<std::uint64_t> coordinates) {
  if (rank == 0 || rank > max_rank || coordinates.size() % rank != 0) {
    return flawed(
        fail(ErrorCode::invalid_argument, {coordinates.size(), " coordinates do not make points of rank ", rank}));
  }
  return coordinates.empty() ? none() : Selection(Kind::points, rank, std::move(coordinates));
}

Hyperslab Selection::hyperslab() const {
  Hyperslab slab;
  for (std::size_t axis = 0; axis < rank() && kind() == Kind::hyperslab; ++axis) {
    AxisPattern::of(*this, axis).append_to(slab);
  }
  return slab;
}

void Selection::for_each_block(FunctionRef<Step(const Shape&, const Shape&)> visit) const {
  if (kind() == Kind::hyperslab) for_each_hyperslab_block(*this, visit);
  if (kind() != Kind::blocks) return;
  for (std::span<const std::uint64_t> rest = coordinates(); !rest.empty(); rest = rest.subspan(2 * rank())) {
    if (visit(rest.first(rank()), rest.subspan(rank(), rank())) == Step::stop) return;
  }
}

Result<std::uint64_t> Selection::element_count(const Dataspace& space) const {
  SLAB5_TRY(check());
  if (kind() == Kind::all) return space.element_count();
  if (kind() == Kind::none) return std::uint64_t{0};
  if (rank() != space.rank()) {
    return fail(ErrorCode::invalid_argument, {"the selection has ", internal::Count{rank(), "dimension"},
                                              ", but the shape ", space.shape, " has ", space.rank()});
  }
  if (kind() != Kind::hyperslab) SLAB5_NEEDS(scattered_selections);
  return kind() == Kind::hyperslab ? count_in_hyperslab(*this, space.shape) : count_in_boxes(*this, space.shape);
}

Result<Shape> Selection::shape(const Dataspace& space) const {
  SLAB5_TRY_ASSIGN(const std::uint64_t count, element_count(space));
  if (kind() == Kind::all && !space.is_null) return space.shape;
  if (kind() != Kind::hyperslab) return Shape{count};
  Shape sizes;
  for (std::size_t axis = 0; axis < rank(); ++axis) sizes.push_back(AxisPattern::of(*this, axis).size());
  return sizes;
}

void Selection::swap(Selection& other) noexcept {
  std::swap(kind_, other.kind_);
  std::swap(rank_, other.rank_);
  std::swap(flaw_, other.flaw_);
  coordinates_.swap(other.coordinates_);
#if SLAB5_FAVOURS_SPEED
  union_.swap(other.union_);
#endif
}

bool Selection::operator==(const Selection& other) const noexcept {
  if (kind() != other.kind() || rank() != other.rank() || check().has_value() != other.check().has_value())
    return false;
  if (kind() != Kind::hyperslab) return value().coordinates_ == other.value().coordinates_;
  // A file stores blocks that touch as one.
  for (std::size_t axis = 0; axis < rank(); ++axis) {
    if (AxisPattern::of(*this, axis).joined() != AxisPattern::of(other, axis).joined()) return false;
  }
  return true;
}

}  // namespace slab5
