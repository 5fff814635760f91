// Creates fractal heaps, and inserts and removes their objects.
#include "format/base/checksum.hpp"
#include "format/heap/fractal_heap.hpp"
#include "format/value/filter_pipeline.hpp"

namespace slab5::internal {
namespace {

/// The room for objects in all the direct blocks that a root of that many rows spans.
std::uint64_t heap_capacity(const FractalHeapHeader& header, Sizes sizes, unsigned rows) {
  const DoublingTable& table = header.table;
  const auto direct_room = [&](unsigned row) { return table.block_size(row) - header.direct_prefix(sizes); };
  if (rows == 0) return direct_room(0);
  std::array<std::uint64_t, DoublingTable::kMostRows + 1> by_rows{};
  for (unsigned row = 0; row < rows; ++row) {
    const std::uint64_t room = row < table.direct_rows() ? direct_room(row) : by_rows[table.rows_of_child(row)];
    by_rows[row + 1] = by_rows[row] + room * table.width;
  }
  return by_rows[rows];
}

/// The counters of other writers' heaps can be too low.
void lower_counter(std::uint64_t& counter, std::uint64_t amount) { counter -= std::min(counter, amount); }

}  // namespace

/// One insert or removal.
class FractalHeap::Editor {
 public:
  explicit Editor(FractalHeap& heap)
      : heap_(heap), space_(*heap.space_), header_(heap.header_), table_(header_.table), sizes_(heap.sizes()) {}

  Result<void> insert(Bytes object, Encoder& id) {
    const std::size_t start = id.size();
    const std::uint64_t objects = header_.managed_objects;
    const std::uint64_t allocated = header_.allocated_space;
    const std::size_t largest_tiny =
        header_.has_extended_tiny_ids()
            ? header_.id_length - 2U
            : std::min<std::size_t>(header_.id_length - 1U, FractalHeapHeader::kLargestShortTiny);
    if (object.size() <= largest_tiny) {
      insert_tiny(object, id);
    } else {
      const std::uint64_t largest_managed = std::min<std::uint64_t>(
          header_.largest_managed_object, table_.largest_direct_size - header_.direct_prefix(sizes_));
      SLAB5_TRY(object.size() <= largest_managed ? insert_managed(object, id) : insert_huge(object, id));
    }
    if (id.size() - start > header_.id_length) return heap_.damage({"its IDs are too short"});
    SLAB5_TRY(id.zeros(header_.id_length - (id.size() - start)).status());
    return store_header(header_.managed_objects != objects && header_.allocated_space == allocated &&
                        !header_.is_filtered());
  }

  Result<void> remove(const Id& id) {
    if (id.type == IdType::managed) {
      SLAB5_TRY(remove_managed(id));
    } else {
      FractalHeapHeader::Usage& usage = id.type == IdType::huge ? header_.huge : header_.tiny;
      lower_counter(usage.bytes, id.size);
      lower_counter(usage.objects, 1);
      if (id.type == IdType::huge) SLAB5_TRY(remove_huge(id));
    }
    return store_header(id.type == IdType::managed);
  }

  /// An object that comes or goes within a plain block changes only the counters.
  Result<void> store_header(bool only_counters) {
    if (kFavoursSpeed && only_counters) {
      const std::size_t offset = FractalHeapHeader::counters_offset(sizes_);
      SLAB5_TRY_ASSIGN(Encoder && out, space_.encoder(heap_.block_, offset, FractalHeapHeader::counters_size(sizes_)));
      encode_fractal_heap_counters(out, header_);
      return out.status();
    }
    SLAB5_TRY_ASSIGN(Encoder && out, space_.encoder(heap_.block_));
    encode_fractal_heap_header(out, header_);
    return out.status();
  }

 private:
  static unsigned id_start(IdType type) { return static_cast<unsigned>(type) << kIdTypeShift; }

