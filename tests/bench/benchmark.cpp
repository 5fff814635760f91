// Runs the workloads through slab5 and libhdf5, checks the values, and prints the comparison as Markdown.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <map>
#include <thread>

#include "measure.hpp"
#include "workloads.hpp"

namespace slab5::bench {
namespace {

constexpr const char* kUsage = R"(usage: slab5_bench [--OPTION=VALUE]... [WORKLOAD]...
A workload is named by any part of its name; the default is all of them.
  --directory=DIR   where the files go (the system's directory for temporary files)
  --runs=5          each time is the best of this many turns; in a comparison a turn is two runs
  --side=4096 --chunk=256 --small-chunk=16 --frame=512
                    the sides of the matrix, of its chunks and of a frame
  --scale=1         multiplies the numbers of points, rows, strings, datasets and calls
  --format=v18      of slab5's files: earliest, v18, v110 or latest
  --files=own       "libhdf5" makes slab5 read the files that libhdf5 wrote
  --profile=THREADS runs only slab5, on this many threads (0 for the default), and prints only its times;
                    "libhdf5" runs only that
)";

class Arguments {
 public:
  Arguments(int count, char** words) {
    for (const std::string word : std::span(words + 1, words + count)) {
      const std::size_t equals = word.find('=');
      if (!word.starts_with("-")) {
        names_.push_back(word);
      } else if (equals != std::string::npos && options_.contains(word.substr(0, equals))) {
        options_[word.substr(0, equals)] = word.substr(equals + 1);
      } else {
        throw std::invalid_argument(kUsage);
      }
    }
  }

  const std::string& operator[](const std::string& name) const { return options_.at(name); }
  [[nodiscard]] unsigned number(const std::string& name, unsigned least) const {
    const int value = std::stoi(options_.at(name));
    if (value < static_cast<int>(least)) {
      throw std::invalid_argument(name + " must be at least " + std::to_string(least));
    }
    return static_cast<unsigned>(value);
  }
  [[nodiscard]] bool selects(const std::string& name) const {
    const auto is_part = [&](const std::string& part) { return name.find(part) != std::string::npos; };
    return names_.empty() || std::any_of(names_.begin(), names_.end(), is_part);
  }

 private:
  std::map<std::string, std::string> options_{{"--directory", std::filesystem::temp_directory_path()},
                                              {"--runs", "5"},
                                              {"--side", "4096"},
                                              {"--chunk", "256"},
                                              {"--small-chunk", "16"},
                                              {"--frame", "512"},
                                              {"--scale", "1"},
                                              {"--format", "v18"},
                                              {"--files", "own"},
                                              {"--profile", ""}};
  std::vector<std::string> names_;
};

struct Outcome {
  double milliseconds = HUGE_VAL;
  double memory = 0;
  double file_size = 0;
};

class Benchmark {
 public:
  explicit Benchmark(const Arguments& arguments)
      : arguments_(arguments),
        directory_(arguments["--directory"] + "/slab5-benchmark-" + std::to_string(getpid()) + "/") {
    std::filesystem::create_directory(directory_);
  }
  Benchmark(const Benchmark&) = delete;
  Benchmark& operator=(const Benchmark&) = delete;
  ~Benchmark() { std::filesystem::remove_all(directory_); }

  void compare(const std::vector<Workload>& workloads) {
    std::printf("%s, %u cores; libhdf5 %s; best of %u turns.\n\n", system_field("/proc/cpuinfo", "model name").c_str(),
                std::thread::hardware_concurrency(), libhdf5_version().c_str(), arguments_.number("--runs", 1));
    std::puts(
        "| Workload | libhdf5 ms | slab5 ms | Ratio | Target | Limit | One thread | File size "
        "| libhdf5 MiB | slab5 MiB |");
    std::puts("| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: |");
    std::array<double, 3> logarithms{};
    for (const Workload& workload : workloads) {
      const auto [theirs, ours, single, bare] = compare(workload);
      const std::array ratios{theirs.milliseconds / ours.milliseconds, workload.target,
                              theirs.milliseconds / single.milliseconds};
      std::printf("| %s | %.1f | %.1f | %.1fx%s | %gx |", workload.name.c_str(), theirs.milliseconds, ours.milliseconds,
                  ratios[0], ratios[0] < ratios[1] ? " (below)" : "", ratios[1]);
      if (workload.limit) std::printf(" %.1fx", theirs.milliseconds / bare.milliseconds);
      std::printf(" | %.1fx | %.1f%% | %.1f | %.1f |\n", ratios[2], 100 * ours.file_size / theirs.file_size,
                  theirs.memory, ours.memory);
      std::fflush(stdout);
      for (std::size_t at = 0; at < ratios.size(); ++at) logarithms[at] += std::log(ratios[at]);
    }
    const auto mean = [&](std::size_t at) { return std::exp(logarithms[at] / static_cast<double>(workloads.size())); };
    std::printf("| **Geometric mean** | | | **%.1fx** | %.1fx | | %.1fx | | | |\n", mean(0), mean(1), mean(2));
  }

