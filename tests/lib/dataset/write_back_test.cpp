// What happens to buffered changes: when they are written back, what that costs, and what a failure loses.
#include <atomic>
#include <random>
#include <slab5/slab5.hpp>

#include "tests/support/check_file.hpp"
#include "tests/support/counting.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/recording_disk.hpp"

namespace slab5 {
namespace {

using test::counting;
using Values = std::vector<std::int32_t>;
using Texts = std::vector<std::string>;

/// Leaves the bytes as they are, but refuses a chunk that holds kRefused, and all chunks while it is `broken`.
class ChoosyCodec final : public Codec {
 public:
  static constexpr FilterId kId{301};
  static constexpr std::int32_t kRefused = 0x7B7B7B7B;

  [[nodiscard]] FilterId id() const override { return kId; }
  Output decode(CodecCall& call) const override { return call.input; }
  Output encode(CodecCall& call) const override {
    ++encoded;
    const bool holds_refused =
        std::search_n(call.input.begin(), call.input.end(), 4, std::byte{0x7B}) != call.input.end();
    if (broken || holds_refused) return Error(ErrorCode::invalid_argument, "it is refused");
    return call.input;
  }

  mutable std::atomic<int> encoded = 0;
  bool broken = false;
};

class WriteBackTest : public testing::Test {
 protected:
  void TearDown() override {
    ASSERT_OK(file.close());
    EXPECT_SOUND("w.h5", {.driver = disk, .codecs = {codec}});
  }
  void open_again() {
    options.mode = Mode::read_write;
    file = File::open("w.h5", options).value();
  }
  void reopen() {
    ASSERT_OK(file.close());
    open_again();
  }
  Dataset make_log(const std::string& path, std::uint64_t chunk) {
    const DatasetOptions settings{
        .shape = {0}, .max_shape = {unlimited}, .chunks = {chunk}, .filters = choosy, .fill = -1};
    return file.create_dataset<std::int32_t>(path, settings).value();
  }
  /// Appends a value to each of `count` datasets in turn, and returns how many chunks that and the flush encode.
  int append_in_turn(int count, int rounds, bool keeps_handles) {
    const std::string group = "g" + std::to_string(count) + "/";
    std::vector<Dataset> logs;
    logs.reserve(static_cast<std::size_t>(count));
    for (int index = 0; index < count; ++index) logs.push_back(make_log(group + std::to_string(index), 512));
    if (!keeps_handles) logs.clear();
    const auto log = [&](int index) {
      return keeps_handles ? logs[index] : file.dataset(group + std::to_string(index)).value();
    };
    const int before = codec->encoded;
    for (int round = 0; round < rounds; ++round) {
      for (int index = 0; index < count; ++index) log(index).append(index + round).value();
    }
    file.flush().value();
    for (int index = 0; index < count; ++index) EXPECT_EQ(log(index).read<Values>().value(), counting(rounds, index));
    return codec->encoded - before;
  }

