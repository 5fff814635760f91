// Writes scan.h5 and reads a part of it again.
#include <cstdio>
#include <slab5/slab5.hpp>

int main() {
  auto file = slab5::File::create("scan.h5").value();  // value() throws; SLAB5_TRY needs no exceptions.
  auto log = file.create_dataset<float>("run/log", {.shape = {0}, .max_shape = {slab5::unlimited}}).value();
  log.append(std::vector{20.5F, 20.7F, 21.0F}).value();
  log.set_attribute("units", "degC").value();
  file.flush().value();  // From here on, not even a power cut loses it.

  auto last = log.read<double>(slab5::Hyperslab{.start = {2}}).value();
  std::printf("%g %s\n", last, log.attribute<std::string>("units").value().c_str());
}
