// One open file: its storage, its lock, and the objects that handles hold.
#pragma once

#include <memory>
#include <slab5/file.hpp>

#include "format/base/address_map.hpp"
#include "lib/storage/storage.hpp"
#include "lib/thread/mutex.hpp"

namespace slab5::internal {

class OpenFile;

}  // namespace slab5::internal
