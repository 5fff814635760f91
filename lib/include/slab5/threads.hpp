// For programs that spread their own work over the cores as the library does.
#pragma once

#include <slab5/config.hpp>

namespace slab5 {

/// What FileOptions::threads = 0 stands for: the cores that the process may use, within any quota of a container.
/// A build without threads leaves it undefined.
SLAB5_API unsigned default_threads();

}  // namespace slab5
