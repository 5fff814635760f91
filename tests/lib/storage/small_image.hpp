// The bytes of a closed file with one dataset, "values".
#pragma once

#include <slab5/slab5.hpp>
#include <vector>

namespace slab5::test {

using Image = std::vector<std::byte>;

inline Image small_image(const FileOptions& options = {}) {
  const auto driver = std::make_shared<MemoryDriver>();
  const File file = File::create(driver, options).value();
  file.write("values", std::vector{1, 2, 3}).value();
  file.close().value();
  return {driver->view().begin(), driver->view().end()};
}

}  // namespace slab5::test
