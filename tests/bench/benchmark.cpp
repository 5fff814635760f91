// Runs the workloads through slab5 and libhdf5, checks the values, and prints the comparison as Markdown.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <map>
#include <thread>

#include "libhdf5_calls.hpp"
#include "measure.hpp"
#include "workloads.hpp"

namespace slab5::bench {
namespace {

constexpr const char* kUsage = R"(usage: slab5_bench [--OPTION=VALUE]... [WORKLOAD]...
A workload is named by any part of its name; the default is all of them.
  --set=all         or only the "core" or the "everyday" workloads
  --directory=DIR   where the files go (the system's directory for temporary files)
  --runs=3          each time is the best of this many turns; in a comparison a turn is one or two runs
  --side=4096 --chunk=256 --small-chunk=16 --frame=512
                    the sides of the core workloads' matrix, of its chunks and of a frame
  --scale=1         multiplies the numbers of points, rows, strings, datasets and calls
  --format=v18      of slab5's files: earliest, v18, v110 or latest
  --files=mixed     slab5 reads and edits its "own" files, or those that "libhdf5" wrote; "mixed" is its own for the
                    core workloads only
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
  [[nodiscard]] bool selects(const Workload& workload) const {
    if (options_.at("--set") == (workload.is_core() ? "everyday" : "core")) return false;
    const auto is_part = [&](const std::string& part) { return workload.name.find(part) != std::string::npos; };
    return names_.empty() || std::any_of(names_.begin(), names_.end(), is_part);
  }

 private:
  std::map<std::string, std::string> options_{{"--directory", std::filesystem::temp_directory_path()},
                                              {"--set", "all"},
                                              {"--runs", "3"},
                                              {"--side", "4096"},
                                              {"--chunk", "256"},
                                              {"--small-chunk", "16"},
                                              {"--frame", "512"},
                                              {"--scale", "1"},
                                              {"--format", "v18"},
                                              {"--files", "mixed"},
                                              {"--profile", ""}};
  std::vector<std::string> names_;
};

struct Outcome {
  double milliseconds = HUGE_VAL;
  double memory = 0;
  double file_size = 0;
};

/// libhdf5's time is that of its faster format, and its file size that of its default one.
struct Comparison {
  Outcome theirs;
  Outcome ours;
  Outcome one_thread;
  /// These two only for some workloads.
  Outcome synced;
  Outcome limit;

  [[nodiscard]] double ratio(const Outcome& outcome) const { return theirs.milliseconds / outcome.milliseconds; }
};

void print_row(const Workload& workload, const Comparison& times) {
  const auto print_ratio = [&](const Outcome& outcome) {
    const double ratio = times.ratio(outcome);
    ratio == 0 ? std::printf(" |") : std::printf(" %.*fx |", ratio < 0.1 ? 3 : ratio < 1 ? 2 : 1, ratio);
  };
  std::printf("| %s | %.2f | %.2f |", workload.name.c_str(), times.theirs.milliseconds, times.ours.milliseconds);
  for (const Outcome& outcome : {times.ours, times.limit, times.one_thread}) print_ratio(outcome);
  if (workload.is_core()) {
    std::printf(" %gx%s |", workload.target, times.ratio(times.ours) < workload.target ? " (missed)" : "");
  } else {
    print_ratio(times.synced);
  }
  std::printf(" %.0f%% | %.1f | %.1f |\n", 100 * times.ours.file_size / times.theirs.file_size, times.theirs.memory,
              times.ours.memory);
  std::fflush(stdout);
}

/// The geometric means and the worst row of some workloads.
class Summary {
 public:
  void add(const Workload& workload, const Comparison& times) {
    ++count_;
    logarithms_ += std::log(times.ratio(times.ours));
    one_thread_logarithms_ += std::log(times.ratio(times.one_thread));
    worst_ = std::min(worst_, {times.ratio(times.ours), workload.name});
  }
  [[nodiscard]] bool empty() const { return count_ == 0; }
  void print(const char* name) const {
    if (empty()) return;
    std::printf("| %s | %u | **%.1fx** | %.1fx | %.2gx, %s |\n", name, count_, std::exp(logarithms_ / count_),
                std::exp(one_thread_logarithms_ / count_), worst_.first, worst_.second.c_str());
  }

 private:
  unsigned count_ = 0;
  double logarithms_ = 0;
  double one_thread_logarithms_ = 0;
  std::pair<double, std::string> worst_{HUGE_VAL, ""};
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
    std::printf("%s, %u cores; libhdf5 %s; best of %u turns.\n", system_field("/proc/cpuinfo", "model name").c_str(),
                std::thread::hardware_concurrency(), libhdf5_version().c_str(), arguments_.number("--runs", 1));
    Summary core;
    Summary everyday;
    Summary all;
    for (const Workload& workload : workloads) {
      Summary& set = workload.is_core() ? core : everyday;
      if (set.empty()) {
        std::printf(
            "\n| Workload | libhdf5 ms | slab5 ms | Ratio | Limit | One thread | %s | File size | libhdf5 MiB "
            "| slab5 MiB |\n| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: |\n",
            workload.is_core() ? "Target" : "With syncs");
      }
      const Comparison times = compare(workload);
      print_row(workload, times);
      set.add(workload, times);
      all.add(workload, times);
    }
    std::puts(
        "\n| Workloads | Rows | Geometric mean | On one thread | Worst row |\n| --- | ---: | ---: | ---: | --- |");
    core.print("Core");
    everyday.print("Everyday");
    all.print("All");
  }

