#include "values/element_json.hpp"

#include "values/element_format.hpp"
#include "values/load.hpp"
#include "values/native_type.hpp"

namespace slab5::tool {
namespace {

void write_json_elements(const Datatype& stored, const Datatype& type, std::span<const std::byte> bytes,
                         JsonWriter& json);

JsonWriter& write_json_integer(const Datatype& stored, const Datatype& type, const std::byte* element,
                               JsonWriter& json) {
  const std::int64_t value = load_integer(element, type.size(), type.is_signed());
  for (const Enumerator& enumerator : stored.enumerators()) {
    if (enumerator.value == value) return json.string(enumerator.name);
  }
  return type.is_signed() ? json.number(value) : json.number(static_cast<std::uint64_t>(value));
}

/// `type` is the native form of `stored`.
JsonWriter& write_json_element(const Datatype& stored, const Datatype& type, const std::byte* element,
                               JsonWriter& json) {
  switch (type.type_class()) {
    case TypeClass::integer:
    case TypeClass::bitfield: return write_json_integer(stored, type, element, json);
    case TypeClass::floating_point: return json.number(static_cast<double>(load_float(element, type.size())));
    case TypeClass::string: return json.string(without_padding(load_string(type, element), type));
    case TypeClass::reference: {
      const Reference* const reference = load_reference(element);
      return reference != nullptr ? json.string(brief_reference_text(*reference, type.reference_format()))
                                  : json.null();
    }
    case TypeClass::compound:
      json.begin_object();
      for (std::size_t i = 0; i < type.members().size(); ++i) {
        const Member& member = type.members()[i];
        write_json_element(stored.members()[i].type, member.type, element + member.offset, json.key(member.name));
      }
      return json.end_object();
    case TypeClass::array:
    case TypeClass::sequence:
    case TypeClass::complex:
      write_json_elements(stored.base(), type.base(), load_items(type, element), json.begin_array());
      return json.end_array();
    default:
      // Opaque bytes and times: the default type is one byte.
      write_json_elements(Datatype(), Datatype(), {element, type.size()}, json.begin_array());
      return json.end_array();
  }
}

void write_json_elements(const Datatype& stored, const Datatype& type, std::span<const std::byte> bytes,
                         JsonWriter& json) {
  for (std::size_t at = 0; at < bytes.size(); at += type.size()) write_json_element(stored, type, &bytes[at], json);
}

}  // namespace

Result<void> write_json_values(const Source& source, JsonWriter& json) {
  SLAB5_TRY_ASSIGN(const Datatype type, native_type(source.type()));
  return source.read(type, [&](const Elements& batch) {
    write_json_elements(source.type(), type, batch.bytes, json);
    return Result<void>();
  });
}

}  // namespace slab5::tool
