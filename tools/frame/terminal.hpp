// Colours, and the size of the terminal.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "frame/command.hpp"

namespace slab5::tool {

inline constexpr Option kColorOption{"color", 0, "WHEN", "always, never, or by default auto: on a terminal"};

struct Rgb {
  std::uint8_t red;
  std::uint8_t green;
  std::uint8_t blue;
};

/// The values are the parameters of ANSI's "select graphic rendition".
enum class Ink : std::uint8_t { plain = 0, bold = 1, faint = 2, green = 32, yellow = 33, blue = 34, cyan = 36 };

/// Makes the text that Output::write_styled() takes.
class Terminal {
 public:
  /// By kColorOption, NO_COLOR, TERM, COLORTERM, COLUMNS and LINES.
  static Result<Terminal> of(const Arguments& arguments, const Output& out);

  [[nodiscard]] bool has_colour() const { return has_colour_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] std::size_t lines() const { return lines_; }

  /// Any text, made printable() and coloured if colours are on.
  [[nodiscard]] std::string paint(std::string_view text, Ink ink) const;
  /// The escape sequences that set a cell's colours until kReset.
  [[nodiscard]] std::string foreground(Rgb colour) const { return "\033[38;" + parameters(colour); }
  [[nodiscard]] std::string background(Rgb colour) const { return "\033[48;" + parameters(colour); }
  static constexpr std::string_view kReset = "\033[0m";

 private:
  [[nodiscard]] std::string parameters(Rgb colour) const;

  bool has_colour_ = false;
  bool has_true_colour_ = false;
  std::size_t columns_ = 80;
  std::size_t lines_ = 24;
};

}  // namespace slab5::tool
