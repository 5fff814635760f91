// A distant file gives the same values as a near one, in few round trips and within the budget.
#include <gtest/gtest.h>

#include <atomic>
#include <numeric>
#include <slab5/prefetch.hpp>
#include <slab5/slab5.hpp>
#include <thread>

namespace slab5 {
namespace {

class DistantDriver final : public Driver {
 public:
  explicit DistantDriver(std::shared_ptr<Driver> inner) : inner_(std::move(inner)) {}

  Result<void> read(std::uint64_t offset, std::span<std::byte> target) override {
    const ReadRequest request{offset, target};
    return read_batch({&request, 1}, [](std::size_t) { return Result<void>(); });
  }
  Result<void> read_batch(std::span<const ReadRequest> requests, Arrival arrived) override {
    ++trips;
    for (std::size_t index = requests.size(); index-- > 0;) {
      if (fails) return Error(ErrorCode::io, "the connection broke");
      bytes += requests[index].target.size();
      SLAB5_TRY(inner_->read(requests[index].offset, requests[index].target));
      SLAB5_TRY(arrived(index));
    }
    return {};
  }
  Result<std::uint64_t> size() override { return inner_->size(); }
  [[nodiscard]] DriverCosts costs() const override { return {.bytes_per_request = 4 << 10, .requests_in_flight = 64}; }
  [[nodiscard]] bool reads_concurrently() const override { return true; }

  std::atomic<std::size_t> trips = 0;
  std::atomic<std::size_t> bytes = 0;
  bool fails = false;

 private:
  std::shared_ptr<Driver> inner_;
};

class DistantFile : public testing::TestWithParam<Format> {
 protected:
  using Numbers = std::vector<std::int32_t>;
  using Strings = std::vector<std::string>;
  static constexpr int kGroups = 24;
  static constexpr int kRows = 100;
  static constexpr int kColumns = 1000;

  /// Each group's metadata lies far from that of the others.
  void SetUp() override {
    std::iota(numbers_.begin(), numbers_.end(), 0);
    const File file = File::create(memory_, {.format = GetParam()}).value();
    const Dataset names =
        file.create_dataset<std::string>("names", {.shape = {0}, .max_shape = {unlimited}, .chunks = {50}}).value();
    for (int group = 0; group < kGroups; ++group) {
      DatasetOptions options{.shape = {kRows, kColumns}};
      if (group % 3 > 0) options.chunks = {1, kColumns};
      if (group % 3 > 1) options.filters = {shuffle()};
      parts_.push_back({"g" + std::to_string(group) + "/inner/values", Hyperslab{{7, 0}, {2, kColumns}}});
      file.write(parts_.back().path, numbers_, options)->set_attribute("name", parts_.back().path).value();
      const Strings more(50, std::string(100, static_cast<char>('a' + group)));
      names.append(more).value();
      names_.insert(names_.end(), more.begin(), more.end());
      file.flush().value();
    }
    file.close().value();
  }

  File open(const FileOptions& options = {.threads = 1}) {
    File file = File::open(driver_, options).value();
    driver_->trips = driver_->bytes = 0;
    return file;
  }
  void expect_trips(std::size_t most) const {
    if (internal::kFavoursSpeed) {
      EXPECT_LE(driver_->trips, most);
    }
  }
  static int count_named(const File& file) {
    int count = 0;
    file.visit([&](std::string_view path, const Object& object) {
          count += object.attribute<std::string>("name").value_or("") == path ? 1 : 0;
        })
        .value();
    return count;
  }
  void expect_all_values(const File& file) const {
    for (std::size_t group = 0; group < 3; ++group) {
      const Dataset dataset = file.dataset(parts_[group].path).value();
      EXPECT_EQ(dataset.read<Numbers>().value(), numbers_);
      const Hyperslab sparse{.start = {1, 5}, .count = {2, 2}, .stride = {90, 700}};
      EXPECT_EQ(dataset.read<Numbers>(sparse).value(), (Numbers{1005, 1705, 91005, 91705}));
      const auto odd =
          dataset.read<std::vector<double>>(Hyperslab{.start = {0, 1}, .count = {kRows, 500}, .stride = {1, 2}});
      for (std::size_t at = 0; at < odd.value().size(); at += 499) EXPECT_EQ((*odd)[at], 2 * at + 1);
    }
    EXPECT_EQ(file.read<Strings>("names").value(), names_);
    EXPECT_EQ(read_many<Numbers>(file, parts_).value(),
              std::vector(kGroups, Numbers(&numbers_[7000], &numbers_[9000])));
    EXPECT_EQ(count_named(file), kGroups);
  }

