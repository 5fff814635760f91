// Appending by resize() and write(), which have short cuts for it.
#include <random>

#include "tests/lib/object/file_in_memory.hpp"

namespace slab5::test {
namespace {

/// Rows of three numbers in a dataset and in a vector.
class GrowingRows {
 public:
  static constexpr std::size_t kColumns = 3;
  static constexpr int kFill = -1;

  GrowingRows(const File& file, std::string_view name, const Shape& chunks, std::vector<Filter> filters)
      : dataset_(file.create_dataset<std::int16_t>(name, {.shape = {0, kColumns},
                                                          .max_shape = {unlimited, kColumns},
                                                          .chunks = chunks,
                                                          .filters = std::move(filters),
                                                          .fill = kFill})
                     .value()) {}

  void change(std::mt19937& random) {
    const std::size_t action = random() % 20;
    if (action == 0) return resize(rows() - std::min<std::size_t>(rows(), random() % 9));
    if (action == 1) return append();
    if (action < 10 || rows() == 0) return resize(rows() + 1 + random() % 8 / 6);
    const std::size_t row = rows() - 1 - std::min<std::size_t>(rows() - 1, random() % 4);
    const std::size_t column = random() % 2 * (random() % kColumns);
    write(row, column, std::min<std::size_t>(1 + random() % 2, rows() - row), static_cast<int>(random() % 1000));
  }

  void expect_same() const { ASSERT_EQ(dataset_.read<std::vector<int>>().value(), values_); }

 private:
  [[nodiscard]] std::size_t rows() const { return values_.size() / kColumns; }

  void resize(std::size_t count) {
    ASSERT_OK(dataset_.resize({count, kColumns}));
    values_.resize(count * kColumns, kFill);
  }

  void append() {
    ASSERT_OK(dataset_.append(std::vector<int>(kColumns, 7)));
    values_.resize(values_.size() + kColumns, 7);
  }

  void write(std::size_t row, std::size_t column, std::size_t height, int value) {
    const Hyperslab slab{.start = {row, column}, .count = {height, kColumns - column}};
    std::vector<int> written(height * (kColumns - column), 1 << 20);
    EXPECT_FALSE(dataset_.write(written, slab)) << "the values do not fit";
    for (std::size_t at = 0; at < written.size(); ++at) {
      written[at] = values_[(row + at / slab.count[1]) * kColumns + column + at % slab.count[1]] = value++;
    }
    EXPECT_FALSE(dataset_.write(written, Hyperslab{.start = {rows(), column}, .count = slab.count}));
    ASSERT_OK(dataset_.write(written, slab));
  }

  Dataset dataset_;
  std::vector<int> values_;
};

using AppendingByResize = FileInMemory;

TEST_F(AppendingByResize, KeepsEachRowThroughFlushesAndRollBacks) {
  std::mt19937 random(1);
  std::vector<GrowingRows> tables{
      {file_, "whole", {16, 3}, {}}, {file_, "split", {16, 2}, {}}, {file_, "filtered", {16, 3}, {fletcher32()}}};
  for (int step = 0; step < 1500; ++step) {
    GrowingRows& table = tables[random() % tables.size()];
    table.change(random);
    if (random() % 40 == 0) {
      ASSERT_OK(file_.flush());
    }
    if (random() % 60 == 0) {
      EXPECT_FALSE(file_.transaction([&, discarded = table]() mutable -> Result<void> {
        for (int inner = 0; inner < 10; ++inner) discarded.change(random);
        return Error(ErrorCode::cancelled, "given up");
      }));
    }
    ASSERT_NO_FATAL_FAILURE(table.expect_same()) << step;
  }
  ASSERT_OK(file_.flush());
  for (const GrowingRows& table : tables) table.expect_same();
  expect_sound();
}

}  // namespace
}  // namespace slab5::test
