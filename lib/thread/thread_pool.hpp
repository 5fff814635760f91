// One file's threads, for parallel transfers and read-ahead.
#pragma once

#include <atomic>
#include <cstddef>
#include <slab5/function_ref.hpp>
#include <slab5/result.hpp>

namespace slab5::internal {

/// Work that a pool's thread does while the caller goes on. Once started, it must be given to ThreadPool::finish()
/// or cancel() before it is read, started again or destroyed.
class BackgroundTask {
 public:
  virtual void run() = 0;

 protected:
  ~BackgroundTask() = default;

 private:
  friend class ThreadPool;

  BackgroundTask* next_ = nullptr;
  /// How many more threads may take it up, and how many are in it.
  unsigned wanted_ = 0;
  unsigned running_ = 0;
};

/// Threads start when work first needs them, so never with `threads` = 1 or in a build without threads. Any number
/// of threads may call the pool at once, its own tasks included.
class ThreadPool {
 public:
  /// `threads` counts the caller; 0 is the number of cores.
  explicit ThreadPool(unsigned threads) : threads_(threads) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  /// The most threads that one parallel_for() uses, and at least 1.
  [[nodiscard]] unsigned workers() const;

  /// `worker` is below workers(), `max_workers` and `count`. Within one call no two tasks with the same number run
  /// at once, so it can index that call's scratch. The caller is worker 0.
  using Task = FunctionRef<Result<void>(std::size_t index, unsigned worker)>;
  /// Runs `task` for each index below `count`, handed out in rising order, and returns the error of the lowest
  /// index that failed. Later ones may then be left out. Waking a thread takes tens of microseconds, so give less
  /// work than that a `max_workers` of 1.
  Result<void> parallel_for(std::size_t count, Task task, unsigned max_workers = ~0U);

  /// Queues the task. If no thread takes it up, finish() runs it.
  void start(BackgroundTask& task);
  /// Returns once the task has run, on this thread if it had not begun. Nothing happens to one that is not started.
  void finish(BackgroundTask& task) {
    if (cancel(task)) task.run();
  }
  /// Waits for the task if it has begun, and else drops it. True if it was dropped.
  bool cancel(BackgroundTask& task);

 private:
  class Crew;

  void offer(BackgroundTask& task, unsigned helpers);

  [[maybe_unused]] unsigned threads_;
  [[maybe_unused]] std::atomic<Crew*> crew_ = nullptr;
};

}  // namespace slab5::internal
