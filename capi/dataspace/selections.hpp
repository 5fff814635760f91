// What the H5S calls ask of a selection. Unlike a transfer, they let it reach past its extent or be unlimited.
#pragma once

#include <cstdint>
#include <slab5/selected_runs.hpp>
#include <span>

#include "capi/dataspace/space.hpp"

namespace slab5::capi {

struct Box {
  Shape first{};
  Shape last{};
};

/// Whether it is what H5S_SEL_HYPERSLABS stands for.
inline bool is_hyperslabs(const Selection& selection) {
  return selection.kind() == Selection::Kind::hyperslab || selection.kind() == Selection::Kind::blocks;
}

bool is_unlimited(const Selection& selection);

/// `unlimited` if the selection is, or if 64 bits do not hold the number.
std::uint64_t selected_count(const Selection& selection, const Dataspace& extent);
inline std::uint64_t selected_count(const Space& space) { return selected_count(space.selection, space.extent); }

/// The smallest box around points or hyperslabs. Along an unlimited axis its end is `unlimited`.
Box bounds_of(const Selection& selection);

/// The selection itself, or for `all` the extent as a hyperslab if that has elements and dimensions.
Selection stated_selection(const Space& space);

/// An unlimited hyperslab without what lies past `last` along its unlimited axis. Any other selection stays as it is.
Selection limited(const Selection& selection, const Shape& last);

/// A hyperslab whose blocks that touch are one, which an unlimited number of them are not. Any other selection stays as
/// it is.
Selection with_joined_blocks(const Selection& selection);

/// Adds `offset` to each coordinate. Fails if one would become negative.
Selection shifted(const Selection& selection, std::span<const std::int64_t> offset);

/// The result of one of H5S_SELECT_OR to H5S_SELECT_NOTA. `operand` is hyperslabs or none.
Selection combined(const Space& space, H5S_seloper_t operation, const Selection& operand);

/// SelectedRuns::for_each() for a visitor that may throw, which it must not do through slab5's own frames.
void for_each_run(const SelectedRuns& runs, std::uint64_t first, std::uint64_t count,
                  FunctionRef<void(std::uint64_t offset, std::uint64_t length)> visit);

}  // namespace slab5::capi
