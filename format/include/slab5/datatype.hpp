// What one element is made of.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <slab5/owning_view.hpp>
#include <slab5/shape.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace slab5 {
namespace internal {
struct TypeNode;
}

/// The format's datatype classes, but that a variable-length string counts as a string.
enum class TypeClass : std::uint8_t {
  integer = 0,
  floating_point = 1,
  time = 2,
  string = 3,
  bitfield = 4,
  opaque = 5,
  compound = 6,
  reference = 7,
  enumeration = 8,
  sequence = 9,
  array = 10,
  complex = 11,
};

enum class ByteOrder : std::uint8_t { little, big, vax };
enum class Charset : std::uint8_t { ascii = 0, utf8 = 1 };
enum class StringPadding : std::uint8_t { null_terminated = 0, null_padded = 1, space_padded = 2 };
enum class Normalization : std::uint8_t { none = 0, most_significant_bit_set = 1, implied = 2 };

/// How references are stored. The first two are read by every libhdf5; `revised` holds any kind and needs 1.12.
enum class ReferenceFormat : std::uint8_t { object, region, revised };

inline constexpr ByteOrder native_order = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? ByteOrder::big : ByteOrder::little;

/// Where a number's bits lie in its bytes.
struct BitLayout {
  std::uint32_t size = 4;
  ByteOrder order = native_order;
  /// The significant bits; 0 means all.
  std::uint32_t precision = 0;
  /// The position of the lowest of them.
  std::uint32_t offset = 0;
  bool pad_low_with_ones = false;
  bool pad_high_with_ones = false;

  bool operator==(const BitLayout&) const = default;
};

/// The fields of a floating-point number. The defaults are those of IEEE binary32.
struct FloatFields {
  std::uint32_t sign_position = 31;
  std::uint32_t exponent_position = 23;
  std::uint32_t exponent_size = 8;
  std::uint32_t mantissa_position = 0;
  std::uint32_t mantissa_size = 23;
  std::uint32_t exponent_bias = 127;
  Normalization normalization = Normalization::implied;
  bool pad_inside_with_ones = false;

  bool operator==(const FloatFields&) const = default;
};

/// A variable-length string or a sequence in memory. Strings count bytes and have no terminator; sequences count
/// elements. A null `data` is the format's null value, which differs from an empty one.
struct VariableValue {
  const void* data = nullptr;
  std::size_t size = 0;
};

struct Member;
struct Enumerator;

/// An immutable description of an element; copies are cheap.
///
/// It describes the element as memory holds it: a variable-length string or a sequence is a VariableValue, and a
/// reference a `const Reference*`, which is null for a null reference. All else is laid out as in the file.
/// An accessor that does not apply to the type's class returns an empty or default value.
/// A temporary returns nothing that points into it: it gives a copy, or a view that keeps the type alive.
class SLAB5_API Datatype {
 public:
  /// An unsigned byte.
  Datatype() noexcept;
  Datatype(const Datatype& other) noexcept : node_(other.node_) {
    if (is_counted()) add_owner();
  }
  Datatype(Datatype&& other) noexcept : node_(other.node_) {
    if (is_counted()) other.node_ = Datatype().node_;
  }
  Datatype& operator=(Datatype other) noexcept {
    std::swap(node_, other.node_);
    return *this;
  }
  ~Datatype() {
    if (is_counted()) drop_owner();
  }

  /// The type of a C++ element: a number, string, enum, compound, std::array and so on.
  template <class T>
  static Datatype of();

  static Result<Datatype> signed_integer(const BitLayout& bits);
  static Result<Datatype> unsigned_integer(const BitLayout& bits);
  static Result<Datatype> floating_point(const BitLayout& bits, const FloatFields& fields);
  /// IEEE binary16, 32, 64 or 128, by `size` in bytes.
  static Result<Datatype> ieee_float(std::uint32_t size, ByteOrder order = native_order);
  static Result<Datatype> bfloat16(ByteOrder order = native_order);
  /// The format's own complex class, which only libhdf5 2.0 and later read.
  static Result<Datatype> complex(const Datatype& part);
  static Result<Datatype> time(const BitLayout& bits);
  static Result<Datatype> bitfield(const BitLayout& bits);
  static Result<Datatype> opaque(std::uint32_t size, std::string tag = {});
  static Result<Datatype> fixed_string(std::uint32_t size, StringPadding padding = StringPadding::null_padded,
                                       Charset charset = Charset::utf8);
  static Datatype variable_string(Charset charset = Charset::utf8,
                                  StringPadding padding = StringPadding::null_terminated);
  static Datatype reference(ReferenceFormat format = ReferenceFormat::object);
  static Result<Datatype> enumeration(const Datatype& base, std::vector<Enumerator> enumerators);
  /// Members without an offset follow the one before; a `size` of 0 ends with the last.
  static Result<Datatype> compound(std::vector<Member> members, std::uint32_t size = 0);
  static Result<Datatype> array(const Datatype& base, const Shape& shape);
  static Result<Datatype> sequence(const Datatype& base);

