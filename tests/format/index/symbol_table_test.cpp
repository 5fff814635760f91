// Symbol tables, with their B-tree and local heap, against a std::map.
#include "format/index/symbol_table.hpp"

#include <random>

#include "format/heap/local_heap.hpp"
#include "tests/format/index/btree_v1_rules.hpp"
#include "tests/support/expect.hpp"

namespace slab5::test {
namespace {

class SymbolTableModel {
 public:
  explicit SymbolTableModel(Sizes sizes = {}, std::uint16_t leaf_k = 4, std::uint16_t internal_k = 16)
      : space(Format::earliest, sizes) {
    space.mutable_parameters().group_leaf_k = leaf_k;
    space.mutable_parameters().group_internal_k = internal_k;
    message = SymbolTable::create(space).value();
  }

  SymbolTable table() { return {space, message}; }

  void insert(const Link& link) {
    if (links.emplace(link.name, link).second) {
      ASSERT_OK(table().insert(link));
    } else {
      EXPECT_ERROR(table().insert(link), ErrorCode::exists);
    }
  }

  void remove(const std::string& name) {
    const auto node = links.extract(name);
    ASSERT_EQ(table().remove(name).value(), node ? std::optional(node.mapped()) : std::nullopt);
  }

  void expect_listing(std::optional<std::string_view> after) {
    auto expected = after ? links.upper_bound(std::string(*after)) : links.begin();
    ASSERT_OK(table().for_each(after, [&](const Link& link) -> Result<Step> {
      EXPECT_TRUE(expected != links.end() && (expected++)->second == link) << link.name;
      return Step::proceed;
    }));
    EXPECT_TRUE(expected == links.end());
  }

  void expect_match() {
    expect_btree_v1_rules(space, message.btree, space.sizes().length, 0);
    expect_listing(std::nullopt);
    EXPECT_EQ(table().count().value(), links.size());
    for (const auto& [name, link] : links) ASSERT_EQ(table().find(name).value(), link);
  }

  MemorySpace space;
  SymbolTableMessage message;
  std::map<std::string, Link> links;
};

std::string numbered_symbol(int number) { return "name " + std::to_string(1000000 + number); }

TEST(SymbolTable, MatchesAMapAsItGrowsAndShrinks) {
  for (const Sizes sizes : {Sizes{8, 8}, Sizes{4, 2}}) {
    SymbolTableModel model(sizes, 1, 2);
    std::mt19937 random(sizes.offset);
    const auto random_name = [&] {
      const auto number = random() % 400;
      return (number % 7 == 0 ? "\xC3\xA9" : "") + std::to_string(number) + std::string(number % 23, 'x');
    };
    for (unsigned step = 0; step < 4800 && !HasFailure(); ++step) {
      if (random() % 10 >= (step / 800 % 2 == 0 ? 8U : 1U)) {
        model.remove(random_name());
      } else if (random() % 4 == 0) {
        model.insert({.name = random_name(), .kind = LinkKind::soft, .target = random_name()});
      } else {
        model.insert({.name = random_name(), .address = {step}});
      }
      if (step % 200 != 0) continue;
      model.expect_match();
      model.expect_listing(random_name());
    }
    while (!model.links.empty()) model.remove(std::string(model.links.begin()->first));
    model.expect_match();
    model.insert({.name = "again", .address = {1}});
    model.expect_match();
    ASSERT_OK(model.table().walk(model.space.releaser()));
    EXPECT_EQ(model.space.live_bytes(), 0U);
  }
}

TEST(SymbolTable, AscendingNamesFillTheirNodesAndALookupReadsLittle) {
  SymbolTableModel model;
  // The first node stays half full.
  for (int number = 0; number < 8192 - 4; ++number) model.insert({.name = numbered_symbol(number), .address = {1}});
  std::map<Structure, int> extents;
  ASSERT_OK(model.table().walk([&](const Extent& extent) -> Result<void> {
    ++extents[extent.kind];
    return {};
  }));
  EXPECT_EQ(extents[Structure::symbol_table_node], 1024);
  EXPECT_EQ(extents[Structure::btree_v1_node], 33);
  const std::uint64_t loads = model.space.loads();
  EXPECT_TRUE(model.table().find(numbered_symbol(5000)).value());
  EXPECT_LT(model.space.loads() - loads, 14U);
}

TEST(LocalHeap, HoldsStringsAcrossSlicesAndReusesTheirSpace) {
  MemorySpace space;
  LocalHeap heap = LocalHeap::create(space).value();
  std::mt19937 random(1);
  std::vector<std::pair<std::uint64_t, std::string>> strings(200);
  for (int step = 0; step < 6000; ++step) {
    auto& [offset, text] = strings[random() % strings.size()];
    ASSERT_EQ(heap.string_at(offset).value(), text);
    ASSERT_EQ(heap.compare(offset, text).value(), 0);
    ASSERT_LT(heap.compare(offset, text + "!").value(), 0);
    ASSERT_OK(heap.remove(offset, text.size()));
    text.assign(8 + random() % (step % 500 == 0 ? 9000 : 100), static_cast<char>('a' + step % 26));
    offset = heap.insert(text).value();
  }
  EXPECT_LT(heap.size(), 80 * kKiB);
  EXPECT_ERROR(heap.string_at(heap.size()), ErrorCode::damaged, "outside");
}

TEST(SymbolTable, RefusesANodeThatIsItsOwnChild) {
  SymbolTableModel model({}, 1, 2);
  for (int number = 0; number < 20; ++number) model.insert({.name = numbered_symbol(number), .address = {1}});
  model.space.reload();
  constexpr std::size_t kFirstChild = 32;
  store(model.space.image().data() + model.message.btree.value + kFirstChild, model.message.btree.value);
  EXPECT_ERROR(model.table().count(), ErrorCode::damaged, "level");
  EXPECT_ERROR(model.table().remove(numbered_symbol(0)), ErrorCode::damaged, "level");
}

}  // namespace
}  // namespace slab5::test
