#include "lib/object/path_walk.hpp"

#include "format/base/memory.hpp"
#include "format/index/group_links.hpp"
#include "lib/object/other_file.hpp"
#include "lib/object/recent_links.hpp"

namespace slab5::internal {

std::string_view take_name(std::string_view& path) {
  while (!path.empty()) {
    const std::string_view name(path.data(), std::min(path.find('/'), path.size()));
    path.remove_prefix(std::min(name.size() + 1, path.size()));
    if (!name.empty() && name != ".") return name;
  }
  return {};
}

SplitPath split_path(std::string_view path) {
  SplitPath split{path, {}};
  for (std::string_view rest = path, name; !(name = take_name(rest)).empty();)
    split = {{path.data(), name.data()}, name};
  return split;
}

Result<SplitPath> split_link_path(const Handle& start, std::string_view path) {
  const SplitPath split = split_path(path);
  // "g/." is the group itself, and not the link to it.
  if (!split.name.empty() && !path.ends_with("/.")) return split;
  return start.locate(fail(ErrorCode::invalid_argument, {"the path \"", path, "\" names no link"}));
}

PathWalk::PathWalk(const Handle& start)
    : file_(start.file),
      lock_(std::in_place, *file_, FileLock::Kind::shared),
      usable_(start.check(lock_->status())),
      address_(start.address()),
      path_(start.path),
      most_hops_(file_->options().limits.link_hops) {}

Error PathWalk::locate(const Error& error, std::string_view name) const {
  return kHasStaticErrors ? error : locate_error(error, *file_, path_, name);
}

Result<std::optional<Link>> PathWalk::look_up(std::string_view name) {
  const auto find = [&]() -> Result<std::optional<Link>> {
    SLAB5_TRY(enter_mount());
    SLAB5_TRY_ASSIGN(const ObjectHeader& header, file_->group_header(address_));
    if (!is_group(header)) return fail(ErrorCode::wrong_type, {"it is not a group, so it cannot hold \"", name, "\""});
    return find_link(header, name);
  };
  auto link = find();
  if (!link) link = locate(link.error());
  return link;
}

Result<std::string_view> PathWalk::follow_existing(std::string_view path) {
  if (!usable_) return locate(usable_.error());
  if (path.starts_with('/')) {
    address_ = file_->root()->address;
    path_ = '/';
  }
  // Single names mostly come from a pass over a group, which wants each once.
  const bool is_long = kFavoursSpeed && path.find('/') != std::string_view::npos;
  for (std::string_view rest = path, name; !(name = take_name(rest)).empty();) {
    if (is_long && follow_recent(name)) continue;
    const Result<std::optional<Link>> link = look_up(name);
    if (!link) return link.error();
    if (!*link) return std::string_view(name.data(), path.data() + path.size());
    if (is_long && (*link)->kind == LinkKind::hard) RecentLinks::add(*file_, address_, name, (*link)->address);
    SLAB5_TRY(follow(**link));
    if (has_stopped()) {
      if (!rest.empty()) exit_->rest.append("/").append(rest);
      break;
    }
  }
  return std::string_view();
}

bool PathWalk::follow_recent(std::string_view name) {
  const Address target = file_->mounted_on(address_) == nullptr ? RecentLinks::find(*file_, address_, name) : Address();
  if (!target.defined()) return false;
  address_ = target;
  extend_path(path_, name);
  return true;
}

Result<void> PathWalk::follow(std::string_view path) {
  SLAB5_TRY_ASSIGN(std::string_view missing, follow_existing(path));
  if (missing.empty()) return {};
  return locate(fail(ErrorCode::not_found, {"no such object"}), take_name(missing));
}

Result<void> PathWalk::follow(const Link& link) {
  if (!usable_) return locate(usable_.error());
  if (const Result<void> allowed = Memory::allow_path(path_.size() + link.name.size()); !allowed)
    return locate(allowed.error());
  if (link.kind != LinkKind::hard) return follow_symbolic(link);
  address_ = link.address;
  extend_path(path_, link.name);
  return {};
}

Result<void> PathWalk::follow_symbolic(const Link& link) {
  if (link.kind == LinkKind::external && exit_ == nullptr) SLAB5_NEEDS(other_files);
  SLAB5_NEEDS(soft_links);
  const std::shared_ptr<OpenFile> holder = file_;
  std::string path = path_;
  extend_path(path, link.name);
  const auto cross = [&]() -> Result<void> {
    if (++hops_ > most_hops_) {
      return fail(ErrorCode::limit,
                  {"more than ", hops_ - 1, " soft and external links in one path, or a cycle of them"});
    }
    if (exit_ != nullptr && link.kind != LinkKind::soft) {
      exit_->link = link;
      return {};
    }
    if (kHas<Feature::other_files> && link.kind == LinkKind::external) {
      SLAB5_TRY_ASSIGN(auto file, open_other_file(*holder, {ExternalUse::link, link.file, link.target, path_}));
      SLAB5_TRY(enter_root(std::move(file)));
    } else if (link.kind != LinkKind::soft) {
      return fail(ErrorCode::unsupported,
                  {"a user-defined link of type ", static_cast<unsigned>(link.kind), " cannot be followed"});
    } else if (kHas<Feature::other_files> && exit_ != nullptr && exit_->top != nullptr &&
               link.target.starts_with('/')) {
      SLAB5_TRY(enter_root(exit_->top));
    }
    return follow(link.target);
  };
  const Result<void> crossed = cross();
  if (crossed) {
    if (file_ == holder && !has_stopped()) path_ = std::move(path);
    return {};
  }
  if (crossed.error().code() != ErrorCode::not_found || link.kind != LinkKind::soft)
    return locate_error(crossed.error(), *holder, path);
  return locate_error(fail(ErrorCode::not_found, {"the soft link to \"", link.target, "\" dangles"}), *holder, path);
}

Result<void> PathWalk::enter_mount() {
  if (!usable_) return locate(usable_.error());
  if (!kHas<Feature::other_files>) return {};
  std::shared_ptr<OpenFile> child = file_->mounted_on(address_);
  return child == nullptr ? Result<void>() : enter_root(std::move(child));
}

Result<void> PathWalk::enter_root(std::shared_ptr<OpenFile> file) {
  lock_.reset();
  file_ = std::move(file);
  usable_ = lock_.emplace(*file_, FileLock::Kind::shared).status();
  address_ = file_->root()->address;
  path_ = '/';
  return usable_ ? usable_ : locate(usable_.error());
}

Result<Object> PathWalk::open() {
  SLAB5_TRY(enter_mount());
  return open_beneath_mount();
}

Result<PathEnd> PathWalk::follow_within_file(std::string_view path, std::uint32_t most_hops,
                                             std::shared_ptr<OpenFile> top) {
  Exit exit;
  exit.top = std::move(top);
  exit_ = &exit;
  most_hops_ = most_hops;
  const Result<void> followed = follow(path);
  exit_ = nullptr;
  SLAB5_TRY(followed);
  SLAB5_TRY_BIND(Object && object, open());
  exit.rest.erase(0, exit.rest.find_first_not_of('/'));
  return PathEnd{std::move(object), std::move(exit.link), std::move(exit.rest), hops_};
}

Result<Object> PathWalk::open_beneath_mount() {
  auto object = usable_ ? file_->open_object(address_) : usable_.error();
  if (!object) return locate(object.error());
  return Handles::make(file_, *std::move(object), std::move(path_));
}

Result<Object> open_path(const Handle& start, std::string_view path) {
  PathWalk walk(start);
  SLAB5_TRY(walk.follow(path));
  return walk.open();
}

}  // namespace slab5::internal
