// The Link message.
#pragma once

#include <slab5/link.hpp>

#include "format/base/encoder.hpp"

namespace slab5::internal {

struct LinkFlags {
  /// The logarithm of the width of the name's length.
  static constexpr std::uint8_t name_width = 0x03;
  static constexpr std::uint8_t has_creation_order = 0x04;
  static constexpr std::uint8_t has_type = 0x08;
  static constexpr std::uint8_t has_charset = 0x10;
  static constexpr std::uint8_t all = 0x1F;
};

/// The fields up to the name, which is borrowed.
struct LinkPrefix {
  LinkKind kind = LinkKind::hard;
  bool has_creation_order = false;
  std::uint64_t creation_order = 0;
  std::string_view name{};
  Charset charset = Charset::ascii;
};

/// The caller checks the cursor's status.
SLAB5_FAST_PATH inline LinkPrefix decode_link_prefix(Cursor& in) {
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
  return {kind, has_order, order, name, is_utf8 ? Charset::utf8 : Charset::ascii};
}

Result<Link> decode_link(Cursor& in);
/// The same into an empty link, which saves moving its strings.
Result<void> decode_link(Cursor& in, Link& link);

#if SLAB5_WRITE
/// Stores `creation_order`, and ignores the one in `link`.
void encode_link(Encoder& out, const Link& link, std::optional<std::uint64_t> creation_order);
#endif

}  // namespace slab5::internal
