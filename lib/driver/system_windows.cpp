// The operating system's files, through Win32.
#define WIN32_LEAN_AND_MEAN
#define NOGDI
#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "format/base/arithmetic.hpp"
#include "format/base/bytes.hpp"
#include "lib/driver/errno_error.hpp"
#include "lib/driver/path.hpp"
#include "lib/driver/system.hpp"

namespace slab5::internal {

/// Windows does not rename a directory while a file in it is open, so its absolute path is enough.
class Directory {
 public:
  std::string path;
};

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

std::string path_of(const Location& location) {
  return location.base != nullptr ? join({location.base->path, "/", location.path}) : std::string(location.path);
}

/// The present path of an open file, as canonical_path() gives it.
Result<std::string> path_of_handle(HANDLE handle) {
  constexpr std::string_view kShare = "//?/UNC/";
  constexpr std::string_view kDrive = "//?/";
  constexpr DWORD kLongestPath = 32768;
  std::wstring wide(kLongestPath, L'\0');
  wide.resize(GetFinalPathNameByHandleW(handle, wide.data(), kLongestPath, FILE_NAME_NORMALIZED));
  if (wide.empty()) return windows_error("find it");
  std::string name = utf8_text(wide);
  std::replace(name.begin(), name.end(), '\\', '/');
  if (name.starts_with(kShare)) return name.replace(0, kShare.size(), "//");
  return name.starts_with(kDrive) ? name.substr(kDrive.size()) : name;
}

class WindowsFile;
Result<std::unique_ptr<WindowsFile>> find_windows_file(std::string_view path);
#if SLAB5_WRITE
Result<std::unique_ptr<NativeFile>> stage_windows_file(std::string_view target, SECURITY_ATTRIBUTES* security);
#endif

class WindowsFile final : public NativeFile {
 public:
  WindowsFile(HANDLE handle, std::string path, bool is_writable)
      : handle_(handle), path_(std::move(path)), is_writable_(is_writable) {}
  ~WindowsFile() override {
    unlock();  // The system may take its time over the locks of a closed handle.
    CloseHandle(handle_);
    if (!target_.empty() && !is_kept_) DeleteFileW(wide_name(path_).c_str());
  }

  [[nodiscard]] HANDLE handle() const { return handle_; }

  [[nodiscard]] std::string identity() const override {
    BY_HANDLE_FILE_INFORMATION status{};
    if (!GetFileInformationByHandle(handle_, &status)) return {};
    const DWORD parts[] = {status.dwVolumeSerialNumber, status.nFileIndexHigh, status.nFileIndexLow};
    return std::string(as_text(std::as_bytes(std::span(parts))));
  }

  Result<std::size_t> read(std::uint64_t offset, MutableBytes target) override {
    std::size_t done = 0;
    while (done < target.size() && offset < kLargestOffset) {
      const auto wanted = std::min<std::uint64_t>({target.size() - done, kLargestTransfer, kLargestOffset - offset});
      OVERLAPPED position = at_offset(offset);
      DWORD count = 0;
      if (!ReadFile(handle_, target.data() + done, static_cast<DWORD>(wanted), &count, &position) &&
          GetLastError() != ERROR_HANDLE_EOF) {
        return windows_error("read");
      }
      if (count == 0) break;
      offset += count;
      done += count;
    }
    return done;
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
    if (kind == Lock::none) return {};
    if (!LockFileEx(handle_, flags, 0, 1, 0, &position)) {
      if (GetLastError() == ERROR_LOCK_VIOLATION) return lock_refusal(kind);
      return Error(ErrorCode::unsupported, windows_error("lock it").message());
    }
    if (std::exchange(was_locked_, true) || !is_writable_ || is_named(path_)) return {};
    return replaced_before_lock();
  }

