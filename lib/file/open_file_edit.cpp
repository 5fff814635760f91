// An open file's bookkeeping around edits and commits.
#include "format/base/count.hpp"
#include "lib/file/call.hpp"
#include "lib/file/new_group.hpp"
#include "lib/file/open_file.hpp"
#include "lib/file/transaction.hpp"
#include "lib/storage/editor.hpp"

namespace slab5::internal {
namespace {

/// About what an open dataset takes of the ordinary heap, which the budget does not see.
constexpr std::size_t kOpenDatasetSize = 4 * kKiB;

Error describe_loss(const Error& cause, const Shape& before, const Shape& after) {
  if (before == after) return reworded(cause, {cause.message(), "; values that earlier calls wrote are lost"});
  return reworded(cause, {cause.message(), "; values that earlier calls wrote are lost, and the shape is now ", after});
}

}  // namespace

Result<void> OpenFile::check_editable() const {
  if (!storage_->writable()) return fail(ErrorCode::read_only, {"the file is open for reading only"});
  if (!kHas<Feature::transactions>) return {};
  const OpenFile* const in_transaction = Transaction::running_on();
  if (in_transaction == nullptr || in_transaction == this) return {};
  return fail(ErrorCode::unsupported, {"a transaction on ", in_transaction->name(), " cannot change another file"});
}

Result<void> OpenFile::make_root() {
  Edit edit(*this);
  SLAB5_TRY(edit.start());
  SLAB5_TRY_ASSIGN(const ObjectHeader& root, create_group(*storage_, options().root, options().track_order));
  SLAB5_TRY(storage_->set_root(root.address()));
  census_.coverage = Coverage::everything;
  return edit.finish();
}

Result<std::shared_ptr<OpenObject>> OpenFile::adopt(Address address, ObjectKind kind,
                                                    std::unique_ptr<StoredDataset> dataset) {
  const auto object = objects_.make(address, kind);
  object->touched_in = generation_;
  if (dataset != nullptr) SLAB5_TRY(dataset->write_back());
  object->dataset = std::move(dataset);
  SLAB5_TRY(storage_->editor().undo().on_roll_back([this, object] {
    object->deleted = true;
    dirty_.update(object);
  }));
  return objects_.add(object);
}

Result<void> OpenFile::log_changes(const std::shared_ptr<OpenObject>& object) {
  object->touched_in = generation_;
  // A write to a virtual dataset comes to the same source many times.
  if (object->dataset != nullptr && object->dataset->store().is_logging()) return {};
  // This record is older than the dataset's own, so it runs after them.
  SLAB5_TRY(storage_->editor().undo().on_roll_back([this, object, was_deleted = object->deleted] {
    object->deleted = was_deleted;
    dirty_.update(object);
  }));
  return object->dataset != nullptr ? object->dataset->log_changes() : Result<void>();
}

Result<void> OpenFile::mark_deleted(const std::shared_ptr<OpenObject>& object) {
  if (mounted_on(object->address) != nullptr)
    return fail(ErrorCode::locked, {"a file is mounted on a group that would go"});
  // One that only the caller holds needs no undoing, and a large tree has many of those.
  if (object.use_count() > 1) SLAB5_TRY(log_changes(object));
  object->deleted = true;
  object->touched_in = generation_;
  dirty_.update(object);
  return {};
}

Result<void> OpenFile::edit_dataset(const std::shared_ptr<OpenObject>& object, std::string_view path,
                                    FunctionRef<Result<void>(StoredDataset&)> work) {
  SLAB5_TRY(log_changes(object));
  if (!object->loss) return std::exchange(object->loss, {});
  SLAB5_TRY(work(*object->dataset));
  // The cache must not accept what the disk is known to refuse.
  if (is_write_back_failing() && object->dataset->is_dirty()) {
    SLAB5_TRY(object->dataset->write_back());
    write_back_retry_ = generation_;
  }
  if (object->self == nullptr && object->dataset->is_dirty()) {
    object->path = path;
    // The few datasets that a small program holds anyway take no more memory for being dirty.
    constexpr std::size_t kFewDatasets = 16;
    const std::size_t most = budget_.share(share::kDirtyDatasets) / kOpenDatasetSize + 1;
    if (dirty_.size() > most && (dirty_.size() > kFewDatasets || dirty_.count_unheld() > most)) {
      datasets_->note_write_through();
      SLAB5_TRY(object->dataset->write_back());
    }
  }
  dirty_.update(object);
  return {};
}

void OpenFile::end_edit(bool finished) {
  edit_ = nullptr;
  if (finished) {
    storage_->editor().finish();
    edited_.store(true, std::memory_order_relaxed);
  } else {
    storage_->editor().roll_back();
    datasets_->heap().forget_room();
    forget_marked_survivors();
  }
}

Result<void> OpenFile::write_back_dataset(const std::shared_ptr<OpenObject>& object, WriteBack which,
                                          OnIoError on_error) {
  StoredDataset& dataset = *object->dataset;
  const auto attempt = [&](auto work) -> decltype(work()) {
    Edit edit(*this);
    SLAB5_TRY(edit.start());
    SLAB5_TRY(log_changes(object));
    auto result = work();
    if (result) SLAB5_TRY(edit.finish());
    return result;
  };
  const auto is_kept = [&](const Error& error) { return error.code() == ErrorCode::io && on_error == OnIoError::keep; };
  const Result<void> written = attempt([&] { return dataset.write_back(which); });
  // Within a call or a transaction, the failure undoes all of that instead.
  if (written || is_in_edit() || storage_->editor().in_savepoint() || is_kept(written.error())) return written;

  // Giving up appended chunks shrinks the dataset. Without that they stay dirty, and the file at its last commit.
  if (!kHas<Feature::resizing>) return written;
  using Loss = StoredDataset::Loss;
  const Shape shape = dataset.dataspace().shape;
  Result<bool> dropped = attempt([&] { return dataset.write_back_without(Loss::unencodable_chunks); });
  if (!dropped && !is_kept(dropped.error()))
    dropped = attempt([&] { return dataset.write_back_without(Loss::dirty_chunks); });
  if (!dropped) return dropped.error();
  if (*dropped) object->loss = describe_loss(written.error(), shape, dataset.dataspace().shape);
  return {};
}

Result<void> OpenFile::write_back_datasets(WriteBack which, OnIoError on_error, bool takes_turns) {
  // A disk that is full is likely to stay so for a while.
  constexpr std::uint64_t kCallsBeforeRetry = 1024;
  datasets_->start_write_back(which);
  bool has_stopped = false;
  Result<void> result = dirty_.for_each([&](const std::shared_ptr<OpenObject>& object) -> Result<void> {
    if (!has_stopped && object->dataset->needs_write_back(which)) {
      has_stopped = takes_turns;
      if (const Result<void> written = write_back_dataset(object, which, on_error); !written) {
        return written.error().within(object->path);
      }
    }
    dirty_.update(object);
    return {};
  });
  write_back_retry_ = result ? std::nullopt : std::optional(generation_ + kCallsBeforeRetry);
  return result;
}

Result<void> OpenFile::take_losses() {
  if (!kHas<Feature::resizing>) return {};
  Result<void> first;
  std::uint64_t others = 0;
  SLAB5_TRY(dirty_.for_each([&](const std::shared_ptr<OpenObject>& object) -> Result<void> {
    const Result<void> loss = std::exchange(object->loss, {});
    if (!loss && !first) ++others;
    if (!loss && first) first = loss.error().within(object->path);
    dirty_.update(object);
    return {};
  }));
  if (others == 0) return first;
  return reworded(first.error(),
                  {first.error().message(), "; changes to ", Count{others, "other dataset"}, " are lost too"});
}

// A program that writes to each of a million datasets once should not keep them all open, and one that appends to each
// in turn should. The second kind keeps its handles, or comes back to chunks that were written back.
bool OpenFile::should_close_datasets() {
  if (dirty_.size() <= dirty_review_at_) return false;
  const std::size_t half = dirty_.size() / 2;
  if (datasets_->resumed_appends() < half && dirty_.count_unheld() > half) return true;
  dirty_review_at_ *= 2;
  return false;
}

void OpenFile::note_walk(std::uint64_t objects) {
  if (!kFavoursSpeed || !is_removing_) return holes_.after_visiting(*storage_, objects);
  unmatched_walk_ = objects;
}

void OpenFile::finish_removals() {
#if SLAB5_FAVOURS_SPEED
  if (const auto delete_waiting = std::exchange(census_.delete_waiting, nullptr)) delete_waiting(*this);
  if (unmatched_walk_ > 0) holes_.after_visiting(*storage_, std::exchange(unmatched_walk_, 0));
#endif
}

Result<void> OpenFile::keep_to_budget(Change next) {
  if (next != Change::removal) finish_removals();
  expect_growth(0);
  if (unnamed_ != nullptr) unnamed_->sweep(UnnamedObjects::Sweep::before_edit);
  // The sweep makes edits of its own.
  if (kFavoursSpeed) is_removing_ = next == Change::removal;
  // While the disk takes no write-back, the calls that it has room for go on, and nothing is committed.
  if (write_back_retry_ && generation_ < *write_back_retry_) return {};
  if (is_write_back_failing() || storage_->editor().needs_commit() || should_close_datasets()) {
    datasets_->request_write_back(WriteBack::all);
  }
  while (const std::optional<WriteBack> due = datasets_->due_write_back()) {
    const bool was_reported = is_write_back_failing();
    // A call that must not take long makes room by one dataset.
    const bool takes_turns = storage_->editor().avoids_syncs() && !storage_->editor().needs_commit() && !was_reported;
    if (Result<void> written = write_back_datasets(*due, OnIoError::keep, takes_turns); !written) {
      return was_reported ? Result<void>() : written;
    }
    if (!storage_->editor().needs_commit()) break;
    if (*due == WriteBack::all && !takes_turns) {
      finish_removals();
      return storage_->commit();
    }
    datasets_->request_write_back(WriteBack::all);
  }
  return {};
}

Result<void> OpenFile::write_back() {
  if (!was_edited()) return {};
  const FileLock lock(*this, FileLock::Kind::exclusive);
  SLAB5_TRY(lock.status());
  SLAB5_TRY(write_back_datasets(WriteBack::all, OnIoError::keep));
  return take_losses();
}

Result<void> OpenFile::check_may_replace(const Result<void>& losses) const {
  if (!storage_->is_staged()) return {};
  if (root_ == nullptr) return fail(ErrorCode::cancelled, {"it could not be created, so the old file is kept"});
  if (!losses) return reworded(losses.error(), {losses.error().message(), "; the old file is kept"});
  // A program that drops its handles after an error has given up. One that calls close() has chosen to go on.
  if (!is_being_destroyed_ || !may_be_incomplete_) return {};
  return fail(ErrorCode::io, {"a write to it had failed, so the old file is kept"});
}

Result<void> OpenFile::flush() {
  std::vector<Mount> mounts;
  const auto flush_alone = [&]() -> Result<void> {
    const FileLock lock(*this, FileLock::Kind::between_calls);
    SLAB5_TRY(lock.status());
    if (kHas<Feature::other_files>) mounts = mounts_;
    if (!storage_->writable()) return {};
    // Only a staged file looks at this, and it is no longer staged if the flush succeeds.
    may_be_incomplete_ = true;
    if (unnamed_ != nullptr) unnamed_->sweep(UnnamedObjects::Sweep::at_flush);
    finish_removals();
    // After one failure the caller may still make room on the disk. After two, the other changes matter more.
    SLAB5_TRY(write_back_datasets(WriteBack::all, write_back_retry_ ? OnIoError::drop : OnIoError::keep));
    if (storage_->is_staged()) SLAB5_TRY(check_may_replace(take_losses()));
    SLAB5_TRY(storage_->flush());
    return take_losses();
  };
  if (const Result<void> flushed = flush_alone(); !flushed) return flushed.error().within(name_);
  for (const Mount& mount : mounts) {
    if (!mount.child->is_closed()) SLAB5_TRY(mount.child->flush());
  }
  if (!kHas<Feature::other_files> || is_linked_) return {};
  for (const auto& linked : set_->linked_files()) {
    if (!linked->is_closed()) SLAB5_TRY(linked->flush());
  }
  return set_->failed_commit();
}

}  // namespace slab5::internal
