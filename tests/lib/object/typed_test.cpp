// C++ values in and out of files. It is built twice: with exceptions and without.
#include <complex>
#include <deque>
#include <list>
#include <slab5/slab5.hpp>

#include "tests/support/check_file.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/scratch_directory.hpp"

namespace typed {

enum class Phase : std::int16_t { solid = -3, liquid = 7, gas = 1000 };
SLAB5_ENUM(Phase, solid, liquid, gas);

enum class Condensed : std::uint8_t { liquid, solid };
SLAB5_ENUM(Condensed, liquid, solid);

struct Point {
  char tag;
  double x;
  float weights[2][3];  // NOLINT(modernize-avoid-c-arrays)
  char name[6];         // NOLINT(modernize-avoid-c-arrays)
};
SLAB5_COMPOUND(Point, tag, x, weights, name);

struct Hit {
  std::int64_t time = 0;
  std::string label;
  bool good = false;
  bool operator==(const Hit&) const = default;
};
SLAB5_COMPOUND(Hit, time, label, good);

struct Event {
  Phase phase = Phase::solid;
  std::complex<float> amplitude;
  std::array<std::string, 2> names;
  std::vector<Hit> hits;
  std::vector<std::vector<int>> tracks;
  std::vector<bool> mask;
  bool operator==(const Event&) const = default;
};
SLAB5_COMPOUND(Event, phase, amplitude, names, hits, tracks, mask);

struct Stamp {
  std::int32_t time = 0;
  std::int32_t not_stored = 42;
};
SLAB5_COMPOUND(Stamp, time);

struct Token {
  explicit Token(int given) : number(given) {}
  int number;
};

struct TokenLast {
  int time = 0;
  Token token{42};
};
SLAB5_COMPOUND(TokenLast, time);

struct TokenFirst {
  Token token{42};
  int time = 0;
};
SLAB5_COMPOUND(TokenFirst, time);

struct DerivedStamp : Stamp {};
SLAB5_COMPOUND(DerivedStamp, time);

struct Name {
  char text[4];  // NOLINT(modernize-avoid-c-arrays)
};
SLAB5_COMPOUND(Name, text);

struct Pointer {
  int id = 0;
  slab5::Reference target;
};
SLAB5_COMPOUND(Pointer, id, target);

struct Matrix {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::vector<double> cells;
};

}  // namespace typed

template <>
struct slab5::Container<typed::Matrix> {
  static constexpr std::size_t rank = 2;
  static Shape shape(const typed::Matrix& matrix) { return {matrix.rows, matrix.columns}; }
  static auto begin(auto& matrix) { return matrix.cells.data(); }
  static void resize(typed::Matrix& matrix, const Shape& shape) {
    matrix.rows = shape[0];
    matrix.columns = shape[1];
    matrix.cells.resize(matrix.rows * matrix.columns);
  }
};

namespace typed {
namespace {

using namespace slab5;
using Ints = std::vector<int>;
using Rows = std::vector<Ints>;
using Strings = std::vector<std::string>;

class Typed : public testing::Test {
 protected:
  void TearDown() override {
    ASSERT_OK(file.close());
    EXPECT_SOUND(path);
  }

  /// Through a dataset and through an attribute.
  template <class T>
  void expect_round_trip(const T& value, const Shape& shape, std::string_view type) {
    const std::string name = "v" + std::to_string(++count);
    const Result<Dataset> dataset = file.write(name, value);
    ASSERT_OK(dataset);
    EXPECT_EQ(to_string(*dataset->shape()), to_string(shape));
    EXPECT_EQ(to_string(*dataset->datatype()), replace_order(type));
    ASSERT_OK(dataset->set_attribute("copy", value));
    for (const Result<T>& read : {file.read<T>(name), dataset->attribute<T>("copy")}) {
      ASSERT_OK(read);
      EXPECT_TRUE(*read == value) << type;
    }
  }