  void insert_tiny(Bytes object, Encoder& id) {
    const std::size_t length = object.size() - 1;
    if (header_.has_extended_tiny_ids()) {
      id.u8(id_start(IdType::tiny) | length >> 8U).u8(length & 0xFFU);
    } else {
      id.u8(id_start(IdType::tiny) | length);
    }
    id.bytes(object);
    header_.tiny.bytes += object.size();
    ++header_.tiny.objects;
  }

  /// Writes to new space, through the heap's filters.
  Result<StoredHeapBytes> store(Structure kind, Bytes plain) {
    FilteredBytes filtered{Buffer<>(space_.budget())};
    if (header_.is_filtered()) {
      SLAB5_TRY_ASSIGN(filtered, space_.filter(header_.filters, plain));
    }
    const Bytes bytes = header_.is_filtered() ? filtered.bytes.span() : plain;
    SLAB5_TRY_ASSIGN(const Address address, space_.allocate(kind, bytes.size()));
    SLAB5_TRY(space_.write(kind, address, bytes));
    return StoredHeapBytes{address, bytes.size(), filtered.filter_mask};
  }

  Result<void> insert_huge(Bytes object, Encoder& id) {
    SLAB5_TRY_ASSIGN(const StoredHeapBytes stored, store(Structure::fractal_heap_huge_object, object));
    const auto encode_place = [&](Encoder& out) {
      out.address(stored.address).length(stored.size);
      if (header_.is_filtered()) out.u32(stored.filter_mask).length(object.size());
    };
    const bool direct = heap_.has_direct_huge_ids();
    const std::uint64_t position = direct ? stored.address.value : ++header_.last_huge_id;
    SLAB5_TRY_BIND(BTreeV2 && index, header_.huge_index.defined()
                                         ? heap_.open_huge_index()
                                         : BTreeV2::create(space_, heap_.huge_index_parameters()));
    SLAB5_TRY_ASSIGN(const bool is_new, index.insert(heap_.huge_key(position), [&](Encoder& record) {
      encode_place(record);
      return (direct ? record : record.length(position)).status();
    }));
    if (!is_new) return heap_.damage({"it has a huge object ", position, " already"});
    header_.huge_index = index.address();
    header_.huge.bytes += object.size();
    ++header_.huge.objects;

    id.u8(id_start(IdType::huge));
    if (direct) {
      encode_place(id);
    } else {
      id.uint(position, heap_.huge_key_width());
    }
    return {};
  }

  Result<void> remove_huge(const Id& id) {
    SLAB5_TRY_BIND(BTreeV2 && index, heap_.open_huge_index());
    SLAB5_TRY_ASSIGN(const bool found, index.remove(heap_.huge_key(id.position)));
    if (!found) return heap_.damage({"it has no huge object ", id.position});
    SLAB5_TRY(space_.release({Structure::fractal_heap_huge_object, id.huge.address, id.huge.size}));
    if (index.size() > 0) return {};
    header_.huge_index = {};
    header_.last_huge_id = 0;
    return index.walk(space_.releaser());
  }

  Result<void> insert_managed(Bytes object, Encoder& id) {
    SLAB5_TRY_ASSIGN(HeapHoles* const holes, load_holes());
    std::optional<std::uint64_t> offset = holes->take(object.size());
    if (!offset) {
      SLAB5_TRY_ASSIGN(const FreeSection room, add_direct_block(object.size()));
      holes->add(room);
      offset = holes->take(object.size());
    }
    SLAB5_TRY(write_object(*offset, object));
    lower_counter(header_.free_space, object.size());
    ++header_.managed_objects;
    id.u8(id_start(IdType::managed)).uint(*offset, table_.offset_width());
    id.uint(object.size(), header_.length_width());
    return holes->store(space_, header_);
  }

