// Makes a dataset's chunks follow a change of its shape.
#include "lib/convert/stored_parts.hpp"
#include "lib/dataset/chunked/chunked_writer.hpp"
#include "lib/dataset/store/fill.hpp"

namespace slab5::internal {

/// The description has the new shape already.
class ChunkedStore::Resizer {
 public:
  Resizer(ChunkedStore& store, const ChunkIndex& index, const Shape& old_shape)
      : store_(store), context_(store.context_), index_(index), old_(old_shape), new_(store.shape()) {}

  Result<void> run(bool overwritten) {
    if (!overwritten) SLAB5_NEEDS(resizing);
    // With neither, the append that follows loads any chunk that is cut, and is refused there.
    constexpr bool kLooksForCutChunks = kHas<Feature::filters> || kHas<Feature::resizing>;
    for (std::size_t axis = 0; kLooksForCutChunks && axis < new_.rank(); ++axis) {
      if (new_[axis] > old_[axis]) SLAB5_TRY(complete_cut_chunks(axis));
    }
    if (!overwritten) SLAB5_TRY(complete_short_chunks());
    if (kHas<Feature::v110_format> && store_.description_.layout.unfiltered_edge_chunks && store_.is_filtered())
      SLAB5_TRY(recode_edges());
    if (!kHas<Feature::resizing>) return {};
    const Shape grid = store_.grid().size(old_);
    Shape kept = grid;
    for (std::size_t axis = 0; axis < new_.rank(); ++axis) {
      if (new_[axis] < old_[axis]) SLAB5_TRY(remove_beyond(axis, kept));
    }
    for (std::size_t axis = 0; axis < new_.rank(); ++axis) {
      if (new_[axis] < old_[axis]) SLAB5_TRY(fill_edge(axis, kept, new_[axis], true));
    }
    if (overwritten) return {};
    if (is_implicit() && points_elsewhere(store_.description_.type)) SLAB5_TRY(clear_unused_chunks(grid));
    if (allocates_ahead()) return kHas<Feature::preallocation> ? fill_exposed() : missing(Feature::preallocation);
    if (!appends_in_place()) return {};
    for (std::size_t axis = 0; axis < new_.rank(); ++axis) {
      if (new_[axis] > old_[axis]) SLAB5_TRY(fill_edge(axis, kept, old_[axis], false));
    }
    return {};
  }

  /// Whether run() would do nothing if the first axis grew.
  [[nodiscard]] bool grows_freely() const {
    if ((store_.unchecked_axes_ & 1U) != 0 || store_.has_short_chunks_) return false;
    if (store_.description_.layout.unfiltered_edge_chunks || allocates_ahead()) return false;
    return !appends_in_place() || old_[0] / store_.chunk_shape()[0] == store_.filled_row_;
  }

  Result<void> clear_past_extent() {
    for (std::size_t axis = 0; axis < new_.rank() && appends_in_place(); ++axis) {
      if (new_[axis] < store_.description_.dataspace.max_shape[axis])
        SLAB5_TRY(fill_edge(axis, store_.grid().size(new_), new_[axis], true));
    }
    return {};
  }

 private:
  using Visitor = FunctionRef<Result<void>(const Shape& position, const ChunkRecord& record)>;

  /// Makes a chunk from its stored version, as that was under the old extent.
  struct OldChunkLoader {
    const Resizer* resizer;
    Result<Bytes> operator()(ChunkPosition position, const ChunkBatch::Order& order, MutableBytes room,
                             Buffer<>& spare) const {
      SLAB5_TRY(resizer->store_.load(position, resizer->old_, order.base, room, spare));
      return Bytes(room);
    }
  };

  /// Only then can a kill have left appended values past the extent.
  [[nodiscard]] bool appends_in_place() const {
    return !store_.is_filtered() && !points_elsewhere(store_.description_.type);
  }
  [[nodiscard]] bool allocates_ahead() const {
    const DatasetDescription& description = store_.description_;
    return description.allocation_time == AllocationTime::early || is_implicit() ||
           (description.allocation_time == AllocationTime::late && store_.has_chunks());
  }
  [[nodiscard]] bool is_implicit() const {
    return kHas<Feature::v110_format> && store_.description_.layout.index == ChunkIndexKind::implicit;
  }
  [[nodiscard]] bool is_dirty(ChunkPosition position) const {
    const ChunkCache::Pin chunk = context_.cache().find(store_.cached_, position);
    return chunk && chunk->is_dirty();
  }

