// A picture in coloured half blocks, or without colours in characters of rising weight.
#include <algorithm>
#include <cmath>

#include "frame/text.hpp"
#include "parts/statistics.hpp"
#include "show/colour_map.hpp"
#include "show/plot.hpp"

namespace slab5::tool {
namespace {

/// Shares out the positions of an axis among pixels, or the pixels among the positions if there are more of those.
struct Binning {
  Binning(std::uint64_t position_count, std::size_t pixel_count)
      : positions(position_count),
        pixels(pixel_count),
        bins(static_cast<std::size_t>(std::min<std::uint64_t>(positions, pixels))) {}

  [[nodiscard]] std::size_t bin_of(std::size_t pixel) const { return pixel * bins / pixels; }
  [[nodiscard]] std::uint64_t first_of(std::size_t bin) const {
    return positions / bins * bin + positions % bins * bin / bins;
  }

  std::uint64_t positions;
  std::size_t pixels;
  std::size_t bins;
};

class HeatMap {
 public:
  HeatMap(const Plot& plot, Binning down, Binning across)
      : plot_(plot), down_(down), across_(across), bins_(down.bins * across.bins) {}

  Result<void> print() {
    SLAB5_TRY(read());
    const PlotAxis vertical(plot_.part, 0, plot_.group);
    const PlotAxis horizontal(plot_.part, 1, plot_.group);
    const std::size_t pixels_per_row = plot_.terminal.has_colour() ? 2 : 1;
    PlotFrame frame{vertical.name(), horizontal.name(), {}, across_.pixels};
    for (std::size_t y = 0; y < down_.pixels; y += pixels_per_row) frame.rows.push_back(row_text(y));
    const auto label_row = [&](std::size_t row) {
      return label(vertical, down_, row + 1 == frame.rows.size() ? down_.pixels - 1 : row * pixels_per_row);
    };
    const auto label_column = [&](std::size_t column) { return label(horizontal, across_, column); };
    SLAB5_TRY_ASSIGN(const std::size_t margin, frame.print(label_row, label_column, plot_.out));
    print_legend(margin);
    return {};
  }

 private:
  struct Bin {
    long double sum = 0;
    std::uint64_t count = 0;
  };

  Result<void> read() {
    std::uint64_t row = 0;
    std::uint64_t column = 0;
    std::size_t bin_down = 0;
    std::size_t bin_across = 0;
    return read_numbers(plot_.part, [&](std::span<const double> values) {
      while (!values.empty()) {
        const std::uint64_t end = across_.first_of(bin_across + 1);
        const auto count = static_cast<std::size_t>(std::min<std::uint64_t>(values.size(), end - column));
        add(values.first(count), bins_[bin_down * across_.bins + bin_across]);
        values = values.subspan(count);
        column += count;
        if (column != end || ++bin_across != across_.bins) continue;
        column = bin_across = 0;
        if (++row == down_.first_of(bin_down + 1)) ++bin_down;
      }
      return Result<void>();
    });
  }

  /// A value beyond the scale counts as its end, so that a masked or hot pixel does not drown its neighbours.
  void add(std::span<const double> values, Bin& bin) const {
    const double low = plot_.scale.value_at(0);
    const double high = plot_.scale.value_at(1);
    Bin more = bin;
    for (const double value : values) {
      if (std::isnan(value)) continue;
      more.sum += std::clamp(value, low, high);
      ++more.count;
    }
    bin = more;
  }

  /// Its place on the scale, or nothing if it has only NaNs.
  [[nodiscard]] std::optional<double> pixel(std::size_t y, std::size_t x) const {
    const Bin& bin = bins_[down_.bin_of(y) * across_.bins + across_.bin_of(x)];
    if (bin.count == 0) return std::nullopt;
    return plot_.scale.fraction(static_cast<double>(bin.sum / static_cast<long double>(bin.count)));
  }

  [[nodiscard]] std::string cell_text(std::optional<double> upper, std::optional<double> lower) const {
    constexpr std::string_view kWeights = ".:-=+*#%@";
    const Terminal& terminal = plot_.terminal;
    if (!upper && !lower) return " ";
    if (!terminal.has_colour()) {
      return {kWeights[static_cast<std::size_t>(std::lround(upper.value_or(0) * (kWeights.size() - 1)))]};
    }
    std::string text = terminal.foreground(viridis(upper ? *upper : *lower));
    if (upper && lower) text += terminal.background(viridis(*lower));
    return text.append(upper ? "▀" : "▄").append(Terminal::kReset);
  }

  [[nodiscard]] std::string row_text(std::size_t y) const {
    std::string text;
    for (std::size_t x = 0; x < across_.pixels; ++x) {
      text += cell_text(pixel(y, x), plot_.terminal.has_colour() ? pixel(y + 1, x) : std::nullopt);
    }
    return text;
  }

  static Result<std::string> label(const PlotAxis& axis, const Binning& binning, std::size_t pixel) {
    const std::uint64_t last = binning.positions - 1;
    SLAB5_TRY_ASSIGN(const auto start, axis.coordinates(0, 1));
    SLAB5_TRY_ASSIGN(const auto end, axis.coordinates(last, 1));
    const std::uint64_t position = pixel + 1 == binning.pixels ? last : binning.first_of(binning.bin_of(pixel));
    SLAB5_TRY_ASSIGN(const auto here, axis.coordinates(position, 1));
    return tick_label(here[0], std::abs(end[0] - start[0]));
  }

  void print_legend(std::size_t margin) const {
    constexpr int kLength = 27;
    std::string bar;
    for (int step = 0; step < kLength; ++step) bar += cell_text(step / (kLength - 1.0), step / (kLength - 1.0));
    plot_.out << right_aligned(plot_.scale.label(0) + ' ', margin);
    plot_.out.write_styled(bar) << ' ' << plot_.scale.label(1) << "  " << printable(quantity_name(plot_.part))
                                << (plot_.scale.is_logarithmic() ? ", logarithmic\n" : "\n");
  }

  const Plot& plot_;
  Binning down_;
  Binning across_;
  std::vector<Bin> bins_;
};

}  // namespace

Result<void> print_heat_map(const Plot& plot) {
  // Elements are square, which a character's upper or lower half is, unless a side would be too short to read.
  constexpr double kShortestSide = 0.5;
  const Shape shape = plot.part.shape();
  const auto most_columns = static_cast<double>(PlotFrame::room_across(plot.terminal));
  const auto most_rows = static_cast<double>(PlotFrame::room_down(plot.terminal));
  const double columns_per_row = 2 * static_cast<double>(shape[1]) / static_cast<double>(shape[0]);
  const double columns =
      std::clamp(most_rows * columns_per_row, kShortestSide * std::min(most_columns, 2 * most_rows), most_columns);
  const double rows = std::clamp(columns / columns_per_row, kShortestSide * most_rows, most_rows);
  const std::size_t pixels_down = static_cast<std::size_t>(std::lround(rows)) * (plot.terminal.has_colour() ? 2 : 1);
  return HeatMap(plot, {shape[0], pixels_down}, {shape[1], static_cast<std::size_t>(std::lround(columns))}).print();
}

}  // namespace slab5::tool
