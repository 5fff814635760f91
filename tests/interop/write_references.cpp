// usage: write_references FILE FORMAT. Adds references of each kind, in each format that holds it.
#include <slab5/slab5.hpp>

int main(int count, char** arguments) {
  using namespace slab5;
  if (count != 3) return 2;
  const auto file =
      File::open(arguments[1], {.mode = Mode::read_write, .format = static_cast<Format>(std::stoi(arguments[2]))})
          .value();
  const auto data = file.write("data", std::vector<std::array<int, 3>>{{10, 11, 12}, {13, 14, 15}}).value();
  data.set_attribute("units", "furlongs").value();
  std::vector<Reference> references{{}};
  for (const Selection& selection : {Selection(Hyperslab{.count = {2, 2}, .stride = {1, 2}}),
                                     Selection::points({{1, 2}, {0, 0}}), Selection::all(), Selection::none()}) {
    references.push_back(data.region_reference(selection).value());
  }
  file.write("objects", std::vector<Reference>{data.reference(), {}, file.reference()}).value();
  file.write("regions", references).value();
  file.write("sequences", std::vector<Sequence<Reference>>{{data.reference(), file.reference()}}).value();
  references.push_back(data.reference());
  references.push_back(data.attribute_reference("units").value());
  file.write("revised", references).value();
  file.close().value();
}
