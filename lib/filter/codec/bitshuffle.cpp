// The bitshuffle filter: blocks of elements as planes of bits, which LZ4 or zstd may then compress.
#include <algorithm>
#include <array>
#include <cstring>

#include "format/base/vectorize.hpp"
#include "lib/filter/block_frame.hpp"
#include "lib/filter/parameters.hpp"
#include "lib/filter/transpose.hpp"

namespace slab5::internal {
namespace {

/// One byte of a bit plane holds this many elements, and blocks are made of such groups.
constexpr std::size_t kBitshuffleGroup = 8;

/// Does the columns of transpose_bit_squares() from `at` on that fill whole words, and returns where it has stopped.
template <class Word>
std::size_t transpose_bit_words(const std::byte* from, std::byte* to, std::size_t length, std::size_t at) {
  for (; at + sizeof(Word) <= length; at += sizeof(Word)) {
    std::array<Word, kBitshuffleGroup> rows;
    // GCC would copy to and from the array by halves, on which the loads of whole words then stall.
    for (std::size_t row = 0; row < kBitshuffleGroup; ++row) {
      Word word;
      std::memcpy(&word, from + row * length + at, sizeof word);
      rows[row] = word;
    }
    const auto swap_bits = [&](unsigned distance, int mask_of_byte) {
      Word mask;
      std::memset(&mask, mask_of_byte, sizeof mask);
      for (std::size_t row = 0; row < kBitshuffleGroup; ++row) {
        if ((row & distance) != 0) continue;
        const auto difference = static_cast<Word>((rows[row] >> distance ^ rows[row + distance]) & mask);
        rows[row + distance] ^= difference;
        rows[row] ^= static_cast<Word>(difference << distance);
      }
    };
    swap_bits(1, 0x55);
    swap_bits(2, 0x33);
    swap_bits(4, 0x0f);
    for (std::size_t row = 0; row < kBitshuffleGroup; ++row) {
      const Word word = rows[row];
      std::memcpy(to + row * length + at, &word, sizeof word);
    }
  }
  return at;
}

/// Takes the bytes as 8 rows, and transposes each column as a square of bits, by swapping ever larger squares across
/// the diagonal. It may work in place.
void transpose_bit_squares(Bytes rows, std::byte* to) {
  vectorized([=] {
    const std::size_t length = rows.size() / kBitshuffleGroup;
    std::size_t at = 0;
#if SLAB5_FAVOURS_SPEED && (defined(__SSE2__) || defined(__ARM_NEON))
    using Wide = std::uint64_t __attribute__((vector_size(32)));
    at = transpose_bit_words<Wide>(rows.data(), to, length, at);
#endif
    if (kFavoursSpeed) at = transpose_bit_words<std::uint64_t>(rows.data(), to, length, at);
    transpose_bit_words<std::uint8_t>(rows.data(), to, length, at);
  });
}

/// A plane of zeros, as the high bytes of small counts make, is the same in both forms. Returns whether it was one.
bool copy_if_zeros(Bytes plane, std::byte* to) {
  if (!kFavoursSpeed || plane[0] != std::byte{} || std::memcmp(plane.data(), plane.data() + 1, plane.size() - 1) != 0)
    return false;
  std::memset(to, 0, plane.size());
  return true;
}

/// How a chunk falls into blocks. The elements after the last whole group are stored as they are.
struct BitshuffleBlocks {
  static Result<BitshuffleBlocks> of(CodecCall& call, std::size_t size, std::uint32_t element_size,
                                     std::uint32_t block_elements) {
    if (element_size == 0 || block_elements % kBitshuffleGroup != 0) return invalid_filter_parameters();
    if (size % element_size != 0) return fail(ErrorCode::damaged, {"its input is not made of whole elements"});
    const std::size_t grouped = size / element_size / kBitshuffleGroup * kBitshuffleGroup;
    const std::size_t block = std::min(grouped, elements_per_block(element_size, block_elements)) * element_size;
    SLAB5_TRY_ASSIGN(const MutableBytes scratch, call.scratch(std::uint64_t{block} * 2));
    return BitshuffleBlocks{element_size, block, grouped * element_size, scratch.data(), scratch.data() + block};
  }
  static std::size_t elements_per_block(std::uint32_t element_size, std::uint32_t wanted) {
    if (wanted != 0) return wanted;
    return std::max<std::size_t>(8192 / element_size / kBitshuffleGroup * kBitshuffleGroup, 128);
  }

