// Splits a region along a grid of tiles, such as a dataset's chunks.
#pragma once

#include "format/base/buffer.hpp"
#include "lib/select/region.hpp"

namespace slab5::internal {

/// A region's parts in row-major order of their tiles, at most one for a tile. It is thread-safe.
class Partition {
 public:
  using Visitor = FunctionRef<Result<void>(const Partition&)>;

  /// A pattern makes one partition. A list is sorted by tile, and makes as many as the budget needs for that; runs
  /// keep their order within a tile.
  static Result<void> split(const Region& region, const Shape& tile, Budget& budget, Visitor visit);

  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// Sets the grid coordinates of a part's tile. False for one of the few indexes that have no part.
  bool locate(std::uint64_t index, std::span<std::uint64_t> position) const;
  /// How many parts from this one on have tiles that follow each other along the last axis; at least 1.
  [[nodiscard]] std::uint64_t neighbours(std::uint64_t index) const;
  /// The elements of the part that locate() found there, within an array of the tile's shape.
  [[nodiscard]] Region part(std::uint64_t index, std::span<const std::uint64_t> position) const;
  /// The same for a region that is a pattern, and any position.
  static Region part_of_pattern(const Region& region, const Shape& tile, std::span<const std::uint64_t> position);

 private:
  template <class Item>
  class Sorter;

  /// The tiles that a pattern meets along one axis.
  struct Reach {
    std::uint64_t first;
    std::uint64_t count;
    /// If gaps pass over whole tiles, each block has this many of the `count` to itself. Else 0.
    std::uint64_t per_block;
  };

  Partition(const Region& region, const Shape& tile);
  Partition(const Region& region, const Shape& tile, std::span<const Run> runs, std::span<const std::uint32_t> starts)
      : region_(region), tile_(tile), size_(starts.size() - 1), runs_(runs), starts_(starts) {}
  Partition(const Region& region, const Shape& tile, std::span<const RepeatedRun> runs,
            std::span<const std::uint32_t> starts)
      : region_(region), tile_(tile), size_(starts.size() - 1), repeated_runs_(runs), starts_(starts) {}

  [[nodiscard]] bool is_list() const { return kHas<Feature::scattered_selections> && !starts_.empty(); }

  const Region& region_;
  const Shape& tile_;
  std::uint64_t size_ = 1;
  /// For a list: the sorted runs, of either sort, and where each part starts among them, and the last one ends.
  std::span<const Run> runs_;
  std::span<const RepeatedRun> repeated_runs_;
  std::span<const std::uint32_t> starts_;
  std::array<Reach, max_rank> reach_;
};

}  // namespace slab5::internal
