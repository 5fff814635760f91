#include "lib/driver/system_driver.hpp"

#include <algorithm>
#include <slab5/drivers.hpp>
#include <vector>

#include "format/base/arithmetic.hpp"
#include "format/base/failure.hpp"

namespace slab5 {
namespace internal {
namespace {

Error truncated_while_open(std::uint64_t old_size) {
  return fail(ErrorCode::damaged, {"it was truncated while it was open; it had ", old_size, " bytes"});
}

}  // namespace

Result<void> SystemDriver::read(std::uint64_t offset, MutableBytes target) {
  SLAB5_TRY_ASSIGN(const std::size_t count, read_file(offset, target));
  if (count == target.size()) return {};
  std::fill(target.begin() + static_cast<std::ptrdiff_t>(count), target.end(), std::byte{0});
  const Guard guard(size_mutex_);
  return offset + count < known_size_ ? truncated_while_open(known_size_) : Result<void>();
}

Result<std::uint64_t> SystemDriver::size() {
  SLAB5_TRY_ASSIGN(const std::uint64_t size, file_->size());
  const Guard guard(size_mutex_);
  // A reader may see a SWMR writer cut off its journal, which is no loss.
  if (is_writer_ && size < known_size_) return truncated_while_open(known_size_);
  known_size_ = std::max(known_size_, size);
  return size;
}

Result<void> SystemDriver::lock(Lock kind) {
  SLAB5_TRY(file_->lock(kind));
  // Until now another writer was free to shorten the file.
  if (lock_ == Lock::none) known_size_ = 0;
  lock_ = kind;
#if SLAB5_WRITE
  if (old_file_ != nullptr) return old_file_->lock(kind);
#endif
  return {};
}

#if SLAB5_WRITE

Result<void> SystemDriver::write(std::uint64_t offset, Bytes bytes) {
  if (bytes.empty()) return {};
  const std::uint64_t end = checked_add(offset, bytes.size());
  // Writing at the end would give a truncated file its length back, with zeros in place of what was lost.
  if (end >= known_size_ && known_size_ > 0) SLAB5_TRY(size());
  SLAB5_TRY(write_file(offset, bytes));
  known_size_ = std::max(known_size_, end);
  return {};
}

Result<void> SystemDriver::truncate(std::uint64_t size) {
  if (size > 0) SLAB5_TRY(this->size());
  SLAB5_TRY(file_->truncate(size));
  known_size_ = size;
  return {};
}

Result<void> SystemDriver::reserve(std::uint64_t offset, std::uint64_t size) {
  SLAB5_TRY(this->size());
  SLAB5_TRY_ASSIGN(const bool is_reserved, file_->reserve(offset, size));
  if (!is_reserved) return Driver::reserve(offset, size);
  known_size_ = std::max(known_size_, offset + size);
  return {};
}

Result<void> SystemDriver::sync() {
  was_synced_ = true;
  return file_->sync();
}

Result<bool> SystemDriver::stage() {
  if (old_file_ != nullptr) {
    SLAB5_TRY(truncate(0));
    return true;
  }
  SLAB5_TRY_ASSIGN(std::unique_ptr<NativeFile> staged, file_->stage_replacement());
  if (staged == nullptr) return false;
  if (lock_ != Lock::none) SLAB5_TRY(staged->lock(lock_));
  leave_file();
  old_file_ = std::exchange(file_, std::move(staged));
  known_size_ = 0;
  was_synced_ = false;
  return true;
}

Result<void> SystemDriver::prepare_to_publish(OldContent old) {
  if (old_file_ == nullptr) return {};
  const bool can_be_renamed = file_->inherit_attributes(*old_file_);
  SLAB5_TRY(file_->set_kept(true));
  SLAB5_TRY(sync_if_synced(*file_));
  is_prepared_ = true;
  if (old == OldContent::stays) return {};
  if (can_be_renamed && file_->free_name(*old_file_)) return sync_if_synced(*file_);
  // Copying over it would start with this, too.
  SLAB5_TRY(old_file_->truncate(0));
  return sync_if_synced(*old_file_);
}

Result<void> SystemDriver::publish() {
  if (old_file_ != nullptr) {
    SLAB5_TRY_ASSIGN(const bool renamed,
                     file_->inherit_attributes(*old_file_) ? file_->take_name(old_file_.get()) : Result<bool>(false));
    if (!renamed) SLAB5_TRY(copy_over_old_file());
    old_file_.reset();
    // A set's members get their names in order, also after a power cut.
    if (std::exchange(is_prepared_, false)) SLAB5_TRY(sync_if_synced(*file_));
  }
  if (kFavoursSpeed && file_->is_known_to_reach(known_size_)) return {};
  SLAB5_TRY(size());
  if (!file_->was_deleted()) return {};
  return fail(ErrorCode::io, {"it was deleted or replaced while it was open, so its changes are lost"});
}

namespace {

/// The first block, which has the signature, is written last. So a copy that is interrupted is not taken for a
/// whole file.
Result<void> copy_whole_file(NativeFile& from, NativeFile& to, bool syncs) {
  constexpr std::size_t kBlockSize = 256 * kKiB;
  std::vector<std::byte> block(kBlockSize);
  const auto copy_block = [&](std::uint64_t offset) -> Result<void> {
    SLAB5_TRY_ASSIGN(const std::size_t count, from.read(offset, block));
    return to.write(offset, Bytes(block).first(count));
  };
  const auto sync = [&] { return syncs ? to.sync() : Result<void>(); };
  SLAB5_TRY_ASSIGN(const std::uint64_t size, from.size());
  SLAB5_TRY(to.truncate(0));
  SLAB5_TRY(sync());
  for (std::uint64_t offset = kBlockSize; offset < size; offset += kBlockSize) SLAB5_TRY(copy_block(offset));
  SLAB5_TRY(sync());
  SLAB5_TRY(copy_block(0));
  return sync();
}

}  // namespace

Result<void> SystemDriver::copy_over_old_file() {
  // The copy is not atomic, so the staged file must outlast a crash during it.
  SLAB5_TRY_BIND(const std::string& kept_name, file_->set_kept(true));
  SLAB5_TRY(sync_if_synced(*file_));
  if (const Result<void> copied = copy_whole_file(*file_, *old_file_, was_synced_); !copied) {
    return fail(copied.error().code(), {copied.error().message(), "; the new content is in ", kept_name});
  }
  SLAB5_TRY(file_->set_kept(false));
  leave_file();
  file_ = std::move(old_file_);
  return {};
}

#endif

DriverChoice SystemFactory::in_directory(std::string_view path) const {
  Result<std::shared_ptr<const Directory>> directory = base_ == nullptr ? open_directory(path) : nullptr;
  if (!directory || *directory == nullptr) return nullptr;
  auto factory = std::make_shared<SystemFactory>(opener_, changes_);
  factory->base_ = *std::move(directory);
  return factory;
}

Result<std::unique_ptr<Driver>> open_system_driver(const Location& location, Access access) {
  if (!kHasFileSystem) return no_file_system();
  SLAB5_TRY_ASSIGN(auto file, open_native_file(location, access));
  return std::make_unique<SystemDriver>(std::move(file), access);
}

Result<std::unique_ptr<Driver>> open_system_file(std::string_view path, Access access) {
  return open_system_driver({path}, access);
}

}  // namespace internal

DriverChoice sec2() { return std::make_shared<internal::SystemFactory>(internal::open_system_driver); }

}  // namespace slab5
