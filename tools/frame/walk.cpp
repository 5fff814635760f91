#include "frame/walk.hpp"

#include <algorithm>
#include <slab5/prefetch.hpp>
#include <slab5/slab5.hpp>
#include <utility>

#include "frame/names.hpp"

namespace slab5::tool {
namespace {

Result<Order> available_order(const Object& object, Sorting sorting, bool ObjectInfo::*is_tracked) {
  if (sorting.key != Sorting::Key::creation) return Order::name;
  SLAB5_TRY_ASSIGN(const ObjectInfo info, object.info());
  return info.*is_tracked ? Order::creation : Order::name;
}

}  // namespace

Result<std::vector<Link>> sorted_links(const Group& group, Sorting sorting) {
  std::vector<Link> links;
  if (sorting.key == Sorting::Key::stored) {
    SLAB5_TRY(group.for_each_link([&](const Link& link) { links.push_back(link); }));
  } else {
    SLAB5_TRY_ASSIGN(const Order order, available_order(group, sorting, &ObjectInfo::tracks_link_order));
    SLAB5_TRY_ASSIGN(links, group.links(order));
  }
  if (sorting.descending) std::reverse(links.begin(), links.end());
  return links;
}

Result<std::vector<std::string>> sorted_attributes(const Object& object, Sorting sorting) {
  SLAB5_TRY_ASSIGN(const Order order, available_order(object, sorting, &ObjectInfo::tracks_attribute_order));
  SLAB5_TRY_ASSIGN(std::vector<std::string> names, object.attribute_names(order));
  if (sorting.descending) std::reverse(names.begin(), names.end());
  return names;
}

void Walk::run(const Group& top, std::string path, Visitor visit, Reporter report) {
  path_ = std::move(path);
  const Result<bool> is_distant = prefetch_tree(top, {.depth = max_depth_});
  if (!is_distant) return report(is_distant.error());
  enter(top, places_.try_emplace(top.address().value, Place{nullptr, path_}).first->second, report);
  while (!levels_.empty()) {
    if (levels_.back().next < levels_.back().links.size()) {
      if (const Result<void> fetched = *is_distant ? prefetch_rest(levels_.back()) : Result<void>(); !fetched) {
        levels_.clear();
        return report(fetched.error());
      }
      step(visit, report);
    } else {
      levels_.pop_back();
    }
  }
}

void Walk::run(const File& file) {
  run(
      file, "/", [](const WalkEntry&) {}, [](const Error&) {});
}

void Walk::enter(const Group& group, const Place& place, Reporter report) {
  if (levels_.size() >= max_depth_) {
    has_met_max_depth_ = true;
    return;
  }
  Result<std::vector<Link>> links = sorted_links(group, sorting_);
  if (!links) return report(links.error());
  // Groups that share one index would make the walk hold as many copies of its links as it has links.
  std::uint64_t held = levels_.empty() ? 0 : levels_.back().held;
  for (const Link& link : *links) held += link.memory_size();
  if (!could_hold(group.file().file_info().value_or(FileInfo()).size, held)) {
    const Error excess(ErrorCode::limit, "it and the groups above it list more links than the file could hold");
    return report(excess.within(path_).within(group.file().name()));
  }
  levels_.push_back({group, &place, path_.size(), *std::move(links), held});
}

Result<void> Walk::prefetch_rest(const Level& level) const {
  return prefetch_links(level.group, std::span(level.links).subspan(level.next),
                        {.depth = max_depth_ - (levels_.size() - 1)});
}

void Walk::step(Visitor visit, Reporter report) {
  Level& level = levels_.back();
  const Link& link = level.links[level.next++];
  path_.resize(level.path_size);
  path_ = join_path(std::move(path_), link.name);
  WalkEntry entry{path_, link, nullptr, levels_.size(), level.next == level.links.size(), false};
  if (link.kind != LinkKind::hard) return visit(entry);

  const Result<Object> object = level.group.object(link);
  if (!object) {
    visit(entry);
    return report(object.error());
  }
  const auto [place, is_new] = places_.try_emplace(link.address.value, Place{level.place, link.name, entry.depth});
  entry.object = &*object;
  entry.is_repeat = !is_new;
  visit(entry);
  if (object->kind() != ObjectKind::group) return;
  if (is_new) return enter(*object->as_group(), place->second, report);
  if (!has_met_max_depth_ || entry.depth >= place->second.depth) return;
  place->second.depth = entry.depth;
  enter(*object->as_group(), later_places_.emplace_back(Place{level.place, link.name}), report);
}

std::optional<std::string> Walk::path_of(Address address) const {
  const auto found = places_.find(address.value);
  if (found == places_.end()) return std::nullopt;
  std::vector<const Place*> chain;
  for (const Place* place = &found->second; place != nullptr; place = place->parent) chain.push_back(place);
  std::string path;
  for (; !chain.empty(); chain.pop_back()) path = join_path(std::move(path), chain.back()->name);
  return path;
}

}  // namespace slab5::tool
