// Fractal heaps.
#include "format/heap/fractal_heap.hpp"

#include <map>
#include <random>

#include "tests/support/expect.hpp"
#include "tests/support/memory_space.hpp"

namespace slab5::test {
namespace {

struct HeapCase {
  const char* name;
  std::uint16_t id_length;
  bool filtered;
  Sizes sizes{};
};

class FractalHeapTest : public testing::TestWithParam<HeapCase> {
 protected:
  FractalHeapTest() : space_(Format::v18, GetParam().sizes) {
    const std::vector<Filter> filters(GetParam().filtered ? 1 : 0, Filter{FilterId::deflate, {4}});
    address_ = FractalHeap::create(space_, {GetParam().id_length, 512, 32, filters}).value().address();
  }

  FractalHeap heap() { return FractalHeap::open(space_, address_).value(); }
  std::string insert(const std::string& object) {
    GrowingEncoder id(space_.budget(), space_.sizes());
    EXPECT_OK(heap().insert(as_bytes(object), id));
    EXPECT_EQ(id.size(), GetParam().id_length);
    return std::string(as_text(id.finish().value()));
  }
  void expect_content(const std::map<std::string, std::string>& model) {
    space_.reload();
    FractalHeap opened = heap();
    for (const auto& [id, object] : model) ASSERT_EQ(as_text(opened.read(as_bytes(id)).value().bytes()), object);
  }
  void expect_no_leak() {
    ASSERT_OK(heap().walk(space_.releaser()));
    EXPECT_EQ(space_.live_bytes(), 0U);
  }

  MemorySpace space_;
  Address address_;
};

TEST_P(FractalHeapTest, MatchesAMapWithObjectsOfEverySize) {
  std::mt19937 random(2);
  std::map<std::string, std::string> model;
  for (int step = 0; step < (GetParam().filtered ? 60 : 1500); ++step) {
    if (!model.empty() && random() % 3 == 0) {
      const auto victim = std::next(model.begin(), static_cast<std::ptrdiff_t>(random() % model.size()));
      ASSERT_OK(heap().remove(as_bytes(victim->first)));
      model.erase(victim);
      continue;
    }
    const std::string object = std::to_string(step) + std::string(random() % (2U << random() % 13), 'x');
    ASSERT_TRUE(model.emplace(insert(object), object).second);
  }
  expect_content(model);
  const FractalHeapHeader header = heap().header();
  EXPECT_EQ(header.managed_objects + header.huge.objects + header.tiny.objects, model.size());
  expect_no_leak();
}

TEST_P(FractalHeapTest, ReusesTheSpaceOfRemovedObjects) {
  std::vector<std::string> ids(20);
  for (std::string& id : ids) id = insert(std::string(100, 'a'));
  const std::uint64_t allocated = heap().header().allocated_space;
  for (std::size_t step = 0; step < 200; ++step) {
    std::string& id = ids[step * 7 % ids.size()];
    ASSERT_OK(heap().remove(as_bytes(id)));
    space_.reload();
    id = insert(std::string(100, 'b'));
  }
  EXPECT_EQ(heap().header().allocated_space, allocated);
  expect_no_leak();
}

INSTANTIATE_TEST_SUITE_P(Kinds, FractalHeapTest,
                         testing::Values(HeapCase{"Links", 7, false}, HeapCase{"Filtered", 7, true},
                                         HeapCase{"LongIds", 40, false}, HeapCase{"FilteredLongIds", 40, true},
                                         HeapCase{"NarrowFile", 9, false, {4, 4}}),
                         [](const auto& tested) { return tested.param.name; });

TEST(FractalHeapGrowth, NestsIndirectBlocksAndKnowsWhenItIsSparse) {
  MemorySpace space;
  FractalHeap heap = FractalHeap::create(space, {7, 512, 32}).value();
  GrowingEncoder ids(space.budget(), space.sizes());
  constexpr std::size_t kObjects = 400;
  for (std::size_t number = 0; number < kObjects; ++number) {
    ASSERT_OK(heap.insert(as_bytes(std::string(4000, static_cast<char>(number))), ids));
    ASSERT_FALSE(heap.is_sparse());
  }
  space.reload();
  heap = FractalHeap::open(space, heap.address()).value();
  std::size_t indirect_blocks = 0;
  ASSERT_OK(heap.walk([&](const Extent& extent) {
    if (extent.kind == Structure::fractal_heap_indirect_block) ++indirect_blocks;
    return Result<void>();
  }));
  EXPECT_GT(indirect_blocks, 4U);
  for (std::size_t number = 0; number < kObjects; ++number) {
    const Bytes id = ids.finish().value().subspan(number * 7, 7);
    ASSERT_EQ(as_text(heap.read(id).value().bytes()), std::string(4000, static_cast<char>(number)));
    if (number % 4 == 0) continue;
    ASSERT_OK(heap.remove(id));
  }
  EXPECT_TRUE(heap.is_sparse());
  EXPECT_ERROR(heap.read(as_bytes({"\0\xff\xff\xff\x7f\x10\0", 7})), ErrorCode::damaged, "beyond its blocks");
}

/// One heap that stays open for many edits, as a memo does.
class OpenFractalHeap : public testing::Test {
 protected:
  void insert(std::size_t size) {
    const std::string object = std::to_string(++made_) + std::string(size, 'x');
    GrowingEncoder id(space_.budget(), space_.sizes());
    ASSERT_OK(heap_.insert(as_bytes(object), id));
    ASSERT_TRUE(model_.emplace(as_text(id.finish().value()), object).second);
  }
  auto any_object() { return std::next(model_.begin(), static_cast<std::ptrdiff_t>(random_() % model_.size())); }
  void remove(std::map<std::string, std::string>::iterator object) {
    ASSERT_OK(heap_.remove(as_bytes(object->first)));
    model_.erase(object);
  }
  /// What a later opening would find, if the edits ended here.
  Result<void> verify_stored_holes() {
    return FractalHeap::open(space_, heap_.address())->verify_free_space([&](auto visit) -> Result<void> {
      for (const auto& [id, object] : model_) SLAB5_TRY(visit(as_bytes(id)));
      return {};
    });
  }
  std::uint64_t stored_hole_bytes() {
    std::uint64_t bytes = 0;
    EXPECT_OK(FreeSpaceManager::open(space_, heap_.header().free_space_manager)->for_each([&](FreeSection hole) {
      bytes += hole.size;
      return Result<void>();
    }));
    return bytes;
  }

