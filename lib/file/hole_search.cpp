#include "lib/file/hole_search.hpp"

#include "format/heap/global_heap_collection.hpp"
#include "lib/driver/system.hpp"
#include "lib/file/file_walk.hpp"
#include "lib/storage/editor.hpp"

namespace slab5::internal {
namespace {

/// What a walk finds in use.
class UsedSpace {
 public:
  UsedSpace(Budget& budget, std::uint64_t most_extents)
      : all(budget), small_data(budget), small_collections(budget), extents_left_(most_extents) {}

  [[nodiscard]] std::uint64_t extents_left() const { return extents_left_; }
  [[nodiscard]] bool ran_out_of_time() const { return extents_left_ == 0; }

  Result<void> add(const Extent& extent) {
    const Range range = Range::between(extent.address.value, checked_add(extent.address.value, extent.size));
    // A collection that overlaps another structure is the remains of a deleted one.
    if (extent.kind == Structure::global_heap && extent.size <= collection_layout::kSmallest &&
        all.first_in(range).empty()) {
      SLAB5_TRY(small_collections.push_back(extent.address));
    }
    const bool is_small_data = space_type(extent.kind) == SpaceType::raw_data && range.size < RawDataZones::kShortest;
    if (extents_left_ > 0 && --extents_left_ > 0 && all.add(range) && (!is_small_data || small_data.add(range)))
      return {};
    return Error(ErrorCode::cancelled, {});
  }

  RangeSet all;
  RangeSet small_data;
  Buffer<Address> small_collections;

 private:
  std::uint64_t extents_left_;
};

}  // namespace

void HoleSearch::before_writing(Storage& storage, std::uint64_t expected) {
  constexpr std::uint64_t kExtentsThatACommitPaysFor = 256;
  constexpr std::uint64_t kBytesThatPayForAnExtent = 256;
  constexpr std::uint64_t kGrowthBetweenWalks = 4;
  Allocator& allocator = storage.editor().allocator();
  // A paged file has no other way to reuse its holes, and its smallest edit takes a new page.
  if (allocator.alignment() > 1) expected = std::max(expected, kBytesBeforeFirstWalk);
  const std::uint64_t bytes = checked_add(allocator.requested(), expected);
  if (bytes < next_walk_) return;
  const std::uint64_t paid_for = kExtentsThatACommitPaysFor + bytes / kBytesThatPayForAnExtent;
  search(storage, paid_for);
  next_walk_ = checked_multiply(bytes, kGrowthBetweenWalks);
  // A later opening that writes as much will find the holes that this one leaves.
  if (extents_ && *extents_ <= paid_for) allocator.stop_reusing_early();
}

void HoleSearch::after_visiting(Storage& storage, std::uint64_t objects) {
  constexpr std::uint64_t kExtentsOfAnObject = 8;
  search(storage, checked_multiply(objects, kExtentsOfAnObject));
}

void HoleSearch::search(Storage& storage, std::uint64_t most_extents) {
  // A device without a file system has no flash to spare for the walk. It avoids leaving holes instead.
  if (!kHasFileSystem || !kHas<Feature::space_saving>) return;
  if (std::exchange(is_over_, true)) return;
  Editor& editor = storage.editor();
  // After a commit, space may be in use that no link or reference on disk leads to.
  if (!editor.is_as_opened() || storage.mode() != Mode::read_write) return;

  // A budget of its own, since other threads may be allocating from the file's.
  const Budget& budget = storage.budget();
  Budget spare((budget.limit() - std::min(budget.limit(), budget.used())) / 2);
  UsedSpace used(spare, most_extents);
  const auto committed = storage.open_last_commit(spare);
  const bool is_complete =
      committed && walk_used_space(**committed, [&](const Extent& extent) { return used.add(extent); });
  is_over_ = !used.ran_out_of_time();
  if (!is_complete || used.ran_out_of_time()) return;
  extents_ = most_extents - used.extents_left();
  editor.allocator().free_all_but(used.all, used.small_data);
  storage.offer_old_collections(used.small_collections.span());
}

}  // namespace slab5::internal
