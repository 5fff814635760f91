// The workloads, their inputs, and how their results are checked.
#pragma once

#include <functional>

#include "library.hpp"

namespace slab5::bench {

struct Sizes {
  /// The matrix is `side` by `side`. The frames have about as many elements in all.
  std::uint64_t side = 4096;
  std::uint64_t chunk = 256;
  std::uint64_t small_chunk = 16;
  std::uint64_t frame = 512;
  /// Multiplies the numbers of points, slices, rows, strings, datasets in a group, and opens.
  double scale = 1;
};

struct Workload {
  std::string name;
  /// How many times as fast as libhdf5 it should be. Only the core workloads have a target of their own.
  double target = 0;
  /// The file that it writes or reads.
  std::string file;
  /// Makes the file that it reads. Empty for a workload that writes.
  std::function<void(Library&)> prepare{};
  std::function<void(Library&)> run;
  /// Whether a library reads the right values from the file.
  std::function<bool(Library&)> verify;
  /// Only the system calls on the file at this path, the codec or the making of the result, where those bound it.
  std::function<void(const std::string&)> limit{};
  /// Comes before each run, and is not timed.
  std::function<void(Library&)> reset{};
  /// It changes the file that `prepare` has made.
  bool edits = false;
  /// By default slab5 would sync, which libhdf5 never does.
  bool syncs = false;

  [[nodiscard]] bool is_core() const { return target != 0; }
  [[nodiscard]] bool only_reads() const { return prepare && !edits; }
};

std::vector<Workload> make_workloads(const Sizes& sizes);

}  // namespace slab5::bench
