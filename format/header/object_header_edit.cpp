// Adds, replaces and removes the messages of an object header.
#include "format/header/object_header_edit.hpp"

namespace slab5::internal {

Result<void> ObjectHeader::Editor::add(const NewMessage& message) {
  SLAB5_TRY(check_size(message));
  [[maybe_unused]] bool last_chunk_has_hole = false;
  if (!kFavoursSpeed || header_.has(MessageType::nil)) {
    for (const Message& slot : messages_) {
      if (slot.type != MessageType::nil) continue;
      if (fits(message, slot)) return put(static_cast<std::size_t>(&slot - messages_.data()), message);
      last_chunk_has_hole = last_chunk_has_hole || (slot.chunk + 1 == chunks_.size() && &slot != &messages_.back());
    }
  }
#if SLAB5_FAVOURS_SPEED
  SLAB5_TRY_ASSIGN(const bool is_appended, last_chunk_has_hole ? false : append_in_place(message));
  if (is_appended) return {};
#endif
  SLAB5_TRY_ASSIGN(const bool has_grown, resize_newest_chunk(&message));
  return has_grown ? Result<void>() : add_in_new_chunk(message);
}

Result<void> ObjectHeader::Editor::replace(const Message& old, const NewMessage& message) {
  SLAB5_TRY(check_size(message));
  SLAB5_TRY_ASSIGN(const std::size_t index, locate(old));
  if (fits(message, old) && old.size < footprint(message.body.size())) return write(index, message);
  SLAB5_TRY_ASSIGN(const std::size_t hole, erase(index));
  return fits(message, messages_[hole]) ? put(hole, message) : add(message);
}

Result<void> ObjectHeader::Editor::remove(const Message& message) {
  SLAB5_TRY_ASSIGN(const std::size_t index, locate(message));
  SLAB5_TRY(erase(index));
  return {};
}

Result<void> ObjectHeader::Editor::remove_all(MessageType type) {
  // From the back, so that each removal moves few entries of the list.
  for (std::size_t index = messages_.size(); index-- > 0;) {
    if (messages_[index].type != type) continue;
    SLAB5_TRY_ASSIGN(index, erase(index));
  }
  return {};
}

Result<void> ObjectHeader::Editor::store_v1_field(std::size_t offset, std::uint64_t value, std::size_t width) {
  return space_.store_field(chunks_[0], offset, value, width);
}

Result<void> ObjectHeader::Editor::move_attribute_info_from_end() {
  const Message* const found = header_.first_of(MessageType::attribute_info);
  if (found == nullptr || bytes_after(*found) >= required_after(found->type)) return {};
  const Message info = *found;
  Buffer<> body(space_.budget());
  SLAB5_TRY(body.append(header_.body(info)));
  return replace(info, {info.type, body.span(), info.flags, info.creation_order});
}

bool ObjectHeader::Editor::fits(const NewMessage& message, const Message& slot) const {
  const std::size_t size = padded(message.body.size());
  if (size > slot.size) return false;
  // A remainder too small for a null message becomes padding of this one.
  const std::size_t left_free = slot.size >= footprint(size) ? slot.size - size : 0;
  return left_free + bytes_after(slot) >= required_after(message.type);
}

Result<std::size_t> ObjectHeader::Editor::locate(const Message& wanted) const {
  for (std::size_t index = 0; index < messages_.size(); ++index) {
    const Message& message = messages_[index];
    if (message.chunk == wanted.chunk && message.offset == wanted.offset && message.type == wanted.type) return index;
  }
  return damaged(Structure::object_header, header_.address(), {"a message that is being edited has gone"});
}

Result<void> ObjectHeader::Editor::apply_unknown_message_flags() {
  SLAB5_NEEDS(foreign_edits);
  SLAB5_TRY(header_.check_editable());
  for (Message& message : messages_) {
    if (is_known(message.type) || (message.flags & MessageFlags::mark_if_unknown) == 0) continue;
    message.flags |= MessageFlags::was_unknown;
    SLAB5_TRY(write_prefix(message));
  }
  return {};
}

Result<MutableBytes> ObjectHeader::Editor::bytes_at(const Message& message, std::size_t size) {
  return space_.modify(header_.block(message), message.offset - layout_.message_prefix, layout_.message_prefix + size);
}

Result<void> ObjectHeader::Editor::write_prefix(const Message& message) {
  SLAB5_TRY_ASSIGN(const MutableBytes target, bytes_at(message, 0));
  Encoder out(target, {});
  encode_message_prefix(out, header_, message);
  return out.status();
}

Result<void> ObjectHeader::Editor::write(std::size_t index, const NewMessage& message) {
  SLAB5_TRY_ASSIGN(const MutableBytes target, bytes_at(messages_[index], messages_[index].size));
  Encoder out(target, {});
  encode_message(out, messages_[index], message);
  has_overwritten_ = true;
  return out.status();
}

Result<void> ObjectHeader::Editor::put(std::size_t index, const NewMessage& message) {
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

Result<std::size_t> ObjectHeader::Editor::erase(std::size_t index) {
  SLAB5_TRY(absorb_gap(index));
  MessageRange range{index, index + 1};
  const auto joins = [&](std::size_t other, MessageRange joined) {
    return is_free(other) && messages_[other].chunk == messages_[index].chunk && room_in(joined) <= kMaxMessageSize;
  };
  if (range.end < messages_.size() && joins(range.end, {range.first, range.end + 1})) ++range.end;
  if (range.first > 0 && joins(range.first - 1, {range.first - 1, range.end})) --range.first;
  SLAB5_TRY(clear(range));
  return range.first;
}

std::size_t ObjectHeader::Editor::gap_after(std::size_t index) const {
  return ends_chunk(index) ? bytes_after(messages_[index]) : 0;
}

Result<void> ObjectHeader::Editor::absorb_gap(std::size_t index) {
  while (!ends_chunk(index)) ++index;
  Message& last = messages_[index];
  const std::size_t size = last.size + gap_after(index);
  if (size == last.size) return {};
  if (size > UINT16_MAX) return fail(ErrorCode::limit, {"a header message is too large to take the gap after it"});
  last.size = static_cast<std::uint16_t>(size);
  return write_prefix(last);
}

std::size_t ObjectHeader::Editor::room_in(MessageRange range) const {
  const Message& last = messages_[range.end - 1];
  return last.offset + last.size - messages_[range.first].offset;
}

Result<void> ObjectHeader::Editor::clear(MessageRange range) {
  if (room_in(range) > UINT16_MAX) return no_room_to_continue();
  messages_[range.first].size = static_cast<std::uint16_t>(room_in(range));
  for (std::size_t index = range.end - 1; index > range.first; --index) messages_.erase(index);
  return write(range.first, {});
}

Result<void> ObjectHeader::add(const NewMessage& message) {
  return Editor::run(*this, [&](Editor& editor) -> Result<void> {
    SLAB5_TRY(editor.add(message));
    return editor.move_attribute_info_from_end();
  });
}

Result<void> ObjectHeader::replace(const Message& message, const NewMessage& replacement) {
  return Editor::run(*this, [&, old = message](Editor& editor) { return editor.replace(old, replacement); });
}

Result<void> ObjectHeader::overwrite(const Message& message, std::size_t offset, Bytes bytes) {
  return Editor::run(*this, [&](Editor& /*editor*/) -> Result<void> {
    SLAB5_TRY_ASSIGN(Encoder out, space().encoder(block(message), message.offset + offset, bytes.size()));
    return out.bytes(bytes).status();
  });
}

Result<void> ObjectHeader::set(const NewMessage& message) {
  const std::optional<Message> old = find(message.type);
  return old ? replace(*old, message) : add(message);
}

Result<void> ObjectHeader::remove(const Message& message) {
  return Editor::run(*this, [old = message](Editor& editor) { return editor.remove(old); });
}

Result<void> ObjectHeader::remove_all(MessageType type) {
  return Editor::run(*this, [type](Editor& editor) { return editor.remove_all(type); });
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
