// Edits version 2 B-trees.
//
// libhdf5 splits and merges a node only when its count equals the bound that the header's percentages give, and
// corrupts a tree in which a node lies beyond one. So every node but the root is kept within both.
#include "format/btree/btree_v2.hpp"

namespace slab5::internal {

/// One change to the tree, at the end of a path.
class BTreeV2::Editor {
 public:
  explicit Editor(BTreeV2& tree) : tree_(tree), space_(*tree.space_), path_(tree.edited_path_) {}
  Editor(const Editor&) = delete;
  Editor& operator=(const Editor&) = delete;
  ~Editor() { path_.clear(); }

  Result<bool> seek(const Key& key) { return tree_.descend(key, path_); }

  /// The record that seek() found, for writing.
  Result<MutableBytes> found() { return modify_record(path_.back()); }

  /// Inserts a record where seek() found none.
  Result<void> insert(Bytes record) {
    if (record.size() != record_size()) return header_damage("its records have the wrong size");
    if (path_.empty()) SLAB5_TRY(add_root(0));
    count_change_ = 1;
    for (Node& node : path_) SLAB5_TRY(move_if_committed(node));
    Node& leaf = path_.back();
    if (leaf.count < max_records(0)) {
      SLAB5_TRY_ASSIGN(const MutableBytes tail, resize_leaf(leaf, leaf.count + 1));
      std::memmove(tail.data() + record.size(), tail.data(), tail.size() - record.size());
      copy_bytes(record, tail.data());
      return update_ancestors();
    }
    appending_ = leaf.index == leaf.count;
    SLAB5_TRY_BIND(Content && content, read(leaf));
    SLAB5_TRY(splice(content.records, leaf.index * record_size(), 0, record));
    return store_and_rebalance(std::move(content));
  }

  /// The record that seek() found.
  Result<void> remove() {
    if (path_.back().depth > 0) SLAB5_TRY(replace_by_successor());
    count_change_ = ~std::uint64_t{0};
    for (Node& node : path_) SLAB5_TRY(move_if_committed(node));
    Node& leaf = path_.back();
    if (leaf.count > (path_.size() == 1 ? 1 : min_records(0))) {
      SLAB5_TRY_ASSIGN(const MutableBytes tail, resize_leaf(leaf, leaf.count - 1));
      std::memmove(tail.data(), tail.data() + record_size(), tail.size() - record_size());
      return update_ancestors();
    }
    SLAB5_TRY_BIND(Content && content, read(leaf));
    SLAB5_TRY(splice(content.records, leaf.index * record_size(), record_size(), {}));
    return store_and_rebalance(std::move(content));
  }

  Result<void> store_header() {
    const BTreeV2Parameters& parameters = tree_.parameters_;
    SLAB5_TRY_ASSIGN(Encoder && out, space_.encoder(tree_.header_));
    out.text("BTHD").u8(0).u8(static_cast<std::uint8_t>(parameters.type));
    out.u32(parameters.node_size).u16(parameters.record_size).u16(tree_.depth_);
    out.u8(parameters.split_percent).u8(parameters.merge_percent);
    return out.address(tree_.root_.address).u16(tree_.root_.count).length(tree_.root_.total).status();
  }

 private:
  /// The decoded content of one node, or of two siblings with their parent's record between them. A leaf has no
  /// children.
  struct Content {
    Buffer<> records;
    Buffer<Child> children;
  };

  template <class T>
  static Result<void> splice(Buffer<T>& buffer, std::size_t at, std::size_t removed,
                             std::type_identity_t<std::span<const T>> added) {
    buffer.truncate(static_cast<std::size_t>(
        std::move(buffer.begin() + at + removed, buffer.end(), buffer.begin() + at) - buffer.begin()));
    const std::size_t kept = buffer.size();
    SLAB5_TRY(buffer.append(added));
    std::move_backward(buffer.begin() + at, buffer.begin() + kept, buffer.end());
    std::copy(added.begin(), added.end(), buffer.begin() + at);
    return {};
  }

