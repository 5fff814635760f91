#include "lib/copy/element_copy.hpp"

#include "format/base/sort.hpp"
#include "format/value/type_form.hpp"
#include "lib/convert/stored_parts.hpp"
#include "lib/dataset/batches.hpp"
#include "lib/dataset/chunked/chunk_batch.hpp"

namespace slab5::internal {
namespace {

bool keeps_elements_elsewhere(const DatasetOptions& options) {
  return options.layout == Layout::virtual_dataset || !options.external_files.empty();
}

/// The options that say where a virtual or an external dataset's elements are.
Result<DatasetOptions> storage_options(const StoredDataset& dataset) {
  DatasetOptions options{.layout = dataset.description().layout.layout};
  SLAB5_TRY(dataset.store().describe(options));
  return options;
}

/// Whether their chunks have the same bytes before the filters.
bool has_same_chunks(const DatasetDescription& from, const DatasetDescription& to) {
  return from.layout.layout == Layout::chunked && from.layout.chunk_shape == to.layout.chunk_shape &&
         from.type == to.type && !points_elsewhere(from.type);
}

bool has_same_filters(const DatasetDescription& from, const DatasetDescription& to) {
  return from.filters == to.filters && from.layout.unfiltered_edge_chunks == to.layout.unfiltered_edge_chunks;
}

/// Passes stored chunks on unchanged, gathering neighbours along the last axis into one write and one index edit.
class ChunkRunCopier {
 public:
  ChunkRunCopier(const ElementCopy& copy, ChunkedStore& target)
      : copy_(copy), target_(target), records_(copy.target.context().budget()), bytes_(records_.budget()) {}

  Result<void> add(ChunkPosition position, const ChunkRecord& record) {
    SLAB5_TRY(copy_.source.context().storage().check_bounds({Structure::chunk, record.address, record.size}));
    const bool follows = !records_.empty() && position.back() == first_[first_.rank() - 1] + records_.size() &&
                         std::equal(position.begin(), position.end() - 1, first_.begin());
    const std::uint64_t size = size_ + record.size + records_.size() * sizeof record;
    if (!follows || size > records_.budget().share(share::kCopiedChunks)) {
      SLAB5_TRY(flush());
      first_ = position;
    }
    size_ += record.size;
    return records_.push_back(record);
  }

  Result<void> flush() {
    if (records_.empty()) return {};
    SLAB5_TRY(bytes_.resize(size_));
    MutableBytes rest = bytes_.span();
    for (const ChunkRecord* next = records_.begin(); next != records_.end();) {
      const Address start = next->address;
      std::size_t size = 0;
      for (; next != records_.end() && next->address == start + size; ++next)
        size += static_cast<std::size_t>(next->size);
      SLAB5_TRY(copy_.source.context().storage().read(Structure::chunk, start, rest.first(size)));
      rest = rest.subspan(size);
    }
    SLAB5_TRY(target_.write_chunks(first_, records_.span(), bytes_.span()));
    records_.clear();
    return copy_.progress(std::exchange(size_, 0));
  }

 private:
  const ElementCopy& copy_;
  ChunkedStore& target_;
  Shape first_;
  Buffer<ChunkRecord> records_;
  Buffer<> bytes_;
  std::uint64_t size_ = 0;
};

/// A tile is a chunk of the target, or one element if that has no chunks.
class ElementCopier {
 public:
  ElementCopier(const ElementCopy& copy, const Datatype& memory_type)
      : copy_(copy),
        from_(copy.source.description()),
        to_(copy.target.description()),
        budget_(copy.target.context().budget()),
        batches_(from_, budget_, memory_type, Overflow::error, share::kCopiedBatch),
        tile_(to_.layout.chunk_shape.empty() ? Shape::filled(extent().rank(), 1) : to_.layout.chunk_shape),
        grid_(ChunkGrid(tile_).size(extent())),
        most_tiles_(budget_.share(share::kCopiedElements) /
                    checked_multiply(tile_.element_count(), memory_type.size())) {}

