// Names for objects.
#pragma once

#include <slab5/dataset.hpp>
#include <slab5/link.hpp>

namespace slab5 {
namespace detail {

/// What Group::write() makes of a value.
template <class T>
struct Created {
  using type = Dataset;
};

}  // namespace detail

/// How a group holds its links at present.
enum class LinkStorage : std::uint8_t { symbol_table, compact, dense };

struct GroupInfo {
  LinkStorage storage = LinkStorage::compact;
  std::uint64_t link_count = 0;
  /// What the next link gets, if the group tracks it.
  std::int64_t next_creation_order = 0;
  bool is_mount_point = false;
};

/// In <slab5/path_end.hpp>.
struct PathEnd;

struct LinkOptions {
  /// A link that has the new name is removed in the same step.
  bool replace = false;
  /// How the name is marked, for the calls that take no Link; see Link::charset.
  std::optional<Charset> charset{};
};

struct RemoveOptions {
  /// An object that a reference still leads to stays, without a name. Finding that out takes a walk over the file's
  /// objects, if the call would delete one that has been referenced.
  bool keep_referenced = false;
  /// Without it, dimension scales and their datasets go on listing one that is deleted, as in libhdf5.
  bool detach_scales = true;
};

/// Paths are relative to the group, or start with "/" at the root. Soft and external links on the way are followed.
/// "." is the group itself, and ".." a name like any other. A name that is not there is ErrorCode::not_found.
/// A call that creates a name also creates the groups that are missing above it, and fails if the name is taken.
/// With the option `replace` it removes the old link instead, as remove() would, in the same transaction.
class SLAB5_API Group : public Object {
 public:
  /// Opens an object of any kind.
  Result<Object> object(std::string_view path) const;
  /// ErrorCode::wrong_type for another kind of object.
  Result<Group> group(std::string_view path) const;
  Result<Dataset> dataset(std::string_view path) const;
  Result<CommittedType> committed_type(std::string_view path) const;
  /// For a program that follows external and user-defined links by itself: object(), as far as the first of those.
  /// With `top`, an absolute soft link in a mounted file starts at the root of that file, as in libhdf5.
  Result<PathEnd> follow_within_file(std::string_view path, std::uint32_t most_hops, const Group* top = nullptr) const;
  /// The object whose header is at `address` in this group's file.
  Result<Object> object_at(Address address) const;
  /// The object that one of this group's links leads to. A hard link needs no lookup.
  Result<Object> object(const Link& link) const;
  /// Whether there is a link of that name, even a dangling one.
  Result<bool> contains(std::string_view path) const;
  /// The link itself, not what it leads to.
  Result<Link> link(std::string_view path) const;

  /// The group's own links, which are not followed. The list is held to Limits::result_size.
  Result<std::vector<Link>> links(Order order = Order::name) const;
  /// The same list, which is kept until the links change. So a lookup by position, or an iteration that stops and
  /// resumes, sorts them only once.
  Result<SharedList<Link>> link_list(Order order = Order::name) const;
  Result<GroupInfo> group_info() const;
  /// How many it holds. ObjectInfo::link_count has those that lead to it.
  Result<std::uint64_t> link_count() const;
  /// Streams the links to `visit(const Link&)`, in the order that is cheapest. It may return a Step or a Result,
  /// throw, and call the library.
  template <class Visitor>
  Result<void> for_each_link(Visitor&& visit) const;
  /// Calls `visit(std::string_view path, const Object&)`, as for_each_link() would, once for each object that hard
  /// links lead to below this group: depth first, by name. Paths are relative to this group. It passes over
  /// links that are removed or moved while it runs, and may miss objects that are made meanwhile.
  template <class Visitor>
  Result<void> visit(Visitor&& visit) const;

