// Random calls on random layouts do what a plain loop over an array does, also when some of them fail.
#include <slab5/slab5.hpp>

#include "tests/support/check_file.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/random_selection.hpp"
#include "tests/support/recording_disk.hpp"

namespace slab5 {
namespace {

using test::between;

/// `T` is std::int32_t or std::string.
template <class T>
class DatasetModel {
 public:
  DatasetModel(unsigned seed, bool with_failures) : random_(seed), with_failures_(with_failures) {
    file_options_.driver = disk_;
    file_options_.format = static_cast<Format>(random_() % 4);
    if (one_in(3)) file_options_.limits.memory = std::is_same_v<T, std::string> ? 256 << 10 : 96 << 10;
    file_ = File::create("model.h5", file_options_).value();
    choose_options();
    dataset_ = file_->create_dataset<T>("d", options_).value();
    shape_ = options_.shape;
    values_.assign(shape_.element_count(), fill_);
  }

  void run_with_margins() {
    has_margins_ = true;
    run();
  }

  void run() {
    SCOPED_TRACE(to_string(shape_) + " of " + to_string(options_.max_shape) + " in " + to_string(options_.chunks));
    for (int step = 0; step < 25 && !testing::Test::HasFailure(); ++step) {
      SCOPED_TRACE(step);
      const std::uint64_t choice = random_() % 16;
      if (choice < 5) write();
      if (choice == 5 || choice == 6) resize();
      if (choice >= 7 && choice < 10) append();
      if (choice == 10) reopen();
      if (choice == 11) {
        ASSERT_OK(file_->flush());
      }
      if (choice == 12) read_batches();
      if (choice > 12) read();
      if (halted_) return;
    }
    reopen();
    EXPECT_EQ(dataset_->read<std::vector<T>>().value(), values_);
  }

 private:
  bool one_in(unsigned odds) { return random_() % odds == 0; }
  T any_value() {
    const auto number = static_cast<std::int32_t>(between(random_, 1, 30000));
    if constexpr (std::is_same_v<T, std::string>) {
      return std::to_string(number);
    } else {
      return number;
    }
  }
  std::vector<T> any_values(std::uint64_t count) {
    std::vector<T> values(count);
    for (T& value : values) value = any_value();
    return values;
  }

  void choose_options() {
    constexpr bool kIsNumber = std::is_same_v<T, std::int32_t>;
    options_.shape = test::random_shape(random_, kIsNumber ? 2500 : 200);
    if (one_in(2)) options_.fill = fill_ = any_value();
    if (kIsNumber && one_in(3)) options_.datatype = Datatype::signed_integer({2, ByteOrder::big}).value();
    if (one_in(3)) options_.allocation_time = static_cast<AllocationTime>(between(random_, 1, 3));
    if (one_in(5)) {
      if (one_in(3)) options_.layout = Layout::compact, options_.allocation_time.reset();
      return;
    }
    options_.chunks = test::random_tile(random_, options_.shape);
    for (const std::uint64_t size : options_.shape) {
      options_.max_shape.push_back(one_in(3) ? unlimited : size + (one_in(2) ? 0 : between(random_, 0, 5)));
    }
    if (options_.max_shape[0] == unlimited && one_in(2)) options_.shape[0] = 0;
    if (one_in(2)) options_.filters = {shuffle()};
    if (kIsNumber && one_in(3)) options_.filters.push_back(fletcher32());
    options_.unfiltered_edge_chunks = one_in(4);
  }

  /// Makes the call, perhaps first with a driver that fails. That attempt must leave all as it was, but for plain
  /// values that it was overwriting in place.
  template <class Call>
  void attempt(Call call, const std::vector<T>* overwriting = nullptr) {
    if (with_failures_) {
      disk_->fail_calls(disk_->calls() + random_() % 4, 1000);
      const Result<void> result = call();
      disk_->fail_calls(0, 0);
      if (result) return;
      ASSERT_EQ(result.error().code(), ErrorCode::io) << result.error().message();
      ASSERT_EQ(dataset_->shape().value(), shape_);
      const auto found = dataset_->read<std::vector<T>>().value();
      const bool may_mix = overwriting != nullptr && options_.filters.empty() && !std::is_same_v<T, std::string>;
      for (std::size_t at = 0; at < found.size(); ++at) {
        if (!may_mix || (*overwriting)[at] == values_[at]) {
          ASSERT_EQ(found[at], values_[at]) << at;
        }
      }
    }
    const Result<void> result = call();
    // Under a small budget the failure may have hit a commit, after which the file takes no more changes.
    halted_ = with_failures_ && !result && result.error().message().find("no more changes") != std::string_view::npos;
    if (!halted_) {
      ASSERT_OK(result);
    }
  }

