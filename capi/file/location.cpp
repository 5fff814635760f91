#include "capi/file/location.hpp"

#include <array>
#include <cstdio>
#include <exception>
#include <slab5/slab5.hpp>
#include <utility>

#include "capi/base/entry.hpp"
#include "capi/dataset/dataset_handle.hpp"
#include "capi/datatype/type_handle.hpp"

namespace slab5::capi {
namespace {

/// Without empty parts and ".".
std::string plain_path(std::string_view path) {
  std::string plain;
  while (!path.empty()) {
    const std::string_view part = path.substr(0, path.find('/'));
    path.remove_prefix(std::min(part.size() + 1, path.size()));
    if (!part.empty() && part != ".") plain.append("/").append(part);
  }
  return plain.empty() ? "/" : plain;
}

/// Closes them all, and then reports the first failure.
void close_objects_of(const Opening& opening) {
  std::exception_ptr failure;
  const auto is_its_own = [&](const Opening& each) { return &each == &opening; };
  for (const hid_t id : list_object_ids(H5F_OBJ_ALL & ~H5F_OBJ_FILE, is_its_own)) {
    try {
      if (const auto object = remove_id(id)) object->close();
    } catch (...) {
      if (failure == nullptr) failure = std::current_exception();
    }
  }
  if (failure != nullptr) std::rethrow_exception(failure);
}

}  // namespace

Group Location::group() const {
  require(object.kind() == ObjectKind::group, "the location is not a file or a group", H5E_BADTYPE);
  return object.as_group().value();
}

Group Location::start_of(std::string_view path) const { return path.starts_with('/') ? opening->root() : group(); }

std::string Location::path() const {
  SharedFile& shared = opening->shared();
  const bool is_in_own_file = object.shares_file_with(shared.file());
  const bool paths_can_change = !is_in_own_file || shared.intent() != H5F_ACC_RDONLY || opening->top_of_mounts();
  std::string path = object.path();
  if (!path.starts_with('/') || (paths_can_change && !leads_to(object.file(), path, object))) {
    path = shared.path_finder().find(object);
  }
  if (path.empty()) return path;
  return plain_path(is_in_own_file ? shared.mount_path() + path : path);
}

ObjectHandle::ObjectHandle(Location reached) : location_(std::move(reached)) {
  if (!object().shares_file_with(location_.opening->file())) location_.opening = Opening::of_other_file(object());
  location_.opening->add_user();
}

ObjectHandle::~ObjectHandle() {
  delete named_;
  try {
    ObjectHandle::close();
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "slab5: a file could not be closed: %s\n", failure.what());
  }
}

void ObjectHandle::take_first_name(Object named) {
  if (object().path().starts_with('/')) return;
  const Location* none = nullptr;
  const auto* const location = new Location{location_.opening, std::move(named)};
  if (!named_.compare_exchange_strong(none, location)) delete location;
}

void ObjectHandle::close() {
  if (!is_closed_.exchange(true)) location_.opening->remove_user();
}

void FileHandle::close() {
  const H5F_close_degree_t degree = opening().shared().close_degree();
  const bool has_objects = opening().user_count() > 1;
  was_refused_ = has_objects && degree == H5F_CLOSE_SEMI;
  if (was_refused_) fail(H5E_FILE, H5E_CANTCLOSEFILE, "can't close file, there are objects still open");
  if (has_objects && degree == H5F_CLOSE_STRONG) close_objects_of(opening());
  const bool stays_open = opening().user_count() > 1 || opening().shared().user_count() > 1;
  if (opening().take_due_commit() && stays_open) opening().shared().flush();
  ObjectHandle::close();
}

std::shared_ptr<ObjectHandle> find_handle(hid_t id) {
  switch (id_type(id)) {
    case H5I_FILE:
    case H5I_GROUP:
    case H5I_DATASET:
    case H5I_ATTR: return std::static_pointer_cast<ObjectHandle>(find_id(id));
    default: break;
  }
  const auto type = find<TypeHandle>(id);
  return type != nullptr ? std::static_pointer_cast<ObjectHandle>(type->committed()) : nullptr;
}

std::shared_ptr<ObjectHandle> get_handle(hid_t id) {
  auto handle = find_handle(id);
  if (handle == nullptr) {
    reject("invalid identifier: " + std::to_string(id) + " is not a file or an object in one", H5E_BADTYPE);
  }
  return handle;
}

Location location_of(hid_t id) {
  Location location = get_handle(id)->location();
  if (id_type(id) != H5I_FILE) return location;
  if (std::optional<Group> top = location.opening->top_of_mounts()) location.object = *std::move(top);
  return location;
}

hid_t add_object(const Location& from, Object object) {
  const ObjectKind kind = object.kind();
  Location reached{from.opening, std::move(object)};
  if (kind == ObjectKind::group) return add(std::make_shared<GroupHandle>(std::move(reached)));
  if (kind == ObjectKind::dataset) return add(std::make_shared<DatasetHandle>(std::move(reached)));
  auto type = std::make_shared<TypeHandle>(to_type(reached.object.as_committed_type().value().datatype().value()));
  type->set_committed(std::make_shared<ObjectHandle>(std::move(reached)));
  return add(std::move(type));
}

unsigned long file_number(const Location& from, const Object& object) {
  if (object.shares_file_with(from.opening->file())) return from.opening->shared().number();
  return ObjectHandle({from.opening, object}).location().opening->shared().number();
}

std::vector<hid_t> list_object_ids(unsigned kinds, FunctionRef<bool(const Opening&)> matches) {
  constexpr std::array kKinds{std::pair{H5F_OBJ_FILE, H5I_FILE}, std::pair{H5F_OBJ_DATASET, H5I_DATASET},
                              std::pair{H5F_OBJ_GROUP, H5I_GROUP}, std::pair{H5F_OBJ_DATATYPE, H5I_DATATYPE},
                              std::pair{H5F_OBJ_ATTR, H5I_ATTR}};
  std::vector<hid_t> ids;
  for (const auto& [kind, type] : kKinds) {
    if ((kinds & kind) == 0) continue;
    for (const hid_t id : list_ids(type)) {
      const auto handle = find_handle(id);
      if (handle != nullptr && matches(*handle->location().opening)) ids.push_back(id);
    }
  }
  return ids;
}

void flush_object(hid_t id) {
  const Location location = location_of(id);
  location.opening->shared().flush();
  const Callback<H5F_flush_cb_t> callback = location.opening->shared().access()->on_flush;
  if (callback.function != nullptr && callback.function(id, callback.context) < 0) {
    fail(H5E_FILE, H5E_CALLBACK, "the object flush callback has failed");
  }
}

}  // namespace slab5::capi
