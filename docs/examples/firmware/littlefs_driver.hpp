// A slab5 driver for littlefs 2.
#pragma once

#include <lfs.h>

#include <algorithm>
#include <slab5/driver.hpp>
#include <vector>

class LittleFsFile final : public slab5::Driver {
 public:
  explicit LittleFsFile(lfs_t& lfs) : lfs_(&lfs), cache_(lfs.cfg->cache_size) { config_.buffer = cache_.data(); }
  LittleFsFile(const LittleFsFile&) = delete;
  LittleFsFile& operator=(const LittleFsFile&) = delete;
  ~LittleFsFile() override {
    if (!is_open_) return;
    // Closing syncs, unless the file has this flag. What slab5 has not synced may be half of a commit.
    file_.flags |= LFS_F_ERRED;
    lfs_file_close(lfs_, &file_);
  }

  slab5::Result<void> open(const char* path, int flags) {
    const int result = lfs_file_opencfg(lfs_, &file_, path, flags, &config_);
    if (result == LFS_ERR_NOENT) return slab5::Error(slab5::ErrorCode::not_found, "no such file");
    if (result == LFS_ERR_EXIST) return slab5::Error(slab5::ErrorCode::exists, "the file exists");
    is_open_ = result == LFS_ERR_OK;
    return run([&] { return result; });
  }

  slab5::DriverCosts costs() const override { return {.syncs_atomically = true}; }
  slab5::Result<std::uint64_t> size() override {
    lfs_soff_t size = 0;
    SLAB5_TRY(run([&] { return size = lfs_file_size(lfs_, &file_); }));
    return static_cast<std::uint64_t>(size);
  }
  slab5::Result<void> read(std::uint64_t offset, std::span<std::byte> target) override {
    lfs_ssize_t count = 0;
    SLAB5_TRY(seek(offset));
    SLAB5_TRY(run([&] { return count = lfs_file_read(lfs_, &file_, target.data(), narrow(target.size())); }));
    std::fill(target.begin() + count, target.end(), std::byte{0});
    return {};
  }
  slab5::Result<void> write(std::uint64_t offset, std::span<const std::byte> bytes) override {
    SLAB5_TRY(seek(offset));
    return run([&] { return lfs_file_write(lfs_, &file_, bytes.data(), narrow(bytes.size())); });
  }
  slab5::Result<void> truncate(std::uint64_t size) override {
    return run([&] { return lfs_file_truncate(lfs_, &file_, narrow(size)); });
  }
  slab5::Result<void> sync() override {
    return run([&] { return lfs_file_sync(lfs_, &file_); });
  }

 private:
  /// littlefs refuses what this gives for a number that is too large.
  static lfs_size_t narrow(std::uint64_t number) {
    return static_cast<lfs_size_t>(std::min<std::uint64_t>(number, std::uint64_t{LFS_FILE_MAX} + 1));
  }
  /// Once a call has failed all later ones do, since a sync would then report success and store nothing.
  slab5::Result<void> run(slab5::FunctionRef<std::int32_t()> call) {
    if (error_ == 0) error_ = std::min<std::int32_t>(call(), 0);
    if (error_ == 0) return {};
    return slab5::Error(slab5::ErrorCode::io, "littlefs failed").with_system_code(-error_);
  }
  slab5::Result<void> seek(std::uint64_t offset) {
    return run([&] { return lfs_file_seek(lfs_, &file_, static_cast<lfs_soff_t>(narrow(offset)), LFS_SEEK_SET); });
  }

  lfs_t* lfs_;
  std::vector<std::uint8_t> cache_;
  lfs_file_config config_{};
  lfs_file_t file_{};
  std::int32_t error_ = 0;
  bool is_open_ = false;
};

class LittleFs final : public slab5::DriverFactory {
 public:
  explicit LittleFs(lfs_t& lfs) : lfs_(&lfs) {}

  slab5::Result<std::unique_ptr<slab5::Driver>> open(std::string_view path, slab5::Access access) const override {
    int flags = access == slab5::Access::read ? LFS_O_RDONLY : LFS_O_RDWR;
    if (access == slab5::Access::open_or_create) flags |= LFS_O_CREAT;
    if (access == slab5::Access::create_new) flags |= LFS_O_CREAT | LFS_O_EXCL;
    auto file = std::make_unique<LittleFsFile>(*lfs_);
    SLAB5_TRY(file->open(std::string(path).c_str(), flags));
    return std::unique_ptr<slab5::Driver>(std::move(file));
  }

 private:
  lfs_t* lfs_;
};
