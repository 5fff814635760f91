// Version 2 B-trees, over records of one fixed size whose meaning is the caller's.
#pragma once

#include <array>
#include <optional>

#include "format/base/address_space.hpp"
#include "format/base/pinned_bytes.hpp"

namespace slab5::internal {

enum class BTreeV2Type : std::uint8_t {
  huge_objects = 1,
  filtered_huge_objects = 2,
  direct_huge_objects = 3,
  filtered_direct_huge_objects = 4,
  link_names = 5,
  link_order = 6,
  shared_messages = 7,
  attribute_names = 8,
  attribute_order = 9,
  chunks = 10,
  filtered_chunks = 11,
};

struct BTreeV2Parameters {
  BTreeV2Type type{};
  std::uint16_t record_size = 0;
  std::uint32_t node_size = 512;
  std::uint8_t split_percent = 100;
  std::uint8_t merge_percent = 40;
};

/// A tree with its header pinned. Two of these for one address do not see each other's edits.
class BTreeV2 {
 public:
  /// The hash that the records of a name index are sorted by first.
  struct Hash {
    std::uint32_t value = 0;
    /// Within a record, which must be long enough.
    std::size_t offset = 0;
  };
  /// A search key. `compare` returns a negative number, zero or a positive one as the key sorts before, with or after a
  /// record. If there is a `hash`, it is called only for records with that hash.
  struct Key {
    template <std::invocable<Bytes> Compare>
    // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): a key cannot be called.
    Key(Compare&& order, std::optional<Hash> first = {}) : compare(order), hash(first) {}

    FunctionRef<Result<int>(Bytes record)> compare;
    std::optional<Hash> hash;
  };
  using RecordVisitor = FunctionRef<Result<Step>(Cursor& record)>;

  /// A tree of another type, or with records smaller than `least_record_size`, is damaged.
  static Result<BTreeV2> open(AddressSpace& space, Address address, BTreeV2Type type, std::size_t least_record_size);

  [[nodiscard]] Address address() const { return header_.address(); }
  /// Rises with each insert and removal.
  [[nodiscard]] std::uint64_t revision() const { return header_.revision(); }
  [[nodiscard]] const BTreeV2Parameters& parameters() const { return parameters_; }
  /// The number of records, as the header states it.
  [[nodiscard]] std::uint64_t size() const { return root_.total; }

  /// The record's bytes change with the next edit.
  Result<std::optional<PinnedBytes>> find(const Key& key) const;
  Result<bool> contains(const Key& key) const;
  /// In order, from the first record that is not before `first`. The visitor must not edit the tree.
  Result<void> for_each(const Key& first, RecordVisitor visit) const;
  Result<void> for_each(RecordVisitor visit) const;
  /// The header and the nodes.
  Result<void> walk(ExtentVisitor visit) const;

#if SLAB5_WRITE
  using RecordWriter = FunctionRef<Result<void>(Encoder& record)>;

  static Result<BTreeV2> create(AddressSpace& space, const BTreeV2Parameters& parameters);

  /// False, and no change, if the key is there. Else `write` encodes the record; it may edit other structures.
  Result<bool> insert(const Key& key, RecordWriter write);
  /// Inserts `record`, or swaps it with the one of that key and returns true.
  Result<bool> exchange(const Key& key, MutableBytes record);
  /// False if the key is not there. The record is copied to `removed`, as far as that has room.
  Result<bool> remove(const Key& key, MutableBytes removed = {});
#endif

 private:
  class Editor;

  /// Enough for 2^32 leaves, even if each node has only two children.
  static constexpr std::size_t kMaxDepth = 32;
  /// Signature, version and type.
  static constexpr std::size_t kNodePrefix = 6;

  /// A child pointer, as an internal node or the header stores it.
  struct Child {
    Address address{};
    /// The number of records in the node itself, and in its whole subtree.
    std::size_t count = 0;
    std::uint64_t total = 0;
  };
  /// A node on the way down from the root, and a position among its records or its children.
  struct Node : Child {
    Block block{};
    std::size_t depth = 0;
    std::size_t index = 0;
  };
  using Path = Buffer<Node>;

  BTreeV2(AddressSpace& space, Block header) : space_(&space), header_(std::move(header)) {}

  static Extent header_extent(Address address, Sizes sizes);
  Result<void> size_pointers();
  [[nodiscard]] std::size_t pointer_size(std::size_t depth) const {
    return depth == 0 ? 0 : std::size_t{space_->sizes().offset} + count_width_ + total_widths_[depth];
  }
  /// The records that a node has room for.
  [[nodiscard]] std::size_t capacity(std::size_t depth) const;
  [[nodiscard]] std::size_t record_offset(std::size_t index) const {
    return kNodePrefix + index * parameters_.record_size;
  }
  [[nodiscard]] Bytes record(const Node& node, std::size_t index) const {
    return node.block.bytes().subspan(record_offset(index), parameters_.record_size);
  }
  [[nodiscard]] Extent extent(const Child& node, std::size_t depth) const;

  /// These fill in a node where it lies. The first needs its pointer and its depth, and in the last it may be `parent`.
  Result<void> load_block(Node& node) const;
  Result<void> load_root(Node& node) const;
  Result<void> load_child(const Node& parent, std::size_t index, Node& node) const;
  SLAB5_FAST_PATH void decode_child(Cursor& in, std::size_t parent_depth, Child& found) const {
    found.address = in.address("child node address");
    found.count = static_cast<std::size_t>(in.uint(count_width_, "records in child"));
    found.total = parent_depth == 1 ? found.count : in.uint(total_widths_[parent_depth], "total records in child");
  }
  Result<void> read_child(const Node& parent, std::size_t index, Child& found) const;
  /// Adds the root to an empty path, or else the child at the index of its last node.
  Result<void> extend_path(Path& path) const;
  /// If the child at the parent's index has not been fetched, tells the prefetcher of it and those after it.
  void expect_children(const Node& parent) const;
  /// Sets the node's index to the first record that is not before the key, and tells whether it is the key's.
  Result<bool> search(Node& node, const Key& key) const;
  /// The first record with that hash or a higher one.
  [[nodiscard]] std::size_t lower_bound(const Node& node, Hash hash) const;
  /// Leaves `node` at the key's record, if there is one.
  Result<bool> seek(const Key& key, Node& node) const;
  /// Down to the key's record, or else to the leaf where it would be. The path of an empty tree is empty.
  Result<bool> descend(const Key& key, Path& path) const;

  AddressSpace* space_;
  Block header_;
  BTreeV2Parameters parameters_;
  Child root_;
  std::size_t depth_ = 0;
  /// The widths of a child pointer's two counts. The second depends on the depth of the node that holds it.
  std::uint8_t count_width_ = 0;
  std::array<std::uint8_t, kMaxDepth + 1> total_widths_{};
#if SLAB5_WRITE
  /// The Editor's path. It is a member so that each edit reuses its memory.
  Path edited_path_{space_->budget()};
#endif
};

}  // namespace slab5::internal
