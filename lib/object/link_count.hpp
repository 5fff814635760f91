// Counts the links to an object, and deletes one that has none left.
#pragma once

#include "lib/object/handle.hpp"

namespace slab5::internal {

// All need a transaction.

Result<void> raise_link_count(OpenFile& file, Address object);

/// For a link, or a use of a committed datatype, that has just been removed. It must be the only one whose count is
/// still to be lowered, or else take_census() must have come before the removals.
///
/// Deleting a group lowers the counts of its members in turn, and deleting a user of a committed datatype lowers that.
/// Deleting a dataset detaches it from its dimension scales, or from its users. An object is left in place if the
/// census could not show that nothing else leads to it.
Result<void> lower_link_count(OpenFile& file, Address object, const RemoveOptions& options = {});
/// The same, but the deletion may wait for the census; see deletion_mark.hpp.
Result<void> lower_link_count_lazily(OpenFile& file, Address object, const RemoveOptions& options);
/// lower_link_count() for a committed datatype, which takes far less code. Any other kind of object is left in place.
Result<void> lower_type_link_count(OpenFile& file, Address type, const RemoveOptions& options = {});

/// lower_link_count() or lower_type_link_count().
using LowerLinkCount = Result<void> (*)(OpenFile&, Address, const RemoveOptions&);

/// Fills the file's LinkCensus, unless that has been done. `unlinked` has lost a link that its count still includes,
/// as have the objects that wait.
Result<void> take_census(OpenFile& file, Address unlinked = {});

}  // namespace slab5::internal
