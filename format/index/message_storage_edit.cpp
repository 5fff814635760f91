// Inserts and removes link and attribute messages, and moves them between compact and dense storage.
#include "format/header/message/attribute.hpp"
#include "format/header/message/link.hpp"
#include "format/header/shared_message.hpp"
#include "format/index/dense_storage.hpp"
#include "format/index/message_storage.hpp"
#include "format/value/filter_pipeline.hpp"

namespace slab5::internal {

/// One insert or removal.
class MessageStorage::Editor {
 public:
  Editor(MessageStorage& storage, ObjectHeader& header)
      : storage_(storage), header_(header), space_(header.space()), info_(storage.info_), stored_info_(info_) {}

  Result<bool> insert(const NamedMessage& message) {
    if (!info_.is_dense()) {
      SLAB5_TRY_ASSIGN(const Message* const taken, storage_.find_compact(message.name));
      if (taken != nullptr) return false;
      SLAB5_TRY_ASSIGN(const bool stays_compact, has_compact_room(message));
      // A header must not end with the info message, so it goes in first where it can.
      if (stays_compact) SLAB5_TRY(store_info());
      SLAB5_TRY(stays_compact ? add_to_header(message) : move_to_dense());
    }
    if (info_.is_dense()) {
      const auto insert_dense = [&](DenseStorage& dense) { return dense.insert(message); };
      SLAB5_TRY_ASSIGN(const bool is_new, DenseStorage::with_open(space_, storage_.kind_, info_, insert_dense));
      if (!is_new) return false;
    }
    if (info_.track_order) info_.next_order = std::max(info_.next_order, message.creation_order + 1);
    SLAB5_TRY(store_info());
    return true;
  }

  Result<bool> remove(std::string_view name, FunctionRef<Result<void>(const PinnedMessage&)> removing) {
    if (!info_.is_dense()) {
      SLAB5_TRY_ASSIGN(const Message* const place, storage_.find_compact(name));
      if (place == nullptr) return false;
      PinnedMessage found;
      SLAB5_TRY(storage_.read_compact(*place, found));
      SLAB5_TRY(removing(found));
      SLAB5_TRY(header_.remove(*place));
      SLAB5_TRY(header_.condense());
      return true;
    }
    return DenseStorage::with_open(space_, storage_.kind_, info_,
                                   [&](DenseStorage& dense) { return remove_dense(dense, name, removing); });
  }

 private:
  Result<bool> remove_dense(DenseStorage& dense, std::string_view name,
                            FunctionRef<Result<void>(const PinnedMessage&)> removing) {
    PinnedMessage removed;
    SLAB5_TRY_ASSIGN(const bool found, dense.remove(name, removed));
    if (!found) return false;
    SLAB5_TRY(removing(removed));
    info_ = dense.info();
    SLAB5_TRY_ASSIGN(const PhaseChange limits, phase_change());
    if (dense.count() == 0 || (dense.count() < limits.min_dense && dense.fits_in_header())) {
      SLAB5_TRY(move_to_header(dense));
    }
    SLAB5_TRY(store_info());
    return true;
  }

  /// libhdf5 looks for no Attribute Info message in a version 1 header.
  [[nodiscard]] bool has_info() const { return storage_.holds_links() || header_.version() > 1; }

  Result<PhaseChange> phase_change() const {
    return storage_.holds_links() ? read_group_info(header_) : header_.attribute_policy().phase_change;
  }

  Result<bool> has_compact_room(const NamedMessage& message) const {
    if (!has_info()) return true;
    // libhdf5 takes any number in a header, whatever its policy says.
    if (!kHas<Feature::dense_storage>) return message.body.size() <= ObjectHeader::kMaxMessageSize;
    SLAB5_TRY_ASSIGN(const PhaseChange limits, phase_change());
    return message.body.size() <= ObjectHeader::kMaxMessageSize && storage_.count_compact() < limits.max_compact;
  }

  Result<void> store_info() {
    if (!has_info() || (info_ == stored_info_ && header_.has(storage_.info_type()))) return {};
    GrowingEncoder out(space_.budget(), space_.sizes());
    encode_storage_info(out, info_, storage_.kind_);
    SLAB5_TRY_ASSIGN(const Bytes body, out.finish());
    stored_info_ = info_;
    return header_.set(
        {storage_.info_type(), body, storage_.holds_links() ? std::uint8_t{0} : MessageFlags::never_share});
  }

