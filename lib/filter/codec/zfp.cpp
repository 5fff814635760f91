// LLNL's zfp filter: one ZFP stream without a header. The parameters are a version and then that header, which gives
// the type of the numbers, the chunk's shape and the compression mode.
#include <zfp.h>

#include <algorithm>
#include <array>

#include "format/base/ieee_arithmetic.hpp"
#include "lib/filter/built_in.hpp"
#include "lib/filter/parameters.hpp"

namespace slab5::internal {
namespace {

/// "zfp" and the version of its stream format, as the header's first four bytes read in little-endian order.
constexpr std::uint32_t kZfpMagic = 0x0570667a;
constexpr std::size_t kZfpMaxRank = 4;
/// The library reads and writes whole words, of at most this many bytes.
constexpr std::size_t kZfpWordSize = 8;

/// The library's description of a chunk, and its compression mode.
class ZfpChunk {
 public:
  static Result<ZfpChunk> make() {
    ZfpChunk chunk;
    chunk.field_.reset(zfp_field_alloc());
    chunk.coder_.reset(zfp_stream_open(nullptr));
    if (chunk.field_ == nullptr || chunk.coder_ == nullptr) return codec_out_of_memory();
    return chunk;
  }

  /// Whether the parameters are complete. The plugin stores the header's bytes as integers of the writer's byte order,
  /// which is also that of the numbers.
  static bool has_header(std::span<const std::uint32_t> parameters) {
    return parameters.size() > 1 && (parameters[1] == kZfpMagic || parameters[1] == byte_swap(kZfpMagic));
  }

  static Result<ZfpChunk> from_header(std::span<const std::uint32_t> parameters) {
    if (!has_header(parameters)) return invalid_filter_parameters();
    SLAB5_TRY_ASSIGN(ZfpChunk chunk, make());
    chunk.is_big_endian_ = parameters[1] != kZfpMagic;
    alignas(kZfpWordSize) Header header{};
    const std::size_t words = std::min(parameters.size() - 1, header.size() / sizeof(std::uint32_t));
    for (std::size_t i = 0; i < words; ++i) store(&header[i * sizeof(std::uint32_t)], chunk.ordered(parameters[i + 1]));
    SLAB5_TRY(chunk.attach(header));
    const std::size_t bits = zfp_read_header(chunk.coder(), chunk.field(), ZFP_HEADER_FULL);
    if (bits == 0 || bits > 32 * words) return invalid_filter_parameters();
    return chunk;
  }

  [[nodiscard]] zfp_field* field() const { return field_.get(); }
  [[nodiscard]] zfp_stream* coder() const { return coder_.get(); }
  [[nodiscard]] unsigned rank() const { return zfp_field_dimensionality(field()); }
  [[nodiscard]] std::size_t number_size() const { return zfp_type_size(field_->type); }
  [[nodiscard]] bool is_lossless() const { return zfp_stream_compression_mode(coder()) == zfp_mode_reversible; }
  [[nodiscard]] std::uint64_t plain_size() const { return checked_multiply(count_of(1), number_size()); }

  /// Every block has at least `minbits` bits.
  [[nodiscard]] std::uint64_t least_stream_size() const { return checked_multiply(blocks(), coder_->minbits) / 8; }
  /// The most that the library reads or writes, whatever a stream holds. zfp_stream_maximum_size() is too low where
  /// `maxbits` leaves no room for a block's exponent, since the library then ignores that limit.
  [[nodiscard]] std::uint64_t most_stream_size() const {
    constexpr std::uint64_t kBlockHeaderBits = 96;
    const std::uint64_t block_bits = kBlockHeaderBits + (std::uint64_t{8 * number_size() + 1} << (2 * rank()));
    const std::uint64_t block_size = divide_up(std::max<std::uint64_t>(block_bits, coder_->minbits), 8);
    return checked_add(checked_multiply(blocks(), block_size), 2 * kZfpWordSize);
  }

  /// Makes `bytes`, which are aligned to a word, the stream that the library reads or writes.
  Result<void> attach(MutableBytes bytes) {
    bits_.reset(stream_open(bytes.data(), bytes.size()));
    if (bits_ == nullptr) return codec_out_of_memory();
    zfp_stream_set_bit_stream(coder(), bits_.get());
    return {};
  }

