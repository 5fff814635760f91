// The short cut for a small, plain dataset: its copy gets the same messages, which are not decoded and encoded again.
#include "format/header/message/attribute.hpp"
#include "format/header/message/storage_info.hpp"
#include "lib/convert/stored_parts.hpp"
#include "lib/copy/copier.hpp"

namespace slab5::internal {
namespace {

constexpr std::size_t kMostClonedMessages = 24;
constexpr std::uint64_t kMostClonedBytes = 64 * kKiB;

/// Whether the messages of a header mean the same in the other file, and suit its format.
bool has_same_encoding(Storage& from, Storage& to, const ObjectHeader& header) {
  return from.format() == to.format() && from.sizes().offset == to.sizes().offset &&
         from.sizes().length == to.sizes().length && (header.version() == 1) == (to.format() == Format::earliest) &&
         to.parameters().format_bound == FormatBound::none && !from.parameters().shared_message_table.defined() &&
         !to.parameters().shared_message_table.defined();
}

/// Whether a message holds no address but that of the elements. The copy's path reports one that is damaged.
bool is_self_contained(const ObjectHeader& header, const Message& message, std::uint64_t& stored_bytes) {
  if (message.is_shared()) return false;
  Cursor in = header.cursor(message);
  switch (message.type) {
    using enum MessageType;
    case dataspace:
    case datatype:
    case old_fill_value:
    case fill_value:
    case layout:
    case comment:
    case modification_time: return true;
    case attribute_info: {
      StorageInfo info;
      return decode_storage_info(in, StorageKind::attributes, info) && info == StorageInfo{};
    }
    case attribute: {
      AttributeMessage decoded;
      if (!decode_attribute(in, header.space(), decoded)) return false;
      stored_bytes += decoded.data.size();
      return !decoded.committed_type.defined() && !points_elsewhere(decoded.type);
    }
    default: return false;
  }
}

/// Lists the messages of the copy, with the source's layout. False if any needs more than its bytes copied.
Result<bool> list_messages(const ObjectHeader& header, Buffer<NewMessage>& messages, std::uint64_t& stored_bytes) {
  messages.clear();
  for (const Message& message : header.messages()) {
    using enum MessageType;
    if (message.type == nil || message.type == continuation || message.type == reference_count) continue;
    if (messages.size() == kMostClonedMessages || !is_self_contained(header, message, stored_bytes)) return false;
    const auto flags = static_cast<std::uint8_t>(message.flags & (MessageFlags::constant | MessageFlags::never_share));
    SLAB5_TRY(messages.push_back({message.type, header.body(message), flags}));
  }
  // pyfive reads past an attribute info message, so none may end a header.
  return messages.back().type != MessageType::attribute_info;
}

bool has_plain_elements(const DatasetDescription& dataset) {
  const LayoutMessage& layout = dataset.layout;
  return (layout.layout == Layout::compact || layout.layout == Layout::contiguous) &&
         layout.version >= LayoutMessage::kVersionWithProperties && layout.size == dataset.byte_size() &&
         layout.size <= kMostClonedBytes && !points_elsewhere(dataset.type);
}

}  // namespace

Result<bool> Copier::try_clone(Pair& pair) {
  if (options_.hook != nullptr || options_.without_attributes) return false;
  SLAB5_TRY_ASSIGN(const ObjectHeader& source, source_header(pair));
  if (!source.has(MessageType::layout) || source.has(MessageType::filter_pipeline) ||
      source.attribute_policy() != StoragePolicy{} || !has_same_encoding(from_->storage(), to_.storage(), source))
    return false;
  DatasetDescription dataset(to_.budget());
  if (!dataset.decode(source) || !has_plain_elements(dataset)) return false;
  const bool has_space = dataset.layout.layout == Layout::contiguous && dataset.layout.address.defined();
  std::uint64_t stored_bytes = has_space || dataset.layout.layout == Layout::compact ? dataset.layout.size : 0;
  SLAB5_TRY_ASSIGN(const bool is_plain, list_messages(source, cloned_messages_, stored_bytes));
  if (!is_plain || (has_space && (dataset.layout.size == 0 || !cloned_elements_.resize(dataset.layout.size))))
    return false;

  SLAB5_TRY(count_stored(stored_bytes));
  SLAB5_TRY(report(pair, dataset.layout.size));
  if (has_space) SLAB5_TRY(clone_elements(dataset.layout));
  SLAB5_TRY_ASSIGN(pair.to, create_clone(source, has_space ? &dataset.layout : nullptr));
  SLAB5_TRY(copies_.insert(pair.from, {pair.to}));
  return true;
}

Result<void> Copier::clone_elements(LayoutMessage& layout) {
  SLAB5_TRY(from_->storage().read(Structure::raw_data, layout.address, cloned_elements_.span()));
  SLAB5_TRY_ASSIGN(layout.address, to_.storage().allocate(Structure::raw_data, layout.size));
  return to_.storage().write(Structure::raw_data, layout.address, cloned_elements_.span());
}

Result<Address> Copier::create_clone(const ObjectHeader& source, const LayoutMessage* layout) {
  // The version, the class, an address and a length.
  std::array<std::byte, 2 + 2 * sizeof(std::uint64_t)> encoded{};
  Encoder out(encoded, to_.storage().sizes());
  if (layout != nullptr) encode_layout(out, *layout);
  SLAB5_TRY(out.status());
  for (NewMessage& message : cloned_messages_) {
    if (layout != nullptr && message.type == MessageType::layout) message.body = Bytes(encoded).first(out.size());
  }
  const std::optional<HeaderTimes>& times = source.times();
  const HeaderOptions options{.time = times ? std::optional(times->change) : std::nullopt};
  SLAB5_TRY_ASSIGN(ObjectHeader header, ObjectHeader::create(to_.storage(), cloned_messages_.span(), options));
  if (times &&
      (times->access != times->change || times->modification != times->change || times->birth != times->change))
    SLAB5_TRY(header.set_times(*times));
  return header.address();
}

}  // namespace slab5::internal
