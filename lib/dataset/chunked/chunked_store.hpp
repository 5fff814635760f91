// The chunked layout: an index, a filter pipeline and a share of the chunk cache.
#pragma once

#include "lib/convert/stored_parts.hpp"
#include "lib/dataset/chunked/chunk_grid.hpp"
#include "lib/dataset/chunked/read_history.hpp"
#include "lib/dataset/store/allocation_map.hpp"
#include "lib/dataset/store/plain_array.hpp"
#include "lib/select/partition.hpp"

namespace slab5::internal {

/// The calls that tell of stored chunks know nothing of dirty ones, so write those back first.
class ChunkedStore final : public ElementStore {
 public:
  static Result<std::unique_ptr<ChunkedStore>> open(DatasetContext& context, DatasetDescription& description);
  ChunkedStore(DatasetContext& context, DatasetDescription& description);
  ~ChunkedStore() override { context_.cache().drop_all(cached_); }

  Result<void> read(const Region& region, const ReadTransfer& transfer) const override;
#if SLAB5_FAVOURS_SPEED
  Result<bool> read_rectangle(const Rectangle& rectangle, const ReadTransfer& transfer) const override;
#endif
  Result<std::uint64_t> stored_size() const override;
  Result<void> walk(ExtentVisitor visit) const override;
  Result<void> scan(ElementVisitor visit) const override;

  Result<void> map_allocation(AllocationMap& map) const;
  [[nodiscard]] ChunkGrid grid() const { return ChunkGrid(chunk_shape()); }
  Result<const ChunkIndex*> index() const;
  Result<void> for_each_chunk(ChunkVisitor visit) const;
  /// Only those within the extent. An implicit index has places for the whole maximum shape.
  Result<void> for_each_used_chunk(FunctionRef<Result<void>(ChunkPosition, const ChunkRecord&)> visit) const;
  /// The stored chunk whose first element is at `offset`. It lies within the file.
  Result<ChunkRecord> find_stored(const Shape& offset) const;
  /// Decodes a stored chunk into `plain`, which has a chunk's size. Errors name the chunk.
  Result<void> load(ChunkPosition position, const ChunkRecord& record, MutableBytes plain, Buffer<>& spare) const {
    return load(position, shape(), record, plain, spare);
  }
  [[nodiscard]] bool filters_on_any_thread() const { return pipeline_.runs_on_any_thread(); }

#if SLAB5_WRITE
  Result<void> write(const Region& region, const WriteTransfer& transfer) override;
  Result<void> resize(const Shape& old_shape, bool overwritten) override;
  [[nodiscard]] bool overwrites_values() const override {
    return !is_filtered() && description_.layout.address.defined() && !points_elsewhere(description_.type);
  }
  Result<void> destroy() override;

  /// Room for `slices` more along the first axis, if that is in the dirty chunk that the last write, an append, ended
  /// in, and does not complete that chunk. Else null. It notes the change, so the caller must make it.
  std::byte* extend_tail(std::uint64_t slices);
  /// The same within a call, which may be rolled back.
  Result<std::byte*> extend_tail_in_call(std::uint64_t slices);
#if SLAB5_FAVOURS_SPEED
  /// These two need all of the chunks to be dirty and whole, unless the elements are one run of an unfiltered chunk.
  bool write_in_memory(const Rectangle& rectangle, const WriteTransfer& transfer) override;
  bool write_in_memory(const Region& pattern, const WriteTransfer& transfer);
#endif
  /// Readies it for growing along the first axis, if resize() would have nothing to do for that. Else false.
  bool prepare_growth();
  Result<void> write_chunk(const Shape& offset, Bytes bytes, std::uint32_t filter_mask);
  /// The same for neighbours along the last axis that lie within the extent, are not cached, and follow each other in
  /// `bytes`. The records give their sizes and masks, and are overwritten.
  Result<void> write_chunks(Shape position, std::span<ChunkRecord> records, Bytes bytes);
  Result<void> clear_past_extent();
  /// Without all its codecs nothing can be written to it.
  [[nodiscard]] bool has_codecs() const { return pipeline_.check_codecs().has_value(); }

