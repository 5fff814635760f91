#include "format/header/message/storage_info.hpp"

namespace slab5::internal {
namespace {

constexpr std::uint8_t kStorageOrderTracked = 0x01;
constexpr std::uint8_t kStorageOrderIndexed = 0x02;

}  // namespace

Result<void> decode_storage_info(Cursor& in, StorageKind kind, StorageInfo& info) {
  in.version(0, 0);
  const std::uint8_t flags = in.u8("flags");
  in.require(flags <= (kStorageOrderTracked | kStorageOrderIndexed), "an info message has unknown flags");
  info.track_order = (flags & kStorageOrderTracked) != 0;
  info.index_order = (flags & kStorageOrderIndexed) != 0;
  if (info.track_order) info.next_order = in.uint(static_cast<std::size_t>(kind), "maximum creation index");
  info.heap = in.address("fractal heap address");
  info.name_index = in.address("address of B-tree for name index");
  if (info.index_order) info.order_index = in.address("address of B-tree for creation order index");
  return in.status();
}

#if SLAB5_WRITE

void encode_storage_info(Encoder& out, const StorageInfo& info, StorageKind kind) {
  out.u8(0).u8((info.track_order ? kStorageOrderTracked : 0) | (info.index_order ? kStorageOrderIndexed : 0));
  if (info.track_order) out.uint(info.next_order, static_cast<std::size_t>(kind));
  out.address(info.heap).address(info.name_index);
  if (info.index_order) out.address(info.order_index);
}

#endif

}  // namespace slab5::internal
