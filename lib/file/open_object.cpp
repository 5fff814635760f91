#include "lib/file/open_object.hpp"

#include "format/index/group_links.hpp"

namespace slab5::internal {

Result<ObjectKind> kind_of(const ObjectHeader& header) {
  if (is_group(header)) return ObjectKind::group;
  if (header.has(MessageType::datatype)) {
    return header.has(MessageType::dataspace) ? ObjectKind::dataset : ObjectKind::datatype;
  }
  return damaged(Structure::object_header, header.address(), {"it is no group, dataset or datatype"});
}

std::optional<Message> markable_message(const ObjectHeader& header) {
  using enum MessageType;
  return header.find(header.has(link_info) ? link_info : header.has(symbol_table) ? symbol_table : dataspace);
}

bool has_deletion_mark(const ObjectHeader& header) {
  const std::optional<Message> message = markable_message(header);
  return message && (message->flags & kDeletionMark) == kDeletionMark;
}

OpenObject::~OpenObject() { table.remove(*this); }

std::shared_ptr<OpenObject> OpenObjects::find(Address address) {
  const Guard lock(mutex_);
  const Entry* const entry = objects_.find(address);
  return entry != nullptr && !entry->object->deleted ? entry->shared.lock() : nullptr;
}

Result<std::shared_ptr<OpenObject>> OpenObjects::add(const std::shared_ptr<OpenObject>& object) {
  const Guard lock(mutex_);
  Entry* const entry = objects_.find(object->address);
  if (entry == nullptr) {
    SLAB5_TRY(objects_.insert(object->address, {object.get(), object}));
    return object;
  }
  if (entry->object->deleted) {
    // Closing the file would not find it any more.
    entry->object->dataset.reset();
  } else if (auto first = entry->shared.lock()) {
    return first;
  } else if (SLAB5_THREADS) {
    replaced_.add(*entry->object);
  }
  *entry = {object.get(), object};
  return object;
}

void OpenObjects::remove(OpenObject& object) {
  const Guard lock(mutex_);
  // Under the mutex, which is all that keeps another thread from closing the file meanwhile.
  object.dataset.reset();
  if (SLAB5_THREADS) replaced_.remove(object);
  const Entry* const entry = objects_.find(object.address);
  if (entry != nullptr && entry->object == &object) objects_.erase(object.address);
}

void OpenObjects::for_each(FunctionRef<void(OpenObject&)> visit) {
  const Guard lock(mutex_);
  objects_.for_each([&](Address /*address*/, const Entry& entry) { visit(*entry.object); });
  if (!SLAB5_THREADS) return;
  for (OpenObject* object = replaced_.first(); object != nullptr; object = Replaced::next(*object)) visit(*object);
}

std::shared_ptr<OpenObject> OpenObjects::make(Address address, ObjectKind kind) {
  return std::make_shared<OpenObject>(*this, address, kind);
}

std::vector<std::shared_ptr<OpenObject>> OpenObjects::select(FunctionRef<bool(const OpenObject&)> is_wanted) {
  std::vector<std::shared_ptr<OpenObject>> objects;
  const Guard lock(mutex_);
  objects_.for_each([&](Address /*address*/, const Entry& entry) {
    if (auto object = is_wanted(*entry.object) ? entry.shared.lock() : nullptr) objects.push_back(std::move(object));
  });
  return objects;
}

#if SLAB5_WRITE

void DirtyDatasets::update(const std::shared_ptr<OpenObject>& object) {
  const bool belongs = !object->deleted && object->dataset != nullptr && (object->dataset->is_dirty() || !object->loss);
  if (belongs == (object->self != nullptr)) return;
  if (!belongs) return remove(*object);
  object->self = object;
  list_.add(*object);
  ++size_;
}

void DirtyDatasets::remove(OpenObject& object) {
  list_.remove(object);
  --size_;
  // This may be its last owner.
  const std::shared_ptr<OpenObject> owner = std::move(object.self);
}

Result<void> DirtyDatasets::for_each(FunctionRef<Result<void>(const std::shared_ptr<OpenObject>&)> visit) const {
  // One that is removed and comes back, as after a failed write-back, is not visited again.
  OpenObject* next = list_.first();
  for (std::size_t left = size_; left > 0 && next != nullptr; --left) {
    const std::shared_ptr<OpenObject> object = std::exchange(next, List::next(*next))->self;
    SLAB5_TRY(visit(object));
  }
  return {};
}

std::size_t DirtyDatasets::count_unheld() const {
  std::size_t count = 0;
  for (const OpenObject* object = list_.first(); object != nullptr; object = List::next(*object)) {
    if (object->self.use_count() == 1) ++count;
  }
  return count;
}

void DirtyDatasets::clear() {
  while (!list_.empty()) remove(*list_.first());
}

#endif

}  // namespace slab5::internal
