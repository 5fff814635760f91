#include "mpi/shared_storage.hpp"

#include "format/base/checksum.hpp"

namespace slab5::internal {
namespace {

constexpr Range kAllAddresses{0, kOverflow};

/// Comes before the bytes of one piece of an update. `extent` is that of a whole block, or else only says where they
/// go.
struct PieceOfUpdate {
  Extent extent;
  bool is_block = false;
};

/// Tells a follower to drop the block at `address` from its cache, and `range` from its overlay.
struct StaleBytes {
  Address address;
  Range range;
};

Range range_of(const Extent& extent) { return {extent.address.value, extent.size}; }

}  // namespace

SharedStorage::SharedStorage(Storage& storage) : storage_(storage), parts_(*storage.parts_) {
  parts_.device.stop_reading_ahead();
  if (!storage.writable()) return;
  parts_.change_observer = this;
  parts_.device.leave_gaps();
  // Writes to space that is reused early must be deferred, and those of the other ranks cannot be.
  editor().allocator().stop_reusing_early();
}

void SharedStorage::on_replace(const Extent& extent) {
  const Range range = range_of(extent);
  if (extent.kind == Structure::object_header) replaced_headers_.push_back(extent.address);
  if (is_values(stage_of(extent.kind))) handed_end_ = std::max(handed_end_, range.end());
  note({extent.address, range, range});
}

void SharedStorage::on_modify(const Extent& block, std::uint64_t offset, std::uint64_t size) {
  const bool has_checksum = block.checksum.covers != Checksum::Covers::nothing;
  const Range edited{block.address.value + offset, size};
  const Range range = has_checksum ? hull_of(range_of(block), edited) : edited;
  // The ranks mostly load a header that has changed, and from a whole one they can do so without the file.
  note({block.address, range, block.kind == Structure::object_header ? range : edited});
}

void SharedStorage::note(const Change& change) {
  constexpr std::size_t kMostChanges = 64 * kKiB;
  if (sends_everything_) return;
  if (!changes_.empty() && changes_.back().address == change.address && changes_.back().range.contains(change.range)) {
    changes_.back().edited = hull_of(changes_.back().edited, change.edited);
    return;
  }
  changes_.push_back(change);
  sends_everything_ = changes_.size() > kMostChanges;
}

void SharedStorage::merge_changes() {
  std::sort(changes_.begin(), changes_.end(), [](const Change& a, const Change& b) { return a.address < b.address; });
  std::size_t kept = 0;
  for (const Change& change : changes_) {
    if (kept == 0 || changes_[kept - 1].address != change.address) {
      changes_[kept++] = change;
      continue;
    }
    Change& merged = changes_[kept - 1];
    merged = {change.address, hull_of(merged.range, change.range), hull_of(merged.edited, change.edited)};
  }
  changes_.resize(kept);
}

void SharedStorage::forget_changes() {
  changes_.clear();
  replaced_headers_.clear();
  sends_everything_ = room_for_updates_ == 0;
}

void SharedStorage::prepare_for_commit(bool has_new_elements) {
  // A record may vouch for unsynced bytes by holding a copy of them, but the leader has seen only its own.
  static_cast<void>(parts_.device.take_unsynced());
  if (has_new_elements) editor().set_changed(true);
}

Result<Address> SharedStorage::allocate_for_ranks(Structure kind, std::uint64_t size) {
  SLAB5_TRY_ASSIGN(const Address address, storage_.allocate(kind, size));
  const Range range{address.value, size};
  note({address, range, range});
  handed_end_ = std::max(handed_end_, range.end());
  return address;
}

Result<void> SharedStorage::hand_over() {
  DeviceMember& file = parts_.device.members()[0];
  const Range handed = Range::between(file.stored, std::min(std::exchange(handed_end_, 0), file.end));
  // The device takes what lies past the stored bytes for zeros.
  file.stored = handed.end();
  // Small writes are faster where they do not extend the file. The editor sees to that once the file is protected.
  constexpr std::uint64_t kAhead = kMiB;
  if (!handed.empty() && handed.size < kAhead && handed.end() > parts_.device.reserved_end() &&
      !editor().is_protected() && !parts_.device.is_short_of_room()) {
    static_cast<void>(parts_.device.reserve({handed.start, kAhead}));
  }
  return parts_.device.flush();
}

Result<void> SharedStorage::for_each_patch(Range range,
                                           FunctionRef<Result<void>(const Patch& patch, Range part)> visit) const {
  for (Range rest = range; const Patch* const patch = editor().first_patch_in(rest);) {
    const Range part = rest.overlap(*patch);
    SLAB5_TRY(visit(*patch, part));
    rest = Range::between(part.end(), rest.end());
  }
  return {};
}

Result<bool> SharedStorage::has_deferred_values() const {
  bool found = false;
  const auto look = [&](const Patch& patch, Range /*part*/) {
    found = found || is_values(patch.stage);
    return Result<void>();
  };
  if (sends_everything_) SLAB5_TRY(for_each_patch(kAllAddresses, look));
  for (const Change& change : changes_) SLAB5_TRY(for_each_patch(change.range, look));
  return found;
}

Result<void> SharedStorage::settle(bool may_defer_plain_values) {
  SLAB5_TRY(editor().merge_last_call());
  SLAB5_TRY_ASSIGN(const bool hides_values, may_defer_plain_values ? has_deferred_values() : Result<bool>(false));
  return hides_values || editor().needs_commit() ? storage_.commit() : Result<void>();
}

Result<void> SharedStorage::put_patches(Range range, Packet& update) const {
  return for_each_patch(range, [&](const Patch& /*patch*/, Range part) {
    update.put(PieceOfUpdate{{.address = {part.start}, .size = part.size}});
    return storage_.read_bytes(part.start, update.extend(static_cast<std::size_t>(part.size)), Locality::scattered);
  });
}

Block SharedStorage::dirty_block(Address address) const {
  Block block = parts_.cache.find(address);
  return block && CachedBlock::of(block).state != CachedBlock::State::clean ? block : Block();
}

void SharedStorage::put_block(CachedBlock& block, Range changed, Packet& update) {
  const Range whole = range_of(block.extent);
  const auto put = [&](Range part) {
    if (part.empty()) return;
    const bool is_block = part.size == whole.size;
    update.put(PieceOfUpdate{is_block ? block.extent : Extent{.address = {part.start}, .size = part.size}, is_block});
    update.append(part_of(block.bytes(), whole.start, part));
  };
  const Checksum checksum = block.extent.checksum;
  seal(checksum, block.bytes());
  put(whole.overlap(changed));
  const Range seal_range{whole.start + checksum.offset, Checksum::size};
  if (checksum.covers != Checksum::Covers::nothing && !changed.contains(seal_range)) put(seal_range);
}

// In both of these the dirty blocks come last, since they count before the patches.
Result<void> SharedStorage::put_everything(Packet& update) const {
  SLAB5_TRY(put_patches(kAllAddresses, update));
  for (const auto state : {CachedBlock::State::fresh, CachedBlock::State::deferred}) {
    SLAB5_TRY(parts_.cache.for_each(state, [&](CachedBlock& block) {
      put_block(block, kAllAddresses, update);
      return Result<void>();
    }));
  }
  return {};
}

Result<void> SharedStorage::put_changes(Packet& update) const {
  // A follower keeps what it has of a block that is still dirty, and gets only the edited bytes.
  std::vector<StaleBytes> stale;
  stale.reserve(changes_.size());
  for (const Change& change : changes_) {
    const Block block = dirty_block(change.address);
    const bool is_amended = block && range_of(block.extent()).contains(change.range);
    stale.push_back({change.address, is_amended ? Range() : change.range});
  }
  update.put_all(stale);
  for (const StaleBytes& bytes : stale) SLAB5_TRY(put_patches(bytes.range, update));
  for (std::size_t at = 0; at < changes_.size(); ++at) {
    if (const Block block = dirty_block(changes_[at].address)) {
      put_block(CachedBlock::of(block), stale[at].range.empty() ? changes_[at].edited : stale[at].range, update);
    }
  }
  return {};
}

Result<void> SharedStorage::make_update(Packet& update) {
  SLAB5_TRY(hand_over());
  update.put(parts_.device.members()[0].end);
  update.put_all(replaced_headers_);
  update.put(sends_everything_);
  if (sends_everything_) {
    SLAB5_TRY(put_everything(update));
    room_for_updates_ = std::max<std::uint64_t>(storage_.budget().share(share::kDeferredBytes) / 2, update.size());
    return {};
  }
  merge_changes();
  SLAB5_TRY(put_changes(update));
  room_for_updates_ -= std::min<std::uint64_t>(room_for_updates_, update.size());
  return {};
}

Result<std::vector<Address>> SharedStorage::apply_update(Bytes update) {
  PacketReader in(update);
  DeviceMember& file = parts_.device.members()[0];
  file.stored = file.end = in.get<std::uint64_t>();
  std::vector<Address> replaced_headers = in.get_all<Address>();
  if (in.get<bool>()) {
    parts_.cache.clear();
    parts_.overlay.clear();
  } else {
    for (const StaleBytes& stale : in.get_all<StaleBytes>()) {
      if (const Block block = parts_.cache.find(stale.address)) parts_.cache.remove(CachedBlock::of(block));
      if (!stale.range.empty()) SLAB5_TRY(parts_.overlay.erase(stale.range));
    }
  }
  while (!in.at_end()) SLAB5_TRY(apply_piece(in));
  return replaced_headers;
}

Result<void> SharedStorage::apply_piece(PacketReader& in) {
  const auto piece = in.get<PieceOfUpdate>();
  const Bytes bytes = in.take(static_cast<std::size_t>(piece.extent.size));
  SLAB5_TRY(parts_.overlay.put(piece.extent.address.value, bytes, Stage{0}));
  // Every rank opens a new object next, and they should not all read the file for that.
  if (!piece.is_block || piece.extent.kind != Structure::object_header) return {};
  SLAB5_TRY_BIND(Block && block, parts_.cache.make(piece.extent));
  copy_bytes(bytes, CachedBlock::of(block).bytes().data());
  SLAB5_TRY(parts_.cache.insert(std::move(block), CachedBlock::State::clean));
  return {};
}

}  // namespace slab5::internal
