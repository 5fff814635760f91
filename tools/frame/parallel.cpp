#include "frame/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <new>
#include <slab5/threads.hpp>
#include <system_error>
#include <thread>
#include <vector>

namespace slab5::tool {

std::size_t core_count() {
#ifdef SLAB5_HAS_THREADS
  static const std::size_t kCores = default_threads();
  return kCores;
#else
  return 1;
#endif
}

Result<void> run_parallel(std::size_t count, std::size_t workers,
                          FunctionRef<Result<void>(std::size_t task, std::size_t worker)> run) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::size_t failed_task = count;
  Result<void> status;
  const auto fail = [&](std::size_t task, const Error& error) {
    next = count;
    const std::lock_guard lock(mutex);
    if (task > failed_task) return;
    failed_task = task;
    status = error;
  };
  const auto work = [&](std::size_t worker) {
    for (std::size_t task = next++; task < count; task = next++) {
      try {
        if (const Result<void> done = run(task, worker); !done) fail(task, done.error());
      } catch (const std::bad_alloc&) {
        fail(task, Error(ErrorCode::limit, "out of memory"));
      }
    }
  };
  std::vector<std::thread> threads;
  threads.reserve(workers);
  try {
    for (std::size_t worker = 1; worker < std::min(workers, count); ++worker) threads.emplace_back(work, worker);
  } catch (const std::system_error&) {
    // Those that have started do all the tasks.
  }
  work(0);
  for (std::thread& thread : threads) thread.join();
  return status;
}

}  // namespace slab5::tool
