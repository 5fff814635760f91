#include "format/superblock/driver_information.hpp"

namespace slab5::internal {
namespace {

constexpr std::string_view kFamilyDriverId = "NCSAfami";
constexpr std::string_view kMultiDriverId = "NCSAmult";
constexpr std::size_t kDriverIdSize = 8;
constexpr std::size_t kMemberNameAlignment = 8;

void decode_multi_members(Cursor& in, DriverInformation& information) {
  std::vector<MultiMember>& members = information.members;
  for (std::size_t index = 0; index < kSpaceTypes; ++index) {
    const std::uint8_t mapped = in.u8("member mapping");
    if (!in.require(mapped <= kSpaceTypes, "a type is mapped to an unknown member")) return;
    const auto type = information.map[index] = static_cast<SpaceType>(mapped == 0 ? index + 1 : mapped);
    const auto is_of_type = [&](const MultiMember& member) { return member.type == type; };
    if (std::none_of(members.begin(), members.end(), is_of_type)) members.push_back({type});
  }
  in.skip(2);
  for (MultiMember& member : members) {
    member.start = in.u64("address of member file");
    member.used = in.u64("end of address for member file");
  }
  for (MultiMember& member : members) {
    member.name_pattern = in.c_string("name of member file");
    in.align(kMemberNameAlignment);
    for (const MultiMember* other = members.data(); other != &member; ++other) {
      in.require(other->start != member.start, "two members start at one address");
    }
  }
  in.require(members[0].start == 0, "the superblock's member does not start at address 0");
}

Result<DriverInformation> decode_driver_content(std::string_view id, Cursor in) {
  DriverInformation information;
  if (id == kFamilyDriverId) {
    information.member_size = in.u64("size of member file");
    in.require(information.member_size > 0, "the size of a family's members is 0");
  }
  if (id == kMultiDriverId) decode_multi_members(in, information);
  SLAB5_TRY(in.status());
  return information;
}

std::uint32_t decode_driver_block_prefix(Cursor& in) {
  in.version(0, 0);
  in.skip(3);
  return in.u32("driver information size");
}

}  // namespace

SpaceType space_type(Structure kind) {
  switch (kind) {
    case Structure::superblock:
    case Structure::driver_information:
    case Structure::cache_image: return SpaceType::superblock;
    case Structure::symbol_table_node:
    case Structure::btree_v1_node:
    case Structure::btree_v2_leaf:
    case Structure::btree_v2_internal:
    case Structure::btree_v2_header:
    case Structure::extensible_array_super_block:
    case Structure::shared_message_list: return SpaceType::btree;
    case Structure::raw_data:
    case Structure::chunk:
    case Structure::global_heap:  // libhdf5 leaves the global heap's own member empty.
    case Structure::fractal_heap_huge_object: return SpaceType::raw_data;
    case Structure::local_heap_data:
    case Structure::local_heap:
    case Structure::fractal_heap_direct_block:
    case Structure::free_space_sections:
    case Structure::fixed_array_page:
    case Structure::fixed_array_data_block:
    case Structure::extensible_array_page:
    case Structure::extensible_array_data_block: return SpaceType::local_heap;
    default: return SpaceType::object_header;
  }
}

Result<Block> load_driver_information_block(AddressSpace& space, Address address) {
  return space.load(Structure::driver_information, address, [](Cursor& prefix, Extent& extent) {
    extent.size = decode_driver_block_prefix(prefix);
    extent.size += prefix.position() + kDriverIdSize;
    return prefix.status();
  });
}

Result<DriverInformation> decode_driver_information_block(Cursor& in) {
  const std::uint32_t size = decode_driver_block_prefix(in);
  const std::string_view id = in.text(kDriverIdSize, "driver identification");
  return decode_driver_content(id, in.slice(size, "driver information"));
}

Result<DriverInformation> decode_driver_information_message(Cursor& in) {
  in.version(0, 0);
  const std::string_view id = in.text(kDriverIdSize, "driver identification");
  const std::uint16_t size = in.u16("driver information size");
  return decode_driver_content(id, in.slice(size, "driver information"));
}

#if SLAB5_WRITE

namespace {

std::string_view driver_id(const DriverInformation& information) {
  return information.members.empty() ? kFamilyDriverId : kMultiDriverId;
}

/// Returns its size.
std::size_t encode_driver_content(Encoder& out, const DriverInformation& information) {
  const std::size_t start = out.size();
  if (information.members.empty()) return out.u64(information.member_size).size() - start;
  for (const SpaceType type : information.map) out.u8(static_cast<std::uint8_t>(type));
  out.zeros(2);
  for (const MultiMember& member : information.members) out.u64(member.start).u64(member.used);
  for (const MultiMember& member : information.members) {
    out.c_string(member.name_pattern).align(kMemberNameAlignment, start);
  }
  return out.size() - start;
}

}  // namespace

void encode_driver_information_block(Encoder& out, const DriverInformation& information) {
  const std::size_t size_field = out.u8(0).zeros(3).size();
  out.u32(0).text(driver_id(information));
  out.patch(size_field, encode_driver_content(out, information), 4);
}

void encode_driver_information_message(Encoder& out, const DriverInformation& information) {
  const std::size_t size_field = out.u8(0).text(driver_id(information)).size();
  out.u16(0);
  out.patch(size_field, encode_driver_content(out, information), 2);
}

#endif

}  // namespace slab5::internal
