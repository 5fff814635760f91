// Nested state, element types of the caller's own, and the standard library's.
#include <chrono>
#include <map>
#include <random>
#include <set>
#include <slab5/strided.hpp>

#include "tests/lib/object/file_in_memory.hpp"

namespace slab5::test {

struct Serial {
  int number = 0;
  bool operator==(const Serial&) const = default;
};
struct HalfBits {
  std::uint16_t bits = 0;
};
/// Any strided view of numbers.
template <class T>
struct Window {
  T* first;
  Shape shape;
  std::vector<std::ptrdiff_t> strides;
};

}  // namespace slab5::test

template <>
struct slab5::Stored<slab5::test::Serial> {
  static std::string store(test::Serial serial) { return std::string(30, '0') + std::to_string(serial.number); }
  static test::Serial load(const std::string& text) { return {std::stoi(text)}; }
};

template <>
struct slab5::Stored<slab5::test::HalfBits> {
  static constexpr bool same_bytes = true;
  static std::uint16_t store(test::HalfBits half) { return half.bits; }
  static test::HalfBits load(std::uint16_t bits) { return {bits}; }
  static Result<Datatype> datatype() { return Datatype::ieee_float(2); }
};

template <class T>
struct slab5::Container<slab5::test::Window<T>> {
  static constexpr std::size_t rank = any_rank;
  static Shape shape(const test::Window<T>& window) { return window.shape; }
  static auto begin(auto& window) { return Strided<T>(window.first, window.shape, window.strides); }
};

