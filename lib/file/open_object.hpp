// The objects of one file that handles hold, so that all handles of an object share one state.
#pragma once

#include <memory>
#include <slab5/object_kind.hpp>
#include <string>
#include <vector>

#include "format/base/address_map.hpp"
#include "format/base/intrusive_list.hpp"
#include "lib/dataset/stored_dataset.hpp"
#include "lib/thread/mutex.hpp"

namespace slab5::internal {

class OpenObjects;

/// What a header's messages make it.
Result<ObjectKind> kind_of(const ObjectHeader& header);

/// The flags by which a removal marks an object, and the message that has them; see lib/object/deletion_mark.hpp.
inline constexpr std::uint8_t kDeletionMark = MessageFlags::mark_if_unknown | MessageFlags::was_unknown;
std::optional<Message> markable_message(const ObjectHeader& header);
bool has_deletion_mark(const ObjectHeader& header);

/// A vector of links or of attributes; see KeptLists. An edit of those updates or empties it.
struct KeptList {
  std::shared_ptr<const void> items{};
  Order order = Order::name;
  /// It has been asked for since it was last changed.
  bool is_in_use = false;
};

/// The members that are not const belong to the file's lock.
struct OpenObject {
  OpenObject(OpenObjects& owner, Address header, ObjectKind what) : table(owner), address(header), kind(what) {}
  OpenObject(const OpenObject&) = delete;
  OpenObject& operator=(const OpenObject&) = delete;
  ~OpenObject();

  OpenObjects& table;
  const Address address;
  const ObjectKind kind;
  bool deleted = false;
  /// The file's generation when it was opened, or when its elements were last changed or it was deleted. A transaction
  /// that is rolled back need not look at objects that it has not touched.
  std::uint64_t touched_in = 0;
  /// See lib/object/unnamed.hpp. The second says that it is on the file's list of such objects.
  bool is_unnamed = false;
  bool awaits_deletion = false;
  KeptList links;
  KeptList attributes;
  /// Null for another kind of object, and once the file is closed or the table has let go of it.
  std::unique_ptr<StoredDataset> dataset;
  ListLinks<OpenObject> replaced_links;

#if SLAB5_WRITE
  /// Set while it is among the DirtyDatasets, which keeps it open.
  std::shared_ptr<OpenObject> self;
  ListLinks<OpenObject> dirty_links;
  /// The path by which it became dirty, for the errors of a write-back.
  std::string path;
  /// An error if a write-back has dropped changes and no call has reported that yet.
  Result<void> loss;
#endif
};

#if SLAB5_WRITE
/// Deletes the objects that have neither a link nor a handle. That follows links, so the object layer provides it.
class UnnamedObjects {
 public:
  /// Before an edit a sweep may be put off, and at close it takes the objects that have handles too.
  enum class Sweep : std::uint8_t { before_edit, at_flush, at_close };

  virtual ~UnnamedObjects() = default;
  /// It needs the exclusive lock, and runs between edits.
  virtual void sweep(Sweep when) = 0;
  [[nodiscard]] virtual std::vector<std::shared_ptr<OpenObject>> objects() const = 0;
};

/// Keeps open the datasets that are dirty or have a loss to report, in the order of their first change. No call can
/// fail.
class DirtyDatasets {
 public:
  DirtyDatasets() = default;
  DirtyDatasets(const DirtyDatasets&) = delete;
  DirtyDatasets& operator=(const DirtyDatasets&) = delete;
  ~DirtyDatasets() { clear(); }

  [[nodiscard]] std::size_t size() const { return size_; }
  /// Adds or removes the object, as its state requires.
  void update(const std::shared_ptr<OpenObject>& object);
  /// Stops at the first error. `visit` may update the object that it is given, and no other.
  Result<void> for_each(FunctionRef<Result<void>(const std::shared_ptr<OpenObject>&)> visit) const;
  /// How many of them no handle holds.
  [[nodiscard]] std::size_t count_unheld() const;
  void clear();

 private:
  using List = IntrusiveList<OpenObject, &OpenObject::dirty_links>;

  void remove(OpenObject& object);

  List list_;
  std::size_t size_ = 0;
};
#endif

/// Thread-safe. It does not keep the objects alive, and must outlive them.
class OpenObjects {
 public:
  explicit OpenObjects(Budget& budget) : objects_(budget) {}

  /// Null if it is not open, or has been deleted.
  [[nodiscard]] std::shared_ptr<OpenObject> find(Address address);
  /// Returns the object that now stands for the address: this one, unless another thread was first.
  Result<std::shared_ptr<OpenObject>> add(const std::shared_ptr<OpenObject>& object);
  /// `visit` must not call the table. Only under the file's exclusive lock.
  void for_each(FunctionRef<void(OpenObject&)> visit);
  /// Deleted ones too. `is_wanted` must not call the table.
  [[nodiscard]] std::vector<std::shared_ptr<OpenObject>> select(FunctionRef<bool(const OpenObject&)> is_wanted);
  /// An object that is not in the table yet.
  std::shared_ptr<OpenObject> make(Address address, ObjectKind kind);

 private:
  friend struct OpenObject;
  struct Entry {
    OpenObject* object = nullptr;
    /// It has expired while the object's destructor waits for the mutex.
    std::weak_ptr<OpenObject> shared;
  };

  using Replaced = IntrusiveList<OpenObject, &OpenObject::replaced_links>;

  void remove(OpenObject& object);

  BriefMutex mutex_;
  AddressMap<Entry> objects_;
  /// Those that were opened again while their entry had expired. Seeing that does not order a reader after the thread
  /// that used them last, so they are left to their destructor or to the file's close.
  Replaced replaced_;
};

}  // namespace slab5::internal
