#include <algorithm>

#include "frame/text.hpp"
#include "show/plot.hpp"

namespace slab5::tool {
namespace {

/// Places from the first to the last of `length`, evenly spread and at least `distance` apart.
std::vector<std::size_t> tick_places(std::size_t length, std::size_t distance) {
  constexpr std::size_t kMostIntervals = 4;
  const std::size_t intervals = std::min(kMostIntervals, (length - 1) / distance);
  std::vector<std::size_t> places{0};
  for (std::size_t tick = 1; tick <= intervals; ++tick)
    places.push_back((tick * (length - 1) + intervals / 2) / intervals);
  return places;
}

}  // namespace

std::size_t PlotFrame::room_across(const Terminal& terminal) {
  return std::max(terminal.columns(), 2 * kMarginColumns) - kMarginColumns;
}

std::size_t PlotFrame::room_down(const Terminal& terminal) {
  return std::max(terminal.lines(), kMarginLines + kMarginLines / 2) - kMarginLines;
}

Result<std::size_t> PlotFrame::print(Labeller label_row, Labeller label_column, Output& out) const {
  constexpr std::size_t kRowsBetweenTicks = 3;
  constexpr std::size_t kColumnsBetweenTicks = 14;
  std::vector<std::string> labels(rows.size());
  std::size_t margin = 0;
  for (const std::size_t row : tick_places(rows.size(), kRowsBetweenTicks)) {
    SLAB5_TRY_ASSIGN(labels[row], label_row(row));
    margin = std::max(margin, labels[row].size() + 1);
  }
  out << printable(vertical_name) << '\n';
  for (std::size_t row = 0; row < rows.size(); ++row) {
    out << right_aligned(labels[row] + ' ', margin) << (labels[row].empty() ? "│" : "┤");
    out.write_styled(rows[row]) << '\n';
  }
  const std::vector<std::size_t> ticks = tick_places(width, kColumnsBetweenTicks);
  out << Spaces{margin++} << "└";
  for (std::size_t column = 0; column < width; ++column)
    out << (std::count(ticks.begin(), ticks.end(), column) ? "┬" : "─");
  std::string line;
  for (const std::size_t column : ticks) {
    SLAB5_TRY_ASSIGN(const std::string label, label_column(column));
    const std::size_t end = std::max(std::min(margin + column + (label.size() + 1) / 2, margin + width), label.size());
    if (line.empty() || line.size() + label.size() < end) line += right_aligned(label, end - line.size());
  }
  const std::string name = printable(horizontal_name);
  out << '\n' << line << '\n' << right_aligned(name, margin + (width + text_width(name)) / 2) << '\n';
  return margin;
}

}  // namespace slab5::tool
