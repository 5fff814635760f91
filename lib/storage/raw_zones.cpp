#include "lib/storage/raw_zones.hpp"

namespace slab5::internal {

bool RawZones::mark_ends(Range hole) {
  const std::uint64_t margin = std::min(hole.size, kShortest);
  const bool follows = !is_unmarked({hole.start - 1, 1});
  const bool precedes = !is_unmarked({hole.end(), 1});
  return (!follows || mark({hole.start, margin})) && (!precedes || mark({hole.end() - margin, margin}));
}

Range RawZones::place_small_array(Range hole, std::uint64_t size) const {
  const Range zone = zones_.first_in(hole);
  const Range room = zone.overlap(hole);
  return zone.size >= kShortest && room.size >= size ? Range{room.start, size} : Range();
}

Range RawZones::place_metadata(Range hole, std::uint64_t size) {
  // Whatever lies beside a hole needs no more of it than a margin.
  if (hole.size >= checked_add(size, 2 * kShortest)) unmark({hole.start + kShortest, hole.size - 2 * kShortest});
  const Range part{std::max(hole.start, zones_.around(hole.start).end()), size};
  return hole.contains(part) && is_unmarked(part) ? part : Range();
}

std::uint64_t RawZones::safe_end(std::uint64_t end) const {
  const Range zone = zones_.around(end - 1);
  return zone.empty() ? end : std::max(end, zone.start + kShortest);
}

}  // namespace slab5::internal
