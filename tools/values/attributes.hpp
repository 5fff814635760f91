// The small values that conventions such as NeXus keep in attributes and datasets.
#pragma once

#include <slab5/object.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "values/source.hpp"

namespace slab5::tool {

/// Each element as text: a string as it is, and anything else as ls shows it. There are none if it cannot be read or
/// has more than a thousand.
std::vector<std::string> texts_of(const Source& source);

/// The same for an attribute, which may be missing.
std::vector<std::string> attribute_texts(const Object& object, std::string_view name);

/// The first of those, or nothing.
std::string attribute_text(const Object& object, std::string_view name);

}  // namespace slab5::tool
