// What a Datatype points to.
#pragma once

#include <cstddef>
#include <slab5/datatype.hpp>

namespace slab5::internal {

/// The fixed-size properties of a datatype: its class, size, byte order and so on. TypeParts has the rest.
struct TypeFacts {
  TypeClass type_class = TypeClass::integer;
  bool is_signed = false;
  /// A sequence or a variable-length string.
  bool is_variable = false;
  Charset charset = Charset::ascii;
  StringPadding padding = StringPadding::null_terminated;
  ReferenceFormat reference_format = ReferenceFormat::object;
  /// For a variable part or a reference in stored form, the file's Size of Offsets. Otherwise 0.
  std::uint8_t address_size = 0;
  /// `size` holds for every class, and the rest for numbers.
  BitLayout bits{};
  FloatFields float_fields{};

  bool operator==(const TypeFacts&) const = default;
};

struct TypeParts {
  Datatype base{};
  std::vector<Member> members{};
  std::vector<Enumerator> enumerators{};
  std::vector<std::uint32_t> dimensions{};
  std::string tag{};

  bool operator==(const TypeParts&) const = default;
};

struct TypeNode {
  /// Whether the node has a reference count. If not, it is never freed.
  bool counted = false;
  TypeFacts facts{};
  /// Null in the nodes of the common types, which are constants.
  const TypeParts* parts = nullptr;
  bool has_variable_parts = false;
  bool has_references = false;
  /// Some bytes belong to no member, or are the unused ones of an x87 long double.
  bool has_gaps = false;
  /// Types within types: 1 for a number.
  std::uint16_t depth = 1;

  static const TypeNode& of(const Datatype& type) { return *type.node_; }
  /// A Datatype that takes over one of the node's references, without adding one.
  [[nodiscard]] Datatype handle() const { return Datatype(this); }
};

static_assert(std::is_standard_layout_v<TypeNode> && offsetof(TypeNode, counted) == 0, "Datatype reads it there");

inline const TypeFacts& facts_of(const Datatype& type) { return TypeNode::of(type).facts; }
inline bool is_stored_form(const Datatype& part) { return facts_of(part).address_size != 0; }

inline bool is_twos_complement(const TypeFacts& type) { return type.is_signed || type.type_class == TypeClass::time; }

/// These check all that the library relies on, and fail with ErrorCode::invalid_argument. The first is for types
/// without parts, and allocates nothing for the common ones.
Result<Datatype> make_type(const TypeFacts& facts);
Result<Datatype> make_type(const TypeFacts& facts, TypeParts parts);
/// For the classes whose only fixed property is their size.
Result<Datatype> make_type(TypeClass type_class, std::uint64_t size, TypeParts parts);
Result<Datatype> array_of(const Datatype& base, std::vector<std::uint32_t> dimensions);

/// The constant type of a variable-length string, in memory or in a file with 8-byte addresses.
Datatype common_string(Charset charset, bool is_stored);
inline bool is_common_string(const Datatype& type) {
  return TypeNode::of(type).parts == nullptr && facts_of(type).is_variable;
}

/// The members, by rising offset.
std::vector<const Member*> members_by_offset(std::span<const Member> members);

/// Sign, exponent and mantissa from the top down, as IEEE 754 has them.
constexpr FloatFields ieee_fields(std::uint32_t exponent_size, std::uint32_t mantissa_size) {
  return {.sign_position = exponent_size + mantissa_size,
          .exponent_position = mantissa_size,
          .exponent_size = exponent_size,
          .mantissa_size = mantissa_size,
          .exponent_bias = (1U << (exponent_size - 1)) - 1};
}

/// The x87's 80 bits, whose mantissa includes its leading one.
inline constexpr FloatFields kX87Fields{79, 64, 15, 0, 64, 16383, Normalization::none};
inline constexpr std::uint32_t kX87Size = 10;

/// PowerPC's long double is a sum of two doubles, which no datatype can describe. The first is the sum rounded to a
/// double, so this type has that as its value and the second as padding.
Result<Datatype> double_double_type(ByteOrder order);

constexpr BitLayout whole_bytes(std::uint32_t size, ByteOrder order = native_order) { return {size, order, 8 * size}; }

/// Whether every bit is significant.
constexpr bool fills_its_bytes(const BitLayout& bits) { return bits.precision == std::uint64_t{8} * bits.size; }

}  // namespace slab5::internal