  void profile(const std::vector<Workload>& workloads) {
    const auto library = arguments_["--profile"] == "libhdf5"
                             ? make_libhdf5(directory_, arguments_["--format"] == "latest")
                             : make_slab5(directory_, arguments_.number("--profile", 0), arguments_["--format"]);
    for (const Workload& workload : workloads) {
      Outcome outcome = try_out(workload, *library, *library, *library);
      double cpu = HUGE_VAL;
      for (unsigned run = 0; run < arguments_.number("--runs", 1); ++run) {
        cpu = std::min(cpu, cpu_milliseconds_of([&] { time(workload, *library, outcome); }));
      }
      std::printf("%-24s %8.2f ms %8.2f ms of CPU %8.1f MiB\n", workload.name.c_str(), outcome.milliseconds, cpu,
                  outcome.memory);
    }
  }

 private:
  /// The run that checks the values and measures the memory. It also warms the caches.
  static Outcome try_out(const Workload& workload, Library& library, Library& maker, Library& judge) {
    workload.prepare ? workload.prepare(maker) : workload.run(library);
    if (!workload.verify(workload.prepare ? library : judge)) {
      throw std::runtime_error(workload.name + ": wrong values in " + library.path(workload.file));
    }
    return {.memory = peak_memory_of([&] { workload.run(library); }),
            .file_size = static_cast<double>(std::filesystem::file_size(library.path(workload.file)))};
  }

  static void time(const Workload& workload, Library& library, Outcome& outcome) {
    outcome.milliseconds = std::min(outcome.milliseconds, milliseconds_of([&] { workload.run(library); }));
  }

  /// libhdf5 in its faster format, slab5, slab5 on one thread, and the limit. They take turns, so that a
  /// slow spell of the machine falls on all of them. The file size that counts for libhdf5 is that of its default
  /// format.
  std::array<Outcome, 4> compare(const Workload& workload) {
    const bool foreign = workload.prepare && arguments_["--files"] == "libhdf5";
    const std::string default_files = directory_ + "default-";
    const std::string own_files = foreign ? default_files : directory_ + "slab5-";
    const std::array libraries{make_libhdf5(default_files, false), make_libhdf5(directory_ + "latest-", true),
                               make_slab5(own_files, 0, arguments_["--format"]),
                               make_slab5(own_files, 1, arguments_["--format"])};
    std::array<Outcome, 4> outcomes;
    Outcome bare;
    for (std::size_t at = 0; at < libraries.size(); ++at) {
      Library& library = *libraries[at];
      const auto judge = make_libhdf5(library.prefix(), false);
      outcomes[at] = try_out(workload, library, foreign && at > 1 ? *judge : library, *judge);
    }
    for (unsigned run = 0; run < arguments_.number("--runs", 1); ++run) {
      // Twice in a row, since the first run pays for tidying the memory that the library before it has freed.
      for (std::size_t at = 0; at < 2 * libraries.size(); ++at) time(workload, *libraries[at / 2], outcomes[at / 2]);
      if (!workload.limit) continue;
      const auto work = [&] { workload.limit(libraries.back()->path(workload.file)); };
      if (run == 0) work();  // It makes its inputs.
      bare.milliseconds = std::min(bare.milliseconds, milliseconds_of(work));
    }
    for (const auto& library : libraries) std::filesystem::remove(library->path(workload.file));
    outcomes[0].milliseconds = std::min(outcomes[0].milliseconds, outcomes[1].milliseconds);
    return {outcomes[0], outcomes[2], outcomes[3], bare};
  }

  const Arguments& arguments_;
  std::string directory_;
};

void run_benchmark(const Arguments& arguments) {
  std::vector<Workload> workloads = make_workloads({.side = arguments.number("--side", 16),
                                                    .chunk = arguments.number("--chunk", 1),
                                                    .small_chunk = arguments.number("--small-chunk", 1),
                                                    .frame = arguments.number("--frame", 1),
                                                    .scale = std::max(0.0, std::stod(arguments["--scale"]))});
  std::erase_if(workloads, [&](const Workload& workload) { return !arguments.selects(workload.name); });
  if (workloads.empty()) throw std::invalid_argument("no workload has such a name");
  Benchmark benchmark(arguments);
  arguments["--profile"].empty() ? benchmark.compare(workloads) : benchmark.profile(workloads);
}

}  // namespace
}  // namespace slab5::bench

int main(int count, char** words) try {
  slab5::bench::run_benchmark({count, words});
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
