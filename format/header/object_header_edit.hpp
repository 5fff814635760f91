// One change to an object header.
//
// Messages cover every byte of a chunk, and free space is a null message. Space too small for one becomes padding
// of the message before it, so no edit makes a gap.
#pragma once

#include "format/header/header_layout.hpp"

namespace slab5::internal {

class ObjectHeader::Editor {
 public:
  explicit Editor(ObjectHeader& header)
      : header_(header),
        chunks_(header.content_->chunks),
        messages_(header.content_->messages),
        space_(header.space()),
        layout_(header.version(), header.attribute_policy()) {}

  /// Runs `edit` with the steps that every change needs: the flags of unknown messages before it, and the message count
  /// and the memo after it.
  static Result<void> run(ObjectHeader& header, FunctionRef<Result<void>(Editor&)> edit) {
    Content& content = *header.content_;
    const bool was_current = content.is_current();
    const std::size_t chunks = content.chunks.size();
    const std::size_t count = content.messages.size();
    content.revision.reset();
    Editor editor(header);
    if (header.has_unknown_messages()) SLAB5_TRY(editor.apply_unknown_message_flags());
    Result<void> result = edit(editor);
    if (result && content.messages.size() != count) result = editor.store_message_count();
    // Decoding may find a new chunk at another place in the list.
    editor.finish(result && was_current && content.chunks.size() == chunks);
    return result;
  }

  /// Notes which types are left, and whether the decoded messages still match the chunks.
  void finish(bool is_current) {
    Content& content = *header_.content_;
    if (has_overwritten_) {
      content.types = 0;
      for (const Message& message : messages_) content.types |= bit_of(message.type);
    }
    content.revision = is_current ? std::optional(content.chunks_revision()) : std::nullopt;
  }

  Result<void> create(std::span<const NewMessage> messages, std::size_t spare);
  Result<void> add(const NewMessage& message);
  /// Resizes the newest chunk in place to hold exactly its messages and `added`. False if the address space cannot do
  /// that.
  Result<bool> resize_newest_chunk(const NewMessage* added);
  Result<void> replace(const Message& old, const NewMessage& message);
  Result<void> remove(const Message& message);
  Result<void> remove_all(MessageType type);
  /// Frees one continuation chunk that is empty or holds only a continuation message. False if there is none.
  Result<bool> drop_empty_chunk();
  /// Moves an Attribute Info message that another writer put at the end of its chunk. See required_after().
  Result<void> move_attribute_info_from_end();
  /// Takes the place of `old`. Its messages move to one new chunk, and its first chunk keeps only a continuation
  /// message.
  Result<void> take_over_from(const ObjectHeader& old);
  Result<void> put_times_in_prefix(const HeaderTimes& times);
  Result<void> store_v1_field(std::size_t offset, std::uint64_t value, std::size_t width);

 private:
  /// Neighbouring messages of one chunk.
  struct MessageRange {
    std::size_t first = 0;
    std::size_t end = 0;
  };
  /// Resizing encodes the whole chunk again, so large ones are not resized.
  static constexpr std::size_t kLargestResized = 16 * kKiB;
  using Prefix = std::array<std::byte, kLongestWrittenPrefix>;

  /// Encodes into `memory` the prefix of a first chunk with `size` bytes of messages.
  Bytes first_prefix(std::size_t size, Prefix& memory) const;
  [[nodiscard]] Bytes continuation_prefix() const { return as_bytes(kContinuationSignature).first(layout_.signature); }

  [[nodiscard]] std::size_t padded(std::size_t size) const {
    return (size + layout_.alignment - 1) & ~(layout_.alignment - 1);
  }
  [[nodiscard]] std::size_t footprint(std::size_t size) const { return layout_.message_prefix + padded(size); }
  [[nodiscard]] std::size_t continuation_size() const {
    return std::size_t{space_.sizes().offset} + space_.sizes().length;
  }
  [[nodiscard]] std::size_t continuation_footprint() const { return footprint(continuation_size()); }
  [[nodiscard]] bool is_free(std::size_t index) const { return messages_[index].type == MessageType::nil; }

  /// The bytes of its chunk that must follow a message. pyfive reads an Attribute Info message as if it had all its
  /// optional fields, and fails if the header ends before those would.
  static std::size_t required_after(MessageType type) {
    constexpr std::size_t kOptionalAttributeInfoFields = 10;
    return type == MessageType::attribute_info ? kOptionalAttributeInfoFields : 0;
  }
  /// The bytes between the end of a message and the end of its chunk, without the checksum.
  [[nodiscard]] std::size_t bytes_after(const Message& message) const {
    return header_.block(message).size() - layout_.checksum - message.offset - message.size;
  }
  /// Whether `message` may take the place of `slot`.
  [[nodiscard]] bool fits(const NewMessage& message, const Message& slot) const;

  static Error no_room_to_continue() { return fail(ErrorCode::limit, {"the object header has no room to continue"}); }

