// What the logger profile is for, against a model: appends, attributes, reboots, power cuts and a failing disk.
#include <slab5/slab5.hpp>

#include "tests/support/expect.hpp"
#include "tests/support/recording_disk.hpp"

namespace slab5::test {
namespace {

/// It has gaps, an array and an enumeration.
struct Entry {
  std::uint64_t time;
  std::array<std::int16_t, 3> axes;
  bool is_valid;

  bool operator==(const Entry&) const = default;
};
SLAB5_COMPOUND(Entry, time, axes, is_valid);

Entry entry_at(std::size_t log, std::uint64_t time) {
  return {time, {static_cast<std::int16_t>(log), static_cast<std::int16_t>(time), -1}, time % 3 == 0};
}

/// More than a header holds by default.
constexpr std::size_t kLogs = 11;
constexpr std::size_t kNotes = 12;

std::string log_path(std::size_t log) { return "logs/" + std::to_string(log); }

struct LogState {
  std::array<std::uint64_t, kLogs> lengths{};
  std::map<std::string, std::string> notes{};
};

class ModelLogger {
 public:
  ModelLogger(unsigned seed, std::uint64_t memory) : random_(seed), memory_(memory) {}

  Result<void> create() {
    SLAB5_TRY_ASSIGN(file_, File::create("log.h5", options(disk)));
    for (std::size_t log = 0; log < kLogs; ++log) {
      // From chunks that make a deep index to those that are too large to be cached.
      const Shape chunks = log == 0 ? Shape() : Shape{std::uint64_t{1} << (log - 1)};
      SLAB5_TRY(
          file_->create_dataset<Entry>(log_path(log), {.shape = {0}, .max_shape = {unlimited}, .chunks = chunks}));
    }
    return flush();
  }

  Result<void> step() {
    const auto choice = random_() % 20;
    if (choice == 0) return reboot();
    return choice < 4 ? flush() : choice < 8 ? set_note() : append();
  }

  Result<void> flush() {
    SLAB5_TRY(file_->flush());
    flushed.emplace_back(disk->events().size(), state);
    return {};
  }

  [[nodiscard]] FileOptions options(DriverChoice driver) const {
    return {.mode = Mode::read_write,
            .driver = std::move(driver),
            .limits = {.memory = memory_},
            .on_close_error = [](const Error&) {}};
  }

  std::shared_ptr<RecordingDisk> disk = std::make_shared<RecordingDisk>();
  LogState state;
  /// By the number of the disk's events at each flush.
  std::vector<std::pair<std::size_t, LogState>> flushed;

 private:
  Result<void> append() {
    const std::size_t log = random_() % kLogs;
    std::vector<Entry> entries(1 + random_() % (random_() % 8 == 0 ? 200 : 3));
    SLAB5_TRY_ASSIGN(const Dataset dataset, file_->dataset(log_path(log)));
    SLAB5_TRY_ASSIGN(const Shape shape, dataset.shape());
    std::uint64_t time = shape[0];
    for (Entry& entry : entries) entry = entry_at(log, time++);
    SLAB5_TRY(dataset.append(entries));
    state.lengths[log] = time;
    return {};
  }

  Result<void> set_note() {
    const std::string name = "note " + std::to_string(random_() % kNotes);
    const std::string text(random_() % 40, static_cast<char>('a' + random_() % 26));
    SLAB5_TRY(file_->set_attribute(name, text));
    state.notes[name] = text;
    return {};
  }

  Result<void> reboot() {
    SLAB5_TRY(file_->close());
    flushed.emplace_back(disk->events().size(), state);
    SLAB5_TRY_ASSIGN(file_, File::open("log.h5", options(disk)));
    return {};
  }

