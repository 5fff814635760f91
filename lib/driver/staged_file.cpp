#include "lib/driver/staged_file.hpp"

#include <slab5/unnamed_file.hpp>

#include "format/base/failure.hpp"
#include "lib/driver/locking.hpp"

namespace slab5::internal {
namespace {

Result<std::unique_ptr<NativeFile>> open_to_replace(std::string_view path, Locking locking) {
  if (!is_regular_file(path)) return fail(ErrorCode::invalid_argument, {"it is not a regular file"});
  locking = locking_in_force(locking);
  for (unsigned attempt = 1;; ++attempt) {
    SLAB5_TRY_ASSIGN(auto file, open_native_file({path}, Access::read));
    const Result<void> locked =
        locking == Locking::off ? Result<void>() : judge_lock(file->lock(Lock::shared), locking);
    if (locked) return file;
    if (!should_open_again(locked.error(), attempt)) return locked.error();
  }
}

class UnnamedFile final : public SystemDriver {
 public:
  explicit UnnamedFile(std::unique_ptr<NativeFile> staged) : SystemDriver(std::move(staged), Access::create_new) {}

  Result<void> publish() override {
    if (has_name_) return SystemDriver::publish();
    SLAB5_TRY_ASSIGN(has_name_, file().take_name(nullptr));
    return has_name_ ? Result<void>() : fail(ErrorCode::io, {"cannot give it a name"});
  }

 private:
  bool has_name_ = false;
};

}  // namespace

Result<std::shared_ptr<StagedFile>> StagedFile::create(std::string_view path, const FileOptions& options) {
  std::unique_ptr<NativeFile> replaced;
  if (name_exists(path)) {
    if (!options.overwrite) return fail(ErrorCode::exists, {"the file exists"});
    SLAB5_TRY_ASSIGN(replaced, open_to_replace(path, options.locking));
  }
  SLAB5_TRY_ASSIGN(auto staged, replaced != nullptr ? replaced->stage_replacement() : stage_new_file(path));
  if (staged == nullptr) return fail(ErrorCode::io, {"cannot replace it: it has no name in a directory"});
  if (replaced != nullptr && !staged->inherit_attributes(*replaced)) {
    return fail(
        ErrorCode::io,
        {"cannot replace it: this user cannot give a new file its owner, group, permissions or extended attributes"});
  }
  return std::make_shared<StagedFile>(std::move(staged), std::move(replaced), options.durability);
}

Result<void> StagedFile::put_in_place(Times times) {
  const auto sync_if_asked = [&] { return durability_ == Durability::power_cut ? sync() : Result<void>(); };
  // Copying over the old file would keep more, but would pull it from under its readers.
  if (replaced_ != nullptr) file().inherit_attributes(*replaced_);
  if (replaced_ != nullptr && times == Times::of_old_file) file().inherit_times(*replaced_);
  SLAB5_TRY(sync_if_asked());
  SLAB5_TRY_ASSIGN(const bool renamed, file().take_name(replaced_.get()));
  if (!renamed) return fail(ErrorCode::io, {"cannot replace it: its directory does not allow that"});
  replaced_.reset();
  return sync_if_asked();
}

}  // namespace slab5::internal

namespace slab5 {

Result<std::unique_ptr<Driver>> create_unnamed_file(std::string_view path) {
  if (internal::name_exists(path)) return internal::fail(ErrorCode::exists, {"the file exists"});
  SLAB5_TRY_ASSIGN(auto staged, internal::stage_new_file(path));
  return std::make_unique<internal::UnnamedFile>(std::move(staged));
}

}  // namespace slab5
