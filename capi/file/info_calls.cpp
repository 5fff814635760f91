// H5F: what an open file says of itself, and its settings.
#include <hdf5.h>

#include <algorithm>
#include <slab5/space_info.hpp>

#include "capi/driver/registry.hpp"
#include "capi/file/collective.hpp"
#include "capi/file/location.hpp"
#include "capi/file/options.hpp"
#include "capi/properties/list.hpp"

namespace slab5::capi {
namespace {

/// The whole of a call that returns `work(SharedFile&)`.
template <class Work>
auto on_file(hid_t id, Work work, const char* name = __builtin_FUNCTION()) {
  return entry([&] { return work(get<FileHandle>(id)->opening().shared()); }, Errors::clear, name);
}

hsize_t free_bytes(const SpaceInfo& space) {
  hsize_t bytes = 0;
  for (const SpaceInfo::Section& section : space.free) bytes += section.size;
  return bytes;
}

H5F_info2_t info_of(hid_t object) {
  const Location location = location_of(object);
  const SpaceInfo space = location.opening->file().space_info().value();
  H5F_info2_t info{};
  info.super = {location.opening->file().file_info().value().superblock_version, space.superblock_size,
                space.extension_size};
  info.free = {0, space.free_space_managers_size, free_bytes(space)};
  return info;
}

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

hid_t H5Fget_create_plist(hid_t id) {
  return on_file(id, [](SharedFile& file) { return add_list(H5P_FILE_CREATE, creation_of(file.file())); });
}

hid_t H5Fget_access_plist(hid_t id) {
  return on_file(id, [](SharedFile& file) {
    FileAccess access = access_in_force(file.file(), file.intent(), *file.access());
    access.close_degree = file.close_degree();
    access.image = nullptr;
    return add_list(H5P_FILE_ACCESS, std::move(access));
  });
}

herr_t H5Fget_intent(hid_t id, unsigned* flags) {
  return on_file(id, [&](SharedFile& file) { give(flags, file.intent()); });
}

herr_t H5Fget_fileno(hid_t id, unsigned long* number) {
  return on_file(id, [&](SharedFile& file) { give(number, file.number()); });
}

herr_t H5Fget_info2(hid_t object, H5F_info2_t* info) {
  return entry([&] { *required(info, "info") = info_of(object); });
}

herr_t H5Fget_info1(hid_t object, H5F_info1_t* info) {
  return entry([&] { *required(info, "info") = {info_of(object).super.super_ext_size, {}}; });
}

herr_t H5Fget_filesize(hid_t id, hsize_t* size) {
  return on_file(id, [&](SharedFile& file) { *required(size, "size") = file.file().file_info().value().size; });
}

herr_t H5Fget_eoa(hid_t id, haddr_t* end) {
  return on_file(id, [&](SharedFile& file) { give(end, file.file().file_info().value().size); });
}

hssize_t H5Fget_freespace(hid_t id) {
  return on_file(id,
                 [](SharedFile& file) { return static_cast<hssize_t>(free_bytes(file.file().space_info().value())); });
}

ssize_t H5Fget_free_sections(hid_t id, H5F_mem_t use, size_t most, H5F_sect_info_t* sections) {
  return on_file(id, [&](SharedFile& file) {
    require(sections == nullptr || most > 0, "there is no room for a section");
    if (use != H5FD_MEM_DEFAULT) refuse("it lists the free space of all uses together");
    const auto free = file.file().space_info().value().free;
    for (std::size_t index = 0; sections != nullptr && index < std::min(most, free.size()); ++index) {
      sections[index] = {free[index].address.value, free[index].size};
    }
    return static_cast<ssize_t>(free.size());
  });
}

ssize_t H5Fget_file_image(hid_t id, void* image, size_t size) {
  return on_file(id, [&](SharedFile& shared) {
    const slab5::File& file = shared.file();
    // This commits, which settles the size.
    flush_on_all_ranks(file).value();
    file.read_image(0, {}).value();
    const slab5::FileInfo info = file.file_info().value();
    const auto needed = static_cast<std::size_t>(info.size - info.user_block);
    require(image == nullptr || size >= needed, "supplied buffer too small");
    if (image != nullptr) file.read_image(info.user_block, {static_cast<std::byte*>(image), needed}).value();
    return static_cast<ssize_t>(needed);
  });
}

herr_t H5Fget_vfd_handle(hid_t id, hid_t fapl, void** handle) {
  return on_file(id, [&](SharedFile& file) {
    settings<FileAccess>(fapl);
    required(handle, "handle");
    const H5FD_class_value_t kind = driver_of(*file.access()).driver().number;
    const auto driver = file.file().driver().value();
    if (kind == H5_VFD_CORE) {
      *handle = static_cast<void*>(&file.keep_driver_handle({.memory = driver->view().data()}).memory);
    } else if (kind != H5_VFD_STDIO && driver->descriptor() >= 0) {
      *handle = &file.keep_driver_handle({.descriptor = driver->descriptor()}).descriptor;
    } else {
      refuse("only the sec2, direct and core drivers have a handle");
    }
  });
}

herr_t H5Fset_libver_bounds(hid_t id, H5F_libver_t low, H5F_libver_t high) {
  return on_file(id, [&](SharedFile& file) {
    require(high != H5F_LIBVER_EARLIEST && is_within(low, H5F_LIBVER_EARLIEST, high) && high <= FileAccess().high_bound,
            "invalid format bounds");
    set_bounds(file.file(), low, high).value();
    file.edit_access([&](FileAccess& access) { std::tie(access.low_bound, access.high_bound) = std::pair(low, high); });
  });
}

herr_t H5Fset_latest_format(hid_t id, bool latest) {
  const H5F_libver_t newest = FileAccess().high_bound;
  return H5Fset_libver_bounds(id, latest ? newest : H5F_LIBVER_EARLIEST, newest);
}

// The rest concerns libhdf5's caches and hints. slab5's own caches size themselves, and keep no statistics.

herr_t H5Fget_mdc_config(hid_t id, H5AC_cache_config_t* config) {
  return on_file(id, [&](SharedFile& file) { *of_version_1(config) = metadata_cache_config(file.access()->hints); });
}

herr_t H5Fset_mdc_config(hid_t id, const H5AC_cache_config_t* config) {
  return on_file(id, [&](SharedFile& file) {
    const auto kept = std::make_shared<const H5AC_cache_config_t>(*of_version_1(config));
    file.edit_access([&](FileAccess& access) { access.hints.metadata_cache = kept; });
  });
}

herr_t H5Fget_mdc_size(hid_t id, size_t* most, size_t* least_clean, size_t* size, int* entries) {
  return on_file(id, [&](SharedFile& /*file*/) {
    for (size_t* number : {most, least_clean, size}) give(number, 0);
    give(entries, 0);
  });
}

herr_t H5Fget_mdc_hit_rate(hid_t id, double* rate) {
  return on_file(id, [&](SharedFile& /*file*/) { *required(rate, "rate") = 0; });
}

herr_t H5Freset_mdc_hit_rate_stats(hid_t id) {
  return on_file(id, [](SharedFile& /*file*/) {});
}

herr_t H5Fget_metadata_read_retry_info(hid_t id, H5F_retry_info_t* info) {
  return on_file(id, [&](SharedFile& /*file*/) { *required(info, "info") = {}; });
}

herr_t H5Fget_page_buffering_stats(hid_t id, unsigned* accesses, unsigned* hits, unsigned* misses, unsigned* evictions,
                                   unsigned* bypasses) {
  return on_file(id, [&](SharedFile& /*file*/) {
    for (unsigned* pair : {accesses, hits, misses, evictions, bypasses}) std::fill_n(required(pair, "an array"), 2, 0);
  });
}

herr_t H5Freset_page_buffering_stats(hid_t id) {
  return on_file(id, [](SharedFile& /*file*/) {});
}

herr_t H5Fclear_elink_file_cache(hid_t id) {
  return on_file(id, [](SharedFile& file) { file.release_held_files().value(); });
}

herr_t H5Fget_dset_no_attrs_hint(hid_t id, bool* minimize) {
  return on_file(
      id, [&](SharedFile& file) { *required(minimize, "minimize") = file.access()->hints.expects_no_attributes; });
}

herr_t H5Fset_dset_no_attrs_hint(hid_t id, bool minimize) {
  return on_file(id, [&](SharedFile& file) {
    file.edit_access([&](FileAccess& access) { access.hints.expects_no_attributes = minimize; });
  });
}
