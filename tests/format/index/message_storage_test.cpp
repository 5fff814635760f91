// Links and attributes, in compact and in dense storage.
#include "format/index/message_storage.hpp"

#include <map>
#include <random>

#include "format/index/group_links.hpp"
#include "format/index/object_attributes.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/memory_space.hpp"

namespace slab5::test {
namespace {

class MessageStorageTest : public testing::Test {
 protected:
  MessageStorageTest() { space_.memos().set_limit(kMiB); }

  void create(Format format, const StoragePolicy& links = {}, const StoragePolicy& attributes = {}) {
    space_.mutable_parameters().format = format;
    address_ = create_group(space_, links, attributes).value().address();
  }
  ObjectHeader& header() { return header_.emplace(ObjectHeader::open(space_, address_).value()); }
  bool is_dense(StorageKind kind) {
    const MessageStorage storage = MessageStorage::open(header(), kind).value();
    EXPECT_OK(storage.verify());
    return storage.info().is_dense();
  }

  /// Resumes after every third link.
  std::map<std::string, Link> links() {
    std::map<std::string, Link> found;
    std::optional<std::string> last;
    for (std::size_t before = 1; before != found.size();) {
      before = found.size();
      EXPECT_OK(for_each_link(header(), std::optional(last), [&](const Link& link) -> Result<Step> {
        EXPECT_TRUE(found.emplace(*(last = link.name), link).second);
        return found.size() % 3 == 0 ? Step::stop : Step::proceed;
      }));
    }
    return found;
  }

  Result<void> add_attribute(const std::string& name, const std::string& value) {
    return insert_attribute(header(), {.name = name, .dataspace = {{value.size()}}, .data = as_bytes(value)});
  }
  bool drop_attribute(const std::string& name) {
    return remove_attribute(header(), name, [](Address) { return Result<void>(); }).value();
  }
  std::map<std::string, std::string> attributes() {
    std::map<std::string, std::string> found;
    EXPECT_OK(for_each_attribute(header(), [&](const AttributeMessage& attribute) {
      found.emplace(attribute.name, as_text(attribute.data));
      return Result<void>();
    }));
    return found;
  }

  void expect_no_leak() {
    ASSERT_OK(walk_links(header(), space_.releaser()));
    ASSERT_OK(destroy_dense_attributes(header(), [](Address) { return Result<void>(); }));
    ASSERT_OK(header().walk(space_.releaser()));
    EXPECT_EQ(space_.live_bytes(), 0U);
  }

