// The Datatype message, and the two forms of a type.
//
// A Datatype that a user sees describes memory. Its stored form differs where the file holds a heap id or an
// address in place of a VariableValue or a pointer: in those parts' sizes, and so in the offsets after them.
// For a type without such parts the two forms are one.
#pragma once

#include <slab5/datatype.hpp>

#include "format/base/encoder.hpp"

namespace slab5::internal {

/// Gives the stored form.
Result<Datatype> decode_datatype(Cursor& in);

Result<Datatype> memory_form(const Datatype& stored);
Result<Datatype> stored_form(const Datatype& memory, Sizes sizes);

#if SLAB5_WRITE
void encode_datatype(Encoder& out, const Datatype& stored, Format format);

/// Whether libhdf5 refuses the type in a header without a checksum, as it does numbers with many unused bits.
bool needs_checksummed_header(const Datatype& type);
#endif

}  // namespace slab5::internal
