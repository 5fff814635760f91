// References as the paths that they lead to.
#pragma once

#include <optional>
#include <slab5/file.hpp>
#include <string>
#include <unordered_map>

#include "frame/walk.hpp"
#include "values/element_format.hpp"

namespace slab5::tool {

/// It walks a file when it is first asked for a path in it.
class ReferencePaths {
 public:
  /// The first path by name of an object in the file of `holder`, if a link leads to it.
  std::optional<std::string> find(const Object& holder, Address address);
  /// The same, or else "#1400".
  std::string path_of(const Object& holder, Address address);
  /// Gives "/path", "/path@attribute" or "/path (region)". It borrows this object.
  ReferenceNamer namer(const Object& holder);

 private:
  /// By the files' names.
  std::unordered_map<std::string, Walk> walks_;
};

}  // namespace slab5::tool
