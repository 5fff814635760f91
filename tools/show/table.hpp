// A part's values as an aligned table.
#pragma once

#include "frame/terminal.hpp"
#include "parts/part.hpp"

namespace slab5::tool {

struct TableOptions {
  /// Without it, a part of over 1000 elements shows only the three at each end of each long axis.
  bool shows_all = false;
  /// Without it, floats have at most 8 digits after the point.
  bool is_exact = false;
};

/// The labels are the indices in the dataset, not those in the part.
Result<void> print_table(const Part& part, TableOptions options, const Terminal& terminal, Output& out);

}  // namespace slab5::tool
