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

/// Whether it is a URL, which only a build with libcurl can open.
bool names_url(const std::string& name);
/// A URL without its credentials, or any other name as it is. Print no file's name but through this.
std::string shown_name(const std::string& name);
/// The same for each URL within a message, which may repeat any argument.
std::string with_shown_names(std::string_view message);

/// The driver that reads `name`: for a path, `local`.
Result<DriverChoice> input_driver(const std::string& name, DriverChoice local);

/// Every command opens the files that it reads through one of these two, so that all take URLs.
Result<File> open_input(const std::string& name, FileOptions options = {});
Result<Inspector> inspect_input(const std::string& name, FileOptions options = {});

}  // namespace slab5::tool
