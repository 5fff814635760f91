// Keeps metadata away from small pieces of raw data.
#pragma once

#include <slab5/function_ref.hpp>

#include "lib/io/range_set.hpp"

namespace slab5::internal {

/// libhdf5 reads 512 bytes at an object header, and keeps them in its metadata accumulator. If those reach over some
/// raw data to more metadata, it later writes them back, over whatever it has stored in the raw data since. So slab5
/// puts raw data only into runs of at least 512 bytes that hold no metadata.
///
/// A *zone* is such a run, or free space that is part of one. If the budget has no room to remember a zone, that
/// protection is lost, but no space.
class RawDataZones {
 public:
  static constexpr std::uint64_t kShortest = 512;

  explicit RawDataZones(Budget& budget) : zones_(budget), period_(zones_.capacity() / 4) {}

  void mark(Range range);
  void unmark(Range range) { zones_.remove(range); }
  [[nodiscard]] bool is_unmarked(const Range& range) const { return zones_.first_in(range).empty(); }
  /// Marks the ends of a hole that touch a zone.
  void mark_ends(Range hole);
  /// Once many zones have been marked, forgets those that are not `still_needed`, to keep room for new ones.
  /// Freeing raw data marks its zone again.
  void forget_unneeded(FunctionRef<bool(Range)> still_needed);

  /// These two give the part of a hole that may take `size` bytes, or an empty range.
  [[nodiscard]] Range place_small_data(Range hole, std::uint64_t size) const;
  Range place_metadata(Range hole, std::uint64_t size);
  /// The zone that reaches up to `end`, lengthened to the shortest that is allowed. Metadata may follow it.
  [[nodiscard]] Range last_zone(std::uint64_t end) const;

 private:
  RangeSet zones_;
  std::size_t period_;
  std::size_t marked_ = 0;
};

}  // namespace slab5::internal
