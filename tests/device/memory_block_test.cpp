// Logs in a MemoryBlock, which runs out at each allocation in turn and at each size.
#include <iostream>
#include <random>

#include "tests/device/checks.hpp"
#include "tests/device/tight_block.hpp"

SLAB5_DEFINE_OPERATOR_NEW;

namespace slab5::test {
namespace {

constexpr std::size_t kAmpleBlock = MemoryBlock::kDefaultReserve + 6144 * sizeof(void*);

/// One session of a logger. Nothing that it allocates outlives it.
struct Session {
  Result<void> run(FunctionRef<Result<Log>()> open) {
    SLAB5_TRY_ASSIGN(const Log log, open());
    SLAB5_TRY_ASSIGN(const Shape shape, log.readings.shape());
    flushed = shape[0];
    const Result<void> result = write(log);
    if (!result && after_error != nullptr) {
      after_error->run_out_at(0);
      // A failed flush may have dropped readings, and has then said so.
      SLAB5_TRY(log_readings(log.readings, 1));
      SLAB5_TRY_ASSIGN(const Shape now, log.readings.shape());
      SLAB5_TRY(log.file.flush());
      flushed = now[0];
      has_recovered = true;
    }
    const Result<void> closed = log.file.close();
    return result ? closed : result;
  }
  Result<void> write(const Log& log) {
    SLAB5_TRY(log.readings.set_attribute("site", "north pier"));
    for (const int burst : {1, 1, longest_burst}) {
      SLAB5_TRY(log_readings(log.readings, burst));
      SLAB5_TRY(log.file.flush());
      flushed += burst;
    }
    SLAB5_TRY(log.file.links());
    SLAB5_TRY(log.readings.attribute<std::string>("site"));
    return {};
  }

  int longest_burst = 0;
  /// If it is set, memory comes back after the first error.
  MemoryBlock* after_error = nullptr;
  std::uint64_t flushed = 0;
  bool has_recovered = false;
};

enum class Medium : std::uint8_t { new_card, used_card, new_flash, used_flash };

class RunningOut : public testing::TestWithParam<Medium> {
 protected:
  struct Outcome {
    bool failed = false;
    bool ran_out = false;
    std::size_t peak = 0;
  };

  void SetUp() override {
    // The first use of a type describes it for good, so that must not happen in a block.
    const MountedCard card;
    lfs_t lfs;
    ASSERT_OK(Session{600}.run([] { return open_card_log(kSmallLimits); }));
    ASSERT_OK(Session{5}.run([&] { return open_flash_log(lfs, kSmallLimits); }));
    if (GetParam() == Medium::used_card) card_files_ = card.files;
    if (GetParam() == Medium::used_flash) flash_files_ = lfs.files;
  }

  Outcome run(std::size_t block_size, std::size_t failing, bool recovers) {
    const bool is_card = GetParam() <= Medium::used_card;
    const MountedCard card(card_files_);
    lfs_t lfs{flash_files_};
    std::vector<std::byte> bytes(block_size);
    Outcome outcome;
    Session session{is_card ? 600 : 5};
    ErrorCode code = ErrorCode::limit;
    std::size_t left = 0;
    {
      MemoryBlock block(bytes);
      block.run_out_at(failing);
      if (recovers) session.after_error = &block;
      if (const Result<void> result = session.run([&] { return is_card ? open_card_log() : open_flash_log(lfs); });
          !result) {
        outcome.failed = true;
        code = result.error().code();
      }
      outcome.ran_out = block.run_out_at(0) == 0;
      outcome.peak = block.peak();
      left = block.used();
    }
    EXPECT_EQ(code, ErrorCode::limit);
    EXPECT_EQ(left, 0U);
    recovered_ += session.has_recovered ? 1 : 0;
    EXPECT_TRUE(is_card ? card_resumes(card.files, session.flushed) : flash_resumes(lfs.files, session.flushed));
    return outcome;
  }

