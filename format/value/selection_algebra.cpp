// Union, intersection and difference of selections, by one sweep along each axis.
#include <algorithm>
#include <slab5/selection.hpp>

#include "format/base/count.hpp"
#include "format/base/failure.hpp"
#include "format/value/axis_pattern.hpp"
#include "format/value/pending_union.hpp"

namespace slab5::internal {
namespace {

enum class SetOperation : std::uint8_t { unite, intersect, subtract };

using Corners = std::vector<std::uint64_t>;

/// The intervals along one axis of a hyperslab or of ordered blocks, under one interval of each axis before it.
class Intervals {
 public:
  Intervals() = default;
  explicit Intervals(const Selection& selection) : Intervals(selection.coordinates(), selection.rank()) {
    are_joined_ = selection.kind() == Selection::Kind::blocks;
    if (selection.kind() == Selection::Kind::hyperslab) enter_pattern(selection);
  }
  Intervals(std::span<const std::uint64_t> corners, std::size_t rank)
      : corners_(corners.data()), rank_(rank), end_(corners.empty() ? 0 : corners.size() / (2 * rank)) {}

  /// `unlimited` once there is none left.
  [[nodiscard]] std::uint64_t first() const {
    if (at_ == end_) return unlimited;
    return slab_ != nullptr ? pattern_.start + at_ * pattern_.stride : corners_[2 * rank_ * at_ + axis_];
  }
  [[nodiscard]] std::uint64_t last() const { return slab_ != nullptr ? first() + pattern_.block - 1 : last_of(at_); }
  /// Passes the intervals that end before `position`.
  void skip_to(std::uint64_t position) {
    if (at_ == end_ || last() >= position) return;
    at_ = slab_ != nullptr ? pattern_.size_below(position) / pattern_.block : search(position);
  }
  /// Passes the intervals after the current one that end before `position`, and gives their blocks. It gives none
  /// unless the blocks are the result of a sweep.
  std::span<const std::uint64_t> take_next_blocks(std::uint64_t position) {
    if (!are_joined_) return {};
    skip_to(last() + 1);
    const std::uint64_t first = at_;
    skip_to(position);
    return {corners_ + 2 * rank_ * first, corners_ + 2 * rank_ * at_};
  }
  [[nodiscard]] std::size_t listed_numbers() const {
    return are_joined_ ? 2 * rank_ * static_cast<std::size_t>(end_) : 0;
  }
  /// The intervals along the next axis, within the current interval of this one.
  [[nodiscard]] Intervals inner() const {
    Intervals inner = *this;
    ++inner.axis_;
    if (slab_ != nullptr) {
      inner.enter_pattern(*slab_);
    } else {
      inner.end_ = search(last() + 1);
    }
    return inner;
  }

 private:
  void enter_pattern(const Selection& slab) {
    slab_ = &slab;
    pattern_ = AxisPattern::of(slab, axis_).joined();
    at_ = 0;
    end_ = pattern_.empty() ? 0 : pattern_.count;
  }
  [[nodiscard]] std::uint64_t last_of(std::uint64_t block) const { return corners_[2 * rank_ * block + rank_ + axis_]; }
  /// The first block after this one that reaches `position`. It is an exponential search, since that block is usually
  /// near.
  [[nodiscard]] std::uint64_t search(std::uint64_t position) const {
    std::uint64_t before = at_;
    std::uint64_t step = 1;
    for (; step < end_ - before && last_of(before + step) < position; step *= 2) before += step;
    for (; step > 0; step /= 2) {
      if (step < end_ - before && last_of(before + step) < position) before += step;
    }
    return before + 1;
  }

  const Selection* slab_ = nullptr;
  AxisPattern pattern_;
  const std::uint64_t* corners_ = nullptr;
  std::size_t rank_ = 0;
  std::size_t axis_ = 0;
  std::uint64_t at_ = 0;
  std::uint64_t end_ = 0;
  bool are_joined_ = false;
};

/// Makes ordered blocks in which equal neighbours are joined, so that one set of elements has one form.
class Sweep {
 public:
  /// No result may have more than `most` blocks, and all of them together may take time in proportion to that.
  Sweep(SetOperation operation, std::size_t rank, std::uint64_t most)
      : operation_(operation), rank_(rank), most_(most), steps_left_(kStepsPerBlock * most), box_(2 * rank) {}

