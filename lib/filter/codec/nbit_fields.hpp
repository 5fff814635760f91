// The type tree in the nbit filter's parameters.
#pragma once

#include "lib/filter/built_in.hpp"

namespace slab5::internal {

/// The parameters before the tree.
struct NbitParameter {
  enum Index : std::uint8_t { count, passes_through, elements, tree };
};

/// Significant bits of an element, in a number of at most 8 bytes.
struct NbitField {
  std::uint32_t position;
  std::uint8_t size;
  std::uint8_t precision;
  std::uint8_t offset;
  bool is_big_endian;
};

struct NbitElement {
  /// In the order of the stream.
  std::span<const NbitField> fields;
  std::size_t size;
  /// Of all the fields.
  std::uint64_t bits;
  /// libhdf5 loses its place in the tree after an array of arrays or of compounds, and garbles what follows.
  bool confuses_libhdf5;
};

/// Flattens the tree into the call's scratch, if the chunk that it describes has at most `most_bytes`.
Result<NbitElement> nbit_element(CodecCall& call, std::size_t most_bytes);

#if SLAB5_WRITE
Result<std::vector<std::uint32_t>> nbit_parameters(const ChunkDescription& chunk);
#endif

}  // namespace slab5::internal
