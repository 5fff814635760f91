// NeXus's rules for finding what to plot.
#pragma once

#include <optional>
#include <slab5/file.hpp>
#include <string>
#include <vector>

namespace slab5::tool {

/// A dataset, and the group that may name its axes.
struct Plottable {
  Group group;
  Dataset signal;
};

/// The signal of the NXdata group that the "default" attributes lead to from `group`. Where those are missing, it is
/// that of the first NXentry and NXdata that have one.
Result<Plottable> default_plot(const Group& group);

/// The names in an "axes" attribute, which is a list of strings or one string with ":" or "," between them.
std::vector<std::string> axis_names(const Object& holder);

/// The member of the group that has the coordinates along an axis of the signal.
std::optional<Dataset> nexus_axis(const Plottable& plot, std::size_t axis);

}  // namespace slab5::tool
