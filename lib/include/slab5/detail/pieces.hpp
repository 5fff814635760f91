// Containers whose elements do not lie as the library takes them, but can be moved a piece at a time. That needs no
// copy of the whole, and is done by the threads of the transfer.
#pragma once

#include <slab5/detail/nest.hpp>
#include <slab5/function_ref.hpp>

namespace slab5::detail {

/// Stands for `size` bytes of elements in memory form. `move` fills or takes those from `offset` on, which are whole
/// elements. It may be called for any of them, in any order, more than once, and on many threads at once.
template <class Byte>
struct Pieces {
  std::size_t size;
  FunctionRef<void(std::size_t offset, std::span<Byte> bytes)> move;
  /// Shorter pieces than this are slow.
  std::size_t stripe = 0;
  /// If this is set, a read may put elements at their offsets from here, and `move` then only mends them.
  std::byte* in_place = nullptr;
};
using MadePieces = Pieces<std::byte>;
using TakenPieces = Pieces<const std::byte>;

template <class Levels, bool Reads>
constexpr bool items_move_in_pieces() {
  using Inner = typename Levels::Inner;
  if constexpr (Inner::is_plain) {
    return true;
  } else if constexpr (Inner::rank == 0) {
    return Reads ? Inner::Each::gets_anywhere : Inner::Each::puts_anywhere;
  } else {
    return is_vector<typename Levels::Item> && !std::is_same_v<typename Inner::Item, bool> &&
           items_move_in_pieces<Inner, Reads>();
  }
}

template <class Levels, class T, bool Reads>
constexpr bool moves_in_pieces() {
  if constexpr (!internal::kFavoursSpeed || Levels::rank == 0 || Levels::is_dense || (Levels::is_bool_row && !Reads)) {
    return false;
  } else if constexpr (Levels::is_strided || BitIterator<LevelIterator<T>>) {
    return Levels::Inner::rank == 0;
  } else {
    return std::contiguous_iterator<LevelIterator<T>> && items_move_in_pieces<Levels, Reads>();
  }
}

/// The bytes of its elements. It is regular, and no container in it is empty.
template <class Levels, class T>
std::size_t size_as_elements(const T& value) {
  if constexpr (Levels::is_plain) {
    return sizeof(T);
  } else if constexpr (Levels::rank == 0) {
    return Levels::Each::size;
  } else {
    return value.size() * size_as_elements<typename Levels::Inner>(value[0]);
  }
}

/// `Inner` describes one of the items.
template <class Inner, class Item, class Byte>
void move_piece(Item* items, std::size_t offset, std::span<Byte> bytes) {
  constexpr bool kReads = std::is_const_v<Byte>;
  if constexpr (Inner::is_plain && kReads) {
    std::memcpy(reinterpret_cast<std::byte*>(items) + offset, bytes.data(), bytes.size());
  } else if constexpr (Inner::is_plain) {
    std::memcpy(bytes.data(), reinterpret_cast<const std::byte*>(items) + offset, bytes.size());
  } else if constexpr (std::is_same_v<Item, bool> && sizeof(bool) == 1 && kReads) {
    normalize_bools(bytes, items + offset);
  } else if constexpr (Inner::rank == 0) {
    [[maybe_unused]] std::conditional_t<kReads, int, Staging> staging{};
    items += offset / Inner::Each::size;
    for (Byte *at = bytes.data(), *const end = at + bytes.size(); at != end; ++items) {
      if constexpr (kReads) {
        Inner::get(*items, at);
      } else {
        Inner::put(*items, at, staging);
      }
    }
  } else {
    const std::size_t each = size_as_elements<Inner>(*items);
    for (items += offset / each, offset %= each; !bytes.empty(); ++items, offset = 0) {
      const std::size_t size = bytes.size() < each - offset ? bytes.size() : each - offset;
      move_piece<typename Inner::Inner>(items->data(), offset, bytes.first(size));
      bytes = bytes.subspan(size);
    }
  }
}

/// Calls `use(const Pieces<Byte>&)` for a value of this shape.
template <class Levels, class Byte, class T>
auto with_pieces(T& value, const Shape& shape, auto use) {
  const auto first = Levels::Own::begin(value);
  const auto move = [&first](std::size_t offset, std::span<Byte> bytes) {
    if constexpr (Levels::is_strided) {
      first.move_piece(offset, bytes);
    } else if constexpr (!BitIterator<LevelIterator<T>>) {
      move_piece<typename Levels::Inner>(std::to_address(first), offset, bytes);
    } else if constexpr (std::is_const_v<Byte>) {
      pack_bools(bytes, first._M_p, first._M_offset + offset);
    } else {
      unpack_bools(first._M_p, first._M_offset + offset, bytes);
    }
  };
  Pieces<Byte> pieces{static_cast<std::size_t>(shape.element_count()) * Levels::Each::size, move};
  if constexpr (Levels::is_strided) pieces.stripe = first.stripe();
  if constexpr (Levels::is_bool_row) pieces.in_place = reinterpret_cast<std::byte*>(std::to_address(first));
  return use(pieces);
}

}  // namespace slab5::detail
