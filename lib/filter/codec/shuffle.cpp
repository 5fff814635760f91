// The shuffle filter. Its parameter is the element size.
#include "lib/filter/built_in.hpp"
#include "lib/filter/transpose.hpp"

namespace slab5::internal {
namespace {

class ShuffleCodec final : public Codec {
  static Output rearrange(CodecCall& call, void (*transpose)(Bytes, std::size_t, std::byte*)) {
    const std::uint32_t element_size = call.parameter(0);
    if (element_size == 0) return invalid_filter_parameters();
    if (element_size == 1) return call.input;
    if (call.input.size() > call.output.size()) return damaged_stream();
    transpose(call.input, element_size, call.output.data());
    return call.output.first(call.input.size());
  }

  FilterId id() const override { return FilterId::shuffle; }
  std::uint64_t encoded_bound(std::span<const std::uint32_t> /*parameters*/, std::uint64_t size) const override {
    return size;
  }
  Output decode(CodecCall& call) const override { return rearrange(call, merge_from_planes); }

#if SLAB5_WRITE
  Output encode(CodecCall& call) const override { return rearrange(call, split_into_planes); }
  Result<void> configure(Filter& filter, const ChunkDescription& chunk) const override {
    filter.parameters = {chunk.element_size};
    return {};
  }
#endif
};

}  // namespace

const Codec& shuffle_codec() {
  static constexpr ShuffleCodec kCodec;
  return kCodec;
}

}  // namespace slab5::internal
