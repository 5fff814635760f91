// Creates object headers, and adds, replaces and removes their messages.
//
// A chunk is always tiled by messages, its free space being null messages. Space too small for one becomes padding
// of the message before it, so no edit makes a gap.
#include "format/header/header_layout.hpp"
#include "format/header/object_header.hpp"

namespace slab5::internal {

class ObjectHeader::Editor {
 public:
  explicit Editor(ObjectHeader& header)
      : header_(header),
        chunks_(header.content_->chunks),
        messages_(header.content_->messages),
        space_(header.space()),
        layout_(header.version(), header.attribute_policy()) {}

  /// Runs `edit` between the duties that every change has.
  SLAB5_SHORT_CUT static Result<void> run(ObjectHeader& header, FunctionRef<Result<void>(Editor&)> edit) {
    Content& content = *header.content_;
    const bool was_current = content.is_current();
    const std::size_t chunks = content.chunks.size();
    const std::size_t count = content.messages.size();
    content.revision.reset();
    Editor editor(header);
    if (header.has_unknown_messages()) SLAB5_TRY(editor.honour_unknown_messages());
    Result<void> result = edit(editor);
    if (result && content.messages.size() != count) result = editor.store_message_count();
    // Decoding may find a new chunk at another place in the list.
    editor.finish(result && was_current && content.chunks.size() == chunks);
    return result;
  }

  /// Notes whether the decoded messages still match the chunks.
  void finish(bool is_current) {
    Content& content = *header_.content_;
    content.revision = is_current ? std::optional(content.chunks_revision()) : std::nullopt;
  }

  Result<void> create(std::span<const NewMessage> messages, std::size_t spare) {
    std::size_t size = spare == 0 ? 0 : footprint(spare);
    for (const NewMessage& message : messages) {
      SLAB5_TRY(check_size(message));
      size += footprint(message.body.size());
    }
    size = std::max(size, continuation_footprint());
    Prefix memory;
    SLAB5_TRY(add_chunk(Structure::object_header, first_prefix(size, memory), messages, size));
    SLAB5_TRY(store_message_count());
    finish(true);
    return {};
  }

  SLAB5_FLAT Result<void> add(const NewMessage& message) {
    SLAB5_TRY(check_size(message));
    for (std::size_t index = 0; index < messages_.size(); ++index) {
      if (is_free(index) && messages_[index].size >= padded(message.body.size())) return put(index, message);
    }
    SLAB5_TRY_ASSIGN(const bool has_grown, refit_newest_chunk(&message));
    return has_grown ? Result<void>() : continue_with(message);
  }

  /// Gives the newest chunk just the size of its messages and `added`, if the space lets it do that where it lies.
  [[gnu::noinline]] Result<bool> refit_newest_chunk(const NewMessage* added) {
    const std::size_t number = newest_chunk();
    const Block old = chunks_[number];
    if (old.size() > kLargestRefitted) return false;
    const Window window = window_of(number);
    SLAB5_TRY_ASSIGN(const Buffer<NewMessage>& content, content_of(window, added));
    const std::size_t size = size_for(content.span());
    Prefix memory;
    const Bytes prefix = number == 0 ? first_prefix(size, memory) : continuation_prefix();
    const std::size_t total = prefix.size() + size + layout_.checksum;
    SLAB5_TRY_ASSIGN(const std::uint32_t links, header_.link_count());
    SLAB5_TRY_ASSIGN(Block chunk, space_.resize(old, total, layout_.checksum_of(total)));
    if (!chunk) return false;

    // The new chunk comes last in the lists. If the old one did not, they are decoded again.
    const bool was_last = number + 1 == chunks_.size();
    if (was_last) {
      messages_.truncate(window.first);
      chunks_.pop_back();
    }
    SLAB5_TRY(fill_chunk(std::move(chunk), prefix, content.span()));
    if (number > 0)
      SLAB5_TRY(find_way_to(old.address()).and_then([&](std::size_t way) { return point_to_last_chunk(way); }));
    if (!was_last) SLAB5_TRY(header_.decode(header_.address()));
    if (header_.version() == 1) SLAB5_TRY(store_v1_field(V1Prefix::link_count_offset, links, 4));
    SLAB5_TRY(store_message_count());
    return true;
  }

