// Transfers on several threads, and several threads that read at once.
#include <cstring>
#include <numeric>
#include <slab5/slab5.hpp>
#include <thread>

#include "tests/support/check_file.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/recording_disk.hpp"

namespace slab5 {
namespace {

constexpr std::size_t kFrameCount = 16;
constexpr std::size_t kFrameSize = 128 * 256;

std::vector<std::uint32_t> frame_values(std::size_t first, std::size_t count) {
  std::vector<std::uint32_t> values(count * kFrameSize);
  std::iota(values.begin(), values.end(), static_cast<std::uint32_t>(first * kFrameSize));
  return values;
}

std::vector<std::byte> image_of_frames(unsigned threads) {
  const auto driver = std::make_shared<MemoryDriver>();
  const File file = File::create(driver, {.limits = {.memory = 16 << 20}, .threads = threads}).value();
  const Shape shape{kFrameCount, 128, 256};
  const std::vector<std::uint32_t> values = frame_values(0, kFrameCount);
  file.write("contiguous", values, {.shape = shape}).value();
  file.write("plain", values, {.shape = shape, .chunks = {5, 50, 60}}).value();
  const Dataset filtered =
      file.write("filtered", values, {.shape = shape, .chunks = {5, 50, 60}, .filters = {shuffle()}}).value();
  const DatasetOptions growing{.shape = {0, 128, 256}, .max_shape = {unlimited, 128, 256}, .filters = {shuffle()}};
  const Dataset appended = file.create_dataset<std::uint32_t>("appended", growing).value();
  for (std::size_t frame = 0; frame < kFrameCount; ++frame) {
    const Hyperslab slab{.start = {frame, 0, 0}, .count = {1, 128, 256}};
    const auto one = filtered.read<std::vector<std::uint32_t>>(slab).value();
    appended.append(one).value();
    if (frame % 7 == 0) filtered.write(one, slab).value();
  }
  file.close().value();
  EXPECT_SOUND(driver->view());
  return {driver->view().begin(), driver->view().end()};
}

TEST(TransferThreads, TheBytesDoNotDependOnTheirNumber) { EXPECT_TRUE(image_of_frames(1) == image_of_frames(4)); }

/// Leaves the bytes as they are, and takes long for every fifth frame, so that later ones overtake it.
class UnevenCodec final : public Codec {
 public:
  static constexpr FilterId kId{302};

  [[nodiscard]] FilterId id() const override { return kId; }
  Output decode(CodecCall& call) const override { return call.input; }
  Output encode(CodecCall& call) const override {
    std::uint32_t first = 0;
    std::memcpy(&first, call.input.data(), sizeof first);
    if (first / kFrameSize % 5 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    return call.input;
  }
};

TEST(TransferThreads, ChunksLieInOrderHoweverTheyAreSharedOut) {
  const std::vector<std::uint32_t> values = frame_values(0, 2 * kFrameCount);
  const auto image = [&](unsigned threads) {
    const auto driver = std::make_shared<MemoryDriver>();
    const File file =
        File::create(driver,
                     {.limits = {.memory = 24 << 20}, .threads = threads, .codecs = {std::make_shared<UnevenCodec>()}})
            .value();
    const auto write = [&](const char* name, std::uint64_t chunk, const Filter& filter) {
      const Dataset dataset = file.write(name, values, {.chunks = {chunk}, .filters = {filter}}).value();
      EXPECT_TRUE(dataset.read<std::vector<std::uint32_t>>().value() == values) << name;
    };
    write("uneven", kFrameSize, {.id = UnevenCodec::kId});
    if (const Result<Filter> filter = make_filter("deflate", 1)) write("in pieces", values.size(), *filter);
    file.close().value();
    return std::vector<std::byte>(driver->view().begin(), driver->view().end());
  };
  EXPECT_TRUE(image(1) == image(4));
}

TEST(TransferThreads, ReadersShareTheCache) {
  const std::vector<std::byte> image = image_of_frames(2);
  const File file = File::open_image(image, {.limits = {.memory = 8 << 20}, .threads = 3}).value();
  const auto read_all_ways = [&] {
    for (const char* name : {"appended", "filtered", "plain", "contiguous"}) {
      const Dataset dataset = file.dataset(name).value();
      EXPECT_TRUE(dataset.read<std::vector<std::uint32_t>>().value() == frame_values(0, kFrameCount)) << name;
      for (std::size_t frame = 0; frame < kFrameCount; ++frame) {
        const Hyperslab slab{.start = {frame, 0, 0}, .count = {1, 128, 256}};
        EXPECT_TRUE(dataset.read<std::vector<std::uint32_t>>(slab).value() == frame_values(frame, 1)) << name;
      }
    }
  };
  read_all_ways();
#if SLAB5_THREADS
  const std::array readers{std::jthread(read_all_ways), std::jthread(read_all_ways), std::jthread(read_all_ways)};
#endif
}

TEST(ReadAhead, DoesNotDecodeAWholeDatasetOfTinyChunks) {
  const auto disk = std::make_shared<test::RecordingDisk>();
  const DatasetOptions options{.chunks = {4}, .filters = {shuffle()}};
  ASSERT_OK(File::create("f", {.driver = disk})->write("d", frame_values(0, 4), options));
  const Dataset dataset = File::open("f", {.driver = disk, .threads = 2})->dataset("d").value();
  const std::size_t reads = disk->reads();
  for (const std::uint32_t start : {0, 4, 8})
    EXPECT_EQ(*dataset.read<std::uint32_t>(Hyperslab{.start = {start}}), start);
  EXPECT_LT(disk->reads() - reads, 8U);
}

#if SLAB5_THREADS
TEST(ReadAhead, LeavesTheChunksToThreadsThatShareThemOut) {
  constexpr std::uint32_t kChunk = 1 << 16;
  const auto disk = std::make_shared<test::RecordingDisk>();
  const DatasetOptions options{.chunks = {kChunk}, .filters = {shuffle()}};
  ASSERT_OK(File::create("f", {.driver = disk})->write("d", std::vector<std::uint32_t>(32 * kChunk, 7), options));
  const Dataset dataset = File::open("f", {.driver = disk, .threads = 2})->dataset("d").value();
  const auto read_chunk = [&](std::uint32_t chunk) {
    EXPECT_EQ(dataset.read<std::vector<std::uint32_t>>(Hyperslab{{chunk * kChunk}, {kChunk}}).value().back(), 7U);
  };
  read_chunk(0);
  std::thread(read_chunk, 20).join();
  const std::size_t reads = disk->reads();
  for (const std::uint32_t chunk : {1, 2, 3}) read_chunk(chunk);
  EXPECT_EQ(disk->reads() - reads, 3U);
}
#endif

}  // namespace
}  // namespace slab5
