// Small reads and writes, which take short cuts and wait in memory, give what plain loops over an array do.
#include <fstream>
#include <slab5/slab5.hpp>

#include "tests/support/check_file.hpp"
#include "tests/support/counting.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/random_selection.hpp"
#include "tests/support/recording_disk.hpp"
#include "tests/support/scratch_directory.hpp"

namespace slab5::test::small_calls {

constexpr std::uint64_t kPlanes = 3;
constexpr std::uint64_t kRows = 40;
constexpr std::uint64_t kColumns = 700;

/// A dataset of integers, and an array with the values that it should have.
class Mirrored {
 public:
  Mirrored(const FileOptions& options, DatasetOptions layout, unsigned seed)
      : options_(options), random_(seed), file_(File::create(path_, options).value()) {
    layout.shape = {kPlanes, kRows, kColumns};
    dataset_ = file_.write("d", values_, layout).value();
    options_.mode = Mode::read_write;
  }

  void write() {
    const Hyperslab box = random_box();
    std::vector<int> written;
    for_each_offset(box, [&](std::size_t at) { written.push_back(values_[at] = static_cast<int>(random_() % 9999)); });
    const std::vector<std::int64_t> wide(written.begin(), written.end());
    ASSERT_OK(converts_ ? dataset_->write(wide, box) : dataset_->write(written, box));
  }
  void read() {
    const Hyperslab box = random_box();
    std::vector<int> expected;
    for_each_offset(box, [&](std::size_t at) { expected.push_back(values_[at]); });
    ASSERT_EQ(dataset_->read<std::vector<int>>(box).value(), expected);
  }
  void write_and_undo() {
    const std::vector<int> before = values_;
    EXPECT_FALSE(file_.transaction([&]() -> Result<void> {
      for (int call = 0; call < 60; ++call) call < 10 ? write() : read();
      return Error(ErrorCode::cancelled, "undone");
    }));
    values_ = before;
  }
  void reopen() {
    ASSERT_OK(file_.close());
    file_ = File::open(path_, options_).value();
    dataset_ = file_.dataset("d").value();
  }

  /// Many calls of one sort, so that the caches take them for a habit.
  void run_some() {
    const std::uint64_t sort = random_() % 8;
    converts_ = random_() % 3 == 0;
    widest_ = random_() % 2 == 0 ? 3 : kColumns;
    is_tall_ = random_() % 3 == 0;
    goes_on_ = random_() % 3 == 0;
    if (sort == 0) return write_and_undo();
    if (sort == 1) return random_() % 2 == 0 ? reopen() : file_.flush().value();
    if (sort == 2)
      return static_cast<void>(file_.write("other", std::vector(random_() % 99, 1), {.replace = true}).value());
    for (std::uint64_t left = between(random_, 1, is_tall_ ? 30 : 700); left > 0; --left) {
      sort == 3 || (sort == 4 && random_() % 2 == 0) ? read() : write();
    }
  }
  void expect_all() {
    EXPECT_TRUE(dataset_->read<std::vector<int>>().value() == values_);
    reopen();
    EXPECT_TRUE(dataset_->read<std::vector<int>>().value() == values_);
    ASSERT_OK(file_.close());
    EXPECT_SOUND(path_, {.driver = options_.driver});
  }

 private:
  Hyperslab random_box() {
    const Shape extent{kPlanes, kRows, kColumns};
    if (!goes_on_ || next_ == values_.size()) next_ = random_() % values_.size();
    Hyperslab box{coordinates_of(next_, extent), {1, 1, 1}};
    box.count[2] = between(random_, 1, std::min(widest_, kColumns - box.start[2]));
    for (std::size_t axis = 0; axis < 2 && is_tall_; ++axis) {
      if (random_() % 2 == 0) box.count[axis] = between(random_, 1, extent[axis] - box.start[axis]);
    }
    next_ += box.count[2];
    return box;
  }
  static void for_each_offset(const Hyperslab& box, const auto& visit) {
    for (std::uint64_t at = 0; at < box.count.element_count(); ++at) {
      const Shape step = coordinates_of(at, box.count);
      visit(static_cast<std::size_t>(((box.start[0] + step[0]) * kRows + box.start[1] + step[1]) * kColumns +
                                     box.start[2] + step[2]));
    }
  }

