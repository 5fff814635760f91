// What stays decoded between calls, against calls that are taken back.
#include <random>
#include <set>
#include <slab5/drivers.hpp>
#include <slab5/slab5.hpp>

#include "format/index/group_links.hpp"
#include "format/index/message_storage.hpp"
#include "format/index/object_attributes.hpp"
#include "lib/storage/editor.hpp"
#include "lib/storage/storage.hpp"
#include "tests/support/check_file.hpp"
#include "tests/support/expect.hpp"

namespace slab5::test {
namespace {

using namespace internal;

/// Adds the link if the model lacks it, and else removes it.
void toggle_link(Storage& storage, const std::string& name, std::set<std::string>& model) {
  ObjectHeader group = ObjectHeader::open(storage, storage.root(), MemoSlot::group_header).value();
  ASSERT_EQ(find_link(group, name).value().has_value(), model.contains(name));
  if (model.insert(name).second) {
    ASSERT_OK(insert_link(group, {.name = name, .address = storage.root()}));
  } else {
    ASSERT_TRUE(remove_link(group, name).value());
    model.erase(name);
  }
}

void toggle_links_with_roll_backs(std::uint64_t memory, std::uint32_t names) {
  Budget budget(memory);
  const FileOptions options;
  const auto storage = Storage::create(std::make_shared<MemoryDriver>(), options, budget).value();
  ASSERT_OK(storage->editor().begin());
  ASSERT_OK(storage->set_root(create_group(*storage).value().address()));
  storage->editor().finish();
  std::mt19937 random(names);
  std::set<std::string> model;
  for (int call = 0; call < 150; ++call) {
    std::set<std::string> changed = model;
    ASSERT_OK(storage->editor().begin());
    for (auto left = call % 50 == 25 ? names : 1 + random() % 4; left > 0; --left) {
      ASSERT_NO_FATAL_FAILURE(toggle_link(*storage, std::string(100, 'n') + std::to_string(random() % names), changed));
    }
    if (call % 3 == 0) {
      storage->editor().roll_back();
    } else {
      storage->editor().finish();
      model = changed;
    }
    if (call % 20 == 0) {
      ASSERT_OK(storage->commit());
    }
    const ObjectHeader group = ObjectHeader::open(*storage, storage->root(), MemoSlot::group_header).value();
    ASSERT_EQ(count_links(group).value(), model.size());
    ASSERT_OK(MessageStorage::open(group, StorageKind::links).value().verify());
  }
}

TEST(Memos, FollowRollBacksBetweenCompactAndDenseStorage) { toggle_links_with_roll_backs(64 * kMiB, 14); }

TEST(Memos, FollowRollBacksInASmallBudget) { toggle_links_with_roll_backs(256 * kKiB, 600); }

/// The header is the newest thing in the file, so it grows where it is.
void grow_header_with_roll_backs(Format format) {
  Budget budget(Limits().memory);
  const FileOptions options{.format = format};
  const auto driver = std::make_shared<MemoryDriver>();
  const auto storage = Storage::create(driver, options, budget).value();
  ASSERT_OK(storage->editor().begin());
  ASSERT_OK(storage->set_root(
      create_group(*storage, {}, {.phase_change = format == Format::earliest ? PhaseChange{} : PhaseChange{1000, 0}})
          .value()
          .address()));
  storage->editor().finish();
  std::uint64_t kept = 0;
  for (int call = 0; call < 400; ++call) {
    ASSERT_OK(storage->editor().begin());
    for (int part = 0; part < 2; ++part) {
      ObjectHeader header = ObjectHeader::open(*storage, storage->root()).value();
      const std::string name = std::to_string(kept) + std::string(static_cast<std::size_t>(call % 5 * 2 + part), 'n');
      ASSERT_OK(insert_attribute(header, {.name = name, .dataspace = {}, .data = as_bytes("v")}));
    }
    call % 3 == 1 ? storage->editor().roll_back() : storage->editor().finish();
    kept += call % 3 == 1 ? 0 : 2;
    if (call == 50) {
      ASSERT_OK(storage->commit());
    }
    ASSERT_EQ(count_attributes(ObjectHeader::open(*storage, storage->root()).value()).value(), kept);
  }
  ASSERT_OK(storage->close());
  EXPECT_SOUND(driver->view());
  EXPECT_EQ(File::open(driver).value().attribute_names().value().size(), kept);
}

TEST(Memos, FollowRollBacksOfAHeaderThatGrowsInPlace) {
  grow_header_with_roll_backs(Format::earliest);
  grow_header_with_roll_backs(Format::v18);
}

/// The names in each group.
using GroupsInTurn = std::vector<std::set<std::string>>;

/// Toggles a link in one of the groups, or now and then removes the group, whose space the next one may take.
Result<void> edit_any_group(const File& file, std::mt19937& random, GroupsInTurn& model) {
  const std::size_t number = random() % model.size();
  const std::string group = std::to_string(number);
  if (random() % 200 == 0) {
    model[number].clear();
    SLAB5_TRY(file.remove(group));
    SLAB5_TRY(file.create_group(group));
    return {};
  }
  const std::string name = std::string(100, 'n') + std::to_string(random() % 60);
  if (model[number].insert(name).second) return file.create_soft_link(group + "/" + name, "/");
  model[number].erase(name);
  return file.remove(group + "/" + name);
}

TEST(Memos, OfManyGroupsInTurnFollowTransactionsAndDeletions) {
  // One way for all groups, a few that they share, and the most.
  for (const std::uint64_t memory : {64 * kMiB, 1024 * kMiB, Limits().memory}) {
    const auto driver = std::make_shared<MemoryDriver>();
    const File file = File::create(driver, {.limits = {.memory = memory}}).value();
    GroupsInTurn model(12);
    for (std::size_t number = 0; number < model.size(); ++number) ASSERT_OK(file.create_group(std::to_string(number)));
    std::mt19937 random(4);
    for (int round = 0; round < 30; ++round) {
      GroupsInTurn changed = model;
      const bool is_kept = round % 3 != 2;
      const Result<void> result = file.transaction([&]() -> Result<void> {
        for (int step = 0; step < 60; ++step) EXPECT_OK(edit_any_group(file, random, changed));
        return is_kept ? Result<void>() : Error(ErrorCode::cancelled, "given up");
      });
      ASSERT_EQ(result.has_value(), is_kept);
      if (is_kept) model = changed;
      if (round % 7 == 0) file.flush().value();
      for (std::size_t number = 0; number < model.size(); ++number) {
        std::set<std::string> names;
        for (const Link& link : file.group(std::to_string(number))->links().value()) names.insert(link.name);
        ASSERT_EQ(names, model[number]) << round;
      }
    }
    ASSERT_OK(file.close());
    EXPECT_SOUND(driver->view());
  }
}

}  // namespace
}  // namespace slab5::test
