// Finds a datatype's members or enumerators by name.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "format/base/sort.hpp"

namespace slab5::internal {

/// It borrows the list.
template <class Named>
class NameIndex {
 public:
  explicit NameIndex(std::span<const Named> list) : sorted_(list.size()) {
    std::transform(list.begin(), list.end(), sorted_.begin(), [](const Named& item) { return &item; });
    sort_items(sorted_, [](const Named* a, const Named* b) { return a->name < b->name; });
  }

  /// Null if there is none.
  [[nodiscard]] const Named* find(std::string_view name) const {
    const auto at =
        std::partition_point(sorted_.begin(), sorted_.end(), [&](const Named* item) { return item->name < name; });
    return at != sorted_.end() && (*at)->name == name ? *at : nullptr;
  }

 private:
  std::vector<const Named*> sorted_;
};

}  // namespace slab5::internal
