// A new file that nobody sees before it is whole.
#pragma once

#include <slab5/driver.hpp>

namespace slab5 {

/// A driver for a new file, which gets the name `path` by Driver::publish(). If it is destroyed before that, nothing is
/// left of it, and on Linux the same holds if the process dies. Both calls give ErrorCode::exists if something has the
/// name. A build without writing leaves it undefined.
SLAB5_API Result<std::unique_ptr<Driver>> create_unnamed_file(std::string_view path);

}  // namespace slab5
