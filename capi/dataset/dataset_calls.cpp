// H5D: creating and opening datasets, their properties and their extents.
#include <hdf5.h>

#include <algorithm>

#include "capi/dataset/creation.hpp"
#include "capi/dataset/dataset_handle.hpp"
#include "capi/dataspace/space.hpp"
#include "capi/file/collective.hpp"
#include "capi/link/paths.hpp"
#include "capi/object/creation.hpp"
#include "capi/properties/list.hpp"

namespace slab5::capi {
namespace {

Action creating_dataset() { return {H5E_DATASET, H5E_CANTCREATE, "unable to synchronously create dataset"}; }
Action setting_extent() { return {H5E_DATASET, H5E_CANTSET, "unable to synchronously change a dataset's dimensions"}; }

void permit_named_files(const ExternalPaths& paths, const DatasetCreation& creation) {
  std::string_view last = ".";
  for (const std::string& name : creation.own_file_names) {
    if (std::exchange(last, name) != name && name != ".") paths.permit(name);
  }
}

using DatasetMaker = FunctionRef<Result<Location>(const Datatype&, const DatasetOptions&)>;

Result<hid_t> add_new_dataset(const Location& place, hid_t type_id, hid_t space_id, hid_t dcpl, hid_t dapl,
                              DatasetMaker make) {
  const TypePtr type = get_type(type_id);
  const SpacePtr space = get_extent(space_id);
  auto access = settings<DatasetAccess>(dapl);
  require(!space->awaits_shape, "the dataspace has no extent yet");
  const auto creation = settings<DatasetCreation>(dcpl);
  DatasetOptions options = dataset_options(*creation, type, space->extent);
  permit_named_files(place.opening->shared().paths(), *creation);
  const PrefixScope prefixes(*access);
  const std::optional<CommittedType> committed = committed_type_in(place.object, type_id);
  if (committed) options.committed_type = &*committed;
  SLAB5_TRY_ASSIGN(Location made, make(to_datatype(*type), options));
  return add(std::make_shared<DatasetHandle>(std::move(made), std::move(access)));
}

Shape shape_from(const hsize_t* lengths, std::size_t rank) { return std::span(required(lengths, "shape"), rank); }

H5D_space_status_t space_status_of(const Dataset& dataset) {
  const DatasetOptions options = dataset.options().value();
  if (options.layout != Layout::chunked) {
    const bool is_allocated = options.layout != Layout::contiguous || dataset.stored_size().value() > 0;
    return is_allocated ? H5D_SPACE_STATUS_ALLOCATED : H5D_SPACE_STATUS_NOT_ALLOCATED;
  }
  Shape grid = options.shape;
  for (std::size_t axis = 0; axis < grid.rank(); ++axis) {
    grid[axis] = (grid[axis] + options.chunks[axis] - 1) / options.chunks[axis];
  }
  const std::size_t stored = dataset.chunks().value().size();
  if (stored == 0) return H5D_SPACE_STATUS_NOT_ALLOCATED;
  return stored == grid.element_count() ? H5D_SPACE_STATUS_ALLOCATED : H5D_SPACE_STATUS_PART_ALLOCATED;
}

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

hid_t H5Dcreate2(hid_t location, const char* name, hid_t type, hid_t space, hid_t lcpl, hid_t dcpl, hid_t dapl) {
  return entry(creating_dataset(), collective({location, {name, type, space, lcpl, dcpl}}, [&] {
                 const NewName place(location, name, lcpl, *settings<DatasetAccess>(dapl));
                 return add_new_dataset(
                     place.parent(), type, space, dcpl, dapl, [&](const auto& datatype, const auto& options) {
                       return place.create(
                           [&](const auto& group, auto last) { return group.create_dataset(last, datatype, options); },
                           [&](const auto& group) { return group.create_unnamed_dataset(datatype, options); });
                     });
               }));
}

hid_t H5Dcreate_anon(hid_t location, hid_t type, hid_t space, hid_t dcpl, hid_t dapl) {
  return entry(
      creating_dataset(), collective({location, {type, space, dcpl}}, [&] {
        const Location place = location_of(location);
        return add_new_dataset(place, type, space, dcpl, dapl, [&](const auto& datatype, const auto& options) {
          return Location{place.opening, place.object.file().create_unnamed_dataset(datatype, options).value()};
        });
      }));
}

hid_t H5Dcreate1(hid_t location, const char* name, hid_t type, hid_t space, hid_t dcpl) {
  return H5Dcreate2(location, name, type, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
}

hid_t H5Dopen2(hid_t location, const char* name, hid_t dapl) {
  return entry({H5E_DATASET, H5E_CANTOPENOBJ, "unable to synchronously open dataset"}, [&]() -> slab5::Result<hid_t> {
    auto access = settings<DatasetAccess>(dapl);
    const PrefixScope prefixes(*access);
    SLAB5_TRY_ASSIGN(Reached found, reach({location_of(location)}, required_name(name), *access));
    if (found.object.kind() != slab5::ObjectKind::dataset) return found.object.as_dataset().error();
    return opened_with_ranks(add(std::make_shared<DatasetHandle>(std::move(found), std::move(access))));
  });
}

hid_t H5Dopen1(hid_t location, const char* name) { return H5Dopen2(location, name, H5P_DEFAULT); }

herr_t H5Dclose(hid_t dataset) {
  return entry({H5E_DATASET, H5E_CANTDEC, "unable to close dataset"}, [&] { close_id(dataset, H5I_DATASET); });
}

herr_t H5Dflush(hid_t dataset) {
  return entry({H5E_DATASET, H5E_CANTFLUSH, "unable to flush dataset"}, [&] {
    start_flush_with_ranks(dataset);
    get<DatasetHandle>(dataset);
    flush_object(dataset);
  });
}

herr_t H5Drefresh(hid_t dataset) {
  return entry({H5E_DATASET, H5E_CANTLOAD, "unable to refresh dataset"},
               [&] { get<DatasetHandle>(dataset)->refresh(); });
}

hid_t H5Dget_type(hid_t dataset) {
  return entry([&] {
    const auto handle = get<DatasetHandle>(dataset);
    const slab5::Address committed = handle->dataset().committed_type().value();
    if (!committed.defined()) return add_type(handle->type(), TypeState::read_only);
    return add_object(handle->location(), handle->location().opening->file().object_at(committed).value());
  });
}

hid_t H5Dget_space(hid_t dataset) {
  return entry([&] { return add_space(get<DatasetHandle>(dataset)->present_extent()); });
}

hid_t H5Dget_create_plist(hid_t dataset) {
  return entry([&] { return add_list(H5P_DATASET_CREATE, creation_of(get<DatasetHandle>(dataset)->dataset())); });
}

hid_t H5Dget_access_plist(hid_t dataset) {
  return entry([&] {
    const auto handle = get<DatasetHandle>(dataset);
    DatasetAccess access = handle->access();
    ChunkCache& cache = access.chunk_cache;
    const ChunkCache of_file = handle->location().opening->shared().access()->hints.chunk_cache;
    if (cache.slots == H5D_CHUNK_CACHE_NSLOTS_DEFAULT) cache.slots = of_file.slots;
    if (cache.bytes == H5D_CHUNK_CACHE_NBYTES_DEFAULT) cache.bytes = of_file.bytes;
    if (cache.preemption < 0) cache.preemption = of_file.preemption;
    for (std::string* prefix : {&access.virtual_prefix, &access.external_storage_prefix}) {
      *prefix = handle->location().opening->shared().paths().expanded(*prefix);
    }
    return add_list(H5P_DATASET_ACCESS, std::move(access));
  });
}

herr_t H5Dget_space_status(hid_t dataset, H5D_space_status_t* status) {
  return entry([&] { *required(status, "status") = space_status_of(get<DatasetHandle>(dataset)->dataset()); });
}

hsize_t H5Dget_storage_size(hid_t dataset) {
  return entry([&] { return hsize_t{get<DatasetHandle>(dataset)->dataset().stored_size().value()}; });
}

haddr_t H5Dget_offset(hid_t dataset) {
  return entry_or(HADDR_UNDEF, {}, [&] {
    const auto handle = get<DatasetHandle>(dataset);
    const slab5::Address address = handle->dataset().data_address().value();
    if (address.defined()) handle->write_out();
    return address.defined() ? address.value + handle->user_block_size() : HADDR_UNDEF;
  });
}

herr_t H5Dset_extent(hid_t dataset, const hsize_t* shape) {
  return entry(setting_extent(), collective({dataset, {Coordinates{shape}}}, [&] {
                 const auto handle = get<DatasetHandle>(dataset);
                 handle->dataset().resize(shape_from(shape, handle->rank())).value();
               }));
}

herr_t H5Dextend(hid_t dataset, const hsize_t* shape) {
  return entry(setting_extent(), collective({dataset, {Coordinates{shape}}}, [&] {
                 const auto handle = get<DatasetHandle>(dataset);
                 slab5::Shape grown = handle->dataset().shape().value();
                 const slab5::Shape wanted = shape_from(shape, grown.rank());
                 for (std::size_t axis = 0; axis < grown.rank(); ++axis)
                   grown[axis] = std::max(grown[axis], wanted[axis]);
                 handle->dataset().resize(grown).value();
               }));
}
