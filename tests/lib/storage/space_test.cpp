// How much space edits waste, within one opening of a file and over many.
#include <random>
#include <slab5/drivers.hpp>
#include <slab5/slab5.hpp>

#include "tests/support/check_file.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/read_file.hpp"
#include "tests/support/testdata.hpp"

namespace slab5::test {
namespace {

TEST(Space, SmallArraysWasteLittleInASmallBudget) {
  const File file = File::create(std::make_shared<MemoryDriver>(), {.limits = {.memory = 128 << 10}}).value();
  constexpr std::size_t kArrays = 1500;
  for (std::size_t at = 0; at < kArrays; ++at) {
    ASSERT_OK(file.write(std::to_string(at), std::vector<int>(100)));
    ASSERT_OK(file.flush());
  }
  EXPECT_LT(file.file_info()->size, kArrays * 750);
}

/// A new file, or one that libhdf5 has made with paged allocation.
std::shared_ptr<MemoryDriver> plain_or_paged_file(bool is_paged) {
  auto driver = std::make_shared<MemoryDriver>();
  (is_paged ? driver->write(0, read_file(testdata("structures/free_space.h5"))) : File::create(driver)->close())
      .value();
  EXPECT_EQ(File::open(driver)->file_info()->space_strategy == 1, is_paged);
  return driver;
}

TEST(Space, FlushingOftenCostsAGrowingGroupLittle) {
  for (const bool is_paged : {false, true}) {
    std::vector<std::uint64_t> sizes;
    for (const bool flushes : {false, true}) {
      const File file = File::open(plain_or_paged_file(is_paged), {.mode = Mode::read_write}).value();
      for (int number = 0; number < 4000; ++number) {
        ASSERT_OK(file.create_group("many/" + std::to_string(number)));
        if (flushes) file.flush().value();
      }
      sizes.push_back(file.file_info()->size);
    }
    EXPECT_LT(sizes[1], sizes[0] * 103 / 100) << is_paged;
  }
}

TEST(Space, APagedFileThatIsOpenedForEachSmallEditStaysSmall) {
  const auto driver = plain_or_paged_file(true);
  const auto edited = [&] { return File::open(driver, {.mode = Mode::read_write}).value(); };
  ASSERT_OK(edited().write("checked", std::vector<int>(10), {.filters = {fletcher32()}}));
  const std::size_t start = driver->view().size();
  for (int round = 0; round < 300; ++round) ASSERT_OK(edited().dataset("checked")->write(std::vector<int>(10, round)));
  EXPECT_LT(driver->view().size(), start + 100000);
  EXPECT_SOUND(driver->view());
}

TEST(Space, ReplacingSmallDatasetsDoesNotGrowTheFile) {
  const File file = File::create(std::make_shared<MemoryDriver>()).value();
  std::mt19937 random(1);
  std::vector<std::uint64_t> sizes;
  for (int step = 1; step <= 12000; ++step) {
    const std::string name = std::to_string(random() % 60);
    if (*file.contains(name)) file.remove(name).value();
    ASSERT_OK(
        file.write(name, std::vector<int>(1 + random() % 40))->set_attribute("a", std::vector<int>(1 + random() % 20)));
    if (step % 20 == 0) file.flush().value();
    if (step % 2000 == 0) sizes.push_back(file.file_info()->size);
  }
  EXPECT_LT(sizes.back(), sizes.front() * 5 / 4);
}

TEST(Space, ALogThatIsOpenedForEachSmallChunkHasNoGaps) {
  const auto driver = std::make_shared<MemoryDriver>();
  ASSERT_OK(File::create(driver)->create_dataset<int>("log", {.shape = {0}, .max_shape = {unlimited}, .chunks = {10}}));
  constexpr std::size_t kOpenings = 600;
  for (std::size_t at = 0; at < kOpenings; ++at) {
    ASSERT_OK(File::open(driver, {.mode = Mode::read_write})->dataset("log")->append(std::vector<int>(10)));
  }
  EXPECT_LT(driver->view().size(), kOpenings * 100);
  EXPECT_SOUND(driver->view());
}

TEST(Space, HolesFromEarlierOpeningsAreReused) {
  const auto driver = std::make_shared<MemoryDriver>();
  const std::vector<std::uint8_t> values(1 << 18, 1);
  ASSERT_OK(File::create(driver).value().write("0", values));
  for (int round = 0; round < 20; ++round) {
    const File file = File::open(driver, {.mode = Mode::read_write}).value();
    if (round % 4 == 0) {
      ASSERT_OK(file.remove(std::to_string(round)));
    }
    ASSERT_OK(file.write(std::to_string(round + 1), values));
    if (round % 4 != 0) {
      ASSERT_OK(file.remove(std::to_string(round)));
    }
    ASSERT_OK(file.close());
    ASSERT_LT(driver->view().size(), 3 * values.size()) << round;
  }
  EXPECT_SOUND(driver->view());
}

TEST(Space, HolesAreReusedThoughNoOneOpeningPaysForTheWalk) {
  const auto driver = std::make_shared<MemoryDriver>();
  const std::vector<std::uint8_t> values(1 << 14, 1);
  const File created = File::create(driver).value();
  for (int object = 0; object < 1000; ++object) ASSERT_OK(created.write(std::to_string(object), object));
  ASSERT_OK(created.write("rewritten", values));
  ASSERT_OK(created.close());
  const std::size_t live = driver->view().size();
  for (int round = 0; round < 80; ++round) {
    const File file = File::open(driver, {.mode = Mode::read_write}).value();
    ASSERT_OK(file.remove("rewritten"));
    ASSERT_OK(file.write("rewritten", values, round < 40 ? DatasetOptions{} : DatasetOptions{.chunks = {1024}}));
    ASSERT_OK(file.close());
    ASSERT_LT(driver->view().size(), 3 * live) << round;
  }
  EXPECT_SOUND(driver->view());
}

TEST(Space, ReplacingADatasetInEachOpeningLeavesNoHeadersBehind) {
  const auto driver = std::make_shared<MemoryDriver>();
  const File created = File::create(driver).value();
  for (int object = 0; object < 400; ++object) ASSERT_OK(created.write("many/" + std::to_string(object), object));
  ASSERT_OK(created.write("state", std::vector<int>(200)));
  ASSERT_OK(created.write("last", std::vector<int>(200)));
  ASSERT_OK(created.close());
  const std::size_t start = driver->view().size();
  for (int round = 0; round < 20; ++round) {
    const File file = File::open(driver, {.mode = Mode::read_write}).value();
    const auto replace = [&] { return file.write("state", std::vector<int>(200, round), {.replace = true}); };
    ASSERT_TRUE(round % 2 == 0 ? replace().has_value() : file.transaction(replace).has_value());
  }
  EXPECT_LT(driver->view().size(), start + 600);
  EXPECT_SOUND(driver->view());
}

/// No opening writes enough to pay for a search of the file's holes, so none may leave any.
TEST(Space, SmallEditsOfAFileWithManyObjectsReuseWhatTheyRelease) {
  const auto driver = std::make_shared<MemoryDriver>();
  const File created = File::create(driver).value();
  for (int object = 0; object < 2000; ++object) ASSERT_OK(created.write("many/" + std::to_string(object), object));
  const DatasetOptions log{.shape = {0}, .max_shape = {unlimited}, .chunks = {1000}, .filters = {fletcher32()}};
  for (const char* const name : {"a", "b", "c"}) ASSERT_OK(created.create_dataset<int>(name, log)->append(0));
  ASSERT_OK(created.write("removed", std::vector<int>(500)));
  ASSERT_OK(created.write("replaced", std::vector<int>(500)));
  ASSERT_OK(created.close());
  const std::size_t start = driver->view().size();
  for (int round = 1; round <= 30; ++round) {
    const File file = File::open(driver, {.mode = Mode::read_write}).value();
    for (const char* const name : {"a", "b", "c"}) ASSERT_OK(file.dataset(name)->append(round));
    if (round % 2 == 0) file.flush().value();
    ASSERT_OK(file.dataset("a")->append(round));
    if (round % 3 != 0) continue;
    ASSERT_OK(file.remove("removed"));
    ASSERT_OK(file.write("removed", std::vector<int>(500, round)));
    ASSERT_OK(file.write("replaced", std::vector<int>(500, round), {.replace = true}));
  }
  EXPECT_LT(driver->view().size(), start + 5000);
  EXPECT_EQ(File::open(driver)->read<std::vector<int>>("a").value().size(), 61U);
  EXPECT_SOUND(driver->view());
}

/// Each round opens the file, so that only a walk can know of the holes.
class OldHoles : public testing::Test {
 protected:
  template <class Edit>
  void edit_once(Edit edit) {
    const File file =
        (memory_->view().empty() ? File::create(memory_) : File::open(memory_, {.mode = Mode::read_write})).value();
    edit(file);
    ASSERT_OK(file.close());
  }

