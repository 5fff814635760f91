// All that the library asks of the operating system. Paths are UTF-8.
#pragma once

#include <cstdio>
#include <optional>
#include <slab5/driver.hpp>
#include <string>

#include "format/base/bytes.hpp"
#include "format/base/feature.hpp"

namespace slab5::internal {

/// Code that leads to other files tests this first, so that the linker can drop the rest of it.
inline constexpr bool kHasFileSystem = SLAB5_FILE_SYSTEM != 0;
/// Whether one file can lead to others by their names.
inline constexpr bool kHasLinkedFiles = kHasFileSystem && kHas<Feature::other_files>;
[[gnu::cold]] inline Error no_file_system() { return {ErrorCode::unsupported, "needs a build with a file system"}; }

constexpr bool creates(Access access) { return access == Access::create_new || access == Access::open_or_create; }

/// Absolute, with '/' between its parts and no symbolic link, "." or "..". ErrorCode::not_found if nothing is there.
Result<std::string> canonical_path(std::string_view path);
Result<std::string> working_directory();
/// After following symbolic links.
bool is_regular_file(std::string_view path);
/// The same, but false for a symbolic link, and where the system cannot tell that at once.
bool is_plain_file(std::string_view path);
/// Whether anything has this name, even a symbolic link that leads nowhere.
bool name_exists(std::string_view path);
std::optional<std::string> environment_variable(const char* name);
/// How many files the process may have open.
std::size_t descriptor_limit();
void sleep_microseconds(std::uint32_t count);
/// Writes "slab5: `message`" as one line to standard error, if the system has such a thing.
void print_warning(std::string_view message);

/// An open directory. It stays the same one when it is renamed, or when the working directory changes.
class Directory;
Result<std::shared_ptr<const Directory>> open_directory(std::string_view path);

/// A path, and the directory that it counts from if it is relative. Null is the working directory.
struct Location {
  std::string_view path;
  std::shared_ptr<const Directory> base{};
};

/// A file that is not there is no error.
Result<void> remove_file(const Location& location);

/// An open file of the operating system. Calls that Driver has too mean the same here. Errors do not name the path.
class NativeFile {
 public:
  NativeFile() = default;
  NativeFile(const NativeFile&) = delete;
  NativeFile& operator=(const NativeFile&) = delete;
  virtual ~NativeFile() = default;

  /// Returns the number of bytes read, which is less than the target's size only at the end of the file.
  virtual Result<std::size_t> read(std::uint64_t offset, MutableBytes target) = 0;
  virtual Result<std::uint64_t> size() = 0;
  virtual Result<void> lock(Lock kind) = 0;
  [[nodiscard]] virtual std::string identity() const = 0;
  /// A C stream on the same open file. The caller closes it.
  virtual Result<std::FILE*> open_stream() = 0;
  [[nodiscard]] virtual int descriptor() const { return -1; }

#if SLAB5_WRITE
  virtual Result<void> write(std::uint64_t offset, Bytes bytes) = 0;
  virtual Result<void> truncate(std::uint64_t size) = 0;
  /// Makes the disk set room aside for a range, and the file reach its end. False if the system cannot do that.
  virtual Result<bool> reserve(std::uint64_t /*offset*/, std::uint64_t /*size*/) { return false; }
  virtual Result<void> sync() = 0;
  virtual void start_sync() {}
  [[nodiscard]] virtual bool writes_pages_whole() const { return false; }
  /// Whether one question to the system shows that the file has a name, and at least that size.
  [[nodiscard]] virtual bool is_known_to_reach(std::uint64_t /*size*/) const { return false; }
  /// Whether the file has lost its last name since it was opened for writing.
  virtual bool was_deleted() = 0;

  /// Makes a staged file to replace this one. Null if this one is a device or has no name.
  virtual Result<std::unique_ptr<NativeFile>> stage_replacement() = 0;

  // The rest is for a staged file: one that has a temporary name or none, and is deleted when it is closed.

  /// Copies the owner, permissions and extended attributes of `old`. False if the system has refused any of them.
  virtual bool inherit_attributes(NativeFile& old) = 0;
  /// Copies the times of last access and modification, where the system allows it.
  virtual void inherit_times(NativeFile& old) = 0;
  /// Takes the name that it was staged for in one step, and is an ordinary file from then on. ErrorCode::exists if
  /// any file but `old`, which may be null, has the name. False if the system does not let a rename replace `old`.
  virtual Result<bool> take_name(NativeFile* old) = 0;
  /// Takes that name from `old`, and leaves it free. False if the system does not allow that.
  virtual bool free_name(NativeFile& /*old*/) { return false; }
  /// Whether the file outlives its close, under a temporary name. Returns that name.
  virtual Result<std::string> set_kept(bool is_kept) = 0;
#endif
};

Result<std::unique_ptr<NativeFile>> open_native_file(const Location& location, Access access);
#if SLAB5_WRITE
/// Makes a staged file for a name that no file has yet.
Result<std::unique_ptr<NativeFile>> stage_new_file(std::string_view path);
/// Replaces a file that has the new name, in the same directory.
Result<void> rename_durably(std::string_view from, std::string_view to);
/// Whether any process has the file open for writing, with or without a lock. False where the system does not tell.
bool is_open_for_writing(std::string_view path);
#endif

/// fseek with 64 bits.
Result<void> seek_stream(std::FILE* stream, std::uint64_t offset);

/// The sec2 driver. Its errors do not name the path.
Result<std::unique_ptr<Driver>> open_system_file(std::string_view path, Access access);

}  // namespace slab5::internal
