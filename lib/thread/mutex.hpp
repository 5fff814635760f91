// Locks, which are nothing in a build without threads.
#pragma once

#if SLAB5_THREADS
#include <mutex>
#include <shared_mutex>
#endif

namespace slab5::internal {

#if SLAB5_THREADS
using Mutex = std::mutex;
using SharedMutex = std::shared_mutex;
#else
struct Mutex {
  void lock() {}
  static bool try_lock() { return true; }
  void unlock() {}
  void lock_shared() {}
  void unlock_shared() {}
};
using SharedMutex = Mutex;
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
