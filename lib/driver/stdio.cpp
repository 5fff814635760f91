// The stdio driver: a file through the C library's streams.
#include <algorithm>
#include <slab5/drivers.hpp>

#include "format/base/bytes.hpp"
#include "lib/driver/errno_error.hpp"
#include "lib/driver/system_factory.hpp"

namespace slab5 {
namespace internal {
namespace {

class StdioDriver final : public Driver {
 public:
  explicit StdioDriver(SystemStream opened) : stream_(opened.stream), file_(std::move(opened.file)) {}
  StdioDriver(const StdioDriver&) = delete;
  StdioDriver& operator=(const StdioDriver&) = delete;
  ~StdioDriver() override { std::fclose(stream_); }

  Result<void> read(std::uint64_t offset, MutableBytes target) override {
    if (target.empty()) return {};
    SLAB5_TRY(seek_stream(stream_, offset));
    std::clearerr(stream_);
    const std::size_t count = std::fread(target.data(), 1, target.size(), stream_);
    if (std::ferror(stream_) != 0) return errno_error("read");
    std::fill(target.begin() + static_cast<std::ptrdiff_t>(count), target.end(), std::byte{0});
    return {};
  }
  Result<std::uint64_t> size() override {
    SLAB5_TRY_ASSIGN(const std::uint64_t size, file_->size());
    SLAB5_TRY(seek_stream(stream_, size));  // The two share one position.
    return size;
  }
  Result<void> write(std::uint64_t offset, Bytes bytes) override {
    if (bytes.empty()) return {};
    SLAB5_TRY(seek_stream(stream_, offset));
    if (std::fwrite(bytes.data(), 1, bytes.size(), stream_) != bytes.size()) return errno_error("write");
    return {};
  }
  Result<void> truncate(std::uint64_t size) override { return file_->truncate(size); }
  Result<void> sync() override { return file_->sync(); }
  Result<void> lock(Lock kind) override { return file_->lock(kind); }

 private:
  std::FILE* stream_;
  std::unique_ptr<Driver> file_;
};

class StdioFactory final : public SystemFactory {
 public:
  Result<std::unique_ptr<Driver>> open(std::string_view path, Access access) const override {
    SLAB5_TRY_ASSIGN(SystemStream opened, open_system_stream(path, access));
    // The storage layer has its own buffers, and a commit must know that a write has reached the system.
    std::setvbuf(opened.stream, nullptr, _IONBF, 0);
    return std::make_unique<StdioDriver>(std::move(opened));
  }
};

}  // namespace
}  // namespace internal

DriverChoice stdio() { return std::make_shared<internal::StdioFactory>(); }

}  // namespace slab5
