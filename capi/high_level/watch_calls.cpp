// H5LD: the elements that a dataset has gained, as h5watch reads them.
#include <algorithm>
#include <cstring>
#include <string>

#include "capi/dataspace/space.hpp"
#include "capi/datatype/steps.hpp"
#include "capi/datatype/type_handle.hpp"
#include "capi/high_level/attributes.hpp"

namespace slab5::capi {

/// A member of a compound, at any depth.
struct WatchedField {
  std::size_t offset = 0;
  TypePtr type;
  std::vector<std::string> path{};
};

/// The same for h5watch, which reads the first four members.
struct ToolField {
  std::size_t offset;
  std::size_t size;
  hid_t type;
  /// It ends with a null pointer.
  const char** names;
  std::vector<std::string> path;
  std::vector<const char*> pointers{};
};

namespace {

void descend_to_member(WatchedField& field, std::string name) {
  const std::vector<TypeMember>& members = field.type->members;
  const auto found = std::find_if(members.begin(), members.end(), [&](const auto& each) { return each.name == name; });
  if (found == members.end()) reject("the datatype has no member \"" + name + '"', H5E_NOTFOUND);
  field.offset += found->offset;
  field.type = TypePtr(found->type);
  field.path.push_back(std::move(name));
}

std::vector<WatchedField> watched_fields(const char* list, const TypePtr& compound) {
  std::vector<WatchedField> fields{{.type = compound}};
  std::string name;
  for (const char* next = required(list, "fields"); *next != '\0'; ++next) {
    if (*next == ',' || *next == '.') {
      descend_to_member(fields.back(), std::exchange(name, {}));
      if (*next == ',') fields.push_back({.type = compound});
    } else {
      if (*next == '\\') require(*++next != '\0', "the list of fields ends in a backslash");
      name += *next;
    }
  }
  descend_to_member(fields.back(), name);
  return fields;
}

OwnedId native_type_of_dataset(hid_t dataset) {
  return OwnedId(H5Tget_native_type(OwnedId(H5Dget_type(dataset)), H5T_DIR_DEFAULT));
}

/// Reads each field by itself, so that no string of another member is allocated.
void read_fields(hid_t dataset, hid_t space, const std::vector<WatchedField>& fields, std::byte* buffer) {
  std::size_t stride = 0;
  for (const WatchedField& field : fields) stride += field.type->size;
  const auto count = static_cast<std::size_t>(checked(H5Sget_select_npoints(space)));
  for (const WatchedField& field : fields) {
    TypePtr nested = field.type;
    for (auto name = field.path.rbegin(); name != field.path.rend(); ++name) {
      Type outer{.type_class = H5T_COMPOUND, .size = nested->size, .members = {{*name, 0, nested}}};
      outer.nest(*nested);
      nested = std::make_shared<Type>(std::move(outer));
    }
    std::vector<std::byte> column(size_of_elements(count, nested->size));
    checked(H5Dread(dataset, OwnedId(add_type(nested)), H5S_BLOCK, space, H5P_DEFAULT, column.data()));
    copy_elements({column.data(), nested->size, buffer, stride, count}, nested->size);
    buffer += nested->size;
  }
}

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

herr_t H5LDget_dset_dims(hid_t dataset, hsize_t* shape) {
  return outer_entry([&] {
    const std::vector<hsize_t> found = shape_of_dataset(dataset);
    std::copy(found.begin(), found.end(), required(shape, "shape"));
  });
}

size_t H5LDget_dset_type_size(hid_t dataset, const char* fields) {
  return outer_entry([&] {
    const TypePtr type = get_type(native_type_of_dataset(dataset));
    if (fields == nullptr) return type->size;
    std::size_t size = 0;
    for (const WatchedField& field : watched_fields(fields, type)) size += field.type->size;
    return size;
  });
}

herr_t H5LDget_dset_elmts(hid_t dataset, const hsize_t* old_shape, const hsize_t* new_shape, const char* fields,
                          void* buffer) {
  return outer_entry([&] {
    auto* const elements = static_cast<std::byte*>(required(buffer, "buffer"));
    const OwnedId space(H5Dget_space(dataset));
    const std::vector<hsize_t> origin(shape_of_space(space).size(), 0);
    checked(H5Sselect_hyperslab(space, H5S_SELECT_SET, origin.data(), nullptr, new_shape, nullptr));
    checked(H5Sselect_hyperslab(space, H5S_SELECT_NOTB, origin.data(), nullptr, old_shape, nullptr));
    require(checked(H5Sget_select_npoints(space)) > 0, "the dataset has not grown");
    const OwnedId type = native_type_of_dataset(dataset);
    if (fields != nullptr) return read_fields(dataset, space, watched_fields(fields, get_type(type)), elements);
    checked(H5Dread(dataset, type, H5S_BLOCK, space, H5P_DEFAULT, elements));
  });
}

// These two are private to libhdf5, and h5watch imports them. `list` has room for all fields and a null pointer.
H5_DLL int H5LD_construct_vector(const char* fields, ToolField** list, hid_t compound) {
  return outer_entry([&] {
    *required(list, "list") = nullptr;
    std::vector<WatchedField> found = watched_fields(fields, get_type(compound));
    for (WatchedField& field : found) {
      auto* const made =
          new ToolField{field.offset, field.type->size, add_type(field.type), nullptr, std::move(field.path)};
      for (const std::string& name : made->path) made->pointers.push_back(name.c_str());
      made->pointers.push_back(nullptr);
      made->names = made->pointers.data();
      *list = made;
      *++list = nullptr;
    }
    return static_cast<int>(found.size());
  });
}

H5_DLL void H5LD_clean_vector(ToolField** list) {
  for (; list != nullptr && *list != nullptr; ++list) {
    remove_id((*list)->type);
    delete std::exchange(*list, nullptr);
  }
}
