// A guard for a lock that the threads of one transfer take in turns.
#pragma once

#include "lib/thread/mutex.hpp"

#if SLAB5_THREADS
#include <sched.h>
#endif

namespace slab5::internal {

/// It stays awake for about as long as a turn takes, since the lock would be idle while a sleeper wakes.
class [[nodiscard]] BusyGuard {
 public:
  explicit BusyGuard(Mutex& mutex) : mutex_(mutex) {
#if SLAB5_THREADS
    constexpr int kTries = 1000;
    for (int tries = 0; tries < kTries; ++tries, ::sched_yield()) {
      if (mutex_.try_lock()) return;
    }
#endif
    mutex_.lock();
  }
  BusyGuard(const BusyGuard&) = delete;
  BusyGuard& operator=(const BusyGuard&) = delete;
  ~BusyGuard() { mutex_.unlock(); }

 private:
  Mutex& mutex_;
};

}  // namespace slab5::internal
