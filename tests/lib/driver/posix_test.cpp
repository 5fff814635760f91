// What only POSIX has: owners, links, standard descriptors, leases and child processes.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/mman.h>
#include <sys/uio.h>
#include <sys/xattr.h>
#endif

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <random>
#include <slab5/drivers.hpp>
#include <slab5/recover.hpp>
#include <slab5/slab5.hpp>

#include "lib/driver/disk_hints.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/in_child.hpp"
#include "tests/support/scratch_directory.hpp"

namespace slab5::test {
namespace {

class Posix : public testing::Test {
 protected:
  static constexpr uid_t kNobody = 65534;

  static Result<void> store(const std::string& path, int value) {
    SLAB5_TRY_ASSIGN(const File file, File::create(path, {.overwrite = true}));
    SLAB5_TRY(file.write("value", value));
    return file.close();
  }
  static int stored(const std::string& path) { return File::open(path).value().read<int>("value").value(); }
  static struct stat status_of(const std::string& path) {
    struct stat status {};
    ::stat(path.c_str(), &status);
    return status;
  }
  [[nodiscard]] std::ptrdiff_t file_count() const {
    return std::distance(std::filesystem::directory_iterator(directory_.path()), {});
  }
  static bool drop_root() { return ::geteuid() != 0 || (::setgid(kNobody) == 0 && ::setuid(kNobody) == 0); }

  void SetUp() override { ASSERT_OK(store(path_, 1)); }

  const ScratchDirectory directory_;
  const std::string path_ = directory_ / "f.h5";
};

TEST_F(Posix, ACrashBeforeTheFirstCommitLeavesTheOldFile) {
  ASSERT_TRUE(in_child([&] {
    const File file = File::create(path_, {.overwrite = true}).value();
    file.write("value", std::vector<int>(1000000, 2)).value();
    ::_exit(0);
    return false;
  }));
  EXPECT_EQ(stored(path_), 1);
  // Where a crash leaves the staged file behind, the next overwrite removes it.
  ASSERT_OK(store(path_, 3));
  EXPECT_EQ(file_count(), 1);
}

TEST_F(Posix, AFullDiskDoesNotCostTheOldFile) {
  std::vector<std::uint32_t> noise(400000);
  std::generate(noise.begin(), noise.end(), std::mt19937(1));
  const auto on_full_disk = [&](const std::function<bool(const File&)>& work) {
    return in_child([&] {
      const rlimit small{100000, 100000};
      std::signal(SIGXFSZ, SIG_IGN);
      ::setrlimit(RLIMIT_FSIZE, &small);
      const File file = File::create(path_, {.overwrite = true, .on_close_error = [](const Error&) {}}).value();
      return file.write("value", 2) && work(file);
    });
  };
  EXPECT_TRUE(on_full_disk([&](const File& file) { return !file.write("large", noise); }));
  EXPECT_EQ(stored(path_), 1);
  // A chunk that is not full waits in the cache, so only close() meets the limit.
  EXPECT_TRUE(on_full_disk([&](const File& file) {
    const DatasetOptions growing{.shape = {0}, .max_shape = {unlimited}, .chunks = {500000}};
    const bool is_appended = file.create_dataset<std::uint32_t>("large", growing).value().append(noise).has_value();
    return !is_appended || !file.close();
  }));
  EXPECT_EQ(stored(path_), 1);
  EXPECT_TRUE(on_full_disk([&](const File& file) { return !file.write("large", noise) && file.close(); }));
  EXPECT_EQ(stored(path_), 2);
}

/// A little room at the end may be reserved by writing zeros, which must hit nothing that is there.
TEST_F(Posix, ReservingRoomChangesNoByte) {
  const auto driver = sec2()->open(directory_ / "bytes", Access::create_new).value();
  std::vector<std::byte> expected(100, std::byte{7});
  ASSERT_OK(driver->write(0, expected));
  using Room = std::pair<std::size_t, std::size_t>;
  for (const auto& [offset, size] : {Room{0, 50}, {99, 101}, {200, 1000}, {5000, 1000}, {6000, 100000}}) {
    ASSERT_OK(driver->reserve(offset, size));
    expected.resize(std::max(expected.size(), offset + size));
    std::vector<std::byte> found(static_cast<std::size_t>(driver->size().value()));
    ASSERT_OK(driver->read(0, found));
    EXPECT_EQ(found, expected) << offset;
  }
}

TEST_F(Posix, OverwritingKeepsTheOwnerPermissionsAndSymbolicLinks) {
  ASSERT_EQ(::chmod(path_.c_str(), 0640), 0);
  const bool has_other_owner = ::chown(path_.c_str(), kNobody, kNobody) == 0;
  std::filesystem::create_directory(directory_ / "sub");
  std::filesystem::create_symlink("../f.h5", directory_ / "sub/link");
  ASSERT_OK(store(directory_ / "sub/link", 2));
  EXPECT_EQ(stored(path_), 2);
  EXPECT_TRUE(std::filesystem::is_symlink(directory_ / "sub/link"));
  EXPECT_EQ(status_of(path_).st_mode & 0777U, 0640U);
  EXPECT_EQ(status_of(path_).st_uid, has_other_owner ? kNobody : ::geteuid());
}

TEST_F(Posix, OtherHardLinksKeepTheOldContent) {
  std::filesystem::create_hard_link(path_, directory_ / "backup.h5");
  ASSERT_OK(store(path_, 2));
  EXPECT_EQ(stored(path_), 2);
  EXPECT_EQ(stored(directory_ / "backup.h5"), 1);
}

TEST_F(Posix, AFileThatCannotBeRenamedOverIsCopiedOver) {
  ASSERT_EQ(::chmod(path_.c_str(), 0666), 0);
  // A directory that takes no new file, and one in which a new file would get another owner.
  for (const mode_t mode : {0555U, 0777U}) {
    ASSERT_OK(store(path_, 1));
    const uid_t owner = status_of(path_).st_uid;
    ASSERT_EQ(::chmod(directory_.path().c_str(), mode), 0);
    EXPECT_TRUE(in_child([&] {
      ::setenv("TMPDIR", "/tmp", 1);
      if (!drop_root()) return false;
      const File file = File::create(path_, {.overwrite = true}).value();
      file.write("large", std::vector<int>(200000, 5)).value();
      const bool is_old = File::open(path_, {.locking = Locking::off}).value().read<int>("value").value() == 1;
      return is_old && file.flush() && file.write("value", 2) && file.close();
    }));
    ASSERT_EQ(::chmod(directory_.path().c_str(), 0700), 0);
    EXPECT_EQ(stored(path_), 2);
    EXPECT_EQ(File::open(path_).value().read<std::vector<int>>("large").value(), std::vector<int>(200000, 5));
    EXPECT_EQ(status_of(path_).st_uid, owner);
    EXPECT_EQ(file_count(), 1);
  }
}

TEST_F(Posix, AnInterruptedCopyOverAFileSaysWhereItsContentIs) {
  std::filesystem::copy_file(path_, path_ + ".slab5-partial0");
  std::filesystem::resize_file(path_, 0);
  EXPECT_ERROR(File::open(path_), ErrorCode::not_hdf5, "f.h5.slab5-partial0");
}

/// sec2, in a process that dies before a given step of replacing a set's members.
class DiesWhilePublishing final : public DriverFactory {
 public:
  explicit DiesWhilePublishing(int steps) : steps_(steps) {}

