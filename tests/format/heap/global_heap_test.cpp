// The global heap.
#include <random>

#include "format/heap/value_heap.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/memory_space.hpp"

namespace slab5::test {
namespace {

using HeapModel = std::vector<std::pair<GlobalHeapId, std::string>>;

void add_heap_objects(ValueHeap& heap, const std::vector<std::string>& texts, HeapModel& model) {
  std::vector<Bytes> objects;
  objects.reserve(texts.size());
  for (const std::string& text : texts) objects.push_back(internal::as_bytes(text));
  std::vector<GlobalHeapId> ids(texts.size());
  ASSERT_OK(heap.insert(objects, ids));
  for (std::size_t i = 0; i < ids.size(); ++i) model.emplace_back(ids[i], texts[i]);
}

void expect_heap_holds(MemorySpace& space, const HeapModel& model) {
  space.reload();
  GlobalHeapReader reader(space);
  for (const auto& [id, text] : model) {
    const Result<Buffer<>> object = reader.read(id);
    ASSERT_OK(object);
    ASSERT_EQ(as_text(object->span()), text);
  }
}

TEST(GlobalHeap, FollowsAModelAndEndsEmpty) {
  for (const Sizes sizes : {Sizes{8, 8}, Sizes{4, 4}}) {
    MemorySpace space(Format::v18, sizes);
    ValueHeap heap(space);
    HeapModel model;
    std::mt19937 random(sizes.offset);
    for (int round = 0; round < 20; ++round) {
      std::vector<std::string> texts(1 + random() % (round % 4 == 0 ? 1000 : 5));
      for (std::string& text : texts) text = std::string(random() % 40, 'x') + std::to_string(random());
      texts[0].resize(std::array<std::size_t, 5>{0, 4064, 4065, 40001, round == 4 ? 300003U : 9U}[round % 5], 'y');
      add_heap_objects(heap, texts, model);
      std::shuffle(model.begin(), model.end(), random);
      std::vector<GlobalHeapId> released(round == 19 ? model.size() : model.size() / 3);
      for (GlobalHeapId& id : released) id = model.back().first, model.pop_back();
      ASSERT_OK(heap.release(released));
      expect_heap_holds(space, model);
    }
    EXPECT_EQ(space.live_bytes(), 0U);
  }
}

TEST(GlobalHeap, OverwritingReusesTheSpace) {
  MemorySpace space;
  ValueHeap heap(space);
  HeapModel model;
  add_heap_objects(heap, std::vector<std::string>(2000, "a string"), model);
  const std::uint64_t at_first = space.live_bytes();
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    auto& [id, text] = model[random() % model.size()];
    ASSERT_OK(heap.release(id));
    text = std::to_string(round);
    id = heap.insert(internal::as_bytes(text)).value();
  }
  EXPECT_EQ(space.live_bytes(), at_first);
  expect_heap_holds(space, model);
}

TEST(GlobalHeap, AnotherWritersObjectsStayAndItsRoomIsUsed) {
  MemorySpace space;
  HeapModel model;
  ValueHeap earlier(space);
  add_heap_objects(earlier, {"perhaps shared"}, model);

  ValueHeap heap(space);
  const GlobalHeapId foreign = model[0].first;
  ASSERT_OK(heap.release(foreign));
  const GlobalHeapId own = heap.insert(internal::as_bytes("ours")).value();
  EXPECT_EQ(own.collection, foreign.collection);
  EXPECT_TRUE(heap.is_unshared(own));
  ASSERT_OK(heap.release(own));
  ASSERT_OK(heap.release(foreign));
  expect_heap_holds(space, model);
  EXPECT_ERROR(GlobalHeapReader(space).find(own), ErrorCode::damaged, "no object 2");
}

TEST(GlobalHeap, ReadingInOrderCachesOnlyTheFirstCollection) {
  MemorySpace space;
  ValueHeap heap(space);
  HeapModel model;
  add_heap_objects(heap, std::vector<std::string>(4000, "a string"), model);
  const std::uint64_t before = space.loads();
  expect_heap_holds(space, model);
  EXPECT_EQ(space.loads() - before, 1U);
}

TEST(GlobalHeap, ASmallBudgetReadsInAnyOrder) {
  MemorySpace space;
  HeapModel model;
  std::vector<std::string> texts(3000);
  for (std::size_t i = 0; i < texts.size(); ++i) texts[i] = std::to_string(i);
  {
    ValueHeap heap(space);
    add_heap_objects(heap, texts, model);
  }
  std::mt19937 random(1);
  std::shuffle(model.begin(), model.end(), random);
  model.resize(100);
  std::construct_at(&space.budget(), 16 * kKiB);
  expect_heap_holds(space, model);
}

TEST(GlobalHeap, DamageIsAnError) {
  MemorySpace space;
  ValueHeap heap(space);
  const GlobalHeapId id = heap.insert(internal::as_bytes("text")).value();
  space.reload();
  store(&space.image()[id.collection.value + 24], std::uint64_t{5000});
  EXPECT_ERROR(GlobalHeapReader(space).find(id), ErrorCode::damaged, "object 1 ends outside it");
  EXPECT_ERROR(heap.release(id), ErrorCode::damaged, "do not add up");
  EXPECT_ERROR(GlobalHeapReader(space).find({id.collection + 8, 1}), ErrorCode::damaged, "signature");
}

TEST(GlobalHeap, CollectionsThatOverlapAreNotEachGoneThrough) {
  constexpr std::size_t kCollections = 2000;
  constexpr std::size_t kStep = 32;
  MemorySpace space;
  const std::size_t start = space.image().size();
  space.image().resize(start + kCollections * kStep);
  Encoder out(MutableBytes(space.image()).subspan(start), {});
  // Each runs to the file's end, and starts with an empty object.
  for (std::size_t left = kCollections; left > 0; --left) out.text("GCOL").u32(1).u64(left * kStep).u64(1).u64(0);
  GlobalHeapReader reader(space);
  Result<GlobalHeapObject> found = GlobalHeapObject();
  for (std::size_t at = 0; found && at < kCollections / 4; ++at) found = reader.find({{start + at * kStep}, 1});
  EXPECT_ERROR(found, ErrorCode::damaged, "overlap");
}

}  // namespace
}  // namespace slab5::test
