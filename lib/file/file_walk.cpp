#include "lib/file/file_walk.hpp"

#include "format/base/sort.hpp"
#include "format/header/message/attribute.hpp"
#include "format/heap/free_space.hpp"
#include "format/index/group_links.hpp"
#include "format/index/message_storage.hpp"
#include "lib/convert/stored_parts.hpp"
#include "lib/dataset/stored_dataset.hpp"
#include "lib/file/open_object.hpp"

namespace slab5::internal {
namespace {

/// Works through lists and does not recurse, since a file chooses how deep its groups go.
class FileWalk {
 public:
  FileWalk(Storage& storage, WalkListener& listener)
      : storage_(storage),
        listener_(listener),
        datasets_(storage, storage.options(), pool_),
        conversion_(datasets_.heap()),
        waiting_(storage.budget()),
        referenced_(storage.budget()),
        objects_(storage.budget()),
        targets_(storage.budget()),
        collections_(storage.budget()),
        heap_objects_(storage.budget()),
        shared_attributes_(storage.budget()) {}

  Result<void> run() {
    SLAB5_TRY(attempt(storage_.walk(reporter())));
    const auto note_record = [&](const SharedRecord& record) -> Result<void> {
      // libhdf5 reads a header that the table names, even one that only a cycle of lost groups keeps alive.
      if (record.header.defined()) SLAB5_TRY(referenced_.push_back(record.header));
      return listener_.on_shared_record(record);
    };
    SLAB5_TRY(attempt(walk_shared_message_table(storage_, reporter(), note_record)));
    SLAB5_TRY(attempt(follow({ObjectPointer::Kind::link, {}, storage_.root()})));
    SLAB5_TRY(walk_waiting());
    while (!referenced_.empty()) {
      owner_ = referenced_.back();
      referenced_.pop_back();
      SLAB5_TRY(attempt(follow_reference()));
      SLAB5_TRY(walk_waiting());
    }
    return {};
  }

 private:
  struct Reporter {
    FileWalk* walk;
    Result<void> operator()(const Extent& extent) const { return walk->report(extent); }
  };
  Reporter reporter() { return {this}; }

  /// Passes a step's failure to the listener. An error from here ends the walk.
  Result<void> attempt(const Result<void>& step) {
    if (!step && ended_) ended_ = is_overfull() ? step : listener_.on_problem(step.error(), owner_);
    return ended_;
  }

  /// Structures that many objects share would multiply the work, so the walk ends once they add up to twice the file.
  /// The factor allows for deleted objects, whose remains overlap live ones.
  [[nodiscard]] bool is_overfull() const { return reported_ / 2 > std::min(highest_end_, storage_size_); }

  Result<void> report(const Extent& extent) {
    if (extent.size == 0) return {};
    // The walk goes on after an entry outside the file, but not for ever: an index can imply billions of entries.
    constexpr unsigned kMostStrays = 100;
    if (const Result<void> inside = storage_.check_bounds(extent); !inside) {
      return ++strays_ <= kMostStrays ? attempt(inside) : inside;
    }
    reported_ = checked_add(reported_, extent.size);
    highest_end_ = std::max(highest_end_, extent.address.value + extent.size);
    if (is_overfull()) return damaged(extent.kind, extent.address, {"with it the structures outgrow the file"});
    return listener_.on_structure(extent, owner_);
  }

  Result<void> follow(const ObjectPointer& pointer) {
    if (!pointer.to.defined()) return damaged(Structure::object_header, pointer.from, {"a link leads nowhere"});
    const bool is_reference = pointer.kind == ObjectPointer::Kind::reference;
    SLAB5_TRY_ASSIGN(const bool is_new, (is_reference ? targets_ : objects_).insert(pointer.to));
    // The listener must know of an object before it is walked.
    if (is_new || !is_reference) SLAB5_TRY(listener_.on_pointer(pointer));
    return is_new ? (is_reference ? referenced_ : waiting_).push_back(pointer.to) : Result<void>();
  }

  /// A reference may dangle, so it is no problem that no object is there.
  Result<void> follow_reference() {
    if (objects_.contains(owner_)) return {};
    SLAB5_TRY_ASSIGN(const std::optional<ObjectKind> kind, kind_at(storage_, owner_));
    if (kind) {
      SLAB5_TRY_ASSIGN(const ObjectHeader& header, ObjectHeader::open(storage_, owner_));
      // It does not count as visited, since a group that a later reference leads to may still have a link to it.
      if (has_deletion_mark(header)) return listener_.on_marked_header(header);
    }
    SLAB5_TRY(objects_.insert(owner_));
    SLAB5_TRY_ASSIGN(const Step step, kind ? listener_.on_unlinked_object(owner_) : Step::stop);
    return step == Step::proceed ? waiting_.push_back(owner_) : Result<void>();
  }

