#include "lib/thread/thread_pool.hpp"

#include <algorithm>
#include <utility>

#include "lib/thread/mutex.hpp"

#if SLAB5_THREADS
#include <pthread.h>

#include <condition_variable>
#include <thread>
#include <vector>
#endif

namespace slab5::internal {
namespace {

/// One parallel_for(). Each thread that runs it takes indexes until none is left.
class SharedLoop final : public BackgroundTask {
 public:
  SharedLoop(std::size_t count, ThreadPool::Task task) : task_(task), end_(count) {}

  void run() override { work(next_worker_++); }
  void work(unsigned worker) {
    for (std::size_t index = next_index_++; index < end_; index = next_index_++) {
      if (auto result = task_(index, worker); !result) stop_at(index, std::move(result));
    }
  }
  Result<void> result() && { return std::move(result_); }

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

Result<void> ThreadPool::parallel_for(std::size_t count, Task task, unsigned max_workers) {
  const std::size_t useful = std::min<std::size_t>(count, max_workers);
  if (useful <= 1 || workers() == 1) {
    for (std::size_t index = 0; index < count; ++index) SLAB5_TRY(task(index, 0));
    return {};
  }
  SharedLoop loop(count, task);
  offer(loop, std::min(static_cast<unsigned>(useful), workers()) - 1);
  loop.work(0);
  cancel(loop);
  return std::move(loop).result();
}

void ThreadPool::start(BackgroundTask& task) { offer(task, 1); }

#if SLAB5_THREADS

/// The threads, and the queue of tasks that want more of them.
class ThreadPool::Crew {
 public:
  ~Crew() {
    {
      const Guard guard(mutex_);
      stopping_ = true;
    }
    offered_.notify_all();
    for (const pthread_t thread : threads_) pthread_join(thread, nullptr);
  }

  void offer(BackgroundTask& task, unsigned helpers, unsigned max_threads) {
    {
      const Guard guard(mutex_);
      task.wanted_ = helpers;
      task.next_ = nullptr;
      *link_to(nullptr) = &task;
      hire(std::min(demand_ += helpers, max_threads));
    }
    helpers == 1 ? offered_.notify_one() : offered_.notify_all();
  }

  bool withdraw(BackgroundTask& task) {
    std::unique_lock lock(mutex_);
    const bool queued = task.wanted_ > 0;
    if (queued) *link_to(&task) = task.next_;
    demand_ -= std::exchange(task.wanted_, 0);
    finished_.wait(lock, [&] { return task.running_ == 0; });
    return queued;
  }

 private:
  BackgroundTask** link_to(const BackgroundTask* task) {
    BackgroundTask** link = &queue_;
    while (*link != task) link = &(*link)->next_;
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
      BackgroundTask& task = *queue_;
      if (--task.wanted_ == 0) queue_ = task.next_;
      ++task.running_;
      lock.unlock();
      task.run();
      lock.lock();
      --demand_;
      if (--task.running_ == 0) finished_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable offered_;
  std::condition_variable finished_;
  BackgroundTask* queue_ = nullptr;
  /// Threads that are busy or wanted.
  unsigned demand_ = 0;
  bool stopping_ = false;
  std::vector<pthread_t> threads_;
};

ThreadPool::~ThreadPool() { delete crew_.load(); }

unsigned ThreadPool::workers() const {
  if (threads_ != 0) return threads_;
  static const unsigned cores = std::max(std::thread::hardware_concurrency(), 1U);
  return cores;
}

void ThreadPool::offer(BackgroundTask& task, unsigned helpers) {
  if (crew_ == nullptr) {
    Crew* const made = new Crew;
    if (Crew* none = nullptr; !crew_.compare_exchange_strong(none, made)) delete made;
  }
  crew_.load()->offer(task, helpers, workers() - 1);
}

bool ThreadPool::cancel(BackgroundTask& task) { return crew_ != nullptr && crew_.load()->withdraw(task); }

#else

ThreadPool::~ThreadPool() = default;
unsigned ThreadPool::workers() const { return 1; }
void ThreadPool::offer(BackgroundTask& task, unsigned helpers) { task.wanted_ = helpers; }
bool ThreadPool::cancel(BackgroundTask& task) { return std::exchange(task.wanted_, 0) > 0; }

#endif

}  // namespace slab5::internal
