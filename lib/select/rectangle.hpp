// The selections of most small calls.
#pragma once

#include "format/value/axis_pattern.hpp"
#include "lib/select/region.hpp"

namespace slab5::internal {

/// A box that spreads along the last axis and at most one other: an element, a row, a column, a tile or a frame.
/// Finding its runs takes a fifth of the time that a Region and a Partition need.
class Rectangle {
 public:
  /// Nothing for any other selection, or one that is empty or leaves the extent. It must outlive the rectangle.
  static std::optional<Rectangle> select(const Selection& selection, const Shape& extent) {
    if (selection.kind() != Selection::Kind::hyperslab || selection.rank() != extent.rank()) return std::nullopt;
    Rectangle rectangle(selection.coordinates().first(extent.rank()));
    for (std::size_t axis = 0; axis < extent.rank(); ++axis) {
      const AxisPattern given = AxisPattern::of(selection, axis);
      const AxisPattern range = given.stride == 1 && given.block == 1
                                    ? AxisPattern{.start = given.start, .block = given.count}
                                    : given.joined();
      if (range.count != 1 || range.block == 0 || !fits_within(range.start, range.block, extent[axis]))
        return std::nullopt;
      if (axis + 1 == extent.rank()) {
        rectangle.columns_ = range.block;
      } else if (range.block > 1) {
        if (std::exchange(rectangle.rows_, range.block) > 1) return std::nullopt;
        rectangle.row_axis_ = axis;
      }
    }
    return rectangle;
  }

  [[nodiscard]] std::uint64_t size() const { return checked_multiply(rows_, columns_); }

  /// Within the array that it was selected from.
  [[nodiscard]] Runs runs_in(const Shape& extent) const {
    Runs runs{0, 0, columns_, rows_, 0, columns_};
    std::uint64_t step = 1;
    for (std::size_t axis = corner_.size(); axis-- > 0; step *= extent[axis]) {
      runs.offset += corner_[axis] * step;
      if (axis == row_axis_) runs.stride = step;
    }
    return joined(runs);
  }

  /// Calls `visit(position, runs)` with the grid coordinates of each tile that it meets, and its runs within that tile.
  /// It stops, and returns false, when `visit` does.
  template <class Visitor>
  bool for_each_tile(const Shape& tile, Visitor visit) const {
    const std::size_t last = corner_.size() - 1;
    Shape position = tile;
    std::uint64_t origin = 0;
    std::uint64_t stride = 0;
    std::uint64_t top = 0;
    std::uint64_t step = tile[last];
    for (std::size_t axis = last; axis-- > 0; step *= tile[axis]) {
      position[axis] = corner_[axis] / tile[axis];
      const std::uint64_t within = corner_[axis] % tile[axis];
      if (axis == row_axis_) {
        top = within;
        stride = step;
      } else {
        origin += within * step;
      }
    }
    for (std::uint64_t row = 0;; top = 0, ++position[row_axis_]) {
      const std::uint64_t height = row_axis_ == kNone ? 1 : std::min(rows_ - row, tile[row_axis_] - top);
      position[last] = corner_[last] / tile[last];
      for (std::uint64_t column = 0, left = corner_[last] % tile[last]; column < columns_; left = 0, ++position[last]) {
        const std::uint64_t width = std::min(columns_ - column, tile[last] - left);
        const Runs runs{origin + top * stride + left, row * columns_ + column, width, height, stride, columns_};
        if (!visit(std::span<const std::uint64_t>(position), joined(runs))) return false;
        column += width;
      }
      row += height;
      if (row == rows_) return true;
    }
  }

 private:
  static constexpr std::size_t kNone = max_rank;

  explicit Rectangle(std::span<const std::uint64_t> corner) : corner_(corner) {}

  static Runs joined(const Runs& runs) {
    const bool are_one = runs.stride == runs.length && runs.pitch == runs.length;
    return are_one ? Runs{runs.offset, runs.ordinal, runs.size()} : runs;
  }

  std::span<const std::uint64_t> corner_;
  /// The axis along which the rows follow each other, if there are several.
  std::size_t row_axis_ = kNone;
  std::uint64_t rows_ = 1;
  std::uint64_t columns_ = 1;
};

}  // namespace slab5::internal
