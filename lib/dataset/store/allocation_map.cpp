#include "lib/dataset/store/allocation_map.hpp"

#include "format/base/result_limit.hpp"
#include "format/value/axis_pattern.hpp"

namespace slab5::internal {
namespace {

/// Extends `box` over `before`, if that is a box which ends where it starts and has the same cross-section.
bool join_boxes(const Hyperslab& before, Hyperslab& box) {
  if (before.count.element_count() != 1 || box.count.element_count() != 1) return false;
  const auto* const start = std::mismatch(before.start.begin(), before.start.end(), box.start.begin()).first;
  if (start == before.start.end()) return false;
  const auto axis = static_cast<std::size_t>(start - before.start.begin());
  Hyperslab next = before;
  next.start[axis] += before.block[axis];
  next.block[axis] = box.block[axis];
  if (next.start != box.start || next.block != box.block) return false;
  box.start[axis] = before.start[axis];
  box.block[axis] += before.block[axis];
  return true;
}

/// How many of an axis's first coordinates a hyperslab can state: a block that is cut short, or all whole blocks.
std::uint64_t regular_prefix(const Axis& axis) {
  if (axis.gap == 0) return axis.size;
  if (axis.phase != 0 || axis.size < axis.block) return std::min(axis.size, axis.block - axis.phase);
  return axis.size - axis.size % axis.block;
}

}  // namespace

Result<void> AllocationMap::add(const Region& region, bool is_allocated) {
  if (region.is_pattern()) return add_pattern(region, is_allocated);
  const Region whole(region.extent());
  return region.for_each(one_by_one([&](const Runs& run) -> Result<void> {
    for (std::uint64_t done = 0; done < run.length;) {
      const Region box = whole.slice(run.offset + done, run.length - done);
      SLAB5_TRY(add_pattern(box, is_allocated));
      done += box.size();
    }
    return {};
  }));
}

Result<void> AllocationMap::add_pattern(const Region& pattern, bool is_allocated) {
  if (pattern.empty()) return {};
  Hyperslab hyperslab;
  for (std::size_t index = 0; index < pattern.rank(); ++index) {
    const Axis& axis = pattern.axes()[index];
    if (const std::uint64_t regular = regular_prefix(axis); regular < axis.size) {
      Region front = pattern;
      Region rest = pattern;
      front.clip(index, 0, axis.coordinate(regular));
      rest.clip(index, axis.coordinate(regular), unlimited);
      SLAB5_TRY(add_pattern(front, is_allocated));
      return add_pattern(rest, is_allocated);
    }
    const bool is_one_block = axis.gap == 0 || axis.phase + axis.size <= axis.block;
    const AxisPattern blocks{axis.start, is_one_block ? 1 : axis.size / axis.block,
                             is_one_block ? 1 : axis.block + axis.gap, is_one_block ? axis.size : axis.block};
    blocks.append_to(hyperslab);
  }
  return add_hyperslab(hyperslab, is_allocated);
}

Result<void> AllocationMap::add_hyperslab(Hyperslab hyperslab, bool is_allocated) {
  while (is_allocated && !hyperslab.start.empty() && !entries_.empty() && entries_.back().is_allocated &&
         join_boxes(entries_.back().elements.hyperslab(), hyperslab)) {
    entries_.pop_back();
  }
  SLAB5_TRY(require_item(entries_));
  entries_.push_back({hyperslab, is_allocated});
  const std::uint64_t entry_size = sizeof(AllocationEntry) + entries_.back().elements.coordinates().size_bytes();
  const std::uint64_t bytes = entries_.size() * entry_size;
  if (bytes > limit_) return result_too_large({"the allocation map"}, bytes, limit_);
  return {};
}

}  // namespace slab5::internal