  /// Copies numbers between the stored byte order and the host's.
  void copy_numbers(Bytes from, std::byte* to) const {
    if (is_big_endian_ == (std::endian::native == std::endian::big)) return copy_bytes(from, to);
    for (std::size_t at = 0; at < from.size(); at += number_size()) {
      std::reverse_copy(from.data() + at, from.data() + at + number_size(), to + at);
    }
  }

#if SLAB5_WRITE
  Result<std::vector<std::uint32_t>> to_parameters() {
    // ZFP 1.0.0, stream format 5 and H5Z-ZFP 1.1.1.
    constexpr std::uint32_t kVersions = 0x10005111;
    alignas(kZfpWordSize) Header header{};
    SLAB5_TRY(attach(header));
    const std::size_t bits = zfp_write_header(coder(), field(), ZFP_HEADER_FULL);
    if (bits == 0) return fail(ErrorCode::wrong_type, {"a chunk of ", rank(), " dimensions is too long in one"});
    zfp_stream_flush(coder());
    std::vector<std::uint32_t> parameters{kVersions};
    for (std::size_t at = 0; 8 * at < bits; at += sizeof(std::uint32_t)) {
      parameters.push_back(load<std::uint32_t, std::endian::native>(&header[at]));
    }
    return parameters;
  }
#endif

 private:
  using Header = std::array<std::byte, 3 * kZfpWordSize>;

  [[nodiscard]] std::uint32_t ordered(std::uint32_t word) const { return is_big_endian_ ? byte_swap(word) : word; }
  [[nodiscard]] std::uint64_t blocks() const { return count_of(4); }
  /// How many cubes with this edge cover the chunk.
  [[nodiscard]] std::uint64_t count_of(std::uint64_t edge) const {
    std::uint64_t count = 1;
    for (const std::size_t length : {field_->nx, field_->ny, field_->nz, field_->nw}) {
      if (length != 0) count = checked_multiply(count, divide_up(length, edge));
    }
    return count;
  }

  LibraryHandle<zfp_field, zfp_field_free> field_;
  LibraryHandle<zfp_stream, zfp_stream_close> coder_;
  LibraryHandle<bitstream, stream_close> bits_;
  bool is_big_endian_ = false;
};

/// The library needs aligned numbers and streams, so both lie in the call's scratch.
struct ZfpBuffers {
  static Result<ZfpBuffers> attach(CodecCall& call, ZfpChunk& chunk) {
    if (std::endian::native == std::endian::big && stream_word_bits != 8) {
      return fail(ErrorCode::unsupported, {"a big-endian host needs a ZFP library with words of 8 bits"});
    }
    const std::uint64_t stream_offset = round_up(chunk.plain_size(), kZfpWordSize);
    SLAB5_TRY_ASSIGN(const MutableBytes scratch, call.scratch(checked_add(stream_offset, chunk.most_stream_size())));
    const ZfpBuffers buffers{scratch.first(static_cast<std::size_t>(chunk.plain_size())),
                             scratch.subspan(static_cast<std::size_t>(stream_offset))};
    zfp_field_set_pointer(chunk.field(), buffers.numbers.data());
    SLAB5_TRY(chunk.attach(buffers.stream));
    return buffers;
  }

