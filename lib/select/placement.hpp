// Finds the elements of a selection by their ordinals.
#pragma once

#include "format/base/buffer.hpp"
#include "lib/select/region.hpp"

namespace slab5::internal {

/// The side of a transfer that is not walked in its own order, such as the caller's buffer. It is thread-safe.
class Placement {
 public:
  /// Each element lies at its ordinal.
  explicit Placement(Budget& budget) : runs_(budget) {}
  /// `region` comes from Region::select(), and must outlive the placement.
  static Result<Placement> make(const Region& region, Budget& budget);

  /// The offset of ordinal 0, if all the elements follow it in order.
  [[nodiscard]] std::optional<std::uint64_t> origin() const {
    return region_ == nullptr ? std::optional(origin_) : std::nullopt;
  }
  /// Whether two ordinals may name one element.
  [[nodiscard]] bool may_repeat() const { return region_ != nullptr && region_->kind_ == Region::Kind::points; }
  /// The elements of `count` ordinals from `ordinal` on, in order.
  Result<void> for_each(std::uint64_t ordinal, std::uint64_t count, RunsVisitor visit) const;

 private:
  [[nodiscard]] Runs listed_run(std::uint64_t ordinal) const;

  const Region* region_ = nullptr;
  std::uint64_t origin_ = 0;
  Buffer<Run> runs_;
};

}  // namespace slab5::internal
