// Reads chunked elements: from the cache, or side by side from the file.
#include "lib/dataset/chunked/chunked_store.hpp"
#include "lib/dataset/store/expect_elements.hpp"
#include "lib/dataset/store/range_batch.hpp"

namespace slab5::internal {

/// Reads the parts of one partition. Each task takes a group of parts through three steps: plan() finds their chunks
/// and lists the ranges that they need, a RangeBatch reads those, and deliver() decodes each as it arrives.
class ChunkedStore::Reader {
 public:
  Reader(const ChunkedStore& store, const ChunkIndex& index, const Partition& partition, const ReadTransfer& transfer)
      : store_(store), context_(store.context_), index_(index), partition_(partition), transfer_(transfer) {}

  Result<void> run(const Region& region) {
    if (!kFavoursSpeed && !SLAB5_THREADS) return read_in_turn(region);
    // Parts that are cached are not worth waking a thread for.
    std::uint64_t first = 0;
    Shape position = store_.chunk_shape();
    for (; first < partition_.size(); ++first) {
      if (!partition_.locate(first, position)) continue;
      SLAB5_TRY_ASSIGN(const bool found, read_cached(first, position));
      if (!found) break;
    }
    if (first == partition_.size()) return {};
    if (kFavoursSpeed) choose_what_to_keep(region, first, position);
    if (kFavoursSpeed && partition_.size() == 1 && !store_.is_filtered() && !keeps_plain_) {
      // A small read has nothing to merge or to share out.
      SLAB5_TRY_ASSIGN(const ChunkRecord record, index_.find_chunk(position));
      Buffer<> window(context_.budget());
      if (store_.is_plain(record)) return read_in_place(position, partition_.part(0, position), record, window);
    }

    if (store_.is_filtered() && is_thin(region)) context_.cache().reserve(partition_.size(), store_.chunk_size_);
#if SLAB5_THREADS
    if (store_.is_filtered() && region.is_pattern()) read_ahead(first, position);
#endif
    streams_ =
        kFavoursSpeed &&
        start_disk_reads(context_.storage(), index_, partition_, first, store_.is_filtered()) == DiskPace::stream &&
        !store_.is_filtered() && transfer_.is_copy();
    const std::uint64_t count = partition_.size() - first;
    const unsigned threads = kFavoursSpeed && streams_ ? 1 : workers(region, count);
    const std::uint64_t group = size_groups(count, threads);
    if (Prefetcher* const prefetcher = context_.storage().prefetcher(); prefetcher != nullptr && threads > 1) {
      // Otherwise one thread's requests for the index would queue behind another's for chunks.
      SLAB5_TRY(prefetch_index(*prefetcher, index_, partition_, first, first + std::min(count, group * threads)));
    }
    return context_.run(divide_up(count, group), threads, [&](std::uint64_t task, Scratch& scratch) {
      return read_group(first + task * group, first + std::min(count, (task + 1) * group), scratch);
    });
  }

 private:
  /// Undoing the filters of a byte takes about as long as copying this many.
  static constexpr std::uint64_t kDecodingCost = 8;

  /// A part whose bytes are to be read.
  struct Wanted {
    std::uint64_t part;
    ChunkRecord record;
    /// Of an unfiltered chunk only a range may be read, which starts at this element.
    std::uint64_t origin;
  };
  /// The ranges' tags are indexes in `wanted`. `positions` has the coordinates of each in turn.
  struct Plan {
    Buffer<Wanted> wanted;
    Buffer<std::uint64_t> positions;
    RangeBatch ranges;
  };

  /// With one request for each part, which takes the least code.
  Result<void> read_in_turn(const Region& region) const {
    if (store_.is_filtered() && is_thin(region)) context_.cache().reserve(partition_.size(), store_.chunk_size_);
    Scratch scratch(context_.budget());
    Shape position = store_.chunk_shape();
    for (std::uint64_t index = 0; index < partition_.size(); ++index) {
      if (!partition_.locate(index, position)) continue;
      SLAB5_TRY_ASSIGN(const bool found, read_cached(index, position));
      if (found) continue;
      SLAB5_TRY_ASSIGN(const ChunkRecord record, index_.find_chunk(position));
      SLAB5_TRY(read_alone(position, partition_.part(index, position), record, scratch));
    }
    return {};
  }

