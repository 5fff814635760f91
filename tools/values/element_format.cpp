#include "values/element_format.hpp"

#include <array>

#include "frame/text.hpp"
#include "values/load.hpp"
#include "values/native_type.hpp"

namespace slab5::tool {
namespace {

/// What h5dump puts after a newline or a carriage return inside a string.
constexpr std::size_t kStringContinuationIndent = 11;

/// "0x7f" for one byte, "7f:00" for more.
void append_bytes(std::span<const std::byte> bytes, std::string& text) {
  if (bytes.size() == 1) text += "0x";
  append_hex(bytes, ':', text);
}

/// The lowest byte comes first, whatever the host.
void append_bits(std::uint64_t bits, std::uint32_t size, std::string& text) {
  std::array<std::byte, sizeof bits> bytes{};
  for (std::uint32_t i = 0; i < size; ++i) bytes[i] = static_cast<std::byte>(bits >> (8 * i));
  append_bytes({bytes.data(), size}, text);
}

bool is_printable_ascii(char character) { return character >= ' ' && character <= '~'; }

/// Appends C's escape for `character` if that is one of `escaped`, and says whether it was.
bool append_escape(char character, std::string_view escaped, std::string& text) {
  constexpr std::string_view kControls = "\a\b\f\n\r\t\v";
  constexpr std::string_view kLetters = "abfnrtv";
  if (escaped.find(character) == std::string_view::npos) return false;
  const std::size_t control = kControls.find(character);
  text += '\\';
  text += control == std::string_view::npos ? character : kLetters[control];
  return true;
}

/// h5dump leaves the character after each escape as it is, and so must we.
std::string enumerator_text(std::string_view name) {
  std::string text;
  bool follows_escape = false;
  for (const char character : name) {
    if (!follows_escape && append_escape(character, "'\"\\?\a\b\f\n\r\t\v", text)) {
      follows_escape = true;
    } else if (!follows_escape && !is_printable_ascii(character)) {
      append_octal(static_cast<unsigned char>(character), text);
      follows_escape = true;
    } else {
      text += character;
      follows_escape = false;
    }
  }
  return text;
}

}  // namespace

const ElementStyle& ElementStyle::for_people() {
  static const ElementStyle kStyle{TextStyle::one_line, FloatFormat::exact(), FloatFormat::exact()};
  return kStyle;
}

std::string reference_text(std::string object, const Reference& reference) {
  if (reference.kind == Reference::Kind::attribute) object.append("@").append(reference.attribute);
  return reference.kind == Reference::Kind::region ? object + " (region)" : object;
}

void append_character(char character, TextStyle style, std::string& text) {
  if (style == TextStyle::escaped_ddl && append_escape(character, "\"\\\b\f\n\r\t", text)) return;
  if (is_printable_ascii(character) || character == '\b' || character == '\f' || character == '\t') {
    text += character;
  } else if (character == '\n' || character == '\r') {
    text.append(1, character).append(kStringContinuationIndent, ' ');
  } else {
    // h5dump widens the byte with its sign, so 0xC3 becomes \37777777703.
    append_octal(static_cast<unsigned>(static_cast<signed char>(character)), text);
  }
}

Result<ElementFormat> ElementFormat::make(const Datatype& type, const ElementStyle& style,
                                          ReferenceNamer name_reference) {
  SLAB5_TRY_ASSIGN(const Datatype native, native_type(type));
  return ElementFormat(type, native, style, std::move(name_reference));
}

ElementFormat::Node ElementFormat::plan(const Datatype& stored, const Datatype& native, TextStyle style) {
  Node node{native, stored.type_class(), native.size(), native.is_signed()};
  if (style == TextStyle::one_line) node.time = NumpyTime::of(stored);
  for (std::size_t i = 0; i < stored.members().size(); ++i) {
    node.parts.push_back(plan(stored.members()[i].type, native.members()[i].type, style));
    node.parts.back().offset = native.members()[i].offset;
  }
  switch (node.type_class) {
    case TypeClass::array: node.row_length = *(stored.array_shape().end() - 1); [[fallthrough]];
    case TypeClass::sequence:
    case TypeClass::complex: node.parts.push_back(plan(stored.base(), native.base(), style)); break;
    case TypeClass::enumeration: {
      for (const auto& [name, value] : stored.enumerators()) {
        node.names.emplace(value, style == TextStyle::one_line ? printable(name) : enumerator_text(name));
      }
      node.hides_unnamed_values = stored.base().bits().precision != 8 * stored.size();
      break;
    }
    default: break;
  }
  return node;
}

void ElementFormat::append(const Node& node, const std::byte* element, std::size_t indent, std::string& text) {
  switch (node.type_class) {
    case TypeClass::integer: return append_decimal(element, node.size, node.is_signed, text);
    case TypeClass::floating_point: return append_float(node, element, /*with_sign=*/false, text);
    case TypeClass::complex:
      append_float(node.parts[0], element, /*with_sign=*/false, text);
      append_float(node.parts[0], element + node.parts[0].size, /*with_sign=*/true, text);
      return text.push_back('i');
    case TypeClass::string: return append_string(node, element, text);
    case TypeClass::bitfield: return append_bits(load_unsigned(element, node.size), node.size, text);
    case TypeClass::time:
    case TypeClass::opaque:
      return node.time ? void(text += node.time->text(element)) : append_bytes({element, node.size}, text);
    case TypeClass::enumeration: return append_enumeration(node, element, text);
    case TypeClass::compound: return append_compound(node, element, indent, text);
    case TypeClass::array:
    case TypeClass::sequence: return append_items(node, element, indent, text);
    case TypeClass::reference:
      const Reference* const reference = load_reference(element);
      const std::string name =
          reference != nullptr ? name_reference_(*reference, node.type.reference_format()) : "NULL";
      text += style_->text == TextStyle::one_line ? printable(name) : name;
  }
}

void ElementFormat::append_float(const Node& node, const std::byte* element, bool with_sign, std::string& text) const {
  if (node.size == sizeof(float)) return style_->floats.append(load<float>(element), with_sign, text);
  if (node.size == sizeof(double)) return style_->floats.append(load<double>(element), with_sign, text);
  style_->long_floats.append(load<long double>(element), with_sign, text);
}

void ElementFormat::append_string(const Node& node, const std::byte* element, std::string& text) const {
  const std::string_view value = load_string(node.type, element);
  if (value.data() == nullptr) return void(text += "NULL");
  text += '"';
  if (style_->text == TextStyle::one_line) {
    text += printable(without_padding(value, node.type));
  } else {
    for (const char character : value) append_character(character, style_->text, text);
  }
  text += '"';
}

void ElementFormat::append_enumeration(const Node& node, const std::byte* element, std::string& text) {
  const std::int64_t value = load_integer(element, node.size, node.is_signed);
  const auto name = node.names.find(value);
  if (name != node.names.end()) return void(text += name->second);
  if (style_->text == TextStyle::one_line) return append_decimal(element, node.size, node.is_signed, text);
  append_bits(static_cast<std::uint64_t>(node.hides_unnamed_values ? -1 : value), node.size, text);
  if (!node.hides_unnamed_values || value == -1 || !report_hidden_) return;
  std::string decimal;
  append_decimal(element, node.size, node.is_signed, decimal);
  report_hidden_(decimal);
}

void ElementFormat::append_compound(const Node& node, const std::byte* element, std::size_t indent, std::string& text) {
  text += '{';
  for (const Node& member : node.parts) {
    if (&member != node.parts.data()) text += ',';
    break_line(indent + kIndentStep, text);
    append(member, element + member.offset, indent + kIndentStep, text);
  }
  break_line(indent, text);
  text += '}';
}

void ElementFormat::append_items(const Node& node, const std::byte* element, std::size_t indent, std::string& text) {
  const bool is_array = node.type_class == TypeClass::array;
  const std::span<const std::byte> items = load_items(node.type, element);
  const Node& item = node.parts[0];
  const std::size_t count = items.size() / item.size;
  indent += kIndentStep;
  text += is_array ? "[ " : "(";
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t arrays_before = arrays_printed_;
    append(item, items.data() + i * item.size, indent, text);
    if (i + 1 == count) break;
    text += ',';
    if (is_array && (i + 1) % node.row_length == 0) {
      break_line(indent, text);
    } else if (is_array && arrays_printed_ != arrays_before) {
      break_line(indent + 1, text);
    } else {
      text += ' ';
    }
  }
  text += is_array ? " ]" : ")";
  if (is_array) ++arrays_printed_;
}

void ElementFormat::break_line(std::size_t indent, std::string& text) const {
  if (style_->text == TextStyle::one_line) return text.push_back(' ');
  text.append(1, '\n').append(indent, ' ');
}

}  // namespace slab5::tool