  std::shared_ptr<MemoryDriver> memory_ = std::make_shared<MemoryDriver>();
  std::shared_ptr<DistantDriver> driver_ = std::make_shared<DistantDriver>(memory_);
  Numbers numbers_ = Numbers(std::size_t{kRows} * kColumns);
  Strings names_;
  std::vector<DatasetPart> parts_;
};

TEST_P(DistantFile, IsVisitedBreadthFirst) {
  EXPECT_EQ(count_named(open()), kGroups);
  expect_trips(10);
  EXPECT_LT(driver_->bytes, memory_->view().size() / 2);
}

TEST_P(DistantFile, GivesManyDatasetsInTheTripsOfOne) {
  EXPECT_EQ(read_many<Numbers>(open(), parts_).value().back().back(), 8999);
  expect_trips(12);
}

TEST_P(DistantFile, FollowsAHeaderAndItsChunkIndexSideBySide) {
  constexpr std::size_t kContinuations = 6;
  const DatasetPart part{parts_[2].path};
  {
    const File file = File::open(memory_, {.mode = Mode::read_write}).value();
    for (std::size_t more = 0; more < kContinuations; ++more) {
      const std::string name = "more" + std::to_string(more);
      file.write(name, numbers_).value();
      file.dataset(part.path)->set_attribute(name, Numbers(5000)).value();
      file.flush().value();
    }
  }
  // Of an empty part only the header is fetched.
  prefetch(open(), std::vector{DatasetPart{part.path, Hyperslab{{0, 0}, {0, 0}}}}).value();
  const std::size_t trips_for_header = driver_->trips;
  const File again = open();
  prefetch(again, {&part, 1}).value();
  EXPECT_EQ(again.dataset(part.path)->read<Numbers>().value(), numbers_);
  expect_trips(trips_for_header);
  EXPECT_EQ(again.dataset(part.path)->attribute_names().value().size(), kContinuations + 1);
}

TEST_P(DistantFile, GivesTheHeapsOfStringsTogether) {
  EXPECT_EQ(open().read<Strings>("names").value(), names_);
  expect_trips(10);
}

TEST_P(DistantFile, IsReadAheadOfRows) {
  const Dataset dataset = open().dataset(parts_[2].path).value();
  driver_->trips = 0;
  for (int row = 0; row < kRows; ++row)
    EXPECT_EQ(dataset.read<Numbers>(Hyperslab{{row, 0}, {1, kColumns}})->front(), row * kColumns);
  expect_trips(12);
}

TEST_P(DistantFile, KeepsToAnyBudget) {
  for (const std::uint64_t memory : {128 << 10, 1 << 20, 1 << 30})
    expect_all_values(open({.limits = {.memory = memory}}));
}

TEST_P(DistantFile, LeavesWrongPathsToTheReadAndRecoversFromItsDriver) {
  const File file = open();
  parts_.push_back({"g1/none"});
  driver_->fails = true;
  EXPECT_EQ(read_many<Numbers>(file, parts_).error().code(), ErrorCode::io);
  driver_->fails = false;
  EXPECT_TRUE(prefetch(file, parts_));
  EXPECT_EQ(read_many<Numbers>(file, parts_).error().code(), ErrorCode::not_found);
  parts_.pop_back();
  expect_all_values(file);
}

#if SLAB5_THREADS
TEST_P(DistantFile, IsReadByManyThreads) {
  const File file = open({.limits = {.memory = 4 << 20}});
  std::vector<std::jthread> threads(3);
  for (std::jthread& thread : threads) thread = std::jthread([&] { expect_all_values(file); });
}
#endif

INSTANTIATE_TEST_SUITE_P(Formats, DistantFile, testing::Values(Format::earliest, Format::latest));

}  // namespace
}  // namespace slab5
