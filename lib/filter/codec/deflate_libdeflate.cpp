// Deflate through libdeflate.
#include "lib/filter/codec/deflate.hpp"

#include <libdeflate.h>

namespace slab5::internal {
namespace {

struct LibdeflateState final : CodecState {
  LibraryHandle<libdeflate_decompressor, libdeflate_free_decompressor> decompressor;
  LibraryHandle<libdeflate_compressor, libdeflate_free_compressor> compressor;
  int level = -1;
};

}  // namespace

Codec::Output inflate_chunk(CodecCall& call) {
  auto& decompressor = state_of<LibdeflateState>(call).decompressor;
  if (decompressor == nullptr) decompressor.reset(libdeflate_alloc_decompressor());
  if (decompressor == nullptr) return codec_out_of_memory();
  std::size_t size = 0;
  const libdeflate_result status = libdeflate_zlib_decompress(decompressor.get(), call.input.data(), call.input.size(),
                                                              call.output.data(), call.output.size(), &size);
  if (status != LIBDEFLATE_SUCCESS) return damaged_stream();
  return call.output.first(size);
}

#if SLAB5_WRITE

Codec::Output deflate_chunk(CodecCall& call, int level) {
  auto& state = state_of<LibdeflateState>(call);
  if (state.compressor == nullptr || state.level != level) state.compressor.reset(libdeflate_alloc_compressor(level));
  if (state.compressor == nullptr) return codec_out_of_memory();
  state.level = level;
  const std::size_t size = libdeflate_zlib_compress(state.compressor.get(), call.input.data(), call.input.size(),
                                                    call.output.data(), call.output.size());
  if (size == 0) return outgrown_stream();
  return call.output.first(size);
}

#endif

}  // namespace slab5::internal
