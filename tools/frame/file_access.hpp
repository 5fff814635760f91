// The options that say which other files a file may lead to.
#pragma once

#include <slab5/file_options.hpp>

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

}  // namespace slab5::tool