  [[nodiscard]] std::size_t size_at(std::size_t offset) const { return std::min(block_size, end - offset); }

  void merge(Bytes bits, std::byte* elements) const {
    const std::size_t count = bits.size() / element_size;
    for (std::size_t at = 0; at < bits.size(); at += count) {
      if (copy_if_zeros(bits.subspan(at, count), byte_planes + at)) continue;
      transpose_bit_squares(bits.subspan(at, count), bit_planes + at);
      merge_from_planes({bit_planes + at, count}, kBitshuffleGroup, byte_planes + at);
    }
    merge_from_planes({byte_planes, bits.size()}, element_size, elements);
  }

#if SLAB5_WRITE
  void split(Bytes elements, std::byte* bits) const {
    const std::size_t count = elements.size() / element_size;
    split_into_planes(elements, element_size, byte_planes);
    for (std::size_t at = 0; at < elements.size(); at += count) {
      if (copy_if_zeros({byte_planes + at, count}, bits + at)) continue;
      split_into_planes({byte_planes + at, count}, kBitshuffleGroup, bits + at);
      transpose_bit_squares({bits + at, count}, bits + at);
    }
  }
#endif

  std::size_t element_size;
  std::size_t block_size;
  std::size_t end;
  /// Room for one block each.
  std::byte* byte_planes;
  std::byte* bit_planes;
};

class BitshuffleCodec final : public Codec, BitshuffleParameter {
  /// The plugin moves the parameters three places on each time that a dataset is created with them, as h5repack does.
  /// Its minor version then stands in the compressor's place. It compresses only for a number that it knows, and it
  /// has known zstd's since version 0.4.
  static BitshuffleCompressor compressor_of(const CodecCall& call) {
    constexpr std::uint32_t kFirstMinorWithZstd = 4;
    const auto is = [&](BitshuffleCompressor kind) {
      return call.parameter(compressor) == static_cast<unsigned>(kind);
    };
    if (is(BitshuffleCompressor::lz4)) return BitshuffleCompressor::lz4;
    const bool was_moved_without_zstd = call.parameters.size() > level + 1 && call.parameter(major_version) == 0 &&
                                        call.parameter(minor_version) < kFirstMinorWithZstd;
    if (is(BitshuffleCompressor::zstd) && !was_moved_without_zstd) return BitshuffleCompressor::zstd;
    return BitshuffleCompressor::none;
  }
  static bool uses(const CodecCall& call, BitshuffleCompressor kind) { return compressor_of(call) == kind; }
  static Error missing_compressor(const CodecCall& call) {
    return missing_codec({.id = uses(call, BitshuffleCompressor::lz4) ? FilterId::lz4 : FilterId::zstd});
  }
  static Result<void> decompress(CodecCall& call, Bytes block, MutableBytes plain) {
    if constexpr (SLAB5_LZ4) {
      if (uses(call, BitshuffleCompressor::lz4)) return decompress_lz4_block(block, plain);
    }
    if constexpr (SLAB5_ZSTD) {
      if (uses(call, BitshuffleCompressor::zstd)) return decompress_zstd_block(call, block, plain);
    }
    return missing_compressor(call);
  }
  static Result<BitshuffleBlocks> blocks_of_input(CodecCall& call) {
    return BitshuffleBlocks::of(call, call.input.size(), call.parameter(element_size), call.parameter(block_elements));
  }
  /// Without a compressor there is no frame.
  static Output rearrange(CodecCall& call, void (BitshuffleBlocks::*transpose)(Bytes, std::byte*) const) {
    if (call.input.size() > call.output.size()) return damaged_stream();
    SLAB5_TRY_ASSIGN(const auto blocks, blocks_of_input(call));
    for (std::size_t at = 0; at < blocks.end; at += blocks.block_size) {
      (blocks.*transpose)(call.input.subspan(at, blocks.size_at(at)), call.output.data() + at);
    }
    copy_bytes(call.input.subspan(blocks.end), call.output.data() + blocks.end);
    return call.output.first(call.input.size());
  }

