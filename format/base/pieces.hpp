// Builds text from strings and numbers, without a stream.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <slab5/structure.hpp>
#include <string>
#include <string_view>

namespace slab5::internal {

/// A braced list of strings, integers, addresses and whatever has a to_string(). It borrows them, and packs them so
/// that making one costs the caller a store for each.
class PieceList {
 public:
  template <class... Values>
  [[gnu::always_inline]] PieceList(const Values&... values) {
    pack(piece_of(values)...);
  }
  PieceList(const PieceList&) = delete;

  /// Of a string view it takes at most `longest` characters.
  void append_to(std::string& text, std::size_t longest = SIZE_MAX) const;

 private:
  enum class Kind : std::uint8_t { end, c_string, text, narrow_number, number, signed_number, printable };
  static constexpr unsigned kKindBits = 3;
  static constexpr std::size_t kCapacity = 15 * sizeof(void*);

  struct Printable {
    const void* value;
    void (*append)(const void* value, std::string& text);
  };

  template <class T>
  [[gnu::always_inline]] static auto piece_of(const T& value) {
    if constexpr (std::is_convertible_v<const T&, const char*>) {
      return static_cast<const char*>(value);
    } else if constexpr (std::is_convertible_v<const T&, std::string_view>) {
      return std::string_view(value);
    } else if constexpr (std::is_same_v<T, Address>) {
      return value.value;
    } else if constexpr (std::signed_integral<T>) {
      return std::int64_t{value};
    } else if constexpr (std::unsigned_integral<T>) {
      return std::conditional_t<sizeof(T) <= sizeof(std::uint32_t), std::uint32_t, std::uint64_t>{value};
    } else {
      return Printable{&value, &append_printable<T>};
    }
  }
  template <class T>
  static void append_printable(const void* value, std::string& text) {
    text += to_string(*static_cast<const T*>(value));
  }

  template <class Piece>
  static constexpr Kind kKindOf = std::is_same_v<Piece, const char*>        ? Kind::c_string
                                  : std::is_same_v<Piece, std::string_view> ? Kind::text
                                  : std::is_same_v<Piece, std::uint32_t>    ? Kind::narrow_number
                                  : std::is_same_v<Piece, std::uint64_t>    ? Kind::number
                                  : std::is_same_v<Piece, std::int64_t>     ? Kind::signed_number
                                                                            : Kind::printable;

  template <class... Piece>
  [[gnu::always_inline]] void pack(const Piece&... pieces) {
    constexpr std::size_t kSize = (0 + ... + sizeof(Piece));
    static_assert(sizeof...(Piece) * kKindBits <= 32 && kSize <= kCapacity, "too many pieces");
    [[maybe_unused]] unsigned shift = 0;
    [[maybe_unused]] std::byte* to = bytes_.data();
    ((kinds_ |= static_cast<std::uint32_t>(kKindOf<Piece>) << shift, shift += kKindBits), ...);
    ((std::memcpy(to, &pieces, sizeof(Piece)), to += sizeof(Piece)), ...);
  }

  /// The first piece's kind is in the lowest bits.
  std::uint32_t kinds_ = 0;
  std::array<std::byte, kCapacity> bytes_;
};

using Pieces = const PieceList&;

/// join({"chunk ", position})
std::string join(Pieces pieces);

}  // namespace slab5::internal
