// One open dataset: its description, its layout, and the changes that the file does not have yet.
#pragma once

#include <memory>
#include <optional>

#include "lib/dataset/store/element_store.hpp"
#include "lib/dataset/store/other_files.hpp"

namespace slab5::internal {

/// How a dataset that is made for a copy differs. It also leaves the sources of its mappings unopened.
struct CopyTraits {
  /// The chunk shape and the filters are those of a stored dataset, and are taken as they are.
  bool keeps_chunks = false;
  /// The filters are those of a stored dataset, though they may have to be configured for other chunks.
  bool keeps_filters = false;
  bool skips_unsuitable_filters = false;
  /// So that early allocation need not fill them first.
  bool writes_every_chunk = false;
  /// Bytes of the header messages that will be added.
  std::uint32_t header_room = 0;
};

/// What a new dataset is made from.
struct NewDataset {
  /// In memory form. The committed datatype, or else that of the options, comes before it.
  const Datatype& element_type;
  const DatasetOptions& options;
  /// Counts unless the options have a shape.
  const Shape* shape = nullptr;
  /// All its elements, if they are known.
  const ConstElements* elements = nullptr;
  /// The header of the options' committed type. The caller raises its link count.
  Address committed_type{};
  const CopyTraits* copy = nullptr;
  /// As in Source.
  const detail::Pieces<std::byte>* pieces = nullptr;
};

inline bool selects_in_memory(const TransferOptions& options) {
  return !options.memory_shape.empty() || options.memory.kind() != Selection::Kind::all;
}

#if SLAB5_WRITE
/// Where an append goes.
struct Appendix {
  std::size_t axis = 0;
  std::uint64_t slices = 0;
};

/// An error unless `source` holds whole slices that the dataspace can take.
Result<Appendix> measure_appendix(const Dataspace& space, const ConstElements& source);
#endif

/// There must be at most one for a header, and it must not outlive its context. Const calls are safe from many
/// threads. The others run alone, within a transaction.
///
/// Appends, partial chunks and a new shape stay in memory until write_back(); the dataset is *dirty* meanwhile, and
/// loses those changes if it is destroyed.
class StoredDataset final : public SourceDataset {
 public:
  static Result<std::unique_ptr<StoredDataset>> open(DatasetContext& context, const ObjectHeader& header);
  StoredDataset(const StoredDataset&) = delete;
  StoredDataset& operator=(const StoredDataset&) = delete;

  [[nodiscard]] DatasetContext& context() const { return context_; }
  [[nodiscard]] Address address() const { return description_.header; }
  [[nodiscard]] const DatasetDescription& description() const { return description_; }
  [[nodiscard]] const Dataspace& dataspace() const override { return description_.dataspace; }
  [[nodiscard]] const ElementStore& store() const override { return *store_; }
  [[nodiscard]] const ChunkedStore* chunked_store() const override { return chunks_; }
  [[nodiscard]] const VirtualStore* virtual_store() const override { return mappings_; }
  /// An error for any other layout.
  Result<const ChunkedStore*> chunked() const;
  /// All but `committed_type`, which needs a handle.
  Result<DatasetOptions> options() const;

  Result<void> read(const Elements& target, const Selection& selection, const TransferOptions& options) const;
  Result<void> read(const Region& region, const Destination& destination) const override;
  Result<void> read_fill(const Region& region, const Destination& destination) const override;
  /// Checks the caller's buffer against the selection, and runs `transfer` with the places of its elements.
  Result<void> place(std::size_t bytes, const Datatype& type, std::uint64_t count, const TransferOptions& options,
                     FunctionRef<Result<void>(const Placement&)> transfer) const;
  /// The same, from a selection that is still to be checked.
  template <class Transfer>
  Result<void> select_and_place(std::size_t bytes, const Datatype& type, const Selection& selection,
                                const TransferOptions& options, Transfer transfer) const {
    SLAB5_TRY(store_->status());
    const Result<Region> region = Region::select(selection, dataspace());
    if (!region) return region.error();
    return place(bytes, type, region->size(), options,
                 [&](const Placement& placement) { return transfer(*region, placement); });
  }

  /// The extents of the index and the elements. The dataset must not be dirty.
  Result<void> walk(ExtentVisitor visit) const { return store_->walk(visit); }
  /// If the type points_elsewhere(): the fill value and every element that is kept, for visit_stored_parts().
  Result<void> scan(ElementVisitor visit) const;

  /// Drops all that it has in memory, dirty or not, and reads the header again. It runs alone, and outside any call
  /// that has run log_changes(). After a failure it is as before.
  Result<void> reload(const ObjectHeader& header);
  /// reload(), unless it is dirty.
  Result<void> refresh(const ObjectHeader& header) { return is_dirty() ? Result<void>() : reload(header); }
  /// It counts from the next refresh().
  void set_virtual_view(const VirtualView& view) { description_.virtual_view = view; }
  [[nodiscard]] bool is_dirty() const override;

#if SLAB5_WRITE
  /// The header has a link count of 1, and room for a few small attributes.
  static Result<std::unique_ptr<StoredDataset>> create(DatasetContext& context, const NewDataset& dataset);

