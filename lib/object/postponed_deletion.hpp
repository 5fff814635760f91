// Spares a few removals from a large file the census, by leaving their objects in place until the space is wanted.
//
// A file does not record its holes. So if it is closed first, a deletion would have gained nothing: the search for
// holes takes the space of an object that nothing leads to as it takes that of a deleted one.
#pragma once

#include "lib/object/handle.hpp"

namespace slab5::internal {

/// In place of lower_link_count(), in an edit of the kind Change::removal. False if the caller must call that now.
Result<bool> postpone_deletion(OpenFile& file, Address object, const RemoveOptions& options);

}  // namespace slab5::internal
