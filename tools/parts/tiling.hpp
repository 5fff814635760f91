// Cuts a part into tiles that fit in memory, along the edges of its chunks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "parts/part.hpp"

namespace slab5::tool {

/// Memory for one tile after another.
class Scratch {
 public:
  /// Uninitialised, and good until the next call.
  Result<std::span<std::byte>> room_for(std::uint64_t count, const Datatype& type);
  Result<Elements> read(const Part& part, const Datatype& type);

 private:
  std::unique_ptr<std::byte[]> bytes_;  // NOLINT(modernize-avoid-c-arrays): a vector would clear it.
  std::uint64_t capacity_ = 0;
  Arena arena_;
};

enum class TileOrder : std::uint8_t {
  any,        ///< Tiles that stay in the processor's cache. Each chunk is decoded once.
  large,      ///< Each chunk is decoded once, and a tile has work for all cores.
  long_runs,  ///< Each chunk is decoded once, and the runs of a tile are as long as memory allows.
  row_major,  ///< Each tile goes on where the last has ended.
};

struct Tile {
  Part part;
  /// Its box within the whole, with a number for each axis of the dataspace. An attribute's has none.
  Shape start;
  Shape count;
};

class Tiling {
 public:
  /// For elements that are read as `type`.
  static Result<Tiling> of(const Part& part, const Datatype& type, TileOrder order);

  [[nodiscard]] std::uint64_t size() const { return whole_.size() == 0 ? 0 : grid_.element_count(); }
  [[nodiscard]] Tile tile(std::uint64_t index) const;
  /// The box of the whole part, in the terms of a Tile's.
  [[nodiscard]] const Shape& count() const { return count_; }

  using Visitor = FunctionRef<Result<void>(std::uint64_t index, const Tile& tile, const Elements& elements)>;
  /// Tiles are visited side by side within a round of this many, and the rounds come one after another.
  static constexpr std::size_t kRound = 1024;
  /// Reads and visits the tiles on all cores. `end_round` gets the number of tiles that the round has had.
  Result<void> read_all(Visitor visit, FunctionRef<void(std::size_t tiles)> end_round) const;

 private:
  /// Cuts an axis at the multiples of `width` indices.
  struct Cuts {
    Range range;
    std::uint64_t width;

    [[nodiscard]] std::uint64_t pieces() const;
    /// How many of the range's indices lie below its `piece`th piece, counted from the lowest.
    [[nodiscard]] std::uint64_t below(std::uint64_t piece) const;
    /// At most how many indices a piece has.
    [[nodiscard]] std::uint64_t length() const;
    void take_all();
  };

  Tiling(Part part, Datatype type) : whole_(std::move(part)), type_(std::move(type)) {}

  [[nodiscard]] std::uint64_t tile_bytes() const;
  void grow_to(std::uint64_t bytes);
  void make_row_major();
  void shrink_to(std::uint64_t bytes);

  Part whole_;
  Datatype type_;
  std::vector<Cuts> cuts_;
  Shape count_;
  Shape grid_;
};

}  // namespace slab5::tool
