#include "format/header/message/link.hpp"

#include "format/base/memory.hpp"
#include "format/header/message/name.hpp"

namespace slab5::internal {

Result<Link> decode_link(Cursor& in) {
  Result<Link> link = Link();
  if (const Result<void> decoded = decode_link(in, *link); !decoded) link = decoded.error();
  return link;
}

Result<void> decode_link(Cursor& in, Link& link) {
  if (Memory::is_block()) SLAB5_TRY(Memory::require(in.remaining()));
  const LinkPrefix prefix = decode_link_prefix(in);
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
