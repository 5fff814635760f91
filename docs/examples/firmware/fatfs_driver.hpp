// A slab5 driver for FatFs R0.12 or later, with FF_FS_MINIMIZE 0 and paths of char.
#pragma once

#include <ff.h>

#include <algorithm>
#include <slab5/driver.hpp>

class FatFsFile final : public slab5::Driver {
 public:
  /// Opens the file for editing, and makes an empty one if there is none.
  static slab5::Result<std::shared_ptr<FatFsFile>> open(const char* path) {
    auto driver = std::make_shared<FatFsFile>();
    SLAB5_TRY(check(f_open(&driver->file_, path, FA_READ | FA_WRITE | FA_OPEN_ALWAYS)));
    // A power cut just after a truncation leaves fewer clusters than the size needs. Seeking to the end adds them.
    SLAB5_TRY(driver->seek(f_size(&driver->file_)));
    return driver;
  }
  FatFsFile() = default;
  FatFsFile(const FatFsFile&) = delete;
  FatFsFile& operator=(const FatFsFile&) = delete;
  ~FatFsFile() override { f_close(&file_); }

  slab5::DriverCosts costs() const override { return {.bytes_per_request = FF_MIN_SS, .sector_size = FF_MIN_SS}; }
  slab5::Result<std::uint64_t> size() override { return f_size(&file_); }
  slab5::Result<void> sync() override { return check(f_sync(&file_)); }

  slab5::Result<void> read(std::uint64_t offset, std::span<std::byte> target) override {
    UINT count = 0;
    // Seeking past the end would make the file longer.
    if (offset < f_size(&file_)) {
      SLAB5_TRY(seek(offset));
      SLAB5_TRY(check(f_read(&file_, target.data(), static_cast<UINT>(target.size()), &count)));
    }
    std::fill(target.begin() + count, target.end(), std::byte{0});
    return {};
  }

  // With a sector size slab5 leaves no gaps and only cuts, so the file never gets clusters with old bytes in them.
  slab5::Result<void> write(std::uint64_t offset, std::span<const std::byte> bytes) override {
    UINT count = 0;
    SLAB5_TRY(seek(offset));
    SLAB5_TRY(check(f_write(&file_, bytes.data(), static_cast<UINT>(bytes.size()), &count)));
    return count == bytes.size() ? slab5::Result<void>() : full();
  }
  slab5::Result<void> truncate(std::uint64_t size) override {
    SLAB5_TRY(seek(size));
    return check(f_truncate(&file_));
  }

 private:
  static slab5::Error full() { return {slab5::ErrorCode::io, "the card or the file is full"}; }
  static slab5::Result<void> check(FRESULT result) {
    if (result == FR_OK) return {};
    return slab5::Error(slab5::ErrorCode::io, "FatFs failed").with_system_code(result);
  }
  slab5::Result<void> seek(std::uint64_t offset) {
    SLAB5_TRY(check(f_lseek(&file_, static_cast<FSIZE_t>(offset))));
    return f_tell(&file_) == offset ? slab5::Result<void>() : full();
  }

  FIL file_{};
};
