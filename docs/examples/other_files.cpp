// Writes master.h5, which shows the frames of two other files, keeps a mask in a plain one, and has a dimension scale.
#include <slab5/slab5.hpp>

int main() {
  for (const int part : {0, 1}) {
    auto source = slab5::File::create("part_" + std::to_string(part) + ".h5").value();
    source.write("frames", std::vector<int>(6, part + 1), {.shape = {2, 3}}).value();
    source.close().value();
  }

  auto file = slab5::File::create("master.h5", {.external = {.raw_directory = "."}}).value();
  file.create_external_link("first", "part_0.h5", "/frames").value();

  const slab5::VirtualMapping second_half{
      .selection = slab5::Hyperslab{.start = {2, 0}, .count = {2, 3}}, .file = "part_1.h5", .dataset = "frames"};
  auto half =
      file.create_dataset<int>("half", {.shape = {4, 3}, .fill = -1, .virtual_mappings = {second_half}}).value();

  const slab5::Hyperslab pairs{.count = {slab5::unlimited, 1}, .stride = {2, 1}, .block = {2, 3}};
  const slab5::DatasetOptions series{
      .shape = {0, 3}, .max_shape = {slab5::unlimited, 3}, .virtual_mappings = {{pairs, "part_%b.h5", "frames"}}};
  auto all = file.create_dataset<int>("all", series).value();  // Its shape is (4,3).

  file.write("mask", std::vector<std::uint8_t>{1, 0, 1}, {.external_files = {{.name = "mask.raw"}}}).value();

  auto time = file.write("time", std::vector{0.0, 0.5, 1.0, 1.5}).value();
  slab5::make_scale(time, "time").value();
  slab5::attach_scale(half, 0, time).value();
  slab5::set_axis_label(half, 1, "pixel").value();

  const bool is_whole = all.shape().value() == slab5::Shape{4, 3};
  file.close().value();
  return is_whole ? 0 : 1;
}
