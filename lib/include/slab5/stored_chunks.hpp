// The places of a dataset's chunks, without a list of them all.
#pragma once

#include <slab5/dataset.hpp>

namespace slab5 {

/// Streams what Dataset::chunks() lists. `visit` runs under the file's lock: it must not use the file, nor throw.
SLAB5_API Result<void> for_each_chunk(const Dataset& dataset, FunctionRef<Result<void>(const ChunkInfo&)> visit);

}  // namespace slab5
