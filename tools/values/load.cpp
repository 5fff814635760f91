#include "values/load.hpp"

namespace slab5::tool {

long double load_float(const std::byte* bytes, std::uint32_t size) {
  if (size == sizeof(float)) return load<float>(bytes);
  return size == sizeof(double) ? load<double>(bytes) : load<long double>(bytes);
}

std::string_view load_string(const Datatype& type, const std::byte* bytes) {
  const bool is_variable = type.is_variable_string();
  const VariableValue value = is_variable ? load<VariableValue>(bytes) : VariableValue{bytes, type.size()};
  const std::string_view text(static_cast<const char*>(value.data), value.size);
  return is_variable || type.padding() == StringPadding::null_terminated ? text.substr(0, text.find('\0')) : text;
}

std::string_view without_padding(std::string_view value, const Datatype& type) {
  const bool has_spaces = !type.is_variable_string() && type.padding() == StringPadding::space_padded;
  return value.substr(0, value.find_last_not_of(has_spaces ? ' ' : '\0') + 1);
}

bool is_boolean(const Datatype& type) {
  const auto names = type.enumerators();
  const auto has = [&](const Enumerator& wanted) { return names[0] == wanted || names[1] == wanted; };
  return type.size() == 1 && names.size() == 2 && has({"FALSE", 0}) && has({"TRUE", 1});
}

std::span<const std::byte> load_items(const Datatype& type, const std::byte* bytes) {
  if (type.type_class() != TypeClass::sequence) return {bytes, type.size()};
  const auto value = load<VariableValue>(bytes);
  return {static_cast<const std::byte*>(value.data), value.size * type.base().size()};
}

}  // namespace slab5::tool
