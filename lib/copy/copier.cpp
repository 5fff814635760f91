// The walk of a copy: groups, links, committed datatypes, times and attributes.
#include "lib/copy/copier.hpp"

#include "format/base/sort.hpp"
#include "format/header/message/modification_time.hpp"
#include "format/index/group_links.hpp"
#include "format/value/type_form.hpp"
#include "lib/convert/stored_parts.hpp"
#include "lib/object/attribute.hpp"
#include "lib/object/committed_type.hpp"
#include "lib/object/link_count.hpp"
#include "lib/object/new_link.hpp"
#include "lib/object/reachable.hpp"

namespace slab5::internal {
namespace {

/// Paths only serve messages, and whole ones would make the work quadratic in the depth of the tree.
std::string member_path(std::string path, const Link& link) {
  constexpr std::size_t kLongestPath = 4096;
  if (path.size() > kLongestPath) return unnamed_path(link.address);
  extend_path(path, link.name);
  return path;
}

}  // namespace

Copier::Copier(std::shared_ptr<OpenFile> from, OpenFile& to, const CopyOptions& options)
    : from_(std::move(from)),
      to_(to),
      options_(options),
      copies_(to.budget()),
      originals_(to.budget()),
      open_groups_(to.budget()),
      deferred_annotations_(to.budget()),
      deferred_elements_(to.budget()),
      attachments_(to.budget()),
      trimmed_scales_(to.budget()),
      replaced_(to.budget()),
      source_size_(from_->storage().size()) {}

Result<Address> Copier::copy_object(const Handle& source, std::string new_path) {
  start(source, std::move(new_path));
  SLAB5_TRY_ASSIGN(const Address copy, acquire(source.address(), source.path));
  SLAB5_TRY(finish());
  return copy;
}

Result<void> Copier::copy_members(const Handle& source, const Group& destination) {
  start(source, Handles::of(destination).path);
  Handles::of(destination).object->links = {};
  Handles::of(destination).object->attributes = {};
  const Pair top{source.address(), destination.address(), source.path};
  SLAB5_TRY_ASSIGN(const bool is_among_them, is_original(top.to));
  if (is_among_them) {
    return fail(ErrorCode::invalid_argument, {"the members of a group cannot be copied to a group among them"});
  }
  if (options_.replace) {
    SLAB5_TRY(take_census(to_));
    replacing_in_ = &destination;
  }
  SLAB5_TRY(copies_.insert(top.from, {top.to, true}));
  SLAB5_TRY(open_groups_.push_back(top));
  SLAB5_TRY(in_source(top, [&]() -> Result<void> {
    SLAB5_TRY(source.header().and_then([&](const ObjectHeader& header) { return copy_times(header, top.to); }));
    return copy_or_defer_annotations(top);
  }));
  SLAB5_TRY(finish());
  for (const Address object : replaced_) SLAB5_TRY(lower_link_count(to_, object));
  return {};
}

void Copier::start(const Handle& top, std::string new_path) {
  top_ = top.address();
  top_path_ = top.path;
  new_top_path_ = std::move(new_path);
}

Result<bool> Copier::is_original(Address object) {
  if (is_within_one_file() && originals_.size() == 0) SLAB5_TRY(add_reachable(to_, top_, originals_));
  return originals_.find(object) != nullptr;
}

Result<void> Copier::finish() {
  // Each step may add to all three lists.
  while (!open_groups_.empty() || !deferred_annotations_.empty() || !deferred_elements_.empty()) {
    while (!open_groups_.empty()) {
      const Pair group = std::move(open_groups_.back());
      open_groups_.pop_back();
      SLAB5_TRY(in_source(group, [&] { return copy_links(group); }));
    }
    SLAB5_TRY(drain(deferred_annotations_, &Copier::copy_deferred_annotations));
    SLAB5_TRY(drain(deferred_elements_, &Copier::copy_deferred_elements));
  }
  return complete_attachments();
}

Result<void> Copier::drain(Buffer<Pair>& list, Result<void> (Copier::*step)(const Pair&)) {
  Buffer<Pair> taken(to_.budget());
  taken.swap(list);
  for (const Pair& pair : taken) SLAB5_TRY(in_source(pair, [&] { return (this->*step)(pair); }));
  return {};
}

Result<void> Copier::in_source(const Pair& pair, FunctionRef<Result<void>()> work) {
  const Losses outer = std::exchange(losses_, {});
  Result<void> result = work();
  const Losses own = std::exchange(losses_, outer);
  if (result && own.references && options_.hook != nullptr) result = options_.hook->lost_references(pair.path);
  if (result && own.scales && options_.hook != nullptr) result = options_.hook->detached_scales(pair.path);
  return result ? result : locate_error(result.error(), *from_, pair.path);
}

Result<void> Copier::count_stored(std::uint64_t bytes) {
  // Without sharing the sum cannot pass the file's size, but a value in memory can be larger than its stored form.
  constexpr std::uint64_t kMostMultiples = 3;
  stored_bytes_ = checked_add(stored_bytes_, bytes);
  if (stored_bytes_ <= checked_multiply(source_size_, kMostMultiples)) return {};
  return fail(ErrorCode::damaged, {"objects share their storage: so far they hold ", stored_bytes_,
                                   " bytes in a file of ", source_size_, ", and a copy would store each in full"});
}

Result<void> Copier::report(const Pair& pair, std::uint64_t bytes) {
  constexpr std::uint64_t kBytesBetweenHints = 2 * kMiB;
  if (bytes_ % kBytesBetweenHints + bytes >= kBytesBetweenHints) to_.storage().start_sync();
  bytes_ += bytes;
  return options_.hook != nullptr ? options_.hook->progress(pair.path, bytes_) : Result<void>();
}

Result<Address> Copier::acquire(Address object, std::string path, bool keeps) {
  if (options_.hook != nullptr && copies_.find(object) == nullptr) SLAB5_TRY(find_stand_in(object, path));
  if (Copy* const known = copies_.find(object)) {
    known->is_kept = known->is_kept || keeps;
    SLAB5_TRY(raise_link_count(to_, known->address));
    return known->address;
  }
  Pair pair{.from = object, .path = std::move(path)};
  SLAB5_TRY(in_source(pair, [&] { return create(pair); }));
  copies_.find(object)->is_kept = keeps;
  return pair.to;
}

Result<void> Copier::find_stand_in(Address object, const std::string& path) {
  // Damage is reported with its path when the object is copied.
  const Result<ObjectKind> kind = from_->header(object).and_then(kind_of);
  if (!kind || *kind != ObjectKind::datatype) return {};
  SLAB5_TRY_ASSIGN(const Object type, Handles::open(from_, object, path));
  SLAB5_TRY_ASSIGN(const Address found, options_.hook->find_committed_type(Handles::cast<CommittedType>(type)));
  if (found.defined()) SLAB5_TRY(copies_.insert(object, {found, true}));
  return {};
}

Result<Address> Copier::acquire_type(Address type) {
  if (!type.defined()) return type;
  SLAB5_TRY_ASSIGN(const ObjectHeader& header, from_->header(type));
  SLAB5_TRY_ASSIGN(const ObjectKind kind, kind_of(header));
  if (kind != ObjectKind::datatype) return damaged(Structure::object_header, type, {"it is no committed datatype"});
  SLAB5_TRY_ASSIGN(const bool is_copied, is_within_one_file() ? is_original(type) : true);
  if (is_copied) return acquire(type, unnamed_path(type), false);
  SLAB5_TRY(raise_link_count(to_, type));
  return type;
}

Result<ObjectHeader> Copier::source_header(const Pair& pair) const {
  return ObjectHeader::open(from_->storage(), pair.from, MemoSlot::copied_header);
}

Result<void> Copier::create(Pair& pair) {
  SLAB5_TRY_ASSIGN(const bool is_cloned, kFavoursSpeed ? try_clone(pair) : false);
  if (is_cloned) return {};
  SLAB5_TRY_ASSIGN(const ObjectKind kind, create_without_annotations(pair));
  // A datatype's attributes may use another datatype, and so on without a bound.
  return kind == ObjectKind::datatype ? deferred_annotations_.push_back(pair) : copy_or_defer_annotations(pair);
}

Result<ObjectKind> Copier::create_without_annotations(Pair& pair) {
  SLAB5_TRY_ASSIGN(const ObjectHeader& source, source_header(pair));
  SLAB5_TRY_ASSIGN(const ObjectKind kind, kind_of(source));
  SLAB5_TRY(report(pair, 0));
  switch (kind) {
    case ObjectKind::group: SLAB5_TRY(create_group_for(source, pair)); break;
    case ObjectKind::dataset: SLAB5_TRY(create_dataset_for(source, pair)); break;
    case ObjectKind::datatype: SLAB5_TRY(create_type_for(source, pair)); break;
  }
  SLAB5_TRY(copies_.insert(pair.from, {pair.to}));
  SLAB5_TRY(copy_times(source, pair.to));
  return kind;
}

Result<void> Copier::copy_times(const ObjectHeader& source, Address target) {
  if (room_for_times(source) == 0) return {};
  SLAB5_TRY_ASSIGN(const HeaderTimes times, read_times(source));
  SLAB5_TRY_ASSIGN(ObjectHeader header, to_.header(target));
  return header.set_times(times);
}

Result<void> Copier::create_group_for(const ObjectHeader& source, Pair& pair) {
  SLAB5_TRY_ASSIGN(const StoragePolicy policy, link_policy(source));
  SLAB5_TRY_ASSIGN(const ObjectHeader& group, create_group(to_.storage(), policy, source.attribute_policy()));
  pair.to = group.address();
  return options_.shallow && pair.from != top_ ? Result<void>() : open_groups_.push_back(pair);
}

Result<void> Copier::create_type_for(const ObjectHeader& source, Pair& pair) {
  SLAB5_TRY_ASSIGN(const Datatype& type, read_datatype(source).and_then(memory_form));
  SLAB5_TRY_ASSIGN(pair.to,
                   create_committed_type(to_.storage(), type, {source.attribute_policy()}, room_for_times(source)));
  return {};
}

Result<void> Copier::copy_links(const Pair& group) {
  SLAB5_TRY_ASSIGN(const ObjectHeader& source, from_->header(group.from));
  SLAB5_TRY_ASSIGN(const StoragePolicy policy, link_policy(source));
  const std::size_t most = policy.track_order ? SIZE_MAX : to_.budget().share(share::kCopiedLinks);
  Buffer<Link> links(to_.budget());
  SLAB5_TRY(for_each_link(source, std::nullopt, [&](const Link& link) -> Result<Step> {
    SLAB5_TRY(links.push_back(link));
    if (links.size() >= most) SLAB5_TRY(copy_batch(group, links));
    return Step::proceed;
  }));
  if (policy.track_order) {
    sort_items(links, [](const Link& left, const Link& right) { return left.creation_order < right.creation_order; });
  }
  return copy_batch(group, links);
}

Result<void> Copier::copy_batch(const Pair& group, Buffer<Link>& links) {
  // In the file's order, many objects come with one read.
  Buffer<std::pair<Address, Link*>> targets(to_.budget());
  for (Link& link : links) SLAB5_TRY(targets.push_back({link.address, &link}));
  sort_items(targets);
  for (const auto& [address, link] : targets) SLAB5_TRY(copy_target(group, *link));
  for (const Link& link : links) SLAB5_TRY(add_link(group, link));
  links.clear();
  return {};
}

Result<void> Copier::harden(const Pair& group, Link& link) {
  SLAB5_TRY_ASSIGN(const Object holder, Handles::open(from_, group.from, group.path));
  const Result<Object> target = Handles::cast<Group>(holder).object(link);
  if (!target && target.error().code() != ErrorCode::not_found) return target.error();
  if (!target || Handles::of(*target).file != from_) return {};
  link.kind = LinkKind::hard;
  link.address = target->address();
  link.target.clear();
  return {};
}

Result<void> Copier::copy_target(const Pair& group, Link& link) {
  if (link.kind == LinkKind::soft && options_.follow_soft_links) SLAB5_TRY(harden(group, link));
  // A mark would cost the group its symbol table.
  if (to_.storage().format() == Format::earliest) link.charset.reset();
  // Every index has at least an address for each link.
  SLAB5_TRY(count_stored(from_->storage().sizes().offset));
  if (link.kind == LinkKind::hard) {
    SLAB5_TRY_ASSIGN(link.address, acquire(link.address, member_path(group.path, link)));
  }
  link.creation_order.reset();
  return {};
}

Result<void> Copier::add_link(const Pair& group, const Link& link) {
  SLAB5_TRY_ASSIGN(ObjectHeader header, to_.header(group.to));
  if (replacing_in_ == nullptr || group.to != replacing_in_->address()) return insert_link(header, link);
  SLAB5_TRY_ASSIGN(const Address old, replace_link(header, link));
  return old.defined() ? replaced_.push_back(old) : Result<void>();
}

Result<void> Copier::copy_or_defer_annotations(const Pair& pair) {
  // Opened anew, since the hook may have changed it.
  SLAB5_TRY_ASSIGN(const ObjectHeader& source, source_header(pair));
  if (!may_have_attributes(source) && !source.has(MessageType::comment)) return {};
  bool has_references = false;
  SLAB5_TRY(for_each_attribute(source, [&](const AttributeMessage& attribute) {
    has_references = has_references || attribute.type.has_references();
    return Result<void>();
  }));
  return has_references ? deferred_annotations_.push_back(pair) : copy_annotations(source, pair);
}

Result<void> Copier::copy_deferred_annotations(const Pair& pair) {
  SLAB5_TRY_ASSIGN(const ObjectHeader& source, source_header(pair));
  return copy_annotations(source, pair);
}

Result<void> Copier::copy_annotations(const ObjectHeader& source, const Pair& pair) {
  const auto copy = [&](const AttributeMessage& attribute) { return copy_attribute(pair, attribute); };
  if (source.attribute_policy().track_order) {
    Buffer<std::pair<std::uint32_t, std::string>> names(to_.budget());
    SLAB5_TRY(for_each_attribute_name(source, [&](std::string_view name, std::optional<std::uint32_t> order) {
      return names.push_back({order.value_or(0), std::string(name)});
    }));
    sort_items(names);
    for (const auto& [order, name] : names) SLAB5_TRY(with_attribute(source, name, copy));
  } else {
    SLAB5_TRY(for_each_attribute(source, [&](const AttributeMessage& attribute) {
      const Result<void> copied = copy(attribute);
      return copied ? copied : about_attribute(copied.error(), attribute.name);
    }));
  }
  const std::optional<Message> comment = source.find(MessageType::comment);
  if (!comment) return {};
  SLAB5_TRY_ASSIGN(ObjectHeader header, to_.header(pair.to));
  return header.set({MessageType::comment, source.body(*comment)});
}

Result<void> Copier::copy_attribute(const Pair& pair, AttributeMessage attribute) {
  if (options_.without_attributes) return {};
  // A table of shared messages is the format's own way to share an attribute.
  const bool is_counted = !from_->storage().parameters().shared_message_table.defined();
  if (is_counted) SLAB5_TRY(count_stored(attribute.data.size()));
  if (replacing_in_ != nullptr && pair.to == replacing_in_->address()) {
    SLAB5_TRY_ASSIGN(const bool is_taken, replacing_in_->has_attribute(attribute.name));
    if (is_taken) SLAB5_TRY(replacing_in_->remove_attribute(attribute.name));
  }
  Buffer<> translated(to_.budget());
  if (points_elsewhere(attribute.type)) {
    SLAB5_TRY_ASSIGN(LoadedElements && loaded, LoadedElements::load(*from_, attribute.type, attribute.data));
    if (is_counted) SLAB5_TRY(count_stored(variable_bytes(loaded.arena)));
    const bool is_list = is_scale_list(attribute);
    SLAB5_TRY_ASSIGN(const ListChange change, is_list ? trim_scale_list(pair, attribute, loaded) : ListChange::none);
    if (change == ListChange::emptied) return {};
    SLAB5_TRY(redirect(loaded.arena, !is_list));
    SLAB5_TRY_ASSIGN(attribute.type, stored_form(loaded.type, to_.storage().sizes()));
    SLAB5_TRY_ASSIGN(translated, loaded.store(to_, attribute.type));
    attribute.data = translated.span();
  }
  attribute.creation_order.reset();
  SLAB5_TRY_ASSIGN(attribute.committed_type, acquire_type(attribute.committed_type));
  SLAB5_TRY_ASSIGN(ObjectHeader header, to_.header(pair.to));
  return insert_attribute(header, attribute);
}

}  // namespace slab5::internal
