// Every write prefix of programs that checkpoint, with the writes that were not synced dropped, torn and reordered.
#include <numeric>
#include <slab5/recover.hpp>
#include <slab5/slab5.hpp>

#include "format/base/bytes.hpp"
#include "tests/support/check_file.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/history.hpp"
#include "tests/support/recording_disk.hpp"

namespace slab5::test {
namespace {

/// Each checkpoint overwrites an array in place, replaces a dataset, appends to two logs and sets the step.
class Checkpoints : public testing::Test {
 protected:
  /// A small budget makes small arrays take the paths of large ones.
  static FileOptions options_on(const DriverChoice& disk, Mode mode) {
    return {.mode = mode, .driver = disk, .limits = {.memory = 128 << 10}, .threads = 1};
  }

  Checkpoints() {
    const auto first = std::make_shared<RecordingDisk>();
    const File file = File::create("f", options_on(first, Mode::read_write)).value();
    file.write("small", std::vector<int>(kSmall)).value();
    file.write("large", std::vector<int>(kLarge)).value();
    file.write("replaced", std::vector<int>(1)).value();
    file.write("log", std::vector{0}, {.max_shape = {unlimited}, .chunks = {4}}).value();
    file.write("checked", std::vector{0}, {.max_shape = {unlimited}, .chunks = {4}, .filters = {fletcher32()}}).value();
    file.set_attribute("step", 0).value();
    file.set_attribute("large", 0).value();
    file.close().value();
    disk_ = std::make_shared<RecordingDisk>(first->files());
    history_.add(0, 0);
  }

  File open() { return File::open("f", options_on(disk_, Mode::read_write)).value(); }

  void checkpoint(const File& file, std::size_t replaced, bool overwrites_large = false) {
    history_.add(++step_, disk_->events().size());
    file.transaction([&] {
          file.dataset("small")->write(std::vector<int>(kSmall, step_)).value();
          if (overwrites_large) {
            file.dataset("large")->write(std::vector<int>(kLarge, step_)).value();
            file.set_attribute("large", step_).value();
          }
          file.write("replaced", std::vector<int>(replaced, step_), {.replace = true}).value();
          for (const char* const log : {"log", "checked"}) file.dataset(log)->append(step_).value();
          file.set_attribute("step", step_).value();
        })
        .value();
  }
  void flush(const File& file) {
    file.flush().value();
    history_.flushed(disk_->events().size());
  }
  void close(const File& file) {
    file.close().value();
    history_.flushed(disk_->events().size());
  }

  /// It takes each path of a commit: small and large records, a journal that must move, and one that goes.
  void run_program() {
    for (int opening = 0; opening < 2; ++opening) {
      const File file = open();
      for (const std::size_t replaced : {10, 20, 30, 2000, 10, 10, 40000, 10, 10}) {
        checkpoint(file, replaced);
        flush(file);
      }
      checkpoint(file, 10, true);
      flush(file);
      checkpoint(file, 6000);
      flush(file);
      checkpoint(file, 10);
      close(file);
    }
  }

  static Result<int> whole_step(const Disk& files) {
    SLAB5_TRY_ASSIGN(const File file, File::open_image(files.at("f")));
    SLAB5_TRY_ASSIGN(const int step, file.attribute<int>("step"));
    SLAB5_TRY_ASSIGN(const int large, file.attribute<int>("large"));
    std::vector<int> steps(static_cast<std::size_t>(std::clamp(step, 0, 100)) + 1);
    std::iota(steps.begin(), steps.end(), 0);
    for (const std::string_view name : {"small", "large", "replaced", "log", "checked"}) {
      SLAB5_TRY_ASSIGN(const auto values, file.read<std::vector<int>>(name));
      const bool is_log = name == "log" || name == "checked";
      if (values != (is_log ? steps : std::vector<int>(values.size(), name == "large" ? large : step)))
        return Error(ErrorCode::damaged, "the checkpoint is torn in " + std::string(name));
    }
    return step;
  }

  testing::AssertionResult is_as_promised(const Disk& crashed, std::size_t events) const {
    const Result<int> step = whole_step(crashed);
    if (!step) return succeeds(step);
    if (history_.allows(*step, events)) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "step " << *step << " is older than the last flush";
  }

  /// Whether a power cut soon after that sync can break the promise if the sync is taken out.
  static bool is_needed(const RecordingDisk& disk, std::size_t sync,
                        FunctionRef<bool(const Disk&, std::size_t)> holds) {
    const std::vector<std::size_t> syncs = disk.syncs();
    const auto next = std::upper_bound(syncs.begin(), syncs.end(), sync);
    const std::size_t last = next != syncs.end() ? *next : disk.events().size();
    std::mt19937 random(1);
    for (int attempt = 0; attempt < 2000; ++attempt) {
      const std::size_t events = attempt % 2 == 0 ? last : sync + 1 + random() % (last - sync);
      if (!holds(disk.after_power_cut(events, random, sync), events)) return true;
    }
    return false;
  }

