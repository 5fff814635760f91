// Deflate through libdeflate.
#include "lib/filter/codec/deflate.hpp"

#include <libdeflate.h>

#include "lib/filter/codec/deflate_joint.hpp"
#include "lib/filter/pieces.hpp"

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

namespace {

/// `compress` is libdeflate's function for one of the framings.
Codec::Output deflate_with(decltype(&libdeflate_zlib_compress) compress, CodecCall& call, int level,
                           MutableBytes room) {
  auto& state = state_of<LibdeflateState>(call);
  if (state.compressor == nullptr || state.level != level) state.compressor.reset(libdeflate_alloc_compressor(level));
  if (state.compressor == nullptr) return codec_out_of_memory();
  state.level = level;
  const std::size_t size =
      compress(state.compressor.get(), call.input.data(), call.input.size(), room.data(), room.size());
  if (size == 0) return outgrown_stream();
  return room.first(size);
}

#if SLAB5_FAVOURS_SPEED

/// One zlib stream: a header, the blocks of all pieces, and the checksum of the whole.
Codec::Output deflate_in_pieces(CodecCall& call, int level) {
  constexpr std::uint16_t kHeader = 0x789c;
  store<std::uint16_t, std::endian::big>(call.output.data(), kHeader);
  const auto encode = [&](CodecCall& piece, bool is_last) -> Codec::Output {
    const MutableBytes room = piece.output.first(piece.output.size() - kRoomForJoint);
    SLAB5_TRY_ASSIGN(const Bytes stream, deflate_with(libdeflate_deflate_compress, piece, level, room));
    if (is_last) {
      const std::uint32_t sum = libdeflate_adler32(1, call.input.data(), call.input.size());
      store<std::uint32_t, std::endian::big>(&piece.output[stream.size()], sum);
      return piece.output.first(stream.size() + sizeof sum);
    }
    SLAB5_TRY_ASSIGN(const MutableBytes scratch, piece.scratch(kJointScratch));
    SLAB5_TRY_ASSIGN(const std::size_t size, leave_stream_open(piece.output, stream.size(), scratch));
    return piece.output.first(size);
  };
  SLAB5_TRY_ASSIGN(const Bytes blocks, encode_in_pieces(call, call.output.subspan(sizeof kHeader), encode));
  return call.output.first(sizeof kHeader + blocks.size());
}

#endif

}  // namespace

Codec::Output deflate_chunk(CodecCall& call, int level) {
#if SLAB5_FAVOURS_SPEED
  if (count_pieces(call) > 1) return deflate_in_pieces(call, level);
#endif
  return deflate_with(libdeflate_zlib_compress, call, level, call.output);
}

#endif

}  // namespace slab5::internal
