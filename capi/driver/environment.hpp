// The driver and the connector that the environment chooses.
#pragma once

#include <memory>

#include "capi/properties/settings.hpp"

namespace slab5::capi {

/// The list with which the program opens a file. If that names no driver, it has the one in HDF5_DRIVER.
std::shared_ptr<const FileAccess> access_for_opening(hid_t fapl);

}  // namespace slab5::capi
