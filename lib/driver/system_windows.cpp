// The operating system's files, through Win32.
#define WIN32_LEAN_AND_MEAN
#define NOGDI
#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "format/base/arithmetic.hpp"
#include "format/base/bytes.hpp"
#include "lib/driver/errno_error.hpp"
#include "lib/driver/system.hpp"

namespace slab5::internal {
namespace {

constexpr std::uint64_t kLargestOffset = INT64_MAX;
constexpr std::size_t kLargestTransfer = 1024 * kMiB;

/// Text that is not UTF-8, or that a NUL would cut short, becomes the empty name, which no file has.
std::wstring wide_name(std::string_view text) {
  if (text.empty() || text.find('\0') != std::string_view::npos) return {};
  std::wstring wide(text.size(), L'\0');
  const auto size = static_cast<int>(text.size());
  wide.resize(MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text.data(), size, wide.data(), size));
  return wide;
}

std::string utf8_text(std::wstring_view wide) {
  std::string text(3 * wide.size(), '\0');
  text.resize(WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(wide.size()), text.data(),
                                  static_cast<int>(text.size()), nullptr, nullptr));
  return text;
}

bool means_not_found(DWORD number) {
  return number == ERROR_FILE_NOT_FOUND || number == ERROR_PATH_NOT_FOUND || number == ERROR_INVALID_NAME;
}

[[gnu::cold]] Error windows_error(const char* action, DWORD number = GetLastError()) {
  ErrorCode code = means_not_found(number) ? ErrorCode::not_found : ErrorCode::io;
  if (number == ERROR_FILE_EXISTS || number == ERROR_ALREADY_EXISTS) code = ErrorCode::exists;
  if (number == ERROR_SHARING_VIOLATION || number == ERROR_LOCK_VIOLATION) code = ErrorCode::locked;
  std::array<wchar_t, 256> text{};
  const DWORD flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
  const DWORD size = FormatMessageW(flags, nullptr, number, 0, text.data(), text.size(), nullptr);
  return fail(code, {"cannot ", action, ": ", utf8_text({text.data(), size}), "(error ", number, ")"});
}

OVERLAPPED at_offset(std::uint64_t offset) {
  OVERLAPPED position{};
  position.Offset = static_cast<DWORD>(offset);
  position.OffsetHigh = static_cast<DWORD>(offset >> 32U);
  return position;
}

class WindowsFile final : public Driver {
 public:
  explicit WindowsFile(HANDLE handle) : handle_(handle) {}
  WindowsFile(const WindowsFile&) = delete;
  WindowsFile& operator=(const WindowsFile&) = delete;
  ~WindowsFile() override {
    unlock();  // The system may take its time over the locks of a closed handle.
    CloseHandle(handle_);
  }

  [[nodiscard]] HANDLE handle() const { return handle_; }
  [[nodiscard]] bool reads_concurrently() const override { return true; }

  Result<void> read(std::uint64_t offset, MutableBytes target) override {
    while (!target.empty() && offset < kLargestOffset) {
      const auto wanted = std::min<std::uint64_t>({target.size(), kLargestTransfer, kLargestOffset - offset});
      OVERLAPPED position = at_offset(offset);
      DWORD count = 0;
      if (!ReadFile(handle_, target.data(), static_cast<DWORD>(wanted), &count, &position) &&
          GetLastError() != ERROR_HANDLE_EOF) {
        return windows_error("read");
      }
      if (count == 0) break;
      offset += count;
      target = target.subspan(count);
    }
    std::fill(target.begin(), target.end(), std::byte{0});
    return {};
  }

  Result<std::uint64_t> size() override {
    LARGE_INTEGER size{};
    if (!GetFileSizeEx(handle_, &size)) return windows_error("find its size");
    return static_cast<std::uint64_t>(size.QuadPart);
  }

  /// Windows' locks also stop reads and writes, so this one is on a byte past any file's end. libhdf5's covers it.
  Result<void> lock(Lock kind) override {
    unlock();
    OVERLAPPED position = at_offset(kLargestOffset);
    const DWORD flags = LOCKFILE_FAIL_IMMEDIATELY | (kind == Lock::exclusive ? LOCKFILE_EXCLUSIVE_LOCK : 0);
    if (kind == Lock::none || LockFileEx(handle_, flags, 0, 1, 0, &position)) return {};
    if (GetLastError() == ERROR_LOCK_VIOLATION) return lock_refusal(kind);
    return Error(ErrorCode::unsupported, windows_error("lock it").message());
  }

#if SLAB5_WRITE
  Result<void> write(std::uint64_t offset, Bytes bytes) override {
    if (!fits_within(offset, bytes.size(), kLargestOffset)) return windows_error("write", ERROR_FILE_TOO_LARGE);
    while (!bytes.empty()) {
      const auto wanted = static_cast<DWORD>(std::min(bytes.size(), kLargestTransfer));
      OVERLAPPED position = at_offset(offset);
      DWORD count = 0;
      if (!WriteFile(handle_, bytes.data(), wanted, &count, &position)) return windows_error("write");
      if (count == 0) return windows_error("write", ERROR_DISK_FULL);
      offset += count;
      bytes = bytes.subspan(count);
    }
    return {};
  }

  Result<void> truncate(std::uint64_t size) override {
    if (size > kLargestOffset) return windows_error("set its size", ERROR_FILE_TOO_LARGE);
    FILE_END_OF_FILE_INFO end{};
    end.EndOfFile.QuadPart = static_cast<LONGLONG>(size);
    if (SetFileInformationByHandle(handle_, FileEndOfFileInfo, &end, sizeof end)) return {};
    return windows_error("set its size");
  }

