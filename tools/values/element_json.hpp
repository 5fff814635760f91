// Elements of any type as JSON.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "values/element_format.hpp"
#include "values/source.hpp"

namespace slab5::tool {

enum class JsonStyle : std::uint8_t {
  summary,   ///< NaN and the infinities are null.
  lossless,  ///< They are "NaN", "Infinity" and "-Infinity", and h5py's booleans are JSON's.
  zarr,      ///< They have no quotes, as Python reads them. Other enumerations are numbers, and references null.
};

/// As JsonStyle::lossless writes it.
void append_json_float(double value, std::string& text);

/// A compound is an object; an array, a sequence, a complex number and opaque bytes are arrays; an enumeration is its
/// name, if the value has one, and a time of NumPy's its text. Threads may share it unless the type has references.
class JsonFormat {
 public:
  static Result<JsonFormat> make(const Datatype& type, JsonStyle style, ReferenceNamer name_reference);

  /// What the elements must be read as.
  [[nodiscard]] const Datatype& memory_type() const { return root_.type; }
  void append(const std::byte* element, std::string& text) const { append(root_, element, text); }

 private:
  struct Node {
    Datatype type;
    /// Within the compound that it is a member of: its place, and its quoted name with a colon.
    std::uint32_t offset = 0;
    std::string key{};
    /// A compound's members, or the one kind of item of another type.
    std::vector<Node> parts{};
    /// An enumeration's names, ready to print.
    std::unordered_map<std::int64_t, std::string> names{};
    std::optional<NumpyTime> time{};
  };

  JsonFormat(const Datatype& type, const Datatype& native, JsonStyle style, ReferenceNamer name_reference)
      : style_(style), root_(plan(type, native)), name_reference_(std::move(name_reference)) {}

  [[nodiscard]] Node plan(const Datatype& stored, const Datatype& native) const;
  void append(const Node& node, const std::byte* element, std::string& text) const;
  void append_float(const Node& node, const std::byte* element, std::string& text) const;
  void append_items(const Node& node, const std::byte* element, std::string& text) const;

  JsonStyle style_;
  Node root_;
  ReferenceNamer name_reference_;
};

/// The brackets and commas that make nested arrays of the elements of a shape.
class JsonNesting {
 public:
  explicit JsonNesting(const Shape& shape);

  /// Appends what stands before the `ordinal`th element, or with the number of elements, after the last.
  void append_before(std::uint64_t ordinal, std::string& text) const;

 private:
  /// How many elements the arrays hold at each depth, the innermost first.
  std::vector<std::uint64_t> sizes_;
};

/// All the elements of a small source, as arrays of `shape`.
Result<std::string> json_of(const Source& source, const Shape& shape, JsonStyle style, ReferenceNamer name_reference);

}  // namespace slab5::tool
