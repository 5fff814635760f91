// Opening a virtual dataset, and finding its extent.
#include "lib/dataset/virtual/virtual_store.hpp"

#include "format/header/message/virtual_mappings.hpp"
#include "lib/dataset/virtual/virtual_descent.hpp"

namespace slab5::internal {

VirtualStore::VirtualStore(DatasetContext& context, DatasetDescription& description)
    : ElementStore(context, description), sources_(context.budget()), index_(context.budget(), 0) {}

Result<std::unique_ptr<VirtualStore>> VirtualStore::open(DatasetContext& context, DatasetDescription& description) {
  auto store = std::make_unique<VirtualStore>(context, description);
  SLAB5_TRY_BIND(auto&& mappings, read_mappings(context.storage(), description));
  if (const Result<void> added = store->add_sources(std::move(mappings)); !added) {
    if (added.error().code() == ErrorCode::limit) return added.error();
    return damaged(Structure::global_heap, description.layout.address, {added.error().message()});
  }
  SLAB5_TRY(store->index_mappings());
  return store;
}

Result<std::vector<VirtualMapping>> VirtualStore::read_mappings(Storage& storage,
                                                                const DatasetDescription& description) {
  const GlobalHeapId id = description.mappings_id();
  if (id.is_null()) return std::vector<VirtualMapping>();
  GlobalHeapReader heap(storage);
  SLAB5_TRY_BIND(const GlobalHeapObject& object, heap.find(id));
  SLAB5_TRY_BIND(const Buffer<>& bytes, heap.read(id));
  Cursor in(bytes.span(), storage.context(), Structure::global_heap, object.address);
  return decode_virtual_mappings(in);
}

Result<void> VirtualStore::add_sources(std::vector<VirtualMapping> mappings) {
  SLAB5_TRY(sources_.reserve(mappings.size()));
  for (VirtualMapping& mapping : mappings) {
    Result<VirtualSource> source = VirtualSource::make(std::move(mapping), description_.dataspace);
    if (!source) return within(source.error(), {"virtual mapping ", sources_.size()});
    SLAB5_TRY(sources_.push_back(*std::move(source)));
  }
  return {};
}

Result<void> VirtualStore::describe(DatasetOptions& options) const {
  for (const VirtualSource& source : sources_) options.virtual_mappings.push_back(source.mapping());
  return {};
}

Result<bool> VirtualStore::with_source(const SourceName& name, OtherFiles::Freshness freshness,
                                       OtherFiles::SourceReader use) const {
  SLAB5_TRY(VirtualDescent::charge());
  SLAB5_TRY_ASSIGN(OtherFiles* const others, context_.other_files());
  bool opened = false;
  const Result<void> result = others->read_source(name, freshness, [&](const SourceDataset& source) {
    opened = true;
    return use(source);
  });
  if (result || (!opened && result.error().code() == ErrorCode::not_found)) return opened;
  return about_source(result.error(), name);
}

Error VirtualStore::about_source(const Error& error, const SourceName& name) {
  return within(error, {"source \"", name.dataset, "\" in \"", name.file, "\""});
}

Error VirtualStore::missing_source(const SourceName& name) {
  return about_source({ErrorCode::not_found, "it was not found"}, name);
}

Error VirtualStore::short_source(const SourceDataset& source) {
  return fail(ErrorCode::out_of_range, {"its mapping reaches past its shape ", source.dataspace().shape});
}

bool VirtualStore::is_live() const {
  return context_.options().mode == Mode::swmr_read || context_.storage().has_swmr_writer();
}

Result<void> VirtualStore::measure_growing(VirtualSource& source, std::uint64_t most) const {
  std::uint64_t available = 0;
  const auto measure = [&](const SourceDataset& dataset) {
    const Result<std::uint64_t> offered = source.available_in(dataset.dataspace().shape);
    available = std::min(offered.value_or(0), most);
    return offered ? dataset.store().status() : offered.error();
  };
  SLAB5_TRY_ASSIGN(const bool found, with_source(source.name(0), OtherFiles::Freshness::refreshed, measure));
  source.set_available(available);
  source.set_first_missing(found ? std::nullopt : std::optional<std::uint64_t>(0));
  return {};
}

Result<void> VirtualStore::measure_series(VirtualSource& source, std::uint64_t most) const {
  constexpr std::uint64_t kLongSeries = 256;
  // Names can only be tried one by one, so a gap shows only if a source follows it within this many numbers.
  constexpr std::uint64_t kWidestGap = 16;
  const auto has_source = [&](std::uint64_t block) {
    return with_source(source.name(block), OtherFiles::Freshness::refreshed,
                       [](const SourceDataset& /*dataset*/) { return Result<void>(); });
  };
  const std::uint64_t block_size = source.pattern().block;
  const std::uint64_t allowed_gap = view().ends_at_first_missing ? 0 : view().gap;
  const std::uint64_t widest_gap = std::max<std::uint64_t>(is_live() ? 0 : kWidestGap, allowed_gap);
  std::optional<std::uint64_t> first_missing;
  std::uint64_t found_count = 0;
  std::uint64_t end = 0;
  for (std::uint64_t block = 0; block < most / block_size && block - end <= widest_gap; ++block) {
    const Result<bool> found = has_source(block);
    if (!found && !first_missing) return found.error();
    if (!found.value_or(false)) {
      if (block - end >= allowed_gap) first_missing = first_missing.value_or(end);
      continue;
    }
    end = block + 1;
    // An absolute name falls back to its last component. If the number is not in that, every block finds one file.
    if (++found_count == kLongSeries && has_source(unlimited).value_or(false)) {
      return about_source({ErrorCode::limit, "the series has no end, since any number leads to a source"},
                          source.name(end));
    }
  }
  source.set_available(end * block_size);
  source.set_first_missing(first_missing);
  return {};
}

void VirtualStore::account_for_missing(VirtualSource& source, const Shape& known) const {
  if (!source.first_missing()) return;
  const std::uint64_t unit = source.kind() == VirtualSource::Kind::series ? source.pattern().block : 1;
  const std::uint64_t present = *source.first_missing() * unit;
  const std::uint64_t expected = source.pattern().size_below(known[source.axis()]) / unit * unit;
  if (expected <= present) return source.set_first_missing(std::nullopt);
  // libhdf5 ends a mapping at its first missing source. If it goes on, reading what is missing is an error.
  const bool ends_there = is_live() || context_.options().external.fill_missing_sources;
  source.set_available(ends_there ? present : expected);
}

Result<void> VirtualStore::cut_at_first_missing(Shape& extent) {
  Shape ends = description_.dataspace.max_shape;
  for (const VirtualSource& source : sources_) {
    if (source.kind() == VirtualSource::Kind::fixed) continue;
    ends[source.axis()] = std::min(ends[source.axis()], source.pattern().position_of(source.available()));
  }
  for (VirtualSource& source : sources_) {
    if (source.kind() == VirtualSource::Kind::fixed) continue;
    extent[source.axis()] = ends[source.axis()];
    source.set_available(source.pattern().size_below(ends[source.axis()]));
    if (source.kind() == VirtualSource::Kind::series && source.available() % source.pattern().block != 0) {
      return fail(ErrorCode::unsupported, {"its first missing element lies within a block of another series"});
    }
  }
  return {};
}

Result<void> VirtualStore::measure_extent() {
  const auto is_unlimited = [](const VirtualSource& source) { return source.kind() != VirtualSource::Kind::fixed; };
  if (std::none_of(sources_.begin(), sources_.end(), is_unlimited)) return {};
  const VirtualDescent descent(context_, description_.header);
  SLAB5_TRY(descent.status());
  const Shape& stored = description_.dataspace.shape;
  Shape known = stored;
  for (VirtualSource& source : sources_) {
    if (!is_unlimited(source)) continue;
    const std::size_t axis = source.axis();
    const std::uint64_t most =
        source.pattern().size_below(std::min(description_.dataspace.max_shape[axis], unlimited - 1));
    SLAB5_TRY(source.kind() == VirtualSource::Kind::series ? measure_series(source, most)
                                                           : measure_growing(source, most));
    known[axis] = std::max(known[axis], source.end_along(axis, stored));
  }
  Shape extent = stored;
  for (VirtualSource& source : sources_) {
    if (!is_unlimited(source)) continue;
    account_for_missing(source, known);
    extent[source.axis()] = 0;
  }
  if (view().ends_at_first_missing) SLAB5_TRY(cut_at_first_missing(extent));
  for (const VirtualSource& source : sources_) {
    for (std::size_t axis = 0; axis < extent.rank(); ++axis) {
      extent[axis] = std::max(extent[axis], source.end_along(axis, stored));
    }
  }
  if (extent.element_count() == kOverflow) {
    return fail(ErrorCode::limit, {"its sources would give it the shape ", extent});
  }
  description_.dataspace.shape = extent;
  return index_mappings();
}

Result<void> VirtualStore::refresh() {
  tiling_ = Tiling::unknown;
  status_ = measure_extent();
  return {};
}

Result<void> VirtualStore::index_mappings() {
  const Shape& extent = description_.dataspace.shape;
  MappingIndex index(context_.budget(), extent.rank());
  for (std::size_t number = 0; number < sources_.size(); ++number) {
    SLAB5_TRY(index.add(number, sources_[number].bounded_selection(), extent));
  }
  SLAB5_TRY(index.build());
  index_ = std::move(index);
  return {};
}

Result<void> VirtualStore::list_missing(std::vector<Error>& errors) const {
  SLAB5_TRY(status_);
  const VirtualDescent descent(context_, description_.header);
  SLAB5_TRY(descent.status());
  for (const VirtualSource& source : sources_) {
    if (source.first_missing()) errors.push_back(missing_source(source.name(*source.first_missing())));
    if (source.kind() != VirtualSource::Kind::fixed) continue;
    SLAB5_TRY_ASSIGN(const std::uint64_t count, source.mapping().selection.element_count(description_.dataspace));
    if (count == 0) continue;
    const auto inspect = [&](const SourceDataset& dataset) -> Result<void> {
      SLAB5_TRY_BIND(const Region& taken, source.source_region(dataset.dataspace(), count));
      if (taken.extent() != dataset.dataspace().shape) return short_source(dataset);
      return dataset.store().list_missing(errors);
    };
    const SourceName name = source.name(0);
    const Result<bool> found = with_source(name, OtherFiles::Freshness::cached, inspect);
    if (found && *found) continue;
    Error error = found ? missing_source(name) : found.error();
    if (error.code() == ErrorCode::limit) return error;
    if (errors.empty() || errors.back().message() != error.message()) errors.push_back(std::move(error));
  }
  return {};
}

#if SLAB5_WRITE

Result<void> VirtualStore::store_mappings(DatasetContext& context, DatasetDescription& description,
                                          std::span<const VirtualMapping> mappings) {
  constexpr std::uint8_t kVirtualLayoutVersion = 4;
  description.layout = {.version = kVirtualLayoutVersion, .layout = Layout::virtual_dataset};
  if (mappings.empty()) return {};
  SLAB5_TRY(VirtualStore(context, description).add_sources({mappings.begin(), mappings.end()}));
  GrowingEncoder out(context.budget(), context.storage().sizes());
  encode_virtual_mappings(out, mappings, context.storage().format());
  SLAB5_TRY_ASSIGN(const Bytes bytes, out.finish());
  SLAB5_TRY_ASSIGN(const GlobalHeapId id, context.heap().insert(bytes));
  description.layout.address = id.collection;
  description.layout.heap_index = id.index;
  return {};
}

Result<void> VirtualStore::destroy() {
  const GlobalHeapId id = description_.mappings_id();
  return id.is_null() ? Result<void>() : context_.heap().release(id);
}

#endif

}  // namespace slab5::internal
