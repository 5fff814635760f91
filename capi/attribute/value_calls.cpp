// H5A: the calls on an open attribute.
#include <hdf5.h>

#include "capi/attribute/attribute_handle.hpp"
#include "capi/datatype/transfer.hpp"
#include "capi/datatype/type_handle.hpp"
#include "capi/file/collective.hpp"
#include "capi/link/paths.hpp"
#include "capi/properties/list.hpp"

using namespace slab5::capi;

herr_t H5Aread(hid_t id, hid_t memory_type, void* buffer) {
  return entry({H5E_ATTR, H5E_READERROR, "can't synchronously read data"}, [&] {
    const slab5::Attribute attribute = get<AttributeHandle>(id)->attribute();
    const TypePtr type = get_type(memory_type);
    read_transfer({.type = type, .count = attribute.dataspace().element_count(), .place = &attribute.owner()},
                  attribute.datatype(), buffer, [&](const auto& target, const auto& options) {
                    return attribute.read_elements(target, options.overflow);
                  });
  });
}

herr_t H5Awrite(hid_t id, hid_t memory_type, const void* buffer) {
  return entry({H5E_ATTR, H5E_WRITEERROR, "can't synchronously write data"},
               collective({id, {AttributeValues{memory_type, buffer}}}, [&] {
                 const slab5::Attribute attribute = get<AttributeHandle>(id)->attribute();
                 const TypePtr type = get_type(memory_type);
                 write_transfer(
                     {.type = type, .count = attribute.dataspace().element_count(), .place = &attribute.owner()},
                     attribute.datatype(), buffer, [&](const auto& source, const auto& options) {
                       return attribute.write_elements(source, options.overflow);
                     });
               }));
}

ssize_t H5Aget_name(hid_t id, size_t size, char* name) {
  return entry([&] { return give_text(get<AttributeHandle>(id)->attribute().name(), name, size); });
}

hid_t H5Aget_type(hid_t id) {
  return entry([&] {
    const auto handle = get<AttributeHandle>(id);
    const slab5::Attribute attribute = handle->attribute();
    if (!attribute.committed_type().defined()) return add_type(to_type(attribute.datatype()), TypeState::read_only);
    const Location& owner = handle->location();
    return add_object(owner, owner.object.file().object_at(attribute.committed_type()).value());
  });
}

hid_t H5Aget_space(hid_t id) {
  return entry([&] { return add_space(get<AttributeHandle>(id)->attribute().dataspace()); });
}

hid_t H5Aget_create_plist(hid_t id) {
  return entry([&] {
    StringCreation creation;
    creation.encoding = encoding_from(get<AttributeHandle>(id)->attribute().info().charset);
    return add_list(H5P_ATTRIBUTE_CREATE, creation);
  });
}

hsize_t H5Aget_storage_size(hid_t id) {
  return entry([&] { return hsize_t{get<AttributeHandle>(id)->attribute().info().stored_size}; });
}

herr_t H5Aclose(hid_t id) {
  return entry({H5E_ATTR, H5E_CANTDEC, "unable to close attribute"}, [&] { close_id(id, H5I_ATTR); });
}
