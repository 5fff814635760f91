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

}  // namespace slab5::tool
