// Makes, grows and frees the chunks of an object header.
#include "format/header/object_header_edit.hpp"

namespace slab5::internal {

Result<void> ObjectHeader::Editor::create(std::span<const NewMessage> messages, std::size_t spare) {
  for (const NewMessage& message : messages) SLAB5_TRY(check_size(message));
  const std::size_t size = size_for(messages, spare == 0 ? 0 : footprint(spare));
  Prefix memory;
  SLAB5_TRY(add_chunk(Structure::object_header, first_prefix(size, memory), messages, size));
  SLAB5_TRY(store_message_count());
  finish(true);
  return {};
}

Result<bool> ObjectHeader::Editor::resize_newest_chunk(const NewMessage* added) {
  if (!kHas<Feature::space_saving>) return false;
  const std::size_t number = newest_chunk();
  const Block old = chunks_[number];
  if (old.size() > kLargestResized) return false;
  const MessageRange range = messages_of_chunk(number);
  SLAB5_TRY_BIND(const Buffer<NewMessage>& content, content_of(range, added));
  const std::size_t size = size_for(content.span());
  Prefix memory;
  const Bytes prefix = number == 0 ? first_prefix(size, memory) : continuation_prefix();
  const std::size_t total = prefix.size() + size + layout_.checksum;
  SLAB5_TRY_ASSIGN(const std::uint32_t links, header_.link_count());
  SLAB5_TRY_BIND(Block && chunk, space_.resize(old, total, layout_.checksum_of(total)));
  if (!chunk) return false;

  // The new chunk comes last in the lists. If the old one did not, they are decoded again.
  const bool was_last = number + 1 == chunks_.size();
  if (was_last) {
    messages_.truncate(range.first);
    chunks_.pop_back();
  }
  SLAB5_TRY(fill_chunk(std::move(chunk), prefix, content.span()));
  if (number > 0)
    SLAB5_TRY(find_continuation_to(old.address()).and_then([&](std::size_t continuation) {
      return point_to_last_chunk(continuation);
    }));
  if (!was_last) SLAB5_TRY(header_.decode(header_.address()));
  if (header_.version() == 1) SLAB5_TRY(store_v1_field(V1Prefix::link_count_offset, links, 4));
  SLAB5_TRY(store_message_count());
  return true;
}

#if SLAB5_FAVOURS_SPEED
std::pair<std::size_t, std::size_t> ObjectHeader::Editor::first_size_field() const {
  if (header_.version() == 1) return {V1Prefix::size_offset, sizeof(std::uint32_t)};
  const auto flags = std::to_integer<unsigned>(chunks_[0].bytes()[V2Prefix::flags_offset]);
  const std::size_t width = std::size_t{1} << (flags & HeaderFlags::size_width);
  return {messages_[0].offset - layout_.message_prefix - width, width};
}

Result<bool> ObjectHeader::Editor::append_in_place(const NewMessage& message) {
  if (!kHas<Feature::space_saving> || messages_.empty() || required_after(message.type) > 0) return false;
  const std::uint32_t number = messages_.back().chunk;
  if (number + 1 != chunks_.size() || number != newest_chunk() || bytes_after(messages_.back()) > 0) return false;
  const Block& chunk = chunks_[number];
  const bool reuses_last = is_free(messages_.size() - 1);
  const std::size_t start =
      reuses_last ? messages_.back().offset - layout_.message_prefix : chunk.size() - layout_.checksum;
  const std::size_t end = start + footprint(message.body.size());
  const std::size_t total = end + layout_.checksum;
  const std::size_t first_size = end - (messages_[0].offset - layout_.message_prefix);
  if (total <= chunk.size() || total > kLargestResized) return false;
  if (number == 0 && first_size > all_ones(first_size_field().second)) return false;
  SLAB5_TRY(messages_.make_room(1));
  SLAB5_TRY_ASSIGN(const bool has_grown, space_.extend(chunk, total, layout_.checksum_of(total)));
  if (!has_grown) return false;

  if (number == 0) {
    const auto [offset, width] = first_size_field();
    SLAB5_TRY(space_.store_field(chunk, offset, first_size, width));
  } else {
    SLAB5_TRY_ASSIGN(const std::size_t index, find_continuation_to(chunk.address()));
    const Message& continuation = messages_[index];
    SLAB5_TRY(space_.store_field(header_.block(continuation), continuation.offset + space_.sizes().offset, total,
                                 space_.sizes().length));
  }
  has_overwritten_ = has_overwritten_ || reuses_last;
  if (reuses_last) messages_.pop_back();
  SLAB5_TRY_ASSIGN(Encoder && out, space_.encoder(chunk, start, end - start));
  encode_message(out, add_slot(number, start, padded(message.body.size())), message);
  SLAB5_TRY(out.status());
  return true;
}
#endif

Result<bool> ObjectHeader::Editor::drop_empty_chunk() {
  for (std::size_t first = 0, end = 0; first < messages_.size(); first = end) {
    const std::uint32_t chunk = messages_[first].chunk;
    std::size_t used = 0;
    std::optional<Message> next_continuation;
    for (end = first; end < messages_.size() && messages_[end].chunk == chunk; ++end) {
      if (!is_free(end)) ++used;
      if (messages_[end].type == MessageType::continuation) next_continuation = messages_[end];
    }
    if (chunk == 0 || used > (next_continuation ? 1U : 0U)) continue;
    SLAB5_TRY(unlink_chunk(chunks_[chunk], next_continuation));
    return true;
  }
  return false;
}

Result<void> ObjectHeader::Editor::take_over_from(const ObjectHeader& old) {
  constexpr unsigned kSizeWidth = 4;
  const Block& first = old.content_->chunks[0];
  constexpr std::size_t kVersionAndFlags = 2;
  const std::size_t frame = kHeaderSignature.size() + kVersionAndFlags + kSizeWidth + layout_.checksum;
  if (first.size() < frame + continuation_footprint()) return no_room_to_continue();
  Buffer<NewMessage> content(space_.budget());
  for (const Message& message : old.messages()) {
    if (message.type == MessageType::nil || message.type == MessageType::continuation) continue;
    SLAB5_TRY(content.push_back({message.type, old.body(message), message.flags}));
  }
  const std::size_t size = size_for(content.span(), continuation_footprint());
  SLAB5_TRY(add_chunk(Structure::object_header_continuation, as_bytes(kContinuationSignature), content.span(), size));
  for (const Block& chunk : old.content_->chunks.span().subspan(1)) SLAB5_TRY(space_.release(chunk.extent()));

  GrowingEncoder out(space_.budget(), space_.sizes());
  encode_header_prefix(out, header_, first.size() - frame, kSizeWidth);
  const std::size_t prefix_size = out.size();
  SLAB5_TRY_ASSIGN(const Bytes bytes, out.address(header_.address()).length(chunks_[0].size()).finish());
  const NewMessage next_continuation{MessageType::continuation, bytes.subspan(prefix_size)};
  SLAB5_TRY(fill_chunk(first, bytes.first(prefix_size), {&next_continuation, 1}));
  return space_.move_checksum(first, layout_.checksum_of(first.size()));
}

Result<void> ObjectHeader::Editor::put_times_in_prefix(const HeaderTimes& times) {
  if (header_.times()) {
    header_.content_->times = times;
    SLAB5_TRY_ASSIGN(Encoder out, space_.encoder(chunks_[0], V2Prefix::times_offset, sizeof times));
    return out.u32(times.access).u32(times.modification).u32(times.change).u32(times.birth).status();
  }
  if (chunks_.size() != 1) return {};
  const Block chunk = chunks_[0];
  SLAB5_TRY_BIND(Buffer<NewMessage> && content, content_of(messages_of_chunk(0), nullptr));
  const std::size_t room = chunk.size() - layout_.checksum - (messages_[0].offset - layout_.message_prefix);
  const std::size_t added = sizeof times;
  if (room < size_for(content.span()) + added) return {};
  // The messages move within their chunk, so they are encoded from a copy of it.
  Buffer<> old(space_.budget());
  SLAB5_TRY(old.append(chunk.bytes()));
  for (NewMessage& message : content)
    message.body = {old.data() + (message.body.data() - chunk.bytes().data()), message.body.size()};
  const unsigned width = 1U << (std::to_integer<unsigned>(old[V2Prefix::flags_offset]) & HeaderFlags::size_width);
  header_.content_->times = times;
  Prefix memory;
  Encoder prefix(memory, {});
  encode_header_prefix(prefix, header_, room - added, width);
  messages_.clear();
  chunks_.clear();
  return fill_chunk(chunk, Bytes(memory).first(prefix.size()), content.span());
}

Bytes ObjectHeader::Editor::first_prefix(std::size_t size, Prefix& memory) const {
  Encoder out(memory, {});
  encode_header_prefix(out, header_, size, std::bit_ceil(unsigned{bytes_for(size)}));
  return Bytes(memory).first(out.size());
}

Result<ObjectHeader::Editor::MessageRange> ObjectHeader::Editor::find_place_for_continuation() const {
  std::optional<MessageRange> best;
  std::size_t least = 0;
  for (std::size_t first = 0; first < messages_.size(); ++first) {
    std::size_t displaced = 0;
    for (std::size_t last = first; last < messages_.size() && messages_[last].chunk == messages_[first].chunk; ++last) {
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

Result<void> ObjectHeader::Editor::add_in_new_chunk(const NewMessage& message) {
  SLAB5_TRY_ASSIGN(const MessageRange range, find_place_for_continuation());
  SLAB5_TRY(absorb_gap(range.first));
  SLAB5_TRY_BIND(const Buffer<NewMessage>& content, content_of(range, &message));
  const std::size_t size = size_for(content.span()) + spare_for_new_chunk();
  SLAB5_TRY(add_chunk(Structure::object_header_continuation, continuation_prefix(), content.span(), size));
  SLAB5_TRY(clear(range));
  return point_to_last_chunk(range.first);
}

std::size_t ObjectHeader::Editor::newest_chunk() const {
  const auto is_lower = [](const Block& left, const Block& right) { return left.address() < right.address(); };
  return static_cast<std::size_t>(std::max_element(chunks_.begin(), chunks_.end(), is_lower) - chunks_.begin());
}

ObjectHeader::Editor::MessageRange ObjectHeader::Editor::messages_of_chunk(std::size_t chunk) const {
  MessageRange range;
  for (const Message& message : messages_) {
    range.first += message.chunk < chunk ? 1 : 0;
    range.end += message.chunk <= chunk ? 1 : 0;
  }
  return range;
}

Result<Buffer<NewMessage>> ObjectHeader::Editor::content_of(MessageRange range, const NewMessage* added) const {
  Buffer<NewMessage> content(space_.budget());
  SLAB5_TRY(content.reserve(range.end - range.first + 1));
  for (std::size_t index = range.first; index < range.end; ++index) {
    const Message& kept = messages_[index];
    if (!is_free(index))
      content.emplace_in_room(kept.type, header_.body(kept), kept.flags, kept.creation_order, kept.name_hash);
  }
  if (added != nullptr) content.emplace_in_room(*added);
  return content;
}

std::size_t ObjectHeader::Editor::size_for(std::span<const NewMessage> content, std::size_t spare) const {
  std::size_t size = 0;
  std::size_t least = continuation_footprint();
  for (const NewMessage& message : content) {
    size += footprint(message.body.size());
    least = std::max(least, size + padded(required_after(message.type)));
  }
  return std::max(size + spare, least);
}

Result<void> ObjectHeader::Editor::point_to_last_chunk(std::size_t index) {
  GrowingEncoder out(space_.budget(), space_.sizes());
  SLAB5_TRY_ASSIGN(const Bytes body, out.address(chunks_.back().address()).length(chunks_.back().size()).finish());
  return put(index, {MessageType::continuation, body});
}

std::size_t ObjectHeader::Editor::spare_for_new_chunk() const {
  constexpr std::size_t kMostSpare = 4096;
  constexpr std::size_t kFewChunks = 3;
  if (chunks_.size() <= kFewChunks || chunks_[newest_chunk()].size() > kLargestResized) return 0;
  std::size_t total = 0;
  for (const Block& chunk : chunks_) total += chunk.size();
  return padded(std::min(total / 8, kMostSpare));
}

Result<void> ObjectHeader::Editor::add_chunk(Structure kind, Bytes prefix, std::span<const NewMessage> content,
                                             std::size_t size) {
  const std::size_t end = prefix.size() + size;
  SLAB5_TRY_BIND(Block && chunk,
                 space_.create(kind, end + layout_.checksum, layout_.checksum_of(end + layout_.checksum)));
  return fill_chunk(std::move(chunk), prefix, content);
}

Result<void> ObjectHeader::Editor::fill_chunk(Block chunk, Bytes prefix, std::span<const NewMessage> content) {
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
    SLAB5_TRY(messages_.make_room(1));
    encode_message(out, add_slot(number, at, body), message);
    at += message_prefix + body;
  }
  SLAB5_TRY(out.status());
  return chunks_.push_back(std::move(chunk));
}

Result<std::size_t> ObjectHeader::Editor::find_continuation_to(Address chunk) const {
  std::size_t end = messages_.size();
  if (kFavoursSpeed && chunks_.back().address() == chunk) {
    const auto is_earlier = [&](const Message& message) { return message.chunk + 1 < chunks_.size(); };
    end = static_cast<std::size_t>(std::partition_point(messages_.begin(), messages_.end(), is_earlier) -
                                   messages_.begin());
  }
  for (std::size_t index = end; index-- > 0;) {
    const Message& message = messages_[index];
    if (message.type == MessageType::continuation && header_.cursor(message).address("offset") == chunk) return index;
  }
  return damaged(Structure::object_header, header_.address(), {"a chunk is unlinked"});
}

Result<void> ObjectHeader::Editor::unlink_chunk(const Block& chunk, const std::optional<Message>& next_continuation) {
  SLAB5_TRY_ASSIGN(const std::size_t index, find_continuation_to(chunk.address()));
  if (next_continuation) {
    SLAB5_TRY(write(index, {MessageType::continuation, header_.body(*next_continuation).first(continuation_size())}));
  } else {
    SLAB5_TRY(erase(index));
  }
  SLAB5_TRY(space_.release(chunk.extent()));
  return header_.decode(header_.address());
}

Result<ObjectHeader> ObjectHeader::create(AddressSpace& space, std::span<const NewMessage> messages,
                                          const HeaderOptions& options) {
  SLAB5_TRY(check_policy(options.attributes));
  if (options.time) SLAB5_NEEDS(timestamps);
  ObjectHeader header(space, MemoSlot::object_header);
  header.content_->clear();
  header.content_->attributes = options.attributes;
  const bool v1 =
      space.format() == Format::earliest && !options.needs_version_2 && options.attributes == StoragePolicy{};
  header.content_->version = v1 ? 1 : 2;
  if (const auto time = options.time; time && !v1) header.content_->times = {*time, *time, *time, *time};
  SLAB5_TRY(Editor(header).create(messages, options.spare));
  return header;
}

Result<void> ObjectHeader::set_times(const HeaderTimes& times) {
  SLAB5_NEEDS(timestamps);
  if (version() != 1) return Editor::run(*this, [&](Editor& editor) { return editor.put_times_in_prefix(times); });
  std::array<std::byte, 2 * sizeof times.change> body{};
  Encoder(body, {}).u8(1).zeros(3).u32(times.change);
  return set({MessageType::modification_time, body});
}

Result<void> ObjectHeader::condense() {
  if (content_->chunks.size() == 1 && !has(MessageType::attribute_info)) return {};
  return Editor::run(*this, [](Editor& editor) -> Result<void> {
    for (bool dropped = kHas<Feature::space_saving>; dropped;) {
      SLAB5_TRY_ASSIGN(dropped, editor.drop_empty_chunk());
    }
    return editor.move_attribute_info_from_end();
  });
}

Result<void> ObjectHeader::shrink() {
  SLAB5_TRY(condense());
  return Editor::run(*this, [](Editor& editor) -> Result<void> {
    SLAB5_TRY(editor.resize_newest_chunk(nullptr));
    return {};
  });
}

Result<void> ObjectHeader::upgrade() {
  SLAB5_TRY_ASSIGN(const std::uint32_t count, link_count());
  ObjectHeader successor(space(), MemoSlot::object_header);
  successor.content_->clear();
  successor.content_->version = 2;
  SLAB5_TRY(Editor::run(*this, [&](Editor& /*editor*/) { return Editor(successor).take_over_from(*this); }));
  SLAB5_TRY(decode(address()));
  return set_link_count(count);
}

}  // namespace slab5::internal
