#include "diff/element_comparison.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <slab5/slab5.hpp>
#include <type_traits>

#include "diff/types.hpp"
#include "values/load.hpp"

namespace slab5::tool {
namespace {

/// The largest distance from `number` that is no difference. It is finite, so that nothing is near an infinity.
template <class Real>
Real allowed_distance(Real number, Tolerance tolerance) {
  return std::min(std::max<Real>(tolerance.absolute, tolerance.relative * std::abs(number)),
                  std::numeric_limits<Real>::max());
}

template <class Number>
bool numbers_differ(Number one, Number other, Tolerance tolerance) {
  if (one == other) return false;
  using Real = std::common_type_t<Number, double>;
  const Real allowed = allowed_distance(static_cast<Real>(one), tolerance);
  if constexpr (std::is_integral_v<Number>) {
    // The distance stays an integer, since a double would round it.
    constexpr double kPastIntegers = 0x1p64;
    const std::uint64_t distance =
        static_cast<std::uint64_t>(std::max(one, other)) - static_cast<std::uint64_t>(std::min(one, other));
    return allowed < kPastIntegers && distance > static_cast<std::uint64_t>(allowed);
  } else {
    if (std::isnan(one) || std::isnan(other)) return std::isnan(one) != std::isnan(other);
    return std::abs(static_cast<Real>(one) - static_cast<Real>(other)) > allowed;
  }
}

/// The nearest long double, or an infinity.
long double rounded(const Datatype& type, std::span<const std::byte> number) {
  long double value = 0;
  const Elements target{Datatype::of<long double>(), std::as_writable_bytes(std::span(&value, 1))};
  return Value(type, number).read_elements(target, Overflow::clip) ? value
                                                                   : std::numeric_limits<long double>::infinity();
}

/// Whether all bits of a wide float but its sign are 0.
bool is_wide_zero(std::span<const std::byte> number) {
  return (number.back() << 1U) == std::byte{0} &&
         std::all_of(number.begin(), number.end() - 1, [](std::byte byte) { return byte == std::byte{0}; });
}

/// Without a tolerance the bits decide. One is applied to rounded values, so it must hold by more than the rounding.
bool wide_numbers_differ(const Datatype& type, std::span<const std::byte> left, std::span<const std::byte> right,
                         Tolerance tolerance) {
  if (std::equal(left.begin(), left.end(), right.begin())) return false;
  if (type.type_class() == TypeClass::floating_point && is_wide_zero(left) && is_wide_zero(right)) return false;
  const long double one = rounded(type, left);
  const long double other = rounded(type, right);
  if (std::isnan(one) && std::isnan(other)) return false;
  using Limits = std::numeric_limits<long double>;
  const long double rounding = (std::abs(one) + std::abs(other)) * Limits::epsilon() + Limits::min();
  return !(std::abs(one - other) + rounding <= allowed_distance(one, tolerance));
}

/// Nothing for a null string. Unlike load_string(), it keeps what follows a null within a variable-length one.
std::optional<std::string_view> compared_string(const Datatype& type, const std::byte* element) {
  if (!type.is_variable_string()) return without_padding(load_string(type, element), type);
  const auto value = load<VariableValue>(element);
  if (value.data == nullptr) return std::nullopt;
  return std::string_view(static_cast<const char*>(value.data), value.size);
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

}  // namespace

bool ElementComparison::references_differ(const Reference* left, const Reference* right) const {
  if (left == nullptr || right == nullptr) return left != right;
  if (!left->file.empty() || !right->file.empty()) return *left != *right;
  if (left->kind != right->kind || left->selection != right->selection || left->attribute != right->attribute ||
      left_.paths.find(left_.holder, left->address) != right_.paths.find(right_.holder, right->address)) {
    return true;
  }
  referenced_.insert({left->address.value, right->address.value, left->attribute});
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
  if (types.stored.type_class() == TypeClass::floating_point && !is_wide(types.left)) {
    return number_counter<float, double, long double>(size)(left, right, tolerance_);
  }
  if (types.stored.type_class() == TypeClass::integer && !is_wide(types.left)) {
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
    case TypeClass::integer:
    case TypeClass::floating_point:
      return wide_numbers_differ(types.left, {left, types.left.size()}, {right, types.left.size()}, tolerance_);
    case TypeClass::string: return compared_string(types.left, left) != compared_string(types.right, right);
    case TypeClass::reference: return references_differ(load_reference(left), load_reference(right));
    case TypeClass::compound: return members_differ(types, left, right);
    case TypeClass::array:
    case TypeClass::sequence:
    case TypeClass::complex: return items_differ(types, left, right);
    default: return std::memcmp(left, right, types.left.size()) != 0;
  }
}

}  // namespace slab5::tool
