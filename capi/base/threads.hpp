// What keeps threads apart. On bare metal the standard library has none of it, and the program makes its calls in turn.
#pragma once

#include <memory>
#include <mutex>
#if SLAB5_THREADS
#include <atomic>
#include <condition_variable>
#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif
#endif

namespace slab5::capi {

#if SLAB5_THREADS

using Mutex = std::mutex;
using RecursiveMutex = std::recursive_mutex;
using ConditionVariable = std::condition_variable;

/// For what threads seldom want at once. A call takes a dozen locks, and this one costs a single atomic instruction, or
/// none while the process has one thread. A thread that waits for it polls.
class BriefMutex {
 public:
  void lock() {
    if (is_only_thread()) return is_taken_.store(true, std::memory_order_relaxed);
    if (!try_lock()) wait_for_turn();
  }
  bool try_lock() { return !is_taken_.exchange(true, std::memory_order_acquire); }
  void unlock() { is_taken_.store(false, std::memory_order_release); }

 private:
  static bool is_only_thread() {
#if __has_include(<sys/single_threaded.h>)
    return __libc_single_threaded != 0;
#else
    return false;
#endif
  }
  [[gnu::cold]] void wait_for_turn();

  std::atomic<bool> is_taken_{false};
};

#else

struct Mutex {
  void lock() {}
  static bool try_lock() { return true; }
  void unlock() {}
};
using RecursiveMutex = Mutex;
using BriefMutex = Mutex;

struct ConditionVariable {
  template <class IsReady>
  void wait(std::unique_lock<Mutex>& /*lock*/, IsReady /*is_ready*/) {}
  void notify_all() {}
};

#endif

/// Whether others hold it too, as they do if it owns nothing. If not, the caller may change it, as long as it keeps
/// them from getting a copy.
template <class T>
bool is_shared(const std::shared_ptr<T>& pointer) {
  // Releasing a copy, unlike reading the count, also orders this after the reads of those who have released theirs.
  return std::shared_ptr<T>(pointer).use_count() != 2;
}

}  // namespace slab5::capi
