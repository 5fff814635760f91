// Opening a file that a crash has left with a commit journal.
#include "tests/lib/storage/small_image.hpp"
#include "tests/support/check_file.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/recording_disk.hpp"
#include "tests/support/seal_journal.hpp"

namespace slab5::test {
namespace {

/// A file as a kill leaves it when the journal of a commit, which adds "more", is whole but not yet applied.
Image image_with_journal() {
  const auto disk = std::make_shared<RecordingDisk>(Disk{{"f", small_image({.format = Format::earliest})}});
  File::open("f", {.mode = Mode::read_write, .driver = disk}).value().write("more", 4).value();
  return disk->after_kill(disk->syncs().at(0)).at("f");
}

std::size_t journal_start(const Image& image) {
  return static_cast<std::size_t>(internal::load<std::uint64_t>(&image[image.size() - 20]));
}

/// The same commit as the first release journaled it.
Image image_with_journal_of_version_1() {
  const Image before = small_image({.format = Format::earliest});
  const auto edited = std::make_shared<MemoryDriver>(before);
  File::open(edited, {.mode = Mode::read_write}).value().write("more", 4).value();
  const internal::Bytes after = edited->view();
  Image image = before;
  image.insert(image.end(), after.begin() + std::ssize(before), after.end());
  append_number<std::uint64_t>(image, 0);
  append_number<std::uint64_t>(image, before.size());
  image.insert(image.end(), before.begin(), before.end());
  image.insert(image.end(), after.begin(), after.begin() + std::ssize(before));
  add_journal_trailer(image, after.size(), 1);
  return image;
}

class EitherJournal : public testing::TestWithParam<Image (*)()> {};

INSTANTIATE_TEST_SUITE_P(Versions, EitherJournal, testing::Values(image_with_journal_of_version_1, image_with_journal));

TEST_P(EitherJournal, IsShownToAReaderAndAppliedByAWriter) {
  const auto disk = std::make_shared<RecordingDisk>(Disk{{"f", GetParam()()}});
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

TEST_P(EitherJournal, SurvivesACrashOfItsOwnRecovery) {
  const auto disk = std::make_shared<RecordingDisk>(Disk{{"f", GetParam()()}});
  ASSERT_OK(recover("f", {.driver = disk}));
  std::mt19937 random(1);
  for (std::size_t cut = 0; cut < 300; ++cut) {
    const Disk left = disk->after_power_cut(cut % (disk->events().size() + 1), random);
    ASSERT_EQ(File::open_image(left.at("f")).value().read<int>("more").value(), 4) << cut;
    EXPECT_SOUND(left.at("f"));
  }
}

TEST_P(EitherJournal, IsIgnoredIfItIsTornOrAnotherWriterCameBetween) {
  const Image whole = GetParam()();
  // Unused space may lie between the record and the trailer.
  std::size_t record_end = whole.size() - 32;
  while (whole[record_end - 1] == std::byte{0}) --record_end;
  for (std::size_t at = journal_start(whole); at < whole.size(); at += 7) {
    if (at >= record_end && at < whole.size() - 32) continue;
    Image torn = whole;
    torn[at] ^= std::byte{1};
    ASSERT_FALSE(File::open_image(torn).value().contains("more").value()) << at;
  }
  constexpr std::size_t kInEndAddress = 41;
  Image edited = whole;
  edited[kInEndAddress] ^= std::byte{0x10};
  EXPECT_FALSE(File::open_image(edited).value().contains("more").value());
}

TEST(Journal, IsUntrusted) {
  const Image plain = small_image();
  const std::uint64_t start = plain.size();
  const auto open_with_entry = [&](std::uint32_t version, std::uint8_t kind, const std::vector<std::uint64_t>& fields) {
    Image image = plain;
    if (version != 1) append_number(image, kind);
    for (const std::uint64_t field : fields) append_number(image, field);
    if (version != 1) add_record_footer(image, plain.size(), 1);
    add_journal_trailer(image, plain.size(), version);
    const auto disk = std::make_shared<RecordingDisk>(Disk{{"f", image}});
    Result<File> file = File::open("f", {.mode = Mode::read_write, .driver = disk});
    EXPECT_TRUE(disk->events().empty());
    return file;
  };
  for (const std::uint64_t value : {start, std::uint64_t{1} << 63U, UINT64_MAX}) {
    EXPECT_ERROR(open_with_entry(1, 0, {value, 4, 0}), ErrorCode::damaged, "journal");
    EXPECT_ERROR(open_with_entry(1, 0, {8, value, 0}), ErrorCode::damaged, "journal");
    for (const std::uint8_t kind : {1, 2}) {
      EXPECT_ERROR(open_with_entry(2, kind, {value, 8, 0}), ErrorCode::damaged, "journal");
    }
    EXPECT_ERROR(open_with_entry(2, 3, {value, 4, 0}), ErrorCode::damaged, "journal");
    EXPECT_ERROR(open_with_entry(2, 4, {8, value, 0}), ErrorCode::damaged, "journal");
    EXPECT_ERROR(open_with_entry(2, 4, {8, 8, value}), ErrorCode::damaged, "journal");
  }
  EXPECT_ERROR(open_with_entry(4, 2, {8, 8, 0}), ErrorCode::unsupported, "version 4");
}

/// Each record sets one of the values 1, 2, 3 to 9.
TEST(Journal, AppliesTheRecordBeforeTheLastOnlyIfThatNeedsIt) {
  const Image plain = small_image();
  const Image first_value{std::byte{1}, {}, {}, {}, std::byte{2}, {}, {}, {}, std::byte{3}};
  const auto values = static_cast<std::uint64_t>(
      std::search(plain.begin(), plain.end(), first_value.begin(), first_value.end()) - plain.begin());
  const auto record = [&](std::uint64_t index, std::uint8_t flags, std::uint32_t previous) {
    Image bytes{std::byte{2}};
    for (const std::uint64_t field : {values + 4 * index, std::uint64_t{1}}) append_number(bytes, field);
    bytes.push_back(std::byte{9});
    const std::uint32_t checksum = add_record_footer(bytes, 0, flags, previous);
    return std::pair(bytes, checksum);
  };
  const auto read_with = [&](const Image& first_slot, const Image& second_slot) {
    Image image = plain;
    for (const Image* const slot : {&first_slot, &second_slot}) image.insert(image.end(), slot->begin(), slot->end());
    add_journal_trailer(image, plain.size(), 2);
    return File::open_image(image).value().read<std::vector<int>>("values").value();
  };
  const auto [older, checksum] = record(0, 1, 0);
  EXPECT_EQ(read_with(older, record(1, 0, checksum).first), (std::vector{9, 9, 3}));
  EXPECT_EQ(read_with(record(1, 0, checksum).first, older), (std::vector{9, 9, 3}));
  EXPECT_EQ(read_with(older, record(1, 2, checksum).first), (std::vector{1, 9, 3}));
  EXPECT_EQ(read_with(older, record(1, 0, checksum + 1).first), (std::vector{9, 2, 3}));
  EXPECT_EQ(read_with(Image(older.size()), record(2, 0, checksum).first), (std::vector{1, 2, 9}));
}

}  // namespace
}  // namespace slab5::test
