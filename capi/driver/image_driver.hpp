// The core driver for a file that comes from an image, or whose memory the program manages.
#pragma once

#include <cstddef>
#include <memory>
#include <slab5/driver.hpp>

#include "capi/properties/file_image.hpp"

namespace slab5::capi {

/// The memory grows by multiples of `increment`. With `backing_file`, a writer keeps a file of the same content.
DriverChoice image_factory(const std::shared_ptr<const FileImage>& image, std::size_t increment, bool backing_file);

}  // namespace slab5::capi