  Result<void> replace(const Message& old, const NewMessage& message) {
    SLAB5_TRY(check_size(message));
    SLAB5_TRY_ASSIGN(const std::size_t index, locate(old));
    const std::size_t size = padded(message.body.size());
    if (size <= old.size && old.size - size < layout_.message_prefix) return write(index, message);
    SLAB5_TRY_ASSIGN(const std::size_t hole, erase(index));
    return size <= messages_[hole].size ? put(hole, message) : add(message);
  }

  Result<void> remove(const Message& message) {
    SLAB5_TRY_ASSIGN(const std::size_t index, locate(message));
    SLAB5_TRY(erase(index));
    return {};
  }

  /// Frees one continuation chunk that holds nothing, or nothing but the way to the next. False if there is none.
  Result<bool> drop_idle_chunk() {
    for (std::size_t first = 0, end = 0; first < messages_.size(); first = end) {
      const std::uint32_t chunk = messages_[first].chunk;
      std::size_t used = 0;
      std::optional<Message> onward;
      for (end = first; end < messages_.size() && messages_[end].chunk == chunk; ++end) {
        if (!is_free(end)) ++used;
        if (messages_[end].type == MessageType::continuation) onward = messages_[end];
      }
      if (chunk == 0 || used > (onward ? 1U : 0U)) continue;
      SLAB5_TRY(bypass(chunks_[chunk], onward));
      return true;
    }
    return false;
  }

  /// Takes the place of `old`. Its messages move to one new chunk, and its first chunk only leads there.
  Result<void> supersede(const ObjectHeader& old) {
    constexpr unsigned kSizeWidth = 4;
    const Block& first = old.content_->chunks[0];
    constexpr std::size_t kVersionAndFlags = 2;
    const std::size_t frame = kHeaderSignature.size() + kVersionAndFlags + kSizeWidth + layout_.checksum;
    if (first.size() < frame + continuation_footprint()) return no_room_to_continue();
    Buffer<NewMessage> content(space_.budget());
    std::size_t size = continuation_footprint();
    for (const Message& message : old.messages()) {
      if (message.type == MessageType::nil || message.type == MessageType::continuation) continue;
      SLAB5_TRY(content.push_back({message.type, old.body(message), message.flags}));
      size += footprint(message.size);
    }
    SLAB5_TRY(add_chunk(Structure::object_header_continuation, as_bytes(kContinuationSignature), content.span(), size));
    for (const Block& chunk : old.content_->chunks.span().subspan(1)) SLAB5_TRY(space_.release(chunk.extent()));

    GrowingEncoder out(space_.budget(), space_.sizes());
    encode_header_prefix(out, header_, first.size() - frame, kSizeWidth);
    const std::size_t prefix_size = out.size();
    SLAB5_TRY_ASSIGN(const Bytes bytes, out.address(header_.address()).length(chunks_[0].size()).finish());
    const NewMessage onward{MessageType::continuation, bytes.subspan(prefix_size)};
    SLAB5_TRY(fill_chunk(first, bytes.first(prefix_size), {&onward, 1}));
    return space_.move_checksum(first, layout_.checksum_of(first.size()));
  }

  Result<void> store_v1_field(std::size_t offset, std::uint64_t value, std::size_t width) {
    SLAB5_TRY_ASSIGN(Encoder && out, space_.encoder(chunks_[0], offset, width));
    return out.uint(value, width).status();
  }

 private:
  /// Neighbouring messages of one chunk.
  struct Window {
    std::size_t first = 0;
    std::size_t end = 0;
  };
  /// Each refit encodes all of a chunk again.
  static constexpr std::size_t kLargestRefitted = 16 * kKiB;
  using Prefix = std::array<std::byte, kLongestWrittenPrefix>;

