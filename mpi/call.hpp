// Adds the options of a collective call to its digest.
#pragma once

#include <slab5/mpi.hpp>

namespace slab5::internal {

void add_options(mpi::Call& call, const GroupOptions& options);
/// All but the fill value, whose digest needs the file.
void add_options(mpi::Call& call, const DatasetOptions& options);
void add_options(mpi::Call& call, const AttributeOptions& options);

}  // namespace slab5::internal
