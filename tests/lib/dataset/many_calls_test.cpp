// Datasets that a program goes through in many small calls, and long runs that are converted in blocks.
#include <algorithm>
#include <cstring>
#include <random>
#include <slab5/slab5.hpp>

#include "tests/support/check_file.hpp"
#include "tests/support/counting.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/recording_disk.hpp"

namespace slab5::test::many_calls {

struct Gapped {
  std::int8_t kind;
  double value;
  std::int16_t channel;
};
SLAB5_COMPOUND(Gapped, kind, value, channel);

enum class Colour : std::uint8_t { red, green, blue };
SLAB5_ENUM(Colour, red, green, blue);

class ManyCalls : public testing::Test {
 protected:
  static constexpr int kRows = 96;
  static constexpr int kColumns = 1000;

  Dataset make_matrix(const Shape& chunks, Mode mode) {
    file_.write("d", values_, {.shape = {kRows, kColumns}, .chunks = chunks}).value();
    return reopen(mode);
  }
  Dataset reopen(Mode mode) {
    file_.close().value();
    file_ = File::open("m.h5", {.mode = mode, .driver = disk_}).value();
    return file_.dataset("d").value();
  }
  template <class T>
  void expect_round_trip(const T& values, const DatasetOptions& options = {}) {
    DatasetOptions replacing = options;
    replacing.replace = true;
    ASSERT_OK(file_.write("d", values, replacing));
    EXPECT_TRUE(file_.read<T>("d").value() == values);
  }

