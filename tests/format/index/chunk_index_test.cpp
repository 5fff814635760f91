// The chunk indexes against a std::map, and the layout message that holds them.
#include "format/index/chunk_index.hpp"

#include <random>

#include "tests/format/index/btree_v1_rules.hpp"
#include "tests/support/by_value.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/row_major.hpp"

namespace slab5::test {
namespace {

using Coordinates = std::vector<std::uint64_t>;
using ChunkMap = std::map<Coordinates, ChunkRecord, RowMajorLess>;

struct IndexCase {
  ChunkIndexKind kind;
  Format format;
  Shape max_shape;
  bool filtered = false;
  Sizes sizes{};
};

class ChunkIndexModel {
 public:
  explicit ChunkIndexModel(const IndexCase& setup)
      : space(setup.format, setup.sizes),
        dataspace_{Shape::filled(setup.max_shape.rank(), 1), setup.max_shape},
        filtered_(setup.filtered) {
    const Shape chunk_shape = Shape::filled(dataspace_.rank(), 2);
    LayoutMessage layout = choose_chunked_layout(setup.format, setup.sizes, dataspace_, chunk_shape, 4, filtered_,
                                                 AllocationTime::incremental)
                               .value();
    EXPECT_EQ(layout.index, setup.kind);
    // Small nodes and pages, so that few chunks make deep structures.
    layout.parameters.page_bits = 6;
    layout.parameters.node_size = 256;
    space.mutable_parameters().chunk_internal_k = 2;
    index = ChunkIndex::open(space, layout, dataspace_, filtered_).value();
  }

  ChunkRecord record(std::uint32_t number) const {
    return filtered_ ? ChunkRecord{{number}, number % 200 + 1, number % 3}
                     : ChunkRecord{{number}, index->layout().chunk_size()};
  }

  void exchange(Coordinates position, const std::vector<ChunkRecord>& records) {
    std::vector<ChunkRecord> found(records.size());
    ASSERT_OK(index->find_run(position, found));
    std::vector<ChunkRecord> replaced = records;
    ASSERT_OK(index->exchange_run(position, replaced));
    ASSERT_TRUE(found == replaced);
    for (std::size_t i = 0; i < records.size(); ++i, ++position.back()) {
      ASSERT_TRUE(std::exchange(chunks_[position], records[i]) == replaced[i]);
      if (!records[i].address.defined()) chunks_.erase(position);
    }
  }

  /// Through the layout message and the checksums.
  void expect_match() {
    space.reload();
    GrowingEncoder out(space.budget(), space.sizes());
    encode_layout(out, index->layout());
    Cursor in(out.finish().value(), space.context(), Structure::object_header, {});
    index = ChunkIndex::open(space, by_value(decode_layout)(in).value(), dataspace_, filtered_).value();
    ChunkMap listed;
    ASSERT_OK(index->for_each([&](ChunkPosition position, const ChunkRecord& stored) -> Result<Step> {
      EXPECT_TRUE(listed.emplace(Coordinates(position.begin(), position.end()), stored).second);
      EXPECT_TRUE(index->find_chunk(position).value() == stored);
      return Step::proceed;
    }));
    ASSERT_TRUE(listed == chunks_);
    if (index->layout().index == ChunkIndexKind::btree_v1 && index->layout().address.defined()) {
      expect_btree_v1_rules(space, index->layout().address, 16 + 8 * dataspace_.rank(), 8);
    }
  }

  void expect_no_leak() {
    ASSERT_OK(index->walk(space.releaser()));
    EXPECT_EQ(space.live_bytes(), 0U);
  }

  MemorySpace space;
  std::unique_ptr<ChunkIndex> index;

