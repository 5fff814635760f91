#include "format/superblock/extension.hpp"

#include "format/header/object_header.hpp"
#include "format/heap/free_space.hpp"

namespace slab5::internal {
namespace {

struct FileSpaceMessage {
  FileSpaceInfo info;
  /// The offset in the message of the addresses of the persistent free-space managers. They end at `addresses_end`.
  std::size_t addresses_start = 0;
  std::size_t addresses_end = 0;
  /// One for each type of space, and in version 1 another for its sections of a page or more.
  std::array<Address, 2 * kSpaceTypes> managers{};
};

Result<void> decode_btree_k_values(Cursor in, FileParameters& parameters) {
  in.version(0, 0);
  const std::uint16_t chunk_internal = in.u16("indexed storage internal node K");
  const std::uint16_t group_internal = in.u16("group internal node K");
  const std::uint16_t group_leaf = in.u16("group leaf node K");
  in.require(chunk_internal > 0 && group_internal > 0 && group_leaf > 0, "a B-tree's K is 0");
  SLAB5_TRY(in.status());
  parameters.chunk_internal_k = chunk_internal;
  parameters.group_internal_k = group_internal;
  parameters.group_leaf_k = group_leaf;
  return {};
}

Result<void> decode_shared_message_table_message(Cursor in, FileParameters& parameters) {
  in.version(0, 0);
  parameters.shared_message_table = in.address("shared object header message table address");
  parameters.shared_message_indexes = in.u8("number of indices");
  return in.status();
}

Result<Extent> decode_cache_image_message(Cursor in) {
  in.version(0, 0);
  const Address address = in.address("image address");
  const std::uint64_t size = in.length("image length");
  SLAB5_TRY(in.status());
  return Extent{Structure::cache_image, address, size, Checksum::ending(size)};
}

Result<FileSpaceMessage> decode_file_space_info(Cursor in) {
  using Strategy = FileSpaceInfo::Strategy;
  FileSpaceMessage message;
  FileSpaceInfo& info = message.info;
  const std::uint8_t version = in.version(0, 1);
  const std::uint8_t strategy = in.u8("strategy");
  if (version == 0) {
    // Version 0 numbers the strategies differently: 1 and 2 are free-space managers that do and do not persist, and 3
    // and 4 are the 2 and 3 of version 1.
    in.require(strategy <= 4, "unknown file space strategy");
    info.strategy = strategy <= 2 ? Strategy::managers : static_cast<Strategy>(strategy - 1);
    info.persistent = strategy == 1;
  } else {
    in.require(strategy <= static_cast<std::uint8_t>(Strategy::none), "unknown file space strategy");
    info.strategy = static_cast<Strategy>(strategy);
    info.persistent = in.u8("persisting free-space") != 0;
  }
  info.threshold = in.length("free-space section threshold");
  if (version > 0) {
    info.page_size = in.length("file space page size");
    in.require(
        info.strategy != Strategy::pages || (info.page_size > 0 && info.page_size <= FileSpaceInfo::kLargestPage),
        "the file space page size is out of range");
    in.u16("page-end metadata threshold");
  }
  message.addresses_start = in.position();
  if (version > 0) in.address("end of file address before the managers");
  const std::size_t managers = !info.persistent ? 0 : version == 0 ? kSpaceTypes : message.managers.size();
  for (std::size_t index = 0; index < managers; ++index) {
    message.managers[index] = in.address("free-space manager address");
  }
  message.addresses_end = in.position();
  SLAB5_TRY(in.status());
  return message;
}

Result<void> read_extension_message(Cursor in, MessageType type, SuperblockExtension& extension,
                                    FileParameters& parameters) {
  if (type == MessageType::shared_message_table) SLAB5_NEEDS(shared_messages);
  if (type == MessageType::driver_info) SLAB5_NEEDS(file_sets);
  if (type == MessageType::cache_image || type == MessageType::file_space_info) SLAB5_NEEDS(superblock_options);
  if (type == MessageType::btree_k_values) return decode_btree_k_values(in, parameters);
  if (type == MessageType::shared_message_table) return decode_shared_message_table_message(in, parameters);
  if (type == MessageType::driver_info) {
    SLAB5_TRY_ASSIGN(extension.driver, decode_driver_information_message(in));
  } else if (type == MessageType::cache_image) {
    SLAB5_TRY_ASSIGN(extension.cache_image, decode_cache_image_message(in));
  } else if (type == MessageType::file_space_info) {
    SLAB5_TRY_ASSIGN(const FileSpaceMessage message, decode_file_space_info(in));
    extension.file_space = message.info;
  }
  return {};
}

/// A library that did not know the message has edited the file since, so what the message points to is stale.
bool was_outdated(const Message& message) { return (message.flags & MessageFlags::was_unknown) != 0; }

Result<void> for_each_file_manager(const ObjectHeader& header,
                                   FunctionRef<Result<void>(const FreeSpaceManager&)> visit) {
  const auto message = header.find(MessageType::file_space_info);
  if (!message || was_outdated(*message)) return {};
  SLAB5_TRY_ASSIGN(const FileSpaceMessage file_space, decode_file_space_info(header.cursor(*message)));
  for (const Address address : file_space.managers) {
    if (!address.defined()) continue;
    SLAB5_TRY_BIND(const FreeSpaceManager& manager, FreeSpaceManager::open(header.space(), address));
    SLAB5_TRY(visit(manager));
  }
  return {};
}

/// Reports the structures that only the extension's messages point to.
Result<void> walk_extension_parts(const ObjectHeader& header, ExtentVisitor visit) {
  if (const auto message = header.find(MessageType::cache_image)) {
    SLAB5_TRY_ASSIGN(const Extent image, decode_cache_image_message(header.cursor(*message)));
    if (image.address.defined()) SLAB5_TRY(visit(image));
  }
  return for_each_file_manager(header, [&](const FreeSpaceManager& manager) { return manager.walk(visit); });
}

}  // namespace

Result<SuperblockExtension> read_extension(AddressSpace& space, Address address, FileParameters& parameters) {
  SLAB5_TRY_ASSIGN(const ObjectHeader& header, ObjectHeader::open(space, address));
  SuperblockExtension extension;
  for (const Message& message : header.messages()) {
    if (message.type == MessageType::file_space_info && was_outdated(message)) continue;
    SLAB5_TRY(read_extension_message(header.cursor(message), message.type, extension, parameters));
  }
  return extension;
}

Result<void> walk_extension(AddressSpace& space, Address address, ExtentVisitor visit) {
  SLAB5_TRY_ASSIGN(const ObjectHeader& header, ObjectHeader::open(space, address));
  SLAB5_TRY(header.walk(visit));
  return walk_extension_parts(header, visit);
}

Result<void> for_each_stored_free_section(AddressSpace& space, Address address,
                                          FunctionRef<Result<void>(const FreeSection&)> visit) {
  SLAB5_TRY_ASSIGN(const ObjectHeader& header, ObjectHeader::open(space, address));
  return for_each_file_manager(header, [&](const FreeSpaceManager& manager) { return manager.for_each(visit); });
}

#if SLAB5_WRITE

namespace {

/// With no free-space managers yet.
void encode_file_space_info(Encoder& out, const FileSpaceInfo& info) {
  out.u8(1).u8(static_cast<std::uint8_t>(info.strategy)).u8(info.persistent ? 1 : 0).length(info.threshold);
  out.length(info.page_size).u16(0).address({});
  for (std::size_t index = 0; info.persistent && index < FileSpaceMessage().managers.size(); ++index) out.address({});
}

/// Makes the extension if `address` is undefined, and returns its address.
Result<Address> set_driver_information_message(AddressSpace& space, Address address, const DriverInformation& driver) {
  GrowingEncoder out(space.budget(), space.sizes());
  encode_driver_information_message(out, driver);
  SLAB5_TRY_ASSIGN(const Bytes body, out.finish());
  const NewMessage message{MessageType::driver_info, body, MessageFlags::never_share};
  SLAB5_TRY_ASSIGN(ObjectHeader header,
                   address.defined() ? ObjectHeader::open(space, address) : ObjectHeader::create(space, {&message, 1}));
  if (address.defined()) SLAB5_TRY(header.set(message));
  return header.address();
}

}  // namespace

Result<Address> create_extension(AddressSpace& space, const Superblock& superblock, const FileSpaceInfo& file_space) {
  const Superblock usual;
  const bool has_usual_k = superblock.group_leaf_k == usual.group_leaf_k &&
                           superblock.group_internal_k == usual.group_internal_k &&
                           superblock.chunk_internal_k == usual.chunk_internal_k;
  const bool needs_k_values = !has_usual_k && superblock.format() > Format::earliest;
  if (!needs_k_values && file_space == FileSpaceInfo{}) return Address();

  GrowingEncoder out(space.budget(), space.sizes());
  out.u8(0).u16(superblock.chunk_internal_k).u16(superblock.group_internal_k).u16(superblock.group_leaf_k);
  const std::size_t k_values_size = out.size();
  if (kHas<Feature::superblock_options>) encode_file_space_info(out, file_space);
  SLAB5_TRY_ASSIGN(const Bytes bodies, out.finish());
  const std::array<NewMessage, 2> both{
      {{MessageType::btree_k_values, bodies.first(k_values_size), MessageFlags::constant | MessageFlags::never_share},
       {MessageType::file_space_info, bodies.subspan(k_values_size),
        MessageFlags::never_share | MessageFlags::mark_if_unknown}}};
  const std::span<const NewMessage> needed = std::span(both).first(file_space == FileSpaceInfo{} ? 1 : 2);
  SLAB5_TRY_ASSIGN(const ObjectHeader& header, ObjectHeader::create(space, needed.subspan(needs_k_values ? 0 : 1)));
  return header.address();
}

Result<void> drop_stale_extension_parts(AddressSpace& space, Address address) {
  SLAB5_TRY_ASSIGN(ObjectHeader header, ObjectHeader::open(space, address));
  // libhdf5 reads managers only when it needs them, so a damaged one must not stop an edit. Its space stays lost.
  Result<void> freed = walk_extension_parts(header, space.releaser());
  if (!freed && freed.error().code() != ErrorCode::damaged) return freed;

  if (const auto message = header.find(MessageType::cache_image)) SLAB5_TRY(header.remove(*message));
  const auto message = header.find(MessageType::file_space_info);
  if (!message || was_outdated(*message)) return {};
  SLAB5_TRY_ASSIGN(const FileSpaceMessage file_space, decode_file_space_info(header.cursor(*message)));
  SLAB5_TRY_ASSIGN(const MutableBytes addresses,
                   space.modify(header.block(*message), message->offset + file_space.addresses_start,
                                file_space.addresses_end - file_space.addresses_start));
  std::fill(addresses.begin(), addresses.end(), std::byte{0xFF});
  return {};
}

Result<void> store_driver_information(AddressSpace& space, Superblock& superblock, const DriverInformation& driver) {
  if (!kHas<Feature::earliest_format> || superblock.format() > Format::earliest) {
    SLAB5_TRY_ASSIGN(superblock.extension, set_driver_information_message(space, superblock.extension, driver));
    return {};
  }
  GrowingEncoder content(space.budget(), space.sizes());
  encode_driver_information_block(content, driver);
  SLAB5_TRY_ASSIGN(const Bytes bytes, content.finish());
  SLAB5_TRY_BIND(const Block& block, superblock.driver_information.defined()
                                         ? load_driver_information_block(space, superblock.driver_information)
                                         : space.create(Structure::driver_information, bytes.size()));
  superblock.driver_information = block.address();
  SLAB5_TRY_ASSIGN(Encoder && out, space.encoder(block));
  return out.bytes(bytes).status();
}

#endif

}  // namespace slab5::internal
