// Looks for the other files that an object needs.
#pragma once

#include <slab5/file.hpp>

namespace slab5::internal {

/// Tells `missing` of each external link, virtual source and external raw file of the object that cannot be reached.
Result<void> find_missing_files(const File& file, Address object, FunctionRef<void(const Error&)> missing);

}  // namespace slab5::internal
