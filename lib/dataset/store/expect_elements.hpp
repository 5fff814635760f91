// Tells the Prefetcher of a distant file, or the system for a local one, which bytes a read of elements will need.
#pragma once

#include "format/index/chunk_index.hpp"
#include "lib/dataset/store/description.hpp"
#include "lib/select/partition.hpp"
#include "lib/storage/storage.hpp"

namespace slab5::internal {

/// Fetches the blocks of the index that hold the chunks of the parts from `first` to before `end`, a level at a time.
Result<void> prefetch_index(Prefetcher& prefetcher, const ChunkIndex& index, const Partition& partition,
                            std::uint64_t first, std::uint64_t end);

enum class DiskPace : std::uint8_t {
  any,
  /// A long run has to come from the disk. The system reads ahead of it best, and up to three times as fast, if one
  /// thread takes it in order, a share::kStreamWindow at a time.
  stream,
};

/// If a local file's chunks are not in the system's cache, has the disk start on those of the parts from `first` on.
DiskPace start_disk_reads(Storage& storage, const ChunkIndex& index, const Partition& partition, std::uint64_t first,
                          bool is_filtered);
/// The same for a region of contiguous data.
DiskPace start_disk_reads(Storage& storage, Address array, const Region& region, std::size_t element_size);

/// For a task of Prefetcher::try_together(). Expects the stored bytes of a region, as far as they fit in `room`, and
/// returns their size.
std::uint64_t expect_elements(const ObjectHeader& header, const DatasetDescription& description, const Region& region,
                              std::uint64_t room);

/// Fetches the global heap collections that stored elements point to, together.
Result<void> prefetch_collections(AddressSpace& space, const Datatype& stored, Bytes elements);
/// The same for a task of Prefetcher::try_together().
Result<void> expect_collections(AddressSpace& space, const Datatype& stored, Bytes elements);

}  // namespace slab5::internal
