// The virtual layout: elements that are those of other datasets.
#pragma once

#include "lib/dataset/store/allocation_map.hpp"
#include "lib/dataset/store/element_store.hpp"
#include "lib/dataset/virtual/mapping_index.hpp"
#include "lib/dataset/virtual/virtual_source.hpp"
#include "lib/select/projection.hpp"

namespace slab5::internal {

class Storage;

class VirtualStore final : public ElementStore {
 public:
  static Result<std::unique_ptr<VirtualStore>> open(DatasetContext& context, DatasetDescription& description);
  /// The mappings as they are stored, not yet checked against the dataspace.
  static Result<std::vector<VirtualMapping>> read_mappings(Storage& storage, const DatasetDescription& description);
  VirtualStore(DatasetContext& context, DatasetDescription& description);

  Result<void> read(const Region& region, const ReadTransfer& transfer) const override;
  Result<void> describe(DatasetOptions& options) const override;
  /// Sets the extent from the sources of unlimited mappings. A source that cannot be measured does not make this
  /// fail, so that the dataset can still be listed, copied and removed; it makes status() fail.
  Result<void> refresh() override;
  Result<void> status() const override { return status_; }

  /// Adds an error for each fixed source that cannot be opened or is too small, those of virtual sources included,
  /// and for the first source that each unlimited mapping lacks.
  Result<void> list_missing(std::vector<Error>& errors) const override;

  using SourceMapper = FunctionRef<Result<std::vector<AllocationEntry>>(const SourceDataset&)>;
  /// `map_source` gives the allocation map of a source that is not dirty.
  Result<void> map_allocation(AllocationMap& map, SourceMapper map_source) const;

#if SLAB5_WRITE
  /// Checks a new dataset's mappings, stores them, and points the description's layout to them.
  static Result<void> store_mappings(DatasetContext& context, DatasetDescription& description,
                                     std::span<const VirtualMapping> mappings);
  Result<void> write(const Region& region, const WriteTransfer& transfer) override;
  Result<void> destroy() override;
#endif

 private:
  /// The part of a request that one source dataset holds.
  struct Portion {
    const VirtualSource& source;
    std::uint64_t block;
    const MappedRegion& mapped;
    const Region& piece;
  };
  /// How much of a request is mapped. An element is counted once for each mapping that shows it.
  struct Coverage {
    std::uint64_t count = 0;
    bool is_disjoint = true;
  };
  /// A run of a request that one source dataset may hold some of.
  struct Candidate {
    std::size_t mapping;
    std::uint64_t block;
    Run run;
  };
  using SourceVisitor = FunctionRef<Result<void>(std::size_t mapping, std::uint64_t block)>;
  using PortionVisitor = FunctionRef<Result<void>(const Portion&)>;

  Result<void> add_sources(std::vector<VirtualMapping> mappings);
  /// Whether a writer may still be at work, so that a source that is missing may be yet to come.
  [[nodiscard]] bool is_live() const;
  /// These set what an unlimited mapping shows to what its sources hold, and note the first source that is missing.
  Result<void> measure_growing(VirtualSource& source, std::uint64_t most) const;
  Result<void> measure_series(VirtualSource& source, std::uint64_t most) const;
  /// `known` is an extent that the dataset is known to have had, or that its other sources give it.
  void account_for_missing(VirtualSource& source, const Shape& known) const;
  Result<void> measure_extent();
  /// Sets `extent` along the unlimited axes, and hides what the sources have past it.
  Result<void> cut_at_first_missing(Shape& extent);
  [[nodiscard]] const VirtualView& view() const { return description_.virtual_view; }
  Result<void> index_mappings();
  /// False if the source's file or dataset does not exist.
  Result<bool> with_source(const SourceName& name, OtherFiles::Freshness freshness, OtherFiles::SourceReader use) const;
  [[gnu::cold]] static Error about_source(const Error& error, const SourceName& name);
  [[gnu::cold]] static Error missing_source(const SourceName& name);
  [[gnu::cold]] static Error short_source(const SourceDataset& source);

  /// Visits the portions of a request. Those that hold the same element come in the order of their mappings.
  Result<void> for_each_portion(const Region& region, PortionVisitor visit) const;
  Result<void> for_each_portion_of_list(const Region& region, PortionVisitor visit) const;
  Result<void> for_each_portion_among(Buffer<Candidate>& candidates, PortionVisitor visit) const;
  Result<void> for_each_portion_in(const VirtualSource& source, std::uint64_t block, const Region& region,
                                   PortionVisitor visit) const;
  /// Visits the source datasets that may hold elements of a pattern. `scratch` saves an allocation for each call.
  Result<void> find_sources(const Region& pattern, Buffer<std::size_t>& scratch, SourceVisitor visit) const;
  Result<Coverage> coverage(const Region& region) const;
  /// Whether the mappings are known to show each element once, as the modules of a detector or a series of files do.
  [[nodiscard]] bool is_tiled() const;
  Result<bool> find_if_tiled() const;
  /// Visits the portion's elements within its source. If some lie past the source's extent, `is_short` comes first.
  Result<void> locate(const Portion& portion, const SourceDataset& source, FunctionRef<Result<void>()> is_short,
                      RegionVisitor visit) const;
  Result<void> read_portion(const Portion& portion, const ReadTransfer& transfer) const;
#if SLAB5_WRITE
  /// The number of the region's elements that at least one mapping shows.
  Result<std::uint64_t> count_mapped(const Region& region) const;
  Result<void> write_portion(const Portion& portion, const WriteTransfer& transfer, bool only_checks) const;
#endif

  Buffer<VirtualSource> sources_;
  MappingIndex index_;
  Result<void> status_;
  enum class Tiling : std::uint8_t { unknown, tiled, other };
  mutable std::atomic<Tiling> tiling_ = Tiling::unknown;
};

}  // namespace slab5::internal
