// A datatype in one line, for people.
#include "format/base/failure.hpp"
#include "format/value/type_node.hpp"

namespace slab5 {
namespace {

using internal::join;

std::string number_text(const Datatype& type, const char* kind) {
  const BitLayout& bits = type.bits();
  const char* const order = bits.order == ByteOrder::vax                    ? " VAX"
                            : bits.order == ByteOrder::big && bits.size > 1 ? " big-endian"
                                                                            : "";
  return join({kind, bits.precision, order});
}

std::string float_text(const Datatype& type) {
  const FloatFields& fields = type.float_fields();
  if (fields == internal::ieee_fields(8, 7)) return number_text(type, "bfloat");
  if (type.bits().precision > 8) return number_text(type, "float");
  return join({number_text(type, "float"), " e", fields.exponent_size, "m", fields.mantissa_size});
}

std::string compound_text(const Datatype& type) {
  std::string text;
  for (const Member& member : type.members()) text += join({text.empty() ? "" : ", ", member.name, ": ", member.type});
  return join({"{", text, "}"});
}

std::string enumeration_text(const Datatype& type) {
  constexpr std::size_t kNamesShown = 8;
  const auto all = type.enumerators();
  std::string text;
  for (const Enumerator& item : all.first(std::min(all.size(), kNamesShown))) {
    text += join({text.empty() ? "" : ", ", item.name});
  }
  return join({"enum {", text, all.size() > kNamesShown ? ", ...}" : "}"});
}

std::string array_text(const Datatype& type) {
  std::string text = to_string(type.base());
  for (const std::uint32_t length : internal::TypeNode::of(type).parts->dimensions) text += join({"[", length, "]"});
  return text;
}

}  // namespace

std::string to_string(const Datatype& type) {
  switch (type.type_class()) {
    case TypeClass::integer: return number_text(type, type.is_signed() ? "int" : "uint");
    case TypeClass::floating_point: return float_text(type);
    case TypeClass::time: return number_text(type, "time");
    case TypeClass::bitfield: return number_text(type, "bitfield");
    case TypeClass::string: return type.is_variable_string() ? "string" : join({"string(", type.size(), ")"});
    case TypeClass::opaque: return join({"opaque(", type.size(), type.tag().empty() ? "" : ", ", type.tag(), ")"});
    case TypeClass::compound: return compound_text(type);
    case TypeClass::enumeration: return enumeration_text(type);
    case TypeClass::sequence: return join({"sequence<", type.base(), ">"});
    case TypeClass::array: return array_text(type);
    case TypeClass::complex: return join({"complex<", type.base(), ">"});
    case TypeClass::reference: break;
  }
  const ReferenceFormat format = type.reference_format();
  return join({format == ReferenceFormat::object   ? "object "
               : format == ReferenceFormat::region ? "region "
                                                   : "",
               "reference"});
}

}  // namespace slab5
