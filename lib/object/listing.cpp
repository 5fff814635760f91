// The calls of Group that list its links.
#include "format/base/result_limit.hpp"
#include "format/base/sort.hpp"
#include "format/index/group_links.hpp"
#include "format/index/message_storage.hpp"
#include "lib/object/handle.hpp"
#include "lib/object/name_list.hpp"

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

/// for_each_link(), within the limit on a result's size.
template <class Add>
Result<void> list_links(const ObjectHeader& group, std::optional<std::string_view> after, Add add) {
  std::uint64_t bytes = 0;
  const std::uint64_t limit = largest_result(group.space().limits());
  return for_each_link(group, after, [&](const Link& link) -> Result<Step> {
    bytes += link.memory_size();
    if (bytes > limit) return result_too_large({"the list of links"}, bytes, limit);
    return add(link);
  });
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
    if (kFavoursSpeed && most == SIZE_MAX && !Memory::is_block()) SLAB5_TRY(reserve_for_links(header, links));
    SLAB5_TRY(list_links(header, after, [&](const Link& link) -> Result<Step> {
      SLAB5_TRY(require_item(links, static_cast<std::size_t>(link.memory_size())));
      links.push_back(link);
      return links.size() < most ? Step::proceed : Step::stop;
    }));
    return links;
  });
}

/// Links are large and slow to move, so they are kept in a short form until their order is known.
Result<std::vector<Link>> links_by_name(const ObjectHeader& group) {
  struct Short {
    /// A hard link's address, or else the index of the whole link among `others`.
    std::uint64_t place = 0;
    std::int64_t creation_order = 0;
    bool is_hard = false;
    bool has_creation_order = false;
    std::optional<Charset> charset;
  };
  NameList names;
  std::vector<Short> shorts;
  std::vector<Link> others;
  SLAB5_TRY(list_links(group, std::nullopt, [&](const Link& link) {
    names.add(link.name);
    Short& entry = shorts.emplace_back();
    entry.is_hard = link.kind == LinkKind::hard;
    entry.place = entry.is_hard ? link.address.value : others.size();
    entry.creation_order = link.creation_order.value_or(0);
    entry.has_creation_order = link.creation_order.has_value();
    if (link.charset) entry.charset = *link.charset;
    if (!entry.is_hard) others.push_back(link);
    return Step::proceed;
  }));
  std::vector<Link> links;
  links.reserve(names.size());
  for (const NameList::Key& key : names.sort()) {
    const Short& entry = shorts[key.index];
    if (!entry.is_hard) {
      links.push_back(std::move(others[static_cast<std::size_t>(entry.place)]));
      continue;
    }
    Link& link = links.emplace_back();
    link.name.append(names[key.index]);
    link.address = {entry.place};
    if (entry.has_creation_order) link.creation_order = entry.creation_order;
    link.charset = entry.charset;
  }
  return links;
}

}  // namespace

Result<std::vector<Link>> Group::links(Order order) const {
  const Handle& handle = Handles::of(*this);
  if (NameList::is_available() && order == Order::name)
    return handle.read([&] { return handle.header().and_then(links_by_name); });
  SLAB5_TRY_ASSIGN(std::vector<Link> links, collect_links(handle, order, std::nullopt, SIZE_MAX));
  if (order == Order::stored) return links;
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