  Result<std::unique_ptr<Driver>> open(std::string_view path, Access access) const override {
    SLAB5_TRY_ASSIGN(auto file, sec2()->open(path, access));
    return std::make_unique<Member>(*this, std::move(file));
  }
  Result<void> remove(std::string_view path) const override { return step(), sec2()->remove(path); }

 private:
  class Member final : public Driver {
   public:
    Member(const DiesWhilePublishing& set, std::unique_ptr<Driver> file) : set_(set), file_(std::move(file)) {}

    Result<void> read(std::uint64_t at, std::span<std::byte> target) override { return file_->read(at, target); }
    Result<std::uint64_t> size() override { return file_->size(); }
    Result<void> write(std::uint64_t at, std::span<const std::byte> bytes) override { return file_->write(at, bytes); }
    Result<void> truncate(std::uint64_t size) override { return file_->truncate(size); }
    Result<bool> stage() override { return file_->stage(); }
    Result<void> prepare_to_publish(OldContent old) override { return set_.step(), file_->prepare_to_publish(old); }
    Result<void> publish() override { return set_.step(), file_->publish(); }

   private:
    const DiesWhilePublishing& set_;
    std::unique_ptr<Driver> file_;
  };

  void step() const {
    if (steps_-- == 0) ::_exit(0);
  }

