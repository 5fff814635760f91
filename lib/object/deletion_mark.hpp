// Deleting an object without the census, which reads every header of the file.
//
// Until the census has shown that no uncounted link leads to an object, nothing of it may be destroyed. So a removal
// only *marks* the headers of the object and of its members, and leaves their link counts as they are. A marked object
// counts as deleted unless a link still reaches it. Another kind of edit or a flush takes the census and frees what
// waits. What waits at close is a hole, as all is that libhdf5 deletes.
//
// The mark is two flags of a message, which readers ignore on a message that they know. Unlike a link count of 0 it
// needs no room in the header, and libhdf5 can still remove an uncounted link.
#pragma once

#include "lib/file/open_file.hpp"

namespace slab5::internal {

/// Whether the object is marked and no link reaches it. For a marked one that takes a walk. It needs the lock.
Result<bool> is_deleted(OpenFile& file, Address object);
/// The same as the error that a wiped header gives.
Result<void> check_not_deleted(OpenFile& file, Address object);

#if SLAB5_WRITE
// These need an edit.

/// For an object whose last counted link has just been removed. False if it cannot wait for the census. It may then
/// have marks too, and the caller deletes it or calls unmark_tree().
Result<bool> try_mark_tree(OpenFile& file, Address top);
/// For an object that stays.
Result<void> unmark_tree(OpenFile& file, Address top);
#endif

}  // namespace slab5::internal
