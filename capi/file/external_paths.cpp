#include "capi/file/external_paths.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <slab5/locator.hpp>
#include <vector>

#include "capi/base/environment.hpp"
#include "capi/base/threads.hpp"
#include "capi/driver/registry.hpp"

namespace slab5::capi {
namespace {

namespace fs = std::filesystem;
using Directories = std::vector<std::string>;

/// These three give an empty path for an empty one, and if they fail.
std::string absolute_of(const std::string& path) {
  if (path.empty() || path.starts_with('/')) return path;
  // Each fs::path is split into its parts, which would be a tenth of the work of opening a file.
  const std::unique_ptr<char, void (*)(void*)> directory(::getcwd(nullptr, 0), std::free);
  if (directory == nullptr) return {};
  const std::string start = directory.get();
  return start + (start.ends_with('/') ? "" : "/") + path;
}

std::string plain_of(const std::string& path) {
  std::string absolute = absolute_of(path);
  const bool is_plain = absolute.find("/.") == std::string::npos && absolute.find("//") == std::string::npos;
  return is_plain ? absolute : fs::path(absolute).lexically_normal().string();
}

/// With the slash at its end. `file` is absolute.
std::string directory_of(const std::string& file) { return file.substr(0, file.rfind('/') + 1); }

/// Without symbolic links. The file need not exist.
fs::path real_of(const fs::path& path) {
  std::error_code error;
  return path.empty() ? path : fs::weakly_canonical(absolute_of(path), error);
}

/// The files that the program has named.
class NamedFiles {
 public:
  static NamedFiles& of_process() {
    static auto& named = *new NamedFiles;
    return named;
  }

  void add(const std::string& path) {
    const std::lock_guard lock(mutex_);
    const std::size_t field = path.find("%b");
    field == std::string::npos ? paths_.insert(path) : series_.insert(path.substr(0, field));
  }

  bool has(const std::string& path) const {
    const auto is_of = [&](const std::string& start) {
      return path.starts_with(start) && path.find_first_of("0123456789", start.size()) == start.size();
    };
    const std::lock_guard lock(mutex_);
    return paths_.contains(path) || std::any_of(series_.begin(), series_.end(), is_of);
  }

 private:
  mutable Mutex mutex_;
  std::set<std::string> paths_;
  /// What comes before the number in the name of a series.
  std::set<std::string> series_;
};

/// A leading ${ORIGIN} is the directory of `file`. The result is empty if there is no such file.
std::string with_origin(const std::string& prefix, const std::string& file) {
  constexpr std::string_view kOrigin = "${ORIGIN}";
  if (!prefix.starts_with(kOrigin)) return prefix;
  return file.empty() ? "" : fs::path(file).parent_path().string() + "/" + prefix.substr(kOrigin.size());
}

Directories with_origin(Directories prefixes, const std::string& file) {
  for (std::string& prefix : prefixes) prefix = with_origin(prefix, file);
  return prefixes;
}

/// The directory that the file was named in and, if that name is a symbolic link, the one that it lies in.
void add_directories_of(const std::string& file, Directories& directories) {
  if (file.empty()) return;
  directories.push_back(fs::path(file).parent_path());
  std::error_code error;
  if (fs::is_symlink(file, error)) directories.push_back(real_of(file).parent_path());
}

Result<void> check_permitted(std::string_view name, const fs::path& path, Directories trees) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  // Opening a pipe or a device could block, or act on it. A link that dangles could lead anywhere once it is written.
  const bool is_ordinary = fs::exists(status) ? fs::is_regular_file(status) : !fs::is_symlink(path, error);
  if (NamedFiles::of_process().has(plain_of(path))) return {};
  if (!is_ordinary) return Error(ErrorCode::denied, "\"" + std::string(name) + "\" is not a regular file");
  const std::string real = real_of(path);
  const Directories allowed = split_list(environment_variable("SLAB5_ALLOW_DIRS"));
  trees.insert(trees.end(), allowed.begin(), allowed.end());
  const auto holds_it = [&](const std::string& tree) {
    return !tree.empty() && real.starts_with((real_of(tree) / "").string());
  };
  if (std::any_of(trees.begin(), trees.end(), holds_it)) return {};
  return Error(ErrorCode::denied, "the file \"" + std::string(name) +
                                      "\" lies outside the permitted directories; SLAB5_ALLOW_DIRS lists more of them");
}

/// The path of `name` if that is a regular file, and leads down from the directory of `file` without a symbolic link.
/// It then lies in that tree, which is much cheaper to tell than by resolving both paths.
std::optional<std::string> find_plainly_below(const std::string& file, std::string_view name) {
  std::string path = directory_of(file);
  for (std::size_t first = 0; first < name.size(); path += '/') {
    const std::string_view part = name.substr(first, name.find('/', first) - first);
    first += part.size() + 1;
    struct stat status {};
    if (part.empty() || part == ".." || ::lstat(path.append(part).c_str(), &status) != 0) break;
    if (first > name.size() && S_ISREG(status.st_mode)) return path;
    if (!S_ISDIR(status.st_mode)) break;
  }
  return {};
}

bool is_remote_path(const std::string& path) {
  const std::size_t scheme_end = path.find("://");
  return scheme_end != std::string::npos && path.find('/') > scheme_end;
}

std::string fixed_name(const std::string& path) { return is_remote_path(path) ? path : absolute_of(path); }

Error refuse_local(std::string_view name) {
  return {ErrorCode::denied, "a remote file cannot lead to the local file \"" + std::string(name) + "\""};
}

}  // namespace

