// A file that is open in this process. However often the program opens it, there is one of these.
#pragma once

#include <H5FDpublic.h>

#include <atomic>
#include <compare>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <slab5/file.hpp>
#include <string>
#include <vector>

#include "capi/base/threads.hpp"
#include "capi/file/path_finder.hpp"
#include "capi/file/recent_datasets.hpp"
#include "capi/file/resolver.hpp"
#include "capi/properties/settings.hpp"

namespace slab5::capi {

/// What makes two names one file.
struct FileIdentity {
  H5FD_class_value_t driver = H5_VFD_SEC2;
  std::uint64_t device = 0;
  std::uint64_t inode = 0;

  /// Nothing if there is no such file, or if the driver does not keep it on a disk.
  static std::optional<FileIdentity> of(const std::string& name, const FileAccess& access);
  auto operator<=>(const FileIdentity&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// Each opening of the program's is a *user* of it, and each other file that has led slab5 to it has a *hold* on it.
class SharedFile : public std::enable_shared_from_this<SharedFile> {
 public:
  enum class Claim : bool { user, hold };

  /// These add a user. `flags` are those of H5Fopen() and H5Fcreate().
  static Result<std::shared_ptr<SharedFile>> open(const std::string& name, unsigned flags, const FileAccess& access);
  static Result<std::shared_ptr<SharedFile>> create(const std::string& name, unsigned flags,
                                                    const FileCreation& creation, const FileAccess& access);
  /// Opens a file that `holder` has found. One that is open already, or cannot be written, is taken as it is.
  static Result<std::shared_ptr<SharedFile>> reach(const std::string& path, unsigned flags, const FileAccess& access,
                                                   const ExternalPaths& holder, Claim claim);
  /// The one that has `file`, or null.
  static std::shared_ptr<SharedFile> holding(const File& file);
  /// Adds a user to that one.
  static std::shared_ptr<SharedFile> use(const File& file);
  static bool is_open(const std::string& name, const FileAccess& access);
  static void flush_all();
  /// For a change of the filters, which a dataset chooses when it is opened.
  static void release_all_recent_datasets();

  SharedFile(File file, unsigned intent, std::shared_ptr<const FileAccess> access, std::shared_ptr<Resolver> resolver);

  [[nodiscard]] const File& file() const { return file_; }
  [[nodiscard]] const ExternalPaths& paths() const { return resolver_->paths(); }
  PathFinder& path_finder() { return path_finder_; }
  /// What H5Fget_fileno() gives. No number is used twice.
  [[nodiscard]] unsigned long number() const { return number_; }
  /// H5F_ACC_RDWR and the SWMR flags.
  [[nodiscard]] unsigned intent() const { return intent_; }
  /// Never H5F_CLOSE_DEFAULT.
  [[nodiscard]] H5F_close_degree_t close_degree() const { return close_degree_; }
  /// The list that it was first opened with, and the changes since.
  [[nodiscard]] std::shared_ptr<const FileAccess> access() const;
  void edit_access(FunctionRef<void(FileAccess&)> change);

  /// Makes it cheap to open the object again, if that is a dataset of this file and the file is only read.
  void keep_recent(const Object& object);

  /// With the files that it holds.
  void flush() const;
  void start_swmr();

  /// `child` stays open until it is unmounted, or this file closes.
  void mount(const Group& start, std::string_view path, const std::shared_ptr<SharedFile>& child);
  void unmount(const Group& start, std::string_view path);
  /// Whether a file has ever been mounted in it.
  [[nodiscard]] bool has_mounts() const { return has_mounts_; }
  /// The path of the group that it is mounted on, or "".
  [[nodiscard]] std::string mount_path() const;
  /// The root of the outermost file that it is mounted in, or its own.
  [[nodiscard]] Group top_of_mounts() const;

  void add_user();
  [[nodiscard]] std::size_t user_count() const;
  /// The last user commits and closes the file, and gets the error of that. A hold keeps only a reader open.
  void remove_user();
  Result<void> release_hold();
  Result<void> release_held_files() { return resolver_->release_files(); }

  /// What H5Fget_vfd_handle() points to.
  struct DriverHandle {
    int descriptor = -1;
    const void* memory = nullptr;
    bool operator==(const DriverHandle&) const = default;
  };
  DriverHandle& keep_driver_handle(const DriverHandle& handle);

 private:
  struct Request;
  using TableLock = std::unique_lock<Mutex>;

  static Result<std::shared_ptr<SharedFile>> share_or_open(const Request& request);
  static Result<std::shared_ptr<SharedFile>> open_anew(const Request& request);
  /// Why one more H5Fopen() or H5Fcreate() cannot share it, or null.
  [[nodiscard]] const char* sharing_conflict(unsigned flags, const FileAccess& access) const;
  Result<void> drop_user();
  Result<void> leave_mount();
  /// It frees the table's lock for a while.
  Result<void> close(TableLock& lock);

  File file_;
  std::shared_ptr<Resolver> resolver_;
  unsigned long number_;
  H5F_close_degree_t close_degree_;
  PathFinder path_finder_;
  RecentDatasets recent_datasets_;
  std::atomic<unsigned> intent_;
  std::atomic<bool> has_mounts_{false};

  // The table of open files guards these.
  std::optional<FileIdentity> identity_;
  std::size_t users_ = 0;
  std::size_t holds_ = 0;
  bool is_closed_ = false;

  mutable BriefMutex mutex_;
  DriverHandle driver_handle_;
  std::shared_ptr<const FileAccess> access_;
  std::vector<std::shared_ptr<SharedFile>> mounted_;
  std::string mount_path_;
  std::weak_ptr<const SharedFile> mount_parent_;
};

}  // namespace slab5::capi
