// H5D: chunks as they are stored.
#include <hdf5.h>

#include <algorithm>

#include "capi/dataset/dataset_handle.hpp"
#include "capi/dataspace/space.hpp"
#include "capi/file/collective.hpp"
#include "capi/properties/list.hpp"

namespace slab5::capi {
namespace {

Action getting_chunk_info() { return {H5E_DATASET, H5E_CANTGET, "can't get chunk info"}; }
Action reading_chunk() { return {H5E_DATASET, H5E_READERROR, "can't read unprocessed chunk data"}; }

static_assert(static_cast<int>(ChunkIndexKind::btree_v2) == H5D_CHUNK_IDX_BT2);

Shape chunk_offset_from(const DatasetHandle& handle, const hsize_t* offset) {
  return std::span(required(offset, "offset"), handle.rank());
}

/// The offset of the chunk that holds an element.
Shape chunk_around(const DatasetHandle& handle, const hsize_t* element) {
  Shape offset = chunk_offset_from(handle, element);
  const Shape chunk = handle.dataset().options().value().chunks;
  for (std::size_t axis = 0; axis < chunk.rank(); ++axis) offset[axis] -= offset[axis] % chunk[axis];
  return offset;
}

/// libhdf5 documents a dataspace that would select chunks, and takes all of them whatever it holds.
void check_unused_space(hid_t space) {
  if (space != H5S_ALL) get_extent(space);
}

/// `room` is null if the program has made sure of it, and gets the chunk's size.
void read_stored_chunk(hid_t dataset, hid_t dxpl, const hsize_t* offset, uint32_t* mask, void* buffer, size_t* room) {
  const auto handle = get<DatasetHandle>(dataset);
  settings<DatasetTransfer>(dxpl);
  required(mask, "mask");
  const Shape start = chunk_offset_from(*handle, offset);
  if (room != nullptr && (buffer == nullptr || *room == 0))
    return give(room, handle->dataset().chunk_info(start).value().size);
  const RawChunk chunk = handle->dataset().read_chunk(start).value();
  if (room != nullptr && std::exchange(*room, chunk.bytes.size()) < chunk.bytes.size()) return;
  std::copy(chunk.bytes.begin(), chunk.bytes.end(), static_cast<std::byte*>(required(buffer, "buffer")));
  *mask = chunk.filter_mask;
}

/// A program that gets a chunk's address may read the file there by itself, as PyTables does with Blosc2's chunks.
void prepare_outside_reads(const DatasetHandle& handle) {
  if (!handle.write_out()) handle.dataset().file().flush().value();
}

void give_chunk(const DatasetHandle& handle, const ChunkInfo& chunk, unsigned* mask, haddr_t* address, hsize_t* size) {
  give(mask, chunk.filter_mask);
  give(address, chunk.address.defined() ? chunk.address.value + handle.user_block_size() : HADDR_UNDEF);
  give(size, chunk.size);
}

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

herr_t H5Dget_chunk_index_type(hid_t dataset, H5D_chunk_index_t* kind) {
  return entry(getting_chunk_info(),
               [&] { give(required(kind, "kind"), get<DatasetHandle>(dataset)->dataset().chunk_index().value()); });
}

herr_t H5Dget_num_chunks(hid_t dataset, hid_t space, hsize_t* count) {
  return entry(getting_chunk_info(), [&] {
    check_unused_space(space);
    *required(count, "count") = get<DatasetHandle>(dataset)->chunks()->size();
  });
}

herr_t H5Dget_chunk_info(hid_t dataset, hid_t space, hsize_t position, hsize_t* offset, unsigned* mask,
                         haddr_t* address, hsize_t* size) {
  return entry(getting_chunk_info(), [&] {
    const auto handle = get<DatasetHandle>(dataset);
    check_unused_space(space);
    require(offset != nullptr || mask != nullptr || address != nullptr || size != nullptr, "no result is asked for");
    if (address != nullptr) prepare_outside_reads(*handle);
    const auto chunks = handle->chunks();
    if (chunks->empty() && position == 0) return give_chunk(*handle, {}, mask, address, size);
    if (position >= chunks->size()) fail(H5E_DATASET, H5E_BADRANGE, "chunk index is out of range");
    const slab5::ChunkInfo& chunk = (*chunks)[static_cast<std::size_t>(position)];
    if (offset != nullptr) std::copy(chunk.offset.begin(), chunk.offset.end(), offset);
    give_chunk(*handle, chunk, mask, address, size);
  });
}

herr_t H5Dget_chunk_info_by_coord(hid_t dataset, const hsize_t* offset, unsigned* mask, haddr_t* address,
                                  hsize_t* size) {
  return entry(getting_chunk_info(), [&] {
    const auto handle = get<DatasetHandle>(dataset);
    require(mask != nullptr || address != nullptr || size != nullptr, "no result is asked for");
    if (address != nullptr) prepare_outside_reads(*handle);
    const auto chunk = handle->dataset().chunk_info(chunk_around(*handle, offset));
    const bool is_missing = !chunk && chunk.error().code() == slab5::ErrorCode::not_found;
    give_chunk(*handle, is_missing ? slab5::ChunkInfo{} : chunk.value(), mask, address, size);
  });
}

herr_t H5Dget_chunk_storage_size(hid_t dataset, const hsize_t* offset, hsize_t* size) {
  return entry(getting_chunk_info(), [&] {
    const auto handle = get<DatasetHandle>(dataset);
    *required(size, "size") = handle->dataset().chunk_info(chunk_offset_from(*handle, offset)).value().size;
  });
}

herr_t H5Dchunk_iter(hid_t dataset, hid_t dxpl, H5D_chunk_iter_op_t visit, void* context) {
  return entry({H5E_DATASET, H5E_BADITER, "error iterating over chunks"}, [&] {
    const auto handle = get<DatasetHandle>(dataset);
    settings<DatasetTransfer>(dxpl);
    required(visit, "visit");
    prepare_outside_reads(*handle);
    const std::uint64_t base = handle->user_block_size();
    const auto chunks = handle->chunks();
    for (const slab5::ChunkInfo& chunk : *chunks) {
      const int status = visit(chunk.offset.data(), chunk.filter_mask, base + chunk.address.value, chunk.size, context);
      if (status < 0) fail(H5E_DATASET, H5E_CALLBACK, "the callback has failed");
      if (status > 0) return status;
    }
    return 0;
  });
}

herr_t H5Dwrite_chunk(hid_t dataset, hid_t dxpl, uint32_t mask, const hsize_t* offset, size_t size,
                      const void* buffer) {
  return entry({H5E_DATASET, H5E_WRITEERROR, "can't write unprocessed chunk data"},
               collective({dataset, {hsize_t{mask}, Coordinates{offset}, bytes_at(buffer, size)}}, [&] {
                 const auto handle = get<DatasetHandle>(dataset);
                 settings<DatasetTransfer>(dxpl);
                 require(size > 0, "a chunk has at least one byte");
                 const std::span bytes(static_cast<const std::byte*>(required(buffer, "buffer")), size);
                 handle->dataset().write_chunk(chunk_offset_from(*handle, offset), bytes, mask).value();
               }));
}

herr_t H5Dread_chunk2(hid_t dataset, hid_t dxpl, const hsize_t* offset, uint32_t* mask, void* buffer, size_t* size) {
  return entry(reading_chunk(),
               [&] { read_stored_chunk(dataset, dxpl, offset, mask, buffer, required(size, "size")); });
}

herr_t H5Dread_chunk1(hid_t dataset, hid_t dxpl, const hsize_t* offset, uint32_t* mask, void* buffer) {
  return entry(reading_chunk(), [&] { read_stored_chunk(dataset, dxpl, offset, mask, buffer, nullptr); });
}
