// The syntax of NumPy's subscripts: "[1, :, -4:]", "['energy'][::2]".
#pragma once

#include <cstdint>
#include <optional>
#include <slab5/result.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace slab5::tool {

/// What stands between two commas.
struct SubscriptItem {
  enum class Kind : std::uint8_t { index, slice, ellipsis, column };

  Kind kind = Kind::slice;
  /// An index is a start alone.
  std::optional<std::int64_t> start{};
  std::optional<std::int64_t> stop{};
  std::int64_t step = 1;
  std::string column{};
};

/// What stands between two brackets.
using Subscript = std::vector<SubscriptItem>;

/// Any number of subscripts in a row. Other text is ErrorCode::invalid_argument.
Result<std::vector<Subscript>> parse_subscripts(std::string_view text);

}  // namespace slab5::tool
