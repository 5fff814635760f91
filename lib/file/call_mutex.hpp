// The mutex that calls on a file hold, which files that can reach each other share.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>

#include "format/base/feature.hpp"
#include "lib/thread/mutex.hpp"

namespace slab5::internal {

/// A call on one file may go on into any file that is mounted in it, so two threads could deadlock if each file had a
/// mutex of its own. A mount therefore merges the two files' mutexes for good: the newer one forwards to the older.
class CallMutex : public SharedMutex, public std::enable_shared_from_this<CallMutex> {
 public:
  /// The mutex that stands for this one now. That can change until the caller has locked it.
  CallMutex& current() {
    if (!kHas<Feature::other_files>) return *this;
    CallMutex* mutex = this;
    while (CallMutex* const older = mutex->forward_.load(std::memory_order_acquire)) mutex = older;
    return *mutex;
  }

  /// A thread that needs two mutexes takes the newer first. A merge only ever makes a file's mutex an older one, so the
  /// second stays second while the thread waits for it.
  [[nodiscard]] bool is_newer_than(const CallMutex& other) const { return number_ > other.number_; }

  /// The caller holds both exclusively.
  static void merge(CallMutex& one, CallMutex& other) {
    if (&one == &other) return;
    CallMutex& newer = one.is_newer_than(other) ? one : other;
    CallMutex& older = &newer == &one ? other : one;
    newer.older_ = older.shared_from_this();
    newer.forward_.store(&older, std::memory_order_release);
  }

 private:
  static std::size_t next_number() {
    static std::atomic<std::size_t> count = 0;
    return ++count;
  }

  const std::size_t number_ = next_number();
  std::atomic<CallMutex*> forward_ = nullptr;
  /// Keeps the target of `forward_` alive.
  std::shared_ptr<CallMutex> older_;
};

}  // namespace slab5::internal
