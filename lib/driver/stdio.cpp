// The stdio driver: a file through the C library's streams.
#include <slab5/drivers.hpp>

#include "lib/driver/errno_error.hpp"
#include "lib/driver/system_driver.hpp"

namespace slab5 {
namespace internal {
namespace {

class StdioDriver final : public SystemDriver {
 public:
  using SystemDriver::SystemDriver;

  [[nodiscard]] bool reads_concurrently() const override { return false; }

 private:
  struct StreamCloser {
    void operator()(std::FILE* stream) const { std::fclose(stream); }
  };

  Result<std::size_t> read_file(std::uint64_t offset, MutableBytes target) override {
    if (target.empty()) return std::size_t{0};
    SLAB5_TRY(seek(offset));
    const std::size_t count = std::fread(target.data(), 1, target.size(), stream_.get());
    if (std::ferror(stream_.get()) != 0) return errno_error("read");
    return count;
  }

#if SLAB5_WRITE
  Result<void> write_file(std::uint64_t offset, Bytes bytes) override {
    SLAB5_TRY(seek(offset));
    if (std::fwrite(bytes.data(), 1, bytes.size(), stream_.get()) != bytes.size()) return errno_error("write");
    return {};
  }
  [[nodiscard]] bool writes_pages_whole() const override { return false; }
  void leave_file() override { stream_.reset(); }
#endif

  Result<void> seek(std::uint64_t offset) {
    if (stream_ == nullptr) {
      SLAB5_TRY_ASSIGN(std::FILE* const stream, file().open_stream());
      stream_.reset(stream);
      // The storage layer has its own buffers, and a commit must know that a write has reached the system.
      std::setvbuf(stream, nullptr, _IONBF, 0);
    }
    std::clearerr(stream_.get());
    return seek_stream(stream_.get(), offset);
  }

  std::unique_ptr<std::FILE, StreamCloser> stream_;
};

Result<std::unique_ptr<Driver>> open_stdio_driver(const Location& location, Access access) {
  SLAB5_TRY_ASSIGN(auto file, open_native_file(location, access));
  return std::make_unique<StdioDriver>(std::move(file), access);
}

}  // namespace
}  // namespace internal

DriverChoice stdio() { return std::make_shared<internal::SystemFactory>(internal::open_stdio_driver); }

}  // namespace slab5
