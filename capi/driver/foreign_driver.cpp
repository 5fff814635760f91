#include "capi/driver/foreign_driver.hpp"

#include <hdf5.h>

#include <algorithm>
#include <slab5/calling_thread.hpp>
#include <vector>

#include "capi/driver/registry.hpp"
#include "capi/properties/list.hpp"

namespace slab5::capi {
namespace {

Result<void> driver_status(herr_t status, const char* action) {
  if (status >= 0) return {};
  return Error(ErrorCode::io, std::string("the program's driver has failed to ") + action);
}

class ForeignDriver final : public Driver {
 public:
  ForeignDriver(std::shared_ptr<const DriverSettings> settings, H5FD_t* file)
      : settings_(std::move(settings)), calls_(*file->cls), file_(file) {}
  ForeignDriver(const ForeignDriver&) = delete;
  ForeignDriver& operator=(const ForeignDriver&) = delete;
  ~ForeignDriver() override { calls_.close(file_); }

  Result<void> read(std::uint64_t offset, std::span<std::byte> target) override {
    if (offset + target.size() > size_) SLAB5_TRY(size());
    const auto stored =
        static_cast<std::size_t>(std::min<std::uint64_t>(target.size(), size_ - std::min(size_, offset)));
    std::fill(target.begin() + static_cast<std::ptrdiff_t>(stored), target.end(), std::byte{0});
    if (stored == 0) return {};
    SLAB5_TRY(allocate_to(offset + stored));
    return driver_status(call(calls_.read, H5FD_MEM_DEFAULT, H5P_DATASET_XFER_DEFAULT, offset, stored, target.data()),
                         "read");
  }

  Result<std::uint64_t> size() override {
    const haddr_t end = call(calls_.get_eof, H5FD_MEM_DEFAULT);
    SLAB5_TRY(driver_status(end == HADDR_UNDEF ? -1 : 0, "tell its size"));
    return size_ = end;
  }

  Result<void> write(std::uint64_t offset, std::span<const std::byte> bytes) override {
    if (bytes.empty()) return {};
    SLAB5_TRY(allocate_to(offset + bytes.size()));
    SLAB5_TRY(driver_status(
        call(calls_.write, H5FD_MEM_DEFAULT, H5P_DATASET_XFER_DEFAULT, offset, bytes.size(), bytes.data()), "write"));
    size_ = std::max<std::uint64_t>(size_, offset + bytes.size());
    return {};
  }

  Result<void> truncate(std::uint64_t end) override {
    SLAB5_TRY(size());
    // Not every driver's `truncate` makes a file longer.
    if (end >= size_) return end > size_ ? write_zeros(end - 1, end) : Result<void>();
    if (calls_.truncate == nullptr) return write_zeros(end, size_);
    SLAB5_TRY(driver_status(call(calls_.set_eoa, H5FD_MEM_DEFAULT, end), "set its end"));
    size_ = allocated_ = end;
    return driver_status(call(calls_.truncate, H5P_DATASET_XFER_DEFAULT, false), "truncate");
  }

  Result<void> sync() override {
    return driver_status(calls_.flush != nullptr ? call(calls_.flush, H5P_DATASET_XFER_DEFAULT, false) : 0, "flush");
  }
  /// A commit without syncs must reach the driver's medium too.
  Result<void> publish() override { return sync(); }

  Result<void> lock(Lock kind) override {
    if (calls_.lock == nullptr || calls_.unlock == nullptr) return {};
    const herr_t status = kind == Lock::none ? calls_.unlock(file_) : calls_.lock(file_, kind == Lock::exclusive);
    return status >= 0 ? Result<void>() : Error(ErrorCode::locked, "the program's driver has failed to lock it");
  }

  [[nodiscard]] DriverCosts costs() const override {
    return {.buffers_raw_data = (file_->feature_flags & H5FD_FEAT_DATA_SIEVE) != 0};
  }

 private:
  /// The driver may need the calling thread, as one that is written in Python does.
  template <class Callback, class... Arguments>
  std::invoke_result_t<Callback, H5FD_t*, Arguments...> call(Callback callback, Arguments... arguments) const {
    decltype(callback(file_, arguments...)) result{};
    calling_thread_.run([&] { result = callback(file_, arguments...); });
    return result;
  }

  /// A driver may refuse a transfer past the end that it has been told of.
  Result<void> allocate_to(std::uint64_t end) {
    if (end <= allocated_) return {};
    allocated_ = std::max(end, size_);
    return driver_status(call(calls_.set_eoa, H5FD_MEM_DEFAULT, allocated_), "set its end");
  }

  Result<void> write_zeros(std::uint64_t start, std::uint64_t end) {
    constexpr std::uint64_t kMostAtOnce = 65536;
    const std::vector<std::byte> zeros(static_cast<std::size_t>(std::min(end - start, kMostAtOnce)));
    for (std::uint64_t at = start; at < end; at += zeros.size()) {
      SLAB5_TRY(write(at, std::span(zeros).first(static_cast<std::size_t>(std::min(end - at, kMostAtOnce)))));
    }
    return {};
  }

  /// It keeps the driver's class alive.
  std::shared_ptr<const DriverSettings> settings_;
  const H5FD_class_t& calls_;
  H5FD_t* file_;
  CallingThread calling_thread_;
  std::uint64_t size_ = 0;
  std::uint64_t allocated_ = 0;
};

unsigned access_flags(Access access) {
  if (access == Access::read) return H5F_ACC_RDONLY;
  if (access == Access::read_write) return H5F_ACC_RDWR;
  return H5F_ACC_RDWR | H5F_ACC_CREAT | (access == Access::create_new ? H5F_ACC_EXCL : H5F_ACC_TRUNC);
}

class ForeignFactory final : public DriverFactory {
 public:
  explicit ForeignFactory(FileAccess access) : access_(std::move(access)) {}

  Result<std::unique_ptr<Driver>> open(std::string_view path, Access access) const override {
    const DriverClass& driver = access_.driver->driver();
    const H5FD_class_t& calls = *driver.foreign;  // NOLINT(bugprone-unchecked-optional-access)
    const hid_t list = add_list(H5P_FILE_ACCESS, access_);
    H5FD_t* const file = calls.open(std::string(path).c_str(), access_flags(access), list, calls.maxaddr);
    remove_id(list);
    if (file == nullptr) return Error(ErrorCode::io, "the program's driver has failed to open it");
    *file = {driver.id, &calls, 0, access_flags(access), 0, calls.maxaddr, 0, 1, 1, false};
    auto opened = std::make_unique<ForeignDriver>(access_.driver, file);
    if (calls.query != nullptr) SLAB5_TRY(driver_status(calls.query(file, &file->feature_flags), "tell its features"));
    if (calls.sb_size != nullptr && calls.sb_size(file) > 0) {
      return Error(ErrorCode::unsupported, "slab5 does not support a driver with a block of its own in the superblock");
    }
    return std::unique_ptr<Driver>(std::move(opened));
  }

 private:
  FileAccess access_;
};

}  // namespace

DriverChoice foreign_factory(const FileAccess& access) { return std::make_shared<ForeignFactory>(access); }

}  // namespace slab5::capi