  /// `keeps_gaps` says that the two read alike where nothing is stored.
  Result<void> run(bool keeps_gaps) {
    if (keeps_gaps && has_same_chunks(from_, to_)) {
      SLAB5_TRY_ASSIGN(ChunkedStore* const target, copy_.target.edit_chunks());
      if (has_same_filters(from_, to_)) return copy_stored_chunks(*target);
      // Chunks that are allocated already are written in place, and vast ones in pieces.
      if (!to_.layout.address.defined() && ChunkBatch::capacity(*target) > 1) return recode_chunks(*target);
    }
    if (keeps_gaps && from_.layout.layout == Layout::chunked) {
      if (!from_.layout.address.defined()) return {};
      if (to_.layout.layout == Layout::chunked) return copy_written_tiles();
    }
    return to_.layout.layout == Layout::chunked ? copy_tiles(0, grid_.element_count()) : copy_region(Region(extent()));
  }

 private:
  [[nodiscard]] const Shape& extent() const { return from_.dataspace.shape; }

  Result<void> for_each_source_chunk(FunctionRef<Result<void>(ChunkPosition, const ChunkRecord&)> visit) const {
    SLAB5_TRY_ASSIGN(const ChunkedStore* const chunks, copy_.source.chunked());
    return chunks->for_each_used_chunk(visit);
  }

  Result<void> copy_stored_chunks(ChunkedStore& target) {
    ChunkRunCopier run(copy_, target);
    SLAB5_TRY_ASSIGN(const ChunkedStore* const source, copy_.source.chunked());
    SLAB5_TRY(for_each_source_chunk([&](ChunkPosition at, const ChunkRecord& record) -> Result<void> {
      if (!from_.filters.empty() || record.size >= from_.layout.chunk_size()) return run.add(at, record);
      // It is cut to the extent, which the target's index may have no way to say.
      Scratch scratch(budget_);
      SLAB5_TRY(scratch.plain.resize(from_.layout.chunk_size()));
      SLAB5_TRY(source->load(at, record, scratch.plain.span(), scratch.stored));
      return target.write_chunk(source->grid().offset(at), scratch.plain.span(), 0);
    }));
    return run.flush();
  }

  /// Each chunk goes from one pipeline straight into the other, while those before it are written.
  Result<void> recode_chunks(ChunkedStore& target) {
    SLAB5_TRY_ASSIGN(const ChunkedStore* const source, copy_.source.chunked());
    const auto decode = [&](ChunkPosition position, const ChunkBatch::Order& order, MutableBytes room,
                            Buffer<>& spare) -> Result<Bytes> {
      SLAB5_TRY(source->load(position, order.base, room, spare));
      return Bytes(room);
    };
    const bool is_foreign = &copy_.source.context() != &copy_.target.context();
    ChunkBatch batch(target, true, decode);
    SLAB5_TRY(for_each_source_chunk([&](ChunkPosition position, const ChunkRecord& record) -> Result<void> {
      SLAB5_TRY(batch.add(position, {.base = record, .base_is_foreign = is_foreign}));
      return copy_.progress(record.size);
    }));
    return batch.finish();
  }

  /// The target's chunks that a stored chunk of the source overlaps, by their row-major numbers.
  Result<void> copy_written_tiles() {
    Buffer<Run> rows(budget_);
    SLAB5_TRY(for_each_source_chunk([&](ChunkPosition position, const ChunkRecord& /*record*/) {
      const Shape offset = ChunkGrid(from_.layout.chunk_shape).offset(position);
      Region tiles(grid_);
      for (std::size_t axis = 0; axis < offset.rank(); ++axis) {
        const std::uint64_t end = checked_add(offset[axis], from_.layout.chunk_shape[axis]);
        tiles.clip(axis, offset[axis] / tile_[axis], divide_up(end, tile_[axis]));
      }
      return tiles.for_each(one_by_one([&](const Runs& run) { return add_tiles(rows, run.offset, run.length); }));
    }));
    join_tiles(rows);
    for (const Run& row : rows) SLAB5_TRY(copy_tiles(row.offset, row.offset + row.length));
    return {};
  }

