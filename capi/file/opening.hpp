// One opening of a file, and the id that stands for it.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "capi/base/ids.hpp"
#include "capi/base/threads.hpp"
#include "capi/file/shared_file.hpp"

namespace slab5::capi {

/// What one H5Fopen() has made. It keeps the file open while its id, or an object that was opened through it, is.
class Opening : public std::enable_shared_from_this<Opening> {
 public:
  /// Takes over one user of `shared`.
  Opening(std::shared_ptr<SharedFile> shared, std::string name) : shared_(std::move(shared)), name_(std::move(name)) {}
  Opening(const Opening&) = delete;
  Opening& operator=(const Opening&) = delete;

  [[nodiscard]] SharedFile& shared() const { return *shared_; }
  [[nodiscard]] const File& file() const { return shared_->file(); }
  /// As the program gave it.
  [[nodiscard]] const std::string& name() const { return name_; }

  [[nodiscard]] const std::shared_ptr<SharedFile>& shared_pointer() const { return shared_; }

  /// The id that H5Fopen() and its like return.
  hid_t first_id();
  /// True once, if there has been such an id. Closing that one commits the file, even if it stays open.
  bool take_due_commit() { return commits_with_id_.exchange(false); }
  /// Its id with one more reference, or a new id if the program has closed that.
  hid_t take_id();
  /// Another opening of the same file.
  [[nodiscard]] std::shared_ptr<Opening> reopen() const;
  /// An opening of the file of `other`, which a link, a reference or a mount has led to. It must get a user.
  static std::shared_ptr<Opening> of_other_file(const Object& other);

  /// From now on its absolute paths start in the outermost file of its mounts. Other openings stay apart.
  void join_mounts() { joins_mounts_ = true; }
  /// The root of that file, or nothing if this has nothing to do with mounts.
  [[nodiscard]] std::optional<Group> top_of_mounts() const {
    if (!joins_mounts_ && !shared_->has_mounts()) return {};
    return joins_mounts_ ? shared_->top_of_mounts() : file().root();
  }
  /// Where absolute paths start.
  [[nodiscard]] Group root() const { return joins_mounts_ ? shared_->top_of_mounts() : file().root(); }

  /// Its id and each of its objects is a user. Removing the last one may close the file, and throws if that fails.
  void add_user() { ++users_; }
  void remove_user();
  [[nodiscard]] std::size_t user_count() const { return users_; }

 private:
  std::shared_ptr<SharedFile> shared_;
  std::string name_;
  std::atomic<std::size_t> users_{0};
  std::atomic<bool> is_closed_{false};
  std::atomic<bool> commits_with_id_{false};
  std::atomic<bool> joins_mounts_{false};
  BriefMutex mutex_;
  hid_t id_ = H5I_INVALID_HID;
};

}  // namespace slab5::capi
