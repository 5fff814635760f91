// H5IM: images and palettes.
#include <algorithm>
#include <string_view>

#include "capi/high_level/attributes.hpp"

namespace slab5::capi {
namespace {

constexpr std::string_view kPixelInterlace = "INTERLACE_PIXEL";
constexpr std::string_view kPlaneInterlace = "INTERLACE_PLANE";
constexpr hsize_t kColourPlanes = 3;

OwnedId make_byte_dataset(hid_t location, const char* name, const std::vector<hsize_t>& shape, const void* bytes) {
  const OwnedId space(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
  return make_whole_dataset(location, name, H5T_NATIVE_UCHAR, space, bytes);
}

void mark_as_image(hid_t dataset, const char* subclass) {
  replace_text_attribute(dataset, "CLASS", "IMAGE");
  replace_text_attribute(dataset, "IMAGE_VERSION", "1.2");
  replace_text_attribute(dataset, "IMAGE_SUBCLASS", subclass);
}

bool is_of_image_class(hid_t location, const char* name, std::string_view wanted) {
  return text_attribute(owned_dataset(location, name), "CLASS") == wanted;
}

std::vector<hobj_ref_t> palettes_of(hid_t image) {
  if (!attribute_exists(image, "PALETTE")) return {};
  const OwnedId attribute = owned_attribute(image, "PALETTE");
  std::vector<hobj_ref_t> palettes(static_cast<std::size_t>(attribute_length(attribute)));
  if (!palettes.empty()) checked(H5Aread(attribute, H5T_STD_REF_OBJ, palettes.data()));
  return palettes;
}

void set_palettes(hid_t image, const std::vector<hobj_ref_t>& palettes) {
  if (palettes.empty()) {
    checked(H5Adelete(image, "PALETTE"));
  } else {
    replace_list_attribute(image, "PALETTE", H5T_STD_REF_OBJ, palettes.size(), palettes.data());
  }
}

hobj_ref_t reference_to_palette(hid_t location, const char* name) {
  hobj_ref_t reference{};
  checked(H5Rcreate(&reference, location, name, H5R_OBJECT, H5I_INVALID_HID));
  return reference;
}

OwnedId palette_at(hid_t location, const char* name, int position) {
  const OwnedId image = owned_dataset(location, name);
  const std::vector<hobj_ref_t> palettes = palettes_of(image);
  const hobj_ref_t reference = item_at(palettes, static_cast<std::size_t>(position));
  return OwnedId(H5Rdereference2(image, H5P_DEFAULT, H5R_OBJECT, &reference));
}

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

herr_t H5IMmake_image_8bit(hid_t location, const char* name, hsize_t width, hsize_t height,
                           const unsigned char* pixels) {
  return outer_entry([&] {
    mark_as_image(make_byte_dataset(location, name, {height, width}, pixels), "IMAGE_INDEXED");
  });
}

herr_t H5IMmake_image_24bit(hid_t location, const char* name, hsize_t width, hsize_t height, const char* interlace,
                            const unsigned char* pixels) {
  return outer_entry([&] {
    const bool by_plane = required(interlace, "interlace") == kPlaneInterlace;
    require(by_plane || interlace == kPixelInterlace, "there is no such interlace mode");
    const auto shape = by_plane ? std::vector{kColourPlanes, height, width} : std::vector{height, width, kColourPlanes};
    const OwnedId image = make_byte_dataset(location, name, shape, pixels);
    mark_as_image(image, "IMAGE_TRUECOLOR");
    replace_text_attribute(image, "INTERLACE_MODE", interlace);
  });
}

herr_t H5IMis_image(hid_t location, const char* name) {
  return outer_entry([&] { return is_of_image_class(location, name, "IMAGE"); });
}

herr_t H5IMget_image_info(hid_t location, const char* name, hsize_t* width, hsize_t* height, hsize_t* planes,
                          char* interlace, hssize_t* palette_count) {
  return outer_entry([&] {
    const OwnedId image = owned_dataset(location, name);
    const std::string mode = text_attribute(image, "INTERLACE_MODE");
    const bool by_plane = mode == kPlaneInterlace;
    require(mode.empty() || by_plane || mode == kPixelInterlace, "the image has an unknown interlace mode");
    std::vector<hsize_t> shape = shape_of_dataset(image);
    require(shape.size() == 3 || (shape.size() == 2 && mode.empty()), "the dataset does not have an image's rank");
    if (by_plane) std::rotate(shape.begin(), shape.begin() + 1, shape.end());
    give(height, shape[0]);
    give(width, shape[1]);
    // The program sizes its buffer from these, so they must cover the dataset.
    give(planes, shape.size() == 3 ? shape[2] : 1);
    if (!mode.empty()) give_text(mode, interlace, mode.size() + 1);
    give(palette_count, palettes_of(image).size());
  });
}

herr_t H5IMread_image(hid_t location, const char* name, unsigned char* pixels) {
  return H5LTread_dataset(location, name, H5T_NATIVE_UCHAR, pixels);
}

herr_t H5IMmake_palette(hid_t location, const char* name, const hsize_t* shape, const unsigned char* colours) {
  return outer_entry([&] {
    // As in libhdf5, a palette that exists is left as it is.
    if (checked(H5LTfind_dataset(location, name)) > 0) return;
    const OwnedId palette = make_byte_dataset(location, name, {required(shape, "shape")[0], shape[1]}, colours);
    replace_text_attribute(palette, "CLASS", "PALETTE");
    replace_text_attribute(palette, "PAL_VERSION", "1.2");
  });
}

herr_t H5IMis_palette(hid_t location, const char* name) {
  return outer_entry([&] { return is_of_image_class(location, name, "PALETTE"); });
}

herr_t H5IMlink_palette(hid_t location, const char* image, const char* palette) {
  return outer_entry([&] {
    const OwnedId dataset = owned_dataset(location, image);
    std::vector<hobj_ref_t> palettes = palettes_of(dataset);
    palettes.push_back(reference_to_palette(location, palette));
    set_palettes(dataset, palettes);
  });
}

herr_t H5IMunlink_palette(hid_t location, const char* image, const char* palette) {
  return outer_entry([&] {
    const OwnedId dataset = owned_dataset(location, image);
    std::vector<hobj_ref_t> palettes = palettes_of(dataset);
    require(std::erase(palettes, reference_to_palette(location, palette)) > 0, "the image has no such palette",
            H5E_NOTFOUND);
    set_palettes(dataset, palettes);
  });
}

herr_t H5IMget_npalettes(hid_t location, const char* image, hssize_t* count) {
  return outer_entry([&] { give(required(count, "count"), palettes_of(owned_dataset(location, image)).size()); });
}

herr_t H5IMget_palette_info(hid_t location, const char* image, int position, hsize_t* shape) {
  return outer_entry([&] {
    const std::vector<hsize_t> found = shape_of_dataset(palette_at(location, image, position));
    require(found.size() == 2, "a palette must have two dimensions");
    std::copy(found.begin(), found.end(), required(shape, "shape"));
  });
}

herr_t H5IMget_palette(hid_t location, const char* image, int position, unsigned char* colours) {
  return outer_entry([&] {
    checked(H5Dread(palette_at(location, image, position), H5T_NATIVE_UCHAR, H5S_ALL, H5S_ALL, H5P_DEFAULT, colours));
  });
}

/// Private to libhdf5, whose Fortran library imports it.
H5_DLL herr_t H5IM_find_palette(hid_t image) {
  return outer_entry([&] { return attribute_exists(image, "PALETTE"); });
}
