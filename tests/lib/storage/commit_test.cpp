// What a commit writes, and how it fails.
#include "tests/lib/storage/small_image.hpp"
#include "tests/support/check_file.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/random_edits.hpp"
#include "tests/support/recording_disk.hpp"

namespace slab5::test {
namespace {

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

/// libhdf5 knows no journal, and checks each node of a link index by the count that its parent has.
TEST(Commit, LeavesAGrowingGroupWholeAfterEachWriteWithoutItsJournal) {
  const auto disk = std::make_shared<RecordingDisk>();
  const File file = File::create("f", {.driver = disk}).value();
  const Dataset log =
      file.create_dataset<int>("log", {.shape = {0}, .max_shape = {unlimited}, .chunks = {3000}}).value();
  const Group group = file.create_group("group").value();
  std::size_t started = 0;
  for (int number = 1; number <= 820; ++number) {
    ASSERT_OK(log.append(std::vector<int>(1000)));
    ASSERT_OK(group.create_group(std::to_string(number)));
    if (number % 20 == 0) file.flush().value();
    if (number == 780) started = disk->events().size();
  }
  for (std::size_t events = started; events <= disk->events().size(); ++events) {
    Image image = disk->after_kill(events).at("f");
    image.emplace_back();  // A journal counts only at the very end.
    const Result<std::vector<Link>> links = File::open_image(image)->group("group")->links();
    ASSERT_OK(links) << events;
    ASSERT_EQ(links->size() % 20, 0) << events;
  }
  EXPECT_SOUND(disk->files().at("f"));
}

TEST(Commit, CoversMountedFiles) {
  const auto disk = std::make_shared<RecordingDisk>();
  const File parent = File::create("parent", {.driver = disk}).value();
  ASSERT_OK(parent.create_group("m"));
  ASSERT_OK(parent.mount("m", File::create("child", {.driver = disk}).value()));
  ASSERT_OK(parent.write("m/x", 1));
  ASSERT_OK(parent.flush());
  EXPECT_EQ(File::open_image(disk->files().at("child")).value().read<int>("x").value(), 1);
}

}  // namespace
}  // namespace slab5::test
