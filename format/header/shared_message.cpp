#include "format/header/shared_message.hpp"

namespace slab5::internal {
namespace {

enum class ShareType : std::uint8_t { heap = 1, committed = 2 };
constexpr std::uint8_t kPointerVersionWithEntry = 1;
constexpr std::uint8_t kPointerVersionWithAddress = 2;
constexpr std::uint8_t kPointerVersionWithHeap = 3;

PinnedBytes pin_message(const ObjectHeader& header, const Message& message) {
  return {header.block(message), message.offset, message.size};
}

}  // namespace

Result<SharedPointer> decode_shared_pointer(Cursor& in) {
  const std::uint8_t version = in.version(kPointerVersionWithEntry, kPointerVersionWithHeap);
  const auto type = ShareType{in.u8("type")};
  // Six reserved bytes, and the start of a symbol table entry.
  if (version == kPointerVersionWithEntry) in.skip(6U + in.sizes().length);
  SharedPointer pointer;
  if (version == kPointerVersionWithHeap && type == ShareType::heap) {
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

Result<void> MessageCursor::follow(const ObjectHeader& header, const Message& message) {
  SLAB5_NEEDS(shared_messages);
  SLAB5_TRY_ASSIGN(shared_, read_message(header, message));
  in_ = shared_->cursor();
  return {};
}

Result<MessageBody> read_shared_message(AddressSpace& space, MessageType type, Cursor& pointer) {
  SLAB5_NEEDS(shared_messages);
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
  SLAB5_TRY_BIND(PinnedBytes && bytes, read_from_shared_heap(space, type, *shared.id));
  return MessageBody{std::move(bytes), committed};
}

#if SLAB5_WRITE

void encode_heap_pointer(Encoder& out, const SharedId& id) {
  out.u8(kPointerVersionWithHeap).u8(static_cast<std::uint8_t>(ShareType::heap)).bytes(id);
}

void encode_committed_pointer(Encoder& out, Address committed_type) {
  out.u8(kPointerVersionWithAddress).u8(static_cast<std::uint8_t>(ShareType::committed)).address(committed_type);
}

#endif

}  // namespace slab5::internal