  ByName<SdCard::Stored> card_files_;
  ByName<Cells> flash_files_;
  std::size_t recovered_ = 0;
};

TEST_P(RunningOut, AtEachAllocationGivesAnErrorAndASoundFile) {
  std::size_t errors = 0;
  std::size_t number = 1;
  for (; !HasFailure(); ++number) {
    SCOPED_TRACE(number);
    const Outcome outcome = run(kAmpleBlock, number, number % 2 == 0);
    if (!outcome.ran_out) break;
    errors += outcome.failed ? 1 : 0;
  }
  std::cout << number - 1 << " allocations, " << errors << " errors, " << recovered_ << " sessions went on\n";
  // Only the last few allocations are needed by no later call.
  EXPECT_GE(errors + 10, number);
  EXPECT_GT(recovered_, errors / 8);
}

TEST_P(RunningOut, InABlockOfAnySizeGivesAnErrorAndASoundFile) {
  // The drivers are made before the library has a say.
  std::size_t smallest = 2048;
  for (std::size_t size = smallest; size < kAmpleBlock && !HasFailure(); size += 304) {
    SCOPED_TRACE(size);
    if (run(size, 0, false).failed) smallest = size;
  }
  std::cout << "the largest block that is too small has " << smallest << " bytes\n";
  EXPECT_FALSE(run(kAmpleBlock, 0, false).failed);
}

INSTANTIATE_TEST_SUITE_P(Media, RunningOut,
                         testing::Values(Medium::new_card, Medium::used_card, Medium::new_flash, Medium::used_flash));

TEST(MemoryBlockLimits, HandlesAndResultsThatDoNotFitAreErrors) {
  const auto driver = std::make_shared<MemoryDriver>();
  {
    const File file = File::create(driver).value();
    for (int i = 0; i < 400; ++i) ASSERT_OK(file.write("a name that needs memory " + std::to_string(i), i));
    ASSERT_OK(file.write("long", std::vector<double>(20000)));
    std::vector<Member> members;
    for (std::uint32_t i = 0; i < 1500; ++i) members.push_back({"m" + std::to_string(i), Datatype::of<std::uint8_t>()});
    ASSERT_OK(file.create_dataset("wide", Datatype::compound(members).value(), {.shape = {1}}));
  }
  std::vector<std::byte> bytes(kAmpleBlock);
  std::vector<Dataset> handles;
  handles.reserve(400);
  std::array<bool, 5> is_right{};
  const auto is_limit = [](const auto& result) { return !result && result.error().code() == ErrorCode::limit; };
  {
    const MemoryBlock block(bytes);
    const File file = File::open(driver).value();
    is_right = {is_limit(file.links()), is_limit(file.read<std::vector<double>>("long")),
                is_limit(file.dataset("wide"))};
    for (int i = 0; i < 400 && !is_right[3]; ++i) {
      const Result<Dataset> dataset = file.dataset("a name that needs memory " + std::to_string(i));
      is_right[3] = is_limit(dataset);
      if (dataset) handles.push_back(*dataset);
    }
    handles.clear();
    is_right[4] = file.read<int>("a name that needs memory 7").value_or(0) == 7;
  }
  EXPECT_EQ(is_right, (std::array{true, true, true, true, true}));
}

TEST(MemoryBlockLimits, WhatOutgrowsTheReserveIsAnError) {
  // These types are used by other tests too, and must not come from this block.
  Datatype::of<bool>();
  Datatype::of<std::array<std::uint16_t, 2>>();
  static std::array<std::byte, TightBlock::kSize> bytes;
  const MountedCard card;
  const auto driver = FatFsFile::open("log.h5").value();
  std::optional<ErrorCode> code;
  {
    const MemoryBlock block(bytes);
    if (const Result<void> result = TightBlock::run(driver, 160); !result) code = result.error().code();
  }
  EXPECT_EQ(code, std::nullopt);
  EXPECT_SOUND(card.image());
}

TEST(MemoryBlockPieces, AreAlignedNeverOverlapAndJoinAgain) {
  std::vector<std::byte> bytes(20001);
  std::array<std::span<std::uint8_t>, 64> pieces{};
  std::mt19937 random(1);
  bool is_intact = true;
  bool is_whole = false;
  {
    const MemoryBlock block(std::span<std::byte>(bytes).subspan(1));
    const auto release = [&](std::size_t index) {
      for (const std::uint8_t byte : pieces[index]) is_intact = is_intact && byte == index;
      MemoryBlock::release(std::exchange(pieces[index], {}).data());
    };
    for (int step = 0; step < 3000; ++step) {
      const std::size_t index = random() % pieces.size();
      const std::size_t size = random() % 900;
      release(index);
      auto* const memory = static_cast<std::uint8_t*>(MemoryBlock::allocate(size));
      if (memory == nullptr) continue;
      is_intact = is_intact && reinterpret_cast<std::uintptr_t>(memory) % alignof(std::max_align_t) == 0;
      pieces[index] = {memory, size};
      std::fill_n(memory, size, static_cast<std::uint8_t>(index));
    }
    for (std::size_t index = 0; index < pieces.size(); ++index) release(index);
    is_whole =
        block.used() == 0 && MemoryBlock::allocate(SIZE_MAX) == nullptr && MemoryBlock::allocate(19950) != nullptr;
  }
  EXPECT_TRUE(is_intact);
  EXPECT_TRUE(is_whole);
}

}  // namespace
}  // namespace slab5::test
