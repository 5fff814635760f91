// What a check against NeXus's definitions finds.
#pragma once

#include <set>
#include <slab5/file.hpp>
#include <string>
#include <tuple>

#include "nexus/definitions.hpp"

namespace slab5::tool {

struct NexusFinding {
  /// Of the object, or "PATH@NAME" of an attribute. A missing member has the path that it should have.
  std::string path;
  /// Or else it is a warning.
  bool is_error;
  std::string message;

  bool operator<(const NexusFinding& other) const {
    return std::tie(path, is_error, message) < std::tie(other.path, other.is_error, other.message);
  }
};

/// Sorted by path. What a base class and an application definition both find is there once.
using NexusFindings = std::set<NexusFinding>;

/// Holds each group against its base class, and each entry that has a "definition" against that.
Result<NexusFindings> check_nexus(const File& file, Definitions& definitions);

}  // namespace slab5::tool
