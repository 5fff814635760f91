#include "capi/base/ids.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <string>
#include <unordered_map>

#include "capi/base/entry.hpp"
#include "capi/base/threads.hpp"

namespace slab5::capi {
namespace {

struct Slot {
  std::shared_ptr<IdObject> object;
  int references;
  Owner owner;
};

/// Part of the ids of one type. Consecutive ids are in different shards, so threads seldom meet.
struct Shard {
  Mutex mutex;
  std::unordered_map<hid_t, Slot> slots;
};

struct IdsOfType {
  std::conditional_t<SLAB5_THREADS, std::atomic<std::int64_t>, std::int64_t> next_number{0};
  std::array<Shard, SLAB5_THREADS ? 8 : 1> shards;
};

IdsOfType& ids_of(H5I_type_t type) {
  // It is never destroyed, since the program's own exit handlers may still close ids. Entry 0 stays empty.
  static auto& table = *new std::array<IdsOfType, kIdTypeCount + 1>;
  return table[type > 0 && type <= kIdTypeCount ? type : 0];
}

Shard& shard_of(hid_t id) {
  auto& shards = ids_of(id_type(id)).shards;
  return shards[static_cast<std::size_t>(id) % shards.size()];
}

void insert_slot(hid_t id, Slot slot) {
  Shard& shard = shard_of(id);
  const std::lock_guard lock(shard.mutex);
  shard.slots.emplace(id, std::move(slot));
}

/// The shard must be locked.
Slot& open_slot(Shard& shard, hid_t id) {
  const auto found = shard.slots.find(id);
  if (found == shard.slots.end()) fail(H5E_ID, H5E_BADID, "invalid identifier " + std::to_string(id));
  return found->second;
}

int add_reference(Slot& slot) {
  require(slot.references < INT_MAX, "the id has too many references", H5E_OVERFLOW);
  return ++slot.references;
}

const char* id_type_name(H5I_type_t type) {
  switch (type) {
    case H5I_FILE: return "a file";
    case H5I_GROUP: return "a group";
    case H5I_DATATYPE: return "a datatype";
    case H5I_DATASPACE: return "a dataspace";
    case H5I_DATASET: return "a dataset";
    case H5I_ATTR: return "an attribute";
    case H5I_VFL: return "a file driver";
    case H5I_GENPROP_CLS: return "a property list class";
    case H5I_GENPROP_LST: return "a property list";
    case H5I_ERROR_CLASS: return "an error class";
    case H5I_ERROR_MSG: return "an error code";
    case H5I_ERROR_STACK: return "an error stack";
    case H5I_SPACE_SEL_ITER: return "a selection iterator";
    default: return "of the type that the call needs";
  }
}

[[noreturn]] void reject_id(hid_t id, H5I_type_t type) {
  reject("invalid identifier: " + std::to_string(id) + " is not " + id_type_name(type), H5E_BADTYPE);
}

/// Drops a reference. With a `type`, it is the work of close_id().
int drop_reference(hid_t id, H5I_type_t type) {
  Shard& shard = shard_of(id);
  std::unique_lock lock(shard.mutex);
  const auto found = shard.slots.find(id);
  if (type != H5I_BADID && (id_type(id) != type || found == shard.slots.end())) reject_id(id, type);
  Slot& slot = found != shard.slots.end() ? found->second : open_slot(shard, id);
  if (slot.references > 1) return --slot.references;
  if (slot.owner == Owner::library) {
    require(type == H5I_BADID, "a predefined id is immutable and cannot be closed");
    return slot.references;
  }
  const bool has_callbacks = id_type(id) == H5I_GENPROP_LST;
  const std::shared_ptr<IdObject> object = has_callbacks ? slot.object : std::move(slot.object);
  if (has_callbacks) {
    lock.unlock();
    object->before_close(id);
    lock.lock();
  }
  shard.slots.erase(id);
  lock.unlock();
  try {
    object->close();
  } catch (...) {
    if (object->survives_failed_close()) insert_slot(id, {object, 1, Owner::program});
    throw;
  }
  return 0;
}

}  // namespace

hid_t add_id(H5I_type_t type, std::shared_ptr<IdObject> object, Owner owner) {
  const hid_t id = make_id(type, ids_of(type).next_number++);
  insert_slot(id, {std::move(object), 1, owner});
  return id;
}

std::shared_ptr<IdObject> find_id(hid_t id) {
  Shard& shard = shard_of(id);
  const std::lock_guard lock(shard.mutex);
  const auto found = shard.slots.find(id);
  return found != shard.slots.end() ? found->second.object : nullptr;
}

bool is_open_id(hid_t id) {
  Shard& shard = shard_of(id);
  const std::lock_guard lock(shard.mutex);
  return shard.slots.contains(id);
}

bool is_held_by_program(hid_t id) {
  Shard& shard = shard_of(id);
  const std::lock_guard lock(shard.mutex);
  const auto found = shard.slots.find(id);
  return found != shard.slots.end() && (found->second.owner == Owner::program || found->second.references > 1);
}

std::shared_ptr<IdObject> get_id(hid_t id, H5I_type_t type) {
  std::shared_ptr<IdObject> object = id_type(id) == type ? find_id(id) : nullptr;
  if (object == nullptr) reject_id(id, type);
  return object;
}

int reference_count(hid_t id) {
  Shard& shard = shard_of(id);
  const std::lock_guard lock(shard.mutex);
  return open_slot(shard, id).references;
}

int retain_id(hid_t id) {
  Shard& shard = shard_of(id);
  const std::lock_guard lock(shard.mutex);
  return add_reference(open_slot(shard, id));
}

bool retain_if_open(hid_t id) {
  Shard& shard = shard_of(id);
  const std::lock_guard lock(shard.mutex);
  const auto found = shard.slots.find(id);
  return found != shard.slots.end() && add_reference(found->second) > 0;
}

int release_id(hid_t id) { return drop_reference(id, H5I_BADID); }

void close_id(hid_t id, H5I_type_t type) { drop_reference(id, type); }

std::shared_ptr<IdObject> remove_id(hid_t id) {
  Shard& shard = shard_of(id);
  const std::lock_guard lock(shard.mutex);
  const auto found = shard.slots.find(id);
  if (found == shard.slots.end() || found->second.owner == Owner::library) return nullptr;
  return std::move(shard.slots.extract(found).mapped().object);
}

std::vector<hid_t> list_ids(H5I_type_t type) {
  std::vector<hid_t> ids;
  for (Shard& shard : ids_of(type).shards) {
    const std::lock_guard lock(shard.mutex);
    for (const auto& [id, slot] : shard.slots) {
      if (slot.owner == Owner::program) ids.push_back(id);
    }
  }
  std::sort(ids.begin(), ids.end());
  return ids;
}

}  // namespace slab5::capi
