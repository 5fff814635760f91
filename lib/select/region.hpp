// A selection within an array, as runs of elements.
#pragma once

#include <array>
#include <optional>
#include <slab5/function_ref.hpp>
#include <slab5/selection.hpp>

#include "format/base/feature.hpp"

namespace slab5::internal {

/// Elements that follow each other both in their array and in the order of a transfer.
struct Run {
  /// Of the first element, counted row-major from the array's start.
  std::uint64_t offset;
  /// How many elements of the transfer come before the first. Equal ordinals pair the file's elements with memory's.
  std::uint64_t ordinal;
  std::uint64_t length;
  /// In a Partition, the tile that `offset` counts from.
  std::uint64_t tile;
};

/// A run, and the same columns in the rows below it: `count` rows in all, which lie `pitch` apart in the transfer.
struct RepeatedRun : Run {
  std::uint64_t count;
  std::uint64_t pitch;
};

/// The elements from the lowest selected offset to the highest, and about how many runs lie among them.
struct Hull {
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  std::uint64_t runs = 0;
};

/// `count` runs of one length, `stride` apart in the array and `pitch` apart in the transfer.
struct Runs {
  std::uint64_t offset = 0;
  std::uint64_t ordinal = 0;
  std::uint64_t length = 0;
  std::uint64_t count = 1;
  std::uint64_t stride = 0;
  std::uint64_t pitch = 0;

  [[nodiscard]] Runs at(std::uint64_t index) const {
    return {offset + index * stride, ordinal + index * pitch, length};
  }
  [[nodiscard]] std::uint64_t size() const { return length * count; }
  [[nodiscard]] Hull hull() const { return {offset, (count - 1) * stride + length, count}; }
};

using RunsVisitor = FunctionRef<Result<void>(const Runs&)>;

/// A visitor of Runs that gives `visit` one run at a time.
template <class Visitor>
auto one_by_one(Visitor visit) {
  return [visit](const Runs& runs) -> Result<void> {
    for (std::uint64_t index = 0; index < runs.count; ++index) SLAB5_TRY(visit(runs.at(index)));
    return {};
  };
}

/// The coordinates that a regular pattern selects along one axis: blocks with gaps between them.
struct Axis {
  std::uint64_t extent;
  /// The first coordinate, and how many there are.
  std::uint64_t start;
  std::uint64_t size;
  /// With a gap of 0 the coordinates are consecutive, and `block` and `phase` mean nothing.
  std::uint64_t gap;
  std::uint64_t block;
  /// How many coordinates the first block lacks at its front.
  std::uint64_t phase;
  /// The step in ordinals from one selected coordinate to the next.
  std::uint64_t pitch;

  [[nodiscard]] std::uint64_t coordinate(std::uint64_t index) const {
    return start + index + (!has_gaps() ? 0 : (index + phase) / block * gap);
  }
  [[nodiscard]] bool has_gaps() const { return kHas<Feature::scattered_selections> && gap != 0; }
  [[nodiscard]] std::uint64_t last() const { return coordinate(size - 1); }
  /// How many selected coordinates are below `bound`.
  [[nodiscard]] std::uint64_t count_below(std::uint64_t bound) const;
  /// Keeps `count` coordinates from number `first` on.
  void keep(std::uint64_t first, std::uint64_t count);
};

/// Selected elements of an array, each with its ordinal: a regular pattern, or a list that it borrows.
class Region {
 public:
  /// An error unless the selection is sound and lies within the dataspace. It must outlive the region.
  static Result<Region> select(const Selection& selection, const Dataspace& dataspace);
  /// The whole array.
  explicit Region(const Shape& extent);
  /// A pattern whose first element has this ordinal.
  Region(std::span<const Axis> axes, std::uint64_t ordinal);
  /// These runs, in any order. They may cross rows, and their ordinals may leave gaps.
  Region(const Shape& extent, std::span<const Run> runs);
  static Region of_repeated(const Shape& extent, std::span<const RepeatedRun> runs);
  Region(const Region& other) { *this = other; }
  Region& operator=(const Region& other);

  [[nodiscard]] std::size_t rank() const { return rank_; }
  [[nodiscard]] Shape extent() const;
  /// The number of elements. Those that a list names twice count twice.
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] bool is_pattern() const { return !kHas<Feature::scattered_selections> || kind_ == Kind::pattern; }
  /// Of a list, only the extents are set.
  [[nodiscard]] std::span<const Axis> axes() const { return {axes_.data(), rank_}; }
  /// Of a region that is not empty. That of a selection's points or blocks is the whole array.
  [[nodiscard]] Hull hull() const;
  /// Its elements, if they are a pattern that makes one run.
  [[nodiscard]] std::optional<Runs> single_run() const;

  /// Empty unless it was made of runs.
  [[nodiscard]] std::span<const Run> listed_runs() const {
    return kind_ == Kind::runs ? runs_ : std::span<const Run>();
  }

  /// In the order of the ordinals, but for a list of runs, which keeps its own.
  Result<void> for_each(RunsVisitor visit) const;
  /// Whether it is a list that may have the same columns in many rows, as that of NumPy's `a[:, [1, 5, 8]]` does.
  [[nodiscard]] bool repeats_rows() const {
    return kFavoursSpeed && rank_ > 1 && (kind_ == Kind::blocks || kind_ == Kind::repeated_runs);
  }
  /// For such a list, in any order. Rows that are alike come at once, up to the next multiple of `height`.
  Result<void> for_each_repeated(std::uint64_t height, RunsVisitor visit) const;

  /// The calls from here on are for patterns. This is the ordinal of the first element.
  [[nodiscard]] std::uint64_t ordinal() const { return ordinal_; }
  /// Keeps the coordinates in [low, high) along one axis. The elements keep their ordinals.
  void clip(std::size_t axis, std::uint64_t low, std::uint64_t high);
  /// Moves to another array, in which the coordinate `from` of this axis is `to`. The elements must fit there.
  void move(std::size_t axis, std::uint64_t from, std::uint64_t to, std::uint64_t extent);
  /// Sets the pitches so that the ordinals leave no gaps.
  void number_row_major();
  /// The largest pattern of at most `count` elements that follow each other from the one at `index`.
  [[nodiscard]] Region slice(std::uint64_t index, std::uint64_t count) const;

 private:
  friend class Partition;
  friend class Placement;
  enum class Kind : std::uint8_t { pattern, runs, repeated_runs, points, blocks };
  class PatternWalk;
  class BlockWalk;

  void keep(std::size_t axis, std::uint64_t first, std::uint64_t count);
  void apply(const Selection& slab);
  [[nodiscard]] std::uint64_t point_offset(std::uint64_t index) const;
  [[nodiscard]] Runs runs_of(const RepeatedRun& run) const {
    return {run.offset, run.ordinal, run.length, run.count, axes_[rank_ - 1].extent, run.pitch};
  }

  Kind kind_ = Kind::pattern;
  std::size_t rank_ = 0;
  std::uint64_t size_ = 0;
  std::uint64_t ordinal_ = 0;
  std::span<const Run> runs_;
  std::span<const RepeatedRun> repeated_runs_;
  std::span<const std::uint64_t> coordinates_;
  /// Only `rank_` of them are ever set or copied.
  std::array<Axis, max_rank> axes_;
};

}  // namespace slab5::internal
