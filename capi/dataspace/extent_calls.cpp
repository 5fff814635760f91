// H5S: making dataspaces, and their extents.
#include <algorithm>
#include <slab5/encoding.hpp>

#include "capi/base/entry.hpp"
#include "capi/dataspace/encoded_bytes.hpp"
#include "capi/dataspace/space.hpp"
#include "capi/properties/list.hpp"

namespace slab5::capi {
namespace {

Dataspace simple_extent(int rank, const hsize_t* dims, const hsize_t* max_dims) {
  require(rank >= 0 && rank <= H5S_MAX_RANK, "the dimensionality must be from 0 to 32");
  require(rank == 0 || dims != nullptr, "dims is a null pointer");
  Dataspace extent;
  for (int axis = 0; axis < rank; ++axis) {
    require(dims[axis] != H5S_UNLIMITED, "only a maximum dimension can be H5S_UNLIMITED");
    require(max_dims == nullptr || max_dims[axis] >= dims[axis], "maxdims is smaller than dims");
    extent.shape.push_back(dims[axis]);
    extent.max_shape.push_back(max_dims != nullptr ? max_dims[axis] : dims[axis]);
  }
  return extent;
}

/// The selection stays, unless the rank changes.
void set_space_extent(hid_t id, const Dataspace& extent, bool awaits_shape = false) {
  get<SpaceHandle>(id)->edit([&](Space& space) {
    if (space.selection.rank() != 0 && space.selection.rank() != extent.rank()) space.selection = Selection::all();
    space.extent = extent;
    space.offset.clear();
    space.awaits_shape = awaits_shape;
  });
}

H5S_class_t space_class_of(const Space& space) {
  if (space.awaits_shape || space.extent.rank() > 0) return H5S_SIMPLE;
  return space.extent.is_null ? H5S_NULL : H5S_SCALAR;
}

/// Selections got their newest encoding in 1.12.
Format selection_format(H5F_libver_t oldest) {
  return oldest >= H5F_LIBVER_V112 ? Format::latest : oldest == H5F_LIBVER_V110 ? Format::v110 : Format::earliest;
}

void encode_space(hid_t id, void* buffer, std::size_t* size, Format format) {
  const SpacePtr space = get_space(id);
  give_encoding(to_bytes({space->extent, space->selection}, format).value(), buffer, size);
}

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

hid_t H5Screate(H5S_class_t space_class) {
  return entry([&] {
    require(space_class >= H5S_SCALAR && space_class <= H5S_NULL, "invalid dataspace class");
    const Space space{.extent = {.is_null = space_class != H5S_SCALAR}, .awaits_shape = space_class == H5S_SIMPLE};
    return add(std::make_shared<SpaceHandle>(std::make_shared<Space>(space)));
  });
}

hid_t H5Screate_simple(int rank, const hsize_t* dims, const hsize_t* max_dims) {
  return entry([&] { return add_space(simple_extent(rank, dims, max_dims)); });
}

hid_t H5Scopy(hid_t space) {
  return entry([&] { return add(get<SpaceHandle>(space)->copy()); });
}

herr_t H5Sclose(hid_t space) {
  return entry([&] { close_id(space, H5I_DATASPACE); });
}

herr_t H5Sencode1(hid_t space, void* buffer, size_t* size) {
  return entry([&] { encode_space(space, buffer, size, slab5::Format::earliest); });
}

herr_t H5Sencode2(hid_t space, void* buffer, size_t* size, hid_t file_access) {
  return entry(
      [&] { encode_space(space, buffer, size, selection_format(settings<FileAccess>(file_access)->low_bound)); });
}

hid_t H5Sdecode(const void* buffer) {
  return entry({H5E_DATASPACE, H5E_CANTDECODE, "can't decode object"}, [&] {
    slab5::SelectedSpace space = slab5::selected_space_from_bytes(unbounded_encoding(buffer)).value();
    return add_space(space.dataspace, std::move(space.selection));
  });
}

herr_t H5Sset_extent_simple(hid_t space, int rank, const hsize_t* dims, const hsize_t* max_dims) {
  return entry([&] { set_space_extent(space, simple_extent(rank, dims, max_dims)); });
}

herr_t H5Sset_extent_none(hid_t space) {
  return entry([&] { set_space_extent(space, slab5::Dataspace::null()); });
}

herr_t H5Sextent_copy(hid_t target, hid_t source) {
  return entry([&] {
    const SpacePtr space = get_extent(source);
    set_space_extent(target, space->extent, space->awaits_shape);
  });
}

htri_t H5Sextent_equal(hid_t left, hid_t right) {
  return entry([&] {
    const SpacePtr one = get_extent(left);
    const SpacePtr other = get_extent(right);
    return one->extent == other->extent && one->awaits_shape == other->awaits_shape;
  });
}

htri_t H5Sis_simple(hid_t space) {
  return entry([&] { return space_class_of(*get_extent(space)) != H5S_NULL; });
}

H5S_class_t H5Sget_simple_extent_type(hid_t space) {
  return entry([&] { return space_class_of(*get_extent(space)); });
}

int H5Sget_simple_extent_ndims(hid_t space) {
  return entry([&] { return static_cast<int>(get_extent(space)->extent.rank()); });
}

int H5Sget_simple_extent_dims(hid_t space, hsize_t* dims, hsize_t* max_dims) {
  return entry([&] {
    const SpacePtr found = get_extent(space);
    const slab5::Dataspace& extent = found->extent;
    if (dims != nullptr) std::copy(extent.shape.begin(), extent.shape.end(), dims);
    if (max_dims != nullptr) std::copy(extent.max_shape.begin(), extent.max_shape.end(), max_dims);
    return static_cast<int>(extent.rank());
  });
}

hssize_t H5Sget_simple_extent_npoints(hid_t space) {
  return entry([&] {
    const std::uint64_t count = get_extent(space)->extent.element_count();
    require(count != slab5::unlimited, "the dataspace has more than 2^64 elements", H5E_OVERFLOW);
    return static_cast<hssize_t>(count);
  });
}
