// The short cuts of listing, of paths, of single attributes and of small reads give what the general paths would.
#include <random>
#include <set>

#include "lib/io/read_windows.hpp"
#include "tests/lib/object/file_in_memory.hpp"

namespace slab5::test {
namespace {

using ShortCut = FileInMemory;

/// Families with long common starts, names that start others, and bytes past ASCII.
std::set<std::string> names_of_many_shapes() {
  std::mt19937 random(7);
  std::set<std::string> names;
  for (int at = 0; at < 150; ++at) {
    names.insert("detector_module_a_" + std::to_string(random() % 5000));
    names.insert("detector_module_b_with_a_longer_name" + std::to_string(random() % 5000));
    names.insert(std::string(static_cast<std::size_t>(at) + 1, 'x'));
    names.insert(std::string(static_cast<std::size_t>(at) * 8 + 8, 'y') + "z");
    names.insert("\xC3\xA9" + std::to_string(random()));
  }
  return names;
}

TEST_F(ShortCut, ListsNamesInOrderAndLinksWhole) {
  const std::set<std::string> names = names_of_many_shapes();
  const Group group = file_.create_group("g", {.track_order = true}).value();
  for (auto name = names.rbegin(); name != names.rend(); ++name) {
    ASSERT_OK(name->size() % 3 == 0 ? group.create_soft_link(*name, "/g") : group.create_hard_link(*name, group));
    ASSERT_OK(group.set_attribute(*name, 1));
  }
  EXPECT_EQ(group.attribute_names().value(), std::vector(names.begin(), names.end()));
  const std::vector<Link> links = group.links().value();
  ASSERT_EQ(links.size(), names.size());
  auto name = names.begin();
  for (const Link& link : links) {
    const Link alone = group.link(*name++).value();
    EXPECT_EQ(link, alone);
    EXPECT_EQ(link.charset, alone.charset);
    EXPECT_EQ(link.creation_order, alone.creation_order);
  }
}

TEST_F(ShortCut, PathsThatWereUsedOftenFollowEveryChange) {
  const auto value = [&] {
    for (int use = 0; use < 100; ++use) EXPECT_OK(file_.dataset("a/b/c"));
    EXPECT_EQ(file_.dataset("a/b/c").value().path(), "/a/b/c");
    return file_.read<int>("a/b/c").value();
  };
  ASSERT_OK(file_.write("a/b/c", 1));
  ASSERT_OK(file_.write("other/c", 2));
  EXPECT_EQ(value(), 1);
  EXPECT_FALSE(file_.move("a", "a/b/a"));
  EXPECT_FALSE(file_.transaction([&]() -> Result<void> {
    EXPECT_OK(file_.move("other", "a/b", {.replace = true}));
    EXPECT_EQ(value(), 2);
    return Error(ErrorCode::cancelled, "given up");
  }));
  EXPECT_EQ(value(), 1);
  const File child = File::create(std::make_shared<MemoryDriver>()).value();
  ASSERT_OK(child.write("c", 3));
  ASSERT_OK(file_.mount("a/b", child));
  EXPECT_EQ(file_.read<int>("a/b/c").value(), 3);
  ASSERT_OK(file_.unmount("a/b"));
  EXPECT_EQ(value(), 1);
  ASSERT_OK(file_.remove("a/b/c"));
  EXPECT_ERROR(file_.dataset("a/b/c"), ErrorCode::not_found, "no such object");
}

TEST_F(ShortCut, ReadsASingleStringAsAListOfOneWould) {
  const std::vector<AttributeOptions> kinds{
      {}, {.datatype = Datatype::fixed_string(6000).value()}, {.datatype = Datatype::fixed_string(12).value()}};
  for (const AttributeOptions& options : kinds) {
    for (const std::string& text : {std::string(), std::string("two words "), std::string(5000, 'l')}) {
      if (options.datatype && options.datatype->size() < text.size()) continue;
      ASSERT_OK(file_.set_attribute("a", text, options));
      EXPECT_EQ(file_.attribute<std::vector<std::string>>("a").value(), std::vector{text});
      EXPECT_EQ(file_.attribute<std::string>("a").value(), text);
      EXPECT_EQ(file_.open_attribute("a").value().read<std::string>().value(), text);
    }
  }
  ASSERT_OK(file_.set_attribute("a", std::vector<std::string>{"one", "two"}));
  EXPECT_FALSE(file_.attribute<std::string>("a"));
}

TEST_F(ShortCut, AnOpenAttributeGivesItsPresentValue) {
  ASSERT_OK(file_.set_attribute("text", "old"));
  ASSERT_OK(file_.set_attribute("number", 1));
  const Attribute text = file_.open_attribute("text").value();
  const Attribute number = file_.open_attribute("number").value();
  EXPECT_EQ(number.read<double>().value(), 1.0);
  ASSERT_OK(file_.set_attribute("text", "newer"));
  ASSERT_OK(file_.set_attribute("number", 300));
  EXPECT_EQ(text.read<std::string>().value(), "newer");
  EXPECT_EQ(number.read<int>().value(), 300);
  const Attribute large = file_.open_attribute("number").value();
  EXPECT_FALSE(large.read<std::int8_t>());
  EXPECT_EQ(large.read<std::int8_t>(Overflow::clip).value(), 127);
  EXPECT_FALSE(large.read<std::string>());
}

TEST(SmallReads, AtRandomStopAskingTheDriverAndSeeWrites) {
  using namespace internal;
  Budget budget(Limits().memory);
  ReadWindows windows(budget);
  std::mt19937 random(3);
  std::vector<std::byte> file(600'000);
  for (std::byte& byte : file) byte = static_cast<std::byte>(random());
  int fetches = 0;
  const auto fetch = [&](std::uint64_t address, MutableBytes target) {
    ++fetches;
    copy_bytes(part_of(Bytes(file), 0, {address, target.size()}), target.data());
    return Result<void>();
  };
  constexpr int kReads = 20'000;
  for (int read = 0; read < kReads; ++read) {
    std::vector<std::byte> found(1 + random() % 400);
    const Range wanted{random() % (file.size() - found.size() + 1), found.size()};
    ASSERT_OK(windows.read(wanted.start, found, Locality::clustered, {0, file.size()}, fetch));
    ASSERT_EQ(as_text(found), as_text(part_of(Bytes(file), 0, wanted)));
    const Range changed =
        Range{random() % file.size(), random() % (read % 100 == 0 ? 20'000 : 40)}.overlap({0, file.size()});
    const MutableBytes written = part_of(MutableBytes(file), 0, changed);
    std::fill(written.begin(), written.end(), static_cast<std::byte>(read));
    windows.update(changed.start, written);
  }
  EXPECT_TRUE(!kFavoursSpeed || fetches < kReads / 20) << fetches;
}

}  // namespace
}  // namespace slab5::test
