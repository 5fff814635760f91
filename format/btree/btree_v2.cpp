// Reads version 2 B-trees.
#include "format/btree/btree_v2.hpp"

#include "format/base/address_map.hpp"
#include "format/base/checksum.hpp"

namespace slab5::internal {

Extent BTreeV2::header_extent(Address address, Sizes sizes) {
  constexpr std::size_t kFixedPart = 18;
  return sealed_extent(Structure::btree_v2_header, address, kFixedPart + sizes.offset + sizes.length);
}

Result<BTreeV2> BTreeV2::open(AddressSpace& space, Address address, BTreeV2Type type, std::size_t least_record_size) {
  SLAB5_TRY_BIND(Block && header, space.load(header_extent(address, space.sizes())));
  Cursor in = header.cursor();
  BTreeV2 tree(space, std::move(header));
  BTreeV2Parameters& parameters = tree.parameters_;
  in.signature("BTHD");
  in.version(0, 0);
  parameters.type = BTreeV2Type{in.u8("type")};
  parameters.node_size = in.u32("node size");
  parameters.record_size = in.u16("record size");
  tree.depth_ = in.u16("depth");
  parameters.split_percent = in.u8("split percent");
  parameters.merge_percent = in.u8("merge percent");
  tree.root_.address = in.address("root node address");
  tree.root_.count = in.u16("number of records in root node");
  tree.root_.total = in.length("total number of records");
  in.require(parameters.type == type, "it holds another type of record");
  in.require(parameters.record_size >= std::max<std::size_t>(least_record_size, 1), "its records are too small");
  SLAB5_TRY(in.status());
  SLAB5_TRY(tree.size_pointers());
  return tree;
}

Result<void> BTreeV2::size_pointers() {
  if (depth_ > kMaxDepth) return damaged(Structure::btree_v2_header, address(), {"its depth is ", depth_});
  std::uint64_t most_below = 0;
  for (std::size_t depth = 0; depth <= depth_; ++depth) {
    if (depth >= 2) total_widths_[depth] = bytes_for(most_below);
    const std::uint64_t records = capacity(depth);
    if (records == 0) return damaged(Structure::btree_v2_header, address(), {"its nodes are too small for a record"});
    if (depth == 0) count_width_ = bytes_for(records);
    most_below = checked_add(checked_multiply(records + 1, most_below), records);
  }
  return {};
}

std::size_t BTreeV2::capacity(std::size_t depth) const {
  const auto overhead = static_cast<std::uint32_t>(kNodePrefix + pointer_size(depth) + Checksum::size);
  const auto entry = static_cast<std::uint32_t>(parameters_.record_size + pointer_size(depth));
  return parameters_.node_size < overhead ? 0 : (parameters_.node_size - overhead) / entry;
}

Extent BTreeV2::extent(const Child& node, std::size_t depth) const {
  const std::uint64_t entries = checked_multiply(node.count, parameters_.record_size + pointer_size(depth));
  return {depth == 0 ? Structure::btree_v2_leaf : Structure::btree_v2_internal, node.address, parameters_.node_size,
          Checksum::after(checked_add(entries, kNodePrefix + pointer_size(depth)))};
}

Result<void> BTreeV2::load_block(Node& node) const {
  const Extent wanted = extent(node, node.depth);
  SLAB5_TRY_ASSIGN(node.block, space_->load(wanted));
  node.index = 0;
  Cursor in = node.block.cursor();
  in.signature({node.depth == 0 ? "BTLF" : "BTIN", 4});
  in.version(0, 0);
  in.require(BTreeV2Type{in.u8("type")} == parameters_.type, "it holds another type of record");
  in.require(node.block.extent().checksum == wanted.checksum, "it is reached with two different record counts");
  return in.status();
}

Result<void> BTreeV2::load_root(Node& node) const {
  static_cast<Child&>(node) = root_;
  node.depth = depth_;
  return load_block(node);
}

Result<void> BTreeV2::read_child(const Node& parent, std::size_t index, Child& found) const {
  Cursor in = parent.block.cursor();
  in.seek(record_offset(parent.count) + index * pointer_size(parent.depth));
  decode_child(in, parent.depth, found);
  return in.status();
}

Result<void> BTreeV2::load_child(const Node& parent, std::size_t index, Node& node) const {
  SLAB5_TRY(read_child(parent, index, node));
  node.depth = parent.depth - 1;
  return load_block(node);
}

Result<void> BTreeV2::extend_path(Path& path) const {
  SLAB5_TRY(path.make_room(1));
  path.emplace_in_room();
  if (path.size() == 1) return load_root(path[0]);
  const Node& parent = path[path.size() - 2];
  return load_child(parent, parent.index, path.back());
}

void BTreeV2::expect_children(const Node& parent) const {
  if (space_->prefetcher() == nullptr) return;
  for (std::size_t index = parent.index; index <= parent.count; ++index) {
    Child next;
    if (!read_child(parent, index, next)) return;
    if (index == parent.index && space_->prefetcher()->has(next.address, parameters_.node_size)) return;
    space_->prefetcher()->expect(next.address, parameters_.node_size);
  }
}

std::size_t BTreeV2::lower_bound(const Node& node, Hash hash) const {
  const std::byte* const hashes = node.block.bytes().data() + kNodePrefix + hash.offset;
  const std::size_t size = parameters_.record_size;
  std::size_t low = 0;
  // Hashes are random, so a branch would be mispredicted half the time.
  for (std::size_t count = node.count; count > 0; count /= 2) {
    const bool is_after = load<std::uint32_t>(hashes + (low + count / 2) * size) < hash.value;
    low += (count - count / 2) & (0 - std::size_t{is_after});
  }
  return low;
}

Result<bool> BTreeV2::search(Node& node, const Key& key) const {
  std::size_t low = key.hash ? lower_bound(node, *key.hash) : 0;
  std::size_t end = key.hash ? low : node.count;
  while (key.hash && end < node.count && load<std::uint32_t>(&record(node, end)[key.hash->offset]) == key.hash->value)
    ++end;
  for (std::size_t count = end - low; count > 0;) {
    node.index = low + count / 2;
    SLAB5_TRY_ASSIGN(const int order, key.compare(record(node, node.index)));
    if (order == 0) return true;
    const std::size_t is_after = order > 0 ? 1 : 0;
    low += is_after * (count / 2 + 1);
    count = (count - is_after) / 2;
  }
  node.index = low;
  return false;
}

Result<bool> BTreeV2::seek(const Key& key, Node& node) const {
  if (!root_.address.defined()) return false;
  SLAB5_TRY(load_root(node));
  while (true) {
    SLAB5_TRY_ASSIGN(const bool found, search(node, key));
    if (found || node.depth == 0) return found;
    SLAB5_TRY(load_child(node, node.index, node));
  }
}

Result<std::optional<PinnedBytes>> BTreeV2::find(const Key& key) const {
  Node node;
  SLAB5_TRY_ASSIGN(const bool found, seek(key, node));
  if (!found) return std::nullopt;
  return PinnedBytes(std::move(node.block), record_offset(node.index), parameters_.record_size);
}

Result<bool> BTreeV2::contains(const Key& key) const {
  Node node;
  return seek(key, node);
}

Result<bool> BTreeV2::descend(const Key& key, Path& path) const {
  if (!root_.address.defined()) return false;
  SLAB5_TRY(path.reserve(depth_ + 1));
  while (true) {
    SLAB5_TRY(extend_path(path));
    SLAB5_TRY_ASSIGN(const bool found, search(path.back(), key));
    if (found || path.back().depth == 0) return found;
  }
}

Result<void> BTreeV2::for_each(const Key& first, RecordVisitor visit) const {
  Path path(space_->budget());
  SLAB5_TRY(descend(first, path));
  // The nodes of the first descent are not recorded as visited, so that a short visit does not allocate the set. In a
  // damaged tree each of them can therefore be visited twice, but no more.
  VisitedSet seen(space_->budget());
  while (!path.empty()) {
    if (path.back().index == path.back().count) {
      path.pop_back();
      continue;
    }
    Cursor in = path.back().block.cursor(record_offset(path.back().index++), parameters_.record_size);
    SLAB5_TRY_ASSIGN(const Step step, visit(in));
    if (step == Step::stop) break;
    while (path.back().depth > 0) {
      if (space_->prefetcher() != nullptr) expect_children(path.back());
      SLAB5_TRY(extend_path(path));
      SLAB5_TRY(seen.visit(path.back().block.extent().kind, path.back().address));
    }
  }
  return {};
}

Result<void> BTreeV2::for_each(RecordVisitor visit) const {
  return for_each([](Bytes /*record*/) -> Result<int> { return -1; }, visit);
}

Result<void> BTreeV2::walk(ExtentVisitor visit) const {
  SLAB5_TRY(visit(header_.extent()));
  if (!root_.address.defined()) return {};
  VisitedSet seen(space_->budget());
  Path path(space_->budget());
  const auto enter = [&](const Child& next, std::size_t depth) -> Result<void> {
    const Extent found = extent(next, depth);
    SLAB5_TRY(seen.visit(found.kind, found.address));
    // Loading checks that there really is a node here, before a visitor may free its space.
    Node node{next, {}, depth};
    SLAB5_TRY(load_block(node));
    if (depth > 0) SLAB5_TRY(path.push_back(std::move(node)));
    return visit(found);
  };
  SLAB5_TRY(enter(root_, depth_));
  while (!path.empty()) {
    Node& parent = path.back();
    if (parent.index > parent.count) {
      path.pop_back();
      continue;
    }
    if (space_->prefetcher() != nullptr) expect_children(parent);
    Child next;
    SLAB5_TRY(read_child(parent, parent.index++, next));
    SLAB5_TRY(enter(next, parent.depth - 1));
  }
  return {};
}

}  // namespace slab5::internal
