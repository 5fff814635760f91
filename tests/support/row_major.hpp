// The order of coordinates.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace slab5::test {

/// In place of vector's operator<, with which libstdc++ 12 compares too few bytes on a big-endian host.
struct RowMajorLess {
  bool operator()(std::span<const std::uint64_t> left, std::span<const std::uint64_t> right) const {
    return std::lexicographical_compare(left.begin(), left.end(), right.begin(), right.end());
  }
};

}  // namespace slab5::test
