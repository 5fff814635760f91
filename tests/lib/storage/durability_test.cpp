// The commit promise through the public API: crashes at every point, and failures of every call to the driver.
#include "tests/support/check_file.hpp"
#include "tests/support/crash_seed.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/history.hpp"
#include "tests/support/random_edits.hpp"
#include "tests/support/recording_disk.hpp"

namespace slab5::test {
namespace {

struct DurabilityCase {
  const char* name;
  Format format;
  std::uint64_t memory = Limits().memory;
  DriverChoice (*over)(DriverChoice disk) = [](DriverChoice disk) { return disk; };
  Durability durability = Durability::power_cut;
};

DurabilityCase only_against_a_kill(const char* name, Format format) {
  return {.name = name, .format = format, .durability = Durability::kill};
}

class Durable : public testing::TestWithParam<DurabilityCase> {
 protected:
  static constexpr std::string_view kPath = "file%d";

  static FileOptions options_on(const DriverChoice& disk, Mode mode) {
    return {.mode = mode,
            .format = GetParam().format,
            .driver = GetParam().over(disk),
            .limits = {.memory = GetParam().memory},
            .threads = 1,
            .durability = GetParam().durability};
  }
  static Result<std::string> content_on(const DriverChoice& disk) {
    return File::open(kPath, options_on(disk, Mode::read_only)).and_then(content_text);
  }

  /// A closed file with some history.
  static Disk existing_file(unsigned seed, int steps) {
    const auto disk = std::make_shared<RecordingDisk>();
    const File file = File::create(kPath, options_on(disk, Mode::read_write)).value();
    RandomEdits edits(seed);
    for (int step = 0; step < steps; ++step) edits.step(file).value();
    file.close().value();
    return disk->files();
  }

  /// A few calls and inner transactions. It goes on after an inner one has failed, or has been given up.
  Result<void> transaction(const File& file, RandomEdits& edits, bool is_inner = false) {
    return file.transaction([&]() -> Result<void> {
      for (unsigned left = 1 + edits.below(3); left > 0; --left) {
        if (is_inner || edits.below(3) != 0) {
          SLAB5_TRY(edits.step(file));
          continue;
        }
        const std::string before = content_of(file);
        const Result<void> inner = transaction(file, edits, true);
        if (!inner && inner.error().code() != ErrorCode::cancelled) ++inner_failures_;
        EXPECT_TRUE(inner || content_of(file) == before) << "an inner transaction that failed has changed the file";
      }
      return is_inner && edits.below(2) == 0 ? Error(ErrorCode::cancelled, "given up") : Result<void>();
    });
  }
  std::string content_of(const File& file) const {
    return disk_->without_failures([&] { return content_text(file).value(); });
  }

  /// Edits the file on disk_, and goes on after failures. Returns how many calls failed.
  int edit(unsigned seed, int steps) {
    const Result<File> file = File::open(kPath, options_on(disk_, Mode::read_write));
    if (!file) return 1;
    RandomEdits edits(seed);
    int failures = 0;
    for (int step = 1; step <= steps; ++step) {
      const std::size_t before = disk_->events().size();
      const bool edited = (uses_transactions_ ? transaction(*file, edits) : edits.step(*file)).has_value();
      const std::string content = content_of(*file);
      EXPECT_TRUE(edited || content == history_.latest()) << "a call that failed has changed the file";
      history_.add(content, before);
      failures += edited ? 0 : 1;
      if (step < steps && edits.below(5) != 0) continue;
      const std::size_t flush_start = disk_->events().size();
      if (step == steps ? file->close() : file->flush()) {
        history_.flushed(disk_->events().size());
      } else {
        ++failures;
        // On a disk that stays full, a flush gives up the buffered changes that do not fit, and commits the rest.
        if (disk_stays_full_ && step < steps) history_.add(content_text(*file).value(), flush_start);
      }
    }
    return failures + std::exchange(inner_failures_, 0);
  }

  void start_from(const Disk& files) {
    disk_ = std::make_shared<RecordingDisk>(files);
    if (GetParam().durability == Durability::kill) disk_->write_pages_whole();
    history_ = {};
    history_.add(content_on(std::make_shared<RecordingDisk>(files)).value(), 0);
  }

  testing::AssertionResult is_as_promised(const Disk& crashed, std::size_t events, bool also_recovered) {
    const auto disk = std::make_shared<RecordingDisk>(crashed);
    const Result<std::string> content = content_on(disk);
    if (!content) return succeeds(content);
    if (also_recovered) {
      if (auto recovered = succeeds(recover(kPath, options_on(disk, Mode::read_write))); !recovered) return recovered;
      if (content_on(disk).value() != *content)
        return testing::AssertionFailure() << "recovery has changed the content";
      if (auto sound = is_sound(kPath, options_on(disk, Mode::read_only)); !sound) return sound;
    }
    if (history_.allows(*content, events)) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "it is in no state that it had since the last flush:\n" << *content;
  }

