// The calls of a Dataset.
#include <slab5/dataset.hpp>
#include <slab5/stored_chunks.hpp>

#include "format/base/result_limit.hpp"
#include "format/value/type_form.hpp"
#include "lib/dataset/allocation.hpp"
#include "lib/dataset/batches.hpp"
#include "lib/dataset/chunked/chunked_store.hpp"
#include "lib/object/expected_growth.hpp"
#include "lib/object/fit_value.hpp"
#include "lib/object/handle.hpp"

namespace slab5 {

using namespace internal;

namespace {

/// Runs `work(const StoredDataset&)` under the shared lock.
template <class Work>
auto read_dataset(const Dataset& dataset, Work&& work) {
  const Handle& handle = Handles::of(dataset);
  return handle.read([&] { return work(handle.dataset()); });
}

/// The same once the file has the dataset's buffered chunks.
template <class Work>
auto read_written_back(const Dataset& dataset, Work&& work) -> decltype(read_dataset(dataset, work)) {
#if SLAB5_WRITE
  const Handle& handle = Handles::of(dataset);
  SLAB5_TRY_ASSIGN(const bool dirty, handle.read([&] { return Result<bool>(handle.dataset().is_dirty()); }));
  if (dirty) SLAB5_TRY(handle.edit_dataset([](StoredDataset& stored) { return stored.write_back(); }));
#endif
  return read_dataset(dataset, work);
}

}  // namespace

Result<Datatype> Dataset::datatype() const {
  return read_dataset(*this, [](const StoredDataset& stored) { return memory_form(stored.description().type); });
}

Result<Address> Dataset::committed_type() const {
  return read_dataset(*this,
                      [](const StoredDataset& stored) { return Result<Address>(stored.description().committed_type); });
}

Result<Dataspace> Dataset::dataspace() const {
  return read_dataset(*this, [](const StoredDataset& stored) { return Result<Dataspace>(stored.dataspace()); });
}

Result<Shape> Dataset::shape() const {
  return read_dataset(*this, [](const StoredDataset& stored) { return Result<Shape>(stored.dataspace().shape); });
}

Result<DatasetOptions> Dataset::options() const {
  return read_dataset(*this, [](const StoredDataset& stored) { return stored.options(); });
}

Result<Layout> Dataset::layout() const {
  return read_dataset(*this,
                      [](const StoredDataset& stored) { return Result<Layout>(stored.description().layout.layout); });
}

Result<std::uint64_t> Dataset::stored_size() const {
  return read_written_back(*this, [](const StoredDataset& stored) { return stored.store().stored_size(); });
}

Result<std::vector<AllocationEntry>> Dataset::allocation_map() const {
  return read_written_back(*this, [](const StoredDataset& stored) {
    return allocation_map_of(stored, largest_result(stored.context().storage().limits()));
  });
}

Result<Address> Dataset::data_address() const {
  return read_dataset(*this, [](const StoredDataset& stored) {
    const LayoutMessage& layout = stored.description().layout;
    return Result<Address>(layout.layout == Layout::contiguous ? layout.address : Address());
  });
}

Result<void> Dataset::read_elements(const Elements& target, const Selection& selection,
                                    const TransferOptions& options) const {
  return read_dataset(*this, [&](const StoredDataset& stored) { return stored.read(target, selection, options); });
}

Result<void> Dataset::stream_batches(const Datatype& type, FunctionRef<Result<void>(const Elements&)> receive,
                                     const Selection& selection, Overflow overflow) const {
  std::optional<Batches> batches;
  const Result<Region> region = read_dataset(*this, [&](const StoredDataset& stored) -> Result<Region> {
    SLAB5_TRY(stored.store().status());
    batches.emplace(stored.description(), stored.context().budget(), type, overflow);
    return Region::select(selection, stored.dataspace());
  });
  if (!region) return region.error();
  const auto read_batch = [&](const Region& batch, const Destination& destination) {
    return read_dataset(*this, [&](const StoredDataset& stored) -> Result<void> {
      const Shape extent = batch.extent();
      const Shape& now = stored.dataspace().shape;
      if (!std::equal(extent.begin(), extent.end(), now.begin(), now.end(), std::less_equal())) {
        return fail(ErrorCode::out_of_range, {"the dataset shrank from ", extent, " to ", now, " while it was read"});
      }
      return stored.read(batch, destination);
    });
  };
  return batches->run(*region, read_batch, receive);
}

Result<void> Dataset::set_virtual_view(const VirtualView& view) const {
  const Handle& handle = Handles::of(*this);
  const FileLock lock(*handle.file, FileLock::Kind::exclusive);
  if (const Result<void> usable = handle.check(lock.status()); !usable) return handle.locate(usable.error());
  handle.object->dataset->set_virtual_view(view);
  return refresh();
}

Result<std::vector<Error>> Dataset::missing_sources() const {
  return read_dataset(*this, [](const StoredDataset& stored) -> Result<std::vector<Error>> {
    std::vector<Error> errors;
    SLAB5_TRY(stored.store().list_missing(errors));
    return errors;
  });
}

Result<std::vector<ChunkInfo>> Dataset::chunks() const {
  return read_written_back(*this, [](const StoredDataset& stored) -> Result<std::vector<ChunkInfo>> {
    SLAB5_TRY_ASSIGN(const ChunkedStore* const store, stored.chunked());
    const std::uint64_t limit = largest_result(stored.context().storage().limits());
    std::vector<ChunkInfo> chunks;
    SLAB5_TRY(store->for_each_used_chunk([&](ChunkPosition position, const ChunkRecord& record) -> Result<void> {
      const std::uint64_t bytes = (std::uint64_t{chunks.size()} + 1) * sizeof(ChunkInfo);
      if (bytes > limit) return result_too_large({"the list of chunks"}, bytes, limit);
      SLAB5_TRY(require_item(chunks));
      chunks.push_back({store->grid().offset(position), record.address, record.size, record.filter_mask});
      return {};
    }));
    return chunks;
  });
}

Result<void> for_each_chunk(const Dataset& dataset, FunctionRef<Result<void>(const ChunkInfo&)> visit) {
  return read_written_back(dataset, [&](const StoredDataset& stored) -> Result<void> {
    SLAB5_TRY_ASSIGN(const ChunkedStore* const store, stored.chunked());
    return store->for_each_used_chunk([&](ChunkPosition position, const ChunkRecord& record) -> Result<void> {
      SLAB5_TRY(stored.context().storage().check_bounds({Structure::chunk, record.address, record.size}));
      return visit({store->grid().offset(position), record.address, record.size, record.filter_mask});
    });
  });
}

Result<ChunkInfo> Dataset::chunk_info(const Shape& offset) const {
  return read_written_back(*this, [&](const StoredDataset& stored) -> Result<ChunkInfo> {
    SLAB5_TRY_ASSIGN(const ChunkedStore* const store, stored.chunked());
    SLAB5_TRY_ASSIGN(const ChunkRecord record, store->find_stored(offset));
    return ChunkInfo{offset, record.address, record.size, record.filter_mask};
  });
}

Result<std::uint64_t> Dataset::chunks_revision() const {
  const OpenFile& file = *Handles::of(*this).file;
  return read_written_back(*this, [&](const StoredDataset&) { return Result<std::uint64_t>(file.generation()); });
}

#if SLAB5_WRITE
Result<void> Dataset::write_out() const {
  SLAB5_TRY(read_written_back(*this, [](const StoredDataset&) { return Result<void>(); }));
  OpenFile& file = *Handles::of(*this).file;
  const auto write_buffered = [&]() -> Result<bool> {
    const FileLock lock(file, FileLock::Kind::between_calls);
    SLAB5_TRY(lock.status());
    return file.storage().write_out();
  };
  const Result<bool> is_done = write_buffered();
  if (!is_done) return is_done.error().within(file.name());
  return *is_done ? Result<void>() : file.flush();
}
#endif

Result<ChunkIndexKind> Dataset::chunk_index() const {
  return read_dataset(*this, [](const StoredDataset& stored) -> Result<ChunkIndexKind> {
    SLAB5_TRY(stored.chunked());
    return stored.description().layout.index;
  });
}

Result<RawChunk> Dataset::read_chunk(const Shape& offset) const {
  return read_written_back(*this, [&](const StoredDataset& stored) -> Result<RawChunk> {
    SLAB5_TRY_ASSIGN(const ChunkedStore* const store, stored.chunked());
    SLAB5_TRY_ASSIGN(const ChunkRecord record, store->find_stored(offset));
    Storage& storage = stored.context().storage();
    const std::uint64_t limit = largest_result(storage.limits());
    if (record.size > limit) return result_too_large({"chunk ", offset}, record.size, limit);
    RawChunk chunk{std::vector<std::byte>(static_cast<std::size_t>(record.size)), record.filter_mask};
    SLAB5_TRY(storage.read(Structure::chunk, record.address, chunk.bytes));
    return chunk;
  });
}

Result<Reference> Dataset::region_reference(const Selection& selection) const {
  return read_dataset(*this, [&](const StoredDataset& stored) -> Result<Reference> {
    SLAB5_TRY(selection.element_count(stored.dataspace()));
    Reference region = reference();
    region.kind = Reference::Kind::region;
    region.selection = selection;
    return region;
  });
}

#if SLAB5_WRITE

namespace {

/// Tries `change(StoredDataset&)`, a short cut that cannot fail and so needs no Edit. False if it does not apply.
template <class ShortCut>
bool change_in_memory(const Handle& handle, ShortCut change) {
  const FileLock lock(*handle.file, FileLock::Kind::exclusive);
  return handle.check(lock.status()) && !handle.file->is_in_edit() && handle.file->check_editable() &&
         !handle.file->is_write_back_failing() && handle.object->loss && change(*handle.object->dataset);
}

}  // namespace

#if SLAB5_FAVOURS_SPEED
bool internal::write_in_memory(const Dataset& dataset, const ConstElements& source, const Selection& selection,
                               const TransferOptions& options) {
  const auto write = [&](StoredDataset& stored) { return stored.write_in_memory(source, selection, options); };
  return selection.kind() == Selection::Kind::hyperslab && change_in_memory(Handles::of(dataset), write);
}
#endif

Result<void> Dataset::write_elements(const ConstElements& source, const Selection& selection,
                                     const TransferOptions& options) const {
#if SLAB5_FAVOURS_SPEED
  if (write_in_memory(*this, source, selection, options)) return {};
#endif
  return Handles::of(*this).edit_dataset([&](StoredDataset& stored) {
    Handles::of(*this).file->expect_growth(expected_growth(source));
    return stored.write(source, selection, options);
  });
}

Result<void> Dataset::append_elements(const ConstElements& source, Overflow overflow) const {
  const Handle& handle = Handles::of(*this);
  if (change_in_memory(handle, [&](StoredDataset& stored) { return stored.append_in_cache(source, overflow); }))
    return {};
  return handle.edit_dataset([&](StoredDataset& stored) {
    handle.file->expect_growth(expected_growth(source));
    return stored.append(source, overflow);
  });
}

Result<void> Dataset::resize(const Shape& shape) const {
  const auto grow = [&](StoredDataset& stored) { return stored.resize_in_memory(shape); };
  if (kFavoursSpeed && change_in_memory(Handles::of(*this), grow)) return {};
  return Handles::of(*this).edit_dataset([&](StoredDataset& stored) { return stored.resize(shape); });
}

Result<void> Dataset::write_chunk(const Shape& offset, std::span<const std::byte> bytes,
                                  std::uint32_t filter_mask) const {
  return Handles::of(*this).edit_dataset([&](StoredDataset& stored) -> Result<void> {
    SLAB5_TRY_ASSIGN(ChunkedStore* const store, stored.edit_chunks());
    return store->write_chunk(offset, bytes, filter_mask);
  });
}

#endif

}  // namespace slab5
