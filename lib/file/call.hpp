// What a call holds while it runs: the file's lock, and if it changes the file, an Edit.
//
// Both nest on one thread, so a call may be built of others: the inner ones join the outer one's lock and Edit.
#pragma once

#include <optional>

#include "lib/file/open_file.hpp"

namespace slab5::internal {

/// Holds a file's CallMutex, unless this thread holds it already.
class FileLock {
 public:
  enum class Kind : std::uint8_t {
    shared,
    exclusive,
    between_calls,  ///< Exclusive, and it does not nest.
  };

  FileLock(OpenFile& file, Kind kind);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  /// An error if the file is closed, if this kind cannot nest in the lock that the thread has, or if the caller's
  /// MemoryBlock is too full to start a call.
  Result<void> status() const { return !refused_ && !file_.is_closed() ? Result<void>() : refusal(); }

 private:
  [[gnu::cold]] Error refusal() const;

  OpenFile& file_;
  const FileLock* outer_;
  Kind kind_;
  /// Null unless this one has taken it.
  CallMutex* mutex_ = nullptr;
  bool refused_ = false;
  bool timed_out_ = false;
  bool lacks_memory_ = false;
};

/// Locks two files in an order in which no two threads wait for each other. They may share their mutex, and it is then
/// taken as `second_kind`, which must not be the weaker.
class TwoFileLock {
 public:
  TwoFileLock(OpenFile& first, FileLock::Kind first_kind, OpenFile& second, FileLock::Kind second_kind);

  /// An error if either FileLock has one.
  Result<void> status() const {
    SLAB5_TRY(outer_->status());
    return inner_->status();
  }

 private:
  std::optional<FileLock> outer_;
  std::optional<FileLock> inner_;
};

#if SLAB5_WRITE

/// One call that changes the file. It rolls back unless finish() is called. An inner one that fails makes the outer one
/// fail too.
class Edit {
 public:
  explicit Edit(OpenFile& file) : file_(file), lock_(file, FileLock::Kind::exclusive) {}
  Edit(const Edit&) = delete;
  Edit& operator=(const Edit&) = delete;
  ~Edit() {
    if (running_) abandon();
  }

  /// First brings buffered and deferred changes back within the budget, which may commit the file.
  Result<void> begin(Change change);
  Result<void> finish();

 private:
  friend class OpenFile;

  /// begin(), without the checks and the housekeeping.
  Result<void> start();
  void abandon();

  OpenFile& file_;
  FileLock lock_;
  bool running_ = false;
  /// It has begun with begin(), unlike a write-back.
  bool is_requested_ = false;
  bool inner_failed_ = false;
};

#endif

}  // namespace slab5::internal
