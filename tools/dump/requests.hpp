// Finds and prints what an option such as --dataset names.
#pragma once

#include "dump/session.hpp"

namespace slab5::tool {

Result<void> print_request(DumpSession& session, const DumpRequest& request);

}  // namespace slab5::tool
