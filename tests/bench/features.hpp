// The features whose time for an item is measured at two sizes.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace slab5::bench {

using Work = std::function<void(std::size_t count)>;

struct Feature {
  std::string name;
  std::string item;
  std::size_t count;
  /// It is not timed, and may be empty.
  Work prepare;
  Work run;
};

/// They keep their files in the current directory.
std::vector<Feature> make_features();

}  // namespace slab5::bench
