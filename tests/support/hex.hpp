// Bytes written as hexadecimal text.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace slab5::test {

/// Two digits a byte, with or without spaces between the bytes.
inline std::vector<std::byte> from_hex(std::string_view digits) {
  std::vector<std::byte> bytes;
  for (std::size_t at = 0; (at = digits.find_first_not_of(' ', at)) != std::string_view::npos; at += 2) {
    bytes.push_back(static_cast<std::byte>(std::stoi(std::string(digits.substr(at, 2)), nullptr, 16)));
  }
  return bytes;
}

}  // namespace slab5::test
