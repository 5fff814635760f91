// Sets of addresses.
#pragma once

#include "lib/io/range.hpp"

namespace slab5::internal {

/// Keeps its addresses as the fewest ranges, and takes only a small part of the budget.
class RangeSet {
 public:
  enum class Index : std::uint8_t { by_address, also_by_size };

  explicit RangeSet(Budget& budget, Index index = Index::by_address) : ranges_(budget), sizes_(budget), index_(index) {}

  [[nodiscard]] bool empty() const { return ranges_.empty(); }
  /// The addresses in it, and those that it has had no room for.
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }
  /// The most ranges that it takes.
  [[nodiscard]] std::size_t capacity() const { return ranges_.budget().share(share::kRangeSet) / sizeof(Range); }
  /// The set's range that has this address in it, or an empty one.
  [[nodiscard]] Range around(std::uint64_t address) const { return first_in({address, 1}); }
  [[nodiscard]] Range first_in(const Range& range) const;
  [[nodiscard]] bool contains(const Range& range) const { return !empty() && around(range.start).contains(range); }
  /// The smallest range of at least that size, and the lowest of those, or an empty one. It needs the index by size.
  /// Those of just that size count from the address `from` on.
  [[nodiscard]] Range best_fit(std::uint64_t size, std::uint64_t from = 0) const;
  [[nodiscard]] std::uint64_t largest() const { return sizes_.empty() ? 0 : sizes_.back().start; }

  /// False if there is no memory for it. A full set with the index by size gives up a smaller range instead.
  bool add(const Range& range);
  /// Without memory to cut a range in two, its upper part is lost as well.
  void remove(const Range& range);
  void clear();

  template <class Visitor>
  void for_each(Visitor&& visit) const {
    for (Range at = first_in({0, kOverflow}); !at.empty(); at = first_in(Range::between(at.end(), kOverflow)))
      visit(at);
  }

 private:
  bool insert(const Range& range);
  void erase(Range range);
  void replace(Range& entry, Range replacement);
  void index_size(const Range& range);

  SortedRanges<Range> ranges_;
  /// The same with start and size swapped. One that is missing here for lack of memory is only never chosen.
  SortedRanges<Range> sizes_;
  Index index_;
  std::uint64_t bytes_ = 0;
};

}  // namespace slab5::internal
