// Copies and searches of a few bytes, where a call of memcpy() or memchr() would take longer than the work.
#pragma once

#include <slab5/config.hpp>

#include "format/base/bytes.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace slab5::internal {

/// 0 if no byte of `word` is 0. Else the lowest bit that is set is in the lowest such byte.
constexpr std::uint64_t first_nul_in(std::uint64_t word) {
  constexpr std::uint64_t kLowBits = 0x0101010101010101;
  return (word - kLowBits) & ~word & kLowBits << 7U;
}

inline constexpr std::size_t kBytesInMask = 16;

/// A bit for each of kBytesInMask bytes, which is set unless the byte is 0.
inline std::uint32_t mask_of_nonzeros(const std::byte* bytes) {
#ifdef __SSE2__
  // NOLINTBEGIN(portability-simd-intrinsics): no compiler finds this instruction.
  const __m128i zeros = _mm_cmpeq_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes)), _mm_setzero_si128());
  return static_cast<std::uint32_t>(_mm_movemask_epi8(zeros)) ^ 0xFFFFU;
  // NOLINTEND(portability-simd-intrinsics)
#else
  const auto of_word = [](std::uint64_t word) {
    constexpr std::uint64_t kLowBits = 0x7F7F7F7F7F7F7F7F;
    // Multiplying by it moves the high bit of byte n to bit 56 + n.
    constexpr std::uint64_t kGatherer = 0x0002040810204081;
    return static_cast<std::uint32_t>(((((word & kLowBits) + kLowBits) | word) & ~kLowBits) * kGatherer >> 56U);
  };
  return of_word(load<std::uint64_t>(bytes)) | of_word(load<std::uint64_t>(bytes + 8)) << 8U;
#endif
}

/// As copy_bytes().
inline void copy_short_bytes(Bytes from, std::byte* to) {
  const std::size_t size = from.size();
  if (!kFavoursSpeed || size < 4 || size > 32) return copy_bytes(from, to);
  if (size > 16) {
    std::memcpy(to, from.data(), 16);
    std::memcpy(to + size - 16, from.data() + size - 16, 16);
    return;
  }
  // Four moves that overlap as they must serve any length, with no branch to mispredict.
  const std::size_t inner = size / 8 * 4;
  for (const std::size_t at : {std::size_t{0}, inner, size - 4 - inner, size - 4})
    std::memcpy(to + at, from.data() + at, 4);
}

/// As before_nul().
inline std::string_view short_before_nul(std::string_view text) {
  const std::size_t size = text.size();
  if (!kFavoursSpeed || size < 4 || size > 16) return before_nul(text);
  const auto pair_at = [first = as_bytes(text).data()](std::size_t one, std::size_t other) {
    return std::uint64_t{load<std::uint32_t>(first + one)} << 32U | load<std::uint32_t>(first + other);
  };
  const std::size_t inner = size / 8 * 4;
  return (first_nul_in(pair_at(0, inner)) | first_nul_in(pair_at(size - 4 - inner, size - 4))) == 0 ? text
                                                                                                    : before_nul(text);
}

}  // namespace slab5::internal
