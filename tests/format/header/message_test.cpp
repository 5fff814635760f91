// Messages at the edges of what their fields hold. tests/fuzz has their round trips.
#include "format/header/message/dataspace.hpp"
#include "format/header/message/datatype.hpp"
#include "format/header/message/selection.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/memory_space.hpp"

namespace slab5::test {
namespace {

class MessageEdges : public testing::Test {
 protected:
  Cursor& encoded() { return in_.emplace(*out_.finish(), space_.context(), Structure::object_header, Address()); }

  MemorySpace space_{Format::v18, {.offset = 2, .length = 2}};
  GrowingEncoder out_{space_.budget(), space_.sizes()};
  std::optional<Cursor> in_;
};

TEST_F(MessageEdges, ASizeThatFillsANarrowFieldIsNotUnlimited) {
  out_.u8(2).u8(2).u8(1).u8(1).u16(0xFFFF).u16(1).u16(0xFFFF).u16(0xFFFF);
  Dataspace space;
  ASSERT_OK(decode_dataspace(encoded(), space));
  EXPECT_EQ(space.max_shape, (Shape{0xFFFF, unlimited}));
}

TEST_F(MessageEdges, AnOpaqueTagThatCouldNotBeStoredAgainIsDamage) {
  out_.u8(0x15).u8(250).u16(0).u32(1).text(std::string(250, 't'));
  EXPECT_ERROR(decode_datatype(encoded()), ErrorCode::damaged, "248");
}

TEST_F(MessageEdges, ANewerSelectionIsNoDamage) {
  out_.u32(2).u32(4);
  EXPECT_ERROR(decode_selection(encoded()), ErrorCode::unsupported, "version 4");
}

}  // namespace
}  // namespace slab5::test