ExternalPaths::ExternalPaths(const std::string& path) : path_(fixed_name(path)), origin_(path_) {}

ExternalPaths::ExternalPaths(const std::string& path, const ExternalPaths& holder)
    : path_(fixed_name(path)), origin_(holder.origin_) {}

std::string ExternalPaths::expanded(const std::string& prefix) const { return with_origin(prefix, path_); }

void ExternalPaths::permit(std::string_view name) const {
  NamedFiles::of_process().add(plain_of(std::string(name)));
  if (!path_.empty() && !name.starts_with('/'))
    NamedFiles::of_process().add(plain_of(directory_of(path_).append(name)));
}

Result<std::string> ExternalPaths::find_file(ExternalUse use, std::string_view name, const std::string& prefix,
                                             const FileAccess& access) const {
  if (is_remote_path(origin_)) {
    const DriverChoice factory = driver_of(access).factory(access);
    return factory->locator() != nullptr ? factory->locator()->locate(origin_, path_, name) : refuse_local(name);
  }
  Directories prefixes =
      split_list(environment_variable(use == ExternalUse::link ? "HDF5_EXT_PREFIX" : "HDF5_VDS_PREFIX"));
  if (prefixes.empty() && prefix.empty() && !path_.empty() && path_ == origin_) {
    const std::optional<std::string> below = find_plainly_below(path_, name);
    if (below && driver_of(access).member_name(*below, 0) == *below) return *below;
  }
  prefixes.push_back(prefix);
  Directories trees = with_origin(prefixes, origin_);
  add_directories_of(origin_, trees);
  Directories places = with_origin(prefixes, path_);
  add_directories_of(path_, places);
  places.emplace_back(".");

  const fs::path given(name);
  std::vector<fs::path> candidates;
  if (given.is_absolute()) candidates.push_back(given);
  for (const std::string& place : places) {
    if (!place.empty()) candidates.push_back(place / (given.is_absolute() ? given.filename() : given));
  }
  std::optional<Error> refusal;
  for (const fs::path& candidate : candidates) {
    const std::string first_member = driver_of(access).member_name(candidate, 0);
    if (std::error_code error; !fs::exists(first_member, error)) continue;
    const Result<void> permitted =
        NamedFiles::of_process().has(plain_of(candidate)) ? Result<void>() : check_permitted(name, first_member, trees);
    if (permitted) return candidate.string();
    refusal = permitted.error();
  }
  return refusal.value_or(Error(ErrorCode::not_found, "the file \"" + std::string(name) + "\" was not found"));
}

Result<std::string> ExternalPaths::find_raw_file(std::string_view name, const std::string& prefix) const {
  if (is_remote_path(origin_)) return refuse_local(name);
  const std::string_view from_environment = environment_variable("HDF5_EXTFILE_PREFIX");
  const std::string chosen = from_environment.empty() ? prefix : std::string(from_environment);
  const fs::path path = fs::path(with_origin(chosen, path_)) / name;
  SLAB5_TRY(check_permitted(name, path, {with_origin(chosen, origin_)}));
  return path.string();
}

}  // namespace slab5::capi
