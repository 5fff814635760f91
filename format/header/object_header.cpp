#include "format/header/object_header.hpp"

#include "format/base/address_map.hpp"
#include "format/header/header_layout.hpp"

namespace slab5::internal {

class ObjectHeader::Reader {
 public:
  explicit Reader(ObjectHeader& header) : header_(header), content_(*header.content_), seen_(header.space().budget()) {}

  Result<void> read(Address address) {
    SLAB5_TRY_BIND(
        Block && first,
        header_.space().load(Structure::object_header, address, [&](Cursor& in, Extent& extent) -> Result<void> {
          if (as_text(in.all()).starts_with('\1')) SLAB5_NEEDS(earliest_format);
          const std::uint64_t size = read_prefix(in);
          extent.size = checked_add(size, in.position() + layout().checksum);
          extent.checksum = layout().checksum_of(extent.size);
          return in.status();
        }));
    Cursor in = first.cursor();
    read_prefix(in);
    SLAB5_TRY(content_.messages.reserve(kUsualMessages));
    SLAB5_TRY(read_chunk(std::move(first), in));
    if (!header_.has(MessageType::continuation)) return {};
    // The list grows as continuations are read.
    for (std::size_t next = 0; next < content_.messages.size(); ++next) {  // NOLINT(modernize-loop-convert)
      const Message message = content_.messages[next];
      if (message.type == MessageType::continuation) SLAB5_TRY(read_continuation(message));
    }
    return {};
  }

 private:
  static constexpr std::size_t kUsualMessages = 16;

  [[nodiscard]] HeaderLayout layout() const { return {header_.version(), content_.attributes}; }

  /// Returns the bytes of the first chunk's messages.
  std::uint64_t read_prefix(Cursor& in) {
    if (!kHas<Feature::earliest_format> || as_text(in.all()).starts_with(kHeaderSignature)) return read_v2_prefix(in);
    in.require(in.u8("version") == 1, "it starts with neither a signature nor version 1");
    in.skip(1);
    in.u16("total number of header messages");
    in.u32("object reference count");
    const std::uint64_t size = in.u32("object header size");
    in.skip(V1Prefix::size - in.position());
    return size;
  }

  std::uint64_t read_v2_prefix(Cursor& in) {
    in.signature(kHeaderSignature);
    in.version(2, 2);
    content_.version = 2;
    const std::uint8_t flags = in.u8("flags");
    in.require((flags & ~HeaderFlags::known) == 0, "unknown flags");
    if ((flags & HeaderFlags::has_times) != 0) {
      content_.times = {in.u32("access time"), in.u32("modification time"), in.u32("change time"),
                        in.u32("birth time")};
    }
    StoragePolicy& attributes = content_.attributes;
    attributes.track_order = (flags & HeaderFlags::attribute_order_tracked) != 0;
    attributes.index_order = (flags & HeaderFlags::attribute_order_indexed) != 0;
    if ((flags & HeaderFlags::has_phase_change) != 0) {
      attributes.phase_change.max_compact = in.u16("maximum number of compact attributes");
      attributes.phase_change.min_dense = in.u16("minimum number of dense attributes");
    }
    return in.uint(std::size_t{1} << (flags & HeaderFlags::size_width), "size of chunk 0");
  }

  Result<void> read_continuation(const Message& message) {
    Cursor pointer = header_.cursor(message);
    Extent extent{Structure::object_header_continuation, pointer.address("offset"), pointer.length("length")};
    pointer.require(extent.size > layout().signature + layout().checksum, "a continuation is too short");
    SLAB5_TRY(pointer.status());
    extent.checksum = layout().checksum_of(extent.size);
    SLAB5_TRY(seen_.visit(extent.kind, extent.address));
    // Chunks that overlap could otherwise take far more memory than the file has bytes.
    all_.address = std::min(all_.address, extent.address);
    all_.size = checked_add(all_.size, extent.size);
    SLAB5_TRY(header_.space().check_bounds(all_));

    SLAB5_TRY_BIND(Block && chunk, header_.space().load(extent));
    Cursor in = chunk.cursor();
    if (header_.version() == 2) in.signature(kContinuationSignature);
    return read_chunk(std::move(chunk), in);
  }

  Result<void> read_chunk(Block chunk, Cursor& in) {
    const HeaderLayout sizes = layout();
    in.require(chunk.size() <= UINT32_MAX, "a chunk is larger than 4 GiB");
    // What is left when no message's prefix fits is a gap.
    while (in.remaining() >= sizes.message_prefix + sizes.checksum) {
      SLAB5_TRY(content_.messages.make_room(1));
      read_message(in);
      const Message& message = content_.messages.back();
      in.require(in.remaining() >= sizes.checksum, "a message overlaps the checksum");
      if ((message.flags & MessageFlags::fail_if_unknown) != 0 && !is_known(message.type) && in.ok()) {
        return fail(ErrorCode::unsupported, {"the object needs header message type ",
                                             static_cast<unsigned>(message.type), ", which is unknown"});
      }
      content_.types |= bit_of(message.type);
    }
    SLAB5_TRY(in.status());
    return content_.chunks.push_back(std::move(chunk));
  }

