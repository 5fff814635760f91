// Builds errors from pieces of text and numbers, without a stream.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <slab5/result.hpp>
#include <slab5/shape.hpp>
#include <slab5/structure.hpp>
#include <string>
#include <string_view>

namespace slab5::internal {

/// Borrows what it will print.
class Piece {
 public:
  Piece(const char* text) : kind_(Kind::c_string), pointer_(text) {}
  Piece(std::string_view text) : kind_(Kind::text), pointer_(text.data()), number_(text.size()) {}
  Piece(const std::string& text) : Piece(std::string_view(text)) {}
  Piece(Structure kind) : Piece(to_string(kind)) {}
  Piece(const Shape& shape) : kind_(Kind::shape), pointer_(&shape) {}
  Piece(Address address) : Piece(address.value) {}
  template <std::integral Integer>
  Piece(Integer number)
      : kind_(std::is_signed_v<Integer> ? Kind::signed_number : Kind::number),
        number_(static_cast<std::uint64_t>(number)) {}

  void append_to(std::string& text) const;

 private:
  enum class Kind : std::uint8_t { c_string, text, shape, number, signed_number };

  Kind kind_;
  const void* pointer_ = nullptr;
  std::uint64_t number_ = 0;
};

using Pieces = std::initializer_list<Piece>;

std::string join(Pieces pieces);

/// fail(ErrorCode::not_found, {"no attribute \"", name, "\""})
[[gnu::cold]] Error fail(ErrorCode code, Pieces pieces);

/// "damaged local heap at address 680: ..."
[[gnu::cold]] Error damaged(Structure kind, Address address, Pieces pieces);

}  // namespace slab5::internal
