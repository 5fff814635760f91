// Finds the elements of a selection by their ordinals.
#pragma once

#include "format/base/buffer.hpp"
#include "lib/select/region.hpp"

namespace slab5::internal {

/// The side of a transfer that is not walked in its own order, such as the caller's buffer. It is thread-safe.
class Placement {
 public:
  /// The elements lie one after another, from that of ordinal `first` at offset 0.
  explicit Placement(Budget& budget, std::uint64_t first = 0) : origin_(0 - first), runs_(budget) {}
  /// The element at offset 0 stands for all.
  static Placement repeated(Budget& budget);
  /// `region` comes from Region::select(), and must outlive the placement.
  static Result<Placement> make(const Region& region, Budget& budget);

  /// Whether the elements lie one after another, and then where one of them is.
  [[nodiscard]] bool is_packed() const { return packed_; }
  [[nodiscard]] std::uint64_t packed_offset(std::uint64_t ordinal) const { return origin_ + ordinal; }
  /// Whether two ordinals may name one element.
  [[nodiscard]] bool may_repeat() const { return region_ != nullptr && region_->kind_ == Region::Kind::points; }
  /// The elements of `count` ordinals from `ordinal` on, in order.
  Result<void> for_each(std::uint64_t ordinal, std::uint64_t count, RunsVisitor visit) const;
  /// The places of the runs' ordinals, if those are runs of the same length with one stride, as in a box within a
  /// larger array. It finds the common cases only.
  [[nodiscard]] std::optional<Runs> places_of(const Runs& runs) const;
  /// How many elements lie below an offset. `region`, which it was made from, is a pattern or blocks.
  [[nodiscard]] std::uint64_t count_below(const Region& region, std::uint64_t offset) const;

 private:
  [[nodiscard]] Runs listed_run(std::uint64_t ordinal) const;

  const Region* region_ = nullptr;
  /// Modulo 2^64.
  std::uint64_t origin_;
  Buffer<Run> runs_;
  bool packed_ = true;
};

}  // namespace slab5::internal
