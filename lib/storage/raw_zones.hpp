// Keeps metadata away from small arrays of elements.
#pragma once

#include "lib/storage/range_set.hpp"

namespace slab5::internal {

/// libhdf5 reads 512 bytes at an object header, and keeps them in its metadata accumulator. If those reach over some
/// elements to more metadata, it later writes them back, over whatever it has stored in the elements since. So elements
/// always lie in a stretch of that length without metadata. A *zone* is such a stretch, or freed space that is part
/// of one.
class RawZones {
 public:
  static constexpr std::uint64_t kShortest = 512;

  explicit RawZones(Budget& budget) : zones_(budget) {}

  /// False if there is no memory to remember it.
  bool mark(Range range) { return zones_.add(range); }
  void unmark(Range range) { zones_.remove(range); }
  [[nodiscard]] bool is_unmarked(Range range) const { return zones_.first_in(range).empty(); }
  /// Marks the ends of a hole that touch a zone.
  bool mark_ends(Range hole);

  /// These two give the part of a hole that may take `size` bytes, or an empty range.
  [[nodiscard]] Range place_small_array(Range hole, std::uint64_t size) const;
  Range place_metadata(Range hole, std::uint64_t size);
  /// Where a file that is used up to `end` may stop, so that metadata can follow.
  [[nodiscard]] std::uint64_t safe_end(std::uint64_t end) const;

 private:
  RangeSet zones_;
};

}  // namespace slab5::internal
