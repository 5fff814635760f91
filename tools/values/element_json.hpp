// Elements of any type as JSON.
#pragma once

#include "frame/json.hpp"
#include "values/source.hpp"

namespace slab5::tool {

/// Writes one value for each element. A compound is an object; an array, a sequence, a complex number and opaque bytes
/// are arrays; an enumeration is its name, if the value has one.
Result<void> write_json_values(const Source& source, JsonWriter& json);

}  // namespace slab5::tool
