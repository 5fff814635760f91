#include "capi/properties/settings.hpp"

#include "capi/base/entry.hpp"
#include "capi/driver/registry.hpp"
#include "capi/library/library.hpp"
#include "capi/properties/archive.hpp"
#include "capi/properties/fill_value.hpp"

namespace slab5::capi {
namespace {

void archive_shape(Archive& archive, Shape& shape) {
  const std::size_t rank = archive.count(shape.rank());
  require(rank <= max_rank, "the encoded property list has a shape with too many dimensions");
  if (archive.decodes()) shape = Shape::filled(rank, 0);
  for (std::uint64_t& number : shape) archive(number);
}

void archive_extent(Archive& archive, Dataspace& extent) {
  archive_shape(archive, extent.shape);
  archive_shape(archive, extent.max_shape);
  archive(extent.is_null);
}

void archive_selection(Archive& archive, Selection& selection) {
  Selection::Kind kind = selection.kind();
  std::size_t rank = selection.rank();
  archive(kind, rank);
  if (kind == Selection::Kind::hyperslab) {
    Hyperslab slab = archive.decodes() ? Hyperslab{} : selection.hyperslab();
    for (Shape* shape : {&slab.start, &slab.count, &slab.stride, &slab.block}) archive_shape(archive, *shape);
    if (archive.decodes()) selection = slab;
  } else {
    std::vector<std::uint64_t> numbers(selection.coordinates().begin(), selection.coordinates().end());
    archive.each(numbers, [&](std::uint64_t& number) { archive(number); });
    if (!archive.decodes()) return;
    if (kind == Selection::Kind::none) selection = Selection::none();
    if (kind == Selection::Kind::blocks) selection = Selection::blocks(rank, numbers);
    if (kind == Selection::Kind::points) selection = Selection::points(rank, std::move(numbers));
  }
  selection.check().value();
}

/// Passes a part that lists share, and that may be null.
template <class Part, class Function>
void archive_shared(Archive& archive, std::shared_ptr<const Part>& shared, Function pass_part) {
  if (archive.number(shared != nullptr) == 0) return;
  auto part = shared != nullptr ? std::make_shared<Part>(*shared) : std::make_shared<Part>();
  pass_part(*part);
  if (archive.decodes()) shared = std::move(part);
}

void archive_metadata_cache(Archive& archive, H5AC_cache_config_t& cache) {
  archive(cache.version, cache.rpt_fcn_enabled, cache.evictions_enabled, cache.set_initial_size, cache.initial_size,
          cache.min_clean_fraction, cache.max_size, cache.min_size, cache.epoch_length, cache.incr_mode,
          cache.lower_hr_threshold, cache.increment, cache.apply_max_increment, cache.max_increment,
          cache.flash_incr_mode, cache.flash_multiple, cache.flash_threshold, cache.decr_mode, cache.upper_hr_threshold,
          cache.decrement, cache.apply_max_decrement, cache.max_decrement, cache.epochs_before_eviction,
          cache.apply_empty_reserve, cache.empty_reserve, cache.dirty_bytes_threshold, cache.metadata_write_strategy);
}

}  // namespace

void ObjectCreation::archive(Archive& archive) {
  archive(attribute_order, attribute_phase.max_compact, attribute_phase.min_dense, track_times);
  archive.each(filters, [&](Filter& filter) {
    archive(filter.id, filter.optional, filter.name);
    archive.each(filter.parameters, [&](std::uint32_t& parameter) { archive(parameter); });
  });
}

void GroupCreation::archive(Archive& archive) {
  ObjectCreation::archive(archive);
  archive(link_order, link_phase.max_compact, link_phase.min_dense, estimated_links, estimated_name_length,
          local_heap_size);
}

void FileCreation::archive(Archive& archive) {
  GroupCreation::archive(archive);
  archive(user_block, superblock_version, size_of_offsets, size_of_lengths, group_internal_k, group_leaf_k,
          chunk_internal_k, space_strategy, persistent_free_space, free_space_threshold, page_size,
          shared_message_phase.max_compact, shared_message_phase.min_dense);
  archive.each(shared_message_indexes, [&](SharedMessageIndex& index) { archive(index.messages, index.min_size); });
}

H5D_alloc_time_t DatasetCreation::effective_allocation_time() const {
  if (allocation_time != H5D_ALLOC_TIME_DEFAULT) return allocation_time;
  if (layout == H5D_COMPACT) return H5D_ALLOC_TIME_EARLY;
  return layout == H5D_CONTIGUOUS ? H5D_ALLOC_TIME_LATE : H5D_ALLOC_TIME_INCR;
}

void DatasetCreation::archive(Archive& archive) {
  ObjectCreation::archive(archive);
  archive(layout, unfiltered_edge_chunks, allocation_time, fill_time, undefined_fill, expects_no_attributes);
  archive(layout_resets_allocation_time);
  archive_shape(archive, chunks);
  archive_fill_value(archive, fill);
  archive.each(external_files, [&](ExternalFile& file) { archive(file.name, file.offset, file.size); });
  archive.each(mappings, [&](Mapping& one) {
    archive(one.mapping.file, one.mapping.dataset);
    archive_selection(archive, one.mapping.selection);
    archive_selection(archive, one.mapping.source_selection);
    archive_extent(archive, one.extent);
    archive_extent(archive, one.source_extent);
  });
}

FileAccess::FileAccess()
    : low_bound(kAbi.is_1_14() ? H5F_LIBVER_EARLIEST : H5F_LIBVER_V18),
      high_bound(kAbi.is_1_14() ? H5F_LIBVER_V114 : H5F_LIBVER_V200) {
  hints.chunk_cache = kAbi.is_1_14() ? ChunkCache{521, 1 << 20, 0.75} : ChunkCache{8191, 8 << 20, 0.75};
}

void FileAccess::archive(Archive& archive) {
  archive(low_bound, high_bound, close_degree, lock, ignore_disabled_locks, alignment_threshold, alignment,
          relaxed_checks, family_offset, multi_type);
  archive.local(on_flush.function, on_flush.context, image.get());
  if (archive.compares()) driver_of(*this).compare(archive);
  archive(hints.chunk_cache.slots, hints.chunk_cache.bytes, hints.chunk_cache.preemption, hints.page_buffer_size,
          hints.page_buffer_metadata_percent, hints.page_buffer_raw_percent, hints.sieve_buffer_size,
          hints.metadata_block_size, hints.small_data_block_size, hints.external_file_cache_size, hints.evict_on_close,
          hints.collect_references, hints.track_core_writes, hints.core_page_size, hints.metadata_read_attempts,
          hints.cache_image.generate_image, hints.cache_image.save_resize_status, hints.cache_image.entry_ageout);
  archive_shared(archive, hints.metadata_cache,
                 [&](H5AC_cache_config_t& cache) { archive_metadata_cache(archive, cache); });
}

H5AC_cache_config_t metadata_cache_config(const FileAccess::Hints& hints) {
  if (hints.metadata_cache != nullptr) return *hints.metadata_cache;
  H5AC_cache_config_t cache{};
  cache.version = H5AC__CURR_CACHE_CONFIG_VERSION;
  cache.evictions_enabled = cache.set_initial_size = true;
  cache.apply_max_increment = cache.apply_max_decrement = cache.apply_empty_reserve = true;
  cache.initial_size = 2 << 20;
  cache.min_clean_fraction = 0.01;
  cache.max_size = 32 << 20;
  cache.min_size = cache.max_decrement = 1 << 20;
  cache.epoch_length = 50000;
  cache.incr_mode = H5C_incr__threshold;
  cache.lower_hr_threshold = cache.decrement = 0.9;
  cache.increment = 2;
  cache.max_increment = 4 << 20;
  cache.flash_incr_mode = H5C_flash_incr__add_space;
  cache.flash_multiple = 1.4;
  cache.flash_threshold = 0.25;
  cache.decr_mode = H5C_decr__age_out_with_threshold;
  cache.upper_hr_threshold = 0.999;
  cache.epochs_before_eviction = 3;
  cache.empty_reserve = 0.1;
  cache.dirty_bytes_threshold = 256 << 10;
  cache.metadata_write_strategy = H5AC_METADATA_WRITE_STRATEGY__DISTRIBUTED;
  return cache;
}

void LinkAccess::archive(Archive& archive) {
  archive(most_links, external_prefix, external_flags);
  archive.local(on_external_link.function, on_external_link.context);
  archive_shared(archive, external_access, [&](FileAccess& access) { access.archive(archive); });
}

void DatasetAccess::archive(Archive& archive) {
  LinkAccess::archive(archive);
  archive(chunk_cache.slots, chunk_cache.bytes, chunk_cache.preemption, virtual_view, virtual_gap, virtual_spatial_tree,
          virtual_prefix, external_storage_prefix);
  archive_shape(archive, append_boundary);
  archive.local(on_append.function, on_append.context);
}

void DatasetTransfer::archive(Archive& archive) {
  archive(verify_checksums, hints.buffer_size, hints.preserve, hints.vector_size, hints.selection_io,
          hints.may_modify_buffer);
  for (double& ratio : hints.split_ratios) archive(ratio);
  if (archive.compares()) archive(mpi.is_collective);
  archive.local(on_filter_failure.function, on_filter_failure.context, on_conversion_exception.function,
                on_conversion_exception.context, allocate.function, allocate.context, release.function, release.context,
                hints.conversion_buffer, hints.background_buffer, file_space.get());
}

void StringCreation::archive(Archive& archive) { archive(encoding); }

void LinkCreation::archive(Archive& archive) {
  StringCreation::archive(archive);
  archive(create_intermediate_groups);
}

void ObjectCopy::archive(Archive& archive) {
  archive(flags);
  archive.each(committed_type_paths, [&](std::string& path) { archive(path); });
  archive.local(on_committed_type_search.function, on_committed_type_search.context);
}

}  // namespace slab5::capi
