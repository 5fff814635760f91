// Messages that are stored once for several objects: in the shared message heap, or as a committed datatype.
#pragma once

#include "format/header/shared_message_table.hpp"

namespace slab5::internal {

/// A message's body, wherever it is kept.
struct MessageBody {
  PinnedBytes bytes;
  /// The header of the committed datatype that holds it, if one does.
  Address committed{};

  [[nodiscard]] Cursor cursor() const { return bytes.cursor(); }
};

Result<MessageBody> read_message(const ObjectHeader& header, const Message& message);

/// A cursor over a message's body, for as long as the header is open. Only a shared body needs a pin of its own.
class MessageCursor {
 public:
  SLAB5_FAST_PATH MessageCursor(const ObjectHeader& header, const Message& message) : in_(header.cursor(message)) {
    if (message.is_shared()) status_ = follow(header, message);
  }

  Result<Cursor*> get() { return status_ ? Result<Cursor*>(&in_) : status_.error(); }
  /// The header of the committed datatype that holds it, if one does.
  [[nodiscard]] Address committed() const { return shared_ ? shared_->committed : Address(); }

 private:
  Result<void> follow(const ObjectHeader& header, const Message& message);

  Cursor in_;
  Result<void> status_;
  std::optional<MessageBody> shared_;
};

/// The pointer that is stored in place of a shared message, in a header or in an attribute.
struct SharedPointer {
  /// The ID in the shared message heap. Without one, the message lies in the header at `committed`.
  std::optional<SharedId> id{};
  Address committed{};
};

Result<SharedPointer> decode_shared_pointer(Cursor& in);

Result<MessageBody> read_shared_message(AddressSpace& space, MessageType type, Cursor& pointer);

#if SLAB5_WRITE
/// Told of each committed datatype that loses a user. The caller lowers its link count, and may delete it.
using CommittedTypeVisitor = FunctionRef<Result<void>(Address)>;

/// Call before a message of any type is removed or replaced, or its header deleted. It lowers the reference count of a
/// message in the shared message table, or reports a committed datatype. For an attribute it also does so for the
/// datatype and the dataspace.
Result<void> release_shares(const ObjectHeader& header, const Message& message, CommittedTypeVisitor released);

/// The same for an attribute, given by its message and by whether that lies in the shared message heap.
Result<void> release_attribute_shares(AddressSpace& space, Cursor message, bool is_shared,
                                      CommittedTypeVisitor released);

void encode_heap_pointer(Encoder& out, const SharedId& id);
/// The body of a datatype message that has MessageFlags::shared and names a committed datatype.
void encode_committed_pointer(Encoder& out, Address committed_type);
#endif

}  // namespace slab5::internal
