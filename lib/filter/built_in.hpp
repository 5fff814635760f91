// The codecs that slab5 brings, and what they share.
#pragma once

#include <slab5/codec.hpp>

#include "format/base/arithmetic.hpp"
#include "format/base/bytes.hpp"
#include "format/base/failure.hpp"

namespace slab5::internal {

/// Each is defined only if the build has its feature.
const Codec& deflate_codec();
const Codec& shuffle_codec();
const Codec& fletcher32_codec();
const Codec& szip_codec();
const Codec& nbit_codec();
const Codec& scaleoffset_codec();
const Codec& bzip2_codec();
const Codec& lzf_codec();
const Codec& blosc_codec();
const Codec& lz4_codec();
const Codec& bitshuffle_codec();
const Codec& zfp_codec();
const Codec& zstd_codec();
const Codec& vbz_codec();
const Codec& blosc2_codec();

/// Null if the build lacks it.
const Codec* built_in_codec(FilterId id);

/// "filter 32015 (zstd)".
std::string describe_filter(const Filter& filter);
/// "needs filter 32015 (zstd), which this build lacks", and how to get it.
[[gnu::cold]] Error missing_codec(const Filter& filter);

[[gnu::cold]] Error damaged_stream();
[[gnu::cold]] Error invalid_filter_parameters();
[[gnu::cold]] Error codec_out_of_memory();
/// An encoder's refusal, for which an optional filter is skipped.
[[gnu::cold]] Error cannot_encode(std::string_view reason);
[[gnu::cold]] Error outgrown_stream();
/// An error if a library whose sizes end at `most` cannot take the call's input or output.
Result<void> check_call_size(const CodecCall& call, std::uint64_t most);

inline char* as_chars(MutableBytes bytes) { return reinterpret_cast<char*>(bytes.data()); }

template <auto Free>
struct LibraryDeleter {
  void operator()(auto* object) const { Free(object); }
};
/// Owns an object of a C library.
template <class T, auto Free>
using LibraryHandle = std::unique_ptr<T, LibraryDeleter<Free>>;

/// The call's state, which is made on first use. A codec keeps to one type.
template <class State>
State& state_of(CodecCall& call) {
  std::unique_ptr<CodecState>& state = call.state();
  if (state == nullptr) state = std::make_unique<State>();
  return static_cast<State&>(*state);
}

#if SLAB5_WRITE

/// An error unless parameter `index` is there and, taken as signed, lies in the range.
Result<void> check_parameter(const Filter& filter, std::size_t index, const char* name, std::int32_t lowest,
                             std::int32_t highest);
/// An error unless parameter `index` is one of the filter's compression levels. Other writers store any level that they
/// are given, and the encoders take the nearest valid one, so a filter from a file passes. Only such a one has a name.
Result<void> check_level(const Filter& filter, std::size_t index, const ChunkDescription& chunk);
/// What a lossy filter answers to ChunkDescription::has_stored_filters.
Error lossy_for_a_copy();
/// The size of an element or, for an array type, of its items.
inline std::uint32_t chunk_item_size(const ChunkDescription& chunk) {
  return chunk.datatype.type_class() == TypeClass::array ? chunk.datatype.base().size() : chunk.element_size;
}
inline std::uint64_t chunk_bytes(const ChunkDescription& chunk) {
  return checked_multiply(chunk.shape.element_count(), chunk.element_size);
}
/// A count of a chunk's elements or bytes as a parameter, if it fits.
Result<std::uint32_t> as_parameter(std::uint64_t count);

#endif

}  // namespace slab5::internal