  mutable int steps_;
};

TEST_F(Posix, ACrashWhileASetIsReplacedLeavesTheOldSetOrTheNew) {
  using Integers = std::vector<int>;
  using Set = DriverChoice (*)(DriverChoice members);
  const std::array<std::pair<const char*, Set>, 3> sets{{
      {"f%d", [](DriverChoice members) { return family({.member_size = 20000, .members = std::move(members)}); }},
      {"f", [](DriverChoice members) { return split({.members = std::move(members)}); }},
      {"f", [](DriverChoice members) { return multi({.members = std::move(members)}); }},
  }};
  const Integers old_values(12000, 1);
  for (const auto& set : sets) {
    for (const Integers& new_values : {Integers(6000, 2), Integers(20000, 3)}) {
      bool has_seen_new = false;
      // No set has more steps, so the last child ends as usual.
      for (int steps = 0; steps <= 12; ++steps) {
        const ScratchDirectory directory;
        const std::string path = directory / set.first;
        const auto replace = [&](const Integers& values, DriverChoice members) {
          const FileOptions options{.overwrite = true, .driver = set.second(std::move(members))};
          const File file = File::create(path, options).value();
          return file.write("values", values) && file.close();
        };
        ASSERT_TRUE(replace(old_values, sec2()));
        ASSERT_TRUE(in_child([&] { return replace(new_values, std::make_shared<DiesWhilePublishing>(steps)); }));

        const Integers found = File::open(path).value().read<Integers>("values").value();
        has_seen_new = has_seen_new || found == new_values;
        ASSERT_EQ(found, has_seen_new ? new_values : old_values) << steps;
        ASSERT_OK(File::open(path, {.mode = Mode::read_write}).value().write("later", 1));
        EXPECT_EQ(File::open(path).value().read<Integers>("values").value(), found) << steps;
        for (const auto& entry : std::filesystem::directory_iterator(directory.path())) {
          EXPECT_FALSE(has_seen_new && entry.path().extension() == ".slab5-partial0") << steps;
        }
      }
      EXPECT_TRUE(has_seen_new);
    }
  }
}

TEST_F(Posix, ALongNameCanBeOverwritten) {
  const std::string path = directory_ / std::string(255, 'n');
  ASSERT_OK(store(path, 1));
  ASSERT_OK(store(path, 2));
  EXPECT_EQ(stored(path), 2);
}

TEST_F(Posix, AWriterWhoseFileIsReplacedBeforeItsLockOpensAgain) {
  struct Interrupted final : DriverFactory {
    mutable int opened = 0;
    Result<std::unique_ptr<Driver>> open(std::string_view path, Access access) const override {
      auto driver = sec2()->open(path, access);
      if (opened++ == 0) SLAB5_TRY(store(std::string(path), 2));
      return driver;
    }
  };
  for (const Mode mode : {Mode::read_only, Mode::read_write}) {
    ASSERT_OK(store(path_, 1));
    const File file = File::open(path_, {.mode = mode, .driver = std::make_shared<Interrupted>()}).value();
    EXPECT_EQ(file.read<int>("value").value(), 2);
  }
}

TEST_F(Posix, RenamingTheDirectoryLosesNothing) {
  const std::vector<int> values(5000, 3);
  const std::string before = directory_ / "before";
  std::filesystem::create_directory(before);
  ASSERT_OK(store(before + "/edited", 1));
  ASSERT_OK(store(before + "/replaced", 1));
  const std::array files{File::open(before + "/edited", {.mode = Mode::read_write}).value(),
                         File::create(before + "/replaced", {.overwrite = true}).value(),
                         File::create(before + "/part%d", {.driver = family({.member_size = 4096})}).value(),
                         File::create(before + "/split", {.driver = split()}).value()};
  std::filesystem::rename(before, directory_ / "after");
  std::filesystem::create_directory(before);
  for (const File& file : files) {
    ASSERT_OK(file.write("values", values));
    ASSERT_OK(file.flush());
    ASSERT_OK(file.close());
  }
  for (const char* name : {"after/edited", "after/replaced", "after/part%d", "after/split"}) {
    EXPECT_EQ(File::open(directory_ / name).value().read<std::vector<int>>("values").value(), values) << name;
  }
  EXPECT_TRUE(std::filesystem::is_empty(before));
}

TEST_F(Posix, NoFileTakesAStandardDescriptor) {
  EXPECT_TRUE(in_child([&] {
    for (const int stream : {0, 1, 2}) ::close(stream);
    const std::array files{File::create(path_, {.overwrite = true, .driver = stdio()}).value(),
                           File::create(directory_ / "part%d", {.driver = family()}).value(),
                           File::open(path_, {.locking = Locking::off}).value()};
    return files[0].flush() && ::fcntl(0, F_GETFD) < 0 && ::fcntl(1, F_GETFD) < 0 && ::fcntl(2, F_GETFD) < 0;
  }));
}

TEST_F(Posix, APipeIsRefusedAtOnce) {
  ASSERT_EQ(::mkfifo((directory_ / "pipe").c_str(), 0600), 0);
  EXPECT_ERROR(File::open(directory_ / "pipe"), ErrorCode::io);
  EXPECT_ERROR(File::create(directory_ / "pipe", {.overwrite = true}), ErrorCode::io);
}

TEST_F(Posix, AForkedChildKeepsAReadersLockUntilItRunsAProgram) {
  const File reader = File::open(path_).value();
  std::array<int, 2> pipe{};
  ASSERT_EQ(::pipe(pipe.data()), 0);
  const pid_t child = ::fork();
  if (child == 0) {
    char go = 0;
    if (::read(pipe[0], &go, 1) == 1) ::execlp("true", "true", nullptr);
    ::_exit(0);
  }
  ASSERT_OK(reader.close());
  EXPECT_ERROR(File::open(path_, {.mode = Mode::read_write}), ErrorCode::locked);
  ASSERT_EQ(::write(pipe[1], "x", 1), 1);
  ::waitpid(child, nullptr, 0);
  EXPECT_OK(File::open(path_, {.mode = Mode::read_write}));
  for (const int end : pipe) ::close(end);
}

TEST_F(Posix, AReadersLockEndsWithItsCloseThoughItsDescriptorLives) {
  // A process that is being spawned has such a copy until it runs its program.
  const int next = ::open(path_.c_str(), O_RDONLY);
  ::close(next);
  const File reader = File::open(path_).value();
  const int copy = ::dup(next);
  ASSERT_GE(copy, 0);
  ASSERT_OK(reader.close());
  EXPECT_OK(File::open(path_, {.mode = Mode::read_write}));
  ::close(copy);
}

#ifdef __linux__

TEST_F(Posix, OverwritingKeepsExtendedAttributes) {
  if (::setxattr(path_.c_str(), "user.note", "kept", 4, 0) != 0) GTEST_SKIP() << "the file system has none";
  ASSERT_OK(store(path_, 2));
  std::string note(4, '?');
  ::getxattr(path_.c_str(), "user.note", note.data(), note.size());
  EXPECT_EQ(note, "kept");
}

TEST_F(Posix, AFileWithNoNameCanBeOverwrittenThroughItsDescriptor) {
  const int descriptor = ::open(path_.c_str(), O_RDWR);
  ASSERT_EQ(::unlink(path_.c_str()), 0);
  const std::string path = "/proc/self/fd/" + std::to_string(descriptor);
  EXPECT_OK(store(path, 2));
  EXPECT_EQ(stored(path), 2);
  ::close(descriptor);
}

TEST_F(Posix, RecoverLeavesAFileToAWriterWithoutALock) {
  const int reader = ::open(path_.c_str(), O_RDONLY);
  const bool has_leases = ::fcntl(reader, F_SETLEASE, F_RDLCK) == 0;
  ::close(reader);
  if (!has_leases) GTEST_SKIP() << "the file system has no leases";
  const int writer = ::open(path_.c_str(), O_WRONLY | O_APPEND);
  ASSERT_EQ(::write(writer, "unflushed", 9), 9);
  const off_t size = status_of(path_).st_size;
  EXPECT_ERROR(recover(path_), ErrorCode::locked, "open for writing");
  EXPECT_EQ(status_of(path_).st_size, size);
  ::close(writer);
  ASSERT_OK(recover(path_));
  EXPECT_EQ(status_of(path_).st_size, size - 9);
}

#ifdef RWF_NOWAIT
// The second file is in a tmpfs, which lists no extents.
TEST_F(Posix, OnlyBytesThatHaveRoomCountAsBeforeAHole) {
  constexpr off_t kPart = 1 << 20;
  const std::string bytes(kPart, 'x');
  for (const int file : {::open((directory_ / "holes").c_str(), O_RDWR | O_CREAT, 0600), ::memfd_create("holes", 0)}) {
    const auto fill = [&](off_t part) { return ::pwrite(file, bytes.data(), kPart, part * kPart) == kPart; };
    ASSERT_TRUE(fill(0) && fill(2));
    EXPECT_LE(internal::bytes_before_hole(file, 100), kPart - 100U);
    EXPECT_EQ(internal::bytes_before_hole(file, kPart + 100), 0U);
    ASSERT_TRUE(fill(1));
    ASSERT_EQ(::posix_fallocate(file, 3 * kPart, kPart), 0);
    EXPECT_EQ(internal::bytes_before_hole(file, 100), 4 * kPart - 100U);
    EXPECT_EQ(internal::bytes_before_hole(file, 5 * kPart), 0U);
    ::close(file);
  }
}
#endif

TEST_F(Posix, ALeaseDelaysAnOpenAndDoesNotFailIt) {
  EXPECT_TRUE(in_child([&] {
    static const int leased = ::open(path_.c_str(), O_RDONLY);
    std::signal(SIGIO, [](int) { ::fcntl(leased, F_SETLEASE, F_UNLCK); });
    ::fcntl(leased, F_SETLEASE, F_RDLCK);
    return in_child([&] { return File::open(path_, {.mode = Mode::read_write}).has_value(); });
  }));
}

#endif

}  // namespace
}  // namespace slab5::test