  MutableBytes numbers;
  MutableBytes stream;
};

#if SLAB5_WRITE

/// A lossy mode garbles a whole block for an infinity, a NaN, or an integer that needs one of its top two bits.
template <class Bits>
bool suits_lossy_zfp(Bytes numbers, bool are_floats) {
  constexpr Bits kQuarter = Bits{1} << (8 * sizeof(Bits) - 2);
  constexpr auto kExponent = static_cast<Bits>(sizeof(Bits) == 4 ? 0x7f800000 : 0x7ff0000000000000);
  bool suits = true;
  for (std::size_t at = 0; at < numbers.size(); at += sizeof(Bits)) {
    const auto bits = load<Bits, std::endian::native>(numbers.data() + at);
    suits &= are_floats ? (bits & kExponent) != kExponent : bits + kQuarter < 2 * kQuarter;
  }
  return suits;
}

Result<void> check_lossy_zfp_input(const CodecCall& call, const ZfpChunk& chunk, Bytes numbers) {
  if (!call.holds_elements) return cannot_encode("it would lose data after another filter");
  const bool are_floats = chunk.field()->type == zfp_type_float || chunk.field()->type == zfp_type_double;
  const bool suits = chunk.number_size() == 4 ? suits_lossy_zfp<std::uint32_t>(numbers, are_floats)
                                              : suits_lossy_zfp<std::uint64_t>(numbers, are_floats);
  if (suits) return {};
  return cannot_encode(are_floats ? "a lossy mode takes no infinity or NaN"
                                  : "an integer is too large for a lossy mode");
}

Result<zfp_type> zfp_type_of(const Datatype& type) {
  const std::uint32_t size = type.size();
  if ((size == 4 || size == 8) && type.type_class() == TypeClass::integer && type.bits().order == native_order) {
    return size == 4 ? zfp_type_int32 : zfp_type_int64;
  }
  if ((size == 4 || size == 8) && type == *Datatype::ieee_float(size))
    return size == 4 ? zfp_type_float : zfp_type_double;
  return fail(ErrorCode::wrong_type, {"it takes integers and IEEE floats of 4 or 8 bytes in the host's byte order"});
}

/// ZFP lists the fastest dimension first, and the plugin leaves out those of length 1.
Result<void> describe_zfp_field(const ChunkDescription& chunk, zfp_field& field) {
  SLAB5_TRY_ASSIGN(field.type, zfp_type_of(chunk.datatype));
  const std::array<std::size_t*, kZfpMaxRank> lengths{&field.nx, &field.ny, &field.nz, &field.nw};
  field.nx = 1;
  std::size_t rank = 0;
  for (std::size_t axis = chunk.shape.rank(); axis-- > 0;) {
    if (chunk.shape[axis] == 1) continue;
    if (rank == kZfpMaxRank) return fail(ErrorCode::wrong_type, {"it takes chunks of at most 4 dimensions above 1"});
    SLAB5_TRY_ASSIGN(*lengths[rank++], as_parameter(chunk.shape[axis]));
  }
  return {};
}

/// A fixed rate is stored as the bits of a block, which depend on the rank.
Result<void> keep_zfp_mode(std::span<const std::uint32_t> parameters, const ZfpChunk& target) {
  SLAB5_TRY_ASSIGN(const ZfpChunk source, ZfpChunk::from_header(parameters));
  if (zfp_stream_compression_mode(source.coder()) == zfp_mode_fixed_rate) {
    const double rate = zfp_stream_rate(source.coder(), source.rank());
    zfp_stream_set_rate(target.coder(), rate, target.field()->type, target.rank(), zfp_false);
  } else {
    zfp_stream_set_mode(target.coder(), zfp_stream_mode(source.coder()));
  }
  return {};
}

/// The real number of a mode, which must be above 0 and at most `most`. Bits are compared so that a NaN fails.
Result<double> zfp_setting(std::span<const std::uint32_t> parameters, double most, const char* requirement) {
  const std::array words{parameters[ZfpParameter::setting], parameters[ZfpParameter::setting + 1]};
  if (std::bit_cast<std::uint64_t>(words) - 1 < std::bit_cast<std::uint64_t>(most)) return std::bit_cast<double>(words);
  return fail(ErrorCode::invalid_argument, {requirement});
}

/// From parameters as the factories and the plugin's users give them.
Result<void> set_zfp_mode(Filter filter, const ZfpChunk& chunk) {
  using P = ZfpParameter;
  auto& parameters = filter.parameters;
  if (parameters.empty()) parameters = {P::kReversible};
  parameters.resize(P::kCount);
  switch (parameters[P::mode]) {
    case P::kRate: {
      SLAB5_TRY_ASSIGN(const double rate, zfp_setting(parameters, 64, "the rate must be above 0 and at most 64"));
      zfp_stream_set_rate(chunk.coder(), rate, chunk.field()->type, chunk.rank(), zfp_false);
      return chunk.coder()->maxbits > 0 ? Result<void>() : fail(ErrorCode::invalid_argument, {"the rate is too low"});
    }
    case P::kPrecision:
      SLAB5_TRY(check_parameter(filter, P::setting, "precision", 1, ZFP_MAX_PREC));
      zfp_stream_set_precision(chunk.coder(), parameters[P::setting]);
      return {};
    case P::kAccuracy: {
      SLAB5_TRY_ASSIGN(const double tolerance, zfp_setting(parameters, DBL_MAX, "the tolerance must be above 0"));
      zfp_stream_set_accuracy(chunk.coder(), tolerance);
      return {};
    }
    case P::kExpert: {
      const std::uint32_t* const limits = &parameters[P::setting];
      if (zfp_stream_set_params(chunk.coder(), limits[0], limits[1], limits[2], static_cast<int>(limits[3])) != 0)
        return {};
      return fail(ErrorCode::invalid_argument, {"the limits of the expert mode are invalid"});
    }
    case P::kReversible: zfp_stream_set_reversible(chunk.coder()); return {};
    default: return fail(ErrorCode::invalid_argument, {"there is no mode ", parameters[P::mode]});
  }
}

/// ZFP takes all integers as signed, so a small error could turn 0 into the largest unsigned one. It keeps a tolerance
/// only for floats.
Result<void> check_new_zfp_mode(const ZfpChunk& chunk, const Datatype& type) {
  if (chunk.is_lossless() || type.type_class() != TypeClass::integer) return {};
  if (!type.is_signed()) return fail(ErrorCode::wrong_type, {"its lossy modes take no unsigned integers"});
  if (zfp_stream_compression_mode(chunk.coder()) != zfp_mode_fixed_accuracy) return {};
  return fail(ErrorCode::wrong_type, {"it keeps a tolerance only for floats"});
}

#endif

class ZfpCodec final : public Codec {
  FilterId id() const override { return FilterId::zfp; }
  std::uint64_t encoded_bound(std::span<const std::uint32_t> parameters, std::uint64_t size) const override {
    const Result<ZfpChunk> chunk = ZfpChunk::from_header(parameters);
    return chunk && chunk->plain_size() == size ? chunk->most_stream_size() : Codec::encoded_bound(parameters, size);
  }

