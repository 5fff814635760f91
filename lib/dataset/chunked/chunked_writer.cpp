#include "lib/dataset/chunked/chunked_writer.hpp"

#include "lib/convert/stored_parts.hpp"
#include "lib/dataset/store/fill.hpp"

namespace slab5::internal {

namespace {

/// Whether the values can make one of the filters fail the write.
bool may_refuse_values(std::span<const Filter> filters) {
  return std::any_of(filters.begin(), filters.end(), [](const Filter& filter) {
    const bool takes_all =
        filter.id == FilterId::deflate || filter.id == FilterId::shuffle || filter.id == FilterId::fletcher32;
    return !filter.optional && !takes_all;
  });
}

}  // namespace

ChunkedStore::Writer::Writer(ChunkedStore& store, const WriteTransfer& transfer, Keep keep, PartOf part_of)
    : store_(store),
      context_(store.context_),
      transfer_(transfer),
      keep_(keep),
      part_of_(part_of),
      chunk_elements_(store.chunk_shape().element_count()),
      spare_(context_.budget()),
      batch_(store, !points_elsewhere(store.description_.type), composer_) {}

/// Whether the part leaves nothing of a box of `count` elements at the chunk's corner as it was. A list may name an
/// element twice, so it never does; nor does a shrink's fill, which lies past the extent and may be just as large.
bool ChunkedStore::Writer::replaces(const Region& part, std::uint64_t count) const {
  const auto starts_at_corner = [](const Axis& axis) { return axis.start == 0; };
  return part.is_pattern() && part.size() == count && !transfer_.is_partial() &&
         std::all_of(part.axes().begin(), part.axes().end(), starts_at_corner);
}

bool ChunkedStore::Writer::wants_to_keep(const Region& part, ChunkPosition position, const ChunkRecord& record) const {
  if (keep_ == Keep::none) return false;
  // A complete chunk waits to be encoded beside others, unless this call should hear that its values are refused.
  if (store_.is_filtered() && keep_ == Keep::incomplete_or_filtered && !may_refuse_values(store_.description_.filters))
    return true;
  // An unfiltered chunk takes a write in place as cheaply, unless many small ones follow.
  if (store_.is_plain(record) && !transfer_.appends() && keep_ != Keep::incomplete_even_if_stored) return false;
  return !replaces(part, store_.grid().elements_within(position, store_.description_.dataspace.max_shape));
}

/// False if there is reason to think that the write-back would fail. The chunk is then stored, or refused, at once.
bool ChunkedStore::Writer::can_encode_later() const {
  // The system may not have the memory for a chunk of this size, whatever the budget says.
  constexpr std::uint64_t kLargeChunk = 16 * kMiB;
  if (!store_.is_filtered()) return true;
  const Pipeline& pipeline = store_.pipeline_;
  const std::uint64_t size = store_.chunk_size_;
  if (size > context_.budget().share(share::kEncodingBuffers) / pipeline.buffers()) return false;
  if (!store_.description_.layout.address.defined() && pipeline.may_refuse()) return false;
  return size < kLargeChunk || Buffer<>::make(context_.budget(), size * pipeline.buffers()).has_value();
}

std::uint64_t ChunkedStore::Writer::size_in_cache(ChunkPosition position) const {
  constexpr std::uint64_t kShortest = 256;
  const DatasetDescription& description = store_.description_;
  // The rows that are left out must be plain copies of the fill value.
  const bool may_be_short = transfer_.appends() && description.dataspace.max_shape[0] == unlimited &&
                            (description.fill().empty() || !points_elsewhere(description.type));
  if (!may_be_short || context_.cache().dirty_bytes() < context_.budget().share(share::kWholeAppendedChunks)) {
    return store_.chunk_size_;
  }
  const std::uint64_t rows = store_.chunk_shape()[0];
  const std::uint64_t row_size = store_.chunk_size_ / rows;
  const std::uint64_t used = std::min(rows, store_.shape()[0] - position[0] * rows);
  return std::min(rows, std::max(2 * used, kShortest / row_size)) * row_size;
}

bool ChunkedStore::Writer::has_room(std::uint64_t size) {
  const Budget& budget = context_.budget();
  const std::uint64_t limit =
      budget.share(store_.is_filtered() ? share::kDirtyFilteredChunks : share::kDirtyPlainChunks);
  if (store_.chunk_size_ > limit) return false;
  const std::size_t dirty = context_.cache().dirty_bytes();
  const bool is_short = size != store_.chunk_size_;
  if (dirty <= budget.share(share::kDirtyChunks) && (is_short || fits_within(dirty, size, limit))) return true;
  context_.note_write_through();
  return false;
}

Result<void> ChunkedStore::Writer::write(std::uint64_t tag, ChunkPosition position, const ChunkRecord& record) {
  const Region part = part_of_(tag, position);
  ChunkCache::Pin cached = context_.cache().find(store_.cached_, position);
  // Dropping it for a small write would have the next one read it again.
  const bool stays = kFavoursSpeed && cached && store_.is_plain(record) && part.size() < chunk_elements_ / 4;
  if ((cached && cached->is_dirty()) ||
      ((stays || wants_to_keep(part, position, record)) && can_encode_later() && has_room(size_in_cache(position)))) {
    return write_cached(std::move(cached), position, record, part);
  }
  if (cached) context_.cache().drop(*cached);
  cached.reset();

  if (store_.is_plain(record)) return write_array(context_, store_.bytes_at(record.address), part, transfer_);
  if (!store_.is_filtered() && !record.address.defined() && ChunkBatch::capacity(store_) == 1) {
    return write_streamed(position, part);
  }
  if (!kBatchesChunks) return missing(Feature::filters);
  const std::uint64_t elements = store_.grid().elements_within(position, store_.shape());
  const bool needs_base = transfer_.needs_old_elements() || !replaces(part, elements);
  return batch_.add(position, {tag, needs_base ? record : ChunkRecord()});
}

/// Gives a chunk in memory the stored elements, or the fill value.
Result<void> ChunkedStore::Writer::prepare(ChunkPosition position, const ChunkRecord& record, MutableBytes chunk,
                                           Buffer<>& spare) const {
  if (record.address.defined()) return store_.load(position, record, chunk, spare);
  return fill_elements(context_, store_.description_, chunk);
}

Result<Bytes> ChunkedStore::Writer::Composer::operator()(ChunkPosition position, const ChunkBatch::Order& order,
                                                         MutableBytes room, Buffer<>& spare) const {
  if (!kBatchesChunks) return missing(Feature::filters);
  const WriteTransfer& transfer = writer->transfer_;
  const Region part = writer->part_of_(order.tag, position);
  if (order.base.address.defined() || !writer->replaces(part, writer->chunk_elements_)) {
    SLAB5_TRY(writer->prepare(position, order.base, room, spare));
    SLAB5_TRY(transfer.collect(room.data(), 0, part));
    return Bytes(room);
  }
  if (const std::optional<Runs> run = part.single_run(); run && !transfer.direct(*run).empty()) {
    return transfer.direct(*run);
  }
  SLAB5_TRY(transfer.fresh().collect(room.data(), 0, part));
  return Bytes(room);
}

Result<ChunkCache::Pin> ChunkedStore::Writer::load_into_cache(ChunkPosition position, const ChunkRecord& record,
                                                              const Region& part) {
  SLAB5_TRY((*store_.index_)->check_position(position));
  const std::uint64_t size = record.address.defined() ? store_.chunk_size_ : size_in_cache(position);
  SLAB5_TRY_BIND(ChunkCache::Pin && chunk, context_.cache().make(position, size));
  if (transfer_.needs_old_elements() || !replaces(part, chunk_elements_)) {
    SLAB5_TRY(prepare(position, record, chunk->bytes(), spare_));
  }
  return chunk;
}

Result<void> ChunkedStore::Writer::mark_dirty(CachedChunk& chunk, const ChunkRecord& record, const Region& part) {
  SLAB5_TRY(store_.save_state(chunk));
  const ChunkGrid grid = store_.grid();
  const std::uint64_t earlier =
      transfer_.appends() ? grid.elements_within(chunk.position(), store_.shape()) - part.size() : 0;
  const std::uint64_t room = grid.elements_within(chunk.position(), store_.description_.dataspace.max_shape);
  chunk.changes = {.low = chunk.bytes().size(), .unwritten = room - earlier, .saved_in_call = store_.undo().serial()};
  context_.cache().mark_dirty(store_.cached_, chunk);
  if (transfer_.appends() && record.address.defined()) context_.note_resumed_append();
  return {};
}

Result<void> ChunkedStore::Writer::write_cached(ChunkCache::Pin chunk, ChunkPosition position,
                                                const ChunkRecord& record, const Region& part) {
  const CachedChunk* const found = chunk.get();
  if (!chunk) {
    SLAB5_TRY_ASSIGN(chunk, load_into_cache(position, record, part));
  }
  // A short chunk must have room for every row that this write touches, or that lies within the extent.
  const std::uint64_t rows = store_.chunk_shape()[0];
  const std::uint64_t used = transfer_.appends() ? std::min(rows, store_.shape()[0] - position[0] * rows) : rows;
  const std::uint64_t size = chunk->bytes().size();
  if (chunk->is_dirty() ? size < used * (store_.chunk_size_ / rows) : size != size_in_cache(position)) {
    SLAB5_TRY_ASSIGN(chunk, store_.reallocate(*chunk, size_in_cache(position)));
    // Short chunks grow without asking for room.
    if (context_.cache().dirty_bytes() > context_.budget().share(share::kMostDirtyChunks)) {
      context_.request_write_back(WriteBack::all);
    }
  }
  store_.has_short_chunks_ = store_.has_short_chunks_ || chunk->bytes().size() != store_.chunk_size_;

  if (!chunk->is_dirty()) {
    SLAB5_TRY(mark_dirty(*chunk, record, part));
  } else if (chunk->changes.saved_in_call != store_.undo().serial()) {
    SLAB5_TRY(store_.save_state(*chunk));
    chunk->changes.saved_in_call = store_.undo().serial();
    chunk->changes.saved_bytes = 0;
  }
  store_.note_change(*chunk, part.hull(), part.size(), transfer_);
  // A roll-back drops a chunk that this call has made, so none of its elements need to be saved.
  if (chunk.get() != found) chunk->changes.saved_bytes = chunk->bytes().size();
  SLAB5_TRY(store_.save_elements(*chunk, part));
  return record.address.defined() && points_elsewhere(store_.description_.type)
             ? collect_over_stored(*chunk, part)
             : transfer_.collect(chunk->bytes().data(), 0, part);
}

Result<void> ChunkedStore::Writer::collect_over_stored(CachedChunk& chunk, const Region& part) {
  Buffer<GlobalHeapId>& ids = store_.overwritten_;
  SLAB5_TRY(store_.on_roll_back([&ids, count = ids.size()] { ids.truncate(count); }));
  SLAB5_TRY(transfer_.collect(chunk.bytes().data(), part, ids));
  if (ids.size() * sizeof(GlobalHeapId) > context_.budget().share(share::kOverwrittenHeapIds)) {
    context_.request_write_back(WriteBack::all);
  }
  return {};
}

/// For a new unfiltered chunk that is too large to be made in memory.
Result<void> ChunkedStore::Writer::write_streamed(ChunkPosition position, const Region& part) {
  ChunkRecord record{.size = store_.chunk_size_};
  SLAB5_TRY_ASSIGN(record.address, context_.storage().allocate(Structure::chunk, record.size));
  const bool whole = replaces(part, chunk_elements_);
  if (!whole) SLAB5_TRY(fill_new_space(context_, store_.description_, {Structure::chunk, record.address, record.size}));
  SLAB5_TRY(write_in_parallel(context_, store_.bytes_at(record.address), part, whole ? transfer_.fresh() : transfer_));
  return store_.put(position, {&record, 1});
}

}  // namespace slab5::internal
