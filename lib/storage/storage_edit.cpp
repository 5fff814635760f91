// Changing blocks and bytes: checks what the structures ask for, and hands it to the editor.
#include "format/base/checksum.hpp"
#include "lib/driver/system.hpp"
#include "lib/storage/storage_parts.hpp"

namespace slab5::internal {
namespace {

constexpr bool kHasVersion2BTrees =
    kHas<Feature::dense_storage> || kHas<Feature::shared_messages> || kHas<Feature::v110_format>;

/// Only a build that MPI can use ever has one.
bool is_observed(const ChangeObserver* observer) { return kHasFileSystem && SLAB5_THREADS && observer != nullptr; }

}  // namespace

Result<Editor*> Storage::editor_if_writable() const {
  if (parts_->editor) [[likely]]
    return parts_->editor.get();
  return fail(ErrorCode::read_only, {"it was opened read-only"});
}

Result<Editor*> Storage::editor_for(const Extent& extent) {
  SLAB5_TRY(check_bounds(extent));
  if (is_observed(parts_->change_observer)) parts_->change_observer->on_replace(extent);
  return editor_if_writable();
}

Editor& Storage::editor() const { return *parts_->editor; }

bool Storage::is_shared() const { return is_observed(parts_->change_observer); }

Result<void> Storage::run_call(FunctionRef<Result<void>()> edit) {
  SLAB5_TRY(editor().begin());
  Result<void> result = edit();
  result ? editor().finish() : editor().roll_back();
  return result;
}

Result<Address> Storage::allocate(Structure kind, std::uint64_t size) {
  SLAB5_TRY_ASSIGN(Editor* const edit, editor_if_writable());
  return edit->allocate(kind, size);
}

void Storage::offer_old_collections(std::span<const Address> collections) {
  static_cast<void>(parts_->old_collections.append(collections));
}

Address Storage::next_old_collection(std::uint64_t /*size*/) {
  Buffer<Address>& left = parts_->old_collections;
  if (left.empty()) return {};
  const Address address = left.back();
  left.pop_back();
  return address;
}

Result<Block> Storage::place(const Extent& extent) {
  SLAB5_TRY_ASSIGN(Editor* const edit, editor_for(extent));
  SLAB5_TRY(check_checksum_place(extent));
  return edit->place(extent);
}

Result<Block> Storage::resize(const Block& block, std::uint64_t size, Checksum checksum) {
  if (!kHas<Feature::space_saving>) return Block();
  const Extent extent{block.extent().kind, block.address(), size, checksum};
  SLAB5_TRY_ASSIGN(Editor* const edit, editor_if_writable());
  SLAB5_TRY(check_checksum_place(extent));
  if (!is_observed(parts_->change_observer)) return edit->resize(block, extent);
  // Where it cannot grow, the bytes after it are another structure's.
  const std::uint64_t changed = std::max<std::uint64_t>(size, block.size());
  Result<Block> resized = edit->resize(block, extent);
  if (resized && *resized) parts_->change_observer->on_modify(extent, 0, changed);
  return resized;
}

#if SLAB5_FAVOURS_SPEED
Result<bool> Storage::extend(const Block& block, std::uint64_t size, Checksum checksum) {
  if (parts_->editor == nullptr || is_observed(parts_->change_observer) || size <= block.size()) return false;
  const Extent extent{block.extent().kind, block.address(), size, checksum};
  SLAB5_TRY(check_checksum_place(extent));
  return parts_->editor->extend(block, extent);
}
#endif

Result<void> Storage::release(const Extent& extent) {
  SLAB5_TRY_ASSIGN(Editor* const edit, editor_for(extent));
  if (extent.size > 0 && extent.address.value < parts_->superblock.extent().size) {
    return damaged(extent.kind, extent.address, {"it overlaps the superblock"});
  }
  return edit->release(extent);
}

Error Storage::refuse_edit(const Block& block) {
  SLAB5_TRY(editor_if_writable());
  return damaged(block.extent().kind, block.address(), {"an edit lies outside it"});
}

Result<MutableBytes> Storage::modify(const Block& block, std::uint64_t offset, std::uint64_t size) {
  Editor* const edit = parts_->editor.get();
  if (edit == nullptr || !fits_within(offset, size, block.size())) return refuse_edit(block);
  if (is_observed(parts_->change_observer)) parts_->change_observer->on_modify(block.extent(), offset, size);
  SLAB5_TRY(edit->prepare_change(block, static_cast<std::size_t>(offset), static_cast<std::size_t>(size)));
  return CachedBlock::of(block).bytes().subspan(static_cast<std::size_t>(offset), static_cast<std::size_t>(size));
}

Result<void> Storage::move_checksum(const Block& block, Checksum checksum) {
  if (!kHasVersion2BTrees) SLAB5_NEEDS(earliest_format);
  Extent extent = block.extent();
  extent.checksum = checksum;
  SLAB5_TRY(check_checksum_place(extent));
  SLAB5_TRY(modify(block, 0, 0));
  block.state()->extent.checksum = checksum;
  return {};
}

bool Storage::should_move(const Block& block) const {
  if (!kHasVersion2BTrees) return false;
  const Allocator& allocator = parts_->editor->allocator();
  return !allocator.is_uncommitted({block.address().value, 1}) &&
         (is_swmr_writer() || (allocator.can_spare_holes() && !parts_->device.is_short_of_room()));
}

Result<void> Storage::write(Structure kind, Address address, Bytes bytes) {
  SLAB5_TRY_ASSIGN(Editor* const edit, editor_for({kind, address, bytes.size()}));
  SLAB5_TRY(edit->write(kind, address.value, bytes));
  return parts_->device.costs().buffers_raw_data ? Result<void>() : parts_->device.flush();
}

Result<void> Storage::write_zeros(Structure kind, Address address, std::uint64_t size) {
  SLAB5_TRY_ASSIGN(Editor* const edit, editor_for({kind, address, size}));
  return edit->write_zeros(kind, {address.value, size});
}

Result<void> Storage::write_deferred(Structure kind, Address address, Bytes bytes) {
  SLAB5_TRY_ASSIGN(Editor* const edit, editor_for({kind, address, bytes.size()}));
  return edit->write_deferred(kind, address.value, bytes);
}

Result<void> Storage::write_user_block(Bytes bytes) {
  SLAB5_TRY(editor_if_writable());
  if (editor().in_savepoint()) return fail(ErrorCode::unsupported, {"a transaction does not cover the user block"});
  const std::uint64_t size = parts_->device.base();
  if (bytes.size() > size)
    return fail(ErrorCode::out_of_range, {"the user block has ", size, " bytes, not ", bytes.size()});
  return parts_->device.write_at_offset(0, bytes);
}

Result<FilteredBytes> Storage::filter(std::span<const Filter> filters, Bytes plain) {
  SLAB5_NEEDS(dense_storage);
  Buffer<> stored(budget());
  const Result<std::uint32_t> mask = Pipeline(parts_->codecs, filters).encode(plain, stored);
  if (!mask) return reworded(mask.error(), {"a filtered block ", mask.error().message()});
  return FilteredBytes{std::move(stored), *mask};
}

}  // namespace slab5::internal
