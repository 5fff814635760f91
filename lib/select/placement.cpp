#include "lib/select/placement.hpp"

namespace slab5::internal {

Placement Placement::repeated(Budget& budget) {
  Placement placement(budget);
  placement.packed_ = false;
  return placement;
}

Result<Placement> Placement::make(const Region& region, Budget& budget) {
  Placement placement(budget);
  if (const std::optional<Runs> run = region.single_run()) {
    placement.origin_ = run->offset;
    return placement;
  }
  placement.packed_ = false;
  placement.region_ = &region;
  if (region.kind_ == Region::Kind::blocks) {
    SLAB5_TRY(region.for_each([&](const Runs& run) {
      return placement.runs_.push_back({run.offset, run.ordinal, run.length, 0});
    }));
  }
  return placement;
}

Runs Placement::listed_run(std::uint64_t ordinal) const {
  if (runs_.empty()) return {region_->point_offset(ordinal), ordinal, 1};
  const Run& run = *std::partition_point(runs_.begin(), runs_.end(),
                                         [&](const Run& at) { return at.ordinal + at.length <= ordinal; });
  const std::uint64_t skipped = ordinal - run.ordinal;
  return {run.offset + skipped, ordinal, run.length - skipped};
}

Result<void> Placement::for_each(std::uint64_t ordinal, std::uint64_t count, RunsVisitor visit) const {
  if (packed_) return visit({packed_offset(ordinal), ordinal, count});
  if (!kHas<Feature::scattered_selections> || region_ == nullptr) return visit({0, ordinal, 1, count, 0, 1});
  for (const std::uint64_t end = ordinal + count; ordinal < end;) {
    if (region_->is_pattern()) {
      const Region part = region_->slice(ordinal, end - ordinal);
      SLAB5_TRY(part.for_each(visit));
      ordinal += part.size();
    } else {
      Runs run = listed_run(ordinal);
      run.length = std::min(run.length, end - ordinal);
      SLAB5_TRY(visit(run));
      ordinal += run.length;
    }
  }
  return {};
}

std::optional<Runs> Placement::places_of(const Runs& runs) const {
  if (!kFavoursSpeed || region_ == nullptr || !region_->is_pattern()) return std::nullopt;
  const std::span<const Axis> axes = region_->axes();
  if (axes.back().has_gaps()) return std::nullopt;
  Runs places{0, runs.ordinal, runs.length, runs.count, 0, runs.pitch};
  std::uint64_t rest = runs.ordinal;
  std::uint64_t step = 1;
  for (std::size_t at = axes.size(); at-- > 0;) {
    const Axis& axis = axes[at];
    const std::uint64_t index = at == 0 ? rest : rest % axis.size;
    if (at != 0) rest /= axis.size;
    // The run must lie along the last axis, and be repeated along one other.
    if (at + 1 == axes.size()) {
      if (runs.length > axis.size - index) return std::nullopt;
    } else if (axis.pitch == runs.pitch && !axis.has_gaps() && runs.count <= axis.size - index) {
      places.stride = step;
    }
    places.offset += axis.coordinate(index) * step;
    step *= axis.extent;
  }
  return runs.count == 1 || places.stride != 0 ? std::optional(places) : std::nullopt;
}

std::uint64_t Placement::count_below(const Region& region, std::uint64_t offset) const {
  if (packed_) return std::min(offset - std::min(offset, origin_), region.size());
  if (!region.is_pattern()) {
    const Run* const run = std::partition_point(runs_.begin(), runs_.end(),
                                                [&](const Run& at) { return at.offset + at.length <= offset; });
    return run == runs_.end() ? region.size() : run->ordinal + (offset - std::min(offset, run->offset));
  }
  std::uint64_t count = 0;
  for (std::size_t index = region.rank(); index-- > 0;) {
    const Axis& axis = region.axes()[index];
    const std::uint64_t at = index == 0 ? offset : offset % axis.extent;
    const std::uint64_t before = axis.count_below(at);
    const bool is_selected = before < axis.size && axis.coordinate(before) == at;
    count = before * axis.pitch + (is_selected ? count : 0);
    offset /= axis.extent;
  }
  return count;
}

}  // namespace slab5::internal
