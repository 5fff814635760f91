// Reads fractal heaps.
#include "format/heap/fractal_heap.hpp"

#include "format/base/checksum.hpp"
#include "format/base/sort.hpp"
#include "format/heap/free_space.hpp"

namespace slab5::internal {

Result<FractalHeap> FractalHeap::open(AddressSpace& space, Address address) {
  const auto measure = [](Cursor& prefix, Extent& extent) {
    prefix.signature("FRHP");
    prefix.version(0, 0);
    const FractalHeapHeader start{prefix.u16("heap ID length"), prefix.u16("I/O filters' encoded length")};
    extent.size = start.encoded_size(prefix.sizes());
    extent.checksum = Checksum::ending(extent.size);
    return prefix.status();
  };
  SLAB5_TRY_BIND(Block && block, space.load(Structure::fractal_heap_header, address, measure));
  Cursor in = block.cursor();
  SLAB5_TRY_BIND(FractalHeapHeader && header, decode_fractal_heap_header(in));
  return FractalHeap(space, std::move(block), std::move(header));
}

std::size_t FractalHeap::memory() const {
  std::size_t bytes = block_.size() + (last_.block ? last_.block.size() : 0);
  for (const UnfilteredBlock& block : unfiltered_) bytes += block.bytes.size();
#if SLAB5_FAVOURS_SPEED
  if (known_ != nullptr) bytes += known_->bytes;
#endif
  return bytes;
}

Result<void> FractalHeap::decode_id(Bytes id, Id& found) const {
  constexpr unsigned kTinyLengthMask = 0x0F;
  Cursor in(id, space_->context(), Structure::fractal_heap_header, {});
  const unsigned first = in.u8("heap ID type");
  found.type = IdType{static_cast<std::uint8_t>(first >> kIdTypeShift)};
  if (found.type == IdType::managed) {
    found.position = in.uint(header_.table.offset_width(), "object offset");
    found.size = in.uint(header_.length_width(), "object length");
  } else if (found.type == IdType::tiny) {
    found.size = first & kTinyLengthMask;
    if (header_.has_extended_tiny_ids()) found.size = found.size << 8U | in.u8("extended length");
    found.tiny = in.bytes(++found.size, "tiny object");
  } else if (has_direct_huge_ids()) {
    decode_huge_place(in, found);
    found.position = found.huge.address.value;
  } else {
    found.position = in.uint(huge_key_width(), "huge object key");
  }
  if (!in.ok() || found.type > IdType::tiny) return damage({"an object's ID is malformed"});
  return found.type == IdType::huge && !has_direct_huge_ids() ? look_up_huge(found) : Result<void>();
}

Result<void> FractalHeap::look_up_huge(Id& found) const {
  SLAB5_TRY_BIND(const BTreeV2& index, open_huge_index());
  SLAB5_TRY_ASSIGN(const auto record, index.find(huge_key(found.position)));
  if (!record) return damage({"it has no huge object ", found.position});
  Cursor place = record->cursor();
  decode_huge_place(place, found);
  return {};
}

Result<PinnedBytes> FractalHeap::read(Bytes id) {
  PinnedBytes object;
  SLAB5_TRY(read(id, object));
  return object;
}

Result<void> FractalHeap::read(Bytes id, PinnedBytes& object) {
  Id found;
  SLAB5_TRY(decode_id(id, found));
  if (found.type != IdType::managed || header_.is_filtered()) {
    SLAB5_TRY_ASSIGN(object, read_copy(found));
    return {};
  }
  SLAB5_TRY_ASSIGN(const std::size_t start, seek(found.position, found.size));
  object.point_into(last_.block, start, static_cast<std::size_t>(found.size));
  return {};
}

Result<PinnedBytes> FractalHeap::read_copy(const Id& found) {
  if (found.type == IdType::huge) {
    constexpr Structure kKind = Structure::fractal_heap_huge_object;
    SLAB5_TRY_BIND(Buffer<> && bytes, read_plain(kKind, found.huge, found.size));
    return PinnedBytes(std::move(bytes), space_->context(), kKind,
                       header_.is_filtered() ? Address{} : found.huge.address);
  }
  Bytes object = found.tiny;
  if (found.type == IdType::managed) {
    SLAB5_TRY_BIND(const DirectBlock& direct, locate(found.position, found.size));
    SLAB5_TRY_ASSIGN(const Bytes plain, unfilter_direct(direct));
    object =
        plain.subspan(static_cast<std::size_t>(found.position - direct.offset), static_cast<std::size_t>(found.size));
  }
  Buffer<> copy(space_->budget());
  SLAB5_TRY(copy.append(object));
  return PinnedBytes(std::move(copy), space_->context(), Structure::fractal_heap_direct_block, {});
}

StoredHeapBytes FractalHeap::decode_stored(Cursor& in, std::uint64_t plain_size) const {
  const Address address = in.address("child block address");
  if (!header_.is_filtered()) return {address, plain_size};
  return {address, in.length("size of filtered direct block"), in.u32("filter mask")};
}

Result<Buffer<>> FractalHeap::read_plain(Structure kind, const StoredHeapBytes& stored, std::uint64_t size) const {
  // Twice what deflate can reach, which is the only compression that libhdf5 sets up for a heap.
  constexpr std::uint64_t kMostExpansion = 2048;
  SLAB5_TRY(space_->check_bounds({kind, stored.address, stored.size}));
  if (size > std::max(64 * kKiB, checked_multiply(stored.size, kMostExpansion))) {
    return damaged(kind, stored.address, {"its ", stored.size, " bytes are said to hold ", size});
  }
  SLAB5_TRY_BIND(auto&& bytes, Buffer<>::make(space_->budget(), stored.size));
  SLAB5_TRY(space_->read(kind, stored.address, bytes.span()));
  if (!header_.is_filtered()) return bytes;
  SLAB5_TRY_BIND(auto&& plain, Buffer<>::make(space_->budget(), size));
  SLAB5_TRY(space_->unfilter(header_.filters, stored.filter_mask, bytes.span(), plain.span()));
  return plain;
}

std::uint64_t FractalHeap::entry_offset(std::uint64_t entry) const {
  const std::uint64_t direct = std::min(entry, std::uint64_t{header_.table.direct_rows()} * header_.table.width);
  return header_.block_prefix(sizes()) + direct * header_.entry_size(sizes()) + (entry - direct) * sizes().offset;
}

Extent FractalHeap::indirect_extent(Address address, unsigned rows) const {
  const std::uint64_t entries = std::uint64_t{rows} * header_.table.width;
  return sealed_extent(Structure::fractal_heap_indirect_block, address, entry_offset(entries));
}

Extent FractalHeap::direct_extent(const DirectBlock& block) const {
  const Checksum checksum{Checksum::Covers::everything, header_.block_prefix(sizes())};
  return {Structure::fractal_heap_direct_block, block.stored.address, block.size,
          header_.has_block_checksums() ? checksum : Checksum{}};
}

// A block states its own offset, so none can be reached twice.
Result<void> FractalHeap::check_prefix(Cursor in, const char* signature, std::uint64_t offset) const {
  in.signature(signature);
  in.version(0, 0);
  in.require(in.address("heap header address") == address(), "it belongs to another heap");
  in.require(in.uint(header_.table.offset_width(), "block offset") == offset, "it belongs at another offset");
  return in.status();
}

Result<FractalHeap::IndirectBlock> FractalHeap::load_indirect(Address address, std::uint64_t offset,
                                                              unsigned rows) const {
  SLAB5_TRY_BIND(Block && block, space_->load(indirect_extent(address, rows)));
  SLAB5_TRY(check_prefix(block.cursor(), "FHIB", offset));
  return IndirectBlock{std::move(block), offset, rows};
}

Result<FractalHeap::DirectBlock> FractalHeap::child(const IndirectBlock& parent,
                                                    const DoublingTable::Slot& slot) const {
  if (slot.row >= parent.rows) return damage({"an object lies beyond its blocks"});
  DirectBlock found{{}, parent.offset + slot.offset, header_.table.block_size(slot.row), parent.block, slot.entry};
  Cursor in = parent.block.cursor();
  in.seek(entry_offset(slot.entry));
  found.stored = slot.row < header_.table.direct_rows() ? decode_stored(in, found.size)
                                                        : StoredHeapBytes{in.address("child indirect block address")};
  SLAB5_TRY(in.status());
  return found;
}

bool FractalHeap::holds(std::uint64_t block_offset, std::uint64_t block_size, std::uint64_t offset,
                        std::uint64_t size) const {
  const std::uint64_t start = offset - block_offset;
  return start >= header_.direct_prefix(sizes()) && fits_within(start, size, block_size);
}

Result<FractalHeap::DirectBlock> FractalHeap::locate(std::uint64_t offset, std::uint64_t size) const {
  const DoublingTable& table = header_.table;
  DirectBlock found{header_.root, 0, table.starting_size};
  for (unsigned rows = header_.root_rows; rows > 0;) {
    SLAB5_TRY_BIND(const IndirectBlock& parent, load_indirect(found.stored.address, found.offset, rows));
    const DoublingTable::Slot slot = table.slot_at(offset - parent.offset);
    SLAB5_TRY_ASSIGN(found, child(parent, slot));
    if (slot.row < table.direct_rows()) break;
    rows = table.rows_of_child(slot.row);
    if (rows == 0) return damage({"one of its indirect blocks has no rows"});
  }
  if (found.stored.address.defined() && holds(found.offset, found.size, offset, size)) return found;
  return damage({"no block holds the ", size, " bytes at offset ", offset});
}

Result<Block> FractalHeap::load_direct(const DirectBlock& block) const {
  SLAB5_TRY_BIND(Block && loaded, space_->load(direct_extent(block)));
  SLAB5_TRY(check_prefix(loaded.cursor(), "FHDB", block.offset));
  return loaded;
}

Result<std::size_t> FractalHeap::seek(std::uint64_t offset, std::uint64_t size) {
  if (!is_in_last(offset, size)) SLAB5_TRY(recall_last(offset, size));
  return static_cast<std::size_t>(offset - last_.offset);
}

Result<void> FractalHeap::load_last(std::uint64_t offset, std::uint64_t size) {
  SLAB5_TRY_BIND(const DirectBlock& direct, locate(offset, size));
  SLAB5_TRY_ASSIGN(last_.block, load_direct(direct));
  last_.offset = direct.offset;
  return {};
}

#if SLAB5_FAVOURS_SPEED

// An index by name leads to the blocks in a random order.
Result<void> FractalHeap::recall_last(std::uint64_t offset, std::uint64_t size) {
  constexpr std::size_t kLoadsThatPayForTheTable = 8;
  const std::size_t most = space_->budget().share(share::kKnownHeapBlocks);
  if (++loads_ < kLoadsThatPayForTheTable || most < header_.table.largest_direct_size ||
      space_->context().observer != nullptr)
    return load_last(offset, size);
  if (known_ == nullptr) known_ = std::make_unique<KnownBlocks>();
  const auto number = static_cast<std::size_t>(header_.table.slot_at(offset).entry % KnownBlocks::kEntries);
  LoadedBlock& known = known_->blocks[number];
  if (known.block && known.block.revision() == known_->revisions[number] &&
      holds(known.offset, known.block.size(), offset, size)) {
    last_ = known;
    return {};
  }
  SLAB5_TRY(load_last(offset, size));
  const std::size_t bytes = known_->bytes - (known.block ? known.block.size() : 0) + last_.block.size();
  if (bytes > most) return {};
  known = last_;
  known_->revisions[number] = last_.block.revision();
  known_->bytes = bytes;
  return {};
}

#else

Result<void> FractalHeap::recall_last(std::uint64_t offset, std::uint64_t size) { return load_last(offset, size); }

#endif

Result<MutableBytes> FractalHeap::unfilter_direct(const DirectBlock& block) {
  constexpr std::size_t kMostBlocks = 256;
  std::uint64_t held = block.size;
  for (UnfilteredBlock& known : unfiltered_) {
    if (known.offset == block.offset && known.bytes.size() == block.size) return known.bytes.span();
    held += known.bytes.size();
  }
  if (held > space_->budget().share(share::kUnfilteredHeapBlocks) || unfiltered_.size() == kMostBlocks)
    unfiltered_.clear();

  const Extent extent = direct_extent(block);
  SLAB5_TRY_BIND(Buffer<> && plain, read_plain(extent.kind, block.stored, block.size));
  if (space_->context().verifies_checksums) SLAB5_TRY(verify_checksum(extent, plain.span()));
  const DecodeContext unobserved{sizes(), space_->limits()};
  SLAB5_TRY(check_prefix({plain.span(), unobserved, extent.kind, extent.address}, "FHDB", block.offset));
  SLAB5_TRY(unfiltered_.push_back({block.offset, std::move(plain)}));
  return unfiltered_.back().bytes.span();
}

Result<void> FractalHeap::walk_direct(const DirectBlock& block, ExtentVisitor visit) {
  if (header_.is_filtered()) {
    SLAB5_TRY(unfilter_direct(block));
    return visit({Structure::fractal_heap_direct_block, block.stored.address, block.stored.size});
  }
  SLAB5_TRY_BIND(const Block& loaded, load_direct(block));
  return visit(loaded.extent());
}

// A child has fewer rows than its parent, which bounds the recursion.
Result<void> FractalHeap::walk_indirect(Address address, std::uint64_t offset, unsigned rows, ExtentVisitor visit) {
  const DoublingTable& table = header_.table;
  SLAB5_TRY_BIND(const IndirectBlock& parent, load_indirect(address, offset, rows));
  SLAB5_TRY(visit(parent.block.extent()));
  for (unsigned row = 0; row < rows; ++row) {
    for (unsigned column = 0; column < table.width; ++column) {
      const std::uint64_t start = table.row_offset(row) + column * table.block_size(row);
      SLAB5_TRY_BIND(const DirectBlock& next, child(parent, table.slot_at(start)));
      if (!next.stored.address.defined()) continue;
      SLAB5_TRY(row < table.direct_rows()
                    ? walk_direct(next, visit)
                    : walk_indirect(next.stored.address, next.offset, table.rows_of_child(row), visit));
    }
  }
  return {};
}

void FractalHeap::expect_blocks() const {
  if (space_->prefetcher() == nullptr) return;
  space_->prefetcher()->expect(header_.root.address, header_.table.starting_size);
  if (header_.root.address.defined() && header_.root_rows > 0)
    expect_children(header_.root.address, 0, header_.root_rows);
}

void FractalHeap::expect_children(Address address, std::uint64_t offset, unsigned rows) const {
  if (space_->prefetcher() == nullptr) return;
  const DoublingTable& table = header_.table;
  const Result<IndirectBlock> parent = load_indirect(address, offset, rows);
  for (unsigned row = 0; parent && row < rows; ++row) {
    for (unsigned column = 0; column < table.width; ++column) {
      const auto next = child(*parent, table.slot_at(table.row_offset(row) + column * table.block_size(row)));
      if (!next || !next->stored.address.defined()) continue;
      if (row < table.direct_rows()) {
        space_->prefetcher()->expect(next->stored.address, next->stored.size);
      } else {
        expect_children(next->stored.address, next->offset, table.rows_of_child(row));
      }
    }
  }
}

Result<void> FractalHeap::walk(ExtentVisitor visit) {
  SLAB5_TRY(visit(block_.extent()));
  if (header_.root.address.defined()) {
    SLAB5_TRY(header_.root_rows == 0 ? walk_direct({header_.root, 0, header_.table.starting_size}, visit)
                                     : walk_indirect(header_.root.address, 0, header_.root_rows, visit));
  }
  if (header_.free_space_manager.defined()) {
    SLAB5_TRY_BIND(const FreeSpaceManager& manager, FreeSpaceManager::open(*space_, header_.free_space_manager));
    SLAB5_TRY(manager.walk(visit));
  }
  if (!header_.huge_index.defined()) return {};
  SLAB5_TRY_BIND(const BTreeV2& index, open_huge_index());
  SLAB5_TRY(index.for_each([&](Cursor& record) -> Result<Step> {
    Id id;
    decode_huge_place(record, id);
    SLAB5_TRY(visit({Structure::fractal_heap_huge_object, id.huge.address, id.huge.size}));
    return Step::proceed;
  }));
  return index.walk(visit);
}

Result<void> FractalHeap::verify_free_space(
    FunctionRef<Result<void>(FunctionRef<Result<void>(Bytes id)>)> for_each_id) const {
  if (!header_.free_space_manager.defined()) return {};
  SLAB5_TRY_BIND(const FreeSpaceManager& manager, FreeSpaceManager::open(*space_, header_.free_space_manager));
  Buffer<FreeSection> sections(space_->budget());
  SLAB5_TRY(manager.for_each([&](const FreeSection& section) { return sections.push_back(section); }));
  sort_items(sections, [](const FreeSection& left, const FreeSection& right) { return left.offset < right.offset; });
  return for_each_id([&](Bytes id) -> Result<void> {
    Id object;
    SLAB5_TRY(decode_id(id, object));
    if (object.type != IdType::managed) return {};
    const auto starts_before_its_end = [&](const FreeSection& each) {
      return each.offset < checked_add(object.position, object.size);
    };
    const FreeSection* const next = std::partition_point(sections.begin(), sections.end(), starts_before_its_end);
    if (next == sections.begin() || checked_add(next[-1].offset, next[-1].size) <= object.position) return {};
    return damage({"its object at offset ", object.position, " is listed as free"});
  });
}

std::size_t FractalHeap::huge_place_size() const { return header_.entry_size(sizes()) + sizes().length; }

BTreeV2Parameters FractalHeap::huge_index_parameters() const {
  using enum BTreeV2Type;
  const auto place_size = static_cast<std::uint16_t>(huge_place_size());
  const bool filtered = header_.is_filtered();
  if (has_direct_huge_ids()) return {filtered ? filtered_direct_huge_objects : direct_huge_objects, place_size};
  return {filtered ? filtered_huge_objects : huge_objects, static_cast<std::uint16_t>(place_size + sizes().length)};
}

Result<BTreeV2> FractalHeap::open_huge_index() const {
  const BTreeV2Parameters parameters = huge_index_parameters();
  return BTreeV2::open(*space_, header_.huge_index, parameters.type, parameters.record_size);
}

void FractalHeap::decode_huge_place(Cursor& in, Id& id) const {
  id.huge = {in.address("huge object address"), in.length("huge object length")};
  id.size = id.huge.size;
  if (!header_.is_filtered()) return;
  id.huge.filter_mask = in.u32("filter mask");
  id.size = in.length("huge object memory size");
}

}  // namespace slab5::internal
