#include "format/header/message/attribute.hpp"

#include "format/header/message/dataspace.hpp"
#include "format/header/message/datatype.hpp"
#include "format/header/message/name.hpp"
#include "format/header/shared_message.hpp"

namespace slab5::internal {
namespace {

/// The first version aligns its parts, the second has flags, and the third also a character set.
constexpr std::uint8_t kAlignedAttribute = 1;
constexpr std::uint8_t kAttributeWithFlags = 2;
constexpr std::uint8_t kAttributeWithCharset = 3;

constexpr std::uint8_t kAttributeSharesType = 0x01;
constexpr std::uint8_t kAttributeSharesDataspace = 0x02;

constexpr std::uint8_t attribute_alignment(std::uint8_t version) { return version == kAlignedAttribute ? 8 : 1; }

}  // namespace

Result<AttributePrefix> decode_attribute_prefix(Cursor& in) {
  const std::uint8_t version = in.version(kAlignedAttribute, kAttributeWithCharset);
  const std::uint8_t flags = in.u8("flags") & (version >= kAttributeWithFlags ? 0xFFU : 0x00U);
  in.require(flags <= (kAttributeSharesType | kAttributeSharesDataspace), "an attribute has unknown flags");
  const std::uint16_t name_size = in.u16("name size");
  AttributePrefix prefix{.type_size = in.u16("datatype size"),
                         .dataspace_size = in.u16("dataspace size"),
                         .shares_type = (flags & kAttributeSharesType) != 0,
                         .shares_dataspace = (flags & kAttributeSharesDataspace) != 0,
                         .alignment = attribute_alignment(version)};
  if (version == kAttributeWithCharset && in.u8("name character set encoding") != 0) prefix.charset = Charset::utf8;
  prefix.name = in.text(name_size, "name");
  SLAB5_TRY(in.status());
  return prefix;
}

Result<void> decode_attribute(Cursor& in, AddressSpace& space, AttributeMessage& message) {
  SLAB5_TRY_BIND(const AttributePrefix& prefix, decode_attribute_prefix(in));
  Cursor type = prefix.next_part(in, prefix.type_size);
  Cursor dataspace = prefix.next_part(in, prefix.dataspace_size);
  in.align(prefix.alignment);

  if (prefix.shares_type || prefix.shares_dataspace) SLAB5_NEEDS(shared_messages);
  std::optional<MessageBody> shared_type;
  std::optional<MessageBody> shared_dataspace;
  if (prefix.shares_type) {
    SLAB5_TRY_ASSIGN(shared_type, read_shared_message(space, MessageType::datatype, type));
    type = shared_type->cursor();
  }
  if (prefix.shares_dataspace) {
    SLAB5_TRY_ASSIGN(shared_dataspace, read_shared_message(space, MessageType::dataspace, dataspace));
    dataspace = shared_dataspace->cursor();
  }
  message.name = prefix.name;
  message.charset = prefix.charset;
  if (shared_type) message.committed_type = shared_type->committed;
  SLAB5_TRY_ASSIGN(message.type, decode_datatype(type));
  SLAB5_TRY(decode_dataspace(dataspace, message.dataspace));
  message.data = in.bytes(checked_multiply(message.dataspace.element_count(), message.type.size()), "data");
  return in.status();
}

#if SLAB5_WRITE

Result<std::size_t> find_attribute_data(Cursor&& in, std::size_t size) {
  SLAB5_TRY_BIND(const AttributePrefix& prefix, decode_attribute_prefix(in));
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