  /// The chunks from `low` up to `high` that are stored or dirty. The visitor may edit the index.
  Result<void> for_each_in(const Shape& low, const Shape& high, Visitor visit) {
    std::uint64_t count = 1;
    for (std::size_t axis = 0; axis < low.rank(); ++axis) {
      count = checked_multiply(count, high[axis] - std::min(low[axis], high[axis]));
    }
    if (count == 0) return {};
    const auto probe = [&](const Shape& position) -> Result<void> {
      SLAB5_TRY_ASSIGN(const ChunkRecord record, index_.find_chunk(position));
      return record.address.defined() || is_dirty(position) ? visit(position, record) : Result<void>();
    };
    // A box with more places than the file could have chunks is mostly empty, and the index knows where it is not.
    if (count > 1024 && count > context_.storage().info().size / 16) return for_each_listed(low, high, probe);
    Shape position = low;
    do {
      SLAB5_TRY(probe(position));
    } while (next_position(position, low, high));
    return {};
  }

  Result<void> for_each_listed(const Shape& low, const Shape& high, FunctionRef<Result<void>(const Shape&)> visit) {
    Buffer<std::uint64_t> found(context_.budget());
    const auto note = [&](ChunkPosition position) {
      const bool inside = std::equal(low.begin(), low.end(), position.begin(), std::less_equal()) &&
                          std::equal(high.begin(), high.end(), position.begin(), std::greater());
      return inside ? found.append(position) : Result<void>();
    };
    for (CachedChunk* chunk = store_.cached_.dirty.first(); chunk != nullptr; chunk = ChunkQueue::next(*chunk)) {
      SLAB5_TRY(note(chunk->position()));
    }
    SLAB5_TRY(index_.for_each([&](ChunkPosition position, const ChunkRecord&) -> Result<Step> {
      if (!is_dirty(position)) SLAB5_TRY(note(position));
      return Step::proceed;
    }));
    for (std::size_t at = 0; at < found.size(); at += low.rank())
      SLAB5_TRY(visit(found.span().subspan(at, low.rank())));
    return {};
  }

  /// The corner of the grid whose coordinate along one axis is `first`.
  [[nodiscard]] Shape corner(std::size_t axis, std::uint64_t first) const {
    Shape position = Shape::filled(new_.rank(), 0);
    position[axis] = first;
    return position;
  }

  /// Stores again, whole, the chunks that are cut to the old extent along an axis that grows. Only decoding tells which
  /// they are, so the others go into the cache for the write that is likely to follow.
  Result<void> complete_cut_chunks(std::size_t axis) {
    const std::uint64_t bit = std::uint64_t{1} << axis;
    if ((store_.unchecked_axes_ & bit) == 0) return {};
    SLAB5_TRY(store_.save_value(store_.unchecked_axes_));
    store_.unchecked_axes_ &= ~bit;
    const std::uint64_t length = store_.chunk_shape()[axis];
    if (old_[axis] % length == 0 || store_.description_.layout.unfiltered_edge_chunks) return {};

    ChunkBatch batch(store_, true, load_old_);
    Buffer<> spare(context_.budget());
    const auto inspect = [&](const Shape& position, const ChunkRecord& record) -> Result<void> {
      if (!record.address.defined() || store_.is_plain(record)) return {};
      SLAB5_NEEDS(filters);
      SLAB5_TRY_BIND(const ChunkCache::Pin& chunk, context_.cache().make(position, store_.chunk_size_));
      bool was_cut = false;
      const Result<void> loaded = store_.load(position, old_, record, chunk->bytes(), spare, &was_cut);
      // A chunk that is damaged, or whose codec is missing, stays as it is.
      if (!loaded)
        return loaded.error().code() == ErrorCode::io || loaded.error().code() == ErrorCode::limit ? loaded
                                                                                                   : Result<void>();
      if (was_cut) SLAB5_NEEDS(foreign_edits);
      context_.cache().insert(store_.cached_, *chunk);
      return was_cut ? batch.add(position, {0, record}) : Result<void>();
    };
    SLAB5_TRY(for_each_in(corner(axis, old_[axis] / length), store_.grid().size(old_), inspect));
    return batch.finish();
  }