  /// A star stands where a big-endian host names its order.
  static std::string replace_order(std::string_view type) {
    std::string text;
    for (const char c : type)
      text += c != '*' ? std::string(1, c) : native_order == ByteOrder::big ? " big-endian" : "";
    return text;
  }

  test::ScratchDirectory directory;
  std::string path = directory / "typed.h5";
  File file = File::create(path, {.durability = Durability::kill}).value();
  int count = 0;
};

TEST_F(Typed, Elements) {
  expect_round_trip(std::int8_t{-5}, {}, "int8");
  expect_round_trip(~std::uint64_t{0}, {}, "uint64*");
  expect_round_trip(0.1, {}, "float64*");
  expect_round_trip(true, {}, "enum {FALSE, TRUE}");
  expect_round_trip(Phase::gas, {}, "enum {solid, liquid, gas}");
  expect_round_trip(std::complex<double>(1, -2), {}, "{r: float64*, i: float64*}");
  expect_round_trip(std::string("größe"), {}, "string");
  expect_round_trip(std::string(), {}, "string");
  expect_round_trip(std::string(300000, 'x'), {}, "string");
  expect_round_trip(Sequence<int>{1, 2, 3}, {}, "sequence<int32*>");
  ASSERT_OK(file.write("third", 1.0L / 3));
  EXPECT_EQ(*file.read<long double>("third"), 1.0L / 3);
  EXPECT_EQ(*file.read<double>("third"), 1.0 / 3);
}

TEST_F(Typed, Containers) {
  expect_round_trip(Ints{}, {0}, "int32*");
  expect_round_trip(Rows{{1, 2, 3}, {4, 5, 6}}, {2, 3}, "int32*");
  expect_round_trip(std::vector<std::array<float, 2>>{{1, 2}, {3, 4}, {5, 6}}, {3, 2}, "float32*");
  expect_round_trip(std::vector<std::array<float, 2>>{}, {0, 2}, "float32*");
  expect_round_trip(std::vector<std::vector<bool>>{{true, false}, {false, true}}, {2, 2}, "enum {FALSE, TRUE}");
  expect_round_trip(std::list<std::deque<std::string>>{{"a", ""}, {"c", "d"}}, {2, 2}, "string");
  expect_round_trip(std::vector<Sequence<int>>{{1}, {}, {2, 3}}, {3}, "sequence<int32*>");
  expect_round_trip(Array<int>::from({2, 1, 2}, {1, 2, 3, 4}).value(), {2, 1, 2}, "int32*");
  expect_round_trip(Array<std::string>({}, "one"), {}, "string");
  expect_round_trip(Array<bool>({3, 200}, true), {3, 200}, "enum {FALSE, TRUE}");
  EXPECT_ERROR(Array<int>::from({2, 2}, {1, 2, 3}), ErrorCode::invalid_argument, "has 4 elements, not 3");
  EXPECT_ERROR(file.write("negative", Array<int>({-1, 2})), ErrorCode::invalid_argument, "negative");
}

TEST_F(Typed, AContainerOfTheCallers) {
  ASSERT_OK(file.write("stack", std::vector<Matrix>{{1, 2, {1, 2}}, {1, 2, {3, 4}}}));
  const auto stack = file.read<Array<int>>("stack").value();
  EXPECT_EQ(stack.shape(), Shape({2, 1, 2}));
  EXPECT_EQ(stack(1, 0, 0), 3);
  const auto matrix = file.dataset("stack")->read<Matrix>(Hyperslab{.count = {2, 1, 2}}).value();
  EXPECT_EQ(matrix.rows, 2U);
  EXPECT_EQ(matrix.cells, std::vector<double>({1, 2, 3, 4}));
}

TEST_F(Typed, AnythingLikeAStringIsOne) {
  const char* const pointer = "pointer";
  const char unterminated[3] = {'a', 'b', 'c'};  // NOLINT(modernize-avoid-c-arrays)
  ASSERT_OK(file.set_attribute("literal", "counts"));
  ASSERT_OK(file.set_attribute("unterminated", unterminated));
  ASSERT_OK(file.set_attribute("view", std::string_view(pointer, 5)));
  ASSERT_OK(file.set_attribute("pointers", std::array<const char*, 2>{pointer, nullptr}));
  EXPECT_EQ(file.open_attribute("literal")->datatype(), Datatype::variable_string());
  EXPECT_EQ(*file.attribute<std::string>("literal"), "counts");
  EXPECT_EQ(*file.attribute<std::string>("unterminated"), "abc");
  EXPECT_EQ(*file.attribute<std::string>("view"), "point");
  EXPECT_EQ(*file.attribute<Strings>("pointers"), Strings({"pointer", ""}));
  EXPECT_ERROR(file.write("nul", std::string("a\0b", 3)), ErrorCode::out_of_range, "NUL");
}

TEST_F(Typed, ANullStringAttributeReadsAsEmpty) {
  ASSERT_OK(file.set_attribute_elements("TITLE", Dataspace::null(), {Datatype::fixed_string(1).value()}));
  ASSERT_OK(file.set_attribute_elements("number", Dataspace::null(), {Datatype::of<int>()}));
  EXPECT_EQ(file.attribute<std::string>("TITLE").value(), "");
  EXPECT_EQ(file.attribute<Ints>("number").value(), Ints());
  EXPECT_ERROR(file.attribute<int>("number"), ErrorCode::invalid_argument, "the attribute has 0");
}

TEST_F(Typed, FixedStrings) {
  const Datatype four = Datatype::fixed_string(4, StringPadding::space_padded).value();
  const Dataset names = file.write("names", Strings{"ab", "cdef", ""}, {.datatype = four}).value();
  EXPECT_EQ(*names.read<Strings>(), Strings({"ab", "cdef", ""}));
  EXPECT_ERROR(names.write(Strings{"x", "y", "too long"}), ErrorCode::out_of_range, "\"too long\" has 8 bytes");
  EXPECT_EQ(names.read<Strings>()->front(), "ab");
  ASSERT_OK(names.write(Strings{"x", "y", "too long"}, {}, {.overflow = Overflow::clip}));
  EXPECT_EQ(names.read<Strings>()->back(), "too");
}

TEST_F(Typed, OnlyTheLastNulsOfAStringArePadding) {
  const std::span<const std::byte> bytes = std::as_bytes(std::span("a\0b"));
  ASSERT_OK(file.write_elements("padded", {}, {Datatype::fixed_string(4).value(), bytes}));
  ASSERT_OK(
      file.write_elements("ended", {}, {Datatype::fixed_string(4, StringPadding::null_terminated).value(), bytes}));
  EXPECT_EQ(file.read<std::string>("padded").value(), std::string("a\0b", 3));
  EXPECT_EQ(file.read<std::string>("ended").value(), "a");
}

TEST_F(Typed, NestedCompounds) {
  const Event event{Phase::liquid,     {1, 2},       {"a", "b"}, {{1, "x", true}, {2, "", false}},
                    {{1, 2}, {}, {3}}, {true, false}};
  expect_round_trip(std::vector<Event>{event, {}, event}, {3},
                    "{phase: enum {solid, liquid, gas}, amplitude: {r: float32*, i: float32*}, names: string[2], hits: "
                    "sequence<{time: int64*, label: string, good: enum {FALSE, TRUE}}>, tracks: "
                    "sequence<sequence<int32*>>, mask: sequence<enum {FALSE, TRUE}>}");
}

TEST_F(Typed, APlainStructKeepsItsLayoutAndNotItsPadding) {
  const Datatype type = Datatype::of<Point>();
  EXPECT_EQ(type.size(), sizeof(Point));
  EXPECT_EQ(type.members()[1].offset, offsetof(Point, x));
  EXPECT_EQ(type.members()[2].type.array_shape(), Shape({2, 3}));
  Point point{};
  std::memset(&point, 0xEE, sizeof point);
  point.weights[1][2] = 5;
  std::memcpy(point.name, "alpha", sizeof point.name);
  const Dataset dataset = file.write("point", point).value();
  std::array<std::byte, sizeof(Point)> stored{};
  ASSERT_OK(dataset.read_elements({type, stored}));
  EXPECT_EQ(stored[0], std::byte{0xEE});
  EXPECT_EQ(stored[1], std::byte{0});
  EXPECT_EQ(dataset.read<Point>()->weights[1][2], 5);
  EXPECT_EQ(*dataset.read_column<std::string>("name"), "alpha");
}

TEST_F(Typed, WhatFollowsATerminatorIsNotWritten) {
  const std::array<Name, 2> names{Name{{'a', '\0', 'x', 'x'}}, Name{{'f', 'u', 'l', 'l'}}};
  const Dataset dataset = file.write("names", names).value();
  std::string stored(sizeof names, '?');
  ASSERT_OK(dataset.read_elements({dataset.datatype().value(), std::as_writable_bytes(std::span(stored))}));
  EXPECT_EQ(stored, std::string("a\0\0\0full", sizeof names));
}

TEST_F(Typed, MembersThatAreNotNamedAreLeftAlone) {
  const Dataset stamp = file.write("stamp", Stamp{7}).value();
  EXPECT_EQ(stamp.read<TokenLast>()->token.number, 42);
  EXPECT_EQ(stamp.read<TokenFirst>()->token.number, 42);
  EXPECT_EQ(stamp.read<DerivedStamp>()->not_stored, 42);
  EXPECT_EQ(stamp.read<DerivedStamp>()->time, 7);
}

TEST_F(Typed, MembersGoByName) {
  const Dataset hits = file.write("hits", std::vector<Hit>{{1, "a", true}, {2, "b", false}}).value();
  const auto stamps = hits.read<std::vector<Stamp>>().value();
  EXPECT_EQ(stamps[1].time, 2);
  EXPECT_EQ(stamps[1].not_stored, 42);
  ASSERT_OK(hits.write(Stamp{9}, Hyperslab{.start = {1}}));
  ASSERT_OK(hits.write_column("label", Strings{"c", "d"}));
  EXPECT_EQ(*hits.read<std::vector<Hit>>(), (std::vector<Hit>{{1, "c", true}, {9, "d", false}}));
  EXPECT_EQ(*hits.read_column<std::vector<double>>("time"), std::vector<double>({1, 9}));
  EXPECT_ERROR(hits.read_column<Ints>("energy"), ErrorCode::not_found, "no member \"energy\"");
  EXPECT_ERROR(hits.write_column("energy", Ints{1, 2}), ErrorCode::not_found, "no member \"energy\"");
  EXPECT_ERROR(hits.read_column<Ints>("label"), ErrorCode::wrong_type, "member \"label\": cannot convert string");
}

TEST_F(Typed, EnumsGoByName) {
  const Dataset phases = file.write("phases", std::vector{Phase::solid, Phase::liquid, Phase::gas}).value();
  EXPECT_EQ(*phases.read<Ints>(), Ints({-3, 7, 1000}));
  EXPECT_EQ(*phases.read<std::vector<Condensed>>(Hyperslab{.count = {2}}),
            std::vector({Condensed::solid, Condensed::liquid}));
  EXPECT_ERROR(phases.read<std::vector<Condensed>>(), ErrorCode::not_found, "no name \"gas\"");
  EXPECT_ERROR(phases.write(Ints{7, 7, 7}), ErrorCode::wrong_type);
}

TEST_F(Typed, RaggedRowsNeedSequence) {
  const Rows ragged{{1, 2}, {3}, {}};
  EXPECT_ERROR(file.write("rows", ragged), ErrorCode::invalid_argument, "typed.h5: /rows: the containers are ragged");
  const Dataset rows = file.write("rows", Sequence(ragged)).value();
  EXPECT_EQ(*rows.shape(), Shape{3});
  EXPECT_EQ(*rows.read<Rows>(), ragged);
  EXPECT_EQ(rows.read<std::vector<Sequence<double>>>()->front(), Sequence<double>({1, 2}));
}

TEST_F(Typed, ShapesNeverBroadcast) {
  const Dataset grid = file.write("grid", Rows{{1, 2, 3}, {4, 5, 6}}).value();
  EXPECT_EQ(*grid.read<Ints>(), Ints({1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(*grid.read<int>(Hyperslab{.start = {1, 1}}), 5);
  EXPECT_ERROR(grid.read<int>(), ErrorCode::invalid_argument, "1 element, but the selection has 6");
  EXPECT_ERROR(grid.read<std::vector<Rows>>(), ErrorCode::invalid_argument, "3 dimensions, but the shape (2,3) has 2");
  EXPECT_ERROR((grid.read<std::array<int, 5>>()), ErrorCode::invalid_argument, "5 elements, but the selection has 6");
  EXPECT_ERROR((grid.read<std::vector<std::array<int, 2>>>()), ErrorCode::invalid_argument,
               "(2,2), but the selection has (2,3)");
  EXPECT_ERROR(grid.write(Rows{{1, 2}, {3, 4}, {5, 6}}), ErrorCode::invalid_argument, "(3,2), but its place has (2,3)");
  EXPECT_ERROR(grid.write(7), ErrorCode::invalid_argument, "has 6");
  EXPECT_ERROR(file.write("other", Rows{{1, 2}, {3, 4}}, {.shape = {1, 4}}), ErrorCode::invalid_argument, "(1,4)");
  EXPECT_EQ(*file.write("flat", Ints{1, 2, 3, 4}, {.shape = {2, 2}})->read<Rows>(), Rows({{1, 2}, {3, 4}}));

  std::array<int, 6> buffer{};
  const std::span<int> view(buffer);
  ASSERT_OK(grid.read_into(view));
  EXPECT_EQ(buffer[5], 6);
  EXPECT_ERROR(grid.read_into(view.first(4)), ErrorCode::invalid_argument, "4 elements, but the selection has 6");
}

TEST_F(Typed, AppendsSlicesAndBlocks) {
  const Dataset stack = file.create_dataset<int>("stack", {.shape = {0, 2, 2}, .max_shape = {unlimited, 2, 2}}).value();
  ASSERT_OK(stack.append(Ints{1, 2, 3, 4}));
  ASSERT_OK(stack.append(Rows{{5, 6}, {7, 8}}));
  ASSERT_OK(stack.append(Array<int>({2, 2, 2}, 9)));
  EXPECT_ERROR(stack.append(Rows{{1, 2, 3, 4}}), ErrorCode::invalid_argument, "(1,4)");
  EXPECT_ERROR(stack.append(Array<int>({1, 4, 1})), ErrorCode::invalid_argument, "(1,4,1)");
  EXPECT_EQ(*stack.shape(), Shape({4, 2, 2}));
  EXPECT_EQ(*stack.read<Rows>(Hyperslab{.start = {1, 0, 0}, .count = {1, 2, 2}}), Rows({{5, 6}, {7, 8}}));

  const Dataset log = file.create_dataset<Hit>("log", {.shape = {0}, .max_shape = {unlimited}}).value();
  std::vector<Hit> hits;
  for (int i = 0; i < 2000; ++i) ASSERT_OK(log.append(hits.emplace_back(Hit{i, std::to_string(i), i % 3 == 0})));
  EXPECT_EQ(*log.read<std::vector<Hit>>(), hits);
}

TEST_F(Typed, AnArrayTypeIsFurtherAxes) {
  using Triple = std::array<int, 3>;
  const Dataset triples = file.create_dataset<Triple>("triples", {.shape = {0}, .max_shape = {unlimited}}).value();
  ASSERT_OK(triples.append(Triple{1, 2, 3}));
  ASSERT_OK(triples.append(Rows{{4, 5, 6}, {0, 0, 0}}));
  ASSERT_OK(triples.write(Triple{7, 8, 9}, Hyperslab{.start = {2}}));
  const Rows all{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
  EXPECT_EQ(*triples.shape(), Shape{3});
  EXPECT_EQ(*triples.read<Rows>(), all);
  EXPECT_EQ(*file.write("again", all, {.datatype = Datatype::of<Triple>()})->shape(), Shape{3});
}

TEST_F(Typed, AnOpaqueTypeIsAFurtherAxisOfBytes) {
  using Octets = std::vector<std::byte>;
  using Key = std::array<std::byte, 2>;
  const Datatype type = Datatype::opaque(2, "key").value();
  const Octets one{std::byte{1}, std::byte{0}};
  ASSERT_OK(file.set_attribute("key", one, {.datatype = type}));
  EXPECT_TRUE(file.open_attribute("key")->dataspace().is_scalar());
  EXPECT_EQ(file.attribute<Octets>("key").value(), one);

  const Dataset keys = file.write("keys", std::vector<Key>(2), {.max_shape = {unlimited}, .datatype = type}).value();
  ASSERT_OK(keys.append(one));
  ASSERT_OK(keys.write(Key{std::byte{7}, std::byte{8}}, Hyperslab{.start = {1}}));
  EXPECT_EQ(keys.datatype().value(), type);
  EXPECT_EQ(keys.read<Array<std::byte>>()->shape(), Shape({3, 2}));
  EXPECT_EQ(keys.read<std::vector<std::uint8_t>>().value(), std::vector<std::uint8_t>({0, 0, 7, 8, 1, 0}));
  EXPECT_ERROR(keys.read<Ints>(), ErrorCode::wrong_type, "cannot convert opaque");
}

TEST_F(Typed, ANewDatasetClipsOnRequest) {
  const Ints wide{-1, 2, 300};
  for (const Layout layout : {Layout::compact, Layout::contiguous, Layout::chunked}) {
    DatasetOptions options{.datatype = Datatype::of<std::uint8_t>(), .layout = layout};
    EXPECT_ERROR(file.write("narrow", wide, options), ErrorCode::out_of_range, "-1 does not fit uint8");
    options.overflow = Overflow::clip;
    EXPECT_EQ(file.write("narrow", wide, options).value().read<Ints>().value(), Ints({0, 2, 255}));
    EXPECT_ERROR(file.read<std::vector<bool>>("narrow"), ErrorCode::out_of_range, "2 is neither 0 nor 1");
    ASSERT_OK(file.remove("narrow"));
  }
}

TEST_F(Typed, ASelectionInMemoryLeavesTheRest) {
  const Dataset names = file.write("names", Strings{"a", "b"}).value();
  std::vector<Strings> table{{"1", "2"}, {"3", "4"}};
  const TransferOptions column{.memory = Hyperslab{.start = {0, 1}, .count = {2, 1}}};
  ASSERT_OK(names.read_into(table, {}, column));
  EXPECT_EQ(table, (std::vector<Strings>{{"1", "a"}, {"3", "b"}}));
  ASSERT_OK(names.write(table, {}, {.memory = Hyperslab{.count = {1, 2}}}));
  EXPECT_EQ(*names.read<Strings>(), Strings({"1", "a"}));
}

TEST_F(Typed, ReferencesTakeTheOldestFormatThatHoldsThem) {
  const Dataset data = file.write("data", Ints{1, 2, 3}).value();
  ASSERT_OK(data.set_attribute("units", "m"));
  const Reference object = data.reference();
  const Reference region = data.region_reference(Hyperslab{.start = {1}, .block = {2}}).value();
  const Reference attribute = data.attribute_reference("units").value();
  expect_round_trip(std::vector<Reference>{object, {}}, {2}, "object reference");
  expect_round_trip(std::vector<Reference>{{}, region}, {2}, "region reference");
  expect_round_trip(std::vector<Reference>{object, region, {}, attribute}, {4}, "reference");
  ASSERT_OK(file.write("pointer", Pointer{1, region}));
  EXPECT_EQ(file.read<Pointer>("pointer")->target, region);
  EXPECT_ERROR(file.create_dataset<Reference>("objects", {})->write(region), ErrorCode::wrong_type, "a region");
}

TEST_F(Typed, ValuesOwnTheirParts) {
  const Value text = std::string(40, 'x');
  const Value hit = Hit{3, std::string(40, 'y'), true};
  EXPECT_EQ(*text.as<std::string>(), std::string(40, 'x'));
  EXPECT_EQ(hit.as<Hit>()->label, std::string(40, 'y'));
  EXPECT_EQ(hit.as<Stamp>()->time, 3);
  EXPECT_EQ(*Value(-99).as<double>(), -99);
  EXPECT_ERROR(Value(-99).as<unsigned>(), ErrorCode::out_of_range, "-99");
  EXPECT_ERROR(Value().as<int>(), ErrorCode::not_found);

  const Dataset notes = file.create_dataset<std::string>("notes", {.shape = {3}, .chunks = {3}, .fill = "n/a"}).value();
  for (const char* note : {"first", "second"}) ASSERT_OK(notes.write(note, Hyperslab{.start = {1}}));
  ASSERT_OK(notes.write("third", Hyperslab{.start = {2}}));
  EXPECT_EQ(*notes.read<Strings>(), Strings({"n/a", "second", "third"}));
  EXPECT_EQ(*notes.options()->fill.as<std::string>(), "n/a");
}

TEST_F(Typed, AResultIsHeldToItsLimit) {
  ASSERT_OK(file.create_dataset<int>("vast", {.shape = {1ULL << 40U}, .chunks = {16}}));
  ASSERT_OK(file.create_dataset<int>("rows", {.shape = {1ULL << 40U, 0}}));
  EXPECT_ERROR(file.read<Ints>("vast"), ErrorCode::limit);
  EXPECT_ERROR(file.read<Rows>("rows"), ErrorCode::limit);
  EXPECT_TRUE(file.read<Array<int>>("rows")->empty());
}

TEST_F(Typed, VisitorsMayStopOrFail) {
  for (const char* name : {"a/x", "b", "c"}) ASSERT_OK(file.create_group(name));
  Strings seen;
  ASSERT_OK(file.visit([&](std::string_view name, const Object& /*object*/) { seen.emplace_back(name); }));
  EXPECT_EQ(seen, Strings({"a", "a/x", "b", "c"}));
  ASSERT_OK(file.for_each_link([&](const Link& /*link*/) { return ++count == 2 ? Step::stop : Step::proceed; }));
  EXPECT_EQ(count, 2);
  EXPECT_ERROR(file.for_each_link([](const Link& /*link*/) -> Result<void> { return Error(ErrorCode::io, "mine"); }),
               ErrorCode::io, "mine");
}

#ifdef __cpp_exceptions

struct Fussy : std::string {
  void assign(const char* /*characters*/, std::size_t /*size*/) { throw std::range_error("fussy"); }
};

TEST_F(Typed, ExceptionsPassTheLibraryAndLeaveTheFileUsable) {
  const Dataset many = file.write("many", Strings(1000, "x")).value();
  EXPECT_THROW((void)many.read<std::vector<Fussy>>(), std::range_error);
  EXPECT_THROW((void)file.for_each_link([](const Link&) { throw std::range_error("link"); }), std::range_error);
  EXPECT_THROW((void)file.visit([](std::string_view, const Object&) { throw 3; }), int);
  const auto refuse = [](const Elements&) -> Result<void> { throw std::range_error("batch"); };
  EXPECT_THROW((void)many.read_batches(Datatype::variable_string(), refuse), std::range_error);
  EXPECT_THROW(file.dataset("missing").value(), Exception);
  EXPECT_OK(file.remove("many"));
}

#endif

}  // namespace
}  // namespace typed
