// Blosc2's contiguous frame: a header, Blosc2 chunks, an index of them, and a trailer. The library trusts a frame that
// it reads, and starts threads for each one that it writes, so slab5 does the framing and gives it only the chunks.
#pragma once

#include <array>

#include "lib/filter/built_in.hpp"

namespace slab5::internal {

/// The "b2nd" metalayer. An array is cut into chunks and each chunk into blocks, all in row-major order. Chunks and
/// blocks at an edge are padded to their full size.
struct B2ndLayout {
  static constexpr std::size_t kMaxRank = 16;
  using Lengths = std::array<std::uint64_t, kMaxRank>;

  /// These saturate. A chunk's size includes its padding.
  [[nodiscard]] std::uint64_t array_size() const;
  [[nodiscard]] std::uint64_t chunk_size() const;
  [[nodiscard]] std::uint64_t block_size() const;
  [[nodiscard]] std::uint64_t chunk_count() const;
  /// Whether the array is one chunk, whose blocks have no padding and hold its items in order.
  [[nodiscard]] bool is_in_order() const;
  /// Copies the items of the decoded chunk number `index` to their places in the array.
  void scatter(std::uint64_t index, const std::byte* items, std::byte* array) const;

  /// 0 for a frame that holds plain bytes.
  std::size_t rank = 0;
  std::uint32_t item_size = 1;
  /// None of these lengths is 0.
  Lengths shape{};
  Lengths chunk{};
  Lengths block{};
};

struct Blosc2Frame {
  static Result<Blosc2Frame> parse(Bytes frame);

  /// The bytes of all chunks when they are decoded, and those of each but the last.
  std::uint64_t plain_size = 0;
  std::uint32_t chunk_size = 0;
  /// The size of an item, or 1 if that is above 255.
  std::uint32_t type_size = 0;
  /// The index's offsets count from the start of this.
  Bytes chunks{};
  /// It starts with the index, which is a Blosc2 chunk of 64-bit offsets.
  Bytes index{};
  B2ndLayout layout{};
};

#if SLAB5_WRITE

/// The bytes of a frame's header, after which its chunks start, and the bytes that follow a single chunk.
std::size_t blosc2_header_size(const B2ndLayout& layout);
inline constexpr std::size_t kBlosc2TrailerSize = 75;

/// Writes the header, index and trailer around one Blosc2 chunk that lies in its place in `room`. Returns the frame.
Bytes frame_blosc2_chunk(MutableBytes room, const B2ndLayout& layout, std::uint8_t compressor, std::uint8_t level);

#endif

}  // namespace slab5::internal
