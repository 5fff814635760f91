// Tells the objects that only references keep from those that have been deleted.
#pragma once

#include "format/base/address_map.hpp"
#include "lib/storage/storage.hpp"

namespace slab5::internal {

/// libhdf5 leaves the header of a deleted object as it was, so a reference to it looks like one to an object without a
/// name. This finds the headers that are known to be such remains: a part of the object is damaged, lies outside the
/// file, is listed as free, or overlaps a structure that links lead to. It takes a walk of the whole file.
Result<AddressMap<bool>> find_deleted_objects(Storage& storage);

}  // namespace slab5::internal
