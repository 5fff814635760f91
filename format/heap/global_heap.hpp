// The global heap: collections of objects that elements and virtual datasets point to.
#pragma once

#include "format/base/address_map.hpp"
#include "format/heap/global_heap_collection.hpp"

namespace slab5::internal {

struct GlobalHeapId {
  Address collection{};
  std::uint32_t index = 0;

  static constexpr std::size_t encoded_size(Sizes sizes) { return sizes.offset + sizeof index; }
  /// Elements mark a null value with address 0, and messages with the undefined address.
  [[nodiscard]] bool is_null() const { return collection.value == 0 || !collection.defined(); }
  auto operator<=>(const GlobalHeapId&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm.
};

/// As elements hold it. Their datatype has been checked to have the room, so these two need no cursor.
inline GlobalHeapId load_heap_id(const std::byte* from, std::size_t address_size) {
  const std::uint64_t address = load_uint(from, address_size);
  return {{address == all_ones(address_size) ? 0 : address}, load<std::uint32_t>(from + address_size)};
}

inline void store_heap_id(std::byte* to, GlobalHeapId id, std::size_t address_size) {
  store_uint(to, id.is_null() ? 0 : id.collection.value, address_size);
  store(to + address_size, id.index);
}

/// Where an object's bytes lie.
struct GlobalHeapObject {
  Address address{};
  std::uint64_t size = 0;
};

/// A fast path for objects that are read in their stored order. `rest` is the part of a collection that is in memory,
/// starting at an object's header.
struct GlobalHeapRun {
  Address collection{};
  Bytes rest{};

  /// Consumes the next object if it is this one and has this size, and gives its bytes, which are padded to whole
  /// words. After null the caller must use GlobalHeapReader::find().
  const std::byte* take_if_next(GlobalHeapId id, std::uint32_t size) {
    using namespace collection_layout;
    const std::uint64_t footprint = footprint_of(size);
    if (id.collection != collection || id.index == kFreeIndex || footprint > rest.size()) return nullptr;
    // It only compares the header with the one that is expected, so there is nothing for a cursor to check.
    const std::byte* const header = rest.data();
    if (load<std::uint16_t>(header) != id.index || load<std::uint64_t>(header + kObjectSizeOffset) != size) {
      return nullptr;
    }
    rest = rest.subspan(static_cast<std::size_t>(footprint));
    return header + kHeaderSize;
  }
};

/// Finds objects for one transfer, on one thread. Objects that are asked for in the order of their collection cost one
/// pass over it and no allocation. It must not be used across a removal.
class GlobalHeapReader {
 public:
  explicit GlobalHeapReader(AddressSpace& space)
      : space_(&space), window_buffer_(space.budget()), tables_(space.budget()), slots_(space.budget()) {}

  Result<GlobalHeapObject> find(GlobalHeapId id);
  /// The objects after the one that was found last. Return the run with take_back() before any other call.
  [[nodiscard]] GlobalHeapRun lend_run() const;
  void take_back(GlobalHeapRun run);
  /// The collection of the object that was found last.
  [[nodiscard]] const Extent& collection() const { return collection_; }
  /// The first bytes of the object that was found last. A large object goes straight from the file to `target`.
  Result<void> read(const GlobalHeapObject& object, MutableBytes target);
  /// A copy of a whole object.
  Result<Buffer<>> read(GlobalHeapId id);

  /// Forgets what it has seen, after the heap has changed.
  void reset();

 private:
  struct Slot {
    std::uint64_t offset;
    std::uint64_t size;
    std::uint16_t index;
  };
  /// The range of `slots_` that lists one collection's objects, sorted by index.
  struct Table {
    std::size_t first = 0;
    std::size_t count = 0;
    bool built = false;
    /// Where the scan stood when another collection was entered.
    std::uint64_t left_at = 0;
  };

  Result<void> enter(Address address);
  Result<GlobalHeapObject> find_in_collection(GlobalHeapId id);
  /// The same for a reader's first object, if its collection is a block.
  Result<GlobalHeapObject> find_after_last_reader(GlobalHeapId id);
  Result<void> move_window(std::uint64_t offset);
  [[nodiscard]] bool in_window(std::uint64_t offset, std::uint64_t size) const;
  Result<bool> next_slot(Slot& slot);
  Result<void> build_table();

  AddressSpace* space_;
  Extent collection_{};
  /// The part of the collection that is in memory: all of `block_`, or some of a large one in `window_buffer_`.
  Bytes window_;
  std::uint64_t window_offset_ = 0;
  Block block_;
  Buffer<> window_buffer_;
  /// The offset of the next object in the sequential scan of the collection.
  std::uint64_t next_offset_ = 0;
  Table table_;
  /// The collections that were read earlier. One whose objects are needed out of order gets a table, so it is not
  /// scanned again.
  AddressMap<Table> tables_;
  Buffer<Slot> slots_;
  /// The total size of the collections read so far, which bounds the time spent scanning.
  std::uint64_t entered_ = 0;
  /// What going on in earlier collections has cost, in bytes.
  std::uint64_t read_again_ = 0;
};

}  // namespace slab5::internal
