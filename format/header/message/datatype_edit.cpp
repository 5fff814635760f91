// Encodes the Datatype message.
#include "format/base/format_bound.hpp"
#include "format/header/message/datatype.hpp"
#include "format/header/message/datatype_fields.hpp"
#include "format/value/number_bits.hpp"
#include "format/value/type_node.hpp"

namespace slab5::internal {
namespace datatype_message {
namespace {

bool is_padded(std::uint8_t version) { return kHas<Feature::earliest_format> && version < kVersionPacked; }

/// The oldest version that the format allows, and none older than that of a type inside.
std::uint8_t version_for(const Datatype& type, Format format) {
  std::uint8_t version = format == Format::earliest ? kVersionOriginal : kVersionPacked;
  switch (type.type_class()) {
    case TypeClass::compound:
      for (const Member& member : type.members()) version = std::max(version, version_for(member.type, format));
      return version;
    case TypeClass::enumeration: return version;
    case TypeClass::array: return std::max({version, kVersionArrays, version_for(type.base(), format)});
    case TypeClass::sequence: return version_for(type.base(), format);
    case TypeClass::complex: return kVersionComplex;
    default:
      if (type.reference_format() == ReferenceFormat::revised) return kVersionRevisedReferences;
      return type.bits().order == ByteOrder::vax ? kVersionPacked : kVersionOriginal;
  }
}

std::uint32_t number_flags(const TypeFacts& facts) {
  const BitLayout& bits = facts.bits;
  const std::uint32_t order = bits.order == ByteOrder::vax ? kVaxOrder : bits.order == ByteOrder::big ? kBigEndian : 0;
  const std::uint32_t flags = order | (bits.pad_low_with_ones ? kPadLow : 0) | (bits.pad_high_with_ones ? kPadHigh : 0);
  if (facts.type_class != TypeClass::floating_point) return flags | (facts.is_signed ? kSigned : 0);
  const FloatFields& fields = facts.float_fields;
  return flags | (fields.pad_inside_with_ones ? kPadInside : 0) | kNormalizationField.with(fields.normalization) |
         kSignLocationField.with(fields.sign_position);
}

std::uint64_t class_flags(const Datatype& type) {
  const TypeFacts& facts = facts_of(type);
  switch (facts.type_class) {
    case TypeClass::string: {
      const std::uint32_t flags = kPaddingField.with(facts.padding) | kCharsetField.with(facts.charset);
      return facts.is_variable ? kVariableString | flags << kVariableKindField.size : flags;
    }
    case TypeClass::opaque: return round_up(type.tag().size(), kNameAlignment);
    case TypeClass::compound: return type.members().size();
    case TypeClass::enumeration: return type.enumerators().size();
    case TypeClass::reference:
      if (facts.reference_format == ReferenceFormat::revised) {
        return kRevisedReference | kReferenceVersionField.with(kReferenceEncoding);
      }
      return static_cast<std::uint32_t>(facts.reference_format);
    case TypeClass::sequence:
    case TypeClass::array: return 0;
    case TypeClass::complex: return kHomogeneousRectangular;
    default: return number_flags(facts);
  }
}

void encode_name(Encoder& out, std::string_view name, std::uint8_t version) {
  const std::size_t start = out.size();
  out.c_string(name);
  if (is_padded(version)) out.align(kNameAlignment, start);
}

void encode_members(Encoder& out, const Datatype& type, std::uint8_t version, Format format) {
  constexpr std::size_t kUnusedArrayFields = 12 + kMemberDimensions * sizeof(std::uint32_t);
  for (const Member& member : type.members()) {
    encode_name(out, member.name, version);
    out.uint(member.offset, is_padded(version) ? 4 : bytes_for(type.size()));
    if (kHas<Feature::earliest_format> && version == kVersionOriginal) out.zeros(kUnusedArrayFields);
    encode_datatype(out, member.type, format);
  }
}

void encode_enumerators(Encoder& out, const Datatype& type, std::uint8_t version) {
  for (const Enumerator& enumerator : type.enumerators()) encode_name(out, enumerator.name, version);
  std::vector<std::byte> element;
  for (const Enumerator& enumerator : type.enumerators()) {
    element.resize(type.size());
    store_integer(element.data(), type.base(), enumerator.value);
    out.bytes(element);
  }
}

void encode_array_dimensions(Encoder& out, std::span<const std::uint32_t> dimensions, std::uint8_t version) {
  out.u8(dimensions.size());
  if (is_padded(version)) out.zeros(3);
  for (const std::uint32_t length : dimensions) out.u32(length);
  for (std::size_t axis = 0; axis < dimensions.size() && is_padded(version); ++axis) out.u32(axis);
}

void encode_number(Encoder& out, const TypeFacts& facts) {
  if (facts.type_class != TypeClass::time) out.u16(facts.bits.offset);
  out.u16(facts.bits.precision);
  if (facts.type_class != TypeClass::floating_point) return;
  const FloatFields& fields = facts.float_fields;
  out.u8(fields.exponent_position).u8(fields.exponent_size).u8(fields.mantissa_position).u8(fields.mantissa_size);
  out.u32(fields.exponent_bias);
}

void encode_any_type(Encoder& out, const Datatype& stored, Format format) {
  const TypeFacts& facts = facts_of(stored);
  const std::uint8_t version = version_for(stored, format);
  const TypeClass stored_class = facts.is_variable ? TypeClass::sequence : facts.type_class;
  // The class and version in one byte, and the class bit field in three.
  out.u32(static_cast<std::uint32_t>(stored_class) | version << 4U | class_flags(stored) << 8U).u32(stored.size());
  switch (facts.type_class) {
    case TypeClass::string:
      if (kHas<Feature::variable_length> && facts.is_variable)
        encode_datatype(out, *make_type({.bits = whole_bytes(1, ByteOrder::little)}), format);
      return;
    case TypeClass::reference: return;
    case TypeClass::opaque:
      out.text(stored.tag()).zeros(static_cast<std::size_t>(class_flags(stored)) - stored.tag().size());
      return;
    case TypeClass::compound: return encode_members(out, stored, version, format);
    case TypeClass::enumeration:
      encode_datatype(out, stored.base(), format);
      return encode_enumerators(out, stored, version);
    case TypeClass::array:
      encode_array_dimensions(out, TypeNode::of(stored).parts->dimensions, version);
      [[fallthrough]];
    case TypeClass::sequence:
    case TypeClass::complex: return encode_datatype(out, stored.base(), format);
    default: return encode_number(out, facts);
  }
}

}  // namespace
}  // namespace datatype_message

void encode_datatype(Encoder& out, const Datatype& stored, Format format) {
  using namespace datatype_message;
  const TypeFacts& facts = facts_of(stored);
  if (kHasCommonStrings && is_common_string(stored) && is_stored_form(stored))
    return void(out.text(kCommonStrings[facts.charset == Charset::utf8 ? 1 : 0]));
  if constexpr (kHasCommonNumbers) {
    const detail::NumberKind kind = facts.type_class == TypeClass::floating_point ? detail::NumberKind::floating_point
                                    : facts.is_signed                             ? detail::NumberKind::signed_integer
                                                      : detail::NumberKind::unsigned_integer;
    for (const CommonNumber& number : kCommonNumbers) {
      if (number.size == facts.bits.size && number.kind == kind &&
          &TypeNode::of(stored) == &TypeNode::of(number.type()))
        return void(out.text(number.message));
    }
  }
  encode_any_type(out, stored, format);
}

bool needs_checksummed_header(const Datatype& type) {
  if (!kHas<Feature::earliest_format>) return false;
  switch (type.type_class()) {
    case TypeClass::integer:
    case TypeClass::floating_point:
    case TypeClass::bitfield:
      return type.size() > 1 && std::uint64_t{4} * type.size() > type.bits().precision + type.bits().offset;
    case TypeClass::compound:
      return std::any_of(type.members().begin(), type.members().end(),
                         [](const Member& member) { return needs_checksummed_header(member.type); });
    default: return &type.base() != &type && needs_checksummed_header(type.base());
  }
}

Result<void> check_datatype_bound(FormatBound bound, const Datatype& type) {
  using namespace datatype_message;
  const std::uint8_t version = bound != FormatBound::none ? version_for(type, Format::earliest) : kVersionOriginal;
  if (version < kVersionRevisedReferences) return {};
  return check_bound(bound, version < kVersionComplex ? FormatBound::v112 : FormatBound::none, "the datatype");
}

}  // namespace slab5::internal
