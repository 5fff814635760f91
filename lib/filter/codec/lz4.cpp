// The lz4 filter. Its parameter is the block size. A block as long as its content is not compressed.
#include <lz4.h>

#include <algorithm>
#include <climits>

#include "lib/filter/block_frame.hpp"

namespace slab5::internal {
namespace {

std::uint64_t lz4_block_size(std::span<const std::uint32_t> parameters, std::uint64_t size) {
  constexpr std::uint64_t kLargestBlock = 1024 * kMiB;
  const std::uint64_t wanted = parameters.empty() || parameters[0] == 0 ? kLargestBlock : parameters[0];
  return std::clamp<std::uint64_t>(std::min(wanted, size), 1, kLargestBlock);
}

class Lz4Codec final : public Codec {
  FilterId id() const override { return FilterId::lz4; }
  std::uint64_t encoded_bound(std::span<const std::uint32_t> parameters, std::uint64_t size) const override {
    const std::uint64_t blocks = divide_up(size, lz4_block_size(parameters, size));
    return checked_add(Codec::encoded_bound(parameters, size), checked_multiply(blocks, kBlockLengthSize));
  }

  Output decode(CodecCall& call) const override {
    SLAB5_TRY_ASSIGN(FrameReader frame, FrameReader::open(call));
    for (MutableBytes rest = frame.plain(); !rest.empty();) {
      const MutableBytes plain = rest.first(std::min<std::size_t>(frame.block_size(), rest.size()));
      SLAB5_TRY_ASSIGN(const Bytes block, frame.next_block());
      if (block.size() == plain.size()) {
        copy_bytes(block, plain.data());
      } else {
        SLAB5_TRY(decompress_lz4_block(block, plain));
      }
      rest = rest.subspan(plain.size());
    }
    return frame.plain();
  }

#if SLAB5_WRITE
  Output encode(CodecCall& call) const override {
    const auto block_size = static_cast<std::size_t>(lz4_block_size(call.parameters, call.input.size()));
    FrameWriter frame(call, block_size);
    for (Bytes rest = call.input; !rest.empty();) {
      const Bytes plain = rest.first(std::min(block_size, rest.size()));
      SLAB5_TRY_ASSIGN(const std::size_t size, compress_lz4_block(plain, frame.room()));
      if (size >= plain.size()) copy_bytes(plain, frame.room().data());
      frame.end_block(std::min(size, plain.size()));
      rest = rest.subspan(plain.size());
    }
    return frame.finish();
  }
#endif
};

}  // namespace

const Codec& lz4_codec() {
  static constexpr Lz4Codec kCodec;
  return kCodec;
}

Result<void> decompress_lz4_block(Bytes block, MutableBytes plain) {
  if (block.size() > INT_MAX || plain.size() > INT_MAX) return damaged_stream();
  const auto size = static_cast<int>(plain.size());
  if (LZ4_decompress_safe(as_text(block).data(), as_chars(plain), static_cast<int>(block.size()), size) != size) {
    return damaged_stream();
  }
  return {};
}

#if SLAB5_WRITE

Result<std::size_t> compress_lz4_block(Bytes plain, MutableBytes room) {
  if (plain.size() > LZ4_MAX_INPUT_SIZE) return cannot_encode("the block is too large for LZ4");
  const int size = LZ4_compress_default(as_text(plain).data(), as_chars(room), static_cast<int>(plain.size()),
                                        static_cast<int>(std::min<std::size_t>(room.size(), INT_MAX)));
  if (size <= 0) return outgrown_stream();
  return static_cast<std::size_t>(size);
}

#endif

}  // namespace slab5::internal
