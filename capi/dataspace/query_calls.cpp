// H5S: what one selection holds.
#include <algorithm>

#include "capi/base/entry.hpp"
#include "capi/dataspace/selections.hpp"

namespace slab5::capi {
namespace {

SpacePtr get_points(hid_t id) {
  SpacePtr space = get_space(id);
  require(space->selection.kind() == Selection::Kind::points, "not a point selection", H5E_BADTYPE);
  return space;
}

SpacePtr get_hyperslabs(hid_t id) {
  SpacePtr space = get_space(id);
  require(is_hyperslabs(space->selection), "not a hyperslab selection", H5E_BADTYPE);
  return space;
}

H5S_sel_type selection_type_of(const Selection& selection) {
  switch (selection.kind()) {
    case Selection::Kind::all: return H5S_SEL_ALL;
    case Selection::Kind::none: return H5S_SEL_NONE;
    case Selection::Kind::points: return H5S_SEL_POINTS;
    default: return H5S_SEL_HYPERSLABS;
  }
}

/// A regular hyperslab has the blocks that the program stated, even if they touch.
std::uint64_t block_count_of(const Selection& selection) {
  require(!is_unlimited(selection), "an unlimited selection has no list of blocks", H5E_UNSUPPORTED);
  if (selection.kind() == Selection::Kind::hyperslab) return selection.hyperslab().count.element_count();
  return selection.coordinates().size() / (2 * selection.rank());
}

/// Copies those of the items from `first` on, of `size` numbers each, that a selection's list has.
void copy_listed(const Selection& selection, std::size_t size, hsize_t first, hsize_t count, hsize_t* target) {
  const std::span<const std::uint64_t> numbers = selection.coordinates();
  const std::uint64_t total = numbers.size() / size;
  if (first < total) std::copy_n(numbers.data() + first * size, std::min(count, total - first) * size, target);
}

void list_regular_blocks(const Hyperslab& slab, hsize_t first, hsize_t count, hsize_t* corners) {
  const std::size_t rank = slab.start.rank();
  const std::uint64_t total = slab.count.element_count();
  for (std::uint64_t block = first; block < total && block - first < count; ++block, corners += 2 * rank) {
    std::uint64_t rest = block;
    for (std::size_t axis = rank; axis-- > 0; rest /= slab.count[axis]) {
      corners[axis] = slab.start[axis] + rest % slab.count[axis] * slab.stride[axis];
      corners[rank + axis] = corners[axis] + slab.block[axis] - 1;
    }
  }
}

Box selected_bounds(const Space& space) {
  if (space.selection.kind() == Selection::Kind::none) fail(H5E_DATASPACE, H5E_CANTGET, "no element is selected");
  if (space.selection.kind() != Selection::Kind::all) return bounds_of(space.selection);
  Box box{Shape::filled(space.extent.rank(), 0), space.extent.shape};
  for (std::uint64_t& last : box.last) --last;
  return box;
}

bool is_within_extent(const Space& space) {
  if (space.selection.rank() == 0) return true;
  const Box box = bounds_of(space.selection);
  for (std::size_t axis = 0; axis < box.first.rank(); ++axis) {
    const std::int64_t offset = space.offset.empty() ? 0 : space.offset[axis];
    for (std::uint64_t end : {box.first[axis], box.last[axis]}) {
      if (__builtin_add_overflow(end, offset, &end) || end >= space.extent.shape[axis]) return false;
    }
  }
  return true;
}

void give_shape(const Shape& shape, hsize_t* target) {
  if (target != nullptr) std::copy(shape.begin(), shape.end(), target);
}

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

H5S_sel_type H5Sget_select_type(hid_t space) {
  return entry([&] {
    return get<SpaceHandle>(space)->large_union() ? H5S_SEL_HYPERSLABS : selection_type_of(get_space(space)->selection);
  });
}

hssize_t H5Sget_select_npoints(hid_t space) {
  return entry([&] {
    const auto large = get<SpaceHandle>(space)->large_union();
    return static_cast<hssize_t>(large ? large->element_count() : selected_count(*get_space(space)));
  });
}

herr_t H5Sget_select_bounds(hid_t space, hsize_t* first, hsize_t* last) {
  return entry([&] {
    require(first != nullptr && last != nullptr, "the bounds need two arrays");
    const Box box = selected_bounds(*get_placed_space(space));
    give_shape(box.first, first);
    give_shape(box.last, last);
  });
}

htri_t H5Sselect_valid(hid_t space) {
  return entry([&] {
    const auto large = get<SpaceHandle>(space)->large_union();
    return large ? large->lies_within(get_extent(space)->extent) : is_within_extent(*get_space(space));
  });
}

hssize_t H5Sget_select_elem_npoints(hid_t space) {
  return entry([&] { return static_cast<hssize_t>(selected_count(*get_points(space))); });
}

herr_t H5Sget_select_elem_pointlist(hid_t space, hsize_t first, hsize_t count, hsize_t* coordinates) {
  return entry([&] {
    const SpacePtr found = get_points(space);
    copy_listed(found->selection, found->extent.rank(), first, count, required(coordinates, "coordinates"));
  });
}

hssize_t H5Sget_select_hyper_nblocks(hid_t space) {
  return entry([&] { return static_cast<hssize_t>(block_count_of(get_hyperslabs(space)->selection)); });
}

herr_t H5Sget_select_hyper_blocklist(hid_t space, hsize_t first, hsize_t count, hsize_t* corners) {
  return entry([&] {
    required(corners, "corners");
    const SpacePtr found = get_hyperslabs(space);
    const slab5::Selection& selection = found->selection;
    if (first >= block_count_of(selection)) return;
    if (selection.kind() == slab5::Selection::Kind::hyperslab) {
      list_regular_blocks(selection.hyperslab(), first, count, corners);
    } else {
      copy_listed(selection, 2 * selection.rank(), first, count, corners);
    }
  });
}

htri_t H5Sis_regular_hyperslab(hid_t space) {
  return entry([&] { return get_hyperslabs(space)->selection.kind() == slab5::Selection::Kind::hyperslab; });
}

htri_t H5Sget_regular_hyperslab(hid_t space, hsize_t* start, hsize_t* stride, hsize_t* count, hsize_t* block) {
  return entry([&] {
    const slab5::Hyperslab slab = get_hyperslabs(space)->selection.hyperslab();
    require(!slab.start.empty(), "not a regular hyperslab selection", H5E_BADTYPE);
    give_shape(slab.start, start);
    give_shape(slab.stride, stride);
    give_shape(slab.count, count);
    give_shape(slab.block, block);
  });
}
