// Reads an object's link or attribute messages.
#include "format/index/message_storage.hpp"

#include "format/base/checksum.hpp"
#include "format/base/sort.hpp"
#include "format/header/shared_message.hpp"
#include "format/index/dense_storage.hpp"

namespace slab5::internal {
namespace {

/// Never 0.
std::uint8_t short_hash_of(std::string_view name) {
  return static_cast<std::uint8_t>(1 + lookup3(as_bytes(name)) % UINT8_MAX);
}

}  // namespace

Result<PhaseChange> read_group_info(const ObjectHeader& group) {
  const std::optional<Message> message = group.find(MessageType::group_info);
  if (!message) return PhaseChange{};
  Cursor in = group.cursor(*message);
  return decode_group_info(in);
}

Result<MessageStorage> MessageStorage::open(const ObjectHeader& header, StorageKind kind) {
  MessageStorage storage(header, kind);
  if (const std::optional<Message> message = header.find(storage.info_type())) {
    Cursor in = header.cursor(*message);
    SLAB5_TRY_ASSIGN(storage.info_, decode_storage_info(in, kind));
    if (storage.info_.heap.defined()) SLAB5_NEEDS(dense_storage);
  } else if (kind == StorageKind::attributes) {
    storage.info_ = {header.attribute_policy().track_order, header.attribute_policy().index_order};
  }
  return storage;
}

Result<PinnedMessage> MessageStorage::read_compact(const Message& message) const {
  SharedPointer pointer;
  if (message.is_shared()) {
    SLAB5_NEEDS(shared_messages);
    Cursor in = header_->cursor(message);
    SLAB5_TRY_ASSIGN(pointer, decode_shared_pointer(in));
    if (!pointer.id) return in.damaged({"a message is shared in a way that its type cannot be"});
  }
  SLAB5_TRY_BIND(MessageBody && body, read_message(*header_, message));
  return PinnedMessage::decode(kind_, std::move(body.bytes), message.creation_order, pointer.id);
}

Result<bool> MessageStorage::has_name(const Message& message, std::string_view name) const {
  if (message.is_shared()) {
    SLAB5_NEEDS(shared_messages);
    SLAB5_TRY_BIND(const PinnedMessage& found, read_compact(message));
    return found.name == name;
  }
  SLAB5_TRY_ASSIGN(const std::string_view own, decode_name(header_->cursor(message), kind_));
  return own == name;
}

Result<const Message*> MessageStorage::find_compact(std::string_view name) const {
  if (!header_->has(message_type())) return nullptr;
  // A version 1 header may hold thousands of attributes.
  constexpr std::size_t kFewMessages = 32;
  const bool uses_hashes = kFavoursSpeed && header_->messages().size() > kFewMessages;
  const std::uint8_t hash = uses_hashes ? short_hash_of(name) : 0;
  const MessageType type = message_type();
  for (const Message& message : header_->messages()) {
    if (message.type != type || (uses_hashes && message.name_hash != hash && message.name_hash != 0)) continue;
    if (uses_hashes && message.name_hash == 0) {
      SLAB5_TRY_BIND(const PinnedMessage& found, read_compact(message));
      message.name_hash = short_hash_of(found.name);
    }
    SLAB5_TRY_ASSIGN(const bool is_it, has_name(message, name));
    if (is_it) return &message;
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
  for (const Message& message : header_->messages()) {
    if (message.type != message_type()) continue;
    SLAB5_TRY_BIND(const PinnedMessage& found, read_compact(message));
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
  for (const Message& message : header_->messages()) {
    if (message.type != MessageType::link) continue;
    SLAB5_TRY_BIND(const PinnedMessage& found, read_compact(message));
    const NameKey key(found.name);
    if (after && !(NameKey(*after) < key)) continue;
    SLAB5_TRY(entries.push_back({key, &message}));
  }
  sort_items(entries);
  for (std::size_t at = 0; at < entries.size(); ++at) {
    SLAB5_TRY_BIND(const PinnedMessage& found, read_compact(*entries[at].message));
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
