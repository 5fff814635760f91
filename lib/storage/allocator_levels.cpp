// When space becomes free: after a call, a savepoint or a commit, or when one of these is rolled back.
#include "lib/storage/allocator.hpp"

namespace slab5::internal {
namespace {

void add_all(RangeSet& to, const RangeSet& from) {
  from.for_each([&](Range range) { to.add(range); });
}

}  // namespace

Allocator::Level::Level(Budget& budget)
    : taken(budget),
      released{RangeSet(budget, RangeSet::Index::also_by_size), RangeSet(budget, RangeSet::Index::also_by_size)},
      scratch(budget) {}

void Allocator::Level::forget_changes() {
  for (RangeSet* const ranges : {&taken, &released[kMetadata], &released[kRawData], &scratch}) ranges->clear();
}

void Allocator::release(Structure kind, Range range) {
  const bool is_raw = space_type(kind) == SpaceType::raw_data;
  if (mingles() && is_raw) zones_.mark(range);
  release(is_raw ? kRawData : kMetadata, range);
}

void Allocator::release(std::size_t sort, Range range) {
  call_has_changes_ = true;
  if (is_fresh(range)) {
    released_fresh_.add(range);
  } else if (reuses_committed_) {
    call_.released[sort].add(range);
  }
}

void Allocator::release_scratch(Range range) {
  for (Level* const owner : {&call_, &level()}) {
    if (!owner->scratch.contains(range)) continue;
    owner->scratch.remove(range);
    call_has_changes_ = true;
    released_fresh_.add(range);
  }
}

bool Allocator::is_new(const Range& range) const {
  return range.start >= call_.ends[device_.member_index(range.start)] || call_.aggregators[kMetadata].contains(range) ||
         call_.aggregators[kRawData].contains(range) || call_.taken.contains(range);
}

bool Allocator::is_fresh(const Range& range) const { return is_allocated_since(level(), range); }

bool Allocator::is_uncommitted(const Range& range) const {
  const auto is_fresh_in = [&](const Level& since) { return is_allocated_since(since, range); };
  return is_fresh_in(since_commit_) || std::any_of(savepoints_.begin(), savepoints_.end(), is_fresh_in);
}

bool Allocator::is_allocated_since(const Level& since, const Range& range) const {
  const std::uint64_t end = since.ends[device_.member_index(range.start)];
  return range.start >= end || since.taken.contains(range.overlap({0, end}));
}

void Allocator::note_state(Level& level) const {
  for (std::size_t member = 0; member < spaces_.size(); ++member) level.ends[member] = device_.members()[member].end;
  level.aggregators = aggregators_;
}

void Allocator::return_to(const Level& level) {
  level.taken.for_each([&](Range hole) { free_space_at(hole.start).add(hole); });
  for (std::size_t member = 0; member < spaces_.size(); ++member) {
    device_.members()[member].end = level.ends[member];
    spaces_[member].free.remove(Range::between(level.ends[member], kOverflow));
  }
  aggregators_ = level.aggregators;
  for (const Range aggregator : aggregators_) spaces_[0].free.remove(aggregator);
}

void Allocator::begin_call() {
  zones_.forget_unneeded([&](Range zone) {
    return !spaces_[0].free.first_in(zone).empty() || !level().released[kRawData].first_in(zone).empty() ||
           !zone.overlap(aggregators_[kRawData]).empty() || zone.end() >= device_.members()[0].end;
  });
  note_state(call_);
}

void Allocator::roll_back_call() {
  return_to(call_);
  for (const std::size_t sort : {kMetadata, kRawData}) add_all(level().released[sort], retaken_[sort]);
  forget_call();
}

void Allocator::for_each_released(FunctionRef<void(Range)> visit) const {
  for (const RangeSet* const ranges : {&released_fresh_, &call_.released[kMetadata], &call_.released[kRawData]}) {
    ranges->for_each(visit);
  }
}

void Allocator::merge_call() {
  released_fresh_.for_each([&](Range range) { make_free(range); });
  for (const std::size_t sort : {kMetadata, kRawData}) add_all(level().released[sort], call_.released[sort]);
  add_all(level().scratch, call_.scratch);
  forget_call();
}

void Allocator::forget_call() {
  call_.forget_changes();
  for (RangeSet* const ranges : {&released_fresh_, &retaken_[kMetadata], &retaken_[kRawData]}) ranges->clear();
  call_has_changes_ = false;
}

Result<void> Allocator::begin_savepoint() {
  Level savepoint(savepoints_.budget());
  note_state(savepoint);
  for (const Range aggregator : aggregators_) {
    if (!savepoint.taken.add(aggregator)) return Error(ErrorCode::limit, "the memory limit leaves no room for it");
  }
  return savepoints_.push_back(std::move(savepoint));
}

void Allocator::release_savepoint() {
  const Level inner = std::move(savepoints_.back());
  savepoints_.pop_back();
  add_all(level().taken, inner.taken);
  add_all(call_.scratch, inner.scratch);
  for (const std::size_t sort : {kMetadata, kRawData}) {
    inner.released[sort].for_each([&](Range range) { release(sort, range); });
  }
  call_has_changes_ = true;
}

void Allocator::roll_back_savepoint() {
  return_to(savepoints_.back());
  savepoints_.pop_back();
  forget_call();
}

/// A zone of raw data at the file's end is padded to its shortest length, since a later opening may put metadata after
/// it. That is left out if this opening has only gone on with the zone, as a log does that is opened for each chunk.
std::uint64_t Allocator::safe_end(std::uint64_t end) const {
  const Range zone = zones_.last_zone(end);
  const bool is_continued = zone.start == spaces_[0].opened_end || is_reused_early({end - 1, 1});
  return is_continued && !made_header_ ? end : zone.end();
}

/// Gives the file's tail back, as far as no earlier state needs it.
void Allocator::make_free(Range range) {
  const std::size_t member = device_.member_index(range.start);
  RangeSet& free = spaces_[member].free;
  std::uint64_t& end = device_.members()[member].end;
  free.add(range.overlap({0, end}));
  const Range last = free.around(end - 1);
  if (last.empty()) return;
  end = std::min(end, round_up(std::max(safe_end(last.start), level().ends[member]), alignment()));
  free.remove(Range::between(end, kOverflow));
}

Range Allocator::free_after_commit_around(std::uint64_t address) const {
  for (const RangeSet* const ranges : {&spaces_[device_.member_index(address)].free, &since_commit_.released[kMetadata],
                                       &since_commit_.released[kRawData], &since_commit_.scratch}) {
    if (const Range found = ranges->around(address); !found.empty()) return found;
  }
  return {};
}

bool Allocator::has_released_tail() const {
  const Range last{device_.members()[0].end - 1, 1};
  return !free_after_commit_around(last.start).empty() || call_.released[kMetadata].contains(last) ||
         call_.released[kRawData].contains(last);
}

void Allocator::plan_commit() {
  // Only a paged file cannot reuse a small hole, so only it keeps its aggregators.
  for (Range& aggregator : aggregators_) {
    if (page_size_ == 0) make_free(std::exchange(aggregator, {}));
  }
  for (std::size_t index = 0; index < spaces_.size(); ++index) {
    const DeviceMember& member = device_.members()[index];
    std::uint64_t end = member.end;
    while (end > member.start) {
      const Range last = free_after_commit_around(end - 1);
      if (last.empty()) break;
      end = last.start;
    }
    spaces_[index].planned_end = std::min(member.end, round_up(safe_end(end), alignment()));
  }
}

void Allocator::finish_commit(bool protects) {
  for (const RangeSet* const ranges :
       {&since_commit_.released[kMetadata], &since_commit_.released[kRawData], &since_commit_.scratch}) {
    ranges->for_each([&](Range range) { free_space_at(range.start).add(range); });
  }
  since_commit_.forget_changes();
  reused_early_.clear();
  for (std::size_t member = 0; member < spaces_.size(); ++member) {
    Space& space = spaces_[member];
    device_.members()[member].end = space.planned_end;
    space.free.remove(Range::between(space.planned_end, kOverflow));
  }
  if (protects) note_state(since_commit_);
  for (Range& aggregator : aggregators_) {
    if (aggregator.end() > spaces_[0].planned_end || !since_commit_.taken.add(aggregator)) aggregator = {};
  }
}

void Allocator::free_all_but(const RangeSet& used, const RangeSet& small_data) {
  if (mingles()) small_data.for_each([&](Range run) { zones_.mark(run); });
  for (std::size_t member = 0; member < spaces_.size(); ++member) {
    for (Range rest = Range::between(device_.members()[member].start, committed_end(member)); !rest.empty();) {
      Range taken = used.first_in(rest);
      if (taken.empty()) taken = {rest.end(), 0};
      const Range hole = Range::between(rest.start, taken.start);
      zones_.mark_ends(hole);
      spaces_[member].free.add(hole);
      rest = Range::between(taken.end(), rest.end());
    }
  }
}

}  // namespace slab5::internal
