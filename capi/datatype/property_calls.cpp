// H5T: the properties of numbers, strings and opaque types. Most calls pass through a derived type to its base.
#include <algorithm>
#include <string>

#include "capi/base/entry.hpp"
#include "capi/datatype/type_handle.hpp"

namespace slab5::capi {
namespace {

/// The class that a property belongs to. kAnyAtomic is all but compounds, references and opaque types.
constexpr H5T_class_t kAnyAtomic = H5T_NO_CLASS;

[[noreturn]] void fail_undefined_property() {
  fail(H5E_DATATYPE, H5E_CANTINIT, "operation not defined for this datatype class");
}

bool is_atomic(const Type& type) {
  return type.type_class != H5T_COMPOUND && type.type_class != H5T_REFERENCE && type.type_class != H5T_OPAQUE;
}

bool passes_to_base(const Type& type, H5T_class_t owner) { return type.base != nullptr && type.type_class != owner; }

void require_owner(const Type& type, H5T_class_t owner) {
  if (owner == kAnyAtomic ? !is_atomic(type) : type.type_class != owner) fail_undefined_property();
}

TypePtr innermost(hid_t id, H5T_class_t owner) {
  TypePtr type = get_type(id);
  while (passes_to_base(*type, owner)) type = type->base;
  return type;
}

TypePtr property_owner(hid_t id, H5T_class_t owner) {
  TypePtr type = innermost(id, owner);
  require_owner(*type, owner);
  return type;
}

/// Changes a copy of a base or a member, which other types may share.
void edit_inner(TypePtr& inner, FunctionRef<void(Type&)> change) {
  auto copy = std::make_shared<Type>(*inner);
  change(*copy);
  inner = std::move(copy);
}

void edit_base(Type& type, FunctionRef<void(Type&)> change) {
  if (!type.enumerators.empty()) fail(H5E_DATATYPE, H5E_CANTINIT, "operation not allowed after members are defined");
  edit_inner(type.base, change);
  type.fit_to_base();
}

void edit_owner(Type& type, H5T_class_t owner, FunctionRef<void(Type&)> change) {
  if (passes_to_base(type, owner)) return edit_base(type, [&](Type& base) { edit_owner(base, owner, change); });
  require_owner(type, owner);
  change(type);
}

void edit_property(hid_t id, H5T_class_t owner, FunctionRef<void(Type&)> change) {
  get<TypeHandle>(id)->edit([&](Type& type) { edit_owner(type, owner, change); });
}

/// Gives a number this precision, and moves its bits down as far as they must to fit `size` bytes.
void fit_bits(Type& type, std::size_t size, std::size_t precision) {
  const std::size_t offset = std::min(type.offset, 8 * size - precision);
  const FloatFields& fields = type.fields;
  const std::size_t end = std::max({fields.sign_position + 1, fields.exponent_position + fields.exponent_size,
                                    fields.mantissa_position + fields.mantissa_size});
  require(type.type_class != H5T_FLOAT || end <= offset + precision, "adjust sign, mantissa and exponent fields first");
  type.size = size;
  type.precision = precision;
  type.offset = offset;
}

void require_sane_bits(std::size_t number) {
  require(number <= SIZE_MAX / 32, "the number is too large", H5E_OVERFLOW);
}

void resize_string(Type& type, std::size_t size) {
  const bool is_variable = size == H5T_VARIABLE;
  type.base = is_variable ? get_type(H5T_NATIVE_UCHAR) : nullptr;
  type.size = is_variable ? sizeof(char*) : size;
  type.precision = is_variable ? 0 : 8 * size;
}

void resize_type(Type& type, std::size_t size) {
  require(size > 0, "size must be positive");
  require(size != H5T_VARIABLE || type.type_class == H5T_STRING, "only strings may be of variable length");
  if (size != H5T_VARIABLE) require_sane_bits(size);
  switch (type.type_class) {
    case H5T_STRING: return resize_string(type, size);
    case H5T_ENUM: return edit_base(type, [&](Type& base) { resize_type(base, size); });
    case H5T_REFERENCE:
    case H5T_VLEN:
    case H5T_ARRAY:
    case H5T_COMPLEX: fail_undefined_property();
    case H5T_COMPOUND:
    case H5T_OPAQUE:
      for (const TypeMember& member : type.members) {
        require(member.offset + member.type->size <= size, "the new size would cut off a member");
      }
      type.size = size;
      return;
    default: return fit_bits(type, size, std::min(type.precision, 8 * size));
  }
}

H5T_order_t order_of(const Type& type) {
  if (type.base != nullptr) return order_of(*type.base);
  H5T_order_t order = type.order;
  for (const TypeMember& member : type.members) {
    const H5T_order_t inner = order_of(*member.type);
    if (inner != H5T_ORDER_NONE) order = order == H5T_ORDER_NONE || order == inner ? inner : H5T_ORDER_MIXED;
  }
  return order;
}

void reorder_type(Type& type, H5T_order_t order) {
  const auto reorder = [&](Type& inner) { reorder_type(inner, order); };
  if (type.base != nullptr) return edit_base(type, reorder);
  const H5T_class_t kind = type.type_class;
  require(order != H5T_ORDER_NONE || kind == H5T_STRING || kind == H5T_REFERENCE || kind == H5T_OPAQUE,
          "illegal byte order for this datatype");
  if (kind == H5T_COMPOUND) {
    require(!type.members.empty(), "the compound has no members", H5E_CANTINIT);
    std::vector<TypeMember> members = type.members;
    for (TypeMember& member : members) edit_inner(member.type, reorder);
    type.members = std::move(members);
  } else if (is_atomic(type)) {
    type.order = order;
  }
}

struct BitField {
  std::size_t position;
  std::size_t size;

