#include "capi/base/threads.hpp"

#if SLAB5_THREADS

#include <chrono>
#include <thread>

namespace slab5::capi {

void BriefMutex::wait_for_turn() {
  constexpr std::size_t kLooksBeforeYielding = 200;
  constexpr std::size_t kLooksBeforeSleeping = kLooksBeforeYielding + 20;
  // Yielding alone would never let a holder of a lower real-time priority run.
  constexpr std::chrono::microseconds kSleep{50};
  for (std::size_t looks = 0; is_taken_.load(std::memory_order_relaxed) || !try_lock(); ++looks) {
    if (looks >= kLooksBeforeSleeping) {
      std::this_thread::sleep_for(kSleep);
    } else if (looks >= kLooksBeforeYielding) {
      std::this_thread::yield();
    }
  }
}

}  // namespace slab5::capi

#endif