  Result<Corners> run(const Intervals& left, const Intervals& right) {
    // Adding a box mostly adds a few blocks.
    constexpr std::size_t kSpareBlocks = 64;
    const std::size_t listed = left.listed_numbers() + right.listed_numbers();
    if (listed != 0 && operation_ != SetOperation::intersect) blocks_.reserve(listed + kSpareBlocks * box_.size());
    sweep(left, right, 0);
    if (steps_left_ != 0) return std::exchange(blocks_, {});
    return fail(ErrorCode::limit, {"the selection is too intricate: it needs more than ", most_, " blocks"});
  }

 private:
  static constexpr std::uint64_t kStepsPerBlock = 32;

  /// Where the result can next have an element.
  [[nodiscard]] std::uint64_t next_position(std::uint64_t left, std::uint64_t right) const {
    if (operation_ == SetOperation::subtract) return left;
    return operation_ == SetOperation::unite ? std::min(left, right) : std::max(left, right);
  }

  void sweep(Intervals left, Intervals right, std::size_t axis) {
    std::size_t previous = blocks_.size();
    for (std::uint64_t position = 0; steps_left_ > 0 && position != unlimited;) {
      --steps_left_;
      left.skip_to(position);
      right.skip_to(position);
      if (const std::uint64_t next = next_position(left.first(), right.first()); next > position) {
        position = next;
        continue;
      }
      const bool in_left = left.first() <= position;
      const bool in_right = right.first() <= position;
      const std::uint64_t last =
          std::min(in_left ? left.last() : left.first() - 1, in_right ? right.last() : right.first() - 1);
      box_[axis] = position;
      box_[rank_ + axis] = last;
      const std::size_t begin = blocks_.size();
      if (axis + 1 < rank_) {
        sweep(in_left ? left.inner() : Intervals(), in_right ? right.inner() : Intervals(), axis + 1);
      } else if (operation_ != SetOperation::subtract || !in_right) {
        blocks_.insert(blocks_.end(), box_.begin(), box_.end());
        if (blocks_.size() > most_ * box_.size()) steps_left_ = 0;
      }
      if (!join_neighbours(previous, begin, axis)) previous = begin;
      position = last + 1;
      // Where one side has no elements the other's blocks stay as they are, so a small change is little more than a
      // copy.
      Intervals& alone = in_left ? left : right;
      if (!kFavoursSpeed || (in_left && in_right) || last != alone.last()) continue;
      const auto kept = alone.take_next_blocks((in_left ? right : left).first() - 1);
      if (kept.empty()) continue;
      copy_blocks(kept, axis);
      previous = blocks_.size();
      position = kept[kept.size() - rank_ + axis] + 1;
    }
  }

  /// They get the current intervals of the axes before `axis`.
  void copy_blocks(std::span<const std::uint64_t> corners, std::size_t axis) {
    const std::size_t begin = blocks_.size();
    blocks_.insert(blocks_.end(), corners.begin(), corners.end());
    for (std::size_t outer = 0; outer < axis; ++outer) {
      for (std::size_t at = begin + outer; at < blocks_.size(); at += box_.size()) {
        blocks_[at] = box_[outer];
        blocks_[at + rank_] = box_[rank_ + outer];
      }
    }
    steps_left_ -= std::min<std::uint64_t>(steps_left_, corners.size() / box_.size());
    if (blocks_.size() > most_ * box_.size()) steps_left_ = 0;
  }

  /// Extends the blocks from `previous` along `axis` over those from `begin`, if they touch and are otherwise alike.
  bool join_neighbours(std::size_t previous, std::size_t begin, std::size_t axis) {
    const std::size_t size = begin - previous;
    if (size == 0 || blocks_.size() - begin != size || blocks_[previous + rank_ + axis] + 1 != box_[axis]) return false;
    for (std::size_t corner = previous; corner < begin; corner += rank_) {
      const std::uint64_t* const numbers = blocks_.data() + corner;
      if (!std::equal(numbers + axis + 1, numbers + rank_, numbers + size + axis + 1)) return false;
    }
    for (std::size_t at = previous; at < begin; at += 2 * rank_) blocks_[at + rank_ + axis] = box_[rank_ + axis];
    blocks_.resize(begin);
    return true;
  }

