#include "format/base/pieces.hpp"

#include <algorithm>

namespace slab5::internal {
namespace {

template <class Piece>
Piece next_piece(const std::byte*& from) {
  Piece piece;
  std::memcpy(&piece, from, sizeof piece);
  from += sizeof piece;
  return piece;
}

void append_number(std::string& text, std::uint64_t number) {
  std::array<char, 20> digits;
  std::size_t first = digits.size();
  do {
    digits[--first] = static_cast<char>('0' + number % 10);
    number /= 10;
  } while (number != 0);
  text.append(digits.data() + first, digits.size() - first);
}

void append_signed_number(std::string& text, std::int64_t number) {
  if (number < 0) text += "-";
  append_number(text, number < 0 ? 0 - static_cast<std::uint64_t>(number) : number);
}

}  // namespace

void PieceList::append_to(std::string& text, std::size_t longest) const {
  const std::byte* from = bytes_.data();
  for (std::uint32_t kinds = kinds_;; kinds >>= kKindBits) {
    switch (static_cast<Kind>(kinds % (1U << kKindBits))) {
      case Kind::end: return;
      case Kind::c_string: text += next_piece<const char*>(from); break;
      case Kind::text: {
        const auto piece = next_piece<std::string_view>(from);
        text.append(piece.data(), std::min(piece.size(), longest));
        break;
      }
      case Kind::narrow_number: append_number(text, next_piece<std::uint32_t>(from)); break;
      case Kind::number: append_number(text, next_piece<std::uint64_t>(from)); break;
      case Kind::signed_number: append_signed_number(text, next_piece<std::int64_t>(from)); break;
      case Kind::printable: const auto printable = next_piece<Printable>(from); printable.append(printable.value, text);
    }
  }
}

std::string join(Pieces pieces) {
  std::string text;
  pieces.append_to(text);
  return text;
}

}  // namespace slab5::internal
