// Containers other than one flat vector.
#include <slab5/strided.hpp>

#include "everyday.hpp"

namespace slab5::bench {

/// As Eigen, Armadillo and Fortran hold a matrix.
struct ColumnMajor {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::vector<double> items;
};

}  // namespace slab5::bench

template <>
struct slab5::Container<slab5::bench::ColumnMajor> {
  static constexpr std::size_t rank = 2;
  static Shape shape(const bench::ColumnMajor& matrix) { return {matrix.rows, matrix.columns}; }
  static auto begin(auto& matrix) {
    using Item = std::remove_pointer_t<decltype(matrix.items.data())>;
    return Strided<Item, 2>(matrix.items.data(), shape(matrix), {1, static_cast<std::ptrdiff_t>(matrix.rows)});
  }
  static void resize(bench::ColumnMajor& matrix, const Shape& shape) {
    matrix = {shape[0], shape[1], std::vector<double>(shape.element_count())};
  }
};

namespace slab5::bench {
namespace {

void add_ragged_rows(Everyday& list) {
  const std::size_t count = list.scaled(100000);
  const auto rows = values_of(
      count, [](std::size_t at) { return Sequence<std::int32_t>(1 + scrambled(at) % 20, static_cast<int>(at)); });
  list.add_both("ragged_rows",
                {[=](const Libhdf5Trial& trial) {
                   std::vector<hvl_t> staged;
                   staged.reserve(count);
                   for (auto& row : *rows) staged.push_back({row.size(), row.data()});
                   const Id type = H5Tvlen_create(H5T_NATIVE_INT32);
                   h5::write(h5::create_dataset(trial.create(), type, {.shape = {count}}), type, staged.data());
                 },
                 [=](const Slab5Trial& trial) { trial.create().write("d", *rows).value(); }},
                {[=](const Libhdf5Trial& trial) {
                   std::vector<hvl_t> staged(count);
                   h5::read(h5::dataset(trial.open()), Id(H5Tvlen_create(H5T_NATIVE_INT32)), staged.data());
                   std::vector<std::vector<std::int32_t>> found;
                   found.reserve(count);
                   for (const auto [length, items] : staged) {
                     found.emplace_back(static_cast<std::int32_t*>(items), static_cast<std::int32_t*>(items) + length);
                     H5free_memory(items);
                   }
                   trial.see(found);
                 },
                 read_new<std::vector<std::vector<std::int32_t>>>});
}

void add_nested_vectors(Everyday& list) {
  using Rows = std::vector<std::vector<double>>;
  constexpr std::size_t kWidth = 500;
  const std::size_t count = list.scaled(4000);
  const auto rows = values_of(count, [](std::size_t at) { return std::vector(kWidth, static_cast<double>(at)); });
  list.add_both("nested_vectors",
                {[=](const Libhdf5Trial& trial) {
                   const std::span<double> flat = trial.room<double>(count * kWidth);
                   for (std::size_t at = 0; at < count; ++at)
                     std::copy_n((*rows)[at].data(), kWidth, &flat[at * kWidth]);
                   h5::write(h5::create_dataset(trial.create(), H5T_NATIVE_DOUBLE, {.shape = {count, kWidth}}),
                             H5T_NATIVE_DOUBLE, flat.data());
                 },
                 [=](const Slab5Trial& trial) { trial.create().write("d", *rows).value(); }},
                {[=](const Libhdf5Trial& trial) {
                   const std::span<double> flat = trial.room<double>(count * kWidth);
                   h5::read(h5::dataset(trial.open()), H5T_NATIVE_DOUBLE, flat.data());
                   Rows found;
                   found.reserve(count);
                   for (auto row = flat.begin(); row != flat.end(); row += kWidth)
                     found.emplace_back(row, row + kWidth);
                   trial.see(found);
                 },
                 read_new<Rows>});
}

/// `from` has `rows` rows of `columns`. It goes in blocks, which stay in the cache.
void transpose(const double* from, std::size_t rows, std::size_t columns, double* to) {
  constexpr std::size_t kSide = 32;
  for (std::size_t top = 0; top < rows; top += kSide) {
    for (std::size_t left = 0; left < columns; left += kSide) {
      for (std::size_t column = left; column < std::min(left + kSide, columns); ++column) {
        for (std::size_t row = top; row < std::min(top + kSide, rows); ++row) {
          to[column * rows + row] = from[row * columns + column];
        }
      }
    }
  }
}

void add_column_major(Everyday& list) {
  constexpr std::size_t kColumns = 1000;
  const std::size_t rows = list.scaled(2000);
  const Lazy<ColumnMajor> matrix([=] {
    return ColumnMajor{rows, kColumns,
                       *values_of(rows * kColumns, [](std::size_t at) { return static_cast<double>(at); })};
  });
  list.add_both("column_major",
                {[=](const Libhdf5Trial& trial) {
                   const std::span<double> flat = trial.room<double>(rows * kColumns);
                   transpose(matrix->items.data(), kColumns, rows, flat.data());
                   h5::write(h5::create_dataset(trial.create(), H5T_NATIVE_DOUBLE, {.shape = {rows, kColumns}}),
                             H5T_NATIVE_DOUBLE, flat.data());
                 },
                 [=](const Slab5Trial& trial) { trial.create().write("d", *matrix).value(); }},
                {[=](const Libhdf5Trial& trial) {
                   const std::span<double> flat = trial.room<double>(rows * kColumns);
                   h5::read(h5::dataset(trial.open()), H5T_NATIVE_DOUBLE, flat.data());
                   std::vector<double> items(flat.size());
                   transpose(flat.data(), rows, kColumns, items.data());
                   trial.see(items);
                 },
                 [](const Slab5Trial& trial) { trial.see(trial.open().read<ColumnMajor>("d").value().items); }});
}

void add_new_array(Everyday& list) {
  const Shape shape{list.scaled(160), 256, 256};
  list.add_read("read_new_array", writing(values_of(shape.element_count(), smooth_field(256)), {.shape = shape}),
                {[=](const Libhdf5Trial& trial) {
                   std::vector<float> target(shape.element_count());
                   h5::read(h5::dataset(trial.open()), H5T_NATIVE_FLOAT, target.data());
                   trial.see(target);
                 },
                 read_new<Array<float>>});
}

}  // namespace

void add_container_workloads(Everyday& list) {
  add_ragged_rows(list);
  add_nested_vectors(list);
  add_column_major(list);
  add_new_array(list);
}

}  // namespace slab5::bench
