// H5LT: whole datasets and attributes in one call each, and the check of a path.
#include <string>

#include "capi/datatype/type_handle.hpp"
#include "capi/high_level/attributes.hpp"

namespace slab5::capi {
namespace {

void give_shape_and_type(hid_t space, hid_t type, hsize_t* shape, H5T_class_t* type_class, size_t* type_size) {
  checked(H5Sget_simple_extent_dims(space, shape, nullptr));
  give(type_class, get_type(type)->type_class);
  give(type_size, get_type(type)->size);
}

bool is_valid_link(hid_t location, const std::string& path, bool resolve) {
  if (checked(H5Lexists(location, path.c_str(), H5P_DEFAULT)) == 0) return false;
  return !resolve || checked(H5Oexists_by_name(location, path.c_str(), H5P_DEFAULT)) > 0;
}

herr_t set_lite_attribute(hid_t location, const char* path, const char* name, hid_t type, const void* values,
                          size_t count, const char* call = __builtin_FUNCTION()) {
  return outer_entry([&] { replace_list_attribute(owned_object(location, path), name, type, count, values); }, call);
}

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

herr_t H5LTfind_dataset(hid_t location, const char* name) {
  // As in libhdf5, any link of the group itself counts.
  return outer_entry([&] {
    const std::string link = required(name, "name");
    return !link.empty() && link != "." && link.find('/') == std::string::npos && is_valid_link(location, link, false);
  });
}

herr_t H5LTget_dataset_ndims(hid_t location, const char* name, int* rank) {
  return outer_entry([&] { give(required(rank, "rank"), shape_of_dataset(owned_dataset(location, name)).size()); });
}

herr_t H5LTget_dataset_info(hid_t location, const char* name, hsize_t* shape, H5T_class_t* type_class,
                            size_t* type_size) {
  return outer_entry([&] {
    const OwnedId dataset = owned_dataset(location, name);
    give_shape_and_type(OwnedId(H5Dget_space(dataset)), OwnedId(H5Dget_type(dataset)), shape, type_class, type_size);
  });
}

herr_t H5LTmake_dataset(hid_t location, const char* name, int rank, const hsize_t* shape, hid_t type,
                        const void* values) {
  return outer_entry(
      [&] { make_whole_dataset(location, name, type, OwnedId(H5Screate_simple(rank, shape, nullptr)), values); });
}

herr_t H5LTread_dataset(hid_t location, const char* name, hid_t type, void* values) {
  return outer_entry([&] { read_whole_dataset(location, name, type, values); });
}

herr_t H5LTmake_dataset_string(hid_t location, const char* name, const char* text) {
  return outer_entry(
      [&] { make_whole_dataset(location, name, string_type_for(text), OwnedId(H5Screate(H5S_SCALAR)), text); });
}

herr_t H5LTread_dataset_string(hid_t location, const char* name, char* text) {
  return outer_entry(
      [&] { read_whole_dataset(location, name, OwnedId(H5Dget_type(owned_dataset(location, name))), text); });
}

herr_t H5LTfind_attribute(hid_t object, const char* name) { return H5Aexists(object, name); }

herr_t H5LTget_attribute_ndims(hid_t location, const char* path, const char* name, int* rank) {
  return outer_entry([&] {
    const OwnedId attribute = owned_attribute(owned_object(location, path), name);
    give(required(rank, "rank"), shape_of_space(OwnedId(H5Aget_space(attribute))).size());
  });
}

herr_t H5LTget_attribute_info(hid_t location, const char* path, const char* name, hsize_t* shape,
                              H5T_class_t* type_class, size_t* type_size) {
  return outer_entry([&] {
    const OwnedId attribute = owned_attribute(owned_object(location, path), name);
    give_shape_and_type(OwnedId(H5Aget_space(attribute)), OwnedId(H5Aget_type(attribute)), shape, type_class,
                        type_size);
  });
}

herr_t H5LTget_attribute(hid_t location, const char* path, const char* name, hid_t type, void* values) {
  return outer_entry([&] { checked(H5Aread(owned_attribute(owned_object(location, path), name), type, values)); });
}

herr_t H5LTset_attribute_string(hid_t location, const char* path, const char* name, const char* text) {
  return outer_entry([&] { replace_text_attribute(owned_object(location, path), name, text); });
}

herr_t H5LTget_attribute_string(hid_t location, const char* path, const char* name, char* text) {
  return outer_entry([&] { read_attribute_as_stored(owned_object(location, path), name, text); });
}

htri_t H5LTpath_valid(hid_t location, const char* path, bool resolve) {
  return outer_entry([&] {
    const std::string whole = required(path, "path");
    if (whole == ".") return checked(H5Oexists_by_name(location, path, H5P_DEFAULT)) > 0;
    for (std::size_t slash = whole.find('/', whole.starts_with("./") ? 2 : 1); slash != std::string::npos;
         slash = whole.find('/', slash + 1)) {
      if (!is_valid_link(location, whole.substr(0, slash), true)) return false;
    }
    return is_valid_link(location, whole, resolve);
  });
}

// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses.
#define SLAB5_LITE_ATTRIBUTE(suffix, Number, type)                                                            \
  herr_t H5LTset_attribute_##suffix(hid_t location, const char* path, const char* name, const Number* values, \
                                    size_t count) {                                                           \
    return set_lite_attribute(location, path, name, type, values, count);                                     \
  }                                                                                                           \
  herr_t H5LTget_attribute_##suffix(hid_t location, const char* path, const char* name, Number* values) {     \
    return H5LTget_attribute(location, path, name, type, values);                                             \
  }

