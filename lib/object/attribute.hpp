// What reading and editing attributes share.
#pragma once

#include "format/index/object_attributes.hpp"
#include "lib/object/handle.hpp"

namespace slab5::internal {

using AttributeVisitor = FunctionRef<Result<void>(const AttributeMessage&)>;

[[gnu::cold]] Error about_attribute(const Error& error, std::string_view name);

/// find_attribute(), for which a missing one is an error. Errors name the attribute.
Result<void> with_attribute(const ObjectHeader& header, std::string_view name, AttributeVisitor use);

#if SLAB5_WRITE
/// Frees the heap objects of its elements.
Result<void> release_values(OpenFile& file, const AttributeMessage& attribute);
#endif

}  // namespace slab5::internal
