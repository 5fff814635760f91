// Opening files: bad ones, locked ones, ones with a journal, and what opening and editing cost.
#include "format/base/arithmetic.hpp"
#include "format/base/checksum.hpp"
#include "format/base/speed_or_size.hpp"
#include "tests/support/check_file.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/random_edits.hpp"
#include "tests/support/recording_driver.hpp"
#include "tests/support/scratch_directory.hpp"

namespace slab5::test {
namespace {

using Image = std::vector<std::byte>;

Image small_image(const FileOptions& options = {}) {
  const auto driver = std::make_shared<MemoryDriver>();
  const File file = File::create(driver, options).value();
  file.write("values", std::vector{1, 2, 3}).value();
  file.close().value();
  return {driver->view().begin(), driver->view().end()};
}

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
  EXPECT_EQ(disk->calls(), 2U);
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
  EXPECT_EQ(std::ranges::count_if(disk->events(), is_aligned) >= 2, internal::kFavoursSpeed);
}

TEST(Space, SmallArraysWasteLittleInASmallBudget) {
  const File file = File::create(std::make_shared<MemoryDriver>(), {.limits = {.memory = 128 << 10}}).value();
  constexpr std::size_t kArrays = 1500;
  for (std::size_t at = 0; at < kArrays; ++at) {
    ASSERT_OK(file.write(std::to_string(at), std::vector<int>(100)));
    ASSERT_OK(file.flush());
  }
  EXPECT_LT(file.file_info()->size, kArrays * 750);
}

TEST(Space, ReplacingSmallDatasetsDoesNotGrowTheFile) {
  const File file = File::create(std::make_shared<MemoryDriver>()).value();
  std::mt19937 random(1);
  std::vector<std::uint64_t> sizes;
  for (int step = 1; step <= 12000; ++step) {
    const std::string name = std::to_string(random() % 60);
    if (*file.contains(name)) file.remove(name).value();
    ASSERT_OK(
        file.write(name, std::vector<int>(1 + random() % 40))->set_attribute("a", std::vector<int>(1 + random() % 20)));
    if (step % 20 == 0) file.flush().value();
    if (step % 2000 == 0) sizes.push_back(file.file_info()->size);
  }
  EXPECT_LT(sizes.back(), sizes.front() * 5 / 4);
}

TEST(Space, ALogThatIsOpenedForEachSmallChunkHasNoGaps) {
  const auto driver = std::make_shared<MemoryDriver>();
  ASSERT_OK(File::create(driver)->create_dataset<int>("log", {.shape = {0}, .max_shape = {unlimited}, .chunks = {10}}));
  constexpr std::size_t kOpenings = 600;
  for (std::size_t at = 0; at < kOpenings; ++at) {
    ASSERT_OK(File::open(driver, {.mode = Mode::read_write})->dataset("log")->append(std::vector<int>(10)));
  }
  EXPECT_LT(driver->view().size(), kOpenings * 100);
  EXPECT_SOUND(driver->view());
}

TEST(Space, HolesFromEarlierSessionsAreReused) {
  const auto driver = std::make_shared<MemoryDriver>();
  const std::vector<std::uint8_t> values(1 << 18, 1);
  ASSERT_OK(File::create(driver).value().write("0", values));
  for (int round = 0; round < 20; ++round) {
    const File file = File::open(driver, {.mode = Mode::read_write}).value();
    if (round % 4 == 0) {
      ASSERT_OK(file.remove(std::to_string(round)));
    }
    ASSERT_OK(file.write(std::to_string(round + 1), values));
    if (round % 4 != 0) {
      ASSERT_OK(file.remove(std::to_string(round)));
    }
    ASSERT_OK(file.close());
    ASSERT_LT(driver->view().size(), 3 * values.size()) << round;
  }
  EXPECT_SOUND(driver->view());
}

TEST(Space, HolesAreReusedThoughNoOneSessionPaysForTheWalk) {
  const auto driver = std::make_shared<MemoryDriver>();
  const std::vector<std::uint8_t> values(1 << 14, 1);
  const File created = File::create(driver).value();
  for (int object = 0; object < 1000; ++object) ASSERT_OK(created.write(std::to_string(object), object));
  ASSERT_OK(created.write("rewritten", values));
  ASSERT_OK(created.close());
  const std::size_t live = driver->view().size();
  for (int round = 0; round < 80; ++round) {
    const File file = File::open(driver, {.mode = Mode::read_write}).value();
    ASSERT_OK(file.remove("rewritten"));
    ASSERT_OK(file.write("rewritten", values, round < 40 ? DatasetOptions{} : DatasetOptions{.chunks = {1024}}));
    ASSERT_OK(file.close());
    ASSERT_LT(driver->view().size(), 3 * live) << round;
  }
  EXPECT_SOUND(driver->view());
}

/// A file as a kill leaves it when the journal of a commit, which adds "more", is whole but not yet applied.
Image image_with_journal() {
  const auto disk = std::make_shared<RecordingDisk>(Disk{{"f", small_image({.format = Format::earliest})}});
  File::open("f", {.mode = Mode::read_write, .driver = disk}).value().write("more", 4).value();
  std::size_t events = 0;
  for (int syncs = 0; syncs < 2; ++events) syncs += disk->events()[events].kind == DiskEvent::Kind::sync ? 1 : 0;
  return disk->after_kill(events).at("f");
}

/// Stores a journal's checksum again.
void reseal_journal(Image& image) {
  std::byte* const trailer = &image[image.size() - 32];
  std::uint32_t sum = 0;
  for (const std::byte* at = &image[internal::load<std::uint64_t>(trailer + 12)]; at < trailer; at += 512) {
    sum = internal::lookup3({at, std::min<std::size_t>(512, trailer - at)}, sum);
  }
  internal::store(trailer + 28, internal::lookup3({trailer, 28}, sum));
}

TEST(Journal, IsShownToAReaderAndAppliedByAWriter) {
  const auto disk = std::make_shared<RecordingDisk>(Disk{{"f", image_with_journal()}});
  EXPECT_EQ(File::open("f", {.driver = disk}).value().read<int>("more").value(), 4);
  EXPECT_TRUE(disk->events().empty());
  EXPECT_TRUE(recover("f", {.driver = disk}).value().finished_commit);
  const Disk recovered = disk->files();
  EXPECT_FALSE(recover("f", {.driver = disk}).value().finished_commit);
  EXPECT_EQ(disk->files(), recovered);
  const File file = File::open_image(recovered.at("f")).value();
  EXPECT_EQ(file.read<int>("more").value(), 4);
  EXPECT_EQ(file.file_info().value().size, recovered.at("f").size());
  EXPECT_SOUND(recovered.at("f"));
}

TEST(Journal, SurvivesACrashOfItsOwnRecovery) {
  const auto disk = std::make_shared<RecordingDisk>(Disk{{"f", image_with_journal()}});
  ASSERT_OK(recover("f", {.driver = disk}));
  std::mt19937 random(1);
  for (std::size_t cut = 0; cut < 300; ++cut) {
    const Disk left = disk->after_power_cut(cut % (disk->events().size() + 1), random);
    ASSERT_EQ(File::open_image(left.at("f")).value().read<int>("more").value(), 4) << cut;
    EXPECT_SOUND(left.at("f"));
  }
}

TEST(Journal, IsIgnoredIfItIsTornOrAnotherWriterCameBetween) {
  const Image whole = image_with_journal();
  const auto start = static_cast<std::size_t>(internal::load<std::uint64_t>(&whole[whole.size() - 20]));
  for (std::size_t at = start; at < whole.size(); at += 7) {
    Image torn = whole;
    torn[at] ^= std::byte{1};
    ASSERT_FALSE(File::open_image(torn).value().contains("more").value()) << at;
  }
  Image edited = whole;
  std::byte& end_address = edited[internal::load<std::uint64_t>(&whole[start])];
  end_address = static_cast<std::byte>(static_cast<int>(end_address) + 1);
  EXPECT_FALSE(File::open_image(edited).value().contains("more").value());
}

TEST(Journal, IsUntrusted) {
  const Image whole = image_with_journal();
  const auto start = static_cast<std::size_t>(internal::load<std::uint64_t>(&whole[whole.size() - 20]));
  for (const std::size_t field : {start, start + 8}) {
    for (const std::uint64_t value : {std::uint64_t{start}, std::uint64_t{1} << 63U, UINT64_MAX}) {
      Image image = whole;
      internal::store(&image[field], value);
      reseal_journal(image);
      EXPECT_ERROR(File::open(std::make_shared<MemoryDriver>(image), {.mode = Mode::read_write}), ErrorCode::damaged,
                   "journal");
    }
  }
  Image image = whole;
  image[image.size() - 24] = std::byte{2};
  reseal_journal(image);
  EXPECT_ERROR(File::open_image(image), ErrorCode::unsupported, "version 2");
}

TEST(Commit, CanBeTriedAgainOnceTheDiskHasRoom) {
  const Image image = small_image();
  for (std::size_t room = 0; room < 600; room += 20) {
    const auto disk = std::make_shared<RecordingDisk>(Disk{{"f", image}});
    const File file = File::open("f", {.mode = Mode::read_write, .driver = disk}).value();
    ASSERT_OK(file.write("more", std::vector<int>(100, 4)));
    disk->set_capacity(image.size() + room);
    ASSERT_TRUE(fails_with(file.flush(), ErrorCode::io, "full"));
    EXPECT_FALSE(File::open_image(disk->files().at("f")).value().contains("more").value());
    disk->set_capacity(UINT64_MAX);
    ASSERT_OK(file.flush());
    EXPECT_EQ(File::open_image(disk->files().at("f")).value().read<std::vector<int>>("more").value().back(), 4);
    EXPECT_SOUND(disk->files().at("f"));
  }
}

TEST(Commit, ACloseThatHasFailedDoesNotSucceedWhenItIsRepeated) {
  const Image image = small_image({});
  const auto disk = std::make_shared<RecordingDisk>(Disk{{"f", image}});
  const File file = File::open("f", {.mode = Mode::read_write, .driver = disk}).value();
  ASSERT_OK(file.write("more", 4));
  disk->set_capacity(image.size());
  EXPECT_ERROR(file.close(), ErrorCode::io);
  disk->set_capacity(SIZE_MAX);
  EXPECT_ERROR(file.close(), ErrorCode::io);
  EXPECT_SOUND(disk->files().at("f"));
}

TEST(Commit, SyncsNothingForThoseWhoFearOnlyAKill) {
  const auto disk = std::make_shared<RecordingDisk>(Disk{{"f", small_image()}});
  ASSERT_OK(File::open("f", {.mode = Mode::read_write, .driver = disk, .durability = Durability::kill})
                .value()
                .write("more", 4));
  for (std::size_t events = 0; events < disk->events().size(); ++events) {
    EXPECT_NE(disk->events()[events].kind, DiskEvent::Kind::sync);
    ASSERT_OK(File::open_image(disk->after_kill(events).at("f")).and_then(content_text));
  }
  EXPECT_SOUND(disk->files().at("f"));
}

TEST(Locks, KeepAWriterAloneEvenInOneProcess) {
  const ScratchDirectory directory;
  const std::string path = directory / "f.h5";
  const FileOptions reading{.locking = Locking::required};
  const FileOptions writing{.mode = Mode::read_write, .overwrite = true, .locking = Locking::required};
  const File writer = File::create(path, writing).value();
  ASSERT_OK(writer.write("kept", 1));
  ASSERT_OK(writer.flush());
  EXPECT_ERROR(File::open(path, reading), ErrorCode::locked, "writer");
  EXPECT_ERROR(File::open(path, writing), ErrorCode::locked);
  EXPECT_ERROR(File::create(path, writing), ErrorCode::locked);
  EXPECT_ERROR(recover(path, writing), ErrorCode::locked);
  EXPECT_EQ(File::open(path, {.locking = Locking::off}).value().read<int>("kept").value(), 1);
  ASSERT_OK(writer.close());

  const File reader = File::open(path, reading).value();
  ASSERT_OK(File::open(path, reading).value().close());
  EXPECT_ERROR(File::open(path, writing), ErrorCode::locked);
  EXPECT_ERROR(File::create(path), ErrorCode::exists);
  EXPECT_EQ(reader.read<int>("kept").value(), 1);
  EXPECT_SOUND(path);
}

TEST(Locks, AreOptionalWhereTheFileSystemHasNone) {
  struct Lockless final : Driver {
    Image image = small_image();
    Result<void> read(std::uint64_t offset, std::span<std::byte> target) override {
      return MemoryDriver(image).read(offset, target);
    }
    Result<std::uint64_t> size() override { return image.size(); }
    Result<void> lock(Lock /*kind*/) override { return Error(ErrorCode::unsupported, "no locks"); }
  };
  EXPECT_OK(File::open(std::make_shared<Lockless>(), {.locking = Locking::best_effort}));
  EXPECT_ERROR(File::open(std::make_shared<Lockless>(), {.locking = Locking::required}), ErrorCode::unsupported,
               "no locks");
}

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

}  // namespace
}  // namespace slab5::test
