// A file's global heap as a whole: where new objects go, and which may be freed.
#pragma once

#include <memory>

#include "format/heap/global_heap.hpp"

namespace slab5::internal {

/// One file's global heap. It lives as long as the file is open, and remembers which objects were written since.
class ValueHeap {
 public:
  explicit ValueHeap(AddressSpace& space)
      : space_(&space), first_own_index_(space.budget()), with_removals_(space.budget()) {}

  [[nodiscard]] AddressSpace& space() const { return *space_; }
  /// The Reference::origin of this file's references. Its owner sets it, and knows what it points to.
  [[nodiscard]] const std::shared_ptr<const void>& origin() const { return origin_; }
  void set_origin(std::shared_ptr<const void> origin) { origin_ = std::move(origin); }

  /// Forgets which collections have room. Call it after a roll-back, and after a structure walk has freed space.
  void forget_room() {
    if (!kHas<Feature::variable_length>) return;
    open_ = {};
    with_removals_.clear();
    other_writers_ = {};
  }

#if SLAB5_WRITE
  /// Stores each of `objects` and sets the id at the same position.
  Result<void> insert(std::span<const Bytes> objects, std::span<GlobalHeapId> ids);
  Result<GlobalHeapId> insert(Bytes object);
  /// For a new collection that another process of the same job has written. Its objects count as this heap's own.
  Result<void> adopt(Address collection) { return record_own_indexes(collection, 1); }

  /// Whether the object was written since the file was opened. Only those are known to have a single user.
  [[nodiscard]] bool is_unshared(GlobalHeapId id);
  [[nodiscard]] bool has_unshared() const { return kHas<Feature::variable_length> && first_own_index_.size() != 0; }
  /// Call this when the elements that point to these objects are overwritten or deleted. It frees those for which
  /// is_unshared() holds. Sorts `ids`.
  Result<void> release(std::span<GlobalHeapId> ids);
  Result<void> release(GlobalHeapId id) { return release({&id, 1}); }
#endif

 private:
  /// The collection that new objects go to, and how much of it is used.
  struct OpenCollection {
    Extent collection{};
    std::uint32_t used = 0;
    std::uint32_t next_index = 0;
  };

#if SLAB5_WRITE
  /// These two store some of the first objects, and return how many.
  Result<std::size_t> insert_into_open(std::span<const Bytes> objects, std::span<GlobalHeapId> ids);
  Result<std::size_t> add_collection(std::span<const Bytes> objects, std::span<GlobalHeapId> ids);
  Result<void> add_empty_collection();
  Result<void> open_for_inserts(Address address);
  Result<bool> open_next_collection();
  /// Removes objects from one collection. `ids` is sorted.
  Result<void> remove(std::span<const GlobalHeapId> ids);
  Result<void> record_own_indexes(Address collection, std::uint32_t first_index);
#endif

  AddressSpace* space_;
  std::shared_ptr<const void> origin_;
  /// For each collection, the lowest index that was written since the file was opened. New objects get indexes above
  /// all others, so all from this one on are ours. A roll-back need not undo this, because no other writer's collection
  /// can appear at one of these addresses.
  AddressMap<std::uint32_t> first_own_index_;
  /// New objects go to `open_`. When that is full, the next to be tried are our collections that objects were removed
  /// from, then the last collection of another writer in which an object was released, and then any others that the
  /// file had when it was opened.
  OpenCollection open_;
  Buffer<Address> with_removals_;
  Address other_writers_{};
};

}  // namespace slab5::internal
