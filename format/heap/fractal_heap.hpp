// Fractal heaps, which hold dense links, dense attributes and shared messages.
#pragma once

#include "format/btree/btree_v2.hpp"
#include "format/heap/fractal_heap_header.hpp"
#include "format/heap/heap_holes.hpp"

namespace slab5::internal {

struct FractalHeapParameters {
  std::uint16_t id_length = 0;
  std::uint16_t starting_size = 0;
  std::uint16_t address_bits = 0;
  std::span<const Filter> filters{};
};

/// A heap with its header pinned, for one thread. Two of these for one address do not see each other's edits.
class FractalHeap {
 public:
  static Result<FractalHeap> open(AddressSpace& space, Address address);

  [[nodiscard]] Address address() const { return block_.address(); }
  /// Rises with each insert and removal.
  [[nodiscard]] std::uint64_t revision() const { return block_.revision(); }
  /// Roughly the memory that it holds.
  [[nodiscard]] std::size_t memory() const;
  [[nodiscard]] const FractalHeapHeader& header() const { return header_; }

  /// The bytes stay as they are until the next insert, even if the object is removed.
  Result<PinnedBytes> read(Bytes id);
  /// The same into `object`, which saves moving it.
  Result<void> read(Bytes id, PinnedBytes& object);
  /// Tells the prefetcher of all the blocks, before a pass over the objects.
  void expect_blocks() const;
  /// The header, the blocks, the huge objects with their index, and the free-space manager.
  Result<void> walk(ExtentVisitor visit);
  /// Fails if the free-space manager lists any bytes of the objects whose IDs `for_each_id` passes to its argument.
  Result<void> verify_free_space(FunctionRef<Result<void>(FunctionRef<Result<void>(Bytes id)>)> for_each_id) const;

#if SLAB5_WRITE
  static Result<FractalHeap> create(AddressSpace& space, const FractalHeapParameters& parameters);

  /// Appends the new object's ID to `id`. The object must not be empty.
  Result<void> insert(Bytes object, Encoder& id);
  Result<void> remove(Bytes id);
  /// Only the largest free sections are tracked, so that an edit takes constant time. This returns true when so much
  /// space has been lost that the objects should be copied to a new heap. That takes many removals, so the amortised
  /// cost of the copy is constant.
  [[nodiscard]] bool is_sparse() const;
#endif

 private:
  class Editor;

  /// The first byte of an ID holds the version, which is 0, this type, and the high bits of a tiny object's length.
  enum class IdType : std::uint8_t { managed = 0, huge = 1, tiny = 2 };
  static constexpr unsigned kIdTypeShift = 4;

  struct Id {
    IdType type = IdType::managed;
    /// Managed: where it lies in the heap. Huge: its key in the index.
    std::uint64_t position = 0;
    std::uint64_t size = 0;
    Bytes tiny{};
    StoredHeapBytes huge{};
  };
  struct IndirectBlock {
    Block block{};
    std::uint64_t offset = 0;
    unsigned rows = 0;
  };
  struct DirectBlock {
    StoredHeapBytes stored{};
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    /// Empty for the root.
    Block parent{};
    std::uint64_t entry = 0;
  };
  struct LoadedBlock {
    Block block{};
    std::uint64_t offset = 0;
  };
  /// Direct blocks by their number, for a reader that comes back to them. An entry is good while its revision stands.
  struct KnownBlocks {
    static constexpr std::size_t kEntries = 64;
    std::array<LoadedBlock, kEntries> blocks{};
    std::array<std::uint64_t, kEntries> revisions{};
    std::size_t bytes = 0;
  };
  struct UnfilteredBlock {
    std::uint64_t offset = 0;
    Buffer<> bytes;
  };

  FractalHeap(AddressSpace& space, Block block, FractalHeapHeader header)
      : space_(&space), block_(std::move(block)), header_(std::move(header)), unfiltered_(space.budget()) {}

