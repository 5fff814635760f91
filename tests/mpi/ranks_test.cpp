// What the ranks tell each other, and what each of them writes. It runs on three ranks, in an empty directory.
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <map>
#include <numeric>
#include <random>
#include <set>

#include "tests/mpi/world.hpp"
#include "tests/support/check_file.hpp"
#include "tests/support/expect.hpp"

namespace {

struct SystemWrite {
  std::uint64_t offset;
  std::uint64_t size;
};

/// All that this rank has written, by itself or through MPI-IO, and how often it has synced.
std::vector<SystemWrite> system_writes;  // NOLINT(cert-err58-cpp)
int system_syncs = 0;

ssize_t recorded_write(int file, const void* bytes, size_t size, off64_t offset) {
  system_writes.push_back({static_cast<std::uint64_t>(offset), size});
  return syscall(SYS_pwrite64, file, bytes, size, offset);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {
ssize_t narrow_pwrite(int file, const void* bytes, size_t size, off64_t offset) __asm__("pwrite");
ssize_t narrow_pwrite(int file, const void* bytes, size_t size, off64_t offset) {
  return recorded_write(file, bytes, size, offset);
}
ssize_t pwrite64(int file, const void* bytes, size_t size, off64_t offset) {
  return recorded_write(file, bytes, size, offset);
}
int fsync(int file) {
  ++system_syncs;
  return static_cast<int>(syscall(SYS_fsync, file));
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace slab5::test {
namespace {

using Numbers = std::vector<std::int32_t>;

class Ranks : public testing::Test {
 protected:
  static constexpr std::string_view kDiffer = "the ranks make different collective calls";

  mpi::File create(const FileOptions& options = {}) const {
    return mpi::File::create(MPI_COMM_WORLD, path_, options).value();
  }
  /// Closes it first.
  void expect_sound(const mpi::File& file) const {
    EXPECT_OK(file.close());
    EXPECT_SOUND(path_);
  }
  Hyperslab own(std::uint64_t count) const { return {.start = {rank_ * count}, .count = {count}}; }

  const int rank_ = world_rank();
  const std::string path_ = testing::UnitTest::GetInstance()->current_test_info()->name() + std::string(".h5");
};

TEST_F(Ranks, AnErrorOnOneRankIsAnErrorOnAllAndChangesNothing) {
  const mpi::File file = create();
  for (const bool is_packed : {false, true}) {
    const DatasetOptions options{.shape = {6},
                                 .max_shape = {unlimited},
                                 .chunks = {4},
                                 .filters = is_packed ? std::vector{deflate()} : std::vector<Filter>()};
    const mpi::Dataset bytes = file.create_dataset<std::int8_t>(is_packed ? "packed" : "plain", options).value();
    EXPECT_OK(bytes.write(Numbers{rank_, rank_}, own(2)));
    EXPECT_ERROR(bytes.write(Numbers{9, rank_ == 1 ? 1000 : 9}, own(2)), ErrorCode::out_of_range, "rank 1: ");
    EXPECT_ERROR(bytes.write(Numbers{9, 9}, rank_ == 2 ? Hyperslab{{5}, {2}} : own(2)), ErrorCode::out_of_range,
                 "rank 2: ");
    EXPECT_ERROR(bytes.write(Numbers(rank_ == 2 ? 1 : 2), own(2)), ErrorCode::invalid_argument, "rank 2: ");
    EXPECT_ERROR(bytes.append(Numbers{rank_ == 2 ? 1000 : 9}), ErrorCode::out_of_range, "rank 2: ");
    EXPECT_ERROR(bytes.append(std::vector<Numbers>{{1}, Numbers(rank_ == 1 ? 2 : 1)}), ErrorCode::invalid_argument);
    EXPECT_EQ(bytes.read<Numbers>().value(), (Numbers{0, 0, 1, 1, 2, 2}));
    EXPECT_EQ(bytes.append(Numbers(rank_, rank_)).value(), rank_ == 2 ? 7U : 6U);
    EXPECT_EQ(bytes.read<Numbers>().value(), (Numbers{0, 0, 1, 1, 2, 2, 1, 2, 2}));
  }
  EXPECT_ERROR(file.create_group("plain"), ErrorCode::exists);
  EXPECT_ERROR(file.agree(rank_ == 2 ? Result<void>(Error(ErrorCode::io, "mine")) : Result<void>()), ErrorCode::io,
               "rank 2: mine");
  expect_sound(file);
}

TEST_F(Ranks, AWriteThatTheSystemRefusesOnOneRankFailsOnAllAndIsUndone) {
  const mpi::File file = create();
  const mpi::Dataset log =
      file.create_dataset<std::string>("log", {.shape = {0}, .max_shape = {unlimited}, .chunks = {1}}).value();
  const mpi::Dataset packed =
      file.create_dataset<int>("packed", {.shape = {300}, .chunks = {100}, .filters = {deflate()}}).value();
  EXPECT_OK(packed.write(Numbers(100, 1), own(100)));
  EXPECT_OK(file.flush());

  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tiny{1, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  if (rank_ == 1) setrlimit(RLIMIT_FSIZE, &tiny);
  const Result<void> written = packed.write(Numbers(100, 2), own(100));
  const Result<std::uint64_t> appended = log.append("lost");
  setrlimit(RLIMIT_FSIZE, &usual);

  EXPECT_ERROR(written, ErrorCode::io, "rank 1: ");
  EXPECT_ERROR(appended, ErrorCode::io, "rank 1: ");
  EXPECT_EQ(packed.read<Numbers>().value(), Numbers(300, 1));
  EXPECT_OK(log.append("kept"));
  EXPECT_EQ(log.read<std::vector<std::string>>().value(), std::vector<std::string>(3, "kept"));
  expect_sound(file);
}

TEST_F(Ranks, DifferentCallsAreAnErrorAndTheFileGoesOn) {
  const mpi::File file = create();
  const mpi::File other = mpi::File::create(MPI_COMM_WORLD, "other" + path_).value();
  const mpi::Dataset one = file.create_dataset<int>("one", {.shape = {3}}).value();
  const mpi::Dataset two = file.create_dataset<int>("two", {.shape = {3}}).value();
  const bool is_odd = rank_ == 1;
  const auto differs = [](const auto& result) { return fails_with(result, ErrorCode::invalid_argument, kDiffer); };
  EXPECT_ERROR(file.create_group(is_odd ? "b" : "a"), ErrorCode::invalid_argument, "rank 1 calls create_group /b");
  EXPECT_ERROR(file.create_dataset<int>("a", {.shape = {is_odd ? 4 : 3}}), ErrorCode::invalid_argument,
               "other arguments");
  EXPECT_TRUE(differs(file.create_dataset<int>("a", {.shape = {3}, .fill = rank_})));
  EXPECT_TRUE(differs(is_odd ? file.create_dataset<float>("a", {}) : file.create_dataset<int>("a", {})));
  EXPECT_TRUE(differs(file.set_attribute("who", "rank " + std::to_string(rank_))));
  EXPECT_TRUE(differs(is_odd ? file.flush() : one.write(rank_, own(1))));
  EXPECT_TRUE(differs((is_odd ? two : one).write(rank_, own(1))));
  EXPECT_TRUE(differs((is_odd ? other : file).flush()));
  EXPECT_TRUE(differs(mpi::File::create(MPI_COMM_WORLD, std::to_string(rank_) + path_)));
  EXPECT_EQ(file.local().link_count().value(), 2U);
  EXPECT_OK(one.write(rank_, own(1)));
  EXPECT_EQ(one.read<Numbers>().value(), (Numbers{0, 1, 2}));
  expect_sound(file);
}

TEST_F(Ranks, ARankThatLeavesEarlyClosesTheFileForAll) {
  {
    const mpi::File file = create();
    EXPECT_OK(file.write("kept", 5));
    if (rank_ != 1) {
      EXPECT_ERROR(file.create_group("more"), ErrorCode::invalid_argument, "rank 1 calls close");
      EXPECT_ERROR(file.create_group("more"), ErrorCode::closed);
      EXPECT_ERROR(file.close(), ErrorCode::closed, "another call");
    }
  }
  EXPECT_EQ(File::open(path_).value().read<int>("kept").value(), 5);
}

TEST_F(Ranks, OpeningFailsOnAll) {
  EXPECT_ERROR(mpi::File::open(MPI_COMM_WORLD, path_), ErrorCode::not_found);
  const mpi::File file = create();
  EXPECT_ERROR(mpi::File::create(MPI_COMM_WORLD, path_), ErrorCode::exists);
  EXPECT_ERROR(mpi::File::open(MPI_COMM_WORLD, path_), ErrorCode::locked);
  EXPECT_ERROR(mpi::File::open(MPI_COMM_WORLD, path_, {.mode = Mode::swmr_read}), ErrorCode::unsupported);
  EXPECT_ERROR(mpi::File::open(MPI_COMM_NULL, path_), ErrorCode::invalid_argument);
  EXPECT_OK(file.write("number", 5));
  EXPECT_OK(file.close());
  const mpi::File reader = mpi::File::open(MPI_COMM_WORLD, path_).value();
  EXPECT_EQ(reader.dataset("number").value().read<int>().value(), 5);
  EXPECT_ERROR(reader.create_group("more"), ErrorCode::read_only);
  EXPECT_ERROR(reader.dataset("number").value().write(6, {}), ErrorCode::read_only);
  EXPECT_OK(reader.flush());
}

TEST_F(Ranks, AnOverwrittenFileStaysWholeUntilTheFirstFlush) {
  const auto version = [&] {
    const int found = File::open(path_, {.locking = Locking::off}).value().attribute<int>("version").value();
    MPI_Barrier(MPI_COMM_WORLD);
    return found;
  };
  EXPECT_OK(create().set_attribute("version", 1));
  {
    const mpi::File given_up = create({.overwrite = true, .on_close_error = [](const Error&) {}});
    EXPECT_OK(given_up.set_attribute("version", 2));
    EXPECT_FALSE(given_up.remove("nothing"));
  }
  EXPECT_EQ(version(), 1);
  const mpi::File file = create({.overwrite = true});
  const mpi::Dataset numbers = file.create_dataset<int>("numbers", {.shape = {3}}).value();
  EXPECT_OK(file.set_attribute("version", 3));
  EXPECT_EQ(version(), 1);
  EXPECT_OK(file.flush());
  EXPECT_EQ(version(), 3);
  EXPECT_OK(numbers.write(rank_, own(1)));
  expect_sound(file);
  EXPECT_EQ(File::open(path_).value().read<Numbers>("numbers").value(), (Numbers{0, 1, 2}));
  EXPECT_FALSE(std::filesystem::exists(path_ + ".slab5-partial0"));
}

TEST_F(Ranks, AllSeeAnEditOrNoneOfIt) {
  const mpi::File file = create();
  const mpi::Dataset numbers = file.write("numbers", Numbers{1, 2, 3}).value();
  EXPECT_EQ(file.local().link_list().value()->size(), 1U);
  const auto link_and_write = [](const File& whole) -> Result<void> {
    SLAB5_TRY(whole.create_soft_link("alias", "numbers"));
    return whole.dataset("numbers").value().write(Numbers{4, 5, 6});
  };
  EXPECT_ERROR(
      file.edit([&](const File& whole) { return link_and_write(whole) ? whole.remove("no") : Result<void>(); }),
      ErrorCode::not_found);
  EXPECT_EQ(numbers.read<Numbers>().value(), (Numbers{1, 2, 3}));
  EXPECT_OK(file.flush());
  EXPECT_OK(file.edit(link_and_write));
  EXPECT_EQ(file.local().link_list().value()->size(), 2U);
  EXPECT_EQ(file.local().read<Numbers>("alias").value(), (Numbers{4, 5, 6}));
  // What the transaction has deferred must not come back over these.
  EXPECT_OK(numbers.write(rank_, own(1)));
  EXPECT_ERROR(file.edit([&](const File&) { return file.flush(); }), ErrorCode::locked);
  EXPECT_ERROR(file.local().create_group("alone"), ErrorCode::read_only);
  expect_sound(file);
  EXPECT_EQ(File::open(path_).value().read<Numbers>("numbers").value(), (Numbers{0, 1, 2}));
}

TEST_F(Ranks, FollowersKeepUpWithMoreMetadataThanMemoryHolds) {
  const mpi::File file = create({.limits = {.memory = 1 << 20}, .durability = Durability::kill});
  EXPECT_OK(file.flush());
  for (int count = 0; count < 400; ++count) {
    EXPECT_OK(file.create_group(std::to_string(count)).value().set_attribute("name", std::to_string(count)));
    const std::string earlier = std::to_string(count * 7 / 11);
    EXPECT_EQ(file.local().group(earlier).value().attribute<std::string>("name").value(), earlier);
  }
  expect_sound(file);
}

TEST_F(Ranks, FollowersSeeEachChangeToAnIndexAndEachUndoing) {
  for (const std::size_t memory : {std::size_t{1} << 19, std::size_t{1} << 28}) {
    const mpi::File file = create({.overwrite = true, .limits = {.memory = memory}, .durability = Durability::kill});
    std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): all ranks must draw the same.
    std::set<std::string> names;
    for (int step = 0; step < 800; ++step) {
      const std::string name = "group " + std::to_string(random() % 400);
      const bool exists = names.contains(name);
      if (random() % 8 == 0) {
        EXPECT_FALSE(file.edit([&](const File& whole) -> Result<void> {
          SLAB5_TRY(exists ? whole.remove(name) : whole.create_soft_link(name, "anywhere"));
          return whole.remove("nothing");
        }));
      } else if (exists) {
        EXPECT_OK(file.remove(name));
        names.erase(name);
      } else {
        EXPECT_OK(file.create_group(name));
        names.insert(name);
      }
      if (random() % 100 == 0) {
        EXPECT_OK(file.flush());
      }
      std::set<std::string> found;
      const auto links = file.local().link_list().value();
      for (const Link& link : *links) found.insert(link.name);
      EXPECT_EQ(found, names) << step;
    }
    expect_sound(file);
  }
}

// Headers grow and shrink in place, or try to, next to others that the file does not have yet.
TEST_F(Ranks, FollowersSeeEachChangeToAHeader) {
  std::mt19937 random(2);  // NOLINT(cert-msc32-c,cert-msc51-cpp): all ranks must draw the same.
  for (int round = 0; round < 12; ++round) {
    const Format format = round % 4 == 0 ? Format::earliest : Format::v18;
    const mpi::File file = create({.overwrite = true, .format = format, .durability = Durability::kill});
    std::map<std::pair<std::string, std::string>, Numbers> attributes;
    for (int step = 0; step < 80; ++step) {
      const std::string path = std::to_string(random() % 6);
      const std::string name = std::to_string(random() % 11);
      const mpi::Group group =
          (file.local().contains(path).value() ? file.group(path) : file.create_group(path)).value();
      if (random() % 3 == 0) {
        EXPECT_OK(group.create_group(std::to_string(step)));
      } else if (random() % 2 == 0 && attributes.erase({path, name}) != 0) {
        EXPECT_OK(group.remove_attribute(name));
      } else {
        EXPECT_OK(group.set_attribute(name, attributes[{path, name}] = Numbers(1 + random() % 30, step)));
      }
      for (const auto& [key, value] : attributes) {
        const auto read = [&wanted = key.second](const Group& owner) { return owner.attribute<Numbers>(wanted); };
        EXPECT_EQ(file.local().group(key.first).and_then(read).value_or(Numbers()), value) << round << ", " << step;
      }
    }
    expect_sound(file);
  }
}

TEST_F(Ranks, IndependentWritesSayWhatTheyNeed) {
  const mpi::File file = create();
  const mpi::Dataset chunked = file.create_dataset<int>("chunked", {.shape = {3}, .chunks = {2}}).value();
  const mpi::Dataset text = file.create_dataset<std::string>("text", {.shape = {3}}).value();
  EXPECT_ERROR(chunked.write_independently(rank_, own(1)), ErrorCode::unsupported, "no space yet");
  EXPECT_ERROR(text.write_independently("a", own(1)), ErrorCode::unsupported, "collective");
  expect_sound(file);
}

TEST_F(Ranks, RepeatedReadsSeeEachIndependentWrite) {
  const mpi::File file = create();
  for (const Shape& chunks : {Shape(), Shape{32, 32}}) {
    const DatasetOptions options{.shape = {32, 64}, .chunks = chunks};
    const mpi::Dataset table = file.create_dataset<int>(std::to_string(chunks.rank()), options).value();
    EXPECT_OK(table.allocate());
    for (int step = 0; step < 12; ++step) {
      const Hyperslab column{.start = {0, step}, .count = {32, 1}};
      EXPECT_OK(file.agree(rank_ == step % 3 ? table.write_independently(Numbers(32, step), column) : Result<void>()));
      EXPECT_EQ(table.read<Numbers>(column).value(), Numbers(32, step));
    }
  }
}

TEST_F(Ranks, NoRankWritesAnothersBytes) {
  constexpr std::uint64_t kEach = 5;
  constexpr std::uint64_t kDatasets = 40;
  const mpi::File file = create();
  // Where each dataset starts, and how many writes came before it had that space. Those may clear or reserve it.
  std::vector<std::pair<std::uint64_t, std::size_t>> places;
  for (std::uint64_t count = 0; count < kDatasets; ++count) {
    const mpi::Dataset dataset =
        file.create_dataset<std::uint8_t>(std::to_string(count), {.shape = {3 * kEach}}).value();
    places.emplace_back(dataset.local().data_address().value().value, system_writes.size());
    const Hyperslab dealt{.start = {rank_}, .count = {kEach}, .stride = {3}};
    const std::vector<std::uint8_t> values(kEach, 1);
    EXPECT_OK(count % 2 == 0 ? dataset.write(values, dealt) : dataset.write_independently(values, dealt));
    EXPECT_OK(dataset.set_attribute("count", count));
    if (count % 16 == 15) {
      EXPECT_OK(file.flush());
    }
  }
  expect_sound(file);
  for (const auto& [start, earlier] : places) {
    for (std::uint64_t at = 0; at < 3 * kEach; ++at) {
      const auto covers = [address = start + at](const SystemWrite& write) {
        return address >= write.offset && address - write.offset < write.size;
      };
      const std::span<const SystemWrite> later = std::span(system_writes).subspan(earlier);
      EXPECT_EQ(std::count_if(later.begin(), later.end(), covers), static_cast<int>(at % 3) == rank_ ? 1 : 0)
          << start << " + " << at;
    }
  }
}

TEST_F(Ranks, AFlushSyncsOnEveryRankThatHasWritten) {
  const mpi::File file = create();
  const mpi::Dataset numbers = file.create_dataset<int>("numbers", {.shape = {3}}).value();
  EXPECT_OK(file.flush());
  if (rank_ == 2) {
    EXPECT_OK(numbers.write_independently(1, own(1)));
  }
  system_syncs = 0;
  EXPECT_OK(file.flush());
  EXPECT_GT(system_syncs, 0);
}

TEST_F(Ranks, LargeInterleavedWritesAreSharedOutAmongOwners) {
  constexpr std::uint64_t kRows = 1500;
  constexpr std::uint64_t kColumns = 2000;
  const mpi::File file = create();
  // The columns do not divide evenly.
  const std::uint64_t first = kColumns * rank_ / 3;
  const Hyperslab columns{.start = {0, first}, .count = {kRows, kColumns * (rank_ + 1) / 3 - first}};
  Numbers values;
  for (std::uint64_t at = 0; at < columns.count.element_count(); ++at) {
    values.push_back(static_cast<int>(at / columns.count[1] * kColumns + first + at % columns.count[1]));
  }
  Numbers expected(kRows * kColumns);
  std::iota(expected.begin(), expected.end(), 0);
  for (const Shape& chunks : {Shape(), Shape{20, kColumns}}) {
    const mpi::Dataset dataset =
        file.create_dataset<int>(std::to_string(chunks.rank()), {.shape = {kRows, kColumns}, .chunks = chunks}).value();
    system_writes.clear();
    EXPECT_OK(dataset.write(values, columns));
    const auto add = [](std::uint64_t sum, const SystemWrite& write) { return sum + write.size; };
    EXPECT_NEAR(std::accumulate(system_writes.begin(), system_writes.end(), std::uint64_t{0}, add), 4e6, 2e6);
    EXPECT_LT(system_writes.size(), 50U);
    EXPECT_TRUE(dataset.read<Numbers>().value() == expected);
  }
  expect_sound(file);
}

// Each part is two long messages straight from the buffer and a short copied one, or all copied if it is converted.
TEST_F(Ranks, APartOfAChunkMayTakeSeveralMessages) {
  constexpr std::uint64_t kEach = 2 * 131072 + 100;
  const mpi::File file = create();
  Numbers expected(3 * kEach);
  std::iota(expected.begin(), expected.end(), 0);
  const std::span<const std::int32_t> values = std::span(expected).subspan(rank_ * kEach, kEach);
  for (const Datatype& type : {Datatype::of<std::int32_t>(), Datatype::of<std::int64_t>()}) {
    const mpi::Dataset dataset =
        file.create_dataset(std::to_string(type.size()), type, {.shape = {3 * kEach}, .chunks = {3 * kEach}}).value();
    EXPECT_OK(dataset.write(values, own(kEach)));
    EXPECT_TRUE(dataset.read<Numbers>().value() == expected);
  }
  expect_sound(file);
}

TEST_F(Ranks, LargeArraysAndTheirChunksStartOnLargePages) {
  constexpr std::uint64_t kLargePage = 1 << 20;
  const mpi::File file = create();
  const mpi::Dataset array = file.create_dataset<std::uint8_t>("array", {.shape = {32 * kLargePage}}).value();
  EXPECT_EQ(array.local().data_address().value().value % kLargePage, 0U);
  const mpi::Dataset chunked =
      file.create_dataset<std::uint8_t>("chunked", {.shape = {32 * kLargePage}, .chunks = {kLargePage}}).value();
  EXPECT_OK(chunked.allocate());
  EXPECT_EQ(chunked.local().chunk_info({31 * kLargePage}).value().address.value % kLargePage, 0U);
  expect_sound(file);
  EXPECT_LE(std::filesystem::file_size(path_), 66 * kLargePage);
}

TEST_F(Ranks, ReferencesAndNestedSequencesWork) {
  using Words = Sequence<std::string>;
  const mpi::File file = create();
  const mpi::Dataset words = file.create_dataset<Words>("words", {.shape = {3}}).value();
  EXPECT_OK(words.write(std::vector<Words>{Words(rank_, std::to_string(rank_))}, own(1)));
  EXPECT_EQ(words.read<std::vector<Words>>().value(), (std::vector<Words>{{}, {"1"}, {"2", "2"}}));
  const mpi::Dataset references = file.create_dataset<Reference>("references", {.shape = {3}}).value();
  EXPECT_OK(references.write(rank_ == 1 ? words.local().reference() : file.local().reference(), own(1)));
  EXPECT_EQ(file.local().follow(references.read<std::vector<Reference>>().value()[1]).value(), words.local());
  expect_sound(file);
}

TEST_F(Ranks, TheStringsOfADeletedDatasetGiveTheirSpaceBack) {
  const mpi::File file = create({.durability = Durability::kill});
  const std::vector<std::string> texts(100, std::string(1000, 'x'));
  for (int count = 0; count < 10; ++count) {
    EXPECT_OK(
        file.create_dataset<std::string>("texts", {.shape = {300}, .replace = true}).value().write(texts, own(100)));
    EXPECT_OK(file.flush());
  }
  expect_sound(file);
  EXPECT_LT(std::filesystem::file_size(path_), 3 * 320'000U);
}

TEST_F(Ranks, APathMayBeLongOrHaveAColon) {
  for (const std::string& directory : {std::string(250, 'x'), std::string("12:30")}) {
    std::error_code made_by_another;
    std::filesystem::create_directory(directory, made_by_another);
    const std::string path = directory + "/run.h5";
    // The second replaces the first.
    for (const int count : {1, 2}) {
      const mpi::File file = mpi::File::create(MPI_COMM_WORLD, path, {.overwrite = true}).value();
      const mpi::Dataset numbers = file.create_dataset<int>("numbers", {.shape = {3}}).value();
      EXPECT_OK(file.flush());
      EXPECT_OK(numbers.write(count * rank_, own(1)));
    }
    const mpi::File file = mpi::File::open(MPI_COMM_WORLD, path).value();
    EXPECT_EQ(file.dataset("numbers").value().read<Numbers>().value(), (Numbers{0, 2, 4}));
  }
}

TEST_F(Ranks, AFileOutlivesItsCommunicator) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank_ / 2, 0, &half);
  const mpi::File file = mpi::File::create(half, std::to_string(rank_ / 2) + path_).value();
  MPI_Comm_free(&half);
  const mpi::Dataset members = file.create_dataset<int>("members", {.shape = {0}, .max_shape = {unlimited}}).value();
  EXPECT_OK(members.append(rank_));
  EXPECT_EQ(members.read<Numbers>().value(), rank_ < 2 ? (Numbers{0, 1}) : Numbers{2});
}

}  // namespace
}  // namespace slab5::test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  return slab5::test::run_in_world(argc, argv, [] { return slab5::test::world_size() == 3 ? RUN_ALL_TESTS() : 2; });
}
