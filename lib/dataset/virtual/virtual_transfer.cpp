// Reading and writing through a virtual dataset's mappings.
#include <bitset>
#include <tuple>

#include "format/base/sort.hpp"
#include "lib/dataset/virtual/virtual_descent.hpp"
#include "lib/dataset/virtual/virtual_store.hpp"

namespace slab5::internal {

Result<void> VirtualStore::find_sources(const Region& pattern, Buffer<std::size_t>& scratch,
                                        SourceVisitor visit) const {
  SLAB5_TRY(index_.find(pattern, scratch));
  for (const std::size_t mapping : scratch) {
    const VirtualSource& source = sources_[mapping];
    if (source.kind() != VirtualSource::Kind::series) {
      SLAB5_TRY(visit(mapping, 0));
      continue;
    }
    const AxisPattern blocks = source.pattern();
    const Axis& wanted = pattern.axes()[source.axis()];
    for (std::uint64_t next = 0; next < wanted.size;) {
      const std::uint64_t block = blocks.size_below(wanted.coordinate(next)) / blocks.block;
      if (block >= source.source_count()) break;
      SLAB5_TRY(visit(mapping, block));
      next = wanted.count_below(blocks.position_of((block + 1) * blocks.block));
    }
  }
  return {};
}

Result<void> VirtualStore::for_each_portion(const Region& region, PortionVisitor visit) const {
  if (!region.is_pattern()) return for_each_portion_of_list(region, visit);
  Buffer<std::size_t> scratch(context_.budget());
  return find_sources(region, scratch, [&](std::size_t mapping, std::uint64_t block) {
    return for_each_portion_in(sources_[mapping], block, region, visit);
  });
}

/// Points, blocks and runs are looked up one by one, and then grouped so that a source is opened once for many.
Result<void> VirtualStore::for_each_portion_of_list(const Region& region, PortionVisitor visit) const {
  const std::size_t most = context_.budget().share(share::kVirtualCandidates) / sizeof(Candidate) + 1;
  Buffer<Candidate> candidates(context_.budget());
  Buffer<std::size_t> scratch(context_.budget());
  const Region whole(description_.dataspace.shape);
  SLAB5_TRY(region.for_each(one_by_one([&](const Runs& run) -> Result<void> {
    for (std::uint64_t done = 0; done < run.length;) {
      const Region box = whole.slice(run.offset + done, run.length - done);
      SLAB5_TRY(find_sources(box, scratch, [&](std::size_t mapping, std::uint64_t block) -> Result<void> {
        if (candidates.size() == most) SLAB5_TRY(for_each_portion_among(candidates, visit));
        return candidates.push_back({mapping, block, {run.offset + done, run.ordinal + done, box.size(), 0}});
      }));
      done += box.size();
    }
    return {};
  })));
  return for_each_portion_among(candidates, visit);
}

/// Leaves `candidates` empty.
Result<void> VirtualStore::for_each_portion_among(Buffer<Candidate>& candidates, PortionVisitor visit) const {
  sort_items(candidates, [](const Candidate& left, const Candidate& right) {
    return std::tie(left.mapping, left.block, left.run.ordinal) <
           std::tie(right.mapping, right.block, right.run.ordinal);
  });
  Buffer<Run> runs(context_.budget());
  for (const Candidate* next = candidates.begin(); next != candidates.end(); runs.clear()) {
    const Candidate& first = *next;
    for (; next != candidates.end() && next->mapping == first.mapping && next->block == first.block; ++next) {
      SLAB5_TRY(runs.push_back(next->run));
    }
    SLAB5_TRY(
        for_each_portion_in(sources_[first.mapping], first.block, {description_.dataspace.shape, runs.span()}, visit));
  }
  candidates.clear();
  return {};
}

Result<void> VirtualStore::for_each_portion_in(const VirtualSource& source, std::uint64_t block, const Region& region,
                                               PortionVisitor visit) const {
  SLAB5_TRY_BIND(const Region& shown, source.virtual_region(description_.dataspace, block));
  if (shown.empty()) return {};
  SLAB5_TRY_BIND(const MappedRegion& mapped, MappedRegion::make(shown, context_.budget()));
  return mapped.intersect(region, [&](const Region& piece) { return visit({source, block, mapped, piece}); });
}

bool VirtualStore::is_tiled() const {
  if (tiling_ == Tiling::unknown) tiling_ = find_if_tiled().value_or(false) ? Tiling::tiled : Tiling::other;
  return tiling_ == Tiling::tiled;
}

Result<bool> VirtualStore::find_if_tiled() const {
  std::uint64_t count = 0;
  Buffer<std::size_t> met(context_.budget());
  for (const VirtualSource& source : sources_) {
    if (source.kind() == VirtualSource::Kind::series) return false;
    SLAB5_TRY_BIND(const Region& shown, source.virtual_region(description_.dataspace, 0));
    if (!shown.is_pattern()) return false;
    SLAB5_TRY(index_.find(shown, met));
    if (met.size() != 1) return false;
    count = checked_add(count, shown.size());
  }
  return count == description_.dataspace.element_count();
}

Result<VirtualStore::Coverage> VirtualStore::coverage(const Region& region) const {
  if (kFavoursSpeed && is_tiled()) return Coverage{region.size(), true};
  Coverage coverage;
  std::uint64_t end = 0;
  SLAB5_TRY(for_each_portion(region, [&](const Portion& portion) {
    const Hull hull = portion.piece.hull();
    coverage.count = checked_add(coverage.count, portion.piece.size());
    coverage.is_disjoint = coverage.is_disjoint && hull.offset >= end;
    end = hull.offset + hull.length;
    return Result<void>();
  }));
  return coverage;
}

Result<void> VirtualStore::locate(const Portion& portion, const SourceDataset& source,
                                  FunctionRef<Result<void>()> is_short, RegionVisitor visit) const {
  const Shape& extent = source.dataspace().shape;
  SLAB5_TRY_BIND(const Region& taken, portion.source.source_region(source.dataspace(), portion.mapped.size()));
  SLAB5_TRY_BIND(const MappedRegion& mapped, MappedRegion::make(taken, context_.budget()));
  const auto within_source = [&](RegionVisitor receive) {
    return portion.mapped.project(
        portion.piece, mapped, [&](const Region& image) { return confine(image, extent, context_.budget(), receive); });
  };
  if (taken.extent() != extent) {
    std::uint64_t present = 0;
    SLAB5_TRY(within_source([&](const Region& part) {
      present += part.size();
      return Result<void>();
    }));
    if (present < portion.piece.size()) SLAB5_TRY(is_short());
  }
  return within_source(visit);
}

Result<void> VirtualStore::read_portion(const Portion& portion, const ReadTransfer& transfer) const {
  const bool may_fill = context_.options().external.fill_missing_sources;
  const auto read_from = [&](const SourceDataset& source) -> Result<void> {
    SLAB5_TRY(source.store().status());
    // What lies past a source's extent has the source's own fill value, as in libhdf5.
    return locate(
        portion, source,
        [&] { return may_fill ? source.read_fill(portion.piece, transfer.destination()) : short_source(source); },
        [&](const Region& part) { return source.read(part, transfer.destination()); });
  };
  const SourceName name = portion.source.name(portion.block);
  SLAB5_TRY_ASSIGN(const bool found, with_source(name, OtherFiles::Freshness::cached, read_from));
  if (found) return {};
  return may_fill ? transfer.fill(description_.fill_value.span(), portion.piece) : missing_source(name);
}

Result<void> VirtualStore::read(const Region& region, const ReadTransfer& transfer) const {
  const VirtualDescent descent(context_, description_.header, region.size());
  SLAB5_TRY(descent.status());
  SLAB5_TRY_ASSIGN(const Coverage mapped, coverage(region));
  if (mapped.count < region.size()) {
    SLAB5_TRY(transfer.fill(description_.fill_value.span(), region));
  } else if (!mapped.is_disjoint && !transfer.fill(description_.fill_value.span(), region)) {
    // Only mappings that overlap can leave gaps here, so a fill value that does not fit the target is no reason to
    // fail.
    SLAB5_TRY(transfer.fill({}, region));
  }
  return for_each_portion(region, [&](const Portion& portion) { return read_portion(portion, transfer); });
}

#if SLAB5_WRITE

Result<std::uint64_t> VirtualStore::count_mapped(const Region& region) const {
  SLAB5_TRY_ASSIGN(const Coverage mapped, coverage(region));
  if (mapped.is_disjoint) return mapped.count;
  // One bit for each ordinal, and so for each element of the caller's buffer.
  std::uint64_t end = 0;
  SLAB5_TRY(region.for_each([&](const Runs& runs) {
    end = std::max(end, runs.at(runs.count - 1).ordinal + runs.length);
    return Result<void>();
  }));
  Buffer<std::bitset<64>> seen(context_.budget());
  SLAB5_TRY(seen.assign(divide_up(end, 64), {}));
  const auto mark = one_by_one([&](const Runs& run) {
    for (std::uint64_t at = run.ordinal; at < run.ordinal + run.length; ++at) {
      seen[static_cast<std::size_t>(at / 64)][at % 64] = true;
    }
    return Result<void>();
  });
  SLAB5_TRY(for_each_portion(region, [&](const Portion& portion) { return portion.piece.for_each(mark); }));
  std::uint64_t count = 0;
  for (const std::bitset<64>& word : seen) count += word.count();
  return count;
}

Result<void> VirtualStore::write_portion(const Portion& portion, const WriteTransfer& transfer,
                                         bool only_checks) const {
  const SourceName name = portion.source.name(portion.block);
  SLAB5_TRY(VirtualDescent::charge());
  SLAB5_TRY_ASSIGN(OtherFiles* const others, context_.other_files());
  const Result<void> result = others->edit_source(name, [&](SourceDataset& source) -> Result<void> {
    SLAB5_TRY(source.store().status());
    return locate(
        portion, source, [&]() -> Result<void> { return short_source(source); },
        [&](const Region& part) {
          return only_checks ? source.check_write(part, transfer.source()) : source.write(part, transfer.source());
        });
  });
  return result ? result : about_source(result.error(), name);
}

Result<void> VirtualStore::write(const Region& region, const WriteTransfer& transfer) {
  const VirtualDescent descent(context_, description_.header, region.size());
  SLAB5_TRY(descent.status());
  SLAB5_TRY_ASSIGN(const std::uint64_t mapped, count_mapped(region));
  if (mapped < region.size()) {
    return fail(ErrorCode::out_of_range, {"only ", mapped, " of the ", region.size(), " elements are mapped"});
  }
  // No transaction spans files, so a first pass checks every source and value before the second changes any.
  for (const bool only_checks : {true, false}) {
    SLAB5_TRY(for_each_portion(region,
                               [&](const Portion& portion) { return write_portion(portion, transfer, only_checks); }));
  }
  return {};
}

#endif

}  // namespace slab5::internal
