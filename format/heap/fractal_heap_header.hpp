// The header of a fractal heap, and the sizes that follow from it.
#pragma once

#include <vector>

#include "format/base/address_space.hpp"
#include "format/heap/doubling_table.hpp"

namespace slab5::internal {

/// Where a direct block or a huge object lies, after any filters.
struct StoredHeapBytes {
  Address address{};
  std::uint64_t size = 0;
  std::uint32_t filter_mask = 0;
};

struct FractalHeapHeader {
  static constexpr std::uint8_t kDirectBlocksHaveChecksums = 0x02;

  struct Usage {
    std::uint64_t bytes = 0;
    std::uint64_t objects = 0;
  };

  std::uint16_t id_length = 0;
  std::uint16_t pipeline_length = 0;
  std::uint8_t flags = kDirectBlocksHaveChecksums;
  std::uint32_t largest_managed_object = 0;
  std::uint64_t last_huge_id = 0;
  Address huge_index{};
  /// The free space in all the direct blocks that the root spans, those not yet allocated included.
  std::uint64_t free_space = 0;
  Address free_space_manager{};
  std::uint64_t managed_space = 0;
  std::uint64_t allocated_space = 0;
  /// The heap offset after the last direct block, unless that block is the root.
  std::uint64_t next_block_offset = 0;
  std::uint64_t managed_objects = 0;
  Usage huge{};
  Usage tiny{};
  DoublingTable table{};
  StoredHeapBytes root{};
  /// 0 if the root is a direct block.
  std::uint16_t root_rows = 0;
  std::vector<Filter> filters{};

  [[nodiscard]] bool is_filtered() const { return pipeline_length > 0; }
  [[nodiscard]] bool has_block_checksums() const { return (flags & kDirectBlocksHaveChecksums) != 0; }
  [[nodiscard]] std::size_t encoded_size(Sizes sizes) const {
    constexpr std::size_t kFixedPart = 22;
    constexpr std::size_t kLengths = 12;
    constexpr std::size_t kAddresses = 3;
    const std::size_t filtering = is_filtered() ? sizes.length + sizeof root.filter_mask + pipeline_length : 0;
    return kFixedPart + kLengths * sizes.length + kAddresses * sizes.offset + filtering + Checksum::size;
  }
  /// The place of the fields from `free_space` to `managed_objects`.
  static std::size_t counters_offset(Sizes sizes) {
    constexpr std::size_t kFixedPart = 14;
    return kFixedPart + sizes.length + sizes.offset;
  }
  static std::size_t counters_size(Sizes sizes) {
    constexpr std::size_t kLengths = 5;
    return kLengths * sizes.length + sizes.offset;
  }
  /// The prefix of a direct or an indirect block: signature, version, the header's address and the block's offset.
  [[nodiscard]] std::size_t block_prefix(Sizes sizes) const { return 5 + sizes.offset + table.offset_width(); }
  [[nodiscard]] std::size_t direct_prefix(Sizes sizes) const {
    return block_prefix(sizes) + (has_block_checksums() ? Checksum::size : 0);
  }
  /// The size of a direct block's entry in its parent.
  [[nodiscard]] std::size_t entry_size(Sizes sizes) const {
    return sizes.offset + (is_filtered() ? sizes.length + sizeof root.filter_mask : 0);
  }
  /// The width of the length field in the ID of a managed object.
  [[nodiscard]] std::size_t length_width() const {
    return std::min<std::size_t>(bytes_for_bits(DoublingTable::log2(table.largest_direct_size)),
                                 bytes_for(largest_managed_object));
  }
  /// Whether a tiny object's length takes a second byte: only if, after two, there is room for more than this.
  static constexpr std::size_t kLargestShortTiny = 16;
  [[nodiscard]] bool has_extended_tiny_ids() const { return id_length > kLargestShortTiny + 2; }
};

Result<FractalHeapHeader> decode_fractal_heap_header(Cursor& in);

#if SLAB5_WRITE
/// Encodes the fields before the filter pipeline, which never changes.
void encode_fractal_heap_header(Encoder& out, const FractalHeapHeader& header);
void encode_fractal_heap_counters(Encoder& out, const FractalHeapHeader& header);
#endif

}  // namespace slab5::internal
