#include "format/header/message/datatype.hpp"

#include "format/base/memory.hpp"
#include "format/header/message/datatype_fields.hpp"
#include "format/value/number_bits.hpp"
#include "format/value/type_form.hpp"
#include "format/value/type_rules.hpp"

namespace slab5::internal {
namespace datatype_message {
namespace {

/// What every class starts with.
struct Prefix {
  std::uint8_t version = 0;
  std::uint32_t flags = 0;
  TypeFacts facts{};

  [[nodiscard]] bool has(std::uint32_t flag) const { return (flags & flag) == flag; }

  [[nodiscard]] bool is_padded() const { return kHas<Feature::earliest_format> && version < kVersionPacked; }
  [[nodiscard]] std::uint32_t member_count() const { return flags & 0xFFFFU; }
};

class Decoder {
 public:
  explicit Decoder(Cursor& in) : in_(in) {}

  Result<Datatype> type() {
    const std::uint8_t class_and_version = in_.u8("class and version");
    Prefix prefix{.version = static_cast<std::uint8_t>(class_and_version >> 4U),
                  .flags = static_cast<std::uint32_t>(in_.uint(3, "class bit field")),
                  .facts = {.type_class = static_cast<TypeClass>(class_and_version & 0xFU), .bits = {in_.u32("size")}}};
    in_.require(prefix.version >= kVersionOriginal, "a datatype has version 0");
    SLAB5_TRY(in_.status());
    if (prefix.version > kVersionComplex || prefix.facts.type_class > TypeClass::complex) {
      return fail(ErrorCode::unsupported,
                  {"unknown datatype: class ", class_and_version & 0xFU, ", version ", prefix.version});
    }
    switch (prefix.facts.type_class) {
      case TypeClass::integer:
      case TypeClass::floating_point:
      case TypeClass::time:
      case TypeClass::bitfield: return number(prefix);
      case TypeClass::string: return string(prefix.facts, prefix.flags);
      case TypeClass::reference: return reference(prefix);
      default: return with_parts(prefix);
    }
  }

  /// Whether a variable part or a reference states a size that cannot be its own in this file.
  [[nodiscard]] bool found_wrong_size() const { return kHas<Feature::variable_length> && found_wrong_size_; }

 private:
  Result<Datatype> checked(Result<Datatype> made) const {
    SLAB5_TRY(in_.status());
    if (made || made.error().code() == ErrorCode::limit) return made;
    return in_.damaged({made.error().message()});
  }

  Result<Datatype> inner_type() {
    const std::uint32_t nesting = in_.context().limits.nesting;
    if (++depth_ > nesting) return fail(ErrorCode::limit, {"datatypes nest deeper than the limit of ", nesting});
    Result<Datatype> inner = type();
    --depth_;
    // Its node may have come from the reserve.
    SLAB5_TRY(Memory::require(0));
    return inner;
  }

  Result<Datatype> number(Prefix& prefix) {
    TypeFacts& facts = prefix.facts;
    facts.bits.order = prefix.has(kBigEndian) ? ByteOrder::big : ByteOrder::little;
    facts.is_signed = facts.type_class == TypeClass::integer && prefix.has(kSigned);
    if (facts.type_class != TypeClass::time) {
      facts.bits.pad_low_with_ones = prefix.has(kPadLow);
      facts.bits.pad_high_with_ones = prefix.has(kPadHigh);
      facts.bits.offset = in_.u16("bit offset");
    }
    facts.bits.precision = in_.u16("bit precision");
    if (facts.type_class == TypeClass::floating_point) {
      if (prefix.version >= kVersionPacked && prefix.has(kVaxOrder)) facts.bits.order = ByteOrder::vax;
      facts.float_fields = {.sign_position = kSignLocationField.of(prefix.flags),
                            .exponent_position = in_.u8("exponent location"),
                            .exponent_size = in_.u8("exponent size"),
                            .mantissa_position = in_.u8("mantissa location"),
                            .mantissa_size = in_.u8("mantissa size"),
                            .exponent_bias = in_.u32("exponent bias"),
                            .normalization = Normalization{kNormalizationField.of(prefix.flags)},
                            .pad_inside_with_ones = prefix.has(kPadInside)};
    }
    return checked(make_type(facts));
  }

