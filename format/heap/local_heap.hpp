// Local heaps, which hold the names and soft link paths of a symbol table.
#pragma once

#include <string>

#include "format/base/address_space.hpp"

namespace slab5::internal {

/// It pins blocks, so it must not outlive the call that opened it. The data segment is cached in slices, so that a
/// lookup in a large group reads only the names that it compares.
class LocalHeap {
 public:
  static Result<LocalHeap> open(AddressSpace& space, Address address);

  [[nodiscard]] Address address() const { return header_.address(); }
  /// The size of the data segment.
  [[nodiscard]] std::uint64_t size() const { return data_size_; }
  [[nodiscard]] Address data_address() const { return data_; }
  Result<std::string> string_at(std::uint64_t offset);
  /// The same into `text`, which keeps its memory.
  Result<void> read_string(std::uint64_t offset, std::string& text);
  /// Negative, zero or positive as the string at `offset` sorts before `text`, with it or after it.
  Result<int> compare(std::uint64_t offset, std::string_view text);
  Result<void> walk(ExtentVisitor visit) const;

#if SLAB5_WRITE
  /// A heap with the empty string at offset 0.
  static Result<LocalHeap> create(AddressSpace& space);
  /// The offset of the new string, which must hold no NUL.
  Result<std::uint64_t> insert(std::string_view text);
  /// Frees the string of `length` characters at `offset`.
  Result<void> remove(std::uint64_t offset, std::uint64_t length);
#endif

 private:
  static constexpr std::uint64_t kSliceSize = 4 * kKiB;
  static constexpr std::uint64_t kAlignment = 8;
  static constexpr std::uint64_t kEndOfFreeList = 1;

  explicit LocalHeap(AddressSpace& space) : space_(&space) {}

  [[nodiscard]] std::uint64_t header_size() const;
  [[nodiscard]] Extent slice_extent(std::uint64_t offset) const;
  /// The bytes from `offset` to the end of its slice, which stays pinned until the next call.
  Result<Bytes> bytes_from(std::uint64_t offset);

#if SLAB5_WRITE
  struct FreeBlock {
    std::uint64_t offset = kEndOfFreeList;
    std::uint64_t size = 0;
    std::uint64_t next = kEndOfFreeList;

    [[nodiscard]] std::uint64_t end() const { return offset + size; }
  };

  [[nodiscard]] std::uint64_t smallest_free_block() const;
  [[nodiscard]] bool fits(const FreeBlock& block, std::uint64_t size) const;
  Result<void> store_header();
  Result<void> write(std::uint64_t offset, Bytes bytes);
  Result<FreeBlock> load_free_block(std::uint64_t offset);
  Result<void> store_free_block(const FreeBlock& block);
  Result<void> link_after(FreeBlock previous, std::uint64_t offset);
  Result<FreeBlock> unlink_free_block(FunctionRef<bool(const FreeBlock&)> wanted);
  Result<void> add_free_block(FreeBlock block);
  Result<Buffer<FreeBlock>> merged_free_blocks();
  Result<void> make_room(std::uint64_t size);
  Result<void> move_data(std::uint64_t size);
#endif

  AddressSpace* space_;
  Block header_;
  Block slice_;
  Address data_{};
  std::uint64_t data_size_ = 0;
  std::uint64_t free_list_ = kEndOfFreeList;
};

}  // namespace slab5::internal
