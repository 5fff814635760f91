// H5S: changing a selection.
#include <algorithm>

#include "capi/base/entry.hpp"
#include "capi/dataspace/selections.hpp"

namespace slab5::capi {
namespace {

Action selecting() { return {H5E_DATASPACE, H5E_CANTINIT, "unable to set the selection"}; }

void modify_selection(SpaceHandle& handle, H5S_seloper_t operation, hid_t other) {
  require(operation >= H5S_SELECT_OR && operation <= H5S_SELECT_NOTA, "invalid selection operation", H5E_UNSUPPORTED);
  const SpacePtr operand = get_space(other);
  handle.edit([&](Space& space) {
    require(space.extent.rank() == operand->extent.rank(), "the dataspaces differ in rank");
    require(is_hyperslabs(space.selection) && is_hyperslabs(operand->selection), "both selections must be hyperslabs");
    space.selection = combined(space, operation, operand->selection);
  });
}

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

herr_t H5Sselect_all(hid_t space) {
  return entry([&] { get<SpaceHandle>(space)->select(slab5::Selection::all()); });
}

herr_t H5Sselect_none(hid_t space) {
  return entry([&] { get<SpaceHandle>(space)->select(slab5::Selection::none()); });
}

herr_t H5Sselect_copy(hid_t target, hid_t source) {
  return entry([&] {
    const SpacePtr from = get_space(source);
    get<SpaceHandle>(target)->edit([&](Space& space) {
      const bool has_same_rank = space.extent.rank() == from->extent.rank();
      require(has_same_rank || from->selection.rank() == 0, "the dataspaces differ in rank");
      space.selection = from->selection;
      space.offset = has_same_rank ? from->offset : std::vector<std::int64_t>();
    });
  });
}

herr_t H5Sselect_elements(hid_t space, H5S_seloper_t operation, size_t count, const hsize_t* coordinates) {
  return entry([&] { get<SpaceHandle>(space)->select_points(operation, count, coordinates); });
}

herr_t H5Sselect_hyperslab(hid_t space, H5S_seloper_t operation, const hsize_t* start, const hsize_t* stride,
                           const hsize_t* count, const hsize_t* block) {
  return entry(selecting(), [&] { get<SpaceHandle>(space)->select_hyperslab(operation, start, stride, count, block); });
}

herr_t H5Smodify_select(hid_t space, H5S_seloper_t operation, hid_t other) {
  return entry(selecting(), [&] { modify_selection(*get<SpaceHandle>(space), operation, other); });
}

hid_t H5Scombine_hyperslab(hid_t space, H5S_seloper_t operation, const hsize_t* start, const hsize_t* stride,
                           const hsize_t* count, const hsize_t* block) {
  return entry(selecting(), [&] {
    const auto handle = get<SpaceHandle>(space)->copy();
    handle->select_hyperslab(operation, start, stride, count, block);
    return add(handle);
  });
}

hid_t H5Scombine_select(hid_t space, H5S_seloper_t operation, hid_t other) {
  return entry(selecting(), [&] {
    const auto handle = get<SpaceHandle>(space)->copy();
    modify_selection(*handle, operation, other);
    return add(handle);
  });
}

herr_t H5Soffset_simple(hid_t space, const hssize_t* offset) {
  return entry([&] {
    get<SpaceHandle>(space)->edit([&](Space& edited) {
      require(edited.extent.rank() > 0, "a scalar or a null dataspace has no offset", H5E_UNSUPPORTED);
      const std::span numbers(offset, offset != nullptr ? edited.extent.rank() : 0);
      edited.offset.clear();
      if (std::any_of(numbers.begin(), numbers.end(), [](hssize_t number) { return number != 0; })) {
        edited.offset.assign(numbers.begin(), numbers.end());
      }
    });
  });
}

herr_t H5Sselect_adjust(hid_t space, const hssize_t* offset) {
  return entry([&] {
    get<SpaceHandle>(space)->edit([&](Space& edited) {
      std::vector<std::int64_t> negated;
      for (const hssize_t number : std::span(required(offset, "offset"), edited.extent.rank())) {
        require(number != INT64_MIN, "the offset is too large");
        negated.push_back(-number);
      }
      edited.selection = shifted(edited.selection, negated);
    });
  });
}
