// What a commit writes, and how it fails.
#include "format/base/feature.hpp"
#include "tests/lib/storage/small_image.hpp"
#include "tests/support/check_file.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/history.hpp"
#include "tests/support/random_edits.hpp"
#include "tests/support/recording_disk.hpp"

namespace slab5::test {
namespace {

TEST(Commit, CanBeTriedAgainOnceTheDiskHasRoom) {
  const Image image = small_image();
  for (std::size_t room = 0; room < 600; room += 20) {
    const auto disk = std::make_shared<RecordingDisk>(Disk{{"f", image}});
    const File file = File::open("f", {.mode = Mode::read_write, .driver = disk}).value();
    ASSERT_OK(file.write("more", std::vector<int>(100, 4)));
    disk->set_capacity(image.size() + room);
    ASSERT_TRUE(fails_with(file.flush(), ErrorCode::io, "full"));
    EXPECT_FALSE(File::open_image(disk->files().at("f")).value().contains("more").value());
    disk->set_capacity(UINT64_MAX);
    ASSERT_OK(file.flush());
    EXPECT_EQ(File::open_image(disk->files().at("f")).value().read<std::vector<int>>("more").value().back(), 4);
    EXPECT_SOUND(disk->files().at("f"));
  }
}

TEST(Commit, ACloseThatHasFailedDoesNotSucceedWhenItIsRepeated) {
  const Image image = small_image({});
  const auto disk = std::make_shared<RecordingDisk>(Disk{{"f", image}});
  const File file = File::open("f", {.mode = Mode::read_write, .driver = disk}).value();
  ASSERT_OK(file.write("more", 4));
  disk->set_capacity(image.size());
  EXPECT_ERROR(file.close(), ErrorCode::io);
  disk->set_capacity(SIZE_MAX);
  EXPECT_ERROR(file.close(), ErrorCode::io);
  EXPECT_SOUND(disk->files().at("f"));
}

/// The disk fills up in one call or bit by bit, and stays full.
TEST(Commit, KeepsAllThatSucceededOnADiskThatStaysFull) {
  const Image image = small_image();
  for (const std::size_t piece : {1, 300, 20000, 3000000}) {
    const auto disk = std::make_shared<RecordingDisk>(Disk{{"f", image}});
    disk->set_capacity(piece * 8 + 100000 - (piece > 1000000 ? piece * 7 : 0));
    const File file = File::open("f", {.mode = Mode::read_write, .driver = disk}).value();
    std::size_t written = 0;
    while (file.write(std::to_string(written), std::vector<int>(piece, 7))) ++written;
    EXPECT_LE(disk->files().at("f").size(), file.file_info()->size + 100000);
    ASSERT_OK(file.flush()) << piece;
    EXPECT_EQ(File::open_image(disk->files().at("f"))->link_count().value(), 1 + written);
    for (std::size_t name = 0; name < written; ++name) {
      ASSERT_EQ(file.read<std::vector<int>>(std::to_string(name)).value(), std::vector<int>(piece, 7));
      if (name >= written / 2) file.remove(std::to_string(name)).value();
      if (name % 20 == 0) file.flush().value();
    }
    ASSERT_OK(file.flush());
    ASSERT_OK(file.write("after", 1));
    ASSERT_OK(file.close());
    EXPECT_EQ(File::open_image(disk->files().at("f"))->file_info()->size, disk->files().at("f").size());
    EXPECT_SOUND(disk->files().at("f"));
  }
}

/// The write that fails stores a part of its bytes in the room that was reserved for the journal.
TEST(Commit, UsesTheRoomThatAFailedCallHasWrittenTo) {
  const auto disk = std::make_shared<RecordingDisk>(Disk{{"f", small_image()}});
  const File file = File::open("f", {.mode = Mode::read_write, .driver = disk}).value();
  ASSERT_OK(file.write("kept", 1));
  disk->set_capacity(disk->files().at("f").size());
  EXPECT_ERROR(file.write("large", std::vector<int>(500000)), ErrorCode::io, "full");
  disk->set_capacity(disk->files().at("f").size());
  ASSERT_OK(file.close());
  EXPECT_TRUE(File::open_image(disk->files().at("f"))->contains("kept").value());
}

TEST(Commit, KeepsWhatFitsOfManyLogsOnADiskThatStaysFull) {
  constexpr int kLogs = 200;
  const auto disk = std::make_shared<RecordingDisk>();
  const File file = File::create("f", {.driver = disk}).value();
  const DatasetOptions options{.shape = {0}, .max_shape = {unlimited}, .chunks = {256}};
  std::vector<Dataset> logs;
  logs.reserve(kLogs);
  for (int log = 0; log < kLogs; ++log) logs.push_back(file.create_dataset<int>(std::to_string(log), options).value());
  ASSERT_OK(file.flush());
  disk->set_capacity(disk->files().at("f").size() + 500000);
  ASSERT_OK(file.write("unrelated", 1));
  for (int round = 0; round < 4; ++round) {
    for (const Dataset& log : logs) static_cast<void>(log.append(std::vector<int>(200, 7)));
  }
  EXPECT_ERROR(file.close(), ErrorCode::io, "lost");
  const File after = File::open_image(disk->files().at("f")).value();
  EXPECT_TRUE(after.contains("unrelated").value());
  EXPECT_GE(after.read<std::vector<int>>("0").value().size(), 256U);
  EXPECT_SOUND(disk->files().at("f"));
}

TEST(Commit, AcceptsNoAppendThatADiskKnownToBeFullWouldLose) {
  const auto disk = std::make_shared<RecordingDisk>();
  const File file = File::create("f", {.driver = disk}).value();
  const DatasetOptions options{.shape = {0}, .max_shape = {unlimited}, .chunks = {100000}};
  const Dataset log = file.create_dataset<int>("log", options).value();
  ASSERT_OK(file.flush());
  disk->set_capacity(disk->files().at("f").size() + 200000);
  ASSERT_OK(log.append(std::vector<int>(90000, 7)));
  EXPECT_ERROR(file.flush(), ErrorCode::io, "full");
  for (int call = 0; call < 3; ++call) EXPECT_ERROR(log.append(std::vector{8}), ErrorCode::io, "full");
  ASSERT_OK(file.write("small", 1));

  disk->set_capacity(10000000);
  for (int call = 0; call < 3; ++call) ASSERT_OK(log.append(std::vector{9}));
  ASSERT_OK(file.close());
  std::vector<int> expected(90000, 7);
  expected.resize(90003, 9);
  EXPECT_EQ(File::open_image(disk->files().at("f"))->read<std::vector<int>>("log").value(), expected);
  EXPECT_SOUND(disk->files().at("f"));
}

/// A file in memory that is sparse, on a disk that has room for only so many of its blocks.
class SparseDisk final : public Driver {
 public:
  explicit SparseDisk(std::size_t blocks) : most_blocks_(blocks) {}

