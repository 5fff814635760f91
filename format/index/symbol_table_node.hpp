// The nodes below a group's B-tree, each a sorted array of symbol table entries.
#pragma once

#include "format/base/address_space.hpp"
#include "format/index/symbol_table_entry.hpp"

namespace slab5::internal {

class SymbolTableNode {
 public:
  static Extent extent(const AddressSpace& space, Address address);
  static Result<SymbolTableNode> open(AddressSpace& space, Address address);

  [[nodiscard]] Address address() const { return block_.address(); }
  [[nodiscard]] std::size_t count() const { return count_; }
  /// `index` is below count() in both.
  Result<SymbolTableEntry> entry(std::size_t index) const;
  /// An entry's name offset, encoded as the B-tree's keys are.
  [[nodiscard]] Bytes key(std::size_t index) const {
    return block_.bytes().subspan(entry_offset(index), space_->sizes().length);
  }

#if SLAB5_WRITE
  static Result<SymbolTableNode> create(AddressSpace& space);
  [[nodiscard]] bool is_full() const { return entry_offset(count_) == block_.size(); }
  /// The node must not be full.
  Result<void> insert(std::size_t index, const SymbolTableEntry& entry);
  Result<void> remove(std::size_t index);
  /// A new node that has taken the entries from `index` on.
  Result<SymbolTableNode> split(std::size_t index);
#endif

 private:
  static constexpr std::size_t kCountOffset = 6;
  static constexpr std::size_t kPrefixSize = 8;

  SymbolTableNode(AddressSpace& space, Block block) : space_(&space), block_(std::move(block)) {}

  [[nodiscard]] std::size_t entry_size() const { return symbol_table_entry_size(space_->sizes()); }
  [[nodiscard]] std::size_t entry_offset(std::size_t index) const { return kPrefixSize + index * entry_size(); }

#if SLAB5_WRITE
  /// Sets the count, and gives the entries from `index` up to the old or the new end, whichever is later.
  Result<MutableBytes> resize(std::size_t count, std::size_t index);
#endif

  AddressSpace* space_;
  Block block_;
  std::size_t count_ = 0;
};

}  // namespace slab5::internal
