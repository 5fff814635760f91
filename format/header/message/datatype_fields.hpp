// The versions and the class bit fields of the Datatype message.
#pragma once

#include <cstdint>

namespace slab5::internal::datatype_message {

inline constexpr std::uint8_t kVersionOriginal = 1;
inline constexpr std::uint8_t kVersionArrays = 2;
/// Also the first with VAX order.
inline constexpr std::uint8_t kVersionPacked = 3;
inline constexpr std::uint8_t kVersionRevisedReferences = 4;
inline constexpr std::uint8_t kVersionComplex = 5;

// Numbers.
inline constexpr std::uint32_t kBigEndian = 0x01;
inline constexpr std::uint32_t kPadLow = 0x02;
inline constexpr std::uint32_t kPadHigh = 0x04;
inline constexpr std::uint32_t kSigned = 0x08;
inline constexpr std::uint32_t kPadInside = 0x08;
inline constexpr std::uint32_t kVaxOrder = 0x41;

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