  Result<void> read_alone(ChunkPosition position, const Region& part, const ChunkRecord& record,
                          Scratch& scratch) const {
    if (!record.address.defined()) return transfer_.fill(store_.description_.fill(), part);
    if (store_.is_plain(record)) return read_in_place(position, part, record, scratch.plain);
    SLAB5_NEEDS(filters);
    const Result<Bytes> stored = store_.bytes_at(record.address).fetch(0, record.size, scratch.stored);
    return stored ? decode(position, part, record, *stored, scratch.plain) : store_.in_chunk(position, stored.error());
  }

  /// The parts from `first` on are to be read, and that one is at `position`.
  void choose_what_to_keep(const Region& region, std::uint64_t first, const Shape& position) {
    ReadHistory& history = store_.history_;
    const std::uint64_t count = partition_.size() - first;
    if (store_.is_filtered()) {
      const std::uint64_t chunks = grid().element_count();
      keeps_all_ =
          can_keep(chunks) && history.keeps_decoded(static_cast<std::size_t>(count), static_cast<std::size_t>(chunks));
      if (keeps_all_) context_.cache().reserve(chunks, store_.chunk_size_);
      return;
    }
    keeps_plain_ = store_.is_scanned(partition_, region, history.repeats);
    if (!keeps_plain_) {
      const Region part = partition_.part(first, position);
      // Loading smaller chunks costs far more than their bytes.
      constexpr std::uint64_t kSmallestKept = 2 * kKiB;
      if (store_.chunk_size_ >= kSmallestKept && !covers(part, position))
        store_.note_scattered_read(part.size(), part.hull(), count);
    } else if (first == 0 && history.move_scan_to(static_cast<std::size_t>(ChunkGrid::number_of(position, grid())),
                                                  cacheable_chunks())) {
      context_.cache().drop_clean(store_.cached_);
    }
  }

  [[nodiscard]] Shape grid() const { return store_.grid().size(store_.shape()); }
  [[nodiscard]] std::size_t cacheable_chunks() const {
    return static_cast<std::size_t>(context_.budget().share(share::kCleanChunks) / store_.chunk_size_);
  }
  [[nodiscard]] bool can_keep(std::uint64_t chunks) const {
    const Storage& storage = context_.storage();
    return chunks <= cacheable_chunks() && !storage.is_swmr() && storage.costs().buffers_raw_data;
  }

  /// Sets the memory that each task may read into, and returns how many parts a task takes.
  std::uint64_t size_groups(std::uint64_t count, unsigned threads) {
    // What a plan takes for each part, and the most parts in a group that is read by one request after another.
    constexpr std::uint64_t kPlanSize = 256;
    constexpr std::uint64_t kLargestLocalGroup = 256;
    constexpr std::uint64_t kFewestTasksOfAThread = 8;
    overlaps_requests_ = context_.storage().costs().requests_in_flight > 1;
    if (overlaps_requests_) {
      memory_ = context_.budget().share(share::kRangesInFlight) / threads;
      return std::clamp<std::uint64_t>(memory_ / checked_add(store_.chunk_size_, kPlanSize), 1,
                                       divide_up(count, threads));
    }
    if (kFavoursSpeed && streams_) {
      memory_ = context_.budget().share(share::kStreamWindow);
      return std::clamp<std::uint64_t>(memory_ / store_.chunk_size_, 1, kLargestLocalGroup);
    }
    // The bytes should still be in the processor's cache when they are decoded.
    memory_ = context_.window_size();
    const std::uint64_t apart = threads == 1 ? 1 : std::min(parts_in_a_page(), count / threads / kFewestTasksOfAThread);
    return std::clamp<std::uint64_t>(std::max(memory_ / 4 / store_.chunk_size_, apart), 1, kLargestLocalGroup);
  }

  /// Threads that deliver narrow chunks into the same lines of the processor's cache slow each other down. So a task
  /// takes as many neighbours as fill a page of each row.
  [[nodiscard]] std::uint64_t parts_in_a_page() const {
    constexpr std::uint64_t kPage = 4 * kKiB;
    std::uint64_t run = transfer_.stored_size();
    for (std::size_t axis = store_.shape().rank(); axis-- > 0;) {
      run *= store_.chunk_shape()[axis];
      if (store_.chunk_shape()[axis] < store_.shape()[axis]) break;
    }
    return divide_up(kPage, run);
  }

