// What a driver that only reads answers to the rest.
#include <slab5/driver.hpp>

namespace slab5 {

Result<void> Driver::write(std::uint64_t /*offset*/, std::span<const std::byte> /*bytes*/) {
  return Error(ErrorCode::read_only, "its driver cannot write");
}

Result<void> Driver::truncate(std::uint64_t /*size*/) {
  return Error(ErrorCode::read_only, "its driver cannot set the size");
}

}  // namespace slab5
