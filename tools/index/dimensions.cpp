#include "index/dimensions.hpp"

#include <algorithm>
#include <slab5/slab5.hpp>

namespace slab5::tool {
namespace {

/// Empty if the file gives the axis none.
std::string stated_dimension(const Dataset& dataset, std::string_view name, std::size_t axis, const Walk& file) {
  if (axis == 0 && is_scale(dataset).value_or(false)) return std::string(name);
  for (const Dataset& scale : attached_scales(dataset, axis).value_or(std::vector<Dataset>())) {
    if (const std::optional<std::string> path = file.path_of(scale.address()))
      return path->substr(path->rfind('/') + 1);
  }
  return axis_label(dataset, axis).value_or("");
}

}  // namespace

std::vector<std::string> DimensionNames::of(const Dataset& dataset, std::string_view name, const Shape& shape,
                                            const Walk& file) {
  std::vector<std::string> names;
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    std::string stated = stated_dimension(dataset, name, axis, file);
    const bool fits = !stated.empty() && lengths_.try_emplace(stated, shape[axis]).first->second == shape[axis];
    names.push_back(fits ? std::move(stated) : phony_name(shape[axis], names));
  }
  return names;
}

std::string DimensionNames::phony_name(std::uint64_t length, const std::vector<std::string>& taken) {
  std::vector<std::string>& known = phony_names_[length];
  for (const std::string& name : known) {
    if (std::find(taken.begin(), taken.end(), name) == taken.end()) return name;
  }
  for (;;) {
    const std::string name = "phony_dim_" + std::to_string(phony_count_++);
    if (lengths_.try_emplace(name, length).second) return known.emplace_back(name);
  }
}

}  // namespace slab5::tool
