// The commit that must only survive a kill, and whose changes one write can make.
#include "format/base/checksum.hpp"
#include "lib/storage/editor.hpp"

namespace slab5::internal {
namespace {

bool is_superblock(const CachedBlock& block) { return block.extent.kind == Structure::superblock; }

}  // namespace

bool Editor::may_skip_journal() {
  if (!kFavoursSpeed || device_.syncs() || !is_on_one_disk_ || device_.is_small() || uses_scratch_) return false;
  if (!may_skip_journal_) may_skip_journal_ = device_.driver()->writes_pages_whole();
  return *may_skip_journal_;
}

bool Editor::widen_within_page(Range& hull, Range range) const {
  const Range both = hull_of(hull, range);
  if (!device_.is_within_page(both)) return false;
  hull = both;
  return true;
}

bool Editor::widen_by_patches(Range& hull, const Overlay& overlay) const {
  for (Range rest{0, kOverflow}; const Patch* const patch = overlay.first_in(rest);) {
    if (!widen_within_page(hull, *patch)) return false;
    rest = Range::between(patch->end(), kOverflow);
  }
  return true;
}

bool Editor::needs_no_room() {
  if (in_savepoint() || buffered_ > 0 || device_.members()[0].end > allocator_.committed_end(0) ||
      cache_.weight(State::deferred) > 2 * kUntornPage || !may_skip_journal())
    return false;
  Range hull;
  bool fits = widen_by_patches(hull, for_commit_) && widen_by_patches(hull, for_call_);
  static_cast<void>(cache_.for_each(State::deferred, [&](CachedBlock& block) -> Result<void> {
    fits = fits && (is_superblock(block) || widen_within_page(hull, range_of(block.extent)));
    return {};
  }));
  return fits;
}

Result<Range> Editor::changed_part(CachedBlock& block) {
  seal(block.extent.checksum, block.bytes());
  const Range range = range_of(block.extent);
  SLAB5_TRY(for_commit_.erase(range));
  Range changed;
  SLAB5_TRY(for_each_piece(range.size, [&](std::uint64_t offset, MutableBytes stored) -> Result<void> {
    const Range piece{range.start + offset, stored.size()};
    SLAB5_TRY(device_.read(piece.start, stored, Locality::clustered));
    changed = hull_of(changed, differing_part(piece.start, stored, part_of(block.bytes(), range.start, piece)));
    return {};
  }));
  return changed;
}

/// A block that a failed call has left dirty has no changes, so this succeeds wherever needs_no_room() has said so.
Result<bool> Editor::try_without_journal() {
  if (!may_skip_journal()) return false;
  Range superblock;
  Range rest;
  bool fits = true;
  SLAB5_TRY(cache_.for_each(State::deferred, [&](CachedBlock& block) -> Result<void> {
    if (!fits) return {};
    SLAB5_TRY_ASSIGN(const Range changed, changed_part(block));
    fits = widen_within_page(is_superblock(block) ? superblock : rest, changed);
    return {};
  }));
  if (!fits || !widen_by_patches(rest, for_commit_)) return false;

  // Replaying the last record would undo this commit, so one without entries takes its place.
  if (journal_.is_in_use() && !is_journal_blank_) {
    SLAB5_TRY(JournalWriter(device_, journal_, budget_).finish(true, {.may_stay = true, .gap = journal_gap()}));
    is_journal_blank_ = true;
  }
  // An end address that is higher than needed does no harm, so the superblock may take a write of its own.
  if (widen_within_page(rest, superblock)) superblock = {};
  const bool shrinks = allocator_.planned_end(0) < allocator_.committed_end(0);
  SLAB5_TRY(device_.stop_on_error(write_within_page(shrinks ? rest : superblock)));
  SLAB5_TRY(device_.stop_on_error(write_within_page(shrinks ? superblock : rest)));
  return true;
}

Result<void> Editor::write_within_page(Range range) {
  if (range.empty()) return {};
  // The system could take the bytes of one page of memory, and be stopped while it waits for the next.
  alignas(kUntornPage) std::array<std::byte, kUntornPage> page;
  const MutableBytes image(page.data(), static_cast<std::size_t>(range.size));
  SLAB5_TRY(device_.read(range.start, image, Locality::clustered));
  SLAB5_TRY(for_commit_.cover(range.start, image));
  SLAB5_TRY(cache_.for_each(State::deferred, [&](CachedBlock& block) -> Result<void> {
    copy_overlap(block.extent.address.value, block.bytes(), range.start, image);
    return {};
  }));
  return device_.write_unbuffered(range.start, image);
}

}  // namespace slab5::internal
