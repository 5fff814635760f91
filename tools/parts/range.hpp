// Evenly spaced indices along one axis, and boxes of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <slab5/shape.hpp>

namespace slab5::tool {

struct Range {
  /// The lowest index, which comes last if the range is reversed.
  std::uint64_t low = 0;
  std::uint64_t count = 0;
  std::uint64_t step = 1;
  bool is_reversed = false;
  /// A single index has chosen it, so it is no axis of the result.
  bool is_dropped = false;

  [[nodiscard]] std::uint64_t operator[](std::uint64_t position) const {
    return low + step * (is_reversed ? count - 1 - position : position);
  }

  /// The indices at the positions that `positions` names.
  [[nodiscard]] Range narrowed(const Range& positions) const {
    if (positions.count == 0) return {};
    const bool is_single = positions.count == 1;
    const std::uint64_t highest = positions.low + positions.step * (positions.count - 1);
    return {(*this)[is_reversed ? highest : positions.low], positions.count, is_single ? 1 : step * positions.step,
            !is_single && is_reversed != positions.is_reversed, positions.is_dropped};
  }
};

/// Goes to the next coordinates in row-major order. After the last they are all 0 again, and the result is false.
inline bool advance(Shape& coordinates, const Shape& shape) {
  for (std::size_t axis = shape.rank(); axis-- > 0;) {
    if (++coordinates[axis] < shape[axis]) return true;
    coordinates[axis] = 0;
  }
  return false;
}

/// The coordinates of the element that is the `ordinal`th in row-major order.
inline Shape coordinates_of(std::uint64_t ordinal, const Shape& shape) {
  Shape coordinates = shape;
  for (std::size_t axis = shape.rank(); axis-- > 0; ordinal /= shape[axis]) coordinates[axis] = ordinal % shape[axis];
  return coordinates;
}

inline std::uint64_t ordinal_of(const Shape& coordinates, const Shape& shape) {
  std::uint64_t ordinal = 0;
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) ordinal = ordinal * shape[axis] + coordinates[axis];
  return ordinal;
}

}  // namespace slab5::tool