  void profile(const std::vector<Workload>& workloads) {
    const auto library = arguments_["--profile"] == "libhdf5"
                             ? make_libhdf5(directory_, arguments_["--format"] == "latest")
                             : make_slab5(directory_, arguments_.number("--profile", 0), arguments_["--format"]);
    const auto judge = make_libhdf5(directory_, false);
    for (const Workload& workload : workloads) {
      Outcome outcome = try_out(workload, *library, is_foreign(workload) ? *judge : *library);
      double cpu = HUGE_VAL;
      for (unsigned run = 0; run < arguments_.number("--runs", 1); ++run) {
        reset(workload, *library);
        cpu = std::min(cpu, cpu_milliseconds_of([&] { time([&] { workload.run(*library); }, outcome); }));
      }
      std::printf("%-28s %8.2f ms %8.2f ms of CPU %8.1f MiB\n", workload.name.c_str(), outcome.milliseconds, cpu,
                  outcome.memory);
      remove_files();
    }
  }

 private:
  /// Whether slab5 gets a file that libhdf5 wrote.
  [[nodiscard]] bool is_foreign(const Workload& workload) const {
    return workload.prepare && arguments_["--files"] != "own" &&
           (arguments_["--files"] == "libhdf5" || !workload.is_core());
  }

  static void reset(const Workload& workload, Library& library) {
    if (workload.reset) workload.reset(library);
  }

  static void time(const std::function<void()>& work, Outcome& outcome) {
    outcome.milliseconds = std::min(outcome.milliseconds, milliseconds_of(work));
  }

  /// Short work runs twice, since the first run pays for tidying the memory that the library before it has freed.
  static void take_turn(const Workload& workload, Library& library, const std::function<void()>& work,
                        Outcome& outcome) {
    constexpr double kLongMilliseconds = 150;
    const bool is_long = outcome.milliseconds != HUGE_VAL && outcome.milliseconds > kLongMilliseconds;
    for (int run = is_long ? 1 : 0; run < 2; ++run) {
      reset(workload, library);
      time(work, outcome);
    }
  }

  static void verify(const Workload& workload, Library& reader) {
    if (!workload.verify(reader))
      throw std::runtime_error(workload.name + ": wrong values in " + reader.path(workload.file));
  }

  /// The run that checks the values and measures the memory. It also warms the caches. libhdf5 reads back whatever
  /// has been written, and slab5 reads every file that is to be read.
  static Outcome try_out(const Workload& workload, Library& library, Library& maker) {
    if (workload.prepare) workload.prepare(maker);
    if (workload.only_reads()) {
      verify(workload, library);
      verify(workload, *make_slab5(library.prefix(), 0, "v18"));
    } else {
      reset(workload, library);
      workload.run(library);
      verify(workload, *make_libhdf5(library.prefix(), false));
    }
    reset(workload, library);
    return {.memory = peak_memory_of([&] { workload.run(library); }),
            .file_size = static_cast<double>(std::filesystem::file_size(library.path(workload.file)))};
  }

  /// The libraries take turns, so that a slow spell of the machine falls on all of them.
  Comparison compare(const Workload& workload) {
    Comparison times;
    Outcome latest;
    const std::string default_files = directory_ + "default-";
    const std::string own_files = is_foreign(workload) ? default_files : directory_ + "slab5-";
    std::vector<std::pair<std::unique_ptr<Library>, Outcome*>> runners;
    runners.emplace_back(make_libhdf5(default_files, false), &times.theirs);
    runners.emplace_back(make_libhdf5(directory_ + "latest-", true), &latest);
    runners.emplace_back(make_slab5(own_files, 0, arguments_["--format"]), &times.ours);
    runners.emplace_back(make_slab5(own_files, 1, arguments_["--format"]), &times.one_thread);
    if (workload.syncs) runners.emplace_back(make_slab5(own_files, 0, arguments_["--format"], true), &times.synced);
    for (const auto& [library, outcome] : runners) {
      const bool is_shared = is_foreign(workload) && library->prefix() == default_files;
      *outcome = try_out(workload, *library, is_shared ? *runners[0].first : *library);
    }
    for (unsigned run = 0; run < arguments_.number("--runs", 1); ++run) {
      for (const auto& runner : runners) {
        take_turn(
            workload, *runner.first, [&] { workload.run(*runner.first); }, *runner.second);
      }
      Library& last = *runners.back().first;
      if (workload.limit)
        take_turn(
            workload, last, [&] { workload.limit(last.path(workload.file)); }, times.limit);
    }
    remove_files();
    times.theirs.milliseconds = std::min(times.theirs.milliseconds, latest.milliseconds);
    return times;
  }

  void remove_files() const {
    for (const auto& entry : std::filesystem::directory_iterator(directory_)) std::filesystem::remove(entry);
  }

  const Arguments& arguments_;
  std::string directory_;
};

void run_benchmark(const Arguments& arguments) {
  h5::add_filters(LIBHDF5_PREFIX);
  std::vector<Workload> workloads = make_workloads({.side = arguments.number("--side", 16),
                                                    .chunk = arguments.number("--chunk", 1),
                                                    .small_chunk = arguments.number("--small-chunk", 1),
                                                    .frame = arguments.number("--frame", 1),
                                                    .scale = std::max(0.0, std::stod(arguments["--scale"]))});
  std::erase_if(workloads, [&](const Workload& workload) { return !arguments.selects(workload); });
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
