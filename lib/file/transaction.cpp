#include "lib/file/transaction.hpp"

#include "lib/storage/editor.hpp"

namespace slab5::internal {
namespace {

#if SLAB5_THREADS
thread_local
#endif
    OpenFile* file_in_transaction = nullptr;

bool is_virtual(const OpenObject& object) {
  return object.dataset != nullptr && object.dataset->description().layout.layout == Layout::virtual_dataset;
}

}  // namespace

OpenFile* Transaction::running_on() { return file_in_transaction; }

Transaction::~Transaction() {
  if (running_) roll_back();
}

Result<void> Transaction::begin() {
  SLAB5_TRY(lock_.status());
  SLAB5_TRY(file_.check_editable());
  if (file_.is_in_edit()) return fail(ErrorCode::locked, {"a transaction cannot start within a call on the file"});
  SLAB5_TRY(file_.keep_to_budget(Change::anything));
  SLAB5_TRY(file_.write_back());
  SLAB5_TRY(file_.storage().editor().begin_savepoint());
  generation_ = ++file_.generation_;
  if (file_.unnamed_ != nullptr) unnamed_ = file_.unnamed_->objects();
  had_census_ = file_.census().coverage.has_value();
  outer_ = std::exchange(file_in_transaction, &file_);
  running_ = true;
  return {};
}

Result<void> Transaction::finish() {
  // A buffered chunk that cannot be stored is dropped alone, which would tear the transaction if it happened later.
  SLAB5_TRY(file_.write_back());
  SLAB5_TRY(file_.storage().editor().release_savepoint());
  file_in_transaction = outer_;
  running_ = false;
  return {};
}

void Transaction::roll_back() {
  Editor& editor = file_.storage().editor();
  const std::vector<std::shared_ptr<OpenObject>> objects = file_.objects_.select([&](const OpenObject& object) {
    return object.touched_in >= generation_ || (!object.deleted && is_virtual(object));
  });
  for (const std::shared_ptr<OpenObject>& object : objects) {
    const bool was_made_within = editor.allocator().is_fresh({object->address.value, 1});
    if (was_made_within) {
      discard(object);
    } else {
      object->deleted = false;
    }
  }
  file_.objects_.for_each([](OpenObject& object) {
    object.links = object.attributes = {};
    object.is_unnamed = false;
  });
  for (const std::shared_ptr<OpenObject>& object : unnamed_) object->is_unnamed = true;
  editor.roll_back_savepoint();
  file_in_transaction = outer_;
  ++file_.generation_;
  file_.write_back_retry_.reset();
  file_.datasets().heap().forget_room();
  file_.forget_marked_survivors();
  // A census that was taken within it, or that it may have changed, does not describe the file any more.
  if (!had_census_ || file_.census().uncounted.size() > 0) file_.census().forget_counts();
  reload_datasets(objects);
}

void Transaction::reload_datasets(std::span<const std::shared_ptr<OpenObject>> objects) {
  // Virtual datasets come last, since they take their extent from others.
  for (const bool takes_virtual : {false, true}) {
    for (const std::shared_ptr<OpenObject>& object : objects) {
      StoredDataset* const dataset = object->deleted ? nullptr : object->dataset.get();
      if (dataset == nullptr || is_virtual(*object) != takes_virtual) continue;
      const auto reload = [&](const ObjectHeader& header) { return dataset->reload(header); };
      // One that cannot be read again must not go on with what it knew. A new handle may still open it.
      if (!file_.header(object->address).and_then(reload)) discard(object);
      file_.dirty_.update(object);
    }
  }
}

void Transaction::discard(const std::shared_ptr<OpenObject>& object) {
  object->deleted = true;
  object->touched_in = 0;
  file_.dirty_.update(object);
  object->dataset.reset();
}

}  // namespace slab5::internal