  /// Gives each short chunk in the cache its full size, since rows that it lacks may come to lie within the extent.
  Result<void> complete_short_chunks() {
    if (!store_.has_short_chunks_) return {};
    SLAB5_TRY(store_.save_value(store_.has_short_chunks_));
    store_.has_short_chunks_ = false;
    store_.drop_clean_chunks();
    for (CachedChunk* next = store_.cached_.dirty.first(); next != nullptr;) {
      CachedChunk& chunk = *std::exchange(next, ChunkQueue::next(*next));
      if (chunk.bytes().size() != store_.chunk_size_) SLAB5_TRY(store_.reallocate(chunk, store_.chunk_size_));
    }
    return {};
  }

  /// A chunk that becomes an edge chunk loses its filters, and one that stops being one gets them. Chunks that are
  /// about to go are recoded too if their heap objects must be read.
  Result<void> recode_edges() {
    ChunkBatch batch(store_, true, load_old_);
    const ChunkGrid grid = store_.grid();
    const bool reads_all = points_elsewhere(store_.description_.type);
    Shape high = grid.size(old_);
    for (std::size_t axis = 0; axis < new_.rank(); ++axis) {
      const std::uint64_t chunk = store_.chunk_shape()[axis];
      if (new_[axis] / chunk == old_[axis] / chunk) continue;
      const std::uint64_t first = std::min(new_[axis], old_[axis]) / chunk;
      SLAB5_TRY(for_each_in(corner(axis, first), high, [&](const Shape& position, const ChunkRecord& record) {
        const bool changes = grid.is_edge(position, old_) != grid.is_edge(position, new_) && record.address.defined();
        const bool stays = reads_all || grid.elements_within(position, new_) != 0;
        return changes && stays ? batch.add(position, {0, record}) : Result<void>();
      }));
      high[axis] = first;
    }
    return batch.finish();
  }

  /// Removes the chunks that lie past the new extent along one axis, and takes them off `kept`.
  Result<void> remove_beyond(std::size_t axis, Shape& kept) {
    const Shape high = kept;
    kept[axis] = divide_up(new_[axis], store_.chunk_shape()[axis]);
    const Shape low = corner(axis, kept[axis]);
    if (is_implicit()) return fill_chunks(low, high, Region(store_.chunk_shape()), true);
    return for_each_in(low, high, [&](const Shape& position, const ChunkRecord& record) -> Result<void> {
      SLAB5_TRY(store_.release_parts(position, record));
      SLAB5_TRY(store_.evict(position));
      ChunkRecord none;
      return record.address.defined() ? store_.put(position, {&none, 1}) : Result<void>();
    });
  }

  /// In the chunks that the coordinate `first` of an axis lies inside, fills from there on: to the chunk's end for a
  /// shrink, and else to the new extent.
  Result<void> fill_edge(std::size_t axis, Shape high, std::uint64_t first, bool shrinks) {
    const std::uint64_t chunk = store_.chunk_shape()[axis];
    const bool adds_rows = kFavoursSpeed && axis == 0 && !shrinks;
    if (adds_rows && first / chunk == store_.filled_row_) return {};
    // Chunks that further rows will go to are looked for now, before a write stores them.
    if (first % chunk == 0 && !(adds_rows && new_[0] - first < chunk)) return {};
    Region part(store_.chunk_shape());
    part.clip(axis, first % chunk, shrinks ? chunk : new_[axis] - first / chunk * chunk);
    high[axis] = first / chunk + 1;
    const Shape low = corner(axis, first / chunk);
    // A chunk that has never been stored holds the fill value past the extent already.
    SLAB5_TRY_ASSIGN(const bool is_needed, shrinks ? Result<bool>(true) : is_any_stored(low, high));
    if (adds_rows && !is_needed) store_.filled_row_ = first / chunk;
    return is_needed ? fill_chunks(low, high, part, shrinks) : Result<void>();
  }

