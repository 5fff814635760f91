#include "lib/dataset/store/description.hpp"

#include "format/header/message/dataspace.hpp"
#include "format/header/message/datatype.hpp"
#include "format/header/message/fill_value.hpp"
#include "format/header/shared_message.hpp"
#include "format/value/filter_pipeline.hpp"

namespace slab5::internal {
namespace {

Result<const Message*> needed_message(const ObjectHeader& header, MessageType type) {
  if (const Message* const message = header.first_of(type)) return message;
  const char* const name = type == MessageType::datatype    ? "datatype"
                           : type == MessageType::dataspace ? "dataspace"
                                                            : "layout";
  return damaged(Structure::object_header, header.address(), {"it has no ", name, " message"});
}

/// Runs `decode(cursor)` on a message, and returns the committed datatype that holds it, if one does.
Result<Address> decode_needed(const ObjectHeader& header, MessageType type, FunctionRef<Result<void>(Cursor&)> decode) {
  SLAB5_TRY_ASSIGN(const Message* const message, needed_message(header, type));
  MessageCursor body(header, *message);
  SLAB5_TRY_ASSIGN(Cursor* const in, body.get());
  SLAB5_TRY(decode(*in));
  return body.committed();
}

template <class T>
Result<Address> decode_into(T& target, const ObjectHeader& header, MessageType type, Result<T> (*decode)(Cursor&)) {
  return decode_needed(header, type, [&](Cursor& in) -> Result<void> {
    SLAB5_TRY_ASSIGN(target, decode(in));
    return {};
  });
}

Result<void> decode_fill_messages(const ObjectHeader& header, DatasetDescription& description) {
  description.allocation_time = default_allocation_time(description.layout.layout);
  description.undefined_fill = true;
  const Message* message = header.first_of(MessageType::fill_value);
  if (message == nullptr) message = header.first_of(MessageType::old_fill_value);
  if (message == nullptr) return {};

  MessageCursor body(header, *message);
  SLAB5_TRY_ASSIGN(Cursor* const in, body.get());
  FillValueMessage fill{.allocation_time = {}};
  if (message->type == MessageType::fill_value) {
    SLAB5_TRY_ASSIGN(fill, decode_fill_value(*in));
  } else {
    SLAB5_TRY_ASSIGN(fill.value, decode_old_fill_value(*in));
    fill.undefined = fill.value.empty();
    fill.allocation_time = AllocationTime::late;
  }
  if (!fill.value.empty() && fill.value.size() != description.type.size()) {
    return in->damaged(
        {"the fill value has ", fill.value.size(), " bytes, but the datatype ", description.type.size()});
  }
  if (fill.allocation_time != AllocationTime{}) description.allocation_time = fill.allocation_time;
  description.fill_time = fill.fill_time;
  description.undefined_fill = fill.undefined;
  return description.fill_value.append(fill.value);
}

}  // namespace

Result<Datatype> read_datatype(const ObjectHeader& header) {
  Datatype type;
  SLAB5_TRY(decode_into(type, header, MessageType::datatype, decode_datatype));
  return type;
}

Result<void> DatasetDescription::decode(const ObjectHeader& source) {
  header = source.address();
  SLAB5_TRY_ASSIGN(committed_type, decode_into(type, source, MessageType::datatype, decode_datatype));
  SLAB5_TRY(decode_needed(source, MessageType::dataspace, [&](Cursor& in) { return decode_dataspace(in, dataspace); }));
  SLAB5_TRY(decode_needed(source, MessageType::layout, [&](Cursor& in) { return decode_layout(in, layout); }));
  // PureHDF 2.1.2 states 4 whatever the datatype. Its chunks hold elements of the datatype's size.
  if (layout.layout == Layout::chunked && layout.element_size != type.size()) {
    layout.element_size = type.size();
    SLAB5_TRY(check_chunk_size(layout, source.space().limits()));
  }
  if (source.has(MessageType::filter_pipeline)) {
    SLAB5_NEEDS(filters);
    SLAB5_TRY(decode_into(filters, source, MessageType::filter_pipeline, decode_filter_pipeline));
  }
  return decode_fill_messages(source, *this);
}

#if SLAB5_WRITE

namespace {

Result<void> store_message(AddressSpace& space, Address address, MessageType type, const Encoder& encoded) {
  SLAB5_TRY_ASSIGN(const Bytes body, encoded.finish());
  SLAB5_TRY_ASSIGN(ObjectHeader header, ObjectHeader::open(space, address));
  SLAB5_TRY_ASSIGN(const Message* const found, needed_message(header, type));
  const Message old = *found;
  SLAB5_TRY(release_shares(header, old, [](Address) { return Result<void>(); }));
  return header.replace(old, {type, body});
}

}  // namespace

Result<void> DatasetDescription::allocate_contiguous(AddressSpace& space) {
  layout.size = byte_size();
  SLAB5_TRY_ASSIGN(layout.address, space.allocate(Structure::raw_data, layout.size));
  return {};
}

Result<void> DatasetDescription::store_layout(AddressSpace& space) const {
  GrowingEncoder out(space.budget(), space.sizes());
  encode_layout(out, layout);
  return store_message(space, header, MessageType::layout, out);
}

Result<void> DatasetDescription::store_dataspace(AddressSpace& space) const {
  GrowingEncoder out(space.budget(), space.sizes());
  encode_resizable_dataspace(out, dataspace, space.format());
  return store_message(space, header, MessageType::dataspace, out);
}

#endif

}  // namespace slab5::internal
