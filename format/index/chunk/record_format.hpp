// A chunk's record in the two arrays and in the version 2 B-tree.
#pragma once

#include <optional>

#include "format/index/chunk_index.hpp"

namespace slab5::internal {

/// An address, and with filters also the stored size and the filter mask.
class ChunkRecordFormat {
 public:
  static constexpr std::size_t kMaxSize = 20;

  ChunkRecordFormat() = default;
  /// That of an index whose records take `size` bytes. Nothing if no record can.
  static std::optional<ChunkRecordFormat> of_size(std::size_t size, bool filtered, Sizes sizes,
                                                  std::uint64_t chunk_size) {
    if (!filtered) return size == sizes.offset ? std::optional(ChunkRecordFormat(size, 0, chunk_size)) : std::nullopt;
    const std::size_t others = sizes.offset + kMaskSize;
    if (size <= others || size > others + sizeof(std::uint64_t)) return std::nullopt;
    return ChunkRecordFormat(size, size - others, chunk_size);
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool is_filtered() const { return size_width_ != 0; }

  ChunkRecord decode(Cursor& in) const {
    ChunkRecord record{in.address("chunk address"), chunk_size_};
    if (is_filtered()) {
      record.size = in.uint(size_width_, "chunk size");
      record.filter_mask = in.u32("filter mask");
    }
    return record.address.defined() ? record : ChunkRecord{};
  }

#if SLAB5_WRITE
  /// What libhdf5 expects of a new index: it works the size out again, whatever the index says.
  ChunkRecordFormat(const LayoutMessage& layout, bool filtered, Sizes sizes)
      : chunk_size_(layout.chunk_size()), size_(sizes.offset) {
    if (!filtered) return;
    // Layout 4 leaves one more byte for a filter that enlarges the chunk.
    size_width_ = layout.version >= LayoutMessage::kVersionWithLargeChunks ? sizes.length
                                                                           : std::min(bytes_for(chunk_size_) + 1U, 8U);
    size_ += size_width_ + kMaskSize;
  }

  void encode(Encoder& out, const ChunkRecord& record) const {
    const bool exists = record.address.defined();
    out.address(record.address);
    if (is_filtered()) out.uint(exists ? record.size : 0, size_width_).u32(exists ? record.filter_mask : 0);
  }
#endif

 private:
  static constexpr std::size_t kMaskSize = 4;

  ChunkRecordFormat(std::size_t size, std::size_t size_width, std::uint64_t chunk_size)
      : chunk_size_(chunk_size), size_(size), size_width_(size_width) {}

  std::uint64_t chunk_size_ = 0;
  std::size_t size_ = 0;
  std::size_t size_width_ = 0;
};

}  // namespace slab5::internal
