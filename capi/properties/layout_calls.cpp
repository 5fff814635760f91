// H5P: where a new dataset keeps its elements.
#include <algorithm>
#include <utility>

#include "capi/dataspace/space.hpp"
#include "capi/library/library.hpp"
#include "capi/properties/list.hpp"

namespace slab5::capi {
namespace {

void start_layout(DatasetCreation& list, H5D_layout_t layout) {
  if (std::exchange(list.layout_resets_allocation_time, false)) list.allocation_time = H5D_ALLOC_TIME_DEFAULT;
  list.layout = layout;
  list.chunks = {};
  list.unfiltered_edge_chunks = false;
  list.mappings.clear();
}

void require_chunked(const DatasetCreation& list) {
  require(list.layout == H5D_CHUNKED, "not a chunked storage layout");
}

const std::vector<DatasetCreation::Mapping>& mappings_of(const DatasetCreation& list) {
  require(list.layout == H5D_VIRTUAL, "not a virtual storage layout");
  return list.mappings;
}

bool is_unlimited_selection(const Selection& selection) {
  const auto numbers = selection.coordinates();
  return selection.kind() == Selection::Kind::hyperslab &&
         std::find(numbers.begin(), numbers.end(), unlimited) != numbers.end();
}

/// The extent may be too small yet, so it serves only to count a selection of all.
std::uint64_t mapped_elements(const Space& space) {
  if (space.selection.kind() == Selection::Kind::all) return space.extent.element_count();
  return space.selection.element_count({.shape = Shape::filled(space.extent.rank(), unlimited - 1)}).value();
}

/// The dataset's creation checks the rest.
void check_mapping(const Space& space, const Space& source) {
  for (const Space* side : {&space, &source}) {
    require(side->selection.kind() != Selection::Kind::points, "a virtual dataset cannot map points", H5E_UNSUPPORTED);
  }
  if (is_unlimited_selection(space.selection) || is_unlimited_selection(source.selection)) return;
  require(mapped_elements(space) == mapped_elements(source),
          "virtual and source space selections have different numbers of elements");
}

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

herr_t H5Pset_layout(hid_t id, H5D_layout_t layout) {
  return set_in<DatasetCreation>(id, [&](auto& list) {
    require(is_within(layout, H5D_COMPACT, H5D_VIRTUAL), "no such layout", H5E_BADRANGE);
    start_layout(list, layout);
  });
}

H5D_layout_t H5Pget_layout(hid_t id) {
  return get_from<DatasetCreation>(id, [&](auto& list) { return list.layout; });
}

herr_t H5Pset_chunk(hid_t id, int rank, const hsize_t* shape) {
  return set_in<DatasetCreation>(id, [&](auto& list) {
    require(is_within(rank, 1, H5S_MAX_RANK), "a chunk's rank is not from 1 to 32", H5E_BADRANGE);
    const slab5::Shape chunks = std::span(required(shape, "shape"), rank);
    require(chunks.element_count() > 0, "all chunk dimensions must be positive", H5E_BADRANGE);
    require(chunks.element_count() <= (kAbi.is_1_14() ? UINT32_MAX : slab5::unlimited - 1),
            "the chunk has too many elements", H5E_BADRANGE);
    start_layout(list, H5D_CHUNKED);
    list.chunks = chunks;
  });
}

int H5Pget_chunk(hid_t id, int room, hsize_t* shape) {
  return get_from<DatasetCreation>(id, [&](auto& list) {
    require_chunked(list);
    const int rank = static_cast<int>(list.chunks.rank());
    if (shape != nullptr) std::copy_n(list.chunks.begin(), std::clamp(room, 0, rank), shape);
    return rank;
  });
}

herr_t H5Pset_chunk_opts(hid_t id, unsigned options) {
  return set_in<DatasetCreation>(id, [&](auto& list) {
    require((options & ~H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS) == 0, "no such option for chunks");
    require_chunked(list);
    list.unfiltered_edge_chunks = options != 0;
  });
}

herr_t H5Pget_chunk_opts(hid_t id, unsigned* options) {
  return get_from<DatasetCreation>(id, [&](auto& list) {
    require_chunked(list);
    give(options, list.unfiltered_edge_chunks ? H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS : 0);
  });
}

herr_t H5Pset_alloc_time(hid_t id, H5D_alloc_time_t time) {
  return set_in<DatasetCreation>(id, [&](auto& list) {
    require(is_within(time, H5D_ALLOC_TIME_DEFAULT, H5D_ALLOC_TIME_INCR), "no such allocation time");
    list.allocation_time = time;
    list.layout_resets_allocation_time = false;
  });
}

herr_t H5Pget_alloc_time(hid_t id, H5D_alloc_time_t* time) {
  return get_from<DatasetCreation>(id, [&](auto& list) { give(time, list.effective_allocation_time()); });
}

herr_t H5Pset_fill_time(hid_t id, H5D_fill_time_t time) {
  return set_in<DatasetCreation>(id, [&](auto& list) {
    require(is_within(time, H5D_FILL_TIME_ALLOC, H5D_FILL_TIME_IFSET), "no such fill time");
    list.fill_time = time;
  });
}

herr_t H5Pget_fill_time(hid_t id, H5D_fill_time_t* time) {
  return get_from<DatasetCreation>(id, [&](auto& list) { give(time, list.fill_time); });
}

herr_t H5Pset_dset_no_attrs_hint(hid_t id, bool minimize) {
  return set_in<DatasetCreation>(id, [&](auto& list) { list.expects_no_attributes = minimize; });
}

herr_t H5Pget_dset_no_attrs_hint(hid_t id, bool* minimize) {
  return get_from<DatasetCreation>(id, [&](auto& list) { give(minimize, list.expects_no_attributes); });
}

herr_t H5Pset_external(hid_t id, const char* name, off_t offset, hsize_t size) {
  return set_in<DatasetCreation>(id, [&](auto& list) {
    require(offset >= 0, "the offset is negative");
    require(list.external_files.empty() || list.external_files.back().size != H5F_UNLIMITED,
            "the previous file's size is unlimited");
    list.external_files.push_back({std::string(required_name(name)), static_cast<std::uint64_t>(offset), size});
    list.own_file_names.emplace_back(name);
  });
}

int H5Pget_external_count(hid_t id) {
  return get_from<DatasetCreation>(id, [&](auto& list) { return static_cast<int>(list.external_files.size()); });
}

herr_t H5Pget_external(hid_t id, unsigned position, size_t room, char* name, off_t* offset, hsize_t* size) {
  return get_from<DatasetCreation>(id, [&](auto& list) {
    const slab5::ExternalFile& file = item_at(list.external_files, position);
    // As with strncpy, a name that fills the room has no terminator.
    if (name != nullptr) std::copy_n(file.name.c_str(), std::min(room, file.name.size() + 1), name);
    give(offset, file.offset);
    give(size, file.size);
  });
}

herr_t H5Pset_virtual(hid_t id, hid_t space_id, const char* file, const char* dataset, hid_t source_id) {
  return set_in<DatasetCreation>(id, [&](auto& list) {
    const SpacePtr space = get_space(space_id);
    const SpacePtr source = get_space(source_id);
    check_mapping(*space, *source);
    slab5::VirtualMapping mapping{space->selection, required(file, "file"), required(dataset, "dataset"),
                                  source->selection};
    if (list.layout != H5D_VIRTUAL) start_layout(list, H5D_VIRTUAL);
    list.mappings.push_back({std::move(mapping), space->extent, source->extent});
    list.own_file_names.emplace_back(file);
  });
}

herr_t H5Pget_virtual_count(hid_t id, size_t* count) {
  return get_from<DatasetCreation>(id, [&](auto& list) { give(count, mappings_of(list).size()); });
}

hid_t H5Pget_virtual_vspace(hid_t id, size_t position) {
  return get_from<DatasetCreation>(id, [&](auto& list) {
    const auto& one = item_at(mappings_of(list), position);
    return add_space(one.extent, one.mapping.selection);
  });
}

hid_t H5Pget_virtual_srcspace(hid_t id, size_t position) {
  return get_from<DatasetCreation>(id, [&](auto& list) {
    const auto& one = item_at(mappings_of(list), position);
    return add_space(one.source_extent, one.mapping.source_selection);
  });
}

ssize_t H5Pget_virtual_filename(hid_t id, size_t position, char* name, size_t size) {
  return get_from<DatasetCreation>(
      id, [&](auto& list) { return give_text(item_at(mappings_of(list), position).mapping.file, name, size); });
}

ssize_t H5Pget_virtual_dsetname(hid_t id, size_t position, char* name, size_t size) {
  return get_from<DatasetCreation>(
      id, [&](auto& list) { return give_text(item_at(mappings_of(list), position).mapping.dataset, name, size); });
}
