#include "lib/select/region.hpp"

#include "format/value/axis_pattern.hpp"

namespace slab5::internal {

std::uint64_t Axis::count_below(std::uint64_t bound) const {
  if (bound <= start) return 0;
  if (!has_gaps()) return std::min(bound - start, size);
  const AxisPattern endless{.count = unlimited, .stride = block + gap, .block = block};
  return std::min(size, endless.size_below(checked_add(bound - start, phase)) - phase);
}

void Axis::keep(std::uint64_t first, std::uint64_t count) {
  start = coordinate(first);
  size = count;
  if (!has_gaps()) return;
  phase = (phase + first) % block;
  if (phase + count <= block) gap = 0;
}

/// Joins the innermost axes into one run as far as they allow, repeats that along the next axis, and counts through
/// the others.
class Region::PatternWalk {
 public:
  explicit PatternWalk(const Region& region) : axes_(region.axes()), outer_(region.rank_) {
    std::uint64_t step = 1;
    bool joining = true;
    for (std::size_t index = outer_; index-- > 0;) {
      const Axis& axis = axes_[index];
      const bool follows = step == length_ && axis.pitch == length_;
      if (joining && (axis.size == 1 || (follows && !axis.has_gaps()))) {
        length_ *= axis.size;
        outer_ = index;
      } else if (joining) {
        joining = false;
        blocks_join_ = follows;
      }
      steps_[index] = step;
      first_ += axis.start * step;
      step *= axis.extent;
    }
  }

  [[nodiscard]] std::uint64_t first() const { return first_; }
  [[nodiscard]] bool is_one_run() const { return outer_ == 0; }

  [[nodiscard]] Hull hull() const {
    Hull hull{.offset = first_, .length = 1, .runs = 1};
    for (std::size_t index = 0; index < axes_.size(); ++index) {
      const Axis& axis = axes_[index];
      hull.length += (axis.last() - axis.start) * steps_[index];
      if (index + 1 == outer_ && kHas<Feature::scattered_selections> && blocks_join_) {
        hull.runs *= divide_up(axis.size + axis.phase, axis.block);
      } else if (index < outer_) {
        hull.runs *= axis.size;
      }
    }
    return hull;
  }

  Result<void> walk(std::size_t index, std::uint64_t offset, std::uint64_t ordinal, RunsVisitor visit) const {
    if (is_one_run()) return visit({offset, ordinal, length_});
    const Axis& axis = axes_[index];
    if (index + 1 == outer_) return repeat(axis, steps_[index], offset, ordinal, visit);
    for (std::uint64_t at = 0; at < axis.size; ++at) {
      const std::uint64_t distance = (axis.coordinate(at) - axis.start) * steps_[index];
      SLAB5_TRY(walk(index + 1, offset + distance, ordinal + at * axis.pitch, visit));
    }
    return {};
  }

 private:
  Result<void> repeat(const Axis& axis, std::uint64_t step, std::uint64_t offset, std::uint64_t ordinal,
                      RunsVisitor visit) const {
    if (!axis.has_gaps() || axis.block == 1) {
      return visit({offset, ordinal, length_, axis.size, (1 + axis.gap) * step, axis.pitch});
    }
    for (std::uint64_t at = 0; at < axis.size;) {
      const std::uint64_t size = std::min(axis.size - at, axis.block - (at == 0 ? axis.phase : 0));
      const std::uint64_t blocks = blocks_join_ && size == axis.block ? (axis.size - at) / size : 1;
      Runs runs{offset + (axis.coordinate(at) - axis.start) * step,
                ordinal + at * axis.pitch,
                length_,
                size,
                step,
                axis.pitch};
      if (blocks_join_) {
        runs = {runs.offset, runs.ordinal, size * length_, blocks, (size + axis.gap) * step, size * length_};
      }
      SLAB5_TRY(visit(runs));
      at += size * blocks;
    }
    return {};
  }

  std::span<const Axis> axes_;
  /// The axes before this one are not part of a run.
  std::size_t outer_;
  std::uint64_t length_ = 1;
  std::uint64_t first_ = 0;
  /// Whether the runs within each block of the repeating axis follow each other.
  bool blocks_join_ = false;
  /// The step in offsets along each axis.
  std::array<std::uint64_t, max_rank> steps_;
};

/// Goes through a selection's blocks row by row. Those that start alike along an axis share its coordinates.
class Region::BlockWalk {
 public:
  /// With a `height`, it does the work of for_each_repeated().
  BlockWalk(const Region& region, RunsVisitor visit, std::uint64_t height = 0)
      : region_(region), visit_(visit), height_(height) {}

  Result<void> walk() {
    return walk(0, 0, region_.coordinates_.size() / (2 * region_.rank_), 0, region_.extent().element_count());
  }