  FilterId id() const override { return FilterId::bitshuffle; }
  std::uint64_t encoded_bound(std::span<const std::uint32_t> parameters, std::uint64_t size) const override {
    // A length, and the most that zstd asks for around a small block.
    constexpr std::uint64_t kBlockOverhead = kBlockLengthSize + 64;
    const bool is_chosen = parameters.size() > block_elements && parameters[block_elements] != 0;
    const std::uint64_t blocks = is_chosen ? size / parameters[block_elements] : 0;
    return checked_add(Codec::encoded_bound(parameters, size), checked_multiply(blocks, kBlockOverhead));
  }

  Output decode(CodecCall& call) const override {
    if (uses(call, BitshuffleCompressor::none)) return rearrange(call, &BitshuffleBlocks::merge);
    SLAB5_TRY_ASSIGN(FrameReader frame, FrameReader::open(call));
    const MutableBytes plain = frame.plain();
    const std::uint32_t size = call.parameter(element_size);
    if (size == 0) return invalid_filter_parameters();
    SLAB5_TRY_ASSIGN(const auto blocks, BitshuffleBlocks::of(call, plain.size(), size, frame.block_size() / size));
    for (std::size_t at = 0; at < blocks.end; at += blocks.block_size) {
      const MutableBytes bits(blocks.bit_planes, blocks.size_at(at));
      SLAB5_TRY_ASSIGN(const Bytes block, frame.next_block());
      SLAB5_TRY(decompress(call, block, bits));
      blocks.merge(bits, plain.data() + at);
    }
    SLAB5_TRY_ASSIGN(const Bytes tail, frame.take(plain.size() - blocks.end));
    copy_bytes(tail, plain.data() + blocks.end);
    return plain;
  }

#if SLAB5_WRITE
  static Result<std::size_t> compress(CodecCall& call, Bytes plain, MutableBytes room) {
    if constexpr (SLAB5_LZ4) {
      if (uses(call, BitshuffleCompressor::lz4)) return compress_lz4_block(plain, room);
    }
    if constexpr (SLAB5_ZSTD) {
      const auto strength = static_cast<std::int32_t>(call.parameter(level));
      if (uses(call, BitshuffleCompressor::zstd)) return compress_zstd_block(call, plain, room, strength);
    }
    return missing_compressor(call);
  }

  Output encode(CodecCall& call) const override {
    if (uses(call, BitshuffleCompressor::none)) return rearrange(call, &BitshuffleBlocks::split);
    SLAB5_TRY_ASSIGN(const auto blocks, blocks_of_input(call));
    const std::uint64_t nominal = checked_multiply(
        blocks.element_size,
        BitshuffleBlocks::elements_per_block(call.parameter(element_size), call.parameter(block_elements)));
    if (nominal > UINT32_MAX) return invalid_filter_parameters();
    FrameWriter frame(call, static_cast<std::size_t>(nominal));
    for (std::size_t at = 0; at < blocks.end; at += blocks.block_size) {
      blocks.split(call.input.subspan(at, blocks.size_at(at)), blocks.bit_planes);
      SLAB5_TRY_ASSIGN(const std::size_t size, compress(call, {blocks.bit_planes, blocks.size_at(at)}, frame.room()));
      frame.end_block(size);
    }
    return frame.finish(call.input.subspan(blocks.end));
  }

  Result<void> configure(Filter& filter, const ChunkDescription& chunk) const override {
    constexpr std::uint32_t kMinorVersion = 4;
    auto& parameters = filter.parameters;
    if (parameters.size() <= element_size) parameters.resize(element_size + 1);
    if (parameters.size() > block_elements && parameters[block_elements] % kBitshuffleGroup != 0) {
      return fail(ErrorCode::invalid_argument, {"a block of ", parameters[block_elements], " is no multiple of 8"});
    }
    if (parameters[major_version] == 0 && parameters[minor_version] == 0) parameters[minor_version] = kMinorVersion;
    parameters[element_size] = chunk.element_size;
    return {};
  }
#endif
};

}  // namespace

const Codec& bitshuffle_codec() {
  static constexpr BitshuffleCodec kCodec;
  return kCodec;
}

}  // namespace slab5::internal
