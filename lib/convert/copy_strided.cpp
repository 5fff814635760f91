#include "lib/convert/copy_strided.hpp"

#include <cstring>
#include <slab5/config.hpp>

namespace slab5::internal {
namespace {

/// With a constant size each copy is one move.
template <std::size_t Size>
void copy_pieces(std::byte* to, std::size_t to_step, const std::byte* from, std::size_t from_step, std::size_t count) {
  for (; count > 0; --count, to += to_step, from += from_step) std::memcpy(to, from, Size);
}

/// For sizes from `Half` to twice that: two moves, which may overlap.
template <std::size_t Half>
void copy_in_halves(std::byte* to, std::size_t to_step, const std::byte* from, std::size_t from_step, std::size_t size,
                    std::size_t count) {
  for (; count > 0; --count, to += to_step, from += from_step) {
    std::memcpy(to, from, Half);
    std::memcpy(to + size - Half, from + size - Half, Half);
  }
}

}  // namespace

void copy_strided(std::byte* to, std::size_t to_step, const std::byte* from, std::size_t from_step, std::size_t size,
                  std::size_t count) {
  switch (kFavoursSpeed ? size : 0) {
    case 1: return copy_pieces<1>(to, to_step, from, from_step, count);
    case 2: return copy_pieces<2>(to, to_step, from, from_step, count);
    case 4: return copy_pieces<4>(to, to_step, from, from_step, count);
    case 8: return copy_pieces<8>(to, to_step, from, from_step, count);
    case 16: return copy_pieces<16>(to, to_step, from, from_step, count);
    default: break;
  }
  if (kFavoursSpeed && size > 2 && size <= 64) {
    const auto copy = size < 4    ? copy_in_halves<2>
                      : size < 8  ? copy_in_halves<4>
                      : size < 16 ? copy_in_halves<8>
                      : size < 32 ? copy_in_halves<16>
                                  : copy_in_halves<32>;
    return copy(to, to_step, from, from_step, size, count);
  }
  for (; count > 0; --count, to += to_step, from += from_step) std::memcpy(to, from, size);
}

}  // namespace slab5::internal
