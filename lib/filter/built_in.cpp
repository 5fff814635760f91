#include "lib/filter/built_in.hpp"

#include <algorithm>
#include <array>

namespace slab5 {
namespace internal {
namespace {

struct KnownFilter {
  FilterId id;
  const char* name;
  const Codec& (*codec)();
  /// The whole message of a static error.
  const char* refusal = nullptr;
};

constexpr std::array<KnownFilter, 15> kKnownFilters{{
    {FilterId::deflate, "deflate", SLAB5_DEFLATE ? deflate_codec : nullptr, "needs -Dzlib=enabled"},
    {FilterId::shuffle, "shuffle", shuffle_codec},
    {FilterId::fletcher32, "fletcher32", fletcher32_codec},
    {FilterId::szip, "szip", SLAB5_SZIP ? szip_codec : nullptr, "needs -Dszip=enabled"},
    {FilterId::nbit, "nbit", SLAB5_NBIT ? nbit_codec : nullptr, "needs -Dnbit=enabled"},
    {FilterId::scaleoffset, "scaleoffset", SLAB5_SCALEOFFSET ? scaleoffset_codec : nullptr,
     "needs -Dscaleoffset=enabled"},
    {FilterId::bzip2, "bzip2", SLAB5_BZIP2 ? bzip2_codec : nullptr, "needs -Dbzip2=enabled"},
    {FilterId::lzf, "lzf", SLAB5_LZF ? lzf_codec : nullptr, "needs -Dlzf=enabled"},
    {FilterId::blosc, "blosc", SLAB5_BLOSC ? blosc_codec : nullptr, "needs -Dblosc=enabled"},
    {FilterId::lz4, "lz4", SLAB5_LZ4 ? lz4_codec : nullptr, "needs -Dlz4=enabled"},
    {FilterId::bitshuffle, "bitshuffle", SLAB5_BITSHUFFLE ? bitshuffle_codec : nullptr, "needs -Dbitshuffle=enabled"},
    {FilterId::zfp, "zfp", SLAB5_ZFP ? zfp_codec : nullptr, "needs -Dzfp=enabled"},
    {FilterId::zstd, "zstd", SLAB5_ZSTD ? zstd_codec : nullptr, "needs -Dzstd=enabled"},
    {FilterId::vbz, "vbz", SLAB5_VBZ ? vbz_codec : nullptr, "needs -Dvbz=enabled"},
    {FilterId::blosc2, "blosc2", SLAB5_BLOSC2 ? blosc2_codec : nullptr, "needs -Dblosc2=enabled"},
}};

const KnownFilter* known_filter(FilterId id) {
  for (const KnownFilter& known : kKnownFilters) {
    if (known.id == id) return &known;
  }
  return nullptr;
}

}  // namespace

const Codec* built_in_codec(FilterId id) {
  const KnownFilter* const known = known_filter(id);
  return known != nullptr && known->codec != nullptr ? &known->codec() : nullptr;
}

std::string describe_filter(const Filter& filter) {
  const std::string_view name = known_filter(filter.id) != nullptr ? filter_name(filter.id) : filter.name;
  const auto number = static_cast<std::uint16_t>(filter.id);
  return name.empty() ? join({"filter ", number}) : join({"filter ", number, " (", name, ")"});
}

Error missing_codec(const Filter& filter) {
  if (kHasStaticErrors) {
    const KnownFilter* const known = known_filter(filter.id);
    return known != nullptr ? Error::unsupported(known->refusal) : fail(ErrorCode::unsupported, {});
  }
  const std::string_view option = filter.id == FilterId::deflate ? "zlib" : filter_name(filter.id);
  const std::string remedy =
      option.empty() ? "give its codec in FileOptions::codecs" : join({"configure it with -D", option, "=enabled"});
  // Even a build with short errors names the filter, since it is likely to lack one.
  return {ErrorCode::unsupported, join({"needs ", describe_filter(filter), ", which this build lacks; ", remedy})};
}

Error damaged_stream() { return fail(ErrorCode::damaged, {"the stream is damaged, or holds more than a chunk"}); }
Error invalid_filter_parameters() { return fail(ErrorCode::damaged, {"its parameters are invalid"}); }
Error codec_out_of_memory() { return {ErrorCode::limit, "out of memory"}; }
Error cannot_encode(std::string_view reason) { return {ErrorCode::invalid_argument, reason}; }
Error outgrown_stream() { return cannot_encode("it would enlarge the chunk too much"); }

Result<void> check_call_size(const CodecCall& call, std::uint64_t most) {
  const std::size_t size = std::max(call.input.size(), call.output.size());
  if (size <= most) return {};
  return fail(ErrorCode::unsupported, {"it takes at most ", most, " bytes, not ", size});
}

#if SLAB5_WRITE

Result<void> check_parameter(const Filter& filter, std::size_t index, const char* name, std::int32_t lowest,
                             std::int32_t highest) {
  if (index >= filter.parameters.size()) return fail(ErrorCode::invalid_argument, {"the ", name, " is missing"});
  const auto value = static_cast<std::int32_t>(filter.parameters[index]);
  if (value >= lowest && value <= highest) return {};
  return fail(ErrorCode::invalid_argument, {"the ", name, " must be ", lowest, " to ", highest, ", not ", value});
}

Error lossy_for_a_copy() {
  return fail(ErrorCode::wrong_type, {"it is lossy, and would change the values again in other chunks"});
}

Result<void> check_level(const Filter& filter, std::size_t index, const ChunkDescription& chunk) {
  constexpr std::int32_t kFastestZstd = -131072;
  constexpr std::int32_t kStrongestZstd = 22;
  if (chunk.has_stored_filters || !filter.name.empty()) return {};
  switch (filter.id) {
    case FilterId::bzip2: return check_parameter(filter, index, "level", 1, 9);
    case FilterId::zstd:
    case FilterId::vbz: return check_parameter(filter, index, "level", kFastestZstd, kStrongestZstd);
    default: return check_parameter(filter, index, "level", 0, 9);
  }
}

Result<std::uint32_t> as_parameter(std::uint64_t count) {
  if (count <= UINT32_MAX) return static_cast<std::uint32_t>(count);
  return fail(ErrorCode::invalid_argument, {"a chunk's size of ", count, " passes its most of ", UINT32_MAX});
}

#endif

}  // namespace internal

std::string_view filter_name(FilterId id) {
  const auto* const known = internal::known_filter(id);
  return known != nullptr ? known->name : "";
}

std::vector<FilterId> built_in_filters() {
  std::vector<FilterId> ids;
  for (const auto& known : internal::kKnownFilters) {
    if (known.codec != nullptr) ids.push_back(known.id);
  }
  return ids;
}

}  // namespace slab5