  /// A box of `count` elements with margins around it, as in an array with ghost cells.
  std::pair<TransferOptions, std::vector<std::uint64_t>> any_inner_box(std::uint64_t count) {
    Hyperslab box{.start = {0, 0, 0}, .count = {1, 1, 1}};
    for (std::uint64_t factor = 2; count > 1; ++factor) {
      for (; count % factor == 0; count /= factor) box.count[random_() % 3] *= factor;
    }
    Shape shape = box.count;
    std::vector<std::uint64_t> offsets{0};
    for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
      box.start[axis] = random_() % 2;
      shape[axis] += box.start[axis] + random_() % 2;
      std::vector<std::uint64_t> longer;
      for (const std::uint64_t offset : offsets) {
        for (std::uint64_t at = 0; at < box.count[axis]; ++at)
          longer.push_back(offset * shape[axis] + box.start[axis] + at);
      }
      offsets = std::move(longer);
    }
    return {{shape, box}, offsets};
  }

  /// A buffer's shape and a selection of `count` of its elements.
  std::pair<TransferOptions, std::vector<std::uint64_t>> any_memory(std::uint64_t count) {
    if (has_margins_ && count > 0) return any_inner_box(count);
    TransferOptions options{.memory_shape = {count}};
    std::vector<std::uint64_t> offsets;
    const std::uint64_t kind = count == 0 ? 0 : random_() % 6;
    if (kind == 1) {
      options.memory_shape = {2, count};
      test::KnownSelection points = test::random_points(random_, options.memory_shape, count);
      options.memory = points.selection;
      return {options, points.offsets};
    }
    const std::uint64_t width = kind < 4 && kind > 1 && count % kind == 0 ? kind : 1;
    const std::uint64_t pitch = kind < 2 || kind == 5 ? 1 : width + 1;
    if (pitch > 1) options = {{count / width, pitch}, Hyperslab{.start = {0, 1}, .count = {count / width, width}}};
    for (std::uint64_t at = 0; at < count; ++at)
      offsets.push_back(pitch == 1 ? at : at / width * pitch + 1 + at % width);
    return {options, offsets};
  }

  void write() {
    const test::KnownSelection known = test::random_selection(random_, shape_);
    const auto memory = any_memory(known.offsets.size());
    const std::vector<T> buffer = any_values(memory.first.memory_shape.element_count());
    std::vector<T> changed = values_;
    for (std::size_t at = 0; at < known.offsets.size(); ++at) changed[known.offsets[at]] = buffer[memory.second[at]];
    attempt([&] { return dataset_->write(buffer, known.selection, memory.first); }, &changed);
    values_ = changed;
  }

  void read() {
    const test::KnownSelection known = test::random_selection(random_, shape_);
    const auto [options, offsets] = any_memory(known.offsets.size());
    std::vector<T> buffer = any_values(options.memory_shape.element_count());
    const std::vector<T> before = buffer;
    ASSERT_OK(dataset_->read_into(buffer, known.selection, options));
    std::vector<bool> selected(buffer.size());
    for (std::size_t at = 0; at < offsets.size(); ++at) {
      selected[offsets[at]] = true;
      // Of several elements for one place, any may come last.
      bool matches = buffer[offsets[at]] == values_[known.offsets[at]];
      for (std::size_t other = 0; !matches && other < offsets.size(); ++other) {
        matches = offsets[other] == offsets[at] && buffer[offsets[at]] == values_[known.offsets[other]];
      }
      ASSERT_TRUE(matches) << at;
    }
    for (std::size_t at = 0; at < buffer.size(); ++at) ASSERT_TRUE(selected[at] || buffer[at] == before[at]) << at;
  }

