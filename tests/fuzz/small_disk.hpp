// A file in memory that is full at a few mebibytes, so that no edit of a fuzzer's can take long.
#pragma once

#include <slab5/drivers.hpp>

namespace slab5::fuzz {

class SmallDisk final : public Driver {
 public:
  explicit SmallDisk(std::span<const std::byte> image = {}) : memory_(image) {}

  Result<void> read(std::uint64_t offset, std::span<std::byte> target) override { return memory_.read(offset, target); }
  Result<std::uint64_t> size() override { return memory_.size(); }
  Result<void> write(std::uint64_t offset, std::span<const std::byte> bytes) override {
    return offset > kCapacity || bytes.size() > kCapacity - offset ? full() : memory_.write(offset, bytes);
  }
  Result<void> truncate(std::uint64_t size) override { return size > kCapacity ? full() : memory_.truncate(size); }

  [[nodiscard]] std::span<const std::byte> image() const { return memory_.view(); }

 private:
  static constexpr std::uint64_t kCapacity = 4U << 20U;

  static Result<void> full() { return Error(ErrorCode::io, "the disk is full"); }

  MemoryDriver memory_;
};

/// A disk with this file on it. If the file says that it belongs to a family or a multi file, a set of a few disks.
std::shared_ptr<Driver> disk_with(std::span<const std::byte> file);

}  // namespace slab5::fuzz
