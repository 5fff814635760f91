#include "format/header/message/layout.hpp"

namespace slab5::internal {
namespace {

constexpr std::uint8_t kUnfilteredEdgeChunks = 0x01;
constexpr std::uint8_t kFilteredSingleChunk = 0x02;
constexpr std::size_t kOldDimensionWidth = 4;

Layout decode_layout_class(Cursor& in, std::uint8_t version) {
  const auto layout = Layout{in.u8("layout class")};
  in.require(layout <= (version < LayoutMessage::kVersionWithIndexes ? Layout::chunked : Layout::virtual_dataset),
             "unknown layout class");
  return layout;
}

void decode_chunk_shape(Cursor& in, std::size_t dimensionality, std::size_t width, LayoutMessage& layout) {
  in.require(dimensionality >= 1, "a chunk has no dimensions");
  for (std::size_t axis = 1; axis < dimensionality && in.ok(); ++axis) {
    layout.chunk_shape.push_back(in.uint(width, "chunk dimension size"));
  }
  const std::uint64_t element_size = in.uint(width, "dataset element size");
  layout.element_size = static_cast<std::uint32_t>(element_size);
  in.require(layout.element_size == element_size, "a chunk's elements are larger than 4 GiB");
  in.require(layout.chunk_size() != 0, "a chunk dimension is zero");
}

void decode_compact_data(Cursor& in, std::size_t size_width, LayoutMessage& layout) {
  layout.size = in.uint(size_width, "compact data size");
  layout.compact_offset = in.position();
  in.bytes(layout.size, "compact data");
}

void decode_old_layout(Cursor& in, LayoutMessage& layout) {
  const std::uint8_t dimensionality = in.u8("dimensionality");
  layout.layout = decode_layout_class(in, layout.version);
  in.skip(5);
  if (layout.layout != Layout::compact) layout.address = in.address("data address");
  if (layout.layout == Layout::chunked) return decode_chunk_shape(in, dimensionality, kOldDimensionWidth, layout);
  // These may have been cut to 32 bits, so the size must come from the dataspace.
  in.bytes(dimensionality * kOldDimensionWidth, "dimension sizes");
  if (layout.layout == Layout::compact) decode_compact_data(in, 4, layout);
}

void decode_index_parameters(Cursor& in, LayoutMessage& layout) {
  ChunkIndexParameters& parameters = layout.parameters;
  switch (layout.index) {
    case ChunkIndexKind::single_chunk:
      if (!layout.filtered_single_chunk) return;
      layout.size = in.length("size of filtered chunk");
      layout.filter_mask = in.u32("filter mask");
      return;
    case ChunkIndexKind::implicit: return;
    case ChunkIndexKind::extensible_array:
      parameters.max_bits = in.u8("max bits");
      parameters.index_elements = in.u8("index elements");
      parameters.min_pointers = in.u8("min pointers");
      parameters.min_elements = in.u8("min elements");
      [[fallthrough]];
    case ChunkIndexKind::fixed_array: parameters.page_bits = in.u8("page bits"); return;
    case ChunkIndexKind::btree_v2:
      parameters.node_size = in.u32("node size");
      parameters.split_percent = in.u8("split percent");
      parameters.merge_percent = in.u8("merge percent");
      return;
    default: in.require(false, "unknown chunk indexing type");
  }
}

void decode_chunked_layout(Cursor& in, LayoutMessage& layout) {
  if (!kHas<Feature::v110_format> || layout.version < LayoutMessage::kVersionWithIndexes) {
    const std::uint8_t dimensionality = in.u8("dimensionality");
    layout.address = in.address("index address");
    return decode_chunk_shape(in, dimensionality, kOldDimensionWidth, layout);
  }
  const std::uint8_t flags = in.u8("flags");
  in.require(flags <= (kUnfilteredEdgeChunks | kFilteredSingleChunk), "a chunked layout has unknown flags");
  layout.unfiltered_edge_chunks = (flags & kUnfilteredEdgeChunks) != 0;
  layout.filtered_single_chunk = (flags & kFilteredSingleChunk) != 0;
  const std::uint8_t dimensionality = in.u8("dimensionality");
  decode_chunk_shape(in, dimensionality, in.u8("dimension size encoded length"), layout);
  layout.index = ChunkIndexKind{in.u8("chunk indexing type")};
  decode_index_parameters(in, layout);
  layout.address = in.address("index address");
}

void decode_layout_properties(Cursor& in, LayoutMessage& layout) {
  layout.layout = decode_layout_class(in, layout.version);
  switch (layout.layout) {
    case Layout::compact: return decode_compact_data(in, 2, layout);
    case Layout::chunked: return decode_chunked_layout(in, layout);
    case Layout::contiguous:
      layout.address = in.address("data address");
      layout.size = in.length("data size");
      return;
    case Layout::virtual_dataset:
      layout.address = in.address("global heap collection address");
      layout.heap_index = in.u32("global heap index");
  }
}

}  // namespace

Result<void> decode_layout(Cursor& in, LayoutMessage& layout) {
  layout.version = in.version(1, LayoutMessage::kVersionWithLargeChunks);
  SLAB5_TRY(in.status());
  if (layout.version >= LayoutMessage::kVersionWithIndexes) SLAB5_NEEDS(v110_format);
  if (layout.version < LayoutMessage::kVersionWithProperties) {
    SLAB5_NEEDS(earliest_format);
    decode_old_layout(in, layout);
  } else {
    decode_layout_properties(in, layout);
  }
  SLAB5_TRY(in.status());
  return layout.layout == Layout::chunked ? check_chunk_size(layout, in.context().limits) : Result<void>();
}

Result<void> check_chunk_size(const LayoutMessage& layout, const Limits& limits) {
  SLAB5_TRY(layout.chunk_shape.check("chunk shape"));
  const std::uint64_t size = layout.chunk_size();
  if (size != kOverflow && size <= limits.chunk_size) return {};
  return fail(ErrorCode::limit, {"a chunk of ", layout.chunk_shape, " elements of ", layout.element_size,
                                 " bytes is over the limit of ", limits.chunk_size, " bytes"});
}

#if SLAB5_WRITE

namespace {

void encode_chunk_shape(Encoder& out, const LayoutMessage& layout, std::size_t width) {
  for (const std::uint64_t size : layout.chunk_shape) out.uint(size, width);
  out.uint(layout.element_size, width);
}

void encode_index_parameters(Encoder& out, const LayoutMessage& layout) {
  const ChunkIndexParameters& parameters = layout.parameters;
  switch (layout.index) {
    case ChunkIndexKind::single_chunk:
      if (layout.filtered_single_chunk) out.length(layout.size).u32(layout.filter_mask);
      return;
    case ChunkIndexKind::extensible_array:
      out.u8(parameters.max_bits).u8(parameters.index_elements).u8(parameters.min_pointers).u8(parameters.min_elements);
      [[fallthrough]];
    case ChunkIndexKind::fixed_array: out.u8(parameters.page_bits); return;
    case ChunkIndexKind::btree_v2:
      out.u32(parameters.node_size).u8(parameters.split_percent).u8(parameters.merge_percent);
      return;
    case ChunkIndexKind::btree_v1:
    case ChunkIndexKind::implicit: return;
  }
}

void encode_chunked_layout(Encoder& out, const LayoutMessage& layout) {
  const std::size_t dimensionality = layout.chunk_shape.rank() + 1;
  if (!kHas<Feature::v110_format> || layout.version < LayoutMessage::kVersionWithIndexes) {
    out.u8(dimensionality).address(layout.address);
    return encode_chunk_shape(out, layout, kOldDimensionWidth);
  }
  // Some releases of libhdf5 take only the narrowest width.
  std::uint8_t width = bytes_for(layout.element_size);
  for (const std::uint64_t size : layout.chunk_shape) width = std::max(width, bytes_for(size));
  out.u8((layout.unfiltered_edge_chunks ? kUnfilteredEdgeChunks : 0U) |
         (layout.filtered_single_chunk ? kFilteredSingleChunk : 0U));
  out.u8(dimensionality).u8(width);
  encode_chunk_shape(out, layout, width);
  out.u8(static_cast<std::uint8_t>(layout.index));
  encode_index_parameters(out, layout);
  out.address(layout.address);
}

}  // namespace

void encode_layout(Encoder& out, const LayoutMessage& layout, Bytes compact_data) {
  const std::uint8_t oldest = layout.layout == Layout::virtual_dataset ? LayoutMessage::kVersionWithIndexes
                                                                       : LayoutMessage::kVersionWithProperties;
  out.u8(std::max(layout.version, oldest)).u8(static_cast<std::uint8_t>(layout.layout));
  switch (layout.layout) {
    case Layout::compact: out.u16(compact_data.size()).bytes(compact_data); return;
    case Layout::contiguous: out.address(layout.address).length(layout.size); return;
    case Layout::chunked: return encode_chunked_layout(out, layout);
    case Layout::virtual_dataset: out.address(layout.address).u32(layout.heap_index);
  }
}

#endif

}  // namespace slab5::internal
