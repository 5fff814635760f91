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
  std::size_t events = 0;
  for (int syncs = 0; syncs < 2; ++events) syncs += disk->events()[events].kind == DiskEvent::Kind::sync ? 1 : 0;
  return disk->after_kill(events).at("f");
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
      seal_journal(image);
      EXPECT_ERROR(File::open(std::make_shared<MemoryDriver>(image), {.mode = Mode::read_write}), ErrorCode::damaged,
                   "journal");
    }
  }
  Image image = whole;
  image[image.size() - 24] = std::byte{2};
  seal_journal(image);
  EXPECT_ERROR(File::open_image(image), ErrorCode::unsupported, "version 2");
}

}  // namespace
}  // namespace slab5::test
