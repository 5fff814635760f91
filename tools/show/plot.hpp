// Plots in characters.
#pragma once

#include <string>
#include <vector>

#include "frame/terminal.hpp"
#include "show/plot_axis.hpp"
#include "show/scale.hpp"

namespace slab5::tool {

struct Plot {
  const Part& part;
  /// The group through which the part was found.
  const Group& group;
  /// Of the values.
  const Scale& scale;
  const Terminal& terminal;
  Output& out;
};

/// For one axis. Every value is drawn, so no spike is lost.
Result<void> print_line_plot(const Plot& plot);
/// For two axes, with the first row at the top. A cell that covers several values shows their mean.
Result<void> print_heat_map(const Plot& plot);

/// What stands round a plot's picture.
struct PlotFrame {
  /// The characters that the labels and the line at the left may take, and the lines above and below the picture.
  static constexpr std::size_t kMarginColumns = 14;
  static constexpr std::size_t kMarginLines = 8;
  static std::size_t room_across(const Terminal& terminal);
  static std::size_t room_down(const Terminal& terminal);

  std::string vertical_name;
  std::string horizontal_name;
  /// For Output::write_styled(), and each `width` characters wide.
  std::vector<std::string> rows;
  std::size_t width;

  /// Gives the label at a row or a column.
  using Labeller = FunctionRef<Result<std::string>(std::size_t)>;
  /// Returns the width of the left margin.
  Result<std::size_t> print(Labeller label_row, Labeller label_column, Output& out) const;
};

}  // namespace slab5::tool
