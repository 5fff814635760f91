// Counts the links to an object, and deletes one that has none left.
#pragma once

#include "lib/object/handle.hpp"

namespace slab5::internal {

// Both need a transaction.

Result<void> raise_link_count(OpenFile& file, Address object);

/// Deleting a group lowers the counts of its members in turn, and deleting a user of a committed datatype lowers that.
Result<void> lower_link_count(OpenFile& file, Address object);

}  // namespace slab5::internal