  Result<void> read(std::uint64_t offset, std::span<std::byte> target) override {
    for (std::byte& byte : target) {
      const auto block = blocks_.find(offset / kBlock);
      byte = block != blocks_.end() ? block->second[offset % kBlock] : std::byte{0};
      ++offset;
    }
    return {};
  }
  Result<std::uint64_t> size() override { return size_; }
  Result<void> write(std::uint64_t offset, std::span<const std::byte> bytes) override {
    SLAB5_TRY(reserve(offset, bytes.size()));
    for (const std::byte byte : bytes) blocks_[offset / kBlock][offset % kBlock] = byte, ++offset;
    return {};
  }
  Result<void> truncate(std::uint64_t size) override {
    blocks_.erase(blocks_.upper_bound(size / kBlock), blocks_.end());
    if (const auto last = blocks_.find(size / kBlock); last != blocks_.end()) {
      std::fill(last->second.begin() + size % kBlock, last->second.end(), std::byte{0});
    }
    size_ = size;
    return {};
  }
  Result<void> reserve(std::uint64_t offset, std::uint64_t size) override {
    for (std::uint64_t block = offset / kBlock; block * kBlock < offset + size; ++block) {
      if (!blocks_.contains(block) && blocks_.size() == most_blocks_) return Error(ErrorCode::io, "the disk is full");
      blocks_.try_emplace(block);
    }
    size_ = std::max(size_, offset + size);
    return {};
  }

