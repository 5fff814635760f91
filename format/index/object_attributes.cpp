#include "format/index/object_attributes.hpp"

#include "format/header/message/datatype.hpp"
#include "format/index/message_storage.hpp"

namespace slab5::internal {
namespace {

Result<MessageStorage> open_attribute_storage(const ObjectHeader& header) {
  return MessageStorage::open(header, StorageKind::attributes);
}

std::optional<std::uint32_t> tracked_order(const MessageStorage& storage, std::uint64_t creation_order) {
  if (!storage.info().track_order) return std::nullopt;
  return static_cast<std::uint32_t>(creation_order);
}

Result<void> decode_and_visit(AddressSpace& space, const MessageStorage& storage, Cursor& in,
                              std::uint64_t creation_order, FunctionRef<Result<void>(const AttributeMessage&)> visit) {
  AttributeMessage attribute;
  SLAB5_TRY(decode_attribute(in, space, attribute));
  if (storage.info().track_order) attribute.creation_order = static_cast<std::uint32_t>(creation_order);
  return visit(attribute);
}

Result<void> for_each_attribute_message(const MessageStorage& storage,
                                        FunctionRef<Result<void>(const PinnedMessage&)> visit) {
  return storage.for_each(std::nullopt, [&](const PinnedMessage& message) -> Result<Step> {
    SLAB5_TRY(visit(message));
    return Step::proceed;
  });
}

}  // namespace

bool may_have_attributes(const ObjectHeader& header) {
  return header.has(MessageType::attribute) || header.has(MessageType::attribute_info);
}

Result<bool> find_attribute(const ObjectHeader& header, std::string_view name,
                            FunctionRef<Result<void>(const AttributeMessage&)> found) {
  if (!may_have_attributes(header)) return false;
  SLAB5_TRY_BIND(const MessageStorage& storage, open_attribute_storage(header));
  return storage.find(name, [&](Cursor& in, std::uint64_t creation_order) {
    return decode_and_visit(header.space(), storage, in, creation_order, found);
  });
}

Result<void> for_each_attribute_name(const ObjectHeader& header, AttributeNameVisitor visit) {
  SLAB5_TRY_BIND(const MessageStorage& storage, open_attribute_storage(header));
  return for_each_attribute_message(storage, [&](const PinnedMessage& message) {
    return visit(message.name, tracked_order(storage, message.creation_order));
  });
}

Result<void> for_each_attribute_leniently(const ObjectHeader& header,
                                          FunctionRef<Result<void>(const AttributeMessage&)> visit) {
  SLAB5_TRY_BIND(const MessageStorage& storage, open_attribute_storage(header));
  return for_each_attribute_message(storage, [&](const PinnedMessage& message) {
    Cursor in = message.bytes.cursor();
    AttributeMessage attribute;
    Result<void> decoded = decode_attribute(in, header.space(), attribute);
    if (!decoded && decoded.error().code() == ErrorCode::io) return decoded;
    attribute.name = message.name;
    attribute.creation_order = tracked_order(storage, message.creation_order);
    return visit(attribute);
  });
}

Result<void> for_each_attribute(const ObjectHeader& header, FunctionRef<Result<void>(const AttributeMessage&)> visit) {
  SLAB5_TRY_BIND(const MessageStorage& storage, open_attribute_storage(header));
  return for_each_attribute_message(storage, [&](const PinnedMessage& message) {
    Cursor in = message.bytes.cursor();
    return decode_and_visit(header.space(), storage, in, message.creation_order, visit);
  });
}

Result<std::uint64_t> count_attributes(const ObjectHeader& header) {
  SLAB5_TRY_BIND(const MessageStorage& storage, open_attribute_storage(header));
  return storage.count();
}

#if SLAB5_WRITE

Result<void> insert_attribute(ObjectHeader& header, const AttributeMessage& attribute) {
  SLAB5_TRY_ASSIGN(const bool is_new, try_insert_attribute(header, attribute));
  return is_new ? Result<void>() : fail(ErrorCode::exists, {"attribute \"", attribute.name, "\" exists"});
}

Result<std::optional<std::uint32_t>> next_attribute_order(const ObjectHeader& header) {
  if (!header.attribute_policy().track_order) return std::nullopt;
  SLAB5_TRY_BIND(const MessageStorage& storage, open_attribute_storage(header));
  return tracked_order(storage, storage.info().next_order);
}

Result<bool> try_insert_attribute(ObjectHeader& header, const AttributeMessage& attribute) {
  constexpr std::uint64_t kLastCreationOrder = 0xFFFE;
  AddressSpace& space = header.space();
  GrowingEncoder out(space.budget(), space.sizes());
  encode_attribute(out, attribute, space.format());
  SLAB5_TRY_ASSIGN(const Bytes body, out.finish());
  const bool needs_version_2 = body.size() > ObjectHeader::kMaxMessageSize ||
                               (!attribute.committed_type.defined() && needs_checksummed_header(attribute.type));
  if (header.version() == 1 && needs_version_2) SLAB5_TRY(header.upgrade());
  SLAB5_TRY_BIND(MessageStorage && storage, open_attribute_storage(header));
  const StorageInfo& info = storage.info();
  const std::uint64_t order = info.track_order ? attribute.creation_order.value_or(info.next_order) : 0;
  if (order > kLastCreationOrder) {
    return fail(ErrorCode::limit, {"an object that tracks creation order takes ", order, " attributes in its life"});
  }
  return storage.insert(header, {attribute.name, body, order});
}

Result<bool> overwrite_attribute(ObjectHeader& header, std::string_view name, Bytes data) {
  SLAB5_TRY_BIND(MessageStorage && storage, open_attribute_storage(header));
  return storage.overwrite_data(header, name, data);
}

Result<bool> remove_attribute(ObjectHeader& header, std::string_view name, CommittedTypeVisitor released) {
  SLAB5_TRY_BIND(MessageStorage && storage, open_attribute_storage(header));
  // The committed datatype is reported last: it may be this very object, whose header the caller then edits.
  Address committed_type;
  SLAB5_TRY_ASSIGN(const bool found, storage.remove(header, name, [&](const PinnedMessage& message) {
    return release_attribute_shares(header.space(), message.bytes.cursor(), message.shared.has_value(),
                                    [&](Address type) {
                                      committed_type = type;
                                      return Result<void>();
                                    });
  }));
  if (committed_type.defined()) SLAB5_TRY(released(committed_type));
  return found;
}

Result<void> destroy_dense_attributes(const ObjectHeader& header, CommittedTypeVisitor released) {
  SLAB5_TRY_BIND(const MessageStorage& storage, open_attribute_storage(header));
  if (!storage.info().is_dense()) return {};
  SLAB5_TRY(for_each_attribute_message(storage, [&](const PinnedMessage& message) {
    return release_attribute_shares(header.space(), message.bytes.cursor(), message.shared.has_value(), released);
  }));
  return storage.walk(header.space().releaser());
}

#endif

}  // namespace slab5::internal
