// The Link Info and Attribute Info messages, which differ only in the width of their creation order.
#pragma once

#include "format/base/encoder.hpp"

namespace slab5::internal {

/// Each value is the width in bytes of that message's creation order field.
enum class StorageKind : std::uint8_t { attributes = 2, links = 8 };

/// How an object stores its links or its attributes.
struct StorageInfo {
  bool track_order = false;
  bool index_order = false;
  std::uint64_t next_order = 0;
  /// Undefined while they are messages in the header.
  Address heap{};
  Address name_index{};
  Address order_index{};

  [[nodiscard]] bool is_dense() const { return kHas<Feature::dense_storage> && heap.defined(); }
  bool operator==(const StorageInfo&) const = default;
};

/// `info` must be new.
Result<void> decode_storage_info(Cursor& in, StorageKind kind, StorageInfo& info);

#if SLAB5_WRITE
void encode_storage_info(Encoder& out, const StorageInfo& info, StorageKind kind);
#endif

}  // namespace slab5::internal