 private:
  static constexpr std::uint64_t kBlock = 4096;

  std::map<std::uint64_t, std::array<std::byte, kBlock>> blocks_;
  std::size_t most_blocks_;
  std::uint64_t size_ = 0;
};

TEST(Commit, KeepsAllThatSucceededWhenASparseArrayFillsTheDisk) {
  for (const bool in_transactions : {false, true}) {
    for (const std::uint64_t stride : {500, 20000}) {
      const auto disk = std::make_shared<SparseDisk>(100);
      const File file = File::create(disk).value();
      const Dataset array = file.create_dataset<int>("array", {.shape = {100000000}}).value();
      const auto row = [&](std::uint64_t index) { return Hyperslab{.start = {index * stride}, .count = {500}}; };
      const std::vector<int> values(500, 7);
      ASSERT_OK(array.write(values, row(0)));
      ASSERT_OK(file.flush());
      ASSERT_OK(file.write("unrelated", 1));
      std::uint64_t rows = 1;
      const auto write_row = [&] { return array.write(values, row(rows)); };
      while (in_transactions ? file.transaction(write_row) : write_row()) ++rows;
      ASSERT_OK(file.close()) << in_transactions << stride;
      const File after = File::open(disk).value();
      EXPECT_TRUE(after.contains("unrelated").value());
      EXPECT_GT(rows, 10U);
      EXPECT_EQ(after.dataset("array")->read<std::vector<int>>(row(rows - 1)).value(), values);
    }
  }
}

TEST(Commit, AMultiFileOpensIfAPowerCutBringsItsJournalBackButNotAnotherMembersTail) {
  const auto disk = std::make_shared<RecordingDisk>();
  const File file = File::create("f", {.driver = multi({disk})}).value();
  ASSERT_OK(file.create_group("removed"));
  ASSERT_OK(file.flush());
  ASSERT_OK(file.remove("removed"));
  ASSERT_OK(file.close());
  std::mt19937 random(1);
  for (int cut = 0; cut < 50; ++cut) {
    const auto crashed = std::make_shared<RecordingDisk>(disk->after_power_cut(disk->events().size(), random));
    ASSERT_OK(File::open("f", {.driver = multi({crashed})}));
  }
}

TEST(Commit, GathersSmallWritesThatRepeatOrFollowEachOther) {
  const auto disk = std::make_shared<RecordingDisk>();
  ASSERT_OK(File::create("f", {.driver = disk})->write("values", std::vector<int>(1000)));
  const File file = File::open("f", {.mode = Mode::read_write, .driver = disk}).value();
  const Dataset values = file.dataset("values").value();
  const std::size_t calls = disk->calls();
  for (std::uint64_t step = 0; step < 400; ++step) {
    ASSERT_OK(values.write(1, Hyperslab{.start = {std::max<std::uint64_t>(step, 200)}, .count = {1}}));
  }
  EXPECT_LT(disk->calls() - calls, 10U);
}

TEST(Commit, ASmallOneTakesOneSyncAndKeepsTheFilesSize) {
  for (const std::vector<Filter>& filters : {std::vector<Filter>{}, {fletcher32()}}) {
    const auto disk = std::make_shared<RecordingDisk>();
    const File file = File::create("f", {.driver = disk}).value();
    const Dataset log =
        file.create_dataset<int>("log", {.shape = {0}, .max_shape = {unlimited}, .chunks = {64}, .filters = filters})
            .value();
    std::size_t syncs = 0;
    std::size_t size = 0;
    for (int row = 0; row < 300; ++row) {
      ASSERT_OK(log.append(row));
      ASSERT_OK(file.set_attribute("rows", row));
      ASSERT_OK(file.flush());
      ASSERT_EQ(disk->syncs().size(), ++syncs);
      if (row == 1) size = disk->files().at("f").size();
      ASSERT_TRUE(row == 0 || disk->files().at("f").size() == size);
      Image without_journal = disk->files().at("f");
      without_journal.emplace_back();
      ASSERT_EQ(File::open_image(without_journal)->read<std::vector<int>>("log")->back(), row);
    }
  }
}

TEST(Commit, OpeningEditingAndClosingTakeTwoSyncs) {
  for (const bool flushes : {false, true}) {
    const auto disk = std::make_shared<RecordingDisk>(Disk{{"f", small_image()}});
    const File file = File::open("f", {.mode = Mode::read_write, .driver = disk}).value();
    ASSERT_OK(file.write("more", std::vector<int>(1000, 4)));
    if (flushes) file.flush().value();
    ASSERT_OK(file.close());
    EXPECT_EQ(disk->syncs().size(), 2U);
    EXPECT_EQ(File::open_image(disk->files().at("f"))->file_info()->size, disk->files().at("f").size());
  }
}

TEST(Commit, ValuesWrittenInPlaceOutlastEarlierRecords) {
  for (const Durability durability : {Durability::power_cut, Durability::kill}) {
    const auto disk = std::make_shared<RecordingDisk>(Disk{{"f", small_image()}});
    const File file = File::open("f", {.mode = Mode::read_write, .driver = disk, .durability = durability}).value();
    for (const std::size_t size : {10, 100000}) {
      const Dataset state = file.write(std::to_string(size), std::vector<int>(size)).value();
      for (int step = 1; step < 4; ++step) {
        ASSERT_OK(file.flush());
        ASSERT_OK(state.write(std::vector<int>(size, step)));
        ASSERT_OK(file.flush());
        const Image left = disk->files().at("f");
        ASSERT_EQ(File::open_image(left)->read<std::vector<int>>(std::to_string(size))->front(), step);
      }
    }
  }
}

TEST(Commit, SyncsNothingForThoseWhoFearOnlyAKill) {
  const auto disk = std::make_shared<RecordingDisk>(Disk{{"f", small_image()}});
  ASSERT_OK(File::open("f", {.mode = Mode::read_write, .driver = disk, .durability = Durability::kill})
                .value()
                .write("more", 4));
  for (std::size_t events = 0; events < disk->events().size(); ++events) {
    EXPECT_NE(disk->events()[events].kind, DiskEvent::Kind::sync);
    ASSERT_OK(File::open_image(disk->after_kill(events).at("f")).and_then(content_text));
  }
  EXPECT_SOUND(disk->files().at("f"));
}

/// A file with two groups whose headers lie in different pages, on a disk that lets a small commit skip the journal.
class OnePageCommit : public testing::Test {
 protected:
  OnePageCommit() {
    const File file = File::create("f", {.driver = disk_}).value();
    file.create_group("near")->set_attribute("step", 0).value();
    file.write("between", std::vector<int>(3000)).value();
    file.create_group("far")->set_attribute("step", 0).value();
    file.create_dataset<int>("log", {.shape = {0}, .max_shape = {unlimited}, .chunks = {16}}).value();
    disk_->write_pages_whole();
  }

