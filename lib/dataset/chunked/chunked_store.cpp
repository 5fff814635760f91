#include "lib/dataset/chunked/chunked_store.hpp"

namespace slab5::internal {

Result<std::unique_ptr<ChunkedStore>> ChunkedStore::open(DatasetContext& context, DatasetDescription& description) {
  const LayoutMessage& layout = description.layout;
  if (layout.chunk_shape.empty() || layout.chunk_shape.rank() != description.dataspace.rank()) {
    return damaged(Structure::object_header, description.header,
                   {"the chunk shape ", layout.chunk_shape, " does not suit the shape ", description.dataspace.shape});
  }
  // When libhdf5 shrinks a dataset of one chunk to nothing, it frees the chunk but leaves its address in the file.
  if (SLAB5_WRITE && kHas<Feature::v110_format> && layout.index == ChunkIndexKind::single_chunk &&
      description.dataspace.element_count() == 0 && context.storage().writable()) {
    description.layout.address = {};
  }
  auto store = std::make_unique<ChunkedStore>(context, description);
  SLAB5_TRY(store->index());
  return store;
}

ChunkedStore::ChunkedStore(DatasetContext& context, DatasetDescription& description)
    : ElementStore(context, description),
      pipeline_(context.codecs(), description.filters),
      chunk_size_(description.layout.chunk_size()),
      index_(ChunkIndex::open(context.storage(), description.layout, description.dataspace, is_filtered())) {}

Result<const ChunkIndex*> ChunkedStore::index() const {
  if (!index_) return index_.error();
  return index_->get();
}

bool ChunkedStore::is_scanned(const Partition& partition, const Region& region, Repeats& repeats) const {
  // The requests so far should have cost a fair part of what moving the whole chunks does.
  constexpr std::uint64_t kFewestRepeats = 2;
  constexpr std::uint64_t kBytesForARepeat = 64 * kKiB;
  const Storage& storage = context_.storage();
  if (!region.is_pattern() || is_filtered() || storage.is_swmr() || !storage.costs().buffers_raw_data) return false;
  Shape first = chunk_shape();
  if (!partition.locate(0, first)) return false;
  const std::size_t here = repeats.note(first, partition.size());
  // A scan does in the next chunks what it did in the last.
  const std::size_t count = std::max(here, repeats.count_before());
  if (count == 0) return false;
  const Region part = partition.part(0, first);
  const Hull hull = part.hull();
  const std::size_t size = description_.layout.element_size;
  const bool moves_most =
      cost_of_reading(context_, part.size(), hull, size) > chunk_size_ / 2 + part.size() * size && hull.runs > 1;
  if (!moves_most && count < kFewestRepeats + chunk_size_ / kBytesForARepeat) return false;
  return part.size() * size / hull.runs <= context_.bytes_per_request() &&
         partition.size() <= context_.budget().share(share::kCleanChunks) / checked_add(chunk_size_, kKiB);
}

Error ChunkedStore::in_chunk(ChunkPosition position, const Error& error) const {
  if (kHasStaticErrors) return error;
  return within(error, {"chunk ", grid().offset(position)});
}

Error ChunkedStore::of_chunk(ChunkPosition position, const Error& error) const {
  return reworded(error, {"chunk ", grid().offset(position), " ", error.message()});
}

Result<void> ChunkedStore::decode(ChunkPosition position, const Shape& extent, const ChunkRecord& record, Bytes stored,
                                  MutableBytes plain, bool* was_cut) const {
  const std::uint32_t mask = skips_filters(position, extent) ? ~std::uint32_t{0} : record.filter_mask;
  const Result<std::size_t> size = pipeline_.decode_at_most(stored, mask, plain);
  if (!size) return of_chunk(position, size.error());
  if (*size == plain.size()) return {};
  if (!is_cut_to_extent(description_.layout, extent, position, *size)) {
    return of_chunk(position, wrong_decoded_size(*size, plain.size()));
  }
  // Copies of a fill value that points to the heap would share its objects.
  repeat_element(points_elsewhere(description_.type) ? Bytes() : description_.fill(), plain.subspan(*size));
  if (was_cut != nullptr) *was_cut = true;
  return {};
}

Result<void> ChunkedStore::load(ChunkPosition position, const Shape& extent, const ChunkRecord& record,
                                MutableBytes plain, Buffer<>& spare, bool* was_cut) const {
  if (is_plain(record)) {
    const Result<void> loaded = bytes_at(record.address).read(0, plain);
    return loaded ? loaded : in_chunk(position, loaded.error());
  }
  // Without filters, this is a chunk that is cut to the extent.
  SLAB5_NEEDS(filters);
  const Result<Bytes> stored = bytes_at(record.address).fetch(0, record.size, spare);
  if (!stored) return in_chunk(position, stored.error());
  return decode(position, extent, record, *stored, plain, was_cut);
}

Result<void> ChunkedStore::for_each_chunk(ChunkVisitor visit) const {
  SLAB5_TRY_ASSIGN(const ChunkIndex* const chunks, index());
  return chunks->for_each(visit);
}

Result<void> ChunkedStore::for_each_used_chunk(
    FunctionRef<Result<void>(ChunkPosition, const ChunkRecord&)> visit) const {
  return for_each_chunk([&](ChunkPosition position, const ChunkRecord& record) -> Result<Step> {
    if (grid().elements_within(position, shape()) > 0) SLAB5_TRY(visit(position, record));
    return Step::proceed;
  });
}

Result<std::uint64_t> ChunkedStore::stored_size() const {
  SLAB5_NEEDS(chunk_walks);
  std::uint64_t total = 0;
  // An implicit index has a place for each chunk of the maximum shape. As in libhdf5, those past the extent do not
  // count.
  const bool is_implicit = description_.layout.index == ChunkIndexKind::implicit;
  SLAB5_TRY(for_each_chunk([&](ChunkPosition position, const ChunkRecord& record) -> Result<Step> {
    if (!is_implicit || grid().elements_within(position, shape()) != 0) total = checked_add(total, record.size);
    return Step::proceed;
  }));
  return total;
}

Result<void> ChunkedStore::map_allocation(AllocationMap& map) const {
  const Region whole(shape());
  return for_each_used_chunk([&](ChunkPosition position, const ChunkRecord& /*record*/) {
    const Shape first = grid().offset(position);
    Region chunk = whole;
    for (std::size_t axis = 0; axis < first.rank(); ++axis) {
      chunk.clip(axis, first[axis], checked_add(first[axis], chunk_shape()[axis]));
    }
    return map.add(chunk, true);
  });
}

Result<void> ChunkedStore::walk(ExtentVisitor visit) const {
  SLAB5_NEEDS(chunk_walks);
  // The chunks come first, since the visitor may release the index that leads to them.
  SLAB5_TRY(for_each_chunk([&](ChunkPosition, const ChunkRecord& record) -> Result<Step> {
    SLAB5_TRY(visit({Structure::chunk, record.address, record.size}));
    return Step::proceed;
  }));
  return (*index_)->walk(visit);
}

Result<void> ChunkedStore::scan(ElementVisitor visit) const {
  SLAB5_NEEDS(variable_length);
  for (CachedChunk* chunk = cached_.dirty.first(); chunk != nullptr; chunk = ChunkQueue::next(*chunk)) {
    SLAB5_TRY(visit(chunk->bytes()));
  }
  return for_each_used_chunk([&](ChunkPosition position, const ChunkRecord& record) {
    const ChunkCache::Pin cached = context_.cache().find(cached_, position);
    return cached && cached->is_dirty() ? Result<void>() : scan_chunk(position, record, visit);
  });
}

Result<void> ChunkedStore::scan_chunk(ChunkPosition position, const ChunkRecord& record, ElementVisitor visit) const {
  if (!is_filtered() && !is_cut_to_extent(description_.layout, shape(), position, record.size)) {
    SLAB5_TRY(check_unfiltered_chunk(record, chunk_size_));
    return scan_array(context_, bytes_at(record.address), chunk_size_, description_.type.size(), visit);
  }
  Scratch scratch(context_.budget());
  SLAB5_TRY(scratch.plain.resize(chunk_size_));
  SLAB5_TRY(load(position, record, scratch.plain.span(), scratch.stored));
  return visit(scratch.plain.span());
}

Result<Shape> ChunkedStore::position_of(const Shape& offset) const {
  SLAB5_TRY(offset.check("chunk offset"));
  if (offset.rank() != shape().rank() || !std::equal(offset.begin(), offset.end(), shape().begin(), std::less())) {
    return fail(ErrorCode::out_of_range, {"the chunk offset ", offset, " is outside the shape ", shape()});
  }
  const Shape position = grid().size(offset);
  if (grid().offset(position) == offset) return position;
  return fail(ErrorCode::invalid_argument,
              {"the offset ", offset, " is no multiple of the chunk shape ", chunk_shape()});
}

Result<ChunkRecord> ChunkedStore::find_stored(const Shape& offset) const {
  SLAB5_TRY_ASSIGN(const Shape& position, position_of(offset));
  SLAB5_TRY_ASSIGN(const ChunkIndex* const chunks, index());
  SLAB5_TRY_ASSIGN(const ChunkRecord record, chunks->find_chunk(position));
  if (!record.address.defined()) return fail(ErrorCode::not_found, {"chunk ", offset, " has not been written"});
  const Result<void> bounded = context_.storage().check_bounds({Structure::chunk, record.address, record.size});
  if (!bounded) return in_chunk(position, bounded.error());
  return record;
}

Result<ChunkRecord> ChunkedStore::RecordLookup::find(std::uint64_t part, const Shape& position) {
  if (!kFavoursSpeed) return index_.find_chunk(position);
  if (part - first_ >= count_) {
    first_ = part;
    count_ = 0;
    const std::uint64_t end = std::min(end_, part + kCapacity);
    for (Shape next = position;;) {
      const auto count =
          static_cast<std::size_t>(std::min(partition_.neighbours(first_ + count_), end - first_ - count_));
      SLAB5_TRY(index_.find_run(next, std::span(records_).subspan(count_, count)));
      count_ += count;
      if (first_ + count_ == end || !partition_.locate(first_ + count_, next)) break;
    }
  }
  return records_[static_cast<std::size_t>(part - first_)];
}

}  // namespace slab5::internal
