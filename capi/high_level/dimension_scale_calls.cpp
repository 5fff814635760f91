// H5DS: dimension scales.
#include <algorithm>
#include <slab5/dimension_scales.hpp>
#include <slab5/slab5.hpp>

#include "capi/dataset/dataset_handle.hpp"
#include "capi/file/collective.hpp"
#include "capi/high_level/attributes.hpp"

namespace slab5::capi {
namespace {

Dataset dataset_behind(hid_t id) { return get<DatasetHandle>(id)->dataset(); }

/// What the dataset lists for an axis. Unlike attached_scales() it takes the list at its word, as libhdf5 does: netCDF
/// reads files whose scales do not list their users.
std::vector<hobj_ref_t> listed_scales(hid_t dataset, unsigned axis) {
  require(axis < dataset_behind(dataset).shape().value().rank(), "the dataset has no such axis", H5E_BADRANGE);
  if (!attribute_exists(dataset, DIMENSION_LIST)) return {};
  const OwnedId attribute = owned_attribute(dataset, DIMENSION_LIST);
  const hsize_t length = attribute_length(attribute);
  if (axis >= length) return {};
  const OwnedId type(H5Tvlen_create(H5T_STD_REF_OBJ));
  ElementBuffer axes(type, length);
  checked(H5Aread(attribute, type, axes.data()));
  const hvl_t list = reinterpret_cast<const hvl_t*>(axes.data())[axis];
  const auto* const first = static_cast<const hobj_ref_t*>(list.p);
  return {first, first + list.len};
}

/// Images, palettes and tables have conventions of their own.
bool has_reserved_class(hid_t dataset) {
  const auto name = dataset_behind(dataset).attribute<std::string>("CLASS");
  return name && (*name == "IMAGE" || *name == "PALETTE" || *name == "TABLE");
}

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

herr_t H5DSset_scale(hid_t scale, const char* name) {
  // Unlike make_scale(), it replaces any class, and can leave the name out.
  return outer_entry([&] {
    require(!dataset_behind(scale).has_attribute(DIMENSION_LIST).value(), "a dataset with scales cannot be one");
    replace_text_attribute(scale, "CLASS", DIMENSION_SCALE_CLASS);
    if (name != nullptr) replace_text_attribute(scale, "NAME", name);
  });
}

htri_t H5DSis_scale(hid_t dataset) {
  return entry([&] { return slab5::is_scale(dataset_behind(dataset)).value(); });
}

ssize_t H5DSget_scale_name(hid_t scale, char* name, size_t size) {
  return entry([&] { return give_text(slab5::scale_name(dataset_behind(scale)).value(), name, size); });
}

herr_t H5DSwith_new_ref(hid_t object, bool* answer) {
  return entry([&] {
    location_of(object);
    *required(answer, "answer") = false;
  });
}

herr_t H5DSattach_scale(hid_t dataset, hid_t scale, unsigned axis) {
  return entry(collective({dataset, {scale, hsize_t{axis}}}, [&] {
    require(!has_reserved_class(dataset), "an image, a palette or a table cannot have scales");
    slab5::attach_scale(dataset_behind(dataset), axis, dataset_behind(scale)).value();
  }));
}

herr_t H5DSdetach_scale(hid_t dataset, hid_t scale, unsigned axis) {
  return entry(collective({dataset, {scale, hsize_t{axis}}},
                          [&] { slab5::detach_scale(dataset_behind(dataset), axis, dataset_behind(scale)).value(); }));
}

htri_t H5DSis_attached(hid_t dataset, hid_t scale, unsigned axis) {
  return entry([&] {
    const slab5::Dataset user = dataset_behind(dataset);
    const slab5::Dataset wanted = dataset_behind(scale);
    require(user != wanted, "a dataset cannot be its own scale");
    const std::vector<slab5::Dataset> scales = slab5::attached_scales(user, axis).value();
    return std::find(scales.begin(), scales.end(), wanted) != scales.end();
  });
}

int H5DSget_num_scales(hid_t dataset, unsigned axis) {
  return outer_entry([&] { return static_cast<int>(listed_scales(dataset, axis).size()); });
}

herr_t H5DSiterate_scales(hid_t dataset, unsigned axis, int* position, H5DS_iterate_t visit, void* context) {
  return outer_entry([&] {
    required(visit, "visit");
    const std::vector<hobj_ref_t> scales = listed_scales(dataset, axis);
    const std::size_t first = position != nullptr ? static_cast<std::size_t>(*position) : 0;
    if (position != nullptr && first >= scales.size()) fail(H5E_DATASET, H5E_BADITER, "the index is out of range");
    herr_t status = 0;
    for (std::size_t index = first; index < scales.size() && status == 0; ++index) {
      const OwnedId scale(H5Rdereference2(dataset, H5P_DEFAULT, H5R_OBJECT, &scales[index]));
      give(position, index);
      status = visit(dataset, axis, scale, context);
    }
    return status;
  });
}

herr_t H5DSset_label(hid_t dataset, unsigned axis, const char* label) {
  return entry(collective({dataset, {hsize_t{axis}, label}}, [&] {
    slab5::set_axis_label(dataset_behind(dataset), axis, required(label, "label")).value();
  }));
}

ssize_t H5DSget_label(hid_t dataset, unsigned axis, char* label, size_t size) {
  return entry([&] { return give_text(slab5::axis_label(dataset_behind(dataset), axis).value(), label, size); });
}