  /// Whether it is shorter than a chunk along some axis, as a row or a frame is. The next reads then need the same
  /// chunks again.
  [[nodiscard]] bool is_thin(const Region& region) const {
    if (!region.is_pattern()) return false;
    for (std::size_t at = 0; at < region.rank(); ++at) {
      const Axis& axis = region.axes()[at];
      if (axis.last() - axis.start + 1 < std::min(store_.chunk_shape()[at], axis.extent)) return true;
    }
    return false;
  }

  [[nodiscard]] unsigned decoders(std::uint64_t count) const {
    if (!store_.pipeline_.runs_on_any_thread()) return 1;
    const std::uint64_t size = store_.chunk_size_;
    return context_.workers_for(checked_multiply(checked_multiply(count, size), kDecodingCost),
                                checked_multiply(size, 3));
  }

  [[nodiscard]] unsigned workers(const Region& region, std::uint64_t count) const {
    if (count == 1 || !transfer_.is_parallel()) return 1;
    if (store_.is_filtered()) return decoders(count);
    const std::uint64_t by_runs = checked_add(region.size() * transfer_.stored_size(),
                                              checked_multiply(region.hull().runs, context_.bytes_per_request()));
    const std::uint64_t bytes = std::min(checked_multiply(count, store_.chunk_size_), by_runs);
    // Chunks that are narrower than the array are scattered, which is more than a copy.
    const bool are_runs =
        std::equal(store_.shape().begin() + 1, store_.shape().end(), store_.chunk_shape().begin() + 1);
    const std::uint64_t requests = checked_multiply(count, context_.bytes_per_request());
    return context_.workers_for(are_runs ? checked_add(transfer_.work_for(bytes), requests) : bytes,
                                context_.window_size());
  }

#if SLAB5_THREADS
  /// Calls that each decode a chunk or two leave the other cores idle. So this decodes the next few chunks if the calls
  /// go in order, and all once they have picked parts from many. The arguments are those of choose_what_to_keep().
  void read_ahead(std::uint64_t first, const Shape& position) const {
    constexpr std::uint64_t kFewParts = 4;
    if (partition_.size() > kFewParts) return;
    ReadHistory& history = store_.history_;
    const Shape chunks = grid();
    const std::uint64_t total = chunks.element_count();
    const std::uint64_t number = ChunkGrid::number_of(position, chunks);
    if (partition_.size() == 1 && history.is_next_of_one_reader(static_cast<std::size_t>(number))) {
      const std::uint64_t count = chunks_to_read_ahead(total - number);
      if (decode_into_cache(number, count, chunks)) history.expect(static_cast<std::size_t>(number + count));
    } else if (can_keep(total) && context_.storage().prefetcher() == nullptr &&
               !covers(partition_.part(first, position), position) &&
               history.will_want_all(static_cast<std::size_t>(partition_.size() - first),
                                     static_cast<std::size_t>(total))) {
      context_.cache().reserve(total, store_.chunk_size_);
      decode_into_cache(0, total, chunks);
    }
  }

  [[nodiscard]] std::uint64_t chunks_to_read_ahead(std::uint64_t left) const {
    const std::uint64_t most =
        std::min<std::uint64_t>(left, context_.budget().share(share::kChunksReadAhead) / store_.chunk_size_);
    // This comes first, so that a small dataset never has the cores counted.
    if (decoders(most) == 1) return 0;
    // Calls at random look like this now and then, and a tiny chunk costs far more than its bytes.
    const std::uint64_t by_size = 4 * kMiB / std::max<std::uint64_t>(store_.chunk_size_, 16 * kKiB);
    return std::min(most, std::max<std::uint64_t>(2 * context_.pool().workers(), by_size));
  }

  /// False unless several threads would share the work. A failure is left to the call that needs that chunk.
  bool decode_into_cache(std::uint64_t number, std::uint64_t count, const Shape& chunks) const {
    const unsigned threads = decoders(count);
    if (threads == 1) return false;
    static_cast<void>(context_.run(count, threads, [&](std::uint64_t ahead, Scratch& scratch) -> Result<void> {
      const Shape next = ChunkGrid::position_of(number + ahead, chunks);
      SLAB5_TRY_ASSIGN(const ChunkRecord record, index_.find_chunk(next));
      if (!record.address.defined() || context_.cache().find(store_.cached_, next)) return {};
      SLAB5_TRY_BIND(const ChunkCache::Pin& chunk, context_.cache().make(next, store_.chunk_size_));
      SLAB5_TRY(store_.load(next, record, chunk->bytes(), scratch.stored));
      context_.cache().insert(store_.cached_, *chunk);
      return {};
    }));
    return true;
  }
#endif

