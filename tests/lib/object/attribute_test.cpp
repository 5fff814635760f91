// Creating an attribute, and writing it in place.
#include "tests/lib/object/file_in_memory.hpp"

namespace slab5::test {
namespace {

using InPlace = FileInMemory;

template <class T>
ConstElements plain_elements(const std::vector<T>& values) {
  return {Datatype::of<T>(), std::as_bytes(std::span(values))};
}

TEST_F(InPlace, WritesCompactDenseAndHugeAttributes) {
  for (const std::size_t count : {3U, 3U, 3U, 3U, 3U, 3U, 3U, 3U, 3U, 3U, 30'000U}) {
    const std::string name = std::to_string(file_.info().value().attribute_count);
    const Attribute attribute = file_.create_attribute(name, Datatype::of<int>(), {.shape = {count}}).value();
    EXPECT_EQ(attribute.read<std::vector<int>>().value(), std::vector<int>(count, 0));
    ASSERT_OK(attribute.write_elements(plain_elements(std::vector<int>(count, 4))));
    EXPECT_EQ(attribute.read<std::vector<int>>().value(), std::vector<int>(count, 4));
    ASSERT_OK(attribute.write_elements(plain_elements(std::vector<double>(count, 5))));
    EXPECT_FALSE(attribute.write_elements(plain_elements(std::vector<double>(count, 0.5))));
    EXPECT_EQ(file_.attribute<std::vector<int>>(name).value(), std::vector<int>(count, 5));
  }
  EXPECT_EQ(file_.create_attribute("0", Datatype::of<int>(), {}).error().code(), ErrorCode::exists);
  expect_sound();
}

TEST(OldHeader, FindsEachOfManyAttributesAsTheyComeAndGo) {
  const File file = File::create(std::make_shared<MemoryDriver>(), {.format = Format::earliest}).value();
  const auto name = [](char letter, int number) { return letter + std::to_string(number); };
  for (int at = 0; at < 300; ++at) ASSERT_OK(file.set_attribute(name('a', at), at));
  for (int at = 0; at < 300; at += 2) ASSERT_OK(file.rename_attribute(name('a', at), name('b', at)));
  for (int at = 0; at < 300; ++at) {
    EXPECT_EQ(file.attribute<int>(name(at % 2 == 0 ? 'b' : 'a', at)).value(), at);
    EXPECT_FALSE(file.has_attribute(name(at % 2 == 0 ? 'a' : 'b', at)).value());
  }
}

TEST_F(InPlace, ReusesTheSpaceOfStrings) {
  ASSERT_OK(file_.set_attribute("text", "short"));
  const Attribute attribute = file_.open_attribute("text").value();
  const std::string text(1000, 'x');
  const Value value(text);
  for (int round = 0; round < 200; ++round) ASSERT_OK(attribute.write_elements(value.elements()));
  EXPECT_EQ(attribute.read<std::string>().value(), text);
  EXPECT_LT(file_.file_info().value().size, 20'000U);
  expect_sound();
}

}  // namespace
}  // namespace slab5::test
