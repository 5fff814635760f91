#include "format/index/group_links.hpp"

#include "format/header/message/group_info.hpp"
#include "format/header/message/link.hpp"
#include "format/index/message_storage.hpp"
#include "format/index/symbol_table.hpp"

namespace slab5::internal {
namespace {

/// `link` may be the last one's, whose strings then keep their memory.
Result<void> read_link(const PinnedMessage& message, Link& link) {
  link.name.clear();
  link.target.clear();
  link.file.clear();
  link.address = {};
  link.creation_order.reset();
  Cursor in = message.bytes.cursor();
  return decode_link(in, link);
}

/// The links of a group of the newer style, compact or dense.
class LinkMessages {
 public:
  /// Edits need `edited`, the header that the storage was opened on.
  LinkMessages(MessageStorage& storage, ObjectHeader* edited) : storage_(storage), edited_(edited) {}

  Result<std::optional<Link>> find(std::string_view name) {
    Result<std::optional<Link>> link = std::nullopt;
    const auto decode = [&](Cursor& in, std::uint64_t /*order*/) { return decode_link(in, link->emplace()); };
    if (const Result<bool> found = storage_.find(name, decode); !found) link = found.error();
    return link;
  }
  Result<void> for_each(std::optional<std::string_view> after, LinkVisitor visit) {
    Link link;
    return storage_.for_each(after, [&](const PinnedMessage& message) -> Result<Step> {
      SLAB5_TRY(read_link(message, link));
      return visit(link);
    });
  }
  Result<std::uint64_t> count() { return storage_.count(); }
  Result<void> walk(ExtentVisitor visit) { return storage_.walk(visit); }

#if SLAB5_WRITE
  Result<void> insert(const Link& link) {
    const StorageInfo& info = storage_.info();
    const std::uint64_t order = info.next_order;
    GrowingEncoder out(edited_->space().budget(), edited_->space().sizes());
    encode_link(out, link, info.track_order ? std::optional(order) : std::nullopt);
    SLAB5_TRY_ASSIGN(const Bytes body, out.finish());
    SLAB5_TRY_ASSIGN(const bool is_new, storage_.insert(*edited_, {link.name, body, order}));
    return is_new ? Result<void>() : fail(ErrorCode::exists, {"the name \"", link.name, "\" is taken"});
  }
  Result<std::optional<Link>> remove(std::string_view name) {
    Result<std::optional<Link>> link = std::nullopt;
    const auto decode = [&](const PinnedMessage& message) { return read_link(message, link->emplace()); };
    if (const Result<bool> found = storage_.remove(*edited_, name, decode); !found) link = found.error();
    return link;
  }
#endif

