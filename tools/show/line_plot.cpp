// A curve in braille characters, each of which has two by four dots.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "parts/statistics.hpp"
#include "show/plot.hpp"

namespace slab5::tool {
namespace {

constexpr std::size_t kDotsAcross = 2;
constexpr std::size_t kDotsDown = 4;

/// How many coordinates are read at a time.
constexpr std::uint64_t kCoordinateBatch = std::uint64_t{1} << 20U;

class BrailleCanvas {
 public:
  BrailleCanvas(std::size_t columns, std::size_t rows) : columns_(columns), rows_(rows), cells_(columns * rows) {}

  /// Draws on from the last point. Both fractions are from 0 to 1, and count from the lower left.
  void draw_to(double across, double up) {
    const Dot next{std::lround(across * static_cast<double>(columns_ * kDotsAcross - 1)),
                   std::lround((1 - up) * static_cast<double>(rows_ * kDotsDown - 1))};
    const Dot from = is_drawing_ ? last_ : next;
    const long steps = std::max({std::abs(next.x - from.x), std::abs(next.y - from.y), 1L});
    for (long step = 1; step <= steps; ++step) {
      const auto between = [&](long start, long end) {
        return (start * (steps - step) + end * step + steps / 2) / steps;
      };
      set(static_cast<std::size_t>(between(from.x, next.x)), static_cast<std::size_t>(between(from.y, next.y)));
    }
    last_ = next;
    is_drawing_ = true;
  }
  void lift_pen() { is_drawing_ = false; }

  [[nodiscard]] std::string row_text(std::size_t row) const {
    std::string text;
    for (const unsigned dots : std::span(cells_).subspan(row * columns_, columns_)) {
      // U+2800 and the dots, in UTF-8.
      const std::string pattern{'\xE2', static_cast<char>(0xA0U | dots >> 6U),
                                static_cast<char>(0x80U | (dots & 0x3FU))};
      text += dots == 0 ? " " : pattern;
    }
    return text.erase(text.find_last_not_of(' ') + 1);
  }

 private:
  struct Dot {
    long x;
    long y;
  };

  void set(std::size_t x, std::size_t y) {
    static constexpr std::array<std::uint8_t, kDotsAcross * kDotsDown> kBits{0x01, 0x08, 0x02, 0x10,
                                                                             0x04, 0x20, 0x40, 0x80};
    cells_[y / kDotsDown * columns_ + x / kDotsAcross] |= kBits[y % kDotsDown * kDotsAcross + x % kDotsAcross];
  }

  std::size_t columns_;
  std::size_t rows_;
  std::vector<std::uint8_t> cells_;
  Dot last_{};
  bool is_drawing_ = false;
};

Result<std::vector<double>> coordinate_batch(const PlotAxis& axis, std::uint64_t first) {
  return axis.coordinates(first, static_cast<std::size_t>(std::min(kCoordinateBatch, axis.size() - first)));
}

Result<Scale> horizontal_scale(const PlotAxis& axis) {
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  for (std::uint64_t first = 0; first < axis.size(); first += kCoordinateBatch) {
    SLAB5_TRY_ASSIGN(const std::vector<double> coordinates, coordinate_batch(axis, first));
    for (const double coordinate : coordinates) {
      if (!std::isfinite(coordinate)) continue;
      low = std::min(low, coordinate);
      high = std::max(high, coordinate);
    }
  }
  return low <= high ? Scale(low, high, /*is_logarithmic=*/false) : Scale(0, 0, /*is_logarithmic=*/false);
}

}  // namespace

Result<void> print_line_plot(const Plot& plot) {
  constexpr std::size_t kMostRows = 25;
  const PlotAxis axis(plot.part, 0, plot.group);
  SLAB5_TRY_ASSIGN(const Scale across, horizontal_scale(axis));
  // With one more than a multiple of four, the ticks fall on quarters of the scales.
  const std::size_t columns = (PlotFrame::room_across(plot.terminal) - 1) / 4 * 4 + 1;
  const std::size_t rows = (std::min(PlotFrame::room_down(plot.terminal), kMostRows) - 1) / 4 * 4 + 1;
  BrailleCanvas canvas(columns, rows);
  std::vector<double> coordinates;
  std::uint64_t done = 0;
  SLAB5_TRY(read_numbers(plot.part, [&](std::span<const double> values) -> Result<void> {
    for (const double value : values) {
      if (done % kCoordinateBatch == 0) {
        SLAB5_TRY_ASSIGN(coordinates, coordinate_batch(axis, done));
      }
      const double coordinate = coordinates[static_cast<std::size_t>(done++ % kCoordinateBatch)];
      if (plot.scale.admits(value) && across.admits(coordinate)) {
        canvas.draw_to(across.fraction(coordinate), plot.scale.fraction(value));
      } else {
        canvas.lift_pen();
      }
    }
    return {};
  }));
  PlotFrame frame{quantity_name(plot.part), axis.name(), {}, columns};
  for (std::size_t row = 0; row < rows; ++row)
    frame.rows.push_back(plot.terminal.paint(canvas.row_text(row), Ink::cyan));
  const auto share = [](std::size_t place, std::size_t length) {
    return static_cast<double>(place) / static_cast<double>(std::max<std::size_t>(length - 1, 1));
  };
  SLAB5_TRY(frame.print([&](std::size_t row) -> Result<std::string> { return plot.scale.label(1 - share(row, rows)); },
                        [&](std::size_t column) -> Result<std::string> { return across.label(share(column, columns)); },
                        plot.out));
  return {};
}

}  // namespace slab5::tool