  Result<void> remove_managed(const Id& id) {
    if (!kFavoursSpeed || !heap_.is_in_last(id.position, id.size)) SLAB5_TRY(heap_.locate(id.position, id.size));
    SLAB5_TRY_ASSIGN(HeapHoles* const holes, load_holes());
    holes->add({id.position, id.size});
    header_.free_space += id.size;
    lower_counter(header_.managed_objects, 1);
    return holes->store(space_, header_);
  }

  Result<HeapHoles*> load_holes() {
    if (heap_.holes_ == nullptr) {
      auto loaded = std::make_unique<HeapHoles>();
      SLAB5_TRY(loaded->load(space_, header_));
      heap_.holes_ = std::move(loaded);
    }
    return heap_.holes_.get();
  }

  Result<void> write_object(std::uint64_t offset, Bytes object) {
    if (!header_.is_filtered()) {
      SLAB5_TRY_ASSIGN(const std::size_t start, heap_.seek(offset, object.size()));
      SLAB5_TRY_ASSIGN(const MutableBytes target, space_.modify(heap_.last_.block, start, object.size()));
      copy_bytes(object, target.data());
      return {};
    }
    SLAB5_TRY_BIND(DirectBlock && direct, heap_.locate(offset, object.size()));
    SLAB5_TRY_ASSIGN(const MutableBytes plain, heap_.unfilter_direct(direct));
    copy_bytes(object, plain.data() + (offset - direct.offset));
    SLAB5_TRY(space_.release({Structure::fractal_heap_direct_block, direct.stored.address, direct.stored.size}));
    return store_filtered(direct, plain);
  }

  Result<void> store_filtered(DirectBlock& direct, MutableBytes plain) {
    seal(heap_.direct_extent(direct).checksum, plain);
    SLAB5_TRY_ASSIGN(direct.stored, store(Structure::fractal_heap_direct_block, plain));
    return attach(direct);
  }

  void encode_entry(Encoder& out, const StoredHeapBytes& stored) const {
    out.address(stored.address);
    if (header_.is_filtered()) out.length(stored.size).u32(stored.filter_mask);
  }

  void encode_prefix(Encoder& out, const char* signature, std::uint64_t offset) const {
    out.text(signature).u8(0).address(heap_.address()).uint(offset, table_.offset_width());
  }

  /// Makes the block's parent, or the header, point to it.
  Result<void> attach(const DirectBlock& direct) {
    if (!direct.parent) {
      header_.root = direct.stored;
      return {};
    }
    SLAB5_TRY_ASSIGN(Encoder && out,
                     space_.encoder(direct.parent, heap_.entry_offset(direct.entry), header_.entry_size(sizes_)));
    encode_entry(out, direct.stored);
    return out.status();
  }

  /// Allocates the next block that has room for the object, and returns all its room.
  Result<FreeSection> add_direct_block(std::size_t object_size) {
    const std::size_t prefix = header_.direct_prefix(sizes_);
    DirectBlock direct{{}, 0, table_.starting_size};
    if (!header_.root.address.defined() && prefix + object_size <= direct.size) {
      header_.root_rows = 0;
      header_.managed_space = direct.size;
      header_.free_space = direct.size - prefix;
    } else {
      SLAB5_TRY_ASSIGN(const std::uint64_t offset, next_block_offset(prefix + object_size));
      SLAB5_TRY_ASSIGN(direct, reach(offset));
      header_.next_block_offset = direct.offset + direct.size;
    }
    header_.allocated_space += direct.size;
    SLAB5_TRY(create_direct(direct));
    return FreeSection{direct.offset + prefix, direct.size - prefix};
  }

  Result<void> create_direct(DirectBlock& direct) {
    SLAB5_TRY(check_new_block(Structure::fractal_heap_direct_block, direct.size));
    const Extent extent = heap_.direct_extent(direct);
    if (header_.is_filtered()) {
      Buffer<> plain(space_.budget());
      SLAB5_TRY(plain.assign(direct.size, {}));
      Encoder out(plain.span(), sizes_);
      encode_prefix(out, "FHDB", direct.offset);
      return store_filtered(direct, plain.span());
    }
    SLAB5_TRY_BIND(const Block& block, space_.create(extent));
    SLAB5_TRY_ASSIGN(Encoder && out, space_.encoder(block, 0, header_.block_prefix(sizes_)));
    encode_prefix(out, "FHDB", direct.offset);
    direct.stored = {block.address(), block.size()};
    return attach(direct);
  }

