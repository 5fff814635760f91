#include "format/heap/fractal_heap_header.hpp"

#include "format/value/filter_pipeline.hpp"

namespace slab5::internal {

Result<FractalHeapHeader> decode_fractal_heap_header(Cursor& in) {
  FractalHeapHeader header;
  in.signature("FRHP");
  in.version(0, 0);
  header.id_length = in.u16("heap ID length");
  header.pipeline_length = in.u16("I/O filters' encoded length");
  header.flags = in.u8("flags");
  header.largest_managed_object = in.u32("maximum size of managed objects");
  header.last_huge_id = in.length("next huge object ID");
  header.huge_index = in.address("B-tree address of huge objects");
  header.free_space = in.length("amount of free space in managed blocks");
  header.free_space_manager = in.address("address of managed block free space manager");
  header.managed_space = in.length("amount of managed space");
  header.allocated_space = in.length("amount of allocated managed space");
  header.next_block_offset = in.length("offset of direct block allocation iterator");
  header.managed_objects = in.length("number of managed objects");
  header.huge = {in.length("size of huge objects"), in.length("number of huge objects")};
  header.tiny = {in.length("size of tiny objects"), in.length("number of tiny objects")};
  header.table = {in.u16("table width"), in.length("starting block size"), in.length("maximum direct block size"),
                  in.u16("maximum heap size"), in.u16("starting number of rows in root indirect block")};
  header.root = {in.address("address of root block"), header.table.starting_size};
  header.root_rows = in.u16("current number of rows in root indirect block");
  if (in.require(header.table.is_valid(), "its doubling table is impossible")) {
    in.require(header.root_rows <= header.table.most_rows(), "its root has too many rows");
    in.require(header.direct_prefix(in.sizes()) < header.table.starting_size, "its blocks are too small");
  }
  in.require(header.id_length > 1, "its IDs are too short");
  if (header.is_filtered()) {
    header.root.size = in.length("size of filtered root direct block");
    header.root.filter_mask = in.u32("I/O filter mask");
    Cursor pipeline = in.slice(header.pipeline_length, "I/O filter information");
    SLAB5_TRY_ASSIGN(header.filters, decode_filter_pipeline(pipeline));
  }
  SLAB5_TRY(in.status());
  return header;
}

#if SLAB5_WRITE

void encode_fractal_heap_counters(Encoder& out, const FractalHeapHeader& header) {
  out.length(header.free_space).address(header.free_space_manager).length(header.managed_space);
  out.length(header.allocated_space).length(header.next_block_offset).length(header.managed_objects);
}

void encode_fractal_heap_header(Encoder& out, const FractalHeapHeader& header) {
  const DoublingTable& table = header.table;
  out.text("FRHP").u8(0).u16(header.id_length).u16(header.pipeline_length).u8(header.flags);
  out.u32(header.largest_managed_object).length(header.last_huge_id).address(header.huge_index);
  encode_fractal_heap_counters(out, header);
  out.length(header.huge.bytes).length(header.huge.objects);
  out.length(header.tiny.bytes).length(header.tiny.objects);
  out.u16(table.width).length(table.starting_size).length(table.largest_direct_size);
  out.u16(table.address_bits).u16(table.starting_rows).address(header.root.address).u16(header.root_rows);
  if (header.is_filtered()) out.length(header.root.size).u32(header.root.filter_mask);
}

#endif

}  // namespace slab5::internal
