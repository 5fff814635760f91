// Values as plain bytes, for --binary.
#pragma once

#include "dump/settings.hpp"
#include "frame/output.hpp"
#include "values/source.hpp"

namespace slab5::tool {

/// Writes the selected elements one after another: without the gaps of compounds, the terminators of strings, or the
/// lengths of sequences.
Result<void> write_binary(const Source& source, const Selection& selection, BinaryForm form, Output& target);

}  // namespace slab5::tool
