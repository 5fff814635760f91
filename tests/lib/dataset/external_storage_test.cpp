// Datasets whose elements lie in raw files.
#include <fstream>
#include <slab5/slab5.hpp>

#include "tests/support/check_file.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/scratch_directory.hpp"

namespace slab5::test {
namespace {

TEST(ExternalStorage, SpansFilesAndNeedsPermission) {
  using Ints = std::vector<int>;
  const ScratchDirectory scratch;
  const auto at = [&](const char* name) { return scratch / (std::string("home/") + name); };
  std::filesystem::create_directory(at(""));
  File file = File::create(at("main.h5")).value();
  const DatasetOptions options{
      .shape = {3}, .max_shape = {unlimited}, .external_files = {{"a.raw", 2, 6}, {"b.raw", 0, unlimited}}};
  const Dataset refused = file.create_dataset<int>("raw", options).value();
  EXPECT_ERROR(refused.write(Ints{1, 2, 3}), ErrorCode::denied, "a.raw");
  EXPECT_FALSE(std::filesystem::exists(at("a.raw")));

  ASSERT_OK(file.close());
  file = File::open(at("main.h5"), {.mode = Mode::read_write, .external = {.raw_directory = at("")}}).value();
  const Dataset dataset = file.dataset("raw").value();
  EXPECT_EQ(dataset.options()->external_files, options.external_files);
  EXPECT_ERROR(dataset.read<Ints>(), ErrorCode::not_found, "a.raw");
  ASSERT_OK(dataset.write(Ints{1, -2, 3}));
  ASSERT_OK(dataset.append(Ints{4}));
  ASSERT_OK(dataset.resize({5}));
  EXPECT_EQ(std::filesystem::file_size(at("a.raw")), 8U);
  EXPECT_EQ(std::filesystem::file_size(at("b.raw")), 10U);
  EXPECT_EQ(dataset.read<Ints>().value(), Ints({1, -2, 3, 4, 0}));

  std::ofstream(scratch / "secret") << "1234";
  const Dataset thief = file.create_dataset<int>("thief", {.external_files = {{"../secret"}}}).value();
  EXPECT_ERROR(thief.read<int>(), ErrorCode::denied);
  EXPECT_ERROR(thief.write(0), ErrorCode::denied);
  EXPECT_ERROR(file.create_dataset<int>("small", {.shape = {2}, .external_files = {{"c.raw", 0, 7}}}),
               ErrorCode::invalid_argument, "7 bytes");
  ASSERT_OK(file.remove("thief"));
  ASSERT_OK(file.close());
  EXPECT_SOUND(at("main.h5"));
}

}  // namespace
}  // namespace slab5::test
