// Times each feature at one size and at ten times that, and prints the time for an item as Markdown.
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <span>

#include "features.hpp"
#include "measure.hpp"

namespace slab5::bench {
namespace {

struct Cost {
  double microseconds = HUGE_VAL;
  double cpu_microseconds = HUGE_VAL;
  double memory = 0;
};

/// Makes the directory, empty, and enters it.
void start_in(const std::filesystem::path& directory) {
  std::filesystem::current_path("..");
  std::filesystem::remove_all(directory);
  std::filesystem::create_directory(directory);
  std::filesystem::current_path(directory);
}

Cost cost_of_an_item(const Feature& feature, std::size_t count, int runs) {
  const double to_microseconds_each = 1000 / static_cast<double>(count);
  start_in("prepared");
  if (feature.prepare) feature.prepare(count);
  Cost cost;
  for (int run = 0; run < runs; ++run) {
    start_in("used");
    std::filesystem::copy("../prepared", ".");
    double elapsed = 0;
    double cpu = 0;
    cost.memory = peak_memory_of(
        [&] { cpu = cpu_milliseconds_of([&] { elapsed = milliseconds_of([&] { feature.run(count); }); }); });
    cost.microseconds = std::min(cost.microseconds, elapsed * to_microseconds_each);
    cost.cpu_microseconds = std::min(cost.cpu_microseconds, cpu * to_microseconds_each);
  }
  return cost;
}

void print_growth(std::span<char*> wanted) {
  constexpr double kMostGrowth = 50;
  std::puts("| Feature | Item | n | µs at n | µs at 10 n | Growth | Growth of CPU time | MiB at 10 n |");
  std::puts("| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: |");
  for (const Feature& feature : make_features()) {
    const auto names_it = [&](const char* part) { return feature.name.find(part) != std::string::npos; };
    if (!wanted.empty() && std::none_of(wanted.begin(), wanted.end(), names_it)) continue;
    const Cost small = cost_of_an_item(feature, feature.count, 3);
    const Cost large = cost_of_an_item(feature, 10 * feature.count, 2);
    const double growth = 100 * (large.microseconds / small.microseconds - 1);
    std::printf("| %s | %s | %zu | %.2f | %.2f | %+.0f%%%s | %+.0f%% | %.0f |\n", feature.name.c_str(),
                feature.item.c_str(), feature.count, small.microseconds, large.microseconds, growth,
                growth < kMostGrowth ? "" : " (over)", 100 * (large.cpu_microseconds / small.cpu_microseconds - 1),
                large.memory);
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace slab5::bench

/// The arguments are parts of the features' names. Without any it times them all.
int main(int count, char** words) {
  const auto directory = std::filesystem::temp_directory_path() / ("slab5-growth-" + std::to_string(getpid()));
  int status = 0;
  try {
    std::filesystem::create_directories(directory / "used");
    std::filesystem::current_path(directory / "used");
    slab5::bench::print_growth({words + 1, words + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    status = 1;
  }
  std::filesystem::remove_all(directory);
  return status;
}