  std::shared_ptr<MemoryDriver> memory_ = std::make_shared<MemoryDriver>();
};

TEST_F(OldHoles, RewritingADatasetKeepsTheFileUnderThreeTimesItsSize) {
  const std::vector<std::uint8_t> values(1U << 20U, 7);
  for (int round = 0; round < 20; ++round) {
    edit_once([&](const File& file) {
      if (round > 0) file.remove("data").value();
      file.write("data", values).value();
      file.set_attribute("round", std::to_string(round)).value();
    });
    ASSERT_LT(memory_->view().size(), 3 * values.size());
  }
  EXPECT_SOUND(memory_->view());
}

TEST_F(OldHoles, ReplacingStringsAndDenseAttributesDoesNotGrowTheFile) {
  std::size_t early_size = 0;
  for (int round = 0; round < 120; ++round) {
    edit_once([&](const File& file) {
      for (int number = 0; number < 10; ++number) {
        file.set_attribute(std::to_string(number), std::string(round * 7 % 300, 's')).value();
      }
    });
    if (round < 40) early_size = std::max(early_size, memory_->view().size());
  }
  EXPECT_LE(memory_->view().size(), early_size * 3 / 2);
  EXPECT_SOUND(memory_->view());
}

TEST_F(OldHoles, OpeningsForOneSmallEditDoNotGrowTheFile) {
  std::size_t early_size = 0;
  for (std::size_t round = 0; round < 600; ++round) {
    edit_once([&](const File& file) {
      file.set_attribute(std::to_string(round % 20), std::vector<std::uint8_t>(1 + round * 37 % 90)).value();
    });
    if (round < 200) early_size = std::max(early_size, memory_->view().size());
  }
  EXPECT_LE(memory_->view().size(), early_size + 4096);
  EXPECT_SOUND(memory_->view());
}

TEST_F(OldHoles, AreCutOffWithTheObjectBehindThem) {
  const std::vector<std::uint8_t> values(100000, 1);
  edit_once([&](const File& file) {
    for (int number = 0; number < 300; ++number) file.create_group("many/" + std::to_string(number)).value();
  });
  const std::size_t start = memory_->view().size();
  for (const char* const name : {"first", "last"})
    edit_once([&](const File& file) { file.write(name, values).value(); });
  for (const char* const name : {"first", "last"}) edit_once([&](const File& file) { file.remove(name).value(); });
  EXPECT_LT(memory_->view().size(), start + 5000);
  EXPECT_SOUND(memory_->view());
}

/// The new array pays for no search of so many objects, so it relies on the one that the removal has put off.
TEST_F(OldHoles, ServeTheEditsAfterARemovalWhateverComesBetween) {
  const std::vector<std::uint8_t> values(20000, 1);
  edit_once([&](const File& file) {
    for (const char* const name : {"a", "b", "c", "d"}) file.write(std::string("hole/") + name, values).value();
    for (int number = 0; number < 1000; ++number) file.write("many/" + std::to_string(number), number).value();
  });
  edit_once([](const File& file) { file.remove("hole").value(); });
  const std::size_t start = memory_->view().size();
  for (int round = 0; round < 3; ++round) {
    edit_once([&](const File& file) {
      const std::string name = std::to_string(round);
      const auto give_up = [&]() -> Result<void> {
        SLAB5_TRY(file.remove("many/999"));
        return Error(ErrorCode::cancelled, "given up");
      };
      file.remove("many/" + name).value();
      if (round == 1) file.flush().value();
      EXPECT_TRUE(round != 2 || !file.transaction(give_up));
      file.write(name, values).value();
    });
    EXPECT_LT(memory_->view().size(), start + values.size() / 2) << round;
  }
  EXPECT_EQ(File::open(memory_)->read<int>("many/999").value(), 999);
  EXPECT_SOUND(memory_->view());
}

/// Each opening leaves some of the heap's holes unlisted.
TEST_F(OldHoles, ReplacingTheLinksOfALargeGroupDoesNotGrowTheFile) {
  constexpr int kLinks = 40;
  const auto name = [](int number) { return std::string(60, 'n') + std::to_string(number); };
  std::size_t early_size = 0;
  for (int round = 0; round < 120; ++round) {
    edit_once([&](const File& file) {
      for (int at = 0; at < kLinks; ++at) file.create_soft_link(name(round * kLinks + at), "/").value();
    });
    if (round < 2) continue;
    edit_once([&](const File& file) {
      for (int at = 0; at < kLinks; ++at) file.remove(name((round - 2) * kLinks + at)).value();
    });
    if (round < 40) early_size = std::max(early_size, memory_->view().size());
  }
  EXPECT_LE(memory_->view().size(), early_size * 3 / 2);
  EXPECT_SOUND(memory_->view());
}

TEST_F(OldHoles, WhatOnlyAHeapIdLeadsToIsKept) {
  const std::vector<std::string> strings(200, std::string(100, 's'));
  edit_once([&](const File& file) {
    file.write("hole", std::vector<std::uint8_t>(100000)).value();
    file.write("strings", strings, {.chunks = {16}, .filters = {fletcher32()}}).value();
    file.remove("hole").value();
  });
  const std::size_t size = memory_->view().size();
  edit_once([&](const File& file) { file.write("new", std::vector<std::uint8_t>(90000, 1)).value(); });
  EXPECT_LE(memory_->view().size(), size);
  edit_once([&](const File& file) {
    for (int number = 0; number < 20; ++number) file.write(std::to_string(number), std::vector<int>(1000)).value();
    EXPECT_EQ(file.read<std::vector<std::string>>("strings").value(), strings);
  });
  EXPECT_SOUND(memory_->view());
}

}  // namespace
}  // namespace slab5::test
