// The library's part in making elements of C++ values.
#include <algorithm>
#include <limits>
#include <slab5/detail/element.hpp>

#include "format/base/arithmetic.hpp"
#include "format/base/bytes.hpp"
#include "format/base/feature.hpp"
#include "format/base/short_bytes.hpp"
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

/// Eight bools for each byte of bits.
constexpr auto kBoolsOfBits = [] {
  std::array<std::array<std::byte, 8>, 256> table{};
  for (std::size_t bits = 0; bits < table.size(); ++bits) {
    for (std::size_t bit = 0; bit < 8; ++bit) table[bits][bit] = static_cast<std::byte>(bits >> bit & 1U);
  }
  return table;
}();

/// A bit for each of kWordBits bytes that is not 0.
unsigned long word_of_bools(const std::byte* bytes) {
  unsigned long bits = 0;
  for (std::size_t at = 0; at < kWordBits; at += internal::kBytesInMask) {
    bits |= static_cast<unsigned long>(internal::mask_of_nonzeros(bytes + at)) << at;
  }
  return bits;
}

/// Another thread may set the word's other bits.
void pack_part_of_word(std::span<const std::byte> bytes, unsigned long& word, std::size_t shift) {
  std::array<std::byte, kWordBits> all{};
  internal::copy_bytes(bytes, &all[shift]);
  const unsigned long changed =
      (__atomic_load_n(&word, __ATOMIC_RELAXED) ^ word_of_bools(all.data())) & ((1UL << bytes.size()) - 1) << shift;
  if (SLAB5_THREADS) {
    __atomic_fetch_xor(&word, changed, __ATOMIC_RELAXED);
  } else {
    word ^= changed;
  }
}

}  // namespace

void pack_bools(std::span<const std::byte> bytes, unsigned long* words, std::size_t first) noexcept {
  words += first / kWordBits;
  if (const std::size_t shift = first % kWordBits) {
    const std::size_t count = std::min(bytes.size(), kWordBits - shift);
    pack_part_of_word(bytes.first(count), *words++, shift);
    bytes = bytes.subspan(count);
  }
  for (; bytes.size() >= kWordBits; bytes = bytes.subspan(kWordBits)) *words++ = word_of_bools(bytes.data());
  if (!bytes.empty()) pack_part_of_word(bytes, *words, 0);
}

void unpack_bools(const unsigned long* words, std::size_t first, std::span<std::byte> bytes) noexcept {
  for (std::size_t at = 0; at < bytes.size();) {
    const std::size_t shift = (first + at) % kWordBits;
    std::uint64_t bits = words[(first + at) / kWordBits] >> shift;
    if (shift != 0 || bytes.size() - at < kWordBits) {
      bytes[at++] = static_cast<std::byte>(bits & 1U);
      continue;
    }
    for (std::size_t bit = 0; bit < kWordBits; bit += 8, at += 8, bits >>= 8U) {
      std::memcpy(&bytes[at], kBoolsOfBits[bits & 0xFFU].data(), 8);
    }
  }
}

void expect_filling(void* memory, std::size_t size) noexcept { internal::prefer_huge_pages(memory, size); }

void normalize_bools(std::span<const std::byte> bytes, void* bools) noexcept {
  internal::vectorized([bytes, to = static_cast<std::uint8_t*>(bools)] {
    if (static_cast<const void*>(to) == bytes.data()) {
      std::byte all_bits{};
      for (const std::byte byte : bytes) all_bits |= byte;
      if (all_bits <= std::byte{1}) return;
    }
    for (std::size_t at = 0; at < bytes.size(); ++at)
      to[at] = std::min(std::to_integer<std::uint8_t>(bytes[at]), std::uint8_t{1});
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