  [[nodiscard]] TypeClass type_class() const noexcept;
  /// Bytes of one element.
  [[nodiscard]] std::uint32_t size() const noexcept;
  /// Integers, floats, times and bitfields. The precision is never 0.
  [[nodiscard]] const BitLayout& bits() const& noexcept;
  [[nodiscard]] BitLayout bits() const&& noexcept { return bits(); }
  [[nodiscard]] bool is_signed() const noexcept;
  [[nodiscard]] const FloatFields& float_fields() const& noexcept;
  [[nodiscard]] FloatFields float_fields() const&& noexcept { return float_fields(); }
  [[nodiscard]] bool is_variable_string() const noexcept;
  [[nodiscard]] Charset charset() const noexcept;
  [[nodiscard]] StringPadding padding() const noexcept;
  /// An opaque type's description.
  [[nodiscard]] std::string_view tag() const& noexcept;
  [[nodiscard]] OwningView<std::string_view, Datatype> tag() const&& noexcept;
  [[nodiscard]] ReferenceFormat reference_format() const noexcept;
  /// In the order of their definition.
  [[nodiscard]] OwningView<std::span<const Member>, Datatype> members() const noexcept;
  [[nodiscard]] OwningView<std::span<const Enumerator>, Datatype> enumerators() const noexcept;
  /// What an enumeration, an array, a sequence or a complex number is made of. Any other type gives itself.
  [[nodiscard]] const Datatype& base() const& noexcept;
  [[nodiscard]] Datatype base() const&& noexcept { return base(); }
  [[nodiscard]] Shape array_shape() const noexcept;
  /// Whether a variable-length string or a sequence is anywhere inside.
  [[nodiscard]] bool has_variable_parts() const noexcept;
  [[nodiscard]] bool has_references() const noexcept;

  /// The type in h5dump's DDL. Lines after the first start with `indent` spaces. Names are not escaped.
  [[nodiscard]] std::string ddl(std::size_t indent = 0) const;

  bool operator==(const Datatype& other) const noexcept { return node_ == other.node_ || has_equal_node(other); }

 private:
  friend struct internal::TypeNode;
  explicit Datatype(const internal::TypeNode* node) noexcept : node_(node) {}

  /// Whether the node has a reference count, which its first member says. The common types are constants without one.
  [[nodiscard]] bool is_counted() const noexcept { return *reinterpret_cast<const bool*>(node_); }
  [[nodiscard]] bool has_equal_node(const Datatype& other) const noexcept;
  void add_owner() const noexcept;
  void drop_owner() const noexcept;

  const internal::TypeNode* node_;
};

struct Member {
  static constexpr std::uint32_t packed = ~std::uint32_t{0};

  std::string name{};
  Datatype type{};
  std::uint32_t offset = packed;

  bool operator==(const Member&) const = default;
};

struct Enumerator {
  std::string name{};
  /// For an unsigned 64-bit base, the same bits.
  std::int64_t value = 0;

  bool operator==(const Enumerator&) const = default;
};

/// One line for people: "float32", "uint12 big-endian", "{time: int64, label: string}".
SLAB5_API std::string to_string(const Datatype& type);

namespace detail {

enum class NumberKind : std::uint8_t { unsigned_integer, signed_integer, floating_point };

/// Of 1, 2, 4 or 8 bytes.
SLAB5_API Datatype native_number(NumberKind kind, std::size_t size) noexcept;
SLAB5_API Result<Datatype> native_long_double();
/// Stops counting the references to a type that was just built. It is never freed, and copying it is cheaper.
SLAB5_API Datatype immortal(Result<Datatype> fresh) noexcept;

}  // namespace detail
}  // namespace slab5
