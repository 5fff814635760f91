#include "diff/element_comparison.hpp"

#include <algorithm>
#include <cmath>

#include "values/native_type.hpp"

namespace slab5::tool {

bool are_comparable(const Datatype& left, const Datatype& right) {
  if (left.type_class() != right.type_class()) return false;
  switch (left.type_class()) {
    case TypeClass::integer: return left.is_signed() == right.is_signed();
    case TypeClass::floating_point:
    case TypeClass::bitfield:
    case TypeClass::reference: return true;
    case TypeClass::string: return left.is_variable_string() == right.is_variable_string();
    case TypeClass::time:
    case TypeClass::opaque: return left.size() == right.size();
    case TypeClass::compound:
      if (left.members().empty() && left.size() != right.size()) return false;
      return std::equal(left.members().begin(), left.members().end(), right.members().begin(), right.members().end(),
                        [](const Member& one, const Member& other) { return are_comparable(one.type, other.type); });
    default: return left.array_shape() == right.array_shape() && are_comparable(left.base(), right.base());
  }
}

std::string ReferencePaths::of(const Object& holder, const Reference& reference) {
  const std::string address = reference.file + '#' + std::to_string(reference.address.value);
  if (!reference.file.empty()) return address;
  const File file = holder.file();
  const auto [walk, is_new] = walks_.try_emplace(file.name());
  if (is_new) walk->second.run(file);
  return walk->second.path_of(reference.address).value_or(address);
}

template <class Float>
bool ElementComparison::exceeds_tolerance(Float distance, Float base) const {
  if (tolerance_.absolute && distance <= *tolerance_.absolute) return false;
  return !(tolerance_.relative && distance / std::abs(base) <= *tolerance_.relative);
}

template <class Float>
bool ElementComparison::floats_differ(const std::byte* left, const std::byte* right) const {
  const auto one = load<Float>(left);
  const auto other = load<Float>(right);
  if (one == other || (std::isnan(one) && std::isnan(other))) return false;
  return exceeds_tolerance(std::abs(one - other), one);
}

bool ElementComparison::integers_differ(const Datatype& type, const std::byte* left, const std::byte* right) const {
  const bool is_signed = type.is_signed();
  const std::int64_t one = load_integer(left, type.size(), is_signed);
  const std::int64_t other = load_integer(right, type.size(), is_signed);
  if (one == other) return false;
  // Unsigned arithmetic gives the exact distance, which a double may not.
  const auto one_bits = static_cast<std::uint64_t>(one);
  const auto other_bits = static_cast<std::uint64_t>(other);
  const bool is_lower = is_signed ? one < other : one_bits < other_bits;
  return exceeds_tolerance(static_cast<double>(is_lower ? other_bits - one_bits : one_bits - other_bits),
                           is_signed ? static_cast<double>(one) : static_cast<double>(one_bits));
}

bool ElementComparison::references_differ(const Reference* left, const Reference* right) const {
  if (left == nullptr || right == nullptr) return left != right;
  if (left->kind != right->kind || left->selection != right->selection || left->attribute != right->attribute)
    return true;
  if (left_.paths.of(left_.holder, *left) != right_.paths.of(right_.holder, *right)) return true;
  if (left->kind == Reference::Kind::object && left->file.empty()) referenced_.emplace(left->address, right->address);
  return false;
}

bool ElementComparison::members_differ(const Types& types, const std::byte* left, const std::byte* right) const {
  const std::span<const Member> members = types.left.members();
  for (std::size_t i = 0; i < members.size(); ++i) {
    const Types member{types.stored.members()[i].type, members[i].type, types.right.members()[i].type};
    if (differ(member, left + members[i].offset, right + members[i].offset)) return true;
  }
  return false;
}

bool ElementComparison::items_differ(const Types& types, const std::byte* left, const std::byte* right) const {
  const std::span<const std::byte> ones = load_items(types.left, left);
  const std::span<const std::byte> others = load_items(types.right, right);
  if (ones.size() != others.size()) return true;
  const Types item{types.stored.base(), types.left.base(), types.right.base()};
  for (std::size_t at = 0; at < ones.size(); at += item.left.size()) {
    if (differ(item, &ones[at], &others[at])) return true;
  }
  return false;
}

bool ElementComparison::differ(const Types& types, const std::byte* left, const std::byte* right) const {
  const std::uint32_t size = types.left.size();
  switch (types.stored.type_class()) {
    case TypeClass::integer: return integers_differ(types.left, left, right);
    case TypeClass::floating_point:
      if (size == sizeof(float)) return floats_differ<float>(left, right);
      return size == sizeof(double) ? floats_differ<double>(left, right) : floats_differ<long double>(left, right);
    case TypeClass::string:
      return without_padding(load_string(types.left, left), types.left) !=
             without_padding(load_string(types.right, right), types.right);
    case TypeClass::reference: return references_differ(load_reference(left), load_reference(right));
    case TypeClass::compound: return members_differ(types, left, right);
    case TypeClass::array:
    case TypeClass::sequence:
    case TypeClass::complex: return items_differ(types, left, right);
    default: return std::memcmp(left, right, size) != 0;
  }
}

}  // namespace slab5::tool
