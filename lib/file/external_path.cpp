#include "lib/file/external_path.hpp"

#include <algorithm>

#include "format/base/failure.hpp"
#include "lib/driver/path.hpp"

namespace slab5::internal {
namespace {

using Paths = std::vector<std::string>;

#ifdef _WIN32
constexpr char kPrefixSeparator = ';';
#else
constexpr char kPrefixSeparator = ':';
#endif

std::string fixed_path(std::string_view path) { return path.empty() ? "" : absolute_path(path).value_or(""); }

const char* prefix_variable(ExternalUse use) {
  return use == ExternalUse::link ? "HDF5_EXT_PREFIX" : "HDF5_VDS_PREFIX";
}

/// The entries of the use's environment variable. A leading ${ORIGIN} is the directory of `file`.
Paths prefixes_from_environment(ExternalUse use, std::string_view file) {
  constexpr std::string_view kOrigin = "${ORIGIN}";
  const std::string list = environment_variable(prefix_variable(use)).value_or("");
  Paths prefixes;
  for (std::string_view rest = list; !rest.empty();) {
    const std::string_view entry = rest.substr(0, rest.find(kPrefixSeparator));
    rest.remove_prefix(std::min(entry.size() + 1, rest.size()));
    if (!entry.starts_with(kOrigin)) {
      prefixes.emplace_back(entry);
    } else if (!file.empty()) {
      prefixes.push_back(join({directory_of(file), "/", entry.substr(kOrigin.size())}));
    }
  }
  return prefixes;
}

Error refuse_outside(std::string_view name) {
  return fail(ErrorCode::denied, {"the file \"", name, "\" lies outside the permitted directories"});
}

}  // namespace

ExternalPaths::ExternalPaths(std::string_view path, const ExternalAccess& access, const Locator* locator)
    : locator_(locator) {
  if (!kHasLinkedFiles) return;
  origin_ = locator_ != nullptr ? std::string(path) : fixed_path(path);
  raw_directory_ = fixed_path(access.raw_directory);
  for (const std::string& directory : access.directories) directories_.push_back(fixed_path(directory));
}

std::string_view ExternalPaths::real_origin() const {
  if (locator_ != nullptr) return origin_;
  const Guard guard(mutex_);
  if (real_origin_.empty() && !origin_.empty()) real_origin_ = canonical_path(origin_).value_or("");
  return real_origin_;
}

void ExternalPaths::add_origin_directories(Paths& directories) const {
  if (origin_.empty()) return;
  directories.emplace_back(directory_of(origin_));
  const std::string_view real = real_origin();
  if (!real.empty() && directory_of(real) != directories.back()) directories.emplace_back(directory_of(real));
}

bool ExternalPaths::lies_in_any(std::string_view path, const Paths& trees) const {
  const Guard guard(mutex_);
  if (!last_root_.empty() && path.starts_with(last_root_) &&
      std::find(trees.begin(), trees.end(), last_tree_) != trees.end())
    return true;
  for (const std::string& tree : trees) {
    std::string root = canonical_path(tree).value_or("");
    if (root.empty()) continue;
    if (!root.ends_with('/')) root += '/';
    if (!path.starts_with(root)) continue;
    // A relative entry of an environment variable means another tree after a change of the working directory.
    if (is_absolute(tree)) {
      last_tree_ = tree;
      last_root_ = std::move(root);
    }
    return true;
  }
  return false;
}

Result<std::string> ExternalPaths::first_permitted(std::string_view name, const Paths& candidates,
                                                   const Paths& trees) const {
  std::optional<Error> refusal;
  for (const std::string& candidate : candidates) {
    Result<std::string> path = canonical_path(candidate);
    if (!path) continue;
    if (!lies_in_any(*path, trees)) {
      refusal = refuse_outside(name);
    } else if (!is_regular_file(*path)) {
      // Opening a pipe or a device could block, or act on it.
      refusal = fail(ErrorCode::denied, {"\"", name, "\" is not a regular file"});
    } else {
      return path;
    }
  }
  return refusal ? *refusal : fail(ErrorCode::not_found, {"the file \"", name, "\" was not found"});
}

std::string ExternalPaths::find_beside_origin(ExternalUse use, std::string_view holder, std::string_view name) const {
  if (name.starts_with("./")) name.remove_prefix(2);
  if (!directories_.empty() || name != last_component(name) || environment_variable(prefix_variable(use))) return {};
  // The path is canonical if its directory is, and its last part is no symlink.
  const std::string_view directory = directory_of(origin_);
  if (origin_.empty() || directory_of(holder) != directory || directory_of(real_origin()) != directory) return {};
  std::string path(directory);
  if (!path.ends_with('/')) path += '/';
  path += name;
  return is_plain_file(path) ? std::move(path) : std::string();
}

Result<std::string> ExternalPaths::resolve(ExternalUse use, std::string_view holder, std::string_view name) const {
  if (locator_ != nullptr) return locator_->locate(origin_, holder, name);
  if (std::string beside = kFavoursSpeed ? find_beside_origin(use, holder, name) : ""; !beside.empty()) return beside;
  // What is permitted never depends on the holder, which only says where to look.
  Paths trees = prefixes_from_environment(use, origin_);
  trees.insert(trees.end(), directories_.begin(), directories_.end());
  add_origin_directories(trees);
  std::erase(trees, "");
  if (trees.empty()) return refuse_outside(name);

  Paths places = prefixes_from_environment(use, holder);
  places.insert(places.end(), directories_.begin(), directories_.end());
  if (holder == origin_) {
    add_origin_directories(places);
  } else {
    places.emplace_back(directory_of(holder));
  }
  places.emplace_back(".");
  Paths candidates;
  if (is_absolute(name)) candidates.emplace_back(name);
  for (const std::string& place : places) {
    if (!place.empty()) candidates.push_back(join({place, "/", is_absolute(name) ? last_component(name) : name}));
  }
  return first_permitted(name, candidates, trees);
}

Result<std::string> ExternalPaths::resolve_raw(std::string_view name, bool may_be_new) const {
  if (raw_directory_.empty()) {
    return fail(ErrorCode::denied, {"the elements lie in the external file \"", name,
                                    "\", and no directory has been permitted for external storage"});
  }
  if (locator_ != nullptr) return locator_->locate(origin_, origin_, name);
  const Paths trees{raw_directory_};
  Paths candidates{is_absolute(name) ? std::string(name) : join({raw_directory_, "/", name})};
  if (!is_absolute(name) && !origin_.empty()) {
    const Result<std::string> beside = canonical_path(join({directory_of(origin_), "/", name}));
    if (beside && lies_in_any(*beside, trees)) candidates.push_back(*beside);
  }
  Result<std::string> found = first_permitted(name, candidates, trees);
  if (found || !may_be_new || found.error().code() != ErrorCode::not_found) return found;

  const Result<std::string> directory = canonical_path(directory_of(candidates.front()));
  if (!directory) return found;
  std::string path = join({*directory, directory->ends_with('/') ? "" : "/", last_component(name)});
  // A name that exists and yet was not found is a symlink, which could lead anywhere once its target is made.
  if (!lies_in_any(path, trees) || name_exists(path)) return refuse_outside(name);
  return path;
}

}  // namespace slab5::internal
