#include "lib/dataset/allocation.hpp"

#include "lib/dataset/chunked/chunked_store.hpp"
#include "lib/dataset/store/allocation_map.hpp"
#include "lib/dataset/virtual/virtual_store.hpp"
#include "lib/driver/system.hpp"

namespace slab5::internal {

Result<std::vector<AllocationEntry>> allocation_map_of(const SourceDataset& dataset, std::uint64_t limit) {
  SLAB5_TRY(dataset.store().status());
  AllocationMap map(limit);
  if (dataset.dataspace().element_count() == 0) return map.take_entries();
  if (const ChunkedStore* const chunks = dataset.chunked_store()) {
    SLAB5_TRY(chunks->map_allocation(map));
  } else if (kHasFileSystem && kHas<Feature::other_files> && dataset.virtual_store() != nullptr) {
    const auto map_source = [&](const SourceDataset& source) { return allocation_map_of(source, limit); };
    SLAB5_TRY(dataset.virtual_store()->map_allocation(map, map_source));
  } else if (dataset.store().is_allocated()) {
    SLAB5_TRY(map.add(Region(dataset.dataspace().shape), true));
  }
  return map.take_entries();
}

}  // namespace slab5::internal
