#include "frame/new_file.hpp"

#include <slab5/drivers.hpp>
#include <slab5/unnamed_file.hpp>

namespace slab5::tool {

Result<void> NewFile::open(bool overwrite) {
  return is_standard_output() ? Result<void>() : located(open_driver(overwrite));
}

Result<void> NewFile::open_driver(bool overwrite) {
#if SLAB5_WRITE
  auto created = create_unnamed_file(path_);
#else
  Result<std::unique_ptr<Driver>> created = Error(ErrorCode::read_only, "this build writes only to standard output");
#endif
  if (created) {
    driver_ = std::move(*created);
    return {};
  }
  if (created.error().code() != ErrorCode::exists) return created.error();
  if (!overwrite) return Error(ErrorCode::exists, "it exists; --overwrite replaces it");
  SLAB5_TRY_ASSIGN(driver_, sec2()->open(path_, Access::read_write));
  // This keeps it from replacing an HDF5 file that is open, such as the command's own input.
  if (Result<void> locked = driver_->lock(Lock::exclusive); !locked && locked.error().code() == ErrorCode::locked) {
    return locked;
  }
  SLAB5_TRY_ASSIGN(is_staged_, driver_->stage());
  return is_staged_ ? Result<void>() : driver_->truncate(0);
}

Result<void> NewFile::reserve(std::uint64_t size) {
  return is_standard_output() || !is_staged_ ? Result<void>() : located(driver_->reserve(0, size));
}

Result<void> NewFile::write(std::uint64_t offset, std::span<const std::byte> bytes) {
  if (DeferredInterruption::is_pending()) return Error(ErrorCode::cancelled, "interrupted");
  const std::lock_guard lock(mutex_);
  if (!is_standard_output()) return located(driver_->write(offset, bytes));
  return (out_ << std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size())).status();
}

Result<void> NewFile::append(std::string_view text) {
  SLAB5_TRY(write(appended_, std::as_bytes(std::span(text))));
  appended_ += text.size();
  return {};
}

Result<void> NewFile::finish() { return is_standard_output() ? Result<void>() : located(driver_->publish()); }

}  // namespace slab5::tool
