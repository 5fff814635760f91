// Containers that are large enough to move in pieces, to grow while they are read, or to be read ahead.
#include <complex>
#include <slab5/strided.hpp>
#include <thread>
#include <valarray>

#include "tests/lib/object/file_in_memory.hpp"

namespace large {

struct Flagged {
  double time = 0;
  bool valid = false;
  std::array<bool, 2> gates{};
  bool operator==(const Flagged&) const = default;
};
SLAB5_COMPOUND(Flagged, time, valid, gates);

struct Named {
  std::int32_t number = 0;
  std::string name;
  std::vector<std::int16_t> samples;
  bool operator==(const Named&) const = default;
};
SLAB5_COMPOUND(Named, number, name, samples);

/// Its first index changes fastest.
struct Cube {
  std::array<std::uint64_t, 3> lengths{};
  std::vector<std::int32_t> items;
  bool operator==(const Cube&) const = default;
};

/// It notes the thread that has loaded it, and throws for one text.
struct Traced {
  std::thread::id thread;
};

}  // namespace large

template <>
struct slab5::Container<large::Cube> {
  static constexpr std::size_t rank = 3;
  static Shape shape(const large::Cube& cube) { return {cube.lengths[0], cube.lengths[1], cube.lengths[2]}; }
  static auto begin(auto& cube) {
    const std::array<std::uint64_t, 3> strides{1, cube.lengths[0], cube.lengths[0] * cube.lengths[1]};
    return Strided<std::remove_pointer_t<decltype(cube.items.data())>, 3>(cube.items.data(), shape(cube), strides);
  }
  static void resize(large::Cube& cube, const Shape& shape) {
    cube = {{shape[0], shape[1], shape[2]}, std::vector<std::int32_t>(static_cast<std::size_t>(shape.element_count()))};
  }
};

template <>
struct slab5::Stored<large::Traced> {
  static std::string store(const large::Traced& /*traced*/) { return {}; }
  static large::Traced load(const std::string& text) {
    if (text == "refused") throw std::runtime_error(text);
    return {std::this_thread::get_id()};
  }
};

namespace slab5::test {
namespace {

template <class Make>
auto large_list(std::size_t count, Make item) {
  std::vector<decltype(item(0))> list;
  while (list.size() < count) list.push_back(item(list.size()));
  return list;
}

/// Of each length up to 40.
std::string large_label(std::size_t at) { return (std::to_string(at) + std::string(40, 'x')).substr(0, at * 7 % 41); }

class LargeValues : public FileInMemory {
 protected:
  LargeValues() {
    memory_ = std::make_shared<MemoryDriver>();
    file_ = File::create(memory_, {.threads = 3, .keep_open_objects = true}).value();
  }
  void TearDown() override { expect_sound(); }

  /// `flat` has the same elements, and takes the path of a plain buffer.
  template <class T, class Flat>
  void expect_round_trip(const T& value, const Flat& flat, const DatasetOptions& options = {}) {
    const Dataset dataset = file_.write("d" + std::to_string(count_++), value, options).value();
    Flat found(flat.size());
    ASSERT_OK(dataset.read_into(found));
    EXPECT_TRUE(found == flat);
    EXPECT_TRUE(dataset.read<T>().value() == value);
  }

