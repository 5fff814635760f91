#include "lib/select/partition.hpp"

#include "format/base/speed_or_size.hpp"

namespace slab5::internal {

/// Cuts a list's runs at the tiles' edges, and hands on a partition whenever it has as many as it may keep. An item is
/// a Run or a RepeatedRun.
template <class Item>
class Partition::Sorter {
 public:
  Sorter(const Region& region, const Shape& tile, Budget& budget, Visitor visit)
      : region_(region),
        tile_(tile),
        visit_(visit),
        limit_(budget.share(share::kSortedRuns) / sizeof(Item)),
        cut_axes_(region.rank()),
        runs_(budget),
        spare_(budget),
        starts_(budget) {
    const std::span<const Axis> axes = region.axes();
    while (cut_axes_ > 0 && tile[cut_axes_ - 1] == axes[cut_axes_ - 1].extent) inner_ *= tile[--cut_axes_];
    for (std::size_t axis = 0; axis < cut_axes_; ++axis) grid_[axis] = divide_up(axes[axis].extent, tile[axis]);
  }

  Result<void> run() {
    if (region_.kind_ == Region::Kind::points)
      SLAB5_TRY(runs_.reserve(std::min<std::uint64_t>(limit_, region_.size())));
    const auto add_runs = [&](const Runs& runs) { return add(runs); };
    SLAB5_TRY(kRepeats ? region_.for_each_repeated(tile_[tile_.rank() - 2], add_runs) : region_.for_each(add_runs));
    return runs_.empty() ? Result<void>() : hand_on();
  }

 private:
  static constexpr bool kRepeats = std::is_same_v<Item, RepeatedRun>;

  Result<void> add(const Runs& runs) {
    for (Runs rest = runs.at(0); rest.length > 0;) {
      const Run piece = first_piece(rest);
      if constexpr (kRepeats) {
        SLAB5_TRY(runs_.push_back({piece, runs.count, runs.pitch}));
      } else {
        SLAB5_TRY(runs_.push_back(piece));
      }
      rest = {rest.offset + piece.length, rest.ordinal + piece.length, rest.length - piece.length};
      if (runs_.size() >= limit_) SLAB5_TRY(hand_on());
    }
    return {};
  }

  [[nodiscard]] Run first_piece(const Runs& run) {
    // Runs often lie close together, and dividing is slow.
    if (kFavoursSpeed && run.offset >= last_start_ && run.offset - last_start_ < last_.length) {
      const std::uint64_t skipped = run.offset - last_start_;
      return {last_.offset + skipped, run.ordinal, std::min(run.length, last_.length - skipped), last_.tile};
    }
    if (!kFavoursSpeed || cut_axes_ == 0) return cut_at_edge(run);
    last_start_ = run.offset;
    last_ = cut_at_edge({run.offset, run.ordinal, UINT64_MAX});
    return {last_.offset, run.ordinal, std::min(run.length, last_.length), last_.tile};
  }

  [[nodiscard]] Run cut_at_edge(const Runs& run) const {
    Run piece{inner_ == 1 ? 0 : run.offset % inner_, run.ordinal, run.length, 0};
    std::uint64_t rest = inner_ == 1 ? run.offset : run.offset / inner_;
    std::uint64_t step = inner_;
    std::uint64_t tile_step = 1;
    for (std::size_t axis = cut_axes_; axis-- > 0;) {
      const std::uint64_t extent = region_.axes()[axis].extent;
      const std::uint64_t coordinate = axis == 0 ? rest : rest % extent;
      const std::uint64_t within = coordinate % tile_[axis];
      if (axis + 1 == cut_axes_) {
        const std::uint64_t room = std::min(tile_[axis] - within, extent - coordinate) * inner_ - piece.offset;
        piece.length = std::min(piece.length, room);
      }
      piece.offset += within * step;
      piece.tile += coordinate / tile_[axis] * tile_step;
      if (axis > 0) rest /= extent;
      step *= tile_[axis];
      tile_step *= grid_[axis];
    }
    return piece;
  }

  /// A radix sort, which is stable and makes one pass for each byte in which the tiles' numbers differ.
  Result<void> sort() {
    const auto is_before = [](const Run& a, const Run& b) { return a.tile < b.tile; };
    if (std::is_sorted(runs_.begin(), runs_.end(), is_before)) return {};
    std::uint64_t differing = 0;
    for (const Run& run : runs_) differing |= run.tile ^ runs_[0].tile;
    SLAB5_TRY(spare_.resize(runs_.size()));
    for (unsigned shift = 0; differing != 0; shift += 8, differing >>= 8U) {
      const auto digit = [shift](const Run& run) { return static_cast<std::uint8_t>(run.tile >> shift); };
      SLAB5_TRY(starts_.assign(256, 0));
      for (const Run& run : runs_) ++starts_[digit(run)];
      std::uint32_t total = 0;
      for (std::uint32_t& start : starts_) total += std::exchange(start, total);
      for (const Item& run : runs_) spare_[starts_[digit(run)]++] = run;
      runs_.swap(spare_);
    }
    return {};
  }

