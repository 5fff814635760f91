// Decoded chunks of one file's datasets: those that were read, and those that wait to be written.
#pragma once

#include <memory>

#include "format/base/intrusive_list.hpp"
#include "format/base/memory.hpp"
#include "format/index/chunk_index.hpp"
#include "lib/thread/mutex.hpp"

namespace slab5::internal {

struct DatasetChunks;

/// The head of one allocation, in which the chunk's position and its bytes follow. A chunk that is being appended to
/// may be *short*: it has only its first rows, among them all that lie within the dataset's extent.
class alignas(std::uint64_t) CachedChunk {
 public:
  /// What the file does not have yet.
  struct Changes {
    /// The bytes that differ lie in [low, high).
    std::size_t low = 0;
    std::size_t high = 0;
    /// How many more elements would have to be written to cover it. At 0 it is unlikely to change again.
    std::uint64_t unwritten = 0;
    /// They must not reach committed bytes before a commit.
    bool deferred = false;
    /// They could not be written back, and are about to be dropped.
    bool lost = false;
    /// The last call that saved this state in the undo log, and how many bytes of the log it has spent on elements.
    std::uint64_t saved_in_call = 0;
    std::size_t saved_bytes = 0;
  };

  [[nodiscard]] ChunkPosition position() const { return {reinterpret_cast<const std::uint64_t*>(this + 1), rank_}; }
  [[nodiscard]] MutableBytes bytes() { return {reinterpret_cast<std::byte*>(this) + head_size(rank_), size_}; }
  [[nodiscard]] bool is_dirty() const { return dirty_; }

  Changes changes;
  /// In the order of use while it is clean, and in its dataset's list while it is dirty.
  ListLinks<CachedChunk> queue;
  ListLinks<CachedChunk> siblings;

 private:
  friend class ChunkCache;

  static std::size_t head_size(std::size_t rank) { return sizeof(CachedChunk) + rank * sizeof(std::uint64_t); }
  [[nodiscard]] std::size_t footprint() const { return head_size(rank_) + size_; }
  /// A dirty one also needs memory to be undone and to be stored, which counts where chunks are tiny. A MemoryBlock has
  /// that beyond its caches' shares.
  [[nodiscard]] std::size_t weight() const { return footprint() + (dirty_ && !Memory::is_block() ? 256 : 0); }

  DatasetChunks* owner_ = nullptr;
  CachedChunk* next_in_bucket_ = nullptr;
  std::size_t rank_ = 0;
  std::size_t size_ = 0;
  /// The pins, and one more while it is in the cache.
  std::atomic<std::uint32_t> users_ = 1;
  bool dirty_ = false;
};

using ChunkQueue = IntrusiveList<CachedChunk, &CachedChunk::queue>;

/// One dataset's chunks in the cache.
struct DatasetChunks {
  IntrusiveList<CachedChunk, &CachedChunk::siblings> chunks;
  /// In the order of their first change. Only edits change this list.
  ChunkQueue dirty;
};

/// Thread-safe. Clean chunks go when there are too many, the least recently used first, or when the budget needs
/// their memory. Dirty ones stay until they are marked clean.
class ChunkCache final : private Reclaimer {
 public:
  struct Unpin {
    Budget* budget = nullptr;
    void operator()(CachedChunk* chunk) const;
  };
  /// Keeps a chunk's memory, even if the cache drops the chunk.
  using Pin = std::unique_ptr<CachedChunk, Unpin>;

  explicit ChunkCache(Budget& budget);
  ChunkCache(const ChunkCache&) = delete;
  ChunkCache& operator=(const ChunkCache&) = delete;
  ~ChunkCache();

  /// Lets it keep `count` clean chunks of this size, if share::kMostCleanChunks allows that.
  void reserve(std::uint64_t count, std::uint64_t size);

  /// Null if the chunk is not there.
  [[nodiscard]] Pin find(const DatasetChunks& owner, ChunkPosition position);
  [[nodiscard]] Pin pin(CachedChunk& chunk) const {
    chunk.users_.fetch_add(1, std::memory_order_relaxed);
    return Pin(&chunk, {&budget_});
  }
  /// A chunk with undefined bytes, which is not in the cache yet.
  Result<Pin> make(ChunkPosition position, std::uint64_t size);
  /// Adds a chunk as clean, unless another thread has added the same one.
  void insert(DatasetChunks& owner, CachedChunk& chunk);
  /// Nothing happens to a chunk that is not in the cache.
  void drop(CachedChunk& chunk);
  void drop_clean(DatasetChunks& owner);
  void drop_all(DatasetChunks& owner);

#if SLAB5_WRITE
  [[nodiscard]] std::size_t dirty_bytes() const { return dirty_bytes_; }
  [[nodiscard]] std::size_t dirty_count() const { return dirty_count_; }
  /// For an edit, which runs alone. Null unless the chunk is there and dirty.
  [[nodiscard]] CachedChunk* find_dirty(const DatasetChunks& owner, ChunkPosition position);
  /// Adds the chunk, which must be pinned, if it is not in the cache, in place of any other for its position.
  void mark_dirty(DatasetChunks& owner, CachedChunk& chunk);
  void mark_clean(CachedChunk& chunk);
#endif

 private:
  void reclaim(std::size_t bytes) override;
  Result<void> make_room(std::uint64_t footprint);
  /// These need the lock.
  CachedChunk*& slot(const DatasetChunks& owner, ChunkPosition position);
  void link(DatasetChunks& owner, CachedChunk& chunk, bool dirty);
  void enqueue(CachedChunk& chunk, bool dirty);
  void dequeue(CachedChunk& chunk);
  void unlink(CachedChunk& chunk);
  void evict_down_to(std::size_t bytes);

  Budget& budget_;
  /// Nothing allocates while it is held, since an allocation may call reclaim().
  Mutex mutex_;
  Buffer<CachedChunk*> buckets_;
  ChunkQueue clean_;
  /// Atomic so that a search of an empty cache takes no lock.
  std::atomic<std::size_t> count_ = 0;
  std::size_t capacity_;
  std::size_t clean_bytes_ = 0;
  std::size_t dirty_bytes_ = 0;
  std::size_t dirty_count_ = 0;
};

}  // namespace slab5::internal