  std::vector<int> values_ = counting(std::uint64_t{kRows} * kColumns);
  std::mt19937 random_{7};
  std::shared_ptr<RecordingDisk> disk_ = std::make_shared<RecordingDisk>();
  File file_ = File::create("m.h5", {.driver = disk_, .threads = 3}).value();
};

TEST_F(ManyCalls, ReadColumnsOfContiguousDataFromStrips) {
  const Dataset dataset = make_matrix({}, Mode::read_only);
  for (const Hyperslab& first : {Hyperslab{{0, 0}, {kRows, 1}, {1, 1}}, Hyperslab{{5, 0}, {30, 2}, {3, 2}}}) {
    const std::size_t before = disk_->reads();
    for (Hyperslab slab = first; slab.start[1] + 2 < kColumns; ++slab.start[1]) {
      const auto found = dataset.read<std::vector<double>>(slab).value();
      for (std::size_t at = 0; at < found.size(); ++at) {
        const std::uint64_t row = slab.start[0] + at / slab.count[1] * slab.stride[0];
        ASSERT_EQ(found[at], values_[row * kColumns + slab.start[1] + at % slab.count[1] * slab.stride[1]]);
      }
    }
    EXPECT_TRUE(!internal::kFavoursSpeed || disk_->reads() - before < kColumns / 4);
  }
}

TEST_F(ManyCalls, KeepThePlainChunksThatPiecesOfRowsComeBackTo) {
  constexpr int kPiece = 10;
  const Dataset dataset = make_matrix({48, 100}, Mode::read_only);
  const std::size_t before = disk_->reads();
  for (std::size_t at = 0; at < values_.size(); at += kPiece) {
    const auto found = dataset.read<std::vector<int>>(Hyperslab{{at / kColumns, at % kColumns}, {1, kPiece}}).value();
    ASSERT_TRUE(std::equal(found.begin(), found.end(), &values_[at])) << at;
  }
  EXPECT_TRUE(!internal::kFavoursSpeed || disk_->reads() - before < 2 * kRows);
}

TEST_F(ManyCalls, MoveListsOfColumns) {
  for (const Shape& chunks : {Shape(), Shape{40, 300}}) {
    const Dataset dataset = make_matrix(chunks, Mode::read_write);
    std::vector<std::uint64_t> corners;
    std::vector<bool> is_listed(kColumns);
    for (std::uint64_t column = 0; column < kColumns; ++column) {
      is_listed[column] = random_() % 3 == 0;
      if (is_listed[column]) corners.insert(corners.end(), {3, column, kRows - 1, column});
    }
    std::vector<double> listed;
    for (std::size_t at = std::size_t{3} * kColumns; at < values_.size(); ++at) {
      if (is_listed[at % kColumns]) listed.push_back(values_[at] = -values_[at]);
    }
    ASSERT_OK(dataset.write(listed, Selection::blocks(2, corners)));
    EXPECT_EQ(dataset.read<std::vector<int>>().value(), values_);
    EXPECT_EQ(reopen(Mode::read_write).read<std::vector<double>>(Selection::blocks(2, corners)).value(), listed);
    ASSERT_OK(file_.remove("d"));
  }
}

TEST_F(ManyCalls, ReadSingleStringsInAnyOrderBetweenWrites) {
  std::vector<std::string> names(500);
  for (std::string& name : names) name = std::to_string(random_());
  file_.write("d", names).value();
  const Dataset dataset = reopen(Mode::read_write);
  for (std::size_t call = 0, at = 0; call < 3000; ++call) {
    at = (random_() % 10 == 0 ? random_() : at + 1) % names.size();
    if (const std::size_t other = random_() % (10 * names.size()); other < names.size()) {
      ASSERT_OK(dataset.write(names[other] = std::string(random_() % 30, 'x'), Hyperslab{{other}}));
    }
    ASSERT_EQ(dataset.read<std::string>(Hyperslab{{at}}).value(), names[at]) << call;
  }
}

TEST_F(ManyCalls, SeeWritesBetweenReadsOfRowsOfPlainChunks) {
  const Dataset dataset = make_matrix({48, 100}, Mode::read_write);
  for (int row = 0; row < kRows; ++row) {
    const int column = static_cast<int>(random_() % kColumns);
    if (row % 5 == 0) {
      ASSERT_OK(dataset.write(values_[row * kColumns + column] = -row, Hyperslab{{row, column}}));
    }
    const auto found = dataset.read<std::vector<int>>(Hyperslab{{row, 0}, {1, kColumns}}).value();
    ASSERT_TRUE(std::equal(found.begin(), found.end(), &values_[std::size_t{kColumns} * row])) << row;
  }
}

TEST_F(ManyCalls, AppendByResizeAndFlushWithoutReadingAgain) {
  ASSERT_OK(file_.create_dataset<int>(
      "d", {.shape = {0, kColumns}, .max_shape = {unlimited, kColumns}, .chunks = {40, kColumns}}));
  for (int first = 0; first < kRows; first += kRows / 2) {
    const Dataset dataset = reopen(Mode::read_write);
    const std::size_t before = disk_->reads();
    for (int row = first; row < first + kRows / 2; ++row) {
      ASSERT_OK(dataset.resize({row + 1, kColumns}));
      const std::span<int> line = std::span(values_).subspan(std::size_t{kColumns} * row, kColumns);
      std::fill(line.begin() + kColumns / 2, line.end(), 0);
      ASSERT_OK(dataset.write(line.first(kColumns / 2), Hyperslab{{row, 0}, {1, kColumns / 2}}));
      ASSERT_OK(file_.flush());
    }
    EXPECT_TRUE(!internal::kFavoursSpeed || disk_->reads() - before < kRows / 4);
  }
  EXPECT_EQ(reopen(Mode::read_only).read<std::vector<int>>().value(), values_);
}

TEST_F(ManyCalls, UpdatePlainChunksWithFewWrites) {
  const Dataset dataset = make_matrix({48, 100}, Mode::read_write);
  const std::size_t before = disk_->events().size();
  for (int row = 0; row < kRows; row += 2) {
    const std::span<int> line = std::span(values_).subspan(std::size_t{kColumns} * row, kColumns);
    std::reverse(line.begin(), line.end());
    ASSERT_OK(dataset.write(line, Hyperslab{{row, 0}, {1, kColumns}}));
  }
  for (int call = 0; call < 2000; ++call) {
    const std::size_t at = random_() % values_.size();
    ASSERT_OK(dataset.write(values_[at] = -call, Hyperslab{{at / kColumns, at % kColumns}}));
  }
  EXPECT_FALSE(file_.transaction([&]() -> Result<void> {
    for (int row = 0; row < kRows; ++row) SLAB5_TRY(dataset.write(0, Hyperslab{{row, 1}}));
    return Error(ErrorCode::cancelled, "undone");
  }));
  EXPECT_EQ(dataset.read<std::vector<int>>().value(), values_);
  EXPECT_EQ(reopen(Mode::read_only).read<std::vector<int>>().value(), values_);
  EXPECT_TRUE(!internal::kFavoursSpeed || disk_->events().size() - before < 400);
  EXPECT_SOUND("m.h5", {.driver = disk_});
}

TEST_F(ManyCalls, ReadScatteredElementsFromMemoryOnceThatPays) {
  constexpr int kCalls = 3000;
  for (const Shape& chunks : {Shape(), Shape{48, 100}}) {
    file_.write("d", values_, {.shape = {kRows, kColumns}, .chunks = chunks}).value();
    const Dataset dataset = reopen(Mode::read_only);
    const std::size_t before = disk_->reads();
    for (int call = 0; call < kCalls; ++call) {
      const std::size_t at = random_() % values_.size();
      ASSERT_EQ(dataset.read<int>(Hyperslab{{at / kColumns, at % kColumns}}).value(), values_[at]);
    }
    EXPECT_EQ(dataset.read<std::vector<int>>().value(), values_);
    EXPECT_TRUE(!internal::kFavoursSpeed || disk_->reads() - before < kCalls / 4);
    reopen(Mode::read_write);
    ASSERT_OK(file_.remove("d"));
  }
}

TEST_F(ManyCalls, KeepChunksThatAreDecodedAgainAndSeeWritesToThem) {
  file_.write("d", values_, {.shape = {kRows, kColumns}, .chunks = {48, 100}, .filters = {shuffle()}}).value();
  const Dataset dataset = reopen(Mode::read_write);
  for (int pass = 0; pass < 2; ++pass) ASSERT_EQ(dataset.read<std::vector<int>>().value(), values_);
  const std::size_t before = disk_->reads();
  EXPECT_EQ(dataset.read<std::vector<int>>().value(), values_);
  EXPECT_TRUE(!internal::kFavoursSpeed || disk_->reads() == before);
  std::reverse(values_.begin(), values_.end());
  ASSERT_OK(dataset.write(values_));
  EXPECT_EQ(dataset.read<std::vector<int>>().value(), values_);
}

TEST_F(ManyCalls, WriteRowsAcrossDirtyChunksAllOrNothing) {
  const DatasetOptions options{.shape = {kRows, kColumns},
                               .chunks = {40, 300},
                               .filters = {shuffle()},
                               .datatype = Datatype::of<std::int16_t>()};
  const Dataset dataset = file_.create_dataset<int>("d", options).value();
  for (int row = 0; row < kRows; ++row) {
    const std::span<int> line = std::span(values_).subspan(std::size_t{kColumns} * row, kColumns);
    const Hyperslab slab{{row, 0}, {1, kColumns}};
    for (int& value : line) value %= 30000;
    ASSERT_OK(dataset.write(line, slab));
    std::vector<int> too_large(kColumns, 1);
    too_large.back() = 40000;
    ASSERT_EQ(dataset.write(too_large, slab).error().code(), ErrorCode::out_of_range);
  }
  EXPECT_EQ(reopen(Mode::read_only).read<std::vector<int>>().value(), values_);
}

TEST_F(ManyCalls, WriteElementsThatStraddleTheWindowsOfALongRun) {
  std::vector<std::array<double, 3>> points(300001);
  for (std::size_t at = 0; at < points.size(); ++at) points[at] = {static_cast<double>(at), -1, 0.5};
  const Datatype stored = Datatype::array(Datatype::of<float>(), {3}).value();
  expect_round_trip(points, {.datatype = stored});
  std::reverse(points.begin() + 7, points.end() - 5);
  const Dataset dataset = file_.dataset("d").value();
  ASSERT_OK(dataset.write(std::span(points).subspan(7, points.size() - 12), Hyperslab{{7}, {points.size() - 12}}));
  EXPECT_TRUE(dataset.read<decltype(points)>().value() == points);
}

TEST_F(ManyCalls, KeepEachBitOfAVectorOfBool) {
  std::vector<bool> bits(64 * 9000 + 37);
  for (auto&& bit : bits) bit = random_() % 3 == 0;
  expect_round_trip(bits);
  EXPECT_EQ(file_.read<std::vector<int>>("d").value(), std::vector<int>(bits.begin(), bits.end()));
  // Batches end with a row, and so within a word.
  bits.resize(std::size_t{577} * 997);
  expect_round_trip(bits, {.shape = {577, 997}});
}

TEST_F(ManyCalls, WriteZerosForThePaddingOfALongRun) {
  std::vector<Gapped> rows(150'001);
  std::vector<Gapped> clean(rows.size());
  std::memset(rows.data(), 0xEE, rows.size() * sizeof(Gapped));
  std::memset(clean.data(), 0, rows.size() * sizeof(Gapped));
  for (std::size_t at = 0; at < rows.size(); ++at) {
    rows[at].kind = clean[at].kind = static_cast<std::int8_t>(at);
    rows[at].value = clean[at].value = static_cast<double>(at);
    rows[at].channel = clean[at].channel = static_cast<std::int16_t>(at);
  }
  const Dataset dataset = file_.write("d", rows).value();
  std::vector<std::byte> stored(rows.size() * sizeof(Gapped));
  ASSERT_OK(dataset.read_elements({dataset.datatype().value(), stored}));
  EXPECT_TRUE(std::equal(stored.begin(), stored.end(), std::as_bytes(std::span(clean)).begin()));
}

TEST_F(ManyCalls, FindTheOneBadValueInALongRun) {
  std::vector<Colour> colours(2000);
  for (Colour& colour : colours) colour = static_cast<Colour>(random_() % 3);
  const Datatype renumbered =
      Datatype::enumeration(Datatype::of<std::int16_t>(), {{"blue", 1}, {"red", 2}, {"green", 3}}).value();
  expect_round_trip(colours, {.datatype = renumbered});
  EXPECT_EQ(file_.read<std::vector<int>>("d").value()[700], (static_cast<int>(colours[700]) + 1) % 3 + 1);
  colours[700] = static_cast<Colour>(3);
  EXPECT_EQ(file_.write("e", colours, {.datatype = renumbered}).error().code(), ErrorCode::out_of_range);

  std::vector<std::string> names(700, "name");
  names[1] = "";
  names[2] = "12345678";
  const DatasetOptions fixed{.datatype = Datatype::fixed_string(8).value()};
  expect_round_trip(names, fixed);
  for (std::size_t size = 0; size <= 21; ++size) names[size + 3] = std::string(size, size % 2 == 0 ? '\x01' : 'x');
  for (const std::uint32_t size : {21, 24, 32})
    expect_round_trip(names, {.datatype = Datatype::fixed_string(size).value()});
  names.assign(700, "name");
  for (const std::string& bad : {std::string("a\0b", 3), std::string("123456789")}) {
    names[600] = bad;
    EXPECT_EQ(file_.write("e", names, fixed).error().code(), ErrorCode::out_of_range);
  }

  std::vector<double> numbers(1'000'000, 1);
  numbers[900'000] = 1e300;
  EXPECT_EQ(file_.write("e", numbers, {.datatype = Datatype::of<float>()}).error().code(), ErrorCode::out_of_range);
  EXPECT_FALSE(file_.contains("e").value());
}

TEST_F(ManyCalls, ReadEmptyShortAndLongSequencesTogether) {
  std::vector<Sequence<int>> rows;
  rows.reserve(700);
  for (int row = 0; row < 700; ++row) rows.emplace_back(counting(row % 50 == 7 ? 300 : random_() % 9, row));
  expect_round_trip(rows);
  rows[300] = counting(5);
  ASSERT_OK(file_.dataset("d").value().write(rows[300], Hyperslab{{300}}));
  EXPECT_EQ(file_.read<std::vector<Sequence<int>>>("d").value(), rows);
}

TEST_F(ManyCalls, ListLinksInTheOrderOfTheirBytes) {
  std::vector<std::string> names{"scan", "scan\xC3\xA9", "scan_0000000000b", "scan_0000000000a"};
  for (int number = 0; number < 200; ++number) names.push_back("scan" + std::to_string(number * 7919));
  for (const std::string& name : names) ASSERT_OK(file_.create_soft_link(name, name));
  std::sort(names.begin(), names.end());
  const std::vector<Link> links = file_.links().value();
  const auto is_named = [](const Link& link, const std::string& name) {
    return link.name == name && link.target == name;
  };
  EXPECT_TRUE(std::equal(links.begin(), links.end(), names.begin(), names.end(), is_named));
}

}  // namespace slab5::test::many_calls
