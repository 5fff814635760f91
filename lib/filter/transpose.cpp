#include "lib/filter/transpose.hpp"

#include <algorithm>
#include <array>
#include <slab5/config.hpp>

#include "format/base/vectorize.hpp"

namespace slab5::internal {
namespace {

enum class Transposition : std::uint8_t { split, merge };

#if (defined(__SSE2__) || defined(__ARM_NEON)) && SLAB5_FAVOURS_SPEED

constexpr std::size_t kTileElements = 16;
using TileRow = std::uint8_t __attribute__((vector_size(kTileElements)));

/// Interleaves the two halves of a tile, which rotates the bits of each byte's index left by one. An index is
/// (element, place) or (place, element), so a few rotations turn one into the other.
template <std::size_t Size>
[[gnu::always_inline]] inline std::array<TileRow, Size> interleaved(const std::array<TileRow, Size>& tile) {
  std::array<TileRow, Size> result;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < Size / 2; ++i) {
    const TileRow a = tile[i];
    const TileRow b = tile[i + Size / 2];
    result[2 * i] = __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    result[2 * i + 1] = __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
  }
  return result;
}

/// A row of two tiles, side by side.
using DoubleRow = std::uint8_t __attribute__((vector_size(2 * kTileElements)));

template <std::size_t Size>
[[gnu::always_inline]] inline std::array<DoubleRow, Size> interleaved(const std::array<DoubleRow, Size>& tiles) {
  std::array<DoubleRow, Size> result;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < Size / 2; ++i) {
    const DoubleRow a = tiles[i];
    const DoubleRow b = tiles[i + Size / 2];
    result[2 * i] = __builtin_shufflevector(a, b, 0, 32, 1, 33, 2, 34, 3, 35, 4, 36, 5, 37, 6, 38, 7, 39, 16, 48, 17,
                                            49, 18, 50, 19, 51, 20, 52, 21, 53, 22, 54, 23, 55);
    result[2 * i + 1] = __builtin_shufflevector(a, b, 8, 40, 9, 41, 10, 42, 11, 43, 12, 44, 13, 45, 14, 46, 15, 47, 24,
                                                56, 25, 57, 26, 58, 27, 59, 28, 60, 29, 61, 30, 62, 31, 63);
  }
  return result;
}

/// As elements, two tiles follow each other. For a split this puts them side by side, and for a merge back.
template <Transposition Way, std::size_t Size>
[[gnu::always_inline]] inline std::array<DoubleRow, Size> regrouped(const std::array<DoubleRow, Size>& tiles) {
  using Words = std::uint64_t __attribute__((vector_size(sizeof(DoubleRow))));
  constexpr bool kSplits = Way == Transposition::split;
  std::array<DoubleRow, Size> result;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < Size / 2; ++i) {
    const auto a = reinterpret_cast<Words>(tiles[kSplits ? i : 2 * i]);
    const auto b = reinterpret_cast<Words>(tiles[kSplits ? i + Size / 2 : 2 * i + 1]);
    result[kSplits ? 2 * i : i] = reinterpret_cast<DoubleRow>(__builtin_shufflevector(a, b, 0, 1, 4, 5));
    result[kSplits ? 2 * i + 1 : i + Size / 2] = reinterpret_cast<DoubleRow>(__builtin_shufflevector(a, b, 2, 3, 6, 7));
  }
  return result;
}

/// Starts at the element `first`.
template <Transposition Way, std::size_t Size, class Row>
std::size_t transpose_rows(const std::byte* from, std::byte* to, std::size_t count, std::size_t first) {
  constexpr bool kSplits = Way == Transposition::split;
  constexpr bool kIsDouble = sizeof(Row) > kTileElements;
  for (; first + sizeof(Row) <= count; first += sizeof(Row)) {
    const auto offset = [&](bool of_elements, std::size_t row) {
      return of_elements ? first * Size + row * sizeof(Row) : row * count + first;
    };
    std::array<Row, Size> tile;
#pragma GCC unroll 16
    for (std::size_t row = 0; row < Size; ++row) {
      Row bytes;
      std::memcpy(&bytes, from + offset(kSplits, row), sizeof bytes);
      tile[row] = bytes;
    }
    if constexpr (kIsDouble && kSplits) tile = regrouped<Way>(tile);
#pragma GCC unroll 4
    for (std::size_t span = kSplits ? kTileElements : Size; span > 1; span /= 2) tile = interleaved(tile);
    if constexpr (kIsDouble && !kSplits) tile = regrouped<Way>(tile);
#pragma GCC unroll 16
    for (std::size_t row = 0; row < Size; ++row) {
      const Row bytes = tile[row];
      std::memcpy(to + offset(!kSplits, row), &bytes, sizeof bytes);
    }
  }
  return first;
}