  /// Joins before the list grows, so that its size follows the gaps and not the chunks.
  static Result<void> add_tiles(Buffer<Run>& rows, std::uint64_t first, std::uint64_t count) {
    if (rows.size() == rows.capacity()) {
      join_tiles(rows);
      SLAB5_TRY(rows.make_room(rows.size()));
    }
    return rows.push_back({first, 0, count, 0});
  }

  static void join_tiles(Buffer<Run>& rows) {
    sort_items(rows, [](const Run& left, const Run& right) { return left.offset < right.offset; });
    std::size_t kept = 0;
    for (const Run& row : rows) {
      Run* const last = kept > 0 ? &rows[kept - 1] : nullptr;
      if (last != nullptr && row.offset <= last->offset + last->length) {
        last->length = std::max(last->length, row.offset + row.length - last->offset);
      } else {
        rows[kept++] = row;
      }
    }
    rows.truncate(kept);
  }

  /// Copies several whole chunks of the target at a time, so that each is encoded once and they share the threads.
  Result<void> copy_tiles(std::uint64_t first, std::uint64_t end) {
    const Region grid(grid_);
    while (first < end) {
      const Region tiles = grid.slice(first, std::clamp<std::uint64_t>(most_tiles_, 1, end - first));
      Region box(extent());
      for (std::size_t at = 0; at < box.rank(); ++at) {
        const Axis& axis = tiles.axes()[at];
        box.clip(at, axis.start * tile_[at], checked_multiply(axis.last() + 1, tile_[at]));
      }
      box.number_row_major();
      SLAB5_TRY(copy_region(box));
      first += tiles.size();
    }
    return {};
  }

  Result<void> copy_region(const Region& region) {
    const auto pass = [this](const Region& batch, const Destination& buffer) -> Result<void> {
      SLAB5_TRY(copy_.source.read(batch, buffer));
      if (points_elsewhere(from_.type)) SLAB5_TRY(copy_.prepare(buffer.elements));
      const ConstElements elements{buffer.elements.type, buffer.elements.bytes};
      SLAB5_TRY(copy_.target.write(batch, {elements, buffer.placement, Overflow::error}));
      return copy_.target.write_back(WriteBack::complete_chunks);
    };
    return batches_.run(region, pass, [this](const Elements& batch) { return copy_.progress(batch.bytes.size()); });
  }

  const ElementCopy& copy_;
  const DatasetDescription& from_;
  const DatasetDescription& to_;
  Budget& budget_;
  Batches batches_;
  Shape tile_;
  Shape grid_;
  std::uint64_t most_tiles_;
};

}  // namespace

Result<void> copy_elements(const ElementCopy& copy, bool has_same_fill) {
  const DatasetDescription& from = copy.source.description();
  SLAB5_TRY_ASSIGN(const DatasetOptions& old_place, storage_options(copy.source));
  SLAB5_TRY_ASSIGN(const DatasetOptions& new_place, storage_options(copy.target));
  const bool is_elsewhere = keeps_elements_elsewhere(old_place);
  if (new_place.layout == Layout::virtual_dataset && old_place.layout == new_place.layout) return {};
  if (!old_place.external_files.empty() && old_place.external_files == new_place.external_files) return {};
  SLAB5_TRY(copy.source.store().status());
  if (from.dataspace.element_count() == 0) return {};

  const bool keeps_gaps = has_same_fill && !is_elsewhere && !keeps_elements_elsewhere(new_place);
  if (keeps_gaps && from.layout.layout == Layout::contiguous && !from.layout.address.defined()) return {};
  SLAB5_TRY_ASSIGN(const Datatype& memory_type, memory_form(from.type));
  return ElementCopier(copy, memory_type).run(keeps_gaps);
}

}  // namespace slab5::internal
