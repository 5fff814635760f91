// The calls of Group that create, move and remove names.
#include <algorithm>
#include <iterator>

#include "format/base/memory.hpp"
#include "format/index/group_links.hpp"
#include "lib/file/new_group.hpp"
#include "lib/object/committed_type.hpp"
#include "lib/object/deletion_mark.hpp"
#include "lib/object/expected_growth.hpp"
#include "lib/object/fit_value.hpp"
#include "lib/object/link_count.hpp"
#include "lib/object/new_link.hpp"
#include "lib/object/reachable.hpp"
#include "lib/object/touch.hpp"
#include "lib/object/unnamed.hpp"
#include "lib/storage/editor.hpp"

namespace slab5 {

using namespace internal;

namespace {

Result<Dataset> add_dataset(const Group& start, std::string_view path, NewDataset dataset) {
  SLAB5_TRY_BIND(const NewLink& place, NewLink::find(start, path));
  return place.edit([&]() -> Result<Dataset> {
    if (dataset.elements != nullptr) place.file().expect_growth(expected_growth(*dataset.elements, dataset.pieces));
    SLAB5_TRY_ASSIGN(dataset.committed_type, use_committed_type(place.file(), dataset.options.committed_type));
    SLAB5_TRY(dataset.options.replace.apply(place));
    SLAB5_TRY_ASSIGN(auto stored, StoredDataset::create(place.file().datasets(), dataset));
    const Address header = stored->address();
    return place.adopt<Dataset>(header, ObjectKind::dataset, std::move(stored));
  });
}

/// Within an edit: a handle of an object whose header has just been made, and which no link leads to.
template <class Public>
Result<Public> adopt_unnamed(const Handle& origin, Address header, ObjectKind kind,
                             std::unique_ptr<StoredDataset> dataset = nullptr) {
  SLAB5_TRY_ASSIGN(auto object, origin.file->adopt(header, kind, std::move(dataset)));
  SLAB5_TRY(keep_unnamed(*origin.file, object));
  return Handles::make<Public>(origin.file, std::move(object), join({"#", header}));
}

/// Within an edit: the header of a group that takes its defaults from `parent`.
Result<Address> create_group_below(const Handle& parent, const GroupOptions& options) {
  StoragePolicy above;
  if (!options.track_order) {
    SLAB5_TRY_ASSIGN(above, parent.file->group_header(parent.address()).and_then(link_policy));
  }
  SLAB5_TRY_ASSIGN(const ObjectHeader& header, create_group(parent.file->storage(), options, above.track_order));
  return header.address();
}

Result<void> check_link(const Link& link) {
  const auto is_path = [](std::string_view text) { return !text.empty() && text.find('\0') == std::string_view::npos; };
  if (link.kind == LinkKind::hard || link.kind > LinkKind::external) return {};
  if (link.kind != LinkKind::soft && link.kind != LinkKind::external) {
    return fail(ErrorCode::invalid_argument, {"link type ", static_cast<unsigned>(link.kind), " is reserved"});
  }
  if (is_path(link.target) && (link.kind == LinkKind::soft || is_path(link.file))) return {};
  return fail(ErrorCode::invalid_argument, {"a link's target is empty or holds a NUL"});
}

/// Within an edit. `address` is one in the file of `origin`.
Result<void> insert_hard_link(const NewLink& place, const Handle& origin, Address address,
                              std::optional<Charset> charset, bool replaces) {
  if (&place.file() != origin.file.get())
    return fail(ErrorCode::invalid_argument, {"a hard link cannot leave its file"});
  SLAB5_TRY(origin.check({}));
  SLAB5_TRY(check_not_deleted(place.file(), address));
  SLAB5_TRY(raise_link_count(place.file(), address));
  return place.insert({.address = address, .charset = charset}, replaces);
}

/// Within an edit. A program that empties a group by position would otherwise read and sort it anew for each link.
/// One that removes by name must not pay for that, so a list goes if it has not been asked for since the last removal.
Result<void> drop_from_kept_list(const Handle& group, std::string_view name) {
  KeptList& list = group.object->links;
  if (!std::exchange(list.is_in_use, false) || Memory::is_block()) list = {};
  if (list.items == nullptr) return {};
  SLAB5_TRY(group.file->storage().editor().undo().on_roll_back([object = group.object] { object->links = {}; }));
  const auto& before = *static_cast<const std::vector<Link>*>(list.items.get());
  auto after = std::make_shared<std::vector<Link>>();
  after->reserve(before.size());
  std::copy_if(before.begin(), before.end(), std::back_inserter(*after),
               [&](const Link& link) { return link.name != name; });
  list.items = std::move(after);
  return {};
}

/// A link that exists, or should: its group and its name.
struct OldLink {
  static Result<OldLink> find(const Group& start, std::string_view path) {
    SLAB5_TRY_ASSIGN(const SplitPath split, split_link_path(Handles::of(start), path));
    SLAB5_TRY_ASSIGN(Group group, split.parent.empty() ? start : start.group(split.parent));
    return OldLink{std::move(group), split.name};
  }

