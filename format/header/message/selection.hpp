// Selections as region references and virtual mappings store them.
#pragma once

#include <slab5/selection.hpp>

#include "format/base/encoder.hpp"

namespace slab5::internal {

Result<Selection> decode_selection(Cursor& in);

#if SLAB5_WRITE
void encode_selection(Encoder& out, const Selection& selection, Format format);
#endif

}  // namespace slab5::internal