  Result<std::FILE*> open_stream() override {
    const HANDLE process = GetCurrentProcess();
    HANDLE copy = nullptr;
    if (!DuplicateHandle(process, handle_, process, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS)) {
      return windows_error("open it");
    }
    const int descriptor = above_standard_streams(_open_osfhandle(reinterpret_cast<std::intptr_t>(copy), _O_NOINHERIT));
    std::FILE* const stream = descriptor < 0 ? nullptr : _fdopen(descriptor, is_writable_ ? "r+b" : "rb");
    if (stream != nullptr) return stream;
    Error error = errno_error("open it");
    descriptor < 0 ? CloseHandle(copy) : _close(descriptor);
    return error;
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

  bool was_deleted() override {
    FILE_STANDARD_INFO status{};
    return GetFileInformationByHandleEx(handle_, FileStandardInfo, &status, sizeof status) && status.DeletePending;
  }

  /// The access list is given at creation, so that the staged file is never open to more people than the old one.
  Result<std::unique_ptr<NativeFile>> stage_replacement() override {
    const Result<std::string> target = path_of_handle(handle_);
    if (GetFileType(handle_) != FILE_TYPE_DISK || !target) return nullptr;
    std::vector<std::byte> access_list = security(DACL_SECURITY_INFORMATION);
    SECURITY_ATTRIBUTES attributes{sizeof attributes, access_list.empty() ? nullptr : access_list.data(), FALSE};
    auto staged = stage_windows_file(*target, &attributes);
    if (staged || !is_writable_) return staged;
    // The file can be written though its directory cannot, and so a file from elsewhere can be copied over it.
    const std::optional<std::string> elsewhere = environment_variable("TEMP");
    if (!elsewhere) return staged;
    SLAB5_TRY_ASSIGN(auto file, stage_windows_file(join({*elsewhere, "/", last_component(*target)}), &attributes));
    static_cast<WindowsFile&>(*file).can_rename_ = false;
    return file;
  }

  void set_target(std::string target) {
    target_ = std::move(target);
    was_locked_ = true;
  }

  /// The owner is whoever creates a file, and alternate data streams are not kept.
  bool inherit_attributes(NativeFile& /*old*/) override { return true; }

  void inherit_times(NativeFile& old) override {
    FILETIME created{};
    FILETIME accessed{};
    FILETIME written{};
    if (GetFileTime(static_cast<WindowsFile&>(old).handle_, &created, &accessed, &written)) {
      SetFileTime(handle_, &created, &accessed, &written);
    }
  }

  Result<bool> take_name(NativeFile* old) override {
    if (!can_rename_) return false;
    const bool replaces = old != nullptr && static_cast<WindowsFile*>(old)->is_named(target_);
    if (replaces && !replace_target() && !move_target_aside_and_replace()) return false;
    if (!replaces && !move(path_, target_)) {
      const Error error = windows_error("rename it");
      return error.code() == ErrorCode::exists ? name_was_taken() : error;
    }
    path_ = std::exchange(target_, {});
    return true;
  }

  Result<std::string> set_kept(bool is_kept) override {
    is_kept_ = is_kept;
    return path_;
  }

 private:
  static bool move(std::string_view from, std::string_view to) {
    return MoveFileExW(wide_name(from).c_str(), wide_name(to).c_str(), MOVEFILE_WRITE_THROUGH) != 0;
  }

  /// Replaces a file that is open in one step, as NTFS can since Windows 10.
  bool replace_target() {
    // FileRenameInfoEx and its flags, which the headers declare only for a program that needs Windows 10.
    constexpr auto kRenameWithFlags = static_cast<FILE_INFO_BY_HANDLE_CLASS>(22);
    constexpr DWORD kReplaceThoughOpen = 0x1U | 0x2U;
    const std::wstring name = wide_name(target_);
    const std::size_t size = sizeof(FILE_RENAME_INFO) + name.size() * sizeof(wchar_t);
    std::vector<std::byte> request(size);
    const auto name_size = static_cast<DWORD>(name.size() * sizeof(wchar_t));
    std::memcpy(request.data(), &kReplaceThoughOpen, sizeof kReplaceThoughOpen);
    std::memcpy(request.data() + offsetof(FILE_RENAME_INFO, FileNameLength), &name_size, sizeof name_size);
    std::memcpy(request.data() + offsetof(FILE_RENAME_INFO, FileName), name.data(), name_size);
    return SetFileInformationByHandle(handle_, kRenameWithFlags, request.data(), static_cast<DWORD>(size)) != 0;
  }

  /// Takes two steps, between which both files have temporary names.
  bool move_target_aside_and_replace() {
    const std::string aside = path_ + "-old";
    if (!move(target_, aside)) return false;
    const bool is_replaced = move(path_, target_);
    is_replaced ? DeleteFileW(wide_name(aside).c_str()) != 0 : move(aside, target_);
    return is_replaced;
  }

  /// Empty if the file system has none.
  [[nodiscard]] std::vector<std::byte> security(SECURITY_INFORMATION parts) const {
    DWORD size = 0;
    GetKernelObjectSecurity(handle_, parts, nullptr, 0, &size);
    std::vector<std::byte> descriptor(size);
    if (!GetKernelObjectSecurity(handle_, parts, descriptor.data(), size, &size)) descriptor.clear();
    return descriptor;
  }

  bool can_rename_ = true;
#endif

 private:
  /// Moves a descriptor of the C library off the number of a standard stream that is closed.
  static int above_standard_streams(int descriptor) {
    constexpr int kStandardStreams = 3;
    if (descriptor < 0 || descriptor >= kStandardStreams) return descriptor;
    const int copy = above_standard_streams(_dup(descriptor));
    if (copy >= 0) _close(descriptor);
    return copy;
  }

  /// False only if the path certainly leads to another file, or to none.
  [[nodiscard]] bool is_named(std::string_view path) const {
    const auto named = find_windows_file(path);
    if (!named) return named.error().code() != ErrorCode::not_found;
    BY_HANDLE_FILE_INFORMATION mine{};
    BY_HANDLE_FILE_INFORMATION other{};
    if (!GetFileInformationByHandle(handle_, &mine) || !GetFileInformationByHandle((*named)->handle_, &other))
      return true;
    return mine.nFileIndexHigh == other.nFileIndexHigh && mine.nFileIndexLow == other.nFileIndexLow;
  }

  void unlock() {
    OVERLAPPED position = at_offset(kLargestOffset);
    UnlockFileEx(handle_, 0, 1, 0, &position);
  }

  HANDLE handle_;
  std::string path_;
  /// The path that a staged file is to take. Empty for any other.
  std::string target_;
  bool is_writable_;
  bool was_locked_ = false;
  bool is_kept_ = false;
};

Result<std::unique_ptr<WindowsFile>> open_handle(std::string_view path, DWORD rights, DWORD disposition, DWORD flags,
                                                 const char* action, SECURITY_ATTRIBUTES* security = nullptr) {
  constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  const HANDLE handle = CreateFileW(wide_name(path).c_str(), rights, kShareAll, security, disposition, flags, nullptr);
  if (handle == INVALID_HANDLE_VALUE) return windows_error(action);
  return std::make_unique<WindowsFile>(handle, std::string(path), (rights & GENERIC_WRITE) != 0);
}

/// A file or a directory, only to ask about it.
Result<std::unique_ptr<WindowsFile>> find_windows_file(std::string_view path) {
  return open_handle(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, "find it");
}

#if SLAB5_WRITE
/// `target` is absolute.
Result<std::unique_ptr<NativeFile>> stage_windows_file(std::string_view target, SECURITY_ATTRIBUTES* security) {
  for (unsigned number = 0;; ++number) {
    const std::string path = join({directory_of(target), "/", staged_name(last_component(target), number)});
    auto file = open_handle(path, GENERIC_READ | GENERIC_WRITE | DELETE, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, "create it",
                            security);
    if (!file && file.error().code() == ErrorCode::exists) continue;
    if (!file) return file.error();
    (*file)->set_target(std::string(target));
    return std::unique_ptr<NativeFile>(*std::move(file));
  }
}
#endif

Result<BY_HANDLE_FILE_INFORMATION> windows_file_status(std::string_view path) {
  SLAB5_TRY_ASSIGN(const auto file, find_windows_file(path));
  BY_HANDLE_FILE_INFORMATION status{};
  if (!GetFileInformationByHandle(file->handle(), &status)) return windows_error("find it");
  return status;
}

}  // namespace

Result<std::string> canonical_path(std::string_view path) {
  SLAB5_TRY_ASSIGN(const auto file, find_windows_file(path));
  return path_of_handle(file->handle());
}

Result<std::string> working_directory() { return canonical_path("."); }

bool is_regular_file(std::string_view path) {
  const auto status = windows_file_status(path);
  return status && (status->dwFileAttributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_DEVICE)) == 0;
}

