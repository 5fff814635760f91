// One element of any type as text, in h5dump's notation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <slab5/datatype.hpp>
#include <slab5/reference.hpp>
#include <string>
#include <unordered_map>
#include <vector>

#include "values/float_format.hpp"
#include "values/numpy_time.hpp"

namespace slab5::tool {

/// What each level of the DDL is indented by.
inline constexpr std::size_t kIndentStep = 3;

enum class TextStyle : std::uint8_t {
  ddl,          ///< Exactly as h5dump.
  escaped_ddl,  ///< As h5dump -e: quotes, backslashes and white space in strings are escaped.
  one_line,     ///< For people: no line breaks, no padding, and UTF-8 left as it is.
};

struct ElementStyle {
  TextStyle text = TextStyle::ddl;
  FloatFormat floats{};
  FloatFormat long_floats{};

  /// On one line, with the digits that tell each float from its neighbours.
  static const ElementStyle& for_people();
};

/// The text for a reference that is not null.
using ReferenceNamer = std::function<std::string(const Reference&, ReferenceFormat)>;

/// The name of a reference's object, and after it "@attribute" or " (region)" if it names one of those.
std::string reference_text(std::string object, const Reference& reference);

/// Appends one character of a string in a DDL style.
void append_character(char character, TextStyle style, std::string& text);

/// A plan that is made once for a type. It borrows `style`.
class ElementFormat {
 public:
  /// For elements that are read as `native`, which native_type() made of `type`.
  ElementFormat(const Datatype& type, const Datatype& native, const ElementStyle& style, ReferenceNamer name_reference)
      : root_(plan(type, native, style.text)), style_(&style), name_reference_(std::move(name_reference)) {}
  /// For elements that are read as native_type().
  static Result<ElementFormat> make(const Datatype& type, const ElementStyle& style, ReferenceNamer name_reference);

  /// What the elements must be read as.
  [[nodiscard]] const Datatype& memory_type() const { return root_.type; }

  /// `report` gets the true value, in decimal, of each enumeration's element that a DDL style prints as all ones.
  void on_hidden_value(std::function<void(const std::string&)> report) { report_hidden_ = std::move(report); }

  /// Lines after the first stand at `indent` or deeper.
  void append(const std::byte* element, std::size_t indent, std::string& text) { append(root_, element, indent, text); }

 private:
  struct Node {
    Datatype type;
    TypeClass type_class;
    std::uint32_t size;
    bool is_signed;
    /// Within the compound that it is a member of.
    std::uint32_t offset = 0;
    /// A compound's members, or the one base of an array, a sequence or a complex number.
    std::vector<Node> parts{};
    /// An array's last dimension.
    std::uint64_t row_length = 0;
    /// An enumeration's names, ready to print.
    std::unordered_map<std::int64_t, std::string> names{};
    /// h5dump prints a value that has no name as all ones if the integer has padding, and scripts compare the text.
    bool hides_unnamed_values = false;
    std::optional<NumpyTime> time{};
  };

  static Node plan(const Datatype& stored, const Datatype& native, TextStyle style);

  void append(const Node& node, const std::byte* element, std::size_t indent, std::string& text);
  void append_float(const Node& node, const std::byte* element, bool with_sign, std::string& text) const;
  void append_string(const Node& node, const std::byte* element, std::string& text) const;
  void append_compound(const Node& node, const std::byte* element, std::size_t indent, std::string& text);
  void append_items(const Node& node, const std::byte* element, std::size_t indent, std::string& text);
  void append_enumeration(const Node& node, const std::byte* element, std::string& text);
  void break_line(std::size_t indent, std::string& text) const;

  Node root_;
  const ElementStyle* style_;
  ReferenceNamer name_reference_;
  std::function<void(const std::string&)> report_hidden_;
  /// Tells whether an array's item held an array itself, after which h5dump breaks the line.
  std::uint64_t arrays_printed_ = 0;
};

}  // namespace slab5::tool
