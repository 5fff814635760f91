// The character set of a link's or an attribute's name.
#pragma once

#include <algorithm>
#include <slab5/datatype.hpp>
#include <string_view>

namespace slab5::internal {

/// Any name that is not ASCII is marked as UTF-8.
inline Charset charset_of(std::string_view name) {
  const auto is_ascii = [](char letter) { return static_cast<unsigned char>(letter) < 0x80; };
  return std::all_of(name.begin(), name.end(), is_ascii) ? Charset::ascii : Charset::utf8;
}

}  // namespace slab5::internal