  /// A whole dataset, or anything else that write() takes.
  template <class T>
  Result<T> read(std::string_view path) const;
  /// Creates a dataset with the value's type and shape, and writes it.
  /// A map with string keys, a SLAB5_GROUP struct or a list of those makes a Group, in one transaction. Of the options
  /// it takes `replace`, `filters`, `overflow`, `track_order` and `object`. An empty std::optional is an absent name.
  template <class T>
  auto write(std::string_view path, const T& value, const DatasetOptions& options = {}) const
      -> Result<typename detail::Created<T>::type>;
  /// The same in one transaction, for any type. `shape` is that of the elements; `options.shape` overrides it.
  Result<Dataset> write_elements(std::string_view path, const Shape& shape, const ConstElements& elements,
                                 const DatasetOptions& options = {}) const;
  /// Creates a dataset of `options.shape`, whose elements read as the fill value. `options.datatype` overrides the
  /// type.
  template <class Element>
  Result<Dataset> create_dataset(std::string_view path, const DatasetOptions& options) const;
  Result<Dataset> create_dataset(std::string_view path, const Datatype& type, const DatasetOptions& options) const;

  /// ErrorCode::exists if the name is taken.
  Result<Group> create_group(std::string_view path, const GroupOptions& options = {}) const;
  /// Opens the group, or creates it.
  Result<Group> require_group(std::string_view path, const GroupOptions& options = {}) const;
  /// Stores a datatype under a name, for the `committed_type` option of datasets and attributes.
  Result<CommittedType> commit_type(std::string_view path, const Datatype& type,
                                    const ObjectOptions& options = {}) const;
  /// These make an object of this group's file that no link leads to. Unless create_hard_link() gives it a name, it is
  /// deleted once its last handle has gone, or when the file closes.
  Result<Group> create_unnamed_group(const GroupOptions& options = {}) const;
  Result<Dataset> create_unnamed_dataset(const Datatype& type, const DatasetOptions& options) const;
  Result<CommittedType> commit_unnamed_type(const Datatype& type, const ObjectOptions& options = {}) const;

  /// One more name for an object of the same file.
  Result<void> create_hard_link(std::string_view path, const Object& target, const LinkOptions& options = {}) const;
  /// `target` need not exist. If it is relative, it starts at the group that holds the link.
  Result<void> create_soft_link(std::string_view path, std::string_view target) const;
  /// `target` is a path in `file`. Neither is looked at until the link is followed.
  Result<void> create_external_link(std::string_view path, std::string_view file, std::string_view target) const;
  /// A link of any kind; its own name and creation order are ignored.
  Result<void> create_link(std::string_view path, const Link& link, const LinkOptions& options = {}) const;
  /// Renames a link, within one file. A group cannot move below itself. Open handles stay good.
  Result<void> move(std::string_view from, std::string_view to, const LinkOptions& options = {}) const;
  /// The same, with `to` starting at another group.
  Result<void> move(std::string_view from, const Group& destination, std::string_view to,
                    const LinkOptions& options = {}) const;
  /// Removes a link. An object that no link leads to any more is deleted: its space is reused, its handles fail,
  /// references to it dangle, and dimension scales are detached. Since other writers' link counts can be too low,
  /// space is freed only once the header of every object has been read. That mostly waits for another kind of edit or a
  /// flush, and space that still waits at close is a hole. If some header cannot be read, objects only lose their
  /// names, and their space stays in use.
  Result<void> remove(std::string_view path, const RemoveOptions& options = {}) const;

  /// Until unmount(), paths through the group at `path` lead into the root of `child`. Nothing is written.
  /// The group must not be the root, nor have a file mounted on it already.
  Result<void> mount(std::string_view path, const File& child) const;
  /// ErrorCode::not_found if no file is mounted there.
  Result<void> unmount(std::string_view path) const;

 protected:
  using Object::Object;

 private:
  Result<void> stream_links(FunctionRef<Result<Step>(const Link&)> visit) const;
  Result<void> stream_objects(FunctionRef<Result<Step>(std::string_view, const Object&)> visit) const;
};

}  // namespace slab5