  Result<void> sync() override { return FlushFileBuffers(handle_) ? Result<void>() : windows_error("sync"); }
#endif

 private:
  void unlock() {
    OVERLAPPED position = at_offset(kLargestOffset);
    UnlockFileEx(handle_, 0, 1, 0, &position);
  }

  HANDLE handle_;
};

Result<std::unique_ptr<WindowsFile>> open_handle(std::string_view path, DWORD rights, DWORD disposition, DWORD flags,
                                                 const char* action) {
  constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  const HANDLE handle = CreateFileW(wide_name(path).c_str(), rights, kShareAll, nullptr, disposition, flags, nullptr);
  if (handle == INVALID_HANDLE_VALUE) return windows_error(action);
  return std::make_unique<WindowsFile>(handle);
}

/// A file or a directory, only to ask about it.
Result<std::unique_ptr<WindowsFile>> find_windows_file(std::string_view path) {
  return open_handle(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, "find it");
}

Result<std::unique_ptr<WindowsFile>> open_windows_file(std::string_view path, Access access) {
  const DWORD rights = access == Access::read ? GENERIC_READ : GENERIC_READ | GENERIC_WRITE;
  const DWORD disposition = access == Access::create_new       ? CREATE_NEW
                            : access == Access::open_or_create ? OPEN_ALWAYS
                                                               : OPEN_EXISTING;
  return open_handle(path, rights, disposition, FILE_ATTRIBUTE_NORMAL,
                     disposition == OPEN_EXISTING ? "open it" : "create it");
}

Result<BY_HANDLE_FILE_INFORMATION> windows_file_status(std::string_view path) {
  SLAB5_TRY_ASSIGN(const auto file, find_windows_file(path));
  BY_HANDLE_FILE_INFORMATION status{};
  if (!GetFileInformationByHandle(file->handle(), &status)) return windows_error("find it");
  return status;
}

}  // namespace

Result<std::string> canonical_path(std::string_view path) {
  constexpr std::string_view kShare = "//?/UNC/";
  constexpr std::string_view kDrive = "//?/";
  constexpr DWORD kLongestPath = 32768;
  SLAB5_TRY_ASSIGN(const auto file, find_windows_file(path));
  std::wstring wide(kLongestPath, L'\0');
  wide.resize(GetFinalPathNameByHandleW(file->handle(), wide.data(), kLongestPath, FILE_NAME_NORMALIZED));
  if (wide.empty()) return windows_error("find it");
  std::string name = utf8_text(wide);
  std::replace(name.begin(), name.end(), '\\', '/');
  if (name.starts_with(kShare)) return name.replace(0, kShare.size(), "//");
  return name.starts_with(kDrive) ? name.substr(kDrive.size()) : name;
}

Result<std::string> working_directory() { return canonical_path("."); }

bool is_regular_file(std::string_view path) {
  const auto status = windows_file_status(path);
  return status && (status->dwFileAttributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_DEVICE)) == 0;
}

bool name_exists(std::string_view path) {
  return GetFileAttributesW(wide_name(path).c_str()) != INVALID_FILE_ATTRIBUTES;
}

std::optional<std::string> environment_variable(const char* name) {
  const wchar_t* const value = _wgetenv(wide_name(name).c_str());
  return value != nullptr ? std::optional(utf8_text(value)) : std::nullopt;
}

Result<void> replace_file(std::string_view from, std::string_view to) {
  constexpr DWORD kFlags = MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH;
  const std::wstring source = wide_name(from);
  const std::wstring target = wide_name(to);
  if (MoveFileExW(source.c_str(), target.c_str(), kFlags)) return {};
  // That is refused while the target is open. This moves it aside first, and so takes two steps.
  if (GetLastError() == ERROR_ACCESS_DENIED &&
      ReplaceFileW(target.c_str(), source.c_str(), nullptr, REPLACEFILE_IGNORE_MERGE_ERRORS, nullptr, nullptr)) {
    return {};
  }
  return windows_error("rename it");
}

Result<void> copy_permissions(std::string_view /*from*/, std::string_view /*to*/) { return {}; }

Result<void> remove_file(std::string_view path) {
  const std::wstring name = wide_name(path);
  return DeleteFileW(name.c_str()) || means_not_found(GetLastError()) ? Result<void>() : windows_error("remove it");
}

void sleep_microseconds(std::uint32_t count) { Sleep(static_cast<DWORD>(divide_up(count, 1000))); }

Result<std::unique_ptr<Driver>> open_system_file(std::string_view path, Access access) {
  SLAB5_TRY_ASSIGN(std::unique_ptr<Driver> file, open_windows_file(path, access));
  return file;
}

Result<SystemStream> open_system_stream(std::string_view path, Access access) {
  SLAB5_TRY_ASSIGN(auto file, open_windows_file(path, access));
  const HANDLE process = GetCurrentProcess();
  HANDLE copy = nullptr;
  if (!DuplicateHandle(process, file->handle(), process, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS)) {
    return windows_error("open it");
  }
  const int descriptor = _open_osfhandle(reinterpret_cast<std::intptr_t>(copy), _O_NOINHERIT);
  std::FILE* const stream = descriptor < 0 ? nullptr : _fdopen(descriptor, access == Access::read ? "rb" : "r+b");
  if (stream != nullptr) return SystemStream{stream, std::move(file)};
  Error error = errno_error("open it");
  descriptor < 0 ? CloseHandle(copy) : _close(descriptor);
  return error;
}

Result<void> seek_stream(std::FILE* stream, std::uint64_t offset) {
  return _fseeki64(stream, static_cast<std::int64_t>(offset), SEEK_SET) == 0 ? Result<void>() : errno_error("seek");
}

}  // namespace slab5::internal
