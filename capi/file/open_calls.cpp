// H5F: opening, flushing and closing files.
#include <hdf5.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <slab5/locator.hpp>

#include "capi/driver/environment.hpp"
#include "capi/driver/registry.hpp"
#include "capi/file/collective.hpp"
#include "capi/file/location.hpp"
#include "capi/link/paths.hpp"
#include "capi/properties/list.hpp"

namespace slab5::capi {
namespace {

/// Whether the signature is at the start, or after a user block.
Result<bool> has_signature(const std::string& name, const FileAccess& access) {
  constexpr std::string_view kSignature = "\211HDF\r\n\032\n";
  constexpr std::uint64_t kSmallestUserBlock = 512;
  const DriverChoice factory = driver_of(access).factory(access);
  Result<std::unique_ptr<Driver>> driver = factory->open(name, Access::read);
  const Locator* const locator = factory->locator();
  if (!driver) return driver.error().within(locator != nullptr ? locator->shown_name(name) : name);
  const std::uint64_t size = (*driver)->size().value();
  std::array<char, kSignature.size()> found{};
  for (std::uint64_t offset = 0; offset < size;
       offset = offset < size / 2 + 1 ? std::max(2 * offset, kSmallestUserBlock) : size) {
    (*driver)->read(offset, std::as_writable_bytes(std::span(found))).value();
    if (std::string_view(found.data(), found.size()) == kSignature) return true;
  }
  return false;
}

void delete_members(const std::string& name, const DriverSettings& driver) {
  for (std::size_t index = 0; driver.writes_to_disk(); ++index) {
    const std::string member = driver.member_name(name, index);
    if (member.empty()) return;
    if (std::remove(member.c_str()) == 0) continue;
    if (errno == ENOENT && index > 0) return;
    fail(H5E_FILE, H5E_CANTDELETEFILE, member + ": " + std::strerror(errno));
  }
}

Result<hid_t> add_opening(Result<std::shared_ptr<SharedFile>>&& shared, const std::string& path) {
  SLAB5_TRY_ASSIGN(auto file, std::move(shared));
  return std::make_shared<Opening>(std::move(file), path)->first_id();
}

void check_creation(const char* name, unsigned flags) {
  required_name(name);
  require((flags & ~(H5F_ACC_EXCL | H5F_ACC_TRUNC | H5F_ACC_SWMR_WRITE)) == 0, "invalid flags");
  require((flags & H5F_ACC_EXCL) == 0 || (flags & H5F_ACC_TRUNC) == 0, "mutually exclusive flags for file creation");
}

void check_opening(const char* name, unsigned flags) {
  required_name(name);
  const bool writes = (flags & H5F_ACC_RDWR) != 0;
  require((flags & ~(H5F_ACC_RDWR | H5F_ACC_CREAT | H5F_ACC_SWMR_READ | H5F_ACC_SWMR_WRITE)) == 0,
          "invalid file open flags");
  if ((flags & (writes ? H5F_ACC_SWMR_READ : H5F_ACC_SWMR_WRITE)) != 0) {
    fail(H5E_FILE, H5E_CANTOPENFILE, "a SWMR writer needs H5F_ACC_RDWR, and a SWMR reader must not have it");
  }
}

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

hid_t H5Fcreate(const char* name, unsigned flags, hid_t fcpl, hid_t fapl) {
  return entry({H5E_FILE, H5E_CANTCREATE, "unable to synchronously create file"}, [&] {
    check_with_ranks("H5Fcreate", fapl, {name, hsize_t{flags}, fcpl}, [&] {
      check_creation(name, flags);
      settings<FileCreation>(fcpl);
    });
    const std::string path(name);
    if ((flags & H5F_ACC_TRUNC) == 0) flags |= H5F_ACC_EXCL;
    return add_opening(SharedFile::create(path, flags, *settings<FileCreation>(fcpl), *access_for_opening(fapl)), path);
  });
}

hid_t H5Fopen(const char* name, unsigned flags, hid_t fapl) {
  return entry({H5E_FILE, H5E_CANTOPENFILE, "unable to synchronously open file"}, [&] {
    check_with_ranks("H5Fopen", fapl, {name, hsize_t{flags}}, [&] { check_opening(name, flags); });
    const std::string path(name);
    return add_opening(SharedFile::open(path, flags, *access_for_opening(fapl)), path);
  });
}

hid_t H5Freopen(hid_t file) {
  return entry([&] { return get<FileHandle>(file)->opening().reopen()->first_id(); });
}

htri_t H5Fis_accessible(const char* name, hid_t fapl) {
  return entry({H5E_FILE, H5E_NOTHDF5, "unable to determine if file is accessible as HDF5"}, [&] {
    const std::string path(required_name(name));
    const auto access = access_for_opening(fapl);
    return SharedFile::is_open(path, *access) ? true : has_signature(path, *access);
  });
}

htri_t H5Fis_hdf5(const char* name) { return H5Fis_accessible(name, H5P_DEFAULT); }

herr_t H5Fdelete(const char* name, hid_t fapl) {
  return entry({H5E_FILE, H5E_CANTDELETEFILE, "unable to delete the file"}, [&] {
    check_with_ranks("H5Fdelete", fapl, {name}, [&] { required_name(name); });
    const std::string path(name);
    const auto access = access_for_opening(fapl);
    const auto remove = [&] {
      if (!has_signature(path, *access).value()) fail(H5E_FILE, H5E_NOTHDF5, "not an HDF5 file");
      const auto& foreign = driver_of(*access).driver().foreign;
      if (!foreign) return delete_members(path, driver_of(*access));
      if (foreign->del == nullptr || foreign->del(name, fapl) < 0)
        fail(H5E_VFL, H5E_CANTDELETEFILE, "its driver cannot do that");
    };
    const CollectiveDriver* const ranks = CollectiveDriver::of(*access);
    ranks != nullptr ? ranks->run_on_first_rank(remove) : remove();
  });
}

herr_t H5Fstart_swmr_write(hid_t file) {
  return entry({H5E_FILE, H5E_SYSTEM, "unable to start SWMR writing"},
               [&] { get<FileHandle>(file)->opening().shared().start_swmr(); });
}

herr_t H5Fmount(hid_t location, const char* name, hid_t child, hid_t fmpl) {
  return entry({H5E_FILE, H5E_MOUNT, "unable to mount file"}, [&] {
    if (fmpl != H5P_DEFAULT) get<PropertyList>(fmpl);
    const OldName place = OldName::find(location, name, H5P_DEFAULT).value();
    const ObjectHandle parent(place.parent);
    const auto mounted = get<FileHandle>(child);
    parent.location().opening->shared().mount(place.parent.group(), place.name, mounted->opening().shared_pointer());
    mounted->opening().join_mounts();
  });
}

herr_t H5Funmount(hid_t location, const char* name) {
  return entry({H5E_FILE, H5E_UNMOUNT, "unable to unmount file"}, [&] {
    const OldName place = OldName::find(location, name, H5P_DEFAULT).value();
    ObjectHandle(place.parent).location().opening->shared().unmount(place.parent.group(), place.name);
  });
}

herr_t H5Fflush(hid_t object, H5F_scope_t /*scope*/) {
  return entry({H5E_FILE, H5E_CANTFLUSH, "unable to synchronously flush file"}, [&] {
    start_flush_with_ranks(object);
    location_of(object).opening->shared().flush();
  });
}

herr_t H5Fclose(hid_t file) {
  return entry({H5E_FILE, H5E_CANTCLOSEFILE, "unable to close file"}, [&] { close_id(file, H5I_FILE); });
}

ssize_t H5Fget_obj_ids(hid_t file, unsigned kinds, size_t most, hid_t* ids) {
  return entry([&] {
    require((kinds & H5F_OBJ_ALL) != 0, "not an object type");
    const auto handle = file != hid_t{H5F_OBJ_ALL} ? get<FileHandle>(file) : nullptr;
    const std::vector<hid_t> found = list_object_ids(kinds, [&](const Opening& each) {
      if (handle == nullptr) return true;
      return (kinds & H5F_OBJ_LOCAL) != 0 ? &each == &handle->opening() : &each.shared() == &handle->opening().shared();
    });
    const std::size_t count = std::min(most, found.size());
    if (ids != nullptr) std::copy_n(found.begin(), count, ids);
    return static_cast<ssize_t>(count);
  });
}

ssize_t H5Fget_obj_count(hid_t file, unsigned kinds) { return H5Fget_obj_ids(file, kinds, SIZE_MAX, nullptr); }

ssize_t H5Fget_name(hid_t object, char* name, size_t size) {
  return entry([&] { return give_text(location_of(object).opening->name(), name, size); });
}

hid_t H5Iget_file_id(hid_t id) {
  return entry([&] { return location_of(id).opening->take_id(); });
}

ssize_t H5Iget_name(hid_t id, char* name, size_t size) {
  return entry([&] { return give_text(location_of(id).path(), name, size); });
}
