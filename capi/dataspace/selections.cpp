#include "capi/dataspace/selections.hpp"

#include <algorithm>
#include <slab5/detail/exception_guard.hpp>
#include <string>
#include <vector>

#include "capi/base/entry.hpp"

namespace slab5::capi {
namespace {

/// The counts and the blocks of a hyperslab.
std::span<const std::uint64_t> slab_counts(const Selection& slab) {
  return slab.coordinates().subspan(slab.rank(), slab.rank());
}
std::span<const std::uint64_t> slab_blocks(const Selection& slab) { return slab.coordinates().last(slab.rank()); }

std::uint64_t shifted_coordinate(std::uint64_t coordinate, std::int64_t offset) {
  std::uint64_t sum = 0;
  if (__builtin_add_overflow(coordinate, offset, &sum)) {
    fail(H5E_DATASPACE, H5E_BADRANGE,
         "the offset " + std::to_string(offset) + " moves index " + std::to_string(coordinate) + " out of bounds");
  }
  return sum;
}

Selection bounded_result(const Selection& left, H5S_seloper_t operation, const Selection& right) {
  switch (operation) {
    case H5S_SELECT_OR: return left | right;
    case H5S_SELECT_AND: return left & right;
    case H5S_SELECT_XOR: return (left - right) | (right - left);
    case H5S_SELECT_NOTB: return left - right;
    default: return right - left;
  }
}

/// An unlimited operand can take part only where the other one bounds the result.
Selection hyperslabs_result(const Selection& left, H5S_seloper_t operation, const Selection& right) {
  if (left.rank() == 0 || (!is_unlimited(left) && !is_unlimited(right))) return bounded_result(left, operation, right);
  if (!is_unlimited(left) && (operation == H5S_SELECT_AND || operation == H5S_SELECT_NOTB)) {
    return bounded_result(left, operation, limited(right, bounds_of(left).last));
  }
  if (!is_unlimited(right) && (operation == H5S_SELECT_AND || operation == H5S_SELECT_NOTA)) {
    return bounded_result(limited(left, bounds_of(right).last), operation, right);
  }
  fail(H5E_DATASPACE, H5E_UNSUPPORTED, "the result of this operation on an unlimited selection has no bound");
}

}  // namespace

bool is_unlimited(const Selection& selection) {
  if (selection.kind() != Selection::Kind::hyperslab) return false;
  const auto has_unlimited = [](std::span<const std::uint64_t> numbers) {
    return std::find(numbers.begin(), numbers.end(), unlimited) != numbers.end();
  };
  return has_unlimited(slab_counts(selection)) || has_unlimited(slab_blocks(selection));
}

std::uint64_t selected_count(const Selection& selection, const Dataspace& extent) {
  switch (selection.kind()) {
    case Selection::Kind::all: return extent.element_count();
    case Selection::Kind::none: return 0;
    case Selection::Kind::points: return selection.coordinates().size() / selection.rank();
    case Selection::Kind::blocks: return selection.element_count({Shape::filled(selection.rank(), unlimited)}).value();
    default: break;
  }
  std::uint64_t count = 1;
  for (const auto& factors : {slab_counts(selection), slab_blocks(selection)}) {
    for (const std::uint64_t factor : factors) {
      if (__builtin_mul_overflow(count, factor, &count)) count = unlimited;
    }
  }
  return count;
}

Box bounds_of(const Selection& selection) {
  const std::size_t rank = selection.rank();
  if (selection.kind() == Selection::Kind::hyperslab) {
    const auto [start, count, stride, block] = selection.hyperslab();
    Box box{start};
    for (std::size_t axis = 0; axis < rank; ++axis) {
      const bool is_bounded = count[axis] != unlimited && block[axis] != unlimited;
      box.last.push_back(is_bounded ? start[axis] + (count[axis] - 1) * stride[axis] + block[axis] - 1 : unlimited);
    }
    return box;
  }
  Box box{Shape::filled(rank, unlimited), Shape::filled(rank, 0)};
  for (auto rest = selection.coordinates(); !rest.empty(); rest = rest.subspan(rank)) {
    for (std::size_t axis = 0; axis < rank; ++axis) {
      box.first[axis] = std::min(box.first[axis], rest[axis]);
      box.last[axis] = std::max(box.last[axis], rest[axis]);
    }
  }
  return box;
}

Selection stated_selection(const Space& space) {
  if (space.selection.kind() != Selection::Kind::all) return space.selection;
  if (space.extent.element_count() == 0) return Selection::none();
  return Hyperslab{.block = space.extent.shape};
}

Selection limited(const Selection& selection, const Shape& last) {
  if (!is_unlimited(selection)) return selection;
  Hyperslab slab = selection.hyperslab();
  for (std::size_t axis = 0; axis < selection.rank(); ++axis) {
    if (slab.count[axis] != unlimited && slab.block[axis] != unlimited) continue;
    if (last[axis] < slab.start[axis]) return Selection::none();
    const std::uint64_t reach = last[axis] - slab.start[axis];
    if (slab.count[axis] == unlimited) slab.count[axis] = reach / slab.stride[axis] + 1;
    if (slab.block[axis] == unlimited) slab.block[axis] = reach + 1;
  }
  return slab;
}

Selection with_joined_blocks(const Selection& selection) {
  if (selection.kind() != Selection::Kind::hyperslab) return selection;
  const auto counts_and_strides = selection.coordinates().subspan(selection.rank(), 2 * selection.rank());
  const auto is_one = [](std::uint64_t number) { return number == 1; };
  if (std::all_of(counts_and_strides.begin(), counts_and_strides.end(), is_one)) return selection;
  Hyperslab slab = selection.hyperslab();
  for (std::size_t axis = 0; axis < selection.rank(); ++axis) {
    if (slab.count[axis] != 1 && (slab.stride[axis] != slab.block[axis] || slab.count[axis] == unlimited)) continue;
    slab.block[axis] *= std::exchange(slab.count[axis], 1);
    slab.stride[axis] = 1;
  }
  return slab;
}

Selection shifted(const Selection& selection, std::span<const std::int64_t> offset) {
  const std::size_t rank = selection.rank();
  if (rank == 0 || offset.empty()) return selection;
  if (selection.kind() == Selection::Kind::hyperslab) {
    Hyperslab slab = selection.hyperslab();
    for (std::size_t axis = 0; axis < rank; ++axis)
      slab.start[axis] = shifted_coordinate(slab.start[axis], offset[axis]);
    return slab;
  }
  std::vector<std::uint64_t> numbers(selection.coordinates().begin(), selection.coordinates().end());
  for (std::size_t at = 0; at < numbers.size(); ++at) numbers[at] = shifted_coordinate(numbers[at], offset[at % rank]);
  if (selection.kind() == Selection::Kind::points) return Selection::points(rank, std::move(numbers));
  return Selection::blocks(rank, numbers);
}

Selection combined(const Space& space, H5S_seloper_t operation, const Selection& operand) {
  using enum Selection::Kind;
  const Selection::Kind kind = space.selection.kind();
  space.selection.check().value();
  const bool keeps_only_operand = operation == H5S_SELECT_AND || operation == H5S_SELECT_NOTA;
  if (operand.kind() == none) return keeps_only_operand ? Selection::none() : space.selection;
  if (kind == points) fail(H5E_DATASPACE, H5E_UNSUPPORTED, "hyperslabs cannot be combined with points");
  if (kind == none) return operation == H5S_SELECT_AND || operation == H5S_SELECT_NOTB ? Selection::none() : operand;
  if (kind == all && operation == H5S_SELECT_OR) return Selection::all();
  if (kind == all && keeps_only_operand) return operation == H5S_SELECT_AND ? operand : Selection::none();
  Selection result = hyperslabs_result(stated_selection(space), operation, operand);
  result.check().value();
  return result;
}

void for_each_run(const SelectedRuns& runs, std::uint64_t first, std::uint64_t count,
                  FunctionRef<void(std::uint64_t, std::uint64_t)> visit) {
  detail::ExceptionGuard guard;
  const auto guarded = [&](std::uint64_t offset, std::uint64_t length) {
    return guard.run([&]() -> Result<void> {
      visit(offset, length);
      return {};
    });
  };
  guard.finish(runs.for_each(guarded, first, count)).value();
}

}  // namespace slab5::capi
