// The library's part in making elements of C++ values.
#include <algorithm>
#include <limits>
#include <slab5/detail/element.hpp>

#include "format/base/arithmetic.hpp"
#include "format/base/bytes.hpp"
#include "format/base/feature.hpp"
#include "format/base/vectorize.hpp"
#include "format/value/type_node.hpp"
#include "lib/driver/huge_pages.hpp"

namespace slab5::detail {
namespace {

Result<Datatype> with_reference_format(const Datatype& type, ReferenceFormat format) {
  if (!type.has_references()) return type;
  if (type.type_class() == TypeClass::reference) return Datatype::reference(format);
  const internal::TypeNode& node = internal::TypeNode::of(type);
  internal::TypeParts parts = *node.parts;
  SLAB5_TRY_ASSIGN(parts.base, with_reference_format(parts.base, format));
  for (Member& member : parts.members) {
    SLAB5_TRY_ASSIGN(member.type, with_reference_format(member.type, format));
  }
  return internal::make_type(node.facts, std::move(parts));
}

constexpr std::size_t kWordBits = std::numeric_limits<unsigned long>::digits;
constexpr std::uint64_t kEachByte = 0x0101010101010101;

/// 1 in each byte that is not 0.
std::uint64_t normalized(std::uint64_t bytes) {
  constexpr std::uint64_t kLowBits = 0x7F * kEachByte;
  return (((bytes & kLowBits) + kLowBits) | bytes) >> 7U & kEachByte;
}

}  // namespace

void pack_bools(std::span<const std::byte> bytes, unsigned long* words, std::size_t first) noexcept {
  // Multiplying by it moves the low bit of byte n to bit 56 + n.
  constexpr std::uint64_t kGatherer = 0x0102040810204080;
  for (std::size_t at = 0; at < bytes.size();) {
    const std::size_t shift = (first + at) % kWordBits;
    unsigned long& word = words[(first + at) / kWordBits];
    if (shift != 0 || bytes.size() - at < kWordBits) {
      word = (word & ~(1UL << shift)) | (bytes[at++] != std::byte{} ? 1UL : 0UL) << shift;
      continue;
    }
    unsigned long bits = 0;
    for (std::size_t bit = 0; bit < kWordBits; bit += 8, at += 8) {
      bits |= static_cast<unsigned long>(normalized(internal::load<std::uint64_t>(&bytes[at])) * kGatherer >> 56U)
              << bit;
    }
    word = bits;
  }
}

void unpack_bools(const unsigned long* words, std::size_t first, std::span<std::byte> bytes) noexcept {
  constexpr std::uint64_t kBitOfEachByte = 0x8040201008040201;
  for (std::size_t at = 0; at < bytes.size();) {
    const std::size_t shift = (first + at) % kWordBits;
    std::uint64_t bits = words[(first + at) / kWordBits] >> shift;
    if (shift != 0 || bytes.size() - at < kWordBits) {
      bytes[at++] = static_cast<std::byte>(bits & 1U);
      continue;
    }
    for (std::size_t bit = 0; bit < kWordBits; bit += 8, at += 8, bits >>= 8U) {
      internal::store(&bytes[at], normalized((bits & 0xFFU) * kEachByte & kBitOfEachByte));
    }
  }
}

void expect_filling(void* memory, std::size_t size) noexcept { internal::prefer_huge_pages(memory, size); }

void normalize_bools(std::span<std::byte> bytes) noexcept {
  internal::vectorized([bytes] {
    std::byte all_bits{};
    for (const std::byte byte : bytes) all_bits |= byte;
    if (all_bits <= std::byte{1}) return;
    for (std::byte& byte : bytes)
      byte = static_cast<std::byte>(std::min(std::to_integer<std::uint8_t>(byte), std::uint8_t{1}));
  });
}

std::byte* Staging::allocate(std::uint64_t count, std::size_t size) {
  Result<std::byte*> room = arena_.allocate(internal::checked_multiply(count, size));
  if (!room) status_ = room.error();
  if (room) internal::prefer_huge_pages(*room, static_cast<std::size_t>(count) * size);
  return room.value_or(nullptr);
}

const void* Staging::copy(const void* items, std::size_t count, std::size_t size) {
  std::byte* const room = allocate(count, size);
  if (room != nullptr) internal::copy_bytes({static_cast<const std::byte*>(items), count * size}, room);
  return room;
}

const Reference* Staging::borrow(const Reference& reference) {
  if (reference.is_null()) return nullptr;
  const ReferenceFormat format = reference.oldest_format();
  reference_format_ = !has_references_ || reference_format_ == format ? format : ReferenceFormat::revised;
  has_references_ = true;
  if (!copies_) return &reference;
  Result<Reference*> kept = arena_.add(reference);
  if (!kept) status_ = kept.error();
  return kept.value_or(nullptr);
}

Result<Datatype> Staging::fit_references(const Datatype& type) const {
  return internal::kHas<internal::Feature::references> && has_references_
             ? with_reference_format(type, reference_format_)
             : type;
}

}  // namespace slab5::detail
