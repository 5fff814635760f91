// The JSON of Zarr's metadata, which a reference file holds within strings.
#pragma once

#include <cstddef>
#include <slab5/object.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace slab5::tool {

/// Bytes that are not UTF-8 become U+FFFD.
std::string json_quoted(std::string_view text);
bool is_utf8(std::string_view text);
std::string base64_of(std::span<const std::byte> bytes);

/// The items between two brackets, such as "[]".
std::string json_list(const std::vector<std::string>& items, std::string_view brackets = "[]");
std::string json_list(const Shape& numbers);
std::string json_member(std::string_view name, std::string_view json);

/// NaN and the infinities are spelled as Python's parser reads them.
std::string json_number(double value);
/// h5py's bool: an enumeration of FALSE and TRUE.
bool is_bool_type(const Datatype& type);

/// Nested lists of the attribute's shape. As in netCDF, a list of one value is that value. References are null.
Result<std::string> attribute_json(const Attribute& attribute);

}  // namespace slab5::tool