#define SLAB5_LITE_DATASET_AND_ATTRIBUTE(Number, type)                                               \
  SLAB5_LITE_ATTRIBUTE(Number, Number, type)                                                         \
  herr_t H5LTmake_dataset_##Number(hid_t location, const char* name, int rank, const hsize_t* shape, \
                                   const Number* values) {                                           \
    return H5LTmake_dataset(location, name, rank, shape, type, values);                              \
  }                                                                                                  \
  herr_t H5LTread_dataset_##Number(hid_t location, const char* name, Number* values) {               \
    return H5LTread_dataset(location, name, type, values);                                           \
  }
// NOLINTEND(bugprone-macro-parentheses)

SLAB5_LITE_DATASET_AND_ATTRIBUTE(char, H5T_NATIVE_CHAR)
SLAB5_LITE_DATASET_AND_ATTRIBUTE(short, H5T_NATIVE_SHORT)
SLAB5_LITE_DATASET_AND_ATTRIBUTE(int, H5T_NATIVE_INT)
SLAB5_LITE_DATASET_AND_ATTRIBUTE(long, H5T_NATIVE_LONG)
SLAB5_LITE_DATASET_AND_ATTRIBUTE(float, H5T_NATIVE_FLOAT)
SLAB5_LITE_DATASET_AND_ATTRIBUTE(double, H5T_NATIVE_DOUBLE)
SLAB5_LITE_ATTRIBUTE(uchar, unsigned char, H5T_NATIVE_UCHAR)
SLAB5_LITE_ATTRIBUTE(ushort, unsigned short, H5T_NATIVE_USHORT)
SLAB5_LITE_ATTRIBUTE(uint, unsigned, H5T_NATIVE_UINT)
SLAB5_LITE_ATTRIBUTE(ulong, unsigned long, H5T_NATIVE_ULONG)
SLAB5_LITE_ATTRIBUTE(long_long, long long, H5T_NATIVE_LLONG)
SLAB5_LITE_ATTRIBUTE(ullong, unsigned long long, H5T_NATIVE_ULLONG)

/// Private to libhdf5, whose Fortran library imports it.
H5_DLL herr_t H5LT_set_attribute_numerical(hid_t location, const char* path, const char* name, size_t count, hid_t type,
                                           const void* values) {
  return set_lite_attribute(location, path, name, type, values, count);
}
