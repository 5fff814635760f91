#include "lib/dataset/stored_dataset.hpp"

#include "format/base/count.hpp"
#include "format/base/memory.hpp"
#include "format/value/type_form.hpp"
#include "lib/convert/stored_parts.hpp"
#include "lib/dataset/chunked/chunked_store.hpp"
#include "lib/dataset/distant_values.hpp"
#include "lib/dataset/store/contiguous_store.hpp"
#include "lib/dataset/store/external_store.hpp"
#include "lib/dataset/store/fill.hpp"
#include "lib/dataset/virtual/virtual_store.hpp"
#include "lib/driver/system.hpp"

namespace slab5::internal {

#if SLAB5_WRITE
namespace {

/// libhdf5 fills new space for variable-length values. For references alone it does so only if the dataset has a fill
/// value, and stale bytes may look like any heap id.
bool owns_heap_objects(DatasetContext& context, const DatasetDescription& description) {
  if (!points_elsewhere(description.type)) return false;
  if (description.type.has_variable_parts()) return true;
  return description.type.has_references() &&
         (!description.fill().empty() || context.filled_references().contains(description.header));
}

}  // namespace
#endif

StoredDataset::StoredDataset(DatasetContext& context) : context_(context), description_(context.budget()) {}

Result<std::unique_ptr<StoredDataset>> StoredDataset::open(DatasetContext& context, const ObjectHeader& header) {
  // A write of elements need not pass through the header, which would refuse it.
  if (context.storage().writable()) SLAB5_TRY(header.check_editable());
  std::unique_ptr<StoredDataset> dataset(new StoredDataset(context));
  SLAB5_TRY(dataset->description_.decode(header));
  SLAB5_TRY(dataset->open_store(header));
  return dataset;
}

Result<void> StoredDataset::open_store(const ObjectHeader& header, bool refreshes) {
  chunks_ = nullptr;
  mappings_ = nullptr;
#if SLAB5_WRITE
  description_.owns_heap_objects = owns_heap_objects(context_, description_);
#endif
  const auto open_layout = [&]() -> Result<std::unique_ptr<ElementStore>> {
    switch (description_.layout.layout) {
      case Layout::compact: SLAB5_NEEDS(contiguous_layout); return open_compact_store(context_, description_);
      case Layout::chunked: {
        SLAB5_TRY_ASSIGN(std::unique_ptr<ChunkedStore> store, ChunkedStore::open(context_, description_));
        chunks_ = store.get();
        return std::unique_ptr<ElementStore>(std::move(store));
      }
      case Layout::virtual_dataset: {
        SLAB5_NEEDS(other_files);
        if (!kHasFileSystem) return no_file_system();
        SLAB5_TRY_ASSIGN(std::unique_ptr<VirtualStore> store, VirtualStore::open(context_, description_));
        mappings_ = store.get();
        return std::unique_ptr<ElementStore>(std::move(store));
      }
      case Layout::contiguous: break;
    }
    if (!header.has(MessageType::external_files)) {
      SLAB5_NEEDS(contiguous_layout);
      return open_contiguous_store(context_, description_);
    }
    if (const RawFileChoice& chosen = context_.options().external.raw_files)
      return chosen->open_store(context_, description_, header);
    SLAB5_NEEDS(other_files);
    return kHasFileSystem ? open_external_store(context_, description_, header) : no_file_system();
  };
  SLAB5_TRY_ASSIGN(store_, open_layout());
  return refreshes ? store_->refresh() : Result<void>();
}

Result<void> StoredDataset::reload(const ObjectHeader& header) {
  DatasetDescription other(context_.budget());
  SLAB5_TRY(other.decode(header));
  other.virtual_view = description_.virtual_view;
  // The old store stays until there is a new one, and then finds its own description again.
  std::unique_ptr<ElementStore> old_store = std::move(store_);
  ChunkedStore* const old_chunks = chunks_;
  const VirtualStore* const old_mappings = mappings_;
  std::swap(description_, other);
  if (Result<void> opened = open_store(header); !opened) {
    store_ = std::move(old_store);
    chunks_ = old_chunks;
    mappings_ = old_mappings;
    std::swap(description_, other);
    return opened;
  }
  edit_.reset();
  shape_change_ = {};
  return {};
}

bool StoredDataset::is_dirty() const {
#if SLAB5_WRITE
  if (chunks_ != nullptr && chunks_->is_dirty()) return true;
#endif
  return shape_change_.is_dirty;
}

Result<const ChunkedStore*> StoredDataset::chunked() const {
  if (chunks_ == nullptr) return fail(ErrorCode::wrong_type, {"the dataset is not chunked"});
  return chunks_;
}

Result<DatasetOptions> StoredDataset::options() const {
  const LayoutMessage& layout = description_.layout;
  DatasetOptions options{.shape = dataspace().shape,
                         .max_shape = dataspace().max_shape,
                         .chunks = layout.chunk_shape,
                         .filters = description_.filters,
                         .layout = layout.layout,
                         .is_null = dataspace().is_null,
                         .allocation_time = description_.allocation_time,
                         .fill_time = description_.fill_time,
                         .undefined_fill = description_.undefined_fill,
                         .unfiltered_edge_chunks = layout.unfiltered_edge_chunks};
  SLAB5_TRY(Memory::require(2 * description_.fill_value.size()));
  SLAB5_TRY_ASSIGN(options.fill, read_fill_value(context_, description_));
  SLAB5_TRY_ASSIGN(options.datatype, memory_form(description_.type));
  SLAB5_TRY_ASSIGN(const ObjectHeader& header, ObjectHeader::open(context_.storage(), address()));
  options.track_order = header.attribute_policy().track_order;
  if (header.attribute_policy() != StoragePolicy{options.track_order, options.track_order})
    options.object.attribute_storage = header.attribute_policy();
  SLAB5_TRY(store_->describe(options));
  return options;
}

Result<void> StoredDataset::place(std::size_t bytes, const Datatype& type, std::uint64_t count,
                                  const TransferOptions& options,
                                  FunctionRef<Result<void>(const Placement&)> transfer) const {
  SLAB5_TRY(options.memory_shape.check("memory shape"));
  SLAB5_TRY(options.memory.check());
  if (!selects_in_memory(options)) {
    SLAB5_TRY(check_buffer_size(bytes, type, count, "the selection"));
    return transfer(Placement(context_.budget()));
  }
  SLAB5_NEEDS(scattered_selections);
  const Dataspace buffer{options.memory_shape.empty() ? Shape{bytes / type.size()} : options.memory_shape};
  SLAB5_TRY(check_buffer_size(bytes, type, buffer.element_count(), "the memory shape"));
  const Result<Region> region = Region::select(options.memory, buffer);
  if (!region) return region.error().within("in memory");
  if (region->size() != count) {
    return fail(ErrorCode::invalid_argument, {"the selection in memory has ", Count{region->size(), "element"},
                                              ", but that in the file has ", count});
  }
  SLAB5_TRY_BIND(const Placement& placement, Placement::make(*region, context_.budget()));
  return transfer(placement);
}

Result<void> StoredDataset::read(const Elements& target, const Selection& selection,
                                 const TransferOptions& options) const {
  // A small dataset is mostly read whole, and then planning would take longer than the read.
  const Address address = description_.layout.address;
  if (is_one_piece_of(target.bytes.size()) && target.type == description_.type &&
      target.bytes.size() <= context_.window_size() && address.defined() && !store_->is_external() &&
      selection.kind() == Selection::Kind::all && !selects_in_memory(options)) {
    return context_.storage().read(Structure::raw_data, address, target.bytes);
  }
  SLAB5_TRY(store_->status());
#if SLAB5_FAVOURS_SPEED
  if (const std::optional<Rectangle> rectangle = Rectangle::select(selection, dataspace().shape);
      rectangle && !selects_in_memory(options) &&
      checked_multiply(rectangle->size(), target.type.size()) == target.bytes.size())
    return read(*rectangle, selection, target, options.overflow);
#endif
  const Result<Region> region = Region::select(selection, dataspace());
  if (!region) return region.error();
  return place(target.bytes.size(), target.type, region->size(), options, [&](const Placement& placement) {
    return read(*region, {target, placement, options.overflow});
  });
}

template <class Work>
Result<void> StoredDataset::with_transfer(std::uint64_t count, const Destination& destination, Work work) const {
  SLAB5_TRY_BIND(const Converter& converter,
                 Converter::for_reading(description_.type, destination.elements.type, destination.overflow));
  if (count == 0) return {};
  ConversionContext conversion(context_.heap(), destination.elements.arena);
  conversion.prepare(count, destination.arena_room);
  return work(ReadTransfer(destination, converter, conversion));
}

Result<void> StoredDataset::read(const Region& region, const Destination& destination) const {
  return with_transfer(region.size(), destination,
                       [&](const ReadTransfer& transfer) { return read(region, transfer); });
}

Result<void> StoredDataset::read(const Region& region, const ReadTransfer& transfer) const {
  const bool has_distant_heaps = context_.storage().prefetcher() != nullptr && region.size() > 1 &&
                                 points_elsewhere(transfer.destination().elements.type) && mappings_ == nullptr;
  if (has_distant_heaps) return read_distant_values(context_, description_, *store_, region, transfer);
#if SLAB5_FAVOURS_SPEED
  if (const ChunkCache::Pin kept = kept_array(); kept && region.extent() == dataspace().shape)
    return transfer.deliver(kept->bytes().data(), 0, region);
#endif
  return store_->read(region, transfer);
}

#if SLAB5_FAVOURS_SPEED
ChunkCache::Pin StoredDataset::kept_array() const {
  KeptArray& kept = store_->kept();
  if (ChunkCache::Pin array = kept.find(); array || !kept.is_due()) return array;
#if SLAB5_WRITE
  // These elements may change without another call of start_logging().
  if (is_dirty() || (context_.storage().writable() && store_->is_logging())) return nullptr;
#endif
  return kept.load([&](const Region& all, const ReadTransfer& copy) { return store_->read(all, copy); });
}

Result<void> StoredDataset::read(const Rectangle& rectangle, const Selection& selection, const Elements& target,
                                 Overflow overflow) const {
  const Placement packed(context_.budget());
  return with_transfer(rectangle.size(), {target, packed, overflow}, [&](const ReadTransfer& transfer) -> Result<void> {
    if (const ChunkCache::Pin kept = kept_array())
      return transfer.deliver(kept->bytes().data(), 0, rectangle.runs_in(dataspace().shape));
    // Strings would be read twice if the short cut gave up halfway, and those of a distant file one by one.
    if (rectangle.size() == 1 || !points_elsewhere(target.type)) {
      SLAB5_TRY_ASSIGN(const bool is_done, store_->read_rectangle(rectangle, transfer));
      if (is_done) return {};
    }
    const Result<Region> region = Region::select(selection, dataspace());
    return region ? read(*region, transfer) : region.error();
  });
}
#endif

Result<void> StoredDataset::read_fill(const Region& region, const Destination& destination) const {
  SLAB5_NEEDS(other_files);
  return with_transfer(region.size(), destination,
                       [&](const ReadTransfer& transfer) { return transfer.fill(description_.fill(), region); });
}

Result<void> StoredDataset::scan(ElementVisitor visit) const {
  if (!points_elsewhere(description_.type)) return {};
  if (!description_.fill_value.empty()) SLAB5_TRY(visit(description_.fill_value.span()));
  return store_->scan(visit);
}

}  // namespace slab5::internal
