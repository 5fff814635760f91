// Object headers of both versions.
#include "format/header/object_header.hpp"

#include <random>
#include <set>

#include "format/header/message/modification_time.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/memory_space.hpp"

namespace slab5::internal {
namespace {

std::multiset<std::string> comments_in(const ObjectHeader& header) {
  std::multiset<std::string> comments;
  for (const Message& message : header.messages()) {
    if (message.type == MessageType::comment) comments.emplace(header.cursor(message).text(message.size, "text"));
  }
  return comments;
}

Message find_comment(const ObjectHeader& header, std::string_view text) {
  return *std::find_if(header.messages().begin(), header.messages().end(), [&](const Message& message) {
    return message.type == MessageType::comment && header.cursor(message).text(message.size, "text") == text;
  });
}

void edit_header_at_random(ObjectHeader& header, std::multiset<std::string>& model, std::mt19937& random) {
  const std::size_t longest = random() % 50 == 0 ? ObjectHeader::kMaxMessageSize : 70;
  const std::string text(1 + random() % longest, static_cast<char>('a' + random() % 26));
  const NewMessage fresh{MessageType::comment, as_bytes(text)};
  if (random() % 30 >= model.size()) {
    ASSERT_OK(header.add(fresh));
    model.insert(text);
    return;
  }
  const auto chosen = std::next(model.begin(), static_cast<std::ptrdiff_t>(random() % model.size()));
  const Message old = find_comment(header, *chosen);
  model.erase(chosen);
  if (random() % 2 == 0) {
    ASSERT_OK(header.replace(old, fresh));
    model.insert(text);
  } else {
    ASSERT_OK(header.remove(old));
  }
  ASSERT_OK(header.condense());
}

TEST(ObjectHeader, RandomEditsMatchAModelAndLeakNothing) {
  for (const int variant : {0, 1, 2}) {
    test::MemorySpace space(variant == 0 ? Format::earliest : Format::v18);
    space.memos().set_limit(kMiB);
    const HeaderOptions options{.attributes = {.track_order = variant == 2}};
    const Address address = ObjectHeader::create(space, {}, options).value().address();
    std::multiset<std::string> model;
    std::mt19937 random(variant);
    for (std::uint32_t step = 0; step < 600; ++step) {
      {
        auto header = ObjectHeader::open(space, address).value();
        ASSERT_NO_FATAL_FAILURE(edit_header_at_random(header, model, random));
        ASSERT_OK(header.set_link_count(1 + step % 3));
        ASSERT_EQ(comments_in(header), model);
      }
      if (step % 10 == 0) space.reload();
      const auto header = ObjectHeader::open(space, address).value();
      ASSERT_EQ(comments_in(header), model);
      ASSERT_EQ(header.link_count().value(), 1 + step % 3);
      if (variant == 0) {
        ASSERT_EQ(load<std::uint16_t>(header.block({}).bytes().data() + 2), header.messages().size());
      }
    }
    ASSERT_OK(ObjectHeader::open(space, address).value().walk(space.releaser()));
    EXPECT_EQ(space.live_bytes(), 0U);
  }
}

/// pyfive reads ten bytes past an Attribute Info message.
testing::AssertionResult has_room_after_attribute_info(const ObjectHeader& header) {
  const Message info = header.find(MessageType::attribute_info).value_or(Message{});
  const std::size_t after = header.block(info).size() - Checksum::size - info.offset - info.size;
  return after >= 10 ? testing::AssertionSuccess() : testing::AssertionFailure() << after << " bytes follow it";
}

TEST(ObjectHeader, NoEditLeavesAttributeInfoAtTheEnd) {
  const std::array<std::byte, 18> body{};
  const NewMessage info{MessageType::attribute_info, body};
  for (std::uint32_t spare = 0; spare < 40; ++spare) {
    test::MemorySpace space;
    const bool is_there_at_first = spare % 4 == 1;
    auto header = ObjectHeader::create(space, {&info, is_there_at_first ? 1U : 0U}, {.spare = spare}).value();
    std::multiset<std::string> model;
    std::mt19937 random(spare);
    for (std::uint32_t step = 0; step < 60; ++step) {
      if (step % 7 == 6) {
        ASSERT_OK(header.remove_all(MessageType::attribute_info));
      }
      ASSERT_OK(header.set(info));
      ASSERT_TRUE(has_room_after_attribute_info(header));
      ASSERT_NO_FATAL_FAILURE(edit_header_at_random(header, model, random));
      ASSERT_OK(header.set_link_count(1 + step % 2));
      ASSERT_TRUE(has_room_after_attribute_info(header));
      if (step % 5 == 0) {
        ASSERT_OK(header.remove_all(MessageType::comment));
        model.clear();
        ASSERT_OK(header.shrink());
      }
      ASSERT_TRUE(has_room_after_attribute_info(header));
    }
  }
}

TEST(ObjectHeader, AddingAMessageMovesAnotherWritersAttributeInfoFromTheEnd) {
  test::MemorySpace space;
  const std::array<std::byte, 18> body{std::byte{0}, std::byte{0}, std::byte{7}};
  const std::array messages{NewMessage{MessageType::nil, body}, NewMessage{MessageType::comment, body}};
  Address address;
  {
    const auto made = ObjectHeader::create(space, messages).value();
    const Message last = made.messages().back();
    constexpr std::size_t kMessagePrefix = 4;
    const auto type = static_cast<std::uint8_t>(MessageType::attribute_info);
    ASSERT_OK(space.store_field(made.block(last), last.offset - kMessagePrefix, type, 1));
    address = made.address();
  }
  auto header = ObjectHeader::open(space, address).value();
  ASSERT_FALSE(has_room_after_attribute_info(header));
  ASSERT_OK(header.add({MessageType::comment, body}));
  EXPECT_TRUE(has_room_after_attribute_info(header));
  EXPECT_EQ(header.body(header.find(MessageType::attribute_info).value_or(Message{}))[2], std::byte{7});
}

TEST(ObjectHeader, StaysDecodedUntilAnotherHandleChangesIt) {
  test::MemorySpace space;
  space.memos().set_limit(kMiB);
  const Address address = ObjectHeader::create(space, {}, {.spare = 100}).value().address();
  ASSERT_OK(ObjectHeader::open(space, address).value().add({MessageType::comment, as_bytes("first")}));
  {
    const auto closed_last = ObjectHeader::open(space, address).value();
    EXPECT_EQ(space.loads() == 0, kFavoursSpeed);
    ASSERT_OK(ObjectHeader::open(space, address).value().add({MessageType::comment, as_bytes("second")}));
  }
  EXPECT_EQ(comments_in(ObjectHeader::open(space, address).value()).size(), 2U);
}

TEST(ObjectHeader, UnknownMessagesAreTreatedAsTheirFlagsSay) {
  test::MemorySpace space;
  const auto with_flags = [&](std::uint8_t flags) {
    const NewMessage unknown{MessageType{0x77}, as_bytes("12345678"), flags};
    return ObjectHeader::open(space, ObjectHeader::create(space, {&unknown, 1}).value().address());
  };
  const NewMessage comment{MessageType::comment, as_bytes("text")};
  EXPECT_ERROR(with_flags(MessageFlags::fail_if_unknown), ErrorCode::unsupported, "119");
  EXPECT_ERROR(with_flags(MessageFlags::fail_if_unknown_and_writing).value().add(comment), ErrorCode::unsupported);

  auto marked = with_flags(MessageFlags::mark_if_unknown).value();
  ASSERT_OK(marked.add(comment));
  const Message kept = marked.find(MessageType{0x77}).value_or(Message{});
  EXPECT_EQ(kept.flags, MessageFlags::mark_if_unknown | MessageFlags::was_unknown);
  EXPECT_EQ(as_text(marked.body(kept)).substr(0, 8), "12345678");
}

TEST(ObjectHeader, AContinuationThatLeadsToItselfIsDamage) {
  test::MemorySpace space(Format::earliest);
  const Block chunk = space.create(Structure::object_header_continuation, 24).value();
  space.encoder(chunk).value().u16(0x10).u16(16).zeros(4).address(chunk.address()).length(24);
  const NewMessage continuation{MessageType::continuation, chunk.bytes().subspan(8)};
  const Address address = ObjectHeader::create(space, {&continuation, 1}).value().address();
  EXPECT_ERROR(ObjectHeader::open(space, address), ErrorCode::damaged, "reached twice");
}

TEST(ModificationTime, TheOldFormIsUtcInDigits) {
  const DecodeContext context;
  Cursor in(as_bytes("20010909014640  "), context, Structure::object_header, {});
  EXPECT_EQ(decode_old_modification_time(in).value(), 1000000000);
}

}  // namespace
}  // namespace slab5::internal
