// The driver for one file of the operating system, whichever system that is.
#pragma once

#include "lib/driver/system.hpp"
#include "lib/thread/mutex.hpp"

namespace slab5::internal {

/// Adds two things to a NativeFile. It remembers how long the file is, and so tells a file that something else has
/// truncated from one that was never longer. And it replaces a file with a staged one.
class SystemDriver : public Driver {
 public:
  SystemDriver(std::unique_ptr<NativeFile> file, Access access)
      : file_(std::move(file)), is_writer_(access != Access::read) {}

  Result<void> read(std::uint64_t offset, MutableBytes target) final;
  Result<std::uint64_t> size() final;
  Result<void> lock(Lock kind) final;
  [[nodiscard]] bool reads_concurrently() const override { return true; }
  [[nodiscard]] std::string identity() const final { return file_->identity(); }
  [[nodiscard]] int descriptor() const final { return file_->descriptor(); }

#if SLAB5_WRITE
  Result<void> write(std::uint64_t offset, Bytes bytes) final;
  Result<void> truncate(std::uint64_t size) final;
  Result<void> reserve(std::uint64_t offset, std::uint64_t size) final;
  Result<void> sync() override;
  void start_sync() final { file_->start_sync(); }
  [[nodiscard]] bool writes_pages_whole() const override { return kFavoursSpeed && file_->writes_pages_whole(); }
  Result<bool> stage() final;
  Result<void> prepare_to_publish(OldContent old) final;
  Result<void> publish() override;
#endif

 protected:
  [[nodiscard]] NativeFile& file() const { return *file_; }

  // The stdio driver moves its bytes in another way.
  virtual Result<std::size_t> read_file(std::uint64_t offset, MutableBytes target) {
    return file_->read(offset, target);
  }
#if SLAB5_WRITE
  virtual Result<void> write_file(std::uint64_t offset, Bytes bytes) { return file_->write(offset, bytes); }
  /// Called before file() becomes another one.
  virtual void leave_file() {}

 private:
  /// For an old file that no rename can replace, or not without changing its owner or attributes.
  Result<void> copy_over_old_file();
  Result<void> sync_if_synced(NativeFile& file) const { return was_synced_ ? file.sync() : Result<void>(); }

  /// The file that the staged one will replace.
  std::unique_ptr<NativeFile> old_file_;
  /// A staged file that has been synced is published so that it survives a power cut.
  bool was_synced_ = false;
  bool is_prepared_ = false;
#endif

 private:
  std::unique_ptr<NativeFile> file_;
  /// The file is at least this long, unless something else has truncated it.
  std::uint64_t known_size_ = 0;
  /// A SWMR reader asks for the size while its other threads read.
  Mutex size_mutex_;
  Lock lock_ = Lock::none;
  bool is_writer_;
};

/// The factory of the sec2, stdio and core drivers.
class SystemFactory final : public DriverFactory {
 public:
  using Opener = Result<std::unique_ptr<Driver>> (*)(const Location& location, Access access);
  /// Whether the drivers' changes reach the disk. If not, remove() leaves it alone too.
  enum class Changes : std::uint8_t { on_disk, in_memory };

  explicit SystemFactory(Opener opener, Changes changes = Changes::on_disk) : opener_(opener), changes_(changes) {}

  Result<std::unique_ptr<Driver>> open(std::string_view path, Access access) const override {
    return opener_({path, base_}, access);
  }
  Result<void> remove(std::string_view path) const override {
    return changes_ == Changes::on_disk ? remove_file({path, base_}) : Result<void>();
  }
  [[nodiscard]] DriverChoice in_directory(std::string_view path) const override;

 private:
  Opener opener_;
  Changes changes_;
  std::shared_ptr<const Directory> base_;
};

Result<std::unique_ptr<Driver>> open_system_driver(const Location& location, Access access);

}  // namespace slab5::internal
