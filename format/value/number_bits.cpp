#include "format/value/number_bits.hpp"

#include <bit>
#include <cstring>

namespace slab5::internal {
namespace {

/// Where the byte that holds a bit lies. VAX order has little-endian pairs of bytes, the most significant pair first.
std::size_t byte_of_bit(const BitLayout& layout, std::uint64_t position) {
  const auto rank = static_cast<std::size_t>(position / 8);
  if (layout.order == ByteOrder::little) return rank;
  return (layout.size - 1 - rank) ^ (layout.order == ByteOrder::vax ? 1U : 0U);
}

std::uint32_t at_most_a_word(std::uint64_t count) {
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(count, 64));
}

}  // namespace

std::uint64_t get_bits(const std::byte* element, const BitLayout& layout, std::uint64_t position, std::uint32_t count) {
  std::uint64_t value = 0;
  for (std::uint32_t done = 0; done < count;) {
    const auto skipped = static_cast<std::uint32_t>((position + done) % 8);
    value |= (std::to_integer<std::uint64_t>(element[byte_of_bit(layout, position + done)]) >> skipped) << done;
    done += 8 - skipped;
  }
  return value & low_bits(count);
}

void set_bits(std::byte* element, const BitLayout& layout, std::uint64_t position, std::uint32_t count,
              std::uint64_t value) {
  for (std::uint32_t done = 0; done < count;) {
    const auto skipped = static_cast<std::uint32_t>((position + done) % 8);
    const auto mask = static_cast<std::byte>(low_bits(count - done) << skipped);
    std::byte& byte = element[byte_of_bit(layout, position + done)];
    byte = (byte & ~mask) | (static_cast<std::byte>((value >> done) << skipped) & mask);
    done += 8 - skipped;
  }
}

void fill_bits(std::byte* element, const BitLayout& layout, std::uint64_t position, std::uint64_t count, bool one) {
  for (std::uint64_t done = 0; done < count; done += 64) {
    set_bits(element, layout, position + done, at_most_a_word(count - done), one ? ~std::uint64_t{0} : 0);
  }
}

std::uint64_t significant_bits(const std::byte* element, const BitLayout& layout, std::uint64_t position,
                               std::uint64_t count, bool leading) {
  while (count > 0) {
    const std::uint32_t taken = at_most_a_word(count);
    count -= taken;
    const std::uint64_t word = get_bits(element, layout, position + count, taken) ^ (leading ? low_bits(taken) : 0);
    if (word != 0) return count + std::bit_width(word);
  }
  return 0;
}

void clear_number(std::byte* element, const BitLayout& layout) {
  std::memset(element, 0, layout.size);
  const std::uint64_t end = std::uint64_t{layout.offset} + layout.precision;
  if (layout.pad_low_with_ones) fill_bits(element, layout, 0, layout.offset, true);
  if (layout.pad_high_with_ones) fill_bits(element, layout, end, std::uint64_t{8} * layout.size - end, true);
}

std::optional<std::int64_t> load_integer(const std::byte* element, const Datatype& integer) {
  const BitLayout& bits = integer.bits();
  const bool is_signed = integer.is_signed();
  const bool negative = is_signed && get_bits(element, bits, bits.offset + bits.precision - 1, 1) != 0;
  if (bits.precision > 64 &&
      significant_bits(element, bits, bits.offset, bits.precision, negative) > (is_signed ? 63U : 64U)) {
    return std::nullopt;
  }
  const std::uint64_t low = get_bits(element, bits, bits.offset, at_most_a_word(bits.precision));
  return static_cast<std::int64_t>(negative ? low | ~low_bits(bits.precision) : low);
}

void store_integer(std::byte* element, const Datatype& integer, std::int64_t value) {
  const BitLayout& bits = integer.bits();
  const std::uint32_t low = at_most_a_word(bits.precision);
  clear_number(element, bits);
  set_bits(element, bits, bits.offset, low, static_cast<std::uint64_t>(value));
  fill_bits(element, bits, bits.offset + low, bits.precision - low, integer.is_signed() && value < 0);
}

}  // namespace slab5::internal
