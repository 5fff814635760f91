// The versions and the class bit fields of the Datatype message.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <slab5/datatype.hpp>
#include <string_view>

#include "format/base/feature.hpp"
#include "format/base/speed_or_size.hpp"

namespace slab5::internal::datatype_message {

inline constexpr std::uint8_t kVersionOriginal = 1;
inline constexpr std::uint8_t kVersionArrays = 2;
/// Also the first with VAX order.
inline constexpr std::uint8_t kVersionPacked = 3;
inline constexpr std::uint8_t kVersionRevisedReferences = 4;
inline constexpr std::uint8_t kVersionComplex = 5;

/// A fast path for the types that most files hold, on a little-endian machine: each with its whole message.
struct CommonNumber {
  detail::NumberKind kind;
  std::size_t size;
  std::string_view message;

  [[nodiscard]] Datatype type() const { return detail::native_number(kind, size); }
};

inline constexpr auto kCommonNumbers = [] {
  using namespace std::string_view_literals;
  using enum detail::NumberKind;
  return std::array<CommonNumber, 10>{{
      {floating_point, 8, "\x11\x20\x3F\0\x08\0\0\0\0\0\x40\0\x34\x0B\0\x34\xFF\x03\0\0"sv},
      {floating_point, 4, "\x11\x20\x1F\0\x04\0\0\0\0\0\x20\0\x17\x08\0\x17\x7F\0\0\0"sv},
      {signed_integer, 8, "\x10\x08\0\0\x08\0\0\0\0\0\x40\0"sv},
      {signed_integer, 4, "\x10\x08\0\0\x04\0\0\0\0\0\x20\0"sv},
      {unsigned_integer, 8, "\x10\0\0\0\x08\0\0\0\0\0\x40\0"sv},
      {unsigned_integer, 4, "\x10\0\0\0\x04\0\0\0\0\0\x20\0"sv},
      {unsigned_integer, 2, "\x10\0\0\0\x02\0\0\0\0\0\x10\0"sv},
      {unsigned_integer, 1, "\x10\0\0\0\x01\0\0\0\0\0\x08\0"sv},
      {signed_integer, 2, "\x10\x08\0\0\x02\0\0\0\0\0\x10\0"sv},
      {signed_integer, 1, "\x10\x08\0\0\x01\0\0\0\0\0\x08\0"sv},
  }};
}();
inline constexpr bool kHasCommonNumbers = kFavoursSpeed && native_order == ByteOrder::little;

/// The same for variable-length strings in a file with 8-byte addresses, by their character set.
inline constexpr std::array<std::string_view, 2> kCommonStrings{{
    {"\x19\x01\0\0\x10\0\0\0\x10\0\0\0\x01\0\0\0\0\0\x08\0", 20},
    {"\x19\x01\x01\0\x10\0\0\0\x10\0\0\0\x01\0\0\0\0\0\x08\0", 20},
}};
inline constexpr bool kHasCommonStrings = kFavoursSpeed && kHas<Feature::variable_length>;

/// Some neighbouring bits of the class bit field.
struct BitField {
  unsigned position = 0;
  unsigned size = 0;

  [[nodiscard]] constexpr std::uint8_t of(std::uint32_t flags) const {
    return static_cast<std::uint8_t>(flags >> position & ((1U << size) - 1));
  }
  template <class Value>
  [[nodiscard]] constexpr std::uint32_t with(Value value) const {
    return static_cast<std::uint32_t>(value) << position;
  }
};

inline constexpr BitField kNormalizationField{4, 2};
inline constexpr BitField kSignLocationField{8, 8};
inline constexpr BitField kPaddingField{0, 4};
inline constexpr BitField kCharsetField{4, 4};
/// A variable-length string has its padding and character set after this.
inline constexpr BitField kVariableKindField{0, 4};
inline constexpr BitField kTagLengthField{0, 8};
inline constexpr BitField kReferenceKindField{0, 4};
inline constexpr BitField kReferenceVersionField{4, 4};
inline constexpr BitField kComplexFormField{0, 3};

// Numbers.
inline constexpr std::uint32_t kBigEndian = 0x01;
inline constexpr std::uint32_t kPadLow = 0x02;
inline constexpr std::uint32_t kPadHigh = 0x04;
inline constexpr std::uint32_t kSigned = 0x08;
inline constexpr std::uint32_t kPadInside = 0x08;
inline constexpr std::uint32_t kVaxOrder = 0x41;

inline constexpr std::uint32_t kVariableSequence = 0;
inline constexpr std::uint32_t kVariableString = 1;
inline constexpr std::uint32_t kRevisedReference = 2;
inline constexpr std::uint32_t kLastRevisedReference = 4;
inline constexpr std::uint32_t kReferenceEncoding = 1;
inline constexpr std::uint32_t kHomogeneousRectangular = 1;

/// Before kVersionPacked, names are padded to this; an opaque type's tag always is.
inline constexpr std::size_t kNameAlignment = 8;
/// In kVersionOriginal each member has room for the dimensions of an array.
inline constexpr std::size_t kMemberDimensions = 4;

}  // namespace slab5::internal::datatype_message
