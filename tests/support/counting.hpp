// Values that show where they belong.
#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace slab5::test {

inline std::vector<int> counting(std::uint64_t count, int first = 0) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

}  // namespace slab5::test
