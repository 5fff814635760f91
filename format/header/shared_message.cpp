#include "format/header/shared_message.hpp"

#include "format/header/message/attribute.hpp"

namespace slab5::internal {
namespace {

enum class ShareType : std::uint8_t { heap = 1, committed = 2 };

PinnedBytes pin_message(const ObjectHeader& header, const Message& message) {
  return {header.block(message), message.offset, message.size};
}

}  // namespace

Result<SharedPointer> decode_shared_pointer(Cursor& in) {
  const std::uint8_t version = in.version(1, 3);
  const auto type = ShareType{in.u8("type")};
  // Version 1 has six reserved bytes, and then a symbol table entry.
  if (version == 1) in.skip(6U + in.sizes().length);
  SharedPointer pointer;
  if (version == 3 && type == ShareType::heap) {
    copy_bytes(in.bytes(sizeof(SharedId), "heap ID"), pointer.id.emplace().data());
  } else {
    pointer.committed = in.address("object header address");
  }
  SLAB5_TRY(in.status());
  return pointer;
}

Result<MessageBody> read_message(const ObjectHeader& header, const Message& message) {
  if (!message.is_shared()) return MessageBody{pin_message(header, message)};
  Cursor pointer = header.cursor(message);
  return read_shared_message(header.space(), message.type, pointer);
}

[[gnu::noinline]] Result<void> MessageCursor::follow(const ObjectHeader& header, const Message& message) {
  SLAB5_TRY_ASSIGN(shared_, read_message(header, message));
  in_ = shared_->cursor();
  return {};
}

[[gnu::noinline]] Result<MessageBody> read_shared_message(AddressSpace& space, MessageType type, Cursor& pointer) {
  SLAB5_TRY_ASSIGN(SharedPointer shared, decode_shared_pointer(pointer));
  const Address committed = shared.committed;
  if (!shared.id) {
    SLAB5_TRY_ASSIGN(const ObjectHeader header, ObjectHeader::open(space, committed));
    const std::optional<Message> message = header.find(type);
    if (!message) return pointer.damaged({"the header at address ", committed, " lacks the message that it shares"});
    if (!message->is_shared()) return MessageBody{pin_message(header, *message), committed};
    Cursor onward = header.cursor(*message);
    SLAB5_TRY_ASSIGN(shared, decode_shared_pointer(onward));
    if (!shared.id) return onward.damaged({"its committed message points to another one"});
  }
  SLAB5_TRY_ASSIGN(PinnedBytes && bytes, read_from_shared_heap(space, type, *shared.id));
  return MessageBody{std::move(bytes), committed};
}

#if SLAB5_WRITE

namespace {

Result<void> release_pointer(AddressSpace& space, MessageType type, Cursor in, CommittedTypeVisitor released) {
  SLAB5_TRY_ASSIGN(const SharedPointer pointer, decode_shared_pointer(in));
  if (!pointer.id) return released(pointer.committed);
  SLAB5_TRY_ASSIGN(const PinnedBytes message, read_from_shared_heap(space, type, *pointer.id));
  if (type == MessageType::attribute) return release_attribute_shares(space, message.cursor(), true, released);
  SLAB5_TRY(drop_shared_message_user(space, type, message.bytes()));
  return {};
}

}  // namespace

Result<void> release_attribute_shares(AddressSpace& space, Cursor message, bool is_shared,
                                      CommittedTypeVisitor released) {
  if (is_shared) {
    // A shared attribute holds its own shares once, however many objects use it.
    SLAB5_TRY_ASSIGN(const bool was_last, drop_shared_message_user(space, MessageType::attribute, message.all()));
    if (!was_last) return {};
  }
  SLAB5_TRY_ASSIGN(const AttributePrefix prefix, decode_attribute_prefix(message));
  const Cursor type = prefix.next_part(message, prefix.type_size);
  const Cursor dataspace = prefix.next_part(message, prefix.dataspace_size);
  if (prefix.shares_dataspace) SLAB5_TRY(release_pointer(space, MessageType::dataspace, dataspace, released));
  return prefix.shares_type ? release_pointer(space, MessageType::datatype, type, released) : Result<void>();
}

Result<void> release_shares(const ObjectHeader& header, const Message& message, CommittedTypeVisitor released) {
  AddressSpace& space = header.space();
  if (message.is_shared()) return release_pointer(space, message.type, header.cursor(message), released);
  if (message.type == MessageType::attribute) {
    return release_attribute_shares(space, header.cursor(message), false, released);
  }
  if (message.is_shareable() && space.parameters().shared_message_table.defined()) {
    SLAB5_TRY(drop_shared_message_user(space, message.type, header.body(message)));
  }
  return {};
}

void encode_heap_pointer(Encoder& out, const SharedId& id) {
  out.u8(3).u8(static_cast<std::uint8_t>(ShareType::heap)).bytes(id);
}

void encode_committed_pointer(Encoder& out, Address committed_type) {
  out.u8(2).u8(static_cast<std::uint8_t>(ShareType::committed)).address(committed_type);
}

#endif

}  // namespace slab5::internal
