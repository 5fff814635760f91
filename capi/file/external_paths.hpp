// Finds the files that a file names, as libhdf5 does, and decides which of them it may lead to.
//
// A file leads to other HDF5 files only in its own directory tree, and to raw storage nowhere. Beyond that it leads to
// where the program itself has pointed a link, a mapping, raw storage or a prefix, and into SLAB5_ALLOW_DIRS.
// A remote file leads only to HDF5 files in its own tree of URLs.
#pragma once

#include <slab5/file_resolver.hpp>
#include <string>
#include <string_view>

#include "capi/properties/settings.hpp"

namespace slab5::capi {

class ExternalPaths {
 public:
  /// For a file that the program opens. `path` is empty if it has none.
  explicit ExternalPaths(const std::string& path);
  /// For one that `holder` has led to, so that a chain of links cannot widen what is permitted.
  ExternalPaths(const std::string& path, const ExternalPaths& holder);

  /// Permits what `name` can stand for in this file, from now on and from any file.
  void permit(std::string_view name) const;

  /// With the directory of this file for a leading ${ORIGIN}.
  [[nodiscard]] std::string expanded(const std::string& prefix) const;

  /// These fail with ErrorCode::denied or not_found. `prefix` is that of the access list, and `access` has the driver.
  Result<std::string> find_file(ExternalUse use, std::string_view name, const std::string& prefix,
                                const FileAccess& access) const;
  Result<std::string> find_raw_file(std::string_view name, const std::string& prefix) const;

 private:
  /// Both are absolute: this file's path, and that of the one that the program has opened.
  std::string path_;
  std::string origin_;
};

}  // namespace slab5::capi
