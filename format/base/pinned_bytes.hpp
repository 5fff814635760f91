// Bytes from the file, together with what keeps them alive.
#pragma once

#include <optional>

#include "format/base/block.hpp"
#include "format/base/buffer.hpp"

namespace slab5::internal {

/// Part of a cached block, or a buffer of its own for what no block holds, such as a huge or a filtered object.
class PinnedBytes {
 public:
  PinnedBytes() = default;
  /// The range must lie within the block.
  PinnedBytes(Block block, std::size_t offset, std::size_t size)
      : bytes_(block.bytes().subspan(offset, size)),
        context_(block.state()->context),
        address_(block.address() + offset),
        kind_(block.extent().kind),
        block_(std::move(block)) {}
  PinnedBytes(Buffer<> buffer, const DecodeContext& context, Structure kind, Address address)
      : bytes_(buffer.span()), context_(&context), address_(address), kind_(kind), buffer_(std::move(buffer)) {}

  /// As an assignment from the first of those constructors. It keeps its pin if that is on the same block.
  SLAB5_FAST_PATH void point_into(const Block& block, std::size_t offset, std::size_t size) {
    if (block_.state() != block.state()) block_ = block;
    bytes_ = block.bytes().subspan(offset, size);
    context_ = block.state()->context;
    address_ = block.address() + offset;
    kind_ = block.extent().kind;
    buffer_.reset();
  }

  [[nodiscard]] Bytes bytes() const { return bytes_; }
  [[nodiscard]] Cursor cursor() const { return {bytes_, *context_, kind_, address_}; }
  /// The block that holds them, if one does.
  [[nodiscard]] const Block& block() const { return block_; }

 private:
  Bytes bytes_;
  const DecodeContext* context_ = nullptr;
  Address address_;
  Structure kind_{};
  Block block_;
  std::optional<Buffer<>> buffer_;
};

}  // namespace slab5::internal
