// Groups, links and attributes through the public API.
#include <set>
#include <slab5/slab5.hpp>

#include "tests/support/check_file.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/scratch_directory.hpp"

namespace slab5 {
namespace {

using Names = std::vector<std::string>;

Names names_in(const Group& group, Order order = Order::name) {
  Names names;
  for (const Link& link : group.links(order).value()) names.push_back(link.name);
  return names;
}

class GroupTest : public testing::TestWithParam<Format> {
 protected:
  File make(std::string_view name) { return File::create(directory / name, {.format = GetParam()}).value(); }
  void TearDown() override {
    ASSERT_OK(file.close());
    EXPECT_SOUND(directory / "main.h5");
  }
  void reopen(Mode mode = Mode::read_write) {
    ASSERT_OK(file.close());
    file = File::open(directory / "main.h5", {.mode = mode}).value();
  }

  test::ScratchDirectory directory;
  File file = make("main.h5");
};

INSTANTIATE_TEST_SUITE_P(Formats, GroupTest, testing::Values(Format::earliest, Format::v18, Format::latest));

TEST_P(GroupTest, PathsAreRelativeOrAbsoluteAndMissingGroupsAreMade) {
  const Group inner = file.create_group("a//./b/").value();
  EXPECT_EQ(inner.path(), "/a/b");
  ASSERT_OK(inner.write("c/value", 7));
  ASSERT_OK(inner.write("/top", 8));
  reopen();
  EXPECT_EQ(file.read<int>("/a/b/c/value").value(), 7);
  EXPECT_EQ(file.group("a").value().read<int>("/top").value(), 8);
  EXPECT_EQ(file.group(".").value(), file.root());
  EXPECT_EQ(file.require_group("a/b").value(), file.group("a/b").value());
}

TEST_P(GroupTest, ErrorsNameTheFileThePathAndTheCause) {
  ASSERT_OK(file.write("a/value", 7));
  EXPECT_ERROR(file.dataset("a/other/x"), ErrorCode::not_found, "main.h5: /a/other: no such object");
  EXPECT_ERROR(file.group("a/value"), ErrorCode::wrong_type, "main.h5: /a/value: it is a dataset, not a group");
  EXPECT_ERROR(file.object("a/value/x"), ErrorCode::wrong_type, "/a/value: it is not a group");
  EXPECT_ERROR(file.write("a/value", 8), ErrorCode::exists, "main.h5: /a/value: ");
  EXPECT_ERROR(file.require_group("a/value"), ErrorCode::wrong_type);
  EXPECT_ERROR(file.create_group("/"), ErrorCode::invalid_argument);
  EXPECT_ERROR(file.remove("a/other"), ErrorCode::not_found);
  EXPECT_FALSE(file.contains("a/value/x").value());
  reopen(Mode::read_only);
  EXPECT_ERROR(file.create_group("b"), ErrorCode::read_only);
}

TEST_P(GroupTest, AFailedCallLeavesNoGroupsBehind) {
  EXPECT_ERROR(file.write("x/y/z", 300, {.datatype = Datatype::of<std::int8_t>()}), ErrorCode::out_of_range, "300");
  EXPECT_ERROR(file.create_soft_link("x/y", ""), ErrorCode::invalid_argument);
  EXPECT_EQ(names_in(file), Names{});
}

TEST_P(GroupTest, SoftLinksResolveFromTheirOwnGroupAndCyclesEnd) {
  ASSERT_OK(file.write("a/value", 7));
  ASSERT_OK(file.create_soft_link("a/near", "value"));
  ASSERT_OK(file.create_soft_link("far", "/a"));
  ASSERT_OK(file.create_soft_link("loop", "loop"));
  ASSERT_OK(file.create_soft_link("dangling", "/nothing"));
  EXPECT_EQ(file.dataset("far/near").value().path(), "/far/near");
  EXPECT_EQ(file.read<int>("far/near").value(), 7);
  EXPECT_ERROR(file.object("loop"), ErrorCode::limit, "more than 16");
  EXPECT_ERROR(file.object("dangling"), ErrorCode::not_found, "/dangling: the soft link to \"/nothing\" dangles");
  EXPECT_TRUE(file.contains("dangling").value());
  EXPECT_FALSE(file.contains("dangling/x").value());
}

TEST_P(GroupTest, ExternalLinksAreReadAndWrittenThroughAndMayLeadBack) {
  {
    const File other = make("other.h5");
    ASSERT_OK(other.write("g/value", 5));
    ASSERT_OK(other.create_external_link("g/home", "main.h5", "/"));
  }
  ASSERT_OK(file.create_external_link("out", "other.h5", "/g"));
  EXPECT_EQ(file.read<int>("out/value").value(), 5);
  EXPECT_EQ(file.group("out/home").value(), file.root());
  ASSERT_OK(file.write("out/added", 6));
  EXPECT_ERROR(file.create_hard_link("twin", file.object("out/value").value()), ErrorCode::invalid_argument);
  ASSERT_OK(file.close());
  EXPECT_EQ(File::open(directory / "other.h5").value().read<int>("g/added").value(), 6);
}

TEST_P(GroupTest, AnObjectLivesUntilItsLastLinkGoes) {
  const Dataset dataset = file.write("a/b/value", std::vector<std::string>{"x", "y"}).value();
  const Reference reference = dataset.reference();
  ASSERT_OK(file.create_hard_link("twin", dataset));
  EXPECT_EQ(dataset.info().value().link_count, 2U);
  ASSERT_OK(file.remove("a"));
  EXPECT_EQ(dataset.read<Names>().value(), (Names{"x", "y"}));
  ASSERT_OK(file.flush());
  ASSERT_OK(file.remove("twin"));
  EXPECT_ERROR(dataset.read<Names>(), ErrorCode::not_found, "deleted");
  EXPECT_ERROR(file.follow(reference), ErrorCode::not_found, "dangles");
  reopen();
  EXPECT_ERROR(file.follow(reference), ErrorCode::not_found, "dangles");
  EXPECT_ERROR(file.follow({}), ErrorCode::not_found, "null");
}

TEST_P(GroupTest, ACommittedTypeOutlivesItsNameWhileItHasUsers) {
  const CommittedType type = file.commit_type("type", Datatype::of<std::int16_t>()).value();
  const Dataset dataset = file.write("value", 3, {.committed_type = &type}).value();
  ASSERT_OK(file.set_attribute("note", 4, {.committed_type = &type}));
  ASSERT_OK(file.rename_attribute("note", "remark"));
  EXPECT_EQ(type.info().value().link_count, 3U);
  ASSERT_OK(file.remove("type"));
  ASSERT_OK(file.remove("value"));
  EXPECT_EQ(file.open_attribute("remark").value().committed_type(), type.address());
  ASSERT_OK(file.set_attribute("remark", "plain"));
  EXPECT_ERROR(type.datatype(), ErrorCode::not_found, "deleted");
}

TEST_P(GroupTest, AMoveKeepsTheObjectAndNeverLosesIt) {
  const Group inner = file.create_group("a/b").value();
  ASSERT_OK(file.write("taken", 1));
  EXPECT_ERROR(file.move("a", "a/b/c"), ErrorCode::invalid_argument, "into itself");
  EXPECT_ERROR(inner.move("/a", "c"), ErrorCode::invalid_argument, "into itself");
  EXPECT_ERROR(file.move("a", "taken"), ErrorCode::exists);
  EXPECT_EQ(names_in(file), (Names{"a", "taken"}));
  ASSERT_OK(file.move("a", "x/y"));
  ASSERT_OK(inner.move("/taken", "mine"));
  EXPECT_EQ(file.read<int>("x/y/b/mine").value(), 1);
}

TEST_P(GroupTest, LinksAndAttributesListByNameOrCreation) {
  const Group group = file.create_group("g", {.track_order = true}).value();
  Names created;
  for (int i = 30; i > 0; --i) {
    created.push_back("n" + std::to_string(i));
    ASSERT_OK(group.create_soft_link(created.back(), "/"));
    ASSERT_OK(group.set_attribute(created.back(), i));
  }
  ASSERT_OK(group.set_attribute("n20", "replaced"));
  EXPECT_EQ(names_in(group, Order::creation), created);
  EXPECT_EQ(group.attribute_names(Order::creation).value(), created);
  std::sort(created.begin(), created.end());
  EXPECT_EQ(names_in(group), created);
  EXPECT_EQ(group.attribute_names().value(), created);
  EXPECT_ERROR(file.links(Order::creation), ErrorCode::unsupported);
}

TEST_P(GroupTest, AStreamOfLinksSurvivesTheirRemoval) {
  for (int i = 0; i < 600; ++i) ASSERT_OK(file.create_soft_link(std::to_string(i), "/"));
  std::set<std::string> seen;
  ASSERT_OK(file.for_each_link([&](const Link& link) {
    EXPECT_TRUE(seen.insert(link.name).second);
    return file.remove(link.name);
  }));
  EXPECT_EQ(seen.size(), 600U);
  EXPECT_EQ(file.link_count().value(), 0U);
}

TEST_P(GroupTest, AVisitComesToEachObjectOnce) {
  const Group inner = file.create_group("a/b").value();
  ASSERT_OK(inner.create_hard_link("up", file));
  ASSERT_OK(file.create_hard_link("z", inner));
  ASSERT_OK(file.write("c", 1));
  Names paths;
  ASSERT_OK(file.visit([&](std::string_view path, const Object& /*object*/) { paths.emplace_back(path); }));
  EXPECT_EQ(paths, (Names{"a", "a/b", "c"}));
}

TEST_P(GroupTest, AMountHidesAGroupUntilItIsUndone) {
  const File child = make("child.h5");
  ASSERT_OK(child.write("theirs", 2));
  ASSERT_OK(child.create_group("back"));
  ASSERT_OK(file.write("point/ours", 1));
  ASSERT_OK(file.mount("point", child));
  EXPECT_EQ(names_in(file.group("point").value()), (Names{"back", "theirs"}));
  ASSERT_OK(file.write("point/added", 3));
  EXPECT_EQ(child.read<int>("added").value(), 3);
  EXPECT_ERROR(child.mount("back", file), ErrorCode::invalid_argument, "cycle");
  EXPECT_ERROR(file.remove("point"), ErrorCode::locked);
  ASSERT_OK(file.unmount("point"));
  EXPECT_EQ(file.read<int>("point/ours").value(), 1);
  EXPECT_ERROR(file.unmount("point"), ErrorCode::not_found);
}

TEST_P(GroupTest, AReferenceStaysWithTheFileThatItCameFrom) {
  const File child = File::create(std::filesystem::path(directory.path()) / "child.h5").value();
  const Dataset theirs = child.write("theirs", 2).value();
  ASSERT_OK(child.write("pointer", theirs.reference()));
  const Reference ours = file.write("ours", 1).value().reference();
  ASSERT_OK(file.create_group("point"));
  ASSERT_OK(file.mount("point", child));
  const Reference read = file.read<Reference>("point/pointer").value();
  EXPECT_EQ(file.follow(read).value(), theirs);
  EXPECT_ERROR(file.write("stray", read), ErrorCode::invalid_argument, "another file");
  EXPECT_ERROR(file.set_attribute("stray", theirs.reference()), ErrorCode::invalid_argument, "another file");
  reopen();
  ASSERT_OK(file.write("pointer", ours));
  EXPECT_EQ(file.follow(ours).value(), file.object("ours").value());
}

TEST_P(GroupTest, HandlesKeepTheFileOpenAndFailCleanlyAfterClose) {
  std::optional<Dataset> log =
      make("kept.h5").create_dataset<int>("log", {.shape = {0}, .max_shape = {unlimited}}).value();
  ASSERT_OK(log->append(5));
  log.reset();
  EXPECT_EQ(File::open(directory / "kept.h5").value().read<std::vector<int>>("log").value(), std::vector{5});

  const Dataset dataset = file.write("value", 1).value();
  ASSERT_OK(file.close());
  EXPECT_OK(file.close());
  EXPECT_ERROR(dataset.read<int>(), ErrorCode::closed, "main.h5: /value: the file is closed");
  EXPECT_ERROR(dataset.set_attribute("a", 1), ErrorCode::closed);
  EXPECT_ERROR(file.contains("value"), ErrorCode::closed);
}

TEST_P(GroupTest, TheHandleOfADeletedDatasetOutlivesItsPlaceAndTheFile) {
  const DatasetOptions chunked{.shape = {0}, .max_shape = {unlimited}};
  const Dataset first = file.create_dataset<int>("log", chunked).value();
  ASSERT_OK(first.append(1));
  ASSERT_OK(file.remove("log"));
  const Dataset second = file.create_dataset<int>("log", chunked).value();
  ASSERT_EQ(second.address(), first.address());
  EXPECT_ERROR(first.append(2), ErrorCode::not_found, "deleted");
  ASSERT_OK(file.close());
}

TEST_P(GroupTest, AnOpenAttributeFollowsReplacementsOfItsOwnKind) {
  ASSERT_OK(file.set_attribute("text", "old"));
  const Attribute attribute = file.open_attribute("text").value();
  ASSERT_OK(file.set_attribute("text", "new"));
  EXPECT_EQ(attribute.read<std::string>().value(), "new");
  ASSERT_OK(file.set_attribute("text", 1));
  EXPECT_ERROR(attribute.read<std::string>(), ErrorCode::wrong_type);
  ASSERT_OK(file.remove_attribute("text"));
  EXPECT_ERROR(attribute.read<std::string>(), ErrorCode::not_found, "no attribute \"text\"");
}

// The last header and the last dense index stay decoded from one call to the next.
TEST_P(GroupTest, WhatStaysDecodedFollowsRemovalsAndFailedCalls) {
  for (int round = 0; round < 3; ++round) {
    const Group group = file.create_group("many").value();
    ASSERT_OK(group.write("taken", round));
    ASSERT_OK(group.set_attribute("taken", round));
    for (int at = 0; at < 60; ++at) {
      const std::string name = "name " + std::to_string(at);
      EXPECT_FALSE(group.contains(name).value());
      ASSERT_OK(group.write(name, at));
      ASSERT_OK(group.set_attribute(name, at));
      // Each fails after it has taken the old name out.
      EXPECT_ERROR(group.move(name, "taken"), ErrorCode::exists);
      EXPECT_ERROR(group.rename_attribute(name, "taken"), ErrorCode::exists);
      EXPECT_EQ(group.read<int>(name).value(), at);
      EXPECT_EQ(group.attribute<int>(name).value(), at);
      if (at % 3 != 0) continue;
      ASSERT_OK(group.remove(name));
      ASSERT_OK(group.remove_attribute(name));
      EXPECT_FALSE(group.contains(name).value() || group.has_attribute(name).value());
    }
    EXPECT_EQ(names_in(group).size(), 41U);
    if (round < 2) {
      ASSERT_OK(file.remove("many"));
    }
  }
}

TEST_P(GroupTest, CommentsAreSetReplacedAndRemoved) {
  ASSERT_OK(file.set_comment("first"));
  ASSERT_OK(file.set_comment(std::string(500, 'x')));
  reopen();
  EXPECT_EQ(file.comment().value(), std::string(500, 'x'));
  ASSERT_OK(file.set_comment(""));
  EXPECT_EQ(file.comment().value(), "");
}

TEST(Visit, PassesOverWhatTheVisitorHasRemoved) {
  const File file = File::create(std::make_shared<MemoryDriver>()).value();
  for (const char* path : {"a/inner", "b/inner", "c/one", "c/two", "d"}) ASSERT_OK(file.create_group(path));
  std::string visited;
  ASSERT_OK(file.visit([&](std::string_view path, const Object& /*object*/) -> Result<void> {
    visited.append(path).append(" ");
    if (path == "c/one") return file.remove("c");
    if (path != "a") return {};
    SLAB5_TRY(file.remove("a"));
    return file.remove("b");
  }));
  EXPECT_EQ(visited, "a c c/one d ");
}

TEST(NewGroup, TracksTheOrderThatTheGroupAboveItDoes) {
  const File file = File::create(std::make_shared<MemoryDriver>(), {.track_order = true}).value();
  EXPECT_TRUE(file.create_group("a/b")->info()->tracks_link_order);
  EXPECT_FALSE(file.create_group("c", {.track_order = false})->create_group("d")->info()->tracks_link_order);
  EXPECT_ERROR(file.remove("a/."), ErrorCode::invalid_argument, "names no link");
}

}  // namespace
}  // namespace slab5
