// std::mdspan, which needs C++23 and a standard library that has it.
#include <mdspan>
#include <numeric>
#include <slab5/slab5.hpp>

int main() {
  auto file = slab5::File::create("mdspan.h5", {.overwrite = true}).value();
  std::vector<double> cells(20 * 30);
  std::iota(cells.begin(), cells.end(), 0);
  std::vector<double> other(cells.size());

  const std::mdspan<double, std::dextents<int, 2>, std::layout_left> by_column(cells.data(), 20, 30);
  auto dataset = file.write("grid", by_column).value();
  const std::mdspan by_row(other.data(), 20, 30);
  dataset.read_into(by_row).value();

  file.close().value();
  return by_row[3, 7] == by_column[3, 7] && by_row[19, 0] == 19 ? 0 : 1;
}