  int count_ = 0;
};

TEST_F(LargeValues, NestedVectorsMoveInPiecesThatCutTheirRows) {
  constexpr std::size_t kWidth = 333;
  const auto flat = large_list(600 * 3 * kWidth, [](std::size_t at) { return static_cast<std::int32_t>(at); });
  const auto nested = large_list(600, [&](std::size_t plane) {
    return large_list(3, [&](std::size_t row) {
      const std::int32_t* const first = &flat[(plane * 3 + row) * kWidth];
      return std::vector<std::int32_t>(first, first + kWidth);
    });
  });
  expect_round_trip(nested, flat);
  expect_round_trip(nested, flat, {.datatype = Datatype::of<double>()});
  expect_round_trip(nested, flat, {.chunks = {70, 2, 100}, .filters = {shuffle()}});
  expect_round_trip(nested, flat, {.datatype = Datatype::array(Datatype::of<std::int32_t>(), {3, kWidth}).value()});
}

TEST_F(LargeValues, APieceThatDoesNotFitLeavesTheDatasetAsItWas) {
  std::vector<std::vector<int>> rows(400, std::vector<int>(400, 1));
  const Dataset dataset = file_.write("d", rows, {.datatype = Datatype::of<std::int8_t>()}).value();
  rows.front().front() = 2;
  rows.back().back() = 1000;
  EXPECT_EQ(dataset.write(rows).error().code(), ErrorCode::out_of_range);
  EXPECT_TRUE(dataset.read<std::vector<int>>().value() == std::vector<int>(160000, 1));
}

TEST_F(LargeValues, PiecesFollowASelectionInMemory) {
  auto rows = large_list(300, [](std::size_t row) { return std::vector<int>(300, static_cast<int>(row)); });
  const Dataset dataset = file_.create_dataset<double>("d", {.shape = {4}}).value();
  ASSERT_OK(dataset.write(rows, {}, {.memory = Hyperslab{.start = {7, 1}, .count = {2, 2}, .stride = {2, 5}}}));
  EXPECT_EQ(dataset.read<std::vector<int>>().value(), (std::vector<int>{7, 7, 9, 9}));
  auto expected = rows;
  expected[1][298] = expected[1][299] = 7;
  expected[2][298] = expected[2][299] = 9;
  ASSERT_OK(dataset.read_into(rows, {}, {.memory = Hyperslab{.start = {1, 298}, .count = {2, 2}}}));
  EXPECT_TRUE(rows == expected);
}

TEST_F(LargeValues, AStridedArrayIsTransposedPieceByPiece) {
  large::Cube cube{{701, 13, 67}, large_list(std::size_t{701} * 13 * 67, [](std::size_t at) {
                     return static_cast<std::int32_t>(at);
                   })};
  const auto flat = large_list(cube.items.size(), [&](std::size_t at) {
    return cube.items[at / 67 / 13 + at / 67 % 13 * 701 + at % 67 * 13 * 701];
  });
  expect_round_trip(cube, flat);
  expect_round_trip(cube, flat, {.datatype = Datatype::of<std::int64_t>()});
  expect_round_trip(cube, flat, {.chunks = {100, 5, 20}});
}

TEST_F(LargeValues, BitsThatShareAWordComeFromDifferentChunks) {
  const auto bits = large_list(2500003, [](std::size_t at) { return at * at % 7 < 2; });
  const std::vector<std::uint8_t> bytes(bits.begin(), bits.end());
  expect_round_trip(bits, bytes);
  expect_round_trip(bits, bytes, {.chunks = {10007}});
  std::vector<bool> set(bits.size(), true);
  ASSERT_OK(file_.dataset("d1").value().read_into(set));
  EXPECT_TRUE(set == bits);
}

TEST_F(LargeValues, ABoolIsNeverAnotherByte) {
  const auto bytes = large_list(100001, [](std::size_t at) { return static_cast<std::uint8_t>(at); });
  const Dataset dataset =
      file_.write_elements("d", {bytes.size()}, {Datatype::of<bool>(), std::as_bytes(std::span(bytes))}).value();
  std::valarray<bool> bools(bytes.size());
  ASSERT_OK(dataset.read_into(std::span(&bools[0], bools.size())));
  const auto expected = large_list(bytes.size(), [&](std::size_t at) { return std::min<std::uint8_t>(bytes[at], 1); });
  EXPECT_EQ(std::memcmp(&bools[0], expected.data(), expected.size()), 0);
  EXPECT_TRUE(dataset.read<std::vector<bool>>().value() == std::vector<bool>(bytes.begin(), bytes.end()));
}

TEST_F(LargeValues, TablesOfAnyMembers) {
  const auto flagged = large_list(200000, [](std::size_t at) {
    return large::Flagged{static_cast<double>(at), at % 3 == 0, {at % 5 == 0, at % 2 == 0}};
  });
  expect_round_trip(flagged, flagged);
  const auto named = large_list(50000, [](std::size_t at) {
    return large::Named{static_cast<std::int32_t>(at), large_label(at),
                        std::vector(at % 20, static_cast<std::int16_t>(at))};
  });
  expect_round_trip(named, named);
  expect_round_trip(named, named, {.chunks = {3000}, .filters = {shuffle()}});
}

TEST_F(LargeValues, NewVectorsAndArraysGrowAsTheyAreRead) {
  const auto values = large_list(std::size_t{1100} * 1000, [](std::size_t at) { return static_cast<float>(at); });
  const std::vector<double> wide(values.begin(), values.end());
  for (const Shape& chunks : {Shape(), Shape{300, 300}, Shape{100, 1000}}) {
    const Dataset dataset =
        file_.write("d", values, {.shape = {1100, 1000}, .chunks = chunks, .replace = true}).value();
    EXPECT_TRUE(dataset.read<std::vector<float>>().value() == values);
    EXPECT_TRUE(dataset.read<Array<double>>().value() == Array<double>::from({1100, 1000}, wide).value());
    const auto odd = dataset.read<std::vector<std::complex<float>>>(
        Hyperslab{.start = {0, 1}, .count = {1100, 500}, .stride = {1, 2}});
    EXPECT_TRUE(odd.value() ==
                large_list(550000, [&](std::size_t at) { return std::complex<float>(values[2 * at + 1]); }));
  }
  const Dataset unwritten = file_.create_dataset<double>("filled", {.shape = {600000}, .fill = 2.5}).value();
  EXPECT_TRUE(unwritten.read<std::vector<double>>().value() == std::vector<double>(600000, 2.5));
}

TEST_F(LargeValues, StringsComeInOrderThoughSomeAreFarLonger) {
  auto strings = large_list(150000, large_label);
  expect_round_trip(strings, strings, {.datatype = Datatype::fixed_string(40).value()});
  std::fill_n(&strings[100000], 10, std::string(std::size_t{1} << 20U, 'y'));
  expect_round_trip(strings, strings);
}

TEST_F(LargeValues, FixedStringsOfEverySizeEndAsTheirPaddingSays) {
  for (std::uint32_t size = 1; size <= 70; ++size) {
    // Each has one more NUL at its end than the one before it, and one as its third character.
    std::string bytes;
    std::vector<std::string> padded;
    std::vector<std::string> terminated;
    for (std::size_t length = size + 1; length-- > 0;) {
      std::string text(length, '\xC3');
      if (length > 3) text[2] = 0;
      bytes += text + std::string(size - length, 0);
      padded.push_back(text);
      terminated.push_back(text.substr(0, text.find('\0')));
    }
    for (const StringPadding padding : {StringPadding::null_padded, StringPadding::null_terminated}) {
      const Datatype type = Datatype::fixed_string(size, padding).value();
      const Dataset dataset =
          file_.write_elements("d", {size + 1}, {type, std::as_bytes(std::span(bytes))}, {.replace = true}).value();
      const auto& expected = padding == StringPadding::null_padded ? padded : terminated;
      ASSERT_EQ(dataset.read<std::vector<std::string>>().value(), expected);
      ASSERT_EQ(dataset.read<std::string>(Hyperslab{{0}}).value(), expected[0]);
    }
  }
}

TEST_F(LargeValues, TheCallersCodeRunsOnItsOwnThread) {
  auto strings = large_list(150000, large_label);
  const Dataset dataset = file_.write("d", strings).value();
  const auto traced = dataset.read<std::vector<large::Traced>>().value();
  const auto is_own = [](const large::Traced& item) { return item.thread == std::this_thread::get_id(); };
  EXPECT_EQ(std::count_if(traced.begin(), traced.end(), is_own), 150000);
  ASSERT_OK(dataset.write("refused", Hyperslab{{70000}}));
  EXPECT_THROW(static_cast<void>(dataset.read<std::vector<large::Traced>>()), std::runtime_error);
}

TEST_F(LargeValues, ABatchThatIsReadAheadReportsItsError) {
  auto rows = large_list(150000, [](std::size_t at) { return Sequence<int>(at % 3, 1); });
  rows[120000] = {300};
  const auto narrow = file_.write("d", rows).value().read<std::vector<Sequence<std::int8_t>>>();
  EXPECT_EQ(narrow.error().code(), ErrorCode::out_of_range);
}

TEST_F(LargeValues, StringsAlternateBetweenCollections) {
  for (const std::size_t period : {2U, 700U}) {
    // The last string of each period is written afterwards, and so lies in another collection.
    auto strings = large_list(21000, large_label);
    const Dataset dataset = file_.write("d" + std::to_string(period), strings).value();
    const auto later = large_list(strings.size() / period, [&](std::size_t at) {
      return strings[at * period + period - 1] = "later " + std::to_string(at);
    });
    ASSERT_OK(dataset.write(later, Hyperslab{.start = {period - 1}, .count = {later.size()}, .stride = {period}}));
    ASSERT_OK(file_.close());
    EXPECT_TRUE(File::open(memory_).value().read<std::vector<std::string>>("d" + std::to_string(period)).value() ==
                strings);
    file_ = File::open(memory_, {.mode = Mode::read_write}).value();
  }
}

TEST_F(LargeValues, AppendedStringsSurviveCallsThatFailBetweenThem) {
  const Dataset log =
      file_.create_dataset<std::string>("d", {.shape = {0}, .max_shape = {unlimited}, .chunks = {50}}).value();
  std::vector<std::string> expected;
  for (std::size_t at = 0; at < 400; ++at) {
    ASSERT_OK(log.append(expected.emplace_back(large_label(at))));
    if (at % 7 == 0) {
      EXPECT_FALSE(log.append(std::vector<std::string>{"undone", std::string("a\0b", 3)}));
    }
    if (at % 11 != 0) continue;
    EXPECT_FALSE(file_.transaction([&]() -> Result<void> {
      SLAB5_TRY(log.append("undone"));
      SLAB5_TRY(log.append("undone too"));
      return Error(ErrorCode::cancelled, "stop");
    }));
    ASSERT_OK(log.resize({expected.size() + 1}));
    expected.emplace_back();
  }
  EXPECT_EQ(log.read<std::vector<std::string>>().value(), expected);
}

TEST_F(LargeValues, SingleStringsInAnyOrderAndAfterChanges) {
  auto strings = large_list(5000, large_label);
  strings[77] = std::string(2000, 'z');
  const Dataset dataset = file_.write("d", strings).value();
  for (std::size_t step = 0; step < 10000; ++step) {
    const std::size_t at = step * 1237 % strings.size();
    ASSERT_EQ(dataset.read<std::string>(Hyperslab{{at}}).value(), strings[at]);
    if (step % 50 != 0) continue;
    ASSERT_OK(dataset.write(strings[at] = large_label(step), Hyperslab{{at}}));
  }
  EXPECT_EQ(dataset.read<std::string>(Hyperslab{{5000}}).error().code(), ErrorCode::out_of_range);
}

}  // namespace
}  // namespace slab5::test