  [[nodiscard]] std::size_t record_size() const { return tree_.parameters_.record_size; }
  [[nodiscard]] std::size_t count_of(const Content& content) const { return content.records.size() / record_size(); }
  [[nodiscard]] std::size_t percent_of_capacity(std::size_t depth, std::uint64_t percent) const {
    return static_cast<std::size_t>(tree_.capacity(depth) * std::min<std::uint64_t>(percent, 100) / 100);
  }
  [[nodiscard]] std::size_t max_records(std::size_t depth) const {
    return percent_of_capacity(depth, tree_.parameters_.split_percent);
  }
  [[nodiscard]] std::size_t min_records(std::size_t depth) const {
    return std::max<std::size_t>(
        std::min(percent_of_capacity(depth, tree_.parameters_.merge_percent), max_records(depth) / 2), 1);
  }
  [[nodiscard]] Error header_damage(const char* problem) const {
    return damaged(Structure::btree_v2_header, tree_.address(), {problem});
  }

  /// Copy on write. A node's record count is stored in its parent, so the two must change together. If every changed
  /// node is a new copy, a single write of the header switches to the new tree.
  Result<void> move_if_committed(Node& node) {
    if (!space_.should_move(node.block)) return {};
    const Extent old = node.block.extent();
    SLAB5_TRY_BIND(Block && copy, space_.create(old.kind, old.size, old.checksum));
    SLAB5_TRY_ASSIGN(Encoder && out, space_.encoder(copy));
    out.bytes(node.block.bytes());
    node.address = copy.address();
    node.block = std::move(copy);
    return space_.release(old);
  }

  Result<MutableBytes> modify_record(const Node& node) {
    return space_.modify(node.block, tree_.record_offset(node.index), record_size());
  }

  /// The bytes from the leaf's position to the end of its checksum, at the larger of the two counts.
  Result<MutableBytes> resize_leaf(Node& leaf, std::size_t count) {
    const std::size_t size = (std::max(leaf.count, count) - leaf.index) * record_size() + Checksum::size;
    SLAB5_TRY_ASSIGN(const MutableBytes tail, space_.modify(leaf.block, tree_.record_offset(leaf.index), size));
    leaf.total = leaf.count = count;
    SLAB5_TRY(space_.move_checksum(leaf.block, tree_.extent(leaf, 0).checksum));
    return tail;
  }

  /// Copies the next record, which lies in a leaf, over the one at the path's end, and extends the path to it.
  Result<void> replace_by_successor() {
    SLAB5_TRY_ASSIGN(const MutableBytes target, found());
    ++path_.back().index;
    while (path_.back().depth > 0) SLAB5_TRY(tree_.extend_path(path_));
    if (path_.back().count == 0) return header_damage("one of its leaves is empty");
    copy_bytes(tree_.record(path_.back(), 0), target.data());
    return {};
  }

  SLAB5_FAST_PATH void encode_child(Encoder& out, const Child& child, std::size_t parent_depth) const {
    out.address(child.address).uint(child.count, tree_.count_width_);
    if (parent_depth > 1) out.uint(child.total, tree_.total_widths_[parent_depth]);
  }

  /// Carries the counts of the path's last node up to the header.
  Result<void> update_ancestors() {
    for (std::size_t level = path_.size() - 1; level > 0; --level) {
      Node& parent = path_[level - 1];
      const std::size_t size = tree_.pointer_size(parent.depth);
      SLAB5_TRY_ASSIGN(Encoder && out,
                       space_.encoder(parent.block, tree_.record_offset(parent.count) + parent.index * size, size));
      encode_child(out, path_[level], parent.depth);
      SLAB5_TRY(out.status());
      parent.total += count_change_;
    }
    tree_.root_ = path_[0];
    return store_header();
  }

  Result<Node> create_node(std::size_t depth) {
    const Extent shape = tree_.extent({}, depth);
    SLAB5_TRY(check_new_block(shape.kind, shape.size));
    SLAB5_TRY_BIND(Block && block, space_.create(shape));
    Node node{{block.address()}, block, depth};
    SLAB5_TRY_ASSIGN(Encoder && out, space_.encoder(block, 0, kNodePrefix));
    out.text(depth == 0 ? "BTLF" : "BTIN").u8(0).u8(static_cast<std::uint8_t>(tree_.parameters_.type));
    return node;
  }

