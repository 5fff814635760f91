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
  const Range range{extent.address.value, extent.size};
  if (extent.kind == Structure::object_header) replaced_headers_.push_back(extent.address);
  if (is_values(stage_of(extent.kind))) handed_end_ = std::max(handed_end_, range.end());
  note(extent.address, range);
}

void SharedStorage::on_modify(const Extent& block, std::uint64_t offset, std::uint64_t size) {
  const bool has_checksum = block.checksum.covers != Checksum::Covers::nothing;
  note(block.address, has_checksum ? Range{block.address.value, std::max(block.size, offset + size)}
                                   : Range{block.address.value + offset, size});
}

void SharedStorage::note(Address address, Range range) {
  constexpr std::size_t kMostChanges = 64 * kKiB;
  if (sends_everything_) return;
  if (!changes_.empty() && changes_.back().address == address && changes_.back().range.contains(range)) return;
  changes_.push_back({address, range});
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
    Range& range = changes_[kept - 1].range;
    range = Range::between(std::min(range.start, change.range.start), std::max(range.end(), change.range.end()));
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
  note(address, range);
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

void SharedStorage::put_block(CachedBlock& block, Range changed, Packet& update) {
  const Range whole{block.extent.address.value, block.extent.size};
  const Range part = block.extent.checksum.covers != Checksum::Covers::nothing ? whole : whole.overlap(changed);
  if (part.empty()) return;
  seal(block.extent.checksum, block.bytes());
  const bool is_block = part.size == whole.size;
  update.put(PieceOfUpdate{is_block ? block.extent : Extent{.address = {part.start}, .size = part.size}, is_block});
  const Bytes bytes = part_of(block.bytes(), whole.start, part);
  copy_bytes(bytes, update.extend(bytes.size()).data());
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
  update.put_all(changes_);
  for (const Change& change : changes_) SLAB5_TRY(put_patches(change.range, update));
  for (const Change& change : changes_) {
    const Block block = parts_.cache.find(change.address);
    if (block && CachedBlock::of(block).state != CachedBlock::State::clean) {
      put_block(CachedBlock::of(block), change.range, update);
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
    for (const Change& change : in.get_all<Change>()) {
      if (const Block block = parts_.cache.find(change.address)) parts_.cache.remove(CachedBlock::of(block));
      SLAB5_TRY(parts_.overlay.erase(change.range));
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