  Result<Datatype> string(TypeFacts& facts, std::uint32_t flags) {
    facts.type_class = TypeClass::string;
    facts.padding = StringPadding{kPaddingField.of(flags)};
    facts.charset = Charset{kCharsetField.of(flags)};
    return checked(make_type(facts));
  }

  Result<Datatype> reference(Prefix& prefix) {
    SLAB5_NEEDS(references);
    const std::uint8_t kind = kReferenceKindField.of(prefix.flags);
    const std::uint8_t version = kReferenceVersionField.of(prefix.flags);
    if (kind > kLastRevisedReference || (kind >= kRevisedReference && version != kReferenceEncoding)) {
      return fail(ErrorCode::unsupported, {"unknown reference: kind ", kind, ", version ", version});
    }
    TypeFacts& facts = prefix.facts;
    facts.reference_format = kind >= kRevisedReference ? ReferenceFormat::revised : ReferenceFormat{kind};
    facts.address_size = in_.sizes().offset;
    // Before 1.12 libhdf5 gave references the room that 8-byte addresses need, whatever the file's.
    found_wrong_size_ |= facts.bits.size < in_form(facts, facts.address_size).bits.size;
    return checked(make_type(facts));
  }

  Result<Datatype> with_parts(Prefix& prefix) {
    TypeFacts& facts = prefix.facts;
    if (facts.type_class == TypeClass::sequence) SLAB5_NEEDS(variable_length);
    const bool may_be_padded = facts.type_class == TypeClass::compound || facts.type_class == TypeClass::array ||
                               facts.type_class == TypeClass::enumeration;
    if (may_be_padded && prefix.version < kVersionPacked) SLAB5_NEEDS(earliest_format);
    TypeParts parts;
    if (facts.type_class == TypeClass::opaque) {
      parts.tag = in_.text(kTagLengthField.of(prefix.flags), "tag");
    } else if (facts.type_class == TypeClass::compound) {
      for (std::uint32_t i = 0; i < prefix.member_count(); ++i) {
        SLAB5_TRY(add_named(prefix, parts.members));
        SLAB5_TRY(member(prefix, parts.members.back()));
      }
    } else {
      if (facts.type_class == TypeClass::array) parts.dimensions = array_dimensions(prefix);
      SLAB5_TRY_ASSIGN(parts.base, inner_type());
    }
    if (facts.type_class == TypeClass::enumeration) SLAB5_TRY(enumerators(prefix, parts));
    if (facts.type_class == TypeClass::complex && kComplexFormField.of(prefix.flags) != kHomogeneousRectangular) {
      return fail(ErrorCode::unsupported, {"complex numbers that are polar, or whose parts differ in type"});
    }
    if (kHas<Feature::variable_length> && facts.type_class == TypeClass::sequence) {
      facts.is_variable = true;
      facts.address_size = in_.sizes().offset;
      found_wrong_size_ |= facts != in_form(facts, facts.address_size);
      const std::uint8_t kind = kVariableKindField.of(prefix.flags);
      if (kind == kVariableString) return string(facts, prefix.flags >> kVariableKindField.size);
      in_.require(kind == kVariableSequence, "unknown kind of variable-length datatype");
    }
    return checked(make_type(facts, std::move(parts)));
  }

  /// Starts a member or an enumerator.
  template <class Named>
  Result<void> add_named(const Prefix& prefix, std::vector<Named>& list) {
    const std::size_t start = in_.position();
    const std::string_view text = in_.c_string("name");
    if (prefix.is_padded()) in_.align(kNameAlignment, start);
    SLAB5_TRY(Memory::require(2 * sizeof(Named) * list.size() + text.size()));
    list.emplace_back().name = text;
    return {};
  }

