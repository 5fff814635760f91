// One open file: its storage, its lock, and the objects that handles hold.
#pragma once

#include <memory>
#include <optional>
#include <slab5/reference.hpp>

#include "lib/convert/reference_origin.hpp"
#include "lib/dataset/store/dataset_context.hpp"
#include "lib/dataset/store/other_files.hpp"
#include "lib/file/hole_search.hpp"
#include "lib/file/kept_lists.hpp"
#include "lib/file/link_census.hpp"
#include "lib/file/linked_files.hpp"
#include "lib/file/open_object.hpp"

namespace slab5::internal {

/// What an edit may touch. A SWMR writer is held to elements, and a removal needs next to no space.
enum class Change : std::uint8_t { anything, elements, removal };

/// Calls run on it under a FileLock, and those that change it as an Edit. Handle wraps both.
class OpenFile : public std::enable_shared_from_this<OpenFile> {
 public:
  using StorageOpener = FunctionRef<Result<std::unique_ptr<Storage>>(const FileOptions&, Budget&)>;

  /// A file of the caller's. `path` is empty if it has none; `name` is for errors.
  static Result<std::shared_ptr<OpenFile>> open(std::string_view name, std::string_view path,
                                                const FileOptions& options, StorageOpener open_storage,
                                                OtherFilesMaker make_other_files);
  /// A file that `holder` leads to: for editing if the origin is and the file allows it, else for reading.
  static Result<std::shared_ptr<OpenFile>> open_linked(const OpenFile& holder, const std::string& path);
  /// A file that has never been open, and on which every call fails with ErrorCode::closed.
  static std::shared_ptr<OpenFile> make_closed(std::string_view name);

  OpenFile(std::string_view name, std::shared_ptr<LinkedFiles> set, bool is_linked);
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile();

  // These need no lock.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] LinkedFiles& set() const { return *set_; }
  [[nodiscard]] const FileOptions& options() const { return set_->options(); }
  [[nodiscard]] Budget& budget() { return budget_; }
  [[nodiscard]] bool is_linked() const { return is_linked_; }
  [[nodiscard]] bool is_closed() const { return closed_; }
  [[nodiscard]] bool was_edited() const { return edited_; }
  [[nodiscard]] const std::shared_ptr<OpenObject>& root() const { return root_; }
  /// What its references carry.
  [[nodiscard]] const std::shared_ptr<ReferenceOrigin>& origin() const { return origin_; }
  /// Null if that file has been closed.
  static std::shared_ptr<OpenFile> origin_of(const Reference& reference);

  // These need the lock, and the file open.
  [[nodiscard]] Storage& storage() const { return *storage_; }
  [[nodiscard]] DatasetContext& datasets() const { return *datasets_; }
  Result<ObjectHeader> header(Address address) const { return ObjectHeader::open(*storage_, address); }
  /// The same, for a look-up or a new link.
  Result<ObjectHeader> group_header(Address address) const {
    return ObjectHeader::open(*storage_, address, MemoSlot::group_header);
  }
  /// Rises with every edit.
  [[nodiscard]] std::uint64_t generation() const { return generation_; }
  Result<std::shared_ptr<OpenObject>> open_object(Address address);
  Result<std::shared_ptr<OpenObject>> open_object(const ObjectHeader& source);
  /// Null if it is not open.
  [[nodiscard]] std::shared_ptr<OpenObject> find_open(Address address) { return objects_.find(address); }
  [[nodiscard]] KeptLists& lists() { return lists_; }
#if SLAB5_FAVOURS_SPEED
  [[nodiscard]] MarkedSurvivors& marked_survivors() { return marked_survivors_; }
#endif
  /// It needs the exclusive lock.
  void forget_marked_survivors() {
#if SLAB5_FAVOURS_SPEED
    marked_survivors_.coverage.reset();
#endif
  }
  /// The file that is mounted on a group, or null.
  [[nodiscard]] std::shared_ptr<OpenFile> mounted_on(Address group) const;

  // These take the lock.
  Result<void> mount(Address group, std::shared_ptr<OpenFile> child);
  Result<void> unmount(Address group);
  /// Closing again only repeats the result. The caller's file also closes those that it has led to.
  Result<void> close();

#if SLAB5_WRITE
  /// Writes the datasets' buffered changes to storage. A structure walk, or a list of chunks, needs that first.
  /// It takes the exclusive lock, so it must not be called under a shared one.
  Result<void> write_back();
  /// These need the lock.
  [[nodiscard]] bool is_in_edit() const { return edit_ != nullptr; }
  /// Whether the outermost edit is a removal.
  [[nodiscard]] bool is_removing() const { return is_removing_; }
  /// An error if the file is read-only, or if this thread has a transaction on another.
  Result<void> check_editable() const;
  Result<void> flush();
  /// Called under the lock with the error of an edit, which it returns.
  const Error& note_failed_edit(const Error& error) {
    if (error.code() == ErrorCode::io) may_be_incomplete_ = true;
    return error;
  }

  [[nodiscard]] LinkCensus& census() { return census_; }
  /// Null until there has been one.
  [[nodiscard]] std::unique_ptr<UnnamedObjects>& unnamed() { return unnamed_; }

