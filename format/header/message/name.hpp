// The character set of a link's or an attribute's name.
#pragma once

#include <algorithm>
#include <string_view>

namespace slab5::internal {

/// Any other name is marked as UTF-8.
inline bool is_ascii(std::string_view name) {
  return std::all_of(name.begin(), name.end(), [](char letter) { return static_cast<unsigned char>(letter) < 0x80; });
}

}  // namespace slab5::internal
