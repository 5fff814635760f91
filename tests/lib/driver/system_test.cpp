// Whole files on the host's file system: what differs between systems, and between 32 and 64 bits.
#include <filesystem>
#include <slab5/slab5.hpp>

#include "tests/support/check_file.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/scratch_directory.hpp"

namespace slab5::test {
namespace {

class OnTheSystem : public testing::TestWithParam<DriverChoice (*)()> {
 protected:
  static Result<File> create(const std::string& path, bool overwrite = false) {
    return File::create(path, {.overwrite = overwrite, .driver = GetParam()(), .locking = Locking::required});
  }
  static Result<File> open(const std::string& path, Mode mode = Mode::read_only) {
    return File::open(path, {.mode = mode, .driver = GetParam()(), .locking = Locking::required});
  }

  const ScratchDirectory directory_;
  const std::string path_ = directory_ / "file.h5";
};

INSTANTIATE_TEST_SUITE_P(Files, OnTheSystem, testing::Values(sec2, stdio),
                         [](const auto& test) { return test.param == sec2 ? "sec2" : "stdio"; });

TEST_P(OnTheSystem, NamesAreUtf8) {
  // No one code page of Windows has all these, and the last is two units of UTF-16.
  const std::filesystem::path folder = std::filesystem::path(directory_.path()) / u8"größe";
  std::filesystem::create_directory(folder);
  ASSERT_OK(create(directory_.path() + "/größe/данные-測定-🌡.h5").value().write("value", 7));
  ASSERT_TRUE(std::filesystem::exists(folder / u8"данные-測定-🌡.h5"));

  ASSERT_OK(
      File::create(folder / u8"λ.h5").value().create_external_link("there", "данные-測定-🌡.h5", "/value"));
  EXPECT_EQ(open(directory_.path() + "/größe/λ.h5").value().read<int>("there").value(), 7);
  EXPECT_ERROR(open(directory_.path() + "/größe/μ.h5"), ErrorCode::not_found, "größe/μ.h5");
}

TEST_P(OnTheSystem, AFileHasOneWriterOrManyReaders) {
  const File writer = create(path_).value();
  ASSERT_OK(writer.write("value", 7));
  ASSERT_OK(writer.flush());
  EXPECT_ERROR(open(path_), ErrorCode::locked);
  EXPECT_ERROR(open(path_, Mode::read_write), ErrorCode::locked);
  EXPECT_ERROR(create(path_, /*overwrite=*/true), ErrorCode::locked);
  // The lock only advises.
  EXPECT_EQ(File::open(path_, {.locking = Locking::off}).value().read<int>("value").value(), 7);
  ASSERT_OK(writer.close());

  const File first = open(path_).value();
  const File second = open(path_).value();
  ASSERT_OK(first.close());
  EXPECT_ERROR(open(path_, Mode::read_write), ErrorCode::locked);
  ASSERT_OK(second.close());
  EXPECT_OK(open(path_, Mode::read_write));
}

TEST_P(OnTheSystem, ARepackReplacesItsOpenSource) {
  const File writer = create(path_).value();
  ASSERT_OK(writer.write("dropped", std::vector<int>(10000)));
  ASSERT_OK(writer.write("value", 7));
  ASSERT_OK(writer.remove("dropped"));
  ASSERT_OK(writer.close());
  ASSERT_OK(repack(open(path_).value(), path_, {.overwrite = true}));
  EXPECT_LT(std::filesystem::file_size(path_), 10000U);
  EXPECT_EQ(open(path_).value().read<int>("value").value(), 7);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(directory_.path()), {}), 1);
}

TEST_P(OnTheSystem, ElementsAndStructuresLiePastFourGiB) {
  using Octets = std::vector<std::uint8_t>;
  using Words = std::vector<std::string>;
  constexpr std::uint64_t kFourGiB = std::uint64_t{1} << 32U;
  const Hyperslab across{.start = {kFourGiB - 2}, .count = {4}};
  {
    const File file = create(path_).value();
    const Dataset sparse = file.create_dataset<std::uint8_t>("sparse", {.shape = {kFourGiB + 100}}).value();
    ASSERT_OK(sparse.write(Octets{1, 2, 3, 4}, across));
    const Dataset chunked =
        file.create_dataset<std::uint8_t>("chunked", {.shape = {3 * kFourGiB}, .chunks = {3}}).value();
    ASSERT_OK(chunked.write(Octets{5, 6, 7, 8}, across));
  }
  ASSERT_OK(open(path_, Mode::read_write).value().write("later/words", Words{"one", std::string(9000, 'x')}));
  EXPECT_GT(std::filesystem::file_size(path_), kFourGiB);
  EXPECT_SOUND(path_);

  const File file = File::open(path_, {.driver = GetParam()(), .limits = {.result_size = UINT64_MAX}}).value();
  const Dataset sparse = file.dataset("sparse").value();
  EXPECT_EQ(sparse.read<Octets>(across).value(), (Octets{1, 2, 3, 4}));
  EXPECT_EQ(sparse.read<std::vector<int>>(Selection::points({{kFourGiB + 1}, {1}})).value(), (std::vector{4, 0}));
  const Dataset chunked = file.dataset("chunked").value();
  EXPECT_EQ(chunked.read<Octets>(across).value(), (Octets{5, 6, 7, 8}));
  EXPECT_GT(chunked.chunks().value().at(0).address.value, kFourGiB);
  EXPECT_EQ(file.read<Words>("later/words").value(), (Words{"one", std::string(9000, 'x')}));

  // Cut to 32 bits, its size would be these 100 bytes.
  EXPECT_FALSE(sparse.read_into(Octets(100)));
  if (SIZE_MAX < kFourGiB) {
    EXPECT_ERROR(sparse.read<Octets>(), ErrorCode::limit);
    EXPECT_ERROR(File::open(path_, {.driver = core()}), ErrorCode::limit);
  }
}

}  // namespace
}  // namespace slab5::test