  [[nodiscard]] bool overlaps(BitField other) const {
    return position < other.position + other.size && other.position < position + size;
  }
};

void set_float_fields(Type& type, BitField sign, BitField exponent, BitField mantissa) {
  const std::size_t end = std::min<std::size_t>(type.offset + type.precision, UINT32_MAX);
  for (const BitField field : {sign, exponent, mantissa}) {
    require(field.position <= end && field.size <= end - field.position, "a bit field lies outside the precision");
  }
  require(!sign.overlaps(exponent) && !sign.overlaps(mantissa) && !exponent.overlaps(mantissa),
          "the bit fields overlap");
  type.fields.sign_position = static_cast<std::uint32_t>(sign.position);
  type.fields.exponent_position = static_cast<std::uint32_t>(exponent.position);
  type.fields.exponent_size = static_cast<std::uint32_t>(exponent.size);
  type.fields.mantissa_position = static_cast<std::uint32_t>(mantissa.position);
  type.fields.mantissa_size = static_cast<std::uint32_t>(mantissa.size);
}

void require_pad(H5T_pad_t pad) { require(pad >= H5T_PAD_ZERO && pad < H5T_NPAD, "illegal pad type"); }

/// The API numbers the normalizations in the reverse of the format's order.
template <class To, class From>
To reversed_normalization(From normalization) {
  return static_cast<To>(H5T_NORM_NONE - static_cast<int>(normalization));
}

}  // namespace
}  // namespace slab5::capi

using namespace slab5::capi;

herr_t H5Tset_size(hid_t type, size_t size) {
  return entry([&] { get<TypeHandle>(type)->edit([&](Type& edited) { resize_type(edited, size); }); });
}

H5T_order_t H5Tget_order(hid_t type) {
  return entry([&] { return order_of(*get_type(type)); });
}

herr_t H5Tset_order(hid_t type, H5T_order_t order) {
  return entry([&] {
    require(order >= H5T_ORDER_LE && order <= H5T_ORDER_NONE && order != H5T_ORDER_MIXED, "illegal byte order");
    get<TypeHandle>(type)->edit([&](Type& edited) { reorder_type(edited, order); });
  });
}

size_t H5Tget_precision(hid_t type) {
  return entry([&] { return property_owner(type, kAnyAtomic)->precision; });
}

herr_t H5Tset_precision(hid_t type, size_t precision) {
  return entry([&] {
    require(precision > 0, "precision must be positive");
    require_sane_bits(precision);
    edit_property(type, kAnyAtomic, [&](Type& number) {
      if (number.type_class == H5T_STRING) fail_undefined_property();
      if (precision > 8 * number.size) number.offset = 0;
      fit_bits(number, std::max(number.size, (precision + 7) / 8), precision);
    });
  });
}

int H5Tget_offset(hid_t type) {
  return entry([&] { return static_cast<int>(property_owner(type, kAnyAtomic)->offset); });
}

herr_t H5Tset_offset(hid_t type, size_t offset) {
  return entry([&] {
    require_sane_bits(offset);
    edit_property(type, kAnyAtomic, [&](Type& number) {
      require(number.type_class != H5T_STRING || offset == 0, "a string's offset must be zero");
      number.size = std::max(number.size, (offset + number.precision + 7) / 8);
      number.offset = offset;
    });
  });
}

herr_t H5Tget_pad(hid_t type, H5T_pad_t* low, H5T_pad_t* high) {
  return entry([&] {
    const TypePtr number = property_owner(type, kAnyAtomic);
    give(low, number->low_pad);
    give(high, number->high_pad);
  });
}

herr_t H5Tset_pad(hid_t type, H5T_pad_t low, H5T_pad_t high) {
  return entry([&] {
    require_pad(low);
    require_pad(high);
    edit_property(type, kAnyAtomic, [&](Type& number) {
      number.low_pad = low;
      number.high_pad = high;
    });
  });
}

