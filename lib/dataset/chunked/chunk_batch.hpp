// Stores whole chunks in new space.
#pragma once

#include "lib/dataset/chunked/chunked_store.hpp"

namespace slab5::internal {

/// A build for size without filters gains nothing from batches, and stores one chunk at a time.
inline constexpr bool kBatchesChunks = kFavoursSpeed || kHas<Feature::filters>;

/// Gives each record an address for its size, in order.
Result<void> place_chunks(Storage& storage, std::span<ChunkRecord> records);

/// Writes each chunk's bytes to the address of its record. With `joins`, chunks that follow each other both in memory
/// and in the file go in one write.
Result<void> write_placed_chunks(Storage& storage, std::span<const ChunkRecord> records, std::span<const Bytes> bytes,
                                 bool joins);

/// Takes chunks through four steps. Only the first and the third need a chunk's bytes, and only the second and the
/// fourth change the file's metadata, so the pairs could run in different processes.
///
///   1. ChunkedStore::encode(), side by side on the pool, gives the bytes, their size and the filter mask.
///   2. place_chunks() gives the addresses.
///   3. write_placed_chunks() writes the bytes.
///   4. ChunkedStore::index_chunks() enters the records.
///
/// They go in groups, whose size follows from the budget alone, so that the file's bytes do not depend on the number of
/// threads. Filtered chunks are placed and written in order as soon as they are encoded, unless the group reads the
/// file. Otherwise one thread places, writes and indexes a group while the others encode the next.
class ChunkBatch {
 public:
  struct Order {
    /// The caller's own number for the chunk.
    std::uint64_t tag = 0;
    /// The stored chunk that it is made from, if there is one.
    ChunkRecord base{};
    /// Whether that lies in another file.
    bool base_is_foreign = false;
  };
  /// Gives a chunk's plain bytes: in `room`, or where they stay until finish(). It reads nothing but `order.base`
  /// from the file, unless the batch is not parallel.
  using Compose =
      FunctionRef<Result<Bytes>(ChunkPosition position, const Order& order, MutableBytes room, Buffer<>& spare)>;

  /// Whether `compose` needs room.
  enum class Room : std::uint8_t { none, needed };

  ChunkBatch(ChunkedStore& store, bool parallel, Compose compose, Room room = Room::needed);

  /// How many chunks of a dataset make a group.
  static std::size_t capacity(const ChunkedStore& store);

  /// A position may come once between two finish() calls.
  Result<void> add(ChunkPosition position, const Order& order);
  Result<void> finish();

 private:
  struct Group {
    explicit Group(Budget& budget)
        : orders(budget), positions(budget), records(budget), bytes(budget), plain(budget), encoded(budget) {}

    Buffer<Order> orders;
    Buffer<std::uint64_t> positions;
    Buffer<ChunkRecord> records;
    Buffer<Bytes> bytes;
    /// The memory for `bytes`: in one piece without filters, and else a buffer for each chunk. The first also holds
    /// chunks that are composed first.
    Buffer<> plain;
    Buffer<Buffer<>> encoded;
    bool reads_file = false;
  };

  class Relay;

  Result<void> compose_now(ChunkPosition position, const Order& order);
  /// Encodes the group that has been filled, and stores the one before it.
  Result<void> advance();
  /// Encodes and stores the group that has been filled.
  Result<void> encode_and_store(unsigned workers);
  /// The chunks of a task, as the first and how many.
  [[nodiscard]] std::pair<std::size_t, std::size_t> chunks_of(std::uint64_t task) const;
  Result<void> encode_task(std::uint64_t task, Scratch& scratch);
  Result<void> encode(std::size_t index, Scratch& scratch);
  Result<void> store(Group& group);
  Result<void> place_and_write(Group& group, std::size_t first, std::size_t count);
  Result<void> enter(Group& group, ChunkedStore::OldChunks old);

  ChunkedStore& store_;
  DatasetContext& context_;
  Compose compose_;
  /// Chunks that only the caller's thread may compose are composed as they are added, and still encoded side by side.
  bool composes_first_;
  bool parallel_;
  std::uint64_t room_size_;
  std::size_t capacity_;
  std::size_t per_task_;
  Group filling_;
  Group encoded_;
};

}  // namespace slab5::internal
