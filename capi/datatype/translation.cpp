// Between a Type and a Datatype. Their enumerations of classes, byte orders, character sets and paddings agree.
#include <algorithm>
#include <cstdint>
#include <slab5/convert.hpp>
#include <slab5/slab5.hpp>

#include "capi/base/entry.hpp"
#include "capi/base/memo.hpp"
#include "capi/datatype/reference_layout.hpp"
#include "capi/datatype/type.hpp"

namespace slab5::capi {
namespace {

H5T_pad_t pad_of(bool with_ones) { return with_ones ? H5T_PAD_ONE : H5T_PAD_ZERO; }

std::uint32_t fitting_32_bits(std::size_t number) {
  if (number >= UINT32_MAX) fail(H5E_DATATYPE, H5E_OVERFLOW, "a datatype must be smaller than 4 GiB");
  return static_cast<std::uint32_t>(number);
}

/// The type of Enumerator::value for this base.
Datatype enumerator_holder(const Datatype& base) {
  return base.is_signed() ? Datatype::of<std::int64_t>() : Datatype::of<std::uint64_t>();
}

/// Makes the members of one form from those of the other. As in libhdf5, where pointers change in size the members are
/// sorted by offset, and those behind a pointer move by the difference. Returns the new size of the compound.
template <class To, class From, class Translate>
std::size_t translate_members(std::span<const From> members, std::size_t size, bool sorts, std::vector<To>& translated,
                              Translate translate) {
  std::vector<const From*> order;
  for (const From& member : members) order.push_back(&member);
  if (sorts) std::sort(order.begin(), order.end(), [](const From* a, const From* b) { return a->offset < b->offset; });
  std::size_t shift = 0;
  for (const From* member : order) {
    const auto [made, growth] = translate(*member, member->offset + shift);
    translated.push_back(made);
    shift += growth;
  }
  return size + shift;
}

void describe_number(const Datatype& datatype, Type& type) {
  const BitLayout& bits = datatype.bits();
  type.order = static_cast<H5T_order_t>(bits.order);
  type.precision = bits.precision;
  type.offset = bits.offset;
  type.low_pad = pad_of(bits.pad_low_with_ones);
  type.high_pad = pad_of(bits.pad_high_with_ones);
  type.is_signed = datatype.is_signed();
  type.fields = datatype.float_fields();
  type.inner_pad = pad_of(std::exchange(type.fields.pad_inside_with_ones, false));
}

void describe_string(const Datatype& datatype, Type& type) {
  type.charset = static_cast<H5T_cset_t>(datatype.charset());
  type.padding = static_cast<H5T_str_t>(datatype.padding());
  if (datatype.is_variable_string()) {
    static const auto& character = *new TypePtr(to_type(Datatype::of<unsigned char>()));
    type.base = character;
    type.size = sizeof(char*);
  } else {
    type.precision = 8 * type.size;
  }
}

void describe_compound(const Datatype& datatype, Type& type) {
  const auto translate = [&](const Member& member, std::size_t offset) {
    const TypePtr inner = to_type(member.type);
    type.nest(*inner);
    return std::pair(TypeMember{member.name, offset, inner}, inner->size - member.type.size());
  };
  const bool sorts = datatype.has_variable_parts() || datatype.has_references();
  type.size = translate_members(datatype.members(), type.size, sorts, type.members, translate);
}

void describe_derived(const Datatype& datatype, Type& type) {
  const Datatype& base = datatype.base();
  const Shape shape = datatype.array_shape();
  type.base = to_type(base);
  type.dimensions.assign(shape.begin(), shape.end());
  type.nest(*type.base);
  type.fit_to_base();
  for (const auto& [name, value] : datatype.enumerators()) {
    std::string element(base.size(), '\0');
    convert_elements({enumerator_holder(base), std::as_bytes(std::span(&value, 1))},
                     {base, std::as_writable_bytes(std::span(element))})
        .value();
    type.enumerators.push_back({name, std::move(element)});
  }
}

BitLayout bit_layout_of(const Type& type) {
  return {fitting_32_bits(type.size),   static_cast<ByteOrder>(type.order), fitting_32_bits(type.precision),
          fitting_32_bits(type.offset), type.low_pad == H5T_PAD_ONE,        type.high_pad == H5T_PAD_ONE};
}

Result<Datatype> build_enumeration(const Type& type) {
  const Datatype& base = to_datatype(*type.base);
  std::vector<Enumerator> enumerators;
  for (const auto& [name, element] : type.enumerators) {
    std::int64_t& value = enumerators.emplace_back(Enumerator{name}).value;
    SLAB5_TRY(convert_elements({base, std::as_bytes(std::span(element))},
                               {enumerator_holder(base), std::as_writable_bytes(std::span(&value, 1))}));
  }
  return Datatype::enumeration(base, std::move(enumerators));
}

Result<Datatype> build_compound(const Type& type) {
  const auto translate = [](const TypeMember& member, std::size_t offset) {
    const Datatype& inner = to_datatype(*member.type);
    return std::pair(Member{member.name, inner, fitting_32_bits(offset)}, inner.size() - member.type->size);
  };
  std::vector<Member> members;
  const std::size_t size =
      translate_members(std::span(type.members), type.size, has_pointers(type), members, translate);
  return Datatype::compound(std::move(members), fitting_32_bits(size));
}

Result<Datatype> build_datatype(const Type& type) {
  const auto charset = static_cast<Charset>(type.charset);
  const auto padding = static_cast<StringPadding>(type.padding);
  switch (type.type_class) {
    case H5T_INTEGER:
      return (type.is_signed ? Datatype::signed_integer : Datatype::unsigned_integer)(bit_layout_of(type));
    case H5T_FLOAT: {
      FloatFields fields = type.fields;
      fields.pad_inside_with_ones = type.inner_pad == H5T_PAD_ONE;
      return Datatype::floating_point(bit_layout_of(type), fields);
    }
    case H5T_TIME: return Datatype::time(bit_layout_of(type));
    case H5T_BITFIELD: return Datatype::bitfield(bit_layout_of(type));
    case H5T_STRING:
      if (type.is_variable_string()) return Datatype::variable_string(charset, padding);
      return Datatype::fixed_string(fitting_32_bits(type.size), padding, charset);
    case H5T_OPAQUE: return Datatype::opaque(fitting_32_bits(type.size), type.tag);
    case H5T_REFERENCE: return Datatype::reference(type.reference_format);
    case H5T_COMPOUND: return build_compound(type);
    case H5T_ENUM: return build_enumeration(type);
    case H5T_VLEN: return Datatype::sequence(to_datatype(*type.base));
    case H5T_ARRAY: return Datatype::array(to_datatype(*type.base), type.dimensions);
    default: return Datatype::complex(to_datatype(*type.base));
  }
}

TypePtr build_type(const Datatype& datatype) {
  const auto type = std::make_shared<Type>();
  type->type_class = static_cast<H5T_class_t>(datatype.type_class());
  type->size = datatype.size();
  switch (datatype.type_class()) {
    case TypeClass::integer:
    case TypeClass::floating_point:
    case TypeClass::time:
    case TypeClass::bitfield: describe_number(datatype, *type); break;
    case TypeClass::string: describe_string(datatype, *type); break;
    case TypeClass::opaque: type->tag = datatype.tag(); break;
    case TypeClass::reference:
      type->reference_format = datatype.reference_format();
      type->size = reference_size(type->reference_format);
      break;
    case TypeClass::compound: describe_compound(datatype, *type); break;
    default: describe_derived(datatype, *type);
  }
  // A file may hold a type that no builder would make.
  type->cache.keep(datatype);
  return type;
}

}  // namespace

std::size_t rough_hash(const Datatype& datatype) {
  const std::size_t kind = 2 * static_cast<std::size_t>(datatype.type_class()) + (datatype.is_signed() ? 1 : 0);
  return std::size_t{datatype.size()} * 2 * H5T_NCLASSES + kind;
}

TypePtr to_type(const Datatype& datatype) {
  const auto fits = [&](const Type& kept) { return to_datatype(kept) == datatype; };
  return Memo<Type>::find_or_make(rough_hash(datatype), fits, [&] { return build_type(datatype); });
}

const Datatype& to_datatype(const Type& type) {
  const Datatype* const kept = type.cache.get();
  return kept != nullptr ? *kept : type.cache.keep(build_datatype(type).value());
}

}  // namespace slab5::capi
