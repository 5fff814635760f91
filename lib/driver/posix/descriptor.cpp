#include "lib/driver/posix/descriptor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "lib/driver/errno_error.hpp"
#include "lib/driver/path.hpp"

#ifdef __linux__
#include <linux/magic.h>
#include <sys/vfs.h>
#endif

namespace slab5::internal {
namespace {

constexpr int kStandardStreams = 3;
constexpr std::size_t kLongestSystemPath = 4096;

// A directory may take files that it will not list.
#if defined(O_PATH)
constexpr int kOnlySearch = O_PATH;
#elif defined(O_SEARCH)
constexpr int kOnlySearch = O_SEARCH;
#else
constexpr int kOnlySearch = O_RDONLY;
#endif

/// Fills the numbers of the standard streams that are closed, with descriptors that cannot be written.
std::array<Descriptor, kStandardStreams> occupy_standard_streams() {
  std::array<pollfd, kStandardStreams> streams{{{STDIN_FILENO, 0, 0}, {STDOUT_FILENO, 0, 0}, {STDERR_FILENO, 0, 0}}};
  std::array<Descriptor, kStandardStreams> occupied;
  if (::poll(streams.data(), streams.size(), 0) <= 0) return occupied;
  for (std::size_t index = 0; index < streams.size(); ++index) {
    if ((streams[index].revents & POLLNVAL) != 0) occupied[index] = Descriptor(::open("/", kOnlySearch | O_CLOEXEC));
  }
  return occupied;
}

std::shared_ptr<const Directory> open_directory_at(const Location& location) {
  Descriptor directory =
      open_descriptor(Directory::descriptor_of(location.base), system_name(location.path), kOnlySearch | O_DIRECTORY);
  return directory ? std::make_shared<Directory>(std::move(directory)) : nullptr;
}

/// Empty unless the path names a symbolic link.
std::string link_target(int directory, const std::string& path) {
  std::string target(kLongestSystemPath, '\0');
  const ssize_t size = ::readlinkat(directory, path.c_str(), target.data(), target.size());
  target.resize(size > 0 ? static_cast<std::size_t>(size) : 0);
  return target;
}

/// Empty if the system does not tell.
std::string present_path(int descriptor) {
#ifdef F_GETPATH
  std::array<char, kLongestSystemPath> path{};
  return ::fcntl(descriptor, F_GETPATH, path.data()) == 0 ? path.data() : "";
#else
  return link_target(AT_FDCWD, path_of_descriptor(descriptor));
#endif
}

std::optional<DirectoryEntry> follow_to_file(const Location& location, int descriptor) {
  constexpr int kMostLinks = 40;
  std::optional<DirectoryEntry> entry = DirectoryEntry::at(location);
  for (int links = 0; entry && links < kMostLinks; ++links) {
    const std::string target = link_target(entry->parent(), entry->name);
    if (target.empty()) return leads_to(entry->parent(), entry->name, descriptor) ? entry : std::nullopt;
    entry = DirectoryEntry::at({target, entry->directory});
  }
  return std::nullopt;
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ < 0) return;
  const int reason = errno;
  ::close(number_);
  errno = reason;
}

int Directory::descriptor_of(const std::shared_ptr<const Directory>& directory) {
  return directory != nullptr ? directory->descriptor_.get() : AT_FDCWD;
}

Result<std::shared_ptr<const Directory>> open_directory(std::string_view path) {
  std::shared_ptr<const Directory> directory = open_directory_at({path});
  if (directory == nullptr) return errno_error("open its directory");
  return directory;
}

std::string system_name(std::string_view path) {
  return path.find('\0') == std::string_view::npos ? std::string(path) : std::string();
}

Descriptor open_descriptor(int directory, const std::string& path, int flags, mode_t mode) {
  // Moving the file to another number afterwards would leave a moment in which another thread could print into it.
  std::array<Descriptor, kStandardStreams> occupied;
  if ((flags & O_RDWR) != 0) occupied = occupy_standard_streams();
  Descriptor file(uninterrupted([&] { return ::openat(directory, path.c_str(), flags | O_CLOEXEC | O_NOCTTY, mode); }));
  return file && file.get() < kStandardStreams ? duplicate_descriptor(file.get()) : std::move(file);
}

Descriptor duplicate_descriptor(int descriptor) {
  return Descriptor(::fcntl(descriptor, F_DUPFD_CLOEXEC, kStandardStreams));
}

int sync_descriptor(int descriptor) {
#ifdef F_FULLFSYNC
  // On macOS fsync stops at the drive's cache, but it is all that network volumes and some others offer.
  if (uninterrupted([&] { return ::fcntl(descriptor, F_FULLFSYNC); }) == 0) return 0;
  const bool has_lost_data = errno == EIO || errno == ENOSPC || errno == EDQUOT;
  return has_lost_data ? -1 : uninterrupted([&] { return ::fsync(descriptor); });
#else
  return uninterrupted([&] { return ::fdatasync(descriptor); });
#endif
}

#ifdef __linux__

namespace {

bool is_on_any_of(int descriptor, std::initializer_list<std::uint32_t> file_systems) {
  struct statfs volume {};
  return ::fstatfs(descriptor, &volume) == 0 &&
         std::find(file_systems.begin(), file_systems.end(), static_cast<std::uint32_t>(volume.f_type)) !=
             file_systems.end();
}

}  // namespace

bool fsync_covers_name(int descriptor) {
  return is_on_any_of(descriptor, {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, TMPFS_MAGIC});
}

bool write_reserves_room(int descriptor) { return is_on_any_of(descriptor, {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC}); }

bool is_on_network(int descriptor) {
  // Linux's headers have these two only since 5.17.
  constexpr std::uint32_t kCifs = 0xFF534D42;
  constexpr std::uint32_t kSmb2 = 0xFE534D42;
  return is_on_any_of(descriptor, {NFS_SUPER_MAGIC, kCifs, kSmb2});
}

#else

bool fsync_covers_name(int /*descriptor*/) { return false; }
bool write_reserves_room(int /*descriptor*/) { return false; }
bool is_on_network(int /*descriptor*/) { return false; }

#endif

std::string path_of_descriptor(int descriptor) { return join({"/proc/self/fd/", descriptor}); }

bool leads_to(int directory, const std::string& path, int descriptor) {
  struct stat named {};
  struct stat opened {};
  if (::fstatat(directory, path.c_str(), &named, 0) != 0 || ::fstat(descriptor, &opened) != 0) return false;
  // The devices are not compared, since /dev/fd and layered file systems report different ones for the same file.
  errno = EEXIST;
  return named.st_ino == opened.st_ino;
}

std::optional<DirectoryEntry> DirectoryEntry::at(const Location& location) {
  const std::string_view name = last_component(location.path);
  if (location.base != nullptr && name == location.path) return DirectoryEntry{location.base, system_name(name)};
  std::shared_ptr<const Directory> directory = open_directory_at({directory_of(location.path), location.base});
  if (directory == nullptr) return std::nullopt;
  return DirectoryEntry{std::move(directory), system_name(name)};
}

std::optional<DirectoryEntry> DirectoryEntry::of(int descriptor, const Location& opened_as) {
  if (std::optional<DirectoryEntry> entry = follow_to_file(opened_as, descriptor)) return entry;
  const std::string path = present_path(descriptor);
  return path.empty() ? std::nullopt : follow_to_file({path}, descriptor);
}

Result<void> sync_name(const std::optional<DirectoryEntry>& entry, [[maybe_unused]] int descriptor) {
  const Descriptor readable = entry ? open_descriptor(entry->parent(), ".", O_RDONLY) : Descriptor();
  if (!readable && (errno == EMFILE || errno == ENFILE)) {
    // Syncing everything is slow, but it needs no descriptor, and a commit should not fail for want of one.
#ifdef __linux__
    return ::syncfs(descriptor) == 0 ? Result<void>() : errno_error("sync its directory");
#else
    return ::sync(), Result<void>();
#endif
  }
  if (!readable) return !entry || errno == EACCES ? Result<void>() : errno_error("open its directory");
  // Some file systems have nothing to sync in a directory, and say so.
  if (uninterrupted([&] { return ::fsync(readable.get()); }) == 0 || errno == EINVAL || errno == ENOTSUP) return {};
  return errno_error("sync its directory");
}

}  // namespace slab5::internal
