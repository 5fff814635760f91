// H5PL: the directories that are searched, and the search.
#include "capi/plugin/plugins.hpp"

#include <dlfcn.h>
#include <hdf5.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "capi/base/entry.hpp"
#include "capi/base/environment.hpp"
#include "capi/base/threads.hpp"

namespace slab5::capi {
namespace {

struct Plugins {
  Plugins() {
    if (std::getenv("HDF5_PLUGIN_PATH") == nullptr) directories = {"/usr/local/hdf5/lib/plugin"};
  }

  /// A plugin may call the library while it is loaded.
  RecursiveMutex mutex;
  std::vector<std::string> directories = split_list(environment_variable("HDF5_PLUGIN_PATH"));
  const bool are_forbidden = environment_variable("HDF5_PLUGIN_PRELOAD") == H5PL_NO_PLUGIN;
  unsigned kinds = are_forbidden ? 0 : H5PL_ALL_PLUGIN;
  /// By the paths of the libraries that have been tried. Null for one that is no filter.
  std::map<std::string, const void*> definitions;
};

Plugins& plugins() {
  static auto& all = *new Plugins;
  return all;
}

const void* load_filter_definition(const std::string& path) {
  void* const library = ::dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) return nullptr;
  auto* const type = reinterpret_cast<H5PL_type_t (*)()>(::dlsym(library, "H5PLget_plugin_type"));
  auto* const info = reinterpret_cast<const void* (*)()>(::dlsym(library, "H5PLget_plugin_info"));
  if (type != nullptr && info != nullptr && type() == H5PL_TYPE_FILTER) return info();
  ::dlclose(library);
  return nullptr;
}

std::vector<std::string> libraries_in(const std::string& directory) {
  std::vector<std::string> paths;
  std::error_code error;
  for (std::filesystem::directory_iterator at(directory, error), end; !error && at != end; at.increment(error)) {
    const std::string name = at->path().filename();
    if (name.starts_with("lib") && name.find(".so") != std::string::npos) paths.push_back(at->path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

/// The whole of a call on the list of directories.
template <class Work>
auto on_directories(Work work, const char* name = __builtin_FUNCTION()) {
  const auto locked = [&] {
    const std::lock_guard lock(plugins().mutex);
    return work(plugins().directories);
  };
  return entry(locked, Errors::clear, name);
}

}  // namespace

const void* find_filter_plugin(H5Z_filter_t id) {
  const std::lock_guard lock(plugins().mutex);
  if ((plugins().kinds & H5PL_FILTER_PLUGIN) == 0) return nullptr;
  for (const std::string& directory : std::vector(plugins().directories)) {
    for (const std::string& path : libraries_in(directory)) {
      const auto [known, is_new] = plugins().definitions.try_emplace(path);
      if (is_new) known->second = load_filter_definition(path);
      if (known->second != nullptr && static_cast<const H5Z_class2_t*>(known->second)->id == id) return known->second;
    }
  }
  return nullptr;
}

}  // namespace slab5::capi

using namespace slab5::capi;

herr_t H5PLget_loading_state(unsigned* kinds) {
  return on_directories([&](auto&) { *required(kinds, "kinds") = plugins().kinds; });
}

herr_t H5PLset_loading_state(unsigned kinds) {
  return on_directories([&](auto&) { plugins().kinds = plugins().are_forbidden ? 0 : kinds; });
}

herr_t H5PLsize(unsigned* count) {
  return on_directories([&](auto& list) { give(required(count, "count"), list.size()); });
}

ssize_t H5PLget(unsigned position, char* directory, size_t size) {
  return on_directories([&](auto& list) { return give_text(item_at(list, position), directory, size); });
}

herr_t H5PLprepend(const char* directory) {
  return on_directories([&](auto& list) { list.emplace(list.begin(), required_name(directory, "directory")); });
}

herr_t H5PLappend(const char* directory) {
  return on_directories([&](auto& list) { list.emplace_back(required_name(directory, "directory")); });
}

herr_t H5PLinsert(const char* directory, unsigned position) {
  return on_directories([&](auto& list) {
    if (position > 0) item_at(list, position);
    list.emplace(list.begin() + position, required_name(directory, "directory"));
  });
}

herr_t H5PLreplace(const char* directory, unsigned position) {
  return on_directories([&](auto& list) { item_at(list, position) = required_name(directory, "directory"); });
}

herr_t H5PLremove(unsigned position) {
  return on_directories([&](auto& list) {
    item_at(list, position);
    list.erase(list.begin() + position);
  });
}
