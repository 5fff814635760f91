#include "values/element_json.hpp"

#include <cmath>

#include "frame/json.hpp"
#include "values/load.hpp"
#include "values/native_type.hpp"

namespace slab5::tool {
namespace {

std::string_view name_of_nonfinite(double value) {
  return std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity";
}

}  // namespace

void append_json_float(double value, std::string& text) {
  if (std::isfinite(value)) return append_float_literal(value, text);
  text.append(1, '"').append(name_of_nonfinite(value)).push_back('"');
}

Result<JsonFormat> JsonFormat::make(const Datatype& type, JsonStyle style, ReferenceNamer name_reference) {
  SLAB5_TRY_ASSIGN(const Datatype native, native_type(type));
  return JsonFormat(type, native, style, std::move(name_reference));
}

JsonFormat::Node JsonFormat::plan(const Datatype& stored, const Datatype& native) const {
  Node node{native};
  node.time = NumpyTime::of(stored);
  if (style_ != JsonStyle::zarr) {
    for (const auto& [name, value] : stored.enumerators()) node.names.emplace(value, json_string(name));
  }
  if (style_ != JsonStyle::summary && is_boolean(stored)) node.names = {{0, "false"}, {1, "true"}};
  for (std::size_t i = 0; i < stored.members().size(); ++i) {
    const Member& member = native.members()[i];
    Node& part = node.parts.emplace_back(plan(stored.members()[i].type, member.type));
    part.offset = member.offset;
    part.key = json_string(member.name) + ':';
  }
  switch (native.type_class()) {
    case TypeClass::array:
    case TypeClass::sequence:
    case TypeClass::complex: node.parts.push_back(plan(stored.base(), native.base())); break;
    case TypeClass::opaque:
    case TypeClass::time: node.parts.push_back({Datatype()}); break;  // The default type is one byte.
    default: break;
  }
  return node;
}

void JsonFormat::append(const Node& node, const std::byte* element, std::string& text) const {
  const Datatype& type = node.type;
  switch (type.type_class()) {
    case TypeClass::integer:
    case TypeClass::bitfield:
      if (!node.names.empty()) {
        const auto name = node.names.find(load_integer(element, type.size(), type.is_signed()));
        if (name != node.names.end()) return void(text += name->second);
      }
      return append_decimal(element, type.size(), type.is_signed(), text);
    case TypeClass::floating_point: return append_float(node, element, text);
    case TypeClass::string: return void(text += json_string(without_padding(load_string(type, element), type)));
    case TypeClass::reference: {
      const Reference* const reference = style_ == JsonStyle::zarr ? nullptr : load_reference(element);
      text += reference != nullptr ? json_string(name_reference_(*reference, type.reference_format())) : "null";
      return;
    }
    case TypeClass::compound:
      text += '{';
      for (const Node& member : node.parts) {
        if (&member != node.parts.data()) text += ',';
        append(member, element + member.offset, text += member.key);
      }
      return text.push_back('}');
    default: return node.time ? void(text += '"' + node.time->text(element) + '"') : append_items(node, element, text);
  }
}

void JsonFormat::append_float(const Node& node, const std::byte* element, std::string& text) const {
  const long double value = load_float(element, node.type.size());
  if (!std::isfinite(value) && style_ == JsonStyle::summary) return void(text += "null");
  if (!std::isfinite(value) && style_ == JsonStyle::zarr)
    return void(text += name_of_nonfinite(static_cast<double>(value)));
  // JSON's readers make doubles, so a narrower float gets the digits of its exact value as one.
  if (node.type.size() > sizeof(double) && std::isfinite(value)) return append_float_literal(value, text);
  append_json_float(static_cast<double>(value), text);
}

void JsonFormat::append_items(const Node& node, const std::byte* element, std::string& text) const {
  const std::span<const std::byte> items = load_items(node.type, element);
  const Node& item = node.parts[0];
  const std::size_t count = items.size() / item.type.size();
  if (count == 0) return void(text += "[]");
  const bool is_nested = style_ != JsonStyle::summary && node.type.type_class() == TypeClass::array;
  const JsonNesting nesting(is_nested ? node.type.array_shape() : Shape{count});
  for (std::size_t i = 0; i < count; ++i) {
    nesting.append_before(i, text);
    append(item, &items[i * item.type.size()], text);
  }
  nesting.append_before(count, text);
}

JsonNesting::JsonNesting(const Shape& shape) {
  std::uint64_t size = 1;
  for (std::size_t axis = shape.rank(); axis-- > 0;) sizes_.push_back(size *= shape[axis]);
}

void JsonNesting::append_before(std::uint64_t ordinal, std::string& text) const {
  std::size_t depth = 0;
  while (depth < sizes_.size() && ordinal % sizes_[depth] == 0) ++depth;
  if (depth == sizes_.size()) return void(text.append(depth, ordinal == 0 ? '[' : ']'));
  if (depth == 0) return text.push_back(',');
  text.append(depth, ']').append(1, ',').append(depth, '[');
}

Result<std::string> json_of(const Source& source, const Shape& shape, JsonStyle style, ReferenceNamer name_reference) {
  if (source.space().element_count() == 0) return shape.empty() ? "null" : "[]";
  SLAB5_TRY_ASSIGN(const JsonFormat format, JsonFormat::make(source.type(), style, std::move(name_reference)));
  const JsonNesting nesting(shape);
  std::string text;
  std::uint64_t ordinal = 0;
  SLAB5_TRY(source.read(format.memory_type(), [&](const Elements& batch) {
    for (std::size_t at = 0; at < batch.bytes.size(); at += batch.type.size()) {
      nesting.append_before(ordinal++, text);
      format.append(&batch.bytes[at], text);
    }
    return Result<void>();
  }));
  nesting.append_before(ordinal, text);
  return text;
}

}  // namespace slab5::tool
