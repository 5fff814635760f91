// The calls of Group that list its links.
#include "format/base/result_limit.hpp"
#include "format/base/sort.hpp"
#include "format/index/group_links.hpp"
#include "format/index/message_storage.hpp"
#include "lib/object/handle.hpp"

namespace slab5 {

using namespace internal;

namespace {

/// Links are slow to move. A symbol table is left out, since counting its links takes a pass of its own.
Result<void> reserve_for_links(const ObjectHeader& group, std::vector<Link>& links) {
  if (!group.has(MessageType::link_info)) return {};
  // The count of a damaged group must not take much memory.
  constexpr std::uint64_t kMostReserved = 16 * kMiB;
  const AddressSpace& space = group.space();
  const auto room = std::min<std::uint64_t>(
      {kMostReserved, largest_result(space.limits()), space.budget().share(share::kLargeBuffer)});
  SLAB5_TRY_ASSIGN(const std::uint64_t count, count_links(group));
  links.reserve(static_cast<std::size_t>(std::min<std::uint64_t>(count, room / sizeof(Link))));
  return {};
}

/// Up to `most` links, in the index's order. `order` is only checked.
Result<std::vector<Link>> collect_links(const Handle& group, Order order, std::optional<std::string_view> after,
                                        std::size_t most) {
  return group.read([&]() -> Result<std::vector<Link>> {
    SLAB5_TRY_ASSIGN(const ObjectHeader& header, group.header());
    if (order == Order::creation) {
      SLAB5_TRY_ASSIGN(const StoragePolicy policy, link_policy(header));
      if (!policy.track_order) return fail(ErrorCode::unsupported, {"the group does not track the order of creation"});
    }
    std::vector<Link> links;
    std::uint64_t bytes = 0;
    const std::uint64_t limit = largest_result(header.space().limits());
    if (kFavoursSpeed && most == SIZE_MAX && !Memory::is_block()) SLAB5_TRY(reserve_for_links(header, links));
    SLAB5_TRY(for_each_link(header, after, [&](const Link& link) -> Result<Step> {
      bytes += link.memory_size();
      if (bytes > limit) return result_too_large({"the list of links"}, bytes, limit);
      SLAB5_TRY(require_item(links, static_cast<std::size_t>(link.memory_size())));
      links.push_back(link);
      return links.size() < most ? Step::proceed : Step::stop;
    }));
    return links;
  });
}

/// Links are large and slow to compare, so this sorts short keys, and then moves each link once.
void sort_by_name(std::vector<Link>& links) {
  if (links.empty()) return;
  std::string_view prefix = links[0].name;
  for (const Link& link : links) {
    prefix = {prefix.begin(), std::mismatch(prefix.begin(), prefix.end(), link.name.begin(), link.name.end()).first};
  }
  struct Key {
    /// The first bytes after the prefix that all names share.
    std::uint64_t start;
    Link* link;
  };
  std::vector<Key> keys;
  keys.reserve(links.size());
  for (Link& link : links) {
    std::array<std::byte, sizeof(Key::start)> start{};
    copy_bytes(as_bytes(std::string_view(link.name).substr(prefix.size(), start.size())), start.data());
    keys.push_back({load<std::uint64_t, std::endian::big>(start.data()), &link});
  }
  sort_items(keys, [](const Key& left, const Key& right) {
    return left.start != right.start ? left.start < right.start : left.link->name < right.link->name;
  });
  // It follows each cycle of the permutation.
  for (std::size_t first = 0; first < keys.size(); ++first) {
    if (keys[first].link == &links[first]) continue;
    Link displaced = std::move(links[first]);
    for (std::size_t to = first, from = keys.size(); from != first; to = from) {
      from = static_cast<std::size_t>(std::exchange(keys[to].link, &links[to]) - links.data());
      links[to] = std::move(from == first ? displaced : links[from]);
    }
  }
}

}  // namespace

Result<std::vector<Link>> Group::links(Order order) const {
  SLAB5_TRY_ASSIGN(std::vector<Link> links, collect_links(Handles::of(*this), order, std::nullopt, SIZE_MAX));
  // A MemoryBlock may have no room for the keys.
  const bool sorts_keys = kFavoursSpeed && order == Order::name && !Memory::is_block();
  if (sorts_keys) sort_by_name(links);
  if (order == Order::stored || sorts_keys) return links;
  const auto before = [order](const Link& left, const Link& right) {
    return order == Order::name ? left.name < right.name : left.creation_order < right.creation_order;
  };
  sort_items(links, before);
  return links;
}

Result<SharedList<Link>> Group::link_list(Order order) const {
  const Handle& handle = Handles::of(*this);
  return handle.read([&] { return handle.kept_list<Link>(handle.object->links, order, [&] { return links(order); }); });
}

Result<GroupInfo> Group::group_info() const {
  const Handle& handle = Handles::of(*this);
  return handle.read([&]() -> Result<GroupInfo> {
    SLAB5_TRY_ASSIGN(const ObjectHeader& header, handle.header());
    SLAB5_TRY_BIND(const MessageStorage& storage, MessageStorage::open(header, StorageKind::links));
    GroupInfo info{.storage = storage.info().is_dense() ? LinkStorage::dense : LinkStorage::compact,
                   .next_creation_order = static_cast<std::int64_t>(storage.info().next_order),
                   .is_mount_point = handle.file->mounted_on(address()) != nullptr};
    if (!header.has(MessageType::link_info)) info.storage = LinkStorage::symbol_table;
    SLAB5_TRY_ASSIGN(info.link_count, count_links(header));
    return info;
  });
}

Result<std::uint64_t> Group::link_count() const {
  const Handle& handle = Handles::of(*this);
  return handle.read([&] { return handle.header().and_then(count_links); });
}

Result<void> Group::stream_links(FunctionRef<Result<Step>(const Link&)> visit) const {
  // The visitor runs without the lock, so that it may edit the file. Each batch resumes behind the last.
  const Handle& handle = Handles::of(*this);
  const std::size_t batch_size = std::max<std::size_t>(handle.file->budget().share(share::kLinksPerBatch), 1);
  std::optional<std::string> last;
  for (;;) {
    SLAB5_TRY_BIND(auto&& batch, collect_links(handle, Order::name, last, batch_size));
    for (const Link& link : batch) {
      SLAB5_TRY_ASSIGN(const Step step, visit(link));
      if (step == Step::stop) return {};
    }
    if (batch.size() < batch_size) return {};
    last = std::move(batch.back().name);
  }
}

}  // namespace slab5
