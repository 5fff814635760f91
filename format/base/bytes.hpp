// Spans of bytes, and the format's little-endian integers.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace slab5::internal {

using Bytes = std::span<const std::byte>;
using MutableBytes = std::span<std::byte>;

inline constexpr std::uint64_t kKiB = 1024;
inline constexpr std::uint64_t kMiB = 1024 * kKiB;

inline Bytes as_bytes(std::string_view text) { return {reinterpret_cast<const std::byte*>(text.data()), text.size()}; }
inline std::string_view as_text(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

inline std::string_view before_nul(std::string_view text) {
  return {text.data(), std::min(text.find('\0'), text.size())};
}

/// Unlike memcpy, this takes the null pointer of an empty span.
inline void copy_bytes(Bytes from, std::byte* to) {
  if (!from.empty()) std::memcpy(to, from.data(), from.size());
}

template <std::unsigned_integral T>
constexpr T byte_swap(T value) {
  if constexpr (sizeof(T) == 2) return __builtin_bswap16(value);
  if constexpr (sizeof(T) == 4) return __builtin_bswap32(value);
  if constexpr (sizeof(T) == 8) return __builtin_bswap64(value);
  return value;
}

template <std::unsigned_integral T, std::endian Order = std::endian::little>
T load(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return Order == std::endian::native ? value : byte_swap(value);
}

template <std::unsigned_integral T, std::endian Order = std::endian::little>
void store(std::byte* to, T value) {
  if (Order != std::endian::native) value = byte_swap(value);
  std::memcpy(to, &value, sizeof value);
}

/// A little-endian integer of `width` bytes, at most 8.
inline std::uint64_t load_uint(const std::byte* from, std::size_t width) {
  if (width == 8) return load<std::uint64_t>(from);
  if (width == 4) return load<std::uint32_t>(from);
  if (width == 2) return load<std::uint16_t>(from);
  std::uint64_t value = 0;
  while (width > 0) value = value << 8U | std::to_integer<std::uint64_t>(from[--width]);
  return value;
}

inline void store_uint(std::byte* to, std::uint64_t value, std::size_t width) {
  if (width == 8) return store(to, value);
  if (width == 4) return store(to, static_cast<std::uint32_t>(value));
  if (width == 2) return store(to, static_cast<std::uint16_t>(value));
  for (std::size_t i = 0; i < width; ++i, value >>= 8U) to[i] = static_cast<std::byte>(value);
}

/// The largest integer of `count` bits.
constexpr std::uint64_t low_bits(std::uint64_t count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

/// The largest integer of `width` bytes.
constexpr std::uint64_t all_ones(std::size_t width) { return low_bits(8 * width); }

/// The width of a field that the format sizes in bits.
constexpr unsigned bytes_for_bits(unsigned bits) { return (bits + 7) / 8; }

/// The fewest bytes that hold `value`, and at least one.
constexpr std::uint8_t bytes_for(std::uint64_t value) {
  return static_cast<std::uint8_t>((std::bit_width(value | 1U) + 7) / 8);
}

}  // namespace slab5::internal
