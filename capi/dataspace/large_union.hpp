// A union of hyperslabs with too many blocks to list, such as the one that h5py makes of `d[::2, [1, 5, 8]]`.
#pragma once

#include <cstdint>
#include <optional>
#include <slab5/selection.hpp>
#include <span>
#include <vector>

namespace slab5::capi {

/// By halves, so that each block takes part in a logarithmic number of unions. It takes the operands.
Selection union_of(std::span<Selection> operands);

/// It keeps the operands, and unites them in one part of the extent at a time.
class LargeUnion {
 public:
  /// Nothing if the union is small enough to list. The operands are bounded hyperslabs.
  static std::optional<LargeUnion> of(const Selection& first, std::span<const Selection> others);

  [[nodiscard]] std::uint64_t element_count() const;
  [[nodiscard]] bool lies_within(const Dataspace& extent) const;
  /// The elements of one part after another are those of the union, in row-major order.
  void for_each_part(FunctionRef<void(const Selection&)> visit) const;

 private:
  std::vector<Selection> operands_;
};

}  // namespace slab5::capi
