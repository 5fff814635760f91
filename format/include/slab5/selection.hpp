// Which elements of an array a transfer touches.
#pragma once

#include <cstdint>
#include <memory>
#include <slab5/dataspace.hpp>
#include <slab5/function_ref.hpp>
#include <slab5/owning_view.hpp>
#include <span>
#include <utility>
#include <vector>

namespace slab5 {
namespace internal {
struct SelectionAlgebra;
class PendingUnion;
}  // namespace internal

/// Along each axis, `count` blocks of `block` elements, `stride` apart from `start`. An empty member means all
/// zeros for `start` and all ones for the others, so `start` alone is one element. The others have a number for each
/// axis. In a virtual mapping one count or block may be `unlimited`.
struct Hyperslab {
  Shape start{};
  Shape count{};
  Shape stride{};
  Shape block{};

  bool operator==(const Hyperslab&) const = default;
};

/// All elements, none, hyperslabs or points. Points are visited in their given order, the others row-major.
/// A selection knows no extent: a flaw in it, such as mixed ranks, is reported by the call that uses it.
class SLAB5_API Selection {
 public:
  enum class Kind : std::uint8_t {
    all,
    none,
    points,
    hyperslab,  ///< One regular pattern.
    blocks,     ///< What set operations leave when that is no regular pattern.
  };

  /// All elements.
  Selection() noexcept = default;
  /// A hyperslab of no dimensions selects all, as suits a scalar.
  Selection(const Hyperslab& slab);
  Selection(const Selection&) = default;
  /// A selection that is moved from selects nothing.
  Selection(Selection&& other) noexcept : kind_(Kind::none) { swap(other); }
  Selection& operator=(Selection other) noexcept {
    swap(other);
    return *this;
  }
  ~Selection() = default;

  static Selection all() noexcept { return {}; }
  static Selection none() noexcept;
  static Selection points(const std::vector<Shape>& points);
  /// `rank` coordinates a point.
  static Selection points(std::size_t rank, std::vector<std::uint64_t> coordinates);
  /// The union of boxes, each given as its first corner and then its last. They may overlap and come in any order.
  /// For n boxes this takes n log n steps.
  static Selection blocks(std::size_t rank, const std::vector<std::uint64_t>& corners);

  /// The selection's flaw, if it has one.
  Result<void> check() const { return value().flaw_; }
  [[nodiscard]] Kind kind() const noexcept { return value().kind_; }
  /// 0 for all and none.
  [[nodiscard]] std::size_t rank() const noexcept { return value().rank_; }
  /// Kind::hyperslab: the pattern, with all four members in full.
  [[nodiscard]] Hyperslab hyperslab() const;
  /// Kind::points: rank() numbers a point.
  /// Kind::hyperslab: the starts, the counts, the strides and the blocks.
  /// Kind::blocks: each block's first corner, then its last. The blocks are disjoint and in row-major order, and
  /// two that agree on the axes before one either agree on that axis too or do not overlap along it.
  [[nodiscard]] std::span<const std::uint64_t> coordinates() const& noexcept { return value().coordinates_; }
  [[nodiscard]] OwningView<std::span<const std::uint64_t>, std::shared_ptr<const void>> coordinates() const&&;
  /// The boxes of Kind::blocks, or those of a bounded hyperslab with blocks that touch joined, in row-major order.
  void for_each_block(FunctionRef<Step(const Shape& first, const Shape& last)> visit) const;

  /// The number of elements, or an error unless the selection is valid and lies within `space`.
  Result<std::uint64_t> element_count(const Dataspace& space) const;
  /// The shape of the selected elements: the extent, a hyperslab's count times block, or else a flat list.
  Result<Shape> shape(const Dataspace& space) const;

  /// Whether both are of one kind and hold the same elements.
  bool operator==(const Selection& other) const noexcept;

 private:
  friend struct internal::SelectionAlgebra;
  Selection(Kind kind, std::size_t rank, std::vector<std::uint64_t> coordinates) noexcept;
  static Selection flawed(Error flaw) noexcept;
  void swap(Selection& other) noexcept;
#if SLAB5_FAVOURS_SPEED
  /// The selection whose members count.
  [[nodiscard]] const Selection& value() const noexcept { return union_ == nullptr ? *this : unite(); }
  [[nodiscard]] const Selection& unite() const noexcept;

  /// Set for a union that is worked out when it is first looked at.
  std::shared_ptr<const internal::PendingUnion> union_;
#else
  [[nodiscard]] const Selection& value() const noexcept { return *this; }
#endif

  Kind kind_ = Kind::all;
  std::uint8_t rank_ = 0;
  Result<void> flaw_;
  std::vector<std::uint64_t> coordinates_;
};

/// Union, intersection and difference of hyperslabs and of the results of these. `all` and `none` take part too,
/// but nothing can be taken from `all`, whose extent is not known. A result of millions of blocks is a flaw.
/// A loop that adds n boxes with `|` takes n log n steps if it does not look at the result meanwhile.
SLAB5_API Selection operator|(const Selection& left, const Selection& right);
SLAB5_API Selection operator&(const Selection& left, const Selection& right);
SLAB5_API Selection operator-(const Selection& left, const Selection& right);

}  // namespace slab5
