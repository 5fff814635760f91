// The blosc filter: one Blosc 1 buffer.
#include <blosc.h>

#include "lib/filter/built_in.hpp"
#include "lib/filter/parameters.hpp"

namespace slab5::internal {
namespace {

class BloscCodec final : public Codec, BloscParameter {
  FilterId id() const override { return FilterId::blosc; }
  Output decode(CodecCall& call) const override {
    constexpr std::size_t kStoredSizeOffset = 12;
    if (call.input.size() < BLOSC_MIN_HEADER_LENGTH) return damaged_stream();
    const auto stored_size = load<std::uint32_t>(call.input.data() + kStoredSizeOffset);
    std::size_t size = 0;
    if (stored_size > call.input.size() || blosc_cbuffer_validate(call.input.data(), stored_size, &size) != 0 ||
        size > call.output.size() || blosc_decompress_ctx(call.input.data(), call.output.data(), size, 1) <= 0) {
      return damaged_stream();
    }
    return call.output.first(size);
  }

#if SLAB5_WRITE
  static constexpr std::uint32_t kRevision = 2;
  static constexpr std::uint32_t kDefaultLevel = 5;
  static constexpr std::uint32_t kHighestLevel = 9;

  /// Null if this Blosc lacks it.
  static const char* compressor_name(std::uint32_t code) {
    const char* name = nullptr;
    return blosc_compcode_to_compname(static_cast<int>(code), &name) < 0 ? nullptr : name;
  }

  Output encode(CodecCall& call) const override {
    SLAB5_TRY(check_call_size(call, BLOSC_MAX_BUFFERSIZE));
    const std::uint32_t strength = call.parameter(level, kDefaultLevel);
    const std::uint32_t way = call.parameter(rearrangement, BLOSC_SHUFFLE);
    if (strength > kHighestLevel || way > BLOSC_BITSHUFFLE || call.parameter(type_size) == 0) {
      return invalid_filter_parameters();
    }
    const char* const name = compressor_name(call.parameter(compressor));
    if (name == nullptr) return fail(ErrorCode::unsupported, {"this Blosc lacks the compressor"});
    const int size =
        blosc_compress_ctx(static_cast<int>(strength), static_cast<int>(way), call.parameter(type_size),
                           call.input.size(), call.input.data(), call.output.data(), call.output.size(), name, 0, 1);
    if (size <= 0) return outgrown_stream();
    return call.output.first(static_cast<std::size_t>(size));
  }

  Result<void> configure(Filter& filter, const ChunkDescription& chunk) const override {
    auto& parameters = filter.parameters;
    if (parameters.size() < level) parameters.resize(level);
    if (parameters.size() > level) SLAB5_TRY(check_parameter(filter, level, "level", 0, kHighestLevel));
    const bool is_array = chunk.datatype.type_class() == TypeClass::array;
    const std::uint32_t size = is_array ? chunk.datatype.base().size() : chunk.element_size;
    parameters[revision] = kRevision;
    parameters[format] = BLOSC_VERSION_FORMAT;
    parameters[type_size] = size <= BLOSC_MAX_TYPESIZE ? size : 1;
    SLAB5_TRY_ASSIGN(parameters[chunk_size], as_parameter(chunk_bytes(chunk)));
    return {};
  }
#endif
};

}  // namespace

const Codec& blosc_codec() {
  static constexpr BloscCodec kCodec;
  return kCodec;
}

}  // namespace slab5::internal
