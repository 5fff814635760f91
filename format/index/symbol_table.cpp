#include "format/index/symbol_table.hpp"

#include "format/base/address_map.hpp"
#include "format/btree/btree_v1.hpp"
#include "format/heap/local_heap.hpp"
#include "format/index/symbol_table_node.hpp"

namespace slab5::internal {
namespace {

BTreeV1 symbol_tree(AddressSpace& space, Address root) {
  return {space, BTreeV1Type::group, space.sizes().length, root};
}

/// Looks for one name, first among the B-tree's keys and then in a node.
class SymbolSearch {
 public:
  struct Place {
    /// The index of the first entry that does not sort before the name.
    std::size_t index = 0;
    bool found = false;
  };

  SymbolSearch(LocalHeap& heap, std::string_view name) : heap_(&heap), name_(name) {}

  Result<bool> operator()(Bytes key) const {
    SLAB5_TRY_ASSIGN(const int order, compare(key));
    return order < 0;
  }

  Result<Place> place_in(const SymbolTableNode& node) const {
    std::size_t index = 0;
    for (std::size_t end = node.count(); index < end;) {
      const std::size_t middle = (index + end) / 2;
      SLAB5_TRY_ASSIGN(const int order, compare(node.key(middle)));
      if (order == 0) return Place{middle, true};
      if (order < 0) {
        index = middle + 1;
      } else {
        end = middle;
      }
    }
    return Place{index};
  }

 private:
  Result<int> compare(Bytes key) const { return heap_->compare(load_uint(key.data(), key.size()), name_); }

  LocalHeap* heap_;
  std::string_view name_;
};

/// `link` may be the last one's, whose strings then keep their memory.
Result<void> read_symbol(LocalHeap& heap, const SymbolTableEntry& entry, Link& link) {
  SLAB5_TRY(heap.read_string(entry.name_offset, link.name));
  if (link.name.empty()) return damaged(Structure::local_heap, heap.address(), {"a link has an empty name"});
  link.kind = entry.target_offset ? LinkKind::soft : LinkKind::hard;
  link.address = entry.target_offset ? Address() : entry.header;
  link.target.clear();
  return entry.target_offset ? heap.read_string(*entry.target_offset, link.target) : Result<void>();
}

Result<std::optional<Link>> link_of_symbol(LocalHeap& heap, const SymbolTableEntry& entry) {
  Result<std::optional<Link>> link = std::nullopt;
  if (const Result<void> read = read_symbol(heap, entry, link->emplace()); !read) link = read.error();
  return link;
}

/// An entry's copy of a group's message may be stale, so it only says what to fetch together with the header.
void expect_symbol(Prefetcher& prefetcher, const SymbolTableEntry& entry) {
  prefetcher.expect(entry.header, 1);
  if (!entry.cached_table) return;
  prefetcher.expect(entry.cached_table->btree, 1);
  prefetcher.expect(entry.cached_table->heap, 1);
}

/// While a distant file's names are still to come, the few headers that a search can lead to may come with them.
void expect_members(Prefetcher& prefetcher, const LocalHeap& heap, const SymbolTableNode& node) {
  // As many as libhdf5's nodes hold by default.
  constexpr std::size_t kMostMembers = 8;
  if (node.count() > kMostMembers || prefetcher.has(heap.data_address(), 1)) return;
  for (std::size_t index = 0; index < node.count(); ++index) {
    if (const Result<SymbolTableEntry> entry = node.entry(index)) expect_symbol(prefetcher, *entry);
  }
}

/// Opens the children of the B-tree's leaves, each at most once.
class SymbolNodeReader {
 public:
  explicit SymbolNodeReader(AddressSpace& space) : space_(&space), visited_(space.budget()) {}

  Result<SymbolTableNode> open(const BTreeV1Node& leaf, std::size_t index) {
    SLAB5_TRY(visited_.visit(Structure::symbol_table_node, leaf.child(index)));
    return SymbolTableNode::open(*space_, leaf.child(index));
  }

