// The structures in which H5O describes an object.
#pragma once

#include <H5Opublic.h>

#include "capi/link/listing.hpp"
#include "capi/link/paths.hpp"

namespace slab5::capi {

inline H5O_type_t object_type(ObjectKind kind) {
  if (kind == ObjectKind::group) return H5O_TYPE_GROUP;
  return kind == ObjectKind::dataset ? H5O_TYPE_DATASET : H5O_TYPE_NAMED_DATATYPE;
}

/// Each fills in the `fields`, and leaves the others zero.
void fill_info(const Location& object, unsigned fields, H5O_info2_t* info);
void fill_info(const Location& object, unsigned fields, H5O_native_info_t* info);
void fill_info(const Location& object, unsigned fields, H5O_info1_t* info);

/// A new id of the object. For a dataset the access list may be that of a dataset.
hid_t add_opened(Location object, hid_t access);

/// The object that a link of the group at `path` leads to.
Reached find_by_index(hid_t location, const char* path, Ordering ordering, hsize_t position, hid_t lapl);

}  // namespace slab5::capi