  /// For a first chunk with `size` bytes of messages.
  Bytes first_prefix(std::size_t size, Prefix& memory) const {
    Encoder out(memory, {});
    encode_header_prefix(out, header_, size, std::bit_ceil(unsigned{bytes_for(size)}));
    return Bytes(memory).first(out.size());
  }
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

  static Error no_room_to_continue() { return fail(ErrorCode::limit, {"the object header has no room to continue"}); }

  static Result<void> check_size(const NewMessage& message) {
    if (message.body.size() <= kMaxMessageSize) return {};
    return fail(ErrorCode::limit,
                {"a header message of ", message.body.size(), " bytes passes the format's ", kMaxMessageSize});
  }

  Result<std::size_t> locate(const Message& wanted) const {
    for (std::size_t index = 0; index < messages_.size(); ++index) {
      const Message& message = messages_[index];
      if (message.chunk == wanted.chunk && message.offset == wanted.offset && message.type == wanted.type) return index;
    }
    return damaged(Structure::object_header, header_.address(), {"a message that is being edited has gone"});
  }

  [[gnu::noinline]] Result<void> honour_unknown_messages() {
    SLAB5_TRY(header_.check_editable());
    for (Message& message : messages_) {
      if (is_known(message.type) || (message.flags & MessageFlags::mark_if_unknown) == 0) continue;
      message.flags |= MessageFlags::was_unknown;
      SLAB5_TRY(write_prefix(message));
    }
    return {};
  }

  Result<void> store_message_count() {
    return header_.version() == 1 ? store_v1_field(V1Prefix::message_count_offset, messages_.size(), 2)
                                  : Result<void>();
  }

  /// A message's prefix and that much of what follows it, for writing.
  Result<MutableBytes> bytes_at(const Message& message, std::size_t size) {
    return space_.modify(header_.block(message), message.offset - layout_.message_prefix,
                         layout_.message_prefix + size);
  }

  Result<void> write_prefix(const Message& message) {
    SLAB5_TRY_ASSIGN(const MutableBytes target, bytes_at(message, 0));
    Encoder out(target, {});
    encode_message_prefix(out, header_, message);
    return out.status();
  }

  SLAB5_SHORT_CUT void encode_message(Encoder& out, Message& slot, const NewMessage& message) {
    header_.content_->types |= bit_of(message.type);
    slot.type = message.type;
    slot.flags = message.flags;
    slot.creation_order = message.creation_order;
    encode_message_prefix(out, header_, slot);
    out.bytes(message.body).zeros(slot.size - message.body.size());
  }

  /// Fills the whole of a slot.
  [[gnu::noinline]] Result<void> write(std::size_t index, const NewMessage& message) {
    SLAB5_TRY_ASSIGN(const MutableBytes target, bytes_at(messages_[index], messages_[index].size));
    Encoder out(target, {});
    encode_message(out, messages_[index], message);
    // The old message may have been the last of its type.
    header_.content_->types = 0;
    for (const Message& each : messages_) header_.content_->types |= bit_of(each.type);
    return out.status();
  }

  /// Puts a message at the start of a free slot. What it leaves stays free.
  Result<void> put(std::size_t index, const NewMessage& message) {
    Message& slot = messages_[index];
    const std::size_t taken = footprint(message.body.size());
    if (slot.size < taken) return write(index, message);
    const Message rest{.size = static_cast<std::uint16_t>(slot.size - taken),
                       .chunk = slot.chunk,
                       .offset = static_cast<std::uint32_t>(slot.offset + taken)};
    SLAB5_TRY_ASSIGN(const MutableBytes target, bytes_at(slot, taken));
    Encoder out(target, {});
    slot.size = static_cast<std::uint16_t>(taken - layout_.message_prefix);
    encode_message(out, slot, message);
    encode_message_prefix(out, header_, rest);
    SLAB5_TRY(out.status());
    return messages_.insert(index + 1, rest);
  }

