// An open file, through POSIX.
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "format/base/arithmetic.hpp"
#include "lib/driver/errno_error.hpp"
#include "lib/driver/path.hpp"
#include "lib/driver/posix/descriptor.hpp"
#include "lib/driver/posix/identity.hpp"
#include "lib/driver/posix/lock.hpp"
#include "lib/driver/posix/staging.hpp"

namespace slab5::internal {
namespace {

static_assert(sizeof(off_t) == sizeof(std::uint64_t), "build with -D_FILE_OFFSET_BITS=64");

constexpr std::uint64_t kLargestOffset = std::numeric_limits<off_t>::max();
/// Some systems refuse a transfer of 2 GiB or more.
constexpr std::size_t kLargestTransfer = 1024 * kMiB;
constexpr mode_t kEveryoneMayWrite = 0666;

bool has_name(int descriptor) {
#ifdef STATX_NLINK
  // Once a program has asked for a file's times, Linux makes its next write update them, which slows each flush.
  struct statx status {};
  if (::statx(descriptor, "", AT_EMPTY_PATH, STATX_NLINK, &status) == 0) return status.stx_nlink > 0;
#else
  struct stat status {};
  if (::fstat(descriptor, &status) == 0) return status.st_nlink > 0;
#endif
  // NFS calls a file stale once another machine has deleted it.
  return errno != ESTALE && errno != ENOENT;
}

class PosixFile final : public NativeFile {
 public:
  PosixFile(Descriptor descriptor, std::string path, std::shared_ptr<const Directory> base, bool is_writable)
      : descriptor_(std::move(descriptor)),
        path_(std::move(path)),
        base_(std::move(base)),
        is_writable_(is_writable),
        had_name_(is_writable && has_name(number())) {}

  [[nodiscard]] int descriptor() const override { return number(); }

  Result<std::size_t> read(std::uint64_t offset, MutableBytes target) override {
    std::size_t done = 0;
    while (done < target.size() && offset < kLargestOffset) {
      const auto wanted = static_cast<std::size_t>(
          std::min<std::uint64_t>({target.size() - done, kLargestTransfer, kLargestOffset - offset}));
      const ssize_t count =
          uninterrupted([&] { return ::pread(number(), target.data() + done, wanted, static_cast<off_t>(offset)); });
      if (count < 0) return errno_error("read");
      if (count == 0) break;
      offset += static_cast<std::size_t>(count);
      done += static_cast<std::size_t>(count);
    }
    return done;
  }

  Result<std::uint64_t> size() override {
    // A stream shares the position, and trusts that it stays where the stream has left it.
    const off_t position = has_stream_ ? ::lseek(number(), 0, SEEK_CUR) : 0;
    const off_t end = ::lseek(number(), 0, SEEK_END);
    if (end < 0 || (has_stream_ && ::lseek(number(), position, SEEK_SET) < 0)) return errno_error("find its size");
    return static_cast<std::uint64_t>(end);
  }

  Result<void> lock(Lock kind) override {
    SLAB5_TRY(lock_.set(kind));
    if (kind == Lock::none || std::exchange(was_locked_, true) || !was_replaced()) return {};
    return replaced_before_lock();
  }

  [[nodiscard]] std::string identity() const override { return identity_of_descriptor(number()); }

  Result<std::FILE*> open_stream() override {
    Descriptor copy = duplicate_descriptor(number());
    std::FILE* const stream = copy ? ::fdopen(copy.get(), is_writable_ ? "r+b" : "rb") : nullptr;
    if (stream == nullptr) return errno_error("open it");
    copy.release();
    has_stream_ = true;
    return stream;
  }

#if SLAB5_WRITE
  static Result<std::unique_ptr<NativeFile>> make_staged(Result<Descriptor> created, std::unique_ptr<Staging> staging) {
    if (!created) return created.error();
    auto file =
        std::make_unique<PosixFile>(*std::move(created), staging->target().name, staging->target().directory, true);
    file->staging_ = std::move(staging);
    file->was_locked_ = true;
    file->is_name_synced_ = true;
    return file;
  }

