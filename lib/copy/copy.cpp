// The public calls that copy: their locks and their transaction.
#include <slab5/copy.hpp>

#include "lib/copy/copier.hpp"
#include "lib/object/new_link.hpp"

namespace slab5 {

using namespace internal;

namespace {

/// Runs `work` with the source locked, and the buffered changes of both files written back.
Result<void> run_copy(const Handle& source, OpenFile& to, FunctionRef<Result<void>()> work) {
  OpenFile& from = *source.file;
  std::optional<TwoFileLock> lock(std::in_place, from, FileLock::Kind::shared, to, FileLock::Kind::exclusive);
  // Asked under the lock, since another thread may be making the first edit.
  if (from.was_edited()) lock.emplace(from, FileLock::Kind::exclusive, to, FileLock::Kind::exclusive);
  if (const Result<void> usable = source.check(lock->status()); !usable) {
    return to.is_closed() ? usable.error().within(to.name()) : source.locate(usable.error());
  }
  for (OpenFile* const file : {&from, &to}) {
    if (const Result<void> written = file->write_back(); !written) return written.error().within(file->name());
  }
  return work();
}

}  // namespace

Result<Object> copy_object(const Object& source, const Group& destination, std::string_view path,
                           const CopyOptions& options) {
  SLAB5_TRY_ASSIGN(const NewLink& place, NewLink::find(destination, path));
  // The name is added last, so that a group can be copied into itself. That is too late to find it taken.
  SLAB5_TRY_ASSIGN(const bool is_taken, options.replace ? false : destination.contains(path));
  if (is_taken) return Handles::of(destination).locate({ErrorCode::exists, "the name is taken"}, path);
  const Handle& from = Handles::of(source);
  const auto work = [&]() -> Result<Object> {
    SLAB5_TRY_ASSIGN(const Address header, Copier(from.file, place.file(), options).copy_object(from, place.path()));
    SLAB5_TRY(place.insert({.address = header}, options.replace));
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
  const auto work = [&] { return Copier(from.file, *to.file, options).copy_members(from, destination); };
  return run_copy(from, *to.file, [&] { return to.edit(work); });
}

}  // namespace slab5
