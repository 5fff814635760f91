// H5A: creating, finding, listing and deleting the attributes of an object.
#include <hdf5.h>

#include "capi/attribute/attribute_handle.hpp"
#include "capi/dataspace/space.hpp"
#include "capi/datatype/type_handle.hpp"
#include "capi/file/collective.hpp"
#include "capi/link/listing.hpp"
#include "capi/link/paths.hpp"
#include "capi/link/temporary_id.hpp"
#include "capi/object/creation.hpp"
#include "capi/properties/list.hpp"

namespace slab5::capi {
namespace {

Action creating_attribute() { return {H5E_ATTR, H5E_CANTCREATE, "unable to synchronously create attribute"}; }
Action opening_attribute() { return {H5E_ATTR, H5E_CANTOPENOBJ, "unable to synchronously open attribute"}; }
Action finding_attribute() { return {H5E_ATTR, H5E_CANTGET, "can't synchronously determine if attribute exists"}; }
Action getting_attribute_info() { return {H5E_ATTR, H5E_CANTGET, "unable to get attribute info"}; }
Action iterating_attributes() { return {H5E_ATTR, H5E_BADITER, "error iterating over attributes"}; }
Action renaming_attribute() { return {H5E_ATTR, H5E_CANTRENAME, "can't synchronously rename attribute"}; }
Action deleting_attribute() { return {H5E_ATTR, H5E_CANTDELETE, "unable to delete attribute"}; }

Location owner_at(hid_t object) {
  require(id_type(object) != H5I_ATTR, "location is not valid for an attribute", H5E_BADTYPE);
  return location_of(object);
}

Result<Reached> reach_owner(hid_t location, const char* path, hid_t lapl) {
  Reached start{owner_at(location)};
  return reach(std::move(start), required_name(path, "path"), *settings<LinkAccess>(lapl));
}

Reached owner_at(hid_t location, const char* path, hid_t lapl) { return reach_owner(location, path, lapl).value(); }

Result<hid_t> add_new_attribute(Location owner, const char* name, hid_t type, hid_t space, hid_t acpl, hid_t aapl) {
  settings<LinkAccess>(aapl);
  const SpacePtr extent = get_extent(space);
  require(!extent->awaits_shape, "dataspace extent has not been set");
  const Datatype datatype = get_datatype(type);
  const std::optional<CommittedType> committed = committed_type_in(owner.object, type);
  const AttributeOptions options{.committed_type = committed ? &*committed : nullptr,
                                 .charset = charset_from(settings<StringCreation>(acpl)->encoding)};
  SLAB5_TRY_ASSIGN(Attribute made,
                   owner.object.create_attribute(required_name(name), datatype, extent->extent, options));
  return add(std::make_shared<AttributeHandle>(std::move(owner), std::move(made)));
}

H5A_info_t c_attribute_info(const AttributeInfo& attribute) {
  return {attribute.creation_order.has_value(), attribute.creation_order.value_or(0), encoding_from(attribute.charset),
          attribute.stored_size};
}

AttributeInfo attribute_by_index(const Location& owner, Ordering ordering, hsize_t position) {
  return list_attributes(owner.object, ordering).at(position);
}

herr_t iterate_attributes(hid_t owner, Ordering ordering, hsize_t* position, H5A_operator2_t visit, void* context) {
  required(visit, "the callback");
  return list_attributes(owner_at(owner).object, ordering).iterate(position, [&](const AttributeInfo& attribute) {
    const H5A_info_t info = c_attribute_info(attribute);
    return visit(owner, attribute.name.c_str(), &info, context);
  });
}

/// `find_owner` follows `path` from `location`.
void rename_with_ids(hid_t location, const char* path, FunctionRef<Object()> find_owner, const char* name,
                     const char* new_name) {
  std::optional<Object> found;
  const auto rename = [&] {
    found = find_owner();
    if (required_name(name) != required_name(new_name, "new_name")) found->rename_attribute(name, new_name).value();
  };
  collective({location, {path, name, new_name}}, rename, "H5Arename")();
  const Object owner = found ? *found : find_owner();
  for (const hid_t id : list_ids(H5I_ATTR)) {
    const auto handle = find<AttributeHandle>(id);
    if (handle == nullptr || handle->object() != owner || handle->attribute().name() != name) continue;
    handle->rename(handle->object().open_attribute(new_name).value());
  }
}

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

hid_t H5Acreate2(hid_t object, const char* name, hid_t type, hid_t space, hid_t acpl, hid_t aapl) {
  return entry(creating_attribute(), collective({object, {name, type, space, acpl}, name}, [&] {
                 return add_new_attribute(owner_at(object), name, type, space, acpl, aapl);
               }));
}

hid_t H5Acreate1(hid_t object, const char* name, hid_t type, hid_t space, hid_t acpl) {
  return H5Acreate2(object, name, type, space, acpl, H5P_DEFAULT);
}

hid_t H5Acreate_by_name(hid_t location, const char* path, const char* name, hid_t type, hid_t space, hid_t acpl,
                        hid_t aapl, hid_t lapl) {
  return entry(creating_attribute(), collective({location, {path, name, type, space, acpl}, name}, [&] {
                 const Reached owner = owner_at(location, path, lapl);
                 return add_new_attribute(owner, name, type, space, acpl, aapl);
               }));
}

hid_t H5Aopen(hid_t object, const char* name, hid_t aapl) {
  return entry(opening_attribute(), [&] {
    settings<LinkAccess>(aapl);
    return add_attribute(owner_at(object), required_name(name));
  });
}

hid_t H5Aopen_name(hid_t object, const char* name) { return H5Aopen(object, name, H5P_DEFAULT); }

hid_t H5Aopen_by_name(hid_t location, const char* path, const char* name, hid_t aapl, hid_t lapl) {
  return entry(opening_attribute(), [&] {
    settings<LinkAccess>(aapl);
    return then(reach_owner(location, path, lapl),
                [&](const Location& owner) { return add_attribute(owner, required_name(name)); });
  });
}

hid_t H5Aopen_by_idx(hid_t location, const char* path, H5_index_t index, H5_iter_order_t order, hsize_t position,
                     hid_t aapl, hid_t lapl) {
  return entry(opening_attribute(), [&] {
    settings<LinkAccess>(aapl);
    const Reached owner = owner_at(location, path, lapl);
    return add_attribute(owner, attribute_by_index(owner, {index, order}, position).name);
  });
}

hid_t H5Aopen_idx(hid_t object, unsigned position) {
  return H5Aopen_by_idx(object, ".", H5_INDEX_CRT_ORDER, H5_ITER_INC, position, H5P_DEFAULT, H5P_DEFAULT);
}

int H5Aget_num_attrs(hid_t object) {
  return entry([&] { return static_cast<int>(location_of(object).object.info().value().attribute_count); });
}

htri_t H5Aexists(hid_t object, const char* name) {
  return entry(finding_attribute(), [&] { return owner_at(object).object.has_attribute(required_name(name)).value(); });
}

htri_t H5Aexists_by_name(hid_t location, const char* path, const char* name, hid_t lapl) {
  return entry(finding_attribute(), [&] {
    return then(reach_owner(location, path, lapl),
                [&](const Location& owner) { return owner.object.has_attribute(required_name(name)); });
  });
}

herr_t H5Aget_info(hid_t attribute, H5A_info_t* info) {
  return entry(
      [&] { *required(info, "info") = c_attribute_info(get<AttributeHandle>(attribute)->attribute().info()); });
}

herr_t H5Aget_info_by_name(hid_t location, const char* path, const char* name, H5A_info_t* info, hid_t lapl) {
  return entry(getting_attribute_info(), [&]() -> slab5::Result<void> {
    SLAB5_TRY_ASSIGN(const Reached& owner, reach_owner(location, path, lapl));
    SLAB5_TRY_ASSIGN(const slab5::Attribute& attribute, owner.object.open_attribute(required_name(name)));
    *required(info, "info") = c_attribute_info(attribute.info());
    return {};
  });
}

herr_t H5Aget_info_by_idx(hid_t location, const char* path, H5_index_t index, H5_iter_order_t order, hsize_t position,
                          H5A_info_t* info, hid_t lapl) {
  return entry(getting_attribute_info(), [&] {
    *required(info, "info") =
        c_attribute_info(attribute_by_index(owner_at(location, path, lapl), {index, order}, position));
  });
}

ssize_t H5Aget_name_by_idx(hid_t location, const char* path, H5_index_t index, H5_iter_order_t order, hsize_t position,
                           char* name, size_t size, hid_t lapl) {
  return entry({H5E_ATTR, H5E_CANTGET, "unable to get name"}, [&] {
    return give_text(attribute_by_index(owner_at(location, path, lapl), {index, order}, position).name, name, size);
  });
}

herr_t H5Aiterate2(hid_t object, H5_index_t index, H5_iter_order_t order, hsize_t* position, H5A_operator2_t visit,
                   void* context) {
  return iterating_entry(iterating_attributes(), [&] {
    return iterate_attributes(object, {index, order}, position, visit, context);
  });
}

herr_t H5Aiterate_by_name(hid_t location, const char* path, H5_index_t index, H5_iter_order_t order, hsize_t* position,
                          H5A_operator2_t visit, void* context, hid_t lapl) {
  return iterating_entry(iterating_attributes(), [&] {
    const Reached owner = owner_at(location, path, lapl);
    const TemporaryId id(add_object(owner, owner.object));
    return iterate_attributes(id.get(), {index, order}, position, visit, context);
  });
}

herr_t H5Aiterate1(hid_t object, unsigned* position, H5A_operator1_t visit, void* context) {
  return iterating_entry(iterating_attributes(), [&] {
    required(visit, "the callback");
    hsize_t next = position != nullptr ? *position : 0;
    const auto call = [&](const slab5::AttributeInfo& attribute) {
      return visit(object, attribute.name.c_str(), context);
    };
    const herr_t status =
        list_attributes(owner_at(object).object, {H5_INDEX_CRT_ORDER, H5_ITER_INC}).iterate(&next, call);
    give(position, next);
    return status;
  });
}

herr_t H5Arename(hid_t object, const char* name, const char* new_name) {
  return entry(renaming_attribute(), [&] {
    const auto find_owner = [&] { return owner_at(object).object; };
    rename_with_ids(object, ".", find_owner, name, new_name);
  });
}

herr_t H5Arename_by_name(hid_t location, const char* path, const char* name, const char* new_name, hid_t lapl) {
  return entry(renaming_attribute(), [&] {
    const auto find_owner = [&] { return owner_at(location, path, lapl).object; };
    rename_with_ids(location, path, find_owner, name, new_name);
  });
}

herr_t H5Adelete(hid_t object, const char* name) {
  return entry(deleting_attribute(), collective({object, {name}}, [&] {
                 return owner_at(object).object.remove_attribute(required_name(name));
               }));
}

herr_t H5Adelete_by_name(hid_t location, const char* path, const char* name, hid_t lapl) {
  return entry(deleting_attribute(), collective({location, {path, name}}, [&] {
                 return owner_at(location, path, lapl).object.remove_attribute(required_name(name));
               }));
}

herr_t H5Adelete_by_idx(hid_t location, const char* path, H5_index_t index, H5_iter_order_t order, hsize_t position,
                        hid_t lapl) {
  return entry(
      deleting_attribute(),
      collective({location, {path, hsize_t{index == H5_INDEX_NAME}, hsize_t{order == H5_ITER_DEC}, position}}, [&] {
        const Reached owner = owner_at(location, path, lapl);
        owner.object.remove_attribute(attribute_by_index(owner, {index, order}, position).name).value();
      }));
}
