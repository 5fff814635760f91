#include <algorithm>
#include <slab5/shape.hpp>

#include "format/base/arithmetic.hpp"
#include "format/base/count.hpp"
#include "format/base/failure.hpp"

namespace slab5 {

std::uint64_t Shape::product() const noexcept {
  std::uint64_t count = 1;
  for (const std::uint64_t number : *this) count = internal::checked_multiply(count, number);
  return count;
}

Error Shape::flaw(const char* role) const {
  if (flaw_ == Flaw::negative) {
    return internal::fail(ErrorCode::invalid_argument, {"the ", role, " has a negative number"});
  }
  return internal::fail(ErrorCode::limit, {"the ", role, " has more than ", max_rank, " dimensions"});
}

Result<void> Shape::check_count(std::uint64_t count) const {
  SLAB5_TRY(check("shape"));
  if (count == element_count()) return {};
  return internal::fail(ErrorCode::invalid_argument,
                        {"the shape ", *this, " has ", internal::Count{element_count(), "element"}, ", not ", count});
}

bool Shape::operator==(const Shape& other) const noexcept {
  return flaw_ == other.flaw_ && std::equal(begin(), end(), other.begin(), other.end());
}

std::string to_string(const Shape& shape) {
  std::string text = "(";
  for (const std::uint64_t number : shape) {
    if (text.size() > 1) text += ',';
    (number == unlimited ? internal::PieceList("unlimited") : internal::PieceList(number)).append_to(text);
  }
  return text + ')';
}

}  // namespace slab5
