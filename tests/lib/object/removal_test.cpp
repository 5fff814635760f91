// Removing and replacing names: link counts that are too low, references, and dimension scales.
#include <slab5/slab5.hpp>

#include "format/base/feature.hpp"
#include "tests/support/check_file.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/recording_disk.hpp"

namespace slab5::test {
namespace {

using KeptNumbers = std::vector<int>;

class Removal : public testing::Test {
 protected:
  /// Stores that link count in each of the headers, as PureHDF and JLD2 may. Version 1 has no checksum.
  void reopen(const std::vector<Address>& headers = {}, std::uint8_t count = 1, const Limits& limits = {}) {
    ASSERT_OK(file_.close());
    for (const Address header : headers) ASSERT_OK(memory_->write(header.value + 4, std::array{std::byte{count}}));
    file_ = File::open(memory_, {.mode = Mode::read_write, .limits = limits}).value();
  }
  /// Writes over whatever has been freed.
  void reuse_space() {
    ASSERT_OK(file_.flush());
    for (int number = 0; number < 8; ++number)
      ASSERT_OK(file_.write("new" + std::to_string(written_++), KeptNumbers{9}));
  }
  /// Makes the file too large for a census at once, and keeps what it has so far away from its tail.
  void add_many(const std::string& group = "many") {
    for (int number = 0; number < 300; ++number) ASSERT_OK(file_.write(group + "/" + std::to_string(number), 0));
  }
  void expect_sound() {
    ASSERT_OK(file_.close());
    EXPECT_SOUND(memory_->view());
  }

