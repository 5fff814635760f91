// Appends to a deflated dataset and reads it: the program that the logger profile's size on a desktop is measured with.
#include <cstdio>
#include <slab5/slab5.hpp>

namespace {

slab5::Result<bool> round_trip(const char* path) {
  std::vector<std::int32_t> values;
  SLAB5_TRY_ASSIGN(auto file, slab5::File::create(path, {.overwrite = true}));
  SLAB5_TRY_ASSIGN(const auto log,
                   file.create_dataset<std::int32_t>(
                       "values", {.shape = {0}, .max_shape = {slab5::unlimited}, .filters = {slab5::deflate()}}));
  for (std::int32_t value = 0; value < 100000; ++value) SLAB5_TRY(log.append(values.emplace_back(value)));
  SLAB5_TRY(file.close());
  SLAB5_TRY_ASSIGN(file, slab5::File::open(path));
  const auto found = file.read<std::vector<std::int32_t>>("values");
  if (!found) return found.error();
  return *found == values;
}

}  // namespace

int main() {
  const auto same = round_trip("appended.h5");
  std::puts(!same ? same.error().c_str() : *same ? "same values" : "wrong values");
  return same.value_or(false) ? 0 : 1;
}
