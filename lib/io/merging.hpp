// Which ranges to fetch from a distant file in one request.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace slab5::internal {

/// The longest gap, up to `most`, for which merging neighbours moves no more than `waste` bytes that nobody wants.
/// The ranges have a `start` and a `size`, and are sorted.
template <class T>
std::uint64_t affordable_gap(std::span<const T> ranges, std::uint64_t most, std::uint64_t waste) {
  const auto is_affordable = [&](std::uint64_t longest) {
    std::uint64_t sum = 0;
    for (std::size_t at = 1; at < ranges.size(); ++at) {
      const std::uint64_t gap =
          ranges[at].start - std::min(ranges[at].start, ranges[at - 1].start + ranges[at - 1].size);
      if (gap <= longest) sum += gap;
    }
    return sum <= waste;
  };
  if (is_affordable(most)) return most;
  std::uint64_t low = 0;
  for (std::uint64_t high = most; high - low > 1;) {
    const std::uint64_t middle = low + (high - low) / 2;
    (is_affordable(middle) ? low : high) = middle;
  }
  return low;
}

}  // namespace slab5::internal
