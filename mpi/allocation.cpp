// Gives plain values their space ahead of time, so that ranks can write them without the leader.
#include "lib/dataset/chunked/chunk_batch.hpp"
#include "lib/dataset/store/fill.hpp"
#include "mpi/routes.hpp"

namespace slab5::internal {
namespace {

/// The chunks at the positions from `low` up to `high` that are missing. A fill of zeros is not written in new space.
Result<void> allocate_chunks(StoredDataset& dataset, const Shape& low, const Shape& high) {
  if (!std::equal(low.begin(), low.end(), high.begin(), std::less())) return {};
  SLAB5_TRY_ASSIGN(ChunkedStore* const store, dataset.edit_chunks());
  SLAB5_TRY_ASSIGN(const ChunkIndex* const index, store->index());
  Shape position = low;
  do {
    SLAB5_TRY_ASSIGN(ChunkRecord record, index->find_chunk(position));
    if (record.address.defined()) continue;
    record.size = dataset.description().layout.chunk_size();
    SLAB5_TRY(place_chunks(dataset.context().storage(), {&record, 1}));
    SLAB5_TRY(
        fill_new_space(dataset.context(), dataset.description(), {Structure::chunk, record.address, record.size}));
    SLAB5_TRY(store->index_chunks(position, {&record, 1}, ChunkedStore::OldChunks::to_release));
  } while (next_position(position, low, high));
  return store->store_layout();
}

/// The chunks that an earlier shape did not have.
Result<void> allocate_new_chunks(StoredDataset& dataset, const Shape& earlier) {
  // A chunk that waits in the cache is missing from the index.
  SLAB5_TRY(dataset.write_back());
  const ChunkGrid& grid = dataset.chunked_store()->grid();
  const Shape passed_over = grid.size(earlier);
  Shape high = grid.size(dataset.dataspace().shape);
  for (std::size_t axis = 0; axis < high.rank(); ++axis) {
    Shape low = Shape::filled(high.rank(), 0);
    low[axis] = axis < passed_over.rank() ? passed_over[axis] : 0;
    SLAB5_TRY(allocate_chunks(dataset, low, high));
    high[axis] = std::min(high[axis], low[axis]);
  }
  return {};
}

/// For arrays or chunks of `size` bytes that take `total` between them. One of whole pages starts on a page, so that
/// ranks with equal parts of it do not write to the same one. The system's cache takes large pages faster still.
Alignment alignment_for(std::uint64_t size, std::uint64_t total, Alignment usual) {
  constexpr std::uint64_t kPage = 4 * kKiB;
  constexpr std::uint64_t kLargePage = kMiB;
  constexpr std::uint64_t kWorthLargeGap = 32 * kLargePage;
  const bool keeps_usual = usual.interval <= 1 || kLargePage % usual.interval == 0;
  if (total >= kWorthLargeGap && size % kLargePage == 0 && keeps_usual) return {size, kLargePage};
  return size < usual.threshold && size >= 4 * kPage && size % kPage == 0 ? Alignment{size, kPage} : usual;
}

}  // namespace

bool has_plain_values(const DatasetDescription& description) {
  const Layout layout = description.layout.layout;
  return (layout == Layout::contiguous || layout == Layout::chunked) && description.filters.empty() &&
         !points_elsewhere(description.type);
}

Result<void> allocate_plain_values(StoredDataset& dataset, const Shape& earlier) {
  if (!has_plain_values(dataset.description()) || dataset.store().is_external()) return {};
  if (dataset.dataspace().element_count() == 0) return {};
  const DatasetDescription& description = dataset.description();
  const bool is_chunked = dataset.chunked_store() != nullptr;
  const std::uint64_t old_size = earlier.rank() > 0 ? earlier.element_count() * description.type.size() : 0;
  const std::uint64_t growth = Range::between(old_size, description.byte_size()).size;
  const Alignment usual = dataset.context().options().alignment;
  Allocator& allocator = dataset.context().storage().editor().allocator();
  allocator.align_raw_data(
      alignment_for(is_chunked ? description.layout.chunk_size() : description.byte_size(), growth, usual));
  Result<void> allocated = is_chunked ? allocate_new_chunks(dataset, earlier) : dataset.allocate_contiguous();
  allocator.align_raw_data(usual);
  return allocated;
}

}  // namespace slab5::internal
