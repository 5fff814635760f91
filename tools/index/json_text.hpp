// The JSON of Zarr's metadata, which a reference file holds within strings.
#pragma once

#include <cstddef>
#include <slab5/object.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frame/json.hpp"

namespace slab5::tool {

bool is_utf8(std::string_view text);
std::string base64_of(std::span<const std::byte> bytes);

/// The items between two brackets, such as "[]".
std::string json_list(const std::vector<std::string>& items, std::string_view brackets = "[]");
std::string json_list(const Shape& numbers);
std::string json_member(std::string_view name, std::string_view json);

/// Nested lists of the attribute's shape. As in netCDF, a list of one value is that value. References are null.
Result<std::string> attribute_json(const Object& owner, std::string_view name);

}  // namespace slab5::tool
