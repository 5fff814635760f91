#include "capi/driver/environment.hpp"

#include <string>

#include "capi/base/environment.hpp"
#include "capi/high_level/nested_calls.hpp"
#include "capi/properties/list.hpp"

namespace slab5::capi {

std::shared_ptr<const FileAccess> access_for_opening(hid_t fapl) {
  const std::string_view connector = environment_variable("HDF5_VOL_CONNECTOR");
  if (!connector.empty() && connector != H5VL_NATIVE_NAME) {
    refuse("HDF5_VOL_CONNECTOR is set, and it has no VOL connector but the native one");
  }
  auto access = settings<FileAccess>(fapl);
  const std::string name(environment_variable("HDF5_DRIVER"));
  if (access->driver != nullptr || name.empty()) return access;

  const MutedErrorHandler muted;
  const OwnedId list(add_list(H5P_FILE_ACCESS, *access));
  const std::string configuration(environment_variable("HDF5_DRIVER_CONFIG"));
  const herr_t status = name == "split" ? H5Pset_fapl_split(list, nullptr, H5P_DEFAULT, nullptr, H5P_DEFAULT)
                                        : H5Pset_driver_by_name(list, name.c_str(), configuration.c_str());
  if (status >= 0) return settings<FileAccess>(list);
  clear_thread_errors();
  fail(H5E_VFL, H5E_CANTSET, "slab5 does not have the driver of HDF5_DRIVER and HDF5_DRIVER_CONFIG");
}

}  // namespace slab5::capi
