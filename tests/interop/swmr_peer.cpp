// Appends rows to each dataset of a file as a SWMR writer, or follows them as a reader. Row n holds n + 1.
// usage: swmr_peer write|read FILE ROWS
// It prints a line once the file is open. So that the two overlap however they are scheduled, the writer waits for a
// line at the start and halfway, and the reader prints one when it first has rows.
#include <algorithm>
#include <cstdio>
#include <slab5/slab5.hpp>

namespace {

constexpr std::size_t kRowWidth = 4;

void report(const char* line) {
  std::puts(line);
  std::fflush(stdout);
}

bool follow_rows(const std::vector<slab5::Dataset>& datasets, std::uint64_t rows) {
  for (std::uint64_t least = 0; least < rows;) {
    const bool had_rows = least > 0;
    least = rows;
    for (const slab5::Dataset& dataset : datasets) {
      dataset.refresh().value();
      const auto values = dataset.read<std::vector<std::uint64_t>>().value();
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (values[i] != i / kRowWidth + 1) return false;
      }
      least = std::min<std::uint64_t>(least, values.size() / kRowWidth);
    }
    if (!had_rows && least > 0) report("following");
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const bool writes = std::string_view(argv[1]) == "write";
  const std::uint64_t rows = std::stoul(argv[3]);
  const slab5::Mode mode = writes ? slab5::Mode::swmr_write : slab5::Mode::swmr_read;
  const auto file = slab5::File::open(argv[2], {.mode = mode, .durability = slab5::Durability::kill}).value();
  std::vector<slab5::Dataset> datasets;
  for (const slab5::Link& link : file.links().value()) datasets.push_back(file.dataset(link.name).value());
  report("open");
  if (!writes) return follow_rows(datasets, rows) ? 0 : 1;

  for (std::uint64_t row = 0; row < rows; ++row) {
    if (row == 0 || row == rows / 2) std::getchar();
    for (const slab5::Dataset& dataset : datasets) dataset.append(std::vector(kRowWidth, row + 1)).value();
    file.flush().value();
  }
  file.close().value();
}