  void read_batches() {
    const test::KnownSelection known = test::random_selection(random_, shape_);
    std::vector<T> found;
    const auto receive = [&](const Elements& batch) {
      for (std::size_t at = 0; at < batch.bytes.size(); at += batch.type.size()) {
        found.push_back(Value(batch.type, batch.bytes.subspan(at, batch.type.size())).as<T>().value());
      }
      return Result<void>();
    };
    ASSERT_OK(dataset_->read_batches(Datatype::of<T>(), receive, known.selection));
    std::vector<T> expected;
    for (const std::uint64_t offset : known.offsets) expected.push_back(values_[offset]);
    EXPECT_EQ(found, expected);
  }

  /// The model after a change of shape. What is new comes from `added`, or else is the fill value.
  void reshape(const Shape& shape, const std::vector<T>* added) {
    std::vector<T> values(shape.element_count());
    std::size_t next = 0;
    for (std::uint64_t offset = 0; offset < values.size(); ++offset) {
      const Shape point = test::coordinates_of(offset, shape);
      std::uint64_t old = 0;
      for (std::size_t axis = 0; axis < shape.rank(); ++axis) old = old * shape_[axis] + point[axis];
      const bool is_old = std::equal(point.begin(), point.end(), shape_.begin(), std::less());
      values[offset] = is_old ? values_[old] : added != nullptr ? added->at(next++) : fill_;
    }
    values_ = values;
    shape_ = shape;
  }

  void resize() {
    if (options_.chunks.empty()) return;
    Shape shape = shape_;
    for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
      const std::uint64_t most = std::min(options_.max_shape[axis], options_.shape[axis] + 3);
      if (one_in(2)) shape[axis] = between(random_, one_in(10) ? 0 : 1, most);
    }
    attempt([&] { return dataset_->resize(shape); });
    reshape(shape, nullptr);
  }

  void append() {
    const Shape& maximum = options_.max_shape;
    const auto axis = static_cast<std::size_t>(std::find(maximum.begin(), maximum.end(), unlimited) - maximum.begin());
    for (int calls = 0; calls < 3 && !halted_ && axis < maximum.rank() && values_.size() < 4000; ++calls) {
      Shape shape = shape_;
      shape[axis] += between(random_, 1, 2);
      const std::vector<T> added = any_values(shape.element_count() - values_.size());
      if (added.empty()) return;
      attempt([&] { return dataset_->append(added); });
      reshape(shape, &added);
    }
  }

  void reopen() {
    ASSERT_OK(file_->close());
    EXPECT_SOUND(disk_->files().at("model.h5"));
    file_options_.mode = Mode::read_write;
    file_ = File::open("model.h5", file_options_).value();
    dataset_ = file_->dataset("d").value();
    ASSERT_EQ(dataset_->shape().value(), shape_);
  }

  std::mt19937 random_;
  bool with_failures_;
  bool has_margins_ = false;
  bool halted_ = false;
  std::shared_ptr<test::RecordingDisk> disk_ = std::make_shared<test::RecordingDisk>();
  FileOptions file_options_;
  DatasetOptions options_;
  std::optional<File> file_;
  std::optional<Dataset> dataset_;
  Shape shape_;
  T fill_{};
  std::vector<T> values_;
};

/// --gtest_repeat goes on with further seeds.
template <class T, bool WithFailures>
void run_dataset_models(unsigned count) {
  static unsigned seed = 0;
  for (; count > 0 && !testing::Test::HasFailure(); --count) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    EXPECT_NO_THROW(DatasetModel<T>(seed++, WithFailures).run());
  }
}

TEST(DatasetModel, Numbers) { run_dataset_models<std::int32_t, false>(40); }
TEST(DatasetModel, TinyChunksInASmallBudget) {
  for (const unsigned seed : {497, 939, 1159, 1222}) DatasetModel<std::int32_t>(seed, false).run();
}
TEST(DatasetModel, BuffersWithMargins) {
  for (unsigned seed = 0; seed < 30; ++seed) DatasetModel<std::int32_t>(seed, false).run_with_margins();
}
TEST(DatasetModel, Strings) { run_dataset_models<std::string, false>(20); }
TEST(DatasetModel, NumbersOnAFailingDriver) { run_dataset_models<std::int32_t, true>(20); }
TEST(DatasetModel, StringsOnAFailingDriver) { run_dataset_models<std::string, true>(20); }

}  // namespace
}  // namespace slab5