  /// Breadth first, so that an object is first reached by its shortest path.
  Result<void> walk_waiting() {
    for (Buffer<Address> level(storage_.budget()); !waiting_.empty(); level.clear()) {
      level.swap(waiting_);
      if (kFavoursSpeed && listener_.takes_any_order()) sort_items(level);
      for (const Address address : level) {
        owner_ = address;
        SLAB5_TRY(attempt(walk_object()));
      }
    }
    return {};
  }

  Result<void> walk_object() {
    SLAB5_TRY_ASSIGN(const ObjectHeader& header, ObjectHeader::open(storage_, owner_));
    SLAB5_TRY(header.walk(reporter()));
    SLAB5_TRY(attempt(listener_.on_header(header)));
    SLAB5_TRY(attempt(walk_object_attributes(header)));
    SLAB5_TRY_ASSIGN(const ObjectKind kind, kind_of(header));
    if (kind == ObjectKind::group) return walk_group(header);
    return kind == ObjectKind::dataset ? walk_dataset(header) : Result<void>();
  }

  /// Visits what a damaged index still holds, without reporting the damage a second time. Only the first few damaged
  /// indexes are visited, since many objects could share one, and is_overfull() has not counted its size.
  Result<void> visit_index(const Result<void>& walked, FunctionRef<Result<void>()> visit_entries) {
    constexpr unsigned kMostDamagedIndexes = 16;
    if (walked) return visit_entries();
    SLAB5_TRY(attempt(walked));
    if (++damaged_indexes_ <= kMostDamagedIndexes) static_cast<void>(visit_entries());
    return ended_;
  }

  Result<void> walk_group(const ObjectHeader& group) {
    const Result<void> walked = walk_links(group, reporter());
    return visit_index(walked, [&]() -> Result<void> {
      SLAB5_TRY(for_each_link(group, std::nullopt, [&](const Link& link) -> Result<Step> {
        if (link.kind == LinkKind::hard) {
          SLAB5_TRY(attempt(follow({ObjectPointer::Kind::link, owner_, link.address, link.name})));
        }
        if (walked) SLAB5_TRY(attempt(listener_.on_link(group, link)));
        return Step::proceed;
      }));
      return walked ? listener_.on_index(group, StorageKind::links) : Result<void>();
    });
  }

  Result<void> walk_object_attributes(const ObjectHeader& header) {
    SLAB5_TRY_BIND(const MessageStorage& attributes, MessageStorage::open(header, StorageKind::attributes));
    const Result<void> walked = attributes.walk(reporter());
    return visit_index(walked, [&]() -> Result<void> {
      SLAB5_TRY(attributes.for_each(std::nullopt, [&](const PinnedMessage& message) -> Result<Step> {
        SLAB5_TRY(attempt(walk_attribute(message)));
        return Step::proceed;
      }));
      return walked ? listener_.on_index(header, StorageKind::attributes) : Result<void>();
    });
  }

  Result<void> walk_attribute(const PinnedMessage& message) {
    // A shared one counts as one user of its datatype and its dataspace, however many objects have it.
    SLAB5_TRY_ASSIGN(const bool is_new,
                     message.shared ? shared_attributes_.insert({load<std::uint64_t>(message.shared->data())}) : true);
    SLAB5_TRY(attempt(listener_.on_attribute(message, is_new)));
    if (!is_new) return {};
    Cursor in = message.bytes.cursor();
    AttributeMessage attribute;
    SLAB5_TRY(decode_attribute(in, storage_, attribute));
    SLAB5_TRY(follow_type(attribute.committed_type));
    return points_elsewhere(attribute.type) ? walk_elements(attribute.type, attribute.data) : Result<void>();
  }

  Result<void> walk_dataset(const ObjectHeader& header) {
    DatasetDescription description(storage_.budget());
    SLAB5_TRY(description.decode(header));
    SLAB5_TRY(follow_type(description.committed_type));
    const auto visit_elements = [&](Bytes elements) { return walk_elements(description.type, elements); };
    if (description.layout.layout == Layout::virtual_dataset) {
      const GlobalHeapId mappings = description.mappings_id();
      if (!mappings.is_null()) {
        SLAB5_TRY(conversion_.reader().find(mappings));
        SLAB5_TRY(report_collection(conversion_.reader().collection()));
      }
      if (points_elsewhere(description.type)) SLAB5_TRY(visit_elements(description.fill_value.span()));
      return listener_.on_dataset(description, nullptr);
    }
    SLAB5_TRY_ASSIGN(const auto dataset, StoredDataset::open(datasets_, header));
    SLAB5_TRY(dataset->walk(reporter()));
    SLAB5_TRY(dataset->scan(visit_elements));
    return listener_.on_dataset(description, dataset.get());
  }

