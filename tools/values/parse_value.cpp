#include "values/parse_value.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>
#include <slab5/convert.hpp>
#include <slab5/slab5.hpp>

#include "frame/text.hpp"
#include "values/load.hpp"
#include "values/numpy_time.hpp"

namespace slab5::tool {
namespace {

using Json = nlohmann::json;

Json parse_json_or_string(std::string_view text) {
  // No value has more axes and members within each other, and the walks below recurse.
  constexpr int kDeepest = 128;
  bool is_too_deep = false;
  const auto watch = [&](int depth, Json::parse_event_t, Json&) {
    return !(is_too_deep = is_too_deep || depth > kDeepest);
  };
  Json value = Json::parse(text, watch, /*allow_exceptions=*/false);
  return value.is_discarded() || is_too_deep ? Json(text) : value;
}

Datatype boolean_type() { return *Datatype::enumeration(Datatype::of<std::int8_t>(), {{"FALSE", 0}, {"TRUE", 1}}); }

/// How many levels of JSON arrays one element takes.
std::size_t own_depth(const Datatype& type) {
  if (NumpyTime::of(type)) return 0;
  switch (type.type_class()) {
    case TypeClass::array: return type.array_shape().rank() + own_depth(type.base());
    case TypeClass::sequence: return 1 + own_depth(type.base());
    case TypeClass::complex:
    case TypeClass::opaque:
    case TypeClass::time: return 1;
    default: return 0;
  }
}

Error misfit(const Json& value, const std::string& wanted) {
  const std::string text = value.dump(/*indent=*/-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
  return {ErrorCode::wrong_type, shortened(text, 60) + " is not " + wanted};
}

/// Appends the items of nested arrays that have exactly `shape`.
Result<void> flatten(const Json& value, std::span<const std::uint64_t> shape, std::vector<const Json*>& items) {
  if (shape.empty()) {
    items.push_back(&value);
    return {};
  }
  if (!value.is_array() || value.size() != shape[0]) return misfit(value, "a list of " + counted(shape[0], "value"));
  for (const Json& item : value) SLAB5_TRY(flatten(item, shape.subspan(1), items));
  return {};
}

class ValueEncoder {
 public:
  ValueEncoder(const File& file, Arena& arena) : file_(file), arena_(arena) {}

  Result<void> encode_all(const Json& value, const Shape& shape, const Datatype& type, std::byte* target) {
    std::vector<const Json*> items;
    SLAB5_TRY(flatten(value, shape, items));
    for (std::size_t i = 0; i < items.size(); ++i) SLAB5_TRY(encode(*items[i], type, target + i * type.size()));
    return {};
  }

 private:
  template <class T>
  static Result<void> convert(const T& value, const Datatype& from, const Datatype& type, std::byte* target) {
    return convert_elements({from, std::as_bytes(std::span(&value, 1))}, {type, {target, type.size()}});
  }

  Result<void> encode(const Json& value, const Datatype& type, std::byte* target) {
    if (const std::optional<NumpyTime> time = NumpyTime::of(type)) return encode_time(value, *time, target);
    switch (type.type_class()) {
      case TypeClass::integer:
      case TypeClass::floating_point: return encode_number(value, type, target);
      case TypeClass::bitfield: return encode_number(value, *Datatype::unsigned_integer(type.bits()), target);
      case TypeClass::enumeration: return encode_enumeration(value, type, target);
      case TypeClass::string: return encode_string(value, type, target);
      case TypeClass::compound: return encode_compound(value, type, target);
      case TypeClass::array: return encode_all(value, type.array_shape(), type.base(), target);
      case TypeClass::complex: return encode_all(value, {2}, type.base(), target);
      case TypeClass::sequence: return encode_sequence(value, type, target);
      case TypeClass::reference: return encode_reference(value, target);
      default: return encode_all(value, {type.size()}, Datatype(), target);
    }
  }

  static Result<void> encode_number(const Json& value, const Datatype& type, std::byte* target) {
    if (value.is_number_unsigned())
      return convert(value.get<std::uint64_t>(), Datatype::of<std::uint64_t>(), type, target);
    if (value.is_number_integer())
      return convert(value.get<std::int64_t>(), Datatype::of<std::int64_t>(), type, target);
    double number = value.is_number() ? value.get<double>() : 0;
    if (!value.is_number()) {
      // What JSON lacks: "nan", "-inf", ".5".
      const auto parsed = parse_as<double>(value.is_string() ? value.get<std::string>() : "");
      if (!parsed) return misfit(value, "a number");
      number = *parsed;
    }
    constexpr double kLargestExactInteger = 0x1p53;
    if (type.type_class() == TypeClass::integer && std::abs(number) >= kLargestExactInteger) {
      return misfit(value, "a whole number of at most 64 bits, written in full");
    }
    return convert(number, Datatype::of<double>(), type, target);
  }

  static Result<void> encode_time(const Json& value, const NumpyTime& time, std::byte* target) {
    if (time.parse(value.is_string() ? value.get<std::string>() : value.is_number() ? value.dump() : "", target))
      return {};
    const std::array<std::byte, sizeof(std::int64_t)> zero{};
    return misfit(value, "a time of " + time.descriptor() + ", such as " + time.text(zero.data()));
  }

  static Result<void> encode_enumeration(const Json& value, const Datatype& type, std::byte* target) {
    std::string names;
    for (const auto& [name, number] : type.enumerators()) {
      const Json as_number = type.base().is_signed() ? Json(number) : Json(static_cast<std::uint64_t>(number));
      if (value == name || value == as_number || (is_boolean(type) && value == Json(number != 0))) {
        return encode_number(as_number, type.base(), target);
      }
      names += (names.empty() ? "" : ", ") + name;
    }
    return misfit(value, "one of " + shortened(names, 200));
  }

  Result<void> encode_string(const Json& value, const Datatype& type, std::byte* target) {
    if (!value.is_string()) return misfit(value, "a string");
    const auto& text = value.get_ref<const std::string&>();
    SLAB5_TRY_ASSIGN(std::byte* const kept, arena_.allocate(text.size() + 1));
    std::memcpy(kept, text.c_str(), text.size() + 1);
    return convert(VariableValue{kept, text.size()}, Datatype::variable_string(type.charset()), type, target);
  }

  Result<void> encode_compound(const Json& value, const Datatype& type, std::byte* target) {
    const auto members = type.members();
    const auto is_given = [&](const Member& member) { return value.contains(member.name); };
    if (value.size() != members.size() || !std::all_of(members.begin(), members.end(), is_given)) {
      return misfit(value, "an object with the members of " + to_string(type));
    }
    for (const Member& member : members) SLAB5_TRY(encode(value[member.name], member.type, target + member.offset));
    return {};
  }

  Result<void> encode_sequence(const Json& value, const Datatype& type, std::byte* target) {
    if (!value.is_array()) return misfit(value, "a list");
    const std::size_t size = value.size() * type.base().size();
    SLAB5_TRY_ASSIGN(std::byte* const items, arena_.allocate(size + 1));
    std::memset(items, 0, size);
    const VariableValue sequence{items, value.size()};
    std::memcpy(target, &sequence, sizeof sequence);
    return encode_all(value, {value.size()}, type.base(), items);
  }

  Result<void> encode_reference(const Json& value, std::byte* target) {
    if (value.is_null()) return {};
    if (!value.is_string()) return misfit(value, "an object's path");
    SLAB5_TRY_ASSIGN(const Object object, file_.object(value.get<std::string>()));
    SLAB5_TRY_ASSIGN(const void* const reference, arena_.add(object.reference()));
    std::memcpy(target, &reference, sizeof reference);
    return {};
  }

  const File& file_;
  Arena& arena_;
};

void collect_leaves(const Json& value, std::vector<const Json*>& leaves) {
  if (!value.is_array()) return leaves.push_back(&value);
  for (const Json& item : value) collect_leaves(item, leaves);
}

}  // namespace

std::optional<Datatype> named_type(std::string_view name) {
  if (name == "string") return Datatype::variable_string();
  if (name == "bool") return boolean_type();
  for (const std::uint32_t size : {1, 2, 4, 8}) {
    const std::string bits = std::to_string(8 * size);
    if (name == "int" + bits) return *Datatype::signed_integer({.size = size});
    if (name == "uint" + bits) return *Datatype::unsigned_integer({.size = size});
    if (name == "float" + bits && size > 1) return *Datatype::ieee_float(size);
  }
  constexpr std::string_view kFixed = "string:";
  if (!name.starts_with(kFixed)) return std::nullopt;
  const std::uint16_t size = parse_as<std::uint16_t>(name.substr(kFixed.size())).value_or(0);
  if (size == 0) return std::nullopt;
  return *Datatype::fixed_string(size);
}

Datatype inferred_type(std::string_view text) {
  const Json value = parse_json_or_string(text);
  std::vector<const Json*> leaves;
  collect_leaves(value, leaves);
  const auto all = [&](bool (*test)(const Json*)) { return std::all_of(leaves.begin(), leaves.end(), test); };
  if (!all([](const Json* leaf) { return leaf->is_number(); })) {
    return all([](const Json* leaf) { return leaf->is_boolean(); }) ? boolean_type() : Datatype::variable_string();
  }
  if (leaves.empty() || !all([](const Json* leaf) { return leaf->is_number_integer(); })) {
    // A whole number of over 64 bits, such as a serial number, would lose digits as a float.
    const bool is_whole = value.is_number() && text.find_first_of(".eE") == std::string_view::npos;
    return is_whole ? Datatype::variable_string() : Datatype::of<double>();
  }
  const auto fits = [](const Json* leaf) { return !leaf->is_number_unsigned() || leaf->get<std::int64_t>() >= 0; };
  return all(fits) ? Datatype::of<std::int64_t>() : Datatype::of<std::uint64_t>();
}

Result<ParsedValue> parse_value(std::string_view text, const Datatype& type, bool is_verbatim, const File& file) {
  Json value = is_verbatim ? Json(text) : parse_json_or_string(text);
  if (type.type_class() == TypeClass::string) {
    std::vector<const Json*> leaves;
    collect_leaves(value, leaves);
    const auto is_string = [](const Json* leaf) { return leaf->is_string(); };
    if (!value.is_array() || std::none_of(leaves.begin(), leaves.end(), is_string)) value = text;
  }
  std::vector<std::uint64_t> lengths;
  for (const Json* level = &value; level->is_array(); level = &level->front()) {
    lengths.push_back(level->size());
    if (level->empty()) break;
  }
  lengths.resize(lengths.size() - std::min(lengths.size(), own_depth(type)));
  ParsedValue parsed{type, lengths};
  SLAB5_TRY(parsed.shape.check("value's shape"));
  // The shape comes from the first items alone, so it is held against the others before it sizes anything.
  std::vector<const Json*> items;
  SLAB5_TRY(flatten(value, parsed.shape, items));
  parsed.bytes.resize(items.size() * type.size());
  SLAB5_TRY(ValueEncoder(file, parsed.arena).encode_all(value, parsed.shape, type, parsed.bytes.data()));
  return parsed;
}

}  // namespace slab5::tool