 private:
  AddressSpace* space_;
  VisitedSet visited_;
};

}  // namespace

Result<std::optional<Link>> SymbolTable::find(std::string_view name) {
  SLAB5_TRY_BIND(LocalHeap && heap, LocalHeap::open(*space_, message_.heap));
  const SymbolSearch search(heap, name);
  SLAB5_TRY_BIND(const BTreeV1::Found& found, symbol_tree(*space_, message_.btree).find(search));
  if (found.slot.node.count() == 0) return std::nullopt;
  SLAB5_TRY_ASSIGN(const auto node, SymbolTableNode::open(*space_, found.slot.node.child(found.slot.index)));
  if (Prefetcher* const prefetcher = space_->prefetcher()) expect_members(*prefetcher, heap, node);
  SLAB5_TRY_BIND(const SymbolSearch::Place& place, search.place_in(node));
  if (!place.found) return std::nullopt;
  SLAB5_TRY_BIND(const SymbolTableEntry& entry, node.entry(place.index));
  if (Prefetcher* const prefetcher = space_->prefetcher()) expect_symbol(*prefetcher, entry);
  return link_of_symbol(heap, entry);
}

Result<void> SymbolTable::for_each(std::optional<std::string_view> after, LinkVisitor visit) {
  SLAB5_TRY_BIND(LocalHeap && heap, LocalHeap::open(*space_, message_.heap));
  SymbolNodeReader nodes(*space_);
  // Strings that overlap would let a small file spell out a huge listing.
  std::uint64_t text_left = heap.size();
  Link link;
  const auto visit_node = [&](const BTreeV1Node& leaf, std::size_t child) -> Result<Step> {
    SLAB5_TRY_BIND(const SymbolTableNode& node, nodes.open(leaf, child));
    for (std::size_t index = 0; index < node.count(); ++index) {
      SLAB5_TRY_BIND(const SymbolTableEntry& entry, node.entry(index));
      SLAB5_TRY(read_symbol(heap, entry, link));
      const std::uint64_t text = std::uint64_t{link.name.size()} + link.target.size();
      if (text > text_left) return damaged(Structure::local_heap, heap.address(), {"its strings overlap"});
      text_left -= text;
      if (after && link.name <= *after) continue;
      SLAB5_TRY_ASSIGN(const Step step, visit(link));
      if (step == Step::stop) return step;
    }
    return Step::proceed;
  };
  const BTreeV1 tree = symbol_tree(*space_, message_.btree);
  return after ? tree.for_each_from(SymbolSearch(heap, *after), visit_node) : tree.for_each(visit_node);
}

Result<std::uint64_t> SymbolTable::count() {
  SymbolNodeReader nodes(*space_);
  std::uint64_t total = 0;
  SLAB5_TRY(symbol_tree(*space_, message_.btree).for_each([&](const BTreeV1Node& leaf, std::size_t child) {
    return nodes.open(leaf, child).transform([&](const SymbolTableNode& node) {
      total += node.count();
      return Step::proceed;
    });
  }));
  return total;
}

Result<void> SymbolTable::walk(ExtentVisitor visit) {
  SLAB5_TRY_BIND(const LocalHeap& heap, LocalHeap::open(*space_, message_.heap));
  SLAB5_TRY(heap.walk(visit));
  SymbolNodeReader nodes(*space_);
  const auto visit_node = [&](const BTreeV1Node& leaf, std::size_t child) -> Result<Step> {
    SLAB5_TRY_BIND(const SymbolTableNode& node, nodes.open(leaf, child));
    SLAB5_TRY(visit(SymbolTableNode::extent(*space_, node.address())));
    return Step::proceed;
  };
  return symbol_tree(*space_, message_.btree).walk(visit, visit_node);
}

#if SLAB5_WRITE

namespace {

Result<SymbolTableEntry> store_symbol_strings(LocalHeap& heap, const Link& link) {
  SymbolTableEntry entry;
  SLAB5_TRY_ASSIGN(entry.name_offset, heap.insert(link.name));
  if (link.kind == LinkKind::soft) {
    SLAB5_TRY_ASSIGN(entry.target_offset, heap.insert(link.target));
  } else {
    entry.header = link.address;
  }
  return entry;
}

Result<void> add_symbol_node(BTreeV1Editor& tree, std::size_t index, std::uint64_t left_key, Address node) {
  SLAB5_TRY(tree.insert(index, 1, [&](Encoder& out, std::size_t) { out.length(left_key).address(node); }));
  return {};
}

Result<void> insert_first_symbol(AddressSpace& space, BTreeV1Editor& tree, const SymbolTableEntry& entry) {
  SLAB5_TRY_BIND(SymbolTableNode && node, SymbolTableNode::create(space));
  SLAB5_TRY(node.insert(0, entry));
  SLAB5_TRY(tree.set_key(0, node.key(0)));
  return add_symbol_node(tree, 0, 0, node.address());
}

Result<void> insert_symbol(BTreeV1Editor& tree, SymbolTableNode& node, std::size_t index,
                           const SymbolTableEntry& entry) {
  const bool is_last = index == node.count();
  if (!node.is_full()) {
    SLAB5_TRY(node.insert(index, entry));
    return is_last ? tree.set_key(tree.index() + 1, node.key(index)) : Result<void>();
  }
  // A name goes at the end of a node only if it is the greatest in the table. Names then probably ascend, so the split
  // leaves the old node full. The first node is split evenly all the same: item0 to item9 ascend, but item10 sorts
  // between them.
  const std::size_t kept = is_last && !tree.has_one_child() ? node.count() : node.count() / 2;
  SLAB5_TRY_BIND(SymbolTableNode && right, node.split(kept));
  SLAB5_TRY(index < kept ? node.insert(index, entry) : right.insert(index - kept, entry));
  if (is_last) SLAB5_TRY(tree.set_key(tree.index() + 1, right.key(index - kept)));
  SLAB5_TRY_ASSIGN(const SymbolTableEntry greatest, node.entry(node.count() - 1));
  return add_symbol_node(tree, tree.index() + 1, greatest.name_offset, right.address());
}

/// Replaces any B-tree key that points to the entry's name, which is about to be freed.
Result<void> remove_symbol(AddressSpace& space, BTreeV1Editor& tree, SymbolTableNode& node, std::size_t index) {
  if (node.count() == 1) {
    SLAB5_TRY(tree.remove(tree.index()));
    return space.release(SymbolTableNode::extent(space, node.address()));
  }
  SLAB5_TRY(node.remove(index));
  return index == node.count() ? tree.set_key(tree.index() + 1, node.key(index - 1)) : Result<void>();
}

}  // namespace

Result<SymbolTableMessage> SymbolTable::create(AddressSpace& space) {
  SLAB5_TRY_ASSIGN(const Address root, BTreeV1Editor::create(space, BTreeV1Type::group, space.sizes().length));
  SLAB5_TRY_BIND(const LocalHeap& heap, LocalHeap::create(space));
  return SymbolTableMessage{root, heap.address()};
}

Result<void> SymbolTable::insert(const Link& link) {
  SLAB5_TRY_BIND(LocalHeap && heap, LocalHeap::open(*space_, message_.heap));
  const SymbolSearch search(heap, link.name);
  SLAB5_TRY_BIND(BTreeV1Editor && tree, BTreeV1Editor::seek(symbol_tree(*space_, message_.btree), search));
  if (tree.leaf().count() == 0) {
    SLAB5_TRY_ASSIGN(const SymbolTableEntry entry, store_symbol_strings(heap, link));
    return insert_first_symbol(*space_, tree, entry);
  }
  SLAB5_TRY_BIND(SymbolTableNode && node, SymbolTableNode::open(*space_, tree.leaf().child(tree.index())));
  SLAB5_TRY_BIND(const SymbolSearch::Place& place, search.place_in(node));
  if (place.found) return fail(ErrorCode::exists, {"the name \"", link.name, "\" is taken"});
  SLAB5_TRY_ASSIGN(const SymbolTableEntry entry, store_symbol_strings(heap, link));
  return insert_symbol(tree, node, place.index, entry);
}

Result<std::optional<Link>> SymbolTable::remove(std::string_view name) {
  SLAB5_TRY_BIND(LocalHeap && heap, LocalHeap::open(*space_, message_.heap));
  const SymbolSearch search(heap, name);
  SLAB5_TRY_BIND(BTreeV1Editor && tree, BTreeV1Editor::seek(symbol_tree(*space_, message_.btree), search));
  if (tree.leaf().count() == 0) return std::nullopt;
  SLAB5_TRY_BIND(SymbolTableNode && node, SymbolTableNode::open(*space_, tree.leaf().child(tree.index())));
  SLAB5_TRY_BIND(const SymbolSearch::Place& place, search.place_in(node));
  if (!place.found) return std::nullopt;
  SLAB5_TRY_ASSIGN(const SymbolTableEntry entry, node.entry(place.index));
  Link link;
  SLAB5_TRY(read_symbol(heap, entry, link));
  SLAB5_TRY(remove_symbol(*space_, tree, node, place.index));
  if (entry.target_offset) SLAB5_TRY(heap.remove(*entry.target_offset, link.target.size()));
  SLAB5_TRY(heap.remove(entry.name_offset, link.name.size()));
  return link;
}

#endif

}  // namespace slab5::internal
