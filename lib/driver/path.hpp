// Paths as text. Only absolute_path() asks the system, for its working directory.
#pragma once

#include <string>
#include <string_view>

#include "lib/driver/system.hpp"

namespace slab5::internal {

bool is_absolute(std::string_view path);
/// Against the working directory, unless it is absolute already.
Result<std::string> absolute_path(std::string_view path);
/// "a/b" for "a/b/c", "/" for "/c" and "." for "c".
std::string_view directory_of(std::string_view path);
std::string_view last_component(std::string_view path);
/// The temporary name of a file that is staged for `name`: "run.h5.slab5-partial0". It fits in a directory entry.
std::string staged_name(std::string_view name, unsigned number);
/// The path at which a crash leaves the file that was staged to overwrite `path`.
std::string staged_path(std::string_view path);

}  // namespace slab5::internal
