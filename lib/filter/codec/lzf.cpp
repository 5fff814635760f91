// h5py's lzf filter: one bare stream. Its parameters are two versions and the chunk's size.
#include <lzf.h>

#include <climits>

#include "lib/filter/built_in.hpp"

namespace slab5::internal {
namespace {

class LzfCodec final : public Codec {
  static Output run(CodecCall& call, decltype(lzf_compress)* code, Error (*failure)()) {
    SLAB5_TRY(check_call_size(call, UINT_MAX));
    if (call.input.empty()) return failure();
    const unsigned size = code(call.input.data(), static_cast<unsigned>(call.input.size()), call.output.data(),
                               static_cast<unsigned>(call.output.size()));
    if (size == 0) return failure();
    return call.output.first(size);
  }

  FilterId id() const override { return FilterId::lzf; }
  Output decode(CodecCall& call) const override { return run(call, lzf_decompress, damaged_stream); }

#if SLAB5_WRITE
  Output encode(CodecCall& call) const override { return run(call, lzf_compress, outgrown_stream); }
  Result<void> configure(Filter& filter, const ChunkDescription& chunk) const override {
    constexpr std::uint32_t kFilterVersion = 4;
    SLAB5_TRY_ASSIGN(const std::uint32_t size, as_parameter(chunk_bytes(chunk)));
    filter.parameters = {kFilterVersion, LZF_VERSION, size};
    return {};
  }
#endif
};

}  // namespace

const Codec& lzf_codec() {
  static constexpr LzfCodec kCodec;
  return kCodec;
}

}  // namespace slab5::internal
