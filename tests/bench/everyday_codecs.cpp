// Arrays of numbers, through each codec.
#include <cstdio>

#include "everyday_parts.hpp"
#include "limits.hpp"

namespace slab5::bench {
namespace {

constexpr std::uint64_t kFrameSide = 512;
constexpr std::uint64_t kFrames = 32;
constexpr std::size_t kPixels = kFrames * kFrameSide * kFrameSide;
constexpr std::size_t kFrameSize = kFrameSide * kFrameSide * sizeof(std::uint16_t);

bool both_have(const Filter& filter) {
  const std::vector<FilterId> ours = built_in_filters();
  const bool found =
      std::count(ours.begin(), ours.end(), filter.id) != 0 && H5Zfilter_avail(static_cast<H5Z_filter_t>(filter.id)) > 0;
  if (!found) std::fprintf(stderr, "left out, for want of the filter: %s\n", filter_name(filter.id).data());
  return found;
}

DatasetOptions frames(std::vector<Filter> filters, std::uint64_t count = kFrames) {
  return {
      .shape = {count, kFrameSide, kFrameSide}, .chunks = {1, kFrameSide, kFrameSide}, .filters = std::move(filters)};
}

/// A write and a read of whole frames through one filter.
void add_frames(Everyday& list, const std::string& noun, const Filter& filter, const Values<std::uint16_t>& counts,
                std::uint64_t count = kFrames) {
  if (!both_have(filter)) return;
  const Job make = writing(counts, frames({filter}, count));
  const Job look = reading<std::uint16_t>(count * kFrameSide * kFrameSide);
  const BareCodec codec = bare_codec(noun);
  const Lazy<std::vector<ByteString>> plain([=] { return cut_into(std::as_bytes(std::span(*counts)), kFrameSize); });
  const Lazy<std::vector<ByteString>> encoded([=] { return encode_each(*plain, codec.encode); });
  Workload& write = list.add_write("write_" + noun, make, look);
  if (codec.encode != nullptr)
    write.limit = [=](const std::string& /*path*/) { code_each(*plain, codec.encode, kFrameSize); };
  Workload& read = list.add_read("read_" + noun, make, look);
  if (codec.decode != nullptr)
    read.limit = [=](const std::string& /*path*/) { code_each(*encoded, codec.decode, kFrameSize); };
}

void add_frame_workloads(Everyday& list) {
  const auto counts = values_of(kPixels, photon_counts());
  for (const Filter& filter :
       {lzf(), lz4(), zstd(), bitshuffle(), blosc(), szip(), scaleoffset_integer(), fletcher32(), blosc2()}) {
    add_frames(list, std::string(filter_name(filter.id)), filter, counts);
  }
  add_frames(list, "bitshuffle_zstd", bitshuffle(BitshuffleCompressor::zstd), counts);
  constexpr std::uint64_t kFewFrames = 4;
  add_frames(list, "bzip2", bzip2(), values_of(kFewFrames * kFrameSide * kFrameSide, photon_counts()), kFewFrames);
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
  list.add_write("append_frames_deflate", appending(kFrames, counts, growing), reading<std::uint16_t>(kPixels));
}

/// The two libraries round differently when they write, so the values are seen as the nearest 64ths, which they were.
Job reading_sixty_fourths() {
  const auto see = [](const Trial& trial, std::span<const float> values) {
    for (const float value : values) trial.see(std::lround(64 * value));
  };
  return {[=](const Libhdf5Trial& trial) {
            const std::span<float> target = trial.room<float>(kSide * kSide);
            h5::read(h5::dataset(trial.open()), H5T_NATIVE_FLOAT, target.data());
            see(trial, target);
          },
          [=](const Slab5Trial& trial) { see(trial, trial.open().read<std::vector<float>>("d").value()); }};
}

void add_field_workloads(Everyday& list) {
  constexpr std::uint64_t kChunk = 256;
  const auto field = values_of(kSide * kSide, smooth_field(kSide));
  const Job matrix = reading<float>(kSide * kSide);
  list.add_both("one_huge_chunk", writing(field, square(kSide, {shuffle(), deflate(4)})), matrix);
  list.add_both("tiny_chunks_deflate", writing(field, square(16, {deflate(1)})), matrix);
  const auto add = [&](const std::string& noun, const std::vector<Filter>& filters) {
    if (std::all_of(filters.begin(), filters.end(), both_have))
      list.add_both(noun, writing(field, square(kChunk, filters)), matrix);
  };
  add("shuffle_lzf", {shuffle(), lzf()});
  add("shuffle_zstd", {shuffle(), zstd()});
  add("checked_deflate", {shuffle(), deflate(1), fletcher32()});
  add("blosc_zstd", {blosc(3, BloscCompressor::zstd)});
  add("zfp", {zfp_accuracy(1.0 / 64)});
  if (both_have(scaleoffset_decimal(3))) {
    const Job make = writing(field, square(kChunk, {scaleoffset_decimal(3)}));
    list.add_write("write_scaleoffset_floats", make, reading_sixty_fourths());
    list.add_read("read_scaleoffset_floats", make, matrix);
  }
}

}  // namespace

void add_codec_workloads(Everyday& list) {
  add_frame_workloads(list);
  add_field_workloads(list);
}

}  // namespace slab5::bench
