// What the tool calls objects, links and extents.
#pragma once

#include <slab5/file.hpp>
#include <string>
#include <string_view>

namespace slab5::tool {

/// `parent` and `name` with one slash between them, or `name` alone if `parent` is empty.
std::string join_path(std::string parent, std::string_view name);

/// `path` from the root, with no slash at its end.
std::string absolute_path(std::string_view path);

/// What follows the last slash, if that is not at the end.
std::string last_name(std::string_view path);

/// The path of the group that holds the last name.
std::string parent_path(std::string_view path);

/// "#1400", for an object that has no path.
std::string address_name(Address address);

/// "group", "dataset" or "datatype".
std::string_view kind_name(ObjectKind kind);

/// "GROUP", "DATASET" or "DATATYPE".
std::string_view ddl_keyword(ObjectKind kind);

/// "(3,4)", "scalar" or "null".
std::string extent_text(const Dataspace& space);

/// "/path" for a soft link, "file.h5:/path" for an external one.
std::string link_target(const Link& link);

/// An error about `object`, with its file and its path in front as the library puts them.
Error error_at(const Object& object, ErrorCode code, std::string_view message);

}  // namespace slab5::tool
