// What the factories of the operating system's files have in common.
#pragma once

#include "lib/driver/path.hpp"
#include "lib/driver/system.hpp"

namespace slab5::internal {

class SystemFactory : public DriverFactory {
 public:
  Result<std::string> lasting_name(std::string_view path) const final { return absolute_path(path); }
  Result<void> remove(std::string_view path) const override { return remove_file(path); }
};

}  // namespace slab5::internal
