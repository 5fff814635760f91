// Lowers the reference counts of the shared messages that a message uses, before it is removed.
#include "format/header/message/attribute.hpp"
#include "format/header/shared_message.hpp"

namespace slab5::internal {
namespace {

Result<void> release_pointer(AddressSpace& space, MessageType type, Cursor in, CommittedTypeVisitor released) {
  SLAB5_TRY_ASSIGN(const SharedPointer pointer, decode_shared_pointer(in));
  if (!pointer.id) return released(pointer.committed);
  SLAB5_TRY_BIND(const PinnedBytes& message, read_from_shared_heap(space, type, *pointer.id));
  if (type == MessageType::attribute) return release_attribute_shares(space, message.cursor(), true, released);
  SLAB5_TRY(drop_shared_message_user(space, type, message.bytes()));
  return {};
}

}  // namespace

Result<void> release_attribute_shares(AddressSpace& space, Cursor message, bool is_shared,
                                      CommittedTypeVisitor released) {
  // Without the feature, a message that shares anything has been refused when it was read.
  if (!kHas<Feature::shared_messages>) return {};
  if (is_shared) {
    // A shared attribute counts as one user of its datatype and dataspace, however many objects use the attribute.
    SLAB5_TRY_ASSIGN(const bool was_last, drop_shared_message_user(space, MessageType::attribute, message.all()));
    if (!was_last) return {};
  }
  const AttributePrefix prefix = decode_attribute_prefix(message);
  SLAB5_TRY(message.status());
  const Cursor type = prefix.next_part(message, prefix.type_size);
  const Cursor dataspace = prefix.next_part(message, prefix.dataspace_size);
  if (prefix.shares_dataspace) SLAB5_TRY(release_pointer(space, MessageType::dataspace, dataspace, released));
  return prefix.shares_type ? release_pointer(space, MessageType::datatype, type, released) : Result<void>();
}

Result<void> release_shares(const ObjectHeader& header, const Message& message, CommittedTypeVisitor released) {
  if (!kHas<Feature::shared_messages>) return {};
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

}  // namespace slab5::internal
