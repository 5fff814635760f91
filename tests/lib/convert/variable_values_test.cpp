// The life of the heap objects that strings and sequences lie in.
#include <algorithm>
#include <cstring>
#include <functional>
#include <slab5/slab5.hpp>

#include "tests/support/check_file.hpp"
#include "tests/support/expect.hpp"

namespace slab5 {
namespace {

using Texts = std::vector<std::string>;
constexpr std::size_t kStoredTextSize = 16;

struct Note {
  std::string title;
  Texts lines;
  bool operator==(const Note&) const = default;
};
SLAB5_COMPOUND(Note, title, lines);

class VariableValues : public testing::Test {
 protected:
  void reopen(const Limits& limits = {}) {
    ASSERT_OK(file.close());
    image = std::vector(driver->view().begin(), driver->view().end());
    patch();
    driver = std::make_shared<MemoryDriver>(image);
    file = File::open(driver, {.mode = Mode::read_write, .limits = limits}).value();
  }
  std::uint64_t committed_size() {
    EXPECT_OK(file.flush());
    return file.file_info()->size;
  }

  std::function<void()> patch = [] {};
  std::vector<std::byte> image;
  std::shared_ptr<MemoryDriver> driver = std::make_shared<MemoryDriver>();
  File file = File::create(driver).value();
};

TEST_F(VariableValues, OverwritingAndDeletingReuseTheirSpace) {
  const auto notes = [](int round) {
    return std::vector(50, Note{std::to_string(round), Texts(3, std::string(100 + round % 7, 'x'))});
  };
  const Dataset kept = file.write("kept", notes(0)).value();
  std::uint64_t settled = 0;
  for (int round = 1; round <= 30; ++round) {
    ASSERT_OK(kept.write(notes(round)));
    ASSERT_OK(kept.write_column("title", Texts(50, "titled")));
    ASSERT_OK(kept.set_attribute("note", notes(round)[0]));
    ASSERT_OK(file.write("passing", notes(round)));
    ASSERT_OK(file.remove("passing"));
    const std::uint64_t size = committed_size();
    if (round <= 5) settled = std::max(settled, size);
    ASSERT_LT(size, 2 * settled) << round;
  }
  EXPECT_EQ(kept.read<std::vector<Note>>()->back(), (Note{"titled", notes(30)[0].lines}));
  ASSERT_OK(file.close());
  EXPECT_SOUND(driver->view());
}

TEST_F(VariableValues, ReopeningToOverwriteKeepsTheFileSmall) {
  ASSERT_OK(file.write("texts", Texts(100, "at first")));
  for (int round = 0; round < 100; ++round) {
    reopen();
    ASSERT_OK(file.dataset("texts")->write(std::to_string(round), Hyperslab{.start = {round}}));
    ASSERT_OK(file.set_attribute("state", std::string(200, 'x')));
  }
  EXPECT_EQ(file.read<Texts>("texts")->at(7), "7");
  EXPECT_LT(committed_size(), 48U << 10U);
}

TEST_F(VariableValues, AnObjectThatElementsShareOutlivesOneOfThem) {
  const std::uint64_t at = file.write("texts", Texts{"same", "other", "third"})->data_address()->value;
  patch = [&] { std::memcpy(&image[at + kStoredTextSize], &image[at], kStoredTextSize); };
  reopen();
  const Dataset texts = file.dataset("texts").value();
  for (const char* text : {"new", "newer"}) ASSERT_OK(texts.write(text, Hyperslab{.start = {0}}));
  EXPECT_EQ(*texts.read<Texts>(), Texts({"newer", "same", "third"}));
}

TEST_F(VariableValues, AStoredStringEndsAtItsFirstNulOrItsLength) {
  constexpr std::size_t kLongest = 20;
  Texts texts;
  for (std::size_t size = 1; size <= kLongest; ++size)
    texts.insert(texts.end(), size + 1, "<" + std::string(size, '\x81'));
  ASSERT_OK(file.write("texts", texts));
  // Each length gets a NUL at each place, and once none but a byte in its padding.
  patch = [&] {
    auto start = image.begin();
    for (std::size_t size = 1, at = 0; size <= kLongest; ++size) {
      for (std::size_t place = 1; place <= size + 1; ++place, ++at) {
        const auto stored = std::as_bytes(std::span(texts[at]));
        start = std::search(start, image.end(), stored.begin(), stored.end()) + 1;
        if (place <= size) start[place - 1] = std::byte{0};
        if (place > size && place % 8 != 0) start[place - 1] = std::byte{'!'};
        texts[at].resize(place);
      }
    }
  };
  reopen();
  EXPECT_EQ(file.read<Texts>("texts").value(), texts);
}

TEST_F(VariableValues, AFailedCallLeavesTheHeapAsItWas) {
  ASSERT_OK(file.set_attribute("kept", "before"));
  // The titles are in a new collection, and the old value has been released, when the last line is refused.
  std::vector<Note> notes(30, {std::string(200, 'x'), {}});
  notes.back().lines = {std::string("a\0b", 3)};
  EXPECT_ERROR(file.set_attribute("kept", notes), ErrorCode::out_of_range, "NUL");
  ASSERT_OK(file.write("numbers", std::vector<int>(5000, -1)));
  ASSERT_OK(file.set_attribute("added", "after"));
  EXPECT_EQ(*file.attribute<std::string>("kept"), "before");
  EXPECT_EQ(*file.read<std::vector<int>>("numbers"), std::vector<int>(5000, -1));
  ASSERT_OK(file.close());
  EXPECT_SOUND(driver->view());
}

TEST_F(VariableValues, AStringThatIsRefusedLateOverwritesNothing) {
  const Texts old(5000, "old");
  Texts changed(5000, "changed");
  changed.back().push_back('\0');
  for (const Shape& chunks : {Shape(), Shape{100}}) {
    const Dataset texts = file.write(to_string(chunks), old, {.chunks = chunks}).value();
    for (int commits = 0; commits < 2; ++commits) {
      EXPECT_ERROR(texts.write(changed), ErrorCode::out_of_range, "NUL");
      EXPECT_EQ(*texts.read<Texts>(), old);
      ASSERT_OK(file.flush());
    }
  }
  const Dataset log = file.write("log", Texts{"one"}, {.max_shape = {unlimited}}).value();
  EXPECT_ERROR(log.append(Texts{"two", changed.back()}), ErrorCode::out_of_range, "NUL");
  ASSERT_OK(log.resize({2}));
  EXPECT_EQ(*log.read<Texts>(), Texts({"one", ""}));
  ASSERT_OK(file.close());
  EXPECT_SOUND(driver->view());
}

TEST_F(VariableValues, TheyKeepToTheLimits) {
  Texts texts(3000, std::string(50, 'x'));
  texts[1500].assign(200000, 'y');
  ASSERT_OK(file.write("texts", texts));
  reopen({.memory = 64 << 10});
  EXPECT_EQ(*file.read<Texts>("texts"), texts);
  const Selection backwards = Selection::points({{2999}, {2500}, {1501}, {1500}, {400}, {1}, {2999}});
  EXPECT_EQ(file.dataset("texts")->read<Texts>(backwards)->at(3), texts[1500]);
  ASSERT_OK(file.write("again", texts));
  EXPECT_EQ(*file.read<Texts>("again"), texts);
  reopen({.result_size = 300000});
  EXPECT_ERROR(file.read<Texts>("texts"), ErrorCode::limit, "300000");
}

TEST_F(VariableValues, CStringsEndAtTheirNul) {
  const std::vector<const char*> texts{"", nullptr, "short", "longer than one word\0 and more"};
  const Texts expected{"", "", "short", "longer than one word"};
  ASSERT_OK(file.write("variable", texts));
  ASSERT_OK(file.write("fixed", texts, {.datatype = Datatype::of<char[21]>()}));  // NOLINT(modernize-avoid-c-arrays)
  ASSERT_OK(file.write("rows", Sequence<std::vector<const char*>>{texts}));
  ASSERT_OK(file.set_attribute("texts", texts));
  EXPECT_EQ(*file.read<Texts>("variable"), expected);
  EXPECT_EQ(*file.read<Texts>("fixed"), expected);
  EXPECT_EQ(*file.read<std::vector<Texts>>("rows"), std::vector<Texts>{expected});
  EXPECT_EQ(*file.attribute<Texts>("texts"), expected);
  EXPECT_ERROR(file.write("narrow", texts, {.datatype = Datatype::of<char[20]>()}),  // NOLINT(modernize-avoid-c-arrays)
               ErrorCode::out_of_range, "has 20 bytes");

  std::string changing = "a fill value";
  const Value kept(changing.c_str());
  changing.assign(changing.size(), '-');
  EXPECT_EQ(*kept.as<std::string>(), "a fill value");
}

}  // namespace
}  // namespace slab5