  /// Passes over the rows whose blocks are smaller than `size`.
  Result<std::uint64_t> next_block_offset(std::uint64_t size) const {
    std::uint64_t offset = header_.root_rows > 0 ? header_.next_block_offset : table_.starting_size;
    if (!header_.root.address.defined()) offset = 0;
    for (std::uint64_t base = 0;;) {
      const DoublingTable::Slot slot = table_.slot_at(offset - base);
      if (slot.row >= table_.most_rows()) return fail(ErrorCode::limit, {"a fractal heap is full"});
      if (slot.row >= table_.direct_rows()) {
        base += slot.offset;
      } else if (table_.block_size(slot.row) >= size) {
        return offset;
      } else {
        const std::uint64_t next_row = base + table_.row_offset(slot.row + 1);
        if (next_row <= offset || slot.row + 1 == table_.direct_rows()) {
          return heap_.damage({"no block is large enough"});
        }
        offset = next_row;
        base = 0;
      }
    }
  }

  /// The empty slot of the direct block at `offset`, with the indirect blocks that lead to it.
  Result<DirectBlock> reach(std::uint64_t offset) {
    SLAB5_TRY_BIND(IndirectBlock && parent, root_with(table_.slot_at(offset).row + 1));
    while (true) {
      const DoublingTable::Slot slot = table_.slot_at(offset - parent.offset);
      SLAB5_TRY_BIND(DirectBlock && next, heap_.child(parent, slot));
      const Address address = next.stored.address;
      if (slot.row < table_.direct_rows()) {
        if (address.defined()) return heap_.damage({"its allocation iterator points to a block in use"});
        return next;
      }
      const unsigned rows = table_.rows_of_child(slot.row);
      if (address.defined()) {
        SLAB5_TRY_ASSIGN(parent, heap_.load_indirect(address, next.offset, rows));
        continue;
      }
      SLAB5_TRY_ASSIGN(parent, create_indirect(next.offset, rows, {}));
      SLAB5_TRY(space_.store_address(next.parent, heap_.entry_offset(slot.entry), parent.block.address()));
    }
  }

  /// `entries` are its first ones, and the others are empty.
  Result<IndirectBlock> create_indirect(std::uint64_t offset, unsigned rows, Bytes entries) {
    const Extent extent = heap_.indirect_extent({}, rows);
    SLAB5_TRY(check_new_block(Structure::fractal_heap_indirect_block, extent.size));
    SLAB5_TRY_BIND(const Block& block, space_.create(extent));
    SLAB5_TRY_ASSIGN(Encoder && out, space_.encoder(block));
    encode_prefix(out, "FHIB", offset);
    for (std::uint64_t entry = 0; entry < std::uint64_t{rows} * table_.width; ++entry) {
      if (entry / table_.width < table_.direct_rows()) {
        encode_entry(out, {});
      } else {
        out.address({});
      }
    }
    SLAB5_TRY(out.status());
    SLAB5_TRY_ASSIGN(Encoder && first, space_.encoder(block, heap_.entry_offset(0), entries.size()));
    first.bytes(entries);
    return IndirectBlock{block, offset, rows};
  }

