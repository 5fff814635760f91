// Logs on a memory card: what each call writes, and what a power cut leaves.
#include <iostream>
#include <set>

#include "tests/device/checks.hpp"
#include "tests/support/crash_seed.hpp"
#include "tests/support/recording_disk.hpp"

namespace slab5::test {
namespace {

const DatasetOptions kGrowing{.shape = {0}, .max_shape = {unlimited}};
constexpr std::uint64_t kSectorSize = 512;

/// A driver that states nothing, on a card. It counts each sector that a write touches, or that becomes zeros.
class PlainCard final : public Driver {
 public:
  Result<void> read(std::uint64_t offset, std::span<std::byte> target) override {
    return MemoryDriver({cells_.data(), cells_.size()}).read(offset, target);
  }
  Result<std::uint64_t> size() override { return cells_.size(); }
  Result<void> write(std::uint64_t offset, std::span<const std::byte> bytes) override {
    touch(std::min<std::uint64_t>(offset, cells_.size()), offset + bytes.size());
    cells_.write(static_cast<std::size_t>(offset), bytes.data(), bytes.size());
    return {};
  }
  Result<void> truncate(std::uint64_t size) override {
    if (size > cells_.size()) touch(cells_.size(), size);
    cells_.resize(static_cast<std::size_t>(size));
    return {};
  }
  Result<void> sync() override {
    ++counts.syncs;
    return {};
  }

  SdCard::Counts counts;

 private:
  void touch(std::uint64_t start, std::uint64_t end) {
    counts.sectors += (end + kSectorSize - 1) / kSectorSize - start / kSectorSize;
  }

  Cells cells_;
};

/// The work of one kind of call.
struct Work {
  template <class Call>
  void measure(const SdCard::Counts& counts, Call call) {
    const SdCard::Counts before = counts;
    ASSERT_OK(call());
    ++calls;
    over_five += counts.sectors - before.sectors > 5 ? 1 : 0;
    sectors += counts.sectors - before.sectors;
    syncs += counts.syncs - before.syncs;
    most_sectors = std::max(most_sectors, counts.sectors - before.sectors);
    most_syncs = std::max(most_syncs, counts.syncs - before.syncs);
  }
  [[nodiscard]] double mean(std::uint64_t total) const {
    return static_cast<double>(total) / static_cast<double>(calls);
  }
  void print(const char* what) const {
    std::cout << what << ": " << mean(sectors) << " sectors and " << mean(syncs) << " syncs, at most " << most_sectors
              << " and " << most_syncs << "; " << 100 * mean(over_five) << "% have over 5 sectors\n";
  }

  std::uint64_t calls = 0;
  std::uint64_t over_five = 0;
  std::uint64_t sectors = 0;
  std::uint64_t syncs = 0;
  std::uint64_t most_sectors = 0;
  std::uint64_t most_syncs = 0;
};

std::uint64_t readings_or(std::uint64_t usual) {
  const char* const given = std::getenv("SLAB5_READINGS");
  return given != nullptr ? std::stoull(given) : usual;
}

struct CardCase {
  bool is_plain;
  std::uint64_t memory;
  std::size_t datasets;
  Format format = Format::v18;
};

class CardWork : public testing::TestWithParam<CardCase> {
 protected:
  void SetUp() override {
    const CardCase& chosen = GetParam();
    const std::shared_ptr<Driver> driver =
        chosen.is_plain ? plain_ : std::shared_ptr<Driver>(FatFsFile::open("log.h5").value());
    const Limits limits{.memory = chosen.memory};
    log_ = open_log(driver, {.format = chosen.format, .limits = limits}, kGrowing).value();
    datasets_ = {log_->readings};
    while (datasets_.size() < chosen.datasets) {
      datasets_.push_back(log_->file.create_dataset<Reading>(std::to_string(datasets_.size()), kGrowing).value());
    }
    ASSERT_OK(log_->file.flush());
  }
  void TearDown() override {
    if (!log_) return;
    for (const Dataset& dataset : datasets_) EXPECT_EQ(count_readings(dataset).value(), rows_);
    EXPECT_OK(log_->file.close());
    EXPECT_EQ(card_.counts.partial_writes, 0U);
    EXPECT_EQ(card_.counts.unwritten, 0U);
    EXPECT_LE(card_.counts.longest_zero_fill, 8U);
  }

