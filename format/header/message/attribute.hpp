// The Attribute message.
#pragma once

#include <slab5/dataspace.hpp>
#include <slab5/datatype.hpp>

#include "format/base/address_space.hpp"

namespace slab5::internal {

/// It borrows its name and its data.
struct AttributeMessage {
  std::string_view name{};
  /// The datatype as the file stores it; see type_form.hpp.
  Datatype type{};
  /// The header of the datatype, if it is a committed one.
  Address committed_type{};
  Dataspace dataspace;
  /// The stored elements, without padding.
  Bytes data{};
  /// Present if the object tracks it.
  std::optional<std::uint32_t> creation_order{};
  /// How the name is marked. By default as UTF-8 unless it is ASCII.
  std::optional<Charset> charset{};
};

/// The first version aligns its parts, the second has flags, and the third also a character set.
inline constexpr std::uint8_t kAlignedAttribute = 1;
inline constexpr std::uint8_t kAttributeWithFlags = 2;
inline constexpr std::uint8_t kAttributeWithCharset = 3;

inline constexpr std::uint8_t kAttributeSharesType = 0x01;
inline constexpr std::uint8_t kAttributeSharesDataspace = 0x02;

constexpr std::uint8_t attribute_alignment(std::uint8_t version) { return version == kAlignedAttribute ? 8 : 1; }

/// The fields up to the name, which is borrowed.
struct AttributePrefix {
  std::string_view name{};
  std::uint16_t type_size = 0;
  std::uint16_t dataspace_size = 0;
  bool shares_type = false;
  bool shares_dataspace = false;
  /// The alignment of the datatype, the dataspace and the data.
  std::uint8_t alignment = 1;
  Charset charset = Charset::ascii;

  /// A cursor over the datatype or the dataspace, whichever is next.
  SLAB5_FAST_PATH Cursor next_part(Cursor& in, std::uint16_t size) const {
    in.align(alignment);
    return in.slice(size, "datatype or dataspace");
  }
};

/// The caller checks the cursor's status.
SLAB5_FAST_PATH inline AttributePrefix decode_attribute_prefix(Cursor& in) {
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
  return prefix;
}

/// Follows a shared datatype or dataspace. `message` must be new, and gets no creation order.
Result<void> decode_attribute(Cursor& in, AddressSpace& space, AttributeMessage& message);

#if SLAB5_WRITE
/// Where in the message its data starts, which must have room for `size` bytes.
Result<std::size_t> find_attribute_data(Cursor&& in, std::size_t size);
void encode_attribute(Encoder& out, const AttributeMessage& attribute, Format format);
#endif

}  // namespace slab5::internal