  [[nodiscard]] Sizes sizes() const { return space_->sizes(); }
  [[nodiscard]] Error damage(Wording problem) const { return damaged(block_.extent().kind, address(), problem); }
  /// For a huge object this also finds its address and size, in the index if the ID lacks them.
  Result<void> decode_id(Bytes id, Id& found) const;
  Result<void> look_up_huge(Id& found) const;
  /// An object that no cached block holds.
  Result<PinnedBytes> read_copy(const Id& found);
  StoredHeapBytes decode_stored(Cursor& in, std::uint64_t plain_size) const;
  Result<Buffer<>> read_plain(Structure kind, const StoredHeapBytes& stored, std::uint64_t size) const;

  [[nodiscard]] std::uint64_t entry_offset(std::uint64_t entry) const;
  [[nodiscard]] Extent indirect_extent(Address address, unsigned rows) const;
  [[nodiscard]] Extent direct_extent(const DirectBlock& block) const;
  Result<void> check_prefix(Cursor in, const char* signature, std::uint64_t offset) const;
  Result<IndirectBlock> load_indirect(Address address, std::uint64_t offset, unsigned rows) const;
  /// The entry of a child of either kind, whose address is undefined if there is none.
  Result<DirectBlock> child(const IndirectBlock& parent, const DoublingTable::Slot& slot) const;
  [[nodiscard]] bool holds(std::uint64_t block_offset, std::uint64_t block_size, std::uint64_t offset,
                           std::uint64_t size) const;
  [[nodiscard]] bool is_in_last(std::uint64_t offset, std::uint64_t size) const {
    return last_.block && holds(last_.offset, last_.block.size(), offset, size);
  }
  /// The block that holds these bytes of the heap.
  Result<DirectBlock> locate(std::uint64_t offset, std::uint64_t size) const;
  Result<Block> load_direct(const DirectBlock& block) const;
  /// For a heap without filters: makes `last_` the block that holds these bytes, and returns their place in it.
  Result<std::size_t> seek(std::uint64_t offset, std::uint64_t size);
  Result<void> load_last(std::uint64_t offset, std::uint64_t size);
  /// The same, by way of `known_`.
  Result<void> recall_last(std::uint64_t offset, std::uint64_t size);
  /// A filtered block's content, until the next call.
  Result<MutableBytes> unfilter_direct(const DirectBlock& block);
  void expect_children(Address address, std::uint64_t offset, unsigned rows) const;
  Result<void> walk_direct(const DirectBlock& block, ExtentVisitor visit);
  Result<void> walk_indirect(Address address, std::uint64_t offset, unsigned rows, ExtentVisitor visit);

  /// The encoded size of a huge object's address, stored size, and any filter mask and plain size.
  [[nodiscard]] std::size_t huge_place_size() const;
  [[nodiscard]] bool has_direct_huge_ids() const { return huge_place_size() < header_.id_length; }
  [[nodiscard]] std::size_t huge_key_width() const { return std::min<std::size_t>(header_.id_length - 1U, 8); }
  [[nodiscard]] BTreeV2Parameters huge_index_parameters() const;
  /// Orders the huge objects by their keys, or by their addresses where IDs are direct.
  [[nodiscard]] auto huge_key(std::uint64_t position) const {
    return [position, at = has_direct_huge_ids() ? 0 : huge_place_size(),
            width = has_direct_huge_ids() ? sizes().offset : sizes().length](Bytes record) -> Result<int> {
      return three_way(position, load_uint(record.data() + at, width));
    };
  }
  Result<BTreeV2> open_huge_index() const;
  void decode_huge_place(Cursor& in, Id& id) const;

  AddressSpace* space_;
  Block block_;
  FractalHeapHeader header_;
  /// The direct block that was used last. Objects that were added together are often read together.
  LoadedBlock last_;
#if SLAB5_FAVOURS_SPEED
  /// Null until it has loaded a few blocks.
  std::unique_ptr<KnownBlocks> known_;
  std::size_t loads_ = 0;
  /// What is_sparse() has found for a root of so many rows.
  mutable std::optional<std::uint16_t> measured_rows_;
  mutable std::uint64_t measured_capacity_ = 0;
#endif
  /// The address space does not cache filtered blocks, so their decoded content is kept here.
  Buffer<UnfilteredBlock> unfiltered_;
#if SLAB5_WRITE
  /// Read when an edit first needs them.
  std::unique_ptr<HeapHoles> holes_;
#endif
};

}  // namespace slab5::internal
