// Elements from the text that a user has typed.
#pragma once

#include <optional>
#include <slab5/file.hpp>
#include <string_view>
#include <vector>

namespace slab5::tool {

struct ParsedValue {
  Datatype type{};
  Shape shape{};
  std::vector<std::byte> bytes{};
  /// Holds the variable parts.
  Arena arena{};
};

/// The type that a name such as "float32" or "string" stands for, if any.
std::optional<Datatype> named_type(std::string_view name);

/// int64, uint64, float64 or h5py's boolean if `text` is JSON for one or for nested arrays of them, or else a string.
Datatype inferred_type(std::string_view text);

/// With `is_verbatim` the text is one string or name. Otherwise it is JSON, as JsonStyle::lossless has it, and text
/// that is no JSON counts as a string. A reference is a path in `file`. A value that does not fit is an error.
Result<ParsedValue> parse_value(std::string_view text, const Datatype& type, bool is_verbatim, const File& file);

}  // namespace slab5::tool
