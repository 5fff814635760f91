// What keeps threads apart. On bare metal the standard library has none of it, and the program makes its calls in turn.
#pragma once

#include <memory>
#include <mutex>
#if SLAB5_THREADS
#include <condition_variable>
#endif

namespace slab5::capi {

#if SLAB5_THREADS

using Mutex = std::mutex;
using RecursiveMutex = std::recursive_mutex;
using ConditionVariable = std::condition_variable;

#else

struct Mutex {
  void lock() {}
  static bool try_lock() { return true; }
  void unlock() {}
};
using RecursiveMutex = Mutex;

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
