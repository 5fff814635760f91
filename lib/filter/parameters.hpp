// The places of the built-in filters' parameters, for those that have several.
#pragma once

#include <cstddef>
#include <cstdint>

namespace slab5::internal {

struct ScaleParameter {
  enum Index : std::uint8_t { kind, factor, elements, is_float, size, is_signed, is_big_endian, has_fill, fill };
  static constexpr std::size_t kCount = 20;
  static constexpr std::uint32_t kDecimalKind = 0;
  static constexpr std::uint32_t kIntegerKind = 2;
};

struct SzipParameter {
  enum Index : std::uint8_t { options, pixels_per_block, bits_per_pixel, pixels_per_scanline };
};

struct BloscParameter {
  enum Index : std::uint8_t { revision, format, type_size, chunk_size, level, rearrangement, compressor };
};

struct BitshuffleParameter {
  enum Index : std::uint8_t { major_version, minor_version, element_size, block_elements, compressor, level };
};

}  // namespace slab5::internal
