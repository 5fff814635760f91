// H5VL, and H5P's calls about connectors.
#include "capi/connector/native.hpp"

#include <hdf5.h>

#include "capi/file/location.hpp"
#include "capi/link/token.hpp"
#include "capi/properties/list.hpp"

H5_DLLVAR hid_t H5VL_PASSTHRU_g;

hid_t H5VL_NATIVE_g = H5I_INVALID_HID;
/// slab5 has no such connector, but the HDF5 tools import the variable.
hid_t H5VL_PASSTHRU_g = H5I_INVALID_HID;

namespace slab5::capi {
namespace {

struct NativeConnector final : IdObject {
  static constexpr H5I_type_t kIdType = H5I_VOL;
};

/// With a reference that the program gives back by H5VLclose().
hid_t held_connector() {
  retain_id(H5VL_NATIVE_g);
  return H5VL_NATIVE_g;
}

hid_t held_connector_if(bool is_native) {
  if (!is_native) refuse("it has no VOL connector but the native one");
  return held_connector();
}

}  // namespace

void open_connectors() { H5VL_NATIVE_g = add(std::make_shared<NativeConnector>(), Owner::library); }

}  // namespace slab5::capi

using namespace slab5::capi;

htri_t H5VLis_connector_registered_by_name(const char* name) {
  return entry([&] { return required_name(name) == H5VL_NATIVE_NAME; });
}

htri_t H5VLis_connector_registered_by_value(H5VL_class_value_t number) {
  return entry([&] { return number == H5VL_NATIVE_VALUE; });
}

hid_t H5VLget_connector_id(hid_t object) {
  return entry([&] { return location_of(object), held_connector(); });
}

hid_t H5VLget_connector_id_by_name(const char* name) {
  return entry([&] { return held_connector_if(required_name(name) == H5VL_NATIVE_NAME); });
}

hid_t H5VLget_connector_id_by_value(H5VL_class_value_t number) {
  return entry([&] { return held_connector_if(number == H5VL_NATIVE_VALUE); });
}

ssize_t H5VLget_connector_name(hid_t object, char* name, size_t size) {
  return entry([&] { return location_of(object), give_text(H5VL_NATIVE_NAME, name, size); });
}

/// libhdf5 declares it for those who write connectors, and its Fortran library imports it.
H5_DLL herr_t H5VLcmp_connector_cls(int* order, hid_t left, hid_t right) {
  return entry([&] {
    get<NativeConnector>(left);
    get<NativeConnector>(right);
    *required(order, "order") = 0;
  });
}

herr_t H5VLclose(hid_t connector) {
  return entry([&] { close_id(connector, H5I_VOL); });
}

herr_t H5VLobject_is_native(hid_t object, bool* answer) {
  return entry([&] {
    location_of(object);
    *required(answer, "answer") = true;
  });
}

herr_t H5VLquery_optional(hid_t object, H5VL_subclass_t subclass, int /*operation*/, uint64_t* flags) {
  return entry([&] {
    location_of(object);
    const bool has_operations = is_within(subclass, H5VL_SUBCLS_ATTR, H5VL_SUBCLS_OBJECT) &&
                                subclass != H5VL_SUBCLS_DATATYPE && subclass != H5VL_SUBCLS_LINK;
    require(has_operations, "the native connector has no such operation");
    *required(flags, "flags") = H5VL_OPT_QUERY_SUPPORTED;
  });
}

herr_t H5VLnative_addr_to_token(hid_t location, haddr_t address, H5O_token_t* token) {
  return entry([&] {
    location_of(location);
    *required(token, "token") = token_of({address});
  });
}

herr_t H5VLnative_token_to_addr(hid_t location, H5O_token_t token, haddr_t* address) {
  return entry([&] {
    location_of(location);
    *required(address, "address") = address_in(token).value;
  });
}

herr_t H5Pset_vol(hid_t id, hid_t connector, const void* /*settings*/) {
  return set_in<FileAccess>(id, [&](auto& /*list*/) { get<NativeConnector>(connector); });
}

herr_t H5Pget_vol_id(hid_t id, hid_t* connector) {
  return get_from<FileAccess>(id, [&](auto& /*list*/) {
    if (connector != nullptr) *connector = held_connector();
  });
}

herr_t H5Pget_vol_info(hid_t id, void** info) {
  return get_from<FileAccess>(id, [&](auto& /*list*/) { give(info, nullptr); });
}

herr_t H5Pget_vol_cap_flags(hid_t id, uint64_t* abilities) {
  // Of the 37 flags that there are, it lacks those for asynchronous calls, maps and user-defined links.
  constexpr std::uint64_t kAll = (std::uint64_t{1} << 37U) - 1;
  constexpr std::uint64_t kLacking = 0x2 | 0x6000 | 0x100000000;
  return get_from<FileAccess>(id, [&](auto& /*list*/) { give(abilities, kAll & ~kLacking); });
}
