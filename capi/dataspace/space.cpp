#include "capi/dataspace/space.hpp"

#include <utility>

#include "capi/base/entry.hpp"
#include "capi/dataspace/selections.hpp"

namespace slab5::capi {
namespace {

Selection checked_hyperslab(std::size_t rank, const hsize_t* start, const hsize_t* stride, const hsize_t* count,
                            const hsize_t* block) {
  require(start != nullptr && count != nullptr, "a hyperslab needs a start and a count");
  Hyperslab slab;
  bool is_empty = false;
  std::size_t unlimited_numbers = 0;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    slab.start.push_back(start[axis]);
    slab.count.push_back(count[axis]);
    if (stride != nullptr) slab.stride.push_back(stride[axis]);
    if (block != nullptr) slab.block.push_back(block[axis]);
    require(stride == nullptr || stride[axis] != 0, "a hyperslab's stride cannot be 0");
    const hsize_t length = block != nullptr ? block[axis] : 1;
    is_empty = is_empty || count[axis] == 0 || length == 0;
    unlimited_numbers += (count[axis] == unlimited ? 1 : 0) + (length == unlimited ? 1 : 0);
  }
  if (unlimited_numbers > 1) fail(H5E_DATASPACE, H5E_UNSUPPORTED, "only one count or block may be unlimited");
  Selection selection(slab);
  selection.check().value();
  if (is_empty) selection = Selection::none();
  return selection;
}

}  // namespace

hid_t add_space(const Dataspace& extent, Selection selection) {
  // Zeroing the unused axes of its shapes would take a good part of the call.
  auto space = std::make_shared_for_overwrite<Space>();
  space->extent = extent;
  if (extent.max_shape.empty()) space->extent.max_shape = extent.shape;
  if (selection.kind() != Selection::Kind::all) {
    require(selection.rank() == 0 || selection.rank() == extent.rank(),
            "the selection has another rank than the extent");
    space->selection = selected_count(selection, extent) == 0 ? Selection::none() : std::move(selection);
  }
  return add(std::make_shared<SpaceHandle>(std::move(space)));
}

SpacePtr get_space(hid_t id) { return get<SpaceHandle>(id)->snapshot(); }

SpacePtr get_extent(hid_t id) { return get<SpaceHandle>(id)->extent_snapshot(); }

SpacePtr get_placed_space(hid_t id) { return get<SpaceHandle>(id)->placed_snapshot(); }

SpacePtr SpaceHandle::placed_snapshot() {
  SpacePtr space = snapshot();
  if (space->offset.empty()) return space;
  return std::make_shared<Space>(Space{space->extent, shifted(space->selection, space->offset)});
}

SpacePtr SpaceHandle::snapshot() {
  const std::lock_guard lock(mutex_);
  apply_pending();
  space_->selection.check().value();
  return space_;
}

SpacePtr SpaceHandle::extent_snapshot() {
  const std::lock_guard lock(mutex_);
  return space_;
}

std::optional<LargeUnion> SpaceHandle::large_union() {
  const std::lock_guard lock(mutex_);
  if (pending_ == nullptr || pending_->operation != H5S_SELECT_OR || !space_->offset.empty()) return std::nullopt;
  return LargeUnion::of(space_->selection, pending_->operands);
}

std::shared_ptr<SpaceHandle> SpaceHandle::copy() {
  const std::lock_guard lock(mutex_);
  // A handle changes only a dataspace that nobody shares.
  auto made = std::make_shared<SpaceHandle>(space_);
  if (pending_ != nullptr) made->pending_ = std::make_unique<Pending>(*pending_);
  return made;
}

void SpaceHandle::select(Selection selection) {
  const std::lock_guard lock(mutex_);
  pending_.reset();
  unshared().selection = std::move(selection);
}

void SpaceHandle::edit(FunctionRef<void(Space&)> change) {
  const std::lock_guard lock(mutex_);
  apply_pending();
  change(unshared());
}

void SpaceHandle::select_hyperslab(H5S_seloper_t operation, const hsize_t* start, const hsize_t* stride,
                                   const hsize_t* count, const hsize_t* block) {
  require(operation >= H5S_SELECT_SET && operation <= H5S_SELECT_NOTA, "invalid selection operation", H5E_UNSUPPORTED);
  const std::lock_guard lock(mutex_);
  Selection slab = checked_hyperslab(rank_for_selecting(), start, stride, count, block);
  if (operation == H5S_SELECT_SET) {
    pending_.reset();
    unshared().selection = std::move(slab);
    return;
  }
  if (slab.kind() == Selection::Kind::none && operation != H5S_SELECT_AND && operation != H5S_SELECT_NOTA) return;
  if (pending_ != nullptr && (pending_->operation != operation || is_unlimited(slab))) apply_pending();
  const Selection& old = space_->selection;
  const bool can_wait = operation == H5S_SELECT_OR || operation == H5S_SELECT_NOTB;
  if (can_wait && is_hyperslabs(old) && !is_unlimited(old) && !is_unlimited(slab)) {
    if (pending_ == nullptr) pending_ = std::make_unique<Pending>(Pending{operation});
    pending_->operands.push_back(std::move(slab));
  } else {
    Selection result = combined(*space_, operation, slab);
    unshared().selection = std::move(result);
  }
}

void SpaceHandle::select_points(H5S_seloper_t operation, std::size_t count, const hsize_t* coordinates) {
  require(operation == H5S_SELECT_SET || operation == H5S_SELECT_APPEND || operation == H5S_SELECT_PREPEND,
          "points can only be set, appended or prepended", H5E_UNSUPPORTED);
  const std::lock_guard lock(mutex_);
  const std::size_t rank = rank_for_selecting();
  require(coordinates != nullptr && count > 0 && count <= PTRDIFF_MAX / sizeof(hsize_t) / rank, "no points are given");
  const std::span<const std::uint64_t> numbers(coordinates, count * rank);
  if (operation == H5S_SELECT_SET || space_->selection.kind() != Selection::Kind::points) {
    pending_.reset();
    unshared().selection = Selection::points(rank, {numbers.begin(), numbers.end()});
    return;
  }
  if (pending_ == nullptr) {
    const std::span<const std::uint64_t> old = space_->selection.coordinates();
    pending_ = std::make_unique<Pending>(Pending{.operation = H5S_SELECT_SET, .points = {old.begin(), old.end()}});
  }
  std::deque<std::uint64_t>& points = pending_->points;
  points.insert(operation == H5S_SELECT_APPEND ? points.end() : points.begin(), numbers.begin(), numbers.end());
}

Space& SpaceHandle::unshared() {
  if (is_shared(space_)) space_ = std::make_shared<Space>(*space_);
  return *space_;
}

void SpaceHandle::apply_pending() {
  if (pending_ == nullptr) return;
  const std::unique_ptr<Pending> pending = std::move(pending_);
  Selection& selection = unshared().selection;
  if (pending->operation == H5S_SELECT_SET) {
    selection = Selection::points(selection.rank(), {pending->points.begin(), pending->points.end()});
  } else {
    // A result that is too intricate stays as a flaw, which each use of the selection reports.
    const Selection operand = union_of(pending->operands);
    selection = pending->operation == H5S_SELECT_OR ? selection | operand : selection - operand;
  }
}

std::size_t SpaceHandle::rank_for_selecting() const {
  require(space_->extent.rank() > 0, "a scalar or a null dataspace has no hyperslabs or points", H5E_BADTYPE);
  return space_->extent.rank();
}

}  // namespace slab5::capi
