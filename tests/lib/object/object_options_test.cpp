// Storage policies, times and character sets, and the options of a partial copy.
#include <slab5/path_end.hpp>

#include "tests/lib/object/file_in_memory.hpp"

namespace slab5::test {
namespace {

using Properties = FileInMemory;

TEST_F(Properties, PhaseChangesAreHonoured) {
  const StoragePolicy early{.track_order = true, .phase_change = {2, 1}};
  const Group group = file_.create_group("g", {.link_storage = early}).value();
  for (const char* name : {"a", "b"}) ASSERT_OK(group.create_soft_link(name, "/"));
  EXPECT_EQ(group.group_info().value().storage, LinkStorage::compact);
  const Dataset dataset = group.write("c", 1, {.object = {.attribute_storage = early}}).value();
  EXPECT_EQ(group.group_info().value().storage, LinkStorage::dense);
  EXPECT_EQ(group.group_info().value().next_creation_order, 3);
  EXPECT_EQ(group.info().value().link_storage, early);
  for (const char* name : {"a", "b", "c"}) {
    EXPECT_EQ(index_sizes(dataset).value().attributes.heap, 0U);
    ASSERT_OK(dataset.set_attribute(name, 1));
  }
  EXPECT_GT(index_sizes(dataset).value().attributes.heap, 0U);
  EXPECT_EQ(copy_object(dataset, file_, "copy").value().info().value().attribute_storage, early);
  EXPECT_FALSE(file_.create_group("bad", {.link_storage = StoragePolicy{.phase_change = {2, 4}}}));
  expect_sound();
}

TEST_F(Properties, TimesAreStoredOnlyIfGiven) {
  ASSERT_OK(file_.create_group("timed", {.object = {.time = 1000}}));
  ASSERT_OK(file_.create_group("after"));
  ASSERT_OK(file_.flush());
  ASSERT_OK(file_.group("timed").value().set_attribute("large", std::vector<int>(500)));
  ASSERT_OK(file_.close());
  file_ = File::open(memory_, {.mode = Mode::read_write, .clock = [] { return std::uint32_t{2000}; }}).value();
  const Group timed = file_.group("timed").value();
  EXPECT_EQ(header_info(timed).value().chunk_count, 2U);
  EXPECT_EQ(timed.info().value().times.change, 1000);
  for (const Group& group : {timed, file_.root()}) ASSERT_OK(group.create_soft_link("new", "/"));
  EXPECT_EQ(timed.info().value().times.birth, 1000);
  EXPECT_EQ(timed.info().value().times.change, 2000);
  EXPECT_EQ(file_.info().value().times.change, 0);
  expect_sound();
}

TEST_F(Properties, APathCanStopAtAnExternalLink) {
  ASSERT_OK(file_.create_external_link("group/out", "other.h5", "/there"));
  ASSERT_OK(file_.create_soft_link("soft", "group/out/a"));
  const PathEnd end = file_.follow_within_file("soft//b/c", 2).value();
  EXPECT_EQ(end.object, file_.object("group").value());
  EXPECT_EQ(end.link, file_.link("group/out").value());
  EXPECT_EQ(end.rest, "a//b/c");
  EXPECT_EQ(file_.follow_within_file("soft", 1).error().code(), ErrorCode::limit);
  EXPECT_FALSE(file_.follow_within_file("group", 0).value().link);
}

TEST_F(Properties, NamesKeepTheirCharacterSets) {
  ASSERT_OK(file_.create_link("plain", {.kind = LinkKind::soft, .target = "/", .charset = Charset::utf8}));
  ASSERT_OK(file_.set_attribute("plain", 1, {.charset = Charset::utf8}));
  EXPECT_EQ(file_.link("plain").value().charset, Charset::utf8);
  EXPECT_EQ(file_.open_attribute("plain").value().info().charset, Charset::utf8);
  ASSERT_OK(file_.move("plain", "moved"));
  EXPECT_EQ(file_.link("moved").value().charset, Charset::ascii);
}

TEST_F(Properties, ACopyCanLeaveOutAndFollow) {
  const Dataset outside = file_.write("outside", 3).value();
  ASSERT_OK(file_.write("top/inner/deep", 1));
  const Group top = file_.group("top").value();
  ASSERT_OK(top.create_soft_link("soft", "/outside"));
  ASSERT_OK(top.set_attribute("reference", outside.reference()));
  const File other = File::create(std::make_shared<MemoryDriver>()).value();
  ASSERT_OK(copy_object(top, other, "bare", {.shallow = true, .without_attributes = true, .follow_soft_links = true}));
  EXPECT_EQ(other.group("bare/inner").value().link_count().value(), 0U);
  EXPECT_EQ(other.group("bare").value().info().value().attribute_count, 0U);
  EXPECT_EQ(other.read<int>("bare/soft").value(), 3);
  const Object whole = copy_object(top, other, "whole", {.follow_references = true}).value();
  const Object target = whole.follow(whole.attribute<Reference>("reference").value()).value();
  EXPECT_EQ(target.file(), other);
  EXPECT_EQ(target.as_dataset().value().read<int>().value(), 3);
}

}  // namespace
}  // namespace slab5::test
