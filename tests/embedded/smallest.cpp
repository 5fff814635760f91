// Writes and reads one deflated dataset: the program that slab5's size on a desktop is measured with.
#include <cstdio>
#include <numeric>
#include <slab5/slab5.hpp>

namespace {

slab5::Result<bool> round_trip(const char* path) {
  std::vector<std::int32_t> values(1000);
  std::iota(values.begin(), values.end(), 0);
  SLAB5_TRY_ASSIGN(auto file, slab5::File::create(path, {.overwrite = true}));
  SLAB5_TRY(file.write("values", values, {.filters = {slab5::deflate()}}));
  SLAB5_TRY(file.close());
  SLAB5_TRY_ASSIGN(file, slab5::File::open(path));
  SLAB5_TRY_ASSIGN(const auto found, file.read<std::vector<std::int32_t>>("values"));
  return found == values;
}

}  // namespace

int main() {
  const auto same = round_trip("smallest.h5");
  std::puts(!same ? same.error().c_str() : *same ? "same values" : "wrong values");
  return same.value_or(false) ? 0 : 1;
}
