// xtensor's arrays in either layout, views and expressions.
#include <slab5/xtensor.hpp>
#include <xtensor/xview.hpp>

int main() {
  auto file = slab5::File::create("xtensor.h5", {.overwrite = true}).value();
  const xt::xarray<int> counts = xt::arange(24).reshape({2, 3, 4});

  const xt::xarray<int, xt::layout_type::column_major> by_column = counts;
  file.write("counts", by_column).value();  // h5py's [i, j, k] is by_column(i, j, k).
  file.write("plane", xt::view(counts, xt::all(), 1)).value();
  file.write("doubled", 2 * counts).value();
  auto copy = file.read<xt::xarray<int>>("counts").value();

  file.close().value();
  return copy == counts ? 0 : 1;
}
