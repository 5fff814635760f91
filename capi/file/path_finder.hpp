// Finds a path to an object that the program has reached without one, such as by a reference.
#pragma once

#include <cstdint>
#include <memory>
#include <slab5/file.hpp>
#include <string>
#include <unordered_map>

#include "capi/base/threads.hpp"

namespace slab5::capi {

/// Whether `path` names `object` now.
bool leads_to(const File& file, const std::string& path, const Object& object);

/// One file's. A search visits the whole file, so a program that asks often gets its answers from a table of all paths.
class PathFinder {
 public:
  /// Empty if no hard link leads to the object.
  std::string find(const Object& object);

 private:
  using Paths = std::unordered_map<std::uint64_t, std::string>;

  Mutex mutex_;
  /// By address. It may be out of date.
  std::shared_ptr<const Paths> paths_;
  std::uint64_t searches_ = 0;
};

}  // namespace slab5::capi
