// Object headers, versions 1 and 2: a list of messages in one or more chunks.
#pragma once

#include <optional>
#include <slab5/storage_policy.hpp>

#include "format/base/address_space.hpp"

namespace slab5::internal {

enum class MessageType : std::uint16_t {
  nil = 0x00,
  dataspace = 0x01,
  link_info = 0x02,
  datatype = 0x03,
  old_fill_value = 0x04,
  fill_value = 0x05,
  link = 0x06,
  external_files = 0x07,
  layout = 0x08,
  bogus = 0x09,
  group_info = 0x0A,
  filter_pipeline = 0x0B,
  attribute = 0x0C,
  comment = 0x0D,
  old_modification_time = 0x0E,
  shared_message_table = 0x0F,
  continuation = 0x10,
  symbol_table = 0x11,
  modification_time = 0x12,
  btree_k_values = 0x13,
  driver_info = 0x14,
  attribute_info = 0x15,
  reference_count = 0x16,
  file_space_info = 0x17,
  cache_image = 0x18,
};

struct MessageFlags {
  static constexpr std::uint8_t constant = 0x01;
  /// The body is a pointer to the message, which lies in the shared message heap or in another header.
  static constexpr std::uint8_t shared = 0x02;
  static constexpr std::uint8_t never_share = 0x04;
  static constexpr std::uint8_t fail_if_unknown_and_writing = 0x08;
  static constexpr std::uint8_t mark_if_unknown = 0x10;
  static constexpr std::uint8_t was_unknown = 0x20;
  /// The body is the message itself, and the shared message table may list it.
  static constexpr std::uint8_t shareable = 0x40;
  static constexpr std::uint8_t fail_if_unknown = 0x80;
};

/// Where one message lies. It stays valid until the header adds a message or is condensed.
struct Message {
  MessageType type = MessageType::nil;
  std::uint8_t flags = 0;
  /// A hash of a link's or an attribute's name, which a search leaves here for the next. 0 until then.
  mutable std::uint8_t name_hash = 0;
  std::uint16_t creation_order = 0;
  /// The size of the body, with any padding.
  std::uint16_t size = 0;
  std::uint32_t chunk = 0;
  /// The offset of the body within its chunk.
  std::uint32_t offset = 0;

  [[nodiscard]] bool is_shared() const { return (flags & MessageFlags::shared) != 0 && has_shared_type(); }
  [[nodiscard]] bool is_shareable() const { return (flags & MessageFlags::shareable) != 0 && has_shared_type(); }

 private:
  /// When libhdf5 puts a continuation message in the place of a shared one, it leaves the old flags.
  [[nodiscard]] bool has_shared_type() const {
    using enum MessageType;
    return type == dataspace || type == datatype || type == old_fill_value || type == fill_value ||
           type == filter_pipeline || type == attribute;
  }
};

/// A message to be added.
struct NewMessage {
  MessageType type = MessageType::nil;
  Bytes body{};
  std::uint8_t flags = 0;
  std::uint16_t creation_order = 0;
  /// Message::name_hash, if it is known.
  std::uint8_t name_hash = 0;
};

struct HeaderOptions {
  StoragePolicy attributes{};
  /// Version 2 even in a file of the earliest format.
  bool needs_version_2 = false;
  /// Room for later messages, in bytes.
  std::uint32_t spare = 0;
  /// All the times of a version 2 header. Version 1 gets none.
  std::optional<std::uint32_t> time{};
};

inline Result<void> check_policy(const StoragePolicy& policy) {
  const PhaseChange& limits = policy.phase_change;
  if (limits.min_dense <= limits.max_compact + 1 && (policy.track_order || !policy.index_order)) return {};
  return fail(ErrorCode::invalid_argument, {"a storage policy has min_dense past max_compact, or an untracked index"});
}

/// Seconds since 1970.
struct HeaderTimes {
  std::uint32_t access = 0;
  std::uint32_t modification = 0;
  std::uint32_t change = 0;
  std::uint32_t birth = 0;
};

/// A header with its chunks pinned, for the length of one call. Two of these for one address do not see each
/// other's added and removed messages.
class ObjectHeader {
 public:
  /// The largest body that a header of either version takes.
  static constexpr std::size_t kMaxMessageSize = 0xFFF8;

  /// The header that was opened last with each `slot` stays decoded; see Memos. Groups use a slot of their own, so that
  /// opening a member does not displace its group.
  static Result<ObjectHeader> open(AddressSpace& space, Address address, MemoSlot slot = MemoSlot::object_header);
  /// For a trial of the Prefetcher: it lacks the messages from the first continuation that has not been fetched.
  static Result<ObjectHeader> open_fetched_part(AddressSpace& space, Address address);

