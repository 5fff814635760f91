#include "index/json_text.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "values/load.hpp"
#include "values/native_type.hpp"

namespace slab5::tool {
namespace {

std::string quoted_with(std::string_view text, nlohmann::json::error_handler_t on_bad_bytes) {
  return nlohmann::json(text).dump(/*indent=*/-1, ' ', /*ensure_ascii=*/true, on_bad_bytes);
}

std::string element_text(const Datatype& type, const std::byte* element);

std::string nested_text(const Datatype& type, std::span<const std::uint64_t> shape, std::span<const std::byte> bytes) {
  if (shape.empty()) return element_text(type, bytes.data());
  std::vector<std::string> items;
  const auto step = static_cast<std::size_t>(bytes.empty() ? 0 : bytes.size() / shape[0]);
  for (; !bytes.empty(); bytes = bytes.subspan(step))
    items.push_back(nested_text(type, shape.subspan(1), bytes.first(step)));
  return json_list(items);
}

/// `type` is a native_type().
std::string element_text(const Datatype& type, const std::byte* element) {
  switch (type.type_class()) {
    case TypeClass::integer:
    case TypeClass::bitfield:
      return type.is_signed() ? std::to_string(load_signed(element, type.size()))
                              : std::to_string(load_unsigned(element, type.size()));
    case TypeClass::floating_point: return json_number(static_cast<double>(load_float(element, type.size())));
    case TypeClass::string: return json_quoted(without_padding(load_string(type, element), type));
    case TypeClass::compound: {
      std::vector<std::string> members;
      for (const Member& member : type.members()) {
        members.push_back(json_member(member.name, element_text(member.type, element + member.offset)));
      }
      return json_list(members, "{}");
    }
    case TypeClass::array: return nested_text(type.base(), type.array_shape(), load_items(type, element));
    case TypeClass::sequence:
    case TypeClass::complex: {
      const std::span<const std::byte> items = load_items(type, element);
      return nested_text(type.base(), Shape{items.size() / type.base().size()}, items);
    }
    case TypeClass::reference: return "null";
    default: return json_quoted(base64_of({element, type.size()}));
  }
}

}  // namespace

std::string json_quoted(std::string_view text) { return quoted_with(text, nlohmann::json::error_handler_t::replace); }

bool is_utf8(std::string_view text) {
  const auto is_ascii = [](char character) { return static_cast<unsigned char>(character) < 0x80; };
  return std::all_of(text.begin(), text.end(), is_ascii) ||
         json_quoted(text) == quoted_with(text, nlohmann::json::error_handler_t::ignore);
}

std::string base64_of(std::span<const std::byte> bytes) {
  constexpr std::string_view kLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t first = 0; first < bytes.size(); first += 3) {
    const std::size_t count = std::min<std::size_t>(bytes.size() - first, 3);
    unsigned bits = 0;
    for (std::size_t at = 0; at < count; ++at) bits |= std::to_integer<unsigned>(bytes[first + at]) << (16 - 8 * at);
    for (std::size_t at = 0; at < 4; ++at) text += at <= count ? kLetters[bits >> (18 - 6 * at) & 63U] : '=';
  }
  return text;
}

std::string json_list(const std::vector<std::string>& items, std::string_view brackets) {
  std::string text(1, brackets[0]);
  for (const std::string& item : items) text.append(text.size() > 1 ? "," : "").append(item);
  return text += brackets[1];
}

std::string json_list(const Shape& numbers) {
  std::vector<std::string> items;
  for (const std::uint64_t number : numbers) items.push_back(std::to_string(number));
  return json_list(items);
}

std::string json_member(std::string_view name, std::string_view json) {
  return json_quoted(name).append(":").append(json);
}

std::string json_number(double value) {
  if (std::isfinite(value)) return nlohmann::json(value).dump();
  if (std::isnan(value)) return "NaN";
  return value > 0 ? "Infinity" : "-Infinity";
}

bool is_bool_type(const Datatype& type) {
  const std::span<const Enumerator> names = type.enumerators();
  return type.size() == 1 && names.size() == 2 && names[0] == Enumerator{"FALSE", 0} &&
         names[1] == Enumerator{"TRUE", 1};
}

Result<std::string> attribute_json(const Attribute& attribute) {
  const Dataspace& space = attribute.dataspace();
  if (space.is_null) return std::string(attribute.datatype().type_class() == TypeClass::string ? "\"\"" : "[]");
  SLAB5_TRY_ASSIGN(const Datatype type, native_type(attribute.datatype()));
  std::vector<std::byte> bytes(static_cast<std::size_t>(space.element_count() * type.size()));
  Arena arena;
  SLAB5_TRY(attribute.read_elements({type, bytes, &arena}, Overflow::clip));
  if (space.element_count() != 1) return nested_text(type, space.shape, bytes);
  if (is_bool_type(attribute.datatype())) return std::string(bytes[0] != std::byte{0} ? "true" : "false");
  return element_text(type, bytes.data());
}

}  // namespace slab5::tool
