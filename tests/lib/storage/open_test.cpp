// Opening files, good and bad, and how many calls to the driver that and small transfers take.
#include "format/base/arithmetic.hpp"
#include "format/base/bytes.hpp"
#include "format/base/speed_or_size.hpp"
#include "tests/lib/storage/small_image.hpp"
#include "tests/support/check_file.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/recording_disk.hpp"
#include "tests/support/scratch_directory.hpp"

namespace slab5::test {
namespace {

Result<File> open_text(std::string_view text) { return File::open_image(internal::as_bytes(text)); }

TEST(Open, SaysWhatIsWrongWithAFile) {
  const ScratchDirectory directory;
  EXPECT_ERROR(File::open(directory / "missing.h5"), ErrorCode::not_found, "missing.h5: cannot open it");
  EXPECT_ERROR(File::open(directory.path()), ErrorCode::io);
  EXPECT_ERROR(open_text(""), ErrorCode::not_hdf5, "it is empty");
  EXPECT_ERROR(open_text(std::string(5000, 'x')), ErrorCode::not_hdf5, "no HDF5 signature");
  EXPECT_ERROR(open_text("\016\003\023\001rest"), ErrorCode::not_hdf5, "HDF4");
  EXPECT_ERROR(open_text("CDF\002rest"), ErrorCode::not_hdf5, "classic netCDF");
}

TEST(Open, RefusesEveryTruncation) {
  for (const Format format : {Format::earliest, Format::v18}) {
    const Image image = small_image({.format = format});
    for (std::size_t size = 8; size < image.size(); ++size) {
      ASSERT_TRUE(fails_with(File::open_image(std::span(image).first(size)), ErrorCode::damaged, "truncated")) << size;
    }
  }
}

TEST(Open, FindsTheSuperblockWhereverTheUserBlockPutsIt) {
  Image image = small_image({.user_block = 1024});
  EXPECT_EQ(File::open_image(image).value().file_info().value().user_block, 1024U);
  // As h5jam does, without a word to the superblock.
  image.insert(image.begin(), 3072, std::byte{'u'});
  const auto driver = std::make_shared<MemoryDriver>(image);
  ASSERT_OK(File::open(driver, {.mode = Mode::read_write}).value().write("more", 4));
  const File file = File::open_image(driver->view()).value();
  EXPECT_EQ(file.user_block().value(), Image(image.begin(), image.begin() + 4096));
  EXPECT_EQ(file.read<int>("more").value(), 4);
  EXPECT_EQ(file.file_info().value().size, driver->view().size());
  EXPECT_SOUND(driver->view());
  EXPECT_ERROR(File::create(std::make_shared<MemoryDriver>(), {.user_block = 1000}), ErrorCode::invalid_argument,
               "1000");
}

TEST(Open, RecognisesASetByItsName) {
  const ScratchDirectory directory;
  const std::vector<int> values(1000, 7);
  const auto check = [&](const DriverChoice& driver, const char* name, const char* first_member) {
    for (const Format format : {Format::earliest, Format::v18}) {
      ASSERT_OK(File::create(directory / name, {.overwrite = true, .format = format, .driver = driver})
                    .value()
                    .write("a", values));
      ASSERT_OK(File::open(directory / name, {.mode = Mode::read_write}).value().write("b", values));
      EXPECT_EQ(File::open(directory / name).value().read<std::vector<int>>("b").value(), values);
      EXPECT_FALSE(File::open(directory / first_member));
      EXPECT_SOUND(directory / name);
    }
  };
  check(family({.member_size = 1024}), "f%03d.h5", "f000.h5");
  check(split(), "s", "s-m.h5");
  check(split({".meta", ".other"}), "t", "t.meta");
  check(multi(), "m", "m-s.h5");
  EXPECT_ERROR(File::open(directory / "f000.h5"), ErrorCode::invalid_argument, "family");
  EXPECT_ERROR(File::open(directory / "s-m.h5"), ErrorCode::invalid_argument, "split");
}

TEST(Open, ReadsASmallFileAtOnceAndChangesNothing) {
  const auto disk = std::make_shared<RecordingDisk>(Disk{{"f", small_image()}});
  EXPECT_EQ(File::open("f", {.driver = disk}).value().read<std::vector<int>>("values").value().size(), 3U);
  EXPECT_EQ(disk->calls() == 2, internal::kFavoursSpeed);
  const File file = File::open("f", {.mode = Mode::read_write, .driver = disk}).value();
  EXPECT_ERROR(file.write("values", 1), ErrorCode::exists);
  ASSERT_OK(file.flush());
  ASSERT_OK(file.close());
  EXPECT_TRUE(disk->events().empty());
}

TEST(Open, AReaderKeepsNoPointerIntoADriverThatGrows) {
  const auto driver = std::make_shared<MemoryDriver>();
  ASSERT_OK(driver->write(0, small_image()));
  const Dataset values = File::open(driver).value().dataset("values").value();
  ASSERT_OK(File::open(driver, {.mode = Mode::read_write}).value().write("large", std::vector<int>(100000)));
  EXPECT_EQ(values.read<std::vector<int>>().value(), (std::vector{1, 2, 3}));
  EXPECT_TRUE(values.file().contains("values").value());
  EXPECT_SOUND(driver->view());
}

TEST(Open, ManySmallObjectsTakeFewCalls) {
  if (!internal::kFavoursSpeed) GTEST_SKIP();
  const auto disk = std::make_shared<RecordingDisk>();
  constexpr int kObjects = 2000;
  File file = File::create("f", {.driver = disk}).value();
  for (int i = 0; i < kObjects; ++i) ASSERT_OK(file.write(std::to_string(i), std::vector<int>(32, i)));
  ASSERT_OK(file.close());
  EXPECT_LT(disk->events().size(), kObjects / 3U);
  file = File::open("f", {.driver = disk}).value();
  for (int i = 0; i < kObjects; ++i) ASSERT_EQ(file.read<std::vector<int>>(std::to_string(i)).value()[0], i);
  EXPECT_LT(disk->reads(), kObjects / 10U);
  EXPECT_SOUND(disk->files().at("f"));
}

TEST(Open, ALongRunOfSmallWritesGoesOutInAlignedPieces) {
  if (!internal::kFavoursSpeed) GTEST_SKIP();
  const auto disk = std::make_shared<RecordingDisk>();
  const File file = File::create("f", {.driver = disk}).value();
  constexpr std::size_t kRows = 400;
  constexpr std::size_t kRowSize = 10007;
  const Dataset rows = file.create_dataset<char>("rows", {.shape = {kRows, kRowSize}}).value();
  std::vector<char> expected;
  for (std::size_t row = 0; row < kRows; ++row) {
    const std::vector<char> values(kRowSize, static_cast<char>(row));
    ASSERT_OK(rows.write(values, Hyperslab{.start = {row, 0}, .count = {1, kRowSize}}));
    ASSERT_EQ(*rows.read<std::vector<char>>(Hyperslab{.start = {row, 0}, .count = {1, kRowSize}}), values);
    expected.insert(expected.end(), values.begin(), values.end());
  }
  ASSERT_OK(file.close());
  EXPECT_TRUE(File::open_image(disk->files().at("f")).value().read<std::vector<char>>("rows").value() == expected);
  const auto is_aligned = [](const DiskEvent& event) {
    return event.offset % internal::kMiB == 0 && event.bytes.size() == internal::kMiB;
  };
  EXPECT_GE(std::ranges::count_if(disk->events(), is_aligned), 2);
}

TEST(Open, TakesNoNumberedFilesForAFamilyToEdit) {
  const ScratchDirectory directory;
  for (const char* name : {"run0.h5", "run1.h5"}) ASSERT_OK(File::create(directory / name)->write("a", 1));
  EXPECT_ERROR(File::open(directory / "run%d.h5", {.mode = Mode::read_write}), ErrorCode::invalid_argument, "family");
  EXPECT_ERROR(recover(directory / "run%d.h5"), ErrorCode::invalid_argument, "family");
  for (const char* name : {"run0.h5", "run1.h5"}) EXPECT_SOUND(directory / name);
}

TEST(Open, AFamilyGrowsOverNoOtherFile) {
  const Disk stranger{{"f2", Image(5)}};
  for (const bool overwrite : {false, true}) {
    const auto disk = std::make_shared<RecordingDisk>(stranger);
    const File file = File::create("f%d", {.overwrite = overwrite, .driver = family({1024, disk})}).value();
    ASSERT_OK(file.write("a", std::vector<int>(200)));
    if (overwrite) {
      EXPECT_OK(file.close());
    } else {
      EXPECT_ERROR(file.close(), ErrorCode::exists, "f2");
    }
    EXPECT_EQ(disk->files().contains("f2"), !overwrite);
  }
}

TEST(Open, ASetThatCannotBeCreatedLeavesNoMember) {
  const Disk stranger{{"x-r.h5", Image(5)}};
  const auto disk = std::make_shared<RecordingDisk>(stranger);
  for (const DriverChoice& driver : {split({.members = disk}), multi({disk})}) {
    EXPECT_ERROR(File::create("x", {.driver = driver}), ErrorCode::exists, "x-r.h5");
    EXPECT_EQ(disk->files(), stranger);
  }
}

TEST(Open, AFamilyStaysInItsDirectory) {
  const ScratchDirectory home;
  const ScratchDirectory elsewhere;
  const std::filesystem::path start = std::filesystem::current_path();
  std::filesystem::current_path(home.path());
  const File file = File::create("run%d.h5", {.driver = family({.member_size = 1024})}).value();
  std::filesystem::current_path(elsewhere.path());
  EXPECT_OK(file.write("a", std::vector<int>(1000)));
  EXPECT_OK(file.close());
  std::filesystem::current_path(start);
  EXPECT_TRUE(std::filesystem::is_empty(elsewhere.path()));
  EXPECT_SOUND(home / "run%d.h5");
}

}  // namespace
}  // namespace slab5::test