  Result<void> hand_on() {
    SLAB5_TRY(sort());
    starts_.clear();
    for (std::uint32_t at = 0; at <= runs_.size(); ++at) {
      if (at == 0 || at == runs_.size() || runs_[at].tile != runs_[at - 1].tile) SLAB5_TRY(starts_.push_back(at));
    }
    SLAB5_TRY(visit_(Partition(region_, tile_, runs_.span(), starts_.span())));
    runs_.clear();
    return {};
  }

  const Region& region_;
  const Shape& tile_;
  Visitor visit_;
  std::size_t limit_;
  /// A tile spans all of each axis from this one on: `inner_` elements, within which no run need be cut.
  std::size_t cut_axes_;
  std::uint64_t inner_ = 1;
  std::array<std::uint64_t, max_rank> grid_{};
  /// The elements from `last_start_` to the edge of their tile.
  Run last_{};
  std::uint64_t last_start_ = 0;
  Buffer<Item> runs_;
  Buffer<Item> spare_;
  Buffer<std::uint32_t> starts_;
};

Result<void> Partition::split(const Region& region, const Shape& tile, Budget& budget, Visitor visit) {
  if (region.empty()) return {};
  if (region.is_pattern()) return visit(Partition(region, tile));
  if (region.repeats_rows()) return Sorter<RepeatedRun>(region, tile, budget, visit).run();
  return Sorter<Run>(region, tile, budget, visit).run();
}

Partition::Partition(const Region& region, const Shape& tile) : region_(region), tile_(tile) {
  for (std::size_t index = 0; index < region.rank(); ++index) {
    const Axis& axis = region.axes()[index];
    Reach& reach = reach_[index];
    if (!axis.has_gaps() || axis.gap < tile[index]) {
      reach.first = axis.start / tile[index];
      reach = {reach.first, axis.last() / tile[index] - reach.first + 1, 0};
    } else {
      const std::uint64_t per_block = divide_up(axis.block - 1, tile[index]) + 1;
      reach = {0, divide_up(axis.size + axis.phase, axis.block) * per_block, per_block};
    }
    size_ *= reach.count;
  }
}

bool Partition::locate(std::uint64_t index, std::span<std::uint64_t> position) const {
  if (is_list()) {
    const std::size_t first = starts_[static_cast<std::size_t>(index)];
    index = region_.repeats_rows() ? repeated_runs_[first].tile : runs_[first].tile;
  }
  for (std::size_t at = position.size(); at-- > 0;) {
    const Axis& axis = region_.axes()[at];
    const Reach reach = !is_list() ? reach_[at] : Reach{0, divide_up(axis.extent, tile_[at]), 0};
    const std::uint64_t digit = index % reach.count;
    index /= reach.count;
    position[at] = reach.first + digit;
    if (!kHas<Feature::scattered_selections> || reach.per_block == 0) continue;
    const std::uint64_t block_end = (digit / reach.per_block + 1) * axis.block - axis.phase;
    const std::uint64_t block_start = block_end - std::min(block_end, axis.block);
    position[at] = axis.coordinate(block_start) / tile_[at] + digit % reach.per_block;
    if (position[at] > axis.coordinate(std::min(block_end, axis.size) - 1) / tile_[at]) return false;
  }
  return true;
}

std::uint64_t Partition::neighbours(std::uint64_t index) const {
  if (is_list() || region_.rank() == 0) return 1;
  const Reach& reach = reach_[region_.rank() - 1];
  return reach.per_block == 0 ? reach.count - index % reach.count : 1;
}

Region Partition::part(std::uint64_t index, std::span<const std::uint64_t> position) const {
  if (is_list()) {
    const auto at = static_cast<std::size_t>(index);
    const std::size_t count = starts_[at + 1] - starts_[at];
    if (region_.repeats_rows()) return Region::of_repeated(tile_, repeated_runs_.subspan(starts_[at], count));
    return {tile_, runs_.subspan(starts_[at], count)};
  }
  return part_of_pattern(region_, tile_, position);
}

Region Partition::part_of_pattern(const Region& region, const Shape& tile, std::span<const std::uint64_t> position) {
  Region part(region);
  for (std::size_t axis = 0; axis < position.size(); ++axis) {
    const std::uint64_t low = position[axis] * tile[axis];
    part.clip(axis, low, checked_add(low, tile[axis]));
    part.move(axis, low, 0, tile[axis]);
  }
  return part;
}

}  // namespace slab5::internal
