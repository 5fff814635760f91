// The sec2 driver: the operating system's file as it is.
#include <slab5/drivers.hpp>

#include "lib/driver/system_factory.hpp"

namespace slab5 {
namespace {

class Sec2Factory final : public internal::SystemFactory {
 public:
  Result<std::unique_ptr<Driver>> open(std::string_view path, Access access) const override {
    return internal::open_system_file(path, access);
  }
};

}  // namespace

DriverChoice sec2() { return std::make_shared<Sec2Factory>(); }

}  // namespace slab5