  /// The root indirect block, made or grown so that it has at least that many rows.
  Result<IndirectBlock> root_with(unsigned rows) {
    const bool has_root = header_.root.address.defined();
    GrowingEncoder entries(space_.budget(), sizes_);
    if (has_root && header_.root_rows > 0) {
      SLAB5_TRY_BIND(IndirectBlock && old, heap_.load_indirect(header_.root.address, 0, header_.root_rows));
      if (old.rows >= rows) return old;
      entries.bytes(old.block.bytes().first(old.block.size() - Checksum::size).subspan(header_.block_prefix(sizes_)));
      SLAB5_TRY(space_.release(old.block.extent()));
    } else if (has_root) {
      encode_entry(entries, header_.root);
    }
    const unsigned least = table_.starting_rows == 0 ? table_.most_rows() : table_.starting_rows;
    rows = std::max(rows, std::min(least, table_.most_rows()));
    SLAB5_TRY_ASSIGN(const Bytes kept, entries.finish());
    SLAB5_TRY_BIND(IndirectBlock && root, create_indirect(0, rows, kept));

    header_.free_space += heap_capacity(header_, sizes_, rows);
    if (has_root) header_.free_space -= heap_capacity(header_, sizes_, header_.root_rows);
    header_.managed_space = table_.row_offset(rows);
    header_.root = {root.block.address()};
    header_.root_rows = static_cast<std::uint16_t>(rows);
    return root;
  }

  FractalHeap& heap_;
  AddressSpace& space_;
  FractalHeapHeader& header_;
  const DoublingTable& table_;
  Sizes sizes_;
};

Result<FractalHeap> FractalHeap::create(AddressSpace& space, const FractalHeapParameters& parameters) {
  constexpr std::uint32_t kLargestManagedObject = 4096;
  const std::uint64_t largest_direct_size = space.sizes().length > 2 ? 64 * kKiB : 16 * kKiB;
  GrowingEncoder pipeline(space.budget(), space.sizes());
  if (!parameters.filters.empty()) encode_filter_pipeline(pipeline, parameters.filters, space.format());
  SLAB5_TRY_ASSIGN(const Bytes encoded, pipeline.finish());
  if (encoded.size() > UINT16_MAX) return fail(ErrorCode::limit, {"a heap's filter pipeline is too long"});

  FractalHeapHeader header{.id_length = parameters.id_length,
                           .pipeline_length = static_cast<std::uint16_t>(encoded.size()),
                           .largest_managed_object = kLargestManagedObject,
                           .table = {.starting_size = parameters.starting_size,
                                     .largest_direct_size = largest_direct_size,
                                     .address_bits = parameters.address_bits},
                           .filters = {parameters.filters.begin(), parameters.filters.end()}};
  const std::size_t size = header.encoded_size(space.sizes());
  SLAB5_TRY_BIND(Block && block, space.create(Structure::fractal_heap_header, size, Checksum::ending(size)));
  SLAB5_TRY_ASSIGN(Encoder && out, space.encoder(block));
  encode_fractal_heap_header(out, header);
  SLAB5_TRY(out.bytes(encoded).status());
  return FractalHeap(space, std::move(block), std::move(header));
}

Result<void> FractalHeap::insert(Bytes object, Encoder& id) {
  if (object.empty()) return damage({"an object for it is empty"});
  return Editor(*this).insert(object, id);
}

Result<void> FractalHeap::remove(Bytes id) {
  Id found;
  SLAB5_TRY(decode_id(id, found));
  return Editor(*this).remove(found);
}

bool FractalHeap::is_sparse() const {
  // The threshold is above what a heap without removals can waste, so a rebuilt heap never counts as sparse.
  constexpr std::uint64_t kSlack = 16 * kKiB;
#if SLAB5_FAVOURS_SPEED
  if (std::exchange(measured_rows_, header_.root_rows) != header_.root_rows)
    measured_capacity_ = heap_capacity(header_, sizes(), header_.root_rows);
  std::uint64_t used = measured_capacity_;
#else
  std::uint64_t used = heap_capacity(header_, sizes(), header_.root_rows);
#endif
  lower_counter(used, header_.free_space);
  return header_.allocated_space > checked_add(checked_multiply(checked_add(used, header_.huge.bytes), 3), kSlack);
}

}  // namespace slab5::internal
