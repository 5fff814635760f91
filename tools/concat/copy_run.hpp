// Copies one run's elements into the joined dataset.
#pragma once

#include "concat/plan.hpp"

namespace slab5::tool {

/// `step` comes before each chunk or tile, and may end the copy with an error.
Result<void> copy_run(const Dataset& source, const Run& run, const Joining& joining, const Dataset& joined,
                      FunctionRef<Result<void>()> step);

}  // namespace slab5::tool