  [[nodiscard]] File edit() const {
    return File::open("f", {.mode = Mode::read_write, .driver = disk_, .durability = Durability::kill}).value();
  }

  std::shared_ptr<RecordingDisk> disk_ = std::make_shared<RecordingDisk>();
};

TEST_F(OnePageCommit, TakesOneWriteEvenOnAFullDisk) {
  if (!internal::kFavoursSpeed) GTEST_SKIP();
  disk_->set_capacity(disk_->files().at("f").size());
  const std::size_t before = disk_->events().size();
  const File file = edit();
  ASSERT_OK(file.group("far")->set_attribute("step", 1));
  EXPECT_ERROR(file.group("near")->set_attribute("step", 1), ErrorCode::io, "full");
  ASSERT_OK(file.close());
  const auto is_write = [](const DiskEvent& event) { return event.kind == DiskEvent::Kind::write; };
  EXPECT_EQ(std::count_if(disk_->events().begin() + std::ptrdiff_t(before), disk_->events().end(), is_write), 1);
  EXPECT_EQ(edit().group("far")->attribute<int>("step").value(), 1);
  EXPECT_EQ(edit().group("near")->attribute<int>("step").value(), 0);
}

/// A value that returns to what it was makes an older record fit the file again.
TEST_F(OnePageCommit, IsWholeAndStaysAmongCommitsThatNeedTheJournal) {
  const auto content = [](const Disk& disk) { return File::open_image(disk.at("f")).and_then(content_text).value(); };
  const std::size_t started = disk_->events().size();
  History<std::string> history;
  history.add(content(disk_->files()), 0);
  const File file = edit();
  for (int step = 1; step <= 40; ++step) {
    const std::size_t before = disk_->events().size();
    ASSERT_OK(step % 5 < 2 ? file.group("far")->set_attribute("step", step % 2) : file.dataset("log")->append(step));
    if (step % 10 == 0) file.group("near")->set_attribute("step", step).value();
    if (step % 10 == 0) file.group("far")->set_attribute("step", 0).value();
    history.add(content_text(file).value(), before);
    ASSERT_OK(file.flush());
    history.flushed(disk_->events().size());
  }
  ASSERT_OK(file.close());
  for (std::size_t events = started; events <= disk_->events().size(); ++events) {
    ASSERT_TRUE(history.allows(content(disk_->after_kill(events)), events)) << events;
    ASSERT_TRUE(history.allows(content(disk_->after_kill_within_write(events)), events)) << events;
  }
  EXPECT_EQ(File::open_image(disk_->files().at("f"))->file_info()->size, disk_->files().at("f").size());
  EXPECT_SOUND(disk_->files().at("f"));
}

/// libhdf5 knows no journal, and checks each node of a link index by the count that its parent has.
TEST(Commit, LeavesAGrowingGroupWholeAfterEachWriteWithoutItsJournal) {
  const auto disk = std::make_shared<RecordingDisk>();
  const File file = File::create("f", {.driver = disk}).value();
  const Dataset log =
      file.create_dataset<int>("log", {.shape = {0}, .max_shape = {unlimited}, .chunks = {3000}}).value();
  const Group group = file.create_group("group").value();
  std::size_t started = 0;
  for (int number = 1; number <= 820; ++number) {
    ASSERT_OK(log.append(std::vector<int>(1000)));
    ASSERT_OK(group.create_group(std::to_string(number)));
    if (number % 20 == 0) file.flush().value();
    if (number == 780) started = disk->events().size();
  }
  for (std::size_t events = started; events <= disk->events().size(); ++events) {
    Image image = disk->after_kill(events).at("f");
    image.emplace_back();  // A journal counts only at the very end.
    const Result<std::vector<Link>> links = File::open_image(image)->group("group")->links();
    ASSERT_OK(links) << events;
    ASSERT_EQ(links->size() % 20, 0) << events;
  }
  EXPECT_SOUND(disk->files().at("f"));
}

TEST(Commit, CoversMountedFiles) {
  const auto disk = std::make_shared<RecordingDisk>();
  const File parent = File::create("parent", {.driver = disk}).value();
  ASSERT_OK(parent.create_group("m"));
  ASSERT_OK(parent.mount("m", File::create("child", {.driver = disk}).value()));
  ASSERT_OK(parent.write("m/x", 1));
  ASSERT_OK(parent.flush());
  EXPECT_EQ(File::open_image(disk->files().at("child")).value().read<int>("x").value(), 1);
}

}  // namespace
}  // namespace slab5::test
