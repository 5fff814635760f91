#include "lib/object/handle.hpp"

#include "format/base/memory.hpp"
#include "lib/object/deletion_mark.hpp"

namespace slab5::internal {

void extend_path(std::string& path, std::string_view below) {
  if (below.empty()) return;
  if (below.front() == '/') {
    path.clear();
  } else if (!path.ends_with('/')) {
    path += '/';
  }
  path += below;
}

Error locate_error(const Error& error, const OpenFile& file, std::string_view path) {
  if (kHasStaticErrors) return error;
  const Error lead = Error(error.code(), "").within(file.name());
  return error.message().starts_with(lead.message()) ? error : error.within(path).within(file.name());
}

Error locate_error(const Error& error, const OpenFile& file, std::string_view path, std::string_view below) {
  std::string whole(path);
  if (Memory::allow_path(below.size())) extend_path(whole, below);
  return locate_error(error, file, whole);
}

const Handle& Handle::moved_from() {
  // Never destroyed, since a static object's destructor may still call a handle.
  static const Handle* const kHandle = [] {
    std::shared_ptr<OpenFile> closed = OpenFile::make_closed("(moved-from handle)");
    std::shared_ptr<OpenObject> root = closed->root();
    return new Handle(std::move(closed), std::move(root), "");
  }();
  return *kHandle;
}

Error Handle::locate(const Error& error, std::string_view below) const {
  return kHasStaticErrors ? error : locate_error(error, *file, path, below);
}

Result<void> Handles::require_kind(const Handle& handle, ObjectKind kind) {
  if (handle.object->kind == kind) return {};
  constexpr std::array kNames{"a group", "a dataset", "a committed datatype"};
  const auto name = [&](ObjectKind each) { return kNames[static_cast<std::size_t>(each)]; };
  return handle.locate(fail(ErrorCode::wrong_type, {"it is ", name(handle.object->kind), ", not ", name(kind)}));
}

File Handles::root_of(std::shared_ptr<OpenFile> file) {
  std::shared_ptr<OpenObject> root = file->root();
  return make<File>(std::move(file), std::move(root), "/");
}

Result<Object> Handles::open(std::shared_ptr<OpenFile> file, Address address, std::string path) {
  auto object = [&]() -> Result<std::shared_ptr<OpenObject>> {
    const FileLock lock(*file, FileLock::Kind::shared);
    SLAB5_TRY(lock.status());
    return file->open_object(address);
  }();
  if (!object) return locate_error(object.error(), *file, path);
  return make(std::move(file), *std::move(object), std::move(path));
}

Result<Object> Handles::open_at(const std::shared_ptr<OpenFile>& file, Address address) {
  std::string path = join({"#", address});
  const FileLock lock(*file, FileLock::Kind::shared);
  Result<void> exists = lock.status();
  if (exists) exists = check_not_deleted(*file, address);
  if (!exists) return locate_error(exists.error(), *file, path);
  return open(file, address, std::move(path));
}

}  // namespace slab5::internal
