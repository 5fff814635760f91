#include "lib/file/call.hpp"

#include "format/base/memory.hpp"
#include "lib/driver/system.hpp"

#if SLAB5_WRITE
#include "lib/file/transaction.hpp"
#include "lib/storage/editor.hpp"
#endif

namespace slab5::internal {
namespace {

/// The last lock that this thread has taken, on any file.
#if SLAB5_THREADS
thread_local
#endif
    const FileLock* innermost_lock = nullptr;

/// A transaction takes its file's mutex before it knows which others it needs, so it may break the order that keeps
/// threads from waiting for each other.
bool may_wait_for([[maybe_unused]] const CallMutex& mutex) {
#if SLAB5_WRITE && SLAB5_THREADS
  const OpenFile* const held = Transaction::running_on();
  return held == nullptr || held->set().call_mutex().is_newer_than(mutex);
#else
  return true;
#endif
}

bool lock_with_timeout(CallMutex& mutex, FileLock::Kind kind) {
  constexpr std::uint32_t kMicrosecondsBetweenTries = 1000;
  constexpr int kTries = 5000;
  for (int attempt = 0; attempt < kTries; ++attempt) {
    if (kind == FileLock::Kind::shared ? mutex.try_lock_shared() : mutex.try_lock()) return true;
    sleep_microseconds(kMicrosecondsBetweenTries);
  }
  return false;
}

/// Whether a MemoryBlock has its reserve free, if need be after the file's caches have given up their memory.
bool has_reserve(Budget& budget) {
  // Most calls require a little more, for names and members, at points where no cache can give way.
  constexpr std::size_t kForNames = 128 * sizeof(void*);
  if (Memory::spare() < kForNames) budget.reclaim_all();
  return Memory::spare() > 0;
}

}  // namespace

FileLock::FileLock(OpenFile& file, Kind kind) : file_(file), outer_(std::exchange(innermost_lock, this)), kind_(kind) {
  if (file.is_being_destroyed_) return;
  for (;;) {
    CallMutex& mutex = file.set().call_mutex();
    // A resolver can lead a call to any file.
    bool is_in_order = true;
    for (const FileLock* outer = outer_; outer != nullptr; outer = outer->outer_) {
      if (outer->mutex_ != nullptr && mutex.is_newer_than(*outer->mutex_)) is_in_order = false;
      if (outer->mutex_ != &mutex) continue;
      // A typed read holds a lock around its steps, and leaves it to them to report a refusal.
      lacks_memory_ = outer->lacks_memory_;
      refused_ =
          lacks_memory_ || kind == Kind::between_calls || (kind == Kind::exclusive && outer->kind_ == Kind::shared);
      return;
    }
    if (outer_ == nullptr) mutex.wait_for_writers();
    if (SLAB5_THREADS && (!is_in_order || !may_wait_for(mutex))) {
      refused_ = timed_out_ = !lock_with_timeout(mutex, kind);
      if (refused_) return;
    } else {
      kind == Kind::shared ? mutex.lock_shared() : mutex.lock();
    }
    if (&mutex.current() == &mutex) {
      mutex_ = &mutex;
      // A flush or a close takes next to nothing from operator new, and a close must get to let go of the file.
      if (Memory::is_block() && outer_ == nullptr && kind != Kind::between_calls)
        refused_ = lacks_memory_ = !has_reserve(file.budget());
      return;
    }
    // A mount has merged the mutex into another while this thread waited for it.
    kind == Kind::shared ? mutex.unlock_shared() : mutex.unlock();
  }
}

FileLock::~FileLock() {
  innermost_lock = outer_;
  if (mutex_ != nullptr) kind_ == Kind::shared ? mutex_->unlock_shared() : mutex_->unlock();
}

Error FileLock::refusal() const {
  // As constants, these are dropped from a build with static errors.
  constexpr std::string_view kClosed = "the file is closed";
  constexpr std::string_view kBusy = "another thread is using the file, and may be waiting for this one";
  constexpr std::string_view kInCall =
      "the file cannot be flushed, closed or mounted from within a call or a transaction on it";
  constexpr std::string_view kInRead = "the file cannot be changed from within a call that reads it";
  if (!refused_) return {ErrorCode::closed, kClosed};
  if (lacks_memory_) return Memory::require(SIZE_MAX).error();
  return {ErrorCode::locked, timed_out_ ? kBusy : kind_ == Kind::between_calls ? kInCall : kInRead};
}

TwoFileLock::TwoFileLock(OpenFile& first, FileLock::Kind first_kind, OpenFile& second, FileLock::Kind second_kind) {
  // A mount can change either file's mutex until that is held, so the order is checked again under the outer lock.
  for (;;) {
    if (first.set().call_mutex().is_newer_than(second.set().call_mutex())) {
      outer_.emplace(first, first_kind);
      if (!first.set().call_mutex().is_newer_than(second.set().call_mutex())) continue;
      inner_.emplace(second, second_kind);
    } else {
      outer_.emplace(second, second_kind);
      if (first.set().call_mutex().is_newer_than(second.set().call_mutex())) continue;
      inner_.emplace(first,
                     &first.set().call_mutex() == &second.set().call_mutex() ? FileLock::Kind::shared : first_kind);
    }
    return;
  }
}

#if SLAB5_WRITE

Result<void> Edit::begin(Change change) {
  SLAB5_TRY(lock_.status());
  SLAB5_TRY(file_.check_editable());
  if (change != Change::elements && file_.storage().is_swmr_writer() && file_.options().restrict_swmr_writer) {
    return fail(ErrorCode::unsupported, {"a SWMR writer may only write and append to existing datasets"});
  }
  if (file_.edit_ == nullptr) {
    file_.storage().editor().avoid_syncs(change == Change::elements);
    SLAB5_TRY(file_.keep_to_budget(change));
  }
  is_requested_ = true;
  return start();
}

Result<void> Edit::start() {
  if (file_.edit_ == nullptr) {
    SLAB5_TRY(file_.storage().editor().begin());
    file_.edit_ = this;
  }
  running_ = true;
  return {};
}

Result<void> Edit::finish() {
  if (inner_failed_) return fail(ErrorCode::cancelled, {"a part of the call has failed"});
  if (file_.edit_ == this) {
    // Writing a dataset back changes its header, and mostly a block or two of its index.
    constexpr std::uint64_t kMetadataOfAWriteBack = 512;
    const Cause cause = is_requested_ ? Cause::request : Cause::write_back;
    SLAB5_TRY(file_.storage().editor().reserve_room(file_.dirty_.size() * kMetadataOfAWriteBack, cause));
  }
  running_ = false;
  ++file_.generation_;
  if (file_.edit_ != this) return {};
  file_.end_edit(true);
  if (is_requested_) file_.storage().editor().avoid_syncs(false);
  return {};
}

void Edit::abandon() {
  ++file_.generation_;
  if (file_.edit_ == this) return file_.end_edit(false);
  file_.edit_->inner_failed_ = true;
}

#endif

}  // namespace slab5::internal