  std::shared_ptr<MemoryDriver> memory_ = std::make_shared<MemoryDriver>();
  File file_ = File::create(memory_, {.format = Format::earliest}).value();
  int written_ = 0;
};

TEST_F(Removal, SparesAnObjectWhoseOtherNamesAreNotCounted) {
  const Dataset data = file_.write("group/a", KeptNumbers{1, 2}).value();
  for (const char* name : {"group/b", "c", "d"}) ASSERT_OK(file_.create_hard_link(name, data));
  reopen({data.address()});
  ASSERT_OK(file_.remove("group"));
  ASSERT_OK(file_.write("c", 5, {.replace = true}));
  reuse_space();
  const Dataset last = file_.dataset("d").value();
  EXPECT_EQ(last.read<KeptNumbers>().value(), KeptNumbers({1, 2}));
  EXPECT_EQ(last.info()->link_count, 1U);
  ASSERT_OK(file_.remove("d"));
  EXPECT_ERROR(last.shape(), ErrorCode::not_found, "deleted");
  expect_sound();
}

TEST_F(Removal, ThatFailsForgetsNoUncountedLink) {
  const Dataset data = file_.write("group/b", KeptNumbers{1, 2}).value();
  ASSERT_OK(file_.create_hard_link("other", data));
  ASSERT_OK(file_.create_group("group/a"));
  reopen({data.address()});
  ASSERT_OK(file_.mount("group/a", File::create(std::make_shared<MemoryDriver>()).value()));
  EXPECT_ERROR(file_.remove("group"), ErrorCode::locked);
  ASSERT_OK(file_.remove("group/b"));
  EXPECT_EQ(file_.read<KeptNumbers>("other").value(), KeptNumbers({1, 2}));
}

TEST_F(Removal, SparesATypeWhoseUsersAreNotCounted) {
  const CommittedType type = file_.commit_type("type", Datatype::of<int>()).value();
  ASSERT_OK(file_.write("first", 1, {.committed_type = &type}));
  ASSERT_OK(file_.set_attribute("note", 2, {.committed_type = &type}));
  ASSERT_OK(file_.write("holder", file_.write("field", 3, {.committed_type = &type})->reference()));
  ASSERT_OK(file_.remove("field", {.keep_referenced = true}));
  reopen({type.address()});
  ASSERT_OK(file_.remove_attribute("note"));
  for (const char* name : {"type", "first"}) ASSERT_OK(file_.remove(name));
  reuse_space();
  EXPECT_EQ(file_.follow(file_.read<Reference>("holder").value())->as_dataset()->read<int>().value(), 3);
  expect_sound();
}

TEST_F(Removal, OfTheLastAttributeThatUsesATypeDeletesItAndTheTypesThatItUses) {
  const CommittedType outer = file_.commit_type("outer", Datatype::of<int>()).value();
  const CommittedType inner = file_.commit_type("inner", Datatype::of<int>()).value();
  ASSERT_OK(outer.set_attribute("note", 1, {.committed_type = &inner}));
  ASSERT_OK(file_.set_attribute("note", 2, {.committed_type = &outer}));
  for (const char* name : {"outer", "inner"}) ASSERT_OK(file_.remove(name));
  ASSERT_OK(inner.datatype());
  ASSERT_OK(file_.set_attribute("note", 3));
  EXPECT_ERROR(outer.datatype(), ErrorCode::not_found, "deleted");
  EXPECT_ERROR(inner.datatype(), ErrorCode::not_found, "deleted");
  reuse_space();
  expect_sound();
}

TEST_F(Removal, DeletesNothingIfTheLinksCannotBeCounted) {
  const Dataset data = file_.write("a", KeptNumbers{1, 2}).value();
  ASSERT_OK(file_.create_hard_link("b", data));
  for (int number = 0; number < 3000; ++number) ASSERT_OK(file_.write("many/" + std::to_string(number), 0));
  reopen({data.address()}, 1, {.memory = 64 << 10});
  ASSERT_OK(file_.remove("a"));
  EXPECT_EQ(file_.read<KeptNumbers>("b").value(), KeptNumbers({1, 2}));
}

TEST_F(Removal, KeepsWhatAReferenceFromOutsideLeadsToIfAsked) {
  const Dataset outer = file_.write("group/outer", 1).value();
  const Dataset chained = file_.write("group/chained", 2).value();
  const Dataset inner = file_.write("group/inner", 3).value();
  ASSERT_OK(outer.set_attribute("next", chained.reference()));
  ASSERT_OK(file_.write("group/holder", inner.reference()));
  const Dataset holder = file_.create_dataset<Reference>("holder", {.shape = {0}, .max_shape = {unlimited}}).value();
  ASSERT_OK(holder.append(outer.reference()));
  ASSERT_OK(file_.remove("group", {.keep_referenced = true}));
  EXPECT_EQ(outer.read<int>().value(), 1);
  EXPECT_EQ(chained.read<int>().value(), 2);
  EXPECT_ERROR(inner.read<int>(), ErrorCode::not_found, "deleted");
  expect_sound();
}

TEST_F(Removal, GivesNoNewObjectTheAddressThatAReferenceHolds) {
  ASSERT_OK(file_.write("holder", file_.write("stored", KeptNumbers{1})->reference()));
  reopen();
  const Reference in_memory = file_.write("held", KeptNumbers{2})->reference();
  for (const char* name : {"stored", "held"}) ASSERT_OK(file_.remove(name));
  reuse_space();
  EXPECT_ERROR(file_.follow(in_memory), ErrorCode::not_found, "dangles");
  for (int opening = 0; opening < 3; ++opening) {
    EXPECT_ERROR(file_.follow(file_.read<Reference>("holder").value()), ErrorCode::not_found, "dangles");
    reopen();
    for (int round = 0; round < 4; ++round) reuse_space();
  }
  expect_sound();
}

/// Only a walk over the whole file finds the reference and the other link, however little the opening does.
TEST_F(Removal, AloneInAnOpeningOfALargeFileHasItsWholeEffect) {
  ASSERT_OK(file_.write("holder", file_.write("referenced", KeptNumbers{1})->reference()));
  const Dataset data = file_.write("a", KeptNumbers{1, 2}).value();
  ASSERT_OK(file_.create_hard_link("b", data));
  add_many();
  reopen({data.address()});
  ASSERT_OK(file_.remove("a"));
  reopen();
  ASSERT_OK(file_.remove("referenced"));
  for (int opening = 0; opening < 2; ++opening) {
    EXPECT_ERROR(file_.follow(file_.read<Reference>("holder").value()), ErrorCode::not_found, "dangles");
    reopen();
  }
  reuse_space();
  EXPECT_EQ(file_.read<KeptNumbers>("b").value(), KeptNumbers({1, 2}));
  EXPECT_EQ(file_.object("b")->info()->link_count, 1U);
  expect_sound();
}

TEST_F(Removal, AloneInAnOpeningReadsLittleOfALargeFile) {
  if (!internal::kFavoursSpeed) GTEST_SKIP();
  ASSERT_OK(file_.write("group/large", KeptNumbers(100000, 1), {.chunks = {10000}}));
  for (int group = 0; group < 8; ++group) {
    add_many("many" + std::to_string(group));
    ASSERT_OK(file_.write("apart" + std::to_string(group), KeptNumbers(50000)));
  }
  ASSERT_OK(file_.close());
  const Disk files{{"f", {memory_->view().begin(), memory_->view().end()}}};
  const auto reads_for = [&](const RemoveOptions& options) {
    const auto disk = std::make_shared<RecordingDisk>(files);
    File::open("f", {.mode = Mode::read_write, .driver = disk})->remove("group", options).value();
    const std::size_t reads = disk->reads();
    EXPECT_SOUND(disk->files().at("f"));
    return reads;
  };
  EXPECT_LT(3 * reads_for({}), reads_for({.keep_referenced = true}));
}

TEST_F(Removal, ThatWaitsLeavesNoWayToTheMembersOfAGroup) {
  const Address member = file_.write("group/deep/member", KeptNumbers{1})->address();
  ASSERT_OK(file_.write("holder", file_.object_at(member)->reference()));
  add_many();
  reopen();
  ASSERT_OK(file_.remove("group"));
  for (int opening = 0; opening < 2; ++opening) {
    EXPECT_ERROR(file_.follow(file_.read<Reference>("holder").value()), ErrorCode::not_found, "dangles");
    EXPECT_ERROR(file_.object_at(member), ErrorCode::damaged);
    const File copy = File::create(std::make_shared<MemoryDriver>()).value();
    ASSERT_OK(copy_object(file_.object("holder").value(), copy, "holder"));
    EXPECT_ERROR(copy.follow(copy.read<Reference>("holder").value()), ErrorCode::not_found, "dangles");
    reopen();
  }
  EXPECT_ERROR(file_.create_link("again", {.address = member}), ErrorCode::damaged);
  expect_sound();
}

TEST_F(Removal, ThatWaitsSparesAGroupWhoseOtherNameIsNotCounted) {
  ASSERT_OK(file_.write("holder", file_.write("group/member", KeptNumbers{1, 2})->reference()));
  ASSERT_OK(file_.write("other", 3));
  const Address group = file_.group("group")->address();
  for (const char* name : {"second", "third"}) ASSERT_OK(file_.create_link(name, {.address = group}));
  add_many();
  const auto referenced = [&] { return file_.follow(file_.read<Reference>("holder").value()); };
  reopen({group});
  ASSERT_OK(file_.remove("group"));
  reopen();
  EXPECT_EQ(referenced()->as_dataset()->read<KeptNumbers>().value(), KeptNumbers({1, 2}));
  for (const char* name : {"other", "second"}) ASSERT_OK(file_.remove(name));
  reuse_space();
  EXPECT_EQ(referenced()->as_dataset()->read<KeptNumbers>().value(), KeptNumbers({1, 2}));
  ASSERT_OK(file_.remove("third"));
  EXPECT_ERROR(referenced(), ErrorCode::not_found, "dangles");
  expect_sound();
}

TEST_F(Removal, ThatWaitsIsCountedByTheCensusThatFollows) {
  const Address data = file_.write("a", KeptNumbers{1, 2})->address();
  ASSERT_OK(file_.create_link("b", {.address = data}));
  add_many();
  reopen({data});
  ASSERT_OK(file_.remove("a"));
  reuse_space();
  EXPECT_EQ(file_.read<KeptNumbers>("b").value(), KeptNumbers({1, 2}));
  expect_sound();
}

TEST_F(Removal, ThatCannotWaitAndFailsLeavesTheMembersAsTheyWere) {
  const Reference first = file_.write("group/first", 1)->reference();
  ASSERT_OK(file_.create_group("group/deep/point"));
  ASSERT_OK(file_.write("other", 2));
  add_many();
  reopen();
  const Dataset held = file_.dataset("other").value();
  ASSERT_OK(file_.mount("group/deep/point", File::create(std::make_shared<MemoryDriver>()).value()));
  EXPECT_ERROR(file_.remove("group"), ErrorCode::locked);
  ASSERT_OK(file_.remove("other"));
  EXPECT_ERROR(held.shape(), ErrorCode::not_found, "deleted");
  reuse_space();
  EXPECT_EQ(file_.follow(first)->as_dataset()->read<int>().value(), 1);
  expect_sound();
}

TEST_F(Removal, AndCreationByTurnsDoNotGrowALargeFile) {
  for (const std::size_t count : {1, 20000}) {
    ASSERT_OK(file_.write("inner", KeptNumbers(count)));
    add_many("many" + std::to_string(count));
    std::size_t size = 0;
    for (int round = 0; round < 8; ++round) {
      reopen();
      if (round == 2) size = memory_->view().size();
      ASSERT_OK(file_.remove("inner"));
      if (round % 2 == 0) file_.flush().value();
      ASSERT_OK(file_.write("inner", KeptNumbers(count)));
      reopen();
      ASSERT_OK(file_.write("last", KeptNumbers(count)));
      reopen();
      ASSERT_OK(file_.remove("last"));
    }
    reopen();
    EXPECT_LE(memory_->view().size(), size);
    ASSERT_OK(file_.remove("inner"));
  }
  expect_sound();
}

TEST_F(Removal, ThatWaitsFreesTheSpaceThoughAReferenceIsLeft) {
  const KeptNumbers values(200000, 1);
  ASSERT_OK(file_.write("holder", file_.write("old", values)->reference()));
  add_many();
  reopen();
  ASSERT_OK(file_.remove("old"));
  reopen();
  const std::size_t size = memory_->view().size();
  ASSERT_OK(file_.write("new", values));
  reopen();
  EXPECT_LT(memory_->view().size(), size + values.size());
  EXPECT_ERROR(file_.follow(file_.read<Reference>("holder").value()), ErrorCode::not_found, "dangles");
  expect_sound();
}

TEST_F(Removal, ThatWaitsLeavesNoLinksThatALaterCensusCounts) {
  const Address data = file_.write("group/a", KeptNumbers{1, 2})->address();
  ASSERT_OK(file_.create_link("b", {.address = data}));
  ASSERT_OK(file_.write("holder", file_.group("group")->reference()));
  add_many();
  reopen({data});
  ASSERT_OK(file_.remove("group"));
  reopen();
  const Dataset held = file_.dataset("b").value();
  ASSERT_OK(file_.remove("b"));
  EXPECT_ERROR(held.shape(), ErrorCode::not_found, "deleted");
  expect_sound();
}

TEST_F(Removal, ThatWaitsSparesAMemberOfAGroupThatAReferenceKeeps) {
  const Dataset data = file_.write("gone/a", KeptNumbers(20000, 7)).value();
  ASSERT_OK(file_.create_hard_link("kept/a", data));
  const Reference group = file_.group("kept")->reference();
  ASSERT_OK(file_.write("holder", std::vector{data.reference(), group}));
  ASSERT_OK(file_.write("reversed", std::vector{group, data.reference()}));
  add_many();
  reopen({data.address()});
  ASSERT_OK(file_.remove("gone"));
  reopen();
  ASSERT_OK(file_.remove("kept", {.keep_referenced = true}));
  for (const char* name : {"new", "newer"}) {
    reopen();
    ASSERT_OK(file_.write(name, KeptNumbers(200000)));
    ASSERT_OK(file_.write(name + std::string("_small"), KeptNumbers(20000)));
    const std::vector<Reference> targets = file_.read<std::vector<Reference>>("reversed").value();
    EXPECT_EQ(file_.follow(targets[0])->as_group()->read<KeptNumbers>("a").value(), KeptNumbers(20000, 7));
    EXPECT_OK(file_.follow(targets[1]));
    if (file_.contains("holder").value()) {
      ASSERT_OK(file_.remove("holder"));
    }
  }
  expect_sound();
}

TEST_F(Removal, OfAMarkedObjectsLastNameCanKeepItForAReference) {
  const Address data = file_.write("a", KeptNumbers{1, 2})->address();
  ASSERT_OK(file_.create_link("b", {.address = data}));
  ASSERT_OK(file_.write("holder", file_.object_at(data)->reference()));
  add_many();
  reopen({data});
  ASSERT_OK(file_.remove("a"));
  reopen();
  ASSERT_OK(file_.remove("b", {.keep_referenced = true}));
  reopen();
  reuse_space();
  EXPECT_EQ(file_.follow(file_.read<Reference>("holder").value())->as_dataset()->read<KeptNumbers>().value(),
            KeptNumbers({1, 2}));
  expect_sound();
}

TEST_F(Removal, ThatHasWaitedCostsOneWalkWhateverIsEditedMeanwhile) {
  if (!internal::kFavoursSpeed) GTEST_SKIP();
  const Address old = file_.write("old", 1)->address();
  for (const char* group : {"many", "more", "most"}) add_many(group);
  reopen();
  ASSERT_OK(file_.remove("old"));
  ASSERT_OK(file_.close());
  const auto disk = std::make_shared<RecordingDisk>(Disk{{"f", {memory_->view().begin(), memory_->view().end()}}});
  const File file = File::open("f", {.mode = Mode::read_write, .driver = disk, .limits = {.memory = 1 << 20}}).value();
  EXPECT_ERROR(file.object_at(old), ErrorCode::damaged);
  const std::size_t first = disk->reads();
  for (int round = 0; round < 20; ++round) {
    ASSERT_OK(file.set_attribute("round", round));
    EXPECT_ERROR(file.object_at(old), ErrorCode::damaged);
  }
  EXPECT_LT(disk->reads(), 2 * first);
}

TEST_F(Removal, ThatIsRolledBackLeavesAMarkedObjectInReach) {
  const Address data = file_.write("a", KeptNumbers{1, 2})->address();
  ASSERT_OK(file_.create_link("b", {.address = data}));
  const Address old = file_.write("old", 1)->address();
  add_many();
  reopen({data});
  ASSERT_OK(file_.remove("old"));
  EXPECT_ERROR(file_.object_at(old), ErrorCode::damaged);
  ASSERT_OK(file_.remove("a"));
  EXPECT_OK(file_.object_at(data));
  reopen();
  const auto give_up = [&]() -> Result<void> {
    SLAB5_TRY(file_.remove("b"));
    EXPECT_ERROR(file_.object_at(old), ErrorCode::damaged);
    return Error(ErrorCode::cancelled, "no");
  };
  EXPECT_ERROR(file_.transaction(give_up), ErrorCode::cancelled);
  EXPECT_OK(file_.object_at(data));
  expect_sound();
}

TEST_F(Removal, DetachesScalesAndTheirUsersWithinAGroup) {
  const Dataset grid = file_.create_dataset<int>("grid", {.shape = {2, 2}}).value();
  const Dataset x = file_.write("x", KeptNumbers{0, 1}).value();
  const Dataset y = file_.write("group/y", KeptNumbers{0, 1}).value();
  const Dataset inner = file_.write("group/deep/inner", KeptNumbers{0, 1}).value();
  for (const Dataset& scale : {y, x}) ASSERT_OK(attach_scale(grid, 0, scale));
  ASSERT_OK(attach_scale(grid, 1, y));
  for (const Dataset& scale : {y, x}) ASSERT_OK(attach_scale(inner, 0, scale));
  ASSERT_OK(file_.remove("group"));
  const auto lists = grid.attribute<std::vector<std::vector<Reference>>>("DIMENSION_LIST").value();
  EXPECT_EQ(lists, (std::vector<std::vector<Reference>>{{x.reference()}, {}}));
  EXPECT_EQ(x.open_attribute("REFERENCE_LIST")->dataspace().element_count(), 1U);
  ASSERT_OK(file_.remove("x", {.keep_referenced = true}));
  EXPECT_FALSE(grid.has_attribute("DIMENSION_LIST").value());
  expect_sound();
}

TEST_F(Removal, AStaleEntryIsNoAttachedScale) {
  const Dataset grid = file_.write("grid", KeptNumbers{0, 1}).value();
  const Dataset other = file_.write("other", KeptNumbers{0, 1}).value();
  const Dataset x = file_.write("x", KeptNumbers{0, 1}).value();
  ASSERT_OK(attach_scale(other, 0, x));
  const Reference nowhere{.kind = Reference::Kind::object, .address = {1}};
  const Sequence<Reference> stale{{x.reference(), other.reference(), file_.reference(), nowhere}};
  ASSERT_OK(grid.set_attribute("DIMENSION_LIST", std::vector<Sequence<Reference>>{stale}));
  EXPECT_TRUE(attached_scales(grid, 0).value().empty());
  ASSERT_OK(attach_scale(grid, 0, x));
  EXPECT_EQ(grid.attribute<std::vector<std::vector<Reference>>>("DIMENSION_LIST").value().at(0).size(), 1U);
}

TEST_F(Removal, ANameGetsItsNewObjectOrKeepsTheOld) {
  const Dataset old = file_.write("run/state", KeptNumbers{1}).value();
  EXPECT_ERROR(file_.write("run/state", 1000, {.datatype = Datatype::of<std::int8_t>(), .replace = true}),
               ErrorCode::out_of_range);
  EXPECT_EQ(old.read<KeptNumbers>().value(), KeptNumbers{1});
  ASSERT_OK(file_.write("run/state", KeptNumbers{2, 3}, {.replace = true}));
  EXPECT_ERROR(old.shape(), ErrorCode::not_found, "deleted");
  ASSERT_OK(file_.create_dataset<int>("run/next", {.shape = {1}, .fill = 4, .replace = true}));
  EXPECT_ERROR(file_.move("run/next", "run/state"), ErrorCode::exists);
  ASSERT_OK(file_.move("run/next", "run/state", {.replace = true}));
  ASSERT_OK(file_.move("run/state", "run/state", {.replace = true}));
  ASSERT_OK(copy_object(file_.object("run/state").value(), file_, "run/state", {.replace = true}));
  ASSERT_OK(file_.move("run/state", "run", {.replace = true}));
  EXPECT_EQ(file_.read<KeptNumbers>("run").value(), KeptNumbers{4});
  ASSERT_OK(file_.create_link("run", {.kind = LinkKind::soft, .target = "/"}, {.replace = true}));
  EXPECT_EQ(file_.object("run").value(), file_);
  expect_sound();
}

}  // namespace
}  // namespace slab5::test