  std::vector<std::uint32_t> dimensions(std::size_t rank) {
    std::vector<std::uint32_t> lengths(rank);
    for (std::uint32_t& length : lengths) length = in_.u32("dimension size");
    return lengths;
  }

  std::vector<std::uint32_t> array_dimensions(const Prefix& prefix) {
    const std::uint8_t rank = in_.u8("dimensionality");
    if (prefix.is_padded()) in_.skip(3);
    std::vector<std::uint32_t> lengths = dimensions(rank);
    if (prefix.is_padded()) in_.bytes(rank * sizeof(std::uint32_t), "permutation");
    return lengths;
  }

  std::vector<std::uint32_t> original_member_dimensions() {
    const std::uint8_t rank = in_.u8("dimensionality");
    in_.require(rank <= kMemberDimensions, "a member has more than 4 dimensions");
    in_.skip(3);
    in_.u32("permutation");
    in_.skip(4);
    std::vector<std::uint32_t> lengths = dimensions(kMemberDimensions);
    lengths.erase(lengths.begin() + std::min<std::size_t>(rank, kMemberDimensions), lengths.end());
    return lengths;
  }

  Result<void> member(const Prefix& prefix, Member& member) {
    const std::size_t width = prefix.is_padded() ? 4 : bytes_for(prefix.facts.bits.size);
    member.offset = static_cast<std::uint32_t>(in_.uint(width, "member offset"));
    std::vector<std::uint32_t> lengths;
    if (kHas<Feature::earliest_format> && prefix.version == kVersionOriginal) lengths = original_member_dimensions();
    SLAB5_TRY_ASSIGN(member.type, inner_type());
    if (lengths.empty()) return {};
    SLAB5_TRY_ASSIGN(member.type, checked(array_of(member.type, std::move(lengths))));
    return {};
  }

  Result<void> enumerators(const Prefix& prefix, TypeParts& parts) {
    in_.require(parts.base.type_class() == TypeClass::integer, "an enumeration's base is not an integer");
    for (std::uint32_t i = 0; i < prefix.member_count() && in_.ok(); ++i) {
      SLAB5_TRY(add_named(prefix, parts.enumerators));
    }
    for (Enumerator& enumerator : parts.enumerators) {
      const Bytes element = in_.bytes(parts.base.size(), "value");
      SLAB5_TRY(in_.status());
      const std::optional<std::int64_t> value = load_integer(element.data(), parts.base);
      if (!value) {
        return fail(ErrorCode::unsupported, {"the value of \"", enumerator.name, "\" needs more than 64 bits"});
      }
      enumerator.value = *value;
    }
    return {};
  }

  Cursor& in_;
  std::uint32_t depth_ = 1;
  bool found_wrong_size_ = false;
};

Result<Datatype> decode_any_type(Cursor& in) {
  Decoder decoder(in);
  Result<Datatype> type = decoder.type();
  if (!type || !decoder.found_wrong_size()) return type;
  return stored_form(*type, in.sizes());
}

}  // namespace
}  // namespace datatype_message

Result<Datatype> decode_datatype(Cursor& in) {
  using namespace datatype_message;
  if (kHasCommonStrings && in.sizes().offset == sizeof(std::uint64_t)) {
    if (in.recognise(kCommonStrings[1])) return common_string(Charset::utf8, true);
    if (in.recognise(kCommonStrings[0])) return common_string(Charset::ascii, true);
  }
  if (kHasCommonNumbers && in.remaining() >= sizeof(std::uint64_t)) {
    // The class, the flags and the size tell the candidates apart.
    const auto start = load<std::uint64_t>(&in.all()[in.position()]);
    for (const CommonNumber& number : kCommonNumbers) {
      if (start == load<std::uint64_t>(as_bytes(number.message).data()) && in.recognise(number.message))
        return number.type();
    }
  }
  return decode_any_type(in);
}

}  // namespace slab5::internal
