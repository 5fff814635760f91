// The bits of a number of any size and byte order.
#pragma once

#include <algorithm>
#include <slab5/datatype.hpp>

#include "format/base/bytes.hpp"

namespace slab5::internal {

/// Positions count from the least significant bit of the whole element, whatever its byte order.
/// `count` is at most 64.
std::uint64_t get_bits(const std::byte* element, const BitLayout& layout, std::uint64_t position, std::uint32_t count);
void set_bits(std::byte* element, const BitLayout& layout, std::uint64_t position, std::uint32_t count,
              std::uint64_t value);

/// These two take any `count`.
void fill_bits(std::byte* element, const BitLayout& layout, std::uint64_t position, std::uint64_t count, bool one);
/// How many of the bits are left when those at the top that equal `leading` are dropped.
std::uint64_t significant_bits(const std::byte* element, const BitLayout& layout, std::uint64_t position,
                               std::uint64_t count, bool leading);

/// Sets the padding as the layout asks, and the other bits to zero.
void clear_number(std::byte* element, const BitLayout& layout);

/// An integer as Enumerator::value has it, unless it needs more than 64 bits.
std::optional<std::int64_t> load_integer(const std::byte* element, const Datatype& integer);
void store_integer(std::byte* element, const Datatype& integer, std::int64_t value);

}  // namespace slab5::internal
