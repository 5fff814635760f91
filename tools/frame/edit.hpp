// One transaction on a file.
#pragma once

#include <slab5/file.hpp>
#include <string>

namespace slab5::tool {

/// Opens the file for editing, and commits all of `work` or nothing.
Result<void> edit_file(const std::string& path, FileOptions options, FunctionRef<Result<void>(const File&)> work);

/// The same, but a missing file is created, and is removed again if the work fails.
Result<void> edit_or_create_file(const std::string& path, FileOptions options,
                                 FunctionRef<Result<void>(const File&)> work);

/// A transaction covers one file, so it is an error if an external link leads `path` into another. The path need not
/// exist.
Result<void> require_within(const File& file, const std::string& path);

}  // namespace slab5::tool
