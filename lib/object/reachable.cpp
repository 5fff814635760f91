#include "lib/object/reachable.hpp"

#include "format/base/sort.hpp"
#include "format/index/group_links.hpp"
#include "format/index/message_storage.hpp"
#include "format/index/object_attributes.hpp"
#include "lib/convert/stored_parts.hpp"
#include "lib/object/scale_list.hpp"

namespace slab5::internal {
namespace {

/// Whether an encoded datatype is of a class that cannot hold references.
bool is_number_or_fixed_string(Bytes message) {
  constexpr std::byte kClassBits{0x0F};
  return !message.empty() && static_cast<TypeClass>(message[0] & kClassBits) <= TypeClass::string;
}

/// Whether an attribute's datatype is of such a class, and not committed.
bool has_plain_type(const PinnedMessage& attribute) {
  Cursor in = attribute.bytes.cursor();
  const AttributePrefix prefix = decode_attribute_prefix(in);
  if (!in.ok() || prefix.shares_type) return false;
  const Cursor type = prefix.next_part(in, prefix.type_size);
  return type.ok() && is_number_or_fixed_string(type.all());
}

class PointerWalk {
 public:
  PointerWalk(OpenFile& file, PointerListener& listener)
      : file_(file), listener_(listener), linked_(file.budget()), referenced_(file.budget()) {}

  Result<Coverage> run(std::span<const Address> starts) {
    for (const Address start : starts) SLAB5_TRY(tolerate(follow(start, PointerKind::counted), Coverage::partial));
    for (Buffer<Address> level(file_.budget()); !(linked_.empty() && referenced_.empty()); level.clear()) {
      has_left_links_ = has_left_links_ || linked_.empty();
      level.swap(linked_.empty() ? referenced_ : linked_);
      // In the file's order, many headers come with one read.
      if (kFavoursSpeed) sort_items(level);
      for (const Address object : level) {
        if (coverage_ == Coverage::partial) return coverage_;
        SLAB5_TRY(tolerate(walk_object(object), Coverage::partial));
      }
    }
    return coverage_;
  }

 private:
  /// Lowers the coverage to `left` if a step has failed. Damage behind a reference only shows that it dangles.
  Result<void> tolerate(const Result<void>& step, Coverage left) {
    if (step || step.error().code() == ErrorCode::io) return step;
    if (!has_left_links_ || step.error().code() != ErrorCode::damaged) coverage_ = std::min(coverage_, left);
    return {};
  }

  Result<void> follow(Address target, PointerKind kind) {
    if (!target.defined()) return {};
    const Result<bool> enters = listener_.on_pointer(target, kind);
    if (enters && !*enters) return {};
    if (enters && (kind == PointerKind::counted ? linked_ : referenced_).push_back(target)) return {};
    coverage_ = Coverage::partial;
    return {};
  }

  Result<void> walk_object(Address object) {
    const Result<ObjectHeader> header = file_.header(object);
    // Arbitrary bytes can look like a header of an unknown version.
    if (!header && has_left_links_ && header.error().code() == ErrorCode::unsupported) return {};
    if (!header) return header.error();
    SLAB5_TRY_ASSIGN(const ObjectKind kind, kind_of(*header));
    SLAB5_TRY(listener_.on_header(*header));
    SLAB5_TRY(tolerate(walk_attributes(*header), Coverage::all_links));
    if (kind == ObjectKind::dataset) return tolerate(walk_dataset(*header), Coverage::all_links);
    if (kind != ObjectKind::group) return {};
    return for_each_link(*header, std::nullopt, [&](const Link& link) -> Result<Step> {
      if (link.kind == LinkKind::hard) SLAB5_TRY(follow(link.address, PointerKind::counted));
      return Step::proceed;
    });
  }

  Result<void> walk_attributes(const ObjectHeader& header) {
    SLAB5_TRY_BIND(const MessageStorage& attributes, MessageStorage::open(header, StorageKind::attributes));
    return attributes.for_each(std::nullopt, [&](const PinnedMessage& message) -> Result<Step> {
      // A shared one counts as one user of its datatype, however many objects have it.
      SLAB5_TRY_ASSIGN(const bool is_new, message.shared
                                              ? shared_attributes_.insert({load<std::uint64_t>(message.shared->data())})
                                              : true);
      if (is_new) SLAB5_TRY(walk_attribute(message));
      return Step::proceed;
    });
  }

