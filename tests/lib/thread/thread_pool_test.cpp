// The thread pool.
#include "lib/thread/thread_pool.hpp"

#include <atomic>
#include <slab5/calling_thread.hpp>
#include <string>
#include <thread>
#include <vector>

#include "lib/thread/mutex.hpp"
#include "tests/support/expect.hpp"

namespace slab5::internal {
namespace {

/// Counts the indexes of one loop in a slot for each worker, which only holds if no two share a number.
void expect_whole_loop(ThreadPool& pool, std::size_t count, unsigned max_workers) {
  std::vector<std::size_t> sums(std::min(pool.workers(), max_workers));
  const auto add = [&](std::size_t index, unsigned worker) -> Result<void> {
    sums.at(worker) += index + 1;
    return {};
  };
  EXPECT_OK(pool.parallel_for(count, add, max_workers));
  std::size_t total = 0;
  for (const std::size_t sum : sums) total += sum;
  EXPECT_EQ(total, count * (count + 1) / 2);
}

TEST(ThreadPool, RunsEachIndexOnce) {
  for (const unsigned threads : {0U, 1U, 2U, 5U}) {
    ThreadPool pool(threads);
    for (const std::size_t count : {0, 1, 2, 3, 20000}) {
      for (const unsigned max_workers : {1U, 2U, 100U}) expect_whole_loop(pool, count, max_workers);
    }
  }
}

TEST(ThreadPool, SendsADriversWorkToTheCallingThread) {
  const CallingThread calling_thread;
  const auto caller = std::this_thread::get_id();
  ThreadPool pool(3);
  expect_whole_loop(pool, 1000, 2);
  Mutex held_by_senders;
  std::size_t on_caller = 0;
  const auto send = [&](std::size_t /*index*/, unsigned /*worker*/) -> Result<void> {
    const Guard guard(held_by_senders);
    calling_thread.run([&] { on_caller += std::this_thread::get_id() == caller ? 1 : 0; });
    return {};
  };
  EXPECT_OK(pool.parallel_for(20, [&](std::size_t, unsigned) { return pool.parallel_for(5, send); }));
  EXPECT_EQ(on_caller, 100U);
}

TEST(ThreadPool, ReturnsTheErrorOfTheLowestIndex) {
  ThreadPool pool(4);
  const auto task = [](std::size_t index, unsigned /*worker*/) -> Result<void> {
    if (index == 40) std::this_thread::yield();
    if (index >= 40) return Error(ErrorCode::io, "<" + std::to_string(index) + ">");
    return {};
  };
  for (int round = 0; round < 200; ++round) EXPECT_ERROR(pool.parallel_for(100, task), ErrorCode::io, "<40>");
}

#if SLAB5_THREADS

TEST(ThreadPool, RunsTasksSideBySide) {
  ThreadPool pool(3);
  std::atomic<int> arrived = 0;
  EXPECT_OK(pool.parallel_for(3, [&](std::size_t /*index*/, unsigned /*worker*/) -> Result<void> {
    for (++arrived; arrived < 3;) std::this_thread::yield();
    return {};
  }));
}

TEST(ThreadPool, TakesNestedLoopsFromSeveralThreads) {
  ThreadPool pool(3);
  const auto inner = [&](std::size_t /*index*/, unsigned /*worker*/) -> Result<void> {
    expect_whole_loop(pool, 100, 3);
    return {};
  };
  std::vector<std::thread> callers(4);
  for (auto& caller : callers) caller = std::thread([&] { EXPECT_OK(pool.parallel_for(50, inner)); });
  for (auto& caller : callers) caller.join();
}

#endif

}  // namespace
}  // namespace slab5::internal