  ScratchDirectory directory_;
  std::string path_ = directory_ / "small.h5";
  FileOptions options_;
  std::mt19937 random_;
  std::vector<int> values_ = counting(kPlanes * kRows * kColumns);
  File file_;
  std::optional<Dataset> dataset_;
  std::uint64_t next_ = 0;
  std::uint64_t widest_ = 1;
  bool converts_ = false;
  bool is_tall_ = false;
  bool goes_on_ = false;
};

TEST(SmallCalls, MatchAnArrayInEachLayout) {
  const std::vector<DatasetOptions> layouts{
      {}, {.chunks = {2, 16, 300}}, {.chunks = {1, 7, 90}, .filters = {shuffle()}}};
  for (unsigned seed = 0; seed < 12 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    FileOptions options{.threads = 2, .durability = Durability::kill};
    if (seed % 2 == 0) options.driver = std::make_shared<RecordingDisk>();
    if (seed >= 6) options.limits.memory = 1 << 20;
    Mirrored mirrored(options, layouts[seed % 3], seed);
    for (int round = 0; round < 30 && !HasFailure(); ++round) mirrored.run_some();
    mirrored.expect_all();
  }
}

// One that waited could fail every commit on a full disk.
TEST(SmallCalls, WriteToAHoleOfASparseFileAtOnce) {
  constexpr std::uint64_t kSize = 64 << 20;
  const ScratchDirectory directory;
  const std::string path = directory / "sparse.h5";
  File::create(path)->create_dataset<std::uint8_t>("d", {.shape = {kSize}})->write(1, Hyperslab{{kSize - 1}}).value();
  const Dataset dataset = File::open(path, {.mode = Mode::read_write})->dataset("d").value();
  for (std::uint64_t at = kSize / 32; at < kSize * 3 / 4; at += kSize / 32 + 1) {
    ASSERT_OK(dataset.write(7, Hyperslab{{at}}));
    std::ifstream bytes(path, std::ios::binary);
    EXPECT_EQ(bytes.seekg(static_cast<std::streamoff>(dataset.data_address()->value + at)).get(), 7) << at;
  }
}

// Each is before all that are known to have their room.
TEST(SmallCalls, WriteBackwardsThroughAFile) {
  constexpr std::size_t kStep = 70'000;
  std::vector<std::uint8_t> values(200 * kStep, 1);
  const ScratchDirectory directory;
  const std::string path = directory / "backwards.h5";
  ASSERT_OK(File::create(path)->write("d", values));
  const File file = File::open(path, {.mode = Mode::read_write, .durability = Durability::kill}).value();
  const Dataset dataset = file.dataset("d").value();
  for (std::size_t at = values.size() - 1; at >= kStep; at -= kStep) {
    ASSERT_OK(dataset.write(values[at] = 7, Hyperslab{{at}}));
  }
  ASSERT_OK(file.close());
  EXPECT_TRUE(File::open(path)->read<std::vector<std::uint8_t>>("d").value() == values);
}

/// The file is new, and so has no holes that a full disk could refuse.
class ColumnWrites : public testing::Test {
 protected:
  static constexpr int kHeight = 64;
  static constexpr int kWidth = 2000;

  void write_columns(int count) {
    for (int column = 0; column < count; ++column) {
      ASSERT_OK(dataset_.write(std::vector(kHeight, -column), Hyperslab{{0, column}, {kHeight, 1}}));
      for (std::size_t row = 0; row < kHeight; ++row) values_[row * kWidth + column] = -column;
    }
  }

  std::vector<int> values_ = counting(std::uint64_t{kHeight} * kWidth);
  std::shared_ptr<RecordingDisk> disk_ = std::make_shared<RecordingDisk>();
  File file_ = File::create("c.h5", {.driver = disk_}).value();
  Dataset dataset_ = file_.write("d", values_, {.shape = {kHeight, kWidth}}).value();
};

TEST_F(ColumnWrites, GoOutTogether) {
  const std::size_t before = disk_->events().size();
  write_columns(40);
  ASSERT_OK(file_.close());
  EXPECT_TRUE(!internal::kFavoursSpeed || disk_->events().size() - before < 20);
  EXPECT_TRUE(File::open("c.h5", {.driver = disk_})->read<std::vector<int>>("d").value() == values_);
}

TEST_F(ColumnWrites, StayUntilAFlushSucceeds) {
  write_columns(10);
  disk_->fail_calls(disk_->calls() + 3, 1000);
  EXPECT_FALSE(file_.flush());
  disk_->fail_calls(0, 0);
  EXPECT_TRUE(dataset_.read<std::vector<int>>().value() == values_);
  ASSERT_OK(file_.close());
  EXPECT_TRUE(File::open("c.h5", {.driver = disk_})->read<std::vector<int>>("d").value() == values_);
}

TEST_F(ColumnWrites, DoNotReachWhatTakesTheSpaceOfTheirDataset) {
  write_columns(10);
  ASSERT_OK(file_.remove("d"));
  const std::vector<int> later(values_.size() / 2, 7);
  ASSERT_OK(file_.write("e", later));
  ASSERT_OK(file_.close());
  EXPECT_TRUE(File::open("c.h5", {.driver = disk_})->read<std::vector<int>>("e").value() == later);
  EXPECT_SOUND("c.h5", {.driver = disk_});
}

}  // namespace slab5::test::small_calls
