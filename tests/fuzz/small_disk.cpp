#include "tests/fuzz/small_disk.hpp"

#include "format/base/bytes.hpp"

namespace slab5::fuzz {
namespace {

/// Every member that exists starts with the same content.
class SmallDisks final : public DriverFactory {
 public:
  SmallDisks(std::span<const std::byte> content, unsigned existing) : content_(content), existing_(existing) {}

  Result<std::unique_ptr<Driver>> open(std::string_view /*path*/, Access access) const override {
    constexpr unsigned kMostMembers = 8;
    const bool exists = opened_ < existing_;
    if (!exists && access != Access::open_or_create) return Error(ErrorCode::not_found, "no such disk");
    if (++opened_ > kMostMembers) return Error(ErrorCode::io, "no more disks");
    return std::make_unique<SmallDisk>(exists ? content_ : std::span<const std::byte>());
  }

 private:
  std::span<const std::byte> content_;
  unsigned existing_;
  mutable unsigned opened_ = 0;
};

}  // namespace

std::shared_ptr<Driver> disk_with(std::span<const std::byte> file) {
  const auto names = [&](std::string_view driver) {
    return internal::as_text(file).find(driver) != std::string_view::npos;
  };
  DriverChoice set;
  if (names("NCSAfami")) set = family({.members = std::make_shared<SmallDisks>(file, 1)});
  if (names("NCSAmult")) set = split({.members = std::make_shared<SmallDisks>(file, 3)});
  if (!set) return std::make_shared<SmallDisk>(file);
  return set->open("%d", Access::read_write).value();
}

}  // namespace slab5::fuzz
