// A rank's region, split along a grid of tiles, and the owner of each tile.
//
// A *tile* is a chunk, or a stretch of a contiguous array. Its number counts row-major through the grid.
#pragma once

#include "lib/select/partition.hpp"
#include "mpi/team.hpp"

namespace slab5::internal {

/// Says that a rank writes this many elements of a tile.
struct TileClaim {
  std::uint64_t tile = 0;
  std::uint64_t elements = 0;
};

/// Unlike a Partition it lasts, and gives the parts in any order.
class TiledRegion {
 public:
  /// `region` must outlive it.
  TiledRegion(const Region& region, const Shape& tile_shape, Budget& budget);
  Result<void> split();

  [[nodiscard]] const Shape& tile_shape() const { return tile_shape_; }
  /// In the order of the tiles.
  [[nodiscard]] std::span<const TileClaim> claims() const { return claims_.span(); }
  [[nodiscard]] Shape position_of(std::uint64_t tile) const;
  /// The elements in a tile that it claims, within an array of the tile's shape.
  [[nodiscard]] Region part(std::uint64_t tile) const;

 private:
  Result<void> add_parts(const Partition& partition);
  Result<void> claim(std::uint64_t tile, std::uint64_t elements);

  const Region& region_;
  Shape tile_shape_;
  Shape grid_;
  Buffer<TileClaim> claims_;
  /// Those of a region that is a list, by tile and then by ordinal.
  Buffer<Run> runs_;
};

struct OwnedTile {
  std::uint64_t tile = 0;
  /// The ranks that claim it, the owner among them, in rising order.
  std::vector<int> writers;
};

/// Collective. Gives each claimed tile to one of the ranks that claim it, and returns this rank's, in order. A rank
/// owns about as much as it claims.
std::vector<OwnedTile> choose_owners(Team& team, std::span<const TileClaim> claims);

}  // namespace slab5::internal
