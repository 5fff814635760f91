// A file's global heap as a whole: where new objects go, and which may be freed.
#pragma once

#include <memory>

#include "format/heap/global_heap.hpp"

namespace slab5::internal {

/// One file's global heap. It lives as long as the file is open, and remembers which objects were written since.
class ValueHeap {
 public:
  explicit ValueHeap(AddressSpace& space)
      : space_(&space), first_own_index_(space.budget()), thinned_(space.budget()) {}

  [[nodiscard]] AddressSpace& space() const { return *space_; }
  /// The Reference::origin of this file's references. Its owner sets it, and knows what it points to.
  [[nodiscard]] const std::shared_ptr<const void>& origin() const { return origin_; }
  void set_origin(std::shared_ptr<const void> origin) { origin_ = std::move(origin); }

  /// Forgets which collections have room. Call it after a roll-back, and after a structure walk has freed space.
  void forget_room() {
    room_ = {};
    thinned_.clear();
    foreign_ = {};
  }

#if SLAB5_WRITE
  /// Stores each of `objects` and sets the id at the same position.
  Result<void> insert(std::span<const Bytes> objects, std::span<GlobalHeapId> ids);
  Result<GlobalHeapId> insert(Bytes object);

  /// Whether the object was written since the file was opened. Only those are known to have a single user.
  [[nodiscard]] bool is_unshared(GlobalHeapId id);
  [[nodiscard]] bool has_unshared() const { return first_own_index_.size() != 0; }
  /// Tells the heap that each object has lost a user, and frees those that are unshared. Sorts `ids`.
  Result<void> release(std::span<GlobalHeapId> ids);
  Result<void> release(GlobalHeapId id) { return release({&id, 1}); }
#endif

 private:
  /// The free end of a collection.
  struct Room {
    Extent collection{};
    std::uint32_t used = 0;
    std::uint32_t next_index = 0;
  };

#if SLAB5_WRITE
  /// These two store some of the first objects, and return how many.
  Result<std::size_t> fill_room(std::span<const Bytes> objects, std::span<GlobalHeapId> ids);
  Result<std::size_t> add_collection(std::span<const Bytes> objects, std::span<GlobalHeapId> ids);
  Result<void> add_empty_collection();
  Result<void> enter_room(Address address);
  Result<bool> enter_next_room();
  /// Sorted ids of one collection.
  Result<void> remove(std::span<const GlobalHeapId> ids);
  Result<void> note_own(Address collection, std::uint32_t first_index);
#endif

  AddressSpace* space_;
  std::shared_ptr<const void> origin_;
  /// New objects get indexes above all others of their collection, so those from this one on are ours.
  /// A roll-back leaves this true: no other writer's collection can come to lie at an address that it names.
  AddressMap<std::uint32_t> first_own_index_;
  /// New objects go here, then to the collections that have lost some, then to that of another writer's object
  /// which was released, then to others that the file was opened with.
  Room room_;
  Buffer<Address> thinned_;
  Address foreign_{};
};

}  // namespace slab5::internal
