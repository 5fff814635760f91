#include "values/native_type.hpp"

#include <algorithm>
#include <bit>
#include <slab5/slab5.hpp>
#include <vector>

namespace slab5::tool {
namespace {

BitLayout native_bits(const Datatype& type, const Datatype& peer, ByteOrder order) {
  const std::uint32_t precision = std::max(type.bits().precision, peer.bits().precision);
  return {.size = std::bit_ceil(std::min((precision + 7) / 8, 8U)), .order = order};
}

Result<Datatype> native_float(std::uint32_t size, ByteOrder order) {
  if (size <= sizeof(double)) return Datatype::ieee_float(size <= sizeof(float) ? 4 : 8, order);
  const Datatype widest = Datatype::of<long double>();
  BitLayout bits = widest.bits();
  bits.order = order;
  return Datatype::floating_point(bits, widest.float_fields());
}

Result<Datatype> native_compound(const Datatype& type, const Datatype& peer, ByteOrder order) {
  if (type.members().empty()) return type;
  std::vector<Member> members(type.members().size());
  for (std::size_t i = 0; i < members.size(); ++i) {
    members[i].name = type.members()[i].name;
    SLAB5_TRY_ASSIGN(members[i].type, shared_native_type(type.members()[i].type, peer.members()[i].type, order));
  }
  return Datatype::compound(std::move(members));
}

std::uint64_t libhdf5_reference_size(ReferenceFormat format) {
  return format == ReferenceFormat::object ? 8 : format == ReferenceFormat::region ? 12 : 64;
}

}  // namespace

Result<Datatype> shared_native_type(const Datatype& type, const Datatype& peer, ByteOrder order) {
  const auto base = [&] { return shared_native_type(type.base(), peer.base(), order); };
  const std::uint32_t size = std::max(type.size(), peer.size());
  switch (type.type_class()) {
    case TypeClass::integer:
      return (type.is_signed() ? Datatype::signed_integer : Datatype::unsigned_integer)(native_bits(type, peer, order));
    case TypeClass::bitfield: return Datatype::bitfield(native_bits(type, peer, order));
    case TypeClass::floating_point: return native_float(size, order);
    case TypeClass::string:
      return size == type.size() ? type : Datatype::fixed_string(size, type.padding(), type.charset());
    case TypeClass::enumeration: return base();
    case TypeClass::compound: return native_compound(type, peer, order);
    case TypeClass::complex: return base().and_then(Datatype::complex);
    case TypeClass::sequence: return base().and_then(Datatype::sequence);
    case TypeClass::array:
      return base().and_then([&](const Datatype& item) { return Datatype::array(item, type.array_shape()); });
    default: return type;
  }
}

std::uint64_t libhdf5_size(const Datatype& type) {
  switch (type.type_class()) {
    case TypeClass::string: return type.is_variable_string() ? 8 : type.size();
    case TypeClass::sequence: return 16;
    case TypeClass::reference: return libhdf5_reference_size(type.reference_format());
    case TypeClass::array: return type.array_shape().element_count() * libhdf5_size(type.base());
    default: break;
  }
  std::uint64_t size = type.size();
  for (const Member& member : type.members()) size = size - member.type.size() + libhdf5_size(member.type);
  return size;
}

bool contains_class(const Datatype& type, TypeClass wanted) {
  const TypeClass found = type.type_class();
  if (found == wanted) return true;
  if (found == TypeClass::array || found == TypeClass::sequence) return contains_class(type.base(), wanted);
  return std::any_of(type.members().begin(), type.members().end(),
                     [&](const Member& member) { return contains_class(member.type, wanted); });
}

long double load_float(const std::byte* bytes, std::uint32_t size) {
  if (size == sizeof(float)) return load<float>(bytes);
  return size == sizeof(double) ? load<double>(bytes) : load<long double>(bytes);
}

std::string_view load_string(const Datatype& type, const std::byte* bytes) {
  const bool is_variable = type.is_variable_string();
  const VariableValue value = is_variable ? load<VariableValue>(bytes) : VariableValue{bytes, type.size()};
  const std::string_view text(static_cast<const char*>(value.data), value.size);
  return is_variable || type.padding() == StringPadding::null_terminated ? text.substr(0, text.find('\0')) : text;
}

std::string_view without_padding(std::string_view value, const Datatype& type) {
  if (type.is_variable_string() || type.padding() != StringPadding::space_padded) {
    return value.substr(0, value.find('\0'));
  }
  return value.substr(0, value.find_last_not_of(' ') + 1);
}

std::span<const std::byte> load_items(const Datatype& type, const std::byte* bytes) {
  if (type.type_class() != TypeClass::sequence) return {bytes, type.size()};
  const auto value = load<VariableValue>(bytes);
  return {static_cast<const std::byte*>(value.data), value.size * type.base().size()};
}

}  // namespace slab5::tool