  MemorySpace space_;
  FractalHeap heap_ = FractalHeap::create(space_, {7, 512, 32}).value();
  std::map<std::string, std::string> model_;
  std::mt19937 random_{3};
  int made_ = 0;
};

TEST_F(OpenFractalHeap, NeverListsAnObjectAsFreeAndReadsEachRight) {
  constexpr int kStepsOfAPhase = 400;
  for (int step = 0; step < 6 * kStepsOfAPhase; ++step) {
    const bool is_growing = step / kStepsOfAPhase % 2 == 0;
    if (model_.size() > 1 && random_() % 10 < (is_growing ? 3U : 6U)) {
      ASSERT_NO_FATAL_FAILURE(remove(any_object()));
    } else {
      ASSERT_NO_FATAL_FAILURE(insert(10 + random_() % (step % 3 == 0 ? 300 : 8)));
    }
    ASSERT_OK(verify_stored_holes()) << step;
    const auto& [id, object] = *any_object();
    ASSERT_EQ(as_text(heap_.read(as_bytes(id)).value().bytes()), object) << step;
  }
  ASSERT_OK(heap_.walk(space_.releaser()));
  EXPECT_EQ(space_.live_bytes(), 0U);
}

TEST_F(OpenFractalHeap, LosesTheHolesOfAtMostAnEighthOfItsRemovals) {
  constexpr std::size_t kSize = 20;
  made_ = 10;
  for (int number = 0; number < 20; ++number) insert(kSize - 2);
  heap_ = FractalHeap::open(space_, heap_.address()).value();
  const std::uint64_t before = stored_hole_bytes();
  for (std::uint64_t removed = 1; removed < 20; ++removed) {
    ASSERT_NO_FATAL_FAILURE(remove(any_object()));
    EXPECT_GE(stored_hole_bytes(), before + (removed - removed / 8) * kSize) << removed;
  }
}

TEST_F(OpenFractalHeap, KeepsItsBlocksAtHandUntilTheCacheDropsThem) {
  for (int number = 0; number < 100; ++number) insert(200);
  const auto loads_for_reads = [&] {
    const std::uint64_t before = space_.loads();
    for (int step = 0; step < 500; ++step) {
      const auto& [id, object] = *any_object();
      EXPECT_EQ(as_text(heap_.read(as_bytes(id)).value().bytes()), object);
    }
    return space_.loads() - before;
  };
  loads_for_reads();
  if (kFavoursSpeed) {
    EXPECT_EQ(loads_for_reads(), 0U);
  }
  space_.reload();
  EXPECT_GT(loads_for_reads(), 10U);
}

}  // namespace
}  // namespace slab5::test
