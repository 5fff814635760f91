// Where the runs of a concatenation go, and what the joined dataset is like.
#pragma once

#include <slab5/file.hpp>
#include <string>
#include <vector>

namespace slab5::tool {

struct Joining {
  std::size_t axis = 0;
  /// The axis is a new one, as in NumPy's stack.
  bool stacks = false;

  /// A run's shape or coordinates, with `number` for the new axis if there is one.
  [[nodiscard]] Shape lifted(const Shape& numbers, std::uint64_t number) const;
};

/// One of the datasets that are joined.
struct Run {
  std::string file;
  DatasetOptions options;
  /// Where it starts along the axis.
  std::uint64_t offset = 0;

  [[nodiscard]] const Datatype& type() const { return *options.datatype; }
  /// Its place in the joined dataset.
  [[nodiscard]] Hyperslab place(const Joining& joining) const;
};

/// Gives each run its offset, and returns the joined shape. The types and the other axes must agree.
Result<Shape> line_up(std::vector<Run>& runs, const Joining& joining);

/// The first run's chunks, filters and fill value.
DatasetOptions options_for_copy(const DatasetOptions& first, const Joining& joining, const Shape& shape);

/// Whether the run's stored chunks are right for a dataset with these options, as they are.
bool passes_chunks(const Run& run, const Joining& joining, const DatasetOptions& joined);

/// Whether elements that the run has never written read the same in that dataset.
bool has_same_fill(const Run& run, const DatasetOptions& joined);

}  // namespace slab5::tool
