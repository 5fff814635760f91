// The C library's errno as an Error.
#pragma once

#include <cerrno>
#include <cstring>

#include "format/base/failure.hpp"

namespace slab5::internal {

/// "cannot `action`: No space left on device"
[[gnu::cold]] inline Error errno_error(const char* action) {
  const int number = errno;
  ErrorCode code = ErrorCode::io;
  if (number == ENOENT || number == ENOTDIR) code = ErrorCode::not_found;
  if (number == EEXIST) code = ErrorCode::exists;
  return fail(code, {"cannot ", action, ": ", std::strerror(number)});
}

}  // namespace slab5::internal
