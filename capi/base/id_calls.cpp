// H5I: reference counts, and the program's own types of id.
#include <array>
#include <mutex>

#include "capi/base/entry.hpp"
#include "capi/base/ids.hpp"
#include "capi/base/threads.hpp"

namespace slab5::capi {
namespace {

struct UserType {
  /// 0 while the number is free.
  int references = 0;
  H5I_free_t release = nullptr;
};

Mutex user_types_mutex;
std::array<UserType, kIdTypeCount> user_types;

struct UserObject final : IdObject {
  UserObject(const void* object, H5I_free_t release_function)
      : pointer(const_cast<void*>(object)), release(release_function) {}

  void close() override {
    if (release != nullptr && release(pointer, nullptr) < 0)
      fail(H5E_ID, H5E_CANTFREE, "the type's callback has not freed the object");
  }
  [[nodiscard]] bool survives_failed_close() const override { return true; }

  void* pointer;
  H5I_free_t release;
};

void check_user_type_number(H5I_type_t type) {
  require(type >= H5I_NTYPES && type < kIdTypeCount, "the type of id is not one of the program's", H5E_BADRANGE);
}

/// Adds `change` to the type's count, and returns the type.
UserType user_type(H5I_type_t type, int change = 0) {
  check_user_type_number(type);
  const std::lock_guard lock(user_types_mutex);
  require(user_types[type].references > 0, "the type of id is not registered", H5E_BADRANGE);
  user_types[type].references += change;
  return user_types[type];
}

void* user_pointer(const std::shared_ptr<IdObject>& object) {
  return object != nullptr ? static_cast<const UserObject&>(*object).pointer : nullptr;
}

/// Without `force`, ids that have more references, or whose objects cannot be freed, stay.
void clear_user_type(H5I_type_t type, bool force) {
  const H5I_free_t release = user_type(type).release;
  for (const hid_t id : list_ids(type)) {
    const auto object = find_id(id);
    if (object == nullptr || (!force && reference_count(id) > 1)) continue;
    const bool freed = release == nullptr || release(user_pointer(object), nullptr) >= 0;
    if (freed || force) remove_id(id);
  }
}

void destroy_user_type(H5I_type_t type) {
  clear_user_type(type, true);
  const std::lock_guard lock(user_types_mutex);
  user_types[type] = {};
}

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

htri_t H5Iis_valid(hid_t id) {
  return entry([&] { return is_held_by_program(id); });
}

H5I_type_t H5Iget_type(hid_t id) {
  return entry([&] { return is_open_id(id) ? id_type(id) : H5I_BADID; });
}

int H5Iget_ref(hid_t id) {
  return entry({H5E_ID, H5E_CANTGET, "can't get ID ref count"}, [&] { return reference_count(id); });
}

int H5Iinc_ref(hid_t id) {
  return entry({H5E_ID, H5E_CANTINC, "can't increment ID ref count"}, [&] { return retain_id(id); });
}

int H5Idec_ref(hid_t id) {
  return entry({H5E_ID, H5E_CANTDEC, "can't decrement ID ref count"}, [&] { return release_id(id); });
}

herr_t H5Iiterate(H5I_type_t type, H5I_iterate_func_t visit, void* context) {
  return entry([&] {
    required(visit, "visit");
    require(type > 0 && type < kIdTypeCount, "no such type of id", H5E_BADRANGE);
    for (const hid_t id : list_ids(type)) {
      const herr_t status = is_open_id(id) ? visit(id, context) : 0;
      if (status != 0) return status;
    }
    return 0;
  });
}

H5I_type_t H5Iregister_type2(unsigned /*reserved*/, H5I_free_t release) {
  return entry([&] {
    const std::lock_guard lock(user_types_mutex);
    for (int type = H5I_NTYPES; type < kIdTypeCount; ++type) {
      if (user_types[type].references > 0) continue;
      user_types[type] = {1, release};
      return static_cast<H5I_type_t>(type);
    }
    fail(H5E_ID, H5E_NOSPACE, "all types of id are in use");
  });
}

H5I_type_t H5Iregister_type1(size_t /*hash_size*/, unsigned reserved, H5I_free_t release) {
  return H5Iregister_type2(reserved, release);
}

htri_t H5Itype_exists(H5I_type_t type) {
  return entry([&] {
    check_user_type_number(type);
    const std::lock_guard lock(user_types_mutex);
    return user_types[type].references > 0;
  });
}

int H5Iget_type_ref(H5I_type_t type) {
  return entry([&] { return user_type(type).references; });
}

int H5Iinc_type_ref(H5I_type_t type) {
  return entry([&] { return user_type(type, 1).references; });
}

int H5Idec_type_ref(H5I_type_t type) {
  return entry([&] {
    if (user_type(type).references > 1) return user_type(type, -1).references;
    destroy_user_type(type);
    return 0;
  });
}

herr_t H5Iclear_type(H5I_type_t type, bool force) {
  return entry([&] { clear_user_type(type, force); });
}

herr_t H5Idestroy_type(H5I_type_t type) {
  return entry([&] { destroy_user_type(type); });
}

herr_t H5Inmembers(H5I_type_t type, hsize_t* count) {
  return entry([&] {
    user_type(type);
    give(count, list_ids(type).size());
  });
}

hid_t H5Iregister(H5I_type_t type, const void* object) {
  return entry([&] { return add_id(type, std::make_shared<UserObject>(object, user_type(type).release)); });
}

void* H5Iobject_verify(hid_t id, H5I_type_t type) {
  return entry([&] {
    check_user_type_number(type);
    return id_type(id) == type ? user_pointer(find_id(id)) : nullptr;
  });
}

void* H5Iremove_verify(hid_t id, H5I_type_t type) {
  return entry([&] {
    check_user_type_number(type);
    return id_type(id) == type ? user_pointer(remove_id(id)) : nullptr;
  });
}

void* H5Isearch(H5I_type_t type, H5I_search_func_t matches, void* context) {
  return entry([&]() -> void* {
    user_type(type);
    required(matches, "matches");
    for (const hid_t id : list_ids(type)) {
      const auto object = find_id(id);
      const int answer = object != nullptr ? matches(user_pointer(object), id, context) : 0;
      if (answer != 0) return answer > 0 ? user_pointer(object) : nullptr;
    }
    return nullptr;
  });
}