  Result<void> write(std::uint64_t offset, Bytes bytes) override {
    if (!fits_within(offset, bytes.size(), kLargestOffset)) return errno = EFBIG, errno_error("write");
    // Allocating a large range at once is faster than page by page. Smaller ones, with other writes between them,
    // would scatter the file over many extents. If it fails, the write tells why.
    constexpr std::size_t kWorthReserving = kMiB;
    if (bytes.size() >= kWorthReserving) static_cast<void>(reserve(offset, bytes.size()));
    while (!bytes.empty()) {
      const std::size_t wanted = std::min(bytes.size(), kLargestTransfer);
      const ssize_t count =
          uninterrupted([&] { return ::pwrite(number(), bytes.data(), wanted, static_cast<off_t>(offset)); });
      if (count == 0) errno = ENOSPC;
      if (count <= 0) return errno_error("write");
      offset += static_cast<std::size_t>(count);
      bytes = bytes.subspan(static_cast<std::size_t>(count));
    }
    return {};
  }

  Result<void> truncate(std::uint64_t size) override {
    if (size > kLargestOffset) return errno = EFBIG, errno_error("set its size");
    if (uninterrupted([&] { return ::ftruncate(number(), static_cast<off_t>(size)); }) == 0) return {};
    return errno_error("set its size");
  }

  Result<bool> reserve(std::uint64_t offset, std::uint64_t size) override {
    // Past its limit the process would get a signal, for space that it may never use.
    if (!fits_within(offset, size, largest_size())) return errno = EFBIG, errno_error("write");
    if (kFavoursSpeed && is_cheaper_as_zeros(offset, size)) {
      SLAB5_TRY(write(offset, std::vector<std::byte>(static_cast<std::size_t>(size))));
      return true;
    }
#ifdef __linux__
    const auto allocate = [&] {
      return ::fallocate(number(), 0, static_cast<off_t>(offset), static_cast<off_t>(size));
    };
    if (uninterrupted(allocate) == 0) return true;
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) return errno_error("write");
#endif
    return false;
  }

  Result<void> sync() override {
    // Where that is enough for the name, it spares the first commit a second sync.
    if (!is_name_synced_ && staging_ == nullptr && fsync_covers_name(number())) {
      if (uninterrupted([&] { return ::fsync(number()); }) != 0) return errno_error("sync");
      is_name_synced_ = true;
      base_.reset();
      return {};
    }
    if (sync_descriptor(number()) != 0) return errno_error("sync");
    if (is_name_synced_) return {};
    SLAB5_TRY(sync_name(staging_ != nullptr ? staging_->temporary() : find_entry(), number()));
    is_name_synced_ = true;
    // A file that was staged needs its directory no longer, and descriptors are few.
    if (staging_ == nullptr) base_.reset();
    return {};
  }

#ifdef __linux__
  void start_sync() override { ::sync_file_range(number(), 0, 0, SYNC_FILE_RANGE_WRITE); }
#endif

#if SLAB5_FAVOURS_SPEED
  /// POSIX does not promise it. But Linux looks for a fatal signal only between the pages of a write to these file
  /// systems, and only a limit on the size of files would end one within a page.
  [[nodiscard]] bool writes_pages_whole() const override {
    return write_reserves_room(number()) && largest_size() == kLargestOffset;
  }

#ifdef STATX_NLINK
  [[nodiscard]] bool is_known_to_reach(std::uint64_t size) const override {
    constexpr unsigned kWanted = STATX_NLINK | STATX_SIZE;
    struct statx status {};
    return ::statx(number(), "", AT_EMPTY_PATH, kWanted, &status) == 0 && (status.stx_mask & kWanted) == kWanted &&
           status.stx_nlink > 0 && status.stx_size >= size;
  }
#endif
#endif

  bool was_deleted() override { return had_name_ && !has_name(number()); }

  Result<std::unique_ptr<NativeFile>> stage_replacement() override {
    constexpr mode_t kOnlyTheOwner = 0600;
    struct stat status {};
    if (::fstat(number(), &status) != 0) return errno_error("find it");
    if (!S_ISREG(status.st_mode)) return nullptr;
    std::optional<DirectoryEntry> entry = find_entry();
    if (!entry && (errno == EMFILE || errno == ENFILE)) return errno_error("open its directory");
    if (!entry) return nullptr;
    auto staging = std::make_unique<Staging>(*std::move(entry), is_writable_);
    Result<Descriptor> created = staging->create(kOnlyTheOwner);
    // The file can be written though its directory cannot, and so the staged one can be copied over it.
    if (!created && is_writable_ && ::faccessat(staging->target().parent(), ".", W_OK, AT_EACCESS) != 0) {
      created = staging->create_elsewhere(kOnlyTheOwner);
    }
    return make_staged(std::move(created), std::move(staging));
  }

  bool inherit_attributes(NativeFile& old) override { return copy_file_attributes(number_of(old), number()); }
  void inherit_times(NativeFile& old) override { copy_file_times(number_of(old), number()); }

