// What the datasets of one file share.
#pragma once

#include <optional>

#include "format/heap/value_heap.hpp"
#include "lib/dataset/store/chunk_cache.hpp"
#include "lib/filter/pipeline.hpp"
#include "lib/storage/storage.hpp"
#include "lib/thread/thread_pool.hpp"

#if SLAB5_WRITE
#include "lib/storage/editor.hpp"
#endif

namespace slab5::internal {

/// The object layer's way to the sources of virtual datasets and to external raw storage.
class OtherFiles;

/// The buffers that one thread keeps from one piece of a transfer to the next.
struct Scratch {
  explicit Scratch(Budget& budget) : stored(budget), plain(budget) {}

  Buffer<> stored;
  Buffer<> plain;
};

/// Which of a dataset's buffered changes go to the file.
enum class WriteBack : std::uint8_t {
  complete_chunks,  ///< The dirty chunks that have been written all over.
  all,              ///< Every dirty chunk, and the shape.
};

/// Making one allocates nothing.
class DatasetContext {
 public:
  /// All of these must outlive it. Without `other_files`, virtual and external elements are out of reach.
  DatasetContext(Storage& storage, const FileOptions& options, ThreadPool& pool, OtherFiles* other_files = nullptr)
      : storage_(storage),
        options_(options),
        other_files_(other_files),
        heap_(storage),
        cache_(storage.budget()),
        pool_(pool) {}

  [[nodiscard]] Storage& storage() const { return storage_; }
  [[nodiscard]] Budget& budget() const { return storage_.budget(); }
  [[nodiscard]] const FileOptions& options() const { return options_; }
  Result<OtherFiles*> other_files() const {
    if (other_files_ == nullptr) return fail(ErrorCode::denied, {"other files are out of reach here"});
    return other_files_;
  }
  [[nodiscard]] ValueHeap& heap() { return heap_; }
  [[nodiscard]] Codecs& codecs() const { return storage_.codecs(); }
  [[nodiscard]] ChunkCache& cache() { return cache_; }
  [[nodiscard]] ThreadPool& pool() { return pool_; }

  /// Bytes that one thread reads or writes at a time: few enough to stay in its processor's cache.
  [[nodiscard]] std::size_t window_size() const { return budget().share(share::kTransferWindow); }
  /// Reading this many bytes more costs about as much as one more request to the driver.
  [[nodiscard]] std::uint64_t bytes_per_request() const { return storage_.costs().bytes_per_request; }
  /// The same for a read. A local file's gaps lie in the page cache, and are copied very fast.
  [[nodiscard]] std::uint64_t bytes_per_read() const {
    const bool is_local = kFavoursSpeed && storage_.costs().requests_in_flight == 1;
    return checked_multiply(bytes_per_request(), is_local ? 4 : 1);
  }
  /// How many threads are worth starting for `work` bytes of copying, and fit the budget at `scratch` bytes each.
  [[nodiscard]] unsigned workers_for(std::uint64_t work, std::uint64_t scratch) const;
  using Task = FunctionRef<Result<void>(std::uint64_t index, Scratch& scratch)>;
  /// Runs `task` for each index below `count`, as ThreadPool::parallel_for() does.
  Result<void> run(std::uint64_t count, unsigned workers, Task task);

#if SLAB5_WRITE
  /// The datasets of references that were created since the file was opened, whose space has therefore been filled.
  [[nodiscard]] VisitedSet& filled_references() { return filled_references_; }

  /// The write-back that should come before the next call, if the cache needs one.
  [[nodiscard]] std::optional<WriteBack> due_write_back() const { return due_; }
  void request_write_back(WriteBack which) { due_ = std::max(due_.value_or(which), which); }
  /// Call when a write-back of all dirty datasets starts.
  void start_write_back(WriteBack which);

  /// Notes that a dirty chunk has been written all over. Such chunks wait until they take `batch` bytes.
  void note_complete(std::size_t size, std::uint64_t batch);
  /// Notes that a chunk was written at once because the cache had no room for it.
  void note_write_through();
  /// Notes that an append had to go on in a chunk that was stored before it was complete.
  void note_resumed_append() { ++resumed_appends_; }
  /// How many did so since the last write-back of everything.
  [[nodiscard]] std::size_t resumed_appends() const { return resumed_appends_; }
#endif

 private:
  Storage& storage_;
  const FileOptions& options_;
  OtherFiles* other_files_;
  ValueHeap heap_;
  ChunkCache cache_;
  ThreadPool& pool_;
#if SLAB5_WRITE
  VisitedSet filled_references_{storage_.budget()};
  std::optional<WriteBack> due_;
  std::size_t complete_bytes_ = 0;
  std::size_t written_through_ = 0;
  std::size_t resumed_appends_ = 0;
#endif
};

}  // namespace slab5::internal
