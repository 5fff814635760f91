// H5O: describing objects, and visiting them.
#include <hdf5.h>

#include "capi/link/temporary_id.hpp"
#include "capi/link/tree_walk.hpp"
#include "capi/object/info.hpp"

namespace slab5::capi {
namespace {

Action getting_object_info() { return {H5E_OHDR, H5E_CANTGET, "can't get info for object"}; }
Action visiting_objects() { return {H5E_OHDR, H5E_BADITER, "object visitation failed"}; }

template <class Info>
Result<void> fill_info_by_name(hid_t location, const char* path, hid_t lapl, unsigned fields, Info* info) {
  return then(reach(location, path, lapl), [&](const Location& object) { fill_info(object, fields, info); });
}

template <class Info>
herr_t visit_objects(const Location& top, Ordering ordering, herr_t (*visit)(hid_t, const char*, const Info*, void*),
                     void* context, unsigned fields) {
  required(visit, "the callback");
  const TemporaryId id(add_object(top, top.object));
  const auto report = [&](const std::string& path, const Object& object) {
    Info info;
    fill_info({top.opening, object}, fields, &info);
    return visit(id.get(), path.c_str(), &info, context);
  };
  const herr_t status = report(".", top.object);
  if (status != 0 || top.object.kind() != ObjectKind::group) return status;
  return walk_tree(top, ordering, [&](const std::string& path, const Link& /*link*/, const Object* first) {
    return first != nullptr ? report(path, *first) : 0;
  });
}

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

herr_t H5Oget_info3(hid_t object, H5O_info2_t* info, unsigned fields) {
  return entry(getting_object_info(), [&] { fill_info(location_of(object), fields, info); });
}

herr_t H5Oget_info_by_name3(hid_t location, const char* name, H5O_info2_t* info, unsigned fields, hid_t lapl) {
  return entry(getting_object_info(), [&] { return fill_info_by_name(location, name, lapl, fields, info); });
}

herr_t H5Oget_info_by_idx3(hid_t location, const char* group, H5_index_t index, H5_iter_order_t order, hsize_t position,
                           H5O_info2_t* info, unsigned fields, hid_t lapl) {
  return entry(getting_object_info(), [&] {
    fill_info(find_by_index(location, group, {index, order}, position, lapl), fields, info);
  });
}

herr_t H5Oget_info2(hid_t object, H5O_info1_t* info, unsigned fields) {
  return entry(getting_object_info(), [&] { fill_info(location_of(object), fields, info); });
}

herr_t H5Oget_info_by_name2(hid_t location, const char* name, H5O_info1_t* info, unsigned fields, hid_t lapl) {
  return entry(getting_object_info(), [&] { return fill_info_by_name(location, name, lapl, fields, info); });
}

herr_t H5Oget_info_by_idx2(hid_t location, const char* group, H5_index_t index, H5_iter_order_t order, hsize_t position,
                           H5O_info1_t* info, unsigned fields, hid_t lapl) {
  return entry(getting_object_info(), [&] {
    fill_info(find_by_index(location, group, {index, order}, position, lapl), fields, info);
  });
}

herr_t H5Oget_native_info(hid_t object, H5O_native_info_t* info, unsigned fields) {
  return entry(getting_object_info(), [&] { fill_info(location_of(object), fields, info); });
}

herr_t H5Oget_native_info_by_name(hid_t location, const char* name, H5O_native_info_t* info, unsigned fields,
                                  hid_t lapl) {
  return entry(getting_object_info(), [&] { return fill_info_by_name(location, name, lapl, fields, info); });
}

herr_t H5Oget_native_info_by_idx(hid_t location, const char* group, H5_index_t index, H5_iter_order_t order,
                                 hsize_t position, H5O_native_info_t* info, unsigned fields, hid_t lapl) {
  return entry(getting_object_info(), [&] {
    fill_info(find_by_index(location, group, {index, order}, position, lapl), fields, info);
  });
}

herr_t H5Ovisit3(hid_t start, H5_index_t index, H5_iter_order_t order, H5O_iterate2_t visit, void* context,
                 unsigned fields) {
  return iterating_entry(visiting_objects(), [&] {
    return visit_objects(location_of(start), {index, order}, visit, context, fields);
  });
}

herr_t H5Ovisit_by_name3(hid_t location, const char* name, H5_index_t index, H5_iter_order_t order,
                         H5O_iterate2_t visit, void* context, unsigned fields, hid_t lapl) {
  return iterating_entry(visiting_objects(), [&] {
    return visit_objects(find_object(location, name, lapl), {index, order}, visit, context, fields);
  });
}

herr_t H5Ovisit2(hid_t start, H5_index_t index, H5_iter_order_t order, H5O_iterate1_t visit, void* context,
                 unsigned fields) {
  return iterating_entry(visiting_objects(), [&] {
    return visit_objects(location_of(start), {index, order}, visit, context, fields);
  });
}

herr_t H5Ovisit_by_name2(hid_t location, const char* name, H5_index_t index, H5_iter_order_t order,
                         H5O_iterate1_t visit, void* context, unsigned fields, hid_t lapl) {
  return iterating_entry(visiting_objects(), [&] {
    return visit_objects(find_object(location, name, lapl), {index, order}, visit, context, fields);
  });
}

herr_t H5Oget_info1(hid_t object, H5O_info1_t* info) { return H5Oget_info2(object, info, H5O_INFO_ALL); }

herr_t H5Oget_info_by_name1(hid_t location, const char* name, H5O_info1_t* info, hid_t lapl) {
  return H5Oget_info_by_name2(location, name, info, H5O_INFO_ALL, lapl);
}

herr_t H5Oget_info_by_idx1(hid_t location, const char* group, H5_index_t index, H5_iter_order_t order, hsize_t position,
                           H5O_info1_t* info, hid_t lapl) {
  return H5Oget_info_by_idx2(location, group, index, order, position, info, H5O_INFO_ALL, lapl);
}

herr_t H5Ovisit1(hid_t start, H5_index_t index, H5_iter_order_t order, H5O_iterate1_t visit, void* context) {
  return H5Ovisit2(start, index, order, visit, context, H5O_INFO_ALL);
}

herr_t H5Ovisit_by_name1(hid_t location, const char* name, H5_index_t index, H5_iter_order_t order,
                         H5O_iterate1_t visit, void* context, hid_t lapl) {
  return H5Ovisit_by_name2(location, name, index, order, visit, context, H5O_INFO_ALL, lapl);
}
