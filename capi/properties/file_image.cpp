#include "capi/properties/file_image.hpp"

#include <cstdlib>
#include <cstring>

#include "capi/properties/list.hpp"

namespace slab5::capi {
namespace {

H5FD_file_image_callbacks_t with_own_udata(H5FD_file_image_callbacks_t callbacks) {
  if (callbacks.udata == nullptr) return callbacks;
  require(callbacks.udata_copy != nullptr && callbacks.udata_free != nullptr, "udata needs udata_copy and udata_free");
  callbacks.udata = callbacks.udata_copy(callbacks.udata);
  if (callbacks.udata == nullptr) fail(H5E_PLIST, H5E_CANTCOPY, "udata_copy has failed");
  return callbacks;
}

void delete_image_callbacks(const H5FD_file_image_callbacks_t* callbacks) {
  if (callbacks->udata != nullptr) callbacks->udata_free(callbacks->udata);
  delete callbacks;
}

}  // namespace

FileImage::FileImage(const H5FD_file_image_callbacks_t& callbacks)
    : callbacks_(new H5FD_file_image_callbacks_t(with_own_udata(callbacks)), delete_image_callbacks) {}

FileImage::FileImage(const FileImage* earlier, const void* bytes, std::size_t size)
    : callbacks_(earlier != nullptr ? earlier->callbacks_ : std::make_shared<const H5FD_file_image_callbacks_t>()),
      size_(size) {
  if (size > 0) bytes_ = duplicate(bytes, size, H5FD_FILE_IMAGE_OP_PROPERTY_LIST_SET);
}

FileImage::~FileImage() {
  if (bytes_ != nullptr) release(bytes_, H5FD_FILE_IMAGE_OP_PROPERTY_LIST_CLOSE);
}

void* FileImage::allocate(std::size_t size, H5FD_file_image_op_t purpose) const {
  const H5FD_file_image_callbacks_t& own = callbacks();
  return own.image_malloc != nullptr ? own.image_malloc(size, purpose, own.udata) : std::malloc(size);
}

void* FileImage::duplicate(const void* source, std::size_t size, H5FD_file_image_op_t purpose) const {
  const H5FD_file_image_callbacks_t& own = callbacks();
  void* copy = allocate(size, purpose);
  if (copy == nullptr) fail(H5E_RESOURCE, H5E_NOSPACE, "no memory for the file's image");
  if (own.image_memcpy == nullptr) return std::memmove(copy, source, size);
  if (own.image_memcpy(copy, source, size, purpose, own.udata) == copy) return copy;
  release(copy, purpose);
  fail(H5E_RESOURCE, H5E_CANTCOPY, "image_memcpy has failed");
}

void FileImage::release(void* memory, H5FD_file_image_op_t purpose) const {
  if (callbacks().image_free == nullptr) return std::free(memory);
  callbacks().image_free(memory, purpose, callbacks().udata);
}

}  // namespace slab5::capi

using namespace slab5::capi;

herr_t H5Pset_file_image(hid_t id, void* bytes, size_t size) {
  return set_in<FileAccess>(id, [&](auto& list) {
    require((bytes == nullptr) == (size == 0), "an image needs both bytes and a size");
    list.image = std::make_shared<FileImage>(list.image.get(), bytes, size);
  });
}

herr_t H5Pget_file_image(hid_t id, void** bytes, size_t* size) {
  return get_from<FileAccess>(id, [&](auto& list) {
    const std::size_t stored = list.image != nullptr ? list.image->size() : 0;
    give(size, stored);
    if (bytes == nullptr) return;
    *bytes =
        stored > 0 ? list.image->duplicate(list.image->bytes(), stored, H5FD_FILE_IMAGE_OP_PROPERTY_LIST_GET) : nullptr;
  });
}

herr_t H5Pset_file_image_callbacks(hid_t id, H5FD_file_image_callbacks_t* callbacks) {
  return set_in<FileAccess>(id, [&](auto& list) {
    require(list.image == nullptr || list.image->size() == 0, "the callbacks must be set before the image",
            H5E_SETDISALLOWED);
    list.image = std::make_shared<FileImage>(*required(callbacks, "callbacks"));
  });
}

herr_t H5Pget_file_image_callbacks(hid_t id, H5FD_file_image_callbacks_t* callbacks) {
  return get_from<FileAccess>(id, [&](auto& list) {
    required(callbacks, "callbacks");
    *callbacks = list.image != nullptr ? with_own_udata(list.image->callbacks()) : H5FD_file_image_callbacks_t{};
  });
}