  SetOperation operation_;
  std::size_t rank_;
  std::uint64_t most_;
  std::uint64_t steps_left_;
  Corners box_;
  Corners blocks_;
};

/// Whether the boxes are in the order that Kind::blocks promises.
bool boxes_are_ordered(std::span<const std::uint64_t> corners, std::size_t rank) {
  for (std::size_t at = 2 * rank; at < corners.size(); at += 2 * rank) {
    const std::uint64_t* const box = &corners[at];
    const std::uint64_t* const before = box - 2 * rank;
    std::size_t axis = 0;
    while (axis + 1 < rank && box[axis] == before[axis] && box[rank + axis] == before[rank + axis]) ++axis;
    if (box[axis] <= before[rank + axis]) return false;
  }
  return true;
}

Result<Corners> unite_boxes(Sweep& sweep, std::span<const std::uint64_t> corners, std::size_t rank) {
  if (boxes_are_ordered(corners, rank)) return sweep.run({corners, rank}, {});
  const std::size_t half = corners.size() / (4 * rank) * (2 * rank);
  SLAB5_TRY_BIND(const Corners& left, unite_boxes(sweep, corners.first(half), rank));
  SLAB5_TRY_BIND(const Corners& right, unite_boxes(sweep, corners.subspan(half), rank));
  return sweep.run({left, rank}, {right, rank});
}

/// The hyperslab that has just these ordered blocks, if there is one.
std::optional<Hyperslab> regular_pattern_of(const Corners& blocks, std::size_t rank) {
  Hyperslab slab{Shape(std::span(blocks).first(rank)), Shape::filled(rank, 1), Shape::filled(rank, 1),
                 Shape::filled(rank, 1)};
  // The numbers between two blocks that are neighbours along the axis.
  std::size_t step = 2 * rank;
  for (std::size_t axis = rank; axis-- > 0;) {
    std::size_t end = axis == 0 ? blocks.size() / step * step : step;
    while (axis > 0 && end < blocks.size() && std::equal(blocks.data(), blocks.data() + axis, &blocks[end]))
      end += step;
    slab.count[axis] = end / step;
    slab.block[axis] = blocks[rank + axis] - blocks[axis] + 1;
    if (end > step) slab.stride[axis] = blocks[step + axis] - blocks[axis];
    step = end;
  }
  if (step != blocks.size()) return std::nullopt;
  std::size_t at = 0;
  Selection(slab).for_each_block([&](const Shape& first, const Shape& last) {
    if (!std::equal(first.begin(), first.end(), &blocks[at])) return Step::stop;
    if (!std::equal(last.begin(), last.end(), &blocks[at + rank])) return Step::stop;
    at += 2 * rank;
    return Step::proceed;
  });
  return at == blocks.size() ? std::optional(slab) : std::nullopt;
}

/// Cuts one hyperslab to another without listing their blocks, where that leaves a regular pattern.
std::optional<Selection> cut_hyperslab(const Selection& left, const Selection& right) {
  Hyperslab slab;
  for (std::size_t axis = 0; axis < left.rank(); ++axis) {
    AxisPattern pattern = AxisPattern::of(left, axis).joined();
    AxisPattern window = AxisPattern::of(right, axis).joined();
    if (window.count != 1) std::swap(pattern, window);
    if (window.count != 1 && window != pattern) return std::nullopt;
    const auto cut = pattern.slice(pattern.size_below(window.start), pattern.size_below(window.end()));
    if (!cut) return std::nullopt;
    if (cut->empty()) return Selection::none();
    cut->append_to(slab);
  }
  return slab;
}

Result<void> check_set_operand(const Selection& operand) {
  if (operand.kind() == Selection::Kind::points) {
    return fail(ErrorCode::invalid_argument, {"points cannot take part in a union, intersection or difference"});
  }
  for (std::size_t axis = 0; axis < operand.rank() && operand.kind() == Selection::Kind::hyperslab; ++axis) {
    if (AxisPattern::of(operand, axis).is_unlimited()) {
      return fail(ErrorCode::invalid_argument,
                  {"an unlimited hyperslab cannot take part in a union, intersection or difference"});
    }
  }
  return operand.check();
}

}  // namespace

struct SelectionAlgebra {
#if SLAB5_FAVOURS_SPEED
  /// Puts off adding to a selection of many blocks, which takes a copy of them all.
  static std::optional<Selection> unite_later(const Selection& left, const Selection& right) {
    constexpr std::size_t kFewNumbers = 256;
    const bool is_pending = left.union_ != nullptr && !left.union_->is_worked_out();
    if (!is_pending && (left.kind() != Selection::Kind::blocks || left.coordinates().size() <= kFewNumbers))
      return std::nullopt;
    const std::size_t rank = is_pending ? left.rank_ : left.rank();
    if (!check_set_operand(right) || right.rank() != rank || right.coordinates().size() > kFewNumbers)
      return std::nullopt;
    Selection result(Selection::Kind::blocks, rank, {});
    auto earlier = is_pending ? left.union_ : std::make_shared<const PendingUnion>(nullptr, left.value());
    result.union_ = std::make_shared<const PendingUnion>(std::move(earlier), right.value());
    return result;
  }
#endif

