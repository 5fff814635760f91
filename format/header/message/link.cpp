#include "format/header/message/link.hpp"

#include "format/base/memory.hpp"
#include "format/header/message/name.hpp"

namespace slab5::internal {
namespace {

struct LinkFlags {
  /// The logarithm of the width of the name's length.
  static constexpr std::uint8_t name_width = 0x03;
  static constexpr std::uint8_t has_creation_order = 0x04;
  static constexpr std::uint8_t has_type = 0x08;
  static constexpr std::uint8_t has_charset = 0x10;
  static constexpr std::uint8_t all = 0x1F;
};

}  // namespace

Result<LinkPrefix> decode_link_prefix(Cursor& in) {
  in.version(1, 1);
  const std::uint8_t flags = in.u8("flags");
  in.require(flags <= LinkFlags::all, "a link has unknown flags");
  const LinkKind kind = (flags & LinkFlags::has_type) != 0 ? LinkKind{in.u8("link type")} : LinkKind::hard;
  const bool has_order = (flags & LinkFlags::has_creation_order) != 0;
  const std::uint64_t order = has_order ? in.u64("creation order") : 0;
  const bool is_utf8 = (flags & LinkFlags::has_charset) != 0 && in.u8("link name character set") != 0;
  const std::string_view name =
      in.text(in.uint(1U << (flags & LinkFlags::name_width), "length of link name"), "link name");
  in.require(kind <= LinkKind::soft || kind >= LinkKind::external, "a link has a reserved type");
  in.require(!name.empty(), "a link has no name");
  SLAB5_TRY(in.status());
  return LinkPrefix{kind, has_order, order, name, is_utf8 ? Charset::utf8 : Charset::ascii};
}

Result<Link> decode_link(Cursor& in) {
  Result<Link> link = Link();
  if (const Result<void> decoded = decode_link(in, *link); !decoded) link = decoded.error();
  return link;
}

Result<void> decode_link(Cursor& in, Link& link) {
  if (Memory::is_block()) SLAB5_TRY(Memory::require(in.remaining()));
  SLAB5_TRY_BIND(const LinkPrefix& prefix, decode_link_prefix(in));
  link.name.append(prefix.name);
  link.kind = prefix.kind;
  link.charset = prefix.charset;
  if (prefix.has_creation_order) link.creation_order = static_cast<std::int64_t>(prefix.creation_order);
  if (link.kind == LinkKind::hard) {
    link.address = in.address("object header address");
  } else if (link.kind == LinkKind::external) {
    Cursor value = in.slice(in.u16("length of link value"), "link value");
    value.version(0, 0);
    link.file = value.c_string("file name");
    link.target = value.text(value.remaining(), "object path");
    SLAB5_TRY(value.status());
  } else {
    const std::uint16_t size = in.u16("length of link value");
    link.target = link.kind == LinkKind::soft ? in.text(size, "link value") : as_text(in.bytes(size, "link value"));
  }
  return in.status();
}

#if SLAB5_WRITE

void encode_link(Encoder& out, const Link& link, std::optional<std::uint64_t> creation_order) {
  const unsigned name_width = std::bit_ceil(unsigned{bytes_for(link.name.size())});
  const bool has_type = link.kind != LinkKind::hard;
  const bool has_charset = (link.charset ? *link.charset : charset_of(link.name)) != Charset::ascii;
  out.u8(1).u8(std::countr_zero(name_width) | (creation_order ? LinkFlags::has_creation_order : 0) |
               (has_type ? LinkFlags::has_type : 0) | (has_charset ? LinkFlags::has_charset : 0));
  if (has_type) out.u8(static_cast<std::uint8_t>(link.kind));
  if (creation_order) out.u64(*creation_order);
  if (has_charset) out.u8(static_cast<std::uint8_t>(Charset::utf8));
  out.uint(link.name.size(), name_width).text(link.name);
  if (link.kind == LinkKind::hard) {
    out.address(link.address);
  } else if (link.kind == LinkKind::external) {
    constexpr std::size_t kVersionAndTerminators = 3;
    out.u16(link.file.size() + link.target.size() + kVersionAndTerminators)
        .u8(0)
        .c_string(link.file)
        .c_string(link.target);
  } else {
    out.u16(link.target.size()).text(link.target);
  }
}

#endif

}  // namespace slab5::internal
