// What the deflate filter needs of a library: libdeflate where the build has it, else zlib.
#pragma once

#include "lib/filter/built_in.hpp"

namespace slab5::internal {

/// Bytes after the stream's end are ignored, as in libhdf5.
Codec::Output inflate_chunk(CodecCall& call);
Codec::Output deflate_chunk(CodecCall& call, int level);

}  // namespace slab5::internal
