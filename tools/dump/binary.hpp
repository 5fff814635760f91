// Values as plain bytes, for --binary.
#pragma once

#include "dump/session.hpp"
#include "values/source.hpp"

namespace slab5::tool {

/// Writes the selected elements one after another: without the gaps of compounds, the terminators of strings, or the
/// lengths of sequences.
Result<void> write_binary(DumpSession& session, const Source& source, const Selection& selection);

}  // namespace slab5::tool