  // These need an Edit.
  /// Before about this many bytes are allocated, so that the holes that the file was opened with can take them.
  void expect_growth(std::uint64_t bytes) {
    if (kHas<Feature::space_saving>) holes_.before_writing(*storage_, bytes);
  }
  /// After a walk over that many objects, which a search for those holes may then match. A removal puts that off until
  /// the holes can be of use, since the search takes longer than the walk.
  void note_walk(std::uint64_t objects);
  /// The state of an object whose header has just been made.
  Result<std::shared_ptr<OpenObject>> adopt(Address address, ObjectKind kind,
                                            std::unique_ptr<StoredDataset> dataset = nullptr);
  /// Makes the object's handles fail, unless the call is rolled back.
  Result<void> mark_deleted(const std::shared_ptr<OpenObject>& object);
  /// Runs `work` on the object's dataset, with its changes in the undo log, and keeps it open for as long as it is
  /// dirty. If an earlier write-back has dropped changes of the dataset, it reports that instead.
  Result<void> edit_dataset(const std::shared_ptr<OpenObject>& object, std::string_view path,
                            FunctionRef<Result<void>(StoredDataset&)> work);
  /// Whether the disk has refused the last write-back. Elements then go to the disk in the call that writes them.
  [[nodiscard]] bool is_write_back_failing() const { return write_back_retry_.has_value(); }
#endif

 private:
  friend class FileLock;
  friend class Edit;
  friend class Transaction;
  /// Brings the open objects up to date with another process's edits; see mpi/.
  friend class SharedFile;

  struct Mount {
    Address group;
    std::shared_ptr<OpenFile> child;
  };

  /// This file, or an error that names it.
  Result<std::shared_ptr<OpenFile>> attach(Result<std::unique_ptr<Storage>> storage);
  Result<void> start(std::unique_ptr<Storage> storage);
  Result<std::shared_ptr<OpenObject>> add_object(const ObjectHeader& source);
  /// Closes this file, and none that it has led to.
  Result<void> close_alone();
  /// It needs the lock, which mounted files share.
  [[nodiscard]] bool leads_by_mounts_to(const OpenFile& other) const;

#if SLAB5_WRITE
  Result<void> make_root();
  /// An error if closing would replace a whole old file with one that lacks a part of what was written to it.
  Result<void> check_may_replace(const Result<void>& losses) const;
  /// Keeps the object alive to the end of the call, and has its dataset log its changes.
  Result<void> log_changes(const std::shared_ptr<OpenObject>& object);
  void end_edit(bool finished);

  /// These need the exclusive lock. The first comes before an Edit, and may write back or commit.
  Result<void> keep_to_budget(Change next);
  /// The deletions and the search for holes that removals have put off. The search must come before the first commit.
  void finish_removals();
  [[nodiscard]] bool should_close_datasets();
  /// What becomes of changes that the disk does not take. Those that cannot be encoded are always dropped.
  enum class OnIoError : std::uint8_t { keep, drop };
  /// Writes back each dirty dataset in an Edit of its own, unless one is running. If they take turns, only the first
  /// that needs it.
  Result<void> write_back_datasets(WriteBack which, OnIoError on_error, bool takes_turns = false);
  Result<void> write_back_dataset(const std::shared_ptr<OpenObject>& object, WriteBack which, OnIoError on_error);
  /// An error if write-backs have dropped changes that no call has reported.
  Result<void> take_losses();
#endif

  std::string name_;
  std::shared_ptr<LinkedFiles> set_;
  Budget budget_;
  std::unique_ptr<Storage> storage_;
  std::unique_ptr<DatasetContext> datasets_;
  OpenObjects objects_;
  /// After the objects, some of which it holds. Null once the file is closed.
  std::shared_ptr<OtherFiles> sources_;
  std::shared_ptr<OpenObject> root_;
  std::shared_ptr<ReferenceOrigin> origin_;
  std::vector<Mount> mounts_;
  KeptLists lists_;
#if SLAB5_FAVOURS_SPEED
  MarkedSurvivors marked_survivors_{budget_};
#endif
#if SLAB5_WRITE
  std::unique_ptr<UnnamedObjects> unnamed_;
  DirtyDatasets dirty_;
  /// The disk has failed an edit, or a flush has failed.
  bool may_be_incomplete_ = false;
  /// When more datasets than this are dirty, should_close_datasets() looks at how they are used.
  std::size_t dirty_review_at_ = 1024;
  /// Set while the disk fails write-backs: the generation before which only flush() and close() try again.
  std::optional<std::uint64_t> write_back_retry_;
  LinkCensus census_{budget_.share(share::kLinkCensus)};
  HoleSearch holes_;
  /// The objects that a removal has walked over, until a search for holes matches that walk.
  std::uint64_t unmatched_walk_ = 0;
  bool is_removing_ = false;
#endif
  Result<void> close_result_;
  std::uint64_t generation_ = 0;
  class Edit* edit_ = nullptr;
  bool is_linked_;
  /// Whether it is a linked file that `set_` has been given.
  bool is_member_ = false;
  /// Its destructor is running, on any thread and within any call. Nothing else reaches it, so it takes no lock.
  bool is_being_destroyed_ = false;
  std::atomic<bool> closed_ = false;
  std::atomic<bool> edited_ = false;
};

}  // namespace slab5::internal