  static Result<void> check_size(const NewMessage& message) {
    if (message.body.size() <= kMaxMessageSize) return {};
    return fail(ErrorCode::limit,
                {"a header message of ", message.body.size(), " bytes passes the format's ", kMaxMessageSize});
  }

  Result<std::size_t> locate(const Message& wanted) const;
  Result<void> apply_unknown_message_flags();
  Result<void> store_message_count() {
    return header_.version() == 1 ? store_v1_field(V1Prefix::message_count_offset, messages_.size(), 2)
                                  : Result<void>();
  }

  /// A message's prefix and that much of what follows it, for writing.
  Result<MutableBytes> bytes_at(const Message& message, std::size_t size);
  Result<void> write_prefix(const Message& message);
  void encode_message(Encoder& out, Message& slot, const NewMessage& message) {
    header_.content_->types |= bit_of(message.type);
    slot.type = message.type;
    slot.flags = message.flags;
    if (kFavoursSpeed) slot.name_hash = message.name_hash;
    slot.creation_order = message.creation_order;
    encode_message_prefix(out, header_, slot);
    out.bytes(message.body).zeros(slot.size - message.body.size());
  }

  /// A slot at the end of the list, which must have room. Its prefix lies at `start`.
  Message& add_slot(std::uint32_t chunk, std::size_t start, std::size_t size) {
    messages_.emplace_in_room();
    Message& slot = messages_.back();
    slot.size = static_cast<std::uint16_t>(size);
    slot.chunk = chunk;
    slot.offset = static_cast<std::uint32_t>(start + layout_.message_prefix);
    return slot;
  }
  /// Fills the whole of a slot.
  Result<void> write(std::size_t index, const NewMessage& message);
  /// Puts a message at the start of a free slot. What it leaves stays free.
  Result<void> put(std::size_t index, const NewMessage& message);
  /// Frees a slot, and returns the index of the free slot that it has become part of.
  Result<std::size_t> erase(std::size_t index);
  [[nodiscard]] bool ends_chunk(std::size_t index) const {
    return index + 1 == messages_.size() || messages_[index + 1].chunk != messages_[index].chunk;
  }
  [[nodiscard]] std::size_t gap_after(std::size_t index) const;
  /// libhdf5 refuses a chunk that has both a gap and a null message, so the gap joins the chunk's last message.
  Result<void> absorb_gap(std::size_t index);
  [[nodiscard]] std::size_t room_in(MessageRange range) const;
  /// Makes one free slot of a range.
  Result<void> clear(MessageRange range);
#if SLAB5_FAVOURS_SPEED
  /// What resize_newest_chunk() does, without moving any message. The last chunk has no free slot but perhaps its last.
  /// False if the chunk cannot grow in this way.
  Result<bool> append_in_place(const NewMessage& message);
  /// Where the first chunk states the size of its messages, and in how many bytes.
  [[nodiscard]] std::pair<std::size_t, std::size_t> first_size_field() const;
#endif
  /// The place for a continuation message that displaces the fewest bytes.
  Result<MessageRange> find_place_for_continuation() const;
  /// Starts a chunk for the message, and for any that must move to make room for the continuation message.
  Result<void> add_in_new_chunk(const NewMessage& message);
  /// The one at the highest address, which is most likely the newest.
  [[nodiscard]] std::size_t newest_chunk() const;
  [[nodiscard]] MessageRange messages_of_chunk(std::size_t chunk) const;
  /// The messages of a range that are in use, and then `added`, if that is not null.
  Result<Buffer<NewMessage>> content_of(MessageRange range, const NewMessage* added) const;
  /// The bytes for messages that a chunk needs, with `spare` more. It is at least the size of a continuation message,
  /// which any chunk may need.
  [[nodiscard]] std::size_t size_for(std::span<const NewMessage> content, std::size_t spare = 0) const;
  /// Makes a continuation message of a free slot, or of the one that led to the chunk before.
  Result<void> point_to_last_chunk(std::size_t index);
  /// A header whose chunks could not grow gets ever larger ones, so that it has few.
  [[nodiscard]] std::size_t spare_for_new_chunk() const;
  /// A new chunk with `size` bytes for messages, of which what `content` leaves is free.
  Result<void> add_chunk(Structure kind, Bytes prefix, std::span<const NewMessage> content, std::size_t size);
  Result<void> fill_chunk(Block chunk, Bytes prefix, std::span<const NewMessage> content);
  /// The continuation message that leads to a chunk.
  Result<std::size_t> find_continuation_to(Address chunk) const;
  /// Makes the continuation message that leads to `chunk` lead where `next_continuation` does, or removes it.
  Result<void> unlink_chunk(const Block& chunk, const std::optional<Message>& next_continuation);

  ObjectHeader& header_;
  Buffer<Block>& chunks_;
  Buffer<Message>& messages_;
  AddressSpace& space_;
  HeaderLayout layout_;
  /// A message has been overwritten, so the set of types must be computed again.
  bool has_overwritten_ = false;
};

}  // namespace slab5::internal
