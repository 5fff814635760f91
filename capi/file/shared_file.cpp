#include "capi/file/shared_file.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <set>

#include "capi/base/entry.hpp"
#include "capi/base/threads.hpp"
#include "capi/driver/registry.hpp"
#include "capi/file/collective.hpp"
#include "capi/file/options.hpp"
#include "capi/properties/file_image.hpp"

namespace slab5::capi {
namespace {

/// Its lock is not held while a file is opened or closed.
struct FileTable {
  Mutex mutex;
  std::map<unsigned long, std::shared_ptr<SharedFile>> by_number;
  std::map<FileIdentity, std::shared_ptr<SharedFile>> by_identity;
  /// The files that some thread is opening or closing.
  std::set<FileIdentity> busy;
  ConditionVariable became_idle;
};

FileTable& file_table() {
  static auto& table = *new FileTable;
  return table;
}

/// Frees the table's lock while it lives, and has other threads wait for one file only.
class BusyFile {
 public:
  BusyFile(std::unique_lock<Mutex>& lock, const std::optional<FileIdentity>& identity)
      : lock_(lock), identity_(identity) {
    if (identity_) file_table().busy.insert(*identity_);
    lock_.unlock();
  }
  BusyFile(const BusyFile&) = delete;
  BusyFile& operator=(const BusyFile&) = delete;
  ~BusyFile() {
    lock_.lock();
    if (identity_) file_table().busy.erase(*identity_);
    file_table().became_idle.notify_all();
  }

