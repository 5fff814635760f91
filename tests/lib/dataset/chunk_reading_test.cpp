// Chunks as other writers leave them, and reads through a driver that takes batches.
#include <slab5/copy.hpp>
#include <slab5/drivers.hpp>
#include <slab5/slab5.hpp>

#include "tests/support/check_file.hpp"
#include "tests/support/counting.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/recording_disk.hpp"

namespace slab5 {
namespace {

using test::counting;
using Integers = std::vector<std::int32_t>;

/// Little-endian fields of four bytes.
std::vector<std::byte> fields(const Integers& values) {
  std::vector<std::byte> bytes;
  for (const std::int32_t value : values) {
    for (unsigned shift = 0; shift < 32; shift += 8) bytes.push_back(static_cast<std::byte>(value >> shift));
  }
  return bytes;
}

/// The parameter says whether the chunks have a filter. The oldest format has no checksums, so it can be patched.
class OddChunks : public testing::TestWithParam<bool> {
 protected:
  Dataset make(const Shape& shape, const Shape& chunks) {
    DatasetOptions settings{.shape = shape,
                            .max_shape = Shape::filled(shape.rank(), unlimited),
                            .chunks = chunks,
                            .fill = -1,
                            .datatype = Datatype::signed_integer({4, ByteOrder::little}).value()};
    if (GetParam()) settings.filters = {shuffle()};
    return file.write("d", counting(shape.element_count()), settings).value();
  }
  /// Replaces the last place in the file that has these fields.
  void patch(const Integers& from, const Integers& to) {
    ASSERT_OK(file.close());
    test::Disk files = disk->files();
    std::vector<std::byte>& image = files.at("o.h5");
    const std::vector<std::byte> old = fields(from);
    const std::vector<std::byte> replacement = fields(to);
    const auto place = std::find_end(image.begin(), image.end(), old.begin(), old.end());
    ASSERT_NE(place, image.end());
    std::copy(replacement.begin(), replacement.end(), place);
    disk = std::make_shared<test::RecordingDisk>(files);
    reopen();
  }
  /// Stores only these elements for the chunk at `row`, and at 0 along any other axis.
  void cut(const Dataset& dataset, std::int32_t row, const Integers& elements) {
    const Shape chunk = dataset.options()->chunks;
    Shape offset = Shape::filled(chunk.rank(), 0);
    offset[0] = static_cast<std::uint64_t>(row);
    if (GetParam()) {
      ASSERT_OK(dataset.write_chunk(offset, fields(elements), 1));
      return reopen();
    }
    // A key of the B-tree starts with the chunk's size, its filter mask and its offset.
    patch({static_cast<std::int32_t>(4 * chunk.element_count()), 0, row, 0},
          {static_cast<std::int32_t>(4 * elements.size())});
  }
  void reopen() {
    ASSERT_OK(file.close());
    file = File::open("o.h5", {.mode = Mode::read_write, .driver = disk}).value();
  }
  void expect_after_reopening(const Integers& values) {
    ASSERT_OK(file.close());
    EXPECT_SOUND("o.h5", {.driver = disk});
    reopen();
    EXPECT_EQ(file.read<Integers>("d").value(), values);
  }

