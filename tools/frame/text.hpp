// Text for people: safe to print, cut to a length, with its units. And the numbers that they type.
#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace slab5::tool {

/// `text` with octal escapes for control characters, except those in `keep`, and for bytes that are not UTF-8.
/// Names from a file go through it wherever the output is one line an item.
std::string printable(std::string_view text, std::string_view keep = {});

/// Appends a backslash and at least three octal digits.
void append_octal(unsigned code, std::string& text);

/// Appends two hexadecimal digits for each byte, with `separator` between the bytes.
void append_hex(std::span<const std::byte> bytes, char separator, std::string& text);

/// "512 B", "1.5 MiB".
std::string human_size(std::uint64_t bytes);

/// "1 object", "2 objects".
std::string counted(std::uint64_t count, std::string_view noun);

/// At most `most` bytes of UTF-8 `text`, in whole characters, and then "..." if there was more.
std::string shortened(std::string text, std::size_t most);

/// How many characters UTF-8 `text` has, which is its width on a terminal unless some are wide or combine.
std::size_t text_width(std::string_view text);

/// `text` after as many spaces as make it `width` characters.
std::string right_aligned(std::string_view text, std::size_t width);

/// Nothing unless all of `text` is a number that T can hold. An integer may be given its base.
template <class T>
std::optional<T> parse_as(std::string_view text, auto... base) {
  T number{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number, base...);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

}  // namespace slab5::tool
