// Paths as text.
#include "lib/driver/path.hpp"

#include "format/base/failure.hpp"

namespace slab5::internal {
namespace {

#ifdef _WIN32
constexpr std::string_view kPathSeparators = "/\\:";
#else
constexpr std::string_view kPathSeparators = "/";
#endif

}  // namespace

bool is_absolute(std::string_view path) {
  const std::size_t first = path.find_first_of(kPathSeparators);
  return first == 0 || (first == 1 && path[first] == ':');
}

Result<std::string> absolute_path(std::string_view path) {
  if (is_absolute(path)) return std::string(path);
  SLAB5_TRY_BIND(const std::string& directory, working_directory());
  return join({directory, directory.ends_with('/') ? "" : "/", path});
}

std::string_view directory_of(std::string_view path) {
  const std::size_t last = path.find_last_of(kPathSeparators);
  if (last == std::string_view::npos) return ".";
  const bool is_root = !is_absolute({path.data(), last}) && is_absolute(path);
  return {path.data(), is_root ? last + 1 : last};
}

std::string_view last_component(std::string_view path) {
  path.remove_prefix(path.find_last_of(kPathSeparators) + 1);
  return path;
}

std::string staged_name(std::string_view name, unsigned number) {
  constexpr std::size_t kLongestStem = 120;
  const std::string stem =
      name.size() <= kLongestStem ? std::string(name) : join({std::hash<std::string_view>()(name)});
  return join({stem, ".slab5-partial", number});
}

std::string staged_path(std::string_view path) {
  const std::string_view name = last_component(path);
  return join({path.substr(0, path.size() - name.size()), staged_name(name, 0)});
}

}  // namespace slab5::internal
