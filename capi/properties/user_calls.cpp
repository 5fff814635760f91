// H5P: the properties that a program defines. The library's own have no names, and these calls do not see them.
#include <algorithm>

#include "capi/properties/list.hpp"

namespace slab5::capi {
namespace {

std::shared_ptr<UserProperties> properties_of_list(hid_t id) {
  const auto list = get<PropertyList>(id);
  return {list, &list->properties()};
}

std::shared_ptr<UserProperties> properties_of_class(hid_t id) {
  const auto list_class = get<ListClass>(id);
  return {list_class, &list_class->properties};
}

std::shared_ptr<UserProperties> properties_of_either(hid_t id) {
  return id_type(id) == H5I_GENPROP_CLS ? properties_of_class(id) : properties_of_list(id);
}

std::vector<std::byte> property_value(const void* value, std::size_t size) {
  require(size == 0 || value != nullptr, "value is a null pointer");
  const auto* bytes = static_cast<const std::byte*>(value);
  return {bytes, bytes + size};
}

/// Runs a callback of either kind, if there is one. `list` is there for those that take it.
template <class Function, class... List>
void call_on_value(Function callback, const char* name, UserProperty& property, List... list) {
  if (callback != nullptr && callback(list..., name, property.value.size(), property.value.data()) < 0) {
    fail(H5E_PLIST, H5E_CALLBACK, std::string("a callback of the property \"") + name + "\" has failed");
  }
}

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

herr_t H5Pregister2(hid_t id, const char* name, size_t size, void* value, H5P_prp_create_func_t create,
                    H5P_prp_set_func_t set, H5P_prp_get_func_t get, H5P_prp_delete_func_t remove,
                    H5P_prp_copy_func_t copy, H5P_prp_compare_func_t compare, H5P_prp_close_func_t close) {
  return entry([&] {
    properties_of_class(id)->insert(required_name(name),
                                    {property_value(value, size), create, set, get, remove, copy, compare, close});
  });
}

herr_t H5Pregister1(hid_t id, const char* name, size_t size, void* value, H5P_prp_create_func_t create,
                    H5P_prp_set_func_t set, H5P_prp_get_func_t get, H5P_prp_delete_func_t remove,
                    H5P_prp_copy_func_t copy, H5P_prp_close_func_t close) {
  return H5Pregister2(id, name, size, value, create, set, get, remove, copy, nullptr, close);
}

herr_t H5Punregister(hid_t id, const char* name) {
  return entry([&] { properties_of_class(id)->take(required_name(name)); });
}

herr_t H5Pinsert2(hid_t id, const char* name, size_t size, void* value, H5P_prp_set_func_t set, H5P_prp_get_func_t get,
                  H5P_prp_delete_func_t remove, H5P_prp_copy_func_t copy, H5P_prp_compare_func_t compare,
                  H5P_prp_close_func_t close) {
  return entry([&] {
    properties_of_list(id)->insert(required_name(name),
                                   {property_value(value, size), nullptr, set, get, remove, copy, compare, close});
  });
}

herr_t H5Pinsert1(hid_t id, const char* name, size_t size, void* value, H5P_prp_set_func_t set, H5P_prp_get_func_t get,
                  H5P_prp_delete_func_t remove, H5P_prp_copy_func_t copy, H5P_prp_close_func_t close) {
  return H5Pinsert2(id, name, size, value, set, get, remove, copy, nullptr, close);
}

herr_t H5Premove(hid_t id, const char* name) {
  return entry([&] {
    UserProperty property = properties_of_list(id)->take(required_name(name));
    call_on_value(property.remove, name, property, id);
  });
}

herr_t H5Pset(hid_t id, const char* name, const void* value) {
  // h5clear sets this private property of libhdf5.
  if (name != nullptr && std::string_view(name) == "clear_status_flags") {
    return set_in<FileAccess>(id,
                              [&](auto& list) { list.recovers = *static_cast<const bool*>(required(value, "value")); });
  }
  return entry([&] {
    const auto properties = properties_of_list(id);
    UserProperty property = properties->at(required_name(name));
    require(!property.value.empty(), "the property has no value");
    property.value = property_value(value, property.value.size());
    call_on_value(property.set, name, property, id);
    if (auto old = properties->replace(name, std::move(property))) call_on_value(old->remove, name, *old, id);
  });
}

herr_t H5Pget(hid_t id, const char* name, void* value) {
  return entry([&] {
    UserProperty property = properties_of_list(id)->at(required_name(name));
    require(!property.value.empty(), "the property has no value");
    call_on_value(property.get, name, property, id);
    std::copy(property.value.begin(), property.value.end(), static_cast<std::byte*>(required(value, "value")));
  });
}

herr_t H5Pcopy_prop(hid_t target, hid_t source, const char* name) {
  return entry([&] {
    require(id_type(target) == id_type(source), "both must be lists, or both classes", H5E_BADTYPE);
    const bool is_list = id_type(target) == H5I_GENPROP_LST;
    const auto properties = properties_of_either(target);
    UserProperty property = properties_of_either(source)->at(required_name(name));
    if (is_list) call_on_value(property.copy, name, property);
    auto old = properties->replace(name, std::move(property));
    if (is_list && old) call_on_value(old->remove, name, *old, target);
  });
}

htri_t H5Pexist(hid_t id, const char* name) {
  return entry([&] {
    if (properties_of_either(id)->all().contains(required_name(name))) return true;
    auto ancestor = find<ListClass>(id);
    while (ancestor != nullptr && !ancestor->properties.all().contains(name)) ancestor = ancestor->parent;
    return ancestor != nullptr;
  });
}

herr_t H5Pget_size(hid_t id, const char* name, size_t* size) {
  return entry([&] { *required(size, "size") = properties_of_either(id)->at(required_name(name)).value.size(); });
}

herr_t H5Pget_nprops(hid_t id, size_t* count) {
  return entry([&] { *required(count, "count") = properties_of_either(id)->all().size(); });
}

int H5Piterate(hid_t id, int* position, H5P_iterate_t visit, void* context) {
  return entry([&] {
    required(visit, "visit");
    const int start = position != nullptr ? *position : 0;
    int index = 0;
    int status = 0;
    for (const auto& named : properties_of_either(id)->all()) {
      if (index >= start) status = visit(id, named.first.c_str(), context);
      if (status != 0) break;
      ++index;
    }
    give(position, index);
    return status;
  });
}
