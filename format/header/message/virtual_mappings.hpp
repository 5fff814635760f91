// The global heap object that a virtual dataset's layout message points to.
#pragma once

#include <slab5/storage_layout.hpp>

#include "format/base/encoder.hpp"

namespace slab5::internal {

/// Versions 0 and 1. It does not verify that the mappings suit their dataset.
Result<std::vector<VirtualMapping>> decode_virtual_mappings(Cursor& in);

#if SLAB5_WRITE
/// `out` must be empty, since the checksum covers all of it.
void encode_virtual_mappings(Encoder& out, std::span<const VirtualMapping> mappings, Format format);
#endif

}  // namespace slab5::internal
