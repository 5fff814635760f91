// What the reads of a chunked dataset so far say about the chunks that are worth caching.
#pragma once

#include <algorithm>

#include "lib/dataset/store/repeats.hpp"

namespace slab5::internal {

/// Chunks are known by their numbers in row-major order. Threads may share it, and then it may miscount.
class ReadHistory {
 public:
  /// The chunks that the last reads have touched.
  Repeats repeats;

  /// Whether reads have come back to chunks. Those then stay cached even when a call has taken all of them.
  [[nodiscard]] bool is_reread() const { return is_reread_; }
  /// Notes the unfiltered chunk that a scan has come to, and says whether those that it has passed can go. They stay if
  /// it comes back to one of the last `cacheable`, as a scan does that takes each row in pieces.
  bool move_scan_to(std::size_t chunk, std::size_t cacheable) {
    const std::size_t before = scanned_chunk_.exchange(chunk);
    if (chunk < before && before - chunk < cacheable) is_reread_ = true;
    return !is_reread_;
  }

  /// Notes that `count` filtered chunks are about to be decoded, and says whether to cache them. That is so once the
  /// dataset's `chunks` have been decoded as often as there are of them, and until all have been cached.
  bool keeps_decoded(std::size_t count, std::size_t chunks) {
    if (to_keep_ <= 0) {
      if (decoded_.fetch_add(count) < chunks) return false;
      decoded_ = 0;
      to_keep_ = static_cast<std::ptrdiff_t>(chunks);
      is_reread_ = true;
    }
    to_keep_ -= static_cast<std::ptrdiff_t>(count);
    return true;
  }

#if SLAB5_THREADS
  /// Notes a read of one chunk, and says whether it follows the last and no other thread has lately made one. Threads
  /// that share the chunks out among them keep the cores busy, and would decode those ahead a second time.
  bool is_next_of_one_reader(std::size_t chunk) {
    constexpr int kCallsToWait = 16;
    static thread_local char this_thread = 0;
    const bool is_next = expected_chunk_.exchange(chunk + 1) == chunk;
    const void* const last = last_reader_.exchange(&this_thread);
    if (last != nullptr && last != &this_thread) calls_to_wait_ = kCallsToWait;
    return (calls_to_wait_ <= 0 || --calls_to_wait_ <= 0) && is_next;
  }
  void expect(std::size_t chunk) { expected_chunk_ = chunk; }

  /// Notes a read that decodes `count` chunks for small parts of them. True, once, when such reads have come to a good
  /// part of all `chunks`: the rest will then be wanted too, and are decoded sooner side by side.
  bool will_want_all(std::size_t count, std::size_t chunks) {
    constexpr std::size_t kFewest = 8;
    const std::size_t enough = std::max(kFewest, chunks / 4);
    const std::size_t before = decoded_for_parts_.fetch_add(count);
    return before < enough && before + count >= enough;
  }
#endif

 private:
  std::atomic<std::size_t> scanned_chunk_ = 0;
  std::atomic<std::size_t> decoded_ = 0;
  std::atomic<std::ptrdiff_t> to_keep_ = 0;
  std::atomic<bool> is_reread_ = false;
#if SLAB5_THREADS
  std::atomic<std::size_t> expected_chunk_ = SIZE_MAX;
  /// Stands for the thread that has last read a single chunk.
  std::atomic<const void*> last_reader_ = nullptr;
  std::atomic<int> calls_to_wait_ = 0;
  std::atomic<std::size_t> decoded_for_parts_ = 0;
#endif
};

}  // namespace slab5::internal