 private:
  /// The blocks in [first, end) agree on the axes before `axis`, which lead to `size` elements at `offset`.
  Result<void> walk(std::size_t axis, std::size_t first, std::size_t end, std::uint64_t offset, std::uint64_t size) {
    const std::uint64_t step = size / region_.axes_[axis].extent;
    for (std::size_t next = first; first < end; first = next) {
      while (next < end && low(next, axis) == low(first, axis)) ++next;
      if (is_whole_after(first, axis)) {
        const std::uint64_t length = (high(first, axis) - low(first, axis) + 1) * step;
        SLAB5_TRY(visit_({offset + low(first, axis) * step, ordinal_, length}));
        ordinal_ += length;
      } else if (kFavoursSpeed && height_ != 0 && axis + 2 == region_.rank_) {
        SLAB5_TRY(repeat_rows(first, next, offset));
      } else {
        for (std::uint64_t at = low(first, axis); at <= high(first, axis); ++at) {
          SLAB5_TRY(walk(axis + 1, first, next, offset + at * step, step));
        }
      }
    }
    return {};
  }

  /// The blocks in [first, end) differ only along the last axis. Row 0 of their matrix lies at `offset`.
  Result<void> repeat_rows(std::size_t first, std::size_t end, std::uint64_t offset) {
    const std::size_t last = region_.rank_ - 1;
    const auto width = [&](std::size_t block) { return high(block, last) - low(block, last) + 1; };
    Runs runs{.stride = region_.axes_[last].extent};
    for (std::size_t block = first; block < end; ++block) runs.pitch += width(block);
    const std::uint64_t end_row = high(first, last - 1) + 1;
    for (std::uint64_t row = low(first, last - 1); row < end_row; row += runs.count) {
      runs.count = std::min(end_row - row, height_ - row % height_);
      runs.ordinal = std::exchange(ordinal_, ordinal_ + runs.count * runs.pitch);
      for (std::size_t block = first; block < end; ++block, runs.ordinal += runs.length) {
        runs.offset = offset + row * runs.stride + low(block, last);
        runs.length = width(block);
        SLAB5_TRY(visit_(runs));
      }
    }
    return {};
  }

  [[nodiscard]] std::uint64_t low(std::size_t block, std::size_t axis) const {
    return region_.coordinates_[2 * block * region_.rank_ + axis];
  }
  [[nodiscard]] std::uint64_t high(std::size_t block, std::size_t axis) const {
    return low(block, region_.rank_ + axis);
  }
  [[nodiscard]] bool is_whole_after(std::size_t block, std::size_t axis) const {
    while (++axis < region_.rank_) {
      if (high(block, axis) - low(block, axis) + 1 != region_.axes_[axis].extent) return false;
    }
    return true;
  }