  /// The first and the last step of storing a chunk; ChunkBatch describes them all. encode() is safe from many threads.
  /// It returns the filter mask, and takes `pool` as Pipeline::encode() does.
  Result<std::uint32_t> encode(ChunkPosition position, Bytes plain, Buffer<>& encoded,
                               ThreadPool* pool = nullptr) const;
  enum class OldChunks : std::uint8_t { to_release, released };
  /// Enters chunks in the index, and frees those that they replace. `positions` has the coordinates of each in turn.
  /// The records are overwritten. store_layout() must follow.
  Result<void> index_chunks(std::span<const std::uint64_t> positions, std::span<ChunkRecord> records, OldChunks old);
  /// Frees the space of the chunks at these positions. index_chunks() must then replace them, within the same call.
  Result<void> release_chunks(std::span<const std::uint64_t> positions);
  /// Brings the description and the header up to date, if the index has changed its layout message.
  Result<void> store_layout();

  [[nodiscard]] bool is_dirty() const { return !cached_.dirty.empty() || !overwritten_.empty(); }
  [[nodiscard]] bool has_complete_chunks() const;
  Result<void> write_back(WriteBack which);
  /// Marks the dirty chunks that are to be given up: those that cannot be encoded, or `all`. Returns the lowest
  /// coordinate along `axis`, from `from` on, that one of them holds, which is kOverflow if none does. Without any such
  /// chunk there is no value.
  Result<std::optional<std::uint64_t>> mark_lost_chunks(bool all, std::size_t axis, std::uint64_t from);
  Result<void> drop_lost_chunks();
  /// After a roll-back, since the file may no longer have what they hold.
  void drop_clean_chunks();
#endif

 private:
  class Reader;
  class Writer;
  class Resizer;
  friend class ChunkBatch;

  /// Looks up the chunks of a partition's parts, in rising order and several at a time.
  class RecordLookup {
   public:
    static constexpr std::size_t kCapacity = kFavoursSpeed ? 32 : 1;

    /// It looks no further than the part before `end`.
    RecordLookup(const ChunkIndex& index, const Partition& partition, std::uint64_t end)
        : index_(index), partition_(partition), end_(end) {}
    Result<ChunkRecord> find(std::uint64_t part, const Shape& position);

   private:
    const ChunkIndex& index_;
    const Partition& partition_;
    std::uint64_t end_;
    std::uint64_t first_ = 0;
    std::size_t count_ = 0;
    std::array<ChunkRecord, kCapacity> records_;
  };

  [[nodiscard]] const Shape& shape() const { return description_.dataspace.shape; }
  [[nodiscard]] const Shape& chunk_shape() const { return description_.layout.chunk_shape; }
  [[nodiscard]] bool is_filtered() const { return !pipeline_.empty(); }
  /// Whether a chunk of a dataset with this extent is stored without its filters.
  [[nodiscard]] bool skips_filters(ChunkPosition position, const Shape& extent) const {
    return kHas<Feature::v110_format> && description_.layout.unfiltered_edge_chunks && grid().is_edge(position, extent);
  }
  [[nodiscard]] FileBytes bytes_at(Address address) const { return {context_.storage(), Structure::chunk, address}; }
  Result<Shape> position_of(const Shape& offset) const;
  /// Whether the file holds the chunk's elements as they are, and all of them.
  [[nodiscard]] bool is_plain(const ChunkRecord& record) const {
    return !is_filtered() && record.address.defined() && record.size >= chunk_size_;
  }
  /// Whether so many calls in a row have moved short runs of these unfiltered chunks that the cache should hold them.
  [[nodiscard]] bool is_scanned(const Partition& partition, const Region& region, Repeats& repeats) const;
  /// These two take the extent under which the chunk was stored. One that is cut to it is completed with the fill
  /// value, and `was_cut`, if it is given, tells of that.
  Result<void> load(ChunkPosition position, const Shape& extent, const ChunkRecord& record, MutableBytes plain,
                    Buffer<>& spare, bool* was_cut = nullptr) const;
  Result<void> decode(ChunkPosition position, const Shape& extent, const ChunkRecord& record, Bytes stored,
                      MutableBytes plain, bool* was_cut = nullptr) const;
  Result<void> scan_chunk(ChunkPosition position, const ChunkRecord& record, ElementVisitor visit) const;
  /// Says which chunk an error of the storage, or one of the pipeline, is about.
  [[nodiscard]] Error in_chunk(ChunkPosition position, const Error& error) const;
  [[nodiscard]] Error of_chunk(ChunkPosition position, const Error& error) const;

#if SLAB5_WRITE
  /// Whether any chunk has been written, if only to the cache. With late allocation they all have then.
  [[nodiscard]] bool has_chunks() const { return description_.layout.address.defined() || !cached_.dirty.empty(); }
  /// Whether a write should go to the cache, though its unfiltered chunks could take it in place.
  [[nodiscard]] bool is_one_of_many_small_writes(const Partition& partition, const Region& region);
  /// Enters neighbours along the last axis in the index, and frees the chunks that they replace.
  Result<void> index_run(ChunkPosition first, std::span<ChunkRecord> records, OldChunks old);
  /// index_run(), and then store_layout().
  Result<void> put(ChunkPosition first, std::span<ChunkRecord> records);
  /// Frees the heap objects of a chunk that is about to go.
  Result<void> release_parts(ChunkPosition position, const ChunkRecord& record);
  Result<void> release_overwritten();
  /// Gives a dirty, unfiltered chunk new space, without a ChunkBatch.
  Result<void> store_alone(CachedChunk& chunk);