  static Selection from_blocks(Result<Corners> blocks, std::size_t rank) {
    if (!blocks) return Selection::flawed(std::move(blocks).error());
    if (blocks->empty()) return Selection::none();
    if (const std::optional<Hyperslab> slab = regular_pattern_of(*blocks, rank)) return *slab;
    return {Selection::Kind::blocks, rank, *std::move(blocks)};
  }

  static Selection combine(SetOperation operation, const Selection& left, const Selection& right) {
    Result<Selection> result = try_combine(operation, left, right);
    return result ? *std::move(result) : Selection::flawed(std::move(result).error());
  }

  static Result<Selection> try_combine(SetOperation operation, const Selection& left, const Selection& right) {
    SLAB5_TRY(check_set_operand(left));
    SLAB5_TRY(check_set_operand(right));
    if (left.rank() == 0 || right.rank() == 0) return combine_with_all_or_none(operation, left, right);
    const std::size_t rank = left.rank();
    if (rank != right.rank()) {
      return fail(ErrorCode::invalid_argument,
                  {"a selection of ", Count{rank, "dimension"}, " cannot be combined with one of ", right.rank()});
    }
    if (operation == SetOperation::intersect && left.kind() == Selection::Kind::hyperslab &&
        right.kind() == Selection::Kind::hyperslab) {
      if (std::optional<Selection> cut = cut_hyperslab(left, right)) return *std::move(cut);
    }
    constexpr std::uint64_t kMostNumbers = std::uint64_t{1} << 25U;
    const std::uint64_t most = (kMostNumbers + left.coordinates().size() + right.coordinates().size()) / (2 * rank);
    return from_blocks(Sweep(operation, rank, most).run(Intervals(left), Intervals(right)), rank);
  }

  static Result<Selection> combine_with_all_or_none(SetOperation operation, const Selection& left,
                                                    const Selection& right) {
    using enum Selection::Kind;
    if (operation == SetOperation::unite) return left.kind() == all || right.kind() == none ? left : right;
    if (operation == SetOperation::intersect) return left.kind() == none || right.kind() == all ? left : right;
    if (right.kind() == all) return Selection::none();
    if (left.kind() != all || right.kind() == none) return left;
    return fail(ErrorCode::invalid_argument, {"nothing can be taken from all: state the extent as a hyperslab"});
  }
};

}  // namespace slab5::internal

namespace slab5 {

using internal::SelectionAlgebra;
using internal::SetOperation;

Selection Selection::blocks(std::size_t rank, const std::vector<std::uint64_t>& corners) {
  if (rank == 0 || rank > max_rank || corners.size() % (2 * rank) != 0) {
    return flawed(
        internal::fail(ErrorCode::invalid_argument, {corners.size(), " coordinates do not make boxes of rank ", rank}));
  }
  for (std::size_t box = 0; box < corners.size(); box += 2 * rank) {
    for (std::size_t at = box; at < box + rank; ++at) {
      if (corners[at] <= corners[at + rank] && corners[at + rank] < unlimited - 1) continue;
      return flawed(internal::fail(ErrorCode::invalid_argument, {"a box cannot reach from ", corners[at], " to ",
                                                                 corners[at + rank], " along axis ", at - box}));
    }
  }
  if (internal::kFavoursSpeed && corners.size() == 2 * rank) return SelectionAlgebra::from_blocks(corners, rank);
  // Boxes may come from a file, and n that overlap can cut each other into n^rank pieces.
  constexpr std::uint64_t kSpareNumbers = std::uint64_t{1} << 20U;
  constexpr std::uint64_t kPiecesPerBox = 16;
  internal::Sweep sweep(SetOperation::unite, rank, (kSpareNumbers + kPiecesPerBox * corners.size()) / (2 * rank));
  return SelectionAlgebra::from_blocks(internal::unite_boxes(sweep, corners, rank), rank);
}

#if SLAB5_FAVOURS_SPEED
const Selection& Selection::unite() const noexcept {
  return union_->result([](const Selection& left, const Selection& right) {
    return SelectionAlgebra::combine(SetOperation::unite, left, right);
  });
}
#endif

Selection operator|(const Selection& left, const Selection& right) {
#if SLAB5_FAVOURS_SPEED
  if (std::optional<Selection> pending = SelectionAlgebra::unite_later(left, right)) return *std::move(pending);
#endif
  return SelectionAlgebra::combine(SetOperation::unite, left, right);
}

Selection operator&(const Selection& left, const Selection& right) {
  return SelectionAlgebra::combine(SetOperation::intersect, left, right);
}

Selection operator-(const Selection& left, const Selection& right) {
  return SelectionAlgebra::combine(SetOperation::subtract, left, right);
}

}  // namespace slab5
