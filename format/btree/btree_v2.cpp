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

Result<BTreeV2::Node> BTreeV2::load(const Child& child, std::size_t depth) const {
  const Extent wanted = extent(child, depth);
  SLAB5_TRY_BIND(Block && block, space_->load(wanted));
  Cursor in = block.cursor();
  in.signature(depth == 0 ? "BTLF" : "BTIN");
  in.version(0, 0);
  in.require(BTreeV2Type{in.u8("type")} == parameters_.type, "it holds another type of record");
  in.require(block.extent().checksum == wanted.checksum, "it is reached with two different record counts");
  SLAB5_TRY(in.status());
  return Node{child, std::move(block), depth};
}

BTreeV2::Child BTreeV2::decode_child(Cursor& in, std::size_t parent_depth) const {
  Child found;
  found.address = in.address("child node address");
  found.count = static_cast<std::size_t>(in.uint(count_width_, "records in child"));
  found.total = parent_depth == 1 ? found.count : in.uint(total_widths_[parent_depth], "total records in child");
  return found;
}

Result<BTreeV2::Child> BTreeV2::child(const Node& parent, std::size_t index) const {
  Cursor in = parent.block.cursor();
  in.seek(record_offset(parent.count) + index * pointer_size(parent.depth));
  const Child found = decode_child(in, parent.depth);
  SLAB5_TRY(in.status());
  return found;
}

Result<BTreeV2::Node> BTreeV2::load_child(const Node& parent, std::size_t index) const {
  SLAB5_TRY_BIND(const Child& found, child(parent, index));
  return load(found, parent.depth - 1);
}

void BTreeV2::expect_children(const Node& parent) const {
  if (space_->prefetcher() == nullptr) return;
  for (std::size_t index = parent.index; index <= parent.count; ++index) {
    const Result<Child> next = child(parent, index);
    if (!next || (index == parent.index && space_->prefetcher()->has(next->address, parameters_.node_size))) return;
    space_->prefetcher()->expect(next->address, parameters_.node_size);
  }
}

Result<bool> BTreeV2::search(Node& node, const Key& key) const {
  std::size_t low = 0;
  // A branch-free binary search: hashes are random, so a branch would be mispredicted half the time.
  for (std::size_t count = node.count; count > 0;) {
    const Bytes other = record(node, low + count / 2);
    int order = key.hash ? three_way(key.hash->value, internal::load<std::uint32_t>(&other[key.hash->offset])) : 0;
    if (order == 0) {
      node.index = low + count / 2;
      SLAB5_TRY_ASSIGN(order, key.compare(other));
      if (order == 0) return true;
    }
    const std::size_t is_after = order > 0 ? 1 : 0;
    low += is_after * (count / 2 + 1);
    count = (count - is_after) / 2;
  }
  node.index = low;
  return false;
}

Result<std::optional<PinnedBytes>> BTreeV2::find(const Key& key) const {
  if (!root_.address.defined()) return std::nullopt;
  SLAB5_TRY_BIND(Node && node, load(root_, depth_));
  while (true) {
    SLAB5_TRY_ASSIGN(const bool found, search(node, key));
    if (found) return PinnedBytes(std::move(node.block), record_offset(node.index), parameters_.record_size);
    if (node.depth == 0) return std::nullopt;
    SLAB5_TRY_ASSIGN(node, load_child(node, node.index));
  }
}

Result<bool> BTreeV2::descend(const Key& key, Path& path) const {
  if (!root_.address.defined()) return false;
  SLAB5_TRY(path.reserve(depth_ + 1));
  while (true) {
    SLAB5_TRY_BIND(Node && node, path.empty() ? load(root_, depth_) : load_child(path.back(), path.back().index));
    SLAB5_TRY_ASSIGN(const bool found, search(node, key));
    SLAB5_TRY(path.push_back(std::move(node)));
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
      SLAB5_TRY_BIND(Node && node, load_child(path.back(), path.back().index));
      SLAB5_TRY(seen.visit(node.block.extent().kind, node.address));
      SLAB5_TRY(path.push_back(std::move(node)));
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
    SLAB5_TRY_BIND(Node && node, load(next, depth));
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
    SLAB5_TRY_BIND(const Child& next, child(parent, parent.index++));
    SLAB5_TRY(enter(next, parent.depth - 1));
  }
  return {};
}

}  // namespace slab5::internal