  /// Drops a chunk from the cache, with its changes.
  Result<void> evict(ChunkPosition position);
  Result<void> evict(CachedChunk& chunk);
  /// Puts a copy of another size in the place of a cached chunk, and marks it dirty if that was.
  Result<ChunkCache::Pin> reallocate(CachedChunk& chunk, std::uint64_t size);
  /// A cached chunk's bytes: its own, or in `room` if it is short.
  Bytes whole_bytes(CachedChunk& chunk, MutableBytes room) const;
  /// Null unless it is dirty and whole. The cache keeps such a chunk without a pin.
  [[nodiscard]] CachedChunk* find_dirty(ChunkPosition position) const;
  /// write_run_in_memory(), if the chunk is unfiltered, stored and not cached.
  bool write_beside_cache(ChunkPosition position, const Runs& run, const WriteTransfer& transfer);
  /// For `count` elements within this hull.
  void note_change(CachedChunk& chunk, const Hull& hull, std::uint64_t count, const WriteTransfer& transfer);

  /// These three add to the undo log. The first comes before the index or the layout changes.
  Result<void> save_layout();
  /// Before a chunk's `changes` change, or it is marked dirty or clean, or evicted while it is dirty.
  Result<void> save_state(CachedChunk& chunk);
  /// After that, and before elements of a dirty chunk are overwritten. However often a call does this, the log takes
  /// little more than one copy of the chunk.
  Result<void> save_elements(CachedChunk& chunk, const Region& part);

  /// The heap objects of elements that dirty chunks have overwritten. The stored chunks still point to them, so they
  /// are freed only once no chunk is dirty.
  Buffer<GlobalHeapId> overwritten_{context_.budget()};
  /// The dirty chunk that the last append ended in, if its slices follow each other, and the elements in one slice.
  CachedChunk* tail_ = nullptr;
  std::size_t tail_slice_ = 0;
  /// The chunks with this position along the first axis are missing or were made here. So they hold the fill value past
  /// the extent, and growing within them has nothing to fill.
  std::uint64_t filled_row_ = kOverflow;
  std::uint64_t layout_saved_in_call_ = 0;
  /// A bit for each axis along which a stored chunk may be cut to the extent.
  std::uint64_t unchecked_axes_ = description_.layout.address.defined() ? ~std::uint64_t{0} : 0;
  bool has_short_chunks_ = false;
  Repeats repeated_writes_;
  std::uint64_t small_writes_ = 0;
#endif

  Pipeline pipeline_;
  std::uint64_t chunk_size_;
  /// An error only if memory ran out when a roll-back had to open it again.
  Result<std::unique_ptr<ChunkIndex>> index_;
  mutable DatasetChunks cached_;
  mutable ReadHistory history_;
};

}  // namespace slab5::internal
