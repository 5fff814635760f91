// Reads an object's link or attribute messages.
#include "format/index/message_storage.hpp"

#include "format/base/checksum.hpp"
#include "format/base/sort.hpp"
#include "format/header/shared_message.hpp"
#include "format/index/dense_storage.hpp"

namespace slab5::internal {

Result<PhaseChange> read_group_info(const ObjectHeader& group) {
  const Message* const message = group.first_of(MessageType::group_info);
  if (message == nullptr) return PhaseChange{};
  Cursor in = group.cursor(*message);
  return decode_group_info(in);
}

Result<MessageStorage> MessageStorage::open(const ObjectHeader& header, StorageKind kind) {
  Result<MessageStorage> storage = MessageStorage(header, kind);
  if (const Result<void> read = storage->read_info(); !read) storage = read.error();
  return storage;
}

Result<void> MessageStorage::read_info() {
  if (const Message* const message = header_->first_of(info_type())) {
    Cursor in = header_->cursor(*message);
    SLAB5_TRY(decode_storage_info(in, kind_, info_));
    if (info_.heap.defined()) SLAB5_NEEDS(dense_storage);
  } else if (!holds_links()) {
    info_.track_order = header_->attribute_policy().track_order;
    info_.index_order = header_->attribute_policy().index_order;
  }
  return {};
}

Result<void> MessageStorage::read_compact(const Message& message, PinnedMessage& found) const {
  found.creation_order = message.creation_order;
  found.shared.reset();
  if (message.is_shared()) {
    SLAB5_NEEDS(shared_messages);
    Cursor in = header_->cursor(message);
    SLAB5_TRY_ASSIGN(const SharedPointer pointer, decode_shared_pointer(in));
    if (!pointer.id) return in.damaged({"a message is shared in a way that its type cannot be"});
    found.shared = pointer.id;
    SLAB5_TRY_ASSIGN(found.bytes, read_from_shared_heap(header_->space(), message.type, *pointer.id));
  } else {
    found.bytes.point_into(header_->block(message), message.offset, message.size);
  }
  SLAB5_TRY(found.decode(kind_));
  if (kFavoursSpeed && message.name_hash == 0) message.name_hash = short_hash_of(found.name);
  return {};
}

Result<bool> MessageStorage::has_name(const Message& message, std::string_view name) const {
  if (!kFavoursSpeed || message.is_shared()) {
    PinnedMessage found;
    SLAB5_TRY(read_compact(message, found));
    return found.name == name;
  }
  Cursor in = header_->cursor(message);
  const std::string_view own = decode_name(in, kind_);
  SLAB5_TRY(in.status());
  if (own == name) return true;
  message.name_hash = short_hash_of(own);
  return false;
}

Result<const Message*> MessageStorage::find_compact(std::string_view name) const {
  const MessageType type = message_type();
  if (!header_->has(type)) return nullptr;
  const std::uint8_t hash = short_hash_of(name);
  // A version 1 header may hold thousands of attributes, so one test finds both an equal hash and an unknown one.
  const auto may_be_it = [hash](const Message& message) { return (message.name_hash ^ hash) * message.name_hash == 0; };
  const Message* const end = header_->messages().data() + header_->messages().size();
  for (const Message* message = header_->messages().data(); message != end; ++message) {
    if (kFavoursSpeed) message = std::find_if(message, end, may_be_it);
    if (message == end) break;
    SLAB5_TRY_ASSIGN(const bool is_it, message->type == type ? has_name(*message, name) : false);
    if (is_it) return message;
  }
  return nullptr;
}

Result<bool> MessageStorage::find(std::string_view name, FoundMessage found) const {
  if (info_.is_dense()) {
    return DenseStorage::with_open(header_->space(), kind_, info_,
                                   [&](DenseStorage& dense) { return dense.find(name, found); });
  }
  SLAB5_TRY_ASSIGN(const Message* const message, find_compact(name));
  if (message == nullptr) return false;
  MessageCursor body(*header_, *message);
  SLAB5_TRY_ASSIGN(Cursor* const in, body.get());
  SLAB5_TRY(found(*in, message->creation_order));
  return true;
}

Result<void> MessageStorage::for_each_compact(NamedMessageVisitor visit) const {
  PinnedMessage found;
  for (const Message& message : header_->messages()) {
    if (message.type != message_type()) continue;
    SLAB5_TRY(read_compact(message, found));
    SLAB5_TRY_ASSIGN(const Step step, visit(found));
    if (step == Step::stop) break;
  }
  return {};
}

// Links are never shared, so their names lie in the header's pinned chunks.
Result<void> MessageStorage::for_each_sorted(std::optional<std::string_view> after, NamedMessageVisitor visit) const {
  struct Entry {
    NameKey key;
    const Message* message;
    bool operator<(const Entry& other) const { return key < other.key; }
  };
  Buffer<Entry> entries(header_->space().budget());
  if (kFavoursSpeed) SLAB5_TRY(entries.reserve(count_compact()));
  PinnedMessage found;
  for (const Message& message : header_->messages()) {
    if (message.type != MessageType::link) continue;
    SLAB5_TRY(read_compact(message, found));
    const NameKey key(found.name);
    if (after && !(NameKey(*after) < key)) continue;
    SLAB5_TRY(entries.push_back({key, &message}));
  }
  sort_items(entries);
  for (std::size_t at = 0; at < entries.size(); ++at) {
    SLAB5_TRY(read_compact(*entries[at].message, found));
    if (at + 1 < entries.size() && entries[at + 1].key.name == found.name) {
      return found.bytes.cursor().damaged({"it has two links named \"", found.name, "\""});
    }
    SLAB5_TRY_ASSIGN(const Step step, visit(found));
    if (step == Step::stop) break;
  }
  return {};
}

Result<void> MessageStorage::for_each(std::optional<std::string_view> after, NamedMessageVisitor visit) const {
  if (!info_.is_dense()) return holds_links() ? for_each_sorted(after, visit) : for_each_compact(visit);
  SLAB5_TRY_BIND(DenseStorage && dense, DenseStorage::open(header_->space(), kind_, info_));
  return dense.for_each(after, visit);
}

std::size_t MessageStorage::count_compact() const {
  if (!header_->has(message_type())) return 0;
  const std::span<const Message> messages = header_->messages();
  return static_cast<std::size_t>(
      std::count_if(messages.begin(), messages.end(),
                    [type = message_type()](const Message& message) { return message.type == type; }));
}

Result<std::uint64_t> MessageStorage::count() const {
  if (!info_.is_dense()) return count_compact();
  SLAB5_TRY_BIND(const DenseStorage& dense, DenseStorage::open(header_->space(), kind_, info_));
  return dense.count();
}

Result<void> MessageStorage::walk(ExtentVisitor visit) const {
  if (!info_.is_dense()) return {};
  SLAB5_TRY_BIND(DenseStorage && dense, DenseStorage::open(header_->space(), kind_, info_));
  return dense.walk(visit);
}

Result<void> MessageStorage::verify_free_space() const {
  if (!info_.is_dense()) return {};
  SLAB5_TRY_BIND(DenseStorage && dense, DenseStorage::open(header_->space(), kind_, info_));
  return dense.verify_free_space();
}

Result<void> MessageStorage::verify() const {
  if (!info_.is_dense()) return {};
  SLAB5_TRY_BIND(DenseStorage && dense, DenseStorage::open(header_->space(), kind_, info_));
  return dense.verify();
}

}  // namespace slab5::internal
