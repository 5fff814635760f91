// Selections against a bitmap, and against the bytes that libhdf5 stores for them.
#include "format/header/message/selection.hpp"

#include <numeric>
#include <random>

#include "tests/support/expect.hpp"
#include "tests/support/hex.hpp"

namespace slab5::test {
namespace {

using namespace internal;
using SelectionBitmap = std::vector<bool>;

Hyperslab maybe_empty_hyperslab(std::mt19937& random, const Shape& extent) {
  Hyperslab slab;
  for (const std::uint64_t size : extent) {
    const std::uint64_t start = random() % size;
    const std::uint64_t block = 1 + random() % std::min<std::uint64_t>(size - start, 4);
    const std::uint64_t stride = block + random() % 3;
    slab.start.push_back(start);
    slab.block.push_back(block);
    slab.stride.push_back(stride);
    slab.count.push_back(random() % 16 == 0 ? 0 : 1 + random() % (1 + (size - start - block) / stride));
  }
  return slab;
}

template <class Predicate>
SelectionBitmap bitmap_where(const Shape& extent, Predicate holds_along) {
  SelectionBitmap bits(extent.element_count(), true);
  for (std::size_t index = 0; index < bits.size(); ++index) {
    std::uint64_t rest = index;
    for (std::size_t axis = extent.rank(); axis-- > 0; rest /= extent[axis]) {
      if (!holds_along(axis, rest % extent[axis])) bits[index] = false;
    }
  }
  return bits;
}

SelectionBitmap bitmap_of_hyperslab(const Hyperslab& slab, const Shape& extent) {
  return bitmap_where(extent, [&](std::size_t axis, std::uint64_t at) {
    const std::uint64_t offset = at - slab.start[axis];
    return at >= slab.start[axis] && offset / slab.stride[axis] < slab.count[axis] &&
           offset % slab.stride[axis] < slab.block[axis];
  });
}

SelectionBitmap bitmap_of_blocks(const Selection& selection, const Shape& extent) {
  SelectionBitmap bits(extent.element_count());
  selection.for_each_block([&](const Shape& first, const Shape& last) {
    const auto box = bitmap_where(extent, [&](auto axis, auto at) { return first[axis] <= at && at <= last[axis]; });
    std::transform(bits.begin(), bits.end(), box.begin(), bits.begin(), std::not_equal_to());
    return Step::proceed;
  });
  return bits;
}

Selection selection_from_bitmap(const SelectionBitmap& bits, const Shape& extent, std::mt19937& random) {
  std::vector<std::uint64_t> order(bits.size());
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random);
  std::vector<std::uint64_t> corners;
  for (std::uint64_t index : order) {
    if (!bits[index]) continue;
    Shape point = extent;
    for (std::size_t axis = extent.rank(); axis-- > 0; index /= extent[axis]) point[axis] = index % extent[axis];
    for (int corner = 0; corner < 2; ++corner) corners.insert(corners.end(), point.begin(), point.end());
  }
  return Selection::blocks(extent.rank(), corners);
}

Result<Selection> decoded_selection(Bytes bytes) {
  const DecodeContext context;
  Cursor in(bytes, context, Structure::global_heap, Address{0});
  return decode_selection(in);
}

TEST(Selection, SetOperationsMatchABitmapAndHaveOneForm) {
  std::mt19937 random(5);
  const std::array<Shape, 3> extents{Shape{23}, Shape{9, 8}, Shape{4, 5, 4}};
  for (int round = 0; round < 150; ++round) {
    const Shape& extent = extents[round % 3];
    const Hyperslab first = maybe_empty_hyperslab(random, extent);
    Selection selection = first;
    SelectionBitmap expected = bitmap_of_hyperslab(first, extent);
    for (int step = 0; step < 5; ++step) {
      const Hyperslab one = maybe_empty_hyperslab(random, extent);
      const Hyperslab other = step % 2 == 0 ? one : maybe_empty_hyperslab(random, extent);
      const Selection operand = one | other;
      const SelectionBitmap in_one = bitmap_of_hyperslab(one, extent);
      const SelectionBitmap in_other = bitmap_of_hyperslab(other, extent);
      const auto operation = random() % 4;
      selection = operation == 0 ? selection & operand : operation == 1 ? selection - operand : selection | operand;
      for (std::size_t i = 0; i < expected.size(); ++i) {
        const bool bit = in_one[i] || in_other[i];
        expected[i] = operation == 0 ? expected[i] && bit : operation == 1 ? expected[i] && !bit : expected[i] || bit;
      }
      ASSERT_EQ(bitmap_of_blocks(selection, extent), expected) << round;
      ASSERT_EQ(selection.element_count({extent}).value(), std::count(expected.begin(), expected.end(), true));
    }
    if (selection.element_count({extent}).value() == 0) continue;
    ASSERT_EQ(selection | selection, selection_from_bitmap(expected, extent, random)) << round;
  }
}

TEST(Selection, BoxesAddedOneByOneGiveTheSameFormAsAllAtOnce) {
  std::mt19937 random(6);
  for (const std::size_t rank : {1U, 2U, 3U}) {
    Selection united = Selection::none();
    std::vector<std::uint64_t> corners;
    for (int box = 0; box < 120; ++box) {
      Hyperslab slab;
      for (std::size_t axis = 0; axis < rank; ++axis) {
        slab.start.push_back(random() % (rank == 1 ? 600 : 30));
        slab.count.push_back(1 + random() % 5);
      }
      corners.insert(corners.end(), slab.start.begin(), slab.start.end());
      for (std::size_t axis = 0; axis < rank; ++axis) corners.push_back(slab.start[axis] + slab.count[axis] - 1);
      const Selection before = std::exchange(united, box % 2 == 0 ? united | slab : slab | united);
      ASSERT_EQ(united, Selection::blocks(rank, corners)) << box;
      ASSERT_EQ(united - slab, (before - slab) & united) << box;
    }
  }
}

TEST(Selection, ALongLoopOfUnionsGivesTheSameWheneverItIsLookedAt) {
  constexpr std::uint64_t kBoxes = internal::kFavoursSpeed ? 50000 : 1000;
  std::mt19937 random(8);
  Selection united = Selection::none();
  std::vector<std::uint64_t> corners;
  std::vector<std::pair<Selection, Selection>> earlier;
  for (std::uint64_t box = 1; box <= kBoxes; ++box) {
    const std::uint64_t start = random() % (20 * kBoxes);
    corners.insert(corners.end(), {start, start + 2});
    united = united | Hyperslab{{start}, {3}};
    if (box % 200 == 0 && box <= 800) earlier.emplace_back(united, Selection::blocks(1, corners));
    if (box == 500) {
      EXPECT_EQ(earlier.front().first, earlier.front().second);
    }
    if (box == 700) {
      EXPECT_EQ(united.kind(), Selection::Kind::blocks);
    }
  }
  EXPECT_FALSE((united | Hyperslab{{0, 0}}).check());
  EXPECT_FALSE((united | Selection::points({{1}})).check());
  EXPECT_EQ(united, Selection::blocks(1, corners));
  for (const auto& [kept, expected] : earlier) EXPECT_EQ(kept, expected);
}

TEST(Selection, VastPatternsAreCutWithoutBeingListed) {
  constexpr std::uint64_t kBillion = 1'000'000'000;
  const Hyperslab grid{.count = {kBillion, kBillion}, .stride = {3, 3}, .block = {2, 2}};
  EXPECT_EQ(grid & Hyperslab({.start = {3, 0}, .count = {3 * kBillion, 6}}),
            Selection({.start = {3, 0}, .count = {kBillion - 1, 2}, .stride = {3, 3}, .block = {2, 2}}));
  const Hyperslab window{.start = {3 * kBillion - 5, 1}, .count = {9, 4}};
  EXPECT_EQ((grid & window).element_count({{3 * kBillion, 9}}).value(), 9);
  EXPECT_EQ((window - grid).element_count({{4 * kBillion, 9}}).value(), 27);
}

TEST(Selection, BoxesThatShredEachOtherMeetALimit) {
  std::vector<std::uint64_t> corners;
  for (std::uint64_t at = 0; at < 1200; at += 2) corners.insert(corners.end(), {at, 0, at, 1200, 0, at, 1200, at});
  EXPECT_ERROR(Selection::blocks(2, corners).check(), ErrorCode::limit, "too intricate");
}

TEST(Selection, AllAndNoneTakePart) {
  const Selection box = Hyperslab{.count = {2, 3}};
  EXPECT_EQ(box | Selection::all(), Selection::all());
  EXPECT_EQ(Selection::none() | box, box);
  EXPECT_EQ(Selection::all() & box, box);
  EXPECT_EQ(box - Selection::all(), Selection::none());
  EXPECT_ERROR((Selection::all() - box).check(), ErrorCode::invalid_argument, "extent");
}

TEST(Selection, HasAShape) {
  const Dataspace space{{10, 10}};
  EXPECT_EQ(Selection().shape(space).value(), space.shape);
  EXPECT_EQ(Selection({.count = {2, 0}, .stride = {4, 1}, .block = {3, 1}}).shape(space).value(), Shape({6, 0}));
  EXPECT_EQ(Selection::points({{1, 2}, {1, 2}, {0, 0}}).shape(space).value(), Shape{3});
  EXPECT_EQ(Selection().shape(Dataspace::null()).value(), Shape{0});
}

TEST(Selection, FlawsGiveBothNumbers) {
  const auto count = [](const Selection& selection) { return selection.element_count({{5, 6}}); };
  EXPECT_ERROR(count(Hyperslab{.start = {3, 4}, .count = {2, 3}}), ErrorCode::out_of_range,
               "index 6 along axis 1, but the shape (5,6) has only 6");
  EXPECT_ERROR(count(Selection::points({{0, 0}, {5, 0}})), ErrorCode::out_of_range, "index 5 along axis 0");
  EXPECT_ERROR(count(Hyperslab{.count = {1}}), ErrorCode::invalid_argument, "1 dimension, but the shape (5,6) has 2");
  EXPECT_ERROR(count(Hyperslab{.start = {0, 0}, .count = {1}}), ErrorCode::invalid_argument, "count has 1 dimension");
  EXPECT_ERROR(count(Hyperslab{.start = {-1, 0}}), ErrorCode::invalid_argument, "negative");
  EXPECT_ERROR(count(Hyperslab{.count = {2, 1}, .block = {2, 1}}), ErrorCode::invalid_argument, "overlap");
  EXPECT_ERROR(count(Hyperslab{.start = {unlimited - 1, 0}, .count = {9, 1}}), ErrorCode::out_of_range, "2^64");
  EXPECT_ERROR(count(Hyperslab{.count = {unlimited, 1}}), ErrorCode::out_of_range, "unlimited");
  EXPECT_ERROR(count(Selection::points({{0, 0}, {1}})), ErrorCode::invalid_argument, "1 coordinates");
  EXPECT_ERROR(count(Hyperslab{.count = {1}} | Hyperslab{.count = {1, 1}}), ErrorCode::invalid_argument, "one of 2");
}

struct StoredSelection {
  Selection selection;
  Format format;
  std::string_view hex;
};

/// As H5Sencode2 of libhdf5 2.2.0 gives them.
std::vector<StoredSelection> stored_selections() {
  const Selection points = Selection::points({{3, 1}, {0, 2}});
  const Selection strided = Hyperslab{.start = {1}, .count = {4}, .stride = {3}, .block = {2}};
  const Selection endless = Hyperslab{.start = {1}, .count = {unlimited}, .stride = {3}, .block = {2}};
  const Selection irregular = Selection::blocks(1, {0, 1, 5, 9});
  return {
      {Selection::all(), Format::earliest, "03000000 01000000 00000000 00000000"},
      {Selection::none(), Format::latest, "00000000 01000000 00000000 00000000"},
      {points, Format::v110,
       "01000000 01000000 00000000 18000000 02000000 02000000 03000000 01000000 00000000 02000000"},
      {points, Format::latest, "01000000 02000000 02020000 00020003 00010000 000200"},
      {strided, Format::earliest,
       "02000000 01000000 00000000 28000000 01000000 04000000 01000000 02000000 04000000 05000000 07000000 08000000 "
       "0a000000 0b000000"},
      {strided, Format::v110,
       "02000000 02000000 01240000 00010000 00010000 00000000 00030000 00000000 00040000 00000000 00020000 00000000 "
       "00"},
      {strided, Format::latest, "02000000 03000000 01020100 00000100 03000400 0200"},
      {endless, Format::earliest,
       "02000000 02000000 01240000 00010000 00010000 00000000 00030000 00000000 00ffffff ffffffff ff020000 00000000 "
       "00"},
      {endless, Format::latest, "02000000 03000000 01020100 00000100 0300ffff 0200"},
      {irregular, Format::v110,
       "02000000 01000000 00000000 18000000 01000000 02000000 00000000 01000000 05000000 09000000"},
      {irregular, Format::latest, "02000000 03000000 00020100 00000200 00000100 05000900"},
  };
}

TEST(Selection, DecodesEveryVersion) {
  for (const StoredSelection& stored : stored_selections()) {
    const std::vector<std::byte> bytes = from_hex(stored.hex);
    EXPECT_EQ(decoded_selection(bytes).value(), stored.selection) << stored.hex;
    for (std::size_t size = 0; size < bytes.size(); ++size) {
      EXPECT_ERROR(decoded_selection(Bytes(bytes).first(size)), ErrorCode::damaged);
    }
  }
  EXPECT_ERROR(decoded_selection(from_hex("02000000 03000000 00 02 01000000 0100 0500 0400")), ErrorCode::damaged,
               "from 5 to 4");
  EXPECT_ERROR(decoded_selection(from_hex("01000000 02000000 08 01000000 ffffffffffffff7f")), ErrorCode::damaged,
               "longer");
}

#if SLAB5_WRITE
TEST(Selection, EncodesAsLibhdf5Does) {
  Budget budget(kMiB);
  for (const StoredSelection& stored : stored_selections()) {
    GrowingEncoder out(budget, {});
    encode_selection(out, stored.selection, stored.format);
    const Bytes bytes = out.finish().value();
    EXPECT_EQ(std::vector(bytes.begin(), bytes.end()), from_hex(stored.hex)) << stored.hex;
  }
}

TEST(Selection, LargeNumbersGetAVersionThatHoldsThem) {
  constexpr std::uint64_t kFar = std::uint64_t{1} << 40U;
  Budget budget(kMiB);
  for (const Selection& selection :
       {Selection::points({{kFar}}), Selection::blocks(1, {0, 0, kFar, kFar + 1}),
        Selection({.start = {1}, .count = {kFar}, .stride = {2}}), Selection({.start = {0}, .block = {65535}})}) {
    for (const Format format : {Format::earliest, Format::v110, Format::latest}) {
      GrowingEncoder out(budget, {});
      encode_selection(out, selection, format);
      EXPECT_EQ(decoded_selection(out.finish().value()).value(), selection);
    }
  }
}
#endif

}  // namespace
}  // namespace slab5::test
