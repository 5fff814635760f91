// Keeps the followers' view of an address space equal to the leader's.
#pragma once

#include <vector>

#include "lib/storage/storage_parts.hpp"
#include "mpi/packet.hpp"

namespace slab5::internal {

/// The leader's storage is an ordinary one, and notes what it changes. An *update* tells a follower which bytes those
/// are, and carries the ones that the file does not have yet: dirty blocks and deferred writes. The follower's storage
/// is read-only, and lays them over the file as it would a journal.
class SharedStorage final : private ChangeObserver {
 public:
  /// `storage` is the leader's if it is writable. It must outlive every call but the destructor.
  explicit SharedStorage(Storage& storage);
  SharedStorage(const SharedStorage&) = delete;
  SharedStorage& operator=(const SharedStorage&) = delete;
  ~SharedStorage() = default;

  /// For a follower. Gives the addresses of the object headers that have gone, or that are now another object's.
  Result<std::vector<Address>> apply_update(Bytes update);

  // The others are for the leader.
  /// Outside a collective call the leader is as read-only as the followers.
  void allow_edits(bool allows) { storage_.mode_ = allows ? Mode::read_write : Mode::read_only; }
  /// Before anything that may commit. `has_new_elements` says that ranks have written since the last such call.
  void prepare_for_commit(bool has_new_elements);
  /// Space that a rank will write itself, once hand_over() or make_update() has returned.
  Result<Address> allocate_for_ranks(Structure kind, std::uint64_t size);
  /// From here on nothing that the leader writes, or leaves unwritten, rests on what allocated space held before.
  Result<void> hand_over();
  /// After a call: commits if the budget asks for that, or if deferred values would hide what ranks write in place.
  /// Those of variable-length values and references never do.
  Result<void> settle(bool may_defer_plain_values);
  /// All changes since the last forget_changes(). It may run within a call.
  Result<void> make_update(Packet& update);
  void forget_changes();

 private:
  /// The bytes that have changed in the block, or the piece of raw data, that starts at `address`.
  struct Change {
    Address address;
    /// What a follower must forget if the block is no longer dirty. With a checksum that is all of it.
    Range range;
    Range edited;
  };

  void on_replace(const Extent& extent) override;
  void on_modify(const Extent& block, std::uint64_t offset, std::uint64_t size) override;
  void note(const Change& change);
  void merge_changes();

  [[nodiscard]] Editor& editor() const { return storage_.editor(); }
  Result<void> for_each_patch(Range range, FunctionRef<Result<void>(const Patch& patch, Range part)> visit) const;
  Result<bool> has_deferred_values() const;
  Result<void> put_patches(Range range, Packet& update) const;
  /// Empty unless it is dirty.
  [[nodiscard]] Block dirty_block(Address address) const;
  static void put_block(CachedBlock& block, Range changed, Packet& update);
  Result<void> put_everything(Packet& update) const;
  Result<void> put_changes(Packet& update) const;
  Result<void> apply_piece(PacketReader& in);

  Storage& storage_;
  Storage::Parts& parts_;
  std::vector<Change> changes_;
  std::vector<Address> replaced_headers_;
  /// The next update replaces all that the followers hold: it is the first, or the changes are too many to list.
  bool sends_everything_ = true;
  /// The bytes of updates that may follow before the next one of everything, which lets the followers drop the rest.
  std::uint64_t room_for_updates_ = 0;
  /// The end of the space that ranks may write, of all that was allocated since hand_over().
  std::uint64_t handed_end_ = 0;
};

}  // namespace slab5::internal
