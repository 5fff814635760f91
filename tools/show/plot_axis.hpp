// What the positions along one axis of a plot stand for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "parts/part.hpp"

namespace slab5::tool {

/// The "long_name" or else the name, and the "units" in brackets.
std::string quantity_name(const Part& part);

/// The coordinates from NeXus's "axes" or from a dimension scale, or else the indices.
class PlotAxis {
 public:
  /// For an axis of part.shape(). `group` is the one through which the part was found.
  PlotAxis(const Part& part, std::size_t axis, const Group& group);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::uint64_t size() const { return range_.count; }
  /// The coordinates at `count` positions from `first`. Those of a histogram's bins are their middles.
  Result<std::vector<double>> coordinates(std::uint64_t first, std::size_t count) const;

 private:
  Range range_;
  std::string name_;
  /// The whole of a dataset of one axis.
  std::optional<Part> scale_;
  bool has_bin_edges_ = false;
};

}  // namespace slab5::tool