namespace slab5::test {
namespace {

using namespace std::chrono_literals;
using NestedState = FileInMemory;
using OwnElements = FileInMemory;
using TypeAxes = FileInMemory;

struct TreeNode {
  std::optional<int> weight{};
  std::vector<TreeNode> children{};
  bool operator==(const TreeNode&) const = default;
};
SLAB5_GROUP(TreeNode, weight, children);

struct Settings {
  std::string title = "default";
  std::vector<double> field{};
  std::vector<std::string> notes{"default"};
  std::map<int, double> table{};
  std::map<std::string, std::set<int>> sets{};
  std::optional<TreeNode> tree = TreeNode{1};
  bool operator==(const Settings&) const = default;
};
SLAB5_GROUP(Settings, title, field, notes, table, sets, tree);

TEST_F(NestedState, ComesBackAsItWas) {
  const Settings full{"run",      std::vector<double>(5000, 2),    {"a", "b"},
                      {{1, 0.5}}, {{"odd", {1, 3}}, {"none", {}}}, TreeNode{{}, std::vector<TreeNode>(12, {7, {{8}}})}};
  const Group group = file_.write("a/settings", full, {.filters = {fletcher32()}}).value();
  EXPECT_EQ(file_.read<Settings>("a/settings").value(), full);
  EXPECT_EQ(group.read<int>("tree/children/11/children/0/weight").value(), 8);
  EXPECT_EQ(group.dataset("field").value().options().value().filters.size(), 1U);
  const Settings bare{"", {}, {}, {}, {}, {}};
  EXPECT_ERROR(file_.write("a/settings", bare), ErrorCode::exists);
  ASSERT_OK(file_.write("a/settings", bare, {.replace = true}));
  EXPECT_FALSE(file_.contains("a/settings/tree").value());
  EXPECT_EQ(file_.read<Settings>("a/settings").value(), bare);
  ASSERT_OK(file_.write("/", full));
  ASSERT_OK(file_.write("/", bare, {.replace = true}));
  EXPECT_EQ(file_.read<Settings>("/").value(), bare);
  expect_sound();
}

TEST_F(NestedState, AFailureLeavesTheOldState) {
  using Texts = std::map<std::string, std::string>;
  const Texts old{{"a", "1"}};
  ASSERT_OK(file_.write("texts", old));
  for (const std::string key : {"", ".", "b/c", "/b"}) {
    EXPECT_ERROR(file_.write("texts", Texts{{"a", "2"}, {key, ""}}, {.replace = true}), ErrorCode::invalid_argument,
                 "key");
  }
  EXPECT_ERROR(file_.write("texts", Texts{{"a", "2"}, {"b", {'x', '\0'}}}, {.replace = true}), ErrorCode::out_of_range,
               "/texts/b");
  EXPECT_ERROR(file_.write("texts", old, {.chunks = {1}, .replace = true}), ErrorCode::invalid_argument, "chunk");
  const auto undone = [&]() -> Result<void> {
    SLAB5_TRY(file_.write("texts", Texts(), {.replace = true}));
    return Error(ErrorCode::cancelled, "no");
  };
  EXPECT_ERROR(file_.transaction(undone), ErrorCode::cancelled);
  EXPECT_EQ(file_.read<Texts>("texts").value(), old);
  EXPECT_ERROR(file_.read<Settings>("texts"), ErrorCode::not_found, "title");
  expect_sound();
}

TEST_F(NestedState, GoesIntoAMountedFile) {
  const File other = File::create(std::make_shared<MemoryDriver>()).value();
  ASSERT_OK(file_.create_group("other"));
  ASSERT_OK(file_.mount("other", other));
  ASSERT_OK(file_.write("other/tree", TreeNode{4}));
  EXPECT_EQ(other.read<TreeNode>("tree").value().weight, 4);
}

TEST_F(NestedState, AnEmptyOptionalIsAnAbsentName) {
  using Maybe = std::optional<int>;
  ASSERT_OK(file_.write("a/b", Maybe()));
  EXPECT_EQ(file_.read<Maybe>("a/b").value(), Maybe());
  ASSERT_OK(file_.write("a/b", Maybe(3)));
  EXPECT_ERROR(file_.write("a/b", Maybe()), ErrorCode::exists);
  EXPECT_EQ(file_.read<Maybe>("a/b").value(), 3);
  EXPECT_ERROR(file_.read<Maybe>("a"), ErrorCode::wrong_type);
  ASSERT_OK(file_.write("a/b", Maybe(), {.replace = true}));
  EXPECT_FALSE(file_.contains("a/b").value());
  for (const Maybe value : {Maybe(), Maybe(2), Maybe()}) {
    ASSERT_OK(file_.set_attribute("n", value));
    EXPECT_EQ(file_.attribute<Maybe>("n").value(), value);
  }
}

TEST_F(NestedState, CyclesAndMultipliedGroupsAreErrors) {
  const Group loop = file_.write("loop", TreeNode()).value();
  ASSERT_OK(loop.create_hard_link("children/0", loop));
  EXPECT_ERROR(file_.read<TreeNode>("loop"), ErrorCode::wrong_type, "within itself");
  Group below = file_.write("0", TreeNode()).value();
  for (int level = 1; level <= 40; ++level) {
    const Group above = file_.write(std::to_string(level), TreeNode()).value();
    for (const char* const name : {"children/0", "children/1"}) ASSERT_OK(above.create_hard_link(name, below));
    below = above;
  }
  EXPECT_EQ(file_.read<TreeNode>("3").value().children[1].children[1].children.size(), 2U);
  EXPECT_ERROR(file_.read<TreeNode>("40"), ErrorCode::limit, "too many times");
}

struct Part {
  Serial serial;
  std::chrono::microseconds age{};
  std::tuple<bool, std::string, std::pair<int, float>> details;
  bool operator==(const Part&) const = default;
};
SLAB5_COMPOUND(Part, serial, age, details);

TEST_F(OwnElements, ServeWhereverAnElementDoes) {
  std::vector<Part> parts;
  parts.reserve(300);
  for (int i = 0; i < 300; ++i) parts.push_back({{i}, 1us * i, {i % 2 == 0, "x", {i, 0.5F}}});
  const Dataset table = file_.write("parts", parts).value();
  EXPECT_EQ(table.read<std::vector<Part>>().value(), parts);
  EXPECT_EQ(table.read_column<std::vector<std::string>>("serial").value()[12], std::string(30, '0') + "12");
  EXPECT_EQ(Value(Serial{5}).as<Serial>().value(), Serial{5});
  ASSERT_OK(file_.write("halves", std::vector<HalfBits>{{0x3C00}, {0xC000}}));
  EXPECT_EQ(file_.read<std::vector<float>>("halves").value(), (std::vector<float>{1, -2}));
  ASSERT_OK(file_.write("words", std::vector<std::string>(300, "none")));
  EXPECT_THROW((void)file_.read<std::vector<Serial>>("words"), std::invalid_argument);
  ASSERT_OK(file_.write("twice", std::vector<std::pair<int, int>>{{1, 2}, {1, 3}}));
  EXPECT_ERROR(file_.read<std::map<int, int>>("twice"), ErrorCode::invalid_argument, "same key");
  expect_sound();
}

TEST_F(OwnElements, ATimeIsNeverReadInAnotherUnit) {
  using Frames = std::chrono::duration<int, std::ratio<1, 30>>;
  using Seconds = std::chrono::duration<double>;
  ASSERT_OK(file_.write("ms", 1500ms));
  ASSERT_OK(file_.write("frames", Frames(3)));
  ASSERT_OK(file_.write("seconds", Seconds(1.5)));
  ASSERT_OK(file_.write("float_ms", std::chrono::duration<double, std::milli>(2)));
  ASSERT_OK(file_.write("count", std::int16_t{-7}));
  EXPECT_EQ(file_.read<std::chrono::milliseconds>("ms").value().count(), 1500);
  EXPECT_EQ(file_.read<Frames>("frames").value().count(), 3);
  EXPECT_EQ(file_.read<double>("seconds").value(), 1.5);
  EXPECT_ERROR(file_.read<std::chrono::seconds>("count"), ErrorCode::wrong_type, "int16");
  EXPECT_ERROR(file_.read<std::chrono::seconds>("ms"), ErrorCode::wrong_type, "m8[ms]");
  EXPECT_ERROR(file_.read<std::chrono::sys_time<std::chrono::milliseconds>>("ms"), ErrorCode::wrong_type, "M8[ms]");
  for (const char* const name : {"ms", "frames", "float_ms"}) EXPECT_FALSE(file_.read<Seconds>(name)) << name;
  for (const char* const name : {"frames", "seconds"})
    EXPECT_FALSE(file_.read<std::chrono::milliseconds>(name)) << name;
  const auto now = std::chrono::steady_clock::now();
  ASSERT_OK(file_.set_attribute("now", now));
  EXPECT_TRUE(file_.attribute<std::chrono::steady_clock::time_point>("now").value() == now);
}

enum class Tide : std::int16_t { low = -300, high = 7 };
SLAB5_ENUM(Tide, high, low);

TEST_F(OwnElements, AnEnumerationReadsAsItsName) {
  std::vector<Tide> tides(1000, Tide::low);
  tides[999] = Tide::high;
  const Dataset dataset = file_.write("tides", tides).value();
  std::vector<std::string> names(1000, "low");
  names[999] = "high";
  EXPECT_EQ(dataset.read<std::vector<std::string>>().value(), names);
  ASSERT_OK(file_.set_attribute("pair", std::pair(1, Tide::high)));
  EXPECT_EQ((file_.attribute<std::pair<int, std::string>>("pair").value().second), "high");
  const Dataset nameless = file_.create_dataset<Tide>("zero", {}).value();
  EXPECT_ERROR(nameless.read<std::string>(), ErrorCode::out_of_range, "the value 0 has no name");
  EXPECT_EQ(nameless.read<std::string>({}, {.overflow = Overflow::clip}).value(), "");
}

TEST_F(OwnElements, AWrongTypeIsNamedBeforeAWrongShape) {
  const Dataset numbers = file_.write("numbers", std::vector{1, 2, 3}).value();
  ASSERT_OK(file_.set_attribute("words", std::array{"a", "b"}));
  // A big-endian host names its byte order between these two.
  EXPECT_ERROR(numbers.read<std::string>(), ErrorCode::wrong_type, "cannot convert int32 ");
  EXPECT_ERROR(numbers.read<std::string>(), ErrorCode::wrong_type, " to string");
  EXPECT_ERROR(numbers.read<std::vector<std::vector<std::string>>>(), ErrorCode::wrong_type, "int32");
  EXPECT_ERROR(file_.attribute<double>("words"), ErrorCode::wrong_type, "to float64");
  EXPECT_ERROR(numbers.read<double>(), ErrorCode::invalid_argument, "1 element");
}

/// Writes a view of random axes, gaps and directions, and reads it into another like it.
template <class T>
void expect_strided_round_trip(const File& file, std::mt19937& random) {
  Window<T> window{nullptr, {}, {}};
  for (std::size_t left = 1 + random() % 4; left > 0; --left)
    window.shape.push_back(1 + random() % (left > 2 ? 4 : 80));
  std::vector<std::size_t> order;
  for (std::size_t axis = 0; axis < window.shape.rank(); ++axis) order.push_back(axis);
  std::shuffle(order.begin(), order.end(), random);
  window.strides.resize(order.size());
  std::ptrdiff_t size = 1;
  std::ptrdiff_t first = 0;
  for (const std::size_t axis : order) {
    const auto length = static_cast<std::ptrdiff_t>(window.shape[axis]);
    size += random() % 4 == 0 ? 1 : 0;
    window.strides[axis] = random() % 4 == 0 ? -size : size;
    first += window.strides[axis] < 0 ? size * (length - 1) : 0;
    size *= length;
  }
  std::vector<T> source(static_cast<std::size_t>(size));
  for (std::byte& byte : std::as_writable_bytes(std::span(source))) byte = static_cast<std::byte>(1 + random() % 100);
  std::vector<T> expected;
  std::vector<T> touched(source.size());
  for (std::uint64_t number = 0; number < window.shape.element_count(); ++number) {
    std::ptrdiff_t at = first;
    std::uint64_t rest = number;
    for (std::size_t axis = order.size(); axis-- > 0; rest /= window.shape[axis]) {
      at += static_cast<std::ptrdiff_t>(rest % window.shape[axis]) * window.strides[axis];
    }
    expected.push_back(touched[static_cast<std::size_t>(at)] = source[static_cast<std::size_t>(at)]);
  }
  window.first = source.data() + first;
  const Dataset dataset = file.write("window", window, {.replace = true}).value();
  EXPECT_EQ(dataset.shape().value(), window.shape);
  EXPECT_TRUE(dataset.read<std::vector<T>>().value() == expected);
  std::vector<T> target(source.size());
  window.first = target.data() + first;
  ASSERT_OK(dataset.read_into(window));
  EXPECT_TRUE(target == touched);
}

struct ThreeBytes {
  std::uint8_t a, b, c;
  bool operator==(const ThreeBytes&) const = default;
};
SLAB5_COMPOUND(ThreeBytes, a, b, c);

TEST_F(OwnElements, StridedItemsKeepTheirIndexes) {
  std::mt19937 random(1);
  for (int round = 0; round < 25; ++round) {
    expect_strided_round_trip<std::uint8_t>(file_, random);
    expect_strided_round_trip<std::uint64_t>(file_, random);
    expect_strided_round_trip<ThreeBytes>(file_, random);
  }
}

TEST_F(TypeAxes, ASelectionInMemoryTakesWholeElements) {
  using Rows = std::vector<std::array<std::uint8_t, 2>>;
  for (const Datatype& type : {Datatype::of<std::array<int, 2>>(), Datatype::opaque(2).value()}) {
    const Dataset dataset = file_.create_dataset("d", type, {.shape = {2}, .replace = true}).value();
    const Hyperslab ends{.count = {2}, .stride = {2}};
    ASSERT_OK(dataset.write(Rows{{1, 2}, {3, 4}, {5, 6}}, {}, {.memory = ends}));
    EXPECT_EQ(dataset.read<Rows>().value(), (Rows{{1, 2}, {5, 6}}));

    Rows rows(3, {9, 9});
    ASSERT_OK(dataset.read_into(rows, {}, {.memory = Hyperslab{.start = {1, 0}, .count = {2, 2}}}));
    EXPECT_EQ(rows, (Rows{{9, 9}, {1, 2}, {5, 6}}));
    std::vector<std::uint8_t> flat(6, 9);
    ASSERT_OK(dataset.read_into(flat, {}, {.memory = ends}));
    EXPECT_EQ(flat, (std::vector<std::uint8_t>{1, 2, 9, 9, 5, 6}));
    ASSERT_OK(
        dataset.write(flat, Hyperslab{.start = {0}}, {.memory_shape = {1, 3}, .memory = Hyperslab{.start = {0, 1}}}));
    using Nested = std::vector<std::vector<std::uint8_t>>;
    EXPECT_EQ(dataset.read<Nested>({}, {.memory_shape = {3}, .memory = ends}).value(),
              (Nested{{9, 9}, {0, 0}, {5, 6}}));

    EXPECT_ERROR(dataset.read_into(rows, {}, {.memory = Hyperslab{.count = {2, 1}}}), ErrorCode::invalid_argument,
                 "cuts");
    EXPECT_ERROR(dataset.write(Array<std::uint8_t>({2, 3}), {}, {.memory = ends}), ErrorCode::invalid_argument,
                 "end in");
  }
}

}  // namespace
}  // namespace slab5::test
