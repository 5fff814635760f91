// The target for header messages. An input is a type, the file's sizes and format, and a body.
#include <slab5/inspect.hpp>

#include "format/header/message/attribute.hpp"
#include "format/header/message/dataspace.hpp"
#include "format/header/message/datatype.hpp"
#include "format/header/message/fill_value.hpp"
#include "format/header/message/group_info.hpp"
#include "format/header/message/layout.hpp"
#include "format/header/message/link.hpp"
#include "format/header/message/modification_time.hpp"
#include "format/header/message/selection.hpp"
#include "format/header/message/storage_info.hpp"
#include "format/header/message/virtual_mappings.hpp"
#include "format/header/object_header.hpp"
#include "format/heap/global_heap.hpp"
#include "format/value/filter_pipeline.hpp"
#include "format/value/type_form.hpp"
#include "tests/fuzz/image_space.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/by_value.hpp"
#include "tests/support/hex.hpp"

namespace slab5::fuzz {
namespace {

/// These two lie in the global heap, and have no type of their own.
constexpr MessageType kSelection{0x80};
constexpr MessageType kVirtualMappings{0x81};

/// What decodes and can be encoded must decode again, and then encode to the same bytes.
template <class Decode, class Encode>
void round_trip(AddressSpace& space, Cursor in, Decode decode, Encode encode) {
  const auto first = decode(in);
  if (!first) return;
  GrowingEncoder out(space.budget(), space.sizes());
  encode(out, *first);
  const Result<Bytes> encoded = out.finish();
  if (!encoded) return;
  Cursor again(*encoded, space.context(), Structure::object_header, {});
  const auto second = decode(again);
  expect_success(second);
  GrowingEncoder repeated(space.budget(), space.sizes());
  encode(repeated, *second);
  expect(as_text(repeated.finish().value()) == as_text(*encoded), "a message keeps its bytes when encoded again");
}

Result<Datatype> decode_and_describe_type(Cursor& in) {
  SLAB5_TRY_ASSIGN(Datatype type, decode_datatype(in));
  expect(!type.ddl().empty() && !to_string(type).empty(), "every datatype has a description");
  if (const Result<Datatype> memory = memory_form(type)) attempt(stored_form(*memory, in.sizes()));
  return type;
}

void exercise_message(AddressSpace& space, MessageType type, Cursor in) {
  const auto in_format = [&](auto encode) {
    return [encode, &space](Encoder& out, const auto& value) { encode(out, value, space.format()); };
  };
  const auto decode_whole_attribute = [&](Cursor& from) -> Result<AttributeMessage> {
    AttributeMessage attribute;
    SLAB5_TRY(decode_attribute(from, space, attribute));
    return attribute;
  };
  const auto info_kind = type == MessageType::link_info ? StorageKind::links : StorageKind::attributes;
  if (type == kSelection) return round_trip(space, in, decode_selection, in_format(encode_selection));
  if (type == kVirtualMappings)
    return round_trip(space, in, decode_virtual_mappings, in_format(encode_virtual_mappings));
  switch (type) {
    case MessageType::dataspace: return round_trip(space, in, by_value(decode_dataspace), in_format(encode_dataspace));
    case MessageType::datatype: return round_trip(space, in, decode_and_describe_type, in_format(encode_datatype));
    case MessageType::fill_value: return round_trip(space, in, decode_fill_value, in_format(encode_fill_value));
    case MessageType::old_fill_value: return round_trip(space, in, decode_old_fill_value, encode_old_fill_value);
    case MessageType::group_info: return round_trip(space, in, decode_group_info, encode_group_info);
    case MessageType::filter_pipeline:
      return round_trip(space, in, decode_filter_pipeline, in_format(encode_filter_pipeline));
    case MessageType::link:
      return round_trip(
          space, in, [](Cursor& from) { return decode_link(from); },
          [](Encoder& out, const Link& link) { encode_link(out, link, {}); });
    case MessageType::attribute: return round_trip(space, in, decode_whole_attribute, in_format(encode_attribute));
    case MessageType::link_info:
    case MessageType::attribute_info: {
      StorageInfo info;
      return attempt(decode_storage_info(in, info_kind, info));
    }
    case MessageType::layout: return attempt(by_value(decode_layout)(in));
    case MessageType::modification_time: return attempt(decode_modification_time(in));
    case MessageType::old_modification_time: return attempt(decode_old_modification_time(in));
    default: return;
  }
}

void add_message_seed(MessageType type, Bytes body, Seeds& seeds) {
  std::vector<std::byte>& seed = seeds.emplace_back(body.begin(), body.end());
  seed.insert(seed.begin(), {static_cast<std::byte>(type), std::byte{0}});
}

}  // namespace

void fuzz_message(Input input) {
  if (input.size() < 2) return;
  constexpr std::array<std::uint8_t, 4> kWidths{8, 4, 2, 8};
  const auto choices = std::to_integer<unsigned>(input[1]);
  test::MemorySpace space(static_cast<Format>(choices % 4), {kWidths[choices / 4 % 4], kWidths[choices / 16 % 4]});
  const MessageType type{std::to_integer<std::uint8_t>(input[0])};
  exercise_message(space, type, {input.subspan(2), space.context(), Structure::object_header, {}});
}

void add_old_message_seeds(Seeds& seeds) {
  const auto add = [&](MessageType type, std::string_view digits) {
    add_message_seed(type, test::from_hex(digits), seeds);
  };
  add(MessageType::layout, "01 02 01 0000000000 0008000000000000 05000000 04000000");
  add(MessageType::layout, "02 02 02 0000000000 0008000000000000 05000000 04000000");
  add(MessageType::layout, "02 01 00 0000000000 02000000 02000000 0102");
  // A compound of the first version, whose one member is three bytes.
  add(MessageType::datatype,
      "16 010000 03000000 6100000000000000 00000000 01 000000 00000000 00000000 03000000 00000000 00000000 00000000"
      "10 000000 01000000 0000 0800");
  add(MessageType::old_fill_value, "02000000 0102");
  add_message_seed(MessageType::old_modification_time, as_bytes("20011231235958"), seeds);
}

void add_message_seeds(Input file, Seeds& seeds) {
  ImageSpace space(file);
  if (space.sizes().offset != 8 || space.sizes().length != 8) return;
  for (const Address address : space.find_headers()) {
    const Result<ObjectHeader> header = ObjectHeader::open(space, address);
    for (const Message& message : header ? header->messages() : std::span<const Message>()) {
      if (message.type != MessageType::nil) add_message_seed(message.type, header->body(message), seeds);
    }
  }
  GlobalHeapReader heap(space);
  for (const Address address : space.find("GCOL")) {
    for (std::uint32_t index = 1; index < 8; ++index) {
      const Result<Buffer<>> object = heap.read({address, index});
      if (!object || object->size() < sizeof(Address)) continue;
      add_message_seed(kVirtualMappings, object->span(), seeds);
      add_message_seed(kSelection, object->span().subspan(sizeof(Address)), seeds);
    }
  }
}

}  // namespace slab5::fuzz