  [[nodiscard]] AddressSpace& space() const { return content_->space; }
  [[nodiscard]] Address address() const { return content_->chunks[0].address(); }
  [[nodiscard]] std::uint8_t version() const { return kHas<Feature::earliest_format> ? content_->version : 2; }
  [[nodiscard]] const StoragePolicy& attribute_policy() const { return content_->attributes; }
  /// The times in a version 2 prefix, if it stores them.
  [[nodiscard]] const std::optional<HeaderTimes>& times() const { return content_->times; }
  Result<std::uint32_t> link_count() const;

  /// In the file's order, null and continuation messages included. An edit invalidates the span.
  [[nodiscard]] std::span<const Message> messages() const { return content_->messages.span(); }
  /// The first of its type.
  [[nodiscard]] std::optional<Message> find(MessageType type) const;
  /// The same without a copy, until the next edit. Null if there is none.
  [[nodiscard]] const Message* first_of(MessageType type) const {
    if (!has(type)) return nullptr;
    for (const Message& message : messages()) {
      if (message.type == type) return &message;
    }
    return nullptr;
  }
  /// All unknown types count as one.
  [[nodiscard]] bool has(MessageType type) const { return (content_->types & bit_of(type)) != 0; }
  [[nodiscard]] bool has_unknown_messages() const { return has(MessageType::bogus); }
  /// An error if an unknown message forbids changes to the object.
  Result<void> check_editable() const;
  /// The body as it stands here; read_message() also follows a shared one.
  [[nodiscard]] Bytes body(const Message& message) const {
    return content_->chunks[message.chunk].bytes().subspan(message.offset, message.size);
  }
  [[nodiscard]] SLAB5_FAST_PATH Cursor cursor(const Message& message) const {
    return content_->chunks[message.chunk].cursor(message.offset, message.size);
  }
  [[nodiscard]] const Block& block(const Message& message) const { return content_->chunks[message.chunk]; }

  /// The header's own chunks, not what its messages point to.
  Result<void> walk(ExtentVisitor visit) const;

#if SLAB5_WRITE
  /// A header with a link count of 1.
  static Result<ObjectHeader> create(AddressSpace& space, std::span<const NewMessage> messages,
                                     const HeaderOptions& options = {});

  /// Adding may move other messages, to make room. Find them again after it.
  Result<void> add(const NewMessage& message);
  /// In place if it fits; else as remove() and add(). The body must not lie in this header.
  Result<void> replace(const Message& message, const NewMessage& replacement);
  /// Changes part of the body, from `offset` on.
  Result<void> overwrite(const Message& message, std::size_t offset, Bytes bytes);
  /// Replaces the first message of its type, or adds it.
  Result<void> set(const NewMessage& message);
  /// Shared messages are the caller's to release. The other messages stay where they are.
  Result<void> remove(const Message& message);
  Result<void> remove_all(MessageType type);
  /// Frees the chunks that removals have emptied, and invalidates every Message.
  Result<void> condense();
  /// The same, and also frees the unused space of the newest chunk, unless that has been committed.
  Result<void> shrink();
  /// Turns a version 1 header into one of version 2 at the same address, and invalidates every Message.
  Result<void> upgrade();
  /// Version 1 stores only the time of change. A version 2 header without times needs one chunk and 16 free bytes,
  /// or else stays as it is. It invalidates every Message.
  Result<void> set_times(const HeaderTimes& times);
  Result<void> set_link_count(std::uint32_t count);
#endif

 private:
  class Reader;
  class Editor;

  struct Content final : Memo {
    explicit Content(AddressSpace& owner) : space(owner), chunks(owner.budget()), messages(owner.budget()) {}

    /// The sum of the chunks' revisions.
    [[nodiscard]] std::uint64_t chunks_revision() const;
    [[nodiscard]] bool is_current() const { return revision == chunks_revision(); }
    void clear();

    AddressSpace& space;
    Buffer<Block> chunks;
    Buffer<Message> messages;
    /// A bit for each type among the messages.
    std::uint32_t types = 0;
    std::uint8_t version = 1;
    Memos::Place place{};
    StoragePolicy attributes;
    std::optional<HeaderTimes> times;
    /// chunks_revision() when the decoded fields were last known to match the chunks. Empty if they may not match.
    std::optional<std::uint64_t> revision;
  };
  /// Closing a header puts its content back in its slot.
  struct KeepAsMemo {
    void operator()(Content* content) const;
  };

  /// Takes the slot's memo, which may be that of another header.
  ObjectHeader(AddressSpace& space, MemoSlot slot, Address address = {});

  /// All unknown types share the bit of the bogus message.
  static std::uint32_t bit_of(MessageType type) {
    return 1U << static_cast<unsigned>(type <= MessageType::cache_image ? type : MessageType::bogus);
  }
  Result<void> decode(Address address);

  std::unique_ptr<Content, KeepAsMemo> content_;
};

}  // namespace slab5::internal
