// H5T: the datatypes that are objects of a file.
#include <hdf5.h>

#include "capi/datatype/type_handle.hpp"
#include "capi/file/collective.hpp"
#include "capi/link/paths.hpp"
#include "capi/object/creation.hpp"
#include "capi/properties/list.hpp"

namespace slab5::capi {
namespace {

Action committing_type() { return {H5E_DATATYPE, H5E_CANTINIT, "unable to synchronously commit datatype"}; }

void require_committable(hid_t type) {
  const auto handle = get<TypeHandle>(type);
  require(handle->committed() == nullptr, "datatype is already committed", H5E_CANTSET);
  require(handle->state() != TypeState::locked, "datatype is immutable");
}

void mark_committed(hid_t type, Location made) {
  get<TypeHandle>(type)->set_committed(std::make_shared<ObjectHandle>(std::move(made)));
}

void require_committed(hid_t type) {
  require(get<TypeHandle>(type)->committed() != nullptr, "not a committed datatype", H5E_BADTYPE);
}

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

herr_t H5Tcommit2(hid_t location, const char* name, hid_t type, hid_t lcpl, hid_t tcpl, hid_t tapl) {
  return entry(committing_type(), [&] {
    const auto commit = [&]() -> Location {
      require_committable(type);
      const slab5::Datatype datatype = get_datatype(type);
      const slab5::ObjectOptions options = object_options(*settings<ObjectCreation>(tcpl));
      const NewName place(location, name, lcpl, *settings<LinkAccess>(tapl));
      return place
          .create([&](const auto& group, auto last) { return group.commit_type(last, datatype, options); },
                  [&](const auto& group) { return group.commit_unnamed_type(datatype, options); })
          .value();
    };
    mark_committed(type, collective({location, {name, type, lcpl, tcpl}}, commit, "H5Tcommit2")());
  });
}

herr_t H5Tcommit1(hid_t location, const char* name, hid_t type) {
  return H5Tcommit2(location, name, type, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
}

herr_t H5Tcommit_anon(hid_t location, hid_t type, hid_t tcpl, hid_t tapl) {
  return entry(committing_type(), [&] {
    const auto commit = [&]() -> Location {
      require_committable(type);
      settings<LinkAccess>(tapl);
      const slab5::ObjectOptions options = object_options(*settings<ObjectCreation>(tcpl));
      const Location place = location_of(location);
      return {place.opening, place.object.file().commit_unnamed_type(get_datatype(type), options).value()};
    };
    mark_committed(type, collective({location, {type, tcpl}}, commit, "H5Tcommit_anon")());
  });
}

hid_t H5Topen2(hid_t location, const char* name, hid_t tapl) {
  return entry({H5E_DATATYPE, H5E_CANTOPENOBJ, "unable to synchronously open named datatype"},
               [&]() -> slab5::Result<hid_t> {
                 SLAB5_TRY_ASSIGN(const Reached& found, reach(location, name, tapl));
                 return then(found.object.as_committed_type(),
                             [&](const slab5::Object& type) { return add_object(found, type); });
               });
}

hid_t H5Topen1(hid_t location, const char* name) { return H5Topen2(location, name, H5P_DEFAULT); }

hid_t H5Tget_create_plist(hid_t type) {
  return entry([&] {
    ObjectCreation creation;
    if (get<TypeHandle>(type)->committed() != nullptr) describe_object(location_of(type).object, creation);
    return add_list(H5P_DATATYPE_CREATE, std::move(creation));
  });
}

herr_t H5Tflush(hid_t type) {
  return entry({H5E_DATATYPE, H5E_CANTFLUSH, "unable to flush datatype"}, [&] {
    start_flush_with_ranks(type);
    require_committed(type);
    flush_object(type);
  });
}

herr_t H5Trefresh(hid_t type) {
  return entry({H5E_DATATYPE, H5E_CANTLOAD, "unable to refresh datatype"}, [&] {
    require_committed(type);
    location_of(type).object.refresh().value();
  });
}
