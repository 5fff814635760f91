// The names of datasets' axes, by which xarray matches them.
#pragma once

#include <map>
#include <slab5/dataset.hpp>
#include <string>
#include <vector>

#include "frame/walk.hpp"

namespace slab5::tool {

/// For the datasets of one group, in which a name stands for one length.
class DimensionNames {
 public:
  /// An axis has the name of its dimension scale, whose path `file` knows, or else its label. The others are named
  /// "phony_dim_N" by their length, as in netCDF. `shape` may have more axes than the dataset.
  std::vector<std::string> of(const Dataset& dataset, std::string_view name, const Shape& shape, const Walk& file);

 private:
  std::string phony_name(std::uint64_t length, const std::vector<std::string>& taken);

  std::map<std::string, std::uint64_t> lengths_;
  std::map<std::uint64_t, std::vector<std::string>> phony_names_;
  std::size_t phony_count_ = 0;
};

}  // namespace slab5::tool
