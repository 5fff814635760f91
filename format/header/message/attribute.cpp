#include "format/header/message/attribute.hpp"

#include "format/header/message/dataspace.hpp"
#include "format/header/message/datatype.hpp"
#include "format/header/message/name.hpp"
#include "format/header/shared_message.hpp"

namespace slab5::internal {

namespace {

Result<void> decode_attribute_parts(Cursor& type, Cursor& dataspace, AttributeMessage& message) {
  SLAB5_TRY_ASSIGN(message.type, decode_datatype(type));
  return decode_dataspace(dataspace, message.dataspace);
}

Result<void> decode_shared_attribute_parts(AddressSpace& space, bool shares_type, bool shares_dataspace, Cursor& type,
                                           Cursor& dataspace, AttributeMessage& message) {
  SLAB5_NEEDS(shared_messages);
  std::optional<MessageBody> shared_type;
  std::optional<MessageBody> shared_dataspace;
  if (shares_type) {
    SLAB5_TRY_ASSIGN(shared_type, read_shared_message(space, MessageType::datatype, type));
    type = shared_type->cursor();
    message.committed_type = shared_type->committed;
  }
  if (shares_dataspace) {
    SLAB5_TRY_ASSIGN(shared_dataspace, read_shared_message(space, MessageType::dataspace, dataspace));
    dataspace = shared_dataspace->cursor();
  }
  return decode_attribute_parts(type, dataspace, message);
}

}  // namespace

Result<void> decode_attribute(Cursor& in, AddressSpace& space, AttributeMessage& message) {
  const AttributePrefix prefix = decode_attribute_prefix(in);
  SLAB5_TRY(in.status());
  Cursor type = prefix.next_part(in, prefix.type_size);
  Cursor dataspace = prefix.next_part(in, prefix.dataspace_size);
  in.align(prefix.alignment);
  message.name = {prefix.name.data(), prefix.name.size()};
  message.charset = prefix.charset;
  SLAB5_TRY(
      prefix.shares_type || prefix.shares_dataspace
          ? decode_shared_attribute_parts(space, prefix.shares_type, prefix.shares_dataspace, type, dataspace, message)
          : decode_attribute_parts(type, dataspace, message));
  message.data = in.bytes(checked_multiply(message.dataspace.element_count(), message.type.size()), "data");
  return in.status();
}

#if SLAB5_WRITE

Result<std::size_t> find_attribute_data(Cursor&& in, std::size_t size) {
  const AttributePrefix prefix = decode_attribute_prefix(in);
  SLAB5_TRY(in.status());
  prefix.next_part(in, prefix.type_size);
  prefix.next_part(in, prefix.dataspace_size);
  in.align(prefix.alignment);
  const std::size_t start = in.position();
  in.bytes(size, "data");
  SLAB5_TRY(in.status());
  return start;
}

void encode_attribute(Encoder& out, const AttributeMessage& attribute, Format format) {
  const bool is_committed = kHas<Feature::shared_messages> && attribute.committed_type.defined();
  const Charset charset = attribute.charset ? *attribute.charset : charset_of(attribute.name);
  const std::uint8_t oldest = is_committed ? kAttributeWithFlags : kAlignedAttribute;
  const std::uint8_t version = format == Format::earliest && charset == Charset::ascii ? oldest : kAttributeWithCharset;
  const std::size_t origin = out.size();
  out.u8(version).u8(is_committed ? kAttributeSharesType : 0).u16(attribute.name.size() + 1);
  const std::size_t part_sizes = out.size();
  out.u16(0).u16(0);
  if (version == kAttributeWithCharset) out.u8(static_cast<std::uint8_t>(charset));
  out.c_string(attribute.name);

  const auto next_part = [&] { return out.align(attribute_alignment(version), origin).size(); };
  const std::size_t type_start = next_part();
  if (is_committed) {
    encode_committed_pointer(out, attribute.committed_type);
  } else {
    encode_datatype(out, attribute.type, format);
  }
  out.patch(part_sizes, out.size() - type_start, 2);
  const std::size_t dataspace_start = next_part();
  encode_dataspace(out, attribute.dataspace, format);
  out.patch(part_sizes + 2, out.size() - dataspace_start, 2);
  next_part();
  out.bytes(attribute.data);
}

#endif

}  // namespace slab5::internal
