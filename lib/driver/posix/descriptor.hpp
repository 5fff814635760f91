// File descriptors, and the names that lead to them.
#pragma once

#include <sys/stat.h>

#include <cerrno>
#include <utility>

#include "lib/driver/system.hpp"

namespace slab5::internal {

/// Owns a file descriptor, or none. Closing one leaves errno as it is.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  [[nodiscard]] int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

class Directory {
 public:
  explicit Directory(Descriptor descriptor) : descriptor_(std::move(descriptor)) {}

  /// For the *at() calls. Null is the working directory.
  static int descriptor_of(const std::shared_ptr<const Directory>& directory);

 private:
  Descriptor descriptor_;
};

/// Repeats a system call that a signal interrupts.
template <class Call>
auto uninterrupted(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

/// A NUL would end the name early, so that another file is meant. Such a path becomes empty, and so names no file.
std::string system_name(std::string_view path);

/// openat() with O_CLOEXEC, which never gives the number of a standard stream. On failure errno says why.
Descriptor open_descriptor(int directory, const std::string& path, int flags, mode_t mode = 0);
/// dup(), with the same two promises.
Descriptor duplicate_descriptor(int descriptor);
/// Returns 0 once the file's content is on the disk, and not only in the drive's cache.
int sync_descriptor(int descriptor);
/// POSIX makes a name durable only through its directory, but ext4, XFS and Btrfs do it with the fsync of its file.
bool fsync_covers_name(int descriptor);
/// Whether a write sets room aside at once, and that room serves for all later writes there: on ext4 and XFS.
bool write_reserves_room(int descriptor);
/// Whether Linux has the file on NFS or SMB.
bool is_on_network(int descriptor);
/// A path that leads to an open file on Linux, if /proc is mounted.
std::string path_of_descriptor(int descriptor);

/// Whether `path` leads to the open file. If not, errno is ENOENT where nothing has the name, EEXIST where another
/// file has it, and else the reason why that cannot be told.
bool leads_to(int directory, const std::string& path, int descriptor);

/// One name in one directory.
struct DirectoryEntry {
  std::shared_ptr<const Directory> directory;
  std::string name;

  /// The entry for the last component of a path, which need not exist. Empty if the directory cannot be opened.
  static std::optional<DirectoryEntry> at(const Location& location);
  /// The entry of an open file, after following symbolic links. If `opened_as` no longer leads there, as after a
  /// directory was renamed, the system is asked. Empty if it cannot be found.
  static std::optional<DirectoryEntry> of(int descriptor, const Location& opened_as);

  [[nodiscard]] int parent() const { return Directory::descriptor_of(directory); }
};

/// Makes the name of an open file survive a power cut. `entry` is the result of DirectoryEntry::of(), with its errno.
Result<void> sync_name(const std::optional<DirectoryEntry>& entry, int descriptor);

}  // namespace slab5::internal
