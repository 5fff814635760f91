// Deflate through zlib.
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <climits>

#include "lib/filter/codec/deflate.hpp"

namespace slab5::internal {
namespace {

/// Runs a stream over the whole call, in the 32-bit portions that zlib takes, and ends it. Returns zlib's status.
int run_zlib_stream(z_stream& stream, CodecCall& call, int (*step)(z_streamp, int), int (*end)(z_streamp)) {
  stream.next_in = reinterpret_cast<const Bytef*>(call.input.data());
  stream.next_out = reinterpret_cast<Bytef*>(call.output.data());
  const Bytef* const input_end = stream.next_in + call.input.size();
  const Bytef* const output_end = stream.next_out + call.output.size();
  int status = Z_OK;
  while (status == Z_OK) {
    const auto input = static_cast<std::size_t>(input_end - stream.next_in);
    const auto output = static_cast<std::size_t>(output_end - stream.next_out);
    stream.avail_in = static_cast<uInt>(std::min<std::size_t>(input, UINT_MAX));
    stream.avail_out = static_cast<uInt>(std::min<std::size_t>(output, UINT_MAX));
    status = step(&stream, stream.avail_in == input && stream.avail_out == output ? Z_FINISH : Z_NO_FLUSH);
  }
  call.output = call.output.first(call.output.size() - static_cast<std::size_t>(output_end - stream.next_out));
  end(&stream);
  return status;
}

}  // namespace

Codec::Output inflate_chunk(CodecCall& call) {
  z_stream stream{};
  if (inflateInit(&stream) != Z_OK) return codec_out_of_memory();
  if (run_zlib_stream(stream, call, ::inflate, inflateEnd) != Z_STREAM_END) return damaged_stream();
  return call.output;
}

#if SLAB5_WRITE

Codec::Output deflate_chunk(CodecCall& call, int level) {
  // zlib's tables take 256 KiB by default, which a small chunk has no use for.
  const int window_bits = std::clamp(static_cast<int>(std::bit_width(call.input.size())), 9, MAX_WBITS);
  z_stream stream{};
  if (deflateInit2(&stream, level, Z_DEFLATED, window_bits, window_bits - 8, Z_DEFAULT_STRATEGY) != Z_OK) {
    return codec_out_of_memory();
  }
  if (run_zlib_stream(stream, call, ::deflate, deflateEnd) != Z_STREAM_END) return outgrown_stream();
  return call.output;
}

#endif

}  // namespace slab5::internal
