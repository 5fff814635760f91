// Version 1 B-trees, which index symbol table nodes and chunks.
#pragma once

#include <optional>

#include "format/base/address_space.hpp"

namespace slab5::internal {

/// A node of n children has n + 1 keys, and child i lies between keys i and i + 1. One of the two belongs to the child:
/// a chunk is described by its left key, and a symbol table node ends with the name in its right key.
enum class BTreeV1Type : std::uint8_t { group = 0, chunk = 1 };

/// A pinned node whose prefix has been checked, so that its keys and children lie within it.
class BTreeV1Node {
 public:
  BTreeV1Node() = default;

  [[nodiscard]] std::size_t count() const { return count_; }
  /// `index` is at most count().
  [[nodiscard]] Bytes key(std::size_t index) const { return {block_.bytes().data() + key_offset(index), key_size_}; }
  /// `index` is below count().
  [[nodiscard]] Address child(std::size_t index) const { return address_at(key_offset(index) + key_size_); }
  /// A cursor over key `index` and the child pointer after it.
  [[nodiscard]] Cursor entry(std::size_t index) const { return block_.cursor(key_offset(index), entry_size()); }

 private:
  friend class BTreeV1;
  friend class BTreeV1Editor;
  enum class Side : std::uint8_t { left = 0, right = 1 };
  static constexpr std::size_t kLevelOffset = 5;
  static constexpr std::size_t kCountOffset = 6;
  static constexpr std::size_t kSiblingsOffset = 8;

  [[nodiscard]] std::size_t entry_size() const { return key_size_ + address_size_; }
  [[nodiscard]] std::size_t key_offset(std::size_t index) const {
    return kSiblingsOffset + 2 * address_size_ + index * entry_size();
  }
  [[nodiscard]] std::size_t sibling_offset(Side side) const {
    return kSiblingsOffset + (side == Side::right ? address_size_ : 0);
  }
  [[nodiscard]] Address sibling(Side side) const { return address_at(sibling_offset(side)); }
  [[nodiscard]] Address address_at(std::size_t offset) const {
    const std::uint64_t value = load_uint(block_.bytes().data() + offset, address_size_);
    return value == all_ones(address_size_) ? Address{} : Address{value};
  }

  Block block_;
  std::size_t count_ = 0;
  std::size_t key_size_ = 0;
  std::size_t address_size_ = 0;
  std::uint8_t level_ = 0;
};

/// A view of one tree. It pins nothing itself and is meant to be a local variable.
class BTreeV1 {
 public:
  /// Whether the target of a search lies to the right of a key.
  using IsPast = FunctionRef<Result<bool>(Bytes key)>;
  using ChildVisitor = FunctionRef<Result<Step>(const BTreeV1Node& leaf, std::size_t index)>;

  /// A child of a node. In an empty tree the node has no children, and the index is 0.
  struct Slot {
    BTreeV1Node node;
    std::size_t index = 0;
  };
  struct Found {
    /// The child whose range holds the target, or else the first or the last one of the tree.
    Slot slot;
    /// The key at which the next leaf starts; empty for the last leaf.
    Bytes bound;
    Block bound_pin;
  };

  BTreeV1(AddressSpace& space, BTreeV1Type type, std::size_t key_size, Address root);

  Result<Found> find(IsPast is_past) const;
  /// The leaves' children in order, from the one that find() would give. The visitor must not edit the tree.
  Result<void> for_each_from(IsPast is_past, ChildVisitor visit) const;
  Result<void> for_each(ChildVisitor visit) const;
  /// Reports each node, and after a leaf visits its children.
  Result<void> walk(ExtentVisitor visit_node, ChildVisitor visit) const;

 private:
  friend class BTreeV1Editor;
  /// The nodes from the root down to a leaf.
  using Path = Buffer<Slot>;

  [[nodiscard]] BTreeV1Node shaped_node() const;
  Result<BTreeV1Node> load_node(Address address, std::optional<std::uint8_t> level) const;
  /// The first slot for a target, or else the one below `parent`.
  Result<Slot> descend(const Slot* parent, IsPast is_past) const;
  /// Tells the prefetcher of the slot's child and those after it.
  void expect_children(const Slot& first) const;
  Result<void> traverse(IsPast is_past, ExtentVisitor visit_node, ChildVisitor visit) const;

  AddressSpace* space_;
  Address root_;
  std::size_t key_size_;
  /// The number of children of a full node.
  std::size_t capacity_;
  std::uint64_t node_size_;
  BTreeV1Type type_;
};

#if SLAB5_WRITE

/// Edits a tree around one child of a leaf. The root never moves. A key between two nodes is stored in both of them and
/// in their ancestors, and libhdf5's own edits go wrong unless these copies agree.
class BTreeV1Editor {
 public:
  using EntryWriter = FunctionRef<void(Encoder& out, std::size_t count)>;

  /// The root of a new, empty tree.
  static Result<Address> create(AddressSpace& space, BTreeV1Type type, std::size_t key_size);
  /// An editor positioned at the child that BTreeV1::find() returns.
  static Result<BTreeV1Editor> seek(const BTreeV1& tree, BTreeV1::IsPast is_past);

  [[nodiscard]] const BTreeV1Node& leaf() const { return path_.back().node; }
  [[nodiscard]] std::size_t index() const { return path_.back().index; }
  [[nodiscard]] bool has_one_child() const { return path_[0].node.count() == 1; }
  /// The key at which the next leaf starts, or empty in the last leaf.
  [[nodiscard]] Bytes bound() const;

  /// Changes a key of the leaf, and its copies.
  Result<void> set_key(std::size_t index, Bytes key);
  /// For rewriting a key of the leaf and the child after it, in a way that keeps the key's place in the order.
  Result<Encoder> overwrite(std::size_t index);

  /// Puts new entries before the leaf's key `index`: as many of `wanted` as one node takes, and at least one.
  /// Returns their number. The editor must not be used afterwards.
  Result<std::size_t> insert(std::size_t index, std::size_t wanted, EntryWriter write);
  /// Takes out a child of the leaf with its own key, and frees the nodes that this empties. The editor must not be used
  /// afterwards.
  Result<void> remove(std::size_t index);

 private:
  using Side = BTreeV1Node::Side;

  explicit BTreeV1Editor(const BTreeV1& tree) : tree_(tree), path_(tree.space_->budget()) {}

  [[nodiscard]] AddressSpace& space() const { return *tree_.space_; }
  Result<BTreeV1Node> create_node(std::uint8_t level);
  Result<void> put(const BTreeV1Node& node, std::size_t offset, Bytes bytes);
  Result<void> set_count(BTreeV1Node& node, std::size_t count);
  Result<void> set_level(BTreeV1Node& node, std::uint8_t level);
  Result<void> set_sibling(const BTreeV1Node& node, Side side, Address sibling);
  Result<void> relink(const BTreeV1Node& node, Side side, Address replacement);
  Result<void> share_key(std::size_t index);
  Result<void> add_entries(BTreeV1Node& node, std::size_t index, std::size_t count, EntryWriter write);
  Result<void> move_entries(BTreeV1Node& from, std::size_t index, BTreeV1Node& to);
  Result<void> deepen();
  Result<BTreeV1Node> split(BTreeV1Node& node, std::size_t index, EntryWriter write);

  BTreeV1 tree_;
  BTreeV1::Path path_;
};

#endif

}  // namespace slab5::internal
