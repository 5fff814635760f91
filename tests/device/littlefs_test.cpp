// Logs on a file system that copies on write: their wear, and what a power cut leaves.
#include <iostream>

#include "tests/device/checks.hpp"

namespace slab5::test {
namespace {

constexpr std::uint64_t kBatch = 16000 / sizeof(Reading);

lfs_t::Counts wear_of(lfs_t& lfs, FunctionRef<Result<void>()> work) {
  const lfs_t::Counts before = lfs.counts;
  EXPECT_OK(work());
  return {lfs.counts.programmed - before.programmed, lfs.counts.erases - before.erases};
}

TEST(FlashWear, IsWithinThreeTimesAPlainAppendAtAnySize) {
  lfs_t lfs;
  const Log log = open_flash_log(lfs, kSmallLimits).value();
  const auto plain = LittleFs(lfs).open("plain", Access::create_new).value();
  const std::vector<std::byte> bytes(kBatch * sizeof(Reading));
  for (const std::uint64_t size : {0, 200'000, 2'000'000, 16'000'000}) {
    ASSERT_OK(log.readings.resize({size / sizeof(Reading)}));
    ASSERT_OK(log.file.flush());
    ASSERT_OK(plain->truncate(size));
    ASSERT_OK(plain->sync());
    for (int batch = 0; batch < 3; ++batch) {
      const lfs_t::Counts least = wear_of(lfs, [&]() -> Result<void> {
        SLAB5_TRY(plain->write(plain->size().value(), bytes));
        return plain->sync();
      });
      const lfs_t::Counts ours = wear_of(lfs, [&] { return log_and_flush(log, kBatch); });
      std::cout << size << " bytes: " << ours.programmed << " programmed and " << ours.erases << " erases, plain "
                << least.programmed << " and " << least.erases << "\n";
      EXPECT_LE(ours.programmed, 3 * least.programmed);
      EXPECT_LE(ours.erases, 3 * least.erases);
    }
  }
}

TEST(FlashWear, OfSeveralDatasetsIsABlockMoreForEach) {
  lfs_t lfs;
  const Log log = open_flash_log(lfs, {.memory = 24 << 10}).value();
  std::vector<Dataset> datasets{log.readings};
  for (const std::string name : {"a", "b", "c"}) {
    const DatasetOptions layout{.shape = {0}, .max_shape = {unlimited}, .external_files = {{.name = name}}};
    datasets.push_back(log.file.create_dataset<Reading>(name, layout).value());
    ASSERT_OK(datasets.back().set_attribute("units", 7));
  }
  ASSERT_OK(log.file.flush());
  for (int batch = 0; batch < 5; ++batch) {
    const std::uint64_t syncs = lfs.counts.syncs;
    const lfs_t::Counts wear = wear_of(lfs, [&]() -> Result<void> {
      for (std::uint64_t row = 0; row < kBatch; ++row) SLAB5_TRY(log_readings(datasets[row % datasets.size()], 1));
      EXPECT_EQ(lfs.counts.syncs, syncs);
      return log.file.flush();
    });
    EXPECT_LE(wear.programmed, 16000U + 6 * lfs_t::kBlock);
    EXPECT_LE(wear.erases, 12U);
  }
  for (const Dataset& dataset : datasets) EXPECT_GE(count_readings(dataset).value(), 5 * (kBatch / 4));
}

TEST(FlashPowerCut, AtEachWriteLosesNoFlushedRecord) {
  lfs_t lfs;
  std::vector<ByName<Cells>> cuts;
  lfs.after_write = [&] { cuts.push_back(lfs.files); };
  const Log log = open_flash_log(lfs, kSmallLimits).value();
  std::uint64_t flushed = 0;
  for (const int burst : {1, 1, 30, 1, 60}) {
    ASSERT_OK(log_readings(log.readings, burst));
    ASSERT_OK(log.readings.set_attribute("count " + std::to_string(flushed), burst));
    ASSERT_OK(log.file.flush());
    for (const auto& files : std::exchange(cuts, {})) ASSERT_TRUE(flash_resumes(files, flushed));
    flushed += burst;
    ASSERT_TRUE(flash_resumes(lfs.files, flushed));
  }
}

TEST(FlashPowerCut, LeavesASingleFileWholeWithoutAJournal) {
  for (const Durability durability : {Durability::power_cut, Durability::kill}) {
    lfs_t lfs;
    const auto open = [&](lfs_t& on) {
      return open_log(LittleFs(on).open("log.h5", Access::open_or_create).value(),
                      {.limits = kSmallLimits, .durability = durability}, {.shape = {0}, .max_shape = {unlimited}});
    };
    const Log log = open(lfs).value();
    for (std::uint64_t flushed = 700; flushed < 7000; flushed += 700) {
      const std::uint64_t syncs = lfs.counts.syncs;
      ASSERT_OK(log_readings(log.readings, 700));
      ASSERT_OK(log.file.transaction([&] { return log.file.write(std::to_string(flushed), std::vector(900, 1.5)); }));
      ASSERT_TRUE(flushed == 700 || log.file.remove(std::to_string(flushed - 700)));
      ASSERT_OK(log.file.flush());
      EXPECT_GT(lfs.counts.syncs, syncs);
      const Cells& image = lfs.files.at("log.h5");
      EXPECT_EQ(image.size(), log.file.file_info().value().size);
      EXPECT_SOUND({image.data(), image.size()});
      lfs_t left{lfs.files};
      ASSERT_TRUE(resumes(open(left), flushed));
    }
  }
}

/// littlefs shows what is not synced only to the handle that wrote it.
TEST(FlashLog, ReadsAndOverwritesWhatIsNotFlushedYet) {
  lfs_t lfs;
  const Log log = open_flash_log(lfs, kSmallLimits).value();
  ASSERT_OK(log_and_flush(log, 5));
  ASSERT_OK(log_readings(log.readings, 5));
  EXPECT_EQ(count_readings(log.readings).value(), 10U);
  ASSERT_OK(log.readings.append(Reading{}));
  ASSERT_OK(log.readings.write(reading_at(10), Hyperslab{.start = {10}, .count = {1}}));
  ASSERT_OK(log_and_flush(log, 5));
  EXPECT_TRUE(flash_resumes(lfs.files, 16));
}

TEST(FullFlash, GivesAnErrorAndKeepsWhatWasFlushed) {
  lfs_t lfs{.largest_file = 5005};
  {
    const Log log = open_flash_log(lfs, kSmallLimits).value();
    ASSERT_OK(log_and_flush(log, 400));
    EXPECT_EQ(log_readings(log.readings, 400).error().code(), ErrorCode::io);
    EXPECT_FALSE(log.file.flush());
    EXPECT_FALSE(log.file.flush());
    EXPECT_FALSE(log.file.close());
  }
  EXPECT_TRUE(flash_resumes(lfs.files, 400));
}

TEST(RawFiles, HaveNoDirectoryAndGetThePrefix) {
  lfs_t lfs;
  const FileOptions options{.external = {.raw_files = raw_files(std::make_shared<LittleFs>(lfs), "logs/")}};
  const File file = File::create(std::make_shared<MemoryDriver>(), options).value();
  for (const std::string name : {"../key", "/key", "0:key", "a\\b", ".."}) {
    EXPECT_EQ(file.write("x", std::vector{1}, {.external_files = {{.name = name}}}).error().code(), ErrorCode::denied);
  }
  EXPECT_TRUE(lfs.files.empty());
  ASSERT_OK(file.write("x", std::vector{1, 2}, {.external_files = {{.name = "x"}}}));
  EXPECT_EQ(lfs.files.at("logs/x").size(), 2 * sizeof(int));
  EXPECT_EQ(file.read<std::vector<int>>("x").value(), (std::vector{1, 2}));
}

}  // namespace
}  // namespace slab5::test
