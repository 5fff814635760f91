// The other layouts and drivers, volumes, raw chunks, and changes of a dataset's shape.
#include <slab5/stored_chunks.hpp>

#include "everyday_parts.hpp"

namespace slab5::bench {
namespace {

constexpr std::uint64_t kEdge = 160;
constexpr std::uint64_t kChunk = 128;

Hyperslab tile_at(std::size_t at) {
  return {{at / (kSide / kChunk) * kChunk, at % (kSide / kChunk) * kChunk}, {kChunk, kChunk}};
}

void add_volumes(Everyday& list) {
  const auto voxels = values_of(kEdge * kEdge * kEdge, smooth_field(kEdge));
  const auto cube = [&](const Shape& chunks, std::vector<Filter> filters) {
    return writing(voxels, {.shape = Shape::filled(3, kEdge), .chunks = chunks, .filters = std::move(filters)});
  };
  const Calls planes{16, [](std::size_t at) { return Hyperslab{{0, 0, at}, {kEdge, kEdge, 1}}; }};
  const Calls patches{list.scaled(100), [](std::size_t at) {
                        Hyperslab patch{{}, Shape::filled(3, 32)};
                        for (std::size_t axis = 0; axis < 3; ++axis)
                          patch.start.push_back(scrambled(3 * at + axis) % (kEdge - 32));
                        return patch;
                      }};
  list.add_read("read_planes", cube({}, {}), reading_parts<float>(planes));
  list.add_read("read_planes_chunked", cube({32, 32, 32}, {}), reading_parts<float>(planes));
  list.add_read("read_patches_deflate", cube({32, 32, 32}, {shuffle(), deflate(4)}), reading_parts<float>(patches));
}

/// All of the matrix, into the middle of a buffer with a border.
Job reading_into_box() {
  const Shape buffer{kSide + 2, kSide + 2};
  const Hyperslab middle{{1, 1}, {kSide, kSide}};
  return {[=](const Libhdf5Trial& trial) {
            const std::span<float> target = trial.room<float>(buffer.element_count());
            const Id memory = h5::space(buffer);
            h5::select(memory, middle);
            h5::read(h5::dataset(trial.open()), H5T_NATIVE_FLOAT, target.data(), memory);
            trial.see(target);
          },
          [=](const Slab5Trial& trial) {
            const std::span<float> target = trial.room<float>(buffer.element_count());
            trial.open().dataset("d").value().read_into(target, {}, {.memory_shape = buffer, .memory = middle}).value();
            trial.see(target);
          }};
}

Job reading_in_batches() {
  const Calls bands{kSide / kChunk, [](std::size_t at) { return Hyperslab{{at * kChunk, 0}, {kChunk, kSide}}; }};
  const auto see = [](const Trial& trial, std::span<const float> values) {
    for (std::size_t at = 0; at < values.size() && trial.is_checked(); ++at) trial.see(values[at]);
  };
  return {[=](const Libhdf5Trial& trial) {
            const Id dataset = h5::dataset(trial.open());
            const std::span<float> target = trial.room<float>(bands.elements());
            bands.each(dataset, [&](std::size_t, hid_t memory, hid_t file) {
              h5::read(dataset, H5T_NATIVE_FLOAT, target.data(), memory, file);
              see(trial, target);
            });
          },
          [=](const Slab5Trial& trial) {
            const auto receive = [&](const Elements& batch) {
              see(trial, {reinterpret_cast<const float*>(batch.bytes.data()), batch.bytes.size() / sizeof(float)});
              return Result<void>();
            };
            trial.open().dataset("d").value().read_batches(Datatype::of<float>(), receive).value();
          }};
}

void add_parts(Everyday& list, const Values<float>& field) {
  constexpr std::size_t kTiles = (kSide / kChunk) * (kSide / kChunk);
  const Job all = reading<float>(kSide * kSide);
  const std::size_t count = list.scaled(20000);
  const Calls in_order{count, [](std::size_t at) { return Hyperslab{{at}, {1}}; }};
  list.add_write("write_elements", writing_parts(in_order, field, DatasetOptions{.shape = {count}}),
                 reading<float>(count));
  list.add_write("write_tiles", writing_parts({kTiles, tile_at}, field, square()), all);
  const Calls diagonal{kSide / kChunk, [](std::size_t at) { return tile_at(at * (kSide / kChunk + 1)); }};
  list.add_read("read_mostly_unwritten", writing_parts(diagonal, field, square(kChunk)), all);
  list.add_read("read_into_box", writing(field, square(kChunk)), reading_into_box());
  list.add_read("read_in_batches", writing(field, square(kChunk, {shuffle(), deflate(4)})), reading_in_batches());
}

/// As a detector's software passes on frames that are compressed already.
void add_raw_chunks(Everyday& list, const Values<float>& field) {
  constexpr std::size_t kLength = 512;
  const std::size_t count = std::min(list.scaled(8000), std::size_t{kSide * kSide / kLength});
  const DatasetOptions options{.shape = {count * kLength}, .chunks = {kLength}, .filters = {shuffle()}};
  const auto chunk_at = [=](std::size_t at) { return std::as_bytes(std::span(*field).subspan(at, kLength)); };
  const Job make{[=](const Libhdf5Trial& trial) {
                   const Id dataset = h5::create_dataset(trial.create(), H5T_NATIVE_FLOAT, options);
                   for (hsize_t at = 0; at < count * kLength; at += kLength) {
                     checked(H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, &at, chunk_at(at).size(), chunk_at(at).data()));
                   }
                 },
                 [=](const Slab5Trial& trial) {
                   const Dataset dataset = trial.create().create_dataset<float>("d", options).value();
                   for (std::size_t at = 0; at < count * kLength; at += kLength)
                     dataset.write_chunk({at}, chunk_at(at)).value();
                 }};
  list.add_both("raw_chunks", make,
                {[=](const Libhdf5Trial& trial) {
                   const Id dataset = h5::dataset(trial.open());
                   for (hsize_t at = 0; at < count * kLength; at += kLength) {
                     hsize_t stored = 0;
                     checked(H5Dget_chunk_storage_size(dataset, &at, &stored));
                     std::vector<std::byte> bytes(stored);
                     std::uint32_t mask = 0;
                     std::size_t size = bytes.size();
                     checked(H5Dread_chunk2(dataset, H5P_DEFAULT, &at, &mask, bytes.data(), &size));
                     trial.see(bytes);
                   }
                 },
                 [=](const Slab5Trial& trial) {
                   const Dataset dataset = trial.open().dataset("d").value();
                   for (std::size_t at = 0; at < count * kLength; at += kLength)
                     trial.see(dataset.read_chunk({at}).value().bytes);
                 }});
  list.add_read("list_chunks", writing(field, square(16)),
                {[](const Libhdf5Trial& trial) {
                   const auto see = [](const hsize_t* offset, unsigned, haddr_t, hsize_t size, void* seer) {
                     return static_cast<const Trial*>(seer)->see(offset[0] + 3 * offset[1] + size), 0;
                   };
                   Trial seer = trial;
                   checked(H5Dchunk_iter(h5::dataset(trial.open()), H5P_DEFAULT, see, &seer));
                 },
                 [](const Slab5Trial& trial) {
                   const auto see = [&](const ChunkInfo& chunk) {
                     return trial.see(chunk.offset[0] + 3 * chunk.offset[1] + chunk.size), Result<void>();
                   };
                   for_each_chunk(trial.open().dataset("d").value(), see).value();
                 }});
}

/// To a dataset of one axis.
void append_values(hid_t dataset, std::span<const float> values) {
  hsize_t length = 0;
  checked(H5Sget_simple_extent_dims(Id(H5Dget_space(dataset)), &length, nullptr));
  const hsize_t grown = length + values.size();
  checked(H5Dset_extent(dataset, &grown));
  const Id file = H5Dget_space(dataset);
  h5::select(file, {{length}, {values.size()}});
  h5::write(dataset, H5T_NATIVE_FLOAT, values.data(), h5::space({values.size()}), file);
}

/// Channels that each get a sample in turn. The first is "d".
Job logging_channels(std::size_t samples, const Values<float>& field, const DatasetOptions& log) {
  constexpr std::size_t kChannels = 100;
  const auto name = [](std::size_t at) { return at == 0 ? "d" : "channel" + std::to_string(at); };
  return {[=](const Libhdf5Trial& trial) {
            const Id file = trial.create();
            std::vector<hid_t> channels;
            for (std::size_t at = 0; at < kChannels; ++at) {
              channels.push_back(
                  checked(H5Dcreate2(file, name(at).c_str(), H5T_NATIVE_FLOAT, h5::space(log.shape, log.max_shape),
                                     H5P_DEFAULT, h5::creation_list(log), H5P_DEFAULT)));
            }
            for (std::size_t at = 0; at < samples * kChannels; ++at)
              append_values(channels[at % kChannels], {&(*field)[at], 1});
            for (const hid_t channel : channels) checked(H5Dclose(channel));
          },
          [=](const Slab5Trial& trial) {
            const File file = trial.create();
            std::vector<Dataset> channels;
            while (channels.size() < kChannels)
              channels.push_back(file.create_dataset<float>(name(channels.size()), log).value());
            for (std::size_t at = 0; at < samples * kChannels; ++at)
              channels[at % kChannels].append((*field)[at]).value();
          }};
}

void add_changes(Everyday& list, const Values<float>& field) {
  const DatasetOptions log{.shape = {0}, .max_shape = {unlimited}, .chunks = {1024}};
  const std::size_t samples = list.scaled(200);
  list.add_write("append_to_many", logging_channels(samples, field, log), reading<float>(samples));

  constexpr std::size_t kRecord = 16;
  const auto record = [=](std::size_t at) { return std::span<const float>(*field).subspan(at * kRecord, kRecord); };
  list.add_edit("reopen_and_append", appending(0, field, log),
                {[=](const Libhdf5Trial& trial) {
                   for (std::size_t at = 0; at < samples; ++at) append_values(h5::dataset(trial.edit()), record(at));
                 },
                 [=](const Slab5Trial& trial) {
                   for (std::size_t at = 0; at < samples; ++at)
                     trial.edit().dataset("d").value().append(record(at)).value();
                 }},
                reading<float>(samples * kRecord));

  const Shape smaller{kSide / 2 + 5, kSide - 5};
  list.add_edit("shrink_dataset", writing(field, square(64)),
                {[=](const Libhdf5Trial& trial) { checked(H5Dset_extent(h5::dataset(trial.edit()), smaller.begin())); },
                 [=](const Slab5Trial& trial) { trial.edit().dataset("d").value().resize(smaller).value(); }},
                reading<float>(smaller.element_count()));
  list.add_edit("replace_dataset", writing(field, square()),
                {[=](const Libhdf5Trial& trial) {
                   const Id file = trial.edit();
                   checked(H5Ldelete(file, "d", H5P_DEFAULT));
                   h5::write(h5::create_dataset(file, H5T_NATIVE_FLOAT, square()), H5T_NATIVE_FLOAT, field->data());
                 },
                 [=](const Slab5Trial& trial) {
                   trial.edit().write("d", *field, {.shape = {kSide, kSide}, .replace = true}).value();
                 }},
                reading<float>(kSide * kSide));
}

void add_compact(Everyday& list, const Values<float>& field) {
  using Samples = std::array<float, 32>;
  const std::size_t count = list.scaled(3000);
  const auto samples = [=](std::size_t at) { return std::span<const float>(*field).subspan(at, Samples().size()); };
  list.add_both("compact",
                {[=](const Libhdf5Trial& trial) {
                   const Id file = trial.create();
                   const Id space = h5::space({Samples().size()});
                   const Id creation = H5Pcreate(H5P_DATASET_CREATE);
                   checked(H5Pset_layout(creation, H5D_COMPACT));
                   for (std::size_t at = 0; at < count; ++at) {
                     h5::write(h5::create_dataset(file, std::to_string(at), H5T_NATIVE_FLOAT, space, creation),
                               H5T_NATIVE_FLOAT, samples(at).data());
                   }
                 },
                 [=](const Slab5Trial& trial) {
                   const File file = trial.create();
                   for (std::size_t at = 0; at < count; ++at)
                     file.write(std::to_string(at), samples(at), {.layout = Layout::compact}).value();
                 }},
                {[=](const Libhdf5Trial& trial) {
                   const Id file = trial.open();
                   for (std::size_t at = 0; at < count; ++at) {
                     Samples found{};
                     h5::read(h5::dataset(file, std::to_string(at)), H5T_NATIVE_FLOAT, found.data());
                     trial.see(found);
                   }
                 },
                 [=](const Slab5Trial& trial) {
                   const File file = trial.open();
                   for (std::size_t at = 0; at < count; ++at) trial.see(file.read<Samples>(std::to_string(at)).value());
                 }});
}

void add_in_memory(Everyday& list, const Values<float>& field) {
  const auto through_core = [](const Job& job) {
    return both([=](const auto& trial) { run(job, trial.in_memory()); });
  };
  list.add_write("write_core_driver", through_core(writing(field, square(kChunk))), reading<float>(kSide * kSide));
  list.add_read("read_core_driver", writing(field, square(kChunk)), through_core(reading<float>(kSide * kSide)));
}

}  // namespace

void add_layout_workloads(Everyday& list) {
  const auto field = values_of(kSide * kSide, smooth_field(kSide));
  add_volumes(list);
  add_parts(list, field);
  add_raw_chunks(list, field);
  add_changes(list, field);
  add_compact(list, field);
  add_in_memory(list, field);
}

}  // namespace slab5::bench
