// Finds the driver that a name calls for.
#include <slab5/drivers.hpp>

#include "lib/driver/file_set.hpp"
#include "lib/driver/path.hpp"
#include "lib/driver/system.hpp"

namespace slab5::internal {

Result<std::unique_ptr<Driver>> open_by_name(std::string_view path, Access access) {
  auto plain = open_system_file(path, access);
  if (plain || plain.error().code() != ErrorCode::not_found) return plain;
  if (!kHas<Feature::file_sets>) return plain;
  if (is_family_pattern(path)) return family()->open(path, access);
  const auto has_member = [&](std::string_view suffix) {
    const std::string member = join({path, suffix});
    return is_regular_file(member) || is_regular_file(staged_path(member));
  };
  for (const SplitOptions& names : {SplitOptions{}, SplitOptions{".meta", ".raw"}}) {
    if (has_member(names.metadata_suffix)) return split(names)->open(path, access);
  }
  if (has_member("-s.h5")) return multi()->open(path, access);
  return plain;
}

}  // namespace slab5::internal
