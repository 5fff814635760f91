// The Object Modification Time messages, old and new. Both give seconds since 1970.
#pragma once

#include "format/base/cursor.hpp"

namespace slab5::internal {

Result<std::int64_t> decode_modification_time(Cursor& in);
Result<std::int64_t> decode_old_modification_time(Cursor& in);

}  // namespace slab5::internal
