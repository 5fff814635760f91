// A dataset's dirty chunks: saving them in the undo log, writing them back, and giving them up.
#include "format/base/sort.hpp"
#include "lib/dataset/chunked/chunk_batch.hpp"
#include "lib/dataset/store/fill.hpp"

namespace slab5::internal {

Result<void> ChunkedStore::save_state(CachedChunk& chunk) {
  return on_roll_back([this, pin = context_.cache().pin(chunk), changes = chunk.changes, was_dirty = chunk.is_dirty()] {
    pin->changes = changes;
    was_dirty ? context_.cache().mark_dirty(cached_, *pin) : context_.cache().drop(*pin);
  });
}

Result<void> ChunkedStore::save_elements(CachedChunk& chunk, const Region& part) {
  // What the log spends on a record besides its bytes.
  constexpr std::uint64_t kRecordSize = 64;
  const MutableBytes bytes = chunk.bytes();
  std::size_t& saved = chunk.changes.saved_bytes;
  if (saved == bytes.size() || !is_logging()) return {};
  const std::size_t size = description_.layout.element_size;
  const std::uint64_t cost = part.size() * size + part.hull().runs * kRecordSize;
  if (saved + cost > bytes.size() / 4) {
    saved = bytes.size();
    return undo().save(bytes);
  }
  saved += static_cast<std::size_t>(cost);
  return part.for_each([&](const Runs& runs) {
    return undo().save_strided(bytes.data() + runs.offset * size, static_cast<std::size_t>(runs.length * size),
                               static_cast<std::size_t>(runs.count), static_cast<std::size_t>(runs.stride * size));
  });
}

Result<void> ChunkedStore::evict(ChunkPosition position) {
  const ChunkCache::Pin chunk = context_.cache().find(cached_, position);
  return chunk ? evict(*chunk) : Result<void>();
}

Result<void> ChunkedStore::evict(CachedChunk& chunk) {
  if (chunk.is_dirty()) SLAB5_TRY(save_state(chunk));
  if (&chunk == tail_) tail_ = nullptr;
  context_.cache().drop(chunk);
  return {};
}

void ChunkedStore::drop_clean_chunks() {
  tail_ = nullptr;
  if (kFavoursSpeed) filled_row_ = kOverflow;
  context_.cache().drop_clean(cached_);
}

Bytes ChunkedStore::whole_bytes(CachedChunk& chunk, MutableBytes room) const {
  const Bytes bytes = chunk.bytes();
  if (bytes.size() == chunk_size_) return bytes;
  copy_bytes(bytes, room.data());
  repeat_element(description_.fill(), room.subspan(bytes.size()));
  return room;
}

Result<ChunkCache::Pin> ChunkedStore::reallocate(CachedChunk& chunk, std::uint64_t size) {
  ChunkCache& cache = context_.cache();
  const ChunkCache::Pin old = cache.pin(chunk);
  SLAB5_TRY_BIND(ChunkCache::Pin && copy, cache.make(chunk.position(), size));
  const std::size_t kept = std::min(chunk.bytes().size(), copy->bytes().size());
  copy_bytes(chunk.bytes().first(kept), copy->bytes().data());
  repeat_element(description_.fill(), copy->bytes().subspan(kept));
  const bool was_dirty = chunk.is_dirty();
  SLAB5_TRY(evict(chunk));
  if (!was_dirty) return copy;
  SLAB5_TRY(save_state(*copy));
  copy->changes = chunk.changes;
  // A roll-back drops the copy, so none of its elements need to be saved.
  copy->changes.saved_in_call = undo().serial();
  copy->changes.saved_bytes = copy->bytes().size();
  cache.mark_dirty(cached_, *copy);
  return copy;
}

bool ChunkedStore::has_complete_chunks() const {
  for (CachedChunk* chunk = cached_.dirty.first(); chunk != nullptr; chunk = ChunkQueue::next(*chunk)) {
    if (chunk->changes.unwritten == 0) return true;
  }
  return false;
}

Result<void> ChunkedStore::store_alone(CachedChunk& chunk) {
  const Bytes bytes = chunk.bytes();
  ChunkRecord record{.size = chunk_size_};
  SLAB5_TRY_ASSIGN(record.address, context_.storage().allocate(Structure::chunk, record.size));
  SLAB5_TRY(context_.storage().write(Structure::chunk, record.address, bytes));
  SLAB5_TRY(fill_new_space(context_, description_,
                           {Structure::chunk, record.address + bytes.size(), record.size - bytes.size()}));
  return put(chunk.position(), {&record, 1});
}

Result<void> ChunkedStore::write_back(WriteBack which) {
  SLAB5_TRY_ASSIGN(const ChunkIndex* const chunks, index());
  Buffer<CachedChunk*> dirty(context_.budget());
  auto room = ChunkBatch::Room::none;
  for (CachedChunk* chunk = cached_.dirty.first(); chunk != nullptr; chunk = ChunkQueue::next(*chunk)) {
    if (which != WriteBack::all && chunk->changes.unwritten != 0) continue;
    SLAB5_TRY(dirty.push_back(chunk));
    if (chunk->bytes().size() != chunk_size_) room = ChunkBatch::Room::needed;
  }
  // In order they share the blocks of the index, so that fewer of those are changed at a time.
  sort_items(dirty, [](const CachedChunk* left, const CachedChunk* right) {
    const ChunkPosition one = left->position();
    return std::lexicographical_compare(one.begin(), one.end(), right->position().begin(), right->position().end());
  });
  const auto compose = [&](ChunkPosition, const ChunkBatch::Order& order, MutableBytes whole, Buffer<>&) {
    return Result<Bytes>(whole_bytes(*dirty[static_cast<std::size_t>(order.tag)], whole));
  };
  ChunkBatch batch(*this, true, compose, room);
  for (std::size_t at = 0; at < dirty.size(); ++at) {
    CachedChunk& chunk = *dirty[at];
    ChunkRecord record;
    if (!is_filtered()) {
      SLAB5_TRY_ASSIGN(record, chunks->find_chunk(chunk.position()));
    }
    const CachedChunk::Changes& changes = chunk.changes;
    const Bytes changed = chunk.bytes().subspan(changes.low, changes.high - changes.low);
    if (is_plain(record)) {
      SLAB5_TRY(bytes_at(record.address).write(changes.low, changed, changes.deferred));
    } else {
      SLAB5_TRY(kBatchesChunks ? batch.add(chunk.position(), {at}) : store_alone(chunk));
    }
  }
  if (kBatchesChunks) SLAB5_TRY(batch.finish());
  for (CachedChunk* const chunk : dirty) {
    if (chunk->changes.unwritten == 0) {
      SLAB5_TRY(evict(*chunk));
      continue;
    }
    SLAB5_TRY(save_state(*chunk));
    if (chunk == tail_) tail_ = nullptr;
    context_.cache().mark_clean(*chunk);
  }
  return cached_.dirty.empty() ? release_overwritten() : Result<void>();
}

Result<void> ChunkedStore::release_overwritten() {
  if (!kHas<Feature::variable_length> || overwritten_.empty()) return {};
  // The heap sorts the ids, and a roll-back needs them in their order.
  Buffer<GlobalHeapId> ids(context_.budget());
  SLAB5_TRY(ids.append(overwritten_.span()));
  SLAB5_TRY(on_roll_back([this, saved = std::move(overwritten_)]() mutable { overwritten_.swap(saved); }));
  return context_.heap().release(ids.span());
}

Result<std::optional<std::uint64_t>> ChunkedStore::mark_lost_chunks(bool all, std::size_t axis, std::uint64_t from) {
  std::optional<std::uint64_t> lowest;
  Scratch scratch(context_.budget());
  const auto can_encode = [&](CachedChunk& chunk) {
    if (!is_filtered()) return true;
    if (chunk.bytes().size() != chunk_size_ && !scratch.plain.resize(chunk_size_)) return false;
    return encode(chunk.position(), whole_bytes(chunk, scratch.plain.span()), scratch.stored).has_value();
  };
  for (CachedChunk* chunk = cached_.dirty.first(); chunk != nullptr; chunk = ChunkQueue::next(*chunk)) {
    if (!all && can_encode(*chunk)) continue;
    SLAB5_TRY(save_state(*chunk));
    chunk->changes.lost = true;
    const std::uint64_t first = chunk->position()[axis] * chunk_shape()[axis];
    const bool reaches = checked_add(first, chunk_shape()[axis]) > from;
    lowest = std::min(lowest.value_or(kOverflow), reaches ? std::max(first, from) : kOverflow);
  }
  return lowest;
}

Result<void> ChunkedStore::drop_lost_chunks() {
  if (kFavoursSpeed) filled_row_ = kOverflow;
  for (CachedChunk* next = cached_.dirty.first(); next != nullptr;) {
    CachedChunk& chunk = *std::exchange(next, ChunkQueue::next(*next));
    if (chunk.changes.lost) SLAB5_TRY(evict(chunk));
  }
  // The stored chunks that now count again point to some of these.
  return on_roll_back([this, saved = std::move(overwritten_)]() mutable { overwritten_.swap(saved); });
}

}  // namespace slab5::internal
