// The calls of Group that list its links and visit the objects below it.
#include "format/base/sort.hpp"
#include "format/index/group_links.hpp"
#include "lib/object/handle.hpp"

namespace slab5 {

using namespace internal;

namespace {

std::uint64_t listed_size(const Link& link) {
  return sizeof link + link.name.size() + link.target.size() + link.file.size();
}

/// Up to `most` links, in the index's order. `order` is only checked.
Result<std::vector<Link>> collect_links(const Handle& group, Order order, std::optional<std::string_view> after,
                                        std::size_t most) {
  return group.read([&]() -> Result<std::vector<Link>> {
    SLAB5_TRY_ASSIGN(const ObjectHeader& header, group.header());
    if (order == Order::creation) {
      SLAB5_TRY_ASSIGN(const LinkPolicy policy, link_policy(header));
      if (!policy.track_order) return fail(ErrorCode::unsupported, {"the group does not track the order of creation"});
    }
    std::vector<Link> links;
    std::uint64_t bytes = 0;
    const std::uint64_t limit = header.space().limits().result_size;
    SLAB5_TRY(for_each_link(header, after, [&](const Link& link) -> Result<Step> {
      bytes += listed_size(link);
      if (bytes > limit) return fail(ErrorCode::limit, {"the list of links passes the limit of ", limit, " bytes"});
      links.push_back(link);
      return links.size() < most ? Step::proceed : Step::stop;
    }));
    return links;
  });
}

/// A group that a visit is inside.
struct VisitLevel {
  std::vector<Link> links;
  std::size_t next = 0;
  std::size_t path_size = 0;
  /// Bytes of its links and of those of the levels above.
  std::uint64_t held = 0;
};

/// Groups that share one index would make a visit hold as many copies of its links as it has links.
Result<void> check_held_links(const Handle& group, std::uint64_t bytes) {
  return group.read([&]() -> Result<void> {
    if (group.file->storage().could_hold(bytes)) return {};
    return Error(ErrorCode::limit, "it and the groups above it list more links than the file could hold");
  });
}

}  // namespace

Result<std::vector<Link>> Group::links(Order order) const {
  SLAB5_TRY_ASSIGN(std::vector<Link> links, collect_links(Handles::of(*this), order, std::nullopt, SIZE_MAX));
  const auto before = [order](const Link& left, const Link& right) {
    return order == Order::name ? left.name < right.name : left.creation_order < right.creation_order;
  };
  if (!std::is_sorted(links.begin(), links.end(), before)) sort_items(links, before);
  return links;
}

Result<std::uint64_t> Group::link_count() const {
  const Handle& handle = Handles::of(*this);
  return handle.read([&] { return handle.header().and_then(count_links); });
}

Result<void> Group::stream_links(FunctionRef<Result<Step>(const Link&)> visit) const {
  // The visitor runs without the lock, so that it may edit the file. Each batch resumes behind the last.
  const Handle& handle = Handles::of(*this);
  const std::size_t batch_size = std::max<std::size_t>(handle.file->budget().share(4 * kKiB, 256), 1);
  std::optional<std::string> last;
  for (;;) {
    SLAB5_TRY_ASSIGN(std::vector<Link> batch, collect_links(handle, Order::name, last, batch_size));
    for (const Link& link : batch) {
      SLAB5_TRY_ASSIGN(const Step step, visit(link));
      if (step == Step::stop) return {};
    }
    if (batch.size() < batch_size) return {};
    last = std::move(batch.back().name);
  }
}

Result<void> Group::stream_objects(FunctionRef<Result<Step>(std::string_view, const Object&)> visit) const {
  const Handle& handle = Handles::of(*this);
  VisitedSet seen(handle.file->budget());
  Buffer<VisitLevel> levels(handle.file->budget());
  std::string path;
  const auto descend = [&](const Group& group) -> Result<void> {
    SLAB5_TRY_ASSIGN(std::vector<Link> links, group.links());
    std::uint64_t held = levels.empty() ? 0 : levels.back().held;
    for (const Link& link : links) held += listed_size(link);
    SLAB5_TRY(check_held_links(Handles::of(group), held));
    return levels.push_back({std::move(links), 0, path.size(), held});
  };
  SLAB5_TRY(seen.insert(address()));
  SLAB5_TRY(descend(*this));
  while (!levels.empty()) {
    VisitLevel& level = levels.back();
    if (level.next == level.links.size()) {
      levels.pop_back();
      continue;
    }
    const Link& link = level.links[level.next++];
    SLAB5_TRY_ASSIGN(const bool is_new, link.kind == LinkKind::hard ? seen.insert(link.address) : false);
    if (!is_new) continue;
    path.resize(level.path_size);
    path.append(path.empty() ? "" : "/").append(link.name);
    std::string whole = handle.path;
    extend_path(whole, path);
    SLAB5_TRY_ASSIGN(Object object, Handles::open(handle.file, link.address, std::move(whole)));
    SLAB5_TRY_ASSIGN(const Step step, visit(path, object));
    if (step == Step::stop) break;
    if (object.kind() == ObjectKind::group) SLAB5_TRY(descend(Handles::cast<Group>(std::move(object))));
  }
  return {};
}

}  // namespace slab5
