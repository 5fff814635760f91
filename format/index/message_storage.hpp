// An object's link or attribute messages: compact, in its header, or dense. Edits move them between the two.
#pragma once

#include "format/header/message/group_info.hpp"
#include "format/index/named_message.hpp"

namespace slab5::internal {

/// The defaults, for a group without the message.
Result<PhaseChange> read_group_info(const ObjectHeader& group);

/// It must not outlive the header that it was opened on.
class MessageStorage {
 public:
  static Result<MessageStorage> open(const ObjectHeader& header, StorageKind kind);

  [[nodiscard]] const StorageInfo& info() const { return info_; }

  /// False if there is none.
  Result<bool> find(std::string_view name, FoundMessage found) const;
  /// Links come in the order of NameKey, wherever they are, so that a visit can resume after a move. Compact
  /// attributes come in the header's order, and cannot resume.
  Result<void> for_each(std::optional<std::string_view> after, NamedMessageVisitor visit) const;
  Result<std::uint64_t> count() const;
  /// The structures of dense storage.
  Result<void> walk(ExtentVisitor visit) const;
  /// An error if the indexes disagree with the messages.
  Result<void> verify() const;
  /// Fails if the heap of dense storage lists a message as free space.
  Result<void> verify_free_space() const;

#if SLAB5_WRITE
  /// These take the header that the storage was opened on. False if the name is taken.
  Result<bool> insert(ObjectHeader& header, const NamedMessage& message);
  /// See overwrite_attribute().
  Result<bool> overwrite_data(ObjectHeader& header, std::string_view name, Bytes data);
  /// False if there is none. `removing` sees the message while it is still whole.
  Result<bool> remove(ObjectHeader& header, std::string_view name,
                      FunctionRef<Result<void>(const PinnedMessage&)> removing);
#endif

 private:
  class Editor;

  MessageStorage(const ObjectHeader& header, StorageKind kind) : header_(&header), kind_(kind) {}

  [[nodiscard]] bool holds_links() const { return kind_ == StorageKind::links; }
  [[nodiscard]] MessageType message_type() const { return holds_links() ? MessageType::link : MessageType::attribute; }
  [[nodiscard]] MessageType info_type() const {
    return holds_links() ? MessageType::link_info : MessageType::attribute_info;
  }
  Result<void> read_info();
  Result<void> read_compact(const Message& message, PinnedMessage& found) const;
  [[nodiscard]] std::size_t count_compact() const;
  Result<bool> has_name(const Message& message, std::string_view name) const;
  /// Null if there is none.
  Result<const Message*> find_compact(std::string_view name) const;
  Result<void> for_each_compact(NamedMessageVisitor visit) const;
  Result<void> for_each_sorted(std::optional<std::string_view> after, NamedMessageVisitor visit) const;

  const ObjectHeader* header_;
  StorageKind kind_;
  StorageInfo info_;
};

}  // namespace slab5::internal
