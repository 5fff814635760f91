#include "format/base/sort.hpp"

namespace slab5::internal {

void heap_sort(std::size_t count, FunctionRef<bool(std::size_t, std::size_t)> less,
               FunctionRef<void(std::size_t, std::size_t)> swap) {
  const auto sink = [&](std::size_t parent, std::size_t end) {
    while (parent < end / 2) {
      std::size_t child = 2 * parent + 1;
      if (child + 1 < end && less(child, child + 1)) ++child;
      if (!less(parent, child)) return;
      swap(parent, child);
      parent = child;
    }
  };
  for (std::size_t parent = count / 2; parent > 0;) sink(--parent, count);
  for (std::size_t end = count; end > 1;) {
    swap(0, --end);
    sink(0, end);
  }
}

}  // namespace slab5::internal