template <Transposition Way, std::size_t Size>
std::size_t transpose_tiles(const std::byte* from, std::byte* to, std::size_t count) {
  const std::size_t done = only_with_avx2([=] { return transpose_rows<Way, Size, DoubleRow>(from, to, count, 0); });
  return transpose_rows<Way, Size, TileRow>(from, to, count, done);
}

/// For elements of any size, such as the rows of a table, in squares of 16 elements by 16 places. A shorter element is
/// read and written with the start of the next ones, so the last few are left to the caller.
template <Transposition Way>
std::size_t transpose_squares(const std::byte* from, std::byte* to, std::size_t count, std::size_t size) {
  constexpr bool kSplits = Way == Transposition::split;
  const std::size_t width = std::min(size, kTileElements);
  std::size_t first = 0;
  for (; first + 2 * kTileElements <= count; first += kTileElements) {
    for (std::size_t next = 0; next < size; next += width) {
      const std::size_t place = std::min(next, size - width);
      const auto offset = [&](bool of_elements, std::size_t row) {
        return of_elements ? (first + row) * size + place : (place + std::min(row, width - 1)) * count + first;
      };
      std::array<TileRow, kTileElements> tile;
#pragma GCC unroll 16
      for (std::size_t row = 0; row < kTileElements; ++row)
        std::memcpy(&tile[row], from + offset(kSplits, row), kTileElements);
      tile = interleaved(interleaved(interleaved(interleaved(tile))));
      for (std::size_t row = 0; row < (kSplits ? width : kTileElements); ++row)
        std::memcpy(to + offset(!kSplits, row), &tile[row], kTileElements);
    }
  }
  return first;
}

/// Returns how many elements it has done.
template <Transposition Way>
std::size_t transpose_with_vectors(const std::byte* from, std::byte* to, std::size_t count, std::size_t size) {
  switch (size) {
    case 2: return transpose_tiles<Way, 2>(from, to, count);
    case 4: return transpose_tiles<Way, 4>(from, to, count);
    case 8: return transpose_tiles<Way, 8>(from, to, count);
    case 16: return transpose_tiles<Way, 16>(from, to, count);
    default: return transpose_squares<Way>(from, to, count, size);
  }
}

#else

template <Transposition Way>
std::size_t transpose_with_vectors(const std::byte* /*from*/, std::byte* /*to*/, std::size_t /*count*/,
                                   std::size_t /*size*/) {
  return 0;
}

#endif

template <Transposition Way>
void transpose_bytes(Bytes source, std::size_t size, std::byte* to) {
  // Few enough that their bytes stay in the cache from one plane to the next.
  constexpr std::size_t kBatch = 256;
  const std::byte* const from = source.data();
  const std::size_t count = size == 1 ? 0 : source.size() / size;
  for (std::size_t first = transpose_with_vectors<Way>(from, to, count, size); first < count; first += kBatch) {
    const std::size_t end = std::min(first + kBatch, count);
    for (std::size_t place = 0; place < size; ++place) {
      for (std::size_t element = first; element < end; ++element) {
        if constexpr (Way == Transposition::split) to[place * count + element] = from[element * size + place];
        if constexpr (Way == Transposition::merge) to[element * size + place] = from[place * count + element];
      }
    }
  }
  copy_bytes(source.subspan(count * size), to + count * size);
}

}  // namespace

void merge_from_planes(Bytes planes, std::size_t element_size, std::byte* elements) {
  transpose_bytes<Transposition::merge>(planes, element_size, elements);
}

#if SLAB5_WRITE

void split_into_planes(Bytes elements, std::size_t element_size, std::byte* planes) {
  transpose_bytes<Transposition::split>(elements, element_size, planes);
}

#endif

}  // namespace slab5::internal