  /// Frees a slot, and returns the index of the free slot that it has become part of.
  Result<std::size_t> erase(std::size_t index) {
    SLAB5_TRY(absorb_gap(index));
    Window window{index, index + 1};
    const auto joins = [&](std::size_t other, Window joined) {
      return is_free(other) && messages_[other].chunk == messages_[index].chunk && room_in(joined) <= kMaxMessageSize;
    };
    if (window.end < messages_.size() && joins(window.end, {window.first, window.end + 1})) ++window.end;
    if (window.first > 0 && joins(window.first - 1, {window.first - 1, window.end})) --window.first;
    SLAB5_TRY(clear(window));
    return window.first;
  }

  [[nodiscard]] bool ends_chunk(std::size_t index) const {
    return index + 1 == messages_.size() || messages_[index + 1].chunk != messages_[index].chunk;
  }
  [[nodiscard]] std::size_t gap_after(std::size_t index) const {
    const Message& message = messages_[index];
    return ends_chunk(index) ? header_.block(message).size() - layout_.checksum - message.offset - message.size : 0;
  }

  /// libhdf5 refuses a chunk that has both a gap and a null message, so the gap joins the chunk's last message.
  Result<void> absorb_gap(std::size_t index) {
    while (!ends_chunk(index)) ++index;
    Message& last = messages_[index];
    const std::size_t size = last.size + gap_after(index);
    if (size == last.size) return {};
    if (size > UINT16_MAX) return fail(ErrorCode::limit, {"a header message is too large to take the gap after it"});
    last.size = static_cast<std::uint16_t>(size);
    return write_prefix(last);
  }

  [[nodiscard]] std::size_t room_in(Window window) const {
    const Message& last = messages_[window.end - 1];
    return last.offset + last.size - messages_[window.first].offset;
  }

  /// Makes one free slot of a window.
  Result<void> clear(Window window) {
    if (room_in(window) > UINT16_MAX) return no_room_to_continue();
    messages_[window.first].size = static_cast<std::uint16_t>(room_in(window));
    for (std::size_t index = window.end - 1; index > window.first; --index) messages_.erase(index);
    return write(window.first, {});
  }

  /// The place for a continuation message that displaces the fewest bytes.
  Result<Window> find_continuation_window() const {
    std::optional<Window> best;
    std::size_t least = 0;
    for (std::size_t first = 0; first < messages_.size(); ++first) {
      std::size_t displaced = 0;
      for (std::size_t last = first; last < messages_.size() && messages_[last].chunk == messages_[first].chunk;
           ++last) {
        if (!is_free(last)) displaced += footprint(messages_[last].size);
        if (room_in({first, last + 1}) + gap_after(last) < padded(continuation_size())) continue;
        if (!best || displaced <= least) {
          best = {first, last + 1};
          least = displaced;
        }
        break;
      }
    }
    if (best) return *best;
    return no_room_to_continue();
  }

  /// Starts a chunk for the message, and for those that make way for the continuation message.
  [[gnu::noinline]] Result<void> continue_with(const NewMessage& message) {
    SLAB5_TRY_ASSIGN(const Window window, find_continuation_window());
    SLAB5_TRY(absorb_gap(window.first));
    SLAB5_TRY_ASSIGN(const Buffer<NewMessage>& content, content_of(window, &message));
    const std::size_t size = size_for(content.span()) + spare_for_new_chunk();
    SLAB5_TRY(add_chunk(Structure::object_header_continuation, continuation_prefix(), content.span(), size));
    SLAB5_TRY(clear(window));
    return point_to_last_chunk(window.first);
  }

  /// Most likely, since the file grows at its end.
  [[nodiscard]] std::size_t newest_chunk() const {
    const auto is_lower = [](const Block& left, const Block& right) { return left.address() < right.address(); };
    return static_cast<std::size_t>(std::max_element(chunks_.begin(), chunks_.end(), is_lower) - chunks_.begin());
  }

