// Opens the files that slab5 needs in the course of a call: virtual sources, raw storage, and the targets of links.
#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <slab5/file_resolver.hpp>
#include <vector>

#include "capi/base/threads.hpp"
#include "capi/file/external_paths.hpp"

namespace slab5::capi {

class SharedFile;

/// While it lives, the files that this thread's calls lead to are found with the list's prefixes.
class PrefixScope {
 public:
  explicit PrefixScope(const DatasetAccess& access) : outer_(std::exchange(current_, &access)) {}
  PrefixScope(const PrefixScope&) = delete;
  PrefixScope& operator=(const PrefixScope&) = delete;
  ~PrefixScope() { current_ = outer_; }

  /// The defaults if there is no scope.
  static const DatasetAccess& current();

 private:
  static inline thread_local const DatasetAccess* current_ = nullptr;
  const DatasetAccess* outer_;
};

/// One file's. It keeps the files that it has opened last.
class Resolver final : public FileResolver {
 public:
  /// `intent` and `access` are those of that file.
  Resolver(ExternalPaths paths, unsigned intent, std::shared_ptr<const FileAccess> access)
      : paths_(std::move(paths)), intent_(intent), access_(std::move(access)) {}

  [[nodiscard]] const ExternalPaths& paths() const { return paths_; }
  Result<File> open_file(const ExternalName& name) override;
  Result<std::string> find_raw_file(std::string_view name, Access access) override;

  [[nodiscard]] std::vector<std::shared_ptr<SharedFile>> kept_files() const;
  /// Closes the files that nothing else uses, and reports the first failure of any such close.
  Result<void> release_files();

 private:
  /// Takes over one hold on `file`.
  void keep(const std::shared_ptr<SharedFile>& file);

  ExternalPaths paths_;
  unsigned intent_;
  std::shared_ptr<const FileAccess> access_;

  mutable Mutex mutex_;
  /// The one that was used last comes first.
  std::list<std::shared_ptr<SharedFile>> kept_;
  Result<void> failed_close_;
};

/// The list for a file that one with `access` leads to. An image or a driver of the program's has only the one file.
FileAccess inherited_access(const FileAccess& access);

}  // namespace slab5::capi
