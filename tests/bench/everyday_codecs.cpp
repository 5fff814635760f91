// Arrays of numbers, through each codec.
#include <cstdio>

#include "everyday_parts.hpp"
#include "limits.hpp"

namespace slab5::bench {
namespace {

constexpr std::uint64_t kFrameSide = 512;
constexpr std::uint64_t kFrames = 32;

bool both_have(const Filter& filter) {
  const std::vector<FilterId> ours = built_in_filters();
  const bool found =
      std::count(ours.begin(), ours.end(), filter.id) != 0 && H5Zfilter_avail(static_cast<H5Z_filter_t>(filter.id)) > 0;
  if (!found) std::fprintf(stderr, "left out, for want of the filter: %s\n", filter_name(filter.id).data());
  return found;
}

}  // namespace

void add_codec_workloads(Everyday& list) {
  constexpr std::size_t kPixels = kFrames * kFrameSide * kFrameSide;
  const auto counts = values_of(kPixels, photon_counts());
  const auto frames = [](std::vector<Filter> filters) {
    return DatasetOptions{.shape = {kFrames, kFrameSide, kFrameSide},
                          .chunks = {1, kFrameSide, kFrameSide},
                          .filters = std::move(filters)};
  };
  const Job all = reading<std::uint16_t>(kPixels);
  for (const Filter& filter :
       {lzf(), lz4(), zstd(), bitshuffle(), blosc(), szip(), scaleoffset_integer(), fletcher32()}) {
    if (both_have(filter)) list.add_both(std::string(filter_name(filter.id)), writing(counts, frames({filter})), all);
  }
  if (both_have(lzf())) {
    const Calls images{100, [](std::size_t at) {
                         return Hyperslab{{scrambled(at) % (kPixels / 128 / 128), 0, 0}, {1, 128, 128}};
                       }};
    const DatasetOptions stack{.shape = {kPixels / 128 / 128, 128, 128}, .chunks = {1, 128, 128}, .filters = {lzf()}};
    list.add_read("read_random_lzf_images", writing(counts, stack), reading_parts<std::uint16_t>(images));
  }
  DatasetOptions growing = frames({deflate(1)});
  growing.max_shape = {unlimited, kFrameSide, kFrameSide};
  const Calls series{4, [](std::size_t at) { return Hyperslab{{0, at, at}, {kFrames, 1, 1}}; }};
  list.add_read("read_time_series_deflate", writing(counts, growing), reading_parts<std::uint16_t>(series));
  growing.shape[0] = 0;
  list.add_write("append_frames_deflate", appending(kFrames, counts, growing), all);

  const auto field = values_of(kSide * kSide, smooth_field(kSide));
  const Job matrix = reading<float>(kSide * kSide);
  list.add_both("one_huge_chunk", writing(field, square(kSide, {shuffle(), deflate(4)})), matrix);
  list.add_both("tiny_chunks_deflate", writing(field, square(16, {deflate(1)})), matrix);
}

}  // namespace slab5::bench