  MemorySpace space_;
  Address address_;
  std::optional<ObjectHeader> header_;
};

Link link_for_step(std::uint64_t number, std::int64_t order) {
  Link link{.name = "l\xC3\xA9" + std::to_string(number) + std::string(number % 50 == 7 ? 5000 : number % 90, 'n'),
            .kind = std::array{LinkKind::hard, LinkKind::soft, LinkKind::external, LinkKind{70}}[number % 4],
            .creation_order = order};
  if (link.kind == LinkKind::hard) link.address = {number};
  if (link.kind != LinkKind::hard) link.target = "/to/" + std::to_string(order);
  if (link.kind == LinkKind::external) link.file = "other.h5";
  return link;
}

TEST_F(MessageStorageTest, LinksMatchAMapThroughMovesBothWays) {
  create(Format::v18, {.track_order = true, .index_order = true});
  std::mt19937 random(3);
  std::map<std::string, Link> model;
  std::int64_t order = 0;
  for (const std::size_t goal : {9, 5, 12, 0, 1200, 3}) {
    while (model.size() != goal) {
      const Link link = link_for_step(random() % 2000, order);
      if (model.size() > goal) {
        auto victim = model.lower_bound(link.name);
        if (victim == model.end()) victim = model.begin();
        ASSERT_EQ(remove_link(header(), victim->first).value(), victim->second);
        model.erase(victim);
      } else if (model.emplace(link.name, link).second) {
        ASSERT_OK(insert_link(header(), link));
        ++order;
      } else {
        EXPECT_ERROR(insert_link(header(), link), ErrorCode::exists);
      }
    }
    space_.reload();
    EXPECT_EQ(is_dense(StorageKind::links), goal > 8);
    ASSERT_EQ(links(), model);
    ASSERT_EQ(count_links(header()).value(), goal);
    for (const auto& [name, link] : model) ASSERT_EQ(find_link(header(), name).value(), link);
    ASSERT_FALSE(remove_link(header(), "absent").value());
  }
  expect_no_leak();
}

TEST_F(MessageStorageTest, AnExternalLinkConvertsASymbolTable) {
  create(Format::earliest);
  for (std::uint64_t number = 0; number < 30; ++number) {
    ASSERT_OK(insert_link(header(), {.name = std::to_string(number), .address = {number}}));
  }
  std::map<std::string, Link> expected = links();
  ASSERT_TRUE(header().has(MessageType::symbol_table));
  const Link external{.name = "far", .kind = LinkKind::external, .target = "/a", .file = "b.h5"};
  ASSERT_OK(insert_link(header(), expected["far"] = external));
  EXPECT_FALSE(header().has(MessageType::symbol_table));
  EXPECT_EQ(links(), expected);
  expect_no_leak();
}

TEST_F(MessageStorageTest, ReplacingAttributesOfAnySizeKeepsTheSpaceBounded) {
  create(Format::v18, {}, {.track_order = true, .index_order = true});
  std::mt19937 random(4);
  std::map<std::string, std::string> model;
  for (int step = 0; step < 4000; ++step) {
    const std::string name = std::to_string(random() % 100);
    ASSERT_EQ(drop_attribute(name), model.erase(name) == 1);
    model[name] = std::string(random() % (step % 100 == 0 ? 9000 : 600), static_cast<char>(step));
    ASSERT_OK(add_attribute(name, model[name]));
    ASSERT_LT(space_.live_bytes(), 200000U);
  }
  space_.reload();
  EXPECT_TRUE(is_dense(StorageKind::attributes));
  EXPECT_EQ(attributes(), model);
  expect_no_leak();
}

TEST_F(MessageStorageTest, AHugeAttributeMakesStorageDenseWhileItIsThere) {
  create(Format::v18);
  const std::string huge(100000, 'h');
  ASSERT_OK(add_attribute("small", "s"));
  ASSERT_OK(add_attribute("other", "o"));
  ASSERT_OK(add_attribute("huge", huge));
  EXPECT_ERROR(add_attribute("small", "t"), ErrorCode::exists);
  ASSERT_TRUE(drop_attribute("other"));
  EXPECT_TRUE(is_dense(StorageKind::attributes));
  EXPECT_EQ(attributes().at("huge"), huge);
  ASSERT_TRUE(drop_attribute("huge"));
  EXPECT_FALSE(is_dense(StorageKind::attributes));
  EXPECT_EQ(attributes().at("small"), "s");
  expect_no_leak();
}

TEST_F(MessageStorageTest, ASearchDoesNotKeepStorageThatWasEditedMeanwhile) {
  create(Format::v18);
  for (int number = 0; number < 10; ++number) ASSERT_OK(add_attribute(std::to_string(number), "value"));
  ObjectHeader searched = ObjectHeader::open(space_, address_).value();
  ASSERT_OK(find_attribute(searched, "0", [&](const AttributeMessage&) { return add_attribute("during", "d"); }));
  ASSERT_OK(add_attribute("after", "a"));
  EXPECT_TRUE(is_dense(StorageKind::attributes));
  EXPECT_EQ(attributes().size(), 12U);
}

TEST_F(MessageStorageTest, AVersion1HeaderKeepsItsAttributesCompactUntilOneIsTooLarge) {
  create(Format::earliest);
  for (int number = 0; number < 40; ++number) ASSERT_OK(add_attribute(std::to_string(number), "value"));
  EXPECT_FALSE(header().has(MessageType::attribute_info));
  EXPECT_EQ(count_attributes(header()).value(), 40U);
  EXPECT_EQ(header().version(), 1);
  ASSERT_OK(add_attribute("huge", std::string(70000, 'h')));
  EXPECT_EQ(header().version(), 2);
  EXPECT_EQ(attributes().size(), 41U);
  expect_no_leak();
}

}  // namespace
}  // namespace slab5::test
