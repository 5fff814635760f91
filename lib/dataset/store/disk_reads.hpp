// Tells the system which ranges of a local file a transfer is about to read.
#pragma once

#include "lib/driver/disk_hints.hpp"
#include "lib/io/range.hpp"
#include "lib/storage/storage.hpp"

namespace slab5::internal {

/// Short ranges are asked for at once, so that the disk reads them side by side. Long ones are left to the system's own
/// read-ahead, which uses larger pages and is faster for that.
class DiskReads {
 public:
  explicit DiskReads(Storage& storage)
      : descriptor_(storage.is_swmr() ? -1 : storage.driver()->descriptor()), base_(storage.info().user_block) {}
  DiskReads(const DiskReads&) = delete;
  DiskReads& operator=(const DiskReads&) = delete;
  ~DiskReads() { ask(); }

  /// Whether some of the range is known not to be in the system's cache. Only then may add() be called.
  [[nodiscard]] bool needs_disk(Range range) const {
    // Asking starts a read, and one far ahead of a stream slows that down by a quarter. But the first bytes may have
    // come in with metadata.
    constexpr std::uint64_t kPastMetadata = 64 * kKiB;
    const auto is_missing = [&](std::uint64_t skipped) {
      return is_uncached(descriptor_, checked_add(base_, checked_add(range.start, skipped)));
    };
    if (descriptor_ < 0 || range.empty()) return false;
    return (range.size > kPastMetadata && (is_missing(0) || is_missing(kPastMetadata))) || is_missing(range.size - 1);
  }

  /// Says when to stop. After one long run the rest is likely to lie in order too.
  Step add(Range range) {
    // A node of an index may lie between two chunks.
    constexpr std::uint64_t kLongestGap = 16 * kKiB;
    // More could displace each other in the system's cache before they are read.
    constexpr std::uint64_t kMostBytes = 256 * kMiB;
    if (run_.empty() || range.start < run_.start || range.start > checked_add(run_.end(), kLongestGap)) {
      ask();
      run_ = range;
    }
    run_ = Range::between(run_.start, std::max(run_.end(), range.end()));
    return run_.size < kLongRun && total_ < kMostBytes ? Step::proceed : Step::stop;
  }
  [[nodiscard]] bool is_long_run() const { return run_.size >= kLongRun; }

 private:
  static constexpr std::uint64_t kLongRun = 2 * kMiB;

  void ask() {
    // The system cuts a longer hint to its limit for read-ahead.
    constexpr std::uint64_t kLongestHint = 128 * kKiB;
    total_ = checked_add(total_, std::max<std::uint64_t>(run_.size, 4 * kKiB));
    if (run_.size >= kLongRun) return expect_long_reads(descriptor_);
    for (std::uint64_t done = 0; done < run_.size; done += kLongestHint) {
      start_reading(descriptor_, checked_add(base_, run_.start + done), std::min(kLongestHint, run_.size - done));
    }
  }

  int descriptor_;
  std::uint64_t base_;
  Range run_;
  std::uint64_t total_ = 0;
};

}  // namespace slab5::internal