bool is_plain_file(std::string_view /*path*/) { return false; }

bool name_exists(std::string_view path) {
  return GetFileAttributesW(wide_name(path).c_str()) != INVALID_FILE_ATTRIBUTES;
}

std::optional<std::string> environment_variable(const char* name) {
  const wchar_t* const value = _wgetenv(wide_name(name).c_str());
  return value != nullptr ? std::optional(utf8_text(value)) : std::nullopt;
}

void print_warning(std::string_view message) { std::fputs(join({"slab5: ", message, "\n"}).c_str(), stderr); }

Result<std::shared_ptr<const Directory>> open_directory(std::string_view path) {
  SLAB5_TRY_ASSIGN(std::string absolute, canonical_path(path));
  return std::make_shared<const Directory>(Directory{std::move(absolute)});
}

Result<void> remove_file(const Location& location) {
  const std::wstring name = wide_name(path_of(location));
  return DeleteFileW(name.c_str()) || means_not_found(GetLastError()) ? Result<void>() : windows_error("remove it");
}

#if SLAB5_WRITE
Result<void> rename_durably(std::string_view from, std::string_view to) {
  constexpr DWORD kFlags = MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH;
  const bool is_moved = MoveFileExW(wide_name(from).c_str(), wide_name(to).c_str(), kFlags) != 0;
  return is_moved ? Result<void>() : windows_error("rename it");
}

