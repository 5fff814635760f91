// Adds the object and the options of a collective call to its digest.
#pragma once

#include <slab5/mpi.hpp>

namespace slab5::internal {

/// Only the address counts, since the ranks may have reached the object by different paths.
mpi::Call call_on(std::string_view name, const Object& object);

void add_options(mpi::Call& call, const GroupOptions& options);
/// All but the fill value, whose digest needs the file.
void add_options(mpi::Call& call, const DatasetOptions& options);
void add_options(mpi::Call& call, const AttributeOptions& options);

}  // namespace slab5::internal
