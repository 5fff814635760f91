// A binary space partition: a cell is cut along an edge of an entry that covers only some of it.
#include "values/cells.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <vector>

namespace slab5::tool {
namespace {

/// A cell of which this share is allocated is read whole.
constexpr double kDenseShare = 0.25;

/// In rising order. `some` may also stand for `none` where that is hard to tell, but never for a single element.
enum class Overlap : std::uint8_t { none, some, all };

/// A cell's coordinates along one axis.
struct CellAxis {
  std::uint64_t first;
  std::uint64_t count;
  std::uint64_t stride;

  CellAxis(const Hyperslab& cell, std::size_t axis)
      : first(cell.start[axis]), count(cell.count[axis]), stride(cell.stride[axis]) {}

  [[nodiscard]] std::uint64_t last() const { return first + (count - 1) * stride; }
  [[nodiscard]] std::uint64_t count_below(std::uint64_t bound) const {
    return bound <= first ? 0 : std::min(count, (bound - first - 1) / stride + 1);
  }
};

/// An entry's blocks along one axis.
struct EntryAxis {
  std::uint64_t start;
  std::uint64_t count;
  std::uint64_t stride;
  std::uint64_t block;

  EntryAxis(const AllocationEntry& entry, std::size_t axis)
      : start(entry.elements.coordinates()[axis]),
        count(entry.elements.coordinates()[entry.elements.rank() + axis]),
        stride(entry.elements.coordinates()[2 * entry.elements.rank() + axis]),
        block(entry.elements.coordinates()[3 * entry.elements.rank() + axis]) {}

  [[nodiscard]] std::uint64_t end() const { return start + (count - 1) * stride + block; }
  /// How many of the cell's coordinates lie between its start and its end.
  [[nodiscard]] std::uint64_t spanned(const CellAxis& cell) const {
    return cell.count_below(end()) - cell.count_below(start);
  }
  [[nodiscard]] Overlap overlap(const CellAxis& cell) const {
    const std::uint64_t inside = spanned(cell);
    if (inside == 0) return Overlap::none;
    const Overlap in_block = inside == cell.count ? Overlap::all : Overlap::some;
    if (count == 1) return in_block;
    const std::uint64_t offset = (cell.first + cell.count_below(start) * cell.stride - start) % stride;
    const std::uint64_t last_offset = offset + (cell.stride % stride == 0 ? 0 : (inside - 1) * cell.stride);
    if (last_offset < block) return in_block;
    return offset >= block && last_offset < stride ? Overlap::none : Overlap::some;
  }
};

using EntryList = std::vector<const AllocationEntry*>;

/// A cell, and for each dataset the entries that may cover some of it.
struct PendingCell {
  Hyperslab cell;
  std::array<EntryList, 2> entries;
  /// It may stand for interleaved cells: `repeats` more follow it, `step` apart along `axis`, and all stop before
  /// `end`.
  std::size_t axis = 0;
  std::uint64_t step = 0;
  std::uint64_t repeats = 0;
  std::uint64_t end = 0;
};

Overlap overlap_of(const AllocationEntry& entry, const Hyperslab& cell) {
  Overlap overlap = Overlap::all;
  for (std::size_t axis = 0; axis < cell.start.rank(); ++axis) {
    overlap = std::min(overlap, EntryAxis(entry, axis).overlap({cell, axis}));
  }
  return overlap;
}

/// Keeps the entries that matter within the cell. One that covers it all hides those before it, and is
/// itself of no interest if it holds fill values.
EntryList entries_within(const EntryList& entries, const Hyperslab& cell) {
  EntryList kept;
  for (const AllocationEntry* entry : entries) {
    const Overlap overlap = overlap_of(*entry, cell);
    if (overlap == Overlap::all) kept.clear();
    if (overlap == Overlap::some || (overlap == Overlap::all && entry->is_allocated)) kept.push_back(entry);
  }
  return kept;
}

/// An upper bound on the share of the cell that the entry covers.
double share_of(const AllocationEntry& entry, const Hyperslab& cell) {
  double share = 1;
  for (std::size_t axis = 0; axis < cell.start.rank(); ++axis) {
    const EntryAxis blocks(entry, axis);
    const std::uint64_t covered = std::min(blocks.spanned({cell, axis}), blocks.count * blocks.block);
    share *= static_cast<double>(covered) / static_cast<double>(cell.count[axis]);
  }
  return share;
}

class CellCutter {
 public:
  CellCutter(PendingCell whole, std::uint64_t few) : few_(few) { pending_.push_back(std::move(whole)); }

