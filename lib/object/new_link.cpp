#include "lib/object/new_link.hpp"

#include "format/base/memory.hpp"
#include "format/index/group_links.hpp"
#include "lib/object/link_count.hpp"
#include "lib/object/touch.hpp"

namespace slab5::internal {
namespace {

/// Opens a subgroup, or makes one that tracks what its parent does. Another thread may have made it since the walk.
Result<ObjectHeader> require_subgroup(OpenFile& file, ObjectHeader& parent, std::string_view name) {
  SLAB5_TRY_BIND(const std::optional<Link>& link, find_link(parent, name));
  if (link) {
    if (link->kind == LinkKind::hard) {
      SLAB5_TRY_ASSIGN(ObjectHeader existing, file.header(link->address));
      if (const auto open = file.find_open(link->address)) open->links = {};
      if (is_group(existing)) return existing;
    }
    return fail(ErrorCode::exists, {"\"", name, "\" is taken, and not by a group"});
  }
  SLAB5_TRY_ASSIGN(const StoragePolicy policy, link_policy(parent));
  SLAB5_TRY_ASSIGN(ObjectHeader group, create_group(file.storage(), policy.track_order));
  SLAB5_TRY(insert_link(parent, {.name = std::string(name), .address = group.address()}));
  return group;
}

}  // namespace

Result<NewLink> NewLink::find(const Group& start, std::string_view path) {
  const auto [parent, name] = split_path(path);
  if (name.empty() || path.find('\0') != std::string_view::npos) {
    return Handles::of(start).locate(fail(ErrorCode::invalid_argument, {"\"", path, "\" cannot be a new name"}));
  }
  if (const Result<void> allowed = Memory::allow_path(Handles::of(start).path.size() + path.size()); !allowed)
    return Handles::of(start).locate(allowed.error());
  if (parent.empty()) return NewLink(start, name);
  PathWalk walk(Handles::of(start));
  SLAB5_TRY_ASSIGN(const std::string_view missing, walk.follow_existing(parent));
  SLAB5_TRY_ASSIGN(Group ancestor, Handles::narrow<Group>(walk.open(), ObjectKind::group));
  return NewLink(std::move(ancestor), {missing.empty() ? name.data() : missing.data(), name.data() + name.size()});
}

std::string NewLink::path() const {
  std::string path = ancestor().path;
  for (std::string_view rest = below_; !rest.empty();) extend_path(path, take_name(rest));
  return path;
}

Result<ObjectHeader> NewLink::prepare(Link& link) const {
  SLAB5_TRY_ASSIGN(ObjectHeader group, file().group_header(ancestor().address()));
  ancestor().object->links = {};
  SLAB5_TRY(touch(file(), group));
  std::string_view rest = below_;
  std::string_view name = take_name(rest);
  for (; !rest.empty(); name = take_name(rest)) {
    SLAB5_TRY_ASSIGN(group, require_subgroup(file(), group, name));
  }
  link.name = name;
  link.creation_order.reset();
  return group;
}

Result<void> NewLink::remove_old() const {
  Link link;
  SLAB5_TRY_ASSIGN(ObjectHeader group, prepare(link));
  SLAB5_TRY_ASSIGN(const std::optional<Link> old, remove_link(group, link.name));
  return old && old->kind == LinkKind::hard ? lower_link_count(file(), old->address) : Result<void>();
}

Result<void> NewLink::insert(Link link) const {
  SLAB5_TRY_ASSIGN(ObjectHeader group, prepare(link));
  return insert_link(group, link);
}

Result<void> NewLink::insert(Link link, bool replaces) const {
  if (!replaces) return insert(std::move(link));
  SLAB5_TRY_ASSIGN(ObjectHeader group, prepare(link));
  SLAB5_TRY_ASSIGN(const Address old, replace_link(group, link));
  return old.defined() ? lower_link_count(file(), old) : Result<void>();
}

Result<Address> replace_link(ObjectHeader& group, const Link& link) {
  SLAB5_TRY_BIND(const std::optional<Link>& old, remove_link(group, link.name));
  SLAB5_TRY(insert_link(group, link));
  return old && old->kind == LinkKind::hard ? old->address : Address();
}

}  // namespace slab5::internal
