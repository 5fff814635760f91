#include "lib/thread/thread_pool.hpp"

#include <algorithm>
#include <slab5/calling_thread.hpp>
#include <slab5/config.hpp>
#include <utility>

#include "lib/thread/mutex.hpp"

#if SLAB5_THREADS
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <vector>

#include "lib/thread/cores.hpp"
#endif

namespace slab5::internal {

#if SLAB5_THREADS

namespace {

/// Comes before a sleep. Waking a thread takes so long that what is about to happen is better watched for.
void watch_briefly(FunctionRef<bool()> has_happened) {
  constexpr std::chrono::microseconds kLongestWatch(100);
  const auto end = std::chrono::steady_clock::now() + kLongestWatch;
  while (!has_happened() && std::chrono::steady_clock::now() < end) ::sched_yield();
}

/// What the threads of a loop ask the thread that has started it to run, one at a time.
class Mailbox {
 public:
  /// Returns once `work` has run.
  void send(FunctionRef<void()> work) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return waiting_ == nullptr; });
    waiting_ = &work;
    changed_.notify_all();
    changed_.wait(lock, [&] { return waiting_ != &work; });
  }

  void serve_until_closed() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return waiting_ != nullptr || is_closed_; });
      if (waiting_ == nullptr) return;
      (*waiting_)();
      waiting_ = nullptr;
      changed_.notify_all();
    }
  }

  void close() {
    const Guard guard(mutex_);
    is_closed_ = true;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  const FunctionRef<void()>* waiting_ = nullptr;
  bool is_closed_ = false;
};

std::atomic<unsigned> calling_thread_count = 0;
thread_local bool is_pool_thread = false;
/// That of the loop which this thread helps with, if that has one.
thread_local Mailbox* current_mailbox = nullptr;

/// One parallel_for(). Each thread that runs it takes indexes until none is left.
class SharedLoop {
 public:
  /// With a mailbox of its own, its caller serves that and runs no task: one could wait for a lock that a sender holds.
  SharedLoop(std::size_t count, ThreadPool::Task task, Mailbox* own_mailbox)
      : task_(task), end_(count), next_worker_(own_mailbox != nullptr ? 0 : 1), own_mailbox_(own_mailbox) {}

  void help() {
    current_mailbox = own_mailbox_ != nullptr ? own_mailbox_ : outer_mailbox_;
    work(next_worker_++);
  }
  /// For when every thread that has joined it has left.
  void finish() {
    if (own_mailbox_ != nullptr) own_mailbox_->close();
  }
  void work(unsigned worker) {
    for (std::size_t index = next_index_++; index < end_; index = next_index_++) {
      if (auto result = task_(index, worker); !result) stop_at(index, std::move(result));
    }
  }
  Result<void> result() && { return std::move(result_); }

  // The mutex of the Threads guards these.
  SharedLoop* next = nullptr;
  /// How many more threads may join it, and how many are in it.
  unsigned wanted = 0;
  std::atomic<unsigned> running = 0;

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
  std::atomic<unsigned> next_worker_;
  Mailbox* own_mailbox_;
  Mailbox* outer_mailbox_ = current_mailbox;
  Mutex mutex_;
  Result<void> result_;
};

}  // namespace

/// The threads, and the queue of loops that want more of them.
class ThreadPool::Threads {
 public:
  const pid_t process = ::getpid();

  ~Threads() {
    {
      const Guard guard(mutex_);
      stopping_ = true;
    }
    ++news_;
    offered_.notify_all();
    for (const pthread_t thread : threads_) pthread_join(thread, nullptr);
  }

  /// False if the system has refused every thread.
  bool offer(SharedLoop& loop, unsigned helpers, unsigned max_threads) {
    std::unique_lock lock(mutex_);
    start_threads(std::min(demand_ + helpers, max_threads));
    if (threads_.empty()) return false;
    demand_ += helpers;
    loop.wanted = helpers;
    loop.next = nullptr;
    *link_to(nullptr) = &loop;
    lock.unlock();
    ++news_;
    helpers == 1 ? offered_.notify_one() : offered_.notify_all();
    return true;
  }

  /// Waits for the threads that have joined it.
  void withdraw(SharedLoop& loop) {
    std::unique_lock lock(mutex_);
    if (loop.wanted > 0) *link_to(&loop) = loop.next;
    demand_ -= std::exchange(loop.wanted, 0);
    if (kFavoursSpeed && loop.running != 0) {
      lock.unlock();
      watch_briefly([&] { return loop.running == 0; });
      lock.lock();
    }
    finished_.wait(lock, [&] { return loop.running == 0; });
  }

