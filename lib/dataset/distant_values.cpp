#include "lib/dataset/distant_values.hpp"

#include "lib/dataset/store/expect_elements.hpp"

namespace slab5::internal {
namespace {

/// At most `most` elements of a region, with ordinals from 0 and without gaps. A list is kept in `runs`.
Region renumbered(const Region& region, std::uint64_t most, Buffer<Run>& runs) {
  if (region.is_pattern()) {
    Region pattern(region.axes(), 0);
    pattern.number_row_major();
    return pattern;
  }
  std::uint64_t ordinal = 0;
  static_cast<void>(region.for_each(one_by_one([&](const Runs& run) -> Result<void> {
    if (!fits_within(ordinal, run.length, most)) return Error(ErrorCode::limit, "no room is left");
    SLAB5_TRY(runs.push_back({run.offset, ordinal, run.length, 0}));
    ordinal += run.length;
    return {};
  })));
  return {region.extent(), runs.span()};
}

/// Any failure but the driver's is left for the read that follows to report.
Result<void> prefetch_values(DatasetContext& context, const DatasetDescription& description, const ElementStore& store,
                             const Region& slice, std::uint64_t most) {
  Storage& storage = context.storage();
  Buffer<Run> runs(context.budget());
  const Region region = renumbered(slice, most, runs);
  // The stored elements are read twice, so they go through the page cache.
  SLAB5_TRY(storage.known_prefetcher().try_together(1, [&](std::size_t /*task*/) -> Result<void> {
    SLAB5_TRY_ASSIGN(const ObjectHeader& header, ObjectHeader::open(storage, description.header));
    expect_elements(header, description, region, storage.known_prefetcher().room() / 4);
    return {};
  }));

  Buffer<> stored(context.budget());
  const Result<Converter> unchanged = Converter::for_reading(description.type, description.type, Overflow::error);
  if (region.empty() || !unchanged || !stored.resize(region.size() * description.type.size())) return {};
  ConversionContext conversion(context.heap());
  const Elements elements{description.type, stored.span()};
  const Placement packed(context.budget());
  const Destination destination{elements, packed, Overflow::error};
  const Result<void> read = store.read(region, ReadTransfer(destination, *unchanged, conversion));
  if (!read) return read.error().code() == ErrorCode::io ? read : Result<void>();
  return prefetch_collections(storage, description.type, stored.span());
}

}  // namespace

Result<void> read_distant_values(DatasetContext& context, const DatasetDescription& description,
                                 const ElementStore& store, const Region& region, const ReadTransfer& transfer) {
  const std::uint64_t most =
      std::max<std::uint64_t>(context.storage().known_prefetcher().room() / 16 / description.type.size(), 1);
  for (std::uint64_t done = 0; done < region.size();) {
    const Region slice = region.is_pattern() ? region.slice(done, most) : region;
    SLAB5_TRY(prefetch_values(context, description, store, slice, most));
    SLAB5_TRY(store.read(slice, transfer));
    done += slice.size();
  }
  return {};
}

}  // namespace slab5::internal