bool is_open_for_writing(std::string_view /*path*/) { return false; }
#endif

std::size_t descriptor_limit() { return SIZE_MAX; }

void sleep_microseconds(std::uint32_t count) { Sleep(static_cast<DWORD>(divide_up(count, 1000))); }

Result<std::unique_ptr<NativeFile>> open_native_file(const Location& location, Access access) {
  const DWORD rights = access == Access::read ? GENERIC_READ : GENERIC_READ | GENERIC_WRITE;
  const DWORD disposition = access == Access::create_new       ? CREATE_NEW
                            : access == Access::open_or_create ? OPEN_ALWAYS
                                                               : OPEN_EXISTING;
  SLAB5_TRY_ASSIGN(std::unique_ptr<NativeFile> file,
                   open_handle(path_of(location), rights, disposition, FILE_ATTRIBUTE_NORMAL,
                               disposition == OPEN_EXISTING ? "open it" : "create it"));
  return file;
}

#if SLAB5_WRITE
Result<std::unique_ptr<NativeFile>> stage_new_file(std::string_view path) {
  SLAB5_TRY_BIND(const std::string& target, absolute_path(path));
  return stage_windows_file(target, nullptr);
}
#endif

Result<void> seek_stream(std::FILE* stream, std::uint64_t offset) {
  return _fseeki64(stream, static_cast<std::int64_t>(offset), SEEK_SET) == 0 ? Result<void>() : errno_error("seek");
}

}  // namespace slab5::internal
