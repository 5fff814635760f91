#include "parts/tiling.hpp"

#include <algorithm>
#include <cstddef>

#include "frame/parallel.hpp"
#include "frame/progress.hpp"

namespace slab5::tool {
namespace {

constexpr std::uint64_t kMebibyte = std::uint64_t{1} << 20U;

/// A tile that fits the second-level cache, and one that is worth a round trip to a server.
constexpr std::uint64_t kSmallTileBytes = kMebibyte / 2;
constexpr std::uint64_t kLargeTileBytes = 32 * kMebibyte;
/// How large a tile may grow for the sake of long runs, and of row-major order.
constexpr std::uint64_t kLongRunTileBytes = 64 * kMebibyte;
constexpr std::uint64_t kLargestTileBytes = 1024 * kMebibyte;
/// The parts of variable-length values are of unknown size, so tiles have few of them.
constexpr std::uint64_t kVariableTileBytes = kMebibyte / 16;

bool is_distant(const Object& object) {
  const auto driver = object.file().driver();
  return driver && (*driver)->costs().requests_in_flight > 1;
}

/// All ones if it has no chunks.
Result<Shape> chunk_shape_of(const Source& source) {
  if (source.is_attribute()) return Shape();
  SLAB5_TRY_ASSIGN(const DatasetOptions options, source.object().as_dataset()->options());
  return options.layout == Layout::chunked ? options.chunks : Shape::filled(source.space().rank(), 1);
}

}  // namespace

Result<std::span<std::byte>> Scratch::room_for(std::uint64_t count, const Datatype& type) {
  const std::uint64_t size = Shape{count, type.size()}.element_count();
  if (size > std::min<std::uint64_t>(Limits().memory, PTRDIFF_MAX)) {
    return Error(ErrorCode::limit, "the elements that must be read together exceed the memory budget");
  }
  if (size > capacity_) {
    bytes_.reset(new std::byte[static_cast<std::size_t>(size)]);
    capacity_ = size;
  }
  return std::span(bytes_.get(), static_cast<std::size_t>(size));
}

Result<Elements> Scratch::read(const Part& part, const Datatype& type) {
  SLAB5_TRY_ASSIGN(const auto bytes, room_for(part.size(), type));
  arena_.clear();
  Elements elements{type, bytes, &arena_};
  SLAB5_TRY(part.read_into(elements));
  return elements;
}

std::uint64_t Tiling::Cuts::pieces() const {
  if (width <= range.step) return range.count;
  return (range.low + range.step * (range.count - 1)) / width - range.low / width + 1;
}

std::uint64_t Tiling::Cuts::below(std::uint64_t piece) const {
  if (width <= range.step || piece == 0) return piece;
  if (piece == pieces()) return range.count;
  return ((range.low / width + piece) * width - range.low - 1) / range.step + 1;
}

std::uint64_t Tiling::Cuts::length() const { return std::min(range.count, (width - 1) / range.step + 1); }

void Tiling::Cuts::take_all() { width = unlimited; }

Result<Tiling> Tiling::of(const Part& part, const Datatype& type, TileOrder order) {
  Tiling tiling(part, type);
  if (part.size() == 0) return tiling;
  SLAB5_TRY_ASSIGN(const Shape chunk, chunk_shape_of(part.source()));
  for (std::size_t axis = 0; axis < chunk.rank(); ++axis) {
    tiling.cuts_.push_back({part.ranges()[axis], chunk[axis]});
    tiling.count_.push_back(part.ranges()[axis].count);
  }
  const bool is_large = order == TileOrder::large || is_distant(part.source().object());
  const std::uint64_t usual = is_large ? kLargeTileBytes : kSmallTileBytes;
  tiling.grow_to(type.has_variable_parts() ? kVariableTileBytes : usual);
  if (order == TileOrder::long_runs || order == TileOrder::row_major) {
    Tiling ordered = tiling;
    ordered.make_row_major();
    if (order == TileOrder::row_major || ordered.tile_bytes() <= kLongRunTileBytes) {
      tiling = ordered;
    } else {
      tiling.grow_to(kLongRunTileBytes);
    }
  }
  tiling.shrink_to(kLargestTileBytes);
  for (const Cuts& cuts : tiling.cuts_) tiling.grid_.push_back(cuts.pieces());
  return tiling;
}

std::uint64_t Tiling::tile_bytes() const {
  Shape lengths;
  for (const Cuts& cuts : cuts_) lengths.push_back(cuts.length());
  return Shape{lengths.element_count(), whole_.bytes_per_stored_element(type_)}.element_count();
}

void Tiling::grow_to(std::uint64_t bytes) {
  for (auto cuts = cuts_.rbegin(); cuts != cuts_.rend(); ++cuts) {
    const std::uint64_t factor = bytes / tile_bytes();
    if (factor < cuts->pieces()) {
      // Where the step is longer than a chunk, no two indices share one, and any cut will do.
      if (factor > 1) cuts->width = factor * std::max(cuts->width, cuts->range.step);
      return;
    }
    cuts->take_all();
  }
}

void Tiling::make_row_major() {
  bool is_within_band = false;
  for (Cuts& cuts : cuts_) {
    if (is_within_band) cuts.take_all();
    is_within_band = is_within_band || cuts.length() > 1;
  }
}

/// It cuts through chunks, which are then decoded more than once. Row-major order is kept.
void Tiling::shrink_to(std::uint64_t bytes) {
  for (Cuts& cuts : cuts_) {
    if (tile_bytes() <= bytes) return;
    cuts.width = 1;
    cuts.width = std::max<std::uint64_t>(1, bytes / tile_bytes()) * cuts.range.step;
  }
}

Tile Tiling::tile(std::uint64_t index) const {
  const Shape pieces = coordinates_of(index, grid_);
  Shape start;
  Shape count;
  for (std::size_t axis = 0; axis < cuts_.size(); ++axis) {
    const Cuts& cuts = cuts_[axis];
    const std::uint64_t piece = cuts.range.is_reversed ? grid_[axis] - 1 - pieces[axis] : pieces[axis];
    const std::uint64_t first = cuts.below(piece);
    const std::uint64_t end = cuts.below(piece + 1);
    start.push_back(cuts.range.is_reversed ? cuts.range.count - end : first);
    count.push_back(end - first);
  }
  return {whole_.box(start, count), start, count};
}

Result<void> Tiling::read_all(Visitor visit, FunctionRef<void(std::size_t tiles)> end_round) const {
  if (size() == 0) return {};
  const std::uint64_t affordable = std::max<std::uint64_t>(1, kLargestTileBytes / tile_bytes());
  std::vector<Scratch> scratch(static_cast<std::size_t>(std::min<std::uint64_t>(core_count(), affordable)));
  Progress progress;
  for (std::uint64_t first = 0; first < size(); first += kRound) {
    const auto tiles = static_cast<std::size_t>(std::min<std::uint64_t>(kRound, size() - first));
    SLAB5_TRY(run_parallel(tiles, scratch.size(), [&](std::size_t task, std::size_t worker) -> Result<void> {
      if (worker == 0 && progress.is_due()) progress.update(whole_.name(), first + task, size());
      // Neighbours swap places, or the library would read ahead of the first thread until the others have started.
      const std::uint64_t index = first + std::min(task ^ 1U, tiles - 1);
      const Tile next = tile(index);
      SLAB5_TRY_ASSIGN(const Elements elements, scratch[worker].read(next.part, type_));
      return visit(index, next, elements);
    }));
    end_round(tiles);
  }
  return {};
}

}  // namespace slab5::tool
