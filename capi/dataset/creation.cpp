#include "capi/dataset/creation.hpp"

#include <algorithm>
#include <vector>

#include "capi/base/entry.hpp"
#include "capi/dataspace/selections.hpp"
#include "capi/datatype/transfer.hpp"
#include "capi/filter/preparation.hpp"
#include "capi/object/creation.hpp"

namespace slab5::capi {
namespace {

// slab5 numbers layouts and times as the format does, and so does the C API.
static_assert(static_cast<int>(Layout::virtual_dataset) == H5D_VIRTUAL);
static_assert(static_cast<int>(AllocationTime::incremental) == H5D_ALLOC_TIME_INCR);
static_assert(static_cast<int>(FillTime::if_set) == H5D_FILL_TIME_IFSET);

/// It is converted as any element of the C API: clipped, and by the program's converters too.
Value converted_fill(const Value& fill, const TypePtr& type) {
  if (!fill.has_value() || has_pointers(*type) || fill.elements().type == to_datatype(*type)) return fill;
  std::vector<std::byte> element(type->size);
  value_to_element(fill, type, element.data());
  return {to_datatype(*type), element};
}

/// A file does not say how large a source is. This is the smallest extent that holds its selection.
Dataspace source_extent_of(const VirtualMapping& mapping, const Dataspace& extent) {
  const Selection& source = mapping.source_selection;
  if (!is_hyperslabs(source)) {
    Shape shape = mapping.selection.shape(extent).value_or(Shape{});
    return {shape, shape};
  }
  Dataspace smallest{bounds_of(source).last, bounds_of(source).last};
  for (std::size_t axis = 0; axis < smallest.rank(); ++axis) {
    if (smallest.shape[axis] != unlimited) ++smallest.max_shape[axis];
    smallest.shape[axis] = smallest.max_shape[axis] != unlimited ? smallest.max_shape[axis] : 0;
  }
  return smallest;
}

}  // namespace

DatasetOptions dataset_options(const DatasetCreation& creation, const TypePtr& type, const Dataspace& extent) {
  if (creation.layout == H5D_CHUNKED && creation.chunks.empty()) {
    fail(H5E_DATASET, H5E_BADVALUE, "the chunked layout needs H5Pset_chunk()");
  }
  DatasetOptions options{.shape = extent.shape,
                         .max_shape = extent.max_shape,
                         .chunks = creation.chunks,
                         .fill = converted_fill(creation.fill, type),
                         .layout = static_cast<Layout>(creation.layout),
                         .is_null = extent.is_null,
                         .allocation_time = static_cast<AllocationTime>(creation.effective_allocation_time()),
                         .fill_time = static_cast<FillTime>(creation.fill_time),
                         .undefined_fill = creation.undefined_fill,
                         .unfiltered_edge_chunks = creation.unfiltered_edge_chunks,
                         .external_files = creation.external_files,
                         .object = object_options(creation)};
  if (!creation.filters.empty()) options.filters = prepared_filters(creation, type);
  for (const DatasetCreation::Mapping& one : creation.mappings) options.virtual_mappings.push_back(one.mapping);
  return options;
}

DatasetCreation creation_of(const Dataset& dataset) {
  DatasetOptions options = dataset.options().value();
  DatasetCreation creation;
  describe_object(dataset, creation);
  creation.filters = std::move(options.filters);
  creation.layout = static_cast<H5D_layout_t>(options.layout.value_or(Layout::contiguous));
  creation.chunks = options.chunks;
  creation.unfiltered_edge_chunks = options.unfiltered_edge_chunks;
  if (const auto time = options.allocation_time) {
    const auto stored = static_cast<H5D_alloc_time_t>(*time);
    if (stored != creation.effective_allocation_time()) creation.allocation_time = stored;
  }
  creation.fill_time = static_cast<H5D_fill_time_t>(options.fill_time);
  creation.fill = std::move(options.fill);
  creation.undefined_fill = options.undefined_fill;
  // libhdf5 takes the fill settings of a new list for ones that nobody has chosen, whatever the layout.
  creation.layout_resets_allocation_time = creation.allocation_time == H5D_ALLOC_TIME_LATE &&
                                           !creation.fill.has_value() && !creation.undefined_fill &&
                                           creation.fill_time == H5D_FILL_TIME_IFSET;
  creation.external_files = std::move(options.external_files);
  const Dataspace extent{options.shape, options.max_shape};
  for (const VirtualMapping& mapping : options.virtual_mappings) {
    creation.mappings.push_back({mapping, extent, source_extent_of(mapping, extent)});
  }
  return creation;
}

}  // namespace slab5::capi