  /// From now to the end of the running call, its changes in memory go into the undo log. The caller keeps it alive for
  /// that long. Without this it must be destroyed if the call fails, which suits one that only the call knows.
  Result<void> log_changes();

  Result<void> write(const ConstElements& source, const Selection& selection, const TransferOptions& options);
  Result<void> write(const Datatype& type, const detail::Pieces<std::byte>& pieces, const Selection& selection,
                     const TransferOptions& options);
  Result<void> write(const Region& region, const Source& source) override;
  Result<void> check_write(const Region& region, const Source& source) override;
  Result<void> append(const ConstElements& source, Overflow overflow);
  /// The same, if that takes only a copy into the cached chunk that the last append ended in. Else false, and no
  /// change. It cannot fail and is not logged, so it runs alone and outside any transaction.
  bool append_in_cache(const ConstElements& source, Overflow overflow);
  /// `overwritten` says that a write of all that it exposes follows in the same call.
  Result<void> resize(const Shape& shape, bool overwritten = false);
  /// The same short cuts for write() and resize(), by which programs append too.
  bool write_in_memory(const ConstElements& source, const Selection& selection, const TransferOptions& options);
  bool resize_in_memory(const Shape& shape);
  /// Gives contiguous elements their space, with the fill value in it, unless they have some.
  Result<void> allocate_contiguous();
  /// For elements that are in stored form already.
  Result<void> write_stored(const Region& region, const WriteTransfer& transfer) {
    return store_->write(region, transfer);
  }
  /// For writing raw chunks. An error for any other layout.
  Result<ChunkedStore*> edit_chunks();
  /// Writes fill over what a killed writer may have appended past the extent, which libhdf5 would show on growing it.
  Result<void> clear_past_extent();
  [[nodiscard]] bool needs_write_back(WriteBack which) const;
  Result<void> write_back(WriteBack which = WriteBack::all);
  /// What to do without, once a write-back has failed.
  enum class Loss : std::uint8_t { unencodable_chunks, dirty_chunks };
  /// Drops those chunks, which then read as they were stored, and writes back the rest. If appended slices are lost,
  /// the dataset ends before the first of them. Returns whether anything was dropped.
  Result<bool> write_back_without(Loss loss);
  /// Frees the elements, their index and their heap objects, but not the header. It is no longer dirty, and unless the
  /// call is rolled back only the destructor may follow.
  Result<void> destroy();
#endif

 private:
  /// What writes keep from one call to the next.
  struct EditState {
    /// The last plan, and what it was made for.
    std::optional<Converter> converter;
    Datatype memory_type;
    Overflow overflow = Overflow::error;
    /// The caller's bytes for one slice, if the plan suits append_in_cache(). Else 0.
    std::size_t slice_size = 0;
  };

  /// How the shape differs from the header's.
  struct ShapeChange {
    bool is_dirty = false;
    /// The slices from this one on, along the append axis, were all appended, and no write-back has covered them.
    std::uint64_t appended_from = kOverflow;
  };

  explicit StoredDataset(DatasetContext& context);
  /// Without `refreshes`, the store takes the description's extent as it is.
  Result<void> open_store(const ObjectHeader& header, bool refreshes = true);
  /// Whether the layout is contiguous and the elements take `size` bytes, more than none.
  [[nodiscard]] bool is_one_piece_of(std::size_t size) const {
    return kFavoursSpeed && description_.layout.layout == Layout::contiguous && size != 0 &&
           size == description_.byte_size();
  }
  /// Runs `work(const ReadTransfer&)`, unless `count` is 0.
  template <class Work>
  Result<void> with_transfer(std::uint64_t count, const Destination& destination, Work work) const;
  Result<void> read(const Region& region, const ReadTransfer& transfer) const;
  /// Null unless all elements are in memory, or scattered reads have paid for loading them now.
  [[nodiscard]] ChunkCache::Pin kept_array() const;
  /// The rectangle is that of the selection, and fills the target.
  Result<void> read(const Rectangle& rectangle, const Selection& selection, const Elements& target,
                    Overflow overflow) const;

#if SLAB5_WRITE
  Result<void> lay_out(const NewDataset& dataset);
  Result<void> write_first_elements(const NewDataset& dataset);
  Result<void> write_before_header(const NewDataset& dataset);
  Result<const Converter*> plan_write(const Datatype& memory, Overflow overflow);
  Result<void> change_shape(const Shape& shape, bool overwritten);
  Result<void> release_heap_objects();
#endif

  DatasetContext& context_;
  DatasetDescription description_;
  std::unique_ptr<ElementStore> store_;
  /// The same as `store_` for the chunked and for the virtual layout, and else null.
  ChunkedStore* chunks_ = nullptr;
  const VirtualStore* mappings_ = nullptr;
  /// Made when it is first needed.
  std::unique_ptr<EditState> edit_;
  ShapeChange shape_change_;
};

}  // namespace slab5::internal
