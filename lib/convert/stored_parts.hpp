// What stored elements point to: heap objects, and the targets of references. Types here are in stored form.
#pragma once

#include "lib/convert/converter.hpp"

namespace slab5::internal {

/// Whether the calls below have anything to do.
inline bool points_elsewhere(const Datatype& stored) {
  return kHas<Feature::variable_length> && (stored.has_variable_parts() || stored.has_references());
}

struct StoredPartVisitor {
  /// A heap object, at any depth, and its collection. Either may be reported many times.
  FunctionRef<Result<void>(GlobalHeapId id, const Extent& collection)> heap_object;
  /// The header address that a reference into the same file holds. It may dangle.
  FunctionRef<Result<void>(Address target)> reference;
  /// The heap objects that have been read, in this call or in earlier ones. What they hold is not reported again.
  VisitedSet& entered;
};

/// The heap objects that the elements themselves name, with about their sizes. It reads nothing.
Result<void> for_each_heap_id(const Datatype& stored, Bytes elements,
                              FunctionRef<Result<void>(GlobalHeapId id, std::uint64_t size)> visit);

/// For the structure walk. A heap id that names no object is damage.
Result<void> visit_stored_parts(const Datatype& stored, Bytes elements, ConversionContext& context,
                                const StoredPartVisitor& visit);

#if SLAB5_WRITE
/// For elements that are deleted or cut off. Frees the heap objects that are known to be unshared.
Result<void> release_stored_parts(const Datatype& stored, Bytes elements, ConversionContext& context);

/// Gives each element heap objects of its own. Copies of a fill value need that before they are stored, since
/// libhdf5 and slab5 both free the objects of an element that they overwrite.
Result<void> duplicate_stored_parts(const Datatype& stored, MutableBytes elements, ConversionContext& context);
#endif

}  // namespace slab5::internal