  std::shared_ptr<test::RecordingDisk> disk = std::make_shared<test::RecordingDisk>();
  std::shared_ptr<ChoosyCodec> codec = std::make_shared<ChoosyCodec>();
  std::vector<Filter> choosy{{.id = ChoosyCodec::kId, .optional = false}};
  FileOptions options{.driver = disk, .codecs = {codec}};
  File file = File::create("w.h5", options).value();
};

TEST_F(WriteBackTest, ARefusedChunkEndsItsDatasetAndTheRestIsCommitted) {
  const Dataset bad = make_log("logs/bad", 4);
  const Dataset good = make_log("logs/good", 4);
  for (const std::int32_t value : counting(9)) ASSERT_OK(bad.append(value));
  ASSERT_OK(bad.append(ChoosyCodec::kRefused));
  ASSERT_OK(bad.append(counting(20)));
  ASSERT_OK(good.append(counting(3)));
  ASSERT_OK(file.write("unrelated", 1));
  EXPECT_ERROR(file.flush(), ErrorCode::invalid_argument, "w.h5: /logs/bad: chunk (8) fails in filter 301");

  const std::vector<std::byte> killed = disk->files().at("w.h5");
  const File committed = File::open_image(killed, {.codecs = {codec}}).value();
  EXPECT_EQ(committed.read<int>("unrelated").value(), 1);
  EXPECT_EQ(committed.read<Values>("logs/good").value(), counting(3));
  EXPECT_EQ(committed.read<Values>("logs/bad").value(), counting(8));
  EXPECT_OK(file.flush());
  ASSERT_OK(bad.append(8));
  EXPECT_EQ(bad.read<Values>().value(), counting(9));
}

TEST_F(WriteBackTest, CloseReportsEveryLossAndCommitsTheRest) {
  for (const char* name : {"a", "b", "c"}) ASSERT_OK(make_log(name, 4).append(ChoosyCodec::kRefused));
  ASSERT_OK(file.write("unrelated", 1));
  EXPECT_ERROR(file.close(), ErrorCode::invalid_argument, "the shape is now (0); changes to 2 other datasets");
  open_again();
  EXPECT_TRUE(file.contains("unrelated").value());
  EXPECT_EQ(file.dataset("c")->shape().value(), Shape{0});
}

TEST_F(WriteBackTest, ALossIsReportedToTheDatasetAndNotToAnUnrelatedCall) {
  options.limits.memory = 256 << 10;
  reopen();
  const Dataset bad = make_log("bad", 4);
  const Dataset good = make_log("good", 256);
  for (const std::int32_t value : {0, 1, 2, ChoosyCodec::kRefused}) ASSERT_OK(bad.append(value));
  for (const std::int32_t value : counting(5000)) ASSERT_OK(good.append(value));
  EXPECT_ERROR(bad.append(4), ErrorCode::invalid_argument, "w.h5: /bad: chunk (0)");
  EXPECT_OK(bad.append(0));
  EXPECT_OK(file.flush());
  EXPECT_EQ(bad.read<Values>().value(), Values{0});
}

TEST_F(WriteBackTest, AWholeChunkIsRefusedByTheCallThatGivesIt) {
  const Dataset log = make_log("log", 4);
  ASSERT_OK(log.append(counting(4)));
  EXPECT_ERROR(log.append(Values(4, ChoosyCodec::kRefused)), ErrorCode::invalid_argument, "/log: chunk (4)");
  EXPECT_EQ(log.read<Values>().value(), counting(4));
}

TEST_F(WriteBackTest, ARefusalAfterOtherChunksHaveBeenWrittenLeavesTheOldValues) {
  constexpr int kChunk = 16384;
  const Values old = counting(8 * kChunk);
  const Dataset dataset = file.write("d", old, {.chunks = {kChunk}, .filters = choosy}).value();
  Values values = counting(8 * kChunk, 1);
  values[5 * kChunk] = ChoosyCodec::kRefused;
  EXPECT_ERROR(dataset.write(values), ErrorCode::invalid_argument, "it is refused");
  EXPECT_TRUE(dataset.read<Values>().value() == old);
}

TEST_F(WriteBackTest, ALostRowLeavesNothingInTheChunksBesideIt) {
  const DatasetOptions rows{
      .shape = {0, 2}, .max_shape = {unlimited, 2}, .chunks = {4, 1}, .filters = choosy, .fill = -1};
  const Dataset table = file.create_dataset<std::int32_t>("table", rows).value();
  ASSERT_OK(table.append(Values{1, 2}));
  ASSERT_OK(file.flush());
  ASSERT_OK(table.append(Values{3, ChoosyCodec::kRefused}));
  EXPECT_ERROR(file.flush(), ErrorCode::invalid_argument, "the shape is now (1,2)");
  ASSERT_OK(table.resize({2, 2}));
  EXPECT_EQ(table.read<Values>().value(), (Values{1, 2, -1, -1}));
}

TEST_F(WriteBackTest, ALostOverwriteLeavesTheOldValuesAndTheOtherChunks) {
  const Dataset values = file.write("values", counting(8), {.chunks = {4}, .filters = choosy}).value();
  ASSERT_OK(values.write(Values{ChoosyCodec::kRefused, 50}, Selection::points({{1}, {5}})));
  EXPECT_ERROR(file.flush(), ErrorCode::invalid_argument, "/values: chunk (0)");
  EXPECT_EQ(values.read<Values>().value(), (Values{0, 1, 2, 3, 4, 50, 6, 7}));

  const Texts old{"one", "two", "three"};
  const Dataset texts = file.write("texts", old, {.chunks = {3}, .filters = choosy}).value();
  ASSERT_OK(texts.write("new", Hyperslab{.start = {1}}));
  ASSERT_OK(file.write("more", Texts(50, "takes any heap space that is free")));
  codec->broken = true;
  EXPECT_ERROR(file.flush(), ErrorCode::invalid_argument, "/texts");
  EXPECT_EQ(texts.read<Texts>().value(), old);
}

TEST_F(WriteBackTest, AFullDiskKeepsTheChangesForOneMoreTryAndThenCommitsTheRest) {
  constexpr std::uint64_t kChunk = 1 << 20;
  const Dataset log = make_log("log", kChunk);
  ASSERT_OK(file.flush());
  disk->set_capacity(kChunk);
  ASSERT_OK(log.append(1));
  EXPECT_ERROR(file.flush(), ErrorCode::io, "w.h5: /log: ");
  disk->set_capacity(6 * kChunk);
  ASSERT_OK(file.flush());

  ASSERT_OK(log.append(2));
  EXPECT_ERROR(file.flush(), ErrorCode::io, "the disk is full");
  ASSERT_OK(file.write("unrelated", 1));
  EXPECT_ERROR(file.flush(), ErrorCode::io, "the shape is now (1)");
  EXPECT_OK(file.flush());
  reopen();
  EXPECT_TRUE(file.contains("unrelated").value());
  EXPECT_EQ(file.read<Values>("log").value(), Values{1});
}

TEST_F(WriteBackTest, ARemovedDatasetTakesItsChangesWithIt) {
  ASSERT_OK(make_log("bad", 4).append(ChoosyCodec::kRefused));
  ASSERT_OK(file.remove("bad"));
  EXPECT_OK(file.flush());
}

TEST_F(WriteBackTest, AppendsToManyDatasetsEncodeEachChunkOnce) {
  EXPECT_EQ(append_in_turn(1100, 4, true), 1100);
  // Without handles, the first round looks like that of a program which will not come back.
  EXPECT_LE(append_in_turn(2100, 4, false), 2 * 2100);
}

TEST_F(WriteBackTest, AppendsSlowDownGraduallyWhenTheBudgetIsShort) {
  constexpr int kRounds = 20;
  options.limits.memory = 4 << 20;
  reopen();
  EXPECT_EQ(append_in_turn(120, kRounds, true), 120);
  EXPECT_LT(append_in_turn(140, kRounds, true), 140 * kRounds / 4);
}

TEST_F(WriteBackTest, ShortChunksActLikeWholeOnes) {
  options.limits.memory = 512 << 10;
  reopen();
  std::mt19937 random(1);
  std::vector<Dataset> tables;
  std::vector<Values> models(12);
  for (std::size_t index = 0; index < models.size(); ++index) {
    DatasetOptions rows{.shape = {0, 3},
                        .max_shape = {unlimited, 3},
                        .chunks = {300, 2 + index % 2},
                        .fill = -1,
                        .datatype = Datatype::of<std::int16_t>()};
    if (index % 3 != 0) rows.filters = choosy;
    tables.push_back(file.create_dataset<std::int32_t>(std::to_string(index), rows).value());
  }
  const Dataset ballast = make_log("ballast", 5000);
  for (std::int32_t step = 0; step < 4000; ++step) {
    ASSERT_OK(ballast.append(step));
    const std::size_t index = random() % tables.size();
    const Dataset& table = tables[index];
    Values& model = models[index];
    const std::size_t rows = model.size() / 3;
    Values more = counting(3 * (1 + random() % 9), step);
    switch (random() % 30) {
      case 0:
        model.resize(3 * (rows / 2 + random() % (rows + 99)), -1);
        ASSERT_OK(table.resize({model.size() / 3, 3}));
        break;
      case 1:
        if (rows > 0) {
          ASSERT_OK(table.write(model[3 * rows - 1] = step, Hyperslab{.start = {rows - 1, 2}}));
        }
        break;
      case 2:
        more.back() = 1 << 20;
        ASSERT_FALSE(table.append(more));
        break;
      case 3: ASSERT_EQ(table.read<Values>().value(), model) << step; break;
      case 4: ASSERT_OK(step % 8 == 0 ? file.flush() : Result<void>()); break;
      default: ASSERT_OK(table.append(more)); model.insert(model.end(), more.begin(), more.end());
    }
  }
  reopen();
  for (std::size_t index = 0; index < models.size(); ++index) {
    EXPECT_EQ(file.read<Values>(std::to_string(index)).value(), models[index]);
  }
}

TEST_F(WriteBackTest, OverwrittenReferencesGiveTheirSpaceBack) {
  const Reference region = file.write("target", counting(9))->region_reference(Hyperslab{.count = {4}}).value();
  const std::vector<Reference> regions(100, region);
  ASSERT_OK(file.write("plain", regions));
  ASSERT_OK(file.write("chunked", regions, {.chunks = {64}, .filters = choosy}));
  ASSERT_OK(file.flush());
  const std::size_t size = disk->files().at("w.h5").size();
  for (int round = 0; round < 20; ++round) {
    ASSERT_OK(file.dataset("plain")->write(regions));
    ASSERT_OK(file.dataset("chunked")->write(std::span(regions).first(99), Hyperslab{.count = {99}}));
    ASSERT_OK(file.flush());
  }
  EXPECT_LT(file.file_info()->size, 3 * size);
  EXPECT_EQ(file.read<std::vector<Reference>>("plain").value(), regions);
  EXPECT_EQ(file.read<std::vector<Reference>>("chunked").value(), regions);
}

}  // namespace
}  // namespace slab5
