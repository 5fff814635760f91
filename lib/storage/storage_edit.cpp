// Changing blocks and bytes: checks what the structures ask for, and hands it to the editor.
#include <algorithm>
#include <bit>

#include "format/base/checksum.hpp"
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

Result<Editor*> Storage::editor() {
  if (parts_->editor) [[likely]]
    return parts_->editor.get();
  return fail(ErrorCode::read_only, {"it was opened read-only"});
}

Result<Editor*> Storage::editor(const Extent& extent) {
  SLAB5_TRY(check_bounds(extent));
  return editor();
}

SLAB5_FLAT Result<void> Storage::begin() {
  SLAB5_TRY_ASSIGN(Editor* const edit, editor());
  return edit->begin();
}

void Storage::finish() { parts_->editor->finish(); }

void Storage::roll_back() { parts_->editor->roll_back(); }

Result<void> Storage::transact(FunctionRef<Result<void>()> edit) {
  SLAB5_TRY(begin());
  Result<void> result = edit();
  result ? finish() : roll_back();
  return result;
}

SLAB5_FLAT Result<Address> Storage::allocate(Structure kind, std::uint64_t size) {
  SLAB5_TRY_ASSIGN(Editor* const edit, editor());
  if (parts_->hole_walk != nullptr) {
    const Allocator& allocator = edit->allocator();
    const std::size_t member = parts_->device.member_index(space_type(kind));
    // What is made after a deletion is taken to replace it. Waiting to see that would put its first part at the file's
    // end, which then could not be given back.
    const bool may_replace =
        kind == Structure::object_header || kind == Structure::raw_data || kind == Structure::chunk;
    const std::uint64_t expected =
        std::max(size, may_replace ? Range::between(allocator.requested(), allocator.given_up()).size : 0);
    find_holes(bytes_toward_hole_walk(checked_add(allocator.requested(), expected), allocator.committed_end(member),
                                      checked_add(parts_->device.members()[member].end, expected)));
  }
  return edit->allocate(kind, size);
}

Address Storage::next_old_collection(std::uint64_t size) {
  if (parts_->hole_walk != nullptr) find_holes(checked_add(parts_->editor->allocator().requested(), size));
  std::optional<Buffer<Address>>& left = parts_->old_collections;
  if (!left || left->empty()) return {};
  const Address address = left->back();
  left->pop_back();
  return address;
}

SLAB5_FLAT Result<Block> Storage::place(const Extent& extent) {
  SLAB5_TRY_ASSIGN(Editor* const edit, editor(extent));
  SLAB5_TRY(check_checksum_place(extent));
  return edit->place(extent);
}

Result<Block> Storage::resize(const Block& block, std::uint64_t size, Checksum checksum) {
  const Extent extent{block.extent().kind, block.address(), size, checksum};
  SLAB5_TRY_ASSIGN(Editor* const edit, editor());
  SLAB5_TRY(check_checksum_place(extent));
  return edit->resize(block, extent);
}

Result<void> Storage::release(const Extent& extent) {
  SLAB5_TRY_ASSIGN(Editor* const edit, editor(extent));
  if (extent.size > 0 && extent.address.value < parts_->superblock.extent().size) {
    return damaged(extent.kind, extent.address, {"it overlaps the superblock"});
  }
  return edit->release(extent);
}

[[gnu::noinline]] Error Storage::refuse_edit(const Block& block) {
  SLAB5_TRY(editor());
  return damaged(block.extent().kind, block.address(), {"an edit lies outside it"});
}

SLAB5_FLAT Result<MutableBytes> Storage::modify(const Block& block, std::uint64_t offset, std::uint64_t size) {
  Editor* const edit = parts_->editor.get();
  if (edit == nullptr || !fits_within(offset, size, block.size())) return refuse_edit(block);
  SLAB5_TRY(edit->prepare_change(block, static_cast<std::size_t>(offset), static_cast<std::size_t>(size)));
  return CachedBlock::of(block).bytes().subspan(static_cast<std::size_t>(offset), static_cast<std::size_t>(size));
}

Result<void> Storage::move_checksum(const Block& block, Checksum checksum) {
  Extent extent = block.extent();
  extent.checksum = checksum;
  SLAB5_TRY(check_checksum_place(extent));
  SLAB5_TRY(modify(block, 0, 0));
  block.state()->extent.checksum = checksum;
  return {};
}

bool Storage::should_move(const Block& block) const {
  const Allocator& allocator = parts_->editor->allocator();
  return !allocator.is_fresh({block.address().value, 1}) && (mode_ == Mode::swmr_write || allocator.can_spare_holes());
}

SLAB5_FLAT Result<void> Storage::write(Structure kind, Address address, Bytes bytes) {
  SLAB5_TRY_ASSIGN(Editor* const edit, editor({kind, address, bytes.size()}));
  return edit->write(kind, address.value, bytes);
}

Result<void> Storage::write_zeros(Structure kind, Address address, std::uint64_t size) {
  SLAB5_TRY_ASSIGN(Editor* const edit, editor({kind, address, size}));
  const Range stored = Range{address.value, size}.overlap({0, parts_->device.member_at(address.value).stored});
  return for_each_piece(stored.size, [&](std::uint64_t offset, MutableBytes zeros) {
    return edit->write(kind, address.value + offset, zeros);
  });
}

Result<void> Storage::write_held(Structure kind, Address address, Bytes bytes) {
  SLAB5_TRY_ASSIGN(Editor* const edit, editor({kind, address, bytes.size()}));
  return edit->write_held(kind, address.value, bytes);
}

bool Storage::is_new(Address address) const {
  return parts_->editor && address.defined() && parts_->editor->allocator().is_new({address.value, 1});
}

Result<void> Storage::write_user_block(Bytes bytes) {
  SLAB5_TRY(editor());
  const std::uint64_t size = parts_->device.base();
  if (bytes.size() > size)
    return fail(ErrorCode::out_of_range, {"the user block has ", size, " bytes, not ", bytes.size()});
  return parts_->device.write_at_offset(0, bytes);
}

Result<FilteredBytes> Storage::filter(std::span<const Filter> filters, Bytes plain) {
  Buffer<> stored(budget());
  const Result<std::uint32_t> mask = Pipeline(parts_->codecs, filters).encode(plain, stored);
  if (!mask) return fail(mask.error().code(), {"a filtered block ", mask.error().message()});
  return FilteredBytes{std::move(stored), *mask};
}

void Storage::find_holes_with(StructureWalk whole_file) {
  if (mode_ == Mode::read_write && parts_->editor->is_protected()) parts_->hole_walk = whole_file;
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
    if (extent.kind == Structure::global_heap && extent.size <= 4 * kKiB && used.first_in(range).empty()) {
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
