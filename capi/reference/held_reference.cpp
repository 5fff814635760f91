#include "capi/reference/held_reference.hpp"

#include <H5Rpublic.h>

#include <cstdint>
#include <cstring>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "capi/base/entry.hpp"
#include "capi/base/threads.hpp"

namespace slab5::capi {
namespace {

/// Dropping an entry may close a file, so none is dropped under the lock.
struct ReferenceTable {
  BriefMutex mutex;
  std::uint64_t last_number = 0;
  std::unordered_map<std::uint64_t, std::shared_ptr<const HeldReference>> by_number;
};

ReferenceTable& reference_table() {
  static auto& table = *new ReferenceTable;
  return table;
}

std::uint64_t reference_number(const void* element) {
  std::uint64_t number = 0;
  std::memcpy(&number, required(element, "reference"), sizeof number);
  return number;
}

}  // namespace

std::shared_ptr<ObjectHandle> hold_file_of(const Object& object) {
  // The elements of a transfer share one.
  thread_local std::weak_ptr<ObjectHandle> last;
  std::shared_ptr<ObjectHandle> handle = last.lock();
  if (handle != nullptr && handle->object().shares_file_with(object)) return handle;
  const File file = object.file();
  const std::shared_ptr<SharedFile> shared = SharedFile::holding(file);
  if (shared == nullptr) return nullptr;
  last = handle = std::make_shared<ObjectHandle>(Location{Opening(shared, file.name()).reopen(), file});
  return handle;
}

void store_held_reference(std::shared_ptr<const HeldReference> held, void* element) {
  std::memset(required(element, "reference"), 0, sizeof(H5R_ref_t));
  if (held == nullptr) return;
  ReferenceTable& table = reference_table();
  const std::lock_guard lock(table.mutex);
  table.by_number.emplace(++table.last_number, std::move(held));
  std::memcpy(element, &table.last_number, sizeof table.last_number);
}

std::shared_ptr<const HeldReference> held_reference_in(const void* element) {
  const std::uint64_t number = reference_number(element);
  if (number == 0) return nullptr;
  ReferenceTable& table = reference_table();
  const std::lock_guard lock(table.mutex);
  const auto found = table.by_number.find(number);
  require(found != table.by_number.end(), "the reference has been destroyed, or was never made");
  return found->second;
}

void destroy_held_reference(void* element) {
  const std::shared_ptr<const HeldReference> held = held_reference_in(element);
  if (held == nullptr) return;
  {
    const std::lock_guard lock(reference_table().mutex);
    reference_table().by_number.erase(reference_number(element));
  }
  std::memset(element, 0, sizeof(H5R_ref_t));
}

void destroy_held_references() {
  std::unique_lock lock(reference_table().mutex);
  const auto all = std::exchange(reference_table().by_number, {});
  lock.unlock();
}

}  // namespace slab5::capi
