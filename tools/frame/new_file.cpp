#include "frame/new_file.hpp"

#include <cstdio>
#include <slab5/drivers.hpp>

namespace slab5::tool {

NewFile::~NewFile() {
  driver_.reset();
  if (must_be_removed_) static_cast<void>(std::remove(path_.c_str()));
}

Result<void> NewFile::open(bool overwrite) {
  return is_standard_output() ? Result<void>() : located(open_driver(overwrite));
}

Result<void> NewFile::open_driver(bool overwrite) {
  auto created = sec2()->open(path_, Access::create_new);
  if (created) {
    driver_ = std::move(*created);
    must_be_removed_ = true;
    return {};
  }
  if (created.error().code() != ErrorCode::exists) return created.error();
  if (!overwrite) return Error(ErrorCode::exists, "it exists; --overwrite replaces it");
  SLAB5_TRY_ASSIGN(driver_, sec2()->open(path_, Access::read_write));
  // This keeps it from replacing an HDF5 file that is open, such as the command's own input.
  if (Result<void> locked = driver_->lock(Lock::exclusive); !locked && locked.error().code() == ErrorCode::locked) {
    return locked;
  }
  SLAB5_TRY_ASSIGN(const bool is_staged, driver_->stage());
  return is_staged ? Result<void>() : driver_->truncate(0);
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

Result<void> NewFile::finish() {
  if (!is_standard_output()) SLAB5_TRY(located(driver_->publish()));
  must_be_removed_ = false;
  return {};
}

}  // namespace slab5::tool