  [[nodiscard]] Window window_of(std::size_t chunk) const {
    Window window;
    for (const Message& message : messages_) {
      window.first += message.chunk < chunk ? 1 : 0;
      window.end += message.chunk <= chunk ? 1 : 0;
    }
    return window;
  }

  /// The messages of a window that are in use, and then `added`, if that is not null.
  Result<Buffer<NewMessage>> content_of(Window window, const NewMessage* added) const {
    Buffer<NewMessage> content(space_.budget());
    SLAB5_TRY(content.reserve(window.end - window.first + 1));
    for (std::size_t index = window.first; index < window.end; ++index) {
      const Message& kept = messages_[index];
      if (!is_free(index)) content.emplace_in_room(kept.type, header_.body(kept), kept.flags, kept.creation_order);
    }
    if (added != nullptr) content.emplace_in_room(*added);
    return content;
  }

  /// The bytes for messages that a chunk needs. Any chunk may have to lead to another.
  [[nodiscard]] std::size_t size_for(std::span<const NewMessage> content) const {
    std::size_t size = 0;
    for (const NewMessage& message : content) size += footprint(message.body.size());
    return std::max(size, continuation_footprint());
  }

  /// Makes a continuation message of a free slot, or of the one that led to the chunk before.
  Result<void> point_to_last_chunk(std::size_t index) {
    GrowingEncoder out(space_.budget(), space_.sizes());
    SLAB5_TRY_ASSIGN(const Bytes body, out.address(chunks_.back().address()).length(chunks_.back().size()).finish());
    return put(index, {MessageType::continuation, body});
  }

  /// A header whose chunks could not grow gets ever larger ones, so that it has few.
  [[nodiscard]] std::size_t spare_for_new_chunk() const {
    constexpr std::size_t kMostSpare = 4096;
    constexpr std::size_t kFewChunks = 3;
    if (chunks_.size() <= kFewChunks || chunks_[newest_chunk()].size() > kLargestRefitted) return 0;
    std::size_t total = 0;
    for (const Block& chunk : chunks_) total += chunk.size();
    return padded(std::min(total / 8, kMostSpare));
  }

  /// A new chunk with `size` bytes for messages, of which what `content` leaves is free.
  Result<void> add_chunk(Structure kind, Bytes prefix, std::span<const NewMessage> content, std::size_t size) {
    const std::size_t end = prefix.size() + size;
    SLAB5_TRY_ASSIGN(Block chunk,
                     space_.create(kind, end + layout_.checksum, layout_.checksum_of(end + layout_.checksum)));
    return fill_chunk(std::move(chunk), prefix, content);
  }

  Result<void> fill_chunk(Block chunk, Bytes prefix, std::span<const NewMessage> content) {
    const std::size_t end = chunk.size() - layout_.checksum;
    SLAB5_TRY_ASSIGN(const MutableBytes target, space_.modify(chunk, 0, chunk.size()));
    Encoder out(target, {});
    out.bytes(prefix);
    const auto number = static_cast<std::uint32_t>(chunks_.size());
    const std::size_t message_prefix = layout_.message_prefix;
    static constexpr NewMessage kFreeSpace;
    for (std::size_t index = 0, at = prefix.size(); at < end; ++index) {
      const std::size_t room = end - at - message_prefix;
      const NewMessage& message = index < content.size() ? content[index] : kFreeSpace;
      std::size_t body = index < content.size() ? padded(message.body.size()) : std::min(room, kMaxMessageSize);
      if (room - body < message_prefix) body = room;
      SLAB5_TRY(messages_.push_back({.size = static_cast<std::uint16_t>(body),
                                     .chunk = number,
                                     .offset = static_cast<std::uint32_t>(at + message_prefix)}));
      encode_message(out, messages_.back(), message);
      at += message_prefix + body;
    }
    SLAB5_TRY(out.status());
    return chunks_.push_back(std::move(chunk));
  }

