#include "format/btree/btree_v1.hpp"

#include "format/base/address_map.hpp"

namespace slab5::internal {
namespace {

constexpr auto kBeforeEveryKey = [](Bytes /*key*/) -> Result<bool> { return false; };
constexpr auto kIgnoreNode = [](const Extent& /*node*/) -> Result<void> { return {}; };

}  // namespace

BTreeV1::BTreeV1(AddressSpace& space, BTreeV1Type type, std::size_t key_size, Address root)
    : space_(&space), root_(root), key_size_(key_size), type_(type) {
  const FileParameters& parameters = space.parameters();
  capacity_ = std::size_t{2} * (type == BTreeV1Type::group ? parameters.group_internal_k : parameters.chunk_internal_k);
  node_size_ = shaped_node().key_offset(capacity_) + key_size;
}

BTreeV1Node BTreeV1::shaped_node() const {
  BTreeV1Node node;
  node.key_size_ = key_size_;
  node.address_size_ = space_->sizes().offset;
  return node;
}

Result<BTreeV1Node> BTreeV1::load_node(Address address, std::optional<std::uint8_t> level) const {
  BTreeV1Node node = shaped_node();
  SLAB5_TRY_ASSIGN(node.block_, space_->load({Structure::btree_v1_node, address, node_size_}));
  Cursor in = node.block_.cursor();
  in.signature("TREE");
  in.require(BTreeV1Type{in.u8("node type")} == type_, "it belongs to another type of tree");
  node.level_ = in.u8("node level");
  node.count_ = in.u16("entries used");
  in.address("left sibling");
  in.address("right sibling");
  in.require(node.level_ == level.value_or(node.level_), "its level does not fit its place in the tree");
  in.require(node.count_ <= capacity_, "it has more entries than a node holds");
  in.require(node.count_ > 0 || node.level_ == 0, "it has no children");
  SLAB5_TRY(in.status());
  return node;
}

Result<BTreeV1::Slot> BTreeV1::descend(const Slot* parent, IsPast is_past) const {
  Slot slot;
  SLAB5_TRY_ASSIGN(slot.node, parent == nullptr
                                  ? load_node(root_, std::nullopt)
                                  : load_node(parent->node.child(parent->index), parent->node.level_ - 1));
  // A group's keys are in its local heap, which can then arrive together with the child that they lead to.
  if (space_->prefetcher() != nullptr && type_ == BTreeV1Type::group) expect_children(slot);
  // The first and the last key are not compared: a target beyond them belongs to the first or the last child.
  for (std::size_t count = slot.node.count(); count > 1; count -= count / 2) {
    SLAB5_TRY_ASSIGN(const bool past, is_past(slot.node.key(slot.index + count / 2)));
    slot.index += past ? count / 2 : 0;
  }
  return slot;
}

Result<BTreeV1::Found> BTreeV1::find(IsPast is_past) const {
  Found found;
  SLAB5_TRY_ASSIGN(found.slot, descend(nullptr, is_past));
  while (found.slot.node.level_ > 0) {
    Slot parent = std::move(found.slot);
    SLAB5_TRY_ASSIGN(found.slot, descend(&parent, is_past));
    if (parent.index + 1 == parent.node.count()) continue;
    found.bound = parent.node.key(parent.index + 1);
    found.bound_pin = std::move(parent.node.block_);
  }
  return found;
}

void BTreeV1::expect_children(const Slot& first) const {
  if (space_->prefetcher() == nullptr) return;
  for (std::size_t index = first.index; index < first.node.count(); ++index) {
    space_->prefetcher()->expect(first.node.child(index), node_size_);
  }
}

Result<void> BTreeV1::traverse(IsPast is_past, ExtentVisitor visit_node, ChildVisitor visit) const {
  VisitedSet visited(space_->budget());
  Path path(space_->budget());
  do {
    SLAB5_TRY_BIND(Slot && slot, descend(path.empty() ? nullptr : &path.back(), is_past));
    SLAB5_TRY(visited.visit(Structure::btree_v1_node, slot.node.block_.address()));
    SLAB5_TRY(visit_node(slot.node.block_.extent()));
    if (slot.node.level_ > 0) {
      if (space_->prefetcher() != nullptr) expect_children(slot);
      SLAB5_TRY(path.push_back(std::move(slot)));
      continue;
    }
    for (; slot.index < slot.node.count(); ++slot.index) {
      SLAB5_TRY_ASSIGN(const Step step, visit(slot.node, slot.index));
      if (step == Step::stop) return {};
    }
    is_past = kBeforeEveryKey;
    while (!path.empty() && ++path.back().index == path.back().node.count()) path.pop_back();
  } while (!path.empty());
  return {};
}

Result<void> BTreeV1::for_each_from(IsPast is_past, ChildVisitor visit) const {
  return traverse(is_past, kIgnoreNode, visit);
}

Result<void> BTreeV1::for_each(ChildVisitor visit) const { return traverse(kBeforeEveryKey, kIgnoreNode, visit); }

Result<void> BTreeV1::walk(ExtentVisitor visit_node, ChildVisitor visit) const {
  return traverse(kBeforeEveryKey, visit_node, visit);
}

}  // namespace slab5::internal
