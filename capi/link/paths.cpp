#include "capi/link/paths.hpp"

#include <algorithm>
#include <slab5/path_end.hpp>
#include <string>

#include "capi/link/external.hpp"
#include "capi/link/link_class.hpp"
#include "capi/properties/list.hpp"

namespace slab5::capi {
namespace {

/// One path, with a count of the links that it may still follow.
class Traversal {
 public:
  explicit Traversal(const LinkAccess& access)
      : access_(access), hops_left_(static_cast<std::uint32_t>(std::min<std::size_t>(access.most_links, kMostHops))) {}

  Result<Reached> follow(Reached&& start, std::string_view path) {
    if (path == "." || path.empty()) return std::move(start);
    const std::optional<Group> top = start.opening->top_of_mounts();
    SLAB5_TRY_ASSIGN(PathEnd end, start.start_of(path).follow_within_file(path, hops_left_, top ? &*top : nullptr));
    start.object = std::move(end.object);
    start.opening->shared().keep_recent(start.object);
    if (!end.link) return std::move(start);
    hops_left_ -= end.hops;
    SLAB5_TRY_ASSIGN(Reached beyond, cross(start, *end.link));
    return follow(std::move(beyond), end.rest);
  }

 private:
  /// Following a link recurses.
  static constexpr std::size_t kMostHops = 256;

  Result<Reached> cross(const Reached& group, const Link& link) {
    if (link.kind != LinkKind::external) return traverse_user_link(group, link, access_, hops_left_);
    SLAB5_TRY_ASSIGN(Reached root, open_external_link(group, link, access_));
    return follow(std::move(root), link.target);
  }

  const LinkAccess& access_;
  std::uint32_t hops_left_;
};

/// Opens the group at `path`, and makes those on the way that are missing.
Reached require_groups(const Reached& start, std::string_view path, const LinkAccess& access) {
  Reached group = path.starts_with('/') ? find_object(start, "/", access) : start;
  while (!path.empty()) {
    const std::string_view name = path.substr(0, path.find('/'));
    path.remove_prefix(std::min(name.size() + 1, path.size()));
    const bool exists = name.empty() || name == "." || group.group().contains(name).value();
    group = exists ? find_object(group, name, access) : group.with(group.group().require_group(name).value());
  }
  return group;
}

Reached find_new_parent(hid_t location, std::string_view path, hid_t lcpl, const LinkAccess& access) {
  Reached start{location_of(location)};
  if (path.empty()) return start;
  if (!settings<LinkCreation>(lcpl)->create_intermediate_groups) return find_object(start, path, access);
  std::optional<Reached> found = find_if_there(start, path, access);
  return found ? *std::move(found) : require_groups(start, path, access);
}

}  // namespace

Result<Reached> reach(Reached start, std::string_view path, const LinkAccess& access) {
  return Traversal(access).follow(std::move(start), path);
}

Result<Reached> reach(hid_t location, const char* path, hid_t lapl) {
  Reached start{location_of(location)};
  return Traversal(*settings<LinkAccess>(lapl)).follow(std::move(start), required_name(path));
}

std::optional<Reached> find_if_there(const Reached& start, std::string_view path, const LinkAccess& access) {
  Result<Reached> found = reach(start, path, access);
  if (!found && found.error().code() == ErrorCode::not_found) return {};
  return std::move(found).value();
}

PathParts::PathParts(std::string_view path) : parent(path) {
  const std::size_t last = path.find_last_not_of('/');
  if (last == std::string_view::npos) return;
  const std::size_t first = path.find_last_of('/', last) + 1;
  if (path.substr(first, last + 1 - first) == ".") return;
  parent = path.substr(0, first);
  name = path.substr(first, last + 1 - first);
}

Result<OldName> OldName::find(hid_t location, const char* path, hid_t lapl) {
  Reached start{location_of(location)};
  const PathParts parts(required_name(path));
  if (parts.name.empty()) fail(H5E_LINK, H5E_NOTFOUND, "the path \"" + std::string(path) + "\" names no link");
  SLAB5_TRY_ASSIGN(Reached parent, reach(std::move(start), parts.parent, *settings<LinkAccess>(lapl)));
  return OldName{std::move(parent), parts.name};
}

NewName::NewName(hid_t location, const char* path, hid_t lcpl, const LinkAccess& access)
    : parent_(find_new_parent(location, PathParts(required_name(path)).parent, lcpl, access)),
      name_(PathParts(path).name),
      charset_(charset_from(settings<LinkCreation>(lcpl)->encoding)) {
  if (name_.empty()) fail(H5E_LINK, H5E_EXISTS, "name already exists");
}

bool NewName::is_plain() const {
  const auto is_ascii = [](char letter) { return static_cast<unsigned char>(letter) < 0x80; };
  return charset_ == Charset::ascii && std::all_of(name_.begin(), name_.end(), is_ascii);
}

void NewName::create_link(Link link) const {
  link.charset = charset_;
  parent_.group().create_link(name_, link).value();
}

Object NewName::link_to(const Object& target) const {
  const Group group = parent_.group();
  group.create_hard_link(name_, target, {.charset = charset_}).value();
  return group.object(Link{.name = std::string(name_), .address = target.address()}).value();
}

}  // namespace slab5::capi
