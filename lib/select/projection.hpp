// Carries part of a transfer from one array over to another, as a virtual mapping does. Elements keep their ordinals.
#pragma once

#include "lib/select/placement.hpp"

namespace slab5::internal {

/// Gets regions that are not empty, and that live until it returns.
using RegionVisitor = FunctionRef<Result<void>(const Region&)>;

/// One side of a mapping: a pattern or blocks, with its elements numbered row-major from 0. It borrows the region.
class MappedRegion {
 public:
  static Result<MappedRegion> make(const Region& region, Budget& budget);

  [[nodiscard]] std::uint64_t size() const { return region_.size(); }

  /// The elements of `request`, a region of the same array, that lie in this one.
  Result<void> intersect(const Region& request, RegionVisitor visit) const;
  /// For a `piece` that intersect() gave, the elements of `other` that have the same numbers there as it has here.
  Result<void> project(const Region& piece, const MappedRegion& other, RegionVisitor visit) const;

 private:
  MappedRegion(const Region& region, Placement placement, Budget& budget)
      : region_(region), placement_(std::move(placement)), budget_(budget) {}

  Result<void> intersect_pattern(const Region& request, RegionVisitor visit) const;
  Result<void> intersect_runs(const Region& request, RegionVisitor visit) const;

  const Region& region_;
  Placement placement_;
  Budget& budget_;
};

/// The elements of `region` that lie within `extent`, as regions of that smaller array.
Result<void> confine(const Region& region, const Shape& extent, Budget& budget, RegionVisitor visit);

}  // namespace slab5::internal
