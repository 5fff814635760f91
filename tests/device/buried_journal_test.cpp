// Random edits of all kinds between appends that bury the journal, with power cuts and failures.
#include "tests/device/checks.hpp"
#include "tests/support/crash_seed.hpp"
#include "tests/support/history.hpp"
#include "tests/support/random_edits.hpp"
#include "tests/support/recording_disk.hpp"

namespace slab5::test {
namespace {

/// States a sector size, and fails the test if it is not heeded.
class SectorDriver final : public Driver {
 public:
  SectorDriver(std::unique_ptr<Driver> inner, std::uint32_t sector) : inner_(std::move(inner)), sector_(sector) {}

  [[nodiscard]] DriverCosts costs() const override { return {.sector_size = sector_}; }
  Result<void> read(std::uint64_t offset, std::span<std::byte> target) override { return inner_->read(offset, target); }
  Result<std::uint64_t> size() override { return inner_->size(); }
  Result<void> write(std::uint64_t offset, std::span<const std::byte> bytes) override {
    EXPECT_TRUE(sector_ == 0 || (offset % sector_ == 0 && bytes.size() % sector_ == 0));
    return inner_->write(offset, bytes);
  }
  Result<void> truncate(std::uint64_t size) override { return inner_->truncate(size); }
  Result<void> sync() override { return inner_->sync(); }

 private:
  std::unique_ptr<Driver> inner_;
  std::uint32_t sector_;
};

struct BurialCase {
  std::uint32_t sector = 0;
  FileOptions options{};
  /// With small chunks and many flushes, so that the journal moves ahead of the file.
  bool is_slow = false;
};

class Burial : public testing::TestWithParam<BurialCase> {
 protected:
  /// Four bytes of it take a whole chunk, so that the file grows fast and its content stays short.
  static Result<void> add_wide_chunk(const File& file) {
    SLAB5_TRY_ASSIGN(const Dataset wide, file.dataset("wide"));
    SLAB5_TRY_ASSIGN(const Shape shape, wide.shape());
    return wide.append(static_cast<int>(shape[0]));
  }
  static Result<void> step(const File& file, RandomEdits& edits) {
    const unsigned choice = edits.below(8);
    if (choice < 2) return edits.step(file);
    if (choice > 2) return add_wide_chunk(file);
    const Result<void> given_up = file.transaction([&]() -> Result<void> {
      for (int count = 0; count < 4; ++count) SLAB5_TRY(add_wide_chunk(file));
      return Error(ErrorCode::cancelled, "given up");
    });
    return given_up.error().code() == ErrorCode::cancelled ? Result<void>() : given_up;
  }

  [[nodiscard]] std::shared_ptr<Driver> driver_on(const RecordingDisk& disk) const {
    return std::make_shared<SectorDriver>(disk.open("f", Access::open_or_create).value(), GetParam().sector);
  }

  /// Goes on after failures. Every `period`th call to the driver fails, if that is not 0.
  void edit(unsigned seed, std::size_t period) {
    FileOptions options = GetParam().options;
    options.limits.memory = 48 << 10;
    options.on_close_error = [](const Error& /*error*/) {};
    const File file = File::create(driver_on(disk_), options).value();
    const bool is_slow = GetParam().is_slow;
    const Shape chunks{1, is_slow ? 300U : 1300U};
    ASSERT_OK(
        file.create_dataset<int>("wide", {.shape = {0, 1}, .max_shape = {unlimited, unlimited}, .chunks = chunks}));
    ASSERT_OK(file.flush());
    start_ = disk_.events().size();
    history_.add(content_text(file).value(), 0);
    RandomEdits edits(seed);
    for (int count = 0; count < (is_slow ? 120 : 60); ++count) {
      if (period > 0 && count % 3 == 0) disk_.fail_calls(disk_.calls() + edits.below(period));
      const std::size_t before = disk_.events().size();
      const bool is_flush = (is_slow || count % 12 < 4) && count % 2 == 1;
      const Result<void> result = is_flush          ? file.flush()
                                  : count % 12 == 2 ? file.set_attribute("count", std::vector{count})
                                                    : step(file, edits);
      ASSERT_TRUE(period > 0 || result) << result.error().message();
      history_.add(disk_.without_failures([&] { return content_text(file).value(); }), before);
      if (is_flush && result) history_.flushed(disk_.events().size());
    }
  }

  testing::AssertionResult is_as_promised(const Disk& crashed, std::size_t events) {
    const std::vector<std::byte>& image = crashed.at("f");
    const Result<std::string> content = File::open_image(image).and_then(content_text);
    if (!content) return succeeds(content);
    if (!history_.allows(*content, events)) return testing::AssertionFailure() << "a wrong state:\n" << *content;
    const std::string_view text(reinterpret_cast<const char*>(image.data()), image.size());
    buried_ += text.find("SLAB5JNL") < text.size() - 4096 ? 1 : 0;
    const RecordingDisk disk(crashed);
    const Result<void> reopened =
        File::open(driver_on(disk), {.mode = Mode::read_write}).and_then([](const File& file) { return file.close(); });
    if (!reopened) return succeeds(reopened);
    if (File::open_image(disk.files().at("f")).and_then(content_text).value() != *content)
      return testing::AssertionFailure() << "recovery has changed the content";
    return is_sound(disk.files().at("f"));
  }

  RecordingDisk disk_;
  History<std::string> history_;
  std::size_t start_ = 0;
  std::size_t buried_ = 0;
};

TEST_P(Burial, KeepsThePromiseAfterPowerCuts) {
  ASSERT_NO_FATAL_FAILURE(edit(crash_seed(), 0));
  std::mt19937 random(crash_seed());
  const std::size_t stride = 1 + disk_.events().size() / 60;
  for (std::size_t events = start_; events <= disk_.events().size(); events += 1 + random() % stride) {
    ASSERT_TRUE(is_as_promised(disk_.after_power_cut(events, random), events)) << events;
  }
  EXPECT_TRUE(buried_ > 0 || crash_seed() != 1);
}

TEST_P(Burial, KeepsThePromiseAfterFailures) {
  std::mt19937 random(crash_seed());
  for (unsigned round = 0; round < 3; ++round) {
    disk_ = RecordingDisk();
    history_ = {};
    ASSERT_NO_FATAL_FAILURE(edit(crash_seed() + round, 40));
    const std::size_t count = disk_.events().size();
    for (const std::size_t events :
         {count, start_ + random() % (count - start_), start_ + random() % (count - start_)}) {
      ASSERT_TRUE(is_as_promised(disk_.after_power_cut(events, random), events)) << round << " " << events;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Drivers, Burial,
                         testing::Values(BurialCase{}, BurialCase{512, {.format = Format::earliest}},
                                         BurialCase{4096, {.format = Format::latest, .user_block = 512}},
                                         BurialCase{0, {.page_size = 1000}}, BurialCase{0, {}, true},
                                         BurialCase{4096, {.format = Format::earliest, .user_block = 512}, true}));

}  // namespace
}  // namespace slab5::test
