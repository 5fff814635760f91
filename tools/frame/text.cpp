#include "frame/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>

namespace slab5::tool {
namespace {

bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }

/// The bytes of the character that starts `text`, or 0 if that is a control character or not UTF-8.
std::size_t printable_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7F ? 1 : 0;
  const std::size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || length > text.size()) return 0;
  std::uint32_t code = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if (!is_continuation(byte)) return 0;
    code = code << 6U | (byte & 0x3FU);
  }
  // Below these lie the C1 controls and the overlong forms.
  constexpr std::array<std::uint32_t, 3> kLowest{0xA0, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= kLowest[length - 2] && code <= 0x10FFFF && !is_surrogate ? length : 0;
}

}  // namespace

std::string printable(std::string_view text, std::string_view keep) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = keep.find(text[0]) != std::string_view::npos ? 1 : printable_length(text);
    if (length == 0) append_octal(static_cast<unsigned char>(text[0]), result);
    result += text.substr(0, length);
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return result;
}

void append_octal(unsigned code, std::string& text) {
  std::array<char, 11> digits{};
  const char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), code, 8).ptr;
  text += code < 010 ? "\\00" : code < 0100 ? "\\0" : "\\";
  text.append(digits.data(), end - digits.data());
}

void append_hex(std::span<const std::byte> bytes, char separator, std::string& text) {
  constexpr std::string_view kHexadecimal = "0123456789abcdef";
  for (const std::byte& byte : bytes) {
    if (&byte != bytes.data()) text += separator;
    text += kHexadecimal[std::to_integer<unsigned>(byte) >> 4U];
    text += kHexadecimal[std::to_integer<unsigned>(byte) & 0xFU];
  }
}

std::string human_size(std::uint64_t bytes) {
  if (bytes < 1024) return std::to_string(bytes) + " B";
  constexpr std::string_view kPrefixes = "KMGTPE";
  std::size_t prefix = 0;
  double value = static_cast<double>(bytes) / 1024;
  while (value >= 1023.95) {
    value /= 1024;
    ++prefix;
  }
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.1f %ciB", value, kPrefixes[prefix]);
  return text.data();
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

std::string shortened(std::string text, std::size_t most) {
  if (text.size() <= most) return text;
  while (most > 0 && is_continuation(text[most])) --most;
  return text.replace(most, text.size(), "...");
}

std::size_t text_width(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::count_if(text.begin(), text.end(), is_continuation));
}

std::string right_aligned(std::string_view text, std::size_t width) {
  return std::string(width - std::min(width, text_width(text)), ' ').append(text);
}

}  // namespace slab5::tool
