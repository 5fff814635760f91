// The ranges of a distant file that readers have announced, and the requests that they make.
#pragma once

#include <map>
#include <vector>

#include "format/base/prefetcher.hpp"
#include "lib/io/range.hpp"

namespace slab5::internal {

/// It keeps whole pages, and joins ranges that touch. It is not thread-safe.
class ExpectedRanges {
 public:
  static constexpr std::uint64_t kPageSize = 4 * kKiB;

  /// One take() gives about `most_bytes` at most.
  ExpectedRanges(std::uint64_t most_bytes, std::uint64_t longest_gap)
      : most_bytes_(most_bytes), longest_gap_(longest_gap) {}

  [[nodiscard]] bool empty() const { return ranges_.empty(); }
  /// Whether it holds as many ranges as its share of the memory allows.
  [[nodiscard]] bool is_full() const { return ranges_.size() > most_bytes_ / kPageSize; }
  void add(Range range, Prefetcher::Content content);
  /// Removes ranges, starting with the one at `address`, and returns what to fetch for them, in order. To save requests
  /// that includes some of the gaps between them, for which `spare` adds to the usual allowance and is reduced.
  std::vector<Range> take(std::uint64_t address, std::uint64_t& spare);

 private:
  struct Entry {
    std::uint64_t end;
    bool has_metadata;
  };
  struct Taken : Range {
    bool has_metadata;
  };

  std::vector<Taken> remove_from(std::uint64_t address);
  /// Widens those that have metadata, by about `spare` bytes in all if that is more than usual, and sorts them.
  void add_surroundings(std::vector<Taken>& taken, std::uint64_t spare) const;

  std::uint64_t most_bytes_;
  std::uint64_t longest_gap_;
  /// By their start.
  std::map<std::uint64_t, Entry> ranges_;
};

}  // namespace slab5::internal
