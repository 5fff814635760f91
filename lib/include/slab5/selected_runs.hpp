// Where the elements of a selection lie in a row-major array.
#pragma once

#include <cstdint>
#include <slab5/selection.hpp>

namespace slab5 {

/// The selected elements as runs of neighbours, in the order in which a transfer visits them.
class SLAB5_API SelectedRuns {
 public:
  /// `offset` counts elements from the array's start.
  using Visitor = FunctionRef<Result<void>(std::uint64_t offset, std::uint64_t length)>;

  /// An error unless the selection is sound and lies within the dataspace.
  static Result<SelectedRuns> make(Selection selection, const Dataspace& dataspace);

  /// The number of selected elements.
  [[nodiscard]] std::uint64_t size() const noexcept;
  /// Visits `count` elements from number `first` on, or as many as there are. It does not pass over those before them.
  /// Runs that touch may come apart. The visitor's error ends the walk.
  Result<void> for_each(Visitor visit, std::uint64_t first = 0, std::uint64_t count = unlimited) const;

 private:
  struct State;
  explicit SelectedRuns(detail::SharedState state) noexcept : state_(std::move(state)) {}
  [[nodiscard]] const State* state() const noexcept { return static_cast<const State*>(state_.get()); }

  detail::SharedState state_;
};

}  // namespace slab5