  /// Within an edit.
  Result<Link> take() const {
    SLAB5_TRY_ASSIGN(ObjectHeader header, Handles::of(group).file->group_header(group.address()));
    SLAB5_TRY_ASSIGN(std::optional<Link> link, remove_link(header, name));
    if (!link) return fail(ErrorCode::not_found, {"no such link"});
    SLAB5_TRY(drop_from_kept_list(Handles::of(group), name));
    SLAB5_TRY(touch(*Handles::of(group).file, header));
    return *std::move(link);
  }

  Group group;
  std::string_view name;
};

/// A group that is moved below itself would be lost with all that it holds. Call this once its old link is gone.
Result<void> check_not_below(const Handle& destination, Address moved) {
  // Nearly always the destination's own path still leads to it, which spares the search.
  if (destination.path.starts_with('/')) {
    const Result<Object> found = open_path(destination, destination.path);
    if (found && Handles::of(*found).object == destination.object) return {};
  }
  return for_each_reachable(*destination.file, moved, [&](const ObjectHeader& object) -> Result<void> {
    if (object.address() != destination.address()) return {};
    return fail(ErrorCode::invalid_argument, {"a group cannot be moved into itself"});
  });
}

}  // namespace

Result<void> detail::free_name(const NewLink& place) { return place.remove_old(); }

Result<Group> Group::create_group(std::string_view path, const GroupOptions& options) const {
  SLAB5_TRY_BIND(const NewLink& place, NewLink::find(*this, path));
  return place.edit([&]() -> Result<Group> {
    SLAB5_TRY_ASSIGN(const Address header, create_group_below(place.ancestor(), options));
    return place.adopt<Group>(header, ObjectKind::group);
  });
}

Result<Group> Group::require_group(std::string_view path, const GroupOptions& options) const {
  SLAB5_TRY_ASSIGN(const bool exists, contains(path));
  Result<Group> made = exists ? group(path) : create_group(path, options);
  // Another thread may have been first.
  return !made && made.error().code() == ErrorCode::exists ? group(path) : made;
}

Result<Dataset> Group::create_dataset(std::string_view path, const Datatype& type,
                                      const DatasetOptions& options) const {
  return add_dataset(*this, path, {type, options});
}

Result<Dataset> Group::write_elements(std::string_view path, const Shape& shape, const ConstElements& elements,
                                      const DatasetOptions& options) const {
  return add_dataset(*this, path, {elements.type, options, &shape, &elements});
}

Result<Dataset> internal::write_pieces(const Group& group, std::string_view path, const Shape& shape,
                                       const ConstElements& elements, const detail::MadePieces& pieces,
                                       const DatasetOptions& options) {
  return add_dataset(
      group, path,
      {.element_type = elements.type, .options = options, .shape = &shape, .elements = &elements, .pieces = &pieces});
}

Result<CommittedType> Group::commit_type(std::string_view path, const Datatype& type,
                                         const ObjectOptions& options) const {
  SLAB5_TRY_BIND(const NewLink& place, NewLink::find(*this, path));
  return place.edit([&]() -> Result<CommittedType> {
    SLAB5_TRY_ASSIGN(const Address header, create_committed_type(place.file().storage(), type, options));
    return place.adopt<CommittedType>(header, ObjectKind::datatype);
  });
}

Result<Group> Group::create_unnamed_group(const GroupOptions& options) const {
  const Handle& origin = Handles::of(*this);
  return origin.edit([&]() -> Result<Group> {
    SLAB5_TRY_ASSIGN(const Address header, create_group_below(origin, options));
    return adopt_unnamed<Group>(origin, header, ObjectKind::group);
  });
}

Result<Dataset> Group::create_unnamed_dataset(const Datatype& type, const DatasetOptions& options) const {
  const Handle& origin = Handles::of(*this);
  return origin.edit([&]() -> Result<Dataset> {
    NewDataset dataset{type, options};
    SLAB5_TRY_ASSIGN(dataset.committed_type, use_committed_type(*origin.file, options.committed_type));
    SLAB5_TRY_ASSIGN(auto stored, StoredDataset::create(origin.file->datasets(), dataset));
    const Address header = stored->address();
    return adopt_unnamed<Dataset>(origin, header, ObjectKind::dataset, std::move(stored));
  });
}

Result<CommittedType> Group::commit_unnamed_type(const Datatype& type, const ObjectOptions& options) const {
  const Handle& origin = Handles::of(*this);
  return origin.edit([&]() -> Result<CommittedType> {
    SLAB5_TRY_ASSIGN(const Address header, create_committed_type(origin.file->storage(), type, options));
    return adopt_unnamed<CommittedType>(origin, header, ObjectKind::datatype);
  });
}

Result<void> Object::count_link() const {
  return handle_->edit([&] { return raise_link_count(*handle_->file, address()); });
}

Result<void> Object::uncount_link() const {
  return handle_->edit([&]() -> Result<void> {
    if (handle_->object->is_unnamed) return fail(ErrorCode::invalid_argument, {"it has no link left"});
    // No link has been removed, which a census by lower_link_count() would assume.
    SLAB5_TRY(take_census(*handle_->file));
    return lower_link_count(*handle_->file, address());
  });
}

Result<void> Group::create_link(std::string_view path, const Link& link, const LinkOptions& options) const {
  SLAB5_TRY_BIND(const NewLink& place, NewLink::find(*this, path));
  return place.edit([&]() -> Result<void> {
    SLAB5_TRY(check_link(link));
    return link.kind == LinkKind::hard
               ? insert_hard_link(place, Handles::of(*this), link.address, link.charset, options.replace)
               : place.insert(link, options.replace);
  });
}

Result<void> Group::create_hard_link(std::string_view path, const Object& target, const LinkOptions& options) const {
  SLAB5_TRY_BIND(const NewLink& place, NewLink::find(*this, path));
  return place.edit(
      [&] { return insert_hard_link(place, Handles::of(target), target.address(), options.charset, options.replace); });
}

Result<void> Group::create_soft_link(std::string_view path, std::string_view target) const {
  return create_link(path, {.kind = LinkKind::soft, .target = std::string(target)});
}

Result<void> Group::create_external_link(std::string_view path, std::string_view file, std::string_view target) const {
  return create_link(path, {.kind = LinkKind::external, .target = std::string(target), .file = std::string(file)});
}

Result<void> Group::move(std::string_view from, std::string_view to, const LinkOptions& options) const {
  return move(from, *this, to, options);
}

Result<void> Group::move(std::string_view from, const Group& destination, std::string_view to,
                         const LinkOptions& options) const {
  SLAB5_TRY_BIND(const OldLink& source, OldLink::find(*this, from));
  SLAB5_TRY_BIND(const NewLink& place, NewLink::find(destination, to));
  const Handle& parent = Handles::of(source.group);
  const auto work = [&]() -> Result<void> {
    if (&place.file() != parent.file.get())
      return fail(ErrorCode::invalid_argument, {"a link cannot be moved to another file"});
    SLAB5_TRY_ASSIGN(Link link, source.take());
    link.charset = options.charset;
    if (link.kind == LinkKind::hard && place.ancestor().object != parent.object) {
      SLAB5_TRY(check_not_below(place.ancestor(), link.address));
    }
    return place.edit([&] { return place.insert(link, options.replace); });
  };
  return parent.edit(work, source.name);
}

Result<void> Group::remove(std::string_view path, const RemoveOptions& options) const {
  SLAB5_TRY_BIND(const OldLink& source, OldLink::find(*this, path));
  const Handle& parent = Handles::of(source.group);
  const auto work = [&]() -> Result<void> {
    SLAB5_TRY_BIND(const Link& link, source.take());
    return link.kind == LinkKind::hard ? lower_link_count_lazily(*parent.file, link.address, options) : Result<void>();
  };
  return parent.edit(work, source.name, Change::removal);
}

}  // namespace slab5