  std::shared_ptr<test::RecordingDisk> disk = std::make_shared<test::RecordingDisk>();
  File file = File::create("o.h5", {.format = Format::earliest, .driver = disk}).value();
};

INSTANTIATE_TEST_SUITE_P(Filtered, OddChunks, testing::Bool());

TEST_P(OddChunks, ALastChunkCutToTheExtentIsReadCopiedAndAppendedTo) {
  cut(make({7}, {5}), 5, {5, 6});
  expect_after_reopening(counting(7));
  const File other = File::create(std::make_shared<MemoryDriver>(), {.format = Format::latest}).value();
  ASSERT_OK(copy_object(file.dataset("d").value(), other, "copy"));
  EXPECT_EQ(other.read<Integers>("copy").value(), counting(7));
  ASSERT_OK(file.dataset("d")->append(7));
  expect_after_reopening(counting(8));
}

TEST_P(OddChunks, ACutChunkIsOverwrittenWithinItsOwnSpace) {
  cut(make({7}, {5}), 5, {5, 6});
  ASSERT_OK(file.dataset("d")->write(60, Hyperslab{.start = {6}}));
  EXPECT_EQ(file.dataset("d")->chunks()->back().size, 20U);
  expect_after_reopening({0, 1, 2, 3, 4, 5, 60});
}

TEST_P(OddChunks, CutRowsAreCompletedWhenTheDatasetGrows) {
  cut(make({4, 2}, {3, 2}), 3, {6, 7});
  expect_after_reopening(counting(8));
  ASSERT_OK(file.dataset("d")->resize({5, 2}));
  expect_after_reopening({0, 1, 2, 3, 4, 5, 6, 7, -1, -1});
}

TEST_P(OddChunks, AChunkThatLacksElementsOfTheExtentIsDamaged) {
  // As many elements as lie within the extent, but at their places in a whole chunk they would need six.
  cut(make({5, 2}, {3, 4}), 3, {6, 7, 8, 9});
  EXPECT_ERROR(file.read<Integers>("d"), ErrorCode::damaged, "chunk (3,0) decodes to 16 bytes, not 48");
}

TEST_P(OddChunks, TheDatatypeOverridesTheLayoutsElementSize) {
  make({30, 20}, {13, 17});
  patch({13, 17, 4}, {13, 17, 2});
  EXPECT_EQ(file.read<Integers>("d").value(), counting(600));
  ASSERT_OK(file.dataset("d")->append(counting(400, 600)));
  expect_after_reopening(counting(1000));
}

/// Stands for a distant store. It serves each batch backwards.
class BatchingDriver final : public Driver {
 public:
  explicit BatchingDriver(std::shared_ptr<Driver> inner) : inner_(std::move(inner)) {}

  Result<void> read(std::uint64_t offset, std::span<std::byte> target) override { return inner_->read(offset, target); }
  Result<void> read_batch(std::span<const ReadRequest> requests, Arrival arrived) override {
    batches.push_back(requests.size());
    for (std::size_t index = requests.size(); index-- > 0;) {
      if (fails) return Error(ErrorCode::io, "the connection broke");
      bytes += requests[index].target.size();
      SLAB5_TRY(read(requests[index].offset, requests[index].target));
      SLAB5_TRY(arrived(index));
    }
    return {};
  }
  Result<std::uint64_t> size() override { return inner_->size(); }
  [[nodiscard]] DriverCosts costs() const override { return {.bytes_per_request = 16 << 10, .requests_in_flight = 8}; }
  [[nodiscard]] bool reads_concurrently() const override { return true; }

  /// The number of requests in each.
  std::vector<std::size_t> batches;
  std::size_t bytes = 0;
  bool fails = false;

 private:
  std::shared_ptr<Driver> inner_;
};

TEST(BatchedReads, AskForAllChunksAtOnceAndMergeNearRanges) {
  if (!internal::kFavoursSpeed) GTEST_SKIP();
  const auto memory = std::make_shared<MemoryDriver>();
  const Integers values = counting(200 * 1000);
  const File written = File::create(memory).value();
  ASSERT_OK(written.write("filtered", values, {.shape = {200, 1000}, .chunks = {1, 1000}, .filters = {shuffle()}}));
  ASSERT_OK(written.write("plain", values, {.shape = {200, 1000}, .chunks = {20, 1000}}));
  ASSERT_OK(written.close());
  const auto driver = std::make_shared<BatchingDriver>(memory);
  // A file that is only read would come through the page cache.
  const File file = File::open(driver, {.mode = Mode::read_write, .threads = 1}).value();
  using Sizes = std::vector<std::size_t>;

  EXPECT_EQ(file.read<Integers>("filtered").value(), values);
  EXPECT_EQ(std::exchange(driver->batches, {}), Sizes{4});
  const Hyperslab rows{.start = {3, 0}, .count = {10, 1000}, .stride = {20, 1}};
  for (const char* name : {"filtered", "plain"}) {
    driver->bytes = 0;
    EXPECT_EQ(file.dataset(name)->read<Integers>(rows).value().back(), 183 * 1000 + 999);
    EXPECT_EQ(std::exchange(driver->batches, {}), Sizes{10});
    EXPECT_EQ(driver->bytes, 10 * 4000U);
  }

  const File small = File::open(driver, {.limits = {.memory = 128 << 10}, .threads = 1}).value();
  EXPECT_EQ(small.read<Integers>("filtered").value(), values);
  EXPECT_EQ(small.read<Integers>("plain").value(), values);
  driver->fails = true;
  EXPECT_ERROR(file.read<Integers>("filtered"), ErrorCode::io, "/filtered: chunk (0,0): the connection broke");
}

}  // namespace
}  // namespace slab5