  void crash_after_every_write(unsigned seed, int steps);
  void fail_every_call(unsigned seed, int steps);
  void fill_the_disk(int steps);

  std::shared_ptr<RecordingDisk> disk_;
  History<std::string> history_;
  bool disk_stays_full_ = false;
  bool uses_transactions_ = false;
  int inner_failures_ = 0;
};

INSTANTIATE_TEST_SUITE_P(
    Files, Durable,
    testing::Values(DurabilityCase{"earliest", Format::earliest}, DurabilityCase{"v18", Format::v18},
                    DurabilityCase{"latest", Format::latest}, DurabilityCase{"small_budget", Format::v110, 64 << 10},
                    only_against_a_kill("kill_earliest", Format::earliest),
                    only_against_a_kill("kill_latest", Format::latest),
                    DurabilityCase{"family", Format::v18, 1 << 20,
                                   [](DriverChoice disk) {
                                     return family({3000, std::move(disk)});
                                   }},
                    DurabilityCase{"split", Format::v110, 1 << 20,
                                   [](DriverChoice disk) { return split({.members = std::move(disk)}); }},
                    DurabilityCase{"multi", Format::earliest, 1 << 20,
                                   [](DriverChoice disk) { return multi({std::move(disk)}); }}),
    [](const auto& test) { return test.param.name; });

void Durable::crash_after_every_write(unsigned seed, int steps) {
  start_from(existing_file(seed, 25));
  ASSERT_EQ(edit(seed + 1, steps), 0);
  std::mt19937 random(seed);
  for (std::size_t events = 0; events <= disk_->events().size(); ++events) {
    ASSERT_TRUE(is_as_promised(disk_->after_kill(events), events, events % 4 == 0)) << "killed after " << events;
    if (GetParam().durability == Durability::kill) {
      ASSERT_TRUE(is_as_promised(disk_->after_kill_within_write(events), events + 1, events % 4 == 2)) << events;
      continue;
    }
    ASSERT_TRUE(is_as_promised(disk_->after_power_cut(events, random), events, events % 4 == 2))
        << "power cut after " << events;
  }
}

void Durable::fail_every_call(unsigned seed, int steps) {
  const Disk files = existing_file(seed, 8);
  start_from(files);
  ASSERT_EQ(edit(seed + 1, steps), 0);
  const std::string intended = history_.latest();
  for (std::size_t call = disk_->calls(); call-- > 0;) {
    start_from(files);
    disk_->fail_calls(call, 1 + call % 2);
    const int failures = edit(seed + 1, steps);
    ASSERT_TRUE(failures > 0 || history_.latest() == intended) << "call " << call;
    ASSERT_TRUE(is_as_promised(disk_->files(), disk_->events().size(), false)) << "call " << call;
    ASSERT_FALSE(disk_->retried_sync());
  }
}

void Durable::fill_the_disk(int steps) {
  const Disk files = existing_file(1, 10);
  std::size_t largest = 0;
  for (const auto& [name, bytes] : files) largest = std::max(largest, bytes.size());
  int failures = 0;
  disk_stays_full_ = true;
  for (const std::size_t room : {0, 100, 1000, 3000}) {
    start_from(files);
    disk_->set_capacity(largest - 1 + room);
    failures += edit(2, steps);
    ASSERT_TRUE(is_as_promised(disk_->files(), disk_->events().size(), true)) << room;
  }
  EXPECT_GT(failures, 0);
}

TEST_P(Durable, OpensAsPromisedAfterEveryPrefixOfItsWrites) { crash_after_every_write(crash_seed(), 20); }
TEST_P(Durable, LosesNothingCommittedToAFailureOfAnyCall) { fail_every_call(crash_seed(), 4); }
TEST_P(Durable, ReportsAFullDiskAndKeepsTheLastCommit) { fill_the_disk(15); }

TEST_P(Durable, TransactionsAreWholeAfterEveryPrefixOfTheirWrites) {
  uses_transactions_ = true;
  crash_after_every_write(crash_seed(), 8);
}

TEST_P(Durable, TransactionsAreWholeAfterAFailureOfAnyCall) {
  uses_transactions_ = true;
  fail_every_call(crash_seed(), 2);
}

TEST_P(Durable, TransactionsAreWholeOnAFullDisk) {
  uses_transactions_ = true;
  fill_the_disk(8);
}

}  // namespace
}  // namespace slab5::test
