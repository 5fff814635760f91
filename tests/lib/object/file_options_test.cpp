// The options that shape a file, and the caller's own ways to other files and to codecs.
#include <algorithm>
#include <cerrno>
#include <map>
#include <numeric>
#include <slab5/space_info.hpp>
#include <thread>

#include "tests/lib/object/file_in_memory.hpp"

namespace slab5::test {
namespace {

class NewFile : public FileInMemory {
 protected:
  void recreate(const FileOptions& options) {
    memory_ = std::make_shared<MemoryDriver>();
    file_ = File::create(memory_, options).value();
  }

  FileInfo reopened_info() {
    expect_sound();
    return File::open(memory_).value().file_info().value();
  }
};

TEST_F(NewFile, StatesItsSizesAndKValues) {
  for (const Format format : {Format::earliest, Format::v18, Format::latest}) {
    recreate({.format = format, .superblock = {4, 2, 1, 2, 3}});
    for (int index = 0; index < 40; ++index) {
      ASSERT_OK(file_.write("d" + std::to_string(index), std::vector<int>(30, index), {.chunks = {1}}));
    }
    const FileInfo info = reopened_info();
    EXPECT_EQ(info.size_of_offsets, 4);
    EXPECT_EQ(info.size_of_lengths, 2);
    EXPECT_EQ(info.group_leaf_k, 1);
    EXPECT_EQ(info.group_internal_k, 2);
    EXPECT_EQ(info.chunk_internal_k, 3);
    EXPECT_EQ(File::open(memory_).value().read<std::vector<int>>("d39").value(), std::vector<int>(30, 39));
  }
  EXPECT_FALSE(File::create(std::make_shared<MemoryDriver>(), {.superblock = {.size_of_offsets = 3}}));
  EXPECT_FALSE(File::create(std::make_shared<MemoryDriver>(), {.superblock = {.group_leaf_k = 0}}));
}

TEST_F(NewFile, StatesHowFreeSpaceIsKept) {
  const FreeSpaceOptions kept{.persistent = true, .threshold = 100};
  recreate({.free_space = kept});
  EXPECT_GT(file_.space_info().value().extension_size, 0U);
  const FileInfo info = reopened_info();
  EXPECT_TRUE(info.persistent_free_space);
  EXPECT_EQ(info.free_space_threshold, 100U);
  EXPECT_FALSE(File::create(std::make_shared<MemoryDriver>(), {.format = Format::earliest, .free_space = kept}));
}

TEST_F(NewFile, AlignsRawDataAndReusesItsSpace) {
  recreate({.alignment = {100, 1024}});
  std::uint64_t first_size = 0;
  for (int round = 0; round < 10; ++round) {
    const Dataset whole = file_.write("whole", std::vector<char>(100), {.replace = true}).value();
    const Dataset cut = file_.write("cut", std::vector<char>(3000), {.chunks = {700}, .replace = true}).value();
    EXPECT_EQ(whole.data_address().value().value % 1024, 0U);
    for (const ChunkInfo& chunk : cut.chunks().value()) EXPECT_EQ(chunk.address.value % 1024, 0U);
    EXPECT_EQ(cut.chunk_info({1400}).value().address, cut.chunks().value()[2].address);
    EXPECT_EQ(cut.chunk_index().value(), ChunkIndexKind::btree_v1);
    ASSERT_OK(file_.flush());
    if (round == 0) first_size = file_.file_info().value().size;
  }
  EXPECT_LT(reopened_info().size, 4 * first_size);
}

TEST_F(NewFile, KeepsMetadataInBlocks) {
  recreate({.metadata_block_size = 65536});
  EXPECT_GE(file_.write("first", std::vector<int>(1000)).value().data_address().value().value, 65536U);
  EXPECT_LT(file_.create_group("second").value().address().value, 65536U);
  expect_sound();
}

TEST_F(NewFile, KeepsToItsFormatBound) {
  recreate({.format_bound = FormatBound::v18});
  const DatasetOptions needs_v110{.shape = {5}, .chunks = {2}, .unfiltered_edge_chunks = true};
  EXPECT_EQ(file_.create_dataset<int>("edge", needs_v110).error().code(), ErrorCode::unsupported);
  EXPECT_FALSE(file_.commit_type("new", Datatype::reference(ReferenceFormat::revised)));
  EXPECT_FALSE(file_.set_format(Format::v110, FormatBound::v18));
  ASSERT_OK(file_.set_format(Format::v110, FormatBound::v110));
  ASSERT_OK(file_.create_dataset<int>("edge", needs_v110));
  expect_sound();
  recreate({.format = Format::v110});
  ASSERT_OK(file_.close());
  EXPECT_FALSE(File::open(memory_, {.format_bound = FormatBound::v18}));
}

TEST_F(NewFile, StartsSwmrWithItsHandlesOpen) {
  EXPECT_FALSE(file_.start_swmr());
  recreate({.format = Format::v110});
  const Dataset log = file_.create_dataset<int>("log", {.shape = {0}, .max_shape = {unlimited}}).value();
  ASSERT_OK(log.append(1));
  ASSERT_OK(file_.start_swmr());
  EXPECT_FALSE(file_.start_swmr());
  EXPECT_FALSE(file_.create_group("late"));
  const Dataset seen = File::open(memory_, {.mode = Mode::swmr_read}).value().dataset("log").value();
  ASSERT_OK(log.append(2));
  ASSERT_OK(file_.flush());
  ASSERT_OK(seen.refresh());
  EXPECT_EQ(seen.read<std::vector<int>>().value(), (std::vector{1, 2}));
  expect_sound();
}

TEST_F(NewFile, GivesItsImageWhileItIsOpen) {
  ASSERT_OK(file_.write("values", std::vector{1, 2, 3}, {.chunks = {2}}));
  ASSERT_OK(file_.flush());
  std::vector<std::byte> image(static_cast<std::size_t>(file_.file_info().value().size));
  ASSERT_OK(file_.read_image(0, image));
  EXPECT_FALSE(file_.read_image(1, image));
  EXPECT_SOUND(image);
  EXPECT_EQ(File::open_image(image).value().read<std::vector<int>>("values").value(), (std::vector{1, 2, 3}));
}

TEST_F(NewFile, ErrorsCarryTheSystemsNumber) {
  if (!SLAB5_FILE_SYSTEM) GTEST_SKIP();
#ifndef _WIN32
  EXPECT_EQ(File::open("no/such/file.h5").error().system_code(), ENOENT);
#endif
  EXPECT_EQ(file_.group("missing").error().system_code(), 0);
}

class FilesByName final : public FileResolver {
 public:
  Result<File> open_file(const ExternalName& name) override {
    const auto found = files.find(std::string(name.file));
    if (found == files.end()) return Error(ErrorCode::not_found, "no such file");
    return found->second;
  }
  Result<std::string> find_raw_file(std::string_view /*name*/, Access /*access*/) override {
    return Error(ErrorCode::denied, "no raw files");
  }

