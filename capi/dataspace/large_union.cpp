#include "capi/dataspace/large_union.hpp"

#include <algorithm>

#include "capi/base/entry.hpp"
#include "capi/dataspace/selections.hpp"

namespace slab5::capi {
namespace {

/// The list of a part then stays in the processor's cache.
constexpr std::uint64_t kMostBlocksInPart = 16 * 1024;

/// How many more blocks the hyperslabs have than one each, or a number past kMostBlocksInPart. A list counts as one,
/// since it takes its memory already.
std::uint64_t unlisted_blocks(std::span<const Selection> operands) {
  std::uint64_t total = 0;
  for (const Selection& operand : operands) {
    if (operand.kind() != Selection::Kind::hyperslab) continue;
    Hyperslab slab = operand.hyperslab();
    for (std::size_t axis = 0; axis < operand.rank(); ++axis) {
      if (slab.stride[axis] == slab.block[axis]) slab.count[axis] = 1;
    }
    total += std::min(slab.count.element_count() - 1, kMostBlocksInPart + 1);
  }
  return total;
}

Box bounds_of_all(std::span<const Selection> operands) {
  Box all = bounds_of(operands.front());
  for (const Selection& operand : operands) {
    const Box box = bounds_of(operand);
    for (std::size_t axis = 0; axis < operand.rank(); ++axis) {
      all.first[axis] = std::min(all.first[axis], box.first[axis]);
      all.last[axis] = std::max(all.last[axis], box.last[axis]);
    }
  }
  return all;
}

std::vector<Selection> cut_to(std::span<const Selection> operands, const Box& box) {
  Hyperslab slab{.start = box.first};
  for (std::size_t axis = 0; axis < box.first.rank(); ++axis)
    slab.block.push_back(box.last[axis] - box.first[axis] + 1);
  const Selection window(slab);
  std::vector<Selection> kept;
  for (const Selection& operand : operands) {
    Selection cut = operand & window;
    cut.check().value();
    if (cut.kind() != Selection::Kind::none) kept.push_back(std::move(cut));
  }
  return kept;
}

/// Halves their bounds along the slowest axis that has a length, until few blocks are left.
void unite_in_parts(std::vector<Selection> operands, FunctionRef<void(const Selection&)> visit) {
  if (operands.size() == 1 || unlisted_blocks(operands) <= kMostBlocksInPart) return visit(union_of(operands));
  Box lower = bounds_of_all(operands);
  Box upper = lower;
  const auto axis = static_cast<std::size_t>(
      std::mismatch(lower.first.begin(), lower.first.end(), lower.last.begin()).first - lower.first.begin());
  lower.last[axis] = lower.first[axis] + (lower.last[axis] - lower.first[axis]) / 2;
  upper.first[axis] = lower.last[axis] + 1;
  unite_in_parts(cut_to(operands, lower), visit);
  unite_in_parts(cut_to(operands, upper), visit);
}

/// Whether each lies past the one before along some axis, as those of a sorted list of indexes do.
bool follow_each_other(std::span<const Selection> operands) {
  for (std::size_t axis = 0; axis < operands.front().rank(); ++axis) {
    const auto overlap = [axis](const Selection& left, const Selection& right) {
      return bounds_of(left).last[axis] >= bounds_of(right).first[axis];
    };
    if (std::adjacent_find(operands.begin(), operands.end(), overlap) == operands.end()) return true;
  }
  return false;
}

}  // namespace

Selection union_of(std::span<Selection> operands) {
  if (operands.size() == 1) return std::move(operands.front());
  const std::size_t half = operands.size() / 2;
  return union_of(operands.first(half)) | union_of(operands.subspan(half));
}

std::optional<LargeUnion> LargeUnion::of(const Selection& first, std::span<const Selection> others) {
  if (unlisted_blocks({&first, 1}) + unlisted_blocks(others) <= kMostBlocksInPart) return std::nullopt;
  LargeUnion made;
  made.operands_.push_back(first);
  made.operands_.insert(made.operands_.end(), others.begin(), others.end());
  return made;
}

std::uint64_t LargeUnion::element_count() const {
  std::uint64_t count = 0;
  const auto add = [&](const Selection& part) {
    part.check().value();
    if (__builtin_add_overflow(count, selected_count(part, {}), &count)) count = unlimited;
  };
  if (follow_each_other(operands_)) {
    std::for_each(operands_.begin(), operands_.end(), add);
  } else {
    for_each_part(add);
  }
  return count;
}

bool LargeUnion::lies_within(const Dataspace& extent) const {
  return std::all_of(operands_.begin(), operands_.end(),
                     [&](const Selection& operand) { return operand.element_count(extent).has_value(); });
}

void LargeUnion::for_each_part(FunctionRef<void(const Selection&)> visit) const { unite_in_parts(operands_, visit); }

}  // namespace slab5::capi