 private:
  MessageStorage& storage_;
  [[maybe_unused]] ObjectHeader* edited_;
};

Result<SymbolTable> open_group_table(const ObjectHeader& group) {
  const Message* const message = group.first_of(MessageType::symbol_table);
  if (message == nullptr) return fail(ErrorCode::wrong_type, {"not a group"});
  Cursor in = group.cursor(*message);
  SLAB5_TRY_ASSIGN(const SymbolTableMessage table, decode_symbol_table(in));
  return SymbolTable(group.space(), table);
}

/// Runs `action` on the group's index. `edited` is the group again, if the action edits it.
template <class Action>
std::invoke_result_t<Action, SymbolTable&> with_link_index(const ObjectHeader& group, ObjectHeader* edited,
                                                           Action action) {
  if (!group.has(MessageType::link_info)) {
    SLAB5_NEEDS(earliest_format);
    SLAB5_TRY_BIND(SymbolTable && table, open_group_table(group));
    return action(table);
  }
  SLAB5_TRY_BIND(MessageStorage && storage, MessageStorage::open(group, StorageKind::links));
  LinkMessages links(storage, edited);
  return action(links);
}

}  // namespace

bool is_group(const ObjectHeader& header) {
  return header.has(MessageType::link_info) || header.has(MessageType::symbol_table);
}

Result<StoragePolicy> link_policy(const ObjectHeader& group) {
  SLAB5_TRY_BIND(const MessageStorage& storage, MessageStorage::open(group, StorageKind::links));
  SLAB5_TRY_ASSIGN(const PhaseChange limits, read_group_info(group));
  return StoragePolicy{storage.info().track_order, storage.info().index_order, limits};
}

Result<std::optional<Link>> find_link(const ObjectHeader& group, std::string_view name) {
  return with_link_index(group, nullptr, [&](LinkIndex auto& index) { return index.find(name); });
}

Result<void> for_each_link(const ObjectHeader& group, std::optional<std::string_view> after, LinkVisitor visit) {
  return with_link_index(group, nullptr, [&](LinkIndex auto& index) { return index.for_each(after, visit); });
}

Result<std::uint64_t> count_links(const ObjectHeader& group) {
  return with_link_index(group, nullptr, [&](LinkIndex auto& index) { return index.count(); });
}

Result<void> walk_links(const ObjectHeader& group, ExtentVisitor visit) {
  return with_link_index(group, nullptr, [&](LinkIndex auto& index) { return index.walk(visit); });
}

#if SLAB5_WRITE

namespace {

/// The two messages that make a header an empty group of the newer style. `out` holds their bodies.
Result<std::array<NewMessage, 2>> encode_group_messages(Encoder& out, const StoragePolicy& policy) {
  encode_storage_info(out, {policy.track_order || policy.index_order, policy.index_order}, StorageKind::links);
  const std::size_t split = out.size();
  encode_group_info(out, policy.phase_change);
  SLAB5_TRY_ASSIGN(const Bytes bodies, out.finish());
  return std::array<NewMessage, 2>{{{MessageType::link_info, bodies.first(split)},
                                    {MessageType::group_info, bodies.subspan(split), MessageFlags::constant}}};
}

Result<void> convert_symbol_table(ObjectHeader& group) {
  SLAB5_TRY_BIND(SymbolTable && table, open_group_table(group));
  GrowingEncoder out(group.space().budget(), group.space().sizes());
  SLAB5_TRY_ASSIGN(const auto messages, encode_group_messages(out, {}));
  SLAB5_TRY(group.remove(*group.find(MessageType::symbol_table)));
  for (const NewMessage& message : messages) SLAB5_TRY(group.set(message));
  SLAB5_TRY(table.for_each(std::nullopt, [&](const Link& link) -> Result<Step> {
    SLAB5_TRY(insert_link(group, link));
    return Step::proceed;
  }));
  return table.walk(group.space().releaser());
}

}  // namespace

Result<ObjectHeader> create_group(AddressSpace& space, const StoragePolicy& policy, const StoragePolicy& attributes,
                                  std::optional<std::uint32_t> time) {
  SLAB5_TRY(check_policy(policy));
  // Four links with names of eight letters, as libhdf5 expects.
  constexpr std::uint32_t kRoomForLinks = 88;
  GrowingEncoder out(space.budget(), space.sizes());
  if (!kHas<Feature::earliest_format> || space.format() != Format::earliest || policy != StoragePolicy{}) {
    SLAB5_TRY_ASSIGN(const auto messages, encode_group_messages(out, policy));
    return ObjectHeader::create(space, messages, {.attributes = attributes, .spare = kRoomForLinks, .time = time});
  }
  SLAB5_TRY_ASSIGN(const SymbolTableMessage table, SymbolTable::create(space));
  encode_symbol_table(out, table);
  SLAB5_TRY_ASSIGN(const Bytes body, out.finish());
  const NewMessage message{MessageType::symbol_table, body};
  return ObjectHeader::create(space, {&message, 1}, {.attributes = attributes, .time = time});
}

Result<void> insert_link(ObjectHeader& group, const Link& link) {
  if (kHas<Feature::earliest_format> && !SymbolTable::can_hold(link) && !group.has(MessageType::link_info))
    SLAB5_TRY(convert_symbol_table(group));
  return with_link_index(group, &group, [&](LinkIndex auto& index) { return index.insert(link); });
}

Result<std::optional<Link>> remove_link(ObjectHeader& group, std::string_view name) {
  return with_link_index(group, &group, [&](LinkIndex auto& index) { return index.remove(name); });
}

#endif

}  // namespace slab5::internal