  Result<void> follow_type(Address committed) {
    return committed.defined() ? follow({ObjectPointer::Kind::committed_type, owner_, committed}) : Result<void>();
  }

  Result<void> walk_elements(const Datatype& type, Bytes elements) {
    const auto heap_object = [&](GlobalHeapId /*id*/, const Extent& collection) {
      return report_collection(collection);
    };
    const auto reference = [&](Address target) {
      return target.defined() ? follow({ObjectPointer::Kind::reference, owner_, target}) : Result<void>();
    };
    return visit_stored_parts(type, elements, conversion_, {heap_object, reference, heap_objects_});
  }

  Result<void> report_collection(const Extent& collection) {
    SLAB5_TRY_ASSIGN(const bool is_new, collections_.insert(collection.address));
    return is_new ? report(collection) : Result<void>();
  }

  Storage& storage_;
  WalkListener& listener_;
  ThreadPool pool_{1};
  DatasetContext datasets_;
  ConversionContext conversion_;
  Address owner_;
  /// The objects to walk, and the targets of references, which may be none.
  Buffer<Address> waiting_;
  Buffer<Address> referenced_;
  VisitedSet objects_;
  VisitedSet targets_;
  VisitedSet collections_;
  VisitedSet heap_objects_;
  /// By heap ID.
  VisitedSet shared_attributes_;
  std::uint64_t storage_size_ = storage_.size();
  std::uint64_t reported_ = 0;
  std::uint64_t highest_end_ = 0;
  unsigned damaged_indexes_ = 0;
  unsigned strays_ = 0;
  /// The error that ends the walk, once there is one.
  Result<void> ended_;
};

}  // namespace

Result<std::optional<ObjectKind>> kind_at(AddressSpace& space, Address address) {
  if (!address.defined()) return std::nullopt;
  const Result<ObjectKind> kind = ObjectHeader::open(space, address).and_then(kind_of);
  if (kind) return *kind;
  // Arbitrary bytes can also look like a header of an unknown version.
  if (kind.error().code() == ErrorCode::damaged || kind.error().code() == ErrorCode::unsupported) return std::nullopt;
  return kind.error();
}

Result<void> for_each_free_section(AddressSpace& space, const Extent& structure,
                                   FunctionRef<Result<void>(Range)> visit) {
  if (structure.kind != Structure::free_space_header) return {};
  SLAB5_TRY_BIND(const FreeSpaceManager& manager, FreeSpaceManager::open(space, structure.address));
  if (!manager.is_of_file()) return {};
  return manager.for_each([&](const FreeSection& section) {
    return visit(Range::between(section.offset, checked_add(section.offset, section.size)));
  });
}

Result<void> walk_file(Storage& storage, WalkListener& listener) {
  return std::make_unique<FileWalk>(storage, listener)->run();
}

#if SLAB5_WRITE

Result<void> walk_used_space(Storage& storage, ExtentVisitor visit) {
  class Listener final : public WalkListener {
   public:
    explicit Listener(ExtentVisitor used) : used_(used) {}

    Result<void> on_structure(const Extent& extent, Address /*owner*/) override { return used_(extent); }
    Result<void> on_problem(const Error& problem, Address /*owner*/) override { return problem; }
    [[nodiscard]] bool takes_any_order() const override { return true; }
    /// A new object where a reference dangles would silently take the place of the deleted one.
    Result<void> on_pointer(const ObjectPointer& pointer) override {
      const bool is_reference = pointer.kind == ObjectPointer::Kind::reference;
      return is_reference ? used_({Structure::object_header, pointer.to, 1}) : Result<void>();
    }
    /// The mark must stay readable, for the same reason.
    Result<void> on_marked_header(const ObjectHeader& header) override { return header.walk(used_); }
    Result<void> on_header(const ObjectHeader& header) override {
      if (!header.has_unknown_messages()) return {};
      return fail(ErrorCode::unsupported, {"the header at address ", header.address(), " has an unknown message"});
    }
    Result<void> on_link(const ObjectHeader& /*group*/, const Link& link) override {
      if (link.kind <= LinkKind::external) return {};
      return fail(ErrorCode::unsupported, {"the user-defined link \"", link.name, "\" may hold an address"});
    }

   private:
    ExtentVisitor used_;
  } listener(visit);
  return walk_file(storage, listener);
}

#endif

}  // namespace slab5::internal
