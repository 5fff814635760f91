// Allocating space and finding it room on the disk, and writing bytes that are not blocks.
#include "format/base/failure.hpp"
#include "lib/storage/editor.hpp"

namespace slab5::internal {
namespace {

/// So many writes cost less than asking the system for holes, and setting up their list.
constexpr std::uint8_t kFewWritesApart = 6;

}  // namespace

Result<Address> Editor::allocate(Structure kind, std::uint64_t size) {
  call_changed_ = true;
  skip_journal_for(size);
  SLAB5_TRY_ASSIGN(const Address address, allocator_.allocate(kind, size));
  SLAB5_TRY(keep_clear_of_journal());
  if (is_values(stage_of(kind))) new_values_ += size;
  // A larger array may never be written in full, so it is left sparse.
  constexpr std::uint64_t kLargestReserved = 16 * kMiB;
  const std::uint64_t end = device_.members()[0].end;
  if (Range::between(std::max(device_.reserved_end(), reserved_from_), end).size > kLargestReserved) {
    reserved_from_ = end;
  }
  return address;
}

void Editor::skip_journal_for(std::uint64_t size) {
  // The allocator may pad the last zone of raw data, and start another.
  constexpr std::uint64_t kPadding = 3 * RawDataZones::kShortest;
  DeviceMember& file = device_.members()[0];
  if (!avoids_syncs_ || fits_within(file.end + kPadding, size, file.journal)) return;
  const Range journal = journal_.bury(lowest_end_);
  if (journal.empty() || file.end > journal.start) return;
  allocator_.skip(journal);
  file.stored = std::max(file.stored, journal.end());
  file.journal = kOverflow;
}

Result<void> Editor::keep_clear_of_journal() {
  const DeviceMember& file = device_.members()[0];
  return file.end <= file.journal ? Result<void>() : journal_.remove(file.journal);
}

Result<void> Editor::reserve_room(std::uint64_t buffered, Cause cause) {
  const std::uint64_t earlier = std::exchange(buffered_, buffered);
  if (!is_on_one_disk_ || (!call_changed_ && buffered <= earlier && !(avoids_syncs_ && new_values_ > 0))) return {};
  const std::uint64_t end = device_.members()[0].end;
  // Reserving may write zeros, so calls that must not take long catch up in steps: with their values, and a bit more.
  constexpr std::uint64_t kCatchingUp = kKiB;
  const std::uint64_t step = cause == Cause::request ? std::exchange(new_values_, 0) + kCatchingUp : 0;
  const std::uint64_t most =
      avoids_syncs_ ? std::max(end, std::max(device_.reserved_end(), allocator_.committed_end(0)) + step) : kOverflow;
  const std::uint64_t needed = std::min(checked_add(end, journal_room()), most);
  if (kFavoursSpeed && needed > device_.reserved_end() && needs_no_room()) return device_.status();
  // A little more lets a file that has filled the disk go on with calls that leave its end alone. One that has hardly
  // grown has not filled it, and would only spend time on that room.
  std::uint64_t spare = budget_.share(share::kJournalSlot);
  if (kFavoursSpeed && !device_.is_small()) spare = std::min(spare, allocator_.growth());
  const Result<void> reserved = reserve_up_to(std::min(checked_add(needed, spare), most));
  if (reserved || !device_.status()) return device_.status();
  if (!allocator_.is_new({end - 1, 1})) {
    const bool makes_room = allocator_.released_by_call() > for_call_.memory();
    const bool was_reserved_for = cause == Cause::write_back && !in_savepoint() && for_call_.empty();
    if (reserve_up_to(needed) || makes_room || was_reserved_for) return {};
  }
  buffered_ = earlier;
  return reserved;
}

bool Editor::has_room_for_commit() {
  const std::uint64_t needed = checked_add(device_.members()[0].end, journal_room());
  return !is_on_one_disk_ || needs_no_room() || (!device_.is_short_of_room() && reserve_up_to(needed));
}

Result<void> Editor::reserve_up_to(std::uint64_t needed) {
  if (needed <= device_.reserved_end()) return {};
  // Unless it is buried, the journal must end the file, so it has to go before the file can be made longer.
  if (avoids_syncs_) journal_.bury(lowest_end_);
  if (journal_.is_in_use() && !journal_.is_buried()) SLAB5_TRY(journal_.remove(device_.members()[0].journal));
  const std::uint64_t start = std::max(device_.reserved_end(), reserved_from_);
  // A file that has grown or changed much is likely to go on.
  if (const std::uint64_t step = std::min(std::max(allocator_.growth(), journal_room()), reserve_step_); step > 0) {
    if (device_.reserve(Range::between(start, checked_add(needed, step)))) return {};
    constexpr std::uint64_t kStepShrinksBy = 8;
    reserve_step_ = step / kStepShrinksBy;
  }
  return device_.reserve(Range::between(start, needed));
}

/// A record has at most the old and the new bytes of each change.
std::uint64_t Editor::journal_room() const {
  const std::uint64_t in_scratch = std::min(metadata_in_scratch_, device_.members()[0].end);
  return 2 * (deferred_memory() + in_scratch + buffered_);
}

bool Editor::has_room_for(Range range) const {
  return !is_on_one_disk_ || range.start >= reserved_from_ || reserved_values_.contains(range);
}

Result<void> Editor::reserve_values(Range range) {
  // Writes that follow or repeat each other get room for many more at once.
  constexpr std::uint64_t kDiskBlock = 4 * kKiB;
  constexpr std::uint64_t kAhead = 256 * kKiB;
  const auto reserve = [&](std::uint64_t size) -> Result<void> {
    const Range wanted = Range{range.start, std::max(range.size, size)}.overlap({0, reserved_from_});
    SLAB5_TRY(device_.reserve_within(wanted));
    reserved_values_ = wanted;
    return {};
  };
  return continues_last_values(range) && reserve(kAhead) ? Result<void>() : reserve(kDiskBlock);
}

bool Editor::start_gathering(Range range) {
  std::uint64_t& stored = device_.members()[0].stored;
  if (must_defer(range) || !can_scatter(range, std::max(stored, range.end()))) return false;
  stored = std::max(stored, range.end());
  writes_apart_ = kFewWritesApart;
  return true;
}

bool Editor::can_scatter(Range range, std::uint64_t stored) {
  if (range.end() > stored || !device_.can_scatter(range)) return false;
  const Range pages = ScatteredWrites::pages_around(range).overlap({0, stored});
  if (has_room_for(pages) || allocated_.contains(pages)) return true;
  // Writes that go backwards, or to and fro among holes, would each ask the system, which costs more than they do.
  constexpr std::uint32_t kFewMisses = 64;
  constexpr std::uint32_t kMissesPerQuestion = 16;
  if (++misses_of_allocated_ > kFewMisses && misses_of_allocated_ % kMissesPerQuestion != 0) return false;
  const Range found = device_.allocated_from(pages.start);
  if (!found.contains(pages)) return false;
  allocated_ = found.overlap({0, reserved_from_});
  return true;
}

bool Editor::is_scattered(Range range) {
  if (!kFavoursSpeed || range.size > ScatteredWrites::kLongestWrite) return false;
  if (continues_last_values(range) && !device_.has_scattered_near(range)) return false;
  if (writes_apart_ < kFewWritesApart) {
    ++writes_apart_;
    return false;
  }
  return can_scatter(range, device_.members()[0].stored);
}

bool Editor::write_in_memory(std::uint64_t address, Bytes bytes) {
  const Range range{address, bytes.size()};
  if (in_savepoint() || !device_.status() || must_defer(range) || first_patch_in(range) != nullptr) return false;
  const bool is_written = is_scattered(range) ? device_.add_to_scattered(address, bytes)
                                              : has_room_for(range) && device_.append_to_buffer(address, bytes);
  if (is_written) last_values_ = range;
  return is_written;
}

/// An array may lie in a sparse part of the file. If the disk is then full, a write to it must fail in its own call:
/// left in the write buffer, it would fail every commit.
Result<void> Editor::write_in_place(std::uint64_t address, Bytes bytes) {
  const Range range{address, bytes.size()};
  if (range.empty()) return {};
  if (is_scattered(range)) {
    last_values_ = range;
    return device_.write_scattered(address, bytes);
  }
  const bool may_wait = has_room_for(range) ||
                        (continues_last_values(range) && device_.would_buffer(bytes.size()) && reserve_values(range));
  last_values_ = range;
  return may_wait ? device_.write(address, bytes) : device_.write_unbuffered(address, bytes);
}

void Editor::forget_room_past_end() {
  reserved_from_ = std::min(reserved_from_, device_.members()[0].end);
  reserved_values_ = reserved_values_.overlap({0, reserved_from_});
  if (kFavoursSpeed) allocated_ = allocated_.overlap({0, reserved_from_});
}

/// A write that has failed on a full disk must not leave it full.
void Editor::give_back_room() {
  forget_room_past_end();
  if (DeviceMember& file = device_.members()[0]; journal_.is_buried() && file.end <= journal_.front()) {
    file.journal = journal_.front();
  }
  for (DeviceMember& member : device_.members()) {
    device_.forget_writes_from(member.end);
    if (journal_.is_in_use()) continue;
    const std::uint64_t room = device_.reserved_end() > 0 ? journal_room() + budget_.share(share::kJournalSlot) : 0;
    const std::uint64_t kept = std::max(checked_add(member.end, room), member.start == 0 ? opened_size_ : 0);
    if (std::max(member.stored, device_.reserved_end()) > kept) static_cast<void>(device_.cut(member, kept));
  }
}

Result<void> Editor::write(Structure kind, std::uint64_t address, Bytes bytes) {
  if (bytes.empty()) return {};
  if (const Range range{address, bytes.size()}; must_defer(range)) {
    // The commit writes them after its journal, when it is too late to fail.
    if (!has_room_for(range) && !allocator_.is_reused_early(range)) SLAB5_TRY(reserve_values(range));
    last_values_ = range;
    return defer(address, bytes, stage_of(kind));
  }
  // The system extends a file by a few large writes, and overwrites those later, sooner than by many small ones. So
  // small data is joined to the writes before it, with zeros over the metadata that is still in the cache.
  constexpr std::uint64_t kLongestPadding = 192 * kKiB;
  if (bytes.size() < RawDataZones::kShortest && allocator_.follows_metadata_aggregator(address)) {
    device_.pad_to(address, kLongestPadding);
  }
  // Patches would hide these bytes, and overwrite them later. So where there are any, these are deferred too.
  for (Range rest{address, bytes.size()}; !rest.empty();) {
    const Patch* const patch = first_patch_in(rest);
    const Range covered = patch != nullptr ? rest.overlap(*patch) : Range{rest.end(), 0};
    SLAB5_TRY(write_in_place(rest.start, part_of(bytes, address, Range::between(rest.start, covered.start))));
    if (!covered.empty()) SLAB5_TRY(defer(covered.start, part_of(bytes, address, covered), stage_of(kind)));
    rest = Range::between(covered.end(), rest.end());
  }
  return {};
}

Result<void> Editor::write_zeros(Structure kind, Range range) {
  if (!must_defer(range) && first_patch_in(range) == nullptr) return device_.write_zeros(range);
  return for_each_piece(budget_, range.size, [&](std::uint64_t offset, MutableBytes zeros) {
    return write(kind, range.start + offset, zeros);
  });
}

Result<void> Editor::write_deferred(Structure kind, std::uint64_t address, Bytes bytes) {
  if (bytes.empty()) return {};
  return allocator_.is_new({address, bytes.size()}) ? write(kind, address, bytes)
                                                    : defer(address, bytes, stage_of(kind));
}

bool Editor::must_defer(Range range) const {
  return (in_savepoint() && !allocator_.is_fresh(range)) || allocator_.is_reused_early(range);
}

const Patch* Editor::first_patch_in(Range range) {
  const Patch* const earlier = deferred().first_in(range);
  const Patch* const by_call = for_call_.first_in(range);
  return earlier == nullptr || (by_call != nullptr && *by_call < *earlier) ? by_call : earlier;
}

Result<void> Editor::defer(std::uint64_t address, Bytes bytes, Stage stage) {
  call_changed_ = true;
  SLAB5_TRY_ASSIGN(const bool done, for_call_.overwrite(address, bytes, stage));
  if (done) return {};
  if (fits_within(for_call_.memory(), bytes.size(), most_deferred_ / 2)) return for_call_.put(address, bytes, stage);
  // The list of patches may take twice what memory() says, and the commit needs some memory too.
  if (for_call_.memory() > budget_.share(share::kDeferredPlaces)) {
    return fail(ErrorCode::limit, {"it changes more places in one call than the memory limit can keep track of"});
  }
  SLAB5_TRY_ASSIGN(const Patch patch, write_to_scratch(address, bytes, stage));
  return for_call_.insert(patch);
}

Result<Patch> Editor::write_to_scratch(std::uint64_t address, Bytes bytes, Stage stage) {
  uses_scratch_ = true;
  if (!is_values(stage)) metadata_in_scratch_ += bytes.size();
  skip_journal_for(bytes.size());
  SLAB5_TRY_ASSIGN(const Address scratch, allocator_.allocate_scratch(bytes.size()));
  SLAB5_TRY(keep_clear_of_journal());
  SLAB5_TRY(device_.write_changes(scratch.value, bytes));
  return Patch{{address, bytes.size()}, scratch.value, false, stage};
}

Result<void> Editor::write_fresh(std::uint64_t address, Bytes bytes) {
  SLAB5_TRY(deferred().erase({address, bytes.size()}));
  // Writing a short gap again costs less than another call.
  const Range gap = device_.short_gap_before(address);
  if (!gap.empty() && allocator_.is_fresh(gap)) device_.fill_gap(gap);
  return device_.write_changes(address, bytes);
}

}  // namespace slab5::internal
