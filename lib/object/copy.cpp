// The public calls that copy: their locks, their transaction, and repack's new file.
#include <slab5/copy.hpp>

#include "lib/driver/system.hpp"
#include "lib/object/copier.hpp"
#include "lib/object/new_link.hpp"

namespace slab5 {

using namespace internal;

namespace {

/// Runs `work` with the source locked, and both files settled.
Result<void> run_copy(const Handle& source, OpenFile& to, FunctionRef<Result<void>()> work) {
  OpenFile& from = *source.file;
  // Two threads that copy in opposite directions must take the locks in one order. Linked files have only one.
  std::optional<FileLock> destination_first;
  if (std::less_equal()(&to.set(), &from.set())) destination_first.emplace(to, FileLock::Kind::exclusive);
  std::optional<FileLock> lock(std::in_place, from, FileLock::Kind::shared);
  // Asked under the lock, since another thread may be making the first edit.
  if (&from == &to || from.was_edited()) lock.emplace(from, FileLock::Kind::exclusive);
  if (const Result<void> usable = source.check(lock->status()); !usable) return source.locate(usable.error());
  for (OpenFile* const file : {&from, &to}) {
    if (const Result<void> settled = file->settle(); !settled) return settled.error().within(file->name());
  }
  return work();
}

Result<void> fill_repacked(const File& source, const File& target, const CopyOptions& options) {
  SLAB5_TRY_ASSIGN(const std::vector<std::byte> user_block, source.user_block());
  if (!user_block.empty()) SLAB5_TRY(target.write_user_block(user_block));
  CopyOptions whole = options;
  whole.null_outside_references = true;
  SLAB5_TRY(copy_members(source, target, whole));
  SLAB5_TRY(target.flush());
  return target.close();
}

/// A new file beside `path`, under a name that nothing else has.
Result<File> create_partial_file(std::string_view path, FileOptions options) {
  options.overwrite = false;
  for (unsigned number = 0;; ++number) {
    Result<File> file = File::create(join({path, ".partial", number}), options);
    if (file || file.error().code() != ErrorCode::exists) return file;
  }
}

/// Names `path` in place of the partial file and its root, which the caller has never heard of.
Error without_partial_name(const Error& error, const File& partial, std::string_view path) {
  std::string_view message = error.message();
  for (const std::string_view place : {std::string_view(partial.name()), std::string_view("/")}) {
    const Error lead = Error(error.code(), "").within(place);
    if (message.starts_with(lead.message())) message.remove_prefix(lead.message().size());
  }
  return Error(error.code(), message).within(path);
}

/// Keeps writers away from a file that is to be replaced, for as long as the result lives.
Result<std::unique_ptr<Driver>> hold_for_replacing(std::string_view path, const FileOptions& options) {
  if (!name_exists(path)) return nullptr;
  if (!options.overwrite) return fail(ErrorCode::exists, {"the file exists"});
  if (!is_regular_file(path)) return fail(ErrorCode::invalid_argument, {"it is not a regular file"});
  SLAB5_TRY_ASSIGN(std::unique_ptr<Driver> driver, open_system_file(path, Access::read));
  const Result<void> locked = options.locking == Locking::off ? Result<void>() : driver->lock(Lock::shared);
  if (!locked && locked.error().code() == ErrorCode::locked) return locked.error();
  return driver;
}

}  // namespace

Result<Object> copy_object(const Object& source, const Group& destination, std::string_view path,
                           const CopyOptions& options) {
  SLAB5_TRY_ASSIGN(const NewLink& place, NewLink::find(destination, path));
  // The name is added last, so that a group can be copied into itself. That is too late to find it taken.
  SLAB5_TRY_ASSIGN(const bool is_taken, destination.contains(path));
  if (is_taken) return Handles::of(destination).locate({ErrorCode::exists, "the name is taken"}, path);
  const Handle& from = Handles::of(source);
  const auto work = [&]() -> Result<Object> {
    SLAB5_TRY_ASSIGN(const Address header, Copier(from.file, place.file(), options).copy_object(from));
    SLAB5_TRY(place.insert({.address = header}));
    return Handles::open(place.ancestor().file, header, place.path());
  };
  std::optional<Object> copy;
  SLAB5_TRY(run_copy(from, place.file(), [&]() -> Result<void> {
    SLAB5_TRY_ASSIGN(copy, place.edit(work));
    return {};
  }));
  return *std::move(copy);
}

Result<void> copy_members(const Group& source, const Group& destination, const CopyOptions& options) {
  const Handle& from = Handles::of(source);
  const Handle& to = Handles::of(destination);
  const auto work = [&] { return Copier(from.file, *to.file, options).copy_members(from, to.address()); };
  return run_copy(from, *to.file, [&] { return to.edit(work); });
}

Result<void> repack(const File& source, std::string_view path, const FileOptions& file_options,
                    const CopyOptions& options) {
  if (file_options.driver != nullptr) {
    return fail(ErrorCode::invalid_argument, {"only a single plain file can be put in place whole"}).within(path);
  }
  const Result<std::unique_ptr<Driver>> held = hold_for_replacing(path, file_options);
  if (!held) return held.error().within(path);
  SLAB5_TRY_ASSIGN(const FileInfo file_info, source.file_info());
  SLAB5_TRY_ASSIGN(const ObjectInfo root, source.info());
  FileOptions creation = file_options;
  creation.format = file_options.format.value_or(file_info.format);
  creation.user_block = std::max(file_options.user_block, file_info.user_block);
  creation.track_order = file_options.track_order || root.tracks_link_order || root.tracks_attribute_order;
  SLAB5_TRY_ASSIGN(const File target, create_partial_file(path, creation));
  Result<void> result = fill_repacked(source, target, options);
  if (result) result = replace_file(target.name(), path);
  if (result) return result;
  static_cast<void>(target.close());
  static_cast<void>(remove_file(target.name()));
  return without_partial_name(result.error(), target, path);
}

}  // namespace slab5