  const Region& region_;
  RunsVisitor visit_;
  std::uint64_t height_;
  std::uint64_t ordinal_ = 0;
};

Region::Region(const Shape& extent) : rank_(extent.rank()) {
  for (std::size_t axis = 0; axis < rank_; ++axis) axes_[axis] = {extent[axis], 0, extent[axis], 0, 1, 0, 0};
  number_row_major();
}

Region::Region(std::span<const Axis> axes, std::uint64_t ordinal) : rank_(axes.size()), size_(1), ordinal_(ordinal) {
  std::copy(axes.begin(), axes.end(), axes_.begin());
  for (const Axis& axis : axes) size_ *= axis.size;
}

Region::Region(const Shape& extent, std::span<const Run> runs) : Region(extent) {
  kind_ = Kind::runs;
  runs_ = runs;
  size_ = 0;
  for (const Run& run : runs) size_ += run.length;
}

Region Region::of_repeated(const Shape& extent, std::span<const RepeatedRun> runs) {
  Region region(extent);
  region.kind_ = Kind::repeated_runs;
  region.repeated_runs_ = runs;
  region.size_ = 0;
  for (const RepeatedRun& run : runs) region.size_ += run.length * run.count;
  return region;
}

Region& Region::operator=(const Region& other) {
  if (this == &other) return *this;
  kind_ = other.kind_;
  rank_ = other.rank_;
  size_ = other.size_;
  ordinal_ = other.ordinal_;
  runs_ = other.runs_;
  if (kFavoursSpeed) repeated_runs_ = other.repeated_runs_;
  coordinates_ = other.coordinates_;
  std::copy_n(other.axes_.begin(), rank_, axes_.begin());
  return *this;
}

Result<Region> Region::select(const Selection& selection, const Dataspace& dataspace) {
  SLAB5_TRY_ASSIGN(const std::uint64_t count, selection.element_count(dataspace));
  Region region(dataspace.shape);
  if (count == 0) {
    region.kind_ = Kind::runs;
  } else if (selection.kind() == Selection::Kind::hyperslab) {
    region.apply(selection);
    for (const Axis& axis : region.axes()) {
      if (axis.gap != 0) SLAB5_NEEDS(scattered_selections);
    }
  } else if (selection.kind() != Selection::Kind::all) {
    SLAB5_NEEDS(scattered_selections);
    region.kind_ = selection.kind() == Selection::Kind::points ? Kind::points : Kind::blocks;
    region.coordinates_ = selection.coordinates();
  }
  region.size_ = count;
  return region;
}

void Region::apply(const Selection& slab) {
  for (std::size_t index = 0; index < rank_; ++index) {
    const AxisPattern pattern = AxisPattern::of(slab, index).joined();
    Axis& axis = axes_[index];
    axis.start = pattern.start;
    axis.size = pattern.size();
    axis.block = pattern.block;
    axis.gap = pattern.count == 1 ? 0 : pattern.stride - pattern.block;
  }
  number_row_major();
}

void Region::number_row_major() {
  ordinal_ = 0;
  size_ = 1;
  for (std::size_t axis = rank_; axis-- > 0;) {
    axes_[axis].pitch = size_;
    size_ *= axes_[axis].size;
  }
}

Shape Region::extent() const {
  Shape shape;
  for (const Axis& axis : axes()) shape.push_back(axis.extent);
  return shape;
}

Hull Region::hull() const {
  if (is_pattern()) return PatternWalk(*this).hull();
  if (kind_ == Kind::points || kind_ == Kind::blocks) return {0, extent().element_count(), size_};
  std::uint64_t low = unlimited;
  std::uint64_t high = 0;
  std::uint64_t count = runs_.size();
  for (const Run& run : runs_) {
    low = std::min(low, run.offset);
    high = std::max(high, run.offset + run.length);
  }
  for (const RepeatedRun& run : kFavoursSpeed ? repeated_runs_ : std::span<const RepeatedRun>()) {
    low = std::min(low, run.offset);
    high = std::max(high, runs_of(run).at(run.count - 1).offset + run.length);
    count += run.count;
  }
  return {low, high - low, count};
}

std::optional<Runs> Region::single_run() const {
  if (!is_pattern()) return std::nullopt;
  const PatternWalk walk(*this);
  return walk.is_one_run() ? std::optional(Runs{walk.first(), ordinal_, size_}) : std::nullopt;
}

std::uint64_t Region::point_offset(std::uint64_t index) const {
  const std::uint64_t* const point = coordinates_.data() + index * rank_;
  std::uint64_t offset = 0;
  for (std::size_t axis = 0; axis < rank_; ++axis) offset = offset * axes_[axis].extent + point[axis];
  return offset;
}

Result<void> Region::for_each(RunsVisitor visit) const {
  if (empty()) return {};
  switch (is_pattern() ? Kind::pattern : kind_) {
    case Kind::pattern: {
      const PatternWalk walk(*this);
      return walk.walk(0, walk.first(), ordinal_, visit);
    }
    case Kind::blocks: return BlockWalk(*this, visit).walk();
    case Kind::repeated_runs: return kFavoursSpeed ? for_each_repeated(unlimited, visit) : Result<void>();
    case Kind::points:
      for (std::uint64_t index = 0; index < size_; ++index) SLAB5_TRY(visit({point_offset(index), index, 1}));
      break;
    case Kind::runs:
      for (const Run& run : runs_) SLAB5_TRY(visit({run.offset, run.ordinal, run.length}));
  }
  return {};
}

Result<void> Region::for_each_repeated(std::uint64_t height, RunsVisitor visit) const {
  if (kind_ == Kind::blocks) return BlockWalk(*this, visit, height).walk();
  for (const RepeatedRun& run : repeated_runs_) {
    const Runs all = runs_of(run);
    const std::uint64_t row = height == unlimited ? 0 : all.offset / all.stride % axes_[rank_ - 2].extent;
    for (std::uint64_t done = 0; done < all.count;) {
      const Runs first = all.at(done);
      const std::uint64_t count = std::min(all.count - done, height - (row + done) % height);
      SLAB5_TRY(visit({first.offset, first.ordinal, all.length, count, all.stride, all.pitch}));
      done += count;
    }
  }
  return {};
}

void Region::keep(std::size_t axis, std::uint64_t first, std::uint64_t count) {
  ordinal_ += first * axes_[axis].pitch;
  axes_[axis].keep(first, count);
  size_ = 1;
  for (const Axis& each : axes()) size_ *= each.size;
}

void Region::clip(std::size_t axis, std::uint64_t low, std::uint64_t high) {
  const std::uint64_t first = axes_[axis].count_below(low);
  keep(axis, first, axes_[axis].count_below(std::max(low, high)) - first);
}

void Region::move(std::size_t axis, std::uint64_t from, std::uint64_t to, std::uint64_t extent) {
  axes_[axis].start += to - from;
  axes_[axis].extent = extent;
}

Region Region::slice(std::uint64_t index, std::uint64_t count) const {
  Region part(*this);
  bool whole = true;
  for (std::size_t axis = rank_; axis-- > 0;) {
    const std::uint64_t size = axes_[axis].size;
    const std::uint64_t first = index % size;
    const std::uint64_t taken = whole ? std::min(size - first, count) : 1;
    part.keep(axis, first, taken);
    whole = whole && taken == size;
    index /= size;
    count /= size;
  }
  return part;
}

}  // namespace slab5::internal