  Result<bool> is_any_stored(const Shape& low, const Shape& high) {
    bool is_stored = false;
    SLAB5_TRY(for_each_in(low, high, [&](const Shape& /*position*/, const ChunkRecord& record) {
      is_stored = is_stored || record.address.defined();
      return Result<void>();
    }));
    return is_stored;
  }

  Result<void> fill_chunks(const Shape& low, const Shape& high, const Region& part, bool deferred) {
    return with_fill_transfer(context_, store_.description_, deferred, [&](const WriteTransfer& fill) -> Result<void> {
      const auto same_part = [&](std::uint64_t, ChunkPosition) { return part; };
      Writer writer(store_, fill, Writer::Keep::none, same_part);
      SLAB5_TRY(for_each_in(low, high, [&](const Shape& position, const ChunkRecord& record) {
        return writer.write(0, position, record);
      }));
      return writer.finish();
    });
  }

  /// libhdf5 leaves an implicit index's chunks past the extent as it found them, and overwriting what looks like a
  /// heap id would release it.
  Result<void> clear_unused_chunks(const Shape& used) {
    Buffer<> zeros(context_.budget());
    SLAB5_TRY(zeros.assign(store_.chunk_size_, std::byte{0}));
    const auto clear = [&](const Shape& position, const ChunkRecord& record) -> Result<void> {
      SLAB5_TRY(store_.evict(position));
      return store_.bytes_at(record.address).write(0, zeros.span(), true);
    };
    for (std::size_t axis = 0; axis < new_.rank(); ++axis) {
      SLAB5_TRY(for_each_in(corner(axis, used[axis]), store_.grid().size(new_), clear));
    }
    return {};
  }

  Result<void> fill_exposed() {
    return with_fill_transfer(context_, store_.description_, false, [&](const WriteTransfer& fill) -> Result<void> {
      Region rest(new_);
      for (std::size_t axis = 0; axis < new_.rank(); ++axis) {
        Region exposed = rest;
        exposed.clip(axis, old_[axis], new_[axis]);
        if (!exposed.empty()) SLAB5_TRY(store_.write(exposed, fill));
        rest.clip(axis, 0, old_[axis]);
      }
      return {};
    });
  }

  ChunkedStore& store_;
  DatasetContext& context_;
  const ChunkIndex& index_;
  const Shape& old_;
  const Shape& new_;
  OldChunkLoader load_old_{this};
};

Result<void> ChunkedStore::clear_past_extent() {
  SLAB5_TRY_ASSIGN(const ChunkIndex* const chunks, index());
  return Resizer(*this, *chunks, shape()).clear_past_extent();
}

bool ChunkedStore::prepare_growth() {
  if (!index_ || description_.layout.index == ChunkIndexKind::single_chunk) return false;
  tail_ = nullptr;
  return Resizer(*this, **index_, shape()).grows_freely();
}

Result<void> ChunkedStore::resize(const Shape& old_shape, bool overwritten) {
  SLAB5_TRY_ASSIGN(const ChunkIndex* const chunks, index());
  tail_ = nullptr;
  if (!kHas<Feature::v110_format>) return Resizer(*this, *chunks, old_shape).run(overwritten);
  // The header may still have the address that open() has dropped.
  if (description_.layout.index == ChunkIndexKind::single_chunk && old_shape.element_count() == 0) {
    SLAB5_TRY(description_.store_layout(context_.storage()));
  }
  if (description_.layout.index != ChunkIndexKind::implicit || description_.layout.address.defined()) {
    return Resizer(*this, *chunks, old_shape).run(overwritten);
  }
  // libhdf5 gives an implicit index no space while its dataset is empty.
  SLAB5_TRY(save_layout());
  SLAB5_TRY(allocate_at_once(context_, description_));
  index_ = ChunkIndex::open(context_.storage(), description_.layout, description_.dataspace, is_filtered());
  return description_.store_layout(context_.storage());
}

}  // namespace slab5::internal
