// The operating system's files, through POSIX.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <limits>

#include "format/base/arithmetic.hpp"
#include "format/base/bytes.hpp"
#include "lib/driver/errno_error.hpp"
#include "lib/driver/path.hpp"

namespace slab5::internal {
namespace {

static_assert(sizeof(off_t) == sizeof(std::uint64_t), "build with -D_FILE_OFFSET_BITS=64");

constexpr std::uint64_t kLargestOffset = std::numeric_limits<off_t>::max();
/// Some systems refuse a transfer of 2 GiB or more.
constexpr std::size_t kLargestTransfer = 1024 * kMiB;

/// A NUL would end the name early, so that another file is meant. No file has the empty name.
std::string system_name(std::string_view path) {
  return path.find('\0') == std::string_view::npos ? std::string(path) : std::string();
}

template <class Call>
auto uninterrupted(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

#if SLAB5_WRITE
int sync_descriptor(int descriptor) {
#ifdef F_FULLFSYNC
  return ::fcntl(descriptor, F_FULLFSYNC);  // On macOS fsync stops at the drive's cache.
#else
  return ::fdatasync(descriptor);
#endif
}
#endif

Result<void> sync_directory_of(std::string_view path) {
  const int directory = ::open(system_name(directory_of(path)).c_str(), O_RDONLY | O_CLOEXEC);
  // A directory may take files that it will not list, and some file systems have nothing to sync in one.
  if (directory < 0) return errno == EACCES ? Result<void>() : errno_error("open its directory");
  Result<void> result = ::fsync(directory) == 0 || errno == EINVAL ? Result<void>() : errno_error("sync its directory");
  ::close(directory);
  return result;
}

class PosixFile final : public Driver {
 public:
  PosixFile(int descriptor, std::string unsynced_path)
      : descriptor_(descriptor), unsynced_path_(std::move(unsynced_path)) {}
  PosixFile(const PosixFile&) = delete;
  PosixFile& operator=(const PosixFile&) = delete;
  ~PosixFile() override {
    // A child process shares the lock. It must neither keep a writer's alive, nor end it when it closes its copy.
    if (writer_ != 0 && writer_ == ::getpid()) ::flock(descriptor_, LOCK_UN);
    ::close(descriptor_);
  }

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] bool reads_concurrently() const override { return true; }

  Result<void> read(std::uint64_t offset, MutableBytes target) override {
    while (!target.empty() && offset < kLargestOffset) {
      const auto wanted =
          static_cast<std::size_t>(std::min<std::uint64_t>({target.size(), kLargestTransfer, kLargestOffset - offset}));
      const ssize_t count =
          uninterrupted([&] { return ::pread(descriptor_, target.data(), wanted, static_cast<off_t>(offset)); });
      if (count < 0) return errno_error("read");
      if (count == 0) break;
      offset += static_cast<std::size_t>(count);
      target = target.subspan(static_cast<std::size_t>(count));
    }
    std::fill(target.begin(), target.end(), std::byte{0});
    return {};
  }

  Result<std::uint64_t> size() override {
    const off_t end = ::lseek(descriptor_, 0, SEEK_END);
    if (end < 0) return errno_error("find its size");
    return static_cast<std::uint64_t>(end);
  }

  Result<void> lock(Lock kind) override {
    if (kind == Lock::exclusive) writer_ = ::getpid();
    const int operation = kind == Lock::none ? LOCK_UN : kind == Lock::shared ? LOCK_SH : LOCK_EX;
    if (uninterrupted([&] { return ::flock(descriptor_, operation | LOCK_NB); }) == 0) return {};
    if (errno == EWOULDBLOCK) return lock_refusal(kind);
    return Error(ErrorCode::unsupported, errno_error("lock it").message());
  }

#if SLAB5_WRITE
  Result<void> write(std::uint64_t offset, Bytes bytes) override {
    if (!fits_within(offset, bytes.size(), kLargestOffset)) return errno = EFBIG, errno_error("write");
    reserve(offset, bytes.size());
    while (!bytes.empty()) {
      const std::size_t wanted = std::min(bytes.size(), kLargestTransfer);
      const ssize_t count =
          uninterrupted([&] { return ::pwrite(descriptor_, bytes.data(), wanted, static_cast<off_t>(offset)); });
      if (count == 0) errno = ENOSPC;
      if (count <= 0) return errno_error("write");
      offset += static_cast<std::size_t>(count);
      bytes = bytes.subspan(static_cast<std::size_t>(count));
    }
    return {};
  }

  Result<void> truncate(std::uint64_t size) override {
    if (size > kLargestOffset) return errno = EFBIG, errno_error("set its size");
    if (uninterrupted([&] { return ::ftruncate(descriptor_, static_cast<off_t>(size)); }) == 0) return {};
    return errno_error("set its size");
  }

  Result<void> sync() override {
    if (sync_descriptor(descriptor_) != 0) return errno_error("sync");
    if (!unsynced_path_.empty()) SLAB5_TRY(sync_directory_of(unsynced_path_));
    unsynced_path_.clear();
    return {};
  }

#ifdef __linux__
  void start_sync() override { ::sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE); }
#endif

