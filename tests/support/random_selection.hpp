// Random selections, each with the offsets of its elements as a plain loop finds them.
#pragma once

#include <random>
#include <slab5/selection.hpp>
#include <vector>

namespace slab5::test {

struct KnownSelection {
  Selection selection{};
  /// Row-major, in the order of the transfer.
  std::vector<std::uint64_t> offsets{};
};

/// From `low` to `high`, both included. Unlike the standard's distributions it is the same in every library.
inline std::uint64_t between(std::mt19937& random, std::uint64_t low, std::uint64_t high) {
  return low + random() % (high - low + 1);
}

inline Shape coordinates_of(std::uint64_t offset, Shape extent) {
  for (std::size_t axis = extent.rank(); axis-- > 0;) {
    const std::uint64_t size = extent[axis];
    extent[axis] = offset % size;
    offset /= size;
  }
  return extent;
}

inline Hyperslab random_hyperslab(std::mt19937& random, const Shape& extent) {
  Hyperslab slab;
  for (const std::uint64_t size : extent) {
    const bool whole = random() % 4 == 0;
    const std::uint64_t start = whole ? 0 : between(random, 0, size - 1);
    const std::uint64_t block = whole ? size : random() % 3 == 0 ? 1 : between(random, 1, (size - start + 1) / 2);
    const std::uint64_t stride = block + (random() % 2 == 0 ? 0 : between(random, 1, 1 + size / 3));
    slab.start.push_back(start);
    slab.block.push_back(block);
    slab.stride.push_back(stride);
    const std::uint64_t most = 1 + (size - start - block) / stride;
    slab.count.push_back(random() % 2 == 0 ? most : between(random, 1, most));
  }
  return slab;
}

inline bool slab_contains(const Hyperslab& slab, const Shape& point) {
  for (std::size_t axis = 0; axis < point.rank(); ++axis) {
    const std::uint64_t distance = point[axis] - slab.start[axis];
    if (point[axis] < slab.start[axis] || distance / slab.stride[axis] >= slab.count[axis]) return false;
    if (distance % slab.stride[axis] >= slab.block[axis]) return false;
  }
  return true;
}

/// `count` points, which may repeat.
inline KnownSelection random_points(std::mt19937& random, const Shape& extent, std::size_t count) {
  KnownSelection known;
  std::vector<Shape> points;
  while (points.size() < count) {
    known.offsets.push_back(between(random, 0, extent.element_count() - 1));
    points.push_back(coordinates_of(known.offsets.back(), extent));
  }
  known.selection = Selection::points(points);
  return known;
}

/// All, points, a hyperslab, or the union of two.
inline KnownSelection random_selection(std::mt19937& random, const Shape& extent) {
  const std::uint64_t kind = extent.element_count() == 0 ? 0 : random() % 8;
  if (kind == 1) return random_points(random, extent, static_cast<std::size_t>(between(random, 1, 200)));
  KnownSelection known;
  std::vector<Hyperslab> slabs;
  if (kind > 1) known.selection = slabs.emplace_back(random_hyperslab(random, extent));
  if (kind > 5) known.selection = known.selection | slabs.emplace_back(random_hyperslab(random, extent));
  for (std::uint64_t offset = 0; offset < extent.element_count(); ++offset) {
    const Shape point = coordinates_of(offset, extent);
    if (slabs.empty() || slab_contains(slabs.front(), point) || slab_contains(slabs.back(), point)) {
      known.offsets.push_back(offset);
    }
  }
  return known;
}

/// A shape of one to four dimensions and about `elements` elements at most.
inline Shape random_shape(std::mt19937& random, std::uint64_t elements) {
  Shape shape;
  for (std::uint64_t left = between(random, 1, 4); left > 0; --left) {
    shape.push_back(between(random, 1, left == 1 ? elements : std::min<std::uint64_t>(elements, 24 / (left - 1))));
    elements /= shape[shape.rank() - 1];
  }
  return shape;
}

inline Shape random_tile(std::mt19937& random, Shape extent) {
  for (std::uint64_t& size : extent) {
    if (random() % 4 != 0) size = between(random, 1 + size / 16, random() % 2 == 0 ? size : 1 + size / 4);
  }
  return extent;
}

}  // namespace slab5::test
