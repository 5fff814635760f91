// Writes grid.h5, left.h5 and right.h5: selections in the file and in memory.
#include <cstdio>
#include <numeric>
#include <slab5/slab5.hpp>

/// Reads a 3 x 4 slab of a 5 x 6 array into one plane of a 7 x 7 x 3 buffer.
bool read_into_a_plane() {
  auto file = slab5::File::create("grid.h5").value();
  slab5::Array<int> numbers({5, 6});
  std::iota(numbers.begin(), numbers.end(), 0);
  auto grid = file.write("grid", numbers).value();

  slab5::Array<float> buffer({7, 7, 3});
  const slab5::Hyperslab slab{.start = {1, 2}, .count = {3, 4}};
  const slab5::Hyperslab plane{.start = {3, 0, 0}, .count = {3, 4, 1}};
  grid.read_into(buffer, slab, {.memory = plane}).value();

  const slab5::Selection rim = slab5::Hyperslab{.count = {5, 6}} - slab5::Hyperslab{.start = {1, 1}, .count = {3, 4}};
  auto outermost = grid.read<std::vector<int>>(rim).value();
  file.close().value();

  std::printf("the plane runs from %g to %g; the rim has %zu elements\n", buffer(3, 0, 0), buffer(5, 3, 0),
              outermost.size());
  return buffer(3, 0, 0) == 8 && buffer(5, 3, 0) == 23 && buffer(5, 3, 1) == 0 && outermost.size() == 18;
}

/// A selection belongs to no dataset, so one serves for many.
void write_points() {
  const auto points = slab5::Selection::points({{0, 3}, {2, 0}, {0, 1}});
  for (const char* name : {"left.h5", "right.h5"}) {
    auto file = slab5::File::create(name).value();
    auto marks = file.create_dataset<int>("marks", {.shape = {3, 4}}).value();
    marks.write(std::array{53, 59, 61}, points).value();  // In the order of the points.
    file.close().value();
  }
}

int main() {
  write_points();
  return read_into_a_plane() ? 0 : 1;
}
