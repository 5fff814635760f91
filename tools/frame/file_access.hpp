// How commands open the files that they read, and which other files those may lead to.
#pragma once

#include <slab5/file.hpp>
#include <slab5/inspect.hpp>
#include <string>

#include "frame/command.hpp"

namespace slab5::tool {

inline constexpr Option kAllowDirOption{"allow-dir", 0, "DIR",
                                        "also follow external links and virtual sources into DIR"};
inline constexpr Option kRawDirOption{"raw-dir", 0, "DIR", "permit external raw storage, which lies in DIR"};

/// The default options, with those two applied.
inline FileOptions file_options(const Arguments& arguments) {
  return {.external = {.directories = arguments.values(kAllowDirOption.name),
                       .raw_directory = arguments.value(kRawDirOption.name)}};
}

/// Every command opens the files that it reads through one of these two, so that all take the same kinds of name.
inline Result<File> open_input(const std::string& name, const FileOptions& options = {}) {
  return File::open(name, options);
}

inline Result<Inspector> inspect_input(const std::string& name, const FileOptions& options = {}) {
  return Inspector::open(name, options);
}

}  // namespace slab5::tool
