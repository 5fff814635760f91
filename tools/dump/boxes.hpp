// A selection as a list of blocks or points.
#pragma once

#include <string_view>

#include "dump/session.hpp"

namespace slab5::tool {

/// Visits the blocks of a selection, or its points as blocks of one element.
void for_each_box(const Selection& selection, FunctionRef<Step(const Shape& first, const Shape& last)> visit);

/// Prints `head` and then the blocks or the points, wrapped as h5dump wraps them.
void print_boxes(DumpSession& session, std::string_view head, const Selection& selection);

}  // namespace slab5::tool
