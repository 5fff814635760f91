// Writes survey.h5, with references to objects and to a region, and mounts calibration.h5 in it.
#include <cstdio>
#include <slab5/slab5.hpp>

void create() {
  auto file = slab5::File::create("survey.h5").value();
  auto depths = file.write("raw/depths", std::vector<float>{3, 5, 8, 13, 21, 34}).value();
  auto place = file.create_group("calibration").value();

  file.write("index", std::vector{depths.reference(), place.reference()}).value();
  auto trench = depths.region_reference(slab5::Hyperslab{.start = {3}, .count = {3}}).value();
  file.set_attribute("trench", trench).value();
  file.close().value();

  auto calibration = slab5::File::create("calibration.h5").value();
  calibration.write("offset", 0.5).value();
  calibration.close().value();
}

int main() {
  create();
  auto file = slab5::File::open("survey.h5").value();

  auto index = file.read<std::vector<slab5::Reference>>("index").value();
  const bool is_group = file.follow(index[1]).value().kind() == slab5::ObjectKind::group;

  auto region = file.attribute<slab5::Reference>("trench").value();
  auto target = file.follow(region).value().as_dataset().value();
  auto deepest = target.read<std::vector<float>>(region.selection).value();

  file.mount("calibration", slab5::File::open("calibration.h5").value()).value();
  auto offset = file.read<double>("calibration/offset").value();
  file.unmount("calibration").value();

  std::printf("the trench starts at %g, and the offset is %g\n", deepest.front(), offset);
  const bool is_gone = !file.contains("calibration/offset").value();
  return is_group && deepest == std::vector<float>{13, 21, 34} && offset == 0.5 && is_gone ? 0 : 1;
}
