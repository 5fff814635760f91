// Finds the free space that a file was opened with, once an edit has written enough to pay for the walk.
#include <algorithm>
#include <bit>

#include "format/heap/global_heap_collection.hpp"
#include "lib/storage/storage_parts.hpp"

namespace slab5::internal {
namespace {

/// The bytes that pay for a search for holes, in an opening that moves the file's end. Openings that each write too
/// little would let the file grow for ever, and nothing in it keeps their count. But the end passes an odd multiple of
/// 2^k once in 2^(k+1) bytes, so the opening that takes it there spends those, up to a multiple of its own.
std::uint64_t bytes_toward_hole_walk(std::uint64_t written, std::uint64_t old_end, std::uint64_t new_end) {
  constexpr std::uint64_t kMostOpenings = 64;
  if (std::max(written, old_end ^ new_end) < kBytesBeforeHoleWalk) return written;
  written = std::max(written, kBytesBeforeHoleWalk);
  return std::clamp(checked_multiply(std::bit_floor(old_end ^ new_end), 2), written,
                    checked_multiply(written, kMostOpenings));
}

}  // namespace

void Storage::find_holes_with(StructureWalk whole_file) {
  if (mode_ == Mode::read_write && parts_->editor->is_protected()) parts_->hole_walk = whole_file;
}

[[gnu::noinline]] void Storage::find_holes_before(Structure kind, std::uint64_t size) {
  const Allocator& allocator = parts_->editor->allocator();
  const std::size_t member = parts_->device.member_index(space_type(kind));
  // What is made after a deletion is taken to replace it. Waiting to see that would put its first part at the file's
  // end, which then could not be given back.
  const bool may_replace = kind == Structure::object_header || kind == Structure::raw_data || kind == Structure::chunk;
  const std::uint64_t expected =
      std::max(size, may_replace ? Range::between(allocator.requested(), allocator.given_up()).size : 0);
  find_holes(bytes_toward_hole_walk(
      checked_add(allocator.requested(), expected), allocator.committed_end(member),
      checked_add(parts_->device.members()[member].end, round_up(expected, allocator.alignment()))));
}

Address Storage::next_old_collection(std::uint64_t size) {
  if (parts_->hole_walk != nullptr) find_holes(checked_add(parts_->editor->allocator().requested(), size));
  std::optional<Buffer<Address>>& left = parts_->old_collections;
  if (!left || left->empty()) return {};
  const Address address = left->back();
  left->pop_back();
  return address;
}

/// The file on disk is still as it was opened, whatever the running call is in the middle of.
[[gnu::noinline]] void Storage::find_holes(std::uint64_t written) {
  constexpr std::uint64_t kExtentsThatACommitPaysFor = 256;
  constexpr std::uint64_t kBytesThatPayForAnExtent = 256;
  if (written < parts_->next_hole_walk) return;
  parts_->next_hole_walk = checked_multiply(written, 4);
  std::uint64_t allowance = kExtentsThatACommitPaysFor + written / kBytesThatPayForAnExtent;

  // A budget of its own, since other threads may be allocating from the file's.
  Budget spare((budget().limit() - std::min(budget().limit(), budget().used())) / 2);
  RangeSet used(spare);
  RangeSet small_arrays(spare);
  Buffer<Address> collections(spare);
  const auto note = [&](const Extent& extent) -> Result<void> {
    const Range range = Range::between(extent.address.value, checked_add(extent.address.value, extent.size));
    // One that overlaps a structure is the remains of a deleted one.
    if (extent.kind == Structure::global_heap && extent.size <= collection_layout::kSmallest &&
        used.first_in(range).empty()) {
      SLAB5_TRY(collections.push_back(extent.address));
    }
    const bool is_small_array = space_type(extent.kind) == SpaceType::raw_data && range.size < RawZones::kShortest;
    if (allowance > 0 && --allowance > 0 && used.add(range) && (!is_small_array || small_arrays.add(range))) return {};
    return Error(ErrorCode::cancelled, {});
  };
  const auto snapshot = open(parts_->device.driver(), options_, spare, Purpose::snapshot);
  const bool is_complete = snapshot && parts_->hole_walk(**snapshot, note) && allowance > 0;
  if (is_complete) parts_->editor->allocator().free_all_but(used, small_arrays);
  if (is_complete && !parts_->old_collections.emplace(budget()).append(collections.span()))
    parts_->old_collections.reset();
  if (allowance > 0) parts_->hole_walk = nullptr;
}

}  // namespace slab5::internal