  void run(FunctionRef<Step(const Cell&)> visit) {
    while (!pending_.empty()) {
      const PendingCell next = take();
      EntryList edges;
      double allocated = 0;
      for (const EntryList& entries : next.entries) {
        for (const AllocationEntry* entry : entries) {
          if (entry->is_allocated) allocated += share_of(*entry, next.cell);
          edges.push_back(entry);
        }
      }
      if (edges.empty() || allocated >= kDenseShare || next.cell.count.element_count() <= few_) {
        if (visit({next.cell, edges.empty()}) == Step::stop) return;
        continue;
      }
      // Allocated entries go first, so that no chunk is read once for each of the cells that take turns within it.
      if (allocated > 0) std::erase_if(edges, [](const AllocationEntry* entry) { return !entry->is_allocated; });
      // A random choice keeps the tree of cuts shallow, whatever the order of the entries.
      cut(next, *edges[random_() % edges.size()]);
    }
  }

 private:
  PendingCell take() {
    PendingCell& top = pending_.back();
    PendingCell next{top.cell, {entries_within(top.entries[0], top.cell), entries_within(top.entries[1], top.cell)}};
    if (top.repeats == 0) {
      pending_.pop_back();
    } else {
      --top.repeats;
      top.cell.start[top.axis] += top.step;
      top.cell.count[top.axis] = CellAxis(top.cell, top.axis).count_below(top.end);
    }
    return next;
  }

  /// Cuts at the entry's start or end. Between those it takes the way that needs fewer cells: in halves until each lies
  /// within a block or a gap, or into interleaved cells whose coordinates all have one offset from the blocks.
  void cut(const PendingCell& whole, const AllocationEntry& entry) {
    std::size_t axis = 0;
    while (EntryAxis(entry, axis).overlap({whole.cell, axis}) == Overlap::all) ++axis;
    const EntryAxis blocks(entry, axis);
    const CellAxis cell(whole.cell, axis);
    if (cell.first < blocks.start) return cut_at(whole, axis, cell.count_below(blocks.start));
    if (cell.last() >= blocks.end()) return cut_at(whole, axis, cell.count_below(blocks.end()));
    const std::uint64_t offsets = blocks.stride / std::gcd(blocks.stride, cell.stride);
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a stride is at least 1.
    if (offsets > cell.count / offsets) {
      const std::uint64_t middle = cell.first + cell.count / 2 * cell.stride;
      const std::uint64_t offset = (middle - blocks.start) % blocks.stride;
      const std::uint64_t block_start = middle - offset;
      // The middle lies in a block or in a gap, and the cell passes one of its two edges.
      const std::uint64_t low = block_start + (offset < blocks.block ? 0 : blocks.block);
      const std::uint64_t high = block_start + (offset < blocks.block ? blocks.block : blocks.stride);
      return cut_at(whole, axis, cell.count_below(low > cell.first ? low : high));
    }
    PendingCell& turns =
        pending_.emplace_back(PendingCell{whole.cell, whole.entries, axis, cell.stride, offsets - 1, cell.last() + 1});
    turns.cell.stride[axis] *= offsets;
    turns.cell.count[axis] = CellAxis(turns.cell, axis).count_below(turns.end);
  }

  void cut_at(const PendingCell& whole, std::size_t axis, std::uint64_t count) {
    Hyperslab& back = pending_.emplace_back(whole).cell;
    back.start[axis] += count * back.stride[axis];
    back.count[axis] -= count;
    pending_.emplace_back(whole).cell.count[axis] = count;
  }

  std::uint64_t few_;
  /// A stack. The entries of its cells are still those of their parents.
  std::vector<PendingCell> pending_;
  std::minstd_rand random_;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the order of a report must be reproducible.
};

}  // namespace

Result<std::vector<AllocationEntry>> allocation_of(const Source& source) {
  Result<std::vector<AllocationEntry>> map = source.object().as_dataset()->allocation_map();
  if (map || map.error().code() != ErrorCode::limit) return map;
  const Shape& extent = source.space().shape;
  return std::vector<AllocationEntry>{{Hyperslab{.start = Shape::filled(extent.rank(), 0), .block = extent}}};
}

void for_each_cell(const Hyperslab& elements, std::span<const AllocationEntry> left,
                   std::span<const AllocationEntry> right, std::uint64_t few, FunctionRef<Step(const Cell&)> visit) {
  PendingCell whole{elements, {}};
  for (const AllocationEntry& entry : left) whole.entries[0].push_back(&entry);
  for (const AllocationEntry& entry : right) whole.entries[1].push_back(&entry);
  CellCutter(std::move(whole), few).run(visit);
}

}  // namespace slab5::tool
