// The commit protocol. docs/durability.md explains why a crash at any point of it is safe.
#include "format/base/checksum.hpp"
#include "lib/storage/editor.hpp"

namespace slab5::internal {

Result<void> Editor::commit(bool protect, FunctionRef<Result<void>()> record_ends) {
  SLAB5_TRY(settle());
  allocator_.plan_commit();
  SLAB5_TRY(begin());
  next_relief_ = SIZE_MAX;  // Spilling would allocate.
  Result<void> recorded = record_ends();
  next_relief_ = batch_;
  if (!recorded) {
    roll_back();
    return recorded;
  }
  finish();

  SLAB5_TRY(write_fresh_blocks());
  if (protected_) SLAB5_TRY(write_through_journal());
  SLAB5_TRY(or_stop(cut_to_planned_ends()));
  if (protect && !protected_) SLAB5_TRY(or_stop(device_.sync()));

  SLAB5_TRY(cache_.for_each(State::held, [&](CachedBlock& block) -> Result<void> {
    cache_.set_state(block, State::clean);
    return {};
  }));
  held_.clear();
  protected_ = protected_ || protect;
  allocator_.finish_commit(protected_);
  device_.mark_committed();
  changed_ = false;
  uses_scratch_ = false;
  return {};
}

/// Also gives each member room for all that is allocated, whether it was written or not.
Result<void> Editor::write_fresh_blocks() {
  cache_.sort(State::fresh);
  SLAB5_TRY(cache_.for_each(State::fresh, [&](CachedBlock& block) { return write_out(block, false); }));
  SLAB5_TRY(device_.flush());
  for (std::size_t index = 0; index < device_.members().size(); ++index) {
    DeviceMember& member = device_.members()[index];
    SLAB5_TRY_ASSIGN(const std::uint64_t stored, device_.stored_end(member));
    if (stored < allocator_.planned_end(index)) SLAB5_TRY(device_.resize(member, allocator_.planned_end(index)));
  }
  return {};
}

Result<void> Editor::write_through_journal() {
  // The journal must not reach the disk before the blocks that its changes point to.
  SLAB5_TRY(or_stop(device_.sync()));
  DeviceMember& first = device_.members()[0];
  SLAB5_TRY_ASSIGN(const std::uint64_t start, device_.stored_end(first));
  const Result<std::optional<Journal>> journal = write_journal(start);
  if (!journal) {
    // Nothing committed has changed, so the commit can be tried again once the journal is certainly gone.
    device_.forget_writes();
    SLAB5_TRY(or_stop(device_.resize(first, start)));
    SLAB5_TRY(or_stop(device_.sync()));
    return journal.error();
  }
  if (!*journal) return {};
  // No change may reach the disk before the whole journal, and the journal must not go before all of them have.
  SLAB5_TRY(or_stop(device_.sync()));
  SLAB5_TRY(or_stop((*journal)->apply()));
  return or_stop(device_.sync());
}

/// The order lets libhdf5, which knows no journal, read nearly every state in between.
Result<std::optional<Journal>> Editor::write_journal(std::uint64_t start) {
  std::uint64_t stages = 0;
  const auto note = [&](Stage stage) { stages |= std::uint64_t{1} << stage; };
  cache_.sort(State::held);
  SLAB5_TRY(cache_.for_each(State::held, [&](CachedBlock& block) {
    seal(block.extent.checksum, block.bytes());
    note(stage_of(block.extent.kind));
    return held_.erase({block.extent.address.value, block.extent.size});
  }));
  SLAB5_TRY(held_.for_each([&](const Patch& patch) -> Result<void> {
    note(patch.stage);
    return {};
  }));

  JournalWriter journal(device_, start);
  const auto add = [&](Stage stage) {
    const std::uint64_t bit = std::uint64_t{1} << stage;
    return (std::exchange(stages, stages & ~bit) & bit) != 0 ? journal_stage(journal, stage) : Result<void>();
  };
  if (!allocator_.plan_lowers_end()) {
    SLAB5_TRY(add(stage_of(Structure::superblock)));
    SLAB5_TRY(add(stage_of(Structure::driver_information)));
  }
  for (Stage stage = 0; stage <= kLastStage; ++stage) SLAB5_TRY(add(stage));
  if (journal.empty()) return std::optional<Journal>();
  SLAB5_TRY_ASSIGN(const Journal& finished, journal.finish());
  return std::optional(finished);
}

Result<void> Editor::journal_stage(JournalWriter& journal, Stage stage) {
  SLAB5_TRY(held_.for_each([&](const Patch& patch) -> Result<void> {
    if (patch.stage != stage) return {};
    return journal.add(patch,
                       [&](std::uint64_t address, MutableBytes target) { return held_.read(patch, address, target); });
  }));
  return cache_.for_each(State::held, [&](CachedBlock& block) -> Result<void> {
    if (stage_of(block.extent.kind) != stage) return {};
    const Range range{block.extent.address.value, block.extent.size};
    return journal.add(range, [&](std::uint64_t address, MutableBytes target) -> Result<void> {
      copy_overlap(range.start, block.bytes(), address, target);
      return {};
    });
  });
}

Result<void> Editor::cut_to_planned_ends() {
  for (std::size_t index = 0; index < device_.members().size(); ++index) {
    SLAB5_TRY(device_.resize(device_.members()[index], allocator_.planned_end(index)));
  }
  return {};
}

}  // namespace slab5::internal
