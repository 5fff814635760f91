// What keeps threads apart. On bare metal the standard library has none of it, and the program makes its calls in turn.
#pragma once

#include <memory>
#include <mutex>
#if SLAB5_THREADS
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <thread>
#endif

namespace slab5::capi {

#if SLAB5_THREADS

using Mutex = std::mutex;
using RecursiveMutex = std::recursive_mutex;
using ConditionVariable = std::condition_variable;

/// For what nearly every call locks, and threads seldom want at once. It takes one atomic step where a Mutex takes two.
class BriefMutex {
 public:
  void lock() {
    if (is_held_.exchange(true, std::memory_order_acquire)) wait_and_lock();
  }
  void unlock() { is_held_.store(false, std::memory_order_release); }

 private:
  /// Only sleeping lets a holder of lower priority run.
  [[gnu::cold]] void wait_and_lock() {
    constexpr int kYieldsBeforeSleep = 16;
    constexpr std::chrono::microseconds kSleep{50};
    int yields = 0;
    while (is_held_.exchange(true, std::memory_order_acquire)) {
      if (yields == kYieldsBeforeSleep) {
        std::this_thread::sleep_for(kSleep);
      } else {
        ++yields;
        std::this_thread::yield();
      }
    }
  }

  std::atomic<bool> is_held_{false};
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

/// Whether others hold it too. If not, the caller may change it, as long as it keeps them from getting a copy.
template <class T>
bool is_shared(const std::shared_ptr<T>& pointer) {
  // Releasing a copy, unlike reading the count, also orders this after the reads of those who have released theirs.
  return std::shared_ptr<T>(pointer).use_count() > 2;
}

}  // namespace slab5::capi
