// Reads a part. The library selects rising ranges of the dataspace; reversals and the axes of array types are gathered
// from what it has read.
#include <algorithm>
#include <cstring>

#include "parts/part.hpp"
#include "parts/tiling.hpp"
#include "values/cells.hpp"

namespace slab5::tool {
namespace {

/// Copies the elements that `ranges` name, in their order, out of a row-major array of `shape`.
void gather(const std::byte* source, const Shape& shape, const std::vector<Range>& ranges, const Elements& target) {
  const std::size_t size = target.type.size();
  const Range& row = ranges.back();
  Shape rows;
  for (const Range& range : ranges) rows.push_back(&range == &row ? 1 : range.count);
  Shape position = Shape::filled(rows.rank(), 0);
  std::byte* next = target.bytes.data();
  do {
    Shape first = position;
    for (std::size_t axis = 0; axis + 1 < ranges.size(); ++axis) first[axis] = ranges[axis][position[axis]];
    const std::byte* const start = source + ordinal_of(first, shape) * size;
    const auto run = static_cast<std::size_t>(row.step == 1 && !row.is_reversed ? row.count : 1);
    for (std::uint64_t at = 0; at < row.count; at += run, next += run * size) {
      std::memcpy(next, start + row[at] * size, run * size);
    }
  } while (advance(position, rows));
}

}  // namespace

Hyperslab Part::selection() const {
  Hyperslab slab;
  for (const Range& range : std::span(ranges_).first(selected_rank())) {
    slab.start.push_back(range.low);
    slab.count.push_back(range.count);
    slab.stride.push_back(range.step);
  }
  return slab;
}

Shape Part::shape_in_memory() const {
  Shape shape = extent_;
  for (std::size_t axis = 0; axis < selected_rank(); ++axis) shape[axis] = ranges_[axis].count;
  return shape;
}

std::vector<Range> Part::ranges_in_memory() const {
  std::vector<Range> ranges = ranges_;
  for (Range& range : std::span(ranges).first(selected_rank())) range = {0, range.count, 1, range.is_reversed};
  return ranges;
}

bool Part::needs_gathering() const {
  return shape_in_memory().element_count() != size() ||
         std::any_of(ranges_.begin(), ranges_.end(), [](const Range& range) { return range.is_reversed; });
}

Result<Datatype> Part::type_to_read(Datatype type) const {
  for (auto descent = descents_.rbegin(); descent != descents_.rend(); ++descent) {
    SLAB5_TRY_ASSIGN(type, descent->array_shape.empty() ? Datatype::compound({{descent->member, type}})
                                                        : Datatype::array(type, descent->array_shape));
  }
  return type;
}

std::uint64_t Part::bytes_per_stored_element(const Datatype& type) const {
  std::uint64_t bytes = type.size();
  for (const Descent& descent : descents_) bytes *= descent.array_shape.element_count();
  return bytes;
}

Result<void> Part::read_into(const Elements& target) const {
  if (size() == 0) return {};
  SLAB5_TRY_ASSIGN(const Datatype type, type_to_read(target.type));
  if (!needs_gathering()) return source_.read_into({type, target.bytes, target.arena}, selection());
  const Shape shape = shape_in_memory();
  Scratch stored;
  SLAB5_TRY_ASSIGN(const auto bytes, stored.room_for(shape.element_count(), target.type));
  SLAB5_TRY(source_.read_into({type, bytes, target.arena}, selection()));
  gather(bytes.data(), shape, ranges_in_memory(), target);
  return {};
}

Result<void> Part::read(const Datatype& type, Source::Receiver receive) const {
  if (size() == 0) return {};
  if (!needs_gathering()) {
    SLAB5_TRY_ASSIGN(const Datatype stored, type_to_read(type));
    return source_.read(
        stored,
        [&](const Elements& batch) {
          return receive({type, batch.bytes, batch.arena});
        },
        selection());
  }
  SLAB5_TRY_ASSIGN(const Tiling tiling, Tiling::of(*this, type, TileOrder::row_major));
  Scratch scratch;
  for (std::uint64_t index = 0; index < tiling.size(); ++index) {
    SLAB5_TRY_ASSIGN(const Elements elements, scratch.read(tiling.tile(index).part, type));
    SLAB5_TRY(receive(elements));
  }
  return {};
}

Result<void> Part::for_each_piece(FunctionRef<Result<void>(const Part&, std::uint64_t)> visit) const {
  // Fewer fill values are read in a moment, which the allocation map of a large dataset is not.
  constexpr std::uint64_t kFewestMapped = std::uint64_t{1} << 27U;
  constexpr std::uint64_t kSmallCell = 4096;
  if (size() < kFewestMapped || selected_rank() == 0) return visit(*this, 1);
  if (size() == unlimited) return error(ErrorCode::limit, "it has more elements than 64 bits can count");
  SLAB5_TRY_ASSIGN(const std::vector<AllocationEntry> map, allocation_of(source_));
  Result<void> status;
  Part piece = *this;
  for_each_cell(selection(), map, {}, kSmallCell, [&](const Cell& cell) {
    const Hyperslab& slab = cell.elements;
    for (std::size_t axis = 0; axis < selected_rank(); ++axis) {
      const std::uint64_t count = cell.is_uniform ? 1 : slab.count[axis];
      piece.ranges_[axis] = {slab.start[axis], count, count == 1 ? 1 : slab.stride[axis]};
    }
    status = visit(piece, cell.is_uniform ? slab.count.element_count() : 1);
    return status ? Step::proceed : Step::stop;
  });
  return status;
}

}  // namespace slab5::tool