  /// The library reads with no regard for a stream's end, so it gets a copy with zeros up to the most that it can read.
  Output decode(CodecCall& call) const override {
    SLAB5_TRY_ASSIGN(ZfpChunk chunk, ZfpChunk::from_header(call.parameters));
    if (chunk.plain_size() > call.output.size() || chunk.least_stream_size() > call.input.size())
      return damaged_stream();
    SLAB5_TRY_ASSIGN(const ZfpBuffers buffers, ZfpBuffers::attach(call, chunk));
    const Bytes stream = call.input.first(std::min(call.input.size(), buffers.stream.size()));
    std::fill(std::copy(stream.begin(), stream.end(), buffers.stream.begin()), buffers.stream.end(), std::byte{});
    const DefaultFloatModes modes;
    const std::size_t used = zfp_decompress(chunk.coder(), chunk.field());
    if (used == 0 || used > round_up(stream.size(), stream_word_bits / 8)) return damaged_stream();
    chunk.copy_numbers(buffers.numbers, call.output.data());
    return call.output.first(buffers.numbers.size());
  }

#if SLAB5_WRITE
  Output encode(CodecCall& call) const override {
    SLAB5_TRY_ASSIGN(ZfpChunk chunk, ZfpChunk::from_header(call.parameters));
    if (chunk.plain_size() != call.input.size()) return cannot_encode("its input is not a whole chunk");
    SLAB5_TRY_ASSIGN(const ZfpBuffers buffers, ZfpBuffers::attach(call, chunk));
    chunk.copy_numbers(call.input, buffers.numbers.data());
    if (!chunk.is_lossless()) SLAB5_TRY(check_lossy_zfp_input(call, chunk, buffers.numbers));
    const DefaultFloatModes modes;
    const std::size_t size = zfp_compress(chunk.coder(), chunk.field());
    if (size == 0 || size > call.output.size()) return outgrown_stream();
    copy_bytes(buffers.stream.first(size), call.output.data());
    return call.output.first(size);
  }

  Result<void> configure(Filter& filter, const ChunkDescription& description) const override {
    SLAB5_TRY_ASSIGN(ZfpChunk chunk, ZfpChunk::make());
    SLAB5_TRY(describe_zfp_field(description, *chunk.field()));
    if (ZfpChunk::has_header(filter.parameters)) {
      SLAB5_TRY(keep_zfp_mode(filter.parameters, chunk));
      if (description.has_stored_filters && !chunk.is_lossless()) return lossy_for_a_copy();
    } else {
      SLAB5_TRY(set_zfp_mode(filter, chunk));
      SLAB5_TRY(check_new_zfp_mode(chunk, description.datatype));
    }
    SLAB5_TRY_ASSIGN(filter.parameters, chunk.to_parameters());
    return {};
  }
#endif
};

}  // namespace

const Codec& zfp_codec() {
  static constexpr ZfpCodec kCodec;
  return kCodec;
}

}  // namespace slab5::internal