  Result<bool> take_name(NativeFile* old) override {
    SLAB5_TRY_ASSIGN(const bool is_taken, staging_->take_name(old != nullptr ? number_of(*old) : -1));
    if (!is_taken) return false;
    staging_.reset();
    had_name_ = has_name(number());
    is_name_synced_ = false;
    return true;
  }

  bool free_name(NativeFile& old) override {
    is_name_synced_ = false;
    return staging_->free_name(number_of(old));
  }

  Result<std::string> set_kept(bool is_kept) override {
    is_name_synced_ = false;
    return staging_->set_kept(is_kept);
  }

 private:
  /// All files of one system are of this class.
  static int number_of(NativeFile& file) { return static_cast<PosixFile&>(file).number(); }

  /// The size that this process may give a file.
  static std::uint64_t largest_size() {
    rlimit limit{};
    return ::getrlimit(RLIMIT_FSIZE, &limit) == 0 ? std::min<std::uint64_t>(limit.rlim_cur, kLargestOffset)
                                                  : kLargestOffset;
  }

  /// A small edit reserves room for its journal and soon cuts it off. Allocating and freeing blocks of the disk would
  /// be most of its time, whereas the system only counts the blocks for bytes that stay in its cache.
  bool is_cheaper_as_zeros(std::uint64_t offset, std::uint64_t count) {
    constexpr std::uint64_t kMostZeros = 64 * kKiB;
    if (count > kMostZeros || has_stream_) return false;
    const Result<std::uint64_t> end = size();
    return end && *end <= offset && write_reserves_room(number());
  }

  [[nodiscard]] std::optional<DirectoryEntry> find_entry() const {
    return DirectoryEntry::of(number(), {path_, base_});
  }
#endif

 private:
  [[nodiscard]] int number() const { return descriptor_.get(); }

  /// Whether the path now leads to another file, or to none. A reader is content with a file that still has any name.
  [[nodiscard]] bool was_replaced() const {
    if (!is_writable_ && has_name(number())) return false;
    if (leads_to(Directory::descriptor_of(base_), path_, number())) return false;
    return errno == EEXIST || errno == ENOENT || errno == ESTALE;
  }

  Descriptor descriptor_;
  PosixLock lock_{descriptor_.get()};
  /// A writer's is absolute, or counts from `base_`.
  std::string path_;
  std::shared_ptr<const Directory> base_;
  bool is_writable_;
  [[maybe_unused]] bool had_name_;
  bool was_locked_ = false;
  bool has_stream_ = false;
#if SLAB5_WRITE
  /// An existing file's name may be as new as its creator's last close, so the first sync covers it too.
  bool is_name_synced_ = false;
  std::unique_ptr<Staging> staging_;
#endif
};

}  // namespace

Result<std::unique_ptr<NativeFile>> open_native_file(const Location& location, Access access) {
  const bool is_writable = access != Access::read;
  const int flags =
      (is_writable ? O_RDWR : O_RDONLY) | (creates(access) ? O_CREAT : 0) | (access == Access::create_new ? O_EXCL : 0);
  const int base = Directory::descriptor_of(location.base);
  std::string path = system_name(location.path);
  // Opening a pipe would wait without O_NONBLOCK. With it, opening a file fails while a server such as Samba holds a
  // lease on it, where it should wait for the server to give the lease up.
  Descriptor file = open_descriptor(base, path, flags | O_NONBLOCK, kEveryoneMayWrite);
  if (struct stat status{}; !file && errno == EWOULDBLOCK && ::fstatat(base, path.c_str(), &status, 0) == 0) {
    if (S_ISREG(status.st_mode)) file = open_descriptor(base, path, flags, kEveryoneMayWrite);
  }
  if (!file) return errno_error(creates(access) ? "create it" : "open it");
  if (is_writable && location.base == nullptr) path = absolute_path(path).value_or(path);
  return std::make_unique<PosixFile>(std::move(file), std::move(path), location.base, is_writable);
}

#if SLAB5_WRITE
Result<std::unique_ptr<NativeFile>> stage_new_file(std::string_view path) {
  std::optional<DirectoryEntry> entry = DirectoryEntry::at({path});
  if (entry && entry->name.empty()) errno = ENOENT;
  if (!entry || entry->name.empty()) return errno_error("create it");
  auto staging = std::make_unique<Staging>(*std::move(entry), false);
  Result<Descriptor> created = staging->create(kEveryoneMayWrite);
  return PosixFile::make_staged(std::move(created), std::move(staging));
}
#endif

}  // namespace slab5::internal