  std::map<std::string, File> files;
};

TEST_F(NewFile, ResolverAndViewDecideWhatAVirtualDatasetShows) {
  if (!SLAB5_FILE_SYSTEM) GTEST_SKIP();
  const auto resolver = std::make_shared<FilesByName>();
  recreate({.external = {.fill_missing_sources = true, .resolver = resolver}});
  for (const int number : {0, 1, 3}) {
    const File source = File::create(std::make_shared<MemoryDriver>()).value();
    ASSERT_OK(source.write("d", std::vector{number + 10}));
    resolver->files.emplace("s" + std::to_string(number), source);
  }
  ASSERT_OK(file_.create_external_link("link", "s3", "/d"));
  EXPECT_EQ(file_.dataset("link").value().file(), resolver->files.at("s3"));

  const VirtualMapping series{Hyperslab{.start = {0}, .count = {unlimited}}, "s%b", "d"};
  const Dataset all =
      file_.create_dataset<int>("all", {.shape = {0}, .max_shape = {unlimited}, .virtual_mappings = {series}}).value();
  EXPECT_EQ(all.read<std::vector<int>>().value(), (std::vector{10, 11}));
  ASSERT_OK(all.set_virtual_view({.gap = 1}));
  EXPECT_EQ(all.read<std::vector<int>>().value(), (std::vector{10, 11, 0, 13}));
  ASSERT_OK(all.set_virtual_view({.ends_at_first_missing = true, .gap = 1}));
  EXPECT_EQ(all.read<std::vector<int>>().value(), (std::vector{10, 11}));
}

#if SLAB5_THREADS
/// Fails on any thread but the one that has made it.
class CodecOfOneThread final : public Codec {
 public:
  static constexpr FilterId kId{400};

  [[nodiscard]] FilterId id() const override { return kId; }
  Output decode(CodecCall& call) const override {
    std::this_thread::yield();
    if (std::this_thread::get_id() != thread_) return Error(ErrorCode::io, "another thread");
    return call.input;
  }
  Output encode(CodecCall& call) const override { return decode(call); }
  [[nodiscard]] bool runs_on_any_thread() const override { return false; }

 private:
  std::thread::id thread_ = std::this_thread::get_id();
};

TEST_F(NewFile, CodecIsFoundLateAndKeptToTheCallersThread) {
  const CodecOfOneThread codec;
  const FileOptions options{.threads = 4,
                            .find_codec = [&](FilterId id) { return id == codec.id() ? &codec : nullptr; }};
  recreate(options);
  std::vector<int> values(2 << 20);
  std::iota(values.begin(), values.end(), 0);
  ASSERT_OK(
      file_.write("d", values, {.chunks = {8192}, .filters = {{.id = CodecOfOneThread::kId, .optional = false}}}));
  ASSERT_OK(file_.close());
  EXPECT_TRUE(File::open(memory_, options).value().read<std::vector<int>>("d").value() == values);
}
#endif

}  // namespace
}  // namespace slab5::test
