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
    keeps_plain_ = kFavoursSpeed && store_.is_scanned(partition_, region, store_.repeated_reads_);
    if (keeps_plain_ && first == 0 && !store_.is_reread_) move_scan_to(position);
    keeps_all_ = kFavoursSpeed && !keeps_plain_ && pays_to_keep_all(first, position);
    keeps_plain_ = keeps_plain_ || keeps_all_;
    if (kFavoursSpeed && partition_.size() == 1 && !store_.is_filtered() && !keeps_plain_) {
      // A small read has nothing to merge or to share out.
      SLAB5_TRY_ASSIGN(const ChunkRecord record, index_.find_chunk(position));
      Buffer<> window(context_.budget());
      if (store_.is_plain(record)) return read_in_place(position, partition_.part(0, position), record, window);
    }

    if (store_.is_filtered() && is_thin(region)) context_.cache().reserve(partition_.size(), store_.chunk_size_);
    if (SLAB5_THREADS && store_.is_filtered() && partition_.size() == 1 && region.is_pattern()) read_ahead();
    if (kFavoursSpeed) start_disk_reads(context_.storage(), index_, partition_, first, store_.is_filtered());
    const std::uint64_t count = partition_.size() - first;
    const unsigned threads = workers(region, count);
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

  /// The chunks that a scan has passed give their memory to the next, unless it comes back to some that would have fit
  /// the cache, as one does that takes each row in pieces.
  void move_scan_to(const Shape& position) const {
    const auto number = static_cast<std::size_t>(number_of(position));
    const std::size_t before = store_.scanned_chunk_.exchange(number);
    if (number < before && before - number < context_.budget().share(share::kCleanChunks) / store_.chunk_size_) {
      store_.is_reread_ = true;
    } else {
      context_.cache().drop_clean(store_.cached_);
    }
  }

  /// In row-major order.
  [[nodiscard]] std::uint64_t number_of(const Shape& position) const {
    const Shape grid = store_.grid().size(store_.shape());
    std::uint64_t number = 0;
    for (std::size_t axis = 0; axis < grid.rank(); ++axis) number = number * grid[axis] + position[axis];
    return number;
  }

  /// Whether reads have decoded chunks again, or picked so many small parts from unfiltered ones, that the cache should
  /// take the whole dataset. The parts from `first` on are to be read, and that one is at `position`.
  [[nodiscard]] bool pays_to_keep_all(std::uint64_t first, const Shape& position) const {
    const std::uint64_t chunks = store_.grid().size(store_.shape()).element_count();
    const std::uint64_t whole = checked_multiply(chunks, store_.chunk_size_);
    const Storage& storage = context_.storage();
    if (whole > context_.budget().share(share::kCleanChunks) || storage.is_swmr() || !storage.costs().buffers_raw_data)
      return false;
    const std::uint64_t count = partition_.size() - first;
    auto price = static_cast<std::size_t>(whole);
    std::uint64_t each = store_.chunk_size_;
    if (!store_.is_filtered()) {
      const Region part = partition_.part(first, position);
      const std::size_t size = transfer_.stored_size();
      price *= AvoidableWork::kPriceOfAByte;
      each = covers(part, position) ? 0 : cost_of_reading(context_, part, part.hull(), size) - part.size() * size;
    }
    if (store_.chunks_to_keep_ <= 0) {
      if (!store_.avoidable_.note(checked_multiply(count, each), price)) return false;
      context_.cache().reserve(chunks, store_.chunk_size_);
      store_.chunks_to_keep_ = static_cast<std::ptrdiff_t>(chunks);
      store_.is_reread_ = true;
    }
    return true;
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

  /// Notes a read of one chunk, and says whether no other thread has lately made one. Threads that share the chunks out
  /// among them keep the cores busy, and would decode those ahead a second time.
  [[nodiscard]] bool reads_alone() const {
#if SLAB5_THREADS
    constexpr int kCallsToWait = 16;
    static thread_local char this_thread = 0;
    const void* const last = store_.last_reader_.exchange(&this_thread);
    if (last != nullptr && last != &this_thread) store_.calls_to_wait_ = kCallsToWait;
    return store_.calls_to_wait_ <= 0 || --store_.calls_to_wait_ <= 0;
#else
    return true;
#endif
  }

  /// When calls ask for one chunk after another, decodes the next few into the cache, side by side. A failure is left
  /// to the call that needs that chunk.
  void read_ahead() const {
    const Shape grid = store_.grid().size(store_.shape());
    Shape position = grid;
    partition_.locate(0, position);
    const std::uint64_t number = number_of(position);
    const auto truncated = static_cast<std::size_t>(number);
    const bool is_next = store_.expected_chunk_.exchange(truncated + 1) == truncated;
    if (!reads_alone() || !is_next) return;

    const std::uint64_t room = context_.budget().share(share::kChunksReadAhead) / store_.chunk_size_;
    // Calls at random look like this now and then, and a tiny chunk costs far more than its bytes.
    const std::uint64_t by_size = 4 * kMiB / std::max<std::uint64_t>(store_.chunk_size_, 16 * kKiB);
    // This comes first, so that a small dataset never has the cores counted.
    if (decoders(std::min(room, grid.element_count() - number)) == 1) return;
    const std::uint64_t wanted = std::max<std::uint64_t>(2 * context_.pool().workers(), by_size);
    const std::uint64_t count = std::min({room, wanted, grid.element_count() - number});
    const unsigned threads = decoders(count);
    if (threads == 1) return;
    store_.expected_chunk_ = static_cast<std::size_t>(number + count);
    static_cast<void>(context_.run(count, threads, [&](std::uint64_t ahead, Scratch& scratch) -> Result<void> {
      Shape next = grid;
      std::uint64_t rest = number + ahead;
      for (std::size_t axis = grid.rank(); axis-- > 0; rest /= grid[axis]) next[axis] = rest % grid[axis];
      SLAB5_TRY_ASSIGN(const ChunkRecord record, index_.find_chunk(next));
      if (!record.address.defined() || context_.cache().find(store_.cached_, next)) return {};
      SLAB5_TRY_BIND(const ChunkCache::Pin& chunk, context_.cache().make(next, store_.chunk_size_));
      SLAB5_TRY(store_.load(next, record, chunk->bytes(), scratch.stored));
      context_.cache().insert(store_.cached_, *chunk);
      return {};
    }));
  }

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
    if (!chunk->is_dirty() && covers(part, position) && !(kFavoursSpeed && store_.is_reread_))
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
    // An unfiltered chunk is read whole only if that costs no more than two requests.
    if (bypasses_cache(record) && (record.size / 2 > context_.bytes_per_request() || record.size > memory_)) {
      const Region elements = partition_.part(part, position);
      const Hull hull = overlaps_requests_ ? elements.hull() : Hull{};
      const std::size_t size = transfer_.stored_size();
      if (!overlaps_requests_ || hull.length * size > memory_)
        return read_in_place(position, elements, record, scratch.plain);
      origin = hull.offset;
      range = {Structure::chunk, record.address + hull.offset * size, hull.length * size};
    }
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

  Result<void> decode(ChunkPosition position, const Region& part, const ChunkRecord& record, Bytes stored,
                      Buffer<>& spare) const {
    if (kFavoursSpeed && keeps_all_) --store_.chunks_to_keep_;
    if ((kFavoursSpeed && keeps_all_) || !covers(part, position)) {
      SLAB5_TRY_BIND(const ChunkCache::Pin& chunk, context_.cache().make(position, store_.chunk_size_));
      SLAB5_TRY(store_.decode(position, store_.shape(), record, stored, chunk->bytes()));
      context_.cache().insert(store_.cached_, *chunk);
      return transfer_.deliver(chunk->bytes().data(), 0, part);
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
  /// Whether unfiltered chunks go to the cache, and whether those that the call takes whole do.
  bool keeps_plain_ = false;
  bool keeps_all_ = false;
};

Result<void> ChunkedStore::read(const Region& region, const ReadTransfer& transfer) const {
  SLAB5_TRY_ASSIGN(const ChunkIndex* const chunks, index());
  return Partition::split(region, chunk_shape(), context_.budget(), [&](const Partition& partition) {
    return Reader(*this, *chunks, partition, transfer).run(region);
  });
}

}  // namespace slab5::internal
