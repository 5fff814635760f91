#include "concat/copy_run.hpp"

#include <algorithm>
#include <functional>

#include "parts/tiling.hpp"

namespace slab5::tool {
namespace {

Shape joined_coordinates(const Shape& coordinates, const Run& run, const Joining& joining) {
  Shape moved = joining.lifted(coordinates, 0);
  moved[joining.axis] += run.offset;
  return moved;
}

/// The boxes that have to be copied: all of the run, unless it is mostly unwritten and its fill value stays right.
Result<std::vector<Hyperslab>> boxes_to_copy(const Dataset& source, const Run& run, const DatasetOptions& joined) {
  const Shape& shape = run.options.shape;
  const std::vector<Hyperslab> whole{{Shape::filled(shape.rank(), 0), shape}};
  if (run.options.layout != Layout::chunked || !has_same_fill(run, joined)) return whole;
  SLAB5_TRY_ASSIGN(const std::vector<ChunkInfo> chunks, source.chunks());
  if (Shape{2, chunks.size(), run.options.chunks.element_count()}.element_count() > shape.element_count()) return whole;
  std::vector<Hyperslab> boxes;
  for (const ChunkInfo& chunk : chunks) {
    Shape count = run.options.chunks;
    for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
      count[axis] = std::min(count[axis], shape[axis] - std::min(shape[axis], chunk.offset[axis]));
    }
    boxes.push_back({chunk.offset, count});
  }
  return boxes;
}

Result<void> pass_chunks(const Dataset& source, const Run& run, const Joining& joining, const Dataset& joined,
                         FunctionRef<Result<void>()> step) {
  SLAB5_TRY_ASSIGN(const std::vector<ChunkInfo> chunks, source.chunks());
  const Shape& shape = run.options.shape;
  for (const ChunkInfo& info : chunks) {
    // A writer that has shrunk the dataset may have left chunks outside it.
    if (!std::equal(shape.begin(), shape.end(), info.offset.begin(), std::greater())) continue;
    SLAB5_TRY(step());
    SLAB5_TRY_ASSIGN(const RawChunk chunk, source.read_chunk(info.offset));
    SLAB5_TRY(joined.write_chunk(joined_coordinates(info.offset, run, joining), chunk.bytes, chunk.filter_mask));
  }
  return {};
}

}  // namespace

Result<void> copy_run(const Dataset& source, const Run& run, const Joining& joining, const Dataset& joined,
                      FunctionRef<Result<void>()> step) {
  SLAB5_TRY_ASSIGN(const DatasetOptions options, joined.options());
  if (passes_chunks(run, joining, options)) return pass_chunks(source, run, joining, joined, step);
  SLAB5_TRY_ASSIGN(const Part whole, Source::of_dataset(source).and_then(Part::of));
  SLAB5_TRY_ASSIGN(const std::vector<Hyperslab> boxes, boxes_to_copy(source, run, options));
  Scratch scratch;
  for (const Hyperslab& box : boxes) {
    SLAB5_TRY_ASSIGN(const Tiling tiling, Tiling::of(whole.box(box.start, box.count), whole.type(), TileOrder::large));
    for (std::uint64_t index = 0; index < tiling.size(); ++index) {
      SLAB5_TRY(step());
      Tile tile = tiling.tile(index);
      SLAB5_TRY_ASSIGN(const Elements elements, scratch.read(tile.part, whole.type()));
      for (std::size_t axis = 0; axis < tile.start.rank(); ++axis) tile.start[axis] += box.start[axis];
      const Hyperslab place{joined_coordinates(tile.start, run, joining), joining.lifted(tile.count, 1)};
      SLAB5_TRY(joined.write_elements({run.type(), elements.bytes}, place));
    }
  }
  return {};
}

}  // namespace slab5::tool