 private:
  std::unique_lock<Mutex>& lock_;
  std::optional<FileIdentity> identity_;
};

/// The table must be locked.
std::shared_ptr<SharedFile> find_in_table(const File& file) {
  for (const auto& [number, shared] : file_table().by_number) {
    if (shared->file() == file) return shared;
  }
  return nullptr;
}

std::map<unsigned long, std::shared_ptr<SharedFile>> all_files_by_number() {
  const std::lock_guard lock(file_table().mutex);
  return file_table().by_number;
}

unsigned long next_file_number() {
  static std::atomic<unsigned long> last{0};
  return ++last;
}

H5F_close_degree_t effective_close_degree(const FileAccess& access) {
  if (access.close_degree != H5F_CLOSE_DEFAULT) return access.close_degree;
  const auto& foreign = driver_of(access).driver().foreign;
  return foreign && foreign->fc_degree != H5F_CLOSE_DEFAULT ? foreign->fc_degree : H5F_CLOSE_WEAK;
}

/// Another thread may have closed it meanwhile, which has committed it too.
void flush_unless_closed(const File& file) {
  if (const Result<void> flushed = file.flush(); !flushed && flushed.error().code() != ErrorCode::closed)
    flushed.value();
}

}  // namespace

std::optional<FileIdentity> FileIdentity::of(const std::string& name, const FileAccess& access) {
  const DriverSettings& driver = driver_of(access);
  struct stat status {};
  if (!SLAB5_FILE_SYSTEM || driver.driver().foreign || (access.image != nullptr && !driver.writes_to_disk())) return {};
  if (::stat(driver.member_name(name, 0).c_str(), &status) != 0) return {};
  return FileIdentity{driver.driver().number, static_cast<std::uint64_t>(status.st_dev), status.st_ino};
}

struct SharedFile::Request {
  const std::string& name;
  unsigned flags;
  const FileAccess& access;
  /// Set for a new file.
  const FileCreation* creation = nullptr;
  /// Set if another file has led to it.
  const ExternalPaths* holder = nullptr;
  Claim claim = Claim::user;
};

SharedFile::SharedFile(File file, unsigned intent, std::shared_ptr<const FileAccess> access,
                       std::shared_ptr<Resolver> resolver)
    : file_(std::move(file)),
      resolver_(std::move(resolver)),
      number_(next_file_number()),
      close_degree_(effective_close_degree(*access)),
      intent_(intent),
      access_(std::move(access)) {}

Result<std::shared_ptr<SharedFile>> SharedFile::open(const std::string& name, unsigned flags,
                                                     const FileAccess& access) {
  return share_or_open({name, flags, access});
}

Result<std::shared_ptr<SharedFile>> SharedFile::create(const std::string& name, unsigned flags,
                                                       const FileCreation& creation, const FileAccess& access) {
  return share_or_open({name, flags | H5F_ACC_RDWR, access, &creation});
}

Result<std::shared_ptr<SharedFile>> SharedFile::reach(const std::string& path, unsigned flags, const FileAccess& access,
                                                      const ExternalPaths& holder, Claim claim) {
  if (CollectiveDriver::of(access) != nullptr) {
    // Any rank may follow a link alone, so each reads that file by itself.
    FileAccess own = access;
    own.driver = nullptr;
    return reach(path, H5F_ACC_RDONLY, own, holder, claim);
  }
  // A SWMR writer would leave its mark in a file that it merely reads.
  auto shared = share_or_open({path, flags & ~H5F_ACC_SWMR_WRITE, access, nullptr, &holder, claim});
  if (shared || (flags & H5F_ACC_RDWR) == 0) return shared;
  return share_or_open({path, H5F_ACC_RDONLY, access, nullptr, &holder, claim});
}

Result<std::shared_ptr<SharedFile>> SharedFile::share_or_open(const Request& request) {
  FileTable& table = file_table();
  const bool is_on_disk = request.creation == nullptr || driver_of(request.access).writes_to_disk();
  const auto identify = [&] { return is_on_disk ? FileIdentity::of(request.name, request.access) : std::nullopt; };
  const std::optional<FileIdentity> identity = identify();
  TableLock lock(table.mutex);
  std::shared_ptr<SharedFile> shared;
  while (identity && shared == nullptr) {
    table.became_idle.wait(lock, [&] { return !table.busy.contains(*identity); });
    const auto found = table.by_identity.find(*identity);
    if (found == table.by_identity.end()) break;
    shared = found->second;
    const char* const conflict =
        request.holder == nullptr ? shared->sharing_conflict(request.flags, request.access) : nullptr;
    if (conflict != nullptr && shared->users_ > 0) return Error(ErrorCode::locked, conflict).within(request.name);
    // Those that hold it open it again when they need it.
    if (conflict != nullptr) SLAB5_TRY(std::exchange(shared, nullptr)->close(lock));
  }
  if (shared == nullptr) {
    {
      const BusyFile busy(lock, identity);
      SLAB5_TRY_ASSIGN(shared, open_anew(request));
      shared->identity_ = identity ? identity : identify();
    }
    if (shared->identity_) table.by_identity[*shared->identity_] = shared;
    table.by_number[shared->number_] = shared;
  }
  ++(request.claim == Claim::hold ? shared->holds_ : shared->users_);
  return shared;
}

Result<std::shared_ptr<SharedFile>> SharedFile::open_anew(const Request& request) {
  const unsigned intent = request.flags & (H5F_ACC_RDWR | H5F_ACC_SWMR_READ | H5F_ACC_SWMR_WRITE);
  auto access = std::make_shared<FileAccess>(request.access);
  if (access->image != nullptr) access->image = access->image->without_bytes();
  const bool has_path = access->image == nullptr && !driver_of(*access).driver().foreign;
  const std::string path = has_path ? request.name : "";
  auto resolver = std::make_shared<Resolver>(
      request.holder != nullptr ? ExternalPaths(path, *request.holder) : ExternalPaths(path), intent, access);
  SLAB5_TRY_ASSIGN(File file,
                   request.creation != nullptr
                       ? create_file(request.name, request.flags, *request.creation, request.access, resolver)
                       : open_file(request.name, request.flags, request.access, resolver));
  return std::make_shared<SharedFile>(std::move(file), intent, std::move(access), std::move(resolver));
}

const char* SharedFile::sharing_conflict(unsigned flags, const FileAccess& access) const {
  const unsigned present = intent();
  const auto first = this->access();
  if ((flags & H5F_ACC_TRUNC) != 0) return "unable to truncate a file which is already open";
  if ((flags & H5F_ACC_EXCL) != 0) return "file exists";
  if ((flags & ~present & H5F_ACC_RDWR) != 0) return "file is already open for read-only";
  if ((flags & ~present & H5F_ACC_SWMR_WRITE) != 0) return "it is already open, and not for SWMR writing";
  if ((flags & H5F_ACC_SWMR_READ) != 0 && present == H5F_ACC_RDONLY)
    return "it is already open, and not for SWMR reading";
  if (effective_close_degree(access) != close_degree_) return "file close degree doesn't match";
  if (access.lock != first->lock) return "file locking flag values don't match";
  if (access.lock && access.ignore_disabled_locks != first->ignore_disabled_locks) {
    return "file locking 'ignore disabled locks' flag values don't match";
  }
  // The program is to get what it asks for, and not what a link has left behind.
  return users_ == 0 && (flags & H5F_ACC_RDWR) != (present & H5F_ACC_RDWR) ? "it is held for writing" : nullptr;
}

std::shared_ptr<SharedFile> SharedFile::holding(const File& file) {
  const std::lock_guard lock(file_table().mutex);
  return find_in_table(file);
}

std::shared_ptr<SharedFile> SharedFile::use(const File& file) {
  const std::lock_guard lock(file_table().mutex);
  std::shared_ptr<SharedFile> shared = find_in_table(file);
  if (shared == nullptr) fail(H5E_FILE, H5E_BADFILE, "the object's file has been closed");
  ++shared->users_;
  return shared;
}

bool SharedFile::is_open(const std::string& name, const FileAccess& access) {
  const std::optional<FileIdentity> identity = FileIdentity::of(name, access);
  const std::lock_guard lock(file_table().mutex);
  return identity && file_table().by_identity.contains(*identity);
}

void SharedFile::flush_all() {
  for (const auto& [number, shared] : all_files_by_number()) flush_unless_closed(shared->file());
}

void SharedFile::release_all_recent_datasets() {
  for (const auto& [number, shared] : all_files_by_number()) shared->recent_datasets_.clear();
}

void SharedFile::keep_recent(const Object& object) {
  // In a file that changes, a handle would put off the deletion of its object.
  const bool pays = internal::kFavoursSpeed && intent_ == H5F_ACC_RDONLY;
  if (pays && object.shares_file_with(file_)) recent_datasets_.keep(object);
}

std::shared_ptr<const FileAccess> SharedFile::access() const {
  const std::lock_guard lock(mutex_);
  return access_;
}

void SharedFile::edit_access(FunctionRef<void(FileAccess&)> change) {
  const std::lock_guard lock(mutex_);
  auto changed = std::make_shared<FileAccess>(*access_);
  change(*changed);
  access_ = std::move(changed);
}

SharedFile::DriverHandle& SharedFile::keep_driver_handle(const DriverHandle& handle) {
  const std::lock_guard lock(mutex_);
  // Another thread may be reading it.
  if (driver_handle_ != handle) driver_handle_ = handle;
  return driver_handle_;
}

void SharedFile::flush() const {
  flush_on_all_ranks(file_).value();
  for (const auto& held : resolver_->kept_files()) flush_unless_closed(held->file());
}

void SharedFile::start_swmr() {
  file_.start_swmr().value();
  intent_ |= H5F_ACC_SWMR_WRITE;
}

void SharedFile::mount(const Group& start, std::string_view path, const std::shared_ptr<SharedFile>& child) {
  if (!child->mount_path().empty()) fail(H5E_FILE, H5E_MOUNT, "file is already mounted");
  if (child->close_degree_ != close_degree_) fail(H5E_FILE, H5E_MOUNT, "mounted file has different file close degree");
  const Group place = start.group(path).value();
  std::string whole_path = mount_path() + place.path();
  start.mount(path, child->file_).value();
  child->add_user();
  has_mounts_ = true;
  const std::scoped_lock lock(mutex_, child->mutex_);
  mounted_.push_back(child);
  child->mount_path_ = std::move(whole_path);
  child->mount_parent_ = weak_from_this();
}

void SharedFile::unmount(const Group& start, std::string_view path) {
  const Group root = start.group(path).value();
  start.unmount(path).value();
  std::unique_lock lock(mutex_);
  const auto found =
      std::find_if(mounted_.begin(), mounted_.end(), [&](const auto& each) { return each->file_ == root; });
  if (found == mounted_.end()) return;
  const std::shared_ptr<SharedFile> child = *found;
  mounted_.erase(found);
  lock.unlock();
  child->leave_mount().value();
}

Result<void> SharedFile::leave_mount() {
  std::unique_lock lock(mutex_);
  mount_path_.clear();
  mount_parent_.reset();
  lock.unlock();
  return drop_user();
}

std::string SharedFile::mount_path() const {
  const std::lock_guard lock(mutex_);
  return mount_path_;
}

Group SharedFile::top_of_mounts() const {
  std::unique_lock lock(mutex_);
  const auto parent = mount_parent_.lock();
  lock.unlock();
  return parent != nullptr ? parent->top_of_mounts() : file_.root();
}

void SharedFile::add_user() {
  const std::lock_guard lock(file_table().mutex);
  ++users_;
}

std::size_t SharedFile::user_count() const {
  const std::lock_guard lock(file_table().mutex);
  return users_;
}

void SharedFile::remove_user() { drop_user().value(); }

Result<void> SharedFile::drop_user() {
  TableLock lock(file_table().mutex);
  return --users_ == 0 && (holds_ == 0 || (intent() & H5F_ACC_RDWR) != 0) ? close(lock) : Result<void>();
}

Result<void> SharedFile::release_hold() {
  TableLock lock(file_table().mutex);
  return --holds_ == 0 && users_ == 0 ? close(lock) : Result<void>();
}

Result<void> SharedFile::close(TableLock& lock) {
  if (std::exchange(is_closed_, true)) return {};
  file_table().by_number.erase(number_);
  if (identity_) file_table().by_identity.erase(*identity_);
  const BusyFile busy(lock, identity_);
  recent_datasets_.clear();
  Result<void> result = close_on_all_ranks(file_);
  const auto also = [&](const Result<void>& other) { result = result ? other : result; };
  also(resolver_->release_files());
  std::unique_lock own_lock(mutex_);
  const auto children = std::exchange(mounted_, {});
  own_lock.unlock();
  for (const auto& child : children) also(child->leave_mount());
  return result;
}

}  // namespace slab5::capi
