// Compares two trees of objects, and prints what differs.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "diff/values.hpp"
#include "frame/output.hpp"

namespace slab5::tool {

/// A link in one of the files.
struct DiffPlace {
  Group parent;
  Link link;
  std::string path;
};

struct DiffSettings {
  /// The files, as they may be shown.
  std::array<std::string, 2> names{};
  /// Paths that start at the groups being compared.
  std::vector<std::string> excluded{};
  bool quiet = false;
  /// What is equal is named too.
  bool verbose = false;
  /// Each value that differs is printed.
  bool report = false;
};

/// Says whether anything differs.
Result<bool> compare_places(const DiffPlace& left, const DiffPlace& right, DiffSettings settings, ValueComparer& values,
                            Output& out);

}  // namespace slab5::tool
