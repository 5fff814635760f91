// Decides which other files a file may lead to, and where they are.
#pragma once

#include <slab5/file_options.hpp>
#include <slab5/locator.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "lib/driver/system.hpp"
#include "lib/thread/mutex.hpp"

namespace slab5::internal {

/// Null for a file of the local file system.
inline const Locator* locator_of(const FileOptions& options) {
  return kHasFileSystem && options.driver ? options.driver->locator() : nullptr;
}

/// A URL may hold credentials, which errors must not.
inline std::string shown_name(std::string_view path, const FileOptions& options) {
  const Locator* const locator = locator_of(options);
  return locator != nullptr ? locator->shown_name(path) : std::string(path);
}

/// Made for a file that the caller opens, and shared by every file that it leads to, so that a chain of links cannot
/// widen what is permitted. It is thread-safe.
class ExternalPaths {
 public:
  /// Permits nothing.
  ExternalPaths() = default;
  /// `path` is that of the caller's file, or empty if it has none. Relative names are fixed against the working
  /// directory now; the file system is not asked until a name is resolved. With a `locator`, which must outlive it,
  /// it never is.
  ExternalPaths(std::string_view path, const ExternalAccess& access, const Locator* locator = nullptr);

  /// The absolute path of the caller's file, or empty.
  [[nodiscard]] const std::string& origin() const { return origin_; }
  /// Whether a result of resolve() is the caller's file.
  [[nodiscard]] bool is_origin(std::string_view path) const { return path == real_origin(); }

  /// Finds the file that `name` stands for in the file at `holder`, which is origin() or an earlier result.
  /// Gives the path of a regular file, absolute and free of symlinks, or ErrorCode::denied or not_found.
  Result<std::string> resolve(ExternalUse use, std::string_view holder, std::string_view name) const;

  /// The same for external raw storage. With `may_be_new` the file need not exist yet, only its directory.
  Result<std::string> resolve_raw(std::string_view name, bool may_be_new) const;

 private:
  using Paths = std::vector<std::string>;

  /// Empty if it cannot be found. Once it has been, it stays as it is.
  [[nodiscard]] std::string_view real_origin() const;
  /// The directory that the origin was named in and, if that name is a symlink, the one that it lies in.
  void add_origin_directories(Paths& directories) const;
  /// What resolve() gives in the usual case: a file that lies beside the origin, and no other place to look. Else
  /// empty.
  [[nodiscard]] std::string find_beside_origin(ExternalUse use, std::string_view holder, std::string_view name) const;
  /// The first candidate that is a regular file within one of the trees.
  Result<std::string> first_permitted(std::string_view name, const Paths& candidates, const Paths& trees) const;
  /// `path` is canonical.
  [[nodiscard]] bool lies_in_any(std::string_view path, const Paths& trees) const;

  const Locator* locator_ = nullptr;
  std::string origin_;
  std::vector<std::string> directories_;
  std::string raw_directory_;

  // Resolving a path takes a system call for each component, so these results are remembered.
  mutable Mutex mutex_;
  mutable std::string real_origin_;
  /// The tree in which the last permitted file lay, as it was given and as it was resolved, with a '/' at its end.
  mutable std::string last_tree_;
  mutable std::string last_root_;
};

}  // namespace slab5::internal
