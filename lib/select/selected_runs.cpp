// The public view of a Placement.
#include <algorithm>
#include <slab5/limits.hpp>
#include <slab5/selected_runs.hpp>

#include "format/base/try_bind.hpp"
#include "lib/select/placement.hpp"

namespace slab5 {

/// Each member refers to those before it.
struct SelectedRuns::State {
  internal::Budget budget{Limits().memory};
  Selection selection;
  std::optional<internal::Region> region;
  std::optional<internal::Placement> placement;
};

Result<SelectedRuns> SelectedRuns::make(Selection selection, const Dataspace& dataspace) {
  auto state = std::make_shared<State>();
  state->selection = std::move(selection);
  SLAB5_TRY_ASSIGN(state->region, internal::Region::select(state->selection, dataspace));
  SLAB5_TRY_BIND(internal::Placement && placement, internal::Placement::make(*state->region, state->budget));
  state->placement.emplace(std::move(placement));
  return SelectedRuns(std::move(state));
}

std::uint64_t SelectedRuns::size() const noexcept { return state_ != nullptr ? state()->region->size() : 0; }

Result<void> SelectedRuns::for_each(Visitor visit, std::uint64_t first, std::uint64_t count) const {
  if (first >= size() || count == 0) return {};
  const auto visit_run = [&](const internal::Runs& run) { return visit(run.offset, run.length); };
  return state()->placement->for_each(first, std::min(count, size() - first), internal::one_by_one(visit_run));
}

}  // namespace slab5
