// The ids of files and of what is in them, and the way from any of these to slab5's objects.
#pragma once

#include <atomic>
#include <memory>
#include <slab5/file.hpp>
#include <string>
#include <vector>

#include "capi/base/ids.hpp"
#include "capi/file/opening.hpp"

namespace slab5::capi {

/// An object, and the opening of a file through which the program has reached it.
struct Location {
  std::shared_ptr<Opening> opening;
  Object object;

  /// Rejects an object that is no group.
  [[nodiscard]] Group group() const;
  /// Where `path` starts: the object, which must be a group unless the path is absolute.
  [[nodiscard]] Group start_of(std::string_view path) const;
  /// What H5Iget_name() gives: the path that led to the object if it still does, or else any path, or else "".
  [[nodiscard]] std::string path() const;
};

/// What the id of a file, a group, a dataset or an attribute stands for, and what a committed type's holds. It keeps
/// the file open until close(), which throws if it is the last to do so and the commit fails.
class ObjectHandle : public IdObject {
 public:
  /// `reached.object` may lie in another file than that of `reached.opening`.
  explicit ObjectHandle(Location reached);
  ~ObjectHandle() override;

  /// For a file its root, and for an attribute the object that has it. The opening is of the object's own file.
  [[nodiscard]] const Location& location() const {
    const Location* const named = named_;
    return named != nullptr ? *named : location_;
  }
  [[nodiscard]] const Object& object() const { return location_.object; }
  /// `named` is its object with a path, which location() gives from now on if it had none.
  void take_first_name(Object named);
  /// An override calls this last.
  void close() override;

 private:
  Location location_;
  /// It is owned, and set at most once.
  std::atomic<const Location*> named_{nullptr};
  std::atomic<bool> is_closed_{false};
};

class FileHandle final : public ObjectHandle {
 public:
  static constexpr H5I_type_t kIdType = H5I_FILE;
  using ObjectHandle::ObjectHandle;

  [[nodiscard]] Opening& opening() const { return *location().opening; }
  /// By the file's close degree.
  void close() override;
  [[nodiscard]] bool survives_failed_close() const override { return was_refused_; }

 private:
  bool was_refused_ = false;
};

class GroupHandle final : public ObjectHandle {
 public:
  static constexpr H5I_type_t kIdType = H5I_GROUP;
  using ObjectHandle::ObjectHandle;
};

/// Null unless `id` is a file, a group, a dataset, an attribute or a committed datatype.
std::shared_ptr<ObjectHandle> find_handle(hid_t id);
/// These reject an id for which find_handle() gives null.
std::shared_ptr<ObjectHandle> get_handle(hid_t id);
/// The id of a mounted file stands for the root of the outermost file, as in libhdf5.
Location location_of(hid_t id);

/// A new id of a group, a dataset or a committed datatype, which `from` has led to.
hid_t add_object(const Location& from, Object object);

/// The number of the object's file, as H5O_info2_t has it.
unsigned long file_number(const Location& from, const Object& object);

/// The open ids of the H5F_OBJ_ kinds whose opening passes `matches`, in the order of H5Fget_obj_ids().
std::vector<hid_t> list_object_ids(unsigned kinds, FunctionRef<bool(const Opening&)> matches);

/// Commits the object's file and runs the callback of H5Pset_object_flush_cb(), as H5Oflush() and its like do.
void flush_object(hid_t id);

}  // namespace slab5::capi
