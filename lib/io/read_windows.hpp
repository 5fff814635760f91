// Serves small reads from a few larger ones.
#pragma once

#include <array>
#include <atomic>
#include <slab5/function_ref.hpp>

#include "lib/io/range.hpp"
#include "lib/io/revisited_pages.hpp"
#include "lib/thread/mutex.hpp"

namespace slab5::internal {

/// What a read says about the reads that will follow it.
enum class Locality : std::uint8_t {
  clustered,  ///< Metadata: its neighbours are likely to be wanted.
  scattered,  ///< Elements: nothing more is read until the reads turn out to move forward.
};

/// Each window follows one stream of reads, and doubles while the stream moves forward. Reads are thread-safe.
class ReadWindows {
 public:
  using Fetch = FunctionRef<Result<void>(std::uint64_t address, MutableBytes target)>;

  explicit ReadWindows(Budget& budget);

  /// Fetches nothing beyond the target that lies outside `file`.
  Result<void> read(std::uint64_t address, MutableBytes target, Locality locality, Range file, Fetch fetch);
  /// Keeps the windows true after a write.
  void update(std::uint64_t address, Bytes bytes);
  void clear();

 private:
  struct Window {
    Buffer<> bytes;
    std::uint64_t start = 0;
    std::uint64_t last_use = 0;

    [[nodiscard]] Range range() const { return {start, bytes.size()}; }
  };

  /// Copying a few pages once more costs less than a request, but pays only if the reads follow each other.
  bool goes_through_window(Range wanted);
  /// From a window or a page, which it may fill. Empty if that fails.
  Bytes find(Range wanted, Locality locality, Range file, Fetch fetch);
  /// Fills a window that has `wanted`. Null if that fails.
  Window* fill(Range wanted, Locality locality, Range file, Fetch fetch);
  [[nodiscard]] bool continues(const Window& window, Range wanted) const {
    return !window.bytes.empty() && wanted.start >= window.start &&
           wanted.start - window.start < window.bytes.size() + page_;
  }
  /// The window to fill, and what with.
  std::pair<Window*, Range> plan(Range wanted, Locality locality);

  std::size_t page_;
  std::size_t largest_;
  std::array<Window, 4> windows_;
  std::uint64_t clock_ = 0;
  /// The low bits of where the last read of more than a page has ended.
  std::atomic<std::size_t> last_long_end_ = 0;
  BriefMutex mutex_;
#if SLAB5_FAVOURS_SPEED
  RevisitedPages revisited_{windows_[0].bytes.budget()};
#endif
};

}  // namespace slab5::internal
