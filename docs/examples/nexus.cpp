// Writes a NeXus detector run: the frames in part_0.h5 and part_1.h5, and master.h5, which shows them as one stack.
#include <cstdio>
#include <slab5/slab5.hpp>

constexpr int kParts = 2;
constexpr int kFramesInPart = 3;
constexpr int kSide = 16;

slab5::Group nexus_group(const slab5::Group& parent, std::string_view name, std::string_view nx_class) {
  auto group = parent.create_group(name).value();
  group.set_attribute("NX_class", nx_class).value();
  return group;
}

std::string part_name(int part) { return "part_" + std::to_string(part) + ".h5"; }

void record(int part) {
  auto file = slab5::File::create(part_name(part)).value();
  auto data = nexus_group(nexus_group(file, "entry", "NXentry"), "data", "NXdata");
  const slab5::DatasetOptions growing{.shape = {0, kSide, kSide}, .max_shape = {slab5::unlimited, kSide, kSide}};
  auto stack = data.create_dataset<std::int32_t>("data", growing).value();
  for (int frame = 0; frame < kFramesInPart; ++frame) {
    const std::vector<std::uint16_t> counts(kSide * kSide, static_cast<std::uint16_t>(60000 + 100 * part + frame));
    stack.append(counts).value();
    file.flush().value();  // From here on the frame survives a crash.
  }
  file.close().value();
}

void write_master() {
  auto file = slab5::File::create("master.h5").value();
  auto entry = nexus_group(file, "entry", "NXentry");
  auto detector = nexus_group(nexus_group(entry, "instrument", "NXinstrument"), "detector", "NXdetector");
  detector.write("distance", 0.25).value().set_attribute("units", "m").value();
  auto data = nexus_group(entry, "data", "NXdata");
  data.set_attribute("signal", "data").value();

  slab5::DatasetOptions whole{.shape = {kParts * kFramesInPart, kSide, kSide}, .fill = -1};
  for (int part = 0; part < kParts; ++part) {
    data.create_external_link("data_" + std::to_string(part), part_name(part), "/entry/data/data").value();
    const slab5::Hyperslab place{.start = {part * kFramesInPart, 0, 0}, .count = {kFramesInPart, kSide, kSide}};
    whole.virtual_mappings.push_back({.selection = place, .file = part_name(part), .dataset = "/entry/data/data"});
  }
  detector.create_hard_link("data", data.create_dataset<std::int32_t>("data", whole).value()).value();
  file.close().value();
}

int main() {
  for (int part = 0; part < kParts; ++part) record(part);
  write_master();

  auto file = slab5::File::open("master.h5").value();
  auto stack = file.read<slab5::Array<int>>("entry/data/data").value();
  auto linked = file.read<slab5::Array<int>>("entry/data/data_1").value();
  std::printf("the stack has the shape %s, and ends with %d\n", to_string(stack.shape()).c_str(), stack(5, 15, 15));
  return stack(5, 15, 15) == 60102 && linked(0, 0, 0) == 60100 ? 0 : 1;
}