  Result<void> add_root(std::size_t depth) {
    tree_.depth_ = depth;
    SLAB5_TRY(tree_.size_pointers());
    SLAB5_TRY_BIND(Node && root, create_node(depth));
    return path_.push_back(std::move(root));
  }

  Result<Content> read(const Node& node) {
    Content content{Buffer<>(space_.budget()), Buffer<Child>(space_.budget())};
    // Reserve room for a sibling's records too, which a rebalance appends.
    SLAB5_TRY(content.records.reserve(2 * (node.count + 1) * record_size()));
    SLAB5_TRY(content.records.append(node.block.bytes().subspan(kNodePrefix, node.count * record_size())));
    if (node.depth == 0) return content;
    SLAB5_TRY(content.children.reserve(node.count + 2));
    Cursor in = node.block.cursor();
    in.seek(tree_.record_offset(node.count));
    while (content.children.size() <= node.count) {
      content.children.emplace_in_room();
      tree_.decode_child(in, node.depth, content.children.back());
    }
    SLAB5_TRY(in.status());
    return content;
  }

  /// Makes `count` records of the content from `first`, with their children, those of the node.
  Result<void> write(Node& node, const Content& content, std::size_t first, std::size_t count) {
    if (count > tree_.capacity(node.depth)) return header_damage("its nodes are too small to split");
    SLAB5_TRY_ASSIGN(Encoder && out, space_.encoder(node.block, kNodePrefix, node.block.size() - kNodePrefix));
    out.bytes(content.records.span().subspan(first * record_size(), count * record_size()));
    node.total = node.count = count;
    for (std::size_t index = first; node.depth > 0 && index <= first + count; ++index) {
      encode_child(out, content.children[index], node.depth);
      node.total += content.children[index].total;
    }
    SLAB5_TRY(out.zeros(node.block.size() - kNodePrefix - out.size()).status());
    return space_.move_checksum(node.block, tree_.extent(node, node.depth).checksum);
  }

  /// Stores `content` in the path's last node. If the node would overflow or underflow it is rebalanced with a sibling,
  /// which changes the parent, and so on upward.
  Result<void> store_and_rebalance(Content content) {
    while (true) {
      const std::size_t count = count_of(content);
      const std::size_t depth = path_.back().depth;
      const bool is_root = path_.size() == 1;
      if (is_root && count == 0) return drop_root(content);
      if (count <= max_records(depth) && (is_root || count >= min_records(depth))) {
        SLAB5_TRY(write(path_.back(), content, 0, count));
        return update_ancestors();
      }
      if (max_records(depth) < 2) return header_damage("its nodes are too small to split");
      Node node = std::move(path_.back());
      path_.pop_back();
      if (is_root) SLAB5_TRY(add_root(depth + 1));
      SLAB5_TRY_BIND(Content && parent, read(path_.back()));
      SLAB5_TRY(rebalance(std::move(node), std::move(content), parent));
      content = std::move(parent);
    }
  }

  Result<void> drop_root(const Content& content) {
    tree_.root_ = tree_.depth_ == 0 ? Child{} : content.children[0];
    if (tree_.depth_ > 0) --tree_.depth_;
    SLAB5_TRY(space_.release(path_.back().block.extent()));
    return store_header();
  }

  /// Whether a full node should pass records to its left sibling (true) or its right one (false). Nothing if both are
  /// nearly full, and it should split. Splitting alone would leave nodes two thirds full after random inserts.
  static std::optional<bool> prefers_left_sibling(const Content& parent, std::size_t index, std::size_t limit) {
    const std::size_t left = index > 0 ? parent.children[index - 1].count : limit;
    const std::size_t right = index + 1 < parent.children.size() ? parent.children[index + 1].count : limit;
    return std::min(left, right) + limit / 32 < limit ? std::optional(left <= right) : std::nullopt;
  }

