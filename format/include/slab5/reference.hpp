// A value that names an object, a region of a dataset or an attribute.
#pragma once

#include <cstdint>
#include <memory>
#include <slab5/datatype.hpp>
#include <slab5/selection.hpp>
#include <slab5/structure.hpp>
#include <string>

namespace slab5 {

/// Object::reference() and its kin make one, and Object::follow() opens what it names.
struct Reference {
  enum class Kind : std::uint8_t { null, object, region, attribute };

  Kind kind = Kind::null;
  /// The object's header.
  Address address{};
  /// The file that holds the object, if that is not the one which holds the reference. Set it to store a reference
  /// in another file than its own.
  std::string file{};
  /// Kind::region.
  Selection selection{};
  /// Kind::attribute.
  std::string attribute{};
  /// Stands for the file that it was made in or read from, and does not keep that open. Reset it to use the address in
  /// a byte-for-byte copy of that file. Comparisons ignore it.
  std::shared_ptr<const void> origin{};

  [[nodiscard]] bool is_null() const noexcept { return kind == Kind::null; }
  /// The format that holds it and that the most readers know.
  [[nodiscard]] ReferenceFormat oldest_format() const noexcept {
    if (!file.empty() || kind == Kind::attribute) return ReferenceFormat::revised;
    return kind == Kind::region ? ReferenceFormat::region : ReferenceFormat::object;
  }
  SLAB5_API bool operator==(const Reference& other) const;
};

}  // namespace slab5
