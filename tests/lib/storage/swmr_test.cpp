// One writer and its readers, write by write.
#include "tests/lib/storage/small_image.hpp"
#include "tests/support/check_file.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/random_edits.hpp"
#include "tests/support/read_file.hpp"
#include "tests/support/recording_disk.hpp"
#include "tests/support/scratch_directory.hpp"

namespace slab5::test {
namespace {

TEST(Swmr, AReaderFollowsEveryWriteOfTheWriter) {
  const auto disk = std::make_shared<RecordingDisk>();
  File file = File::create("f", {.format = Format::v110, .driver = disk}).value();
  for (const std::uint64_t width : {std::uint64_t{2}, unlimited}) {
    const DatasetOptions options{.shape = {0, 2}, .max_shape = {unlimited, width}, .chunks = {3, 1}};
    ASSERT_OK(file.create_dataset<int>(width == 2 ? "array" : "btree", options));
  }
  ASSERT_OK(file.close());
  file = File::open("f", {.mode = Mode::swmr_write, .driver = disk}).value();
  EXPECT_ERROR(file.create_group("no"), ErrorCode::unsupported);
  const std::size_t started = disk->events().size();
  constexpr int kRows = 150;
  for (int row = 0; row < kRows; ++row) {
    for (const char* name : {"array", "btree"})
      ASSERT_OK(file.dataset(name).value().append(std::vector{2 * row, 2 * row + 1}));
    if (row % 10 == 9) {
      ASSERT_OK(file.flush());
    }
  }

  const auto seen = std::make_shared<MemoryDriver>();
  ASSERT_OK(seen->write(0, disk->after_kill(started).at("f")));
  const File reader = File::open(seen, {.mode = Mode::swmr_read}).value();
  const std::array datasets{reader.dataset("array").value(), reader.dataset("btree").value()};
  for (std::size_t index = started; index < disk->events().size(); ++index) {
    const DiskEvent& event = disk->events()[index];
    ASSERT_OK(event.kind == DiskEvent::Kind::truncate ? seen->truncate(event.offset)
                                                      : seen->write(event.offset, event.bytes));
    for (const Dataset& dataset : datasets) {
      if (index % 3 != 0) {
        ASSERT_OK(dataset.refresh());
      }
      const auto values = dataset.read<std::vector<int>>().value();
      for (std::size_t i = 0; i < values.size(); ++i) ASSERT_EQ(values[i], static_cast<int>(i)) << index;
    }
  }
  for (const Dataset& dataset : datasets) EXPECT_EQ(dataset.shape().value(), (Shape{kRows, 2}));
  EXPECT_SOUND(seen->view());
}

TEST(Swmr, AReaderFindsTheStringsThatItsElementsName) {
  using Strings = std::vector<std::string>;
  const auto disk = std::make_shared<RecordingDisk>();
  File writer = File::create("f", {.format = Format::v110, .driver = disk}).value();
  for (const char* name : {"a", "b"})
    ASSERT_OK(writer.create_dataset<std::string>(name, {.shape = {0}, .max_shape = {unlimited}, .chunks = {4}}));
  ASSERT_OK(writer.close());
  writer = File::open("f", {.mode = Mode::swmr_write, .driver = disk}).value();
  const File reader = File::open("f", {.mode = Mode::swmr_read, .driver = disk}).value();
  const Dataset written = writer.dataset("a").value();
  ASSERT_OK(written.append(Strings{"anna", "bert"}));
  ASSERT_OK(written.write("Bert", Hyperslab{.start = {1}}));
  ASSERT_OK(writer.flush());
  const Dataset seen = reader.dataset("a").value();
  EXPECT_EQ(seen.read<Strings>().value(), (Strings{"anna", "Bert"}));
  ASSERT_OK(written.write(Strings{"ANNA", "BERT"}));
  ASSERT_OK(writer.dataset("b")->append("dora"));
  ASSERT_OK(writer.flush());
  const std::string first = seen.read<std::string>(Hyperslab{.start = {0}}).value();
  EXPECT_TRUE(first == "anna" || first == "ANNA") << first;
  EXPECT_EQ(reader.read<Strings>("b").value(), Strings{"dora"});
}

TEST(Swmr, ADeadWritersFlagStopsOnlyWriters) {
  const auto disk = std::make_shared<RecordingDisk>(Disk{{"f", small_image({.format = Format::v110})}});
  const File writer = File::open("f", {.mode = Mode::swmr_write, .driver = disk}).value();
  const auto left = std::make_shared<RecordingDisk>(disk->files());
  EXPECT_OK(File::open("f", {.driver = left}).and_then(content_text));
  EXPECT_ERROR(File::open("f", {.mode = Mode::read_write, .driver = left}), ErrorCode::locked, "slab5 recover");
  EXPECT_TRUE(recover("f", {.driver = left}).value().cleared_flag);
  EXPECT_OK(File::open("f", {.mode = Mode::read_write, .driver = left}));
  ASSERT_OK(writer.close());
  EXPECT_EQ(disk->files(), left->files());
  const Image old = small_image();
  EXPECT_ERROR(File::open(std::make_shared<MemoryDriver>(old), {.mode = Mode::swmr_write}), ErrorCode::invalid_argument,
               "v110");
}

TEST(Swmr, AWriterOnlyReadsTheFilesThatItsLinksLeadTo) {
  const ScratchDirectory directory;
  ASSERT_OK(File::create(directory / "gain.h5", {.format = Format::v110})->write("gain", 2));
  ASSERT_OK(
      File::create(directory / "run.h5", {.format = Format::v110})->create_external_link("gain", "gain.h5", "gain"));
  const Image before = read_file(directory / "gain.h5");
  const Dataset gain = File::open(directory / "run.h5", {.mode = Mode::swmr_write})->dataset("gain").value();
  EXPECT_EQ(gain.read<int>().value(), 2);
  EXPECT_ERROR(gain.write(3), ErrorCode::read_only);
  EXPECT_EQ(read_file(directory / "gain.h5"), before);
}

}  // namespace
}  // namespace slab5::test
