#include "format/base/failure.hpp"

#include <array>
#include <charconv>

namespace slab5::internal {
namespace {

void append_number(std::string& text, std::uint64_t number) {
  std::array<char, 20> digits{};
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
}

}  // namespace

void Piece::append_to(std::string& text) const {
  switch (kind_) {
    case Kind::c_string: text += static_cast<const char*>(pointer_); return;
    case Kind::text:
      text += std::string_view(static_cast<const char*>(pointer_), static_cast<std::size_t>(number_));
      return;
    case Kind::shape: text += to_string(*static_cast<const Shape*>(pointer_)); return;
    case Kind::signed_number:
    case Kind::number:
      const bool negative = kind_ == Kind::signed_number && static_cast<std::int64_t>(number_) < 0;
      if (negative) text += '-';
      append_number(text, negative ? 0 - number_ : number_);
  }
}

std::string join(Pieces pieces) {
  std::string text;
  for (const Piece& piece : pieces) piece.append_to(text);
  return text;
}

Error fail(ErrorCode code, Pieces pieces) { return {code, join(pieces)}; }

Error damaged(Structure kind, Address address, Pieces pieces) {
  if (!address.defined()) return fail(ErrorCode::damaged, {"damaged ", kind, ": ", join(pieces)});
  return fail(ErrorCode::damaged, {"damaged ", kind, " at address ", address, ": ", join(pieces)});
}

}  // namespace slab5::internal
