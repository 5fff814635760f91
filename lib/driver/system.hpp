// All that the library asks of the operating system. Each system_*.cpp implements the whole of it. Paths are UTF-8.
#pragma once

#include <cstdio>
#include <optional>
#include <slab5/driver.hpp>
#include <string>

namespace slab5::internal {

/// Without one, what leads to other files tests this at its entrance, so that the linker drops the rest of it.
inline constexpr bool kHasFileSystem = SLAB5_FILE_SYSTEM != 0;
[[gnu::cold]] inline Error no_file_system() { return {ErrorCode::unsupported, "needs a build with a file system"}; }

constexpr bool creates(Access access) { return access == Access::create_new || access == Access::open_or_create; }

/// Absolute, with '/' between its parts and no symbolic link, "." or "..". ErrorCode::not_found if nothing is there.
Result<std::string> canonical_path(std::string_view path);
Result<std::string> working_directory();
/// After following symbolic links.
bool is_regular_file(std::string_view path);
/// Whether anything has this name, be it a symbolic link that leads nowhere.
bool name_exists(std::string_view path);
std::optional<std::string> environment_variable(const char* name);

/// Renames in one step, over any file at `to`, and returns once the new name would survive a power cut.
/// Windows promises neither if the file at `to` is open.
Result<void> replace_file(std::string_view from, std::string_view to);
/// On Windows a new file has those of its directory, and keeps them.
Result<void> copy_permissions(std::string_view from, std::string_view to);
/// A file that is not there is no error.
Result<void> remove_file(std::string_view path);

void sleep_microseconds(std::uint32_t count);

/// The sec2 driver. Its errors do not name the path.
Result<std::unique_ptr<Driver>> open_system_file(std::string_view path, Access access);

/// A C stream, and a driver on the same open file for what streams cannot do.
struct SystemStream {
  std::FILE* stream = nullptr;
  std::unique_ptr<Driver> file;
};
/// The caller closes the stream.
Result<SystemStream> open_system_stream(std::string_view path, Access access);
/// fseek with 64 bits.
Result<void> seek_stream(std::FILE* stream, std::uint64_t offset);

}  // namespace slab5::internal
