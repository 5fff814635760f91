#include "lib/convert/stored_parts.hpp"

#include "lib/convert/stored_values.hpp"

namespace slab5::internal {
namespace {

/// A variable part or a reference of a stored element.
struct StoredPart {
  const Datatype& type;
  const std::byte* bytes;

  /// Null if it has none.
  [[nodiscard]] GlobalHeapId heap_id() const {
    const std::optional<std::size_t> offset = heap_id_offset(type, bytes);
    return offset ? load_heap_id(bytes + *offset, facts_of(type).address_size) : GlobalHeapId();
  }
  /// Whether it is a sequence whose elements have such parts themselves.
  [[nodiscard]] bool nests() const { return type.type_class() == TypeClass::sequence && points_elsewhere(type.base()); }
  Result<void> read_sequence(ConversionContext& context, Buffer<>& elements) const {
    return context.read_value(heap_id(), std::uint64_t{load<std::uint32_t>(bytes)} * type.base().size(), elements);
  }
};

using StoredPartAction = FunctionRef<Result<void>(const StoredPart&)>;

/// The parts that lie in `elements` themselves, not those inside sequences.
Result<void> for_each_stored_part(const Datatype& type, Bytes elements, StoredPartAction act) {
  if (!points_elsewhere(type)) return {};
  if (type.type_class() == TypeClass::array) return for_each_stored_part(type.base(), elements, act);
  const std::size_t size = type.size();
  const std::span<const Member> members = type.members();
  for (; elements.size() >= size; elements = elements.subspan(size)) {
    if (members.empty()) SLAB5_TRY(act({type, elements.data()}));
    for (const Member& member : members) {
      SLAB5_TRY(for_each_stored_part(member.type, elements.subspan(member.offset, member.type.size()), act));
    }
  }
  return {};
}

class StoredPartWalk {
 public:
  StoredPartWalk(ConversionContext& context, const StoredPartVisitor& visit) : context_(context), visit_(visit) {}

  Result<void> operator()(const StoredPart& part) {
    if (const GlobalHeapId id = part.heap_id(); !id.is_null()) {
      SLAB5_TRY_ASSIGN(const bool has_more, visit_heap_object(part, id));
      if (!has_more) return {};
    }
    if (part.nests()) {
      Buffer<> elements(context_.space().budget());
      if (!part.heap_id().is_null()) SLAB5_TRY(part.read_sequence(context_, elements));
      return for_each_stored_part(part.type.base(), elements.span(), *this);
    }
    if (part.type.type_class() != TypeClass::reference) return {};
    SLAB5_TRY_BIND(const Reference& reference, load_reference(part.type, part.bytes, context_));
    return reference.is_null() || !reference.file.empty() ? Result<void>() : visit_.reference(reference.address);
  }

 private:
  /// True if the heap object holds heap ids or references itself, and has not been read yet.
  Result<bool> visit_heap_object(const StoredPart& part, GlobalHeapId id) {
    const bool is_variable = facts_of(part.type).is_variable;
    const std::uint64_t length = is_variable ? load<std::uint32_t>(part.bytes) : 0;
    const std::uint64_t step = part.type.type_class() == TypeClass::sequence ? part.type.base().size() : 1;
    const Result<GlobalHeapObject> object = context_.find_value(id, length * step);
    // An empty value can be read even if its heap object is missing.
    if (!object) return is_variable && length == 0 ? Result<bool>(false) : object.error();
    SLAB5_TRY(visit_.heap_object(id, Extent(context_.reader().collection())));
    if (is_variable && (!part.nests() || length == 0)) return false;
    return visit_.entered.insert(object->address);
  }

  ConversionContext& context_;
  const StoredPartVisitor& visit_;
};

}  // namespace

Result<void> for_each_heap_id(const Datatype& stored, Bytes elements,
                              FunctionRef<Result<void>(GlobalHeapId id, std::uint64_t size)> visit) {
  return for_each_stored_part(stored, elements, [&](const StoredPart& part) {
    const GlobalHeapId id = part.heap_id();
    const std::uint64_t length = facts_of(part.type).is_variable ? load<std::uint32_t>(part.bytes) : 0;
    const std::uint64_t step = part.type.type_class() == TypeClass::sequence ? part.type.base().size() : 1;
    return id.is_null() ? Result<void>() : visit(id, length * step);
  });
}

Result<void> visit_stored_parts(const Datatype& stored, Bytes elements, ConversionContext& context,
                                const StoredPartVisitor& visit) {
  return for_each_stored_part(stored, elements, StoredPartWalk(context, visit));
}

#if SLAB5_WRITE

namespace {

/// Releases heap objects in batches, since each removal moves the rest of a collection.
class StoredPartRelease {
 public:
  explicit StoredPartRelease(ConversionContext& context)
      : context_(context),
        ids_(context.space().budget()),
        capacity_(ids_.budget().share(share::kHeapReleaseBatch) / sizeof(GlobalHeapId)) {}

  Result<void> operator()(const StoredPart& part) {
    const GlobalHeapId id = part.heap_id();
    if (id.is_null()) return {};
    // An object that holds no reference is another element's, whatever this one says.
    if (part.type.type_class() == TypeClass::reference && context_.heap().is_unshared(id) &&
        !load_reference(part.type, part.bytes, context_)) {
      return {};
    }
    if (part.nests() && context_.heap().is_unshared(id)) {
      Buffer<> elements(ids_.budget());
      SLAB5_TRY(part.read_sequence(context_, elements));
      SLAB5_TRY(for_each_stored_part(part.type.base(), elements.span(), *this));
    }
    SLAB5_TRY(ids_.push_back(id));
    return ids_.size() < capacity_ ? Result<void>() : flush();
  }

  Result<void> flush() {
    if (ids_.empty()) return {};
    context_.reader().reset();
    Buffer<GlobalHeapId>* const deferred = context_.deferred_releases;
    Result<void> released = deferred != nullptr ? deferred->append(ids_.span()) : context_.heap().release(ids_.span());
    ids_.clear();
    return released;
  }

 private:
  ConversionContext& context_;
  Buffer<GlobalHeapId> ids_;
  std::size_t capacity_;
};

}  // namespace

Result<void> release_stored_parts(const Datatype& stored, Bytes elements, ConversionContext& context) {
  StoredPartRelease release(context);
  SLAB5_TRY(for_each_stored_part(stored, elements, release));
  return release.flush();
}

Result<void> duplicate_stored_parts(const Datatype& stored, MutableBytes elements, ConversionContext& context) {
  return for_each_stored_part(stored, elements, [&](const StoredPart& part) -> Result<void> {
    if (part.heap_id().is_null()) return {};
    SLAB5_TRY_BIND(Buffer<> && object, context.reader().read(part.heap_id()));
    const auto duplicate_inside = [&] { return duplicate_stored_parts(part.type.base(), object.span(), context); };
    if (part.nests()) SLAB5_TRY(context.within_sequence(part.heap_id(), duplicate_inside));
    context.reader().reset();
    SLAB5_TRY_ASSIGN(const GlobalHeapId copy, context.heap().insert(object.span()));
    std::byte* const place = elements.data() + (part.bytes - elements.data()) + *heap_id_offset(part.type, part.bytes);
    store_heap_id(place, copy, facts_of(part.type).address_size);
    return {};
  });
}

#endif

}  // namespace slab5::internal