 private:
  SharedLoop** link_to(const SharedLoop* loop) {
    SharedLoop** link = &queue_;
    while (*link != loop) link = &(*link)->next;
    return link;
  }

  /// It avoids std::thread, which throws when the system refuses. The callers then do the work themselves.
  void start_threads(std::size_t count) {
    // Codecs keep large tables on the stack, and some systems give a thread only 128 KiB.
    constexpr std::size_t kSmallestStack = std::size_t{4} << 20U;
    pthread_attr_t attributes{};
    if (threads_.size() >= count || pthread_attr_init(&attributes) != 0) return;
    std::size_t stack = 0;
    pthread_attr_getstacksize(&attributes, &stack);
    const auto main = [](void* self) -> void* { return static_cast<Threads*>(self)->serve(), nullptr; };
    if (stack >= kSmallestStack || pthread_attr_setstacksize(&attributes, kSmallestStack) == 0) {
      for (pthread_t thread{}; threads_.size() < count && pthread_create(&thread, &attributes, main, this) == 0;) {
        threads_.push_back(thread);
      }
    }
    pthread_attr_destroy(&attributes);
  }

  void serve() {
    is_pool_thread = true;
    std::unique_lock lock(mutex_);
    while (true) {
      if (kFavoursSpeed && queue_ == nullptr && !stopping_) {
        const unsigned seen = news_;
        lock.unlock();
        watch_briefly([&] { return news_ != seen; });
        lock.lock();
      }
      offered_.wait(lock, [&] { return stopping_ || queue_ != nullptr; });
      if (stopping_) return;
      SharedLoop& loop = *queue_;
      if (--loop.wanted == 0) queue_ = loop.next;
      ++loop.running;
      lock.unlock();
      loop.help();
      lock.lock();
      --demand_;
      if (--loop.running > 0) continue;
      loop.finish();
      finished_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable offered_;
  std::condition_variable finished_;
  SharedLoop* queue_ = nullptr;
  /// Threads that are busy or wanted.
  unsigned demand_ = 0;
  bool stopping_ = false;
  /// Changes after each offer and at the stop, for threads that watch without the mutex.
  std::atomic<unsigned> news_ = 0;
  std::vector<pthread_t> threads_;
};

ThreadPool::~ThreadPool() {
  // A forked child has none of the threads to wait for.
  if (const Threads* const started = started_; started != nullptr && started->process == ::getpid()) delete started;
}

unsigned ThreadPool::workers() const {
  if (worker_count_ == 0) {
    unsigned unknown = 0;
    worker_count_.compare_exchange_strong(unknown, usable_cores());
  }
  return worker_count_;
}

ThreadPool::Threads& ThreadPool::threads() {
  Threads* present = started_;
  if (present != nullptr && present->process == ::getpid()) return *present;
  // A forked child abandons its parent's: their mutex and condition variables count on threads that it does not have.
  Threads* const made = new Threads;
  if (started_.compare_exchange_strong(present, made)) return *made;
  delete made;
  return *present;
}

#else

ThreadPool::~ThreadPool() = default;
unsigned ThreadPool::workers() const { return 1; }

#endif

Result<void> ThreadPool::parallel_for(std::size_t count, Task task, [[maybe_unused]] unsigned max_workers) {
#if SLAB5_THREADS
  if (const std::size_t useful = std::min<std::size_t>(count, max_workers); useful > 1 && workers() > 1) {
    const bool serves = calling_thread_count > 0 && !is_pool_thread;
    const unsigned callers = serves ? 0 : 1;
    Mailbox mailbox;
    SharedLoop loop(count, task, serves ? &mailbox : nullptr);
    const bool has_threads =
        threads().offer(loop, std::min(static_cast<unsigned>(useful), workers()) - callers, workers() - callers);
    serves&& has_threads ? mailbox.serve_until_closed() : loop.work(0);
    threads().withdraw(loop);
    return std::move(loop).result();
  }
#endif
  for (std::size_t index = 0; index < count; ++index) SLAB5_TRY(task(index, 0));
  return {};
}

}  // namespace slab5::internal

namespace slab5 {

#if SLAB5_THREADS

CallingThread::CallingThread() { ++internal::calling_thread_count; }
CallingThread::~CallingThread() { --internal::calling_thread_count; }

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it is right only while the object exists.
void CallingThread::run(FunctionRef<void()> work) const {
  internal::current_mailbox != nullptr ? internal::current_mailbox->send(work) : work();
}

#else

CallingThread::CallingThread() = default;
CallingThread::~CallingThread() = default;
void CallingThread::run(FunctionRef<void()> work) const { work(); }

#endif

}  // namespace slab5
