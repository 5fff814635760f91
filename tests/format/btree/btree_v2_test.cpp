// Version 2 B-trees.
#include "format/btree/btree_v2.hpp"

#include <map>
#include <random>

#include "tests/support/expect.hpp"
#include "tests/support/memory_space.hpp"

namespace slab5::test {
namespace {

/// A tree of 32-bit keys and values.
class BTreeV2Test : public testing::Test {
 protected:
  using Model = std::map<std::uint32_t, std::uint32_t>;

  void create(std::uint32_t node_size, std::uint8_t split_percent = 100) {
    address_ = BTreeV2::create(space_, {BTreeV2Type::chunks, 8, node_size, split_percent, 35}).value().address();
  }
  BTreeV2 tree() { return BTreeV2::open(space_, address_, BTreeV2Type::chunks, 8).value(); }
  static auto key(std::uint32_t wanted) {
    return [wanted](Bytes record) -> Result<int> { return three_way(wanted, load<std::uint32_t>(record.data())); };
  }
  bool put(std::uint32_t number, std::uint32_t value) {
    std::array<std::byte, 8> record{};
    Encoder(record, {}).u32(number).u32(value);
    return tree().exchange(key(number), record).value();
  }
  Model from(std::uint32_t first) {
    Model found;
    const auto collect = [&](Cursor& in) -> Result<Step> {
      const std::uint32_t number = in.u32("key");
      EXPECT_TRUE(found.empty() || found.rbegin()->first < number);
      found[number] = in.u32("value");
      return Step::proceed;
    };
    EXPECT_OK(tree().for_each(key(first), collect));
    return found;
  }
  std::vector<Extent> extents() {
    std::vector<Extent> found;
    EXPECT_OK(tree().walk([&](const Extent& extent) { return found.push_back(extent), Result<void>(); }));
    return found;
  }
  /// libhdf5 needs every node but the root between the two bounds.
  void expect_leaves_within(std::uint64_t fewest, std::uint64_t most) {
    const std::vector<Extent> all = extents();
    for (std::size_t index = 2; index < all.size(); ++index) {
      if (all[index].kind != Structure::btree_v2_leaf) continue;
      EXPECT_GE((all[index].checksum.offset - 6) / 8, fewest);
      EXPECT_LE((all[index].checksum.offset - 6) / 8, most);
    }
  }

  MemorySpace space_;
  Address address_;
};

TEST_F(BTreeV2Test, MatchesAMapUnderRandomEdits) {
  create(128, 90);
  std::mt19937 random(1);
  Model model;
  for (std::uint32_t step = 0; step < 12000; ++step) {
    const auto number = static_cast<std::uint32_t>(random() % 3000);
    if (random() % 100 < (step < 6000 ? 75U : 15U)) {
      ASSERT_EQ(put(number, step), !model.insert_or_assign(number, step).second);
    } else {
      ASSERT_EQ(tree().remove(key(number)).value(), model.erase(number) == 1);
    }
    if (step % 1000 != 0) continue;
    space_.reload();
    ASSERT_EQ(tree().size(), model.size());
    ASSERT_EQ(from(number), Model(model.lower_bound(number), model.end()));
    expect_leaves_within(4, 12);
  }
  for (const auto& [number, value] : model) {
    ASSERT_EQ(load<std::uint32_t>(tree().find(key(number)).value()->bytes().data() + 4), value);
    ASSERT_TRUE(tree().remove(key(number)).value());
  }
  ASSERT_EQ(extents().size(), 1U);
  ASSERT_OK(tree().walk(space_.releaser()));
  EXPECT_EQ(space_.live_bytes(), 0U);
}

TEST_F(BTreeV2Test, AscendingInsertsLeaveFullNodes) {
  create(512);
  for (std::uint32_t number = 0; number < 10000; ++number) put(number, number);
  expect_leaves_within(21, 62);
  EXPECT_LT(space_.live_bytes(), 10000U * 8 * 110 / 100);
  const std::uint64_t loads = space_.loads();
  EXPECT_EQ(from(9990).size(), 10U);
  EXPECT_LE(space_.loads() - loads, 4U);
}

TEST_F(BTreeV2Test, InsertKeepsTheRecordOfATakenKey) {
  create(512);
  put(1, 2);
  EXPECT_FALSE(tree().insert(key(1), [](Encoder& out) { return out.u32(1).u32(3).status(); }).value());
  EXPECT_EQ(from(0), (Model{{1, 2}}));
}

TEST_F(BTreeV2Test, RefusesANodeThatIsReachedTwice) {
  create(512);
  for (std::uint32_t number = 0; number < 200; ++number) put(number, number);
  const Block root = space_.load(extents()[1]).value();
  const MutableBytes pointers = space_.modify(root, root.extent().checksum.offset - 18, 18).value();
  copy_bytes(pointers.first(9), pointers.data() + 9);
  EXPECT_ERROR(tree().walk([](const Extent&) { return Result<void>(); }), ErrorCode::damaged, "reached twice");
  EXPECT_ERROR(tree().for_each([](Cursor&) -> Result<Step> { return Step::proceed; }), ErrorCode::damaged, "twice");
}

}  // namespace
}  // namespace slab5::test
