// Writes tour.h5, with those tasks of the guide that the other examples do not show.
#include <complex>
#include <cstdio>
#include <slab5/slab5.hpp>

struct Matrix {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::vector<double> cells;
};

template <>
struct slab5::Container<Matrix> {
  static constexpr std::size_t rank = 2;
  static Shape shape(const Matrix& matrix) { return {matrix.rows, matrix.columns}; }
  static auto begin(auto& matrix) { return matrix.cells.data(); }
  static void resize(Matrix& matrix, const Shape& shape) {
    matrix.rows = static_cast<std::size_t>(shape[0]);
    matrix.columns = static_cast<std::size_t>(shape[1]);
    matrix.cells.resize(matrix.rows * matrix.columns);
  }
};

slab5::Result<double> gain_of(std::string_view path) {
  SLAB5_TRY_ASSIGN(auto file, slab5::File::open(path));
  auto gain = file.attribute<double>("gain");
  if (!gain && gain.error().code() == slab5::ErrorCode::not_found) return 1.0;
  return gain;
}

void write_values(const slab5::File& file) {
  file.write("run/temperature", 293.5).value();
  file.write("run/impedance", std::vector<std::complex<float>>{{50, 1}, {49, -2}}).value();
  auto grid = file.write("run/grid", std::vector<std::array<int, 3>>{{1, 2, 3}, {4, 5, 6}}).value();  // 2 x 3.
  file.write("run/tracks", std::vector<slab5::Sequence<int>>{{1}, {2, 3}}).value();                   // Ragged.
  grid.set_attribute("units", "mm").value();
  file.write("run/matrix", Matrix{1, 2, {0.5, 1.5}}).value();

  auto x = file.write("run/x", std::array{0.0, 0.5, 1.0}).value();
  slab5::make_scale(x, "x").value();
  slab5::attach_scale(grid, 1, x).value();
}

bool read_values(const slab5::File& file) {
  auto flat = file.read<std::vector<double>>("run/grid").value();
  auto nested = file.read<std::vector<std::vector<int>>>("run/grid").value();
  auto array = file.read<slab5::Array<int>>("run/grid").value();  // Any rank: array.shape(), array(1, 2).
  return flat[5] == 6 && nested[1][2] == 6 && array(1, 2) == 6 && file.read<Matrix>("run/matrix").value().columns == 2;
}

void choose_types(const slab5::File& file) {
  using slab5::Datatype;
  auto half = Datatype::ieee_float(2).value();
  file.write("types/weights", std::vector<float>{0.5F, 0.1F}, {.datatype = half}).value();

  auto code = Datatype::fixed_string(8).value();
  auto position = Datatype::array(Datatype::of<double>(), {3}).value();
  auto station = Datatype::compound({{"code", code}, {"position", position}}).value();
  auto stations = file.create_dataset("types/stations", station, {.shape = {2}}).value();
  stations.write_column("code", std::array{"BFO", "KONO"}).value();
  std::puts(station.ddl().c_str());
}

/// Works on a dataset of any numbers, however large.
double sum_of(const slab5::Dataset& dataset) {
  double sum = 0;
  const auto add = [&](const slab5::Elements& batch) -> slab5::Result<void> {
    const std::span values(reinterpret_cast<const double*>(batch.bytes.data()), batch.bytes.size() / sizeof(double));
    for (const double value : values) sum += value;
    return {};
  };
  dataset.read_batches(slab5::Datatype::of<double>(), add).value();
  return sum;
}

void list(const slab5::File& file) {
  const auto describe = [](std::string_view path, const slab5::Object& object) {
    if (object.kind() != slab5::ObjectKind::dataset) return;
    auto dataset = object.as_dataset().value();
    const std::string shape = to_string(dataset.shape().value());
    std::printf("%s %s %s\n", std::string(path).c_str(), shape.c_str(), to_string(dataset.datatype().value()).c_str());
  };
  file.visit(describe).value();
}

int main() try {
  auto file = slab5::File::create("tour.h5").value();
  write_values(file);
  choose_types(file);
  list(file);
  const bool is_right = read_values(file) && sum_of(file.dataset("run/grid").value()) == 21;
  file.close().value();
  return is_right && gain_of("tour.h5").value() == 1 ? 0 : 1;
} catch (const slab5::Exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
