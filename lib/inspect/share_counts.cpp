#include "lib/inspect/share_counts.hpp"

#include "format/base/sort.hpp"
#include "format/header/message/attribute.hpp"
#include "format/header/shared_message.hpp"

namespace slab5::internal {

Result<void> ShareCounts::add_record(const SharedRecord& record) {
  SLAB5_TRY(counts_.insert({record.hash}, {record.hash}));
  counts_.find({record.hash})->stated += record.users;
  return {};
}

Result<void> ShareCounts::add_users(const ObjectHeader& header) {
  for (const Message& message : header.messages()) {
    if (message.type == MessageType::attribute) continue;
    if (message.is_shared()) {
      SLAB5_TRY(add_pointer(message.type, header.cursor(message)));
    } else if (message.is_shareable()) {
      // The first user keeps a copy.
      const Bytes body = header.body(message);
      for (std::size_t padding = 0; padding <= kMostSharedPadding && padding < body.size(); ++padding) {
        if (add_user(message.type, body.first(body.size() - padding))) break;
      }
    }
  }
  return {};
}

Result<void> ShareCounts::add_users(const PinnedMessage& attribute, bool with_parts) {
  if (attribute.shared) SLAB5_TRY(add_heap_user(MessageType::attribute, attribute.bytes));
  if (!with_parts) return {};
  Cursor in = attribute.bytes.cursor();
  const AttributePrefix prefix = decode_attribute_prefix(in);
  SLAB5_TRY(in.status());
  const Cursor type = prefix.next_part(in, prefix.type_size);
  const Cursor dataspace = prefix.next_part(in, prefix.dataspace_size);
  if (prefix.shares_type) SLAB5_TRY(add_pointer(MessageType::datatype, type));
  return prefix.shares_dataspace ? add_pointer(MessageType::dataspace, dataspace) : Result<void>();
}

Result<void> ShareCounts::add_pointer(MessageType type, Cursor pointer) {
  SLAB5_TRY_ASSIGN(const SharedPointer shared, decode_shared_pointer(pointer));
  if (!shared.id) return {};
  SLAB5_TRY_ASSIGN(const PinnedBytes& message, read_from_shared_heap(space_, type, *shared.id));
  return add_heap_user(type, message);
}

Result<void> ShareCounts::add_heap_user(MessageType type, const PinnedBytes& message) {
  if (add_user(type, message.bytes())) return {};
  return message.cursor().damaged({"the shared message table does not list this message"});
}

bool ShareCounts::add_user(MessageType type, Bytes message) {
  Count* const count = counts_.find({hash_of_shared(type, message)});
  if (count != nullptr) ++count->met;
  return count != nullptr;
}

std::vector<ShareCounts::Count> ShareCounts::wrong_counts() {
  std::vector<Count> wrong;
  counts_.for_each([&](Address /*hash*/, const Count& count) {
    if (count.met != count.stated) wrong.push_back(count);
  });
  sort_items(wrong, [](const Count& left, const Count& right) { return left.hash < right.hash; });
  return wrong;
}

}  // namespace slab5::internal
