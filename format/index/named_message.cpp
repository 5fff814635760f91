#include "format/index/named_message.hpp"

#include "format/header/message/attribute.hpp"
#include "format/header/message/link.hpp"

namespace slab5::internal {

std::string_view decode_name(Cursor& in, StorageKind kind) {
  return kind == StorageKind::links ? decode_link_prefix(in).name : decode_attribute_prefix(in).name;
}

Result<void> PinnedMessage::decode(StorageKind kind) {
  body = bytes.bytes();
  Cursor in = bytes.cursor();
  if (kind == StorageKind::links) {
    const LinkPrefix prefix = decode_link_prefix(in);
    name = {prefix.name.data(), prefix.name.size()};
    creation_order = prefix.creation_order;
  } else {
    name = decode_attribute_prefix(in).name;
  }
  return in.status();
}

}  // namespace slab5::internal
