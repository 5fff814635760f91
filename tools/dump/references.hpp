// References and their regions.
#pragma once

#include <string>

#include "dump/session.hpp"
#include "values/source.hpp"

namespace slab5::tool {

/// The values of a dataset or an attribute of references, each with what it leads to.
Result<void> print_references(DumpSession& session, const Source& source, const Selection& selection);

/// The text for a reference inside a compound, an array or a sequence that `holder` has.
std::string nested_reference_text(DumpSession& session, const Object& holder, const Reference& reference,
                                  ReferenceFormat format);

/// Visits the blocks of a selection, or its points as blocks of one element.
void for_each_box(const Selection& selection, FunctionRef<Step(const Shape& first, const Shape& last)> visit);

/// Prints `head` and then the blocks or the points, wrapped as h5dump wraps them.
void print_boxes(DumpSession& session, std::string_view head, const Selection& selection);

std::string_view ddl_keyword(ObjectKind kind);

}  // namespace slab5::tool
