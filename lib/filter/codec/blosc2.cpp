// The blosc2 filter: one Blosc2 frame, which holds a b2nd array if the chunk has two or more dimensions.
#include <blosc2.h>

#include <algorithm>

#include "lib/filter/codec/blosc2_frame.hpp"
#include "lib/filter/parameters.hpp"

namespace slab5::internal {
namespace {

struct Blosc2State final : CodecState {
  LibraryHandle<blosc2_context, blosc2_free_ctx> decompressor;
};

/// The library must be set up once in a process. That starts no thread.
void initialize_blosc2() { [[maybe_unused]] static const bool kIsDone = (blosc2_init(), true); }

Error blosc2_failure(std::int64_t status, Error (*otherwise)()) {
  if (status == BLOSC2_ERROR_MEMORY_ALLOC) return codec_out_of_memory();
  if (status == BLOSC2_ERROR_CODEC_SUPPORT) return fail(ErrorCode::unsupported, {"this Blosc2 lacks the compressor"});
  return otherwise();
}

/// A chunk that repeats one item is stored as a kind, and for BLOSC2_SPECIAL_VALUE that item.
Result<void> fill_special_chunk(unsigned kind, std::uint32_t item_size, Bytes value, MutableBytes plain) {
  std::array<std::byte, sizeof(double)> item{};
  if (kind == BLOSC2_SPECIAL_ZERO || kind == BLOSC2_SPECIAL_UNINIT) {
    std::fill(plain.begin(), plain.end(), std::byte{});
    return {};
  }
  if (kind == BLOSC2_SPECIAL_NAN && (item_size == 4 || item_size == 8)) {
    store_uint(item.data(), item_size == 4 ? 0x7fc00000 : 0x7ff8000000000000, item_size);
    value = Bytes(item).first(item_size);
  } else if (kind != BLOSC2_SPECIAL_VALUE) {
    return damaged_stream();
  }
  if (value.empty() || plain.size() % value.size() != 0) return damaged_stream();
  for (std::size_t at = 0; at < plain.size(); at += value.size()) copy_bytes(value, plain.data() + at);
  return {};
}

/// The library would load a plugin for a codec or a filter that it does not have, and trusts a dictionary's size.
Result<void> check_blosc2_features(Bytes chunk) {
  constexpr unsigned kCodecShift = 5;
  constexpr unsigned kDictionaryLazyOrInstrumented = 0x89;
  const auto field = [&](std::size_t offset) { return std::to_integer<unsigned>(chunk[offset]); };
  if (field(BLOSC2_CHUNK_VERSION) > BLOSC2_VERSION_FORMAT) {
    return fail(ErrorCode::unsupported, {"the chunk format ", field(BLOSC2_CHUNK_VERSION), " is unknown"});
  }
  bool is_basic = field(BLOSC2_CHUNK_FLAGS) >> kCodecShift <= BLOSC_ZSTD_FORMAT &&
                  (field(BLOSC2_CHUNK_BLOSC2_FLAGS) & kDictionaryLazyOrInstrumented) == 0;
  for (std::size_t slot = 0; slot < BLOSC2_MAX_FILTERS; ++slot) {
    is_basic = is_basic && field(BLOSC2_CHUNK_FILTER_CODES + slot) < BLOSC_LAST_FILTER;
  }
  if (is_basic) return {};
  return fail(ErrorCode::unsupported, {"the chunk needs a plugin or a dictionary of Blosc2"});
}

/// Decodes the Blosc2 chunk that `bytes` start with, which must fill `plain`.
Result<void> decode_blosc2_chunk(CodecCall& call, Bytes bytes, MutableBytes plain) {
  constexpr std::byte kHasExtendedHeader{BLOSC_DOSHUFFLE | BLOSC_DOBITSHUFFLE};
  if (bytes.size() < BLOSC_EXTENDED_HEADER_LENGTH) return damaged_stream();
  const auto size = load<std::uint32_t>(&bytes[BLOSC2_CHUNK_CBYTES]);
  if ((bytes[BLOSC2_CHUNK_FLAGS] & kHasExtendedHeader) != kHasExtendedHeader || size < BLOSC_EXTENDED_HEADER_LENGTH ||
      size > std::min<std::size_t>(bytes.size(), INT32_MAX) || plain.size() > BLOSC2_MAX_BUFFERSIZE ||
      load<std::uint32_t>(&bytes[BLOSC2_CHUNK_NBYTES]) != plain.size()) {
    return damaged_stream();
  }
  const Bytes chunk = bytes.first(size);
  const auto item_size = std::to_integer<std::uint32_t>(chunk[BLOSC2_CHUNK_TYPESIZE]);
  if (const unsigned kind = std::to_integer<unsigned>(chunk[BLOSC2_CHUNK_BLOSC2_FLAGS]) >> 4U & BLOSC2_SPECIAL_MASK) {
    return fill_special_chunk(kind, item_size, chunk.subspan(BLOSC_EXTENDED_HEADER_LENGTH), plain);
  }
  // The library allocates several blocks.
  const auto block_size = load<std::uint32_t>(&chunk[BLOSC2_CHUNK_BLOCKSIZE]);
  if (item_size == 0 || block_size == 0 || block_size > plain.size()) return damaged_stream();
  SLAB5_TRY(check_blosc2_features(chunk));

  auto& context = state_of<Blosc2State>(call).decompressor;
  if (context == nullptr) context.reset(blosc2_create_dctx(BLOSC2_DPARAMS_DEFAULTS));
  if (context == nullptr) return codec_out_of_memory();
  const auto wanted = static_cast<std::int32_t>(plain.size());
  const int status =
      blosc2_decompress_ctx(context.get(), chunk.data(), static_cast<std::int32_t>(size), plain.data(), wanted);
  if (status == wanted) return {};
  context.reset();
  return blosc2_failure(status, damaged_stream);
}

/// An offset with its top bit set names a special chunk in its top byte.
Result<void> decode_indexed_chunk(CodecCall& call, const Blosc2Frame& frame, std::uint64_t offset, MutableBytes plain) {
  if (offset >> 63U != 0) {
    return fill_special_chunk(static_cast<unsigned>(offset >> 56U) & BLOSC2_SPECIAL_MASK, frame.type_size, {}, plain);
  }
  if (offset > frame.chunks.size()) return damaged_stream();
  return decode_blosc2_chunk(call, frame.chunks.subspan(static_cast<std::size_t>(offset)), plain);
}

/// The size of what a frame holds, if its sizes agree and it fits `room`.
Result<std::size_t> checked_frame_content(const Blosc2Frame& frame, std::size_t room) {
  const B2ndLayout& layout = frame.layout;
  const std::uint64_t size = layout.rank == 0 ? frame.plain_size : layout.array_size();
  if (size == 0 || size > room) return damaged_stream();
  if (layout.rank == 0) return static_cast<std::size_t>(size);
  // Padding to whole chunks and to whole blocks each less than doubles a dimension, unless they exceed the array.
  constexpr std::size_t kMostDoublings = 8;
  const std::uint64_t most = checked_add(checked_multiply(size, 1U << std::min(2 * layout.rank, kMostDoublings)), kMiB);
  if (layout.chunk_size() != frame.chunk_size || frame.plain_size > most ||
      checked_multiply(layout.chunk_count(), frame.chunk_size) != frame.plain_size) {
    return damaged_stream();
  }
  return static_cast<std::size_t>(size);
}

Codec::Output decode_blosc2(CodecCall& call) {
  initialize_blosc2();
  SLAB5_TRY_ASSIGN(const Blosc2Frame frame, Blosc2Frame::parse(call.input));
  SLAB5_TRY_ASSIGN(const std::size_t size, checked_frame_content(frame, call.output.size()));
  const bool scatters = !frame.layout.is_in_order();
  const std::uint64_t count = divide_up(frame.plain_size, frame.chunk_size);
  const std::uint64_t index_size = checked_multiply(count, sizeof(std::uint64_t));
  SLAB5_TRY_ASSIGN(const MutableBytes scratch, call.scratch(checked_add(index_size, scatters ? frame.chunk_size : 0)));
  const MutableBytes index = scratch.first(static_cast<std::size_t>(index_size));
  SLAB5_TRY(decode_blosc2_chunk(call, frame.index, index));
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t start = i * frame.chunk_size;
    const MutableBytes plain = scatters
                                   ? scratch.subspan(index.size())
                                   : call.output.subspan(start, std::min<std::size_t>(frame.chunk_size, size - start));
    SLAB5_TRY(decode_indexed_chunk(call, frame, load<std::uint64_t>(&index[i * sizeof(std::uint64_t)]), plain));
    if (scatters) frame.layout.scatter(i, plain.data(), call.output.data());
  }
  return call.output.first(size);
}

#if SLAB5_WRITE

/// Only those that are built in, since the library would look for a plugin for any other.
Result<void> check_blosc2_compressor(std::uint32_t code) {
  const char* name = nullptr;
  if (code < BLOSC_LAST_CODEC && blosc2_compcode_to_compname(static_cast<int>(code), &name) >= 0) return {};
  return fail(ErrorCode::unsupported, {"this Blosc2 lacks compressor ", code});
}

/// Each chunk names its own settings, so one that is out of range or lossy can be replaced.
Result<blosc2_cparams> blosc2_settings(const CodecCall& call) {
  using P = BloscParameter;
  SLAB5_TRY(check_blosc2_compressor(call.parameter(P::compressor)));
  const std::uint32_t item_size = call.parameter(P::type_size);
  const std::uint32_t shuffle = call.parameter(P::rearrangement, BLOSC_SHUFFLE);
  blosc2_cparams settings = BLOSC2_CPARAMS_DEFAULTS;
  settings.compcode = static_cast<std::uint8_t>(call.parameter(P::compressor));
  settings.clevel = static_cast<std::uint8_t>(std::min(call.parameter(P::level, P::kDefaultLevel), P::kHighestLevel));
  // The library cannot read back an array whose items are larger, so those are stored as plain bytes.
  settings.typesize = static_cast<std::int32_t>(item_size != 0 && item_size <= BLOSC_MAX_TYPESIZE ? item_size : 1);
  settings.filters[BLOSC2_MAX_FILTERS - 1] = static_cast<std::uint8_t>(shuffle <= BLOSC_BITSHUFFLE ? shuffle : 1);
  return settings;
}

/// An array of one chunk, if the parameters give a shape that suits the input. A block takes the fastest dimensions
/// whole and an even share of the next, so only that one dimension is padded.
B2ndLayout choose_b2nd_layout(const CodecCall& call, std::uint32_t item_size) {
  constexpr std::uint64_t kBlockSize = 256 * kKiB;
  const B2ndLayout plain{.item_size = item_size};
  B2ndLayout layout{.rank = call.parameter(Blosc2Parameter::rank), .item_size = item_size};
  if (layout.rank < 2 || layout.rank > BLOSC2_MAX_DIM) return plain;
  std::uint64_t room = kBlockSize / item_size;
  for (std::size_t axis = layout.rank; axis-- > 0;) {
    const std::uint64_t length = call.parameter(Blosc2Parameter::shape + axis);
    if (length == 0) return plain;
    layout.shape[axis] = layout.chunk[axis] = length;
    layout.block[axis] = divide_up(length, divide_up(length, std::max<std::uint64_t>(room, 1)));
    room /= length;
  }
  return layout.array_size() == call.input.size() ? layout : plain;
}

/// The input with zeros after each run along the padded dimension.
Codec::Output pad_to_whole_blocks(CodecCall& call, const B2ndLayout& layout) {
  if (layout.rank == 0 || layout.chunk_size() == call.input.size()) return call.input;
  SLAB5_TRY_ASSIGN(const MutableBytes padded, call.scratch(layout.chunk_size()));
  std::size_t runs = 1;
  for (std::size_t axis = 0; layout.shape[axis] % layout.block[axis] == 0; ++axis) {
    runs *= static_cast<std::size_t>(layout.shape[axis]);
  }
  const std::size_t size = call.input.size() / runs;
  const std::size_t padded_size = padded.size() / runs;
  for (std::size_t run = 0; run < runs; ++run) {
    copy_bytes(call.input.subspan(run * size, size), &padded[run * padded_size]);
    std::fill_n(&padded[run * padded_size + size], padded_size - size, std::byte{});
  }
  return padded;
}

Codec::Output encode_blosc2(CodecCall& call) {
  initialize_blosc2();
  SLAB5_TRY_ASSIGN(blosc2_cparams settings, blosc2_settings(call));
  const B2ndLayout layout = choose_b2nd_layout(call, static_cast<std::uint32_t>(settings.typesize));
  if (layout.rank != 0) settings.blocksize = static_cast<std::int32_t>(layout.block_size());
  SLAB5_TRY_ASSIGN(const Bytes items, pad_to_whole_blocks(call, layout));
  if (items.size() > BLOSC2_MAX_BUFFERSIZE) return cannot_encode("it takes less than 2 GiB");
  const LibraryHandle<blosc2_context, blosc2_free_ctx> context(blosc2_create_cctx(settings));
  if (context == nullptr) return codec_out_of_memory();
  const auto size = static_cast<std::int32_t>(items.size());
  const int status = blosc2_compress_ctx(context.get(), items.data(), size, &call.output[blosc2_header_size(layout)],
                                         size + BLOSC2_MAX_OVERHEAD);
  if (status <= 0) return blosc2_failure(status, outgrown_stream);
  return frame_blosc2_chunk(call.output, layout, settings.compcode, settings.clevel);
}

Result<void> configure_blosc2(Filter& filter, const ChunkDescription& chunk) {
  using P = BloscParameter;
  constexpr std::uint32_t kRevision = 1;
  auto& parameters = filter.parameters;
  if (parameters.size() < P::level) parameters.resize(P::level);
  if (parameters.size() == P::level) parameters.push_back(P::kDefaultLevel);
  if (parameters.size() == P::rearrangement) parameters.push_back(BLOSC_SHUFFLE);
  parameters.resize(Blosc2Parameter::rank);
  SLAB5_TRY(check_level(filter, P::level, chunk));
  initialize_blosc2();
  SLAB5_TRY(check_blosc2_compressor(parameters[P::compressor]));
  parameters[P::revision] = kRevision;
  parameters[P::type_size] = chunk_item_size(chunk);
  SLAB5_TRY_ASSIGN(parameters[P::chunk_size], as_parameter(chunk_bytes(chunk)));
  if (chunk.shape.rank() < 2 || chunk.shape.rank() > BLOSC2_MAX_DIM) return {};
  parameters.push_back(static_cast<std::uint32_t>(chunk.shape.rank()));
  for (const std::uint64_t length : chunk.shape) parameters.push_back(static_cast<std::uint32_t>(length));
  return {};
}

#endif

class Blosc2Codec final : public Codec {
  FilterId id() const override { return FilterId::blosc2; }
  /// An array is padded to whole blocks. The default bound leaves room for the frame.
  std::uint64_t encoded_bound(std::span<const std::uint32_t> parameters, std::uint64_t size) const override {
    return Codec::encoded_bound(parameters, checked_multiply(size, parameters.size() > Blosc2Parameter::rank ? 2 : 1));
  }
  Output decode(CodecCall& call) const override { return decode_blosc2(call); }
#if SLAB5_WRITE
  Output encode(CodecCall& call) const override { return encode_blosc2(call); }
  Result<void> configure(Filter& filter, const ChunkDescription& chunk) const override {
    return configure_blosc2(filter, chunk);
  }
#endif
};

}  // namespace

const Codec& blosc2_codec() {
  static constexpr Blosc2Codec kCodec;
  return kCodec;
}

}  // namespace slab5::internal
