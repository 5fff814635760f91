// Paths, the environment and the clock, through POSIX.
#include "lib/driver/system.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "lib/driver/errno_error.hpp"
#include "lib/driver/path.hpp"
#include "lib/driver/posix/descriptor.hpp"

namespace slab5::internal {
namespace {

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

bool is_plain_file(std::string_view path) {
  struct stat status {};
  return ::lstat(system_name(path).c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

bool name_exists(std::string_view path) {
  struct stat status {};
  return ::lstat(system_name(path).c_str(), &status) == 0;
}

std::optional<std::string> environment_variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

std::size_t descriptor_limit() {
  const long limit = ::sysconf(_SC_OPEN_MAX);
  return limit < 0 ? SIZE_MAX : static_cast<std::size_t>(limit);
}

void sleep_microseconds(std::uint32_t count) {
  constexpr std::uint32_t kPerSecond = 1000000;
  const timespec duration{static_cast<time_t>(count / kPerSecond), static_cast<long>(count % kPerSecond) * 1000};
  ::nanosleep(&duration, nullptr);
}

void print_warning(std::string_view message) { std::fputs(join({"slab5: ", message, "\n"}).c_str(), stderr); }

Result<void> remove_file(const Location& location) {
  const int removed = ::unlinkat(Directory::descriptor_of(location.base), system_name(location.path).c_str(), 0);
  return removed == 0 || errno == ENOENT ? Result<void>() : errno_error("remove it");
}

#if SLAB5_WRITE
Result<void> rename_durably(std::string_view from, std::string_view to) {
  if (::rename(system_name(from).c_str(), system_name(to).c_str()) != 0) return errno_error("rename it");
  const Descriptor directory = open_descriptor(AT_FDCWD, system_name(directory_of(to)), O_RDONLY);
  return directory && sync_descriptor(directory.get()) == 0 ? Result<void>() : errno_error("sync its directory");
}

bool is_open_for_writing([[maybe_unused]] std::string_view path) {
#ifdef __linux__
  // Linux refuses a read lease on such a file. A network file system refuses one for other reasons too.
  const Descriptor file = open_descriptor(AT_FDCWD, system_name(path), O_RDONLY | O_NONBLOCK);
  if (!file || is_on_network(file.get())) return false;
  // A writer that came during the lease would raise SIGIO, which ends a process. SIGURG is ignored by default.
  return ::fcntl(file.get(), F_SETSIG, SIGURG) == 0 && ::fcntl(file.get(), F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
#else
  return false;
#endif
}
#endif

Result<void> seek_stream(std::FILE* stream, std::uint64_t offset) {
  return ::fseeko(stream, static_cast<off_t>(offset), SEEK_SET) == 0 ? Result<void>() : errno_error("seek");
}

}  // namespace slab5::internal