  /// The continuation message that leads to a chunk.
  Result<std::size_t> find_way_to(Address chunk) const {
    for (std::size_t index = 0; index < messages_.size(); ++index) {
      const Message& message = messages_[index];
      if (message.type == MessageType::continuation && header_.cursor(message).address("offset") == chunk) return index;
    }
    return damaged(Structure::object_header, header_.address(), {"a chunk is unlinked"});
  }

  /// Makes the continuation message that leads to `chunk` lead where `onward` does, or removes it.
  Result<void> bypass(const Block& chunk, const std::optional<Message>& onward) {
    SLAB5_TRY_ASSIGN(const std::size_t index, find_way_to(chunk.address()));
    if (onward) {
      SLAB5_TRY(write(index, {MessageType::continuation, header_.body(*onward).first(continuation_size())}));
    } else {
      SLAB5_TRY(erase(index));
    }
    SLAB5_TRY(space_.release(chunk.extent()));
    return header_.decode(header_.address());
  }

  ObjectHeader& header_;
  Buffer<Block>& chunks_;
  Buffer<Message>& messages_;
  AddressSpace& space_;
  HeaderLayout layout_;
};

SLAB5_FLAT Result<ObjectHeader> ObjectHeader::create(AddressSpace& space, std::span<const NewMessage> messages,
                                                     const HeaderOptions& options) {
  ObjectHeader header(space, MemoSlot::object_header);
  header.content_->clear();
  header.content_->attributes = options.attributes;
  const bool v1 =
      space.format() == Format::earliest && !options.needs_version_2 && options.attributes == AttributePolicy{};
  header.content_->version = v1 ? 1 : 2;
  SLAB5_TRY(Editor(header).create(messages, options.spare));
  return header;
}

[[gnu::noinline]] Result<void> ObjectHeader::add(const NewMessage& message) {
  return Editor::run(*this, [&](Editor& editor) { return editor.add(message); });
}

[[gnu::noinline]] Result<void> ObjectHeader::replace(const Message& message, const NewMessage& replacement) {
  return Editor::run(*this, [&, old = message](Editor& editor) { return editor.replace(old, replacement); });
}

Result<void> ObjectHeader::set(const NewMessage& message) {
  const std::optional<Message> old = find(message.type);
  return old ? replace(*old, message) : add(message);
}

Result<void> ObjectHeader::remove(const Message& message) {
  return Editor::run(*this, [old = message](Editor& editor) { return editor.remove(old); });
}

Result<void> ObjectHeader::condense() {
  if (content_->chunks.size() == 1) return {};
  return Editor::run(*this, [](Editor& editor) -> Result<void> {
    for (bool dropped = true; dropped;) {
      SLAB5_TRY_ASSIGN(dropped, editor.drop_idle_chunk());
    }
    return {};
  });
}

Result<void> ObjectHeader::shrink() {
  SLAB5_TRY(condense());
  return Editor::run(*this, [](Editor& editor) -> Result<void> {
    SLAB5_TRY(editor.refit_newest_chunk(nullptr));
    return {};
  });
}

[[gnu::noinline]] Result<void> ObjectHeader::upgrade() {
  SLAB5_TRY_ASSIGN(const std::uint32_t count, link_count());
  ObjectHeader successor(space(), MemoSlot::object_header);
  successor.content_->clear();
  successor.content_->version = 2;
  SLAB5_TRY(Editor::run(*this, [&](Editor& /*editor*/) { return Editor(successor).supersede(*this); }));
  SLAB5_TRY(decode(address()));
  return set_link_count(count);
}

Result<void> ObjectHeader::set_link_count(std::uint32_t count) {
  if (version() == 1) {
    return Editor::run(*this,
                       [&](Editor& editor) { return editor.store_v1_field(V1Prefix::link_count_offset, count, 4); });
  }
  if (count == 1) {
    const std::optional<Message> message = find(MessageType::reference_count);
    return message ? remove(*message) : Result<void>();
  }
  std::array<std::byte, 1 + sizeof count> body{};
  Encoder(body, {}).u8(0).u32(count);
  return set({MessageType::reference_count, body, MessageFlags::never_share});
}

}  // namespace slab5::internal