  Result<void> add_to_header(const NamedMessage& message) {
    const auto order = static_cast<std::uint16_t>(storage_.holds_links() ? 0 : message.creation_order);
    if (!kHas<Feature::shared_messages> || !message.shared)
      return header_.add({storage_.message_type(), message.body, 0, order, short_hash_of(message.name)});
    GrowingEncoder out(space_.budget(), space_.sizes());
    encode_heap_pointer(out, *message.shared);
    SLAB5_TRY_ASSIGN(const Bytes pointer, out.finish());
    return header_.add({storage_.message_type(), pointer, MessageFlags::shared, order});
  }

  /// A header may pad a message, and the padding must not pile up over many moves. What cannot be decoded stays whole.
  [[nodiscard]] NamedMessage without_padding(const PinnedMessage& padded) const {
    NamedMessage message = padded;
    Cursor in = padded.bytes.cursor();
    AttributeMessage attribute;
    if (storage_.holds_links() ? decode_link(in).has_value() : decode_attribute(in, space_, attribute).has_value()) {
      message.body = message.body.first(in.position());
    }
    return message;
  }

  /// A group may ask for its heap to be filtered.
  Result<std::vector<Filter>> heap_filters() const {
    const std::optional<Message> message = header_.find(MessageType::filter_pipeline);
    if (!message || !storage_.holds_links()) return std::vector<Filter>();
    SLAB5_TRY_BIND(const MessageBody& body, read_message(header_, *message));
    Cursor in = body.cursor();
    return decode_filter_pipeline(in);
  }

  Result<void> move_to_dense() {
    SLAB5_NEEDS(dense_storage);
    SLAB5_TRY_ASSIGN(const std::vector<Filter> filters, heap_filters());
    SLAB5_TRY_BIND(DenseStorage && dense, DenseStorage::create(space_, storage_.kind_, info_, filters));
    SLAB5_TRY(storage_.for_each_compact([&](const PinnedMessage& message) -> Result<Step> {
      SLAB5_TRY_ASSIGN(const bool is_new, dense.insert(without_padding(message)));
      if (is_new) return Step::proceed;
      return message.bytes.cursor().damaged({"it has the name \"", message.name, "\" twice"});
    }));
    SLAB5_TRY(header_.remove_all(storage_.message_type()));
    info_ = dense.info();
    return header_.shrink();
  }

  Result<void> move_to_header(DenseStorage& dense) {
    SLAB5_TRY(dense.for_each(std::nullopt, [&](const PinnedMessage& message) -> Result<Step> {
      SLAB5_TRY(add_to_header(message));
      return Step::proceed;
    }));
    info_.heap = info_.name_index = info_.order_index = {};
    return dense.walk(space_.releaser());
  }

  MessageStorage& storage_;
  ObjectHeader& header_;
  AddressSpace& space_;
  StorageInfo& info_;
  StorageInfo stored_info_;
};

Result<bool> MessageStorage::insert(ObjectHeader& header, const NamedMessage& message) {
  return Editor(*this, header).insert(message);
}

Result<bool> MessageStorage::overwrite_data(ObjectHeader& header, std::string_view name, Bytes data) {
  if (info_.is_dense()) {
    return DenseStorage::with_open(header.space(), kind_, info_,
                                   [&](DenseStorage& dense) { return dense.overwrite_data(name, data); });
  }
  SLAB5_TRY_ASSIGN(const Message* const place, find_compact(name));
  if (place == nullptr || place->is_shared() || place->is_shareable()) return false;
  SLAB5_TRY_ASSIGN(const std::size_t offset, find_attribute_data(header.cursor(*place), data.size()));
  SLAB5_TRY(header.overwrite(*place, offset, data));
  return true;
}

Result<bool> MessageStorage::remove(ObjectHeader& header, std::string_view name,
                                    FunctionRef<Result<void>(const PinnedMessage&)> removing) {
  return Editor(*this, header).remove(name, removing);
}

}  // namespace slab5::internal