  Result<void> walk_attribute(const PinnedMessage& message) {
    if (kFavoursSpeed && has_plain_type(message)) return {};
    Cursor in = message.bytes.cursor();
    AttributeMessage attribute;
    SLAB5_TRY(decode_attribute(in, file_.storage(), attribute));
    SLAB5_TRY(follow(attribute.committed_type, PointerKind::counted));
    const PointerKind kind = is_scale_list(attribute) ? PointerKind::scale_list : PointerKind::reference;
    return walk_elements(attribute.type, attribute.data, kind);
  }

  Result<void> walk_dataset(const ObjectHeader& header) {
    // Decoding all messages would take a third of the walk's time.
    const std::optional<Message> type = kFavoursSpeed ? header.find(MessageType::datatype) : std::nullopt;
    if (type && !type->is_shared() && is_number_or_fixed_string(header.body(*type))) return {};
    DatasetDescription description(file_.budget());
    SLAB5_TRY(description.decode(header));
    SLAB5_TRY(follow(description.committed_type, PointerKind::counted));
    if (!description.type.has_references()) return {};
    const auto walk = [&](Bytes elements) { return walk_elements(description.type, elements, PointerKind::reference); };
    if (description.layout.layout == Layout::virtual_dataset) return walk(description.fill_value.span());
    SLAB5_TRY_ASSIGN(const auto object, file_.open_object(header));
    return object->dataset->scan(walk);
  }

  Result<void> walk_elements(const Datatype& type, Bytes elements, PointerKind kind) {
    return for_each_reference(file_, type, elements, [&](Address target) { return follow(target, kind); });
  }

  OpenFile& file_;
  PointerListener& listener_;
  /// The objects still to be walked. Those that links lead to come first.
  Buffer<Address> linked_;
  Buffer<Address> referenced_;
  /// By heap ID.
  VisitedSet shared_attributes_{file_.budget()};
  Coverage coverage_ = Coverage::everything;
  bool has_left_links_ = false;
};

}  // namespace

bool refers_to_marked(OpenFile& file, Address target, PointerKind kind) {
  return kind == PointerKind::reference && file.header(target).transform(has_deletion_mark).value_or(false);
}

Result<Coverage> walk_pointers(OpenFile& file, std::span<const Address> starts, PointerListener& listener) {
  return PointerWalk(file, listener).run(starts);
}

Result<void> for_each_reference(OpenFile& file, const Datatype& stored, Bytes elements,
                                FunctionRef<Result<void>(Address)> visit) {
  if (!stored.has_references()) return {};
  ConversionContext context(file.datasets().heap());
  VisitedSet entered(file.budget());
  const auto skip_heap_object = [](GlobalHeapId /*id*/, const Extent& /*collection*/) { return Result<void>(); };
  const auto visit_defined = [&](Address target) { return target.defined() ? visit(target) : Result<void>(); };
  return visit_stored_parts(stored, elements, context, {skip_heap_object, visit_defined, entered});
}

Result<void> add_reachable(OpenFile& file, Address top, AddressMap<bool>& objects) {
  return for_each_reachable(file, top, [&](const ObjectHeader& header) -> Result<void> {
    SLAB5_TRY(objects.insert(header.address(), true));
    return {};
  });
}

Result<void> for_each_reachable(OpenFile& file, Address top, FunctionRef<Result<void>(const ObjectHeader&)> visit) {
  VisitedSet seen(file.budget());
  Buffer<Address> waiting(file.budget());
  const auto reach = [&](Address object) -> Result<Step> {
    SLAB5_TRY_ASSIGN(const bool is_new, seen.insert(object));
    if (is_new) SLAB5_TRY(waiting.push_back(object));
    return Step::proceed;
  };
  SLAB5_TRY(reach(top));
  while (!waiting.empty()) {
    SLAB5_TRY_ASSIGN(const ObjectHeader& header, file.header(waiting.back()));
    waiting.pop_back();
    SLAB5_TRY(visit(header));
    if (!is_group(header)) continue;
    SLAB5_TRY(for_each_link(header, std::nullopt, [&](const Link& link) {
      return link.kind == LinkKind::hard ? reach(link.address) : Step::proceed;
    }));
  }
  return {};
}

}  // namespace slab5::internal