  /// Whether the chunk's elements go from the file to the caller, and not through the cache.
  [[nodiscard]] bool bypasses_cache(const ChunkRecord& record) const {
    return store_.is_plain(record) && !(kFavoursSpeed && keeps_plain_ && record.size == store_.chunk_size_);
  }

  [[nodiscard]] bool covers(const Region& part, ChunkPosition position) const {
    return part.size() >= store_.grid().elements_within(position, store_.shape());
  }

  Result<bool> read_cached(std::uint64_t index, const Shape& position) const {
    const ChunkCache::Pin chunk = context_.cache().find(store_.cached_, position);
    if (!chunk) return false;
    const Region part = partition_.part(index, position);
    SLAB5_TRY(transfer_.deliver(chunk->bytes().data(), 0, part));
    // The caller has all of it now, and the next chunk can have its memory.
    if (!chunk->is_dirty() && covers(part, position) && !(kFavoursSpeed && store_.history_.is_reread()))
      context_.cache().drop(*chunk);
    return true;
  }

  Result<void> read_group(std::uint64_t first, std::uint64_t end, Scratch& scratch) const {
    Plan work{
        Buffer<Wanted>(context_.budget()), Buffer<std::uint64_t>(context_.budget()), {context_, Structure::chunk}};
    if (end - first > 1) {
      SLAB5_TRY(work.wanted.reserve(end - first));
      SLAB5_TRY(work.positions.reserve((end - first) * store_.shape().rank()));
      SLAB5_TRY(work.ranges.reserve(end - first));
    }
    if (Prefetcher* const prefetcher = context_.storage().prefetcher(); prefetcher != nullptr && end - first > 1) {
      SLAB5_TRY(prefetch_index(*prefetcher, index_, partition_, first, end));
    }
    RecordLookup lookup(index_, partition_, end);
    Shape position = store_.chunk_shape();
    for (std::uint64_t part = first; part < end; ++part) {
      if (!partition_.locate(part, position)) continue;
      SLAB5_TRY_ASSIGN(const bool found, read_cached(part, position));
      if (found) continue;
      SLAB5_TRY_ASSIGN(const ChunkRecord record, lookup.find(part, position));
      SLAB5_TRY(plan(part, position, record, work, scratch));
    }
    return work.ranges.read(memory_, scratch.stored, [&](std::size_t tag, const Result<Bytes>& stored) -> Result<void> {
      const ChunkPosition at = work.positions.span().subspan(tag * position.rank(), position.rank());
      return stored ? deliver(at, work.wanted[tag], *stored, scratch) : store_.in_chunk(at, stored.error());
    });
  }

  /// Adds a part to the plan, or delivers it at once if it gains nothing from a batch.
  Result<void> plan(std::uint64_t part, ChunkPosition position, const ChunkRecord& record, Plan& work,
                    Scratch& scratch) const {
    if (!record.address.defined()) return transfer_.fill(store_.description_.fill(), partition_.part(part, position));
    Extent range{Structure::chunk, record.address, record.size};
    std::uint64_t origin = 0;
    // An unfiltered chunk is read whole only if that costs no more than two requests, or the disk must read it.
    const bool is_large = record.size / 2 > context_.bytes_per_request() && !(kFavoursSpeed && streams_);
    if (bypasses_cache(record) && (is_large || record.size > memory_)) {
      const Region elements = partition_.part(part, position);
      const Hull hull = overlaps_requests_ ? elements.hull() : Hull{};
      const std::size_t size = transfer_.stored_size();
      if (!overlaps_requests_ || hull.length * size > memory_)
        return read_in_place(position, elements, record, scratch.plain);
      origin = hull.offset;
      range = {Structure::chunk, record.address + hull.offset * size, hull.length * size};
    }
    if (kFavoursSpeed && store_.is_plain(record) && !bypasses_cache(record) && !overlaps_requests_ && is_large)
      return read_through_cache(position, partition_.part(part, position), [&](MutableBytes plain) {
        return store_.load(position, record, plain, scratch.stored);
      });
    if (const Result<void> bounded = context_.storage().check_bounds(range); !bounded) {
      return store_.in_chunk(position, bounded.error());
    }
    SLAB5_TRY(work.ranges.add(range.address, range.size, work.wanted.size()));
    SLAB5_TRY(work.positions.append(position));
    return work.wanted.push_back({part, record, origin});
  }

