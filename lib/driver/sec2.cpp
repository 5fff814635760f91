// The sec2 driver: the operating system's file as it is.
#include <slab5/drivers.hpp>

#include "lib/driver/system.hpp"

namespace slab5 {
namespace {

class Sec2Factory final : public DriverFactory {
 public:
  Result<std::unique_ptr<Driver>> open(std::string_view path, Access access) const override {
    return internal::open_system_file(path, access);
  }
  Result<void> remove(std::string_view path) const override { return internal::remove_file(path); }
};

}  // namespace

DriverChoice sec2() { return std::make_shared<Sec2Factory>(); }

}  // namespace slab5
