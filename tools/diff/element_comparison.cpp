#include "diff/element_comparison.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "frame/names.hpp"
#include "values/load.hpp"

namespace slab5::tool {
namespace {

template <class Number>
bool numbers_differ(Number one, Number other, Tolerance tolerance) {
  using Real = std::common_type_t<Number, double>;
  Real distance = 0;
  bool is_equal = one == other;
  if constexpr (std::is_integral_v<Number>) {
    // Unsigned arithmetic gives the exact distance, which a double may not.
    distance = static_cast<Real>(static_cast<std::uint64_t>(std::max(one, other)) -
                                 static_cast<std::uint64_t>(std::min(one, other)));
  } else {
    distance = std::abs(one - other);
    is_equal |= std::isnan(one) && std::isnan(other);
  }
  // Nothing is near an infinity or a NaN.
  const auto is_within = [&](Real bound) { return distance <= std::min(bound, std::numeric_limits<Real>::max()); };
  if (is_within(tolerance.absolute) || is_equal) return false;
  const Real magnitude = std::abs(static_cast<Real>(one));
  if (is_within(tolerance.relative * magnitude)) return false;
  return !(magnitude < tolerance.negligible && std::abs(static_cast<Real>(other)) < tolerance.negligible);
}

template <class Number>
std::uint64_t count_numbers(std::span<const std::byte> left, std::span<const std::byte> right, Tolerance tolerance) {
  if (tolerance.ignores_epsilon) {
    const auto epsilon = static_cast<double>(std::numeric_limits<Number>::epsilon());
    tolerance.absolute = std::max(tolerance.absolute, std::nextafter(epsilon, 0.0));
  }
  std::uint64_t count = 0;
  for (std::size_t at = 0; at < left.size(); at += sizeof(Number)) {
    count += numbers_differ(load<Number>(left.data() + at), load<Number>(right.data() + at), tolerance);
  }
  return count;
}

/// The count_numbers() for the first of the types that has this size.
template <class Number, class... Wider>
auto* number_counter(std::uint32_t size) {
  if constexpr (sizeof...(Wider) != 0) {
    if (size != sizeof(Number)) return number_counter<Wider...>(size);
  }
  return &count_numbers<Number>;
}

TypeMatch comparable_if(bool condition) { return condition ? TypeMatch::comparable : TypeMatch::not_comparable; }

TypeMatch match_members(const Datatype& left, const Datatype& right) {
  if (left.members().size() != right.members().size()) return TypeMatch::not_comparable;
  TypeMatch match = comparable_if(!left.members().empty() || left.size() == right.size());
  for (std::size_t i = 0; i < left.members().size(); ++i) {
    match = std::max(match, match_types(left.members()[i].type, right.members()[i].type));
  }
  return match;
}

}  // namespace

TypeMatch match_types(const Datatype& left, const Datatype& right) {
  if (left.type_class() != right.type_class()) return TypeMatch::not_comparable;
  switch (left.type_class()) {
    case TypeClass::integer: return comparable_if(left.is_signed() == right.is_signed());
    case TypeClass::floating_point:
    case TypeClass::bitfield:
    case TypeClass::reference: return TypeMatch::comparable;
    case TypeClass::string: return comparable_if(left.is_variable_string() == right.is_variable_string());
    case TypeClass::time:
    case TypeClass::opaque: return left.size() == right.size() ? TypeMatch::comparable : TypeMatch::different;
    case TypeClass::compound: return match_members(left, right);
    default:
      return left.array_shape() == right.array_shape() ? match_types(left.base(), right.base()) : TypeMatch::different;
  }
}

std::string ReferencePaths::of(const Object& holder, const Reference& reference) {
  const std::string address = reference.file + address_name(reference.address);
  if (!reference.file.empty()) return address;
  const File file = holder.file();
  const auto [walk, is_new] = walks_.try_emplace(file.name());
  if (is_new) walk->second.run(file);
  return walk->second.path_of(reference.address).value_or(address);
}

bool ElementComparison::references_differ(const Reference* left, const Reference* right) const {
  if (left == nullptr || right == nullptr) return left != right;
  if (left->kind != right->kind || left->selection != right->selection || left->attribute != right->attribute) {
    return true;
  }
  if (left_.paths.of(left_.holder, *left) != right_.paths.of(right_.holder, *right)) return true;
  if (left->kind == Reference::Kind::object && left->file.empty()) referenced_.emplace(left->address, right->address);
  return false;
}

bool ElementComparison::members_differ(const Types& types, const std::byte* left, const std::byte* right) const {
  const std::span<const Member> members = types.left.members();
  for (std::size_t i = 0; i < members.size(); ++i) {
    const Types member{types.stored.members()[i].type, members[i].type, types.right.members()[i].type};
    const std::size_t size = member.left.size();
    if (count(member, {left + members[i].offset, size}, {right + members[i].offset, size}) != 0) return true;
  }
  return false;
}

bool ElementComparison::items_differ(const Types& types, const std::byte* left, const std::byte* right) const {
  const std::span<const std::byte> ones = load_items(types.left, left);
  const std::span<const std::byte> others = load_items(types.right, right);
  return ones.size() != others.size() ||
         count({types.stored.base(), types.left.base(), types.right.base()}, ones, others) != 0;
}

std::uint64_t ElementComparison::count(const Types& types, std::span<const std::byte> left,
                                       std::span<const std::byte> right) const {
  const std::uint32_t size = types.left.size();
  if (types.stored.type_class() == TypeClass::floating_point) {
    return number_counter<float, double, long double>(size)(left, right, tolerance_);
  }
  if (types.stored.type_class() == TypeClass::integer) {
    auto* const counter = types.left.is_signed()
                              ? number_counter<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(size)
                              : number_counter<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(size);
    return counter(left, right, tolerance_);
  }
  std::uint64_t found = 0;
  for (std::size_t at = 0; at < left.size(); at += size) found += differ(types, &left[at], &right[at]) ? 1 : 0;
  return found;
}

bool ElementComparison::differ(const Types& types, const std::byte* left, const std::byte* right) const {
  switch (types.stored.type_class()) {
    case TypeClass::string:
      return without_padding(load_string(types.left, left), types.left) !=
             without_padding(load_string(types.right, right), types.right);
    case TypeClass::reference: return references_differ(load_reference(left), load_reference(right));
    case TypeClass::compound: return members_differ(types, left, right);
    case TypeClass::array:
    case TypeClass::sequence:
    case TypeClass::complex: return items_differ(types, left, right);
    default: return std::memcmp(left, right, types.left.size()) != 0;
  }
}

}  // namespace slab5::tool