  /// Reads an unfiltered chunk as an array, straight into the caller's buffer where that is possible.
  Result<void> read_in_place(ChunkPosition position, const Region& part, const ChunkRecord& record,
                             Buffer<>& window) const {
    const Result<void> done = read_array(context_, store_.bytes_at(record.address), part, transfer_, window);
    return done ? done : store_.in_chunk(position, done.error());
  }

  Result<void> deliver(ChunkPosition position, const Wanted& wanted, Bytes stored, Scratch& scratch) const {
    const Region part = partition_.part(wanted.part, position);
    if (bypasses_cache(wanted.record)) return transfer_.deliver(stored.data(), wanted.origin, part);
    return decode(position, part, wanted.record, stored, scratch.plain);
  }

  /// `load(MutableBytes)` gives the chunk its elements.
  template <class Load>
  Result<void> read_through_cache(ChunkPosition position, const Region& part, Load load) const {
    SLAB5_TRY_BIND(const ChunkCache::Pin& chunk, context_.cache().make(position, store_.chunk_size_));
    SLAB5_TRY(load(chunk->bytes()));
    context_.cache().insert(store_.cached_, *chunk);
    return transfer_.deliver(chunk->bytes().data(), 0, part);
  }

  Result<void> decode(ChunkPosition position, const Region& part, const ChunkRecord& record, Bytes stored,
                      Buffer<>& spare) const {
    if ((kFavoursSpeed && keeps_all_) || !covers(part, position)) {
      return read_through_cache(position, part, [&](MutableBytes plain) {
        return store_.decode(position, store_.shape(), record, stored, plain);
      });
    }
    const std::optional<Runs> run = part.single_run();
    if (const MutableBytes target = run ? transfer_.direct(*run) : MutableBytes();
        target.size() == store_.chunk_size_) {
      return store_.decode(position, store_.shape(), record, stored, target);
    }
    SLAB5_TRY(spare.resize(store_.chunk_size_));
    SLAB5_TRY(store_.decode(position, store_.shape(), record, stored, spare.span()));
    return transfer_.deliver(spare.data(), 0, part);
  }

  const ChunkedStore& store_;
  DatasetContext& context_;
  const ChunkIndex& index_;
  const Partition& partition_;
  const ReadTransfer& transfer_;
  std::size_t memory_ = 0;
  /// Whether the driver can wait for many requests at once.
  bool overlaps_requests_ = false;
  /// As DiskPace::stream.
  bool streams_ = false;
  /// Whether unfiltered chunks go to the cache, and whether filtered ones do that the call takes whole.
  bool keeps_plain_ = false;
  bool keeps_all_ = false;
};

#if SLAB5_FAVOURS_SPEED
Result<bool> ChunkedStore::read_rectangle(const Rectangle& rectangle, const ReadTransfer& transfer) const {
  Result<void> delivered;
  const bool is_done = rectangle.for_each_tile(chunk_shape(), [&](ChunkPosition position, const Runs& runs) {
    // The Reader decides whether a chunk stays that a call takes whole.
    if (runs.size() * transfer.stored_size() == chunk_size_ && !history_.is_reread()) return false;
    const ChunkCache::Pin chunk = context_.cache().find(cached_, position);
    if (chunk) delivered = transfer.deliver(chunk->bytes().data(), 0, runs);
    return chunk && delivered;
  });
  SLAB5_TRY(delivered);
  return is_done;
}
#endif

Result<void> ChunkedStore::read(const Region& region, const ReadTransfer& transfer) const {
  SLAB5_TRY_ASSIGN(const ChunkIndex* const chunks, index());
  return Partition::split(region, chunk_shape(), context_.budget(), [&](const Partition& partition) {
    return Reader(*this, *chunks, partition, transfer).run(region);
  });
}

}  // namespace slab5::internal
