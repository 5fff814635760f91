// Writes live.h5 as a SWMR writer while a reader follows it. The two are usually different processes.
#include <cstdio>
#include <slab5/slab5.hpp>

int main() {
  auto file = slab5::File::create("live.h5", {.format = slab5::Format::v110}).value();
  file.create_dataset<double>("samples", {.shape = {0}, .max_shape = {slab5::unlimited}}).value();
  file.close().value();

  auto writer = slab5::File::open("live.h5", {.mode = slab5::Mode::swmr_write}).value();
  auto reader = slab5::File::open("live.h5", {.mode = slab5::Mode::swmr_read}).value();
  auto written = writer.dataset("samples").value();
  auto seen = reader.dataset("samples").value();

  written.append(std::vector{0.5, 1.5}).value();
  writer.flush().value();  // Readers see nothing before this.
  seen.refresh().value();
  const auto samples = seen.read<std::vector<double>>().value();

  std::printf("%zu samples\n", samples.size());
  writer.close().value();
  return samples == std::vector{0.5, 1.5} ? 0 : 1;
}
