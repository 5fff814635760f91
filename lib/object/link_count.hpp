// Counts the links to an object, and deletes one that has none left.
#pragma once

#include "lib/object/handle.hpp"

namespace slab5::internal {

// All of these need a transaction.

Result<void> raise_link_count(OpenFile& file, Address object);

/// Deleting a group lowers the counts of its members in turn, and deleting a user of a committed datatype lowers that.
Result<void> lower_link_count(OpenFile& file, Address object);

/// Visits `top` and each object that hard links lead to from it, once.
Result<void> for_each_reachable(OpenFile& file, Address top, FunctionRef<Result<void>(Address)> visit);

/// The header of a committed datatype, with a link count of 1. `type` is in memory form.
Result<Address> create_committed_type(AddressSpace& space, const Datatype& type, const AttributePolicy& policy = {});

/// The address of `type`, for a new dataset or attribute of `file`, with its link count raised. Undefined for null.
Result<Address> use_committed_type(OpenFile& file, const CommittedType* type);

}  // namespace slab5::internal
