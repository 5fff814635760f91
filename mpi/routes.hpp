// The ways by which the ranks' elements reach a dataset.
#pragma once

#include "mpi/rank_values.hpp"
#include "mpi/shared_edit.hpp"
#include "mpi/tiles.hpp"

namespace slab5::internal {

/// Whether stored elements may be overwritten where they lie, as plain values are in any file.
bool has_plain_values(const DatasetDescription& description);

/// Whether a chunk has a place in the file for each of its elements, and takes writes there.
inline bool takes_writes_in_place(const DatasetDescription& description, const ChunkRecord& record) {
  return has_plain_values(description) && record.address.defined() && record.size >= description.layout.chunk_size();
}

/// The leader's part of Dataset::allocate(). It passes over the chunks of an earlier shape.
Result<void> allocate_plain_values(StoredDataset& dataset, const Shape& earlier);

// These two are collective, and give the same result on all ranks.

/// Each tile's owner collects the others' parts of it. It writes them in place, or makes a whole chunk in new space.
/// `chunks` is the rank's region split by chunk, or null for contiguous elements.
Result<void> write_through_owners(SharedEdit& edit, RankValues& values, const TiledRegion* chunks);

/// For the few layouts in which only the leader can change elements safely. It takes one message at a time.
Result<void> write_through_leader(SharedEdit& edit, RankValues& values);

}  // namespace slab5::internal
