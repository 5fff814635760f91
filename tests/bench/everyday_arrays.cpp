// Arrays of numbers, by each kind of selection.
#include "everyday_parts.hpp"
#include "limits.hpp"

namespace slab5::bench {
namespace {

Hyperslab random_box(std::size_t at, std::uint64_t side) {
  return {{scrambled(2 * at) % (kSide - side), scrambled(2 * at + 1) % (kSide - side)}, {side, side}};
}

Job reading_united_boxes(std::size_t count) {
  return {[=](const Libhdf5Trial& trial) {
            const Id dataset = h5::dataset(trial.open());
            const Id file = H5Dget_space(dataset);
            for (std::size_t at = 0; at < count; ++at) {
              h5::select(file, random_box(at, 4), at == 0 ? H5S_SELECT_SET : H5S_SELECT_OR);
            }
            std::vector<float> target(static_cast<std::size_t>(H5Sget_select_npoints(file)));
            h5::read(dataset, H5T_NATIVE_FLOAT, target.data(), h5::space({target.size()}), file);
            trial.see(target);
          },
          [=](const Slab5Trial& trial) {
            Selection boxes = Selection::none();
            for (std::size_t at = 0; at < count; ++at) boxes = boxes | random_box(at, 4);
            trial.see(trial.open().dataset("d").value().read<std::vector<float>>(boxes).value());
          }};
}

/// About a third of the columns, as NumPy's `d[:, [0, 4, 5]]` selects them.
Job reading_listed_columns() {
  std::vector<std::uint64_t> corners;
  for (std::uint64_t column = 0; column < kSide; ++column) {
    if (scrambled(column) % 3 == 0) corners.insert(corners.end(), {0, column, kSide - 1, column});
  }
  const std::size_t columns = corners.size() / 4;
  return {[=](const Libhdf5Trial& trial) {
            const Id dataset = h5::dataset(trial.open());
            const Id file = H5Dget_space(dataset);
            for (std::size_t at = 0; at < columns; ++at) {
              h5::select(file, {{0, corners[4 * at + 1]}, {kSide, 1}}, at == 0 ? H5S_SELECT_SET : H5S_SELECT_OR);
            }
            const std::span<float> target = trial.room<float>(kSide * columns);
            h5::read(dataset, H5T_NATIVE_FLOAT, target.data(), h5::space({kSide, columns}), file);
            trial.see(target);
          },
          [=](const Slab5Trial& trial) {
            const std::span<float> target = trial.room<float>(kSide * columns);
            trial.open().dataset("d").value().read_into(target, Selection::blocks(2, corners)).value();
            trial.see(target);
          }};
}

Job writing_points(std::size_t count, const Values<float>& values) {
  // The multiplier is odd, so no element comes twice.
  const auto points = values_of(2 * count, [](std::size_t at) {
    const std::uint64_t element = at / 2 * 2654435761 % (kSide * kSide);
    return at % 2 == 0 ? element / kSide : element % kSide;
  });
  return {[=](const Libhdf5Trial& trial) {
            const Id dataset = h5::dataset(trial.edit());
            const Id file = H5Dget_space(dataset);
            checked(H5Sselect_elements(file, H5S_SELECT_SET, count, points->data()));
            h5::write(dataset, H5T_NATIVE_FLOAT, values->data(), h5::space({count}), file);
          },
          [=](const Slab5Trial& trial) {
            const Dataset dataset = trial.edit().dataset("d").value();
            dataset.write(std::span(*values).first(count), Selection::points(2, *points)).value();
          }};
}

/// Each row of the matrix "d" is a dataset of its own.
Job writing_virtual_rows(std::uint64_t rows, const Values<float>& values) {
  DatasetOptions whole{.shape = {rows, kSide}};
  for (std::uint64_t row = 0; row < rows; ++row) {
    whole.virtual_mappings.push_back({Hyperslab{{row, 0}, {1, kSide}}, ".", "row" + std::to_string(row)});
  }
  return {[=](const Libhdf5Trial& trial) {
            const Id file = trial.create();
            const float* from = values->data();
            for (const VirtualMapping& mapping : whole.virtual_mappings) {
              h5::write(h5::create_dataset(file, mapping.dataset, H5T_NATIVE_FLOAT, h5::space({1, kSide})),
                        H5T_NATIVE_FLOAT, std::exchange(from, from + kSide));
            }
            h5::create_dataset(file, H5T_NATIVE_FLOAT, whole);
          },
          [=](const Slab5Trial& trial) {
            const File file = trial.create();
            const float* from = values->data();
            for (const VirtualMapping& mapping : whole.virtual_mappings) {
              file.write(mapping.dataset, std::span(std::exchange(from, from + kSide), kSide), {.shape = {1, kSide}})
                  .value();
            }
            file.create_dataset<float>("d", whole).value();
          }};
}

void add_partial_reads(Everyday& list, const Values<float>& field) {
  const Calls rows{kSide, [](std::size_t at) { return Hyperslab{{at, 0}, {1, kSide}}; }};
  const Calls columns{64, [](std::size_t at) { return Hyperslab{{0, at}, {kSide, 1}}; }};
  const Calls elements{list.scaled(20000), [](std::size_t at) { return random_box(at, 1); }};
  const Calls tiles{list.scaled(300), [](std::size_t at) { return random_box(at, 100); }};
  const Job contiguous = writing(field, square());
  const Job chunked = writing(field, square(128));
  const Job packed = writing(field, square(128, {shuffle(), deflate(4)}));
  list.add_read("read_rows", contiguous, reading_parts<float>(rows));
  list.add_read("read_rows_chunked", chunked, reading_parts<float>(rows));
  list.add_read("read_columns", contiguous, reading_parts<float>(columns));
  list.add_read("read_columns_chunked", chunked, reading_parts<float>(columns));
  list.add_read("read_elements", contiguous, reading_parts<float>(elements));
  list.add_read("read_tiles", contiguous, reading_parts<float>(tiles));
  list.add_read("read_tiles_deflate", packed, reading_parts<float>(tiles));
  list.add_read("read_united_boxes", chunked, reading_united_boxes(list.scaled(2000)));
  list.add_read("read_listed_columns", contiguous, reading_listed_columns());
  list.add_read("read_listed_columns_chunked", chunked, reading_listed_columns());
  const Calls pieces{list.scaled(20000), [](std::size_t at) {
                       return Hyperslab{{at / 128 % kSide, at % 128 * 16}, {1, 16}};
                     }};
  list.add_read("read_row_pieces", contiguous, reading_parts<float>(pieces));
  list.add_read("read_row_pieces_chunked", chunked, reading_parts<float>(pieces));
  const Calls across{20, [](std::size_t at) { return Hyperslab{{0, 100 * at}, {500, 1}}; }};
  list.add_read("read_virtual", writing_virtual_rows(500, field), reading<float>(500 * kSide));
  list.add_read("read_virtual_columns", writing_virtual_rows(500, field), reading_parts<float>(across));

  const Calls stride{1, [](std::size_t) { return Hyperslab{{0, 0}, {kSide / 8, kSide / 2}, {8, 2}}; }};
  list.add_cold_read("cold_read_contiguous", contiguous, reading<float>(kSide * kSide));
  list.add_cold_read("cold_read_chunks", chunked, reading<float>(kSide * kSide));
  list.add_cold_read("cold_read_strided", contiguous, reading_parts<float>(stride));
}

void add_partial_writes(Everyday& list, const Values<float>& field) {
  const Calls rows{kSide, [](std::size_t at) { return Hyperslab{{at, 0}, {1, kSide}}; }};
  const Calls columns{32, [](std::size_t at) { return Hyperslab{{0, at}, {kSide, 1}}; }};
  const Calls elements{list.scaled(20000), [](std::size_t at) { return random_box(at, 1); }};
  const Calls stride{1, [](std::size_t) { return Hyperslab{{0, 0}, {kSide / 2, kSide / 2}, {2, 2}}; }};
  const Job all = reading<float>(kSide * kSide);
  const Job contiguous = writing(field, square());
  const Job chunked = writing(field, square(128));
  list.add_write("write_rows", writing_parts(rows, field, square()), all);
  list.add_write("write_rows_chunked", writing_parts(rows, field, square(128)), all);
  list.add_write("write_rows_deflate", writing_parts(rows, field, square(128, {shuffle(), deflate(4)})), all);
  list.add_edit("update_columns", contiguous, writing_parts(columns, field), all);
  list.add_edit("update_elements", contiguous, writing_parts(elements, field), all);
  list.add_edit("update_elements_chunked", chunked, writing_parts(elements, field), all);
  const Calls whole{1, [](std::size_t) { return Hyperslab{{0, 0}, {kSide, kSide}}; }};
  list.add_edit("update_whole_chunked", chunked, writing_parts(whole, field), all);
  list.add_edit("update_whole_deflate", writing(field, square(128, {shuffle(), deflate(4)})),
                writing_parts(whole, field), all);
  list.add_edit("update_strided", chunked, writing_parts(stride, field), all);
  list.add_edit("update_points", chunked, writing_points(list.scaled(100000), field), all);

  const DatasetOptions log{.shape = {0, 16}, .max_shape = {unlimited, 16}, .chunks = {256, 16}};
  const std::size_t count = list.scaled(1000);
  list.add_write("append_and_flush", appending(count, field, log, true), reading<float>(count * 16)).syncs = true;
}

}  // namespace

void add_selection_workloads(Everyday& list) {
  const auto field = values_of(kSide * kSide, smooth_field(kSide));
  add_partial_reads(list, field);
  add_partial_writes(list, field);
}

}  // namespace slab5::bench
