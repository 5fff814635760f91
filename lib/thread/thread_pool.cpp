#include "lib/thread/thread_pool.hpp"

#include <algorithm>
#include <utility>

#include "lib/thread/mutex.hpp"

#if SLAB5_THREADS
#include <pthread.h>
#include <unistd.h>

#include <condition_variable>
#include <thread>
#include <vector>
#endif

namespace slab5::internal {

#if SLAB5_THREADS

namespace {

/// One parallel_for(). Each thread that runs it takes indexes until none is left.
class SharedLoop {
 public:
  SharedLoop(std::size_t count, ThreadPool::Task task) : task_(task), end_(count) {}

  void help() { work(next_worker_++); }
  void work(unsigned worker) {
    for (std::size_t index = next_index_++; index < end_; index = next_index_++) {
      if (auto result = task_(index, worker); !result) stop_at(index, std::move(result));
    }
  }
  Result<void> result() && { return std::move(result_); }

  // These belong to the crew's mutex.
  SharedLoop* next = nullptr;
  /// How many more threads may take it up, and how many are in it.
  unsigned wanted = 0;
  unsigned running = 0;

 private:
  void stop_at(std::size_t index, Result<void> failure) {
    const Guard guard(mutex_);
    if (index > end_) return;
    end_ = index;
    result_ = std::move(failure);
  }

  ThreadPool::Task task_;
  std::atomic<std::size_t> end_;
  std::atomic<std::size_t> next_index_ = 0;
  std::atomic<unsigned> next_worker_ = 1;
  Mutex mutex_;
  Result<void> result_;
};

}  // namespace

/// The threads, and the queue of loops that want more of them.
class ThreadPool::Crew {
 public:
  const pid_t process = ::getpid();

  ~Crew() {
    {
      const Guard guard(mutex_);
      stopping_ = true;
    }
    offered_.notify_all();
    for (const pthread_t thread : threads_) pthread_join(thread, nullptr);
  }

  void offer(SharedLoop& loop, unsigned helpers, unsigned max_threads) {
    {
      const Guard guard(mutex_);
      loop.wanted = helpers;
      loop.next = nullptr;
      *link_to(nullptr) = &loop;
      hire(std::min(demand_ += helpers, max_threads));
    }
    helpers == 1 ? offered_.notify_one() : offered_.notify_all();
  }

  /// Waits for the threads that have taken it up.
  void withdraw(SharedLoop& loop) {
    std::unique_lock lock(mutex_);
    if (loop.wanted > 0) *link_to(&loop) = loop.next;
    demand_ -= std::exchange(loop.wanted, 0);
    finished_.wait(lock, [&] { return loop.running == 0; });
  }

 private:
  SharedLoop** link_to(const SharedLoop* loop) {
    SharedLoop** link = &queue_;
    while (*link != loop) link = &(*link)->next;
    return link;
  }

  /// Not std::thread, which throws when the system refuses. Here the callers then do the work themselves.
  void hire(std::size_t count) {
    const auto main = [](void* crew) -> void* { return static_cast<Crew*>(crew)->serve(), nullptr; };
    for (pthread_t thread{}; threads_.size() < count && pthread_create(&thread, nullptr, main, this) == 0;) {
      threads_.push_back(thread);
    }
  }

  void serve() {
    std::unique_lock lock(mutex_);
    while (true) {
      offered_.wait(lock, [&] { return stopping_ || queue_ != nullptr; });
      if (stopping_) return;
      SharedLoop& loop = *queue_;
      if (--loop.wanted == 0) queue_ = loop.next;
      ++loop.running;
      lock.unlock();
      loop.help();
      lock.lock();
      --demand_;
      if (--loop.running == 0) finished_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable offered_;
  std::condition_variable finished_;
  SharedLoop* queue_ = nullptr;
  /// Threads that are busy or wanted.
  unsigned demand_ = 0;
  bool stopping_ = false;
  std::vector<pthread_t> threads_;
};

ThreadPool::~ThreadPool() {
  // A forked child has none of the threads to wait for.
  if (const Crew* const crew = crew_; crew != nullptr && crew->process == ::getpid()) delete crew;
}

unsigned ThreadPool::workers() const {
  if (threads_ != 0) return threads_;
  static const unsigned cores = std::max(std::thread::hardware_concurrency(), 1U);
  return cores;
}

ThreadPool::Crew& ThreadPool::crew() {
  if (crew_ == nullptr) {
    Crew* const made = new Crew;
    if (Crew* none = nullptr; !crew_.compare_exchange_strong(none, made)) delete made;
  }
  return *crew_;
}

#else

ThreadPool::~ThreadPool() = default;
unsigned ThreadPool::workers() const { return 1; }

#endif

Result<void> ThreadPool::parallel_for(std::size_t count, Task task, [[maybe_unused]] unsigned max_workers) {
#if SLAB5_THREADS
  if (const std::size_t useful = std::min<std::size_t>(count, max_workers); useful > 1 && workers() > 1) {
    SharedLoop loop(count, task);
    crew().offer(loop, std::min(static_cast<unsigned>(useful), workers()) - 1, workers() - 1);
    loop.work(0);
    crew().withdraw(loop);
    return std::move(loop).result();
  }
#endif
  for (std::size_t index = 0; index < count; ++index) SLAB5_TRY(task(index, 0));
  return {};
}

}  // namespace slab5::internal
