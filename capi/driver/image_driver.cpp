#include "capi/driver/image_driver.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <slab5/drivers.hpp>

namespace slab5::capi {
namespace {

class ImageDriver final : public Driver {
 public:
  ImageDriver(std::shared_ptr<const FileImage> image, std::size_t increment)
      : image_(std::move(image)), increment_(std::max<std::size_t>(increment, 1)) {}
  ImageDriver(const ImageDriver&) = delete;
  ImageDriver& operator=(const ImageDriver&) = delete;
  ~ImageDriver() override {
    if (memory_ != nullptr) image_->release(memory_, H5FD_FILE_IMAGE_OP_FILE_CLOSE);
  }

  Result<void> copy_image(const FileImage& source) {
    try {
      memory_ = static_cast<std::byte*>(image_->duplicate(source.bytes(), source.size(), H5FD_FILE_IMAGE_OP_FILE_OPEN));
    } catch (...) {
      return Error(ErrorCode::limit, "its image cannot be copied");
    }
    size_ = capacity_ = source.size();
    return {};
  }

  Result<void> load(Driver& file) {
    SLAB5_TRY_ASSIGN(const std::uint64_t stored, file.size());
    if (stored == 0) return {};
    // A program may refuse to resize the memory of a file that is only read.
    const auto size = static_cast<std::size_t>(stored);
    if (size == stored) memory_ = static_cast<std::byte*>(image_->allocate(size, H5FD_FILE_IMAGE_OP_FILE_OPEN));
    if (memory_ == nullptr) return Error(ErrorCode::limit, "no memory for its " + std::to_string(stored) + " bytes");
    size_ = capacity_ = size;
    return file.read(0, {memory_, size_});
  }

  /// From here on, `file` gets every change.
  void write_through_to(std::unique_ptr<Driver> file) { backing_ = std::move(file); }

  Result<void> read(std::uint64_t offset, std::span<std::byte> target) override {
    if (shows_backing()) return backing_->read(offset, target);
    const auto stored = view().subspan(static_cast<std::size_t>(std::min<std::uint64_t>(offset, size_)));
    const auto end = std::copy_n(stored.begin(), std::min(stored.size(), target.size()), target.begin());
    std::fill(end, target.end(), std::byte{0});
    return {};
  }
  Result<std::uint64_t> size() override { return shows_backing() ? backing_->size() : Result<std::uint64_t>(size_); }

  Result<void> write(std::uint64_t offset, std::span<const std::byte> bytes) override {
    SLAB5_TRY(grow_to(offset + bytes.size()));
    std::copy(bytes.begin(), bytes.end(), memory_ + offset);
    return backing_ != nullptr ? backing_->write(offset, bytes) : Result<void>();
  }
  Result<void> truncate(std::uint64_t end) override {
    SLAB5_TRY(grow_to(end));
    // The program sees all of the memory, and may take it for the file.
    std::fill(memory_ + end, memory_ + size_, std::byte{0});
    size_ = static_cast<std::size_t>(end);
    return backing_ != nullptr ? backing_->truncate(end) : Result<void>();
  }
  Result<void> reserve(std::uint64_t offset, std::uint64_t size) override {
    return offset + size > size_ ? truncate(offset + size) : Result<void>();
  }
  Result<void> sync() override { return backing_ != nullptr ? backing_->sync() : Result<void>(); }
  Result<void> lock(Lock kind) override { return backing_ != nullptr ? backing_->lock(kind) : Result<void>(); }
  [[nodiscard]] bool reads_concurrently() const override { return true; }
  [[nodiscard]] std::span<const std::byte> view() const override { return {memory_, size_}; }

 private:
  /// A file that is about to be overwritten is only looked at, and takes none of the program's memory.
  [[nodiscard]] bool shows_backing() const { return backing_ != nullptr && memory_ == nullptr; }

  Result<void> grow_to(std::uint64_t end) {
    if (end > capacity_) {
      const H5FD_file_image_callbacks_t& calls = image_->callbacks();
      const auto wanted = static_cast<std::size_t>((end + increment_ - 1) / increment_ * increment_);
      void* grown = nullptr;
      if (wanted >= end) {
        grown = calls.image_realloc != nullptr
                    ? calls.image_realloc(memory_, wanted, H5FD_FILE_IMAGE_OP_FILE_RESIZE, calls.udata)
                    : std::realloc(memory_, wanted);
      }
      if (grown == nullptr) return Error(ErrorCode::io, "its image cannot grow to " + std::to_string(end) + " bytes");
      memory_ = static_cast<std::byte*>(grown);
      std::memset(memory_ + capacity_, 0, wanted - capacity_);
      capacity_ = wanted;
    }
    size_ = std::max(size_, static_cast<std::size_t>(end));
    return {};
  }

  std::shared_ptr<const FileImage> image_;
  std::size_t increment_;
  std::unique_ptr<Driver> backing_;
  /// What lies between the size and the capacity is zero.
  std::byte* memory_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

class ImageFactory final : public DriverFactory {
 public:
  ImageFactory(const std::shared_ptr<const FileImage>& image, std::size_t increment, bool backing_file)
      : source_(image), callbacks_(image->without_bytes()), increment_(increment), backing_file_(backing_file) {}

  Result<std::unique_ptr<Driver>> open(std::string_view path, Access access) const override {
    auto driver = std::make_unique<ImageDriver>(callbacks_, increment_);
    const std::shared_ptr<const FileImage> source = source_.lock();
    const bool is_new = access == Access::create_new || access == Access::open_or_create;
    const bool is_backed = backing_file_ && access != Access::read;
    std::unique_ptr<Driver> file;
    if (!is_new && source != nullptr && source->size() > 0) {
      SLAB5_TRY(driver->copy_image(*source));
      if (is_backed) {
        SLAB5_TRY_ASSIGN(file, sec2()->open(path, Access::create_new));
        SLAB5_TRY(file->write(0, driver->view()));
      }
    } else if (!is_new || is_backed) {
      SLAB5_TRY_ASSIGN(file, sec2()->open(path, is_backed ? access : Access::read));
      if (!is_new) SLAB5_TRY(driver->load(*file));
    }
    if (is_backed) driver->write_through_to(std::move(file));
    return std::unique_ptr<Driver>(std::move(driver));
  }

 private:
  /// The file keeps its factory, and the list holds this while the file is being opened.
  std::weak_ptr<const FileImage> source_;
  std::shared_ptr<const FileImage> callbacks_;
  std::size_t increment_;
  bool backing_file_;
};

}  // namespace

DriverChoice image_factory(const std::shared_ptr<const FileImage>& image, std::size_t increment, bool backing_file) {
  return std::make_shared<ImageFactory>(image, increment, backing_file);
}

}  // namespace slab5::capi
