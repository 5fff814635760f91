// Regions, their partitions and their placements name the elements that a plain loop does.
#include <set>

#include "lib/select/partition.hpp"
#include "lib/select/placement.hpp"
#include "lib/select/rectangle.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/random_selection.hpp"
#include "tests/support/row_major.hpp"

namespace slab5::internal {
namespace {

using test::between;
using OffsetList = std::vector<std::uint64_t>;

/// A visitor of runs that calls `visit(offset, ordinal)` for each element.
template <class Visitor>
auto by_element(Visitor visit) {
  return [visit](const Runs& runs) {
    for (std::uint64_t run = 0; run < runs.count; ++run) {
      for (std::uint64_t at = 0; at < runs.length; ++at) visit(runs.at(run).offset + at, runs.at(run).ordinal + at);
    }
    return Result<void>();
  };
}

/// Runs `check(random, extent, offsets, region)` on many selections.
template <class Check>
void for_random_regions(Check check) {
  for (unsigned seed = 0; seed < 600 && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const Shape extent = test::random_shape(random, 600);
    const test::KnownSelection known = test::random_selection(random, extent);
    check(random, extent, known.offsets, Region::select(known.selection, {extent}).value());
  }
}

TEST(Region, WalksItsElementsInOrder) {
  for_random_regions([](std::mt19937&, const Shape&, const OffsetList& expected, const Region& region) {
    OffsetList found;
    ASSERT_OK(region.for_each(by_element([&](std::uint64_t offset, std::uint64_t ordinal) {
      EXPECT_EQ(ordinal, found.size());
      found.push_back(offset);
    })));
    EXPECT_EQ(found, expected);
    EXPECT_EQ(region.size(), expected.size());
    if (!region.is_pattern()) return;
    EXPECT_EQ(region.hull().offset, expected.front());
    EXPECT_EQ(region.hull().length, expected.back() - expected.front() + 1);
    EXPECT_EQ(region.single_run().has_value(), region.hull().length == expected.size());
  });
}

TEST(Rectangle, HasTheElementsOfItsRegionAlsoInTiles) {
  int rectangles = 0;
  for (unsigned seed = 0; seed < 2000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const Shape extent = test::random_shape(random, 600);
    const test::KnownSelection known = test::random_selection(random, extent);
    const std::optional<Rectangle> rectangle = Rectangle::select(known.selection, extent);
    if (!rectangle) continue;
    ++rectangles;
    OffsetList found(rectangle->size(), unlimited);
    ASSERT_OK(by_element([&](std::uint64_t offset, std::uint64_t ordinal) { found.at(ordinal) = offset; })(
        rectangle->runs_in(extent)));
    EXPECT_EQ(found, known.offsets);

    Shape tile = extent;
    for (std::uint64_t& length : tile) length = between(random, 1, length + 1);
    found.assign(found.size(), unlimited);
    EXPECT_TRUE(rectangle->for_each_tile(tile, [&](std::span<const std::uint64_t> position, const Runs& runs) {
      return by_element([&](std::uint64_t offset, std::uint64_t ordinal) {
               const Shape within = test::coordinates_of(offset, tile);
               found.at(ordinal) = 0;
               for (std::size_t axis = 0; axis < tile.rank(); ++axis) {
                 found[ordinal] = found[ordinal] * extent[axis] + position[axis] * tile[axis] + within[axis];
               }
             })(runs)
          .has_value();
    }));
    EXPECT_EQ(found, known.offsets);
  }
  EXPECT_GT(rectangles, 100);
}

TEST(Placement, FindsAnyStretchOfOrdinals) {
  for_random_regions([](std::mt19937& random, const Shape&, const OffsetList& expected, const Region& region) {
    Budget budget(kMiB);
    const Placement placement = Placement::make(region, budget).value();
    const std::uint64_t first = between(random, 0, expected.size() - 1);
    const std::uint64_t count = between(random, 1, expected.size() - first);
    std::uint64_t next = first;
    ASSERT_OK(placement.for_each(first, count, by_element([&](std::uint64_t offset, std::uint64_t ordinal) {
                                   ASSERT_EQ(ordinal, next++);
                                   EXPECT_EQ(offset, expected.at(ordinal));
                                 })));
    EXPECT_EQ(next, first + count);
  });
}

/// Splits a region, and its parts again while there are more tile shapes. Calls `visit(coordinates, ordinal)`.
void split_by(std::span<const Shape> tiles, const Region& region, Budget& budget, const Shape& corner,
              FunctionRef<void(const Shape&, std::uint64_t)> visit) {
  if (tiles.empty()) {
    ASSERT_OK(region.for_each(by_element([&](std::uint64_t offset, std::uint64_t ordinal) {
      Shape point = test::coordinates_of(offset, region.extent());
      for (std::size_t axis = 0; axis < point.rank(); ++axis) point[axis] += corner[axis];
      visit(point, ordinal);
    })));
    return;
  }
  ASSERT_OK(Partition::split(region, tiles[0], budget, [&](const Partition& partition) {
    OffsetList last;
    for (std::uint64_t index = 0; index < partition.size(); ++index) {
      Shape position = corner;
      if (!partition.locate(index, position)) continue;
      EXPECT_PRED2(test::RowMajorLess(), last, OffsetList(position.begin(), position.end()));
      last.assign(position.begin(), position.end());
      const Region part = partition.part(index, position);
      EXPECT_FALSE(part.empty());
      for (std::size_t axis = 0; axis < corner.rank(); ++axis) {
        position[axis] = corner[axis] + position[axis] * tiles[0][axis];
      }
      split_by(tiles.subspan(1), part, budget, position, visit);
    }
    return Result<void>();
  }));
}

TEST(Partition, GivesEachElementOnceAlsoWhenPartsAreSplitAgain) {
  for_random_regions([](std::mt19937& random, const Shape& extent, const OffsetList& expected, const Region& region) {
    Budget budget(random() % 2 == 0 ? 32 * kKiB : kMiB);
    const Shape outer = test::random_tile(random, extent);
    const std::array tiles{outer, test::random_tile(random, outer)};
    std::set<std::uint64_t> seen;
    split_by(tiles, region, budget, Shape::filled(extent.rank(), 0), [&](const Shape& point, std::uint64_t ordinal) {
      EXPECT_TRUE(seen.insert(ordinal).second);
      EXPECT_EQ(point, test::coordinates_of(expected.at(ordinal), extent));
    });
    EXPECT_EQ(seen.size(), expected.size());
  });
}

TEST(Partition, ListsColumnsOnceForEachTileAndNotForEachRow) {
  if (!kFavoursSpeed) GTEST_SKIP();
  constexpr std::uint64_t kRows = std::uint64_t{1} << 40U;
  const Selection columns = Selection::blocks(2, {0, 1, kRows - 1, 1, 0, 5, kRows - 1, 7});
  const Shape tile{kRows / 2, 6};
  Budget budget(kMiB);
  OffsetList sizes;
  ASSERT_OK(Partition::split(Region::select(columns, {{kRows, 10}}).value(), tile, budget, [&](const Partition& parts) {
    Shape position = tile;
    for (std::uint64_t index = 0; index < parts.size(); ++index) {
      if (parts.locate(index, position)) sizes.push_back(parts.part(index, position).size());
    }
    return Result<void>();
  }));
  EXPECT_EQ(sizes, OffsetList(4, kRows));
}

TEST(Partition, PassesOverTilesThatAStrideSkips) {
  constexpr std::uint64_t kFar = std::uint64_t{1} << 60U;
  const Selection two = Hyperslab{.start = {3}, .count = {2}, .stride = {kFar}};
  Budget budget(kMiB);
  ASSERT_OK(Partition::split(Region::select(two, {{2 * kFar}}).value(), {4}, budget, [&](const Partition& partition) {
    Shape position{0};
    EXPECT_EQ(partition.size(), 2U);
    EXPECT_TRUE(partition.locate(1, position));
    EXPECT_EQ(position[0], kFar / 4);
    return Result<void>();
  }));
}

}  // namespace
}  // namespace slab5::internal