  static constexpr std::size_t kSmall = 20;
  static constexpr std::size_t kLarge = 5000;
  std::shared_ptr<RecordingDisk> disk_;
  History<int> history_;
  int step_ = 0;
};

TEST_F(Checkpoints, AreWholeAfterEveryPrefixOfTheirWrites) {
  run_program();
  std::mt19937 random(1);
  for (std::size_t events = 0; events <= disk_->events().size(); ++events) {
    ASSERT_TRUE(is_as_promised(disk_->after_kill(events), events)) << "killed after " << events;
    const bool is_before_sync =
        events < disk_->events().size() && disk_->events()[events].kind == DiskEvent::Kind::sync;
    for (int cut = 0; cut < (is_before_sync ? 12 : 1); ++cut) {
      const Disk crashed = disk_->after_power_cut(events, random);
      ASSERT_TRUE(is_as_promised(crashed, events)) << "power cut after " << events;
      if (cut != 1) continue;
      const auto recovered = std::make_shared<RecordingDisk>(crashed);
      ASSERT_OK(recover("f", {.driver = recovered}));
      ASSERT_EQ(whole_step(recovered->files()).value(), whole_step(crashed).value()) << events;
      EXPECT_SOUND(recovered->files().at("f"));
    }
  }
}

TEST_F(Checkpoints, NeedEachSyncThatTheyMake) {
  run_program();
  const auto holds = [&](const Disk& crashed, std::size_t events) -> bool { return is_as_promised(crashed, events); };
  // The sync after a journal is cut off matters only if the next writes happen to reuse its scratch space.
  bool needs_one_after_cut = false;
  for (const std::size_t sync : disk_->syncs()) {
    if (disk_->events()[sync - 1].kind == DiskEvent::Kind::truncate) {
      needs_one_after_cut = needs_one_after_cut || is_needed(*disk_, sync, holds);
    } else {
      EXPECT_TRUE(is_needed(*disk_, sync, holds)) << "event " << sync;
    }
  }
  EXPECT_TRUE(needs_one_after_cut);
}

/// Transactions that change only values, whose records no metadata can show to be out of date.
class ValueCheckpoints : public Checkpoints {
 protected:
  void overwrite(const File& file) {
    history_.add(++step_, disk_->events().size());
    const auto write = [&](const char* name) { file.dataset(name)->write(step_, Hyperslab{.start = {0}}).value(); };
    file.transaction([&] { write("small"), write("large"); }).value();
    flush(file);
  }
  /// Writes fresh bytes up to the middle of the last journal in `image`, and so over its first slot alone.
  static void grow_into_journal(const File& file, const std::vector<std::byte>& image) {
    const std::size_t trailer = internal::as_text(image).rfind("SLAB5JNL");
    const auto start = internal::load<std::uint64_t>(&image.at(trailer) + 12);
    file.write("grown", std::vector<char>(static_cast<std::size_t>(start + 3000 - file.file_info()->size), 1)).value();
  }
  bool holds(const Disk& crashed, std::size_t events) const {
    const Result<File> file = File::open_image(crashed.at("f"));
    const auto first = [&](const char* name) {
      return file->dataset(name)->read<int>(Hyperslab{.start = {0}}).value();
    };
    return file && first("small") == first("large") && history_.allows(first("small"), events);
  }
  void expect_whole_from(std::size_t first_event) const {
    std::mt19937 random(1);
    for (std::size_t events = first_event; events <= disk_->events().size(); ++events) {
      for (int cut = 0; cut < 30; ++cut) ASSERT_TRUE(holds(disk_->after_power_cut(events, random), events)) << events;
    }
  }
};

TEST_F(ValueCheckpoints, AreWholeWhileTheFileGrowsOverItsJournal) {
  const File file = open();
  for (int round = 0; round < 3; ++round) overwrite(file);
  grow_into_journal(file, disk_->files().at("f"));
  close(file);
  expect_whole_from(0);
}

/// A kill leaves writes that the system has not stored yet, and the power may fail while the next opening replays them.
TEST_F(ValueCheckpoints, AreWholeAfterAPowerCutThatFollowsAKill) {
  const File first = open();
  for (int round = 0; round < 3; ++round) overwrite(first);
  const std::shared_ptr<RecordingDisk> whole = disk_;
  std::array<bool, 3> is_sync_needed{};
  for (const std::size_t killed : {whole->syncs().front(), whole->events().size()}) {
    disk_ = whole->killed_after(killed);
    history_ = {};
    for (const int step : killed == whole->events().size() ? std::vector{3} : std::vector{0, 1}) history_.add(step, 0);
    const std::vector<std::byte> left = disk_->files().at("f");
    const std::size_t earlier_syncs = disk_->syncs().size();
    const File file = open();
    ASSERT_EQ(disk_->syncs().size(), earlier_syncs + is_sync_needed.size());
    grow_into_journal(file, left);
    close(file);
    expect_whole_from(killed);
    const auto is_whole = [&](const Disk& crashed, std::size_t events) { return holds(crashed, events); };
    for (std::size_t sync = 0; sync < is_sync_needed.size(); ++sync) {
      is_sync_needed[sync] = is_sync_needed[sync] || is_needed(*disk_, disk_->syncs()[earlier_syncs + sync], is_whole);
    }
  }
  EXPECT_EQ(is_sync_needed, (std::array{true, true, true}));
}

}  // namespace
}  // namespace slab5::test
