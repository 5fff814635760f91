#include "capi/base/ids.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <span>
#include <string>
#include <utility>

#include "capi/base/entry.hpp"
#include "capi/base/threads.hpp"

namespace slab5::capi {
namespace {

struct Slot {
  hid_t id = H5I_INVALID_HID;
  Slot* next = nullptr;
  std::shared_ptr<IdObject> object{};
  int references = 1;
  Owner owner = Owner::program;
};

constexpr std::size_t kShards = SLAB5_THREADS ? 8 : 1;

/// Part of the ids of one type. Consecutive ids are in different shards, so threads seldom meet. Unlike a standard map
/// it needs no division to find an id, and usually no allocation to add one. Its calls need the lock.
///
/// It has no destructor, since the program's own exit handlers may still close ids.
class Shard : public BriefMutex {
 public:
  [[nodiscard]] Slot* find(hid_t id) const { return size_ > 0 ? link_to(id) : nullptr; }

  void insert(hid_t id, std::shared_ptr<IdObject>&& object, Owner owner) {
    if (size_ == chain_count_) grow();
    Slot* const slot = spare_ != nullptr ? std::exchange(spare_, nullptr) : new Slot;
    Slot*& first = chain_of(id);
    *slot = {id, first, std::move(object), 1, owner};
    first = slot;
    ++size_;
  }

  /// The id must be there.
  std::shared_ptr<IdObject> take(hid_t id) {
    Slot*& link = link_to(id);
    delete std::exchange(spare_, std::exchange(link, link->next));
    --size_;
    return std::move(spare_->object);
  }

  /// `visit` may link the slot elsewhere.
  template <class Visit>
  void for_each(Visit visit) const {
    for (Slot* slot : std::span(chains_, size_ > 0 ? chain_count_ : 0)) {
      while (slot != nullptr) visit(*std::exchange(slot, slot->next));
    }
  }

 private:
  [[nodiscard]] Slot*& chain_of(hid_t id) const {
    return chains_[static_cast<std::size_t>(id) / kShards & (chain_count_ - 1)];
  }

  /// The pointer to the id's slot, or the null one at the end of its chain.
  [[nodiscard]] Slot*& link_to(hid_t id) const {
    Slot** link = &chain_of(id);
    while (*link != nullptr && (*link)->id != id) link = &(*link)->next;
    return *link;
  }

  void grow() {
    Shard larger;
    larger.chain_count_ = std::max<std::size_t>(2 * chain_count_, 1);
    larger.chains_ = new Slot*[larger.chain_count_]();
    for_each([&](Slot& slot) { slot.next = std::exchange(larger.chain_of(slot.id), &slot); });
    delete[] std::exchange(chains_, larger.chains_);
    chain_count_ = larger.chain_count_;
  }

  Slot** chains_ = nullptr;
  /// A power of two.
  std::size_t chain_count_ = 0;
  std::size_t size_ = 0;
  Slot* spare_ = nullptr;
};

struct IdsOfType {
  std::conditional_t<SLAB5_THREADS, std::atomic<std::int64_t>, std::int64_t> next_number{0};
  std::array<Shard, kShards> shards{};
};

/// Entry 0 stays empty.
constinit std::array<IdsOfType, kIdTypeCount + 1> id_table{};

IdsOfType& ids_of(H5I_type_t type) { return id_table[type > 0 && type <= kIdTypeCount ? type : 0]; }

Shard& shard_of(hid_t id) { return ids_of(id_type(id)).shards[static_cast<std::size_t>(id) % kShards]; }

void insert_slot(hid_t id, std::shared_ptr<IdObject>&& object, Owner owner) {
  Shard& shard = shard_of(id);
  const std::lock_guard lock(shard);
  shard.insert(id, std::move(object), owner);
}

/// The shard must be locked.
Slot& open_slot(Shard& shard, hid_t id) {
  Slot* const slot = shard.find(id);
  if (slot == nullptr) fail(H5E_ID, H5E_BADID, "invalid identifier " + std::to_string(id));
  return *slot;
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
  std::unique_lock lock(shard);
  Slot* const found = shard.find(id);
  if (type != H5I_BADID && (id_type(id) != type || found == nullptr)) reject_id(id, type);
  Slot& slot = found != nullptr ? *found : open_slot(shard, id);
  if (slot.references > 1) return --slot.references;
  if (slot.owner == Owner::library) {
    require(type == H5I_BADID, "a predefined id is immutable and cannot be closed");
    return slot.references;
  }
  std::shared_ptr<IdObject> object;
  if (id_type(id) == H5I_GENPROP_LST) {
    object = slot.object;
    lock.unlock();
    object->before_close(id);
    lock.lock();
  }
  // A callback of the list may have closed it.
  if (object == nullptr || shard.find(id) != nullptr) object = shard.take(id);
  lock.unlock();
  try {
    object->close();
  } catch (...) {
    if (object->survives_failed_close()) insert_slot(id, std::move(object), Owner::program);
    throw;
  }
  return 0;
}

}  // namespace

hid_t add_id(H5I_type_t type, std::shared_ptr<IdObject> object, Owner owner) {
  const hid_t id = make_id(type, ids_of(type).next_number++);
  insert_slot(id, std::move(object), owner);
  return id;
}

std::shared_ptr<IdObject> find_id(hid_t id) {
  Shard& shard = shard_of(id);
  const std::lock_guard lock(shard);
  Slot* const found = shard.find(id);
  return found != nullptr ? found->object : nullptr;
}

bool is_open_id(hid_t id) {
  Shard& shard = shard_of(id);
  const std::lock_guard lock(shard);
  return shard.find(id) != nullptr;
}

bool is_held_by_program(hid_t id) {
  Shard& shard = shard_of(id);
  const std::lock_guard lock(shard);
  Slot* const found = shard.find(id);
  return found != nullptr && (found->owner == Owner::program || found->references > 1);
}

std::shared_ptr<IdObject> get_id(hid_t id, H5I_type_t type) {
  std::shared_ptr<IdObject> object = id_type(id) == type ? find_id(id) : nullptr;
  if (object == nullptr) reject_id(id, type);
  return object;
}

int reference_count(hid_t id) {
  Shard& shard = shard_of(id);
  const std::lock_guard lock(shard);
  return open_slot(shard, id).references;
}

int retain_id(hid_t id) {
  Shard& shard = shard_of(id);
  const std::lock_guard lock(shard);
  return add_reference(open_slot(shard, id));
}

bool retain_if_open(hid_t id) {
  Shard& shard = shard_of(id);
  const std::lock_guard lock(shard);
  Slot* const found = shard.find(id);
  return found != nullptr && add_reference(*found) > 0;
}

int release_id(hid_t id) { return drop_reference(id, H5I_BADID); }

void close_id(hid_t id, H5I_type_t type) { drop_reference(id, type); }

std::shared_ptr<IdObject> remove_id(hid_t id) {
  Shard& shard = shard_of(id);
  const std::lock_guard lock(shard);
  Slot* const found = shard.find(id);
  if (found == nullptr || found->owner == Owner::library) return nullptr;
  return shard.take(id);
}

std::vector<hid_t> list_ids(H5I_type_t type) {
  std::vector<hid_t> ids;
  for (Shard& shard : ids_of(type).shards) {
    const std::lock_guard lock(shard);
    shard.for_each([&](const Slot& slot) {
      if (slot.owner == Owner::program) ids.push_back(slot.id);
    });
  }
  std::sort(ids.begin(), ids.end());
  return ids;
}

}  // namespace slab5::capi
