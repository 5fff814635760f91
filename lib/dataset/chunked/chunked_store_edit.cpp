// Writes to a chunked dataset, and edits its index.
#include "lib/convert/stored_parts.hpp"
#include "lib/dataset/chunked/chunked_writer.hpp"
#include "lib/dataset/store/fill.hpp"

namespace slab5::internal {

Result<void> ChunkedStore::write(const Region& region, const WriteTransfer& transfer) {
  SLAB5_TRY_ASSIGN(const ChunkIndex* const chunks, index());
  if (const Result<void> known = pipeline_.check_codecs(); !known) {
    return reworded(known.error(), {"a chunk ", known.error().message()});
  }
  const bool is_whole = region.is_pattern() && region.size() == shape().element_count();
  if (description_.allocation_time == AllocationTime::late && !has_chunks() && !is_whole) {
    SLAB5_NEEDS(preallocation);
    SLAB5_TRY(with_fill_transfer(context_, description_, false,
                                 [&](const WriteTransfer& fill) { return write(Region(shape()), fill); }));
  }
  tail_ = nullptr;
  return Partition::split(region, chunk_shape(), context_.budget(), [&](const Partition& partition) -> Result<void> {
    // The chunks of a small call wait for those of the next calls, to be encoded side by side.
    const bool is_small = partition.size() <= ChunkBatch::capacity(*this) / 4;
    Writer::Keep keep = is_small ? Writer::Keep::incomplete_or_filtered : Writer::Keep::incomplete;
    if (kFavoursSpeed && is_one_of_many_small_writes(partition, region)) keep = Writer::Keep::incomplete_even_if_stored;
    if (is_whole && !transfer.appends()) keep = Writer::Keep::none;
    const auto part_of = [&](std::uint64_t part, ChunkPosition position) { return partition.part(part, position); };
    Writer writer(*this, transfer, keep, part_of);
    RecordLookup lookup(*chunks, partition, partition.size());
    Shape position = chunk_shape();
    for (std::uint64_t part = 0; part < partition.size(); ++part) {
      if (!partition.locate(part, position)) continue;
      SLAB5_TRY_ASSIGN(const ChunkRecord record, lookup.find(part, position));
      SLAB5_TRY(writer.write(part, position, record));
    }
    return writer.finish();
  });
}

bool ChunkedStore::is_one_of_many_small_writes(const Partition& partition, const Region& region) {
  if (is_scanned(partition, region, repeated_writes_)) return true;
  const Storage& storage = context_.storage();
  const std::uint64_t request = context_.bytes_per_request();
  if (is_filtered() || storage.is_swmr() || !storage.costs().buffers_raw_data ||
      region.size() * description_.layout.element_size > request) {
    return false;
  }
  // Scattered ones go there once they have cost as much as reading and writing the whole dataset would.
  constexpr std::uint64_t kRequestsOfAWrite = 4;
  const std::uint64_t whole = checked_multiply(grid().size(shape()).element_count(), chunk_size_);
  return whole <= context_.budget().share(share::kDirtyPlainChunks) / 2 &&
         ++small_writes_ > 2 + whole / kRequestsOfAWrite / std::max<std::uint64_t>(request, 1);
}

std::byte* ChunkedStore::extend_tail(std::uint64_t slices) {
  if (tail_ == nullptr) return nullptr;
  CachedChunk::Changes& changes = tail_->changes;
  const std::uint64_t row = shape()[0] - tail_->position()[0] * chunk_shape()[0];
  const std::uint64_t count = slices * tail_slice_;
  if (row + slices >= chunk_shape()[0] || count >= changes.unwritten) return nullptr;
  const std::size_t size = description_.layout.element_size;
  const auto start = static_cast<std::size_t>(row * tail_slice_ * size);
  const std::size_t end = start + static_cast<std::size_t>(count * size);
  if (end > tail_->bytes().size()) return nullptr;
  changes.high = std::max(changes.high, end);
  changes.unwritten -= count;
  return tail_->bytes().data() + start;
}

#if SLAB5_FAVOURS_SPEED

Result<std::byte*> ChunkedStore::extend_tail_in_call(std::uint64_t slices) {
  if (tail_ == nullptr || !is_logging()) return nullptr;
  SLAB5_TRY(save_state(*tail_));
  std::byte* const added = extend_tail(slices);
  if (added != nullptr)
    SLAB5_TRY(undo().save({added, static_cast<std::size_t>(slices * tail_slice_ * description_.layout.element_size)}));
  return added;
}

CachedChunk* ChunkedStore::find_dirty(ChunkPosition position) const {
  CachedChunk* const chunk = context_.cache().find_dirty(cached_, position);
  return chunk != nullptr && chunk->bytes().size() == chunk_size_ ? chunk : nullptr;
}

bool ChunkedStore::write_beside_cache(ChunkPosition position, const Runs& run, const WriteTransfer& transfer) {
  if (is_filtered() || run.count != 1 || !index_ || context_.cache().find(cached_, position)) return false;
  const Result<ChunkRecord> record = (*index_)->find_chunk(position);
  return record && is_plain(*record) &&
         context_.storage().check_bounds({Structure::chunk, record->address, record->size}) &&
         write_run_in_memory(context_, record->address, run, transfer);
}

bool ChunkedStore::write_in_memory(const Rectangle& rectangle, const WriteTransfer& transfer) {
  bool are_all_dirty = false;
  return rectangle.for_each_tile(chunk_shape(), [&](ChunkPosition position, const Runs& runs) {
    const bool is_alone = runs.size() == rectangle.size();
    are_all_dirty = are_all_dirty || is_alone ||
                    rectangle.for_each_tile(
                        chunk_shape(), [&](ChunkPosition other, const Runs&) { return find_dirty(other) != nullptr; });
    if (!are_all_dirty) return false;
    CachedChunk* const chunk = find_dirty(position);
    if (chunk == nullptr) return write_beside_cache(position, runs, transfer);
    note_change(*chunk, runs.hull(), runs.size(), transfer);
    return transfer.collect(chunk->bytes().data(), 0, runs).has_value();
  });
}

bool ChunkedStore::write_in_memory(const Region& pattern, const WriteTransfer& transfer) {
  bool is_written = false;
  const auto write = [&](const Partition& partition) -> Result<void> {
    Shape position = chunk_shape();
    for (std::uint64_t index = 0; index < partition.size(); ++index) {
      if (!partition.locate(index, position) || find_dirty(position) == nullptr) return {};
    }
    for (std::uint64_t index = 0; index < partition.size(); ++index) {
      partition.locate(index, position);
      CachedChunk& chunk = *find_dirty(position);
      const Region part = partition.part(index, position);
      note_change(chunk, part.hull(), part.size(), transfer);
      SLAB5_TRY(transfer.collect(chunk.bytes().data(), 0, part));
    }
    is_written = true;
    return {};
  };
  return Partition::split(pattern, chunk_shape(), context_.budget(), write) && is_written;
}

#endif

void ChunkedStore::note_change(CachedChunk& chunk, const Hull& hull, std::uint64_t count,
                               const WriteTransfer& transfer) {
  if (transfer.appends() && description_.dataspace.max_shape[0] == unlimited &&
      std::equal(shape().begin() + 1, shape().end(), chunk_shape().begin() + 1)) {
    tail_ = &chunk;
    tail_slice_ = static_cast<std::size_t>(chunk_size_ / chunk_shape()[0]) / transfer.stored_size();
  }
  CachedChunk::Changes& changes = chunk.changes;
  const std::size_t size = transfer.stored_size();
  changes.low = std::min(changes.low, static_cast<std::size_t>(hull.offset * size));
  changes.high = std::max(changes.high, static_cast<std::size_t>((hull.offset + hull.length) * size));
  changes.deferred = changes.deferred || transfer.is_deferred();
  if (changes.unwritten == 0) return;
  changes.unwritten -= std::min(changes.unwritten, count);
  if (changes.unwritten != 0) return;
  // Unfiltered chunks gain only from fewer calls, so they wait for a small part of a group.
  constexpr std::uint64_t kPlainPartOfGroup = 8;
  const std::uint64_t group = ChunkBatch::capacity(*this) * chunk_size_;
  context_.note_complete(chunk.bytes().size(), is_filtered() ? group : group / kPlainPartOfGroup);
}

Result<std::uint32_t> ChunkedStore::encode(ChunkPosition position, Bytes plain, Buffer<>& encoded,
                                           ThreadPool* pool) const {
  if (skips_filters(position, shape())) {
    encoded.clear();
    SLAB5_TRY(encoded.append(plain));
    return std::uint32_t{0};
  }
  Result<std::uint32_t> mask = pipeline_.encode(plain, encoded, pool);
  if (!mask) return of_chunk(position, mask.error());
  return mask;
}

Result<void> ChunkedStore::release_chunks(std::span<const std::uint64_t> positions) {
  for (; !positions.empty(); positions = positions.subspan(shape().rank())) {
    SLAB5_TRY_ASSIGN(const ChunkRecord old, (*index_)->find_chunk(positions.first(shape().rank())));
    if (old.address.defined()) SLAB5_TRY(context_.storage().release({Structure::chunk, old.address, old.size}));
  }
  return {};
}

Result<void> ChunkedStore::index_chunks(std::span<const std::uint64_t> positions, std::span<ChunkRecord> records,
                                        OldChunks old) {
  const std::size_t rank = shape().rank();
  for (std::size_t first = 0, end = 0; first < records.size(); first = end) {
    const ChunkPosition start = positions.subspan(first * rank, rank);
    for (end = first + 1; end < records.size(); ++end) {
      const ChunkPosition next = positions.subspan(end * rank, rank);
      if (next.back() != start.back() + (end - first) || !std::equal(start.begin(), start.end() - 1, next.begin()))
        break;
    }
    SLAB5_TRY(index_run(start, records.subspan(first, end - first), old));
  }
  return {};
}

Result<void> ChunkedStore::index_run(ChunkPosition first, std::span<ChunkRecord> records, OldChunks old_chunks) {
  SLAB5_TRY(save_layout());
  SLAB5_TRY((*index_)->exchange_run(first, records));
  if (old_chunks == OldChunks::released) return {};
  for (const ChunkRecord& old : records) {
    if (old.address.defined()) SLAB5_TRY(context_.storage().release({Structure::chunk, old.address, old.size}));
  }
  return {};
}

Result<void> ChunkedStore::store_layout() {
  const ChunkIndex& chunks = **index_;
  if (layout_saved_in_call_ != undo().serial() || chunks.layout() == description_.layout) return {};
  description_.layout = chunks.layout();
  return description_.store_layout(context_.storage());
}

Result<void> ChunkedStore::put(ChunkPosition first, std::span<ChunkRecord> records) {
  SLAB5_TRY(index_run(first, records, OldChunks::to_release));
  return store_layout();
}

Result<void> ChunkedStore::save_layout() {
  if (std::exchange(layout_saved_in_call_, undo().serial()) == undo().serial()) return {};
  return on_roll_back([this, layout = description_.layout] {
    description_.layout = layout;
    index_ = ChunkIndex::open(context_.storage(), description_.layout, description_.dataspace, is_filtered());
  });
}

Result<void> ChunkedStore::release_parts(ChunkPosition position, const ChunkRecord& record) {
  if (!kHas<Feature::variable_length> || !description_.owns_heap_objects || !has_codecs()) return {};
  ConversionContext conversion(context_.heap());
  const auto release = [&](Bytes elements) { return release_stored_parts(description_.type, elements, conversion); };
  if (const ChunkCache::Pin chunk = context_.cache().find(cached_, position)) return release(chunk->bytes());
  return record.address.defined() ? scan_chunk(position, record, release) : Result<void>();
}

Result<void> ChunkedStore::write_chunk(const Shape& offset, Bytes bytes, std::uint32_t filter_mask) {
  SLAB5_TRY_ASSIGN(const Shape& position, position_of(offset));
  if (points_elsewhere(description_.type)) {
    return fail(ErrorCode::wrong_type, {"a raw chunk cannot hold variable-length values or references"});
  }
  SLAB5_TRY(evict(position));
  ChunkRecord record{.size = bytes.size(), .filter_mask = filter_mask};
  return write_chunks(position, {&record, 1}, bytes);
}

Result<void> ChunkedStore::write_chunks(Shape position, std::span<ChunkRecord> records, Bytes bytes) {
  SLAB5_TRY_ASSIGN(const ChunkIndex* const chunks, index());
  if (kFavoursSpeed) filled_row_ = kOverflow;
  std::uint64_t& along = position[position.rank() - 1];
  for (ChunkRecord& record : records) {
    const bool has_no_filters = !is_filtered() || skips_filters(position, shape());
    if (record.size == 0 || (has_no_filters && record.size != chunk_size_)) {
      return fail(ErrorCode::invalid_argument, {"chunk ", grid().offset(position), " has ", chunk_size_,
                                                " bytes without filters, but ", record.size, " were given"});
    }
    if (has_no_filters) record.filter_mask = 0;
    if (!has_no_filters && grid().is_edge(position, shape())) unchecked_axes_ = ~std::uint64_t{0};
    ++along;
  }
  along -= records.size();
  // An implicit index has a fixed place for each chunk, and those of a run follow each other.
  if (!is_filtered() && (records.size() == 1 || description_.layout.index == ChunkIndexKind::implicit)) {
    SLAB5_TRY_ASSIGN(const ChunkRecord old, chunks->find_chunk(position));
    if (is_plain(old)) return bytes_at(old.address).write(0, bytes, false);
  }
  SLAB5_TRY_ASSIGN(Address address, context_.storage().allocate(Structure::chunk, bytes.size()));
  SLAB5_TRY(context_.storage().write(Structure::chunk, address, bytes));
  for (ChunkRecord& record : records) record.address = std::exchange(address, address + record.size);
  return put(position, records);
}

Result<void> ChunkedStore::destroy() {
  SLAB5_NEEDS(chunk_walks);
  while (CachedChunk* const chunk = cached_.dirty.first()) SLAB5_TRY(evict(*chunk));
  drop_clean_chunks();
  SLAB5_TRY(release_overwritten());
  return ElementStore::destroy();
}

}  // namespace slab5::internal
