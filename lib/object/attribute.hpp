// What reading and editing attributes share.
#pragma once

#include "format/index/object_attributes.hpp"
#include "lib/object/handle.hpp"

namespace slab5::internal {

/// What an Attribute holds.
struct AttributeSnapshot {
  explicit AttributeSnapshot(const Object& object) : owner(object), large_data(Handles::of(object).file->budget()) {}

  /// What an Attribute points to once it has been moved from.
  static const AttributeSnapshot& moved_from();

  /// Takes all but the data.
  Result<void> describe(const AttributeMessage& message);
  Result<void> keep_data(Bytes elements);
  /// An error unless the message still has that type and shape.
  Result<void> check_same(const AttributeMessage& message) const;

  Object owner;
  AttributeInfo info;
  Datatype stored_type;
  Datatype memory_type;
  Address committed_type;
  Dataspace dataspace;
  /// The stored elements, which are current while the file's generation equals `generation`.
  Bytes data;
  std::optional<std::uint64_t> generation;
  /// One of these holds them. Most attributes are a single number or string.
  std::array<std::byte, 4 * sizeof(std::uint64_t)> small_data;
  Buffer<> large_data;
};

inline const AttributeSnapshot& Handles::of(const Attribute& attribute) { return *attribute.snapshot_; }

inline AttributeInfo attribute_info(const AttributeMessage& message) {
  return {std::string(message.name), message.charset.value_or(Charset::ascii), message.creation_order,
          message.data.size()};
}

using AttributeVisitor = FunctionRef<Result<void>(const AttributeMessage&)>;

[[gnu::cold]] Error about_attribute(const Error& error, std::string_view name);

/// find_attribute(), for which a missing one is an error. Errors name the attribute.
Result<void> with_attribute(const ObjectHeader& header, std::string_view name, AttributeVisitor use);

#if SLAB5_WRITE
/// Frees the heap objects of its elements.
Result<void> release_values(OpenFile& file, const AttributeMessage& attribute);
#endif

}  // namespace slab5::internal
