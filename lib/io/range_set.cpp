// Sets of addresses.
#include "lib/io/range_set.hpp"

namespace slab5::internal {
namespace {

constexpr Range size_first(Range range) { return {range.size, range.start}; }

}  // namespace

Range RangeSet::first_in(const Range& range) const {
  const Range* const found = ranges_.first_in(range);
  return found != nullptr ? *found : Range{};
}

Range RangeSet::best_fit(std::uint64_t size, std::uint64_t from) const {
  const Range* const found = sizes_.ceiling({size, from});
  return found != nullptr ? size_first(*found) : Range{};
}

bool RangeSet::add(const Range& range) {
  if (range.empty()) return true;
  const Range touching = Range::between(range.start - (range.start > 0 ? 1 : 0), checked_add(range.end(), 1));
  const Range first = first_in(touching);
  if (first.empty()) return insert(range);
  std::uint64_t end = std::max(first.end(), range.end());
  const Range rest = Range::between(first.end(), touching.end());
  for (Range next = first_in(rest); !next.empty(); next = first_in(rest)) {
    end = std::max(end, next.end());
    erase(next);
  }
  replace(*ranges_.floor(first), Range::between(std::min(first.start, range.start), end));
  return true;
}

void RangeSet::remove(const Range& range) {
  while (Range* const entry = ranges_.first_in(range)) {
    const Range below = Range::between(entry->start, range.start);
    const Range above = Range::between(range.end(), entry->end());
    if (below.empty() && above.empty()) {
      erase(*entry);
    } else {
      replace(*entry, below.empty() ? above : below);
      if (!below.empty() && !above.empty()) insert(above);
    }
  }
}

void RangeSet::clear() {
  ranges_.clear();
  sizes_.clear();
  bytes_ = 0;
}

bool RangeSet::insert(const Range& range) {
  bytes_ += range.size;
  if (ranges_.size() >= capacity()) {
    // Slivers that nothing fits must not crowd out the ranges that are worth keeping.
    const Range smallest = best_fit(0);
    if (smallest.empty() || smallest.size >= range.size) return false;
    erase(smallest);
    bytes_ += smallest.size;
  }
  if (!ranges_.insert(range)) return false;
  index_size(range);
  return true;
}

void RangeSet::erase(Range range) {
  bytes_ -= range.size;
  ranges_.erase(range);
  sizes_.erase(size_first(range));
}

void RangeSet::replace(Range& entry, Range replacement) {
  bytes_ += replacement.size - entry.size;
  sizes_.erase(size_first(std::exchange(entry, replacement)));
  index_size(replacement);
}

void RangeSet::index_size(const Range& range) {
  if (index_ == Index::also_by_size) static_cast<void>(sizes_.insert(size_first(range)));
}

}  // namespace slab5::internal
