#include "index/json_text.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "values/element_json.hpp"

namespace slab5::tool {

bool is_utf8(std::string_view text) {
  const auto is_ascii = [](char character) { return static_cast<unsigned char>(character) < 0x80; };
  return std::all_of(text.begin(), text.end(), is_ascii) ||
         json_string(text) == nlohmann::json(text).dump(/*indent=*/-1, ' ', /*ensure_ascii=*/true,
                                                        nlohmann::json::error_handler_t::ignore);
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
  return json_string(name).append(":").append(json);
}

Result<std::string> attribute_json(const Object& owner, std::string_view name) {
  SLAB5_TRY_ASSIGN(const Source source, Source::of_attribute(owner, name));
  const Dataspace& space = source.space();
  if (space.is_null) return std::string(source.type().type_class() == TypeClass::string ? "\"\"" : "[]");
  return json_of(source, space.element_count() == 1 ? Shape() : space.shape, JsonStyle::zarr, {});
}

}  // namespace slab5::tool
