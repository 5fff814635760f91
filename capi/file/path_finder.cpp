#include "capi/file/path_finder.hpp"

#include <bit>
#include <slab5/slab5.hpp>

namespace slab5::capi {
namespace {

bool is_hard_link(const File& file, const std::string& path, const Object& object) {
  const Result<Link> link = file.link(path);
  return link && link->kind == LinkKind::hard && link->address == object.address();
}

/// The address alone could be that of an object in a file which has been mounted or linked on the way since.
bool is_still_its_path(const File& file, const std::string& path, const Object& object) {
  if (!is_hard_link(file, path, object)) return false;
  const Result<Object> there = file.object(path);
  return there && *there == object;
}

}  // namespace

// A group that was open before a file was mounted on it keeps its path.
bool leads_to(const File& file, const std::string& path, const Object& object) {
  const Result<Object> there = file.object(path);
  return (there && *there == object) || is_hard_link(file, path, object);
}

std::string PathFinder::find(const Object& object) {
  const File file = object.file();
  if (object == file) return "/";
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const Paths> known = paths_;
  lock.unlock();
  if (known != nullptr) {
    const auto listed = known->find(object.address().value);
    if (listed != known->end() && is_still_its_path(file, listed->second, object)) return listed->second;
  }

  // The table is made ever more seldom, since a file that keeps changing gains nothing from it.
  lock.lock();
  const bool makes_table = ++searches_ > 1 && std::has_single_bit(searches_);
  lock.unlock();
  Paths paths;
  std::string found;
  const auto look = [&](std::string_view path, const Object& each) {
    if (found.empty() && each == object) found.append("/").append(path);
    if (!makes_table) return found.empty() ? Step::proceed : Step::stop;
    if (each.shares_file_with(file)) paths.try_emplace(each.address().value, std::string(1, '/').append(path));
    return Step::proceed;
  };
  // Damage that lies past the object does not matter.
  if (const Result<void> visited = file.visit(look); found.empty()) visited.value();
  lock.lock();
  if (makes_table) paths_ = std::make_shared<const Paths>(std::move(paths));
  return found;
}

}  // namespace slab5::capi
