#include "frame/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "frame/text.hpp"

namespace slab5::tool {
namespace {

/// The variable's number, or else what the terminal has said, or else `usual`.
std::size_t terminal_extent(const char* variable, std::size_t reported, std::size_t usual) {
  constexpr std::uint64_t kLargest = 1000;
  const std::uint64_t extent = parse_number(environment_value(variable)).value_or(reported);
  return extent == 0 ? usual : static_cast<std::size_t>(std::min(extent, kLargest));
}

/// The nearest of the six levels of xterm's colour cube: 0, 95, 135, 175, 215 and 255.
int cube_level(int intensity) { return intensity < 48 ? 0 : intensity < 115 ? 1 : (intensity - 35) / 40; }

}  // namespace

Result<Terminal> Terminal::of(const Arguments& arguments, const Output& out) {
  Terminal terminal;
  const std::string when = arguments.has(kColorOption.name) ? arguments.value(kColorOption.name) : "auto";
  if (when != "auto" && when != "always" && when != "never") {
    return arguments.find(kColorOption.name)->needs("always, never or auto");
  }
  const bool is_welcome = environment_value("NO_COLOR").empty() && environment_value("TERM") != "dumb";
  terminal.has_colour_ = when == "always" || (when == "auto" && out.is_terminal() && is_welcome);
  const std::string_view depth = environment_value("COLORTERM");
  terminal.has_true_colour_ = depth == "truecolor" || depth == "24bit";
  winsize window{};
  if (out.is_terminal()) ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
  terminal.columns_ = terminal_extent("COLUMNS", window.ws_col, terminal.columns_);
  terminal.lines_ = terminal_extent("LINES", window.ws_row, terminal.lines_);
  return terminal;
}

std::string Terminal::paint(std::string_view text, Ink ink) const {
  if (!has_colour_ || ink == Ink::plain || text.empty()) return printable(text);
  return "\033[" + std::to_string(static_cast<int>(ink)).append("m").append(printable(text)).append(kReset);
}

std::string Terminal::parameters(Rgb colour) const {
  const auto [red, green, blue] = colour;
  if (has_true_colour_) {
    return "2;" + std::to_string(red) + ';' + std::to_string(green) + ';' + std::to_string(blue) + 'm';
  }
  constexpr int kFirstOfCube = 16;
  return "5;" + std::to_string(kFirstOfCube + 36 * cube_level(red) + 6 * cube_level(green) + cube_level(blue)) + 'm';
}

}  // namespace slab5::tool