  /// Gives each dataset `rows` more readings, with a flush after each `period`.
  void run(std::uint64_t rows, std::uint64_t period) {
    const SdCard::Counts& counts = GetParam().is_plain ? plain_->counts : card_.counts;
    for (std::uint64_t row = 1; row <= rows && !HasFatalFailure(); ++row, ++rows_) {
      for (const Dataset& dataset : datasets_) {
        appends_.measure(counts, [&] { return dataset.append(reading_at(rows_)); });
      }
      if (row % period == 0) flushes_.measure(counts, [&] { return log_->file.flush(); });
    }
  }

  MountedCard card_;
  std::shared_ptr<PlainCard> plain_ = std::make_shared<PlainCard>();
  std::optional<Log> log_;
  std::vector<Dataset> datasets_;
  std::uint64_t rows_ = 0;
  Work appends_;
  Work flushes_;
};

TEST_P(CardWork, ARecordAndAFlushTakeFiveSectorsAndOneSync) {
  // It makes the journal, and the gap before it.
  run(1, 1);
  flushes_.print("first flush");
  EXPECT_LE(flushes_.most_sectors, 90U);
  EXPECT_LE(flushes_.most_syncs, 2U);

  flushes_ = {};
  const std::size_t datasets = datasets_.size();
  constexpr std::uint64_t kReadings = 12000;
  run(readings_or(kReadings) / datasets, 1);
  flushes_.print("flush");
  EXPECT_EQ(appends_.syncs, 0U);
  EXPECT_LE(flushes_.mean(appends_.sectors + flushes_.sectors), 5.0 * static_cast<double>(datasets));
  // The worst flush starts a chunk and splits a node at each level of its index, of which a longer log has more.
  EXPECT_LE(flushes_.most_sectors, (rows_ <= kReadings + 1 ? 10 : 20) * datasets);
  // The new chunks and nodes of several datasets may outgrow what a record can copy.
  EXPECT_LE(flushes_.mean(flushes_.syncs), 1.01);
  EXPECT_LE(flushes_.most_syncs, datasets == 1 ? 1U : 2U);
  EXPECT_TRUE(datasets > 1 || flushes_.mean(flushes_.over_five) < 0.01);
}

TEST_P(CardWork, NoAppendSyncsOrWritesMoreThan32Sectors) {
  const std::uint64_t many = readings_or(60000) / datasets_.size();
  run(300, 1);
  run(many, UINT64_MAX);
  for (const std::uint64_t period : {1000, 100, 700}) {
    flushes_ = {};
    run(3500, period);
    flushes_.print(("flush of " + std::to_string(period)).c_str());
  }
  run(2, 1);
  run(5000, UINT64_MAX);
  appends_.print("append");
  EXPECT_LE(appends_.most_sectors, 32U);
  EXPECT_EQ(appends_.most_syncs, 0U);
}

INSTANTIATE_TEST_SUITE_P(Cards, CardWork,
                         testing::Values(CardCase{true, 40 << 10, 1}, CardCase{false, 40 << 10, 1},
                                         CardCase{true, 24 << 10, 3}, CardCase{false, 24 << 10, 1},
                                         CardCase{true, 40 << 10, 3}, CardCase{true, 40 << 10, 6},
                                         CardCase{false, 40 << 10, 2, Format::v110}));

/// Single records, which keep a journal, then a burst that buries it, and a pace that keeps none.
constexpr std::array kBursts{1, 1, 1, 300, 1, 2, 2900, 1, 1, 500, 500, 1, 1200, 3200, 1};

TEST(CardPowerCut, AtEachSectorLosesNoFlushedRecord) {
  MountedCard card;
  std::vector<ByName<SdCard::Stored>> cuts;
  card.after_write = [&] { cuts.push_back(card.files); };
  std::uint64_t flushed = 0;
  std::size_t tried = 0;
  const auto check_cuts = [&] {
    for (const auto& files : std::exchange(cuts, {})) ASSERT_TRUE(card_resumes(files, flushed)) << "cut " << ++tried;
  };
  Log log = open_card_log(kSmallLimits).value();
  for (const int burst : kBursts) {
    ASSERT_OK(log_and_flush(log, burst));
    ASSERT_NO_FATAL_FAILURE(check_cuts());
    flushed += burst;
    ASSERT_TRUE(card_resumes(card.files, flushed));
  }
  ASSERT_OK(log.file.close());
  check_cuts();
}

/// A disk that loses, tears and reorders what has not been synced.
TEST(CardPowerCut, WithTornWritesLosesNoFlushedRecord) {
  for (const Format format : {Format::v18, Format::earliest}) {
    const RecordingDisk disk;
    const FileOptions options{.format = format, .limits = kSmallLimits};
    const Log log = open_log(disk.open("log.h5", Access::create_new).value(), options, kGrowing).value();
    std::mt19937 random(1);
    std::uint64_t flushed = 0;
    for (const int burst : kBursts) {
      const std::size_t first = disk.events().size();
      ASSERT_OK(log_and_flush(log, burst));
      for (std::size_t count = first; count <= disk.events().size(); ++count) {
        const RecordingDisk left(disk.after_power_cut(count, random));
        const Dataset read = File::open_image(left.files().at("log.h5")).value().dataset("readings").value();
        ASSERT_GE(read.shape().value()[0], flushed) << count;
        ASSERT_TRUE(resumes(open_log(left.open("log.h5", Access::read_write).value(), options, kGrowing), flushed))
            << count;
        ASSERT_TRUE(is_sound(left.files().at("log.h5"))) << count;
      }
      flushed += burst;
    }
  }
}

/// Where the trailers of journals lie.
std::vector<std::size_t> trailers_in(std::span<const std::byte> image) {
  constexpr std::size_t kBlock = 4096;
  constexpr std::string_view kStart("SLAB5JNL\3\0", 10);
  std::vector<std::size_t> found;
  for (std::size_t end = kBlock; end <= image.size(); end += kBlock) {
    if (std::memcmp(&image[end - 32], kStart.data(), kStart.size()) == 0) found.push_back(end);
  }
  return found;
}

/// Paces at which the journal moves slowly, must hurry, and is overtaken. The file passes 64 KiB on the way.
template <class Check>
void log_behind_moving_journal(const Log& log, Check check) {
  std::uint64_t flushed = 4000;
  for (const auto& [flushes, burst] : {std::pair{24, 1}, {20, 160}, {1, 800}, {6, 1}, {1, 2500}, {2, 1}}) {
    for (int flush = 0; flush < flushes; ++flush, flushed += burst) {
      ASSERT_OK(log_and_flush(log, burst));
      ASSERT_NO_FATAL_FAILURE(check(flushed, flushed + burst));
    }
  }
}

/// Quicker than resumes(), since it reads only the last readings.
testing::AssertionResult keeps(const std::shared_ptr<Driver>& driver, std::uint64_t flushed) {
  const auto check = [&]() -> Result<void> {
    SLAB5_TRY_ASSIGN(const File file, File::open(driver, {.mode = Mode::read_write, .limits = kSmallLimits}));
    SLAB5_TRY_ASSIGN(const Dataset readings, file.dataset("readings"));
    SLAB5_TRY_ASSIGN(const std::uint64_t count, count_readings(readings, flushed - 400));
    return count >= flushed ? file.close() : Error(ErrorCode::damaged, "readings are lost");
  };
  return succeeds(check());
}

TEST(CardPowerCut, AtEachSectorWhileTheJournalMovesLosesNoFlushedRecord) {
  MountedCard card;
  const Log log = open_card_log(kSmallLimits).value();
  ASSERT_OK(log_and_flush(log, 4000));
  std::vector<ByName<SdCard::Stored>> cuts;
  card.after_write = [&] { cuts.push_back(card.files); };
  std::set<std::size_t> places;
  log_behind_moving_journal(log, [&](std::uint64_t before, std::uint64_t after) {
    for (const std::size_t place : trailers_in(card.image())) places.insert(place);
    cuts.push_back(card.files);
    for (std::size_t cut = 0; cut < cuts.size(); ++cut) {
      const MountedCard left(cuts[cut]);
      ASSERT_TRUE(keeps(FatFsFile::open("log.h5").value(), cut + 1 == cuts.size() ? after : before)) << after;
      ASSERT_TRUE(is_sound(left.image())) << after;
    }
    cuts.clear();
  });
  card.after_write = {};
  EXPECT_GE(places.size(), 8U);
}

TEST(CardPowerCut, WithTornWritesWhileTheJournalMovesLosesNoFlushedRecord) {
  for (const Format format : {Format::v18, Format::earliest}) {
    const RecordingDisk disk;
    const FileOptions options{.format = format, .limits = kSmallLimits};
    const Log log = open_log(disk.open("log.h5", Access::create_new).value(), options, kGrowing).value();
    ASSERT_OK(log_and_flush(log, 4000));
    std::mt19937 random(crash_seed());
    std::size_t count = disk.events().size();
    log_behind_moving_journal(log, [&](std::uint64_t before, std::uint64_t after) {
      // All that a cut between two syncs can leave, one just before the second can too.
      for (; count <= disk.events().size(); ++count) {
        const bool is_last = count == disk.events().size();
        if (!is_last && disk.events()[count].kind != DiskEvent::Kind::sync) continue;
        for (int round = 0; round < 8; ++round) {
          const RecordingDisk left(disk.after_power_cut(count, random));
          ASSERT_TRUE(keeps(left.open("log.h5", Access::read_write).value(), is_last ? after : before)) << count;
          ASSERT_TRUE(is_sound(left.files().at("log.h5"))) << count;
          // A recovery must leave no older journal for the next one to find.
          const Disk recovered = left.files();  // NOLINT(performance-unnecessary-copy-initialization)
          ASSERT_TRUE(keeps(left.open("log.h5", Access::read_write).value(), before)) << count;
          ASSERT_TRUE(left.files() == recovered) << count;
        }
      }
    });
  }
}

TEST(CardPowerCut, ABuriedJournalMendsATornSuperblock) {
  for (const Format format : {Format::v18, Format::earliest}) {
    const RecordingDisk disk;
    const FileOptions options{.format = format, .limits = kSmallLimits};
    const Log log = open_log(disk.open("log.h5", Access::create_new).value(), options, kGrowing).value();
    const std::vector<std::byte> before = disk.files().at("log.h5");
    ASSERT_OK(log_and_flush(log, 1));
    const std::size_t syncs = disk.syncs().size();
    ASSERT_OK(log_readings(log.readings, 5000));
    ASSERT_EQ(disk.syncs().size(), syncs);
    // Each start of the old superblock, and each end of it together with the old headers.
    for (std::ptrdiff_t cut = 0; cut < 64; ++cut) {
      for (const bool keeps_start : {true, false}) {
        std::vector<std::byte> image = disk.files().at("log.h5");
        const std::ptrdiff_t start = keeps_start ? 0 : cut;
        std::copy(before.begin() + start, keeps_start ? before.begin() + cut : before.end(), image.begin() + start);
        EXPECT_EQ(count_readings(File::open_image(image).value().dataset("readings").value()).value(), 1U) << cut;
      }
    }
  }
}

TEST(CardLog, GoesOnAfterAReset) {
  const MountedCard card;
  std::uint64_t next = 0;
  for (const std::uint64_t last : {250, 777}) {
    ASSERT_OK(log_to_card([&](Reading& reading) {
      reading = reading_at(next);
      return next < last && ++next > 0;
    }));
  }
  EXPECT_EQ(count_readings(File::open_image(card.image()).value().dataset("readings").value()).value(), 777U);
}

/// A logger that sleeps between readings, or whose power is just turned off.
TEST(CardLog, ManyShortSessionsWasteNoSpace) {
  constexpr std::uint64_t kSessions = 60;
  for (const std::uint64_t flushes : {0, 1, 14}) {
    ByName<SdCard::Stored> files;
    Work sessions;
    for (std::uint64_t session = 0; session < kSessions; ++session) {
      const MountedCard card(files);
      std::optional<Log> log;
      sessions.measure(card.counts, [&]() -> Result<void> {
        SLAB5_TRY_ASSIGN(log, open_card_log(kSmallLimits));
        for (std::uint64_t flush = 0; flush < flushes; ++flush) SLAB5_TRY(log_and_flush(*log, 1));
        if (flushes > 0) return {};
        SLAB5_TRY(log_readings(log->readings, 1));
        return log->file.close();
      });
      files = card.files;
    }
    sessions.print(flushes == 0 ? "open, append and close" : flushes == 1 ? "a flush and a reset" : "14 and a reset");
    const std::uint64_t readings = kSessions * std::max<std::uint64_t>(flushes, 1);
    EXPECT_LE(files.at("log.h5").size, readings * sizeof(Reading) + (flushes == 0 ? 8 : 64) * 1024);
    EXPECT_TRUE(card_resumes(files, readings));
  }
}

TEST(FullCard, GivesAnErrorAndKeepsWhatWasFlushed) {
  for (const std::size_t clusters : {3, 8, 13}) {
    MountedCard card;
    card.clusters_per_file = clusters;
    std::uint64_t flushed = 0;
    {
      const Log log = open_card_log(kSmallLimits).value();
      Result<void> result;
      while ((result = log_and_flush(log, 50))) flushed += 50;
      EXPECT_EQ(result.error().code(), ErrorCode::io);
      static_cast<void>(log.file.close());
    }
    // The journal's room goes to the records in the end.
    EXPECT_GE(flushed * sizeof(Reading) + 12000, clusters * SdCard::kCluster);
    EXPECT_TRUE(card_resumes(card.files, flushed));
  }
}

}  // namespace
}  // namespace slab5::test
