// The szip filter, through libaec: the plain size, then the stream.
extern "C" {
#include <szlib.h>
}

#include <algorithm>

#include "lib/filter/built_in.hpp"
#include "lib/filter/parameters.hpp"

namespace slab5::internal {
namespace {

class SzipCodec final : public Codec, SzipParameter {
  static constexpr std::size_t kSizeField = 4;

  /// libaec divides by these and sizes its buffers from them.
  static Result<SZ_com_t> settings_of(const CodecCall& call) {
    const auto value = [&](Index index) { return static_cast<int>(call.parameter(index)); };
    const auto within = [&](Index index, int most) { return value(index) > 0 && value(index) <= most; };
    if (!within(pixels_per_block, SZ_MAX_PIXELS_PER_BLOCK) || value(pixels_per_block) % 2 != 0 ||
        !within(pixels_per_scanline, SZ_MAX_PIXELS_PER_SCANLINE) ||
        !(within(bits_per_pixel, 32) || value(bits_per_pixel) == 64)) {
      return invalid_filter_parameters();
    }
    return SZ_com_t{value(options), value(bits_per_pixel), value(pixels_per_block), value(pixels_per_scanline)};
  }
  static std::size_t pixel_size(const SZ_com_t& settings) {
    return std::bit_ceil(static_cast<std::size_t>(settings.bits_per_pixel + 7) / 8);
  }

  FilterId id() const override { return FilterId::szip; }
  Output decode(CodecCall& call) const override {
    SLAB5_TRY_ASSIGN(SZ_com_t settings, settings_of(call));
    if (call.input.size() < kSizeField) return damaged_stream();
    std::size_t size = load<std::uint32_t>(call.input.data());
    if (size > call.output.size()) return damaged_stream();
    // The library leaves a last, partial pixel as it finds it.
    std::fill_n(call.output.data() + size - size % pixel_size(settings), size % pixel_size(settings), std::byte{});
    const Bytes stream = call.input.subspan(kSizeField);
    const int status = SZ_BufftoBuffDecompress(call.output.data(), &size, stream.data(), stream.size(), &settings);
    if (status != SZ_OK) return status == SZ_MEM_ERROR ? codec_out_of_memory() : damaged_stream();
    return call.output.first(size);
  }

#if SLAB5_WRITE
  /// The library drops a partial pixel, and garbles those with bits above their width.
  static bool holds_only_pixels(Bytes bytes, const SZ_com_t& settings) {
    const std::size_t size = pixel_size(settings);
    if (bytes.size() % size != 0) return false;
    if (8 * size == static_cast<std::size_t>(settings.bits_per_pixel)) return true;
    std::uint64_t used = 0;
    for (std::size_t at = 0; at < bytes.size(); at += size) used |= load_uint(bytes.data() + at, size);
    if ((settings.options_mask & SZ_MSB_OPTION_MASK) != 0) used = byte_swap(used) >> (64 - 8 * size);
    return used >> settings.bits_per_pixel == 0;
  }

  Output encode(CodecCall& call) const override {
    SLAB5_TRY_ASSIGN(SZ_com_t settings, settings_of(call));
    SLAB5_TRY(check_call_size(call, UINT32_MAX));
    if (!holds_only_pixels(call.input, settings)) return cannot_encode("its input is not made of whole pixels");
    store(call.output.data(), static_cast<std::uint32_t>(call.input.size()));
    std::size_t size = call.output.size() - kSizeField;
    const int status =
        SZ_BufftoBuffCompress(call.output.data() + kSizeField, &size, call.input.data(), call.input.size(), &settings);
    if (status != SZ_OK) return status == SZ_MEM_ERROR ? codec_out_of_memory() : outgrown_stream();
    return call.output.first(kSizeField + size);
  }

  /// What is not a number is taken byte by byte.
  static BitLayout pixel_layout(const Datatype& type) {
    switch (type.type_class()) {
      case TypeClass::integer:
      case TypeClass::floating_point:
      case TypeClass::time:
      case TypeClass::bitfield: return type.bits();
      case TypeClass::enumeration:
      case TypeClass::complex:
      case TypeClass::array: return pixel_layout(type.base());
      default: return {.size = 1, .order = ByteOrder::little, .precision = 8};
    }
  }

  Result<void> configure(Filter& filter, const ChunkDescription& chunk) const override {
    SLAB5_TRY(check_parameter(filter, pixels_per_block, "pixels per block", 2, SZ_MAX_PIXELS_PER_BLOCK));
    const std::uint32_t block = filter.parameters[pixels_per_block];
    if (block % 2 != 0) return fail(ErrorCode::invalid_argument, {"the pixels per block must be even, not ", block});
    const std::uint64_t pixels = chunk.shape.element_count();
    if (pixels < block) {
      return fail(ErrorCode::wrong_type, {"a chunk of ", pixels, " elements is less than a block of ", block});
    }
    const std::uint64_t row = chunk.shape[chunk.shape.rank() - 1];
    const auto scanline = std::min<std::uint64_t>(row < block ? pixels : row, block * SZ_MAX_BLOCKS_PER_SCANLINE);
    const BitLayout layout = pixel_layout(chunk.datatype);
    const std::uint32_t bits = layout.offset == 0 ? layout.precision : 8 * layout.size;
    const std::uint32_t coding = filter.parameters[options] & (SZ_EC_OPTION_MASK | SZ_NN_OPTION_MASK);
    const std::uint32_t order = layout.order == ByteOrder::big ? SZ_MSB_OPTION_MASK : SZ_LSB_OPTION_MASK;
    filter.parameters = {coding | order | SZ_ALLOW_K13_OPTION_MASK | SZ_RAW_OPTION_MASK, block,
                         bits > 24 ? std::bit_ceil(std::min<std::uint32_t>(bits, 64)) : bits,
                         static_cast<std::uint32_t>(scanline)};
    return {};
  }
#endif
};

}  // namespace

const Codec& szip_codec() {
  static constexpr SzipCodec kCodec;
  return kCodec;
}

}  // namespace slab5::internal
