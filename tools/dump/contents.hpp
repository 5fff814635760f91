// The list of a file's paths, for --contents.
#pragma once

#include "dump/session.hpp"

namespace slab5::tool {

void print_contents(DumpSession& session);

}  // namespace slab5::tool
