// Writes to an open dataset, changes its shape, and writes back what it has buffered.
#include <slab5/detail/pieces.hpp>

#include "format/base/count.hpp"
#include "format/header/message/dataspace.hpp"
#include "lib/convert/stored_parts.hpp"
#include "lib/dataset/chunked/chunked_store.hpp"
#include "lib/dataset/store/fill.hpp"
#include "lib/dataset/stored_dataset.hpp"

namespace slab5::internal {

Result<Appendix> measure_appendix(const Dataspace& space, const ConstElements& source) {
  const Shape& maximum = space.max_shape;
  const std::size_t axis = append_axis(maximum);
  if (axis == maximum.rank()) {
    return fail(ErrorCode::invalid_argument, {"the maximum shape ", maximum, " has no unlimited axis to append along"});
  }
  std::uint64_t slice = 1;
  for (std::size_t other = 0; other < space.rank(); ++other) {
    if (other != axis) slice = checked_multiply(slice, space.shape[other]);
  }
  const std::size_t size = source.type.size();
  const std::uint64_t slice_size = checked_multiply(slice, size);
  const std::uint64_t slices =
      source.bytes.size() == slice_size ? 1 : source.bytes.size() / std::max<std::uint64_t>(slice_size, 1);
  if (slices * slice_size != source.bytes.size()) {
    return fail(ErrorCode::invalid_argument,
                {"cannot append ", Count{source.bytes.size() / size, "element"}, ", since a slice has ", slice});
  }
  if (checked_multiply(checked_add(space.shape[axis], slices), slice) > kOverflow / 2) {
    return fail(ErrorCode::limit, {"the shape ", space.shape, " cannot grow by ", slices});
  }
  return Appendix{axis, slice == 0 ? 0 : slices};
}

namespace {

/// The header gets a new shape only later, when it is too late to refuse it. The all-ones length means unlimited.
Result<void> check_storable_shape(const Shape& shape, Sizes sizes) {
  if (*std::max_element(shape.begin(), shape.end()) < all_ones(sizes.length)) return {};
  return fail(ErrorCode::limit, {"the shape ", shape, " does not fit this file's lengths of ", sizes.length, " bytes"});
}

}  // namespace

Result<void> StoredDataset::log_changes() {
  store_->start_logging();
  return store_->on_roll_back([this, change = shape_change_] {
    shape_change_ = change;
    if (chunks_ != nullptr) chunks_->drop_clean_chunks();
  });
}

Result<const Converter*> StoredDataset::plan_write(const Datatype& memory, Overflow overflow) {
  if (edit_ == nullptr) edit_ = std::make_unique<EditState>();
  EditState& edit = *edit_;
  if (!edit.converter || edit.overflow != overflow || edit.memory_type != memory) {
    SLAB5_TRY_ASSIGN(edit.converter, Converter::for_writing(memory, description_.type, overflow));
    edit.memory_type = memory;
    edit.overflow = overflow;
    edit.slice_size = 0;
  }
  return &*edit.converter;
}

Result<void> StoredDataset::write(const ConstElements& source, const Selection& selection,
                                  const TransferOptions& options) {
  return select_and_place(source.bytes.size(), source.type, selection, options,
                          [&](const Region& region, const Placement& placement) {
                            return write(region, {source, placement, options.overflow});
                          });
}

Result<void> StoredDataset::write(const Datatype& type, const detail::MadePieces& pieces, const Selection& selection,
                                  const TransferOptions& options) {
  return select_and_place(pieces.size, type, selection, options, [&](const Region& region, const Placement& placement) {
    return write(region, {ConstElements{type}, placement, options.overflow, &pieces});
  });
}

Result<void> StoredDataset::write(const Region& region, const Source& source) {
  // The plan is worth keeping only for a dataset that many small writes may follow to.
  const bool once = kFavoursSpeed && edit_ == nullptr && region.size() == dataspace().element_count();
  const auto copy = [](const Converter* kept) { return *kept; };
  SLAB5_TRY_BIND(const Converter& converter,
                 once ? Converter::for_writing(source.elements.type, description_.type, source.overflow)
                      : plan_write(source.elements.type, source.overflow).transform(copy));
  if (region.empty()) return {};
  ConversionContext conversion(context_.heap());
  const WriteTransfer transfer(
      source, converter, conversion,
      {.deferred = points_elsewhere(description_.type), .frees = description_.owns_heap_objects});
  if (store_->overwrites_values()) SLAB5_TRY(transfer.check(region));
  return store_->write(region, transfer);
}

Result<void> StoredDataset::check_write(const Region& region, const Source& source) {
  SLAB5_NEEDS(other_files);
  SLAB5_TRY_ASSIGN(const Converter* const converter, plan_write(source.elements.type, source.overflow));
  ConversionContext conversion(context_.heap());
  return WriteTransfer(source, *converter, conversion, {}).check(region);
}

bool StoredDataset::append_in_cache(const ConstElements& source, Overflow overflow) {
  if (shape_change_.appended_from == kOverflow || chunks_ == nullptr) return false;
  const EditState& edit = *edit_;
  const std::size_t size = source.bytes.size();
  if (edit.slice_size == 0 || edit.overflow != overflow || edit.memory_type != source.type) return false;
  const std::size_t slices = size == edit.slice_size ? 1 : size / edit.slice_size;
  if (slices == 0 || slices * edit.slice_size != size) return false;
  const Converter& converter = *edit.converter;
  const std::size_t count = converter.is_identity() ? 0 : size / converter.source_size();
  if (converter.can_overflow() && !converter.check(source.bytes.data(), count)) return false;
  std::byte* const target = chunks_->extend_tail(slices);
  if (target == nullptr) return false;
  description_.dataspace.shape[0] += slices;
  if (!converter.is_identity()) return converter.convert(source.bytes.data(), target, count).has_value();
  copy_bytes(source.bytes, target);
  return true;
}

#if SLAB5_FAVOURS_SPEED
bool StoredDataset::write_in_memory(const ConstElements& source, const Selection& selection,
                                    const TransferOptions& options) {
  // A write-back that is due comes before an Edit.
  if (edit_ == nullptr || !edit_->converter || selects_in_memory(options) || context_.due_write_back()) return false;
  if (edit_->overflow != options.overflow || edit_->memory_type != source.type) return false;
  const Converter& converter = *edit_->converter;
  if (converter.is_partial() || points_elsewhere(description_.type)) return false;
  // This spares a write that cannot stay in memory a second check of its values.
  if (source.bytes.size() > context_.window_size() && !is_dirty()) return false;
  store_->kept().forget();
  const auto takes = [&](std::uint64_t count) {
    return checked_multiply(count, converter.source_size()) == source.bytes.size() &&
           (!converter.can_overflow() || converter.check(source.bytes.data(), static_cast<std::size_t>(count)));
  };
  const Placement packed(context_.budget());
  const Source from{source, packed, options.overflow};
  ConversionContext unused(nullptr);
  const WriteTransfer transfer(from, converter, unused, {});
  if (const std::optional<Rectangle> rectangle = Rectangle::select(selection, dataspace().shape)) {
    return takes(rectangle->size()) && store_->write_in_memory(*rectangle, transfer);
  }
  if (chunks_ == nullptr || !is_dirty()) return false;
  const Result<Region> region = Region::select(selection, dataspace());
  return region && region->is_pattern() && takes(region->size()) && chunks_->write_in_memory(*region, transfer);
}
#endif

bool StoredDataset::resize_in_memory(const Shape& shape) {
  Shape& present = description_.dataspace.shape;
  if (chunks_ == nullptr || !shape_change_.is_dirty || shape.rank() != present.rank() || !shape.check("shape"))
    return false;
  if (shape[0] < present[0] || shape[0] > dataspace().max_shape[0] || shape.element_count() == kOverflow) return false;
  if (!std::equal(shape.begin() + 1, shape.end(), present.begin() + 1)) return false;
  if (!check_storable_shape(shape, context_.storage().sizes()) || !chunks_->prepare_growth()) return false;
  shape_change_.appended_from = kOverflow;
  present[0] = shape[0];
  return true;
}

Result<void> StoredDataset::append(const ConstElements& source, Overflow overflow) {
  SLAB5_TRY_ASSIGN(const Appendix appendix, measure_appendix(dataspace(), source));
  SLAB5_TRY_ASSIGN(const Converter* const converter, plan_write(source.type, overflow));
  if (appendix.slices == 0) return {};
  const Placement packed(context_.budget());
  const Source from{source, packed, overflow};
  ConversionContext conversion(context_.heap());
  const WriteTransfer transfer(
      from, *converter, conversion,
      {.deferred = points_elsewhere(description_.type), .appends = true, .frees = description_.owns_heap_objects});

#if SLAB5_FAVOURS_SPEED
  // Heap objects need a call, but their ids may still go straight to the cached chunk. It has none of a fill value
  // there.
  if (transfer.is_deferred() && !transfer.is_partial() && shape_change_.appended_from != kOverflow &&
      chunks_ != nullptr && description_.fill().empty() && context_.storage().sizes().length == 8) {
    SLAB5_TRY_ASSIGN(std::byte* const added, chunks_->extend_tail_in_call(appendix.slices));
    if (added != nullptr) {
      SLAB5_TRY(store_->save_value(description_.dataspace.shape[0]));
      description_.dataspace.shape[0] += appendix.slices;
      return converter->convert(source.bytes.data(), added, source.bytes.size() / source.type.size(), &conversion);
    }
  }
#endif
  Shape shape = dataspace().shape;
  const std::uint64_t first = std::exchange(shape[appendix.axis], appendix.slices);
  Region region(shape);
  shape[appendix.axis] += first;
  region.move(appendix.axis, 0, first, shape[appendix.axis]);
  if (store_->overwrites_values()) SLAB5_TRY(transfer.check(region));
  SLAB5_TRY(change_shape(shape, !transfer.is_partial()));
  shape_change_.appended_from = std::min(shape_change_.appended_from, first);
  SLAB5_TRY(store_->write(region, transfer));

  // With lengths of 64 bits, no shape within one more chunk can be too large to store.
  const bool is_plain = !transfer.is_deferred() && !transfer.is_partial() && context_.storage().sizes().length == 8;
  if (is_plain) edit_->slice_size = source.bytes.size() / static_cast<std::size_t>(appendix.slices);
  return {};
}

Result<void> StoredDataset::change_shape(const Shape& shape, bool overwritten) {
  SLAB5_TRY(check_storable_shape(shape, context_.storage().sizes()));
  SLAB5_TRY(store_->save_value(description_.dataspace.shape));
  const Shape old_shape = std::exchange(description_.dataspace.shape, shape);
  shape_change_.is_dirty = true;
  return store_->resize(old_shape, overwritten);
}

Result<void> StoredDataset::resize(const Shape& shape, bool overwritten) {
  if (shape.rank() != dataspace().rank()) {
    return fail(ErrorCode::invalid_argument, {"the shape ", shape, " has ", Count{shape.rank(), "dimension"},
                                              ", but the dataset has ", dataspace().rank()});
  }
  if (shape == dataspace().shape) return {};
  Dataspace resized{shape, dataspace().max_shape};
  SLAB5_TRY(complete_dataspace(resized));
  const bool shrinks = !std::equal(shape.begin(), shape.end(), dataspace().shape.begin(), std::greater_equal());
  if (shrinks && context_.storage().mode() == Mode::swmr_write) {
    return fail(ErrorCode::unsupported, {"a SWMR writer may not shrink a dataset"});
  }
  shape_change_.appended_from = kOverflow;
  SLAB5_TRY(change_shape(shape, overwritten));
  // If a dirty chunk were lost later, its stored version would still have values past the new extent.
  return shrinks && chunks_ != nullptr && chunks_->is_dirty() ? write_back() : Result<void>();
}

Result<void> StoredDataset::allocate_contiguous() {
  if (description_.layout.address.defined()) return {};
  SLAB5_TRY(store_->save_value(description_.layout.address));
  SLAB5_TRY(allocate_at_once(context_, description_));
  return description_.store_layout(context_.storage());
}

Result<ChunkedStore*> StoredDataset::edit_chunks() {
  SLAB5_TRY(chunked());
  return chunks_;
}

Result<void> StoredDataset::clear_past_extent() {
  return chunks_ != nullptr ? chunks_->clear_past_extent() : Result<void>();
}

bool StoredDataset::needs_write_back(WriteBack which) const {
  return which == WriteBack::all ? is_dirty() : chunks_ != nullptr && chunks_->has_complete_chunks();
}

Result<void> StoredDataset::write_back(WriteBack which) {
  if (!needs_write_back(which)) return {};
  if (chunks_ != nullptr) SLAB5_TRY(chunks_->write_back(which));
  if (which != WriteBack::all || !std::exchange(shape_change_, {}).is_dirty) return {};
  SLAB5_TRY(store_->sync());
  return description_.store_dataspace(context_.storage());
}

Result<bool> StoredDataset::write_back_without(Loss loss) {
  std::optional<std::uint64_t> first_lost;
  if (chunks_ != nullptr) {
    const std::uint64_t appended_from = shape_change_.appended_from;
    const std::size_t axis = appended_from != kOverflow ? append_axis(dataspace().max_shape) : 0;
    SLAB5_TRY_ASSIGN(first_lost, chunks_->mark_lost_chunks(loss == Loss::dirty_chunks, axis, appended_from));
    // The shrink comes while the lost chunks are still dirty, so that it changes them in memory and encodes nothing.
    if (Shape kept = dataspace().shape; first_lost && *first_lost < kept[axis]) {
      kept[axis] = *first_lost;
      SLAB5_TRY(change_shape(kept, false));
    }
    if (first_lost) SLAB5_TRY(chunks_->drop_lost_chunks());
  }
  SLAB5_TRY(write_back());
  return first_lost.has_value();
}

Result<void> StoredDataset::destroy() {
  shape_change_ = {};
  SLAB5_TRY(release_heap_objects());
  return store_->destroy();
}

/// Only objects that were written since the file was opened are ever freed. So elements that cannot have been written,
/// and may not even be readable, are left alone.
Result<void> StoredDataset::release_heap_objects() {
  if (!context_.heap().has_unshared()) return {};
  ConversionContext conversion(context_.heap());
  const auto release = [&](Bytes elements) { return release_stored_parts(description_.type, elements, conversion); };
  SLAB5_TRY(release(description_.fill_value.span()));
  const bool is_writable = chunks_ != nullptr ? chunks_->has_codecs() : !store_->is_external();
  return is_writable && description_.owns_heap_objects ? store_->scan(release) : Result<void>();
}

}  // namespace slab5::internal
