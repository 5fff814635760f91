// Locks, which are nothing in a build without threads.
#pragma once

#if SLAB5_THREADS
#include <atomic>
#include <chrono>
#include <mutex>
#include <shared_mutex>
#include <thread>
#endif

namespace slab5::internal {

#if SLAB5_THREADS
using Mutex = std::mutex;

#if SLAB5_FAVOURS_SPEED
/// For sections of a few instructions that calls pass through many times. It costs one atomic operation and no call,
/// since it wakes nobody: a thread that finds it taken tries again.
class BriefMutex {
 public:
  void lock() {
    if (!try_lock()) [[unlikely]]
      wait();
  }
  bool try_lock() { return !is_held_.exchange(true, std::memory_order_acquire); }
  void unlock() { is_held_.store(false, std::memory_order_release); }

 private:
  /// It sleeps in the end, because the holder may have a lower priority.
  [[gnu::noinline, gnu::cold]] void wait() {
    constexpr unsigned kSpins = 256;
    constexpr unsigned kYields = 16;
    constexpr std::chrono::microseconds kSleep{50};
    for (unsigned tries = 0; is_held_.load(std::memory_order_relaxed) || !try_lock(); ++tries) {
      if (tries >= kSpins + kYields) {
        std::this_thread::sleep_for(kSleep);
      } else if (tries >= kSpins) {
        std::this_thread::yield();
      }
    }
  }

  std::atomic<bool> is_held_ = false;
};
#else
using BriefMutex = Mutex;
#endif

/// std::shared_mutex may let readers that overlap each other keep a writer out for ever.
class SharedMutex {
 public:
  void lock() {
    if (mutex_.try_lock()) return;
    const std::lock_guard guard(gate_);
    is_awaited_ = true;
    mutex_.lock();
    is_awaited_ = false;
  }
  bool try_lock() { return mutex_.try_lock(); }
  void unlock() { mutex_.unlock(); }
  /// Before lock_shared(), for a thread that holds no other lock.
  void wait_for_writers() {
    if (!is_awaited_.load(std::memory_order_relaxed)) return;
    const std::lock_guard guard(gate_);
  }
  void lock_shared() { mutex_.lock_shared(); }
  bool try_lock_shared() { return mutex_.try_lock_shared(); }
  void unlock_shared() { mutex_.unlock_shared(); }

 private:
  std::shared_mutex mutex_;
  std::mutex gate_;
  std::atomic<bool> is_awaited_ = false;
};
#else
struct Mutex {
  void lock() {}
  static bool try_lock() { return true; }
  void unlock() {}
  void wait_for_writers() {}
  void lock_shared() {}
  static bool try_lock_shared() { return true; }
  void unlock_shared() {}
};
using SharedMutex = Mutex;
using BriefMutex = Mutex;
#endif

/// std::lock_guard, which a standard library without threads may lack.
template <class Lockable>
class [[nodiscard]] Guard {
 public:
  explicit Guard(Lockable& mutex) : mutex_(mutex) { mutex_.lock(); }
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;
  ~Guard() { mutex_.unlock(); }

 private:
  Lockable& mutex_;
};

}  // namespace slab5::internal