 private:
  Dataspace dataspace_;
  bool filtered_;
  ChunkMap chunks_;
};

void edit_chunks_at_random(const IndexCase& setup) {
  SCOPED_TRACE(to_string(setup.max_shape));
  ChunkIndexModel model(setup);
  std::mt19937 random(7);
  for (std::uint32_t step = 0; step < 400 && !testing::Test::HasFailure(); ++step) {
    Coordinates position;
    std::uint64_t extent = 0;
    for (const std::uint64_t size : setup.max_shape) {
      extent = size != unlimited ? divide_up(size, 2) : setup.max_shape.rank() == 1 ? 700 : 25;
      position.push_back(random() % extent);
    }
    std::vector<ChunkRecord> records(1 + random() % std::min<std::uint64_t>(extent - position.back(), 30));
    const bool shrinking = step / 100 % 2 == 1;
    for (ChunkRecord& record : records) {
      if (random() % 20 >= (shrinking ? 20U : 2U)) record = model.record(1 + random() % 9999);
    }
    model.exchange(position, records);
    if (step % 50 == 49) model.expect_match();
  }
  model.expect_no_leak();
}

TEST(ChunkIndex, BTreeV1MatchesAMap) {
  edit_chunks_at_random({ChunkIndexKind::btree_v1, Format::v18, {unlimited}});
  edit_chunks_at_random({ChunkIndexKind::btree_v1, Format::earliest, {5, 7, unlimited}, true, {4, 4}});
  edit_chunks_at_random({ChunkIndexKind::btree_v1, Format::v18, {30}, true});
}

TEST(ChunkIndex, BTreeV2MatchesAMap) {
  edit_chunks_at_random({ChunkIndexKind::btree_v2, Format::v110, {unlimited, unlimited}});
  edit_chunks_at_random({ChunkIndexKind::btree_v2, Format::latest, {9, 3, unlimited}, true, {4, 4}});
}

TEST(ChunkIndex, FixedArrayMatchesAMap) {
  edit_chunks_at_random({ChunkIndexKind::fixed_array, Format::v110, {7, 9}});
  edit_chunks_at_random({ChunkIndexKind::fixed_array, Format::v110, {301, 99}, true});
  edit_chunks_at_random({ChunkIndexKind::fixed_array, Format::latest, {1001}, true, {2, 2}});
}

TEST(ChunkIndex, ExtensibleArrayMatchesAMap) {
  edit_chunks_at_random({ChunkIndexKind::extensible_array, Format::v110, {unlimited}, true});
  edit_chunks_at_random({ChunkIndexKind::extensible_array, Format::v110, {unlimited, 999}});
  edit_chunks_at_random({ChunkIndexKind::extensible_array, Format::latest, {9, 5, unlimited}, true, {4, 8}});
}

TEST(ChunkIndex, ASingleChunkLivesInTheLayoutMessage) {
  MemorySpace space(Format::v110);
  const Dataspace dataspace{{4, 6}, {4, 6}};
  const LayoutMessage layout =
      choose_chunked_layout(Format::v110, {}, dataspace, {4, 6}, 8, true, AllocationTime::incremental).value();
  const auto index = ChunkIndex::open(space, layout, dataspace, true).value();
  ChunkRecord record{{800}, 33, 2};
  EXPECT_ERROR(index->exchange_run(Coordinates{0, 1}, {&record, 1}), ErrorCode::limit);
  ASSERT_OK(index->exchange_run(Coordinates{0, 0}, {&record, 1}));
  EXPECT_FALSE(record.address.defined());
  EXPECT_TRUE(index->find_chunk(Coordinates{0, 0}).value() == (ChunkRecord{{800}, 33, 2}));
  EXPECT_EQ(index->layout().size, 33U);
}

TEST(ChunkIndex, AnImplicitIndexNumbersTheMaximumGrid) {
  MemorySpace space(Format::v110);
  const Dataspace dataspace{{2, 2}, {4, 9}};
  LayoutMessage layout =
      choose_chunked_layout(Format::v110, {}, dataspace, {2, 2}, 1, false, AllocationTime::early).value();
  layout.address = space.allocate(Structure::chunk, 40).value();
  const auto index = ChunkIndex::open(space, layout, dataspace, false).value();
  EXPECT_TRUE(index->find_chunk(Coordinates{1, 2}).value() == (ChunkRecord{layout.address + 28, 4}));
  EXPECT_FALSE(index->find_chunk(Coordinates{0, 5}).value().address.defined());
}

TEST(ChunkIndex, AnAscendingRunCostsLessThanALookupEach) {
  MemorySpace space;
  const Dataspace dataspace{{4096}, {4096}};
  const LayoutMessage layout =
      choose_chunked_layout(Format::v18, {}, dataspace, {1}, 1, false, AllocationTime::late).value();
  const auto index = ChunkIndex::open(space, layout, dataspace, false).value();
  std::vector<ChunkRecord> records(4096, {{8}, 1});
  ASSERT_OK(index->exchange_run(Coordinates{0}, records));
  EXPECT_LT(space.loads(), 300U);
  constexpr std::uint64_t kNodeSize = 2096;
  EXPECT_EQ(space.live_bytes(), 65 * kNodeSize);
}

TEST(ChunkIndex, AHugeSparseGridCostsLittle) {
  constexpr std::uint64_t kFar = std::uint64_t{1} << 25U;
  for (const IndexCase& setup : {IndexCase{ChunkIndexKind::btree_v2, Format::v110, {4 * kFar}},
                                 IndexCase{ChunkIndexKind::btree_v1, Format::v18, {4 * kFar}},
                                 IndexCase{ChunkIndexKind::extensible_array, Format::v110, {unlimited}}}) {
    ChunkIndexModel model(setup);
    model.exchange({kFar}, {model.record(8)});
    model.expect_match();
    EXPECT_LT(model.space.loads(), 5000U);
    EXPECT_LT(model.space.live_bytes(), kMiB);
    model.expect_no_leak();
  }
}

}  // namespace
}  // namespace slab5::test
