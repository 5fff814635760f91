#include "lib/io/expected_ranges.hpp"

#include <algorithm>

#include "lib/io/merging.hpp"

namespace slab5::internal {

void ExpectedRanges::add(Range range, Prefetcher::Content content) {
  std::uint64_t start = range.start - range.start % kPageSize;
  Entry entry{round_up(range.end(), kPageSize), content == Prefetcher::Content::metadata};
  auto next = ranges_.upper_bound(start);
  if (next != ranges_.begin() && std::prev(next)->second.end >= start) start = (--next)->first;
  for (; next != ranges_.end() && next->first <= entry.end; next = ranges_.erase(next)) {
    entry = {std::max(entry.end, next->second.end), entry.has_metadata || next->second.has_metadata};
  }
  ranges_.emplace_hint(next, start, entry);
}

std::vector<ExpectedRanges::Taken> ExpectedRanges::remove_from(std::uint64_t address) {
  address -= address % kPageSize;
  auto next = ranges_.upper_bound(address);
  if (next != ranges_.begin() && std::prev(next)->second.end > address) {
    Entry& around = std::prev(next)->second;
    const auto [upper, is_split] = ranges_.emplace(address, around);
    if (is_split) around.end = address;
    next = upper;
  }
  std::vector<Taken> taken;
  for (std::uint64_t left = most_bytes_; left >= kPageSize && !ranges_.empty();) {
    if (next == ranges_.end()) next = ranges_.begin();
    const auto [start, entry] = *next;
    const Range range{start, std::min(entry.end - start, left - left % kPageSize)};
    next = ranges_.erase(next);
    if (range.end() < entry.end) ranges_.emplace(range.end(), entry);
    taken.push_back({range, entry.has_metadata});
    left -= range.size;
  }
  return taken;
}

// Writers put what belongs to an object near its header, and mostly behind it. A few bytes more cost little beside a
// round trip, and often save the next.
void ExpectedRanges::add_surroundings(std::vector<Taken>& taken, std::uint64_t spare) const {
  constexpr std::uint64_t kUsualInAll = 512 * kKiB;
  constexpr std::uint64_t kMostForOne = 192 * kKiB;
  const auto has_metadata = [](const Taken& range) { return range.has_metadata; };
  const auto count = static_cast<std::uint64_t>(std::count_if(taken.begin(), taken.end(), has_metadata));
  const std::uint64_t in_all = std::min(std::max(kUsualInAll, spare), most_bytes_ / 2);
  const std::uint64_t pages =
      std::clamp(in_all / std::max<std::uint64_t>(count, 1), kPageSize, kMostForOne) / kPageSize;
  for (Taken& range : taken) {
    if (!range.has_metadata) continue;
    const std::uint64_t before = std::min(range.start, pages * 3 / 10 * kPageSize);
    range.start -= before;
    range.size += before + pages * kPageSize;
  }
  std::sort(taken.begin(), taken.end());
}

std::vector<Range> ExpectedRanges::take(std::uint64_t address, std::uint64_t& spare) {
  std::vector<Taken> taken = remove_from(address);
  std::uint64_t wanted = 0;
  for (const Taken& range : taken) wanted += range.size;
  add_surroundings(taken, spare / 3);
  const std::uint64_t waste = std::min(std::max(spare / 2, wanted / 2 + 4 * longest_gap_), most_bytes_);
  const std::uint64_t gap = affordable_gap<Taken>(taken, longest_gap_, waste);

  std::vector<Range> merged;
  for (const Range& range : taken) {
    if (merged.empty() || range.start > merged.back().end() + gap) merged.push_back(range);
    merged.back() = Range::between(merged.back().start, std::max(merged.back().end(), range.end()));
  }
  for (const Range& range : merged) spare -= std::min(spare, range.size);
  return merged;
}

}  // namespace slab5::internal
