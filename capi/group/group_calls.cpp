// H5G: creating, opening and describing groups.
#include <hdf5.h>

#include "capi/file/collective.hpp"
#include "capi/object/creation.hpp"
#include "capi/object/info.hpp"
#include "capi/properties/list.hpp"

namespace slab5::capi {
namespace {

Action creating_group() { return {H5E_SYM, H5E_CANTCREATE, "unable to synchronously create group"}; }
Action getting_group_info() { return {H5E_SYM, H5E_CANTGET, "unable to synchronously get group info"}; }

H5G_storage_type_t storage_type(LinkStorage storage) {
  if (storage == LinkStorage::symbol_table) return H5G_STORAGE_TYPE_SYMBOL_TABLE;
  return storage == LinkStorage::compact ? H5G_STORAGE_TYPE_COMPACT : H5G_STORAGE_TYPE_DENSE;
}

void give_group_info(const Location& group, H5G_info_t* info) {
  required(info, "info");
  const GroupInfo found = group.group().group_info().value();
  *info = {storage_type(found.storage), found.link_count, found.next_creation_order, found.is_mount_point};
}

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

hid_t H5Gcreate2(hid_t location, const char* name, hid_t lcpl, hid_t gcpl, hid_t gapl) {
  return entry(creating_group(), collective({location, {name, lcpl, gcpl}}, [&] {
                 const slab5::GroupOptions options = group_options(*settings<GroupCreation>(gcpl));
                 const NewName place(location, name, lcpl, *settings<LinkAccess>(gapl));
                 return then(
                     place.create([&](const auto& group, auto last) { return group.create_group(last, options); },
                                  [&](const auto& group) { return group.create_unnamed_group(options); }),
                     [](Location& made) { return add(std::make_shared<GroupHandle>(std::move(made))); });
               }));
}

hid_t H5Gcreate_anon(hid_t location, hid_t gcpl, hid_t gapl) {
  return entry(creating_group(), collective({location, {gcpl}}, [&] {
                 const Location place = location_of(location);
                 settings<LinkAccess>(gapl);
                 const slab5::GroupOptions options = group_options(*settings<GroupCreation>(gcpl));
                 return add_object(place, place.object.file().create_unnamed_group(options).value());
               }));
}

hid_t H5Gopen2(hid_t location, const char* name, hid_t gapl) {
  return entry({H5E_SYM, H5E_CANTOPENOBJ, "unable to synchronously open group"}, [&]() -> slab5::Result<hid_t> {
    SLAB5_TRY_ASSIGN(const Reached& found, reach(location, name, gapl));
    return then(found.object.as_group(), [&](slab5::Group& group) { return add_object(found, std::move(group)); });
  });
}

herr_t H5Gflush(hid_t group) {
  return entry({H5E_SYM, H5E_CANTFLUSH, "unable to flush group"}, [&] {
    start_flush_with_ranks(group);
    get<GroupHandle>(group);
    flush_object(group);
  });
}

herr_t H5Grefresh(hid_t group) {
  return entry({H5E_SYM, H5E_CANTLOAD, "unable to refresh group"},
               [&] { get<GroupHandle>(group)->object().refresh().value(); });
}

herr_t H5Gclose(hid_t group) {
  return entry({H5E_SYM, H5E_CANTDEC, "unable to close group"}, [&] { close_id(group, H5I_GROUP); });
}

hid_t H5Gget_create_plist(hid_t group) {
  return entry([&] {
    GroupCreation creation;
    describe_group(get<GroupHandle>(group)->object(), creation);
    return add_list(H5P_GROUP_CREATE, std::move(creation));
  });
}

herr_t H5Gget_info(hid_t group, H5G_info_t* info) {
  return entry(getting_group_info(), [&] { give_group_info(location_of(group), info); });
}

herr_t H5Gget_info_by_name(hid_t location, const char* name, H5G_info_t* info, hid_t lapl) {
  return entry(getting_group_info(), [&] {
    return then(reach(location, name, lapl), [&](const Reached& group) { give_group_info(group, info); });
  });
}

herr_t H5Gget_info_by_idx(hid_t location, const char* group, H5_index_t index, H5_iter_order_t order, hsize_t position,
                          H5G_info_t* info, hid_t lapl) {
  return entry(getting_group_info(), [&] {
    give_group_info(find_by_index(location, group, {index, order}, position, lapl), info);
  });
}
