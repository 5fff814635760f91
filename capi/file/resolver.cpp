#include "capi/file/resolver.hpp"

#include <algorithm>

#include "capi/driver/registry.hpp"
#include "capi/file/shared_file.hpp"
#include "capi/properties/list.hpp"

namespace slab5::capi {

const DatasetAccess& PrefixScope::current() {
  return current_ != nullptr ? *current_ : *settings<DatasetAccess>(H5P_DEFAULT);
}

FileAccess inherited_access(const FileAccess& access) {
  FileAccess inherited = access;
  if (access.image != nullptr || driver_of(access).driver().foreign) inherited.driver = nullptr;
  inherited.image = nullptr;
  inherited.recovers = false;
  inherited.close_degree = H5F_CLOSE_DEFAULT;
  return inherited;
}

Result<File> Resolver::open_file(const ExternalName& name) {
  try {
    const DatasetAccess& list = PrefixScope::current();
    const std::string& prefix = name.use == ExternalUse::link ? list.external_prefix : list.virtual_prefix;
    const FileAccess access = inherited_access(*access_);
    SLAB5_TRY_ASSIGN(const std::string& path, paths_.find_file(name.use, name.file, prefix, access));
    SLAB5_TRY_ASSIGN(const auto& file, SharedFile::reach(path, intent_, access, paths_, SharedFile::Claim::hold));
    keep(file);
    return file->file();
  } catch (...) {
    return Error(ErrorCode::unsupported, "the file \"" + std::string(name.file) + "\" cannot be opened with this list");
  }
}

Result<std::string> Resolver::find_raw_file(std::string_view name, Access /*access*/) {
  return paths_.find_raw_file(name, PrefixScope::current().external_storage_prefix);
}

void Resolver::keep(const std::shared_ptr<SharedFile>& file) {
  // Each has a descriptor and caches of its own.
  constexpr std::size_t kMostKept = 64;
  std::shared_ptr<SharedFile> released;
  std::unique_lock lock(mutex_);
  if (const auto known = std::find(kept_.begin(), kept_.end(), file); known != kept_.end()) {
    released = file;
    kept_.erase(known);
  } else if (kept_.size() == kMostKept) {
    released = std::move(kept_.back());
    kept_.pop_back();
  }
  kept_.push_front(file);
  lock.unlock();
  const Result<void> closed = released != nullptr ? released->release_hold() : Result<void>();
  lock.lock();
  if (failed_close_) failed_close_ = closed;
}

std::vector<std::shared_ptr<SharedFile>> Resolver::kept_files() const {
  const std::lock_guard lock(mutex_);
  return {kept_.begin(), kept_.end()};
}

Result<void> Resolver::release_files() {
  std::unique_lock lock(mutex_);
  const auto released = std::exchange(kept_, {});
  Result<void> result = failed_close_;
  lock.unlock();
  for (const auto& file : released) {
    if (Result<void> closed = file->release_hold(); result) result = std::move(closed);
  }
  return result;
}

}  // namespace slab5::capi