H5T_sign_t H5Tget_sign(hid_t type) {
  return entry([&] {
    const TypePtr owner = innermost(type, H5T_INTEGER);
    // Programs ask this of any type, and libhdf5 reports no error to them.
    if (owner->type_class != H5T_INTEGER) return H5T_SGN_ERROR;
    return owner->is_signed ? H5T_SGN_2 : H5T_SGN_NONE;
  });
}

herr_t H5Tset_sign(hid_t type, H5T_sign_t sign) {
  return entry([&] {
    require(sign == H5T_SGN_NONE || sign == H5T_SGN_2, "illegal sign type");
    edit_property(type, H5T_INTEGER, [&](Type& integer) { integer.is_signed = sign == H5T_SGN_2; });
  });
}

herr_t H5Tget_fields(hid_t type, size_t* sign, size_t* exponent, size_t* exponent_size, size_t* mantissa,
                     size_t* mantissa_size) {
  return entry([&] {
    const slab5::FloatFields fields = property_owner(type, H5T_FLOAT)->fields;
    give(sign, fields.sign_position);
    give(exponent, fields.exponent_position);
    give(exponent_size, fields.exponent_size);
    give(mantissa, fields.mantissa_position);
    give(mantissa_size, fields.mantissa_size);
  });
}

herr_t H5Tset_fields(hid_t type, size_t sign, size_t exponent, size_t exponent_size, size_t mantissa,
                     size_t mantissa_size) {
  return entry([&] {
    edit_property(type, H5T_FLOAT, [&](Type& number) {
      set_float_fields(number, {sign, 1}, {exponent, exponent_size}, {mantissa, mantissa_size});
    });
  });
}

size_t H5Tget_ebias(hid_t type) {
  return entry([&] { return size_t{property_owner(type, H5T_FLOAT)->fields.exponent_bias}; });
}

herr_t H5Tset_ebias(hid_t type, size_t bias) {
  return entry([&] {
    const auto stored = static_cast<std::uint32_t>(bias);
    require(stored == bias, "the format holds an exponent bias of 32 bits", H5E_OVERFLOW);
    edit_property(type, H5T_FLOAT, [&](Type& number) { number.fields.exponent_bias = stored; });
  });
}

H5T_norm_t H5Tget_norm(hid_t type) {
  return entry(
      [&] { return reversed_normalization<H5T_norm_t>(property_owner(type, H5T_FLOAT)->fields.normalization); });
}

herr_t H5Tset_norm(hid_t type, H5T_norm_t normalization) {
  return entry([&] {
    require(normalization >= H5T_NORM_IMPLIED && normalization <= H5T_NORM_NONE, "illegal normalization");
    edit_property(type, H5T_FLOAT, [&](Type& number) {
      number.fields.normalization = reversed_normalization<slab5::Normalization>(normalization);
    });
  });
}

H5T_pad_t H5Tget_inpad(hid_t type) {
  return entry([&] { return property_owner(type, H5T_FLOAT)->inner_pad; });
}

herr_t H5Tset_inpad(hid_t type, H5T_pad_t pad) {
  return entry([&] {
    require_pad(pad);
    edit_property(type, H5T_FLOAT, [&](Type& number) { number.inner_pad = pad; });
  });
}

H5T_cset_t H5Tget_cset(hid_t type) {
  return entry([&] { return property_owner(type, H5T_STRING)->charset; });
}

herr_t H5Tset_cset(hid_t type, H5T_cset_t charset) {
  return entry([&] {
    require(charset >= H5T_CSET_ASCII && charset < H5T_NCSET, "illegal character set");
    edit_property(type, H5T_STRING, [&](Type& text) { text.charset = charset; });
  });
}

H5T_str_t H5Tget_strpad(hid_t type) {
  return entry([&] { return property_owner(type, H5T_STRING)->padding; });
}

herr_t H5Tset_strpad(hid_t type, H5T_str_t padding) {
  return entry([&] {
    require(padding >= H5T_STR_NULLTERM && padding < H5T_NSTR, "illegal string padding");
    edit_property(type, H5T_STRING, [&](Type& text) { text.padding = padding; });
  });
}

char* H5Tget_tag(hid_t type) {
  return entry([&] { return allocated_text(property_owner(type, H5T_OPAQUE)->tag); });
}

herr_t H5Tset_tag(hid_t type, const char* tag) {
  return entry([&] {
    const std::string_view text = required(tag, "tag");
    require(text.size() < H5T_OPAQUE_TAG_MAX, "the tag is too long");
    edit_property(type, H5T_OPAQUE, [&](Type& opaque) { opaque.tag = text; });
  });
}