  std::mt19937 random_;
  std::uint64_t memory_;
  std::optional<File> file_;
};

/// Each log has at least the entries of `least`, and all that it has are right, also after one more.
void expect_resumable(const FileOptions& options, const LogState& least) {
  const Result<File> file = File::open("log.h5", options);
  ASSERT_OK(file);
  for (std::size_t log = 0; log < kLogs; ++log) {
    const Dataset dataset = file->dataset(log_path(log)).value();
    const std::uint64_t length = dataset.shape().value()[0];
    ASSERT_GE(length, least.lengths[log]);
    ASSERT_OK(dataset.append(entry_at(log, length)));
    std::vector<Entry> expected;
    while (expected.size() <= length) expected.push_back(entry_at(log, expected.size()));
    ASSERT_TRUE(dataset.read<std::vector<Entry>>().value() == expected) << log;
  }
  for (const auto& [name, text] : least.notes) ASSERT_OK(file->attribute<std::string>(name));
  ASSERT_OK(file->close());
}

constexpr std::uint64_t kLittleMemory = 40 << 10;

TEST(Logging, RandomCallsLeaveWhatTheModelHas) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    ModelLogger logger(seed, seed % 2 == 0 ? kLittleMemory : Limits().memory);
    ASSERT_OK(logger.create());
    for (int step = 0; step < 400; ++step) ASSERT_OK(logger.step());
    ASSERT_OK(logger.flush());
    const FileOptions copy = logger.options(std::make_shared<RecordingDisk>(logger.disk->files()));
    const File file = File::open("log.h5", copy).value();
    for (std::size_t log = 0; log < kLogs; ++log) {
      EXPECT_EQ(file.dataset(log_path(log)).value().shape().value(), Shape{logger.state.lengths[log]});
    }
    for (const auto& [name, text] : logger.state.notes) EXPECT_EQ(file.attribute<std::string>(name).value(), text);
    ASSERT_OK(file.close());
    expect_resumable(copy, logger.state);
  }
}

TEST(Logging, APowerCutAtAnyWriteLosesNothingThatWasFlushed) {
  ModelLogger logger(1, kLittleMemory);
  ASSERT_OK(logger.create());
  for (int step = 0; step < 40; ++step) ASSERT_OK(logger.step());
  std::mt19937 random(1);
  auto last = logger.flushed.begin();
  for (std::size_t count = last->first; count <= logger.disk->events().size() && !HasFailure(); ++count) {
    SCOPED_TRACE(count);
    while (last + 1 != logger.flushed.end() && (last + 1)->first <= count) ++last;
    expect_resumable(logger.options(std::make_shared<RecordingDisk>(logger.disk->after_power_cut(count, random))),
                     last->second);
  }
}

TEST(Logging, ADiskThatFailsOrFillsUpLosesNothingThatWasFlushed) {
  for (unsigned seed = 0; seed < 60 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    ModelLogger logger(seed, kLittleMemory);
    ASSERT_OK(logger.create());
    if (seed % 3 == 0) {
      logger.disk->set_capacity(logger.disk->files().at("log.h5").size() + 300 * seed);
    } else {
      logger.disk->fail_calls(logger.disk->calls() + 2 * seed, seed % 3 == 1 ? 1 : 20);
    }
    for (int step = 0; step < 500 && logger.step();) ++step;
    // The calls that follow may report that they have lost later entries.
    const LogState flushed = logger.flushed.back().second;
    for (int step = 0; step < 10; ++step) static_cast<void>(logger.step());
    expect_resumable(logger.options(std::make_shared<RecordingDisk>(logger.disk->files())), flushed);
  }
}

TEST(Logging, EachKindOfStringMakesAnAttribute) {
  const File file = File::create(std::make_shared<MemoryDriver>(), {.limits = {.memory = kLittleMemory}}).value();
  const char* const pointer = "pointer";
  ASSERT_OK(file.set_attribute("literal", "literal"));
  ASSERT_OK(file.set_attribute("pointer", pointer));
  ASSERT_OK(file.set_attribute("view", std::string_view("viewed", 4)));
  for (const char* name : {"literal", "pointer", "view"}) EXPECT_EQ(file.attribute<std::string>(name).value(), name);
  ASSERT_OK(file.set_attribute("several", std::array<const char*, 3>{"", pointer, nullptr}));
  EXPECT_EQ(file.attribute<std::vector<std::string>>("several").value(), (std::vector<std::string>{"", "pointer", ""}));
}

TEST(Logging, FramesComeBackByBoxes) {
  const File file = File::create(std::make_shared<MemoryDriver>(), {.limits = {.memory = kLittleMemory}}).value();
  const DatasetOptions options{.shape = {0, 3}, .max_shape = {unlimited, 3}, .chunks = {2, 2}, .fill = 9};
  const Dataset frames = file.create_dataset<int>("frames", options).value();
  for (int frame = 0; frame < 5; ++frame) ASSERT_OK(frames.append(std::array{frame, 10 + frame, 20 + frame}));
  ASSERT_OK(frames.write(std::array{-1, -2}, Hyperslab{.start = {1, 2}, .count = {2, 1}}));
  ASSERT_OK(file.flush());
  EXPECT_EQ(frames.read<std::vector<int>>(Hyperslab{.start = {1, 1}, .count = {3, 2}}).value(),
            (std::vector{11, -1, 12, -2, 13, 23}));
  EXPECT_EQ(file.write("table", std::vector{1, 2, 3}).value().read<std::vector<int>>().value(), (std::vector{1, 2, 3}));
}

}  // namespace
}  // namespace slab5::test
