// The calls of Group that open objects, look at links and mount files.
#include "lib/object/path_walk.hpp"

namespace slab5 {

using namespace internal;

Result<Object> Group::object(std::string_view path) const { return open_path(Handles::of(*this), path); }

Result<Group> Group::group(std::string_view path) const {
  return Handles::narrow<Group>(object(path), ObjectKind::group);
}

Result<Dataset> Group::dataset(std::string_view path) const {
  return Handles::narrow<Dataset>(object(path), ObjectKind::dataset);
}

Result<CommittedType> Group::committed_type(std::string_view path) const {
  return Handles::narrow<CommittedType>(object(path), ObjectKind::datatype);
}

Result<PathEnd> Group::follow_within_file(std::string_view path, std::uint32_t most_hops, const Group* top) const {
  return PathWalk(Handles::of(*this)).follow_within_file(path, most_hops, top ? Handles::of(*top).file : nullptr);
}

Result<Object> Group::object_at(Address address) const { return Handles::open_at(Handles::of(*this).file, address); }

Result<Object> Group::object(const Link& link) const {
  PathWalk walk(Handles::of(*this));
  SLAB5_TRY(walk.follow(link));
  return walk.open();
}

Result<Link> Group::link(std::string_view path) const {
  SLAB5_TRY_ASSIGN(const SplitPath split, split_link_path(Handles::of(*this), path));
  PathWalk walk(Handles::of(*this));
  SLAB5_TRY(walk.follow(split.parent));
  SLAB5_TRY_ASSIGN(std::optional<Link> link, walk.look_up(split.name));
  if (!link) return walk.locate(fail(ErrorCode::not_found, {"no such link"}), split.name);
  return *std::move(link);
}

Result<bool> Group::contains(std::string_view path) const {
  const auto [parent, name] = split_path(path);
  PathWalk walk(Handles::of(*this));
  const auto look = [&, parent = parent, name = name]() -> Result<bool> {
    SLAB5_TRY_ASSIGN(const std::string_view missing, walk.follow_existing(parent));
    if (!missing.empty() || name.empty()) return missing.empty();
    return walk.look_up(name).transform([](const std::optional<Link>& link) { return link.has_value(); });
  };
  Result<bool> found = look();
  // A dangling link or a dataset on the way is only one more way for the name not to be there.
  const bool absent =
      !found && (found.error().code() == ErrorCode::not_found || found.error().code() == ErrorCode::wrong_type);
  if (absent) return Handles::of(*this).read([]() -> Result<bool> { return false; });
  return found;
}

namespace {

Result<void> at_mount_point(const Group& start, std::string_view path,
                            FunctionRef<Result<void>(OpenFile&, Address)> work) {
  const auto open = [&]() -> Result<Object> {
    PathWalk walk(Handles::of(start));
    SLAB5_TRY(walk.follow(path));
    return walk.open_beneath_mount();
  };
  SLAB5_TRY_ASSIGN(const Group group, Handles::narrow<Group>(open(), ObjectKind::group));
  const Handle& point = Handles::of(group);
  const Result<void> result = work(*point.file, point.address());
  return result ? result : point.locate(result.error());
}

}  // namespace

Result<void> Group::mount(std::string_view path, const File& child) const {
  return at_mount_point(*this, path,
                        [&](OpenFile& file, Address group) { return file.mount(group, Handles::of(child).file); });
}

Result<void> Group::unmount(std::string_view path) const {
  return at_mount_point(*this, path, [](OpenFile& file, Address group) { return file.unmount(group); });
}

}  // namespace slab5
