// Describes the built-in filters. Zeros stand for the parameters that a codec takes from the dataset.
#include <array>

#include "lib/filter/built_in.hpp"
#include "lib/filter/parameters.hpp"

namespace slab5 {
namespace {

using internal::ScaleParameter;

template <class... Parameters>
Filter filter_with(FilterId id, Parameters... parameters) {
  return {.id = id, .parameters = {static_cast<std::uint32_t>(parameters)...}};
}

struct FilterSpelling {
  std::string_view name;
  Filter filter;
  /// The parameter that a level sets.
  std::optional<std::size_t> level_index{};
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

Result<Filter> make_filter(std::string_view name, std::optional<std::int32_t> level) {
  using internal::fail;
  std::array<FilterSpelling, 15> spellings{{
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
  }};
  std::string names;
  for (auto& [spelling, filter, level_index] : spellings) {
    names.append(names.empty() ? "" : ", ").append(spelling);
    if (spelling != name) continue;
    if (internal::built_in_codec(filter.id) == nullptr) return internal::missing_codec(filter);
    if (level && !level_index) return fail(ErrorCode::invalid_argument, {"the filter ", name, " has no level"});
    if (level) filter.parameters[*level_index] = static_cast<std::uint32_t>(*level);
    return std::move(filter);
  }
  return fail(ErrorCode::not_found, {"no filter is named \"", name, "\"; there are ", names});
}

}  // namespace slab5
