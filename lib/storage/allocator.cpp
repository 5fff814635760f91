// Decides where new structures and elements go.
#include "lib/storage/allocator.hpp"

#include "format/base/speed_or_size.hpp"

namespace slab5::internal {
namespace {

Address take_front(Range& arena, std::uint64_t size) {
  return {std::exchange(arena, Range::between(arena.start + size, arena.end())).start};
}

}  // namespace

Allocator::Allocator(Device& device, Budget& budget, std::uint64_t page_size)
    : device_(device),
      page_size_(device.members().size() == 1 ? page_size : 0),
      raw_zones_(budget),
      new_holes_(budget),
      fresh_holes_(budget),
      released_fresh_(budget),
      released_committed_(budget),
      free_after_commit_(budget) {
  for (const DeviceMember& member : device.members()) {
    spaces_.push_back({RangeSet(budget, RangeSet::Index::also_by_size), member.end, member.end, member.end});
  }
}

Result<Address> Allocator::allocate(Structure kind, std::uint64_t size) {
  const SpaceType type = space_type(kind);
  const std::size_t member = device_.member_index(type);
  requested_ = checked_add(requested_, size);
  if (size == 0) return extend(member, 0);
  if (page_size_ > 0) return allocate_in_pages(type == SpaceType::raw_data, size);
  if (!mingles()) return take_hole_or_extend(member, size);
  if (type == SpaceType::raw_data) {
    return size < RawZones::kShortest ? allocate_small_array(size) : allocate_large_array(size);
  }
  made_header_ = made_header_ || kind == Structure::object_header;
  asked_of_arena_[kMetadataArena] = checked_add(asked_of_arena_[kMetadataArena], size);
  const Address hole = take_hole(0, size, Use::metadata);
  return hole.defined() ? hole : take_from_metadata_arena(size);
}

bool Allocator::take(Range range) {
  if (!mingles()) return false;
  const Range arena = arenas_[kMetadataArena];
  if (arena.start == range.start && (arena.contains(range) || arena.end() == device_.members()[0].end)) {
    return take_from_metadata_arena(range.size).has_value();
  }
  return spaces_[0].free.contains(range) && raw_zones_.is_unmarked(range) && claim(spaces_[0], range);
}

Result<Address> Allocator::take_from_metadata_arena(std::uint64_t size) {
  Range& arena = arenas_[kMetadataArena];
  if (arena.size < size) {
    const std::uint64_t end = device_.members()[0].end;
    const Range padding = Range::between(end, raw_zones_.last_stretch(end).end());
    SLAB5_TRY(extend(0, padding.size));
    spaces_[0].free.add(padding);
    SLAB5_TRY(refill_at_end(arena, size + spare_for(kMetadataArena, size)));
    raw_zones_.unmark(arena);
  }
  return take_front(arena, size);
}

Result<Address> Allocator::allocate_small_array(std::uint64_t size) {
  asked_of_arena_[kRawArena] += size;
  Range& arena = arenas_[kRawArena];
  if (arena.size >= size) return take_front(arena, size);
  if (const Address hole = take_hole(0, size, Use::small_array); hole.defined()) return hole;
  // More of the same size are likely to follow.
  const std::uint64_t least = round_up(RawZones::kShortest, size);
  if (const Address hole = take_hole(0, least, Use::anything); hole.defined()) {
    spaces_[0].free.add(std::exchange(arena, {hole.value, least}));
  } else {
    SLAB5_TRY(refill_at_end(arena, least + spare_for(kRawArena, least) / size * size));
  }
  raw_zones_.mark(arena);
  return take_front(arena, size);
}

Result<Address> Allocator::allocate_large_array(std::uint64_t size) {
  if (const Address hole = take_hole(0, size, Use::anything); hole.defined()) return hole;
  // Compressed chunks of all sizes follow each other without a gap.
  Range& arena = arenas_[kRawArena];
  if (arena.end() != device_.members()[0].end) return extend(0, size);
  if (arena.size < size) SLAB5_TRY(refill_at_end(arena, size));
  return take_front(arena, size);
}

/// An arena grows with what it is asked for, and what may stay unused of it is a small part of the file. A small file
/// does without: it is read and written in one piece anyway, and the ends of its many arenas would add up.
std::uint64_t Allocator::spare_for(std::size_t sort, std::uint64_t size) const {
  constexpr std::uint64_t kSmallFile = 512 * kKiB;
  const DeviceMember& member = device_.members()[0];
  if (!kFavoursSpeed || member.end < kSmallFile) return 0;
  return std::min({member.end / (sort == kMetadataArena ? 64 : 128), asked_of_arena_[sort] / 4, kMiB,
                   Range::between(checked_add(member.end, size), member.limit).size});
}

Result<void> Allocator::refill_at_end(Range& arena, std::uint64_t size) {
  const std::uint64_t end = device_.members()[0].end;
  // What is left has never been used, so it need not wait for the call's end.
  if (arena.end() != end) spaces_[0].free.add(std::exchange(arena, {end, 0}));
  SLAB5_TRY(extend(0, size - arena.size));
  arena.size = size;
  return {};
}

/// As in libhdf5, a thing of a page or more starts a page, and a smaller one lies within a page of its own sort.
[[gnu::noinline]] Result<Address> Allocator::allocate_in_pages(bool is_raw, std::uint64_t size) {
  if (size >= page_size_) {
    const std::uint64_t whole_pages = round_up(size, page_size_);
    SLAB5_TRY_ASSIGN(const Address address, take_hole_or_extend(0, whole_pages));
    release({address.value + size, whole_pages - size});
    return address;
  }
  Range& arena = arenas_[is_raw ? kRawArena : kMetadataArena];
  if (arena.size < size) {
    SLAB5_TRY_ASSIGN(const Address page, take_hole_or_extend(0, page_size_));
    release(std::exchange(arena, {page.value, page_size_}));
  }
  return take_front(arena, size);
}

Result<Address> Allocator::take_hole_or_extend(std::size_t member, std::uint64_t size) {
  const Address hole = take_hole(member, size, Use::anything);
  return hole.defined() ? hole : extend(member, size);
}

Address Allocator::take_hole(std::size_t member, std::uint64_t size, Use use) {
  // The best few, and then one that is large enough whatever lies in it.
  constexpr int kTries = 8;
  Space& space = spaces_[member];
  if (space.free.largest() < size) return {};
  Range hole = space.free.best_fit(size);
  for (int tries = 0; tries <= kTries && !hole.empty(); ++tries) {
    if (const Range part = part_for(hole, size, use); !part.empty()) {
      return claim(space, part) ? Address{part.start} : Address();
    }
    hole = tries + 1 < kTries
               ? space.free.best_fit(hole.size, hole.end())
               : space.free.best_fit(checked_add(size, mingles() ? 2 * RawZones::kShortest : alignment() - 1));
  }
  return {};
}

Range Allocator::part_for(Range hole, std::uint64_t size, Use use) {
  // What copied B-tree nodes have left waits for the next copies. Smaller things would make slivers of it.
  constexpr std::uint64_t kNodeSize = 512;
  if (hole.size % kNodeSize == 0 && size % kNodeSize != 0 && use == Use::metadata && can_spare_holes()) return {};
  if (use == Use::metadata) return raw_zones_.place_metadata(hole, size);
  if (use == Use::small_array) return raw_zones_.place_small_array(hole, size);
  const Range part{round_up(hole.start, alignment()), size};
  return fits_within(part.start, size, hole.end()) ? part : Range();
}

bool Allocator::claim(Space& space, Range part) {
  if ((part.start < space.committed_end && !fresh_holes_.add(part)) || !new_holes_.add(part)) return false;
  space.free.remove(part);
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

void Allocator::release(Structure kind, Range range) {
  if (mingles() && space_type(kind) == SpaceType::raw_data) raw_zones_.mark(range);
  release(range);
}

void Allocator::release(Range range) {
  if (is_fresh(range)) {
    released_fresh_.add(range);
  } else if (reuses_committed_) {
    released_committed_.add(range);
    given_up_ = checked_add(given_up_, range.size);
  }
}

Result<Address> Allocator::allocate_scratch(std::uint64_t size) {
  SLAB5_TRY_ASSIGN(const Address address, allocate(Structure::raw_data, size));
  released_committed_.add({address.value, size});
  return address;
}

bool Allocator::is_new(Range range) const {
  return range.start >= spaces_[device_.member_index(range.start)].end_at_begin ||
         arenas_at_begin_[kMetadataArena].contains(range) || arenas_at_begin_[kRawArena].contains(range) ||
         new_holes_.contains(range);
}

bool Allocator::is_fresh(Range range) const {
  const std::uint64_t committed_end = spaces_[device_.member_index(range.start)].committed_end;
  return range.start >= committed_end || fresh_holes_.contains(range.overlap({0, committed_end}));
}

bool Allocator::can_spare_holes() const {
  constexpr std::uint64_t kShare = 64;
  std::uint64_t holes = released_committed_.bytes() + free_after_commit_.bytes();
  std::uint64_t growth = 0;
  for (const Space& space : spaces_) {
    // The largest is mostly the rest of an arena, which the next commits use up.
    holes += space.free.bytes() - space.free.largest();
    growth += Range::between(space.opened_end, space.committed_end).size;
  }
  return holes < growth / kShare;
}

void Allocator::begin() {
  raw_zones_.forget_idle([&](Range zone) {
    return !spaces_[0].free.first_in(zone).empty() || !free_after_commit_.first_in(zone).empty() ||
           !zone.overlap(arenas_[kRawArena]).empty() || zone.end() >= device_.members()[0].end;
  });
  for (std::size_t member = 0; member < spaces_.size(); ++member)
    spaces_[member].end_at_begin = device_.members()[member].end;
  arenas_at_begin_ = arenas_;
}

void Allocator::roll_back() {
  new_holes_.for_each([&](Range hole) { spaces_[device_.member_index(hole.start)].free.add(hole); });
  for (std::size_t member = 0; member < spaces_.size(); ++member) {
    device_.members()[member].end = spaces_[member].end_at_begin;
    spaces_[member].free.remove(Range::between(spaces_[member].end_at_begin, kOverflow));
  }
  arenas_ = arenas_at_begin_;
  for (const Range arena : arenas_) spaces_[0].free.remove(arena);
  forget_call();
}

[[gnu::noinline]] void Allocator::settle() {
  released_fresh_.for_each([&](Range range) { make_free(range); });
  released_committed_.for_each([&](Range range) { free_after_commit_.add(range); });
  forget_call();
}

void Allocator::forget_call() {
  released_fresh_.clear();
  released_committed_.clear();
  new_holes_.clear();
}

/// A log that is opened for each small chunk goes on with the stretch that it left, and must not pay for a new one.
std::uint64_t Allocator::safe_end(std::uint64_t end) const {
  const Range stretch = raw_zones_.last_stretch(end);
  return stretch.start == spaces_[0].opened_end && !made_header_ ? end : stretch.end();
}

/// Gives the tail back, as far as the last commit does not reach.
void Allocator::make_free(Range range) {
  const std::size_t index = device_.member_index(range.start);
  Space& space = spaces_[index];
  std::uint64_t& end = device_.members()[index].end;
  space.free.add(range.overlap({0, end}));
  const Range last = space.free.around(end - 1);
  if (last.empty()) return;
  end = std::min(end, round_up(std::max(safe_end(last.start), space.committed_end), alignment()));
  space.free.remove(Range::between(end, kOverflow));
}

void Allocator::plan_commit() {
  // Only a paged file cannot reuse a small hole, so only it keeps its arenas.
  for (Range& arena : arenas_) {
    if (page_size_ == 0) make_free(std::exchange(arena, {}));
  }
  for (std::size_t index = 0; index < spaces_.size(); ++index) {
    const DeviceMember& member = device_.members()[index];
    std::uint64_t end = member.end;
    while (end > member.start) {
      Range last = spaces_[index].free.around(end - 1);
      if (last.empty()) last = free_after_commit_.around(end - 1);
      if (last.empty()) break;
      end = last.start;
    }
    spaces_[index].planned_end = std::min(member.end, round_up(safe_end(end), alignment()));
  }
}

void Allocator::finish_commit(bool protects) {
  free_after_commit_.for_each([&](Range range) { spaces_[device_.member_index(range.start)].free.add(range); });
  free_after_commit_.clear();
  for (std::size_t index = 0; index < spaces_.size(); ++index) {
    Space& space = spaces_[index];
    device_.members()[index].end = space.planned_end;
    space.free.remove(Range::between(space.planned_end, kOverflow));
    if (protects) space.committed_end = space.planned_end;
  }
  fresh_holes_.clear();
  for (Range& arena : arenas_) {
    if (arena.end() > spaces_[0].planned_end || !fresh_holes_.add(arena)) arena = {};
  }
}

void Allocator::free_all_but(const RangeSet& used, const RangeSet& small_arrays) {
  if (mingles()) small_arrays.for_each([&](Range run) { raw_zones_.mark(run); });
  for (std::size_t index = 0; index < spaces_.size(); ++index) {
    Space& space = spaces_[index];
    for (Range rest = Range::between(device_.members()[index].start, space.committed_end); !rest.empty();) {
      Range taken = used.first_in(rest);
      if (const Range fresh = fresh_holes_.first_in(rest); taken.empty() || (!fresh.empty() && fresh < taken))
        taken = fresh;
      if (taken.empty()) taken = {rest.end(), 0};
      const Range hole = Range::between(rest.start, taken.start);
      raw_zones_.mark_ends(hole);
      space.free.add(hole);
      rest = Range::between(taken.end(), rest.end());
    }
  }
}

}  // namespace slab5::internal
