// Writes one transfer's elements into chunks.
#pragma once

#include "lib/dataset/chunked/chunk_batch.hpp"

namespace slab5::internal {

/// Each part goes to a dirty chunk in the cache, in place into an unfiltered chunk, or into a new chunk. The choice
/// never depends on which clean chunks are cached, since that depends on threads.
class ChunkedStore::Writer {
 public:
  /// The elements of a chunk that the transfer writes, by the tag that came with the chunk.
  using PartOf = FunctionRef<Region(std::uint64_t tag, ChunkPosition position)>;

  /// Which chunks are worth keeping for later calls.
  enum class Keep : std::uint8_t { none, incomplete, incomplete_or_filtered, incomplete_even_if_stored };

  Writer(ChunkedStore& store, const WriteTransfer& transfer, Keep keep, PartOf part_of);

  /// A position may come once.
  Result<void> write(std::uint64_t tag, ChunkPosition position, const ChunkRecord& record);
  Result<void> finish() { return kBatchesChunks ? batch_.finish() : Result<void>(); }

 private:
  struct Composer {
    Writer* writer;
    Result<Bytes> operator()(ChunkPosition position, const ChunkBatch::Order& order, MutableBytes room,
                             Buffer<>& spare) const;
  };

  [[nodiscard]] bool replaces(const Region& part, std::uint64_t count) const;
  [[nodiscard]] bool wants_to_keep(const Region& part, ChunkPosition position, const ChunkRecord& record) const;
  [[nodiscard]] bool can_encode_later() const;
  /// The bytes to allocate for a chunk that is to be dirty: all of them, or for an append only its first rows.
  [[nodiscard]] std::uint64_t size_in_cache(ChunkPosition position) const;
  bool has_room(std::uint64_t size);
  Result<ChunkCache::Pin> load_into_cache(ChunkPosition position, const ChunkRecord& record, const Region& part);
  Result<void> mark_dirty(CachedChunk& chunk, const ChunkRecord& record, const Region& part);
  Result<void> prepare(ChunkPosition position, const ChunkRecord& record, MutableBytes chunk, Buffer<>& spare) const;
  Result<void> write_cached(ChunkCache::Pin chunk, ChunkPosition position, const ChunkRecord& record,
                            const Region& part);
  /// For a dirty chunk whose stored version points to the heap.
  Result<void> collect_over_stored(CachedChunk& chunk, const Region& part);
  Result<void> write_streamed(ChunkPosition position, const Region& part);

  ChunkedStore& store_;
  DatasetContext& context_;
  const WriteTransfer& transfer_;
  Keep keep_;
  PartOf part_of_;
  std::uint64_t chunk_elements_;
  Buffer<> spare_;
  Composer composer_{this};
  ChunkBatch batch_;
};

}  // namespace slab5::internal