 private:
  /// Allocating a large range at once is faster than page by page. Smaller ones, with other writes between them, would
  /// scatter the file over many extents. If it fails, the write tells why.
  void reserve([[maybe_unused]] std::uint64_t offset, [[maybe_unused]] std::size_t size) const {
#ifdef __linux__
    constexpr std::size_t kWorthReserving = kMiB;
    if (size >= kWorthReserving) ::fallocate(descriptor_, 0, static_cast<off_t>(offset), static_cast<off_t>(size));
#endif
  }
#endif

 private:
  int descriptor_;
  pid_t writer_ = 0;
  /// Until the first sync. An existing file's name may be as new as its creator's last close.
  std::string unsynced_path_;
};

Result<std::unique_ptr<PosixFile>> open_posix_file(std::string_view path, Access access) {
  constexpr mode_t kEveryoneMayWrite = 0666;
  // O_NONBLOCK does nothing to a file, but opening a pipe would wait without it.
  const int flags = O_CLOEXEC | O_NONBLOCK | (access == Access::read ? O_RDONLY : O_RDWR) |
                    (creates(access) ? O_CREAT : 0) | (access == Access::create_new ? O_EXCL : 0);
  std::string unsynced_path;
  if (access != Access::read) {
    SLAB5_TRY_ASSIGN(unsynced_path, absolute_path(path));
  }
  const int descriptor = uninterrupted([&] { return ::open(system_name(path).c_str(), flags, kEveryoneMayWrite); });
  if (descriptor < 0) return errno_error(creates(access) ? "create it" : "open it");
  return std::make_unique<PosixFile>(descriptor, std::move(unsynced_path));
}

Result<std::string> take_c_string(char* text, const char* action) {
  if (text == nullptr) return errno_error(action);
  std::string copy(text);
  std::free(text);
  return copy;
}

}  // namespace

Result<std::string> canonical_path(std::string_view path) {
  return take_c_string(::realpath(system_name(path).c_str(), nullptr), "find it");
}

Result<std::string> working_directory() { return take_c_string(::getcwd(nullptr, 0), "find the working directory"); }

bool is_regular_file(std::string_view path) {
  struct stat status {};
  return ::stat(system_name(path).c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

bool name_exists(std::string_view path) {
  struct stat status {};
  return ::lstat(system_name(path).c_str(), &status) == 0;
}

std::optional<std::string> environment_variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

Result<void> replace_file(std::string_view from, std::string_view to) {
  if (::rename(system_name(from).c_str(), system_name(to).c_str()) != 0) return errno_error("rename it");
  return sync_directory_of(to);
}

Result<void> copy_permissions(std::string_view from, std::string_view to) {
  struct stat status {};
  const bool done = ::stat(system_name(from).c_str(), &status) == 0 &&
                    ::chmod(system_name(to).c_str(), status.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO)) == 0;
  // A file system without owners, such as FAT, refuses.
  return done || errno == EPERM ? Result<void>() : errno_error("keep its permissions");
}

Result<void> remove_file(std::string_view path) {
  return ::unlink(system_name(path).c_str()) == 0 || errno == ENOENT ? Result<void>() : errno_error("remove it");
}

void sleep_microseconds(std::uint32_t count) {
  constexpr std::uint32_t kPerSecond = 1000000;
  const timespec duration{static_cast<time_t>(count / kPerSecond), static_cast<long>(count % kPerSecond) * 1000};
  ::nanosleep(&duration, nullptr);
}

Result<std::unique_ptr<Driver>> open_system_file(std::string_view path, Access access) {
  SLAB5_TRY_ASSIGN(std::unique_ptr<Driver> file, open_posix_file(path, access));
  return file;
}

Result<SystemStream> open_system_stream(std::string_view path, Access access) {
  SLAB5_TRY_ASSIGN(auto file, open_posix_file(path, access));
  const int copy = ::fcntl(file->descriptor(), F_DUPFD_CLOEXEC, 0);
  std::FILE* const stream = copy < 0 ? nullptr : ::fdopen(copy, access == Access::read ? "rb" : "r+b");
  if (stream != nullptr) return SystemStream{stream, std::move(file)};
  Error error = errno_error("open it");
  ::close(copy);
  return error;
}

Result<void> seek_stream(std::FILE* stream, std::uint64_t offset) {
  return ::fseeko(stream, static_cast<off_t>(offset), SEEK_SET) == 0 ? Result<void>() : errno_error("seek");
}

}  // namespace slab5::internal