  SLAB5_FAST_PATH void read_message(Cursor& in) {
    const bool v1 = header_.version() == 1;
    const MessageType type{v1 ? in.u16("message type") : std::uint16_t{in.u8("message type")}};
    const std::uint16_t size = in.u16("size of message data");
    const std::uint8_t flags = in.u8("message flags");
    if (v1) in.skip(3);
    const std::uint16_t order = content_.attributes.track_order ? in.u16("message creation order") : std::uint16_t{0};
    const auto offset = static_cast<std::uint32_t>(in.position());
    in.pass(size, "message data");
    content_.messages.emplace_in_room(type, flags, std::uint8_t{0}, order, size,
                                      static_cast<std::uint32_t>(content_.chunks.size()), offset);
  }

  ObjectHeader& header_;
  Content& content_;
  VisitedSet seen_;
  /// An extent that starts at the lowest continuation chunk and has the total size of all of them.
  Extent all_{Structure::object_header_continuation};
};

std::uint64_t ObjectHeader::Content::chunks_revision() const {
  if (!kFavoursSpeed) return 0;
  std::uint64_t sum = 0;
  for (const Block& chunk : chunks) sum += chunk.revision();
  return sum;
}

void ObjectHeader::Content::clear() {
  chunks.clear();
  messages.clear();
  types = 0;
  version = 1;
  attributes = {};
  times.reset();
  revision.reset();
}

void ObjectHeader::KeepAsMemo::operator()(Content* content) const {
  if (!kFavoursSpeed) return delete content;
  std::size_t bytes = content->messages.capacity() * sizeof(Message) + content->chunks.capacity() * sizeof(Block);
  for (const Block& chunk : content->chunks) bytes += chunk.size();
  content->space.memos().keep(content->place, std::unique_ptr<Memo>(content), bytes);
}

ObjectHeader::ObjectHeader(AddressSpace& space, MemoSlot slot, Address address) {
  const Memos::Place place = space.memos().place_of(slot, address.value);
  content_.reset(space.memos().take<Content>(place, space).release());
  content_->place = place;
}

Result<ObjectHeader> ObjectHeader::open(AddressSpace& space, Address address, MemoSlot slot) {
  ObjectHeader header(space, slot, address);
  if (!kFavoursSpeed || !header.content_->is_current() || header.address() != address)
    SLAB5_TRY(header.decode(address));
  return header;
}

Result<ObjectHeader> ObjectHeader::open_fetched_part(AddressSpace& space, Address address) {
  ObjectHeader header(space, MemoSlot::object_header, address);
  // After a failure it has no revision, so open() does not take it for decoded.
  const Result<void> decoded = header.decode(address);
  if (!decoded && (decoded.error().code() != ErrorCode::cancelled || header.content_->chunks.empty()))
    return decoded.error();
  return header;
}

Result<void> ObjectHeader::decode(Address address) {
  content_->clear();
  SLAB5_TRY(Reader(*this).read(address));
  content_->revision = content_->chunks_revision();
  return {};
}

std::optional<Message> ObjectHeader::find(MessageType type) const {
  const Message* const message = first_of(type);
  return message != nullptr ? std::optional(*message) : std::nullopt;
}

Result<void> ObjectHeader::check_editable() const {
  if (!has_unknown_messages()) return {};
  SLAB5_NEEDS(foreign_edits);
  for (const Message& message : messages()) {
    if (is_known(message.type) || (message.flags & MessageFlags::fail_if_unknown_and_writing) == 0) continue;
    return fail(ErrorCode::unsupported, {"the object may not be changed without knowing header message type ",
                                         static_cast<unsigned>(message.type)});
  }
  return {};
}

Result<std::uint32_t> ObjectHeader::link_count() const {
  if (version() == 1) return content_->chunks[0].cursor(V1Prefix::link_count_offset, 4).u32("object reference count");
  const Message* const message = first_of(MessageType::reference_count);
  if (message == nullptr) return 1U;
  Cursor in = cursor(*message);
  in.version(0, 0);
  const std::uint32_t count = in.u32("reference count");
  SLAB5_TRY(in.status());
  return count;
}

Result<void> ObjectHeader::walk(ExtentVisitor visit) const {
  for (const Block& chunk : content_->chunks) SLAB5_TRY(visit(chunk.extent()));
  return {};
}

}  // namespace slab5::internal
