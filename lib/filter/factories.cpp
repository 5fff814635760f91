// Describes the built-in filters. Zeros stand for the parameters that a codec takes from the dataset.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "lib/filter/built_in.hpp"
#include "lib/filter/parameters.hpp"

namespace slab5 {
namespace {

using internal::ScaleParameter;
using internal::ZfpParameter;

template <class... Parameters>
Filter filter_with(FilterId id, Parameters... parameters) {
  return {.id = id, .parameters = {static_cast<std::uint32_t>(parameters)...}};
}

Filter zfp_with_real(ZfpParameter::Mode mode, double setting) {
  const auto words = std::bit_cast<std::array<std::uint32_t, 2>>(setting);
  return filter_with(FilterId::zfp, mode, 0, words[0], words[1]);
}

/// ZFP rounds a tolerance down to a power of two. Doing so here, in integers, gives the same on every host.
double tolerance_for_decimal_places(std::int32_t places) {
  constexpr std::int64_t kBitsPerMillionPlaces = 3321929;
  constexpr std::int64_t kMillion = 1000000;
  const std::int64_t bits = places * kBitsPerMillionPlaces;
  return std::ldexp(
      1.0, static_cast<int>(std::clamp<std::int64_t>(-(bits + (bits > 0 ? kMillion - 1 : 0)) / kMillion, -2000, 2000)));
}

struct FilterSpelling {
  std::string_view name;
  Filter filter;
  /// The parameter that a level sets.
  std::optional<std::size_t> level_index{};
  /// The filter has been made with the level, which has no default.
  bool needs_level = false;
};

}  // namespace

Filter deflate(std::uint32_t level) { return filter_with(FilterId::deflate, level); }
Filter shuffle() { return filter_with(FilterId::shuffle); }
Filter fletcher32() { return {.id = FilterId::fletcher32, .optional = false}; }
Filter nbit() { return filter_with(FilterId::nbit); }
Filter scaleoffset_integer(std::uint32_t bits) {
  return filter_with(FilterId::scaleoffset, ScaleParameter::kIntegerKind, bits);
}
Filter scaleoffset_decimal(std::int32_t digits) {
  return filter_with(FilterId::scaleoffset, ScaleParameter::kDecimalKind, digits);
}
Filter szip(std::uint32_t pixels_per_block, SzipCoding coding) {
  return filter_with(FilterId::szip, coding, pixels_per_block);
}
Filter lzf() { return filter_with(FilterId::lzf); }
Filter lz4(std::uint32_t block_size) { return filter_with(FilterId::lz4, block_size); }
Filter zstd(std::int32_t level) { return filter_with(FilterId::zstd, level); }
Filter bzip2(std::uint32_t level) { return filter_with(FilterId::bzip2, level); }

Filter bitshuffle(BitshuffleCompressor compressor, std::int32_t level) {
  Filter filter = filter_with(FilterId::bitshuffle, 0, 0, 0, 0, compressor);
  if (compressor == BitshuffleCompressor::zstd) filter.parameters.push_back(static_cast<std::uint32_t>(level));
  return filter;
}

Filter blosc(std::uint32_t level, BloscCompressor compressor, BloscShuffle rearrange) {
  return filter_with(FilterId::blosc, 0, 0, 0, 0, level, rearrange, compressor);
}

Filter blosc2(std::uint32_t level, BloscCompressor compressor, BloscShuffle rearrange) {
  return filter_with(FilterId::blosc2, 0, 0, 0, 0, level, rearrange, compressor);
}

Filter vbz(std::uint32_t level, std::uint32_t version) { return filter_with(FilterId::vbz, version, 0, 1, level); }

Filter zfp_reversible() { return filter_with(FilterId::zfp, ZfpParameter::kReversible); }
Filter zfp_rate(double bits) { return zfp_with_real(ZfpParameter::kRate, bits); }
Filter zfp_precision(std::uint32_t bits) { return filter_with(FilterId::zfp, ZfpParameter::kPrecision, 0, bits); }
Filter zfp_accuracy(double tolerance) { return zfp_with_real(ZfpParameter::kAccuracy, tolerance); }

Result<Filter> make_filter(std::string_view name) { return make_filter(name, std::nullopt); }

Result<Filter> make_filter(std::string_view name, std::optional<std::int32_t> level) {
  using internal::fail;
  std::array<FilterSpelling, 21> spellings{{
      {"deflate", deflate(), 0},
      {"gzip", deflate(), 0},
      {"shuffle", shuffle()},
      {"fletcher32", fletcher32()},
      {"szip", szip(), internal::SzipParameter::pixels_per_block},
      {"nbit", nbit()},
      {"scaleoffset", level ? scaleoffset_decimal(0) : scaleoffset_integer(), ScaleParameter::factor},
      {"bzip2", bzip2(), 0},
      {"lzf", lzf()},
      {"blosc", blosc(), internal::BloscParameter::level},
      {"lz4", lz4()},
      {"bitshuffle", bitshuffle()},
      {"bitshuffle-zstd", bitshuffle(BitshuffleCompressor::zstd), internal::BitshuffleParameter::level},
      {"bitshuffle-plain", bitshuffle(BitshuffleCompressor::none)},
      {"zstd", zstd(), 0},
      {"blosc2", blosc2(), internal::BloscParameter::level},
      {"vbz", vbz(), internal::VbzParameter::level},
      {"zfp", zfp_reversible()},
      {"zfp-rate", zfp_rate(level.value_or(0)), {}, true},
      {"zfp-precision", zfp_precision(static_cast<std::uint32_t>(level.value_or(0))), {}, true},
      {"zfp-accuracy", zfp_accuracy(tolerance_for_decimal_places(level.value_or(0))), {}, true},
  }};
  std::string names;
  for (auto& [spelling, filter, level_index, needs_level] : spellings) {
    names.append(names.empty() ? "" : ", ").append(spelling);
    if (spelling != name) continue;
    if (internal::built_in_codec(filter.id) == nullptr) return internal::missing_codec(filter);
    if (needs_level && !level) return fail(ErrorCode::invalid_argument, {"the filter ", name, " needs a level"});
    if (needs_level) return std::move(filter);
    if (level && !level_index) return fail(ErrorCode::invalid_argument, {"the filter ", name, " has no level"});
    if (level) filter.parameters[*level_index] = static_cast<std::uint32_t>(*level);
    return std::move(filter);
  }
  return fail(ErrorCode::not_found, {"no filter is named \"", name, "\"; there are ", names});
}

}  // namespace slab5
