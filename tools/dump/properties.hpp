// How a dataset and a file are stored, for --properties and --superblock.
#pragma once

#include "dump/session.hpp"

namespace slab5::tool {

Result<void> print_properties(DumpSession& session, const Source& dataset);
Result<void> print_superblock(DumpSession& session);

}  // namespace slab5::tool
