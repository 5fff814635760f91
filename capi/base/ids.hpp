// The table of ids. Any thread may use it, and none of its locks is held while an object is used or closed.
#pragma once

#include <H5Ipublic.h>

#include <cstdint>
#include <memory>
#include <vector>

namespace slab5::capi {

/// What an id stands for. A call shares its ownership, so it outlives a close by another thread. A subclass states
/// the type of its ids as `static constexpr H5I_type_t kIdType`; one that calls can change guards itself.
class IdObject {
 public:
  virtual ~IdObject() = default;

  /// For the id of a property list only: runs before close(), while callbacks can still use the id.
  virtual void before_close(hid_t /*id*/) {}
  /// Runs when its id has lost the last reference and has left the table. It may throw.
  virtual void close() {}
  /// Whether the id returns to the table after close() has thrown.
  [[nodiscard]] virtual bool survives_failed_close() const { return false; }
};

/// A predefined id belongs to the library. The program cannot close it, and it is not listed.
enum class Owner : bool { program, library };

inline constexpr int kIdTypeShift = 56;
inline constexpr int kIdTypeCount = 127;

/// The ids of a type are numbered from 0, and no number is used twice.
constexpr hid_t make_id(H5I_type_t type, std::int64_t number) { return (hid_t{type} << kIdTypeShift) | number; }

/// The type that `id` has if it is open.
constexpr H5I_type_t id_type(hid_t id) {
  return id >> kIdTypeShift > 0 ? static_cast<H5I_type_t>(id >> kIdTypeShift) : H5I_BADID;
}

/// A new id with one reference.
hid_t add_id(H5I_type_t type, std::shared_ptr<IdObject> object, Owner owner = Owner::program);
/// Null unless `id` is open.
std::shared_ptr<IdObject> find_id(hid_t id);
bool is_open_id(hid_t id);
/// Whether the program holds a reference to `id`. It holds none to a predefined one unless it has added one.
bool is_held_by_program(hid_t id);
/// Rejects an id that is not open, or is of another type.
std::shared_ptr<IdObject> get_id(hid_t id, H5I_type_t type);

/// The number of references, after any change. These reject an id that is not open. Releasing the last one closes it.
int reference_count(hid_t id);
int retain_id(hid_t id);
int release_id(hid_t id);
/// retain_id() for an id that another thread may be closing.
bool retain_if_open(hid_t id);
/// What H5Sclose() and its like do: release_id() for an id that must be of `type` and not predefined.
void close_id(hid_t id, H5I_type_t type);
/// Takes an id of the program's out of the table whatever its count, without closing its object. Null if it is not
/// there.
std::shared_ptr<IdObject> remove_id(hid_t id);
/// The program's open ids of a type, oldest first.
std::vector<hid_t> list_ids(H5I_type_t type);

template <class T>
hid_t add(std::shared_ptr<T> object, Owner owner = Owner::program) {
  return add_id(T::kIdType, std::move(object), owner);
}

/// All ids of `T::kIdType` must stand for a T.
template <class T>
std::shared_ptr<T> get(hid_t id) {
  return std::static_pointer_cast<T>(get_id(id, T::kIdType));
}

/// Null where get() would reject.
template <class T>
std::shared_ptr<T> find(hid_t id) {
  return id_type(id) == T::kIdType ? std::static_pointer_cast<T>(find_id(id)) : nullptr;
}

}  // namespace slab5::capi
