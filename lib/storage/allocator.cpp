// Where new structures and raw data go.
#include "lib/storage/allocator.hpp"

#include "format/base/failure.hpp"

namespace slab5::internal {
namespace {

Address take_front(Range& aggregator, std::uint64_t size) {
  return {std::exchange(aggregator, Range::between(aggregator.start + size, aggregator.end())).start};
}

}  // namespace

Allocator::Allocator(Device& device, Budget& budget, std::uint64_t page_size)
    : device_(device),
      page_size_(device.members().size() == 1 ? page_size : 0),
      zones_(budget),
      since_commit_(budget),
      savepoints_(budget),
      call_(budget),
      released_fresh_(budget),
      retaken_{RangeSet(budget), RangeSet(budget)},
      reused_early_(budget) {
  for (const DeviceMember& member : device.members()) {
    spaces_.push_back({RangeSet(budget, RangeSet::Index::also_by_size), member.end, member.end});
  }
  note_state(since_commit_);
  note_state(call_);
}

Result<Address> Allocator::allocate(Structure kind, std::uint64_t size) {
  // A heap's list of free sections moves whenever its length changes, which is no growth.
  if (!kFavoursSpeed || kind != Structure::free_space_sections) requested_ = checked_add(requested_, size);
  if (kHas<Feature::superblock_options> && raw_alignment_.interval > 1 && size > 0 &&
      size >= raw_alignment_.threshold && page_size_ == 0 &&
      (kind == Structure::raw_data || kind == Structure::chunk)) {
    return allocate_aligned(device_.member_index(SpaceType::raw_data), size);
  }
  // libhdf5 cannot read reused space while a commit is being applied, so a file that can spare the holes avoids it.
  if (reuses_early() && size > 0 && !can_spare_holes()) {
    const Address released = take_released(kind, size);
    if (released.defined()) return released;
  }
  return allocate_fresh(kind, size);
}

Result<Address> Allocator::allocate_scratch(std::uint64_t size) {
  SLAB5_TRY_ASSIGN(const Address address, allocate_fresh(Structure::raw_data, size));
  call_has_changes_ = true;
  call_.scratch.add({address.value, size});
  return address;
}

void Allocator::skip(Range range) {
  std::uint64_t& end = device_.members()[0].end;
  call_has_changes_ = true;
  spaces_[0].free.add(Range::between(round_up(end, alignment()), range.start / alignment() * alignment()));
  if (page_size_ == 0) call_.scratch.add(range);
  end = round_up(range.end(), alignment());
}

Result<Address> Allocator::allocate_fresh(Structure kind, std::uint64_t size) {
  const SpaceType type = space_type(kind);
  const std::size_t member = device_.member_index(type);
  if (size == 0) return extend(member, 0);
  if (is_paged()) return allocate_in_pages(type == SpaceType::raw_data ? kRawData : kMetadata, size);
  if (!mingles()) return take_hole_or_extend(member, size);
  if (type == SpaceType::raw_data) {
    return size < RawDataZones::kShortest ? allocate_small_data(size) : allocate_large_data(size);
  }
  made_header_ = made_header_ || kind == Structure::object_header;
  asked_of_aggregator_[kMetadata] = checked_add(asked_of_aggregator_[kMetadata], size);
  const Address hole = take_hole(0, size, Use::metadata);
  return hole.defined() ? hole : take_from_metadata_aggregator(size);
}

/// Each sort takes only what the same sort has released, so no metadata comes closer to raw data than it was.
Address Allocator::take_released(Structure kind, std::uint64_t size) {
  // The layers above know objects and collections by their addresses. A roll-back must not bring an old one back to
  // where a new one has been, so these take only space whose release is final.
  const bool is_known_by_address = kind == Structure::object_header || kind == Structure::global_heap;
  if (is_known_by_address && !savepoints_.empty()) return {};
  const Reusable reusable{space_type(kind) == SpaceType::raw_data ? kRawData : kMetadata, !is_known_by_address};
  const Range run = choose_run(reusable, size);
  const Range wanted{run.start, size};
  if (run.empty() || !reused_early_.add(wanted)) return {};
  call_has_changes_ = true;
  for (Range rest = run.overlap(wanted); !rest.empty();) {
    const Range part = reusable_around(reusable, rest.start).overlap(rest);
    if (!retake(reusable.sort, part)) return {};
    rest = Range::between(part.end(), rest.end());
  }
  std::uint64_t& end = device_.members()[0].end;
  end = std::max(end, wanted.end());
  if (reusable.sort == kRawData) {
    zones_.mark(wanted);
    zones_.mark(run.overlap({run.start, RawDataZones::kShortest}));
  }
  return {wanted.start};
}

/// The best fit among the runs around a few released ranges, or else the run at the file's end, since that can grow.
Range Allocator::choose_run(Reusable reusable, std::uint64_t size) const {
  Range best;
  for (const Level* const owner : {&call_, &level()}) {
    const RangeSet& released = owner->released[reusable.sort];
    for (const Range seed : {released.best_fit(size), released.best_fit(released.largest())}) {
      const Range run = seed.empty() ? Range() : run_around(reusable, seed.start);
      if (run.size >= size && (best.empty() || run.size < best.size)) best = run;
    }
  }
  if (!best.empty()) return best;
  const DeviceMember& file = device_.members()[0];
  const Range last = run_around(reusable, file.end - 1);
  return !spaces_[0].free.contains(last) && fits_within(last.start, size, file.limit) ? last : Range();
}

Range Allocator::run_around(Reusable reusable, std::uint64_t address) const {
  // Neighbours in one set have been joined already, so a few steps find nearly every run whole.
  constexpr int kMostSteps = 4;
  Range run = reusable_around(reusable, address);
  for (int step = 0; step < kMostSteps && !run.empty(); ++step) {
    const Range before = reusable_around(reusable, run.start - 1);
    const Range after = reusable_around(reusable, run.end());
    if (before.empty() && after.empty()) break;
    run = Range::between(before.empty() ? run.start : before.start, after.empty() ? run.end() : after.end());
  }
  return run;
}

Range Allocator::reusable_around(Reusable reusable, std::uint64_t address) const {
  if (const Range range = level().released[reusable.sort].around(address); !range.empty()) return range;
  if (const Range range = call_.released[reusable.sort].around(address); !range.empty()) {
    return reusable.includes_call ? range : Range();
  }
  // A hole within the file may have to stay free of metadata: see RawDataZones.
  const Range hole = spaces_[0].free.around(address);
  return reusable.sort == kRawData || hole.end() == device_.members()[0].end ? hole : Range();
}

bool Allocator::retake(std::size_t sort, Range part) {
  if (part.empty()) return false;
  if (level().released[sort].contains(part)) {
    if (!retaken_[sort].add(part)) return false;
    level().released[sort].remove(part);
  } else if (call_.released[sort].contains(part)) {
    call_.released[sort].remove(part);
  } else {
    return claim(0, part);
  }
  return true;
}

bool Allocator::take(Range range) {
  if (!mingles()) return false;
  const Range aggregator = aggregators_[kMetadata];
  if (aggregator.start == range.start && (aggregator.contains(range) || aggregator.end() == device_.members()[0].end)) {
    return take_from_metadata_aggregator(range.size).has_value();
  }
  return spaces_[0].free.contains(range) && zones_.is_unmarked(range) && claim(0, range);
}

Result<Address> Allocator::take_from_metadata_aggregator(std::uint64_t size) {
  Range& aggregator = aggregators_[kMetadata];
  if (aggregator.size < size) {
    const std::uint64_t end = device_.members()[0].end;
    const Range padding = Range::between(end, zones_.last_zone(end).end());
    SLAB5_TRY(extend(0, padding.size));
    spaces_[0].free.add(padding);
    SLAB5_TRY(refill_at_end(aggregator, std::max(size + spare_for(kMetadata, size), metadata_block_size_)));
    zones_.unmark(aggregator);
  }
  return take_front(aggregator, size);
}

Result<Address> Allocator::allocate_small_data(std::uint64_t size) {
  asked_of_aggregator_[kRawData] += size;
  Range& aggregator = aggregators_[kRawData];
  if (aggregator.size >= size) return take_front(aggregator, size);
  if (const Address hole = take_hole(0, size, Use::small_data); hole.defined()) return hole;
  // More of the same size are likely to follow.
  const std::uint64_t least = round_up(RawDataZones::kShortest, size);
  if (const Address hole = take_hole(0, least, Use::anything); hole.defined()) {
    spaces_[0].free.add(std::exchange(aggregator, {hole.value, least}));
  } else {
    SLAB5_TRY(refill_at_end(aggregator, least + spare_for(kRawData, least) / size * size));
  }
  zones_.mark(aggregator);
  return take_front(aggregator, size);
}

Result<Address> Allocator::allocate_large_data(std::uint64_t size) {
  if (const Address hole = take_hole(0, size, Use::anything); hole.defined()) return hole;
  // Compressed chunks of all sizes follow each other without a gap.
  Range& aggregator = aggregators_[kRawData];
  if (aggregator.end() != device_.members()[0].end) return extend(0, size);
  if (aggregator.size < size) SLAB5_TRY(refill_at_end(aggregator, size));
  return take_front(aggregator, size);
}

Result<Address> Allocator::allocate_aligned(std::size_t member, std::uint64_t size) {
  const std::uint64_t zone_size = std::max(size, RawDataZones::kShortest);
  Address address = take_hole(member, zone_size, Use::aligned);
  if (!address.defined()) {
    const std::uint64_t end = device_.members()[member].end;
    const Range gap = Range::between(end, round_up(end, raw_alignment_.interval));
    SLAB5_TRY(extend(member, checked_add(gap.size, zone_size)));
    spaces_[member].free.add(gap);
    address = {gap.end()};
  }
  spaces_[member].free.add({address.value + size, zone_size - size});
  if (mingles()) zones_.mark({address.value, zone_size});
  return address;
}

/// How much more than `size` an aggregator takes. That grows with what it has been asked for, and stays a small part
/// of the file, since it may never be used. A small file takes none: it is read and written in one piece anyway.
/// Nor does a small device, which would have to write it as zeros.
std::uint64_t Allocator::spare_for(std::size_t sort, std::uint64_t size) const {
  constexpr std::uint64_t kSmallFile = 512 * kKiB;
  constexpr std::uint64_t kMostSpare = kMiB;
  constexpr std::array<std::uint64_t, 2> kPartOfFile{64, 128};
  constexpr std::uint64_t kPartOfAsked = 4;
  const DeviceMember& file = device_.members()[0];
  if (file.end < kSmallFile || device_.is_small()) return 0;
  const Range room = Range::between(checked_add(file.end, size), std::min(file.limit, file.journal));
  return std::min({file.end / kPartOfFile[sort], asked_of_aggregator_[sort] / kPartOfAsked, kMostSpare, room.size});
}

Result<void> Allocator::refill_at_end(Range& aggregator, std::uint64_t size) {
  const std::uint64_t end = device_.members()[0].end;
  // What is left has never been used, so it need not wait for the call's end.
  if (aggregator.end() != end) spaces_[0].free.add(std::exchange(aggregator, {end, 0}));
  SLAB5_TRY(extend(0, size - aggregator.size));
  aggregator.size = size;
  return {};
}

/// As in libhdf5, a thing of a page or more starts a page, and a smaller one lies within a page of its own sort.
Result<Address> Allocator::allocate_in_pages(std::size_t sort, std::uint64_t size) {
  if (size >= page_size_) {
    const std::uint64_t whole_pages = round_up(size, page_size_);
    SLAB5_TRY_ASSIGN(const Address address, take_hole_or_extend(0, whole_pages));
    release(sort, {address.value + size, whole_pages - size});
    return address;
  }
  Range& aggregator = aggregators_[sort];
  if (aggregator.size < size) {
    SLAB5_TRY_ASSIGN(const Address page, take_hole_or_extend(0, page_size_));
    release(sort, std::exchange(aggregator, {page.value, page_size_}));
  }
  return take_front(aggregator, size);
}

Result<Address> Allocator::take_hole_or_extend(std::size_t member, std::uint64_t size) {
  const Address hole = take_hole(member, size, Use::anything);
  return hole.defined() ? hole : extend(member, size);
}

Address Allocator::take_hole(std::size_t member, std::uint64_t size, Use use) {
  // Zones and alignment may rule a hole out. So this tries the few best fits, and then one with room for any margin.
  constexpr int kTries = 8;
  const RangeSet& free = spaces_[member].free;
  if (free.largest() < size) return {};
  Range hole = free.best_fit(size);
  for (int tries = 0; tries <= kTries && !hole.empty(); ++tries) {
    if (const Range part = part_for(hole, size, use); !part.empty()) {
      return claim(member, part) ? Address{part.start} : Address();
    }
    hole = tries + 1 < kTries
               ? free.best_fit(hole.size, hole.end())
               : free.best_fit(checked_add(size, mingles() ? 2 * RawDataZones::kShortest : alignment() - 1));
  }
  return {};
}

Range Allocator::part_for(Range hole, std::uint64_t size, Use use) {
  // The holes that copied B-tree nodes leave are kept for the next copies. Smaller things would cut them to slivers.
  constexpr std::uint64_t kNodeSize = 512;
  if (hole.size % kNodeSize == 0 && size % kNodeSize != 0 && use == Use::metadata && can_spare_holes()) return {};
  if (use == Use::metadata) return zones_.place_metadata(hole, size);
  if (use == Use::small_data) return zones_.place_small_data(hole, size);
  const Range part{round_up(hole.start, use == Use::aligned ? raw_alignment_.interval : alignment()), size};
  return fits_within(part.start, size, hole.end()) ? part : Range();
}

bool Allocator::claim(std::size_t member, Range part) {
  call_has_changes_ = true;
  if ((part.start < level().ends[member] && !level().taken.add(part)) || !call_.taken.add(part)) return false;
  spaces_[member].free.remove(part);
  return true;
}

Result<Address> Allocator::extend(std::size_t member, std::uint64_t size) {
  DeviceMember& target = device_.members()[member];
  const std::uint64_t start = round_up(target.end, alignment());
  if (!fits_within(start, size, target.limit)) {
    return fail(ErrorCode::limit, {"needs ", size, " more bytes, but the file's addresses end at ", target.limit});
  }
  target.end = start + size;
  return Address{start};
}

void Allocator::for_each_free(FunctionRef<void(Range)> visit) const {
  for (const Space& space : spaces_) space.free.for_each(visit);
}

bool Allocator::can_spare_holes() const {
  constexpr std::uint64_t kPartOfGrowth = 64;
  std::uint64_t holes = call_.released_bytes() + since_commit_.released_bytes();
  for (const Level& savepoint : savepoints_) holes += savepoint.released_bytes();
  std::uint64_t growth = 0;
  for (std::size_t member = 0; member < spaces_.size(); ++member) {
    // The largest is mostly the rest of an aggregator, which the next commits use up.
    holes += spaces_[member].free.bytes() - spaces_[member].free.largest();
    growth += Range::between(spaces_[member].opened_end, committed_end(member)).size;
  }
  return holes < growth / kPartOfGrowth;
}

}  // namespace slab5::internal
