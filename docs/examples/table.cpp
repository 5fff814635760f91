// Writes table.h5: a table with strings, a factor and a logical column, and a matrix that grows. Then it edits both.
#include <cstdio>
#include <slab5/slab5.hpp>

enum class Habitat : std::uint8_t { forest = 1, meadow = 2, marsh = 10 };
SLAB5_ENUM(Habitat, forest, meadow, marsh);

struct Sighting {
  std::string species;
  Habitat habitat;
  bool ringed;
  double mass;
};
SLAB5_COMPOUND(Sighting, species, habitat, ringed, mass);

void create() {
  auto file = slab5::File::create("table.h5").value();
  const std::vector<Sighting> sightings{{"wren", Habitat::forest, true, 9.5},
                                        {"skylark", Habitat::meadow, false, 38.0},
                                        {"bittern", Habitat::marsh, false, 1200.0}};
  file.write("sightings", sightings).value();

  const std::vector<std::vector<int>> counts{{1, 2, 3}, {4, 5, 6}};
  file.write("counts", counts, {.max_shape = {slab5::unlimited, 10}, .fill = -1}).value();
  file.write("draft", "not for keeping").value();
  file.close().value();
}

int main() {
  create();
  auto file = slab5::File::open("table.h5", {.mode = slab5::Mode::read_write}).value();

  auto table = file.dataset("sightings").value();
  auto masses = table.read_column<std::vector<double>>("mass").value();
  table.write(Sighting{"whinchat", Habitat::meadow, true, 17.0}, slab5::Hyperslab{.start = {1}}).value();

  auto counts = file.dataset("counts").value();
  counts.resize({3, 4}).value();  // The new elements read as -1.
  auto grown = counts.read<slab5::Array<int>>().value();

  file.remove("draft").value();
  file.close().value();

  std::printf("the heaviest has %g g; counts[1][2] = %d and counts[2][3] = %d\n", masses[2], grown(1, 2), grown(2, 3));
  return masses[2] == 1200 && grown(1, 2) == 6 && grown(2, 3) == -1 ? 0 : 1;
}
