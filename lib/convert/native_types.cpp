// The datatypes of C++ types that take more than a constant to describe.
#include <algorithm>
#include <array>
#include <slab5/detail/element.hpp>

#include "format/base/failure.hpp"
#include "format/value/type_node.hpp"

namespace slab5::detail {

Datatype boolean_type() {
  static constexpr std::array<NamedValue, 2> kValues{{{"FALSE", 0}, {"TRUE", 1}}};
  static const Datatype kBoolean = immortal(enum_type(*Datatype::signed_integer({1, ByteOrder::little}), kValues));
  return kBoolean;
}

Result<Datatype> complex_type(const Datatype& part) { return Datatype::compound({{"r", part}, {"i", part}}); }

Result<Datatype> enum_type(const Datatype& base, std::span<const NamedValue> values) {
  std::vector<Enumerator> enumerators(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) enumerators[i] = {values[i].name, values[i].value};
  return Datatype::enumeration(base, std::move(enumerators));
}

Result<Datatype> character_array_type(std::uint32_t size) {
  SLAB5_TRY_BIND(Datatype && type, Datatype::fixed_string(size, StringPadding::null_terminated));
  // The node is new, so nobody shares it yet. A file's own types go without the mark, and are copied byte for byte.
  const_cast<internal::TypeNode&>(internal::TypeNode::of(type)).has_gaps = true;
  return type;
}

Result<Datatype> array_type(const Datatype& item, std::size_t length) {
  Shape shape{length};
  for (const std::uint64_t inner : item.array_shape()) shape.push_back(inner);
  return Datatype::array(shape.rank() > 1 ? item.base() : item, shape);
}

Result<Datatype> tuple_type(std::span<const Datatype> members, bool is_pair) {
  std::vector<Member> named(members.size());
  for (std::size_t i = 0; i < named.size(); ++i) {
    named[i] = {!is_pair ? internal::join({"f", i}) : i == 0 ? "first" : "second", members[i]};
  }
  return Datatype::compound(std::move(named));
}

Result<Datatype> checked_stored_type(Result<Datatype> type, std::size_t size) {
  if (!type || (type->size() == size && !type->has_variable_parts() && !type->has_references())) return type;
  return internal::fail(ErrorCode::invalid_argument, {*type, " does not describe ", size, " plain bytes"});
}

Result<Datatype> time_type(const Datatype& count, std::int64_t numerator, std::int64_t denominator, bool is_date) {
  struct Unit {
    std::int64_t numerator;
    std::int64_t denominator;
    const char* name;
  };
  static constexpr std::array<Unit, 10> kNumpyUnits{{{604'800, 1, "W"},
                                                     {86'400, 1, "D"},
                                                     {3'600, 1, "h"},
                                                     {60, 1, "m"},
                                                     {1, 1, "s"},
                                                     {1, 1'000, "ms"},
                                                     {1, 1'000'000, "us"},
                                                     {1, 1'000'000'000, "ns"},
                                                     {1, 1'000'000'000'000, "ps"},
                                                     {1, 1'000'000'000'000'000, "fs"}}};
  const auto* const unit = std::find_if(kNumpyUnits.begin(), kNumpyUnits.end(), [&](const Unit& known) {
    return known.numerator == numerator && known.denominator == denominator;
  });
  const bool is_known = unit != kNumpyUnits.end();
  if (is_known && count.type_class() == TypeClass::integer && count.is_signed() && count.size() == 8) {
    return Datatype::opaque(8, internal::join({"NUMPY:<", is_date ? "M" : "m", "8[", unit->name, "]"}));
  }
  if (count.type_class() == TypeClass::floating_point && numerator == denominator) return count;
  const std::string name = is_known ? unit->name : internal::join({numerator, "/", denominator, " s"});
  return Datatype::compound({{is_date ? name + " since 1970" : name, count}});
}

}  // namespace slab5::detail
