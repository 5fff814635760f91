#include "format/index/chunk_index.hpp"

#include "format/index/chunk/indexes.hpp"
#include "format/index/chunk/slot_grid.hpp"

namespace slab5::internal {
namespace {

std::ptrdiff_t count_unlimited(const Shape& shape) { return std::count(shape.begin(), shape.end(), unlimited); }

}  // namespace

Result<std::unique_ptr<ChunkIndex>> ChunkIndex::open(AddressSpace& space, const LayoutMessage& layout,
                                                     const Dataspace& dataspace, bool filtered) {
  const ChunkedDataset dataset{space, layout, dataspace.max_shape, filtered};
  if (layout.chunk_shape.rank() == dataspace.rank() && dataspace.rank() > 0) {
    const std::ptrdiff_t unlimited_axes = count_unlimited(dataset.max_shape);
    if (layout.index == ChunkIndexKind::btree_v1) return open_btree_v1_index(dataset);
    SLAB5_NEEDS(v110_format);
    if (layout.index == ChunkIndexKind::btree_v2) return open_btree_v2_index(dataset);
    if (layout.index == ChunkIndexKind::single_chunk) return open_single_chunk_index(dataset);
    if (layout.index == ChunkIndexKind::implicit && unlimited_axes == 0) return open_implicit_index(dataset);
    if (layout.index == ChunkIndexKind::fixed_array && unlimited_axes == 0) return open_fixed_array_index(dataset);
    if (layout.index == ChunkIndexKind::extensible_array && unlimited_axes == 1) {
      return open_extensible_array_index(dataset);
    }
  }
  return damaged(Structure::object_header, {},
                 {"chunks of ", layout.chunk_shape, " in an index of type ", static_cast<int>(layout.index),
                  " do not suit the maximum shape ", dataset.max_shape});
}

#if SLAB5_WRITE

namespace {

/// A fixed array sets aside 128 MiB of the file for this many.
constexpr std::uint64_t kMostFixedSlots = std::uint64_t{1} << 24U;
/// Half of what an extensible array can number, so that the dataset can still grow.
constexpr std::uint64_t kMostExtensibleSlots = std::uint64_t{1} << 31U;

ChunkIndexKind choose_index(Sizes sizes, const Dataspace& dataspace, const Shape& chunk_shape, bool may_be_implicit) {
  const Shape& max_shape = dataspace.max_shape;
  const std::ptrdiff_t unlimited_axes = count_unlimited(max_shape);
  // libhdf5 reads an unlimited size in a narrow field as a bound, and then refuses an extensible array.
  if (unlimited_axes > (sizes.length == sizeof(std::uint64_t) ? 1 : 0)) return ChunkIndexKind::btree_v2;
  const SlotGrid grid(max_shape, chunk_shape);
  if (unlimited_axes == 1) {
    const auto axis =
        static_cast<std::size_t>(std::find(max_shape.begin(), max_shape.end(), unlimited) - max_shape.begin());
    const std::uint64_t slots =
        checked_multiply(divide_up(dataspace.shape[axis], chunk_shape[axis]), grid.slice_size());
    const bool is_huge = grid.slice_size() > kMostFixedSlots || slots > kMostExtensibleSlots;
    return is_huge ? ChunkIndexKind::btree_v2 : ChunkIndexKind::extensible_array;
  }
  if (chunk_shape == max_shape && chunk_shape == dataspace.shape) return ChunkIndexKind::single_chunk;
  if (may_be_implicit) return ChunkIndexKind::implicit;
  return grid.size() > kMostFixedSlots ? ChunkIndexKind::btree_v2 : ChunkIndexKind::fixed_array;
}

}  // namespace

Result<LayoutMessage> choose_chunked_layout(Format format, Sizes sizes, const Dataspace& dataspace,
                                            const Shape& chunk_shape, std::uint32_t element_size, bool filtered,
                                            AllocationTime allocation) {
  const Shape& maximum = dataspace.max_shape;
  const std::uint64_t highest = all_ones(sizes.length);
  if (highest != unlimited && std::count(maximum.begin(), maximum.end(), highest) != 0) {
    return fail(ErrorCode::limit, {"in this file a maximum size of ", highest, " would mean unlimited"});
  }
  LayoutMessage layout{.layout = Layout::chunked, .chunk_shape = chunk_shape, .element_size = element_size};
  const bool is_large = layout.chunk_size() > UINT32_MAX;
  if (format < Format::v110 && !is_large) return layout;
  SLAB5_NEEDS(v110_format);
  const bool is_newest = is_large || (filtered && format == Format::latest);
  layout.version = is_newest ? LayoutMessage::kVersionWithLargeChunks : LayoutMessage::kVersionWithIndexes;
  layout.index = choose_index(sizes, dataspace, chunk_shape, !filtered && allocation == AllocationTime::early);
  layout.filtered_single_chunk = filtered && layout.index == ChunkIndexKind::single_chunk;
  return layout;
}

#endif

}  // namespace slab5::internal
