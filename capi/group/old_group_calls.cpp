// H5G: the calls of HDF5 1.6, which H5L and H5O have replaced.
#include <hdf5.h>

#include <climits>

#include "capi/link/link_class.hpp"
#include "capi/link/temporary_id.hpp"
#include "capi/object/info.hpp"

namespace slab5::capi {
namespace {

Listing<Link> links_by_name(const Location& group) { return list_links(group.group(), {H5_INDEX_NAME, H5_ITER_INC}); }

H5G_obj_t symbolic_link_type(const Link& link) { return link.kind == LinkKind::soft ? H5G_LINK : H5G_UDLINK; }

H5G_stat_t object_status(const Location& object) {
  H5O_info1_t info;
  fill_info(object, H5O_INFO_BASIC | H5O_INFO_TIME | H5O_INFO_HDR, &info);
  // The high part of the address is for hosts with a long of 32 bits.
  const auto high = static_cast<unsigned long>(info.addr >> (CHAR_BIT * sizeof(long) - 1) >> 1);
  return {{info.fileno, 0},
          {static_cast<unsigned long>(info.addr), high},
          info.rc,
          static_cast<H5G_obj_t>(info.type),
          info.ctime,
          0,
          {info.hdr.space.total, info.hdr.space.free, info.hdr.nmesgs, info.hdr.nchunks}};
}

Result<H5G_stat_t> link_status(hid_t location, const char* name) {
  SLAB5_TRY_ASSIGN(const OldName& old, OldName::find(location, name, H5P_DEFAULT));
  SLAB5_TRY_ASSIGN(const Link& link, old.link());
  if (link.kind == LinkKind::hard) return object_status(old.parent.with(old.parent.group().object(link).value()));
  H5G_stat_t status{};
  status.fileno[0] = file_number(old.parent, old.parent.object);
  status.type = symbolic_link_type(link);
  status.linklen = give_link_value(link, nullptr, 0);
  return status;
}

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

hid_t H5Gcreate1(hid_t location, const char* name, size_t /*heap_size*/) {
  return H5Gcreate2(location, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
}

hid_t H5Gopen1(hid_t location, const char* name) { return H5Gopen2(location, name, H5P_DEFAULT); }

herr_t H5Glink2(hid_t target, const char* target_name, H5G_link_t type, hid_t location, const char* name) {
  if (type == H5L_TYPE_HARD) return H5Lcreate_hard(target, target_name, location, name, H5P_DEFAULT, H5P_DEFAULT);
  if (type != H5L_TYPE_SOFT) return entry([] { reject("not a valid link type"); });
  return H5Lcreate_soft(target_name, location != H5L_SAME_LOC ? location : target, name, H5P_DEFAULT, H5P_DEFAULT);
}

herr_t H5Glink(hid_t location, H5G_link_t type, const char* target, const char* name) {
  return H5Glink2(location, target, type, location, name);
}

herr_t H5Gmove2(hid_t location, const char* name, hid_t new_location, const char* new_name) {
  return H5Lmove(location, name, new_location, new_name, H5P_DEFAULT, H5P_DEFAULT);
}

herr_t H5Gmove(hid_t location, const char* name, const char* new_name) {
  return H5Gmove2(location, name, location, new_name);
}

herr_t H5Gunlink(hid_t location, const char* name) { return H5Ldelete(location, name, H5P_DEFAULT); }

herr_t H5Gget_linkval(hid_t location, const char* name, size_t size, char* value) {
  return H5Lget_val(location, name, value, size, H5P_DEFAULT);
}

herr_t H5Gset_comment(hid_t location, const char* name, const char* comment) {
  return H5Oset_comment_by_name(location, name, comment, H5P_DEFAULT);
}

int H5Gget_comment(hid_t location, const char* name, size_t size, char* comment) {
  return static_cast<int>(H5Oget_comment_by_name(location, name, comment, size, H5P_DEFAULT));
}

herr_t H5Gget_objinfo(hid_t location, const char* name, bool follow, H5G_stat_t* info) {
  return entry({H5E_SYM, H5E_CANTGET, "can't get info for object"}, [&] {
    const bool is_object = follow || PathParts(required_name(name)).name.empty();
    return then(is_object ? then(reach(location, name, H5P_DEFAULT), object_status) : link_status(location, name),
                [&](const H5G_stat_t& status) { give(info, status); });
  });
}

herr_t H5Gget_num_objs(hid_t group, hsize_t* count) {
  return entry([&] { *required(count, "count") = location_of(group).group().link_count().value(); });
}

ssize_t H5Gget_objname_by_idx(hid_t group, hsize_t position, char* name, size_t size) {
  return H5Lget_name_by_idx(group, ".", H5_INDEX_NAME, H5_ITER_INC, position, name, size, H5P_DEFAULT);
}

H5G_obj_t H5Gget_objtype_by_idx(hid_t group, hsize_t position) {
  return entry({H5E_SYM, H5E_BADTYPE, "can't get object info"}, [&] {
    const Location parent = location_of(group);
    const slab5::Link link = links_by_name(parent).at(position);
    if (link.kind != slab5::LinkKind::hard) return symbolic_link_type(link);
    return static_cast<H5G_obj_t>(object_type(parent.group().object(link).value().kind()));
  });
}

herr_t H5Giterate(hid_t location, const char* name, int* position, H5G_iterate_t visit, void* context) {
  return iterating_entry({H5E_SYM, H5E_BADITER, "error iterating over group's links"}, [&] {
    required(visit, "the callback");
    require(position == nullptr || *position >= 0, "invalid index specified");
    const Reached group = find_object(location, name, H5P_DEFAULT);
    const TemporaryId id(add_object(group, group.group()));
    auto next = static_cast<hsize_t>(position != nullptr ? *position : 0);
    const herr_t status = links_by_name(group).iterate(
        &next, [&](const slab5::Link& link) { return visit(id.get(), link.name.c_str(), context); });
    give(position, next);
    return status;
  });
}