  /// Splits `node`, or shares records with a sibling, or merges the two. The path ends at their parent.
  Result<void> rebalance(Node node, Content content, Content& parent) {
    const std::size_t index = path_.back().index;
    const std::size_t limit = max_records(node.depth);
    const bool overflows = count_of(content) > limit;
    // Filling the left sibling before each split makes ascending inserts leave full nodes behind.
    const bool fills_left = overflows && appending_ && index > 0 && parent.children[index - 1].count < limit;
    const std::optional<bool> shares_left = overflows ? prefers_left_sibling(parent, index, limit) : std::nullopt;
    const bool joins = fills_left || shares_left.has_value() || !overflows;
    if (joins && count_of(parent) == 0) return header_damage("one of its internal nodes is empty");

    const bool joins_left = joins && (fills_left || shares_left.value_or(index > 0));
    const std::size_t first = joins_left ? index - 1 : index;
    Node other;
    if (joins) {
      SLAB5_TRY(tree_.load_child(path_.back(), joins_left ? first : index + 1, other));
    } else {
      SLAB5_TRY_ASSIGN(other, create_node(node.depth));
    }
    if (other.address == node.address) return header_damage("one of its nodes is reached twice");
    SLAB5_TRY(move_if_committed(other));
    if (joins) SLAB5_TRY(join(content, other, joins_left, tree_.record(path_.back(), first)));
    Node& left = joins_left ? other : node;
    Node& right = joins_left ? node : other;

    const std::size_t count = count_of(content);
    const bool merges = count <= limit;
    const std::size_t left_count = merges ? count : fills_left ? limit : count / 2;
    SLAB5_TRY(write(left, content, 0, left_count));
    SLAB5_TRY(merges ? space_.release(right.block.extent())
                     : write(right, content, left_count + 1, count - left_count - 1));

    const Bytes between = content.records.span().subspan(left_count * record_size(), merges ? 0 : record_size());
    const std::array<Child, 2> children{left, right};
    SLAB5_TRY(splice(parent.records, first * record_size(), joins ? record_size() : 0, between));
    return splice(parent.children, first, joins ? 2 : 1, std::span(children).first(merges ? 1 : 2));
  }

  /// Adds a sibling's content, and the parent's record between the two.
  Result<void> join(Content& content, const Node& sibling, bool on_the_left, Bytes between) {
    SLAB5_TRY_BIND(Content && other, read(sibling));
    if (on_the_left) std::swap(content, other);
    SLAB5_TRY(content.records.append(between));
    SLAB5_TRY(content.records.append(other.records.span()));
    return content.children.append(other.children.span());
  }

  BTreeV2& tree_;
  AddressSpace& space_;
  Path& path_;
  /// The change in the record count of each subtree on the path: 1, or -1 modulo 2^64.
  std::uint64_t count_change_ = 0;
  bool appending_ = false;
};

Result<BTreeV2> BTreeV2::create(AddressSpace& space, const BTreeV2Parameters& parameters) {
  SLAB5_TRY_BIND(Block && header, space.create(header_extent({}, space.sizes())));
  BTreeV2 tree(space, std::move(header));
  tree.parameters_ = parameters;
  SLAB5_TRY(tree.size_pointers());
  SLAB5_TRY(Editor(tree).store_header());
  return tree;
}

Result<bool> BTreeV2::insert(const Key& key, RecordWriter write) {
  Editor editor(*this);
  SLAB5_TRY_ASSIGN(const bool found, editor.seek(key));
  if (found) return false;
  GrowingEncoder out(space_->budget(), space_->sizes());
  SLAB5_TRY(write(out));
  SLAB5_TRY_ASSIGN(const Bytes encoded, out.finish());
  SLAB5_TRY(editor.insert(encoded));
  return true;
}

Result<bool> BTreeV2::exchange(const Key& key, MutableBytes record) {
  Editor editor(*this);
  SLAB5_TRY_ASSIGN(const bool found, editor.seek(key));
  if (!found) {
    SLAB5_TRY(editor.insert(record));
    return false;
  }
  SLAB5_TRY_ASSIGN(const MutableBytes stored, editor.found());
  std::swap_ranges(stored.data(), stored.data() + std::min(stored.size(), record.size()), record.data());
  return true;
}

Result<bool> BTreeV2::remove(const Key& key, MutableBytes removed) {
  Editor editor(*this);
  SLAB5_TRY_ASSIGN(const bool found, editor.seek(key));
  if (!found) return false;
  SLAB5_TRY_ASSIGN(const Bytes stored, editor.found());
  copy_bytes(stored.first(std::min(stored.size(), removed.size())), removed.data());
  SLAB5_TRY(editor.remove());
  return true;
}

}  // namespace slab5::internal
