// The image of a file that an access list holds, and the program's callbacks for its memory.
#pragma once

#include <H5FDpublic.h>

#include <memory>

namespace slab5::capi {

/// It never changes, and copies of a list share it, so the callbacks see no H5FD_FILE_IMAGE_OP_PROPERTY_LIST_COPY.
class FileImage {
 public:
  /// No bytes yet. It keeps a copy of the callbacks' `udata`.
  explicit FileImage(const H5FD_file_image_callbacks_t& callbacks);
  /// A copy of `bytes`, with the callbacks of `earlier`, which may be null.
  FileImage(const FileImage* earlier, const void* bytes, std::size_t size);
  FileImage(const FileImage&) = delete;
  FileImage& operator=(const FileImage&) = delete;
  ~FileImage();

  [[nodiscard]] const void* bytes() const { return bytes_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const H5FD_file_image_callbacks_t& callbacks() const { return *callbacks_; }

  /// The callbacks alone, which is all that an open file keeps: the bytes must end with the program's last list.
  [[nodiscard]] std::shared_ptr<const FileImage> without_bytes() const {
    return std::make_shared<FileImage>(this, nullptr, 0);
  }

  /// Room for `size` bytes, a copy of them, and the end of either, by the callbacks or else by the C library.
  [[nodiscard]] void* allocate(std::size_t size, H5FD_file_image_op_t purpose) const;
  void* duplicate(const void* source, std::size_t size, H5FD_file_image_op_t purpose) const;
  void release(void* memory, H5FD_file_image_op_t purpose) const;

 private:
  std::shared_ptr<const H5FD_file_image_callbacks_t> callbacks_;
  void* bytes_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace slab5::capi
