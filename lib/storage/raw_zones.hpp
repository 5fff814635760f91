// Keeps metadata away from small arrays of elements.
#pragma once

#include <slab5/function_ref.hpp>

#include "lib/storage/range_set.hpp"

namespace slab5::internal {

/// libhdf5 reads 512 bytes at an object header, and keeps them in its metadata accumulator. If those reach over some
/// elements to more metadata, it later writes them back, over whatever it has stored in the elements since. So elements
/// always lie in a stretch of that length without metadata. A *zone* is such a stretch, or freed space that is part
/// of one. A budget that has no room for a zone loses that protection, and no space.
class RawZones {
 public:
  static constexpr std::uint64_t kShortest = 512;

  explicit RawZones(Budget& budget) : zones_(budget), period_(zones_.capacity() / 4) {}

  void mark(Range range);
  void unmark(Range range) { zones_.remove(range); }
  [[nodiscard]] bool is_unmarked(Range range) const { return zones_.first_in(range).empty(); }
  /// Marks the ends of a hole that touch a zone.
  void mark_ends(Range hole);
  /// Once many have been marked, forgets the zones that are not `in_play`, so that the budget keeps room for new ones.
  /// Freeing elements marks them again.
  void forget_idle(FunctionRef<bool(Range)> in_play);

  /// These two give the part of a hole that may take `size` bytes, or an empty range.
  [[nodiscard]] Range place_small_array(Range hole, std::uint64_t size) const;
  Range place_metadata(Range hole, std::uint64_t size);
  /// What a file that is used up to `end` must still hold before metadata may follow, from the start of its zone.
  [[nodiscard]] Range last_stretch(std::uint64_t end) const;

 private:
  RangeSet zones_;
  std::size_t period_;
  std::size_t marked_ = 0;
};

}  // namespace slab5::internal
