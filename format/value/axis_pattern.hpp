// A hyperslab along one axis.
#pragma once

#include <algorithm>
#include <optional>
#include <slab5/selection.hpp>

#include "format/base/arithmetic.hpp"

namespace slab5::internal {

struct AxisPattern {
  std::uint64_t start = 0;
  std::uint64_t count = 1;
  std::uint64_t stride = 1;
  std::uint64_t block = 1;

  /// The start, count, stride and block of `slab` along `axis`.
  static AxisPattern of(const Selection& slab, std::size_t axis) {
    const std::uint64_t* const numbers = slab.coordinates().data() + axis;
    const std::size_t rank = slab.rank();
    return {numbers[0], numbers[rank], numbers[2 * rank], numbers[3 * rank]};
  }
  void append_to(Hyperslab& slab) const {
    slab.start.push_back(start);
    slab.count.push_back(count);
    slab.stride.push_back(stride);
    slab.block.push_back(block);
  }

  [[nodiscard]] bool empty() const { return count == 0 || block == 0; }
  [[nodiscard]] bool is_unlimited() const { return count == unlimited || block == unlimited; }
  [[nodiscard]] std::uint64_t size() const { return checked_multiply(count, block); }
  /// One past the last element of a pattern that is not empty, or kOverflow.
  [[nodiscard]] std::uint64_t end() const {
    return checked_add(checked_add(start, checked_multiply(count - 1, stride)), block);
  }
  /// The same elements, with blocks that touch joined into one unless their count is unlimited.
  [[nodiscard]] AxisPattern joined() const {
    return count == 1 || (stride == block && count != unlimited) ? AxisPattern{start, 1, 1, size()} : *this;
  }

  /// The number of its elements below `position`.
  [[nodiscard]] std::uint64_t size_below(std::uint64_t position) const {
    if (position <= start || empty()) return 0;
    const std::uint64_t whole = count == 1 ? 0 : std::min((position - start) / stride, count - 1);
    return whole * block + std::min(position - start - whole * stride, block);
  }
  /// Where its element number `index` lies.
  [[nodiscard]] std::uint64_t position_of(std::uint64_t index) const {
    return checked_add(checked_add(start, checked_multiply(index / block, stride)), index % block);
  }
  /// Its elements from number `first` up to number `end`, unless that cuts one of several blocks.
  [[nodiscard]] std::optional<AxisPattern> slice(std::uint64_t first, std::uint64_t end) const {
    if (first >= end) return AxisPattern{.count = 0};
    if (stride == block || first / block == (end - 1) / block) {
      return AxisPattern{.start = position_of(first), .block = end - first};
    }
    if (first % block != 0 || end % block != 0) return std::nullopt;
    return AxisPattern{position_of(first), (end - first) / block, stride, block};
  }

  bool operator==(const AxisPattern&) const = default;
};

}  // namespace slab5::internal
